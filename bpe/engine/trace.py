"""What a training run leaves behind: every step, and the means to look at the corpus after any."""

import heapq
from array import array
from bisect import bisect_right
from dataclasses import dataclass, field, replace
from enum import Enum

from bpe.engine.cutter import Cutter, Special
from bpe.engine.ranking import LEADERS
from bpe.engine.record import EDGE, Record
from bpe.engine.settings import Settings
from bpe.engine.ties import TIE_RULES, Pair
from bpe.engine.tokenizer import Tokenizer
from bpe.errors import BPEError, whole_number

Counted = tuple[int, int, int]  # left, right, count


class StopReason(Enum):
    REACHED = "reached"  # the merges or the vocabulary size asked for
    NO_PAIRS = "no-pairs"  # every chunk is one token
    MIN_COUNT = "min-count"  # the best pair is rarer than `min_count`
    VOCABULARY_FULL = "vocabulary-full"  # one more token would pass the limit on their bytes


@dataclass(frozen=True)
class PairCount:
    """Two neighbouring tokens, and how often they occur, overlaps included."""

    left: bytes
    right: bytes
    left_id: int
    right_id: int
    count: int


@dataclass(frozen=True)
class Step:
    """One merge."""

    left: bytes
    right: bytes
    left_id: int
    right_id: int
    id: int  # of the new token
    count: int  # occurrences, overlaps included: "aaa" holds a+a twice
    replaced: int  # occurrences merged, left to right: once in "aaa"
    tied: int  # pairs that share the top count; 1 means no tie
    corpus_tokens: int  # the length of the corpus after this step
    picked: bool  # by hand


@dataclass(frozen=True, eq=False)
class Trace:
    """A finished training run. Its public fields are the first three."""

    steps: tuple[Step, ...] = field(repr=False)
    stop_reason: StopReason
    corpus_bytes: int

    settings: Settings = field(repr=False)
    record: Record = field(repr=False)
    tokens: tuple[bytes, ...] = field(repr=False)  # by id, without the specials
    weights: tuple[int, ...] = field(repr=False)  # of each of the record's chunks
    first_length: int = field(repr=False)
    leaders: "array[int]" = field(repr=False)  # `Ranking.leaders` after 0, 1, 2, … merges
    places: "array[int]" = field(repr=False)  # where each step's pair stood, step after step
    place_ends: "array[int]" = field(repr=False)

    def pairs(self, k: int, top: int | None = None) -> list[PairCount]:
        """The pairs after `k` merges with their counts, best first."""
        k = self._checked(k)
        if top is not None and whole_number(top, "The number of pairs", 0) <= LEADERS:
            entries = self.leading(k)[:top]
        else:
            entries = self.best(self.pair_counts(k), top)
        return [
            PairCount(self.tokens[left], self.tokens[right], left, right, count)
            for left, right, count in entries
        ]

    def tokenizer(self, k: int | None = None) -> Tokenizer:
        """The tokenizer after `k` merges, or after all of them."""
        steps = self.steps if k is None else self.steps[: self._checked(k)]
        size = self.first_id + len(steps)
        reserved = {name: id for id, name in enumerate(self.settings.reserved, size)}
        tokens = dict(enumerate(self.tokens[:size]))
        tokens |= {id: name.encode() for name, id in reserved.items()}
        alphabet = self.record.alphabet
        if alphabet.unit == "characters":
            alphabet = replace(alphabet, missing=len(tokens) - 1)
        specials = tuple(Special(name, reserved[name]) for name in self.settings.specials)
        return Tokenizer(
            tokens,
            alphabet,
            Cutter((self.settings.split,), specials),
            merges=tuple((step.left_id, step.right_id, step.id) for step in steps),
            counts=tuple(step.count for step in steps),
        )

    @property
    def first_id(self) -> int:
        """The id that the first merge makes, which is the size of the alphabet."""
        return len(self.tokens) - len(self.steps)

    def corpus_tokens(self, k: int) -> int:
        """The length of the corpus after `k` merges."""
        return self.steps[k - 1].corpus_tokens if self._checked(k) else self.first_length

    def vocabulary_size(self, k: int) -> int:
        return self.first_id + self._checked(k) + len(self.settings.reserved)

    def pair_counts(self, k: int) -> dict[Pair, int]:
        """Every pair after `k` merges, in the order first seen."""
        counts: dict[Pair, int] = {}
        weights, weight, left = iter(self.weights), 0, EDGE
        for right in self.record.tokens(k).values():
            if left == EDGE:
                weight = next(weights)
            elif right != EDGE:
                counts[left, right] = counts.get((left, right), 0) + weight
            left = right
        return counts

    def leading(self, k: int) -> list[Counted]:
        """The best few pairs after `k` merges, which were kept in training."""
        row = self.leaders[3 * LEADERS * k : 3 * LEADERS * (k + 1)]
        return [entry for entry in zip(row[::3], row[1::3], row[2::3], strict=True) if entry[2]]

    def best(self, counts: dict[Pair, int], top: int | None) -> list[Counted]:
        """The best of some `pair_counts`, by count and then by the tie rule."""
        key = TIE_RULES[self.settings.ties].key
        scored = (
            (n, key(pair, seen, self.tokens), pair) for seen, (pair, n) in enumerate(counts.items())
        )
        return [(*pair, n) for n, _, pair in heapq.nlargest(top or len(counts), scored)]

    def count_by_chunk(self, k: int) -> list[tuple[str, int]]:
        """Where the pair of `steps[k]` occurs: each chunk with its share of the count."""
        shares: dict[int, int] = {}
        starts, weights = self.record.starts, self.weights
        for place in self.places[self.place_ends[k] : self.place_ends[k + 1]]:
            index = bisect_right(starts, place) - 1
            shares[index] = shares.get(index, 0) + weights[index]
        return [(self.record.chunks[index], share) for index, share in shares.items()]

    def _checked(self, k: int) -> int:
        if whole_number(k, "The step", 0) > len(self.steps):
            raise BPEError(f"There is no step {k}: this trace has steps 0 to {len(self.steps)}.")
        return int(k)
