"""Reading a parallel text: a table that holds one passage in several languages.

Two layouts are read. One has a column for each language, and the other names a language in each
row. Either may have further columns, such as keys or comments, which are left out.

    key,en-US,de-DE             language,text
    greeting,Hello,Hallo        English,Hello
                                German,Hallo
"""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cache, lru_cache

from babel import Locale
from babel.core import get_global

from bpe.engine.work import effort
from bpe.errors import BPEError, quoted
from bpe.formats.tables import LETTERS_LOST, Row, cells_under, read_rows

MOST_LANGUAGES = 100

_LANGUAGE_HEADING = re.compile(r"(target )?(language|lang|locale)s?( (name|code|tag|id))?")
_TEXT_HEADINGS = ("translation", "text", "sentence", "passage", "value", "content", "message")
_KEY_HEADING = re.compile(r"(\w+ )?(keys?|id|identifier|index|number|no|nr|name|code|ref)|#")
_REMARK_HEADING = re.compile(
    r"(\w+ )?(comment|context|description|note|remark|status|type|category|url|file|date)s?"
)
_KEY = re.compile(r"[0-9.]+|[A-Za-z0-9]+([_./:][A-Za-z0-9-]+)+|[A-Za-z-]+[0-9]+")  # 7, menu.open
# What is left of letters that an encoding lacked: "Dzi?kuj?", "??????", but not "Quoi ??" or a URL.
_LOST_LETTERS = re.compile(r"\?[a-zà-ÿ](?![\w-]*=)|(?<![\w?!])(?<![^\W\d] )\?\?")
_SAME_TEXT = "Every language must say the same, or the counts cannot be compared"


@dataclass(frozen=True)
class ParallelText:
    """The passages in a table, and a note that tells the user how the table was read."""

    passages: dict[str, str]  # by the language's name as the table writes it; a line for each cell
    note: str


@dataclass(frozen=True)
class _Column:
    number: int  # from 1
    name: str  # as in the header
    cells: list[str]

    @property
    def heading(self) -> str:
        """The name in lower case, with spaces between its words: "String_ID" is "string id"."""
        return re.sub(r"[\s_-]+", " ", self.name.lower()).strip(" .:")

    def holds_keys(self) -> bool:
        """Tell whether the column names or numbers the rows, and so is no text to count."""
        if all(map(str.isdecimal, self.cells)):
            return True
        look_like_keys = all(map(_KEY.fullmatch, self.cells))
        if not _KEY_HEADING.fullmatch(self.heading):
            return look_like_keys and not language_code(self.name)
        if not language_code(self.name):
            return True
        # "id" and "no" are also the tags of Indonesian and Norwegian.
        return look_like_keys or (self.number == 1 and " " not in "".join(self.cells))

    def holds_text(self) -> bool:
        """Tell whether the column may hold a passage, and not keys or remarks."""
        return not self.holds_keys() and not _REMARK_HEADING.fullmatch(self.heading)


@effort(text=0.2)
def read_parallel_text(text: str) -> ParallelText:
    """Read a table in either layout, or raise a BPEError that says what is wrong with it."""
    rows = _without_title(read_rows(text))
    if len(rows) < 2:
        raise BPEError(
            "This table needs a header and a row of text below it. Name at least two languages "
            "in the header, or head two columns “language” and “text”."
        )
    (_, header), *body = rows
    if _lacks_header(rows):
        header, body = ["language", *[""] * (len(header) - 1)], rows
    body = [(number, cells) for number, cells in body if cells != header]
    columns, numbers = _columns(header, body), [number for number, _ in body]

    if languages := _language_column(columns):
        passages, used = _read_by_row(columns, languages, numbers)
        note = f"Each row's language is read from column {languages.number}."
    else:
        passages, used = _read_by_column(columns, numbers)
        note = "Each column is read as a language."
        if unknown := [name for name in passages if not language_code(name)]:
            note += f" That includes {_listed(unknown)}, not known here as a language's name."
    if not 2 <= len(passages) <= MOST_LANGUAGES:
        raise BPEError(
            f"This table needs 2 to {MOST_LANGUAGES} languages, but has {len(passages)}. Give each "
            "a column, or head two columns “language” and “text”."
        )
    _check_letters_kept(passages, body)
    if left_out := [c.name or f"column {c.number}" for c in columns if c not in used]:
        note += f" Left out: {_listed(left_out)}."
    return ParallelText(passages, note)


