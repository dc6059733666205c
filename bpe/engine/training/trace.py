"""What a training run leaves behind: every step, and the means to look at the corpus after any.

`AnyTrace` is what the traces of all algorithms offer, and all that the pages ask of them. `Trace`
is BPE's.
"""

import heapq
from abc import ABC, abstractmethod
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar, Self

from bpe import limits
from bpe.engine.drawable import Drawable, listing
from bpe.engine.models.bpe import MergeList
from bpe.engine.pipeline.specials import Special
from bpe.engine.record import EDGE, Pair, Record
from bpe.engine.tokenizer import Tokenizer, merge_tokenizer
from bpe.engine.training.extending import extended
from bpe.engine.training.ranking import LEADERS, TIE_RULES
from bpe.engine.training.settings import AnySettings, Settings
from bpe.errors import BPEError, valid_text, whole_number

Counted = tuple[int, int, int]  # left, right, count
Cell = int | float | Fraction | bytes | list[bytes] | None  # a number, a token, or some tokens
Row = dict[str, Cell]  # of a table, by the names of the columns
_TOKENS_IN_ROW = 60
_SYMBOLS_IN_ROW = 2000


class StopReason(Enum):
    """Why training ended."""

    REACHED = "reached"  # the merges or the vocabulary size asked for
    NO_PAIRS = "no-pairs"  # every chunk is one token
    MIN_COUNT = "min-count"  # the best pair is rarer than `min_count`
    VOCABULARY_FULL = "vocabulary-full"  # one more token would pass the limit on their bytes


@dataclass(frozen=True, eq=False, repr=False)
class AnyLog(ABC):
    """The inside of a trace, for the code that draws and analyses it."""

    settings: AnySettings

    @property
    @abstractmethod
    def chunk_counts(self) -> Mapping[str, int]:
        """The corpus's distinct chunks, and how often each occurs."""

    @abstractmethod
    def corpus_tokens(self, k: int) -> int:
        """Count the corpus's tokens after `k` steps."""

    @abstractmethod
    def vocabulary_size(self, k: int) -> int:
        """Count the tokens of the vocabulary after `k` steps, the special ones too."""


@dataclass(frozen=True, eq=False, repr=False)
class AnyTrace(Drawable, ABC):
    """A finished training run, of any algorithm. Its public names are those in docs/api.md."""

    step_name: ClassVar[str]  # what one step is called
    step_columns: ClassVar[tuple[str, ...]]  # of the table of steps

    steps: tuple[Any, ...]
    stop_reason: StopReason
    corpus_bytes: int
    log: AnyLog
    # Training needs only the chunks' counts, but a short text is kept to be drawn.
    text: str | None = field(default=None, kw_only=True)

    @abstractmethod
    def tokens(self, k: int) -> dict[str, list[bytes]]:
        """Return each distinct chunk's tokens after `k` steps, in the order first seen."""

    @abstractmethod
    def tokenizer(self, k: int | None = None) -> Tokenizer:
        """Return the tokenizer after `k` steps, or after all of them."""

    @abstractmethod
    def step_row(self, k: int) -> Sequence[Cell]:
        """Give the `step_columns` of `steps[k]`."""

    @abstractmethod
    def chunk_row(self, chunk: str, k: int) -> Row:
        """Describe how a chunk is cut after `k` steps."""

    @abstractmethod
    def candidate_rows(self, k: int, most: int) -> list[Row]:
        """Describe what `steps[k]` chooses among, best first."""

    @abstractmethod
    def spelling(self, id: int) -> bytes:
        """Return the bytes of a token that a step could take or make."""

    @abstractmethod
    def taken(self, k: int) -> tuple[bytes, ...]:
        """Return the tokens that `steps[k]` chose."""

    @abstractmethod
    def overrules(self, k: int) -> bool:
        """Say whether `steps[k]` differs from what the algorithm's rule would have done there."""

    @cached_property
    def by_hand(self) -> list[int]:
        """The steps, counted from 1, that were picked over what the rule would have done."""
        picked = range(min(len(self.steps), len(self.log.settings.picks)))
        return [k + 1 for k in picked if self.overrules(k)]

    @property
    def text_size(self) -> int:
        """The length of the distinct chunks, for `work.estimate`."""
        return sum(map(len, self.log.chunk_counts))

    def keeping(self, corpus: object) -> Self:
        """Return the trace with its corpus, if that is a text and not too long to keep."""
        if not isinstance(corpus, str) or len(corpus) > limits.TYPED_TEXT:
            return self
        return replace(self, text=valid_text(corpus))

    def checked(self, k: int) -> int:
        """Return `k` as an int, or say that the trace has no such step."""
        if whole_number(k, "The step", 0) > len(self.steps):
            raise BPEError(f"There is no step {k}: this trace has steps 0 to {len(self.steps)}.")
        return int(k)

    def __repr__(self) -> str:
        total = len(self.steps)
        steps = f"{total:,} {self.step_name}{'' if total == 1 else 's'}"
        listed = f" ({listing([self.spelling(step.id) for step in self.steps])})" if total else ""
        before, after = self.log.corpus_tokens(0), self.log.corpus_tokens(total)
        return f"<{type(self).__name__}: {steps}{listed}, from {before:,} tokens to {after:,}>"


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
class Log(AnyLog):
    """All that BPE's trainer records. From it, the corpus at any step is rebuilt."""

    settings: Settings
    record: Record
    tokens: tuple[bytes, ...]  # by id, without the specials
    first_id: int  # of the first new token; those before it are the alphabet, or the base
    weights: tuple[int, ...]  # how often each of the record's chunks occurs
    lengths: tuple[int, ...]  # of the corpus in tokens, after 0, 1, 2, … merges
    leaders: "array[int]"  # `Ranking.leaders` after 0, 1, 2, … merges
    places: "array[int]"  # where each step's pair stood, step after step
    place_ends: "array[int]"

    @cached_property
    def chunk_counts(self) -> Mapping[str, int]:
        return dict(zip(self.record.chunks, self.weights, strict=True))

    def corpus_tokens(self, k: int) -> int:
        return self.lengths[k]

    def vocabulary_size(self, k: int) -> int:
        base = self.settings.base
        start = self.first_id if base is None else len(base)
        return start + k - bisect_left(self._old_tokens, k) + len(self.settings.reserved)

    @cached_property
    def _old_tokens(self) -> list[int]:
        """The steps that made a token which the base had already."""
        return [k for k, id in enumerate(self.record.made) if id < self.first_id]

    def pair_counts(self, k: int) -> dict[Pair, int]:
        """Count every pair after `k` merges, in the order first seen."""
        counts: dict[Pair, int] = {}
        weights, weight, left = iter(self.weights), 0, EDGE
        unknown = self.record.alphabet.missing  # a base's unknown token never merges
        for right in self.record.tokens(k).values():
            if left == EDGE:
                weight = next(weights)
            elif right != EDGE and unknown not in (left, right):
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


