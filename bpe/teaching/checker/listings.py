"""Candidate lists of merges, with their tokens still as written, and how data gives them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from bpe.teaching.checker.documents import STRING, Entries, Unordered, unquoted

Written = str | bytes | int  # a token
Vocabulary = dict[int, Written]
Cells = Sequence[Written | None]  # None for a cell that can be no token

ADVICE = "Write one merge a line, such as 'e s', or give the list that the program prints."
BYTE_LIST = r"\[\d{1,3}(?:,? ?\d{1,3})*+\]|\(\d{1,3}(?:, ?\d{1,3})*+,?\)"
LEFT_NAMES = ("left", "first", "left token", "token1", "token 1", "left_id", "lhs")
RIGHT_NAMES = ("right", "second", "right token", "token2", "token 2", "right_id", "rhs")

_MOST_COLUMNS = 8
_LONGEST_QUOTE = 200
_FIELD_NAME = re.compile(r"[A-Za-z_][\w-]*|[A-Za-z]{3,}(?: [a-z]{3,})+")
# Two tokens in one string, such as "e s" or "(101, 115)". A token may begin with a space.
_SIDE = rf"{STRING}|{BYTE_LIST}|\d+"
_WRITTEN_PAIRS = [
    re.compile(rf"[(\[]({_SIDE}), ?({_SIDE})[)\]]"),
    re.compile(rf"({_SIDE})(?: \+ |, | )({_SIDE})"),
    re.compile(r"( ?[^ ]+| )(?: \+ | )([^ ]+| )"),
    re.compile(r"([^\t,;+|]+)[\t,;+|]([^\t,;+|]+)"),
    re.compile(r"(\d+)[_:-](\d+)"),
]


class Part(NamedTuple):
    """A line of a submission, or an item of a list, which may be printed on a line."""

    line: int  # 0 in Python's own data
    item: int  # 0 for a whole line
    content: object

    def problem(self, fault: str) -> str:
        r"""Write a sentence that quotes the part as it stands.

        >>> Part(2, 0, "es\tt 'x'").problem("is not a pair of tokens.")
        "Line 2, “es\\tt 'x'”, is not a pair of tokens."
        """
        text = str(tuple(self.content[:50]) if isinstance(self.content, list) else self.content)
        clipped = text[:_LONGEST_QUOTE] + ("…" if text[_LONGEST_QUOTE:] else "")
        shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in clipped)
        numbers = {"line": self.line, "item": self.item}
        place = ", ".join(f"{name} {number:,}" for name, number in numbers.items() if number)
        return f"{place.capitalize()}, “{shown}”, {fault}"

    def in_doubt(self) -> str:
        """Say that this part may hold a merge, and cannot be read as one."""
        if self.content is None or re.fullmatch(r"\W*(\.\.\.|…)\W*", str(self.content)):
            return self._replace(content="...").problem("is no pair. Was the list shortened?")
        return self.problem(f"may hold a merge, but cannot be read as one for certain. {ADVICE}")


class Row(NamedTuple):
    """One merge as it was written."""

    part: Part
    left: Written
    right: Written
    rest: str = ""  # whatever else the part holds, such as a step's number, an id or a count

    @property
    def numbers(self) -> list[int]:
        """The whole numbers that stand beside the pair."""
        return [int(number) for number in re.findall("[0-9]{1,12}", self.rest)[:12]]


@dataclass(frozen=True)
class Listing:
    """One way to see a submission as a list of pairs. What it leaves out is certainly no merge."""

    rows: tuple[Row, ...]
    doubtful: tuple[Part, ...] = ()  # that may be merges, but could not be read
    label: str = ""  # the words that the list, or each of its lines, stands under
    is_data: bool = False  # it is one list of Python's or JSON's
    is_ordered: bool = True
    is_joined: bool = False  # it gives only each new token, as its rows' `left`

    def number_columns(self) -> list[list[int]]:
        """Return each column of numbers beside the pairs: steps, new ids or counts."""
        return [list(c) for c in zip(*(row.numbers for row in self.rows), strict=False)]

    def ranks(self) -> list[int]:
        """Return the column that numbers the rows one by one, in any order, if there is one."""
        columns = self.number_columns()
        return next((c for c in columns if sorted(c) == list(range(min(c), min(c) + len(c)))), [])

    def skips_numbers(self) -> bool:
        """Tell whether the rows are numbered with gaps, as in 1, 2, 4 or in 10, 20, 30."""
        columns = [] if self.ranks() else self.number_columns()
        distinct = (c for c in columns if len({*c}) == len(c) and c != sorted(c, reverse=True))
        return any(min(c) in (0, 1, 256, 257) or c[1] == 2 * c[0] for c in distinct)

    def in_order(self) -> "Listing":
        """Sort data by its ranks, unless those numbers could as well be counts."""
        ranks = self.ranks() if self.is_data else []
        is_counts = ranks == sorted(ranks, reverse=True) or len(ranks) < 6
        if not ranks or (is_counts and min(ranks) not in (0, 256, 257)):
            return self
        rows = tuple(row for _, row in sorted(zip(ranks, self.rows, strict=True)))
        return replace(self, rows=rows, is_ordered=True)


def from_table(table: Sequence[tuple[Part, Cells]], heads: Sequence[str]) -> Iterator[Listing]:
    """Yield a listing for each two columns that could be the left and the right token."""
    widths = Counter(len(cells) for _, cells in table if len(cells) > 1)
    width = max(widths, key=widths.__getitem__, default=0)
    lefts = [n for n, head in enumerate(heads[:width]) if head in LEFT_NAMES]
    rights = [n for n, head in enumerate(heads[:width]) if head in RIGHT_NAMES]
    last = min(width, _MOST_COLUMNS)
    near = [(a, b) for a in range(last) for b in (a + 1, a + 2) if b < last]
    for left, right in list(zip(lefts, rights, strict=False)) or near:
        rows, doubtful = [], []
        for part, cells in table:
            first, second = (cells[left], cells[right]) if len(cells) == width else (None, None)
            if first is None or second is None:
                doubtful.append(part)
            else:
                others = (
                    str(cell).strip() for n, cell in enumerate(cells) if n not in (left, right)
                )
                rows.append(Row(part, first, second, " ".join([*filter(str.isdigit, others), "…"])))
        yield Listing(tuple(rows), tuple(doubtful))


def lists_in(value: list[Any], label: str) -> Iterator[tuple[str, list[Any]]]:
    """Yield a value and the lists that it wraps, each with the name that it stands under."""
    if is_record(value) and (fields := {k.lower(): v for k, v in value if isinstance(v, list)}):
        sides = [fields[name] for name in (*LEFT_NAMES, *RIGHT_NAMES) if name in fields]
        if len(sides) == 2 and len(sides[0]) == len(sides[1]):  # a table that is saved by column
            cells = [[cell for _, cell in s] if isinstance(s, Entries) else s for s in sides]
            fields = {label: [list(row) for row in zip(*cells, strict=True)]}
        for name, inner in fields.items():
            yield from lists_in(inner, name)
    elif len(value) <= 4 and any(map(_is_numbered_tokens, value)):  # such as (vocabulary, merges)
        for inner in (inner for inner in value if isinstance(inner, list)):
            yield from lists_in(inner, "vocab" if _is_numbered_tokens(inner) else "merges")
    elif value:
        yield label, value


def _is_numbered_tokens(value: object) -> bool:
    if not isinstance(value, Entries):
        return False
    is_flat = not any(isinstance(cell, list) for entry in value for cell in entry)
    return bool(vocabulary_in(value, "vocab" if is_flat and not is_record(value) else ""))


def is_record(value: list[Any]) -> bool:
    """Tell whether a value is a dictionary whose keys name fields, and are no merges or ids."""
    return isinstance(value, Entries) and all(_FIELD_NAME.fullmatch(str(k)) for k, _ in value)


def from_data(items: list[Any], line: int, label: str) -> Iterator[Listing]:
    """Yield the listings in a list of pairs, triples, records or strings, or in a dictionary."""
    parts = [Part(line, number, item) for number, item in enumerate(items, 1)]
    keys = [str(key).lower() for key, _ in items[0]] if isinstance(items[0], Entries) else []
    tables = [[_cells(item, depth) for item in items] for depth in (-1, 1, 2)]
    tables.append([[half for cell in cells for half in _halves(cell)] for cells in tables[0]])
    found: list[Listing] = []
    for table in (table for n, table in enumerate(tables) if table not in tables[:n]):
        heads = keys if len(keys) == len(table[0]) else []
        found += from_table(list(zip(parts, table, strict=True)), heads)
    if all(isinstance(item, str | bytes) for item in items):
        rows = (Row(part, item, "") for part, item in zip(parts, items, strict=True))
        found.append(Listing(tuple(rows), is_joined=True))
    if isinstance(items, Entries) and all(isinstance(value, int) for _, value in items):
        is_ranked = any(listing.ranks() or listing.skips_numbers() for listing in found)
        label += "" if is_ranked else " counts"
    is_ordered = not isinstance(items, Unordered)
    return (replace(each, label=label, is_data=True, is_ordered=is_ordered) for each in found)


def _cells(value: Any, depth: int) -> list[Written | None]:
    """Flatten one item into cells. Below `depth`, a bracket is one token, as [104, 101] can be."""
    if not isinstance(value, list) or depth == 0:
        return [_joined(value)]
    parts = [part for _, part in value] if isinstance(value, Entries) else value
    return [cell for part in parts for cell in _cells(part, depth - 1)]


def _halves(cell: Written | None) -> Cells:
    """Cut a string such as "e s" into its two tokens. Anything else stays as it is."""
    matches = (form.fullmatch(cell) for form in _WRITTEN_PAIRS if isinstance(cell, str))
    match = next(filter(None, matches), None)
    return [unquoted(side) for side in match.groups()] if match else [cell]


def _joined(value: Any) -> Written | None:
    """Join a token that is given in parts: byte values, bytes or characters."""
    if not isinstance(value, list):
        return value if isinstance(value, Written) else None
    parts = _cells(value, -1)
    if all(isinstance(part, str) for part in parts):
        return "".join(map(str, parts))
    as_bytes = [bytes([p]) if isinstance(p, int) and 0 <= p < 256 else p for p in parts]
    whole = [part for part in as_bytes if isinstance(part, bytes)]
    return b"".join(whole) if len(whole) == len(parts) else None


def vocabulary_in(value: list[Any], label: str) -> Vocabulary:
    """Read a value as the token of each id, if it is that. Otherwise return an empty table.

    >>> vocabulary_in(Entries([["e", 0], ["es", 1]]), "")
    {0: 'e', 1: 'es'}
    """
    entries: list[Any] = value
    if not isinstance(value, Entries):
        entries = list(enumerate(value)) if re.search("(?i)vocab|itos", label) else []
    if all(isinstance(id, int) and isinstance(token, str | bytes) for token, id in entries):
        entries = [(id, token) for token, id in entries]
    tokens = {int(id): _joined(t) for id, t in entries if re.fullmatch("[0-9]{1,9}", str(id))}
    vocabulary = {id: t for id, t in tokens.items() if isinstance(t, str | bytes)}
    # Merges can be numbered too, but a vocabulary holds single symbols.
    is_vocabulary = any(len(t) == 1 for t in vocabulary.values()) or re.search("(?i)vocab", label)
    return {**vocabulary} if is_vocabulary and len(vocabulary) == len(entries) else {}
