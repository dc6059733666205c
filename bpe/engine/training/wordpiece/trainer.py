"""The steps of `reference.py`, taken without scoring everything again.

The words lie end to end as in `record.py`, and each pair has the set of places where it stands.
A merge changes the counts of the pairs beside those places. It also makes its own two tokens
rarer, which raises the score of every pair that holds either. Only those pairs are ranked anew.
"""

from array import array
from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Collection
from typing import Any

from bpe import limits
from bpe.engine.models.alphabet import Alphabet, Letter
from bpe.engine.record import EDGE, NEVER, Pair, Record, end_to_end
from bpe.engine.training.corpus import ChunkCounts
from bpe.engine.training.ranking import LEADERS, TIE_RULES, TieKey
from bpe.engine.training.settings import find_pick
from bpe.engine.training.trace import StopReason
from bpe.engine.training.trainer import weigh
from bpe.engine.training.wordpiece.trace import (
    PREFIX,
    Scored,
    ScoredLog,
    ScoredStep,
    WordPieceSettings,
    WordPieceTrace,
    may_merge,
)
from bpe.engine.work import Progress, silent

Entry = tuple[int, Any, Pair]  # what pairs are ranked by, the tie key, the pair


class _Order:
    """Pairs, kept sorted while their entries change."""

    def __init__(self) -> None:
        self._sorted: list[Entry] = []  # best last
        self._entries: dict[Pair, Entry] = {}

    def put(self, pair: Pair, entry: Entry | None) -> None:
        """Give a pair a new entry, or with None take it out."""
        if pair in self._entries:
            del self._sorted[bisect_left(self._sorted, self._entries.pop(pair))]
        if entry:
            self._entries[pair] = entry
            insort(self._sorted, entry)

    def best(self, most: int) -> list[Pair]:
        """List the best pairs, best first."""
        return [pair for _, _, pair in self._sorted[: -most - 1 : -1]]

    def tied(self) -> int:
        """Count the pairs that only the tie rule tells from the best."""
        return len(self._sorted) - bisect_left(self._sorted, self._sorted[-1][:1])


