"""BPE's encoder: spell a chunk in symbols, then merge neighbours for as long as a rule allows.

There are two kinds of rule. Training makes a `MergeList`, as a tokenizer.json holds. tiktoken and
SentencePiece keep no merges, only the `Ranks` of the tokens.
"""

import re
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import compress, groupby

from bpe.engine.models.alphabet import DROPPED, Alphabet
from bpe.engine.models.merging import CANDIDATES, Candidates, FindMerge, Join, merge_all
from bpe.engine.models.model import Model, Recorder
from bpe.engine.pipeline.decoders import SPACE_MARK
from bpe.engine.pipeline.text import bytes_of, text_of
from bpe.engine.record import Pair

Merge = tuple[int, int, int]  # left, right, and the token that they make

# These two are numbers of symbols.
_FEWEST_IN_BULK = 20_000  # fewer do not repay loading NumPy, and the cost of a round
_LONGEST_IN_BULK = 400  # in bulk, a chunk's time grows with the square of its length


@dataclass(frozen=True)
class MergingModel(Model):
    """What the two kinds of BPE share. They differ only in how they find a pair's merge."""

    family = "BPE"

    alphabet: Alphabet

    @property
    @abstractmethod
    def find(self) -> FindMerge:
        """The rule: a function from a pair to its rank and the token that it makes."""

    @property
    @abstractmethod
    def looked_up(self) -> Mapping[bytes, int]:
        """The ids of the chunks that skip merging."""

    def encode(self, chunk: str) -> list[int]:
        if self.looked_up and (whole := self.looked_up.get(bytes_of(chunk))) is not None:
            return [whole]
        return merge_all(self.alphabet.known_symbols(chunk), self.find)

    def joins(self, chunk: str) -> list[Join]:
        joins: list[Join] = []
        merged = merge_all(self.alphabet.known_symbols(chunk), self.find, joins)
        return joins if merged == self.encode(chunk) else []

    def rank(self, pair: Pair) -> int | None:
        found = self.find(pair)
        return found[0] if found else None

    def explain(self, recorder: Recorder, replay: bool) -> None:
        """Merge all the chunks together, the lowest rank first, with an event for each merge.

        A gap gets the number of an event, not a rank: in a loaded file, a merge of low rank can
        become possible only after one of high rank.
        """
        find, symbols = cache(self.find), recorder.symbols
        places: list[int] = []  # of the symbols to merge, with the EDGE after each chunk
        weights: list[int] = []  # how often the chunk of each occurs
        for chunk, times, span in recorder.chunks():
            kept, whole = recorder.kept(span), self.looked_up.get(bytes_of(chunk))
            # A replay shows a look-up only where merging would not have reached the same token.
            spelled = [symbols[place] for place in kept]
            if whole is None or (merge_all(spelled, find) if replay else spelled) == [whole]:
                places += *kept, span.stop
                weights += [times] * (len(kept) + 1)
            else:
                recorder.add(recorder.take(whole, span, times))

        to_merge, joins = [symbols[place] for place in places], list[Join]()
        merge_all(to_merge, find, joins)
        candidates = Candidates(to_merge if replay else [], find)
        for _, alike in groupby(joins, key=lambda join: join[:4]):
            leaders, replaced = candidates.ranked[:CANDIDATES], 0
            for join in alike:
                recorder.close(places[join.middle - 1], places[join.middle])
                replaced += weights[join.middle]
                if replay:
                    candidates.follow(join)
            recorder.add(recorder.merged(join, replaced, leaders))

    def encode_many(self, chunks: Sequence[str]) -> list[list[int]]:
        """Encode each chunk. If there is enough to merge, NumPy merges them all at once."""
        starts = self.alphabet.spell_many(chunks)
        if self.looked_up:
            wholes = map(self.looked_up.get, map(bytes_of, chunks))
            starts = [
                s if whole is None else [whole] for s, whole in zip(starts, wholes, strict=True)
            ]
        is_bulk = [1 < length <= _LONGEST_IN_BULK for length in map(len, starts)]
        bulk = list(compress(starts, is_bulk))
        if sum(map(len, bulk)) < _FEWEST_IN_BULK:
            return [merge_all(symbols, self.find) for symbols in starts]
        # Imported here, so that `import bpe` does not wait for NumPy.
        from bpe.engine.models.bulk_merging import merge_many

        merged = iter(merge_many(bulk, self.find))
        return [
            next(merged) if is_merged else merge_all(symbols, self.find)
            for symbols, is_merged in zip(starts, is_bulk, strict=True)
        ]

    def chunk_pattern(self, tokens: Mapping[int, bytes]) -> str | None:
        """Return a pattern that cuts unsplit text, such as Llama 2's, where no token can cross.

        No token can cross the gap before a ▁ unless it holds the character on the left of that gap
        followed by ▁. In most vocabularies only another ▁ comes before one.
        """
        alphabet = self.alphabet
        goes_by_place = alphabet.marker or alphabet.prefix or self.looked_up
        may_drop = alphabet.missing == DROPPED  # and then the text on either side would meet
        is_sentencepiece = SPACE_MARK in alphabet.ids and (
            alphabet.fallback or alphabet.fuse_unknown
        )
        if goes_by_place or may_drop or not is_sentencepiece:
            return None
        mark = SPACE_MARK.encode()
        inner = [text_of(token) for token in tokens.values() if token.find(mark, 1) > 0]
        before = {c for token in inner for c in re.findall(f"(?s)(.)(?={SPACE_MARK})", token)}
        others = [tokens[id] for id in (alphabet.missing, *alphabet.fallback.values())]
        if any(other + mark in token.encode() for token in inner for other in others):
            return None  # some token joins ▁ to a byte, or to the unknown token
        joined = re.escape("".join(sorted(before | {SPACE_MARK})))
        return f"(?s).[^{SPACE_MARK}]*(?:(?<=[{joined}]){SPACE_MARK}[^{SPACE_MARK}]*)*"


