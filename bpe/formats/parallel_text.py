"""Reading a parallel text: a table that holds one passage in several languages.

Two layouts are read. One has a column for each language, and the other names a language in each
row. Either may have further columns, such as keys or comments, which are left out.

    key,en-US,de-DE             language,text
    greeting,Hello,Hallo        English,Hello
                                German,Hallo
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from babel import Locale
from babel.core import get_global

from bpe.engine.work import effort
from bpe.errors import BPEError, quoted
from bpe.formats.tables import LETTERS_LOST, TITLE_ROWS, Row, read_rows, under_header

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
_LAYOUTS = "Give each language a column under its name, or head two columns “language” and “text”."

_Lines = list[tuple[int, str]]  # one language's cells, each with the number of its row


class _Column(NamedTuple):
    number: int  # from 1
    name: str  # as in the header
    cells: dict[int, str]  # by the number of their row

    @property
    def heading(self) -> str:
        """The name in lower case, with spaces between its words: "String_ID" is "string id"."""
        return re.sub(r"[\s_-]+", " ", self.name.lower()).strip(" .:")

    def holds_keys(self) -> bool:
        """Tell whether the column names or numbers the rows, and so is no text to count."""
        cells, is_headed_so = self.cells.values(), bool(_KEY_HEADING.fullmatch(self.heading))
        look_like_keys = all(map(_KEY.fullmatch, cells))
        if not language_code(self.name) or all(map(str.isdecimal, cells)):
            return is_headed_so or look_like_keys
        # "id" and "no" are also the tags of Indonesian and Norwegian.
        return is_headed_so and (look_like_keys or (self.number == 1 and " " not in "".join(cells)))

    def holds_text(self) -> bool:
        """Tell whether the column may hold a passage, and not keys, remarks or languages."""
        is_other = any(p.fullmatch(self.heading) for p in (_REMARK_HEADING, _LANGUAGE_HEADING))
        return not is_other and not self.holds_keys()


@effort(text=0.2)
def read_parallel_text(text: str) -> tuple[dict[str, str], str]:
    """Read a table in either layout, or raise a BPEError that says what is wrong with it.

    Give each language's passage, with a line for each cell, and a note on how the table was read.
    """
    columns = _columns(_from_header(read_rows(text)))
    if names := _language_column(columns):
        languages, used = _by_row(columns, names)
        note = f"Each row's language is read from column {names.number}."
    else:
        languages, used = _by_column(columns)
        note = "Each column is read as a language."
        if unknown := [f"“{name[:40]}”" for name in languages if not language_code(name)]:
            note += f" That includes {', '.join(unknown)}, not known here as a language's name."
    if left_out := [c.name[:40] or f"column {c.number}" for c in columns if c not in used]:
        note += f" Left out: “{'”, “'.join(left_out)}”."
    if not 2 <= len(languages) <= MOST_LANGUAGES:
        wanted = f"2 to {MOST_LANGUAGES} languages"
        raise BPEError(f"This table needs {wanted}, but has {len(languages)}. {_LAYOUTS}")
    passages = {name: "\n".join(cell for _, cell in lines) for name, lines in languages.items()}
    questions = min(passage.count("?") for passage in passages.values())  # these are real ones
    for name, passage in passages.items():
        is_suspect = passage.count("?") > questions or not any(map(str.isalpha, passage))
        for row, cell in languages[name]:
            if not cell:
                raise _empty(row, name)
            if "\ufffd" in cell or (is_suspect and _LOST_LETTERS.search(cell)):
                raise BPEError(
                    f"Row {row} has {quoted(cell, 30)} for {quoted(name)}. {LETTERS_LOST}"
                )
    return passages, note


def _from_header(rows: list[Row]) -> list[Row]:
    """Trim every cell and drop any titles. A table that starts with its text is given a header."""
    rows = [(n, [re.sub(r"\r\n?", "\n", cell.strip()) for cell in cells]) for n, cells in rows]
    widths = [sum(map(bool, cells)) for _, cells in rows[:TITLE_ROWS]]
    wider = [n for n, width in enumerate(widths) if width > max([1, *widths[:n]])]
    starts = [n for n in wider if _languages_among(rows[n][1]) >= 2] or wider
    if not starts or len(rows := rows[starts[0] :]) < 2:
        raise BPEError(f"This table needs a header and a row of text below it. {_LAYOUTS}")
    # A header writes all its languages alike, so "en,Hi" is a greeting and not Hindi's tag.
    first, *others = rows[0][1]
    is_header = all(language_code(c) and c.islower() == first.islower() for c in others if c)
    if not is_header and all(language_code(cells[0]) for _, cells in rows):
        return [(0, ["language", *[""] * len(others)]), *rows]
    return rows


def _columns(rows: list[Row]) -> list[_Column]:
    """Turn the rows into columns, without those that have neither a name nor any text."""
    body = dict(under_header(rows))
    columns = (
        _Column(index + 1, name, {row: cells[index] for row, cells in body.items()})
        for index, name in enumerate(rows[0][1])
    )
    return [column for column in columns if column.name or any(column.cells.values())]


def _language_column(columns: list[_Column]) -> _Column | None:
    """Find the column that names each row's language, if the table has that layout."""
    found = [column for column in columns if _LANGUAGE_HEADING.fullmatch(column.heading)]
    if _languages_among(column.name for column in columns) < 2:
        cells = ((column, set(column.cells.values())) for column in columns[:2])
        found += [column for column, own in cells if _languages_among(own) == len(own) >= 2]
    return next(iter(found), None)


