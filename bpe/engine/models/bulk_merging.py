"""`merging.merge_all` for many chunks at once, with NumPy. It only saves time.

Chunks of like length become the rows of a table, padded with EDGE. In each round, every row makes
the merge that `merge_all` would make next, so Python's loop runs once a round and not once a merge.
"""

from collections.abc import Sequence
from itertools import chain, groupby, pairwise

import numpy as np
from numpy.typing import NDArray

from bpe.engine.models.merging import FindMerge
from bpe.engine.record import EDGE, NEVER

Numbers = NDArray[np.int64]

_CELLS = 1 << 16  # in one table, so that it stays in the processor's cache
_MOST_BITS = 20  # so the cache has up to a million slots
_NO_MERGE = NEVER, EDGE
_EMPTY = np.iinfo(np.int64).min
_SCATTER = 0x2545F4914F6CDD1D  # a large odd number: multiplying by it spreads keys over the slots


class PairCache:
    """Looks up many pairs at once, and asks the model only about those that it does not remember.

    A pair is remembered in the slot that its key hashes to, until another pair takes that slot.
    """

    def __init__(self, find: FindMerge, symbols: int) -> None:
        self._find, self._bits = find, min(symbols.bit_length(), _MOST_BITS)
        self._keys = np.full(1 << self._bits, _EMPTY)
        self._merges = np.empty((1 << self._bits, 2), np.int32)

    def find(self, lefts: Numbers, rights: Numbers) -> NDArray[np.int32]:
        """Return the pairs' ranks, and the tokens that they make. A rank of NEVER means none."""
        keys = (lefts << 32) + rights
        keys[(lefts == EDGE) | (rights == EDGE)] = -1  # all these are alike
        slots = (keys * _SCATTER >> 64 - self._bits) & (len(self._keys) - 1)
        merges: NDArray[np.int32] = self._merges.take(slots, axis=0)
        missed = np.flatnonzero(self._keys[slots] != keys)
        if missed.size:
            _, firsts, again = np.unique(keys[missed], return_index=True, return_inverse=True)
            new = missed[firsts]
            pairs = zip(lefts[new].tolist(), rights[new].tolist(), strict=True)
            answers = chain.from_iterable([found or _NO_MERGE for found in map(self._find, pairs)])
            found = np.fromiter(answers, np.int32).reshape(-1, 2)
            merges[missed] = found[again]
            self._keys[slots[new]] = keys[new]
            kept = self._keys[slots[new]] == keys[new]  # where several want one slot, one gets it
            self._merges[slots[new[kept]]] = found[kept]
        return merges.T


def merge_many(chunks: Sequence[Sequence[int]], find: FindMerge) -> list[list[int]]:
    """Merge the symbols of each chunk into tokens.

    >>> merge_many([[7, 7, 7], [7], [9, 7, 7]], {(7, 7): (0, 8)}.get)
    [[8, 7], [7], [9, 8]]
    """
    merged: list[list[int]] = [[]] * len(chunks)
    pairs = PairCache(find, sum(map(len, chunks)))
    widths = [(len(symbols) | 7) + 1 for symbols in chunks]  # a multiple of 8, with room for EDGE
    by_width = sorted(range(len(chunks)), key=widths.__getitem__)
    for width, group in groupby(by_width, widths.__getitem__):
        numbers, height = list(group), _CELLS // width + 1
        for start in range(0, len(numbers), height):
            batch = numbers[start : start + height]
            table = _padded([chunks[number] for number in batch], width)
            _merge_rows(table, pairs)
            for number, tokens in zip(batch, _unpadded(table), strict=True):
                merged[number] = tokens
    return merged


def _merge_rows(table: Numbers, pairs: PairCache) -> None:
    """Merge every row in place. As in `merge_all`, the tokens form a linked list."""
    tokens, row_starts = table.reshape(-1), np.arange(0, table.size, table.shape[1])
    following, previous = np.arange(1, table.size + 1), np.arange(-1, table.size - 1)
    ranks, made = pairs.find(tokens, np.roll(tokens, -1)).copy()
    while True:
        places = row_starts + ranks.reshape(table.shape).argmin(axis=1)  # the leftmost of equals
        places = places[ranks[places] != NEVER]
        if not places.size:
            return
        before, middle = previous[places], following[places]
        after = following[middle]
        tokens[places], tokens[middle], ranks[middle] = made[places], EDGE, NEVER
        following[places], previous[after] = after, places
        lefts, rights = np.concatenate([before, places]), np.concatenate([places, after])
        ranks[lefts], made[lefts] = pairs.find(tokens[lefts], tokens[rights])


def _padded(rows: Sequence[Sequence[int]], width: int) -> Numbers:
    table = np.full((len(rows), width), EDGE)
    lengths = np.fromiter(map(len, rows), np.int64)
    table[np.arange(width) < lengths[:, None]] = _joined(rows)
    return table


def _joined(rows: Sequence[Sequence[int]]) -> NDArray[np.integer]:
    try:
        return np.frombuffer(b"".join(rows), np.uint8)  # type: ignore[arg-type]
    except TypeError:  # the symbols are not kept as bytes
        return np.fromiter(chain(*rows), np.int64)


def _unpadded(table: Numbers) -> list[list[int]]:
    is_token = table != EDGE
    tokens, ends = table[is_token].tolist(), is_token.sum(axis=1).cumsum().tolist()
    return [tokens[start:end] for start, end in pairwise([0, *ends])]
