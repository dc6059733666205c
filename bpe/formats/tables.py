"""Reading CSV as spreadsheets save it, and writing CSV that they open safely."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from bpe.errors import BPEError

Row = tuple[int, list[str]]  # its number as a spreadsheet shows it, and its cells

LETTERS_LOST = (
    "Its letters were lost when the file was saved. "
    "Save the original again, with the file type “CSV UTF-8”."
)

_SEPARATORS = "\t;,|"  # the first wins a tie
_TITLE_ROWS = 20  # a header is looked for among this many
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r\n']")


def without_fence(text: str) -> str:
    """Remove a BOM, and the backticks that come along when a block is copied from a chat."""
    text = text.removeprefix("\ufeff")
    opening = re.match(r"\s*```\w*(?=\r|\n)", text)
    return text[opening.end() :].rstrip().removesuffix("```") if opening else text


def read_rows(text: str) -> list[Row]:
    r"""Read a table's non-empty rows, with one separator and one way of quoting for all of them.

    The separator is the one that a first line `sep=;` names, or else gives the most regular table.

    >>> read_rows('word\tcount\n\n"\t5\nno,\t9')
    [(1, ['word', 'count']), (3, ['"', '5']), (4, ['no,', '9'])]
    """
    text, separators = without_fence(text), _SEPARATORS
    if hint := re.match(rf"sep=([{_SEPARATORS}])(?:\r\n?|\n)", text):
        text, separators = text[hint.end() :], hint[1]
    present = [separator for separator in separators if separator in text] or [","]
    return max((_table(text, separator) for separator in present), key=_regularity)


def find_header(rows: Sequence[Row], *names: Collection[str]) -> tuple[int, list[int]] | None:
    """Find the first row that has a heading from each set of `names`, below any titles.

    Give that row's index and the headings' columns, or None if there is no such row.

    >>> find_header([(1, ["Results"]), (2, ["N", "Word"])], {"word"}, {"count", "n"})
    (1, [1, 0])
    """
    for index, (_, cells) in enumerate(rows[:_TITLE_ROWS]):
        heads = headings(cells)
        columns = [[n for n, head in enumerate(heads) if head in wanted] for wanted in names]
        if all(columns):
            return index, [first for first, *_ in columns]
    return None


def headings(cells: Iterable[str]) -> list[str]:
    """Trim and lower-case a row's cells, so that they can be compared with known headings."""
    return [cell.strip().lower() for cell in cells]


def cells_under(header: Sequence[str], row: Row) -> list[str]:
    """Return a row's cells, one for each heading. A row that has more is an error."""
    number, cells = row
    if any(cell.strip() for cell in cells[len(header) :]):
        raise BPEError(
            f"Row {number} has {len(cells)} cells, but the header has {len(header)}. Put quotes "
            "round a cell that holds the separator, and close every quote that opens a cell."
        )
    return [*cells, *[""] * len(header)][: len(header)]


def _table(text: str, separator: str) -> list[Row]:
    """Read a table with a given separator, deciding whether its quotation marks are text."""
    edge = rf"[{separator}\r\n]"
    quoted_cell = re.compile(rf'(?:\A|(?<={edge})) *+"(?:[^"]|"")*+" *+(?={edge}|\Z)')
    unquoted = quoted_cell.sub("", text)
    literal = _rows(text, separator, quoting=False)
    if '"' not in text or re.search(rf'(?:\A|{edge}) *+"', unquoted):  # one is never closed
        return literal
    # A program that quotes cells leaves no mark outside them, and no cell holds rows of tabs.
    holds_rows = any("\t" in cell and "\n" in cell for cell in quoted_cell.findall(text))
    quoting = _rows(text, separator, quoting=True)
    if separator == "\t" and holds_rows and _regularity(literal) >= _regularity(quoting):
        return literal
    return literal if '"' in unquoted and _shape(literal) == _shape(quoting) else quoting


def _rows(text: str, separator: str, quoting: bool) -> list[Row]:
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=separator,
        skipinitialspace=True,
        quoting=csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE,
    )
    try:
        return [(number, row) for number, row in enumerate(reader, 1) if "".join(row).strip()]
    except csv.Error:
        return []  # a cell is too long, so this is not the table's separator


def _shape(rows: list[Row]) -> list[int]:
    return [len(cells) for _, cells in rows]


def _regularity(rows: list[Row]) -> float:
    """Give the share of the rows that have the commonest number of cells, if that is over one."""
    widths = Counter(width for width in _shape(rows) if width > 1)
    return max(widths.values()) / len(rows) if widths else 0


def write_csv(
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    settings: Mapping[str, object] | None = None,
) -> bytes:
    """Write CSV that a spreadsheet opens as UTF-8, and in which no text runs as a formula.

    The settings that made the figures become further columns, the same in every row.
    """
    settings = settings or {}
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(map(_as_text, [*header, *settings]))
    writer.writerows(map(_as_text, [*row, *settings.values()]) for row in rows)
    return output.getvalue().encode("utf-8-sig")


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def as_given(cell: str) -> str:
    """Remove the apostrophe that `write_csv` puts before text that looks like a formula."""
    return cell.removeprefix("'")
