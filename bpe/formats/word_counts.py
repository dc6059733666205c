"""Word counts, as people type them, as spreadsheets save them and as textbooks print them."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

from bpe import limits
from bpe.errors import BPEError, quoted, valid_text
from bpe.formats.files import unescape
from bpe.formats.literals import Group, Value, groups_in
from bpe.formats.tables import find_header, headings, read_rows, without_hint

# The end-of-word markers that books and students use.
MARKERS = ("</w>", "</W>", "<\\w>", "<w>", "<eow>", "</s>", "<end>", "_", "·", "▁", "$", "#")

_COUNT_HEADS = {"count", "counts", "frequency", "freq", "n", "occurrences", "times", "weight"}
_WORD_HEADS = {"word", "words", "token", "tokens", "term", "chunk", "text", "type"}

_ESCAPED = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""  # as JSON and Python quote
_QUOTED = rf"""{_ESCAPED}|"(?:[^"]|"")*+"|'[^']*+'"""
_NUMBER = r"[-+]?\d(?:[\d.,]|[\u00a0\u202f](?=\d))*+(?:[eE]\+?\d++)?"
_WORD = rf"{_QUOTED}|[^\s,;]+?|[,;]"
_BETWEEN = r"\s*+[:=,;|]\s*+|\s++"
_SPACED = r"(?:[^\s,;] )+(?:[^\s,;]?<[^\s<>]{1,6}>|[^\s\d,;:=|][_·▁]?)"  # l o w </w>
_WORD_FIRST = re.compile(
    rf"""(?P<word>{_WORD}|{_SPACED}|[^,;:\t\d]+?(?=[,;:\t]))"""
    rf"""(?:{_BETWEEN})"?(?P<count>{_NUMBER})"?"""
)
_COUNT_FIRST = re.compile(
    rf""""?(?P<count>[-+]?\d[\d.]*+)"?(?:{_BETWEEN})(?P<word>{_WORD}|{_SPACED})"""
)
_WHOLE = re.compile(r"\+?(\d+|\d{1,3}(?:,\d{3})+|\d{1,3}(?:\s\d{3})+)(?:[.,]00?)?")
_EXPONENT = re.compile(r"\d{1,20}(?:\.\d{1,20})?[eE]\+?\d{1,2}")
# What a program prints in front of its table, such as `vocab = defaultdict(<class 'int'>, `.
_PRINTED_START = r"(?:[\w >]{1,40}[=:]\s*+)?(?:[\w.]+\((?:<class '\w+'>, |int, )?)?"
_DICTIONARY = re.compile(rf"(\s*+){_PRINTED_START}\{{(.*)\}}\)?", re.DOTALL)
_PRINTED = re.compile(rf"\s*+{_PRINTED_START}[\[{{(].*[\]}})][,;]?", re.DOTALL)
_DICTIONARY_ENTRY = re.compile(
    r"""(?:"(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?|[^,]|,(?=\d{3}\b))++"""
)
_TOTALS = {"total", "totals", "grand total", "sum"}
_LONGEST_ENTRY = 10_000

CountLine = tuple[int, str, str]  # line, word, count as written


@dataclass(frozen=True)
class WordTable:
    """Words with their counts, and the end-of-word marker that was written on every word."""

    counts: dict[str, int]
    end_of_word: str | None = None
    attach_end: bool | None = None  # None where the table does not show its symbols apart


def read_word_counts(text: str) -> dict[str, int]:
    """Read a table of word counts, and leave out any end-of-word marker that it shows.

    >>> read_word_counts("low 5, lower: 2\\n3 new")
    {'low': 5, 'lower': 2, 'new': 3}
    """
    return read_word_table(text).counts


def read_word_table(text: str) -> WordTable:
    """Read a table with a header, a printed dictionary or list, or entries such as `low 5`.

    >>> read_word_table("{'l o w </w>': 5, 'n e w </w>': 6}")
    WordTable(counts={'low': 5, 'new': 6}, end_of_word='</w>', attach_end=False)
    """
    return as_word_table(_counts(text))


def added_up(tables: Iterable[WordTable]) -> WordTable:
    """Add up the counts of several tables. The first that shows a marker decides the marker."""
    counts: Counter[str] = Counter()
    marked = WordTable({})
    for table in tables:
        counts.update(table.counts)
        marked = marked if marked.end_of_word else table
    return WordTable(dict(counts), marked.end_of_word, marked.attach_end)


