"""A vocabulary laid out in arrays, so that 200,000 tokens are searched in milliseconds."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np
import regex
from numpy.typing import NDArray

from bpe.engine.tokenizer import Tokenizer
from bpe.engine.work import Progress, effort, silent

KindFilter = Literal[
    "all", "word", "number", "whitespace", "punctuation", "partial", "mixed", "special"
]
SearchMode = Literal["contains", "starts", "ends", "hex"]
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


@dataclass(frozen=True, eq=False)
class Inventory:
    """A vocabulary as parallel arrays, with a row for each token in order of id."""

    ids: NDArray[np.int64]
    kinds: NDArray[np.int8]  # places in KINDS
    lengths: NDArray[np.int64]  # in bytes of text, so ▁ counts as a space and ## as nothing
    in_alphabet: NDArray[np.bool_]  # never true of whole words
    spelling: NDArray[np.uint8]  # every token's bytes, end to end
    starts: NDArray[np.int64]  # of each token in `spelling`, and then the end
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
    tokens, numbers = [tokenizer.vocabulary[id] for id in ids], {k: n for n, k in enumerate(KINDS)}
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
        np.array(kinds, np.int8),
        np.array(lengths, np.int64),
        np.isin(ids, list(alphabet)),
        np.frombuffer(b"".join(tokens), np.uint8),
        np.cumsum([0, *map(len, tokens)], dtype=np.int64),
        tokenizer.pretokenizer.space_mark.encode(),
    )


def holding(stock: Inventory, wanted: bytes, match: SearchMode) -> Rows:
    """Find the rows whose tokens start with these bytes, end with them, or hold them anywhere."""
    long_enough = np.diff(stock.starts) >= len(wanted)
    if match == "starts":
        places = stock.starts[:-1][long_enough]
    elif match == "ends":
        places = stock.starts[1:][long_enough] - len(wanted)
    else:
        last = max(len(stock.spelling) - len(wanted) + 1, 0)
        places = np.flatnonzero(stock.spelling[:last] == wanted[0])
    for offset, byte in enumerate(wanted[:4]):
        places = places[stock.spelling[places + offset] == byte]
    rows = np.searchsorted(stock.starts, places, "right") - 1
    found = np.zeros(len(stock.ids), bool)
    found[rows[places + len(wanted) <= stock.starts[rows + 1]]] = True
    if len(wanted) > 4:  # few are left, and a long query would take a pass for each byte
        has = {"starts": bytes.startswith, "ends": bytes.endswith}.get(match, bytes.__contains__)
        data, rows = stock.spelling.tobytes(), np.flatnonzero(found)
        spans = zip(stock.starts[rows].tolist(), stock.starts[rows + 1].tolist(), strict=True)
        found[rows] = [has(data[start:end], wanted) for start, end in spans]
    return np.flatnonzero(found)


def numbered_specials(stock: Inventory) -> Rows:
    """Find the special tokens that continue a numbered run, as <|x_1|> continues <|x_0|>."""
    runs: dict[bytes, list[int]] = {}
    for row in np.flatnonzero(stock.kinds == list(KINDS).index("special")).tolist():
        name = stock.spelling[stock.starts[row] : stock.starts[row + 1]].tobytes()
        runs.setdefault(re.sub(rb"[0-9]+", b"0", name), []).append(row)
    return np.array([row for run in runs.values() if len(run) > 3 for row in run[1:]], np.intp)
