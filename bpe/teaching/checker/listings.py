"""Candidate lists of merges, with their tokens still as written, and how data gives them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple

from bpe.teaching.checker.documents import Entries, Unordered

Written = str | bytes | int  # a token
WrittenVocabulary = dict[int, Written]

ADVICE = "Write one merge a line, such as 'e s', or give the list that the program prints."
LEFT_NAMES = ("left", "first", "left token", "token1", "token 1", "left_id", "lhs")
RIGHT_NAMES = ("right", "second", "right token", "token2", "token 2", "right_id", "rhs")
_MOST_COLUMNS = 8
_LONGEST_QUOTE = 200


class Part(NamedTuple):
    """A line of a submission, or an item of a list, which may be printed on a line."""

    line: int  # 0 in Python's own data
    content: object
    item: int = 0

    def problem(self, fault: str) -> str:
        r"""Write a sentence that quotes the part as it stands.

        >>> Part(2, "es\tt 'x'").problem("is not a pair of tokens.")
        "Line 2, “es\\tt 'x'”, is not a pair of tokens."
        """
        content = tuple(self.content[:50]) if isinstance(self.content, list) else self.content
        clipped = str(content)[:_LONGEST_QUOTE] + ("…" if str(content)[_LONGEST_QUOTE:] else "")
        shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in clipped)
        place = [f"line {self.line:,}"] * bool(self.line) + [f"item {self.item:,}"] * bool(
            self.item
        )
        return f"{', '.join(place).capitalize()}, “{shown}”, {fault}"

    def not_a_pair(self) -> str:
        """Say that this part may hold a merge, and cannot be read as one."""
        if self.content is None or re.fullmatch(r"\W*(\.\.\.|…)\W*", str(self.content)):
            return self._replace(content="...").problem("is no pair. Was the list shortened?")
        return self.problem(f"may hold a merge, but cannot be read as one for certain. {ADVICE}")

    @property
    def place(self) -> tuple[int, int]:
        """Where the part stands, for sorting."""
        return self.line, self.item


class Row(NamedTuple):
    """One merge as it was written, with the whole numbers that stand beside it."""

    part: Part
    left: Written
    right: Written
    numbers: tuple[int, ...] = ()


@dataclass(frozen=True)
class LineForm:
    """How one merge is laid out on a line: `before` LEFT `between` RIGHT `after`."""

    before: str = ""  # a regular expression, up to any spaces in front of the left token
    indent: str = ""  # those spaces
    between: str = " "
    after: str = ""  # only as far as it is the same on every line
    more: bool = False  # the line goes on after that
    echoes: int = 0  # how many more times the line shows the two tokens
    token: str = r"\S+?"  # a regular expression


class RawPage(NamedTuple):
    """Lines on which tokens stand without quotes, so that they may be spaces or line feeds."""

    lines: tuple[str, ...]
    form: LineForm
    remarks: frozenset[int]  # the numbers of the lines that are certainly no merges


@dataclass(frozen=True)
class Listing:
    """One way to see a submission as a list of pairs. What it leaves out is certainly no merge."""

    rows: tuple[Row, ...]
    doubtful: tuple[Part, ...] = ()  # that may be merges, but could not be read
    plain: bool = True  # each row holds only the pair, so no column had to be picked
    label: str = ""  # the words that the list, or each of its lines, stands under
    is_data: bool = False  # it is one list of Python's or JSON's, so its ends are certain
    is_ordered: bool = True
    is_joined: bool = False  # it gives only each new token, as its rows' `left`
    inner_lines: frozenset[int] = frozenset()  # that only carry on a quoted cell of a table
    page: RawPage | None = None

    def number_columns(self) -> list[tuple[int, ...]]:
        """Return each column of numbers beside the pairs: steps, new ids or counts."""
        return list(zip(*(row.numbers for row in self.rows), strict=False))

    def in_each_order(self) -> Iterator["Listing"]:
        """Yield the list, and also sorted by rank if it has ranks that are out of order."""
        yield self
        columns = self.number_columns()
        for column in [] if any(map(_counts_up, columns)) and not self.is_data else columns:
            # Counts fall too, but not by one at a time down to the first rank or id.
            is_falling = _counts_up(column[::-1]) and column[-1] not in (0, 256)
            if _counts_up(sorted(column)) and not _counts_up(column) and not is_falling:
                rows = [row for _, row in sorted(zip(column, self.rows, strict=True))]
                yield replace(self, rows=tuple(rows), is_ordered=True, page=None)

    def gap(self) -> int | None:
        """Find the first row before which numbers are missing, if the rows are numbered."""
        columns = self.number_columns()
        if any(_counts_up(sorted(column)) for column in columns):
            return None
        for column in columns:
            ranks = sorted(column)
            is_rising = list(column) == ranks
            if len(set(column)) == len(column) and (is_rising or ranks[0] in (0, 256, 257)):
                if not is_rising or ranks[0] == ranks[1] - ranks[0] > 1:  # as in 10, 20, 30
                    return 0
                return next(k for k in range(1, len(ranks)) if ranks[k] > ranks[k - 1] + 1)
        return None


def _counts_up(numbers: Sequence[int]) -> bool:
    return all(b == a + 1 for a, b in pairwise(numbers))


Cells = Sequence[Written | None]  # None for a cell that can be no token


def from_table(table: Sequence[tuple[Part, Cells]], heads: Sequence[str] = ()) -> Iterator[Listing]:
    """Yield a listing for each two columns that could be the left and the right token."""
    widths = Counter(len(cells) for _, cells in table if len(cells) > 1)
    width = max(widths, key=widths.__getitem__, default=0)
    lefts = [n for n, head in enumerate(heads[:width]) if head in LEFT_NAMES]
    rights = [n for n, head in enumerate(heads[:width]) if head in RIGHT_NAMES]
    named = list(zip(lefts, rights, strict=False))
    last = min(width, _MOST_COLUMNS)
    for left, right in named or [(a, b) for a in range(last) for b in (a + 1, a + 2) if b < last]:
        rows, doubtful = [], []
        for part, cells in table:
            first, second = (cells[left], cells[right]) if len(cells) == width else (None, None)
            if first is None or second is None:
                doubtful.append(part)
                continue
            others = (str(cell) for n, cell in enumerate(cells) if n not in (left, right))
            numbers = tuple(int(cell) for cell in others if re.fullmatch("[0-9]{1,12}", cell))
            rows.append(Row(part, first, second, numbers))
        if rows:
            yield Listing(tuple(rows), tuple(doubtful), plain=width == 2 or bool(named))


def lists_in(value: list[Any], label: str) -> Iterator[tuple[str, list[Any]]]:
    """Yield a value and the lists that it wraps, each with the name that it stands under."""
    if isinstance(value, Entries) and is_record(value):
        columns = {key.lower(): inner for key, inner in value if isinstance(inner, list)}
        sides = [columns[name] for name in (*LEFT_NAMES, *RIGHT_NAMES) if name in columns]
        if len(sides) == 2 and len(sides[0]) == len(sides[1]):  # a table that is saved by column
            cells = [[cell for _, cell in s] if isinstance(s, Entries) else s for s in sides]
            yield label, [list(row) for row in zip(*cells, strict=True)]
        for key, inner in columns.items():
            yield from lists_in(inner, key)
        if columns:
            return
    yield label, value
    if len(value) <= 4 and not isinstance(value, Entries):  # such as (vocabulary, merges)
        inner_lists = [inner for inner in value if isinstance(inner, list)]
        if any(vocabulary_in(inner, "vocab" * (len(inner) > 4)) for inner in inner_lists):
            for inner in inner_lists:
                yield from lists_in(inner, "")


def is_record(value: Entries) -> bool:
    """Tell whether a dictionary's keys are the names of fields, and not merges or ids."""
    name = re.compile(r"[A-Za-z_][\w-]*|[A-Za-z]{3,}(?: [a-z]{3,})+")
    return all(isinstance(key, str) and name.fullmatch(key) for key, _ in value)


