"""The steps of `reference.py`, taken by BPE's trainer with the pairs ranked by score.

A merge changes the counts of the pairs beside it. It also makes its own two tokens rarer, which
raises the score of every pair that holds either. Only those pairs are ranked anew.
"""

from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from bpe import limits
from bpe.engine.record import Pair
from bpe.engine.training.corpus import ChunkCounts
from bpe.engine.training.ranking import LEADERS, TieKey, as_row
from bpe.engine.training.trainer import Text, take_steps
from bpe.engine.training.wordpiece.trace import (
    PREFIX,
    Scored,
    ScoredLog,
    ScoredStep,
    WordPieceSettings,
    WordPieceTrace,
    may_merge,
)
from bpe.engine.work import Progress

Entry = tuple[int, Any, Pair]  # score, tie key, pair


class ScoredText(Text):
    """The corpus as it now stands, with its tokens counted too, and its pairs ranked by score."""

    def __init__(
        self, symbols: list[int], weights: list[int], tokens: list[bytes], tie_key: TieKey
    ) -> None:
        super().__init__(symbols, weights, tokens, tie_key)
        self.token_counts: Counter[int] = Counter()
        for symbol, weight in zip(symbols, weights, strict=True):
            self.token_counts[symbol] += weight
        # Two unequal scores differ by at least 1 / total⁴. Multiplied by that, and rounded down to
        # whole numbers, they keep their exact order, and compare far faster than fractions do.
        self._scale, self._tie_key = sum(weights) ** 4, self.keyed(tie_key)
        self._sorted: list[Entry] = []  # best last
        self._entries: dict[Pair, Entry] = {}
        self._pairs_with: defaultdict[int, set[Pair]] = defaultdict(set)  # by token
        self._rank(self.counts)
        # For the trace: each step's best pairs, the one that BPE would take, and the one taken.
        self.leading: list[tuple[Scored, ...]] = []
        self.most_frequent: list[Scored | None] = []
        self.taken: list[Scored] = []

    def leaders(self) -> list[int]:
        known = {pair: pair for pair in self.leading[-1]} if self.leading else {}  # to save memory
        best = [self._scored(pair) for _, _, pair in self._sorted[: -LEADERS - 1 : -1]]
        self.leading.append(tuple(known.get(pair, pair) for pair in best))
        by_count = self.ranking.leaders()
        frequent = filter(self.__contains__, zip(by_count[::3], by_count[1::3], strict=True))
        self.most_frequent.append(next(map(self._scored, frequent), None))
        return as_row((pair.together, None, pair.pair) for pair in best)

    def tied(self) -> int:
        return len(self._sorted) - bisect_left(self._sorted, self._sorted[-1][:1])

    def __contains__(self, pair: object) -> bool:
        return pair in self._entries

    def joined(self, pair: Pair) -> bytes:
        return self.tokens[pair[0]] + self.tokens[pair[1]][len(PREFIX) :]

    def merge(self, pair: Pair, step: int, id: int | None = None) -> tuple[list[int], int]:
        self.taken.append(self._scored(pair))
        found, replaced = super().merge(pair, step, id)
        self.token_counts[len(self.tokens) - 1] = replaced
        for token in pair:
            self.token_counts[token] -= replaced
        changed = {either for old, new, _ in self.moves for either in (old, new)}
        self._rank(changed.union(*(self._pairs_with[token] for token in pair)))
        return found, replaced

    def _scored(self, pair: Pair) -> Scored:
        left, right = pair
        counts = self.token_counts
        return Scored(left, right, self.counts[pair], counts[left], counts[right])

    def _rank(self, pairs: Iterable[Pair]) -> None:
        """Put some pairs in their new places, or take them out if they no longer occur."""
        for pair in pairs:
            left, right = pair
            if pair in self._entries:
                del self._sorted[bisect_left(self._sorted, self._entries.pop(pair))]
            if pair in self.counts and may_merge(self.tokens[left], self.tokens[right]):
                apart = self.token_counts[left] * self.token_counts[right]
                score = self.counts[pair] * self._scale // apart
                self._entries[pair] = entry = (score, self._tie_key(pair), pair)
                insort(self._sorted, entry)
                self._pairs_with[left].add(pair)
                self._pairs_with[right].add(pair)
            else:
                self._pairs_with[left].discard(pair)
                self._pairs_with[right].discard(pair)


def train(
    corpus: ChunkCounts,
    settings: WordPieceSettings,
    progress: Progress | None = None,
    limit: limits.Limits = limits.LIBRARY,
) -> WordPieceTrace:
    """Learn WordPiece merges from a counted corpus, and record every step."""
    trace, text = take_steps(corpus, settings, progress, limit, ScoredText)
    steps = tuple(
        ScoredStep(
            **vars(step), score=pair.score, left_count=pair.left_count, right_count=pair.right_count
        )
        for step, pair in zip(trace.steps, text.taken, strict=True)
    )
    log = ScoredLog(
        **vars(trace.log),
        leading_scored=tuple(text.leading),
        most_frequent=tuple(text.most_frequent),
    )
    return WordPieceTrace(steps, trace.stop_reason, corpus.size, log)
