"""The steps of `bpe/reference.py`, taken without counting everything again.

The distinct chunks lie end to end as in `record.py`, each weighted by how often it occurs. A
token sits at the place of its first symbol, so the next token is its length further on, and
`previous` leads back. Each pair has a count and a list of the places where it has stood. A merge
visits those places alone, and moves counts only among their neighbours. Lists are never tidied:
a place is checked when it is used.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise

from bpe import limits
from bpe.engine.models.alphabet import Alphabet
from bpe.engine.record import EDGE, NEVER, Pair, Record, end_to_end
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training.corpus import ChunkCounts
from bpe.engine.training.extending import token_alphabet
from bpe.engine.training.ranking import TIE_RULES, Ranking, TieKey
from bpe.engine.training.settings import Settings, find_pick
from bpe.engine.training.trace import Log, Step, StopReason, Trace
from bpe.engine.work import Progress, silent

GONE = -3  # a symbol that has become part of the token on its left

# A pair that a merge broke, the pair that it made, and the places where one became the other.
Move = tuple[Pair, Pair, "array[int]"]

# Makes an empty array of places. With lists in their stead, training takes half as long again.
_no_places = array("i").__copy__


class Text:
    """The corpus as it now stands, with its pairs counted and ranked."""

    def __init__(
        self, symbols: list[int], weights: list[int], tokens: list[bytes], tie_key: TieKey
    ) -> None:
        self.symbols, self.weights, self.tokens = symbols, weights, tokens
        self.lengths = [1] * len(tokens)  # in symbols
        self.previous = array("i", range(-1, len(symbols) - 1))  # place -1 is the last EDGE
        self.gaps = array("i", [NEVER]) * len(symbols)
        places: defaultdict[Pair, array[int]] = defaultdict(_no_places)
        for place, pair in enumerate(pairwise(symbols)):
            places[pair].append(place)
        self.places = {pair: found for pair, found in places.items() if EDGE not in pair}
        weight = weights.__getitem__
        self.counts = {pair: sum(map(weight, found)) for pair, found in self.places.items()}
        self.ranking = Ranking(self.counts, self.keyed(tie_key))
        self.moves: list[Move] = []  # those of the latest merge

    @staticmethod
    def of(chunks: Mapping[str, int], alphabet: Alphabet, tie_key: TieKey) -> "Text":
        """Spell some counted chunks in an alphabet, ready for the first merge."""
        symbols, starts = end_to_end(map(alphabet.symbols, chunks))
        weights, _ = weigh(ChunkCounts(Counter(chunks)), starts)
        tokens = [token for _, token in sorted(alphabet.tokens().items())]
        return Text(symbols, weights, tokens, tie_key)

    def keyed(self, tie_key: TieKey) -> Callable[[Pair], object]:
        """Make the function that gives a pair's tie key.

        It holds no `self`, because a cycle would keep the whole corpus in memory for long.
        """
        symbols, lengths, tokens, places_of = self.symbols, self.lengths, self.tokens, self.places

        def key(pair: Pair) -> object:
            (left, right), places = pair, places_of[pair]
            length, stale = lengths[left], 0
            # Skip the places where the pair no longer stands, to find its first occurrence.
            while symbols[places[stale]] != left or symbols[places[stale] + length] != right:
                stale += 1
            del places[:stale]
            return tie_key(pair, places[0], tokens)

        return key

    # WordPiece chooses its pairs in another way, by replacing the next five methods.

    def leaders(self) -> list[int]:
        """List the best few pairs, as `Ranking.leaders` does. It is called once for each step."""
        return self.ranking.leaders()

    def tied(self) -> int:
        """Count the pairs that only the tie rule tells from the best."""
        return self.ranking.tied()

    def __contains__(self, pair: object) -> bool:
        """Say whether a pair can be merged now."""
        return pair in self.counts

    def joined(self, pair: Pair) -> bytes:
        """Spell the token that a pair makes."""
        return self.tokens[pair[0]] + self.tokens[pair[1]]

    def finished(self, trace: Trace) -> Trace:
        """Add to the trace anything more that this kind of text has kept."""
        return trace

    def merge(self, pair: Pair, step: int, id: int | None = None) -> tuple[list[int], int]:
        """Merge a pair. Return the places where it stood, and how many were replaced.

        The new token gets the next id, unless it is given one.
        """
        symbols, previous, gaps, weights = self.symbols, self.previous, self.gaps, self.weights
        (left, right), new = pair, len(self.tokens) if id is None else id
        middle = self.lengths[left]
        length = middle + self.lengths[right]
        self.tokens[new : new + 1] = [self.joined(pair)]  # usually at the end
        self.lengths[new : new + 1] = [length]
        found = [
            p for p in self.places[pair] if symbols[p] == left and symbols[p + middle] == right
        ]

        before: defaultdict[int, array[int]] = defaultdict(_no_places)
        after: defaultdict[int, array[int]] = defaultdict(_no_places)
        replaced = 0
        for place in found:
            if symbols[place] == GONE:  # in "aaa", the first pair took half of the second
                continue
            symbols[place], symbols[place + middle] = new, GONE
            gaps[place + middle] = step
            previous[place + length] = place
            replaced += weights[place]
            neighbour = previous[place]
            before[symbols[neighbour]].append(neighbour)
            after[symbols[place + length]].append(place)

        # Right-hand neighbours go first: in "abab", the second merge takes the pair (ab, a)
        # that the first has just made.
        moves = [((right, n), (new, n), places) for n, places in after.items() if n != EDGE]
        moves += [((n, left), (n, new), places) for n, places in before.items() if n != EDGE]
        self.moves = moves
        self._recount(pair, moves)
        return found, replaced

    def _recount(self, merged: Pair, moves: list[Move]) -> None:
        """Move counts from the pairs that a merge broke to those that it made."""
        counts, places, weights, floor = self.counts, self.places, self.weights, self.ranking.floor
        changed = {merged}
        for old, new, found in moves:
            moved = weights[found[0]] if len(found) == 1 else sum(map(weights.__getitem__, found))
            counts[new], places[new] = moved, found
            changed.add(new)
            count = counts[old]
            if count >= floor:
                changed.add(old)
            if count > moved:
                counts[old] = count - moved
            else:
                del counts[old], places[old]
        del counts[merged], places[merged]
        self.ranking.file(changed)


def _start(
    chunks: Sequence[str], settings: Settings
) -> tuple[Alphabet, list[bytes], Iterable[list[int]]]:
    """Give the alphabet, its tokens by id, and each chunk's symbols.

    With a base, the symbols are its tokens, and any gap among its ids is an empty token.
    """
    if (base := settings.base) is not None:
        tokens = [base.vocabulary.get(id, b"") for id in range(max(base.vocabulary) + 1)]
        return token_alphabet(base), tokens, base.model.encode_many(chunks)
    alphabet = settings.alphabet_for(chunks)
    tokens = [token for _, token in sorted(alphabet.tokens().items())]
    return alphabet, tokens, map(alphabet.symbols, chunks)


def _new_id(pair: Pair, tokens: Sequence[bytes], base: Tokenizer | None) -> int:
    """Choose the id of a merge's token: the next one, unless the base has that token already."""
    if base is not None:
        old = base.ordinary_ids.get(tokens[pair[0]] + tokens[pair[1]])
        # Where the text itself spells the end-of-word marker, two tokens only look alike.
        if old is not None and not base.alphabet.marker:
            return old
    return len(tokens)


