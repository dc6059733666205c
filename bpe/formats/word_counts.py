"""Word counts, as people type them and as spreadsheets save them."""

import json
import re
from collections.abc import Iterator, Mapping
from fractions import Fraction

from bpe import limits
from bpe.engine.cutter import valid_text
from bpe.errors import BPEError, quoted
from bpe.formats.tables import find_header, headings, read_rows, without_hint

_COUNT_HEADS = {"count", "counts", "frequency", "freq", "n", "occurrences", "times", "weight"}
_WORD_HEADS = {"word", "words", "token", "tokens", "term", "chunk", "text", "type"}

_ESCAPED = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""  # as JSON and Python quote
_QUOTED = rf"""{_ESCAPED}|"(?:[^"]|"")*+"|'[^']*+'"""
_ESCAPE = re.compile(r"""\\(?:[bfnrt"'\\/]|(?:x|u[0-9a-fA-F]{2}|U000[0-9a-f]{3})[0-9a-fA-F]{2})""")
_NUMBER = r"[-+]?\d(?:[\d.,]|[\u00a0\u202f](?=\d))*+(?:[eE]\+?\d++)?"
_WORD = rf"{_QUOTED}|[^\s,;]+?|[,;]"
_BETWEEN = r"\s*+[:=,;|]\s*+|\s++"
_WORD_FIRST = re.compile(
    rf"""(?P<word>{_WORD}|[^,;:\t\d]+?(?=[,;:\t]))(?:{_BETWEEN})"?(?P<count>{_NUMBER})"?"""
)
_COUNT_FIRST = re.compile(rf""""?(?P<count>[-+]?\d[\d.]*+)"?(?:{_BETWEEN})(?P<word>{_WORD})""")
_WHOLE = re.compile(r"\+?(\d+|\d{1,3}(?:,\d{3})+|\d{1,3}(?:\s\d{3})+)(?:[.,]00?)?")
_EXPONENT = re.compile(r"\d{1,20}(?:\.\d{1,20})?[eE]\+?\d{1,2}")
_DICTIONARY = re.compile(r"(\s*+)(?:Counter\()?\{(.*)\}\)?", re.DOTALL)
_DICTIONARY_ENTRY = re.compile(
    r"""(?:"(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?|[^,]|,(?=\d{3}\b))++"""
)
_TOTALS = {"total", "totals", "grand total", "sum"}
_LONGEST_ENTRY = 10_000

Entry = tuple[int, str, str]  # line, word, count as written


def read_word_counts(text: str) -> dict[str, int]:
    """Read a table with a header, or entries such as `low 5`, `low: 5` and `5 low`.

    >>> read_word_counts("low 5, lower: 2\\n3 new")
    {'low': 5, 'lower': 2, 'new': 3}
    """
    counts: dict[str, int] = {}
    # A dictionary can be one line, too long for the reader of tables.
    entries = None if _DICTIONARY.fullmatch(text.rstrip()) else _under_header(text)
    line, word, count = 0, "", 0
    for line, word, written in _typed(text) if entries is None else entries:
        count = _whole_number(written.strip())
        if not 0 < count <= limits.WORD_COUNT:
            raise BPEError(
                f"Line {line}: the count of {quoted(word)} is {quoted(written)}. "
                f"A count must be a positive whole number, at most {limits.WORD_COUNT:,}."
            )
        if not word:
            raise BPEError(f"Line {line} has a count but no word. Add the word or remove the line.")
        counts[word] = counts.get(word, 0) + count
    if word.lower() in _TOTALS and len(counts) > 2 and 2 * count == sum(counts.values()):
        raise BPEError(
            f"Line {line}: {quoted(word)} is the sum of the other counts, so it seems to be no "
            "word. Remove the line, or move it up if it is one."
        )
    return counts


def write_word_counts(counts: Mapping[str, int]) -> str:
    """One entry a line. A word that begins with a space needs quotes to keep it."""
    return "\n".join(f"{_written(word)} {count}" for word, count in counts.items())


