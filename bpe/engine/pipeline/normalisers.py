"""Normalisers: the stages that change a text, by lower-casing it, say.

Each has two methods. `apply` returns the new text. `edits` says what was replaced and where, so
that a token can be traced back to the text as it was typed; `encode` never needs to ask.
"""

import re
import struct
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import groupby
from typing import Literal, NamedTuple

import regex

from bpe import limits
from bpe.engine.pipeline.patterns import Budget, compiled, find_spans_as_rust
from bpe.engine.pipeline.specials import Special, SpecialFinder
from bpe.engine.pipeline.text import WHITE_SPACE, distinct_characters
from bpe.engine.work import PickledByFields
from bpe.errors import BPEError


class Edit(NamedTuple):
    """The characters from `start` to `end` become `new`."""

    start: int
    end: int
    new: str


@dataclass(frozen=True)
class Normaliser(PickledByFields, ABC):
    """A change to a text. A new kind needs `edits`, and may add a quicker `apply`."""

    @property
    @abstractmethod
    def summary(self) -> str:
        """Say what the stage does, in words that can follow "This stage"."""

    @abstractmethod
    def edits(self, text: str, budget: Budget) -> Iterable[Edit]:
        """List the changes, from left to right."""

    def apply(self, text: str, budget: Budget) -> str:
        """Return the changed text."""
        result, done = list[str](), 0
        for start, end, new in self.edits(text, budget):
            result += text[done:start], new
            done = end
        return "".join(result) + text[done:]


@dataclass(frozen=True)
class Lowercase(Normaliser):
    """Lower-case a text. Python writes a word's last Σ as ς, and `tokenizers` does not."""

    final_sigma: bool = False
    summary = "lower-cases the text"

    def apply(self, text: str, budget: Budget) -> str:
        return (text if self.final_sigma else text.replace("Σ", "σ")).lower()

    def edits(self, text: str, budget: Budget) -> Iterator[Edit]:
        lowered, done = self.apply(text, budget), 0
        for place, old in enumerate(text):
            new = lowered[done : done + len(old.lower())]  # İ becomes two characters
            done += len(new)
            if new != old:
                yield Edit(place, place + 1, new)


@dataclass(frozen=True)
class Strip(Normaliser):
    """Remove the whitespace at either end of a text, or at both."""

    left: bool = True
    right: bool = True
    summary = "trims whitespace from the ends"

    def edits(self, text: str, budget: Budget) -> Iterator[Edit]:
        start = len(text) - len(text.lstrip(WHITE_SPACE)) if self.left else 0
        end = max(start, len(text.rstrip(WHITE_SPACE))) if self.right else len(text)
        yield Edit(0, start, "")
        yield Edit(end, len(text), "")


@dataclass(frozen=True)
class Prepend(Normaliser):
    """Put something in front of a text that is not empty: usually a space, or ▁ in its place."""

    prefix: str
    unless_present: bool = False
    only_at_start: bool = False  # of the whole text, and so not after a special token

    @property
    def summary(self) -> str:
        return f"puts {_named(self.prefix)} in front"

    def edits(self, text: str, budget: Budget) -> Iterator[Edit]:
        if text and not (self.unless_present and text.startswith(self.prefix)):
            yield Edit(0, 0, self.prefix)


@dataclass(frozen=True)
class Replace(Normaliser):
    """Replace each occurrence of one text by another."""

    old: str
    new: str

    @property
    def summary(self) -> str:
        return f"writes {_named(self.old)} as {_named(self.new)}"

    def apply(self, text: str, budget: Budget) -> str:
        return text.replace(self.old, self.new)

    def edits(self, text: str, budget: Budget) -> Iterator[Edit]:
        for match in re.finditer(re.escape(self.old), text):
            yield Edit(*match.span(), self.new)


_FAMILIAR = {  # what the patterns of SentencePiece and of well-known models match
    r"\s+": "each run of whitespace",
    " {2,}": "each run of spaces",
    r"\A +| (?<=  ) *": "leading and repeated spaces",
    r"▁(?<!▁▁)▁*+\Z": "spaces at the end",
}


