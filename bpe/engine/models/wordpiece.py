"""WordPiece, BERT's model: take the longest token that fits, and go on from where it ends."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from bpe.engine.models.alphabet import Alphabet, Letter
from bpe.engine.models.model import Alternative, Choice, Cut, CuttingModel


@dataclass(frozen=True)
class WordPiece(CuttingModel):
    """Cut a word by longest match. If any part of it has no token, the whole word is unknown.

    >>> WordPiece({"[UNK]": 0, "hu": 1, "hug": 2, "##g": 3, "##s": 4}, 0).encode("hugs")
    [2, 4]
    """

    family = "WordPiece"

    ids: Mapping[str, int]
    unknown_id: int
    prefix: str = "##"  # marks a token that continues a word
    longest_word: int = 100  # in characters; a longer word is unknown

    def encode(self, chunk: str) -> list[int]:
        """Give the ids that `cut` gives, without the cost of recording where each token lies."""
        if len(chunk) > self.longest_word:
            return [self.unknown_id]
        ids, tokens, rest, reach = [], self.ids, chunk, self._reach
        while rest:
            start = rest[: reach.get(rest[:2], 1)]
            while start not in tokens:
                start = start[:-1]
                if not start:
                    return [self.unknown_id]
            ids.append(tokens[start])
            tokens, rest = self._continuations, rest[len(start) :]
        return ids

    def cut(self, chunk: str) -> list[Cut]:
        """Cut a word into tokens, from left to right."""
        cuts = self._longest_matches(chunk) if len(chunk) <= self.longest_word else []
        is_whole = cuts and cuts[-1].end == len(chunk)
        return cuts if is_whole else [Cut(self.unknown_id, 0, len(chunk))]

    def _longest_matches(self, word: str) -> list[Cut]:
        """Take the longest token that fits, again and again, until none does."""
        cuts: list[Cut] = []
        while longest := next(self.matches(word, cuts[-1].end if cuts else 0), None):
            cuts.append(longest)
        return cuts

    def matches(self, word: str, start: int) -> Iterator[Cut]:
        """Yield the tokens that fit at one place in a word, the longest first."""
        prefix, reach = self.prefix if start else "", self._reach.get(word[start : start + 2], 1)
        for end in range(min(len(word), start + reach), start, -1):
            id = self.ids.get(prefix + word[start:end])
            if id is not None:
                yield Cut(id, start, end)

    def alternatives(self, choice: Choice, most: int) -> list[Alternative]:
        """List the tokens that fit where the chosen one does. The score is each one's length."""
        if choice.id == self.unknown_id:
            return []
        fitting = islice(self.matches(choice.chunk, choice.start), most)
        return [Alternative((id,), end - start) for id, start, end in fitting]

    def stuck_at(self, word: str) -> int | None:
        """Find where in a word there is no token to go on with, or None if it is too long."""
        if len(word) > self.longest_word:
            return None
        start = max((cut.end for cut in self._longest_matches(word)), default=0)
        return start if start < len(word) else None

    @cached_property
    def alphabet(self) -> Alphabet:
        first: dict[Letter, int] = {name: id for name, id in self.ids.items() if len(name) == 1}
        inner: dict[Letter, int] = {
            name[-1]: id for name, id in self.ids.items() if name and name[:-1] == self.prefix
        }
        return Alphabet("characters", first, self.unknown_id, prefix=self.prefix, inner_ids=inner)

    @cached_property
    def _continuations(self) -> dict[str, int]:
        """The tokens that continue a word, by their text without the prefix."""
        marked = (name for name in self.ids if name.startswith(self.prefix) and name != self.prefix)
        return {name.removeprefix(self.prefix): self.ids[name] for name in marked}

    @cached_property
    def _reach(self) -> dict[str, int]:
        """How long a token can be, given its first two letters. It saves trying longer texts."""
        return {name[:2]: len(name) for name in sorted([*self.ids, *self._continuations], key=len)}
