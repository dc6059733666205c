"""Each word's best cut, and what removing each piece would cost, kept up as pieces are removed.

A piece's probability is its count over the total of all counts. So a cut's log probability is the
sum of the logarithms of its counts, less log(total) for each of its pieces. A removal lowers the
total, which favours cuts of more pieces and changes nothing else. Cuts that are the best both at
the present total and at a lower one, the *horizon*, are therefore the best at every total between.
Such a word is *settled*: it is cut again only when it loses a piece, or the horizon is passed.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import fsum, inf, log
from typing import NamedTuple

Segmentation = tuple[int, ...]  # the ids of a word's pieces

_HORIZON = 0.95  # of the total
_TIE = 1e-11  # log probabilities closer than this differ only by rounding


class _Options(NamedTuple):
    """A word's best cut, and its best cut without each longer piece of that one."""

    best: Segmentation
    without: dict[int, Segmentation]


class Cutter:
    """The words of a corpus, cut into the pieces that are left."""

    def __init__(self, words: Mapping[str, int], pieces: Sequence[str], counts: Sequence[int]):
        self.total = sum(counts)
        self.removable = {id: None for id, piece in enumerate(pieces) if len(piece) > 1}  # in order
        self._counts, self._logs = counts, [log(count) for count in counts]
        self._weights = list(words.values())
        ids, lengths = {piece: id for id, piece in enumerate(pieces)}, sorted({*map(len, pieces)})
        self._lattices = [_lattice(word, ids, lengths) for word in words]
        self._holders: defaultdict[int, set[int]] = defaultdict(set)  # the words that hold a piece
        for word, lattice in enumerate(self._lattices):
            for _, _, id in lattice:
                self._holders[id].add(word)
        self._options = [_Options((), {})] * len(words)
        # For each piece, the words that use it: how many more pieces each would need without it,
        # and how the sum of the logarithms of its counts would change, both times its weight.
        self._detours: defaultdict[int, dict[int, tuple[int, float]]] = defaultdict(dict)
        self._unsettled: set[int] = set()
        self._horizon = _HORIZON * self.total
        self._sums = [0.0] * len(words)  # of the logarithms of each word's counts, times its weight
        self.length = 0  # of the corpus, in pieces
        for word in range(len(words)):
            self._cut_again(word)

    def cut(self, word: int) -> Segmentation:
        """Return the best cut of a word, given by its place in the corpus."""
        return self._options[word].best

    def loss(self) -> float:
        """Return minus the log probability of the corpus."""
        return self.length * log(self.total) - fsum(self._sums) if self.length else 0.0

    def costs(self) -> dict[int, float]:
        """Say how much the loss would rise without each piece, the others staying as they are."""
        costs, toll = dict.fromkeys(self.removable, 0.0), log(self.total or 1)
        for id, detours in self._detours.items():
            if detours:
                cost = sum([more * toll - gain for more, gain in detours.values()])
                costs[id] = max(0.0, round(cost, 9))  # rounded so that equal costs tie
        return costs

    def detours(self, id: int) -> dict[int, Segmentation]:
        """Find the words whose best cuts have this piece, and their best cuts without it."""
        return {word: self._options[word].without[id] for word in sorted(self._detours.get(id, ()))}

    def remove(self, id: int) -> dict[int, Segmentation]:
        """Remove a piece, and return the new cut of each word that is now cut differently."""
        del self.removable[id]
        self.total -= self._counts[id]
        stale = set(self._unsettled)
        for word in self._holders.pop(id, ()):
            self._lattices[word] = [edge for edge in self._lattices[word] if edge[2] != id]
            best, without = self._options[word]
            if id in best or any(id in cut for cut in without.values()):
                stale.add(word)
        if self.total < self._horizon:
            self._unsettled.clear()
            self._horizon, stale = _HORIZON * self.total, set(range(len(self._options)))
        return {word: self.cut(word) for word in sorted(stale) if self._cut_again(word)}

    def _cut_again(self, word: int) -> bool:
        """Bring one word up to date, and say whether its best cut has changed."""
        old, new = self._options[word], self._options_at(word, self.total)
        if new == old and word in self._unsettled:
            return False
        is_settled = new == self._options_at(word, self._horizon)
        (self._unsettled.discard if is_settled else self._unsettled.add)(word)
        self._options[word], weight = new, self._weights[word]
        own = self._log_product(new.best)
        self._sums[word] = weight * own
        self.length += weight * (len(new.best) - len(old.best))
        for id in old.without:
            del self._detours[id][word]
        for id, cut in new.without.items():
            more, gain = len(cut) - len(new.best), self._log_product(cut) - own
            self._detours[id][word] = weight * more, (weight * gain if abs(gain) > _TIE else 0.0)
        return new.best != old.best

    def _log_product(self, cut: Segmentation) -> float:
        return fsum([self._logs[id] for id in cut])

    def _options_at(self, word: int, total: float) -> _Options:
        lattice, toll = self._lattices[word], log(total)
        best = self._viterbi(lattice, toll, None)
        longer = [id for id in dict.fromkeys(best) if id in self.removable]
        return _Options(best, {id: self._viterbi(lattice, toll, id) for id in longer})

    def _viterbi(
        self, lattice: list[tuple[int, int, int]], toll: float, banned: int | None
    ) -> Segmentation:
        """Find the best cut. Of equal cuts, the one whose last piece is the longest wins."""
        size, logs = lattice[-1][1], self._logs
        best, last = [0.0] + [-inf] * size, [(0, 0)] * (size + 1)
        for start, end, id in lattice:
            score = best[start] + logs[id] - toll
            if score > best[end] + _TIE and id != banned:
                best[end], last[end] = score, (start, id)
        backwards = []
        while size:
            size, id = last[size]
            backwards.append(id)
        return tuple(reversed(backwards))


def _lattice(word: str, ids: Mapping[str, int], lengths: list[int]) -> list[tuple[int, int, int]]:
    """List the pieces that fit in a word, from left to right, each as its start, end and id.

    >>> _lattice("ab", {"a": 0, "b": 1, "ab": 2}, [1, 2])
    [(0, 1, 0), (0, 2, 2), (1, 2, 1)]
    """
    spans = ((start, start + length) for start in range(len(word)) for length in lengths)
    return [(a, b, ids[word[a:b]]) for a, b in spans if b <= len(word) and word[a:b] in ids]
