"""Recording a BPE encoding as events, in the same form as a training run.

A gap holds the number of an event, not a rank: in a loaded file, a merge of low rank can become
possible only after one of high rank.
"""

from array import array
from bisect import bisect_left, bisect_right, insort
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import groupby, pairwise

from bpe.engine.models.alphabet import DROPPED, Alphabet
from bpe.engine.models.merging import FindMerge, Join, RankedPair, merge_all
from bpe.engine.models.model import Event, Steps
from bpe.engine.pipeline.text import bytes_of
from bpe.engine.record import NEVER, Pair, Record, end_to_end

CANDIDATES = 10  # kept for each event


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


def explain_merges(
    alphabet: Alphabet,
    find: FindMerge,
    whole_chunks: Mapping[bytes, int],
    chunks: Mapping[str, int],
    others: int,
    tokens: Mapping[int, bytes],
    replay: bool,
) -> Steps:
    """Do `Model.explain` for BPE. All chunks merge together, the lowest rank first.

    Without `replay`, look-ups stand for the merges that they skip, and no candidates are kept.
    """
    find, length = cache(find), others
    symbols, starts = end_to_end(map(alphabet.symbols, chunks))
    gaps, weights = array("i", [NEVER]) * len(symbols), list(chunks.values())

    # A replay shows a look-up only where merging would not have reached the same token.
    looked_up: list[tuple[int, int, int]] = []
    places: list[int] = []  # of the symbols left to merge
    for (start, end), (chunk, weight) in zip(pairwise(starts), chunks.items(), strict=True):
        kept = [place for place in range(start, end) if symbols[place] != DROPPED]
        length += weight * (len(kept) - 1)
        whole = whole_chunks.get(bytes_of(chunk))
        rest = [symbols[place] for place in kept[:-1]]
        if whole is None or rest == [whole] or (replay and merge_all(rest, find) == [whole]):
            places += kept
        else:
            looked_up.append((whole, weight, len(kept) - 2))
            gaps[start + 1 : end - 1] = array("i", [len(looked_up)]) * (end - start - 2)
            if end - start == 2:  # a single symbol has no gap to close
                symbols[start] = whole

    events: list[Event] = []
    first_length = length
    for id, weight, saved in looked_up:
        length -= weight * saved
        events.append(Event(id, tokens[id], None, None, None, weight, length, ()))
    to_merge, joins = [symbols[place] for place in places], list[Join]()
    merge_all(to_merge, find, joins)
    candidates = Candidates(to_merge if replay else [], find)
    for (rank, left, right, id), alike in groupby(joins, key=lambda join: join[:4]):
        leaders, replaced = tuple(candidates.ranked[:CANDIDATES]), 0
        for join in alike:
            close_gap(gaps, places, join, len(events) + 1)
            replaced += weights[bisect_right(starts, places[join.middle]) - 1]
            if replay:
                candidates.follow(join)
        length -= replaced
        events.append(Event(id, tokens[id], rank, left, right, replaced, length, leaders))

    made = [event.id for event in events]
    record = Record(alphabet, tuple(chunks), starts, array("i", symbols), gaps, made)
    return Steps(events, record, first_length)


def close_gap(gaps: "array[int]", places: Sequence[int], join: Join, event: int) -> None:
    """Record that an event closes a merge's gap, with any dropped symbols that lie in it."""
    for place in range(places[join.middle - 1] + 1, places[join.middle] + 1):
        gaps[place] = event
