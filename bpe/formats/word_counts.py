"""Word counts, as people type them, as spreadsheets save them and as textbooks print them."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

import regex

from bpe import limits
from bpe.errors import BPEError, quoted
from bpe.formats.files import unescape
from bpe.formats.tables import LETTERS_LOST, TITLE_ROWS, read_rows, under_header, without_fence

# The end-of-word markers that books and students use.
MARKERS = ("</w>", "</W>", "<\\w>", "<w>", "<eow>", "</s>", "<end>", "_", "·", "▁", "$", "#")

_COUNT_HEADS = {"count", "counts", "frequency", "freq", "n", "occurrences", "times", "weight"}
_WORD_HEADS = {"word", "words", "token", "tokens", "term", "chunk", "text", "type"}
_TOTALS = {"total", "totals", "grand total", "sum"}
_LONGEST_LINE = 10_000

_NUMBER = r"[-+]?\d(?:\d|[.,\u00a0\u202f](?=\d))*+(?:[eE]\+?\d++)?"
_WHOLE = re.compile(r"\+?(\d+|\d{1,3}(?:,\d{3})+|\d{1,3}(?:\s\d{3})+)(?:[.,]00?)?")
_EXPONENT = re.compile(r"\d{1,20}(?:\.\d{1,20})?[eE]\+?\d{1,2}")
_STRING = r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')"""  # as JSON and Python quote
_QUOTED = rf"""{_STRING}|"(?:[^"]|"")*+"|'[^']*+'"""  # or as a spreadsheet does
_SPACED = r"(?:\S )+(?:\S?<[^\s<>]{1,6}>|[^\s\d][_·▁]?)"  # l o w </w>

Entry = tuple[str, str, str]  # where it stands, as in "Line 3"; its word; its count as written


@dataclass(frozen=True)
class WordTable:
    """Words with their counts, and the end-of-word marker that was written on every word."""

    counts: dict[str, int]
    end_of_word: str | None = None
    attach_end: bool | None = None  # None where the table does not show its symbols apart


def read_word_table(text: str) -> WordTable:
    """Read a table with a header, a printed dictionary or list, or entries such as `low 5`.

    >>> read_word_table("low 5, lower: 2\\n3 new").counts
    {'low': 5, 'lower': 2, 'new': 3}
    >>> read_word_table("{'l o w </w>': 5, 'n e w </w>': 6}")
    WordTable(counts={'low': 5, 'new': 6}, end_of_word='</w>', attach_end=False)
    """
    counts: Counter[str] = Counter()
    place, word, count = "", "", 0
    for place, word, written in _entries(without_fence(text).rstrip()):
        if not 0 < (count := _whole_number(written.strip())) <= limits.WORD_COUNT:
            raise BPEError(
                f"{place}: the count of {quoted(word)} is {quoted(written)}. "
                f"A count must be a positive whole number, at most {limits.WORD_COUNT:,}."
            )
        if not word:
            raise BPEError(f"{place} has a count but no word. Add the word or remove the count.")
        counts[word] += count
    if word.lower() in _TOTALS and len(counts) > 2 and 2 * count == counts.total():
        raise BPEError(
            f"{place}: {quoted(word)} is the sum of the other counts, so it seems to be no "
            "word. Remove it, or move it up if it is one."
        )
    if len(counts) > 1 and not "".join(counts).strip("?"):
        raise BPEError(f"Every word of this table is question marks. {LETTERS_LOST}")
    return as_word_table(counts)


def added_up(tables: Iterable[WordTable]) -> WordTable:
    """Add up the counts of several tables. Those that show a marker must show the same."""
    counts: Counter[str] = Counter()
    marked = WordTable({})
    for table in tables:
        counts.update(table.counts)
        marked = marked if marked.end_of_word else table
        if table.end_of_word not in (None, marked.end_of_word):
            raise BPEError(
                f"One table ends its words with {quoted(marked.end_of_word)}, and another with "
                f"{quoted(table.end_of_word)}. Use one end-of-word marker in all of them."
            )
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
    words = (stem[::2] if is_spaced else stem for stem in stems)
    plain = dict(zip(words, counts.values(), strict=True))
    shows_place = bool(marker) and (is_spaced or stands_apart)
    return WordTable(plain, marker or None, not stands_apart if shows_place else None)


def write_word_counts(counts: Mapping[str, int]) -> str:
    """Write one entry a line, with quotes round any word that is not just letters."""
    words = (w if w.isalpha() else json.dumps(w, ensure_ascii=not w.isprintable()) for w in counts)
    return "\n".join(map("{} {}".format, words, counts.values()))


