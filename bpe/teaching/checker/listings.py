"""Candidate lists of merges, with their tokens still as written, and how data gives them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from bpe.teaching.checker.documents import STRING, Dictionary, Unordered, unquoted

Written = str | bytes | int  # a token
Vocabulary = dict[int, Written]
Cells = Sequence[Written | None]  # None for a cell that can be no token

ADVICE = "Write one merge a line, such as 'e s', or give the list that the program prints."
BYTE_LIST = r"\[\d{1,3}(?:,? ?\d{1,3})*+\]|\(\d{1,3}(?:, ?\d{1,3})*+,?\)"
TOKEN = rf"{STRING}|{BYTE_LIST}|(?:</w>|[^\s,;:.|/()\[\]+&=→⇒>-]){{1,40}}+"  # as a person types it
PAIR = rf"[(\[]*\s*({TOKEN})(?:\s*[+&,]\s*|\s+)({TOKEN})(?:\s*[)\]]+)?"  # e s, e+s or (e, s)
LEFT_NAMES = ("left", "first", "left token", "token1", "token 1", "left_id", "lhs")
RIGHT_NAMES = ("right", "second", "right token", "token2", "token 2", "right_id", "rhs")

# Two tokens in one cell: as a person types them, or as a program joins them, spaces and all.
_TYPED, _JOINED = re.compile(PAIR), re.compile(r"( ?[^ ]+| )(?: \+ | )([^ ]+| )")
_FIELD_NAME = re.compile(r"[A-Za-z_][\w-]*|[A-Za-z]{3,}(?: [a-z]{3,})+")
_MOST_COLUMNS = 8
_LONGEST_QUOTE = 200


class Entry(NamedTuple):
    """A line of a submission, or an item of a list, which may be printed on a line."""

    line: int  # 0 in Python's own data
    item: int  # 0 for a whole line
    content: object

    def problem(self, fault: str) -> str:
        r"""Write a sentence that quotes the entry as it stands.

        >>> Entry(2, 0, "es\tt 'x'").problem("is not a pair of tokens.")
        "Line 2, “es\\tt 'x'”, is not a pair of tokens."
        """
        text = str(tuple(self.content[:50]) if isinstance(self.content, list) else self.content)
        clipped = text[:_LONGEST_QUOTE] + ("…" if text[_LONGEST_QUOTE:] else "")
        shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in clipped)
        numbers = {"line": self.line, "item": self.item}
        place = ", ".join(f"{name} {number:,}" for name, number in numbers.items() if number)
        return f"{place.capitalize()}, “{shown}”, {fault}"

    def in_doubt(self) -> str:
        """Say that this entry may hold a merge, and cannot be read as one."""
        if self.content is None or re.fullmatch(r"\W*(\.\.\.|…)\W*", str(self.content)):
            return self._replace(content="...").problem("is no pair. Was the list shortened?")
        return self.problem(f"may hold a merge, but cannot be read as one for certain. {ADVICE}")


class Merge(NamedTuple):
    """One merge as it was written."""

    entry: Entry
    left: Written
    right: Written
    rest: str = ""  # whatever else the entry holds, such as a step's number, an id or a count


@dataclass(frozen=True)
class Listing:
    """One way to see a submission as a list of pairs."""

    merges: Sequence[Merge] = ()
    others: Sequence[Entry] = ()  # the rest of the submission, which may hold more of them
    label: str = ""  # the words that the list, or each of its lines, stands under
    is_data: bool = False  # it is one list of Python's or JSON's
    is_ordered: bool = True
    # What stands between the two tokens, if it may not show where they part. It is "" if only the
    # new tokens are given. A merge that is given as one string has it as `left`, and no `right`.
    glue: str | None = None
    is_padded: bool = False  # blanks beside its tokens may be theirs, or only fill a column

    @property
    def is_output(self) -> bool:
        """Whether a program printed it, and marked it as its merges."""
        return bool(self.label or self.is_data)

    def may_hide_blanks(self, index: int) -> bool:
        """Tell whether a merge's line is padded, so that its tokens may have lost their spaces.

        Where a token is nothing but spaces, the line is a word short and the next column moves up.
        """

        def shown(merge: Merge) -> str:
            return re.sub(STRING, "_", str(merge.entry.content))

        line = shown(self.merges[index])
        is_short = (len(line.split()) < len(shown(other).split()) for other in self.merges)
        return self.is_padded or ("   " in line and any(is_short))

    def numbers(self) -> list[list[int]]:
        """Return each column of numbers beside the pairs: steps, new ids or counts."""
        rows = (re.findall("[0-9]{1,12}", merge.rest)[:12] for merge in self.merges)
        return [list(map(int, column)) for column in zip(*rows, strict=False)]

    def ranks(self) -> list[int]:
        """Return the column that numbers the merges one by one, in any order, if there is one."""
        columns = self.numbers()
        return next((c for c in columns if sorted(c) == [*range(min(c), min(c) + len(c))]), [])

    def skips_numbers(self) -> bool:
        """Tell whether the merges are numbered with gaps, as in 1, 2, 4 or in 10, 20, 30."""
        columns = [] if self.ranks() else self.numbers()
        distinct = (c for c in columns if len({*c}) == len(c) and c != sorted(c, reverse=True))
        return any(min(c) in (0, 1, 256, 257) or c[1] == 2 * c[0] for c in distinct)

    def in_order(self) -> "Listing":
        """Sort the merges by their ranks, unless those numbers could as well be counts."""
        ranks = self.ranks()
        is_counts = ranks == sorted(ranks, reverse=True) or len(ranks) < 6
        if not ranks or (is_counts and min(ranks) not in (0, 256, 257)):
            return self
        merges = [merge for _, merge in sorted(zip(ranks, self.merges, strict=True))]
        return replace(self, merges=merges, is_ordered=True)


def from_table(table: Sequence[tuple[Entry, Cells]], heads: Sequence[str]) -> Iterator[Listing]:
    """Yield a listing for each two columns that could be the left and the right token."""
    widths = Counter(len(cells) for _, cells in table if len(cells) > 1)
    width = max(widths, key=widths.__getitem__, default=0)
    lefts = [n for n, head in enumerate(heads[:width]) if head in LEFT_NAMES]
    rights = [n for n, head in enumerate(heads[:width]) if head in RIGHT_NAMES]
    last = min(width, _MOST_COLUMNS)
    near = [(a, b) for a in range(last) for b in (a + 1, a + 2) if b < last]
    for left, right in list(zip(lefts, rights, strict=False)) or near:
        merges, others = [], []
        for entry, cells in table:
            first, second = (cells[left], cells[right]) if len(cells) == width else (None, None)
            if first is None or second is None:
                others.append(entry)
            else:
                rest = (str(cell).strip() for n, cell in enumerate(cells) if n not in (left, right))
                numbers = (cell if cell.isdigit() else ":" for cell in rest)  # or just a mark
                merges.append(Merge(entry, first, second, " ".join(numbers)))
        yield Listing(merges, others)


def from_data(items: list[Any], line: int, label: str) -> Iterator[Listing]:
    """Yield the listings in a list of pairs, triples, records or strings, or in a dictionary."""
    entries = [Entry(line, number, item) for number, item in enumerate(items, 1)]
    keys = [str(key).lower() for key, _ in items[0]] if isinstance(items[0], Dictionary) else []
    tables = [[_cells(item, depth) for item in items] for depth in (-1, 1, 2)]
    tables += [[halved(cells, form) for cells in tables[0]] for form in (_TYPED, _JOINED)]
    found: list[Listing] = []
    for table in (table for n, table in enumerate(tables) if table not in tables[:n]):
        heads = keys if len(keys) == len(table[0]) else []
        found += from_table(list(zip(entries, table, strict=True)), heads)
    if all(isinstance(item, str | bytes) for item in items):
        merges = [Merge(entry, item, "") for entry, item in zip(entries, items, strict=True)]
        glues = ["", " "] if all(" " in str(item[1:-1]) for item in items) else [""]
        found += (Listing(merges, glue=glue) for glue in glues)
    if isinstance(items, Dictionary) and all(isinstance(value, int) for _, value in items):
        label += "" if any(each.ranks() or each.skips_numbers() for each in found) else " counts"
    is_ordered = not isinstance(items, Unordered)
    for listing in found:
        yield replace(listing, label=label, is_data=True, is_ordered=is_ordered).in_order()


def _cells(value: Any, depth: int) -> list[Written | None]:
    """Flatten one item into cells. Below `depth`, a bracket is one token, as [104, 101] can be."""
    if not isinstance(value, list) or depth == 0:
        return [_joined(value)]
    parts = [part for _, part in value] if isinstance(value, Dictionary) else value
    return [cell for part in parts for cell in _cells(part, depth - 1)]


def halved(cells: Cells, form: re.Pattern[str] = _TYPED) -> list[Written | None]:
    """Cut each string such as "e s" into its two tokens. Any other cell stays as it is."""
    found: list[Written | None] = []
    for cell in cells:
        match = isinstance(cell, str) and form.fullmatch(cell)
        found += map(unquoted, match.groups()) if match else [cell]
    return found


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


def lists_in(value: list[Any], label: str) -> Iterator[tuple[str, list[Any]]]:
    """Yield a value, or the lists that it wraps, each with the name that it stands under."""
    if _is_record(value) and (fields := {k.lower(): v for k, v in value if isinstance(v, list)}):
        sides = [fields[name] for name in (*LEFT_NAMES, *RIGHT_NAMES) if name in fields]
        if len(sides) == 2 and len(sides[0]) == len(sides[1]):  # a table that is saved by column
            cells = [[cell for _, cell in s] if isinstance(s, Dictionary) else s for s in sides]
            fields = {label: [list(row) for row in zip(*cells, strict=True)]}
        for name, inner in fields.items():
            yield from lists_in(inner, name)
    elif _includes_a_vocabulary(value):
        for inner in (inner for inner in value if isinstance(inner, list)):  # (vocabulary, merges)
            yield from lists_in(inner, "vocab" if _is_numbered_tokens(inner) else "merges")
    elif value:
        yield label, value


def _includes_a_vocabulary(value: list[Any]) -> bool:
    """Say whether a value is a result like `(vocab, merges)`, not a short list of records."""
    has_tokens = len(value) <= 4 and any(map(_is_numbered_tokens, value))
    return has_tokens and not all(map(_is_record, value))


def _is_numbered_tokens(value: object) -> bool:
    if not isinstance(value, Dictionary):
        return False
    is_flat = not any(isinstance(cell, list) for entry in value for cell in entry)
    return bool(vocabulary_in(value, "vocab" if is_flat and not _is_record(value) else ""))


def _is_record(value: list[Any]) -> bool:
    """Tell whether a value is a dictionary whose keys name fields, and are no merges or ids."""
    return isinstance(value, Dictionary) and all(_FIELD_NAME.fullmatch(str(k)) for k, _ in value)


def is_collection(items: list[Any]) -> bool:
    """Tell a list of merges or a vocabulary from one token, one merge or one record."""
    if isinstance(items, Dictionary):
        return not _is_record(items) or len(items) > _MOST_COLUMNS
    if len(items) > 3:
        return not isinstance(items[0], int)
    if isinstance(items[0], str):
        return all(re.fullmatch(r"\S+ \S+", str(item)) for item in items)
    # Two lists of small numbers may be the byte values of one merge's tokens.
    cells = [cell for item in items if isinstance(item, list) for cell in item]
    is_bytes = all(isinstance(cell, int) and cell < 256 for cell in cells)
    return isinstance(items[0], list) and isinstance(items[-1], list) and not is_bytes


def vocabulary_in(value: object, label: str) -> Vocabulary:
    """Read a value as the token of each id, if it is that. Otherwise return an empty table.

    >>> vocabulary_in(Dictionary([["e", 0], ["es", 1]]), "")
    {0: 'e', 1: 'es'}
    """
    is_named = bool(re.search("(?i)vocab|itos", label))
    if not isinstance(value, list if is_named else Dictionary):
        return {}
    entries: list[Any] = value if isinstance(value, Dictionary) else list(enumerate(value))
    if all(isinstance(id, int) and isinstance(token, str | bytes) for token, id in entries):
        entries = [(id, token) for token, id in entries]
    tokens = {int(id): _joined(t) for id, t in entries if re.fullmatch("[0-9]{1,9}", str(id))}
    vocabulary = {id: t for id, t in tokens.items() if isinstance(t, str | bytes)}
    # Merges can be numbered too, but a vocabulary holds single symbols.
    is_vocabulary = is_named or any(len(token) == 1 for token in vocabulary.values())
    return {**vocabulary} if is_vocabulary and len(vocabulary) == len(entries) else {}
