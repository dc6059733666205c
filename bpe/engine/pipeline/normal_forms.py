"""The normalisers that work from large tables: Unicode's normal forms, and SentencePiece's map."""

import re
import struct
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import groupby, islice
from typing import Literal

import regex

from bpe.engine.pipeline.normalisers import Edit, Normaliser
from bpe.engine.pipeline.patterns import Budget
from bpe.engine.pipeline.specials import Special, SpecialFinder
from bpe.engine.pipeline.text import distinct_characters
from bpe.errors import BPEError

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
        look_up = self._by_grapheme if self.by_grapheme else self._longest
        while found := self._may_change.search(text, place, end):
            place = max(place, found.start() - 1)  # an accent may join the letter before it
            while place < found.end():
                size, edits = look_up(text, place)
                yield from edits
                place += size

    def _longest(self, text: str, place: int) -> tuple[int, list[Edit]]:
        """Return how many characters are dealt with at this place, and what happens to them."""
        entries = list(self._entries(text[place : place + _LONGEST_KEY]))
        if not entries:
            return 1, []
        size, new = entries[-1]
        return size, [Edit(place, place + size, new)]

    def _by_grapheme(self, text: str, place: int) -> tuple[int, list[Edit]]:
        match = _GRAPHEME.match(text, place)
        grapheme = match[0] if match else text[place]
        if len(grapheme.encode()) < 6:
            for _, new in islice(self._entries(grapheme), 1):
                return len(grapheme), [Edit(place, place + len(grapheme), new)]
        return len(grapheme), [
            Edit(start, start + 1, new)
            for start, character in enumerate(grapheme, place)
            for _, new in self._entries(character)
        ]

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