def from_data(items: list[Any], line: int) -> Iterator[Listing]:
    """Yield the listings in a list of pairs, triples or records, or in a dictionary of pairs."""
    parts, first = [Part(line, item, n) for n, item in enumerate(items, 1)], items[0]
    keys = [str(key).lower() for key, _ in first] if isinstance(first, Entries) else []
    seen: list[list[Cells]] = []
    for depth in (-1, 1, 2):  # at which brackets begin to spell a token, as [104, 101] does
        table: list[Cells] = [_cells(item, depth) for item in items]
        if table not in seen:
            seen.append(table)
            heads = keys if len(keys) == len(table[0]) else []
            for listing in from_table(list(zip(parts, table, strict=True)), heads):
                yield replace(listing, is_data=True, is_ordered=not isinstance(items, Unordered))


def _cells(value: Any, depth: int) -> list[Written | None]:
    """Flatten one item into a row of cells. Below `depth`, a bracket is one token."""
    if not isinstance(value, list):
        return [value]
    if depth == 0:
        return [_joined(value)]
    parts = [part for _, part in value] if isinstance(value, Entries) else value
    return [cell for part in parts for cell in _cells(part, depth - 1)]


def _joined(value: Any) -> Written | None:
    """Join a token that is given in parts: byte values, bytes or characters."""
    parts = _cells(value, -1)
    if not isinstance(value, list):
        return parts[0]
    if all(isinstance(part, str) for part in parts):
        return "".join(map(str, parts))
    as_bytes = [bytes([p]) if isinstance(p, int) and 0 <= p < 256 else p for p in parts]
    whole = [part for part in as_bytes if isinstance(part, bytes)]
    return b"".join(whole) if len(whole) == len(parts) else None


def vocabulary_in(value: list[Any], label: str) -> WrittenVocabulary:
    """Read a value as the token of each id, if it is that. Otherwise return an empty table.

    >>> vocabulary_in(Entries([["e", 0], ["es", 1]]), "")
    {0: 'e', 1: 'es'}
    """
    entries: list[Any] = value
    if not isinstance(value, Entries):
        is_flat = all(isinstance(token, str | bytes) for token in value)
        is_named = re.search("(?i)vocab|itos", label)
        entries = list(enumerate(value)) if is_flat and is_named else []
    if all(isinstance(id, int) and isinstance(token, str | bytes) for token, id in entries):
        entries = [(id, token) for token, id in entries]
    vocabulary: WrittenVocabulary = {}
    for id, written in entries:
        token = _joined(written)
        if not re.fullmatch("[0-9]{1,9}", str(id)) or not isinstance(token, str | bytes):
            return {}
        vocabulary[int(id)] = token
    return vocabulary if len(vocabulary) == len(entries) else {}
