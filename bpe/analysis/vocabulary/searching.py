"""Finding tokens from what someone types into the search box.

People copy tokens from many places, so one query can be read in several ways: as plain text, in
GPT-2's spelling (`Ġworld`), as hex (`C3 A9`) or as Python writes bytes (`b'\\n'`). The first
reading that finds a token is taken, and the result says which that was.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from bpe.analysis.vocabulary.inventory import (
    KINDS,
    Inventory,
    KindFilter,
    Rows,
    SearchMode,
    holding,
)
from bpe.display.label_reading import from_label
from bpe.display.labels import in_hex, label
from bpe.errors import BPEError, quoted, valid_text
from bpe.formats.tokenizers.stand_ins import from_stand_ins

Order = Literal["id", "newest", "longest"]

_NOT_HEX_DIGITS = re.compile(r"0x|\\x?|[\s,:⟨⟩<>]")
_ESCAPE = re.compile(rb"\\(x[0-9a-fA-F]{2}|[ntr\\'\"])")
_QUOTED = re.compile(r"""b?(['"])(?P<inside>.+)\1""")


@dataclass(frozen=True, eq=False)
class Found:
    """The rows that a search found, and how the query was read, if not as plain text."""

    rows: Rows
    note: str = ""


@dataclass(frozen=True)
class _Reading:
    spellings: list[bytes]  # a token matches if it holds any of these
    note: str = ""


def search(
    stock: Inventory, query: str, match: SearchMode, kind: KindFilter, order: Order
) -> Found:
    """Find the tokens that match a query.

    The token whose id is the query comes first, and then any that is exactly the query.
    """
    rows = np.arange(len(stock.ids))
    if kind != "all":
        rows = rows[stock.kinds == list(KINDS).index(kind)]
    if order == "newest":
        rows = rows[::-1]
    elif order == "longest":
        rows = rows[np.argsort(-stock.lengths[rows], kind="stable")]
    if not query:
        return Found(rows)

    is_number = match != "hex" and re.fullmatch(r"[0-9]{1,10}", query.strip())
    has_id = stock.ids == (int(query) if is_number else -1)
    readings = [_as_hex(query)] if match == "hex" else _readings(valid_text(query))
    for reading in _with_space_marks(readings, stock.space_mark):
        matches = np.zeros(len(stock.ids), bool)
        for spelling in reading.spellings:
            matches[holding(stock, spelling, match) if spelling else rows] = True
        if matches.any() or has_id.any():
            rows = rows[(matches | has_id)[rows]]
            is_exact = np.diff(stock.starts)[rows] == len(reading.spellings[0])
            return Found(rows[np.lexsort((~is_exact, ~has_id[rows]))], reading.note)
    return Found(rows[:0])


def _with_space_marks(readings: Iterable[_Reading], mark: bytes) -> Iterator[_Reading]:
    """Write each space of a query as the vocabulary does, if that has a mark such as ▁ for it."""
    for reading in readings:
        if mark and any(b" " in spelling for spelling in reading.spellings):
            marked = [spelling.replace(b" ", mark) for spelling in reading.spellings]
            note = f"{reading.note} This vocabulary writes a space as {label(mark)}."
            yield _Reading(marked, note.strip())
        yield reading


def _readings(query: str) -> Iterator[_Reading]:
    """Yield the ways to read a query, the likeliest first."""
    plain = _Reading([from_label(query)])
    in_gpt2 = _as_gpt2(query)
    # Ġ and Ċ are Maltese letters too, but here they nearly always stand for a space and a line end.
    yield from [*in_gpt2, plain] if re.search("[ĠĊ]", query) else [plain, *in_gpt2]
    if "▁" in query:
        yield _Reading([from_label(query.replace("▁", " "))], "▁ was read as a space.")
    if re.fullmatch("[0-9a-f]{2,}", _hex_digits(query)) and not re.fullmatch("[a-z ]+", query):
        yield _as_hex(query)
    literal = _QUOTED.fullmatch(query)
    spelling = _ESCAPE.sub(_unescaped, (literal["inside"] if literal else query).encode())
    yield _Reading([spelling], f"Read as Python writes a string: “{label(spelling)}”.")


def _as_gpt2(query: str) -> list[_Reading]:
    """Read a query in GPT-2's spelling, which has one printable character for each byte."""
    spelling = from_stand_ins(query)
    is_text = spelling.decode(errors="ignore").encode() == spelling
    if spelling == query.encode() or (len(query) == 1 and not is_text):  # é is not the byte E9
        return []
    return [_Reading([spelling], f"Read in GPT-2's spelling of bytes: “{label(spelling)}”.")]


def _as_hex(query: str) -> _Reading:
    """Read a query as bytes in hex. Half a byte at the end stands for any that starts so."""
    digits = _hex_digits(query)
    if not re.fullmatch("[0-9a-f]*", digits):
        raise BPEError(
            f"{quoted(query)} is not bytes in hex. Write each byte as two of the digits 0 to 9 and "
            "A to F, as in C3 A9."
        )
    if len(digits) % 2 == 0:
        spelling = bytes.fromhex(digits)
        return _Reading([spelling], f"Read as bytes in hex: {in_hex(spelling)}." if digits else "")
    spellings = [bytes.fromhex(f"{digits}{last:x}") for last in range(16)]
    return _Reading(
        spellings, f"Read as bytes in hex, from {in_hex(spellings[0])} to {in_hex(spellings[-1])}."
    )


def _hex_digits(query: str) -> str:
    return _NOT_HEX_DIGITS.sub("", query.lower())


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return escape[0].decode("unicode_escape").encode("latin-1")
