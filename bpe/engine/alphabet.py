"""The symbols that a chunk is spelled in before any merge."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

Unit = Literal["bytes", "characters", "words"]
Letter = int | str  # a byte's value, a character or a word

DROPPED = -2  # stands for a letter that has no token, where there is no unknown token either
UNKNOWN_TOKEN = "<unk>"

# GPT-2 lists the bytes that print in Latin-1 first, and writes the others as U+0100 onwards.
_PRINTING = [byte for byte in range(256) if chr(byte).isprintable() and byte != ord(" ")]
_SILENT = [byte for byte in range(256) if byte not in _PRINTING]
GPT2_BYTE_ORDER = _PRINTING + _SILENT
GPT2_STAND_INS = "".join(
    chr(256 + _SILENT.index(byte) if byte in _SILENT else byte) for byte in range(256)
)


@dataclass(frozen=True)
class Alphabet:
    unit: Unit
    ids: Mapping[Letter, int]
    missing: int = DROPPED  # what a letter outside `ids` becomes
    marker: str | None = None  # ends each chunk, in one of two ways:
    marker_id: int | None = None  # as a symbol of its own,
    final_ids: Mapping[Letter, int] = field(default_factory=dict)  # or as part of the last letter
    lowercase: bool = False

    def letters(self, chunk: str) -> Sequence[Letter]:
        if self.unit == "words":
            return [chunk.lower() if self.lowercase else chunk]
        return chunk.encode() if self.unit == "bytes" else chunk

    def symbols(self, chunk: str) -> list[int]:
        letters, find, missing = self.letters(chunk), self.ids.get, self.missing
        symbols = [find(letter, missing) for letter in letters]
        if self.marker_id is not None:
            symbols.append(self.marker_id)
        elif self.marker:
            symbols[-1] = self.final_ids.get(letters[-1], missing)
        return symbols

    def widths(self, chunk: str) -> list[int]:
        """How many of the chunk's bytes each of its symbols covers."""
        if self.unit == "bytes":
            widths = [1] * len(chunk.encode())
        else:
            widths = [len(part.encode()) for part in ([chunk] if self.unit == "words" else chunk)]
        return widths if self.marker_id is None else [*widths, 0]

    def tokens(self) -> dict[int, bytes]:
        """Each symbol's spelling, by id."""
        marker = (self.marker or "").encode()
        tokens = {id: spell(letter) for letter, id in self.ids.items()}
        tokens |= {id: spell(letter) + marker for letter, id in self.final_ids.items()}
        return tokens if self.marker_id is None else tokens | {self.marker_id: marker}


def spell(letter: Letter) -> bytes:
    return bytes([letter]) if isinstance(letter, int) else letter.encode()


def new_alphabet(
    unit: Unit, chunks: Iterable[str] = (), marker: str | None = None, attach: bool = False
) -> Alphabet:
    """Number the 256 bytes or the chunks' sorted characters, then the symbols that end a word.

    >>> new_alphabet("characters", ["low"], "_").symbols("owl")
    [1, 2, 0, 3]
    """
    letters: Sequence[Letter] = range(256) if unit == "bytes" else sorted(set("".join(chunks)))
    ids = {letter: id for id, letter in enumerate(letters)}
    if marker and attach:
        final_ids = {letter: id + len(ids) for letter, id in ids.items()}
        return Alphabet(unit, ids, marker=marker, final_ids=final_ids)
    return Alphabet(unit, ids, marker=marker, marker_id=len(ids) if marker else None)
