"""Text on its way through the pipeline, and the parts that it is cut into."""

from array import array
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

# Unicode's White_Space, which unlike str.isspace leaves out U+001C to U+001F.
WHITE_SPACE = "".join(
    c for c in map(chr, range(0x3001)) if c.isspace() and not "\x1c" <= c <= "\x1f"
)
_ASCII = bytes(range(128))

# GPT-2 writes each byte as one printable character, its stand-in. It lists the bytes that print in
# Latin-1 first, and writes the others as U+0100 onwards.
_PRINTING = [byte for byte in range(256) if chr(byte).isprintable() and byte != ord(" ")]
_SILENT = [byte for byte in range(256) if byte not in _PRINTING]
GPT2_BYTE_ORDER = _PRINTING + _SILENT
GPT2_STAND_INS = "".join(chr(256 + _SILENT.index(b) if b in _SILENT else b) for b in range(256))
_BYTE_OF = {stand_in: byte for byte, stand_in in enumerate(GPT2_STAND_INS)}


def distinct_characters(text: str) -> str:
    """List the characters that a text holds, in order. It is quicker than `set` on a long text.

    >>> distinct_characters("déjà vu, déjà")
    ' ,djuvàé'
    """
    if len(text) < 1000:
        return "".join(sorted(set(text)))
    others = text_of(bytes_of(text).translate(None, _ASCII))
    return "".join([*filter(text.__contains__, _ASCII.decode()), *sorted(set(others))])


def bytes_of(chunk: str) -> bytes:
    """Spell a chunk in UTF-8. If a split cut a character in two, each half keeps its bytes."""
    return chunk.encode("utf-8", "surrogateescape")


def text_of(data: bytes) -> str:
    """Read bytes as text, so that `bytes_of` gives them back even if they are not valid UTF-8."""
    return data.decode("utf-8", "surrogateescape")


def readable(data: bytes) -> str:
    r"""Read bytes as text for a person. A byte that is only part of a character is escaped.

    >>> print(readable(b"caf\xc3"))
    caf\xc3
    """
    return data.decode("utf-8", "backslashreplace")


def to_stand_ins(token: bytes) -> str:
    r"""Spell a token's bytes in GPT-2's stand-ins.

    >>> to_stand_ins(b" a\n")
    'ĠaĊ'
    """
    return token.decode("latin-1").translate(GPT2_STAND_INS)


def from_stand_ins(name: str) -> bytes:
    """Turn stand-ins back into bytes. A name with any other character is taken as plain text."""
    try:
        return bytes(map(_BYTE_OF.__getitem__, name))
    except KeyError:
        return name.encode()


class Piece(NamedTuple):
    """A part of a text, with what becomes of it. An "added" piece is a start or end token."""

    text: str
    role: Literal["chunk", "special", "dropped", "added"] = "chunk"
    id: int = -1  # of a special or added token

    @property
    def data(self) -> bytes:
        return bytes_of(self.text)


# Text that is bound for the model stays a bare string, which is far quicker to make and to pickle.
Part = str | Piece


def as_piece(part: Part) -> Piece:
    """Give a part its role: a bare string is a chunk."""
    return Piece(part) if isinstance(part, str) else part


@dataclass(frozen=True)
class Layout:
    """A text as its distinct parts, and the order in which they come."""

    parts: list[Part]
    order: "array[int]"

    def piece(self, index: int) -> Piece:
        """Return one of the distinct parts."""
        return as_piece(self.parts[index])

    def pieces(self) -> list[Piece]:
        """Return all the distinct parts."""
        return list(map(as_piece, self.parts))

    def counts(self) -> tuple[dict[str, int], int]:
        """Count how often each chunk occurs, and how many tokens the text has besides."""
        chunks, others = dict[str, int](), 0
        for index, times in Counter(self.order).items():
            part = self.parts[index]
            if isinstance(part, str):
                chunks[part] = times
            elif part.role != "dropped":
                others += times
        return chunks, others

    def without_dropped_spaces(self) -> "Layout":
        """Leave out the spaces between words, for drawing where ▁ or ## already shows them."""
        shown = [p.role != "dropped" or bool(p.text.strip(" ")) for p in self.pieces()]
        return Layout(self.parts, array("i", filter(shown.__getitem__, self.order)))

    def __iter__(self) -> Iterator[Piece]:
        return map(self.pieces().__getitem__, self.order)
