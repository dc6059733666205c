"""BPE-dropout (Provilkov, Emelianenko and Voita, 2020): encoding that skips merges at random.

At each step, every merge that is possible in a chunk is skipped with some probability, and the
earliest of the others is made. The chunk is finished when all are skipped, or none is possible.
A model that is trained on such ids sees each word cut in many ways.
"""

from array import array
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from math import nan
from numbers import Real
from random import Random

from bpe.engine.models.alphabet import DROPPED
from bpe.engine.models.bpe import MergingModel
from bpe.engine.models.merge_replay import CANDIDATES, Candidates, close_gap
from bpe.engine.models.merging import Join, RankedPair, merge_all
from bpe.engine.models.model import Event, Model, Steps
from bpe.engine.pipeline.text import Layout, Part
from bpe.engine.record import NEVER, Record, end_to_end
from bpe.errors import BPEError, quoted, whole_number


@dataclass(frozen=True)
class DropoutEvent(Event):
    """One step in one chunk. If every merge was skipped, it has no rank and makes no token."""

    chunk: str
    skipped: int  # how many merges were skipped; they are the first of the candidates


class _Occurrence(str):
    """A chunk at one place in a text. It equals no other, so it gets its own part of a record."""

    __hash__ = object.__hash__

    def __eq__(self, other: object) -> bool:
        return self is other


@dataclass(frozen=True)
class Dropout:
    """A BPE model, and the coin that is tossed before each of its merges."""

    model: MergingModel
    skip: Callable[[], bool]

    @staticmethod
    def of(model: Model, probability: float, seed: int | None) -> "Dropout | None":
        """Check the arguments for dropout. Return None if they can skip no merge."""
        number = float(probability) if isinstance(probability, float | Real) else nan
        if isinstance(probability, bool) or not 0 <= number <= 1:
            raise BPEError(f"Dropout is a probability from 0 to 1, not {quoted(probability)}.")
        if seed is not None:
            seed = whole_number(seed, "The seed", 0)
        if not number:
            return None
        if not isinstance(model, MergingModel):
            kind = "word-level" if model.family == "words" else model.family
            raise BPEError(
                f"Dropout skips BPE's merges, and a {kind} tokenizer has none. Leave it 0."
            )
        random = Random(seed).random
        return Dropout(model, lambda: random() < number)

    def encode(self, layout: Layout) -> list[int]:
        """Return one sample of a text's ids. Each occurrence of a chunk is merged on its own."""
        ids = []
        for piece in layout:
            if piece.role == "chunk":
                symbols = self.model.alphabet.known_symbols(piece.text)
                ids += merge_all(symbols, self.model.find, skip=self.skip)
            elif piece.role != "dropped":
                ids.append(piece.id)
        return ids

    def explain(self, layout: Layout, tokens: Mapping[int, bytes]) -> tuple[Steps, Layout]:
        """Record the sample that `encode` gives for the same seed, chunk after chunk.

        No two parts of the new layout are equal, since each occurrence may be cut in its own way.
        """
        alphabet, find = self.model.alphabet, self.model.find
        in_order = (layout.parts[index] for index in layout.order)
        parts: list[Part] = [_Occurrence(p) if isinstance(p, str) else p for p in in_order]
        chunks = [part for part in parts if isinstance(part, str)]
        symbols, starts = end_to_end(map(alphabet.symbols, chunks))
        gaps, events = array("i", [NEVER]) * len(symbols), list[Event]()
        others = sum(not isinstance(part, str) and part.role != "dropped" for part in parts)
        length = first_length = others + sum(symbol >= 0 for symbol in symbols)

        for chunk, start, end in zip(map(str, chunks), starts, starts[1:], strict=False):
            places = [place for place in range(start, end - 1) if symbols[place] != DROPPED]
            to_merge, joins = [symbols[place] for place in places], list[Join]()
            merge_all(to_merge, find, joins, self.skip)
            candidates = Candidates(to_merge, find)
            for join in joins:
                close_gap(gaps, places, join, len(events) + 1)
                length -= 1
                made = join.id, tokens[join.id], join.rank, join.left, join.right, 1, length
                events.append(
                    DropoutEvent(*made, _listed(candidates, join), chunk, len(join.skipped))
                )
                candidates.follow(join)
            if candidates.ranked:  # the chunk ended because all of these were skipped
                nothing = DROPPED, b"", None, None, None, 0, length
                skipped = candidates.places.total()
                events.append(DropoutEvent(*nothing, _listed(candidates, None), chunk, skipped))

        ids = [event.id for event in events]
        record = Record(alphabet, chunks, starts, array("i", symbols), gaps, ids)
        return Steps(events, record, first_length), Layout(parts, array("i", range(len(parts))))


def _listed(candidates: Candidates, join: Join | None) -> tuple[RankedPair, ...]:
    """List a step's candidates, once for each place: those skipped, the one made, and the rest."""
    drawn: Sequence[RankedPair] = (
        [*join.skipped, (join.rank, join.left, join.right)] if join else []
    )
    leaders = candidates.ranked[: len(drawn) + CANDIDATES]
    rest = Counter({pair: candidates.places[pair] for pair in leaders}) - Counter(drawn)
    shown = [*drawn[:-1][: CANDIDATES - 1], *drawn[-1:]]
    return tuple(islice(chain(shown, rest.elements()), CANDIDATES))
