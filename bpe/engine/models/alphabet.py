"""The alphabet: the symbols, or smallest tokens, in which a chunk is first spelled."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from bpe.engine.pipeline.text import bytes_of

Unit = Literal["bytes", "characters", "words"]
Letter = int | str  # a byte's value, a character or a word

DROPPED = -2  # stands for a letter that has no token, where there is no unknown token either
UNKNOWN_TOKEN = "<unk>"


@dataclass(frozen=True)
class Alphabet:
    """The id of each letter. Only the first two fields matter for plain byte-level BPE."""

    unit: Unit
    ids: Mapping[Letter, int]
    missing: int = DROPPED  # what a letter with no id becomes: usually the unknown token

    # An end-of-word marker, such as </w>, is a symbol of its own or is part of the last letter.
    marker: str | None = None
    marker_id: int | None = None
    final_ids: Mapping[Letter, int] = field(default_factory=dict)

    # With a prefix, such as ##, every letter but the first has another id.
    prefix: str = ""
    inner_ids: Mapping[Letter, int] = field(default_factory=dict)
    inner_final_ids: Mapping[Letter, int] = field(default_factory=dict)

    # A letter with no id may be spelled in tokens such as <0xC3>, listed here by their bytes.
    fallback: Mapping[int, int] = field(default_factory=dict)
    fuse_unknown: bool = False  # whether neighbouring unknown letters share one token

    def letters(self, chunk: str) -> Sequence[Letter]:
        """Take a chunk apart into bytes or characters, or leave it as one word."""
        if self.unit == "bytes":
            return bytes_of(chunk)
        return [chunk] if self.unit == "words" else chunk

    def symbols(self, chunk: str) -> list[int]:
        """Spell a chunk as the ids of its symbols."""
        if self._byte_table:
            return list(bytes_of(chunk).translate(self._byte_table))
        symbols = self._one_for_each_letter(chunk)
        if (self.fallback or self.fuse_unknown) and DROPPED in symbols:
            return [id for id, _ in self._with_unknowns(chunk, symbols)]
        return symbols

    def known_symbols(self, chunk: str) -> Sequence[int]:
        """Spell a chunk without the symbols that are dropped."""
        if self._byte_table:
            return bytes_of(chunk).translate(self._byte_table)
        symbols = self.symbols(chunk)
        return [id for id in symbols if id != DROPPED] if DROPPED in symbols else symbols

    def spell_many(self, chunks: Iterable[str]) -> list[Sequence[int]]:
        """Do `known_symbols` for each chunk."""
        if table := self._byte_table:
            return [bytes_of(chunk).translate(table) for chunk in chunks]
        return list(map(self.known_symbols, chunks))

    def widths(self, chunk: str) -> list[int]:
        """Say how many of a chunk's bytes each of its symbols covers."""
        if self.fallback or self.fuse_unknown:
            spelled = self._with_unknowns(chunk, self._one_for_each_letter(chunk))
            return [width for _, width in spelled]
        if self.unit == "bytes":
            widths = [1] * len(bytes_of(chunk))
        else:
            widths = [len(spell(letter)) for letter in self.letters(chunk)]
        return widths if self.marker_id is None else [*widths, 0]

    def knows(self, letter: Letter) -> bool:
        """Say whether a letter can be spelled, in some place in a word, without being unknown."""
        tables = self.ids, self.final_ids, self.inner_ids, self.inner_final_ids
        return any(letter in table for table in tables) or self._falls_back(letter)

    def tokens(self) -> dict[int, bytes]:
        """Return each symbol's spelling, by id."""
        marker, prefix = (self.marker or "").encode(), self.prefix.encode()
        tokens = {id: spell(letter) for letter, id in self.ids.items()}
        tokens |= {id: spell(letter) + marker for letter, id in self.final_ids.items()}
        tokens |= {id: prefix + spell(letter) for letter, id in self.inner_ids.items()}
        tokens |= {id: prefix + spell(x) + marker for x, id in self.inner_final_ids.items()}
        tokens |= {id: b"<0x%02X>" % byte for byte, id in self.fallback.items()}
        return tokens if self.marker_id is None else tokens | {self.marker_id: marker}

    def word_ends(self) -> set[int]:
        """Return the symbols that finish with the end-of-word marker."""
        ends = {*self.final_ids.values(), *self.inner_final_ids.values()}
        return ends if self.marker_id is None else ends | {self.marker_id}

    @cached_property
    def symbol_ids(self) -> frozenset[int]:
        """The ids of all the symbols."""
        return frozenset(self.tokens())

    @cached_property
    def fallback_bytes(self) -> dict[int, int]:
        """The byte that each token such as <0x0A> stands for, by the token's id."""
        return {id: byte for byte, id in self.fallback.items()}

    def count_unknown(self, ids: Sequence[int]) -> int:
        """Count the ids, or the symbols, that stand for text with no token."""
        return ids.count(self.missing)

    def missing_letters(self, chunks: Iterable[str]) -> list[Letter]:
        """List the bytes, characters or words of some chunks that have no symbol."""
        letters = dict.fromkeys(letter for chunk in chunks for letter in self.letters(chunk))
        return [letter for letter in letters if not self.knows(letter)]

    @cached_property
    def _byte_table(self) -> bytes | None:
        """Each byte's id, in the usual case that these are 0 to 255 and nothing else matters."""
        is_plain = self.unit == "bytes" and not self.marker and not self.prefix
        if is_plain and sorted(self.ids.values()) == list(range(256)):
            return bytes(self.ids[byte] for byte in range(256))
        return None

    def _one_for_each_letter(self, chunk: str) -> list[int]:
        """Look each letter up. If unknown ones need more work, they are DROPPED for now."""
        letters, find = self.letters(chunk), (self.inner_ids if self.prefix else self.ids).get
        missing = DROPPED if self.fallback or self.fuse_unknown else self.missing
        symbols = [find(letter, missing) for letter in letters]
        if self.prefix:
            symbols[0] = self.ids.get(letters[0], missing)
        if self.marker_id is not None:
            symbols.append(self.marker_id)
        elif self.marker:
            final = self.inner_final_ids if self.prefix and len(letters) > 1 else self.final_ids
            symbols[-1] = final.get(letters[-1], missing)
        return symbols

    def _with_unknowns(self, chunk: str, symbols: list[int]) -> list[tuple[int, int]]:
        """Spell unknown letters in bytes, or fuse them. Return each symbol with its width."""
        spelled: list[tuple[int, int]] = []
        after_unknown = False
        for letter, id in zip(self.letters(chunk), symbols, strict=False):
            data, is_unknown = spell(letter), id == DROPPED and not self._falls_back(letter)
            if id != DROPPED:
                spelled.append((id, len(data)))
            elif not is_unknown:
                spelled += [(self.fallback[byte], 1) for byte in data]
            elif self.fuse_unknown and after_unknown:
                spelled[-1] = self.missing, spelled[-1][1] + len(data)
            else:
                spelled.append((self.missing, len(data)))
            after_unknown = is_unknown
        return spelled if self.marker_id is None else [*spelled, (self.marker_id, 0)]

    def _falls_back(self, letter: Letter) -> bool:
        return bool(self.fallback) and all(byte in self.fallback for byte in spell(letter))


def spell(letter: Letter) -> bytes:
    """Return a letter's bytes."""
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