@dataclass(frozen=True)
class ReplacePattern(Normaliser):
    """Replace each match of a regular expression."""

    pattern: str
    new: str

    @property
    def summary(self) -> str:
        what = _FAMILIAR.get(self.pattern, f"each match of “{self.pattern}”")
        return f"replaces {what} by {_named(self.new)}" if self.new else f"removes {what}"

    def edits(self, text: str, budget: Budget) -> Iterator[Edit]:
        for start, end in find_spans_as_rust(self.pattern, text, budget) if text else ():
            yield Edit(start, end, self.new)


class _Rule(NamedTuple):
    summary: str
    characters: str  # a pattern that matches one of them
    template: str  # what each of them becomes, with {} for the character itself


_CONTROLS = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffd\p{Cf}\p{Co}]"
_INVISIBLE = "[\t\n\f\r\u1680\u200b-\u200f\u2028\u2029\u2581\ufeff\ufffd]"
_CHINESE = (  # the blocks of ideographs that BERT knows
    "[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002a6df\U0002a700-\U0002b81f"
    "\U0002b920-\U0002ceaf\U0002f800-\U0002fa1f]"
)
RuleName = Literal[
    "marks", "accents", "controls", "whitespace", "chinese", "nmt-controls", "nmt-spaces"
]
CHARACTER_RULES: dict[RuleName, _Rule] = {
    "marks": _Rule("removes combining marks", r"\p{M}", ""),
    "accents": _Rule("removes accents", r"\p{Mn}", ""),
    "controls": _Rule("removes control characters", _CONTROLS, ""),
    "whitespace": _Rule("writes all whitespace as spaces", r"[^\S ]", " "),
    "chinese": _Rule("puts spaces round Chinese characters", _CHINESE, " {} "),
    "nmt-controls": _Rule("removes control characters", "[\x01-\x08\x0b\x0e-\x1f\x7f\x8f\x9f]", ""),
    "nmt-spaces": _Rule("writes line ends and invisible characters as spaces", _INVISIBLE, " "),
}


@dataclass(frozen=True)
class CharacterRule(Normaliser):
    """Remove, replace or set apart one class of characters, by a row of `CHARACTER_RULES`."""

    name: RuleName

    @property
    def summary(self) -> str:
        return CHARACTER_RULES[self.name].summary

    def apply(self, text: str, budget: Budget) -> str:
        _, characters, template = CHARACTER_RULES[self.name]
        return replace_each(characters, template, text)

    def edits(self, text: str, budget: Budget) -> Iterator[Edit]:
        _, characters, template = CHARACTER_RULES[self.name]
        before, kept, after = template.partition("{}")
        for start, end in map(regex.Match.span, compiled(characters).finditer(text)):
            if kept:
                yield Edit(start, start, before)
                yield Edit(end, end, after)
            else:
                yield Edit(start, end, before)


def replace_each(characters: str, template: str, text: str) -> str:
    """Put each character that a pattern matches into a template, quickly even in a long text."""
    present = compiled(characters).findall(distinct_characters(text))
    if len(present) > 20:
        return text.translate({ord(old): template.format(old) for old in present})
    for character in present:  # a few plain searches are quicker than that
        text = text.replace(character, template.format(character))
    return text


def check_growth(first_length: int, length: int) -> None:
    """Stop stages that keep making a text longer: a few that each double it would fill memory."""
    if length > limits.TEXT_GROWTH * (first_length + limits.INSERTED_TEXT):
        raise BPEError(
            f"The tokenizer's stages make a text over {limits.TEXT_GROWTH} times as long. "
            "Its file is probably damaged."
        )


def _named(text: str) -> str:
    return {"": "nothing", " ": "a space"}.get(text, f"“{text}”")


# Unicode's four normal forms, such as NFC, in time that follows the length of the text.

Form = Literal["NFC", "NFD", "NFKC", "NFKD"]