def _entries(text: str) -> Iterable[Entry]:
    """Tell the three forms apart, and read the entries of a table that has a header."""
    if printed := _PRINTED.fullmatch(text):
        return _printed(text, *printed.span("data"))
    rows = read_rows(text)
    for index, (_, cells) in enumerate(rows[:TITLE_ROWS]):
        if columns := _columns(cells):
            word, count = columns
            body = under_header(rows[index:])
            return ((f"Row {n}", row[word].rstrip() or row[word], row[count]) for n, row in body)
    return _typed(text)


def _columns(cells: list[str]) -> tuple[int, int] | None:
    """Find the word's column and the count's, if these cells are a header."""
    heads = [cell.strip().lower() for cell in cells]
    words = [n for n, head in enumerate(heads) if head in _WORD_HEADS]
    counts = [n for n, head in enumerate(heads) if head in _COUNT_HEADS]
    return (words[0], counts[0]) if words and counts else None


def _whole_number(written: str) -> int:
    """Read a count, or return 0. 1.200 is not read, since countries disagree on what it means."""
    if match := _WHOLE.fullmatch(written):
        return int(re.sub(r"\D", "", match[1]).lstrip("0")[:20] or 0)
    number = Fraction(written if _EXPONENT.fullmatch(written) else 0)
    return number.numerator if number.denominator == 1 else 0


# A dictionary or a list of pairs, as Python or JSON prints it. `ast` would take a hundred times
# the memory of a large one.

_PRINTED = re.compile(
    r"\s*+(?:[\w >]{1,40}[=:]\s*+)?"  # vocab =
    r"(?:(?P<call>[\w.]+\()(?:<class '\w+'>, |int, )?)?"  # defaultdict(<class 'int'>,
    r"(?P<data>[\[{(].*[\]})])(?(call)\))[,;]?",
    re.DOTALL,
)
_PRINTED_WORD = rf"b?{_STRING}|[(\[](?:\s*+b?{_STRING}\s*+,?)++\s*+[)\]]"  # 'low', ('l', 'o', 'w')
_FIELD = rf"\s*+(?:{_STRING}\s*+:\s*+)?"  # as in {"word": "low", "count": 5}
_PRINTED_ENTRY = regex.compile(  # unlike `re`, it lets a name stand for several groups
    rf"""[(\[{{]{_FIELD}(?:
            (?P<word>{_PRINTED_WORD})\s*+,{_FIELD}"?(?P<count>{_NUMBER})"?
            |(?P<count>[-+\d.]++)\s*+,{_FIELD}(?P<word>{_PRINTED_WORD})
        )\s*+[)\]}}]
        |(?P<word>{_PRINTED_WORD}|[^\s,:'"(){{}}\[\]]++)\s*+:\s*+"?(?P<count>{_NUMBER})"?
        |(?P<bracket>[(){{}}\[\]])|[\s,]++""",
    regex.VERBOSE,
)


def _printed(text: str, place: int, end: int) -> Iterator[Entry]:
    """Read the entries in a stretch of text, where only brackets and commas may lie between."""
    line, depth = 1 + text.count("\n", 0, place), 0
    while place < end:
        found = _PRINTED_ENTRY.match(text, place, end)
        if not found:
            raise _not_an_entry(line, text[place:end].partition("\n")[0])
        if found["bracket"]:
            depth += 1 if found["bracket"] in "([{" else -1
        elif found["word"]:
            yield f"Line {line}", _printed_word(found["word"]), found["count"]
        line, place = line + found[0].count("\n"), found.end()
    if depth:
        raise BPEError("A bracket has no partner, so this table seems to be cut short.")


def _printed_word(written: str) -> str:
    """Read a word given as a string, as bytes, or as a tuple of its symbols."""
    strings = re.findall(rf"(b?)({_STRING})", written)
    symbols = [unescape(string[1:-1], of_bytes=bool(b)) for b, string in strings]
    is_spaced = len(symbols) > 1 and symbols[-1].endswith(tuple(map(str.encode, MARKERS)))
    try:
        return (b" " if is_spaced else b"").join(symbols).decode() if strings else written
    except UnicodeDecodeError:
        raise BPEError(f"The word {quoted(written)} is not UTF-8 text.") from None


# Entries as people type them, and as tools such as subword-nmt and `uniq -c` write them.


def _notation(word: str, between: str, before: str = "", after: str = "") -> list[re.Pattern[str]]:
    """Make the patterns for one way to write a word with its count: word first, and count first."""
    word = rf"(?P<word>{_QUOTED}|{word})"
    return [
        re.compile(rf'{before}{word}{between}"?(?P<count>{_NUMBER})"?{after}[,;\s]*+'),
        re.compile(rf'{before}"?(?P<count>[-+]?\d[\d.]*+)"?{between}{word}{after}'),
    ]