def _without_title(rows: list[Row]) -> list[Row]:
    """Trim every cell, and drop the rows above the header."""
    rows = [(n, [re.sub(r"\r\n?", "\n", cell.strip()) for cell in cells]) for n, cells in rows]
    widest_above = 1
    for index, (_, cells) in enumerate(rows[:20]):
        width = sum(map(bool, cells))
        if width > widest_above and sum(bool(language_code(cell)) for cell in cells) >= 2:
            return rows[index:]
        widest_above = max(widest_above, width)
    while rows and sum(map(bool, rows[0][1])) < 2:
        del rows[0]
    return rows


def _lacks_header(rows: list[Row]) -> bool:
    """Tell whether every row, even the first, is a language followed by its text."""
    if not all(language_code(cells[0]) for _, cells in rows):
        return False
    # A header writes all its languages alike, so "en,Hi" is a greeting and not Hindi's tag.
    first, *others = filter(None, rows[0][1])
    return not all(language_code(cell) and cell.islower() == first.islower() for cell in others)


def _columns(header: list[str], body: list[Row]) -> list[_Column]:
    """Turn the rows into columns, without those that have neither a name nor any text."""
    rows = [cells_under(header, row) for row in body]
    columns = (
        _Column(index + 1, name, [cells[index] for cells in rows])
        for index, name in enumerate(header)
    )
    return [column for column in columns if column.name or any(column.cells)]


def _language_column(columns: list[_Column]) -> _Column | None:
    """Find the column that names each row's language, if the table has that layout."""
    for column in columns:
        if _LANGUAGE_HEADING.fullmatch(column.heading):
            return column
    if sum(bool(language_code(column.name)) for column in columns) >= 2:
        return None
    for column in columns[:2]:
        if len(set(column.cells)) >= 2 and all(map(language_code, column.cells)):
            return column
    return None


def _read_by_column(
    columns: list[_Column], numbers: list[int]
) -> tuple[dict[str, str], list[_Column]]:
    """Read the layout with a column for each language. Give the passages and the columns used."""
    used = [column for column in columns if column.holds_text()]
    if sum(bool(language_code(column.name)) for column in used) >= 2:
        # Beside known languages, a column with no name or with gaps holds someone's remarks.
        used = [c for c in used if language_code(c.name) or (c.name and all(c.cells))]
    passages: dict[str, str] = {}
    for column in used:
        if not column.name or column.name in passages:
            raise BPEError(
                f"Column {column.number} needs a language name of its own in the header."
            )
        _check_filled(column, numbers)
        passages[column.name] = "\n".join(column.cells)
    return passages, used


def _read_by_row(
    columns: list[_Column], languages: _Column, numbers: list[int]
) -> tuple[dict[str, str], list[_Column]]:
    """Read the layout with a language in each row. Give the passages and the columns used."""
    others = [column for column in columns if not _LANGUAGE_HEADING.fullmatch(column.heading)]
    others = [column for column in others if column is not languages]
    named = [column for name in _TEXT_HEADINGS for column in others if column.heading == name]
    texts = named[:1] or [column for column in others if column.holds_text()]
    if not texts:
        raise BPEError("This table names languages but has no text. Add a column headed “text”.")
    for column in (languages, *texts):
        _check_filled(column, numbers)

    rows_of: dict[str, list[int]] = {}
    spellings: dict[str, str] = {}  # "english" and "English" are one language
    for row, name in enumerate(languages.cells):
        rows_of.setdefault(spellings.setdefault(folded(name), name), []).append(row)
    first, *rest = rows_of
    for name in rest:
        if len(rows_of[name]) != len(rows_of[first]):
            raise BPEError(
                f"The number of rows is {len(rows_of[first])} for {quoted(first)} but "
                f"{len(rows_of[name])} for {quoted(name)}. {_SAME_TEXT}: add or remove rows."
            )
    if keys := next(filter(_is_shared_key, others), None):
        _align(rows_of, keys)
    passages = {
        name: "\n".join(column.cells[row] for row in rows for column in texts)
        for name, rows in rows_of.items()
    }
    return passages, [languages, *texts]


