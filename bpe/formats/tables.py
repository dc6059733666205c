"""Reading CSV as spreadsheets save it, and writing CSV that they open safely."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from bpe.errors import BPEError

Row = tuple[int, list[str]]  # its number as a spreadsheet shows it, and its cells

TITLE_ROWS = 20  # a header is looked for among this many
LETTERS_LOST = (
    "Its letters were lost when the file was saved. "
    "Save the original again, with the file type “CSV UTF-8”."
)

_SEPARATORS = "\t;,|"  # the first wins a tie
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


def under_header(rows: Sequence[Row]) -> Iterator[Row]:
    """Yield the rows after the first, each with a cell for each heading. More cells are an error.

    A repeat of the header is skipped, and so is the rule that follows it in Markdown.
    """
    (_, header), *body = rows
    for number, cells in body:
        if "".join(cells[len(header) :]).strip():
            raise BPEError(
                f"Row {number} has {len(cells)} cells, but the header has {len(header)}. Put "
                "quotes round a cell that holds the separator, and close each quote that opens one."
            )
        if cells != header and not re.fullmatch(r"(?:\s*+:?--++:?){2,}\s*", " ".join(cells)):
            yield number, [*cells, *[""] * len(header)][: len(header)]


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
    same_shape = [len(cells) for _, cells in literal] == [len(cells) for _, cells in quoting]
    return literal if '"' in unquoted and same_shape else quoting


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


def _regularity(rows: list[Row]) -> float:
    """Give the share of the rows that have the commonest number of cells, if that is over one."""
    widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
    return max(widths.values()) / len(rows) if widths else 0


def write_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """Write CSV that a spreadsheet opens as UTF-8, and in which no text runs as a formula."""
    output = io.StringIO()
    csv.writer(output).writerows(map(_as_text, row) for row in chain([header], rows))
    return output.getvalue().encode("utf-8-sig")


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def as_given(cell: str) -> str:
    """Remove the apostrophe that `write_csv` puts before text that looks like a formula."""
    return cell.removeprefix("'")