def _by_column(columns: list[_Column]) -> tuple[dict[str, _Lines], list[_Column]]:
    """Read the layout with a column for each language. Give their lines, and the columns used."""
    used, languages = [column for column in columns if column.holds_text()], dict[str, _Lines]()
    if _languages_among(column.name for column in used) >= 2:
        # Beside known languages, a column with no name or with gaps holds someone's remarks.
        used = [c for c in used if language_code(c.name) or (c.name and all(c.cells.values()))]
    for number, name, cells in used:
        if not name or name in languages:
            raise BPEError(f"Column {number} needs a language name of its own in the header.")
        languages[name] = list(cells.items())
    return languages, used


def _by_row(columns: list[_Column], names: _Column) -> tuple[dict[str, _Lines], list[_Column]]:
    """Read the layout with a language in each row. Give their lines, and the columns used."""
    others = [column for column in columns if column is not names]
    headed = [column for name in _TEXT_HEADINGS for column in others if column.heading == name]
    texts = headed[:1] or [column for column in others if column.holds_text()]
    if not texts:
        raise BPEError("This table names languages but has no text. Add a column headed “text”.")
    rows_of: dict[str, list[int]] = {}
    spellings: dict[str, str] = {}  # "english" and "English" are one language
    for row, name in names.cells.items():
        if not name:
            raise _empty(row, names.name)
        rows_of.setdefault(spellings.setdefault(_folded(name), name), []).append(row)
    _pair_up(rows_of, [column.cells for column in others if column.holds_keys()])
    languages = {
        name: [(row, column.cells[row]) for row in rows for column in texts]
        for name, rows in rows_of.items()
    }
    return languages, [names, *texts]


def _pair_up(rows_of: dict[str, list[int]], key_columns: list[dict[int, str]]) -> None:
    """Check that all languages have the same rows, and put them in one order by their keys."""
    for (first, wanted), (name, rows) in pairwise(rows_of.items()):
        if len(rows) != len(wanted):
            raise BPEError(
                f"The number of rows is {len(wanted)} for {quoted(first)} but {len(rows)} for "
                f"{quoted(name)}. {_SAME_TEXT}: add or remove rows."
            )
        for keys in key_columns:
            order, own = [keys[row] for row in wanted], {keys[row]: row for row in rows}
            if len(set(order)) == len(order) and own.keys() & order:  # so these keys pair rows up
                if missing := [key for key in order if key not in own]:
                    raise BPEError(
                        f"{quoted(name)} has no row for {quoted(missing[0])}. "
                        f"{_SAME_TEXT}: add or remove rows."
                    )
                rows[:] = [own[key] for key in order]


def _empty(row: int, name: str) -> BPEError:
    return BPEError(
        f"Row {row} has no text for {quoted(name)}. {_SAME_TEXT}: fill it in, or remove the row or "
        "the column."
    )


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
    name = re.sub(r"^(text|sentence|translation)[ _.-]|[ _.-]text$", "", _folded(heading))
    for part in map(str.strip, re.split(r"[()\[\]]", name)):
        if part in _codes_by_name():
            return _codes_by_name()[part]
        if tag := _TAG.fullmatch(part):
            code: str = get_global("language_aliases").get(tag["code"], tag["code"]).split("_")[0]
            if code in Locale("en").languages:
                return code
    return None


def _languages_among(names: Iterable[str]) -> int:
    return sum(bool(language_code(name)) for name in names)


def _folded(name: str) -> str:
    """Reduce a name to a form in which case, a full stop and Unicode's variants do not count."""
    return unicodedata.normalize("NFKC", name).casefold().strip(" .")


@cache
def _codes_by_name() -> dict[str, str]:
    names = Locale("en").languages.items()
    return {_folded(name): code.split("_")[0] for code, name in names} | _OTHER_NAMES