class _Words:
    """The corpus as it now stands, with its pairs ranked by score and by count."""

    def __init__(
        self, symbols: list[int], weights: list[int], tokens: list[bytes], tie_key: TieKey
    ) -> None:
        self.symbols, self.weights, self.tokens, self.tie_key = symbols, weights, tokens, tie_key
        self.following = array("i", range(1, len(symbols) + 1))
        self.previous = array("i", range(-1, len(symbols) - 1))  # place -1 is the last EDGE
        self.gaps = array("i", [NEVER]) * len(symbols)
        self.token_counts: Counter[int] = Counter()
        self.pair_counts: Counter[Pair] = Counter()
        self.places: defaultdict[Pair, set[int]] = defaultdict(set)
        self.pairs_with: defaultdict[int, set[Pair]] = defaultdict(set)  # by token
        self.first_place: dict[Pair, int] = {}
        self.by_score, self.by_count = _Order(), _Order()
        # Two unequal scores differ by at least 1 / total⁴. Multiplied by that, and rounded down to
        # whole numbers, they keep their exact order, and compare far faster than fractions do.
        self.scale = sum(weights) ** 4
        self.recounted: set[Pair] = set()
        for place, symbol in enumerate(symbols):
            self.token_counts[symbol] += weights[place]
            self._count(place, 1)
        self._rank(())

    def scored(self, pair: Pair) -> Scored:
        """Gather the counts that make a pair's score."""
        left, right = pair
        counts = self.token_counts
        return Scored(left, right, self.pair_counts[pair], counts[left], counts[right])

    def merge(self, pair: Pair, step: int) -> tuple[list[int], int]:
        """Merge a pair. Return the places where it stood, and how many were replaced."""
        (left, right), new = pair, len(self.tokens)
        self.tokens.append(self.tokens[left] + self.tokens[right][len(PREFIX) :])
        found, replaced = sorted(self.places[pair]), 0
        for place in found:
            if place not in self.places[pair]:  # in "aaa", the first pair took half of the second
                continue
            before, middle = self.previous[place], self.following[place]
            for affected in (before, place, middle):
                self._count(affected, -1)
            self.symbols[place], self.gaps[middle] = new, step
            self.following[place] = self.following[middle]
            self.previous[self.following[place]] = place
            self._count(before, 1)
            self._count(place, 1)
            replaced += self.weights[place]
        self.token_counts.subtract({left: replaced})
        self.token_counts.subtract({right: replaced})
        self.token_counts[new] = replaced
        self._rank(pair)
        return found, replaced

    def _count(self, place: int, change: int) -> None:
        """Add the pair that starts at a place to the counts, or with -1 take it away."""
        left = self.symbols[place]
        right = EDGE if left == EDGE else self.symbols[self.following[place]]
        if right == EDGE or not may_merge(self.tokens[left], self.tokens[right]):
            return
        pair = left, right
        self.pair_counts[pair] += change * self.weights[place]
        self.places[pair] ^= {place}
        self.recounted.add(pair)

    def _rank(self, rarer: Collection[int]) -> None:
        """Rank the pairs whose counts have changed, and those that hold a token now rarer."""
        for pair in self.recounted:
            if self.places[pair]:
                self._note(pair)
            else:
                self._forget(pair)
        for pair in self.recounted.union(*(self.pairs_with[token] for token in rarer)):
            if count := self.pair_counts.get(pair):
                apart = self.token_counts[pair[0]] * self.token_counts[pair[1]]
                tie = self.tie_key(pair, self.first_place[pair], self.tokens)
                self.by_score.put(pair, (count * self.scale // apart, tie, pair))
        self.recounted.clear()

    def _note(self, pair: Pair) -> None:
        if self.first_place.get(pair) not in self.places[pair]:  # an old pair gains no places
            self.first_place[pair] = min(self.places[pair])
        tie = self.tie_key(pair, self.first_place[pair], self.tokens)
        self.by_count.put(pair, (self.pair_counts[pair], tie, pair))
        for token in pair:
            self.pairs_with[token].add(pair)

    def _forget(self, pair: Pair) -> None:
        del self.places[pair], self.pair_counts[pair]
        self.first_place.pop(pair, None)
        self.by_score.put(pair, None)
        self.by_count.put(pair, None)
        for token in pair:
            self.pairs_with[token].discard(pair)


def train(
    corpus: ChunkCounts,
    settings: WordPieceSettings,
    progress: Progress | None = None,
    limit: limits.Limits = limits.LIBRARY,
) -> WordPieceTrace:
    """Learn WordPiece merges from a counted corpus, and record every step."""
    progress, alphabet = progress or silent, _alphabet(corpus.chunks)
    tokens = [token for _, token in sorted(alphabet.tokens().items())]
    wanted = settings.merges_wanted(len(tokens), limit)
    symbols, starts = end_to_end(map(alphabet.symbols, corpus.chunks))
    weights, length = weigh(corpus, starts)
    first_id = len(tokens)
    words = _Words(list(symbols), weights, tokens, TIE_RULES[settings.ties].key)

    steps: list[ScoredStep] = []
    lengths = [length]
    leading: list[tuple[Scored, ...]] = []
    most_frequent: list[Scored | None] = []
    places, place_ends = array("i"), array("i", [0])
    room = limits.VOCABULARY_BYTES - len(b"".join(tokens) + "".join(settings.reserved).encode())
    reason = StopReason.REACHED
    for done in range(wanted + 1):
        known = {pair: pair for pair in leading[-1]} if leading else {}  # shared, to save memory
        now = map(words.scored, words.by_score.best(LEADERS))
        leading.append(tuple(known.get(pair, pair) for pair in now))
        most_frequent.append(next(map(words.scored, words.by_count.best(1)), None))
        if done % 64 == 0:
            progress(done, wanted)
        if done == wanted:
            break
        if picked := find_pick(settings, done, tokens, words.places):
            best = words.scored(picked)
        elif leading[-1]:
            best = leading[-1][0]
        else:
            reason = StopReason.NO_PAIRS
            break
        left, right = tokens[best.left], tokens[best.right]
        room -= len(left) + len(right) - len(PREFIX)
        if room < 0:
            reason = StopReason.VOCABULARY_FULL
            break
        tied = words.by_score.tied()
        found, replaced = words.merge(best.pair, done + 1)
        lengths.append(lengths[-1] - replaced)
        merge = left, right, *best.pair, first_id + done, best.together, replaced, tied, lengths[-1]
        counts = best.left_count, best.right_count
        steps.append(ScoredStep(*merge, bool(picked), best.score, *counts))
        places.extend(found)
        place_ends.append(len(places))
    progress(len(steps), wanted)

    made = range(first_id, len(tokens))
    log = ScoredLog(
        settings=settings,
        record=Record(
            alphabet, tuple(corpus.chunks), starts, array("i", symbols), words.gaps, made
        ),
        tokens=tuple(tokens),
        first_id=first_id,
        weights=tuple(corpus.chunks.values()),
        lengths=tuple(lengths),
        leaders=array("Q", (number for row in leading for number in _as_leaders(row))),
        places=places,
        place_ends=place_ends,
        leading_scored=tuple(leading),
        most_frequent=tuple(most_frequent),
    )
    return WordPieceTrace(tuple(steps), reason, corpus.size, log)


def _alphabet(words: Collection[str]) -> Alphabet:
    """Number the characters that continue a word, then those that start one.

    >>> list(_alphabet(["hug", "up"]).tokens().items())
    [(3, b'h'), (4, b'u'), (0, b'##g'), (1, b'##p'), (2, b'##u')]
    """
    inner = sorted({character for word in words for character in word[1:]})
    first = sorted({word[0] for word in words})
    inner_ids: dict[Letter, int] = {character: id for id, character in enumerate(inner)}
    ids: dict[Letter, int] = {character: id for id, character in enumerate(first, len(inner))}
    return Alphabet("characters", ids, prefix=PREFIX, inner_ids=inner_ids)


def _as_leaders(row: tuple[Scored, ...]) -> list[int]:
    """Write one step's best pairs as `Log.leaders` holds them."""
    numbers = [number for best in row for number in (*best.pair, best.together)]
    return numbers + [0] * (3 * LEADERS - len(numbers))