def _separated_by(sign: str) -> list[re.Pattern[str]]:
    word = rf"[^\s{sign}]++|[{sign}]|[^{sign}\d]*[^\s{sign}\d]"
    return _notation(word, rf"\s*+[{sign}]\s*+", rf"[{sign}]*?", rf"[{sign}\s]*")


# A space comes last, since "low, 5" would also fit it, as the word "low,".
_NOTATIONS = (
    *map(_separated_by, ",;:=|"),
    _notation(r"[^\t]*[^\s]", r" *+\t\s*+"),
    _notation(rf"[^\s×*]++|{_SPACED}", r"\s*+[×*]\s*+"),
    _notation(r"\S++", r"(?:\s++[xX]\s*+|(?<=\d)[xX]\s++|\s++(?:[-=]>|[-–—→])\s++)"),
    _notation(rf"[^\s(]++|{_SPACED}", r"\s*+\(", after=r"\)"),
    _notation(rf"[^ \t]++|{_SPACED}", r"\s++"),
)
_BETWEEN_ENTRIES = re.compile(r"[,;] ++| / |(?<=[\d)])[,;/](?=[^\W\d])")


def _typed(text: str) -> Iterator[Entry]:
    """Read entries in the first notation that fits them all, so that "no, 9" can be a word's."""
    lines = list(_lines(text))
    readings = _readings([line for _, line in lines])
    if len(readings) != 1:
        lines = [(number, entry) for number, line in lines for entry in _listed(line)]
        readings = _readings([entry for _, entry in lines])
    matches = readings[0] if len(readings) == 1 else [_by_itself(*line) for line in lines]
    words = [match["word"] for match in matches]
    # One word that only starts with a quotation mark shows that such marks are text in this file.
    literal = {word[0] for word in words if word[0] in "\"'" and not _is_quoted(word)}
    for (number, _), word, match in zip(lines, words, matches, strict=True):
        is_quoted = _is_quoted(word) and word[0] not in literal
        yield f"Line {number}", _unquoted(word) if is_quoted else word, match["count"]


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield the lines with their numbers, without bullets, empty rows, a header or `sep=;`."""
    lines = [line.strip(" \t") for line in re.split(r"\r\n|\r|\n", text)]
    if all(re.match(r"[-*•] +\D|$", line) for line in lines):
        lines = [line[1:].lstrip() for line in lines]
    is_list = len(lines) > 1 and all(line[-1:] in ",;" for line in lines[:-1])
    for number, line in enumerate(lines, 1):
        if len(line) > _LONGEST_LINE:
            raise BPEError(f"Line {number} is too long for a word and a count. Is this a table?")
        is_header = len(line.split()) == 2 and _columns(line.split())
        if not is_header and not re.fullmatch(r"[,;\s]*|sep=.?", line):
            yield number, line.rstrip(",;") if is_list else line


def _listed(line: str) -> list[str]:
    """Cut a line such as "low 5, new 6" into its entries."""
    parts = _BETWEEN_ENTRIES.split(line)
    return parts if all(_readings([part]) for part in parts) else [line]


def _readings(entries: list[str]) -> list[list[re.Match[str]]]:
    """Read entries in the first notation that fits them all: word first, count first, or both."""
    for notation in _NOTATIONS:
        if orders := [order for order in notation if all(map(order.fullmatch, entries))]:
            return [list(filter(None, map(order.fullmatch, entries))) for order in orders]
    return []


def _by_itself(line: int, entry: str) -> re.Match[str]:
    """Read an entry whose neighbours were typed in other notations, or say why that fails."""
    if not (matches := [match for [match] in _readings([entry])]):
        raise _not_an_entry(line, entry)
    clear = [match for match in matches if len(matches) == 1 or _is_quoted(match["word"])]
    if len(clear) != 1:
        raise BPEError(
            f"Line {line}: in {quoted(entry)}, either number could be the count. "
            "Put the word in quotes."
        )
    return clear[0]


def _is_quoted(word: str) -> bool:
    return len(word) > 2 and word[0] in "\"'" and bool(re.fullmatch(_QUOTED, word))


def _unquoted(word: str) -> str:
    if re.fullmatch(_STRING, word):
        return unescape(word[1:-1]).decode(errors="replace")
    return word[1:-1].replace('""', '"')


def _not_an_entry(line: int, text: str) -> BPEError:
    return BPEError(
        f"Line {line}: {quoted(text)} is not a word with a positive whole number. "
        "Write 'low 5', or start a table with the header 'word,count'."
    )
