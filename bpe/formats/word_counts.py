"""Word counts, as people type them and as spreadsheets save them."""

import json
import re
from collections.abc import Iterator, Mapping

from bpe import limits
from bpe.errors import BPEError, quoted
from bpe.formats.tables import read_rows, without_hint

_COUNT_HEADS = {"count", "counts", "frequency", "freq", "n", "occurrences", "times", "weight"}
_WORD_HEADS = {"word", "words", "token", "tokens", "term", "chunk", "text", "type"}

_QUOTED = r""""(?:[^"]|"")*+"|'[^']*+'"""
_NUMBER = r"[-+]?\d[\d.,]*+"
_WORD = rf"{_QUOTED}|[^\s,;]+?|[,;]"
_BETWEEN = r"\s*+[:=,;|]\s*+|\s++"
_WORD_FIRST = re.compile(
    rf"""(?P<word>{_WORD}|[^,;:\t\d]+?(?=[,;:\t]))(?:{_BETWEEN})"?(?P<count>{_NUMBER})"?"""
)
_COUNT_FIRST = re.compile(rf""""?(?P<count>[-+]?\d[\d.]*+)"?(?:{_BETWEEN})(?P<word>{_WORD})""")
_WHOLE = re.compile(r"\+?([0-9]+|[0-9]{1,3}(?:,[0-9]{3})+)(?:[.,]00?)?")
_LONGEST_ENTRY = 10_000

Entry = tuple[int, str, str]  # line, word, count as written


def read_word_counts(text: str) -> dict[str, int]:
    """Read a table with a header, or entries such as `low 5`, `low: 5` and `5 low`.

    >>> read_word_counts("low 5, lower: 2\\n3 new")
    {'low': 5, 'lower': 2, 'new': 3}
    """
    counts: dict[str, int] = {}
    entries = _under_header(text)
    for line, word, written in _typed(text) if entries is None else entries:
        match = _WHOLE.fullmatch(written.strip())
        count = int(match[1].replace(",", "").lstrip("0")[:20] or 0) if match else 0
        if not 0 < count <= limits.WORD_COUNT:
            raise BPEError(
                f"Line {line}: the count of {quoted(word)} is {quoted(written)}. "
                f"A count must be a positive whole number, at most {limits.WORD_COUNT:,}."
            )
        if not word:
            raise BPEError(f"Line {line} has a count but no word. Add the word or remove the line.")
        counts[word] = counts.get(word, 0) + count
    return counts


def write_word_counts(counts: Mapping[str, int]) -> str:
    """One entry a line. A word that begins with a space needs quotes to keep it."""
    return "\n".join(
        f"{word if word.isalpha() else json.dumps(word)} {count}" for word, count in counts.items()
    )


def _under_header(text: str) -> list[Entry] | None:
    """The entries of a table whose header names a word column and a count column."""
    rows = read_rows(text)
    for index, (_, cells) in enumerate(rows[:20]):
        heads = [cell.strip().lower() for cell in cells]
        words = [column for column, head in enumerate(heads) if head in _WORD_HEADS]
        counts = [column for column, head in enumerate(heads) if head in _COUNT_HEADS]
        if words and counts:
            entries = []
            for line, row in rows[index + 1 :]:
                if any(cell.strip() for cell in row[len(heads) :]):
                    raise BPEError(
                        f"Line {line} has more cells than the header. "
                        "Put quotes round a word or count that holds the separator."
                    )
                row += [""] * len(heads)
                if [cell.strip().lower() for cell in row[: len(heads)]] != heads:
                    entries.append((line, row[words[0]].rstrip() or row[words[0]], row[counts[0]]))
            return entries
    return None


def _typed(text: str) -> Iterator[Entry]:
    text = without_hint(text)
    if re.fullmatch(r"\s*\{.*\}\s*", text, re.DOTALL):  # a Python or JSON dictionary
        text = text.replace("{", "", 1).rstrip().removesuffix("}")
    entries = [
        (line, entry, _WORD_FIRST.fullmatch(entry), _COUNT_FIRST.fullmatch(entry))
        for line, entry in _entries(text)
    ]
    orders = {first is None for *_, first, second in entries if (first is None) != (second is None)}
    for line, entry, word_first, count_first in entries:
        if word_first and count_first and len(orders) != 1:
            raise BPEError(
                f"Line {line}: in {quoted(entry)}, either number could be the count. "
                "Put the word in quotes."
            )
        match = count_first if count_first and orders == {True} else word_first or count_first
        if not match:
            raise BPEError(
                f"Line {line}: {quoted(entry)} is not a word with a positive whole number. "
                "Write 'low 5', or start a table with the header 'word,count'."
            )
        word = match["word"]
        if len(word) > 2 and re.fullmatch(_QUOTED, word):
            word = word[1:-1].replace('""', '"')
        yield line, word, match["count"]


def _entries(text: str) -> Iterator[tuple[int, str]]:
    for line, content in enumerate(re.split(r"\r\n|\r|\n", text), 1):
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
