"""BPE-dropout (Provilkov, Emelianenko and Voita, 2020): encoding that skips merges at random.

At each step, every merge that is possible in a chunk is skipped with some probability, and the
earliest of the others is made. The chunk is finished when all are skipped, or none is possible.
A model that is trained on such ids sees each word cut in many ways.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from math import nan
from numbers import Real
from random import Random

from bpe.engine.models.alphabet import DROPPED, Alphabet
from bpe.engine.models.bpe import MergingModel
from bpe.engine.models.merging import CANDIDATES, Candidates, FindMerge, Join, RankedPair, merge_all
from bpe.engine.models.model import Event, Model, Recorder
from bpe.engine.pipeline.text import Part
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


def told_apart(parts: Iterable[Part]) -> list[Part]:
    """Make each occurrence of a chunk distinct, since each may be cut in its own way."""
    return [_Occurrence(part) if isinstance(part, str) else part for part in parts]


@dataclass(frozen=True)
class Dropout(Model):
    """BPE, with a coin that is tossed before each merge."""

    family = "BPE"

    alphabet: Alphabet
    find: FindMerge
    skip: Callable[[], bool]

    def encode(self, chunk: str) -> list[int]:
        return merge_all(self.alphabet.known_symbols(chunk), self.find, skip=self.skip)

    def explain(self, recorder: Recorder, replay: bool) -> None:
        """Record the sample that `encode` gives for the same seed, chunk after chunk."""
        for chunk, _, span in recorder.chunks():
            places = recorder.kept(span)
            symbols, joins = [recorder.symbols[place] for place in places], list[Join]()
            merge_all(symbols, self.find, joins, self.skip)
            candidates = Candidates(symbols, self.find)
            for join in joins:
                recorder.close(places[join.middle - 1], places[join.middle])
                listed, skipped = _listed(candidates, join), len(join.skipped)
                event = recorder.merged(join, 1, listed)
                recorder.add(DropoutEvent(**vars(event), chunk=str(chunk), skipped=skipped))
                candidates.follow(join)
            if candidates.ranked:  # the chunk ended because all of these were skipped
                nothing = DROPPED, b"", None, None, None, 0, recorder.length
                listed, skipped = _listed(candidates, None), candidates.places.total()
                recorder.add(DropoutEvent(*nothing, listed, str(chunk), skipped))


def with_dropout(model: Model, probability: float, seed: int | None) -> Model:
    """Check the arguments for dropout. Return the model itself if they can skip no merge."""
    number = float(probability) if isinstance(probability, float | Real) else nan
    if isinstance(probability, bool) or not 0 <= number <= 1:
        raise BPEError(f"Dropout is a probability from 0 to 1, not {quoted(probability)}.")
    if seed is not None:
        seed = whole_number(seed, "The seed", 0)
    if not number:
        return model
    if not isinstance(model, MergingModel):
        kind = "word-level" if model.family == "words" else model.family
        raise BPEError(f"Dropout skips BPE's merges, and a {kind} tokenizer has none. Leave it 0.")
    random = Random(seed).random
    return Dropout(model.alphabet, model.find, lambda: random() < number)


def _listed(candidates: Candidates, join: Join | None) -> tuple[RankedPair, ...]:
    """List a step's candidates, once for each place: those skipped, the one made, and the rest."""
    drawn: Sequence[RankedPair] = (
        [*join.skipped, (join.rank, join.left, join.right)] if join else []
    )
    leaders = candidates.ranked[: len(drawn) + CANDIDATES]
    rest = Counter({pair: candidates.places[pair] for pair in leaders}) - Counter(drawn)
    shown = [*drawn[:-1][: CANDIDATES - 1], *drawn[-1:]]
    return tuple(islice(chain(shown, rest.elements()), CANDIDATES))
