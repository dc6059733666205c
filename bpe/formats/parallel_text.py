"""One passage in several languages: a table with a column for each."""

from bpe.errors import BPEError, quoted
from bpe.formats.tables import read_rows

MOST_LANGUAGES = 100


def read_parallel_text(text: str) -> dict[str, str]:
    """Each language's cells, joined by line ends, under the name in its header."""
    rows = read_rows(text)
    while rows and sum(bool(cell.strip()) for cell in rows[0][1]) < 2:  # a title
        del rows[0]
    if len(rows) < 2:
        raise BPEError(
            "This table needs a header that names at least two languages, and a row of text below."
        )
    (_, header), *body = rows
    body = [(line, cells) for line, cells in body if cells != header]
    for line, cells in body:
        if any(cell.strip() for cell in cells[len(header) :]):
            raise BPEError(
                f"Line {line} has {len(cells)} cells, but the header has {len(header)}. "
                "Put quotes round text that holds the separator."
            )
    passages: dict[str, str] = {}
    for column, name in enumerate(map(str.strip, header)):
        cells = [row[column].strip() if column < len(row) else "" for _, row in body]
        if not (name or any(cells)) or all(map(str.isdecimal, cells)):  # spare, or row numbers
            continue
        if not name or name in passages:
            raise BPEError(f"Column {column + 1} needs a language name of its own in the header.")
        if not any(cells):
            raise BPEError(f"The column {quoted(name)} is empty. Fill it in or remove it.")
        if not all(cells):
            raise BPEError(
                f"Line {body[cells.index('')][0]} has no text for {quoted(name)}. Every language "
                "must say the same, or the counts cannot be compared: fill it in or remove the row."
            )
        passages[name] = "\n".join(cells)
    if not 2 <= len(passages) <= MOST_LANGUAGES:
        raise BPEError(f"This table needs 2 to {MOST_LANGUAGES} languages, one in each column.")
    return passages
