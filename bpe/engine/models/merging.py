"""Merging: join the pair of lowest rank, the leftmost first, until no pair has a rank.

`merge_all` is the one function that merges a chunk, for encoding, for replays and for dropout.
"""

from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Callable, Sequence
from heapq import heapify, heappop, heappush
from itertools import pairwise
from typing import NamedTuple

from bpe.engine.record import EDGE, Pair

FindMerge = Callable[[Pair], tuple[int, int] | None]  # a pair's rank, and the token it makes
RankedPair = tuple[int, int, int]  # rank, left, right

CANDIDATES = 10  # kept for each event of a replay


class Join(NamedTuple):
    """One merge, made at one place in a chunk."""

    rank: int
    left: int
    right: int
    id: int  # of the new token
    middle: int  # the place of the symbol that the right-hand token starts with
    before: int  # the tokens on either side, or EDGE
    after: int
    skipped: tuple[RankedPair, ...]  # the merges that dropout passed over to reach this one


def merge_all(
    symbols: Sequence[int],
    find: FindMerge,
    joins: list[Join] | None = None,
    skip: Callable[[], bool] | None = None,
) -> list[int]:
    """Merge symbols into tokens.

    Tokens form a linked list, and their pairs wait in a heap, so a long chunk costs n log n.
    An entry in the heap is out of date if its tokens are no longer there.

    Args:
        symbols: The chunk's symbols.
        find: Gives a pair's rank and the token that it makes, or None if the pair never merges.
        joins: If given, each merge is appended to it.
        skip: For dropout. It is asked before each merge, and if it says yes, that merge waits
            until another has been made.

    >>> merge_all([7, 7, 7], {(7, 7): (0, 8)}.get)
    [8, 7]
    """
    if len(symbols) < 2:
        return list(symbols)
    heap = [
        (found[0], place, symbols[place], symbols[place + 1], found[1])
        for place, found in enumerate(map(find, pairwise(symbols)))
        if found
    ]
    heapify(heap)
    tokens = [*symbols, EDGE]  # one edge serves both ends, as place -1 and as the last
    following, previous = list(range(1, len(tokens) + 1)), list(range(-1, len(tokens)))
    waiting = []
    while heap:
        rank, place, left, right, new = entry = heappop(heap)
        middle = following[place]
        if tokens[place] != left or tokens[middle] != right:
            continue
        if skip and skip():
            waiting.append(entry)
            continue
        tokens[place], tokens[middle] = new, EDGE
        following[place] = after = following[middle]
        previous[after], before = place, previous[place]
        if found := find((tokens[before], new)):
            heappush(heap, (found[0], before, tokens[before], new, found[1]))
        if found := find((new, tokens[after])):
            heappush(heap, (found[0], place, new, tokens[after], found[1]))
        if joins is not None:
            skipped = tuple((rank, left, right) for rank, _, left, right, _ in waiting)
            joins.append(
                Join(rank, left, right, new, middle, tokens[before], tokens[after], skipped)
            )
        while waiting:
            heappush(heap, waiting.pop())
    return [token for token in tokens if token != EDGE]


class Candidates:
    """The pairs that could merge in some tokens, lowest rank first, kept up to date as they do."""

    def __init__(self, symbols: Sequence[int], find: FindMerge) -> None:
        self._find = find
        self.places: Counter[RankedPair] = Counter()  # how many each pair has
        self.ranked: list[RankedPair] = []
        for pair in pairwise(symbols):
            self._count(pair, 1)

    def follow(self, join: Join) -> None:
        """Forget the three pairs that a merge ends, and count the two that it makes."""
        for pair in pairwise((join.before, join.left, join.right, join.after)):
            self._count(pair, -1)
        for pair in pairwise((join.before, join.id, join.after)):
            self._count(pair, 1)

    def _count(self, pair: Pair, change: int) -> None:
        if found := self._find(pair):
            candidate = (found[0], *pair)
            self.places[candidate] += change
            if not self.places[candidate]:
                del self.ranked[bisect_left(self.ranked, candidate)]
            elif self.places[candidate] == change:
                insort(self.ranked, candidate)