_MANY_MARKS = regex.compile(r"[\p{M}\uff9e\uff9f]{32,}")
_BEYOND_ASCII = regex.compile(r"[\x00-\x7f]?[^\x00-\x7f]+")  # with the letter that it may sit on
_LETTER_AND_MARKS = regex.compile(r"(?s).[\p{M}\uff9e\uff9f]*")
_SUMMARIES = {
    "NFC": "joins letters and their accents into single characters (NFC)",
    "NFD": "takes accented letters apart (NFD)",
    "NFKC": "replaces variants such as ﬁ and ² by plain characters (NFKC)",
    "NFKD": "replaces variants such as ﬁ and ², and takes accented letters apart (NFKD)",
}


@dataclass(frozen=True)
class NormalForm(Normaliser):
    """Put a text in one of Unicode's normal forms, by the tables of this Python."""

    form: Form

    @property
    def summary(self) -> str:
        return _SUMMARIES[self.form]

    def apply(self, text: str, budget: Budget) -> str:
        if text.isascii():
            return text
        # `unicodedata` sorts combining marks by insertion, so long runs are put in order first.
        return unicodedata.normalize(self.form, _MANY_MARKS.sub(self._in_order, text))

    def edits(self, text: str, budget: Budget) -> Iterator[Edit]:
        for run in _BEYOND_ASCII.finditer(text):
            if self.apply(run[0], budget) != run[0]:
                start = run.start()
                for old, new in self._independent_parts(run[0], budget):
                    if new != old:
                        yield Edit(start, start + len(old), new)
                    start += len(old)

    def _independent_parts(self, text: str, budget: Budget) -> Iterator[tuple[str, str]]:
        """Cut a text into parts that normalise alone as they do together, each with its result."""
        old = new = ""
        for letter in _LETTER_AND_MARKS.findall(text):
            alone, together = self.apply(letter, budget), self.apply(old + letter, budget)
            if together == new + alone:
                yield old, new
                old, new = letter, alone
            else:  # Korean letters join into a syllable, for one
                old, new = old + letter, together
        yield old, new

    def _in_order(self, run: "regex.Match[str]") -> str:
        form: Form = "NFKD" if "K" in self.form else "NFD"
        marks = "".join(unicodedata.normalize(form, mark) for mark in run[0])
        groups = groupby(marks, key=lambda mark: unicodedata.combining(mark) > 0)
        return "".join("".join(sorted(group, key=unicodedata.combining)) for _, group in groups)


# SentencePiece's normaliser: a table of replacements, compiled into a trie.
#
# The table is a 4-byte length, a double-array trie of that length, and then the replacements, each
# ending in NUL. In the trie, the child of a node for a byte is at `node ^ offset ^ byte`.

_LONGEST_KEY = 32  # characters
_PRINTABLE = [chr(code) for code in range(0x20, 0x7F)]
# A flag's letters go in pairs, because \X counts back to the start of a run of them.
_GRAPHEME = regex.compile(r"\p{Regional_Indicator}{2}(?=\p{Regional_Indicator})|\X")
_JOINS = regex.compile(r"[^\p{GCB=Other}\p{GCB=Control}\n]")  # what can share a grapheme
_JOINED = regex.compile(rf"(?s)(?=.?{_JOINS.pattern})({_GRAPHEME.pattern})")
_DAMAGED = "The tokenizer's character map is damaged. Download the file again."


