"""Searching a vocabulary, and sorting its tokens into kinds. The static site runs this too.

People copy tokens from many places, so one query can be read in several ways: as plain text, in
GPT-2's spelling (`Ġworld`), as hex (`C3 A9`) or as Python writes bytes (`b'\\n'`). The first
reading that finds a token is taken, and the result says which that was.
"""

import re
from array import array
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

import regex

from bpe.display.labels import from_label, in_hex, label
from bpe.engine.pipeline.text import from_stand_ins
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.work import Progress, effort, silent
from bpe.errors import BPEError, quoted, valid_text
from bpe.formats.files import unescape

KindFilter = Literal[
    "all", "word", "number", "whitespace", "punctuation", "partial", "mixed", "special"
]
SearchMode = Literal["contains", "starts", "ends", "hex"]
Order = Literal["id", "newest", "longest"]
_Reading = tuple[list[bytes], str]  # the spellings that a query may mean, and a note on how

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


class Shape(NamedTuple):
    """What tokens are sorted by. Even a large vocabulary has only a few hundred shapes."""

    kind: KindFilter
    length: int  # in bytes of text, so ▁ counts as a space and ## as nothing
    in_alphabet: bool  # never true of whole words


Inventory = dict[Shape, "array[int]"]  # the ids of each shape


@effort(tokenizer=0.15)
def take_stock(tokenizer: Tokenizer, *, progress: Progress = silent) -> Inventory:
    """Sort a tokenizer's tokens by their shapes."""
    stock: Inventory = {}
    alphabet = () if tokenizer.alphabet.unit == "words" else tokenizer.alphabet.symbol_ids
    for done, id in enumerate(sorted(tokenizer.vocabulary)):
        if done % 20_000 == 0:
            progress(done, len(tokenizer))
        text = tokenizer.as_typed(id)
        kind = "special" if id in tokenizer.special_ids else kind_of(text)
        stock.setdefault(Shape(kind, len(text), id in alphabet), array("q")).append(id)
    return stock


def listed(stock: Inventory, kind: KindFilter, order: Order) -> list[int]:
    """List the ids of one kind of token, in some order."""
    shapes = sorted(stock, key=lambda shape: -shape.length)
    ids = [id for shape in shapes if kind in (shape.kind, "all") for id in stock[shape]]
    return ids if order == "longest" else sorted(ids, reverse=order == "newest")


def find(
    tokenizer: Tokenizer, query: str, match: SearchMode = "contains", among: list[int] | None = None
) -> tuple[list[int], str]:
    """Find the ids that match a query, and say how it was read if that was not as plain text.

    The token whose id is the query comes first, and then any that is exactly the query. The rest
    keep their order in the vocabulary, or `among` the ids to choose from.
    """
    tokens = tokenizer.vocabulary
    number = int(query) if match != "hex" and re.fullmatch(r" *[0-9]{1,10} *", query) else None
    form = {"starts": rb"\A(?:%b)", "ends": rb"(?:%b)\Z"}.get(match, b"%b")
    readings = [_as_hex(query)] if match == "hex" else _readings(valid_text(query))
    for spellings, note in _with_space_marks(readings, tokenizer.pretokenizer.space_mark.encode()):
        matches = re.compile(form % b"|".join(map(re.escape, spellings))).search
        if found := {id for id, token in tokens.items() if matches(token) or id == number}:
            ids = [id for id in (tokens if among is None else among) if id in found]
            return sorted(ids, key=lambda id: (id != number, tokens[id] != spellings[0])), note
    return [], ""


def _with_space_marks(readings: Iterable[_Reading], mark: bytes) -> Iterator[_Reading]:
    """Write each space of a query as the vocabulary does, if that has a mark such as ▁ for it."""
    for spellings, note in readings:
        if mark and any(b" " in spelling for spelling in spellings):
            marked = [spelling.replace(b" ", mark) for spelling in spellings]
            yield marked, f"{note} This vocabulary writes a space as {label(mark)}.".strip()
        yield spellings, note


def _readings(query: str) -> Iterator[_Reading]:
    """Yield the ways to read a query, the likeliest first."""
    plain, spelling = ([from_label(query)], ""), from_stand_ins(query)
    in_gpt2 = [spelling], f"Read in GPT-2's spelling of bytes: “{label(spelling)}”."
    if spelling == query.encode() or (len(query) == 1 and not spelling.isascii()):
        yield plain  # é is not the byte E9
    else:  # Ġ and Ċ are Maltese letters too, but nearly always stand for a space and a line end
        yield from (in_gpt2, plain) if re.search("[ĠĊ]", query) else (plain, in_gpt2)
    if "▁" in query:
        yield [from_label(query.replace("▁", " "))], "▁ was read as a space."
    if re.fullmatch("[0-9a-f]{2,}", _hex_digits(query)) and not re.fullmatch("[a-z ]+", query):
        yield _as_hex(query)
    literal = _QUOTED.fullmatch(query)
    spelling = unescape(literal["inside"] if literal else query, of_bytes=True)
    yield [spelling], f"Read as Python writes a string: “{label(spelling)}”."


def _as_hex(query: str) -> _Reading:
    """Read a query as bytes in hex. Half a byte at the end stands for any that starts so."""
    digits = _hex_digits(query)
    if not re.fullmatch("[0-9a-f]*", digits):
        raise BPEError(
            f"{quoted(query)} is not bytes in hex. Write each byte as two of the digits 0 to 9 and "
            "A to F, as in C3 A9."
        )
    endings = "0123456789abcdef" if len(digits) % 2 else [""]
    spellings = [bytes.fromhex(digits + ending) for ending in endings]
    span = " to ".join(dict.fromkeys([in_hex(spellings[0]), in_hex(spellings[-1])]))
    return spellings, f"Read as bytes in hex: {span}." if digits else ""


def _hex_digits(query: str) -> str:
    return _NOT_HEX_DIGITS.sub("", query.lower())