def _is_shared_key(column: _Column) -> bool:
    """Tell whether a column's keys repeat, as they do when they pair up translations."""
    return column.holds_keys() and len(set(column.cells)) < len(column.cells)


def _align(rows_of: dict[str, list[int]], keys: _Column) -> None:
    """Put every language's rows in the order of the first language's keys."""
    first, *rest = rows_of
    order = [keys.cells[row] for row in rows_of[first]]
    places = {key: place for place, key in enumerate(order)}
    for name in rest:
        own = Counter(keys.cells[row] for row in rows_of[name])
        if len(own) == 1 < len(order) == order.count(order[0]):
            continue  # the column has one value for each language, such as its code
        if missing := Counter(order) - own:
            raise BPEError(
                f"{quoted(name)} has no row for {quoted(next(iter(missing)))}. "
                f"{_SAME_TEXT}: add or remove rows."
            )
        rows_of[name].sort(key=lambda row: places[keys.cells[row]])


def _check_filled(column: _Column, numbers: list[int]) -> None:
    name = quoted(column.name) if column.name else f"column {column.number}"
    if not any(column.cells):
        raise BPEError(f"The column {name} is empty. Fill it in or remove it.")
    if not all(column.cells):
        raise BPEError(
            f"Row {numbers[column.cells.index('')]} has no text for {name}. "
            f"{_SAME_TEXT}: fill it in or remove the row."
        )


def _check_letters_kept(passages: dict[str, str], body: list[Row]) -> None:
    """Refuse a language whose letters a spreadsheet saved as question marks."""
    fewest = min(passage.count("?") for passage in passages.values())  # these are real questions
    for name, passage in passages.items():
        is_suspect = passage.count("?") > fewest or not any(map(str.isalpha, passage))
        for line in passage.split("\n"):
            if "\ufffd" in line or (is_suspect and _LOST_LETTERS.search(line)):
                row = next(n for n, cells in body if line in "\n".join(cells).split("\n"))
                raise BPEError(
                    f"Row {row} has {quoted(line, 30)} for {quoted(name)}. {LETTERS_LOST}"
                )


def _listed(names: list[str]) -> str:
    return ", ".join(f"“{name[:40]}”" for name in names)


# Recognising a language from its English name or its tag, with Babel's copy of Unicode's data.

# A language's code, then perhaps a script and a region: "de", "pt-BR", "zh_Hant_TW", "eng_Latn".
_TAG = re.compile(r"(?P<code>[a-z]{2,3})(?:[-_][a-z]{4})?(?:[-_ ](?:r?[a-z]{2}|[0-9]{3}))?")
# Common English names for languages that Unicode's data calls something else.
_OTHER_NAMES = {"bengali": "bn", "farsi": "fa", "mandarin": "zh", "oriya": "or", "slovene": "sl"}


@lru_cache(maxsize=1000)
def language_code(heading: str) -> str | None:
    """Give the code of the language that a heading names, or None if it names none.

    >>> [language_code(name) for name in ("German", "en-US", "eng_Latn", "English (UK)", "text_fr")]
    ['de', 'en', 'en', 'en', 'fr']
    >>> language_code("key") is None
    True
    """
    name = re.sub(r"^(text|sentence|translation)[ _.-]|[ _.-]text$", "", folded(heading))
    for part in map(str.strip, re.split(r"[()\[\]]", name)):
        if part in _codes_by_name():
            return _codes_by_name()[part]
        if tag := _TAG.fullmatch(part):
            code: str = get_global("language_aliases").get(tag["code"], tag["code"]).split("_")[0]
            if code in Locale("en").languages:
                return code
    return None


def folded(name: str) -> str:
    """Reduce a name to a form in which case, a full stop and Unicode's variants do not count."""
    return unicodedata.normalize("NFKC", name).casefold().strip(" .")


@cache
def _codes_by_name() -> dict[str, str]:
    names = Locale("en").languages.items()
    return {folded(name): code.split("_")[0] for code, name in names} | _OTHER_NAMES