@dataclass(frozen=True)
class MergeList(MergingModel):
    """Spell a chunk in symbols, then apply the merges, the earliest in the list first."""

    merges: tuple[Merge, ...]
    # The ids of chunks that skip merging. Hugging Face calls this `ignore_merges`.
    whole_chunks: Mapping[bytes, int] = field(default_factory=dict)
    # Each merge's count in training. Most formats drop them, and what they load must be equal.
    counts: tuple[int, ...] = field(default=(), compare=False)

    @cached_property
    def find(self) -> FindMerge:
        return {(left, right): (rank, id) for rank, (left, right, id) in enumerate(self.merges)}.get

    @property
    def looked_up(self) -> Mapping[bytes, int]:
        return self.whole_chunks

    def parents(self, id: int) -> Pair | None:
        return self._parents.get(id)

    @cached_property
    def word_ends(self) -> frozenset[int]:
        """The tokens that finish with the end-of-word marker."""
        ends = self.alphabet.word_ends()
        for _, right, id in self.merges if ends else ():
            if right in ends:
                ends.add(id)
        return frozenset(ends)

    @cached_property
    def _parents(self) -> dict[int, Pair]:
        return {id: (left, right) for left, right, id in reversed(self.merges)}


@dataclass(frozen=True)
class Ranks(MergingModel):
    """Merge any two neighbours that spell a token, the token of lowest rank first."""

    tokens: Mapping[int, bytes]  # those that can merge or be made, by id
    whole_chunks: bool  # whether a chunk that is itself a token skips merging, as in tiktoken
    ranks: Mapping[int, int] = field(default_factory=dict)  # where a token's rank is not its id

    @cached_property
    def find(self) -> FindMerge:
        token_of, id_of, rank_of = self.tokens.get, self._ids.get, self.ranks.get

        def find(pair: Pair) -> tuple[int, int] | None:
            left, right = token_of(pair[0]), token_of(pair[1])
            id = None if left is None or right is None else id_of(left + right)
            return None if id is None else (rank_of(id, id), id)

        return find

    @cached_property
    def looked_up(self) -> Mapping[bytes, int]:
        return self._ids if self.whole_chunks else {}

    @property
    def first_rank(self) -> int:
        """A tiktoken file gives its first 256 ranks to the bytes."""
        return 256 if self.alphabet.unit == "bytes" else 0

    def parents(self, id: int) -> Pair | None:
        """Ranks do not name a token's parents, so merge its own text and see what joins last."""
        if id not in self._parents:
            joins: list[Join] = []
            symbols = self.alphabet.symbols(text_of(self.tokens.get(id, b"")))
            is_made = merge_all(symbols, self.find, joins) == [id] and joins
            self._parents[id] = (joins[-1].left, joins[-1].right) if is_made else None
        return self._parents[id]

    @cached_property
    def _parents(self) -> dict[int, Pair | None]:
        """The parents that have been worked out so far."""
        return {}

    @cached_property
    def _ids(self) -> dict[bytes, int]:
        return dict(zip(self.tokens.values(), self.tokens, strict=True))
