"""Encoding a chunk: merge the pair of lowest rank, the leftmost first, until none has a rank."""

from collections.abc import Callable
from heapq import heapify, heappop, heappush
from itertools import pairwise

from bpe.engine.record import EDGE
from bpe.engine.ties import Pair

FindMerge = Callable[[Pair], tuple[int, int] | None]  # a pair's rank, and the token it makes
Join = tuple[int, int, int, int, int]  # rank, the pair's place, its left, its right, the new token


def merge_all(symbols: list[int], find: FindMerge, joins: list[Join] | None = None) -> list[int]:
    """Return the tokens, and append each merge to `joins` if that is given.

    Tokens form a linked list, and their pairs wait in a heap, so a long chunk costs n log n.
    An entry in the heap is out of date if its tokens are no longer there.

    >>> merge_all([7, 7, 7], {(7, 7): (0, 8)}.get)
    [8, 7]
    """
    heap = [
        (found[0], place, symbols[place], symbols[place + 1], found[1])
        for place, found in enumerate(map(find, pairwise(symbols)))
        if found
    ]
    heapify(heap)
    tokens = [*symbols, EDGE]  # one edge serves both ends, as place -1 and as the last
    following, previous = list(range(1, len(tokens) + 1)), list(range(-1, len(tokens)))
    while heap:
        _, place, left, right, new = join = heappop(heap)
        middle = following[place]
        if tokens[place] != left or tokens[middle] != right:
            continue
        tokens[place], tokens[middle] = new, EDGE
        following[place] = after = following[middle]
        previous[after], before = place, previous[place]
        if found := find((tokens[before], new)):
            heappush(heap, (found[0], before, tokens[before], new, found[1]))
        if found := find((new, tokens[after])):
            heappush(heap, (found[0], place, new, tokens[after], found[1]))
        if joins is not None:
            joins.append(join)
    return [token for token in tokens if token != EDGE]
