"""What a training run leaves behind: every step, and the means to look at the corpus after any."""

import heapq
from array import array
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Self

from bpe import limits
from bpe.engine.drawable import Drawable, listing
from bpe.engine.models.bpe import MergeList
from bpe.engine.pipeline.specials import Special
from bpe.engine.record import EDGE, Pair, Record
from bpe.engine.tokenizer import Tokenizer, merge_tokenizer
from bpe.engine.training.ranking import LEADERS, TIE_RULES
from bpe.engine.training.settings import Settings
from bpe.errors import BPEError, valid_text, whole_number


@dataclass(frozen=True, eq=False, repr=False)
class FinishedRun(Drawable):
    """A trace. Training needs only the chunks' counts, but a short text is kept to be drawn."""

    text: str | None = field(default=None, kw_only=True, repr=False)

    def keeping(self, corpus: object) -> Self:
        """Return the trace with its corpus, if that is a text and not too long to keep."""
        if not isinstance(corpus, str) or len(corpus) > limits.TYPED_TEXT:
            return self
        return replace(self, text=valid_text(corpus))

    def _summary(self, noun: str, tokens: Sequence[bytes], before: int, after: int) -> str:
        """Write the `repr`, from the token of each step and the corpus's first and last length."""
        steps = f"{len(tokens):,} {noun}{'' if len(tokens) == 1 else 's'}"
        listed = f" ({listing(tokens)})" if tokens else ""
        return f"<{type(self).__name__}: {steps}{listed}, from {before:,} tokens to {after:,}>"


# All that a training run records, from which the corpus and its pairs at any step are rebuilt.

Counted = tuple[int, int, int]  # left, right, count


@dataclass(frozen=True, eq=False, repr=False)
class Log:
    """The inside of a `Trace`, for the code that draws and analyses it."""

    settings: Settings
    record: Record
    tokens: tuple[bytes, ...]  # by id, without the specials
    weights: tuple[int, ...]  # how often each of the record's chunks occurs
    lengths: tuple[int, ...]  # of the corpus in tokens, after 0, 1, 2, … merges
    leaders: "array[int]"  # `Ranking.leaders` after 0, 1, 2, … merges
    places: "array[int]"  # where each step's pair stood, step after step
    place_ends: "array[int]"

    @property
    def first_length(self) -> int:
        """The length of the corpus in tokens before any merge."""
        return self.lengths[0]

    @property
    def first_id(self) -> int:
        """The id that the first merge makes, which is the size of the alphabet."""
        return len(self.tokens) - len(self.record.made)

    def corpus_tokens(self, k: int) -> int:
        """Count the corpus's tokens after `k` merges."""
        return self.lengths[k]

    def vocabulary_size(self, k: int) -> int:
        """Count the tokens of the vocabulary after `k` merges, the special ones too."""
        return self.first_id + k + len(self.settings.reserved)

    def pair_counts(self, k: int) -> dict[Pair, int]:
        """Count every pair after `k` merges, in the order first seen."""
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
        """List the best few pairs after `k` merges, as training recorded them."""
        row = self.leaders[3 * LEADERS * k : 3 * LEADERS * (k + 1)]
        return [entry for entry in zip(row[::3], row[1::3], row[2::3], strict=True) if entry[2]]

    def best(self, counts: dict[Pair, int], top: int | None) -> list[Counted]:
        """Rank the best of some `pair_counts`, by count and then by the tie rule."""
        key = TIE_RULES[self.settings.ties].key
        scored = (
            (n, key(pair, seen, self.tokens), pair) for seen, (pair, n) in enumerate(counts.items())
        )
        return [(*pair, n) for n, _, pair in heapq.nlargest(top or len(counts), scored)]

    def count_by_chunk(self, k: int) -> list[tuple[str, int]]:
        """List each chunk that holds the pair of `steps[k]`, with its share of the count."""
        shares: dict[int, int] = {}
        starts, weights = self.record.starts, self.weights
        for place in self.places[self.place_ends[k] : self.place_ends[k + 1]]:
            index = bisect_right(starts, place) - 1
            shares[index] = shares.get(index, 0) + weights[index]
        return [(self.record.chunks[index], share) for index, share in shares.items()]


class StopReason(Enum):
    """Why training ended."""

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


@dataclass(frozen=True, eq=False, repr=False)
class Trace(FinishedRun):
    """A finished training run. Its public names are those that docs/api.md lists."""

    steps: tuple[Step, ...] = field(repr=False)
    stop_reason: StopReason
    corpus_bytes: int
    log: Log = field(repr=False)

    def pairs(self, k: int, top: int | None = None) -> list[PairCount]:
        """List the pairs after `k` merges with their counts, best first."""
        log, k = self.log, self._checked(k)
        if top is not None and whole_number(top, "The number of pairs", 0) <= LEADERS:
            entries = log.leading(k)[:top]
        else:
            entries = log.best(log.pair_counts(k), top)
        return [
            PairCount(log.tokens[left], log.tokens[right], left, right, count)
            for left, right, count in entries
        ]

    def tokens(self, k: int) -> dict[str, list[bytes]]:
        """Return each distinct chunk's tokens after `k` merges, in the order first seen."""
        log, k = self.log, self._checked(k)
        return {c: [log.tokens[id] for id in log.record.ids(c, k)] for c in log.record.chunks}

    def tokenizer(self, k: int | None = None) -> Tokenizer:
        """Return the tokenizer after `k` merges, or after all of them."""
        log = self.log
        steps = self.steps if k is None else self.steps[: self._checked(k)]
        size = log.first_id + len(steps)
        reserved = {name: id for id, name in enumerate(log.settings.reserved, size)}
        tokens = dict(enumerate(log.tokens[:size]))
        tokens |= {id: name.encode() for name, id in reserved.items()}
        alphabet = log.record.alphabet
        if alphabet.unit == "characters":
            alphabet = replace(alphabet, missing=len(tokens) - 1)
        specials = tuple(Special(name, reserved[name]) for name in log.settings.specials)
        merges = tuple((step.left_id, step.right_id, step.id) for step in steps)
        model = MergeList(alphabet, merges, counts=tuple(step.count for step in steps))
        return merge_tokenizer(tokens, specials, log.settings.split, model)

    @property
    def text_size(self) -> int:
        """The length of the distinct chunks, for `work.estimate`."""
        return len(self.log.record.symbols)

    def __repr__(self) -> str:
        log = self.log
        return self._summary("merge", log.tokens[log.first_id :], log.lengths[0], log.lengths[-1])

    def _checked(self, k: int) -> int:
        return checked_step(k, len(self.steps))


def checked_step(k: int, total: int) -> int:
    """Return `k` as an int, or say that a trace of `total` steps has no such step."""
    if whole_number(k, "The step", 0) > total:
        raise BPEError(f"There is no step {k}: this trace has steps 0 to {total}.")
    return int(k)
