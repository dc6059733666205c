"""Keeping the most frequent pairs in order while their counts change.

A pair gets its whole count in the step that makes its newer token, and can only lose from then
on. So most pairs never come near the top, and need no sorting:

- The *front* is a sorted list, best last, of exactly the pairs whose count is `floor` or more.
- Every other pair waits in the *bucket* of a count that it once had. When the front runs short,
  the highest bucket is opened. Pairs that still have that count join the front, and the rest
  drop into the buckets where they now belong.
"""

import heapq
import math
from bisect import bisect_left, insort
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from bpe.engine.pipeline.text import GPT2_BYTE_ORDER
from bpe.engine.record import Pair

# Who wins among pairs with equal counts. A rule is a sort key, and the greatest key wins.
# No two pairs may get equal keys, or the trainers and the checkers could choose differently.

# Given a pair, the place where it first occurs, and every token's bytes.
TieKey = Callable[[Pair, int, Sequence[bytes]], Any]

_GPT2_RANK = {byte: rank for rank, byte in enumerate(GPT2_BYTE_ORDER)}


def _first_seen(pair: Pair, place: int, tokens: Sequence[bytes]) -> int:
    return -place


def _greatest(pair: Pair, place: int, tokens: Sequence[bytes]) -> tuple[bytes, bytes, Pair]:
    # Two tokens are spelled alike only if the text itself contains the end-of-word marker.
    return tokens[pair[0]], tokens[pair[1]], pair


def _smallest(pair: Pair, place: int, tokens: Sequence[bytes]) -> tuple[tuple[int, ...], ...]:
    # Negated bytes turn the order round. The 1 after them puts "a" before "ab".
    left, right = ((*(-byte for byte in tokens[id]), 1) for id in pair)
    return left, right, (-pair[0], -pair[1])


def _lowest_ids(pair: Pair, place: int, tokens: Sequence[bytes]) -> Pair:
    return -pair[0], -pair[1]


def _huggingface(pair: Pair, place: int, tokens: Sequence[bytes]) -> Pair:
    left, right = pair
    if len(tokens) > 255 and tokens[255] == b"\xff":  # no character is spelled so: these are bytes
        left, right = _GPT2_RANK.get(left, left), _GPT2_RANK.get(right, right)
    return -left, -right


@dataclass(frozen=True)
class TieRule:
    """A way to settle ties, with the words in which the app describes it."""

    key: TieKey
    title: str
    winner: str  # completes "this one …"
    used_by: str

    @property
    def uses_place(self) -> bool:
        """Whether the winner can depend on the order of the corpus."""
        return bool(self.key((0, 1), 0, [b"a", b"b"]) != self.key((0, 1), 1, [b"a", b"b"]))


TIE_RULES = {
    "first-seen": TieRule(
        _first_seen,
        "first seen",
        "comes first in the text",
        "minbpe, Sennrich, Jurafsky and Martin",
    ),
    "greatest": TieRule(
        _greatest, "greatest", "has the greatest bytes", "Stanford CS336, subword-nmt"
    ),
    "smallest": TieRule(
        _smallest, "alphabetical", "comes first in alphabetical order", "many courses' assignments"
    ),
    "lowest-ids": TieRule(_lowest_ids, "lowest ids", "has the lowest ids", "rustbpe, Wikipedia"),
    "huggingface": TieRule(
        _huggingface,
        "Hugging Face",
        "has the lowest ids in GPT-2's byte order",
        "Hugging Face's trainer",
    ),
}


LEADERS = 15  # pairs kept for each step

Entry = tuple[int, Any, Pair]  # count, tie key, pair


def as_row(leaders: Iterable[Entry]) -> list[int]:
    """Write the best pairs as left, right, count, left, …. Zeros fill any empty places."""
    row: list[int] = []
    for count, _, (left, right) in leaders:
        row += left, right, count
    return row + [0] * (3 * LEADERS - len(row))


class Ranking:
    """The pairs of a corpus in order of count, with ties settled by a key."""

    def __init__(self, counts: dict[Pair, int], tie_key: Callable[[Pair], Any]) -> None:
        self.floor: float = math.inf
        self._counts = counts  # the trainer's own, always current
        self._tie_key = tie_key
        self._front: list[Entry] = []
        self._entries: dict[Pair, Entry] = {}
        self._buckets: dict[int, list[Pair]] = {}
        self._levels: list[int] = []  # a heap of the buckets' counts, negated
        self.file(counts)

    def file(self, pairs: Iterable[Pair]) -> None:
        """Take note of new pairs, and of pairs in the front whose counts have fallen."""
        front, entries, buckets, counts = self._front, self._entries, self._buckets, self._counts
        floor = self.floor
        for pair in pairs:
            if pair in entries:
                del front[bisect_left(front, entries.pop(pair))]
            count = counts.get(pair, 0)
            if count >= floor:
                entries[pair] = entry = (count, self._tie_key(pair), pair)
                insort(front, entry)
            elif count in buckets:
                buckets[count].append(pair)
            elif count:
                buckets[count] = [pair]
                heapq.heappush(self._levels, -count)

    def leaders(self) -> list[int]:
        """List the best few pairs, as a row of numbers."""
        while len(self._front) < LEADERS and self._levels:
            self._open_bucket()
        return as_row(self._front[: -LEADERS - 1 : -1])

    def tied(self) -> int:
        """Count the pairs that share the top count."""
        return len(self._front) - bisect_left(self._front, self._front[-1][:1])

    def best(self) -> list[Pair]:
        """List the pairs that share the top count, the winner first."""
        self.leaders()
        return [pair for _, _, pair in self._front[: -self.tied() - 1 : -1]] if self._front else []

    def _open_bucket(self) -> None:
        self.floor = level = -heapq.heappop(self._levels)
        pairs, count_of = self._buckets.pop(level), self._counts.get
        joining = sorted((level, self._tie_key(p), p) for p in pairs if count_of(p) == level)
        self._entries.update((entry[2], entry) for entry in joining)
        self._front[:0] = joining
        self.file([pair for pair in pairs if 0 < count_of(pair, 0) < level])