def train(
    corpus: ChunkCounts,
    settings: Settings,
    progress: Progress = silent,
    limit: limits.Limits = limits.LIBRARY,
    kind: type[Text] = Text,
) -> Trace:
    """Learn merges from a counted corpus, and record every step."""
    # Lay the distinct chunks end to end. Each symbol weighs as much as its chunk occurs.
    chunks, base = tuple(corpus.chunks), settings.base
    alphabet, tokens, spelled = _start(chunks, settings)
    wanted = settings.merges_wanted(len(tokens if base is None else base), limit)
    symbols, starts = end_to_end(spelled)
    weights, length = weigh(corpus, starts)
    first_symbols, first_length, first_id = array("i", symbols), length, len(tokens)
    if base is not None and base.unknown_id is not None:  # it spells nothing, so it never merges
        symbols = [EDGE if symbol == base.unknown_id else symbol for symbol in symbols]
    text = kind(symbols, weights, tokens, TIE_RULES[settings.ties].key)

    # Take the steps. The best few pairs, and the places of each merge, are kept for the player.
    steps: list[Step] = []
    best = text.leaders()
    leaders, places, place_ends = array("Q", best), array("i"), array("i", [0])
    room = limits.VOCABULARY_BYTES - len(b"".join(tokens) + "".join(settings.reserved).encode())
    reason = StopReason.REACHED
    while (len(steps) if settings.vocab_size is None else len(tokens) - first_id) < wanted:
        if len(steps) % 64 == 0:
            progress(len(steps), wanted)
        picked = find_pick(settings, len(steps), tokens, text)
        best_left, best_right, best_count = best[:3]
        if not picked and best_count < settings.min_count:
            reason = StopReason.MIN_COUNT if best_count else StopReason.NO_PAIRS
            break
        pair = picked or (best_left, best_right)
        left, right = tokens[pair[0]], tokens[pair[1]]
        room -= len(text.joined(pair))
        if room < 0:
            reason = StopReason.VOCABULARY_FULL
            break
        count, tied, id = text.counts[pair], text.tied(), _new_id(pair, tokens, base)
        found, replaced = text.merge(pair, len(steps) + 1, id)
        length -= replaced
        steps.append(Step(left, right, *pair, id, count, replaced, tied, length, bool(picked)))
        best = text.leaders()
        leaders.fromlist(best)
        places.extend(found)
        place_ends.append(len(places))
    progress(len(steps), wanted)

    made = [step.id for step in steps]
    log = Log(
        settings=settings,
        record=Record(alphabet, chunks, starts, first_symbols, text.gaps, made),
        tokens=tuple(tokens),
        first_id=first_id,
        weights=tuple(corpus.chunks.values()),
        lengths=(first_length, *(step.corpus_tokens for step in steps)),
        leaders=leaders,
        places=places,
        place_ends=place_ends,
    )
    return text.finished(Trace(tuple(steps), reason, corpus.size, log))


def weigh(corpus: ChunkCounts, starts: Sequence[int]) -> tuple[list[int], int]:
    """Give each place the count of its chunk. Also return the corpus's length in tokens."""
    weights: list[int] = []
    length = corpus.specials
    for (start, end), weight in zip(pairwise(starts), corpus.chunks.values(), strict=True):
        weights += [weight] * (end - start)
        length += weight * (end - start - 1)
    return weights, length
