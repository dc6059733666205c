"""The record of one encoding, in the same form as that of a training run.

A gap holds the number of an event, not a rank: in a loaded file, a merge of low rank can become
possible only after one of high rank.
"""

from array import array
from bisect import bisect_left, bisect_right, insort
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import accumulate, chain, groupby, pairwise

from bpe.engine.alphabet import DROPPED, Alphabet
from bpe.engine.cutter import Layout, Piece
from bpe.engine.merging import FindMerge, Join, merge_all
from bpe.engine.normalising import nfc_with_sources
from bpe.engine.record import EDGE, NEVER, Record, end_to_end

CANDIDATES = 10  # kept for each event

Candidate = tuple[int, int, int]  # rank, left id, right id
Span = tuple[int, int, int]  # a token's id, and its first byte and end


@dataclass(frozen=True)
class Event:
    """One merge, wherever in the text it applies next, or the look-up of a whole chunk."""

    id: int  # of the token made
    token: bytes
    rank: int | None  # None for a look-up, and then the pair's ids are None too
    left_id: int | None
    right_id: int | None
    replaced: int  # places in the text
    text_tokens: int  # the length of the text after this event
    candidates: tuple[Candidate, ...]  # the pairs that could merge, lowest rank first


@dataclass(frozen=True, eq=False)
class Explanation:
    """How a text was encoded. Public: `text`, `events`, `ids` and `offsets`."""

    text: str = field(repr=False)
    events: tuple[Event, ...] = field(repr=False)
    layout: Layout = field(repr=False)
    record: Record = field(repr=False)
    first_length: int

    @cached_property
    def ids(self) -> list[int]:
        """What `encode` returns."""
        ids = [[id for id, _, _ in spans] for spans in self.piece_spans]
        return list(chain.from_iterable(map(ids.__getitem__, self.layout.order)))

    @cached_property
    def offsets(self) -> list[tuple[int, int]]:
        """For each token, where it starts and ends among the UTF-8 bytes of the text as given."""
        seen = "".join(piece.text for piece in self.layout if piece.role != "added")
        data, source = self.text.encode(), None
        if seen.replace(" ", "") != self.text.replace(" ", ""):
            data, source = nfc_with_sources(self.text)
        offsets, done, pieces = [], 0, self.layout.pieces()
        for index in self.layout.order:
            piece, start = pieces[index], done
            if piece.text.startswith(" ") and data[done : done + 1] != b" ":
                start -= 1  # the tokenizer put this space in
            offsets += [(max(start + a, done), start + b) for _, a, b in self.piece_spans[index]]
            done = start + (0 if piece.role == "added" else len(piece.text.encode()))
        if source is None:
            return offsets
        return [(source[min(a, len(data))], source[min(b, len(data))]) for a, b in offsets]

    @cached_property
    def piece_spans(self) -> list[list[Span]]:
        """The final tokens of each distinct piece, with their bytes counted from its start."""
        return [self._spans(piece) for piece in self.layout.pieces()]

    def _spans(self, piece: Piece) -> list[Span]:
        if piece.role != "chunk":
            size = len(piece.text.encode()) if piece.role == "special" else 0
            return [] if piece.role == "dropped" else [(piece.id, 0, size)]
        start, end = self.record.span(piece.text)
        tokens = self.record.tokens(len(self.events), start, end)
        byte = [0, *accumulate(self.record.alphabet.widths(piece.text))]
        return [
            (tokens[a], byte[a - start], byte[b - start])
            for a, b in pairwise([*tokens, end])
            if tokens[a] != DROPPED
        ]


def explain(
    text: str,
    layout: Layout,
    alphabet: Alphabet,
    find: FindMerge,
    look_up: Callable[[str], int | None],
    tokens: Mapping[int, bytes],
    replay: bool,
) -> Explanation:
    """Without `replay`, look-ups stand for the merges they skip, and no candidates are kept."""
    find = cache(find)
    weights: Counter[str] = Counter()
    length = 0
    for index, times in Counter(layout.order).items():
        piece = layout.piece(index)
        if piece.role == "chunk":
            weights[piece.text] += times
        elif piece.role != "dropped":
            length += times
    symbols, starts = end_to_end(weights, alphabet)
    gaps, weight_of = array("i", [NEVER]) * len(symbols), list(weights.values())

    # A replay shows a look-up only where merging would not have reached the same token.
    looked_up: list[tuple[int, int, int]] = []
    places: list[int] = []  # of the symbols left to merge
    for (start, end), (chunk, weight) in zip(pairwise(starts), weights.items(), strict=True):
        kept = [place for place in range(start, end) if symbols[place] != DROPPED]
        length += weight * (len(kept) - 1)
        whole = look_up(chunk)
        rest = [symbols[place] for place in kept[:-1]]
        if whole is None or rest == [whole] or (replay and merge_all(rest, find) == [whole]):
            places += kept
        else:
            looked_up.append((whole, weight, len(kept) - 2))
            gaps[start + 1 : end - 1] = array("i", [len(looked_up)]) * (end - start - 2)

    events: list[Event] = []
    first_length = length
    for id, weight, saved in looked_up:
        length -= weight * saved
        events.append(Event(id, tokens[id], None, None, None, weight, length, ()))
    merges = _merges([symbols[place] for place in places], find, replay)
    for (rank, left, right, id), candidates, closed in merges:
        replaced = 0
        for middle in closed:
            for place in range(places[middle - 1] + 1, places[middle] + 1):  # with dropped bytes
                gaps[place] = len(events) + 1
            replaced += weight_of[bisect_right(starts, places[middle]) - 1]
        length -= replaced
        events.append(Event(id, tokens[id], rank, left, right, replaced, length, candidates))

    made = [event.id for event in events]
    record = Record(alphabet, tuple(weights), starts, array("i", symbols), gaps, made)
    return Explanation(text, tuple(events), layout, record, first_length)


def _merges(
    symbols: list[int], find: FindMerge, with_candidates: bool
) -> Iterator[tuple[tuple[int, int, int, int], tuple[Candidate, ...], list[int]]]:
    """Yield each run of one merge, the candidates that it beat, and the gaps that it closes."""
    joins: list[Join] = []
    merge_all(symbols, find, joins)
    tokens = [*symbols, EDGE]
    following, previous = list(range(1, len(tokens) + 1)), list(range(-1, len(tokens)))
    tally: Counter[Candidate] = Counter()
    ranked: list[Candidate] = []

    def note(place: int, change: int) -> None:
        if not with_candidates or tokens[place] == EDGE:
            return
        pair = tokens[place], tokens[following[place]]
        if found := find(pair):
            candidate = (found[0], *pair)
            tally[candidate] += change
            if not tally[candidate]:
                del ranked[bisect_left(ranked, candidate)]
            elif tally[candidate] == change:
                insort(ranked, candidate)

    for place in range(len(symbols)):
        note(place, 1)
    for merge, run in groupby(joins, key=lambda join: (join[0], join[2], join[3], join[4])):
        candidates, closed = tuple(ranked[:CANDIDATES]), []
        for _, place, _, _, new in run:
            before, middle = previous[place], following[place]
            for affected in (before, place, middle):
                note(affected, -1)
            tokens[place], following[place] = new, following[middle]
            previous[following[place]] = place
            note(before, 1)
            note(place, 1)
            closed.append(middle)
        yield merge, candidates, closed
