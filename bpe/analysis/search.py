"""Searching a vocabulary. It needs no pandas, so the static site can run it.

People copy tokens from many places, so one query can be read in several ways: as plain text, in
GPT-2's spelling (`Ġworld`), as hex (`C3 A9`) or as Python writes bytes (`b'\\n'`). The first
reading that finds a token is taken, and the result says which that was.
"""

import operator
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import Literal, NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from bpe.display.labels import from_label, in_hex, label
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.work import Progress, effort, silent
from bpe.errors import BPEError, quoted, valid_text
from bpe.formats.files import unescape
from bpe.formats.tokenizers.stand_ins import from_stand_ins

KindFilter = Literal[
    "all", "word", "number", "whitespace", "punctuation", "partial", "mixed", "special"
]
SearchMode = Literal["contains", "starts", "ends", "hex"]
Order = Literal["id", "newest", "longest"]
Rows = NDArray[np.intp]  # places in an inventory's arrays

KINDS: dict[KindFilter, str] = {
    "word": "word or part of one",
    "number": "number",
    "whitespace": "whitespace",
    "punctuation": "punctuation or symbol",
    "partial": "part of a character",
    "mixed": "mixed or control",
    "special": "special",
}
_KIND = regex.compile(
    r"(?P<whitespace>\s*+)"
    r"|(?P<word>\s*+(?:['’]?[\p{L}\p{M}][\u200c\u200d]?)++\s*+)"
    r"|(?P<number>\s*+\p{N}++\s*+)"
    r"|(?P<punctuation>[\s\p{P}\p{S}\ufe0f\u200d]++)"
)
_NOT_HEX_DIGITS = re.compile(r"0x|\\x?|[\s,:⟨⟩<>]")
_QUOTED = re.compile(r"""b?(['"])(?P<inside>.+)\1""")


@dataclass(frozen=True, eq=False)
class Inventory:
    """A vocabulary as parallel arrays, with a row for each token in order of id."""

    ids: NDArray[np.int64]
    tokens: list[bytes]
    kinds: NDArray[np.int8]  # places in KINDS
    lengths: NDArray[np.int64]  # in bytes of text, so ▁ counts as a space and ## as nothing
    in_alphabet: NDArray[np.bool_]  # never true of whole words
    space_mark: bytes  # what the tokens hold in place of a space, if anything


def kind_of(token: bytes) -> KindFilter:
    r"""Classify a token as a word, a number and so on. A space in front makes no difference.

    >>> [kind_of(token) for token in (b" the", b"42", b"\n ", b" (", b"\xc3", b".x")]
    ['word', 'number', 'whitespace', 'punctuation', 'partial', 'mixed']
    """
    try:
        match = _KIND.fullmatch(token.decode())
    except UnicodeDecodeError:
        return "partial"
    return next(kind for kind in KINDS if kind == match.lastgroup) if match else "mixed"


@effort(tokenizer=0.15)
def take_stock(tokenizer: Tokenizer, *, progress: Progress = silent) -> Inventory:
    """Build the inventory of a tokenizer's vocabulary."""
    ids = sorted(tokenizer.vocabulary)
    numbers = {kind: number for number, kind in enumerate(KINDS)}
    kinds, lengths = [], []
    for done, id in enumerate(ids):
        if done % 20_000 == 0:
            progress(done, len(ids))
        bare = tokenizer.as_typed(id)
        kinds.append(numbers["special" if id in tokenizer.special_ids else kind_of(bare)])
        lengths.append(len(bare))
    alphabet = frozenset() if tokenizer.alphabet.unit == "words" else tokenizer.alphabet.symbol_ids
    return Inventory(
        np.array(ids, np.int64),
        [tokenizer.vocabulary[id] for id in ids],
        np.array(kinds, np.int8),
        np.array(lengths, np.int64),
        np.isin(ids, list(alphabet)),
        tokenizer.pretokenizer.space_mark.encode(),
    )


def numbered_specials(stock: Inventory) -> Rows:
    """Find the special tokens that continue a numbered run, as <|x_1|> continues <|x_0|>."""
    runs: dict[bytes, list[int]] = {}
    for row in np.flatnonzero(stock.kinds == list(KINDS).index("special")).tolist():
        runs.setdefault(re.sub(rb"[0-9]+", b"0", stock.tokens[row]), []).append(row)
    return np.array([row for run in runs.values() if len(run) > 3 for row in run[1:]], np.intp)


class Found(NamedTuple):
    """The rows that a search found, and how the query was read, if not as plain text."""

    rows: Rows
    note: str = ""


class _Reading(NamedTuple):
    spellings: list[bytes]  # a token matches if it holds any of these
    note: str = ""


def find(
    stock: Inventory,
    query: str,
    match: SearchMode = "contains",
    kind: KindFilter = "all",
    order: Order = "id",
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
    has = {"starts": bytes.startswith, "ends": bytes.endswith}.get(match, operator.contains)

    def passing(test: Callable[[bytes, bytes], bool], wanted: bytes) -> NDArray[np.bool_]:
        return np.fromiter(map(test, stock.tokens, repeat(wanted)), bool, len(stock.tokens))

    for spellings, note in _with_space_marks(readings, stock.space_mark):
        matches = np.any([has_id, *(passing(has, spelling) for spelling in spellings)], axis=0)
        if matches.any():
            rows, is_exact = rows[matches[rows]], passing(operator.eq, spellings[0])
            return Found(rows[np.lexsort((~is_exact[rows], ~has_id[rows]))], note)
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
    spelling = unescape(literal["inside"] if literal else query, of_bytes=True)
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
