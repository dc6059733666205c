"""A vocabulary and its rules: text to ids, and back."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Self, SupportsIndex

from bpe.engine.alphabet import DROPPED, Alphabet
from bpe.engine.cutter import Cutter, Layout, Piece, numbered, special_names, valid_text
from bpe.engine.explanation import Explanation, explain
from bpe.engine.merging import FindMerge, Join, merge_all
from bpe.engine.ties import Pair
from bpe.errors import BPEError, quoted

Merge = tuple[int, int, int]  # left, right, and the token they make


@dataclass(frozen=True, repr=False)
class Tokenizer:
    """Made by `Trace.tokenizer`, `train_words` or `load`. Its fields are not public."""

    tokens: Mapping[int, bytes]  # by id, the specials too; ids may have gaps
    alphabet: Alphabet
    cutter: Cutter
    # In order of rank. None is tiktoken's rule: any two tokens that spell a third may merge,
    # and its id is their rank.
    merges: tuple[Merge, ...] | None = ()
    whole_chunks: bool = False  # a chunk that is itself a token skips merging
    # Of each merge, where known. Most formats drop them, and what they load must still be equal.
    counts: tuple[int, ...] = field(default=(), compare=False)

    def encode(self, text: str, specials: bool = True) -> list[int]:
        """The ids of a text. With `specials=False`, "<|endoftext|>" is read as plain text."""
        ids: list[int] = []
        known = _Encoded(self)
        for cut in self.cutter.cut(valid_text(text), specials):
            if not isinstance(cut, Piece):
                ids += chain.from_iterable(map(known.__getitem__, cut))
            elif cut.role == "special":
                ids.append(cut.id)
        return ids

    def explain(self, text: str, specials: bool = True) -> Explanation:
        """Encode a text, and keep the record of how, event by event."""
        return self.record(valid_text(text), specials, replay=True)

    def decode(self, ids: Iterable[SupportsIndex], errors: str = "replace") -> str:
        """Join the tokens' bytes, then decode them once. `errors` is as for `bytes.decode`."""
        return utf8(self.decode_bytes(ids), errors)

    def decode_bytes(self, ids: Iterable[SupportsIndex]) -> bytes:
        """The exact bytes that the ids stand for. An end-of-word marker becomes a space."""
        return b"".join(map(self._decoded.__getitem__, self.checked_ids(ids)))

    def token(self, id: SupportsIndex) -> bytes:
        """A token's bytes. An end-of-word marker is spelled out."""
        if not hasattr(id, "__index__") or id.__index__() not in self.tokens:
            raise BPEError(f"{quoted(id)} is not an id of this tokenizer. {self._id_range()}")
        return self.tokens[id.__index__()]

    def token_id(self, token: str | bytes) -> int:
        """The id of the token with this text or these bytes."""
        spelling = token if isinstance(token, bytes) else valid_text(token).encode()
        specials = {self.tokens[id]: id for id in self.special_ids}
        id = specials.get(spelling, self.ordinary_ids.get(spelling))
        if id is None:
            raise BPEError(f"{quoted(token)} is not a token. Use encode() to cut it into tokens.")
        return id

    def with_specials(self, names: Iterable[str]) -> Self:
        """A new tokenizer that also has these special tokens, with ids after the last."""
        present = {special.text for special in self.cutter.specials}
        new = [name for name in special_names(names) if name not in present]
        added = numbered(new, max(self.tokens, default=-1) + 1)
        return replace(
            self,
            tokens={**self.tokens, **{special.id: special.text.encode() for special in added}},
            cutter=replace(self.cutter, specials=self.cutter.specials + added),
        )

    def __len__(self) -> int:
        """The number of tokens. Where ids have gaps, the highest id can be above it."""
        return len(self.tokens)

    def __hash__(self) -> int:
        return hash((len(self.tokens), self.cutter.splits))

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self):,} tokens over {self.alphabet.unit}>"

    def __getstate__(self) -> dict[str, object]:
        """Pickle the fields, and not the tables derived from them."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    # What follows serves the rest of the package.

    def layout(self, text: str, specials: bool = True) -> Layout:
        return self.cutter.layout(text, specials)

    def record(self, text: str, specials: bool, replay: bool) -> Explanation:
        rules = self.alphabet, self.find_merge, self.look_up, self.tokens
        return explain(text, self.layout(text, specials), *rules, replay)

    def encode_chunk(self, chunk: str) -> list[int]:
        whole = self.look_up(chunk)
        if whole is not None:
            return [whole]
        symbols = self.alphabet.symbols(chunk)
        if DROPPED in symbols:
            symbols = [symbol for symbol in symbols if symbol != DROPPED]
        return merge_all(symbols, self.find_merge)

    def look_up(self, chunk: str) -> int | None:
        return self.ordinary_ids.get(chunk.encode()) if self.whole_chunks else None

    def parents(self, id: int) -> Pair | None:
        """The two tokens whose merge makes this one."""
        if self.merges is None and id not in self._parents:  # ranks do not say, so merge its bytes
            joins: list[Join] = []
            symbols = [self.alphabet.ids[byte] for byte in self.tokens[id]]
            if merge_all(symbols, self.find_merge, joins) == [id] and joins:
                self._parents[id] = joins[-1][2], joins[-1][3]
        return self._parents.get(id)

    def checked_ids(self, ids: Iterable[SupportsIndex]) -> list[int]:
        if isinstance(ids, str) or not isinstance(ids, Iterable):
            raise BPEError(f"Give ids as a list of whole numbers, not {quoted(ids)}.")
        checked = []
        for position, id in enumerate(ids, 1):
            number = id.__index__() if hasattr(id, "__index__") else None
            if number is None or number not in self.tokens:
                raise BPEError(
                    f"{quoted(id if number is None else number)}, at position {position}, "
                    f"is not an id of this tokenizer. {self._id_range()}"
                )
            checked.append(number)
        return checked

    @cached_property
    def find_merge(self) -> FindMerge:
        if self.merges is not None:
            return {(a, b): (rank, id) for rank, (a, b, id) in enumerate(self.merges)}.get
        tokens, id_of = self.tokens, self.ordinary_ids.get

        def find(pair: Pair) -> tuple[int, int] | None:
            left, right = pair
            id = None if left < 0 or right < 0 else id_of(tokens[left] + tokens[right])
            return None if id is None else (id, id)

        return find

    @property
    def added_ends(self) -> int:
        """How many start and end tokens `encode` puts round every text."""
        return len(self.encode(""))

    @cached_property
    def special_ids(self) -> frozenset[int]:
        """The tokens that no chunk spells: specials, and the unknown token."""
        ids = {special.id for special in self.cutter.specials}
        return frozenset(ids | {self.alphabet.missing} - {DROPPED})

    @cached_property
    def ordinary_ids(self) -> dict[bytes, int]:
        reserved = self.special_ids - set(self.alphabet.ids.values())
        return {token: id for id, token in self.tokens.items() if id not in reserved}

    @cached_property
    def word_ends(self) -> frozenset[int]:
        """The tokens that finish with the end-of-word marker."""
        if not self.alphabet.marker:
            return frozenset()
        ends = set(self.alphabet.final_ids.values())
        if self.alphabet.marker_id is not None:
            ends.add(self.alphabet.marker_id)
        for _, right, id in self.merges or ():
            if right in ends:
                ends.add(id)
        return frozenset(ends)

    @cached_property
    def _decoded(self) -> Mapping[int, bytes]:
        marker = (self.alphabet.marker or "").encode()
        spaced = {id: self.tokens[id].removesuffix(marker) + b" " for id in self.word_ends}
        return {**self.tokens, **spaced} if spaced else self.tokens

    @cached_property
    def _parents(self) -> dict[int, Pair]:
        return {id: (left, right) for left, right, id in reversed(self.merges or ())}

    def _id_range(self) -> str:
        last = max(self.tokens, default=0)
        gaps = ", with gaps" if last >= len(self) else ""
        return f"Its ids run from {min(self.tokens, default=0)} to {last}{gaps}."


class _Encoded(dict[str, list[int]]):
    """The ids of each part of one text, worked out when it is first met."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.drops, self.encode = tokenizer.cutter.splits[-1].drops, tokenizer.encode_chunk

    def __missing__(self, part: str) -> list[int]:
        self[part] = ids = [] if self.drops(part) else self.encode(part)
        return ids


def utf8(data: bytes, errors: str) -> str:
    try:
        return data.decode("utf-8", errors)
    except UnicodeDecodeError as error:
        raise BPEError(
            f"These ids are not valid UTF-8 at byte {error.start}. "
            "Use errors='replace', or decode_bytes()."
        ) from None
    except LookupError:
        raise BPEError(f"{quoted(errors)} is no way to handle errors. Try 'replace'.") from None
