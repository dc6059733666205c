"""Special tokens, which are cut out of a text before anything else happens to it."""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import regex

from bpe import limits
from bpe.engine.pipeline.text import WHITE_SPACE, Layout, Part, Piece, text_of
from bpe.errors import BPEError, quoted, valid_text

_WORD_CHARACTER = regex.compile(r"\w")


@dataclass(frozen=True)
class Special:
    """A text that is one token, whole. Most options are those of Hugging Face's added tokens."""

    text: str
    id: int
    lstrip: bool = False  # it swallows the whitespace before it
    rstrip: bool = False  # it swallows the whitespace after it
    normalized: bool = False  # it is looked for after normalising, in what the others left
    always: bool = False  # it is found even when special tokens are read as plain text
    single_word: bool = False  # it is not found inside a word
    verbatim: bool = False  # its own text is not normalised, though it is looked for afterwards
    never: bool = False  # no text gives it, as with SentencePiece's control pieces


def special_names(names: Iterable[str]) -> tuple[str, ...]:
    """Check a user's special tokens, and drop repeats."""
    if isinstance(names, str) or not isinstance(names, Iterable):
        raise BPEError(f"Give special tokens as a list, such as [{quoted(names)}].")
    unique = tuple(dict.fromkeys(map(valid_text, names)))
    if len(unique) > limits.SPECIALS:
        raise BPEError(f"There are over {limits.SPECIALS:,} special tokens. Use fewer.")
    for name in unique:
        if not 0 < len(name) <= limits.SPECIAL_LENGTH:
            raise BPEError(
                f"A special token needs 1 to {limits.SPECIAL_LENGTH:,} characters, "
                f"and {quoted(name)} has {len(name):,}."
            )
    return unique


def numbered(names: Iterable[str], first_id: int) -> tuple[Special, ...]:
    """Make special tokens whose ids count up from `first_id`."""
    return tuple(Special(name, id) for id, name in enumerate(names, first_id))


class SpecialFinder:
    """Finds special tokens, the leftmost first and there the longest.

    One pattern of thousands of names would try each at every place. Instead the names are sorted:
    any name that a text begins with is a prefix of the last name that does not sort after the text.
    """

    def __init__(self, by_name: Mapping[str, Special]) -> None:
        self._specials = by_name
        self._names = sorted(filter(None, by_name))
        self._longest = max(map(len, self._names), default=0)
        self._prefixes: list[list[str]] = []  # of each name, those that are names, shortest first
        chain: list[str] = []
        for name in self._names:
            chain = [*filter(name.startswith, chain), name]
            self._prefixes.append(chain)
        initials = re.escape("".join(sorted({name[0] for name in self._names})))
        self._initial = re.compile(f"[{initials}]" if initials else "(?!)")

    def cut(self, text: str, specials: bool) -> list[Part]:
        """Cut a text into its special tokens and the segments between them."""
        parts: list[Part] = []
        done = 0
        for start, name in self.find(text):
            special, end = self._specials[name], start + len(name)
            if start < done or not (specials or special.always):
                continue
            neighbours = text[max(start - 1, 0) : start] + text[end : end + 1]
            if special.single_word and _WORD_CHARACTER.search(neighbours):
                continue
            before = text[done:start]
            kept = before.rstrip(WHITE_SPACE) if special.lstrip else before
            done = end
            while special.rstrip and done < len(text) and text[done] in WHITE_SPACE:
                done += 1
            if kept:
                parts.append(kept)
            if kept != before:
                parts.append(Piece(before[len(kept) :], "dropped"))
            parts.append(Piece(name, "special", special.id))
            if done > end:
                parts.append(Piece(text[end:done], "dropped"))
        if done < len(text):
            parts.append(text[done:])
        return parts

    def find(self, text: str) -> Iterator[tuple[int, str]]:
        """Yield each name in a text, with the place where it starts."""
        end = 0
        while self._names and (initial := self._initial.search(text, end)):
            start = initial.start()
            name = self._name_at_start(text[start : start + self._longest])
            end = start + (len(name) or 1)
            if name:
                yield start, name

    def _name_at_start(self, text: str) -> str:
        chain = self._prefixes[bisect_right(self._names, text) - 1]
        found = bisect_left(chain, True, key=lambda name: not text.startswith(name))
        return chain[found - 1] if found else ""


@dataclass(frozen=True)
class Ends:
    """The ids that go before and after a text, when they are asked for."""

    start: tuple[int, ...] = ()
    end: tuple[int, ...] = ()

    def __bool__(self) -> bool:
        """Say whether there are any start or end tokens."""
        return bool(self.start or self.end)

    def around(self, ids: list[int]) -> list[int]:
        """Put the start and end tokens round some ids."""
        return [*self.start, *ids, *self.end]

    def around_layout(self, layout: Layout, vocabulary: Mapping[int, bytes]) -> Layout:
        """Put the start and end tokens round a layout."""
        added = [Piece(text_of(vocabulary[id]), "added", id) for id in self.around([])]
        numbers = array("i", range(len(layout.parts), len(layout.parts) + len(added)))
        order = numbers[: len(self.start)] + layout.order + numbers[len(self.start) :]
        return Layout([*layout.parts, *added], order)