@dataclass(frozen=True, eq=False, repr=False)
class Trace(AnyTrace):
    """A finished BPE run."""

    step_name = "merge"
    step_columns: ClassVar[tuple[str, ...]] = "merge", "left", "right", "new token", "id", "count"

    steps: tuple[Step, ...]
    log: Log

    def pairs(self, k: int, top: int | None = None) -> list[PairCount]:
        """List the pairs after `k` merges with their counts, best first."""
        log, k = self.log, self.checked(k)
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
        log, k = self.log, self.checked(k)
        return {c: [log.tokens[id] for id in log.record.ids(c, k)] for c in log.record.chunks}

    def tokenizer(self, k: int | None = None) -> Tokenizer:
        """Return the tokenizer after `k` merges, or after all of them."""
        log = self.log
        steps = self.steps if k is None else self.steps[: self.checked(k)]
        merges = tuple((step.left_id, step.right_id, step.id) for step in steps)
        if (base := log.settings.base) is not None:
            longer, names = extended(base, merges, log.tokens), log.settings.specials
            return longer.with_specials(names) if names else longer
        size = log.first_id + len(steps)
        reserved = {name: id for id, name in enumerate(log.settings.reserved, size)}
        tokens = dict(enumerate(log.tokens[:size]))
        tokens |= {id: name.encode() for name, id in reserved.items()}
        alphabet = log.record.alphabet
        if alphabet.unit == "characters":
            alphabet = replace(alphabet, missing=len(tokens) - 1)
        specials = tuple(Special(name, reserved[name]) for name in log.settings.specials)
        model = MergeList(alphabet, merges, counts=tuple(step.count for step in steps))
        return merge_tokenizer(tokens, specials, log.settings.split, model)

    def step_row(self, k: int) -> Sequence[Cell]:
        step = self.steps[k]
        return k + 1, step.left, step.right, self.spelling(step.id), step.id, step.count

    def chunk_row(self, chunk: str, k: int) -> Row:
        start, end = self.log.record.span(chunk)
        ids = self.log.record.tokens(k, start, min(end, start + _SYMBOLS_IN_ROW)).values()
        tokens = list(map(self.spelling, ids))
        if end - start > _SYMBOLS_IN_ROW or len(tokens) > _TOKENS_IN_ROW:
            tokens = [*tokens[:-1][:_TOKENS_IN_ROW], "…".encode()]
        return {"count": self.log.chunk_counts[chunk], "tokens": tokens}

    def candidate_rows(self, k: int, most: int) -> list[Row]:
        return [{"left": p.left, "right": p.right, "count": p.count} for p in self.pairs(k, most)]

    def spelling(self, id: int) -> bytes:
        return self.log.tokens[id]

    def taken(self, k: int) -> tuple[bytes, ...]:
        return self.steps[k].left, self.steps[k].right

    def overrules(self, k: int) -> bool:
        return (self.steps[k].left_id, self.steps[k].right_id) != self.log.leading(k)[0][:2]