@dataclass(frozen=True)
class CharacterMap(Normaliser):
    """Replace characters by the table: at each place, its longest entry that fits.

    With `by_grapheme`, the table is applied as `tokenizers` applies it: a grapheme of under six
    bytes is replaced whole by its shortest entry, and otherwise each character is looked up alone.
    """

    table: bytes
    by_grapheme: bool = False
    protected: tuple[str, ...] = ()  # texts that are left as they are
    summary = "replaces characters by SentencePiece's table, which is usually close to NFKC"

    def apply(self, text: str, budget: Budget) -> str:
        if self.protected or not self.by_grapheme:
            return super().apply(text, budget)
        # Most characters are a grapheme each, and so have the same replacement everywhere.
        present = distinct_characters(text)
        suspects = self._may_change.findall(present)
        table = {old: new for old in suspects for _, new in self._entries(old)}
        changing = re.compile("|".join(map(re.escape, table)) or "(?!)")
        parts = _JOINED.split(text) if _JOINS.search(present) else [text]
        parts[::2] = [changing.sub(lambda old: table[old[0]], part) for part in parts[::2]]
        parts[1::2] = map(cache(partial(super().apply, budget=budget)), parts[1::2])
        return "".join(parts)

    def edits(self, text: str, budget: Budget) -> Iterator[Edit]:
        done = 0
        for start, name in [*self._protected.find(text), (len(text), "")]:
            yield from self._edits_between(text, done, start)
            done = start + len(name)

    def _edits_between(self, text: str, place: int, end: int) -> Iterator[Edit]:
        while found := self._may_change.search(text, place, end):
            place = max(place, found.start() - 1)  # an accent may join the letter before it
            while place < found.end():
                size, edits = self._look_up(text, place)
                yield from edits
                place += size

    def _look_up(self, text: str, place: int) -> tuple[int, list[Edit]]:
        """Return how many characters are dealt with at this place, and what happens to them."""
        if not self.by_grapheme:
            for size, new in reversed(list(self._entries(text[place : place + _LONGEST_KEY]))):
                return size, [Edit(place, place + size, new)]
            return 1, []
        grapheme = match[0] if (match := _GRAPHEME.match(text, place)) else text[place]
        if len(grapheme.encode()) < 6 and (shortest := next(self._entries(grapheme), None)):
            return len(grapheme), [Edit(place, place + len(grapheme), shortest[1])]
        letters = enumerate(grapheme, place)
        edits = [Edit(at, at + 1, new) for at, one in letters for _, new in self._entries(one)]
        return len(grapheme), edits

    def _entries(self, text: str) -> Iterator[tuple[int, str]]:
        """Yield the entries that a text begins with, shortest first, as length and replacement."""
        node: int | None = 0
        for size, character in enumerate(text, 1):
            for byte in character.encode():
                node = self._child(node or 0, byte)
                if node is None:
                    return
            if node and (new := self._replacement(node)) is not None:
                yield size, new

    def _child(self, node: int, byte: int) -> int | None:
        units, child = self._units, self._children(node) ^ byte
        is_child = byte and child < len(units) and units[child] & 0x800000FF == byte
        return child if is_child else None

    def _children(self, node: int) -> int:
        unit = self._units[node]
        return node ^ (unit >> 10 << ((unit & 0x200) >> 6))

    def _replacement(self, node: int) -> str | None:
        if not self._units[node] & 0x100:
            return None
        try:
            start = 4 + 4 * len(self._units) + (self._units[self._children(node)] & 0x7FFFFFFF)
            return self.table[start : self.table.index(0, start, start + 200)].decode()
        except (IndexError, ValueError):
            raise BPEError(_DAMAGED) from None

    @cached_property
    def _units(self) -> tuple[int, ...]:
        size = int.from_bytes(self.table[:4], "little")
        if not 4 <= size <= len(self.table) - 4:
            raise BPEError(_DAMAGED)
        return struct.unpack_from(f"<{size // 4}I", self.table, 4)

    @cached_property
    def _may_change(self) -> re.Pattern[str]:
        """Match any character but the plain ASCII ones that the table leaves alone."""
        plain = []
        for character in _PRINTABLE:
            node = self._child(0, ord(character))
            if node is None or not (
                self._replacement(node) is not None
                or any(self._child(node, ord(after)) for after in _PRINTABLE)
            ):
                plain.append(character)
        return re.compile(f"[^{re.escape(''.join(plain))}]" if plain else r"[\s\S]")

    @cached_property
    def _protected(self) -> SpecialFinder:
        return SpecialFinder({text: Special(text, 0) for text in self.protected})
