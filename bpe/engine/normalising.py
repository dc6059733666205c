"""NFC, which some loaded tokenizers apply, in time that follows the length of the text."""

import unicodedata
from itertools import groupby

import regex

_MANY_MARKS = regex.compile(r"\p{M}{32,}")
# A flag's letters go one at a time, because \X counts back to the start of a run of them.
_CLUSTER = regex.compile(r"\p{Regional_Indicator}|\X")


def to_nfc(text: str) -> str:
    """`unicodedata` sorts combining marks by insertion, so long runs are put in order first."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _MANY_MARKS.sub(lambda run: _in_order(run[0]), text))


def _in_order(marks: str) -> str:
    decomposed = "".join(unicodedata.normalize("NFD", mark) for mark in marks)
    runs = groupby(decomposed, key=lambda mark: unicodedata.combining(mark) > 0)
    return "".join("".join(sorted(run, key=unicodedata.combining)) for _, run in runs)


def nfc_with_sources(text: str) -> tuple[bytes, list[int]]:
    """The text's bytes in NFC, and for each the place in the original that it comes from."""
    data, source, done = bytearray(), [], 0
    for cluster in _CLUSTER.findall(text):
        old, new = cluster.encode(), to_nfc(cluster).encode()
        data += new
        source += [done + min(byte, len(old)) for byte in range(len(new))]
        done += len(old)
    return bytes(data), [*source, done]