def as_word_table(counts: Mapping[str, int]) -> WordTable:
    """Undo the books' way of writing words: with spaces between the symbols, and a marker last."""
    markers = (name for name in MARKERS if all(word.endswith(name) for word in counts))
    marker = next(markers, "") if counts else ""
    stems = [word.removesuffix(marker) for word in counts]
    stands_apart = bool(marker) and all(stem.endswith(" ") for stem in stems)
    if stands_apart:
        stems = [stem[:-1] for stem in stems]
    is_spaced = all(re.fullmatch(r"\S(?: \S)*", stem) for stem in stems) and (
        stands_apart or any(len(stem) >= (3 if marker else 5) for stem in stems)
    )
    # One word that ends in a sign, or a sign that is a word, is no evidence of a marker.
    if not is_spaced and (not all(stems) or (len(marker) == 1 and len(counts) == 1)):
        return WordTable(dict(counts))
    if stands_apart and not is_spaced and any(" " in stem for stem in stems):
        raise BPEError(
            f"In {quoted(next(word for word in counts if re.search(r'[^ ]{2}.* ', word)))}, some "
            "symbols are merged already. Give the words as they were before the first merge."
        )
    plain: dict[str, int] = {}
    for stem, count in zip(stems, counts.values(), strict=True):
        word = stem[::2] if is_spaced else stem
        plain[word] = plain.get(word, 0) + count
    shows_place = bool(marker) and (is_spaced or stands_apart)
    return WordTable(plain, marker or None, not stands_apart if shows_place else None)


def _counts(text: str) -> dict[str, int]:
    counts: dict[str, int] = {}
    entries = _printed(without_hint(text).rstrip())
    # A dictionary can be one line, too long for the reader of tables.
    if entries is None and not _DICTIONARY.fullmatch(text.rstrip()):
        entries = _under_header(text)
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
    """Write one entry a line, with quotes round any word that is not just letters."""
    return "\n".join(f"{_written(word)} {count}" for word, count in counts.items())


def _written(word: str) -> str:
    return word if word.isalpha() else json.dumps(word, ensure_ascii=not word.isprintable())


def _whole_number(written: str) -> int:
    """Read a count, or return 0. 1.200 is not read, since countries disagree on what it means."""
    if _EXPONENT.fullmatch(written):
        number = Fraction(written)
        return number.numerator if number.denominator == 1 else 0
    match = _WHOLE.fullmatch(written)
    return int(re.sub(r"\D", "", match[1]).lstrip("0")[:20] or 0) if match else 0


def _printed(text: str) -> list[CountLine] | None:
    """Read a printed list of (word, count), or a dictionary whose words are tuples or bytes."""
    groups = list(groups_in(text)) if _PRINTED.fullmatch(text) else []
    if not groups:
        return None
    is_whole = len(groups) == 1 and isinstance(groups[0].items[:1] and groups[0].items[0], Group)
    items = groups[0].items if is_whole else list(groups)
    entries, line, place = [], 1, 0
    for item in items:
        if not isinstance(item, Group) or not item.closed or not groups[0].closed:
            return None
        cells = [value for _, value in item.entries()] if item.keyed else item.items
        counts = [cell for cell in cells if isinstance(cell, int)]
        words = [word for cell in cells if (word := _printed_word(cell)) is not None]
        if len(cells) != 2 or len(counts) != 1 or len(words) != 1:
            return None
        line, place = line + text.count("\n", place, item.start), item.start
        entries.append((line, words[0], str(counts[0])))
    return entries


def _printed_word(value: Value) -> str | None:
    """Return a word given as a string, as bytes, or as a tuple of its symbols."""
    parts = value.items if isinstance(value, Group) else [value]
    strings = [part for part in parts if isinstance(part, str)]
    if len(strings) == len(parts):
        is_spaced = len(strings) > 1 and strings[-1].endswith(MARKERS)
        return valid_text((" " if is_spaced else "").join(strings))
    try:
        return b"".join(parts).decode()  # type: ignore[arg-type]
    except (TypeError, UnicodeDecodeError):
        return None


def _under_header(text: str) -> list[CountLine] | None:
    """Read the entries of a table whose header names a word column and a count column."""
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


def _typed(text: str) -> Iterator[CountLine]:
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
    return unescape(word[1:-1]).decode(errors="replace")


def _items(body: str) -> Iterator[tuple[int, str]]:
    """Yield the entries between the braces of a Python or JSON dictionary."""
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