def _written(word: str) -> str:
    return word if word.isalpha() else json.dumps(word, ensure_ascii=not word.isprintable())


def _whole_number(written: str) -> int:
    """0 stands for anything else. 1.200 is not read, since countries disagree on what it means."""
    if _EXPONENT.fullmatch(written):
        number = Fraction(written)
        return number.numerator if number.denominator == 1 else 0
    match = _WHOLE.fullmatch(written)
    return int(re.sub(r"\D", "", match[1]).lstrip("0")[:20] or 0) if match else 0


def _under_header(text: str) -> list[Entry] | None:
    """The entries of a table whose header names a word column and a count column."""
    rows = read_rows(text)
    header = find_header(rows, _WORD_HEADS, _COUNT_HEADS)
    if header is None:
        return None
    index, (word, count) = header
    heads, entries = headings(rows[index][1]), []
    for line, row in rows[index + 1 :]:
        if any(cell.strip() for cell in row[len(heads) :]):
            raise BPEError(
                f"Line {line} has more cells than the header. "
                "Put quotes round a word or count that holds the separator."
            )
        row += [""] * len(heads)
        if headings(row[: len(heads)]) != heads:
            entries.append((line, row[word].rstrip() or row[word], row[count]))
    return entries


def _typed(text: str) -> Iterator[Entry]:
    text = without_hint(text)
    dictionary = _DICTIONARY.fullmatch(text.rstrip())
    entries = [
        (line, entry, _WORD_FIRST.fullmatch(entry), _COUNT_FIRST.fullmatch(entry))
        for line, entry in (_items(dictionary[1] + dictionary[2]) if dictionary else _entries(text))
    ]
    orders = {first is None for *_, first, second in entries if (first is None) != (second is None)}
    for line, entry, word_first, count_first in entries:
        match = count_first if count_first and orders == {True} else word_first or count_first
        if word_first and count_first and len(orders) != 1:
            in_quotes = [m for m in (word_first, count_first) if m["word"][0] in "\"'"]
            if len(in_quotes) != 1:
                raise BPEError(
                    f"Line {line}: in {quoted(entry)}, either number could be the count. "
                    "Put the word in quotes."
                )
            match = in_quotes[0]
        if not match:
            raise BPEError(
                f"Line {line}: {quoted(entry)} is not a word with a positive whole number. "
                "Write 'low 5', or start a table with the header 'word,count'."
            )
        yield line, _unquoted(match["word"]), match["count"]


def _unquoted(word: str) -> str:
    if len(word) <= 2 or not re.fullmatch(_QUOTED, word):
        return word
    if not re.fullmatch(_ESCAPED, word):
        return word[1:-1].replace('""', '"')
    return valid_text(_ESCAPE.sub(_unescaped, word[1:-1]))  # joins JSON's surrogate pairs


def _unescaped(escape: re.Match[str]) -> str:
    return "/" if escape[0] == r"\/" else escape[0].encode().decode("unicode_escape")


def _items(body: str) -> Iterator[tuple[int, str]]:
    """The entries between the braces of a Python or JSON dictionary."""
    line = 1
    for item in _DICTIONARY_ENTRY.findall(body):
        yield from _entries(item, line)
        line += item.count("\n")


def _entries(text: str, first_line: int = 1) -> Iterator[tuple[int, str]]:
    for line, content in enumerate(re.split(r"\r\n|\r|\n", text), first_line):
        entry = content.strip().rstrip(",; \t")
        heads = entry.lower().split()
        if len(heads) == 2 and _WORD_HEADS.intersection(heads) and _COUNT_HEADS.intersection(heads):
            continue
        if len(entry) > _LONGEST_ENTRY:
            raise BPEError(f"Line {line} is too long for a word and a count. Is this a table?")
        listed = re.split(r"[,;] +", entry)
        if all(_WORD_FIRST.fullmatch(part) or _COUNT_FIRST.fullmatch(part) for part in listed):
            yield from ((line, part) for part in listed)
        elif entry:
            yield line, entry if _WORD_FIRST.fullmatch(entry) else entry.lstrip(",;")
