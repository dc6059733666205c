"""A stretch of text, ready to be drawn as tokens at any step.

It is a row of cells, one for each byte and one for each end-of-word marker. `gaps` has the step
that closes the gap before each cell: 0 if it is always closed, OPEN if never. The browser draws
what lies between the open gaps. A step that does more than join tokens is written as a `Recut`.
"""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, chain, compress, repeat, takewhile
from typing import NamedTuple

from bpe import limits
from bpe.display import labels
from bpe.display.legend import Json, Legend
from bpe.engine.models.alphabet import DROPPED
from bpe.engine.pipeline.text import Layout, Piece, bytes_of, text_of
from bpe.engine.record import NEVER, Record

OPEN = -1
MARKER = 256  # in place of a byte
_WHOLE_PIECE = 200  # a piece up to this many bytes is never cut by a page
_MOST_BYTES = 60_000  # on a page of finished tokens; beyond it, long tokens are clipped


class Drawn(NamedTuple):
    """A token of a finished encoding, with the text that it covers."""

    id: int
    data: bytes  # as the text has it: an unknown token shows what it stands for
    starts_chunk: bool = False


class Recut(NamedTuple):
    """A token that replaces whatever covered its cells, from some step on.

    The recuts of one step must cover whole tokens. `start` and `end` count the chunk's cells.
    """

    step: int
    start: int
    end: int
    id: int


@dataclass
class _Cells:
    """The cells of a stretch, while they are being collected."""

    values: list[int] = field(default_factory=list)
    gaps: list[int] = field(default_factory=list)
    ids: list[int] = field(default_factory=list)  # of the symbol that starts at each cell, or 0
    chunks: list[int] = field(default_factory=list)  # the cells at which chunks start
    clipped: list[int] = field(default_factory=list)  # and those of tokens that are cut short
    recuts: list[Recut] = field(default_factory=list)
    # If a page ends within a chunk, the steps at which its outer tokens take in cells beyond it.
    grows_left: list[int] = field(default_factory=list)
    grows_right: list[int] = field(default_factory=list)

    def add(self, id: int, data: bytes, ends_word: bool, gap: int) -> None:
        """Add a token's cells. `gap` is the step that joins it to the token before."""
        inner = len(data) + ends_word - 1
        self.values += [*data, MARKER] if ends_word else data
        self.gaps += [gap] + [0] * inner
        self.ids += [id] + [0] * inner

    def add_recuts(self, recuts: Iterable[Recut], skipped: int) -> None:
        """Add the recuts of the latest chunk, whose `skipped` first cells are on earlier pages."""
        low, high = self.chunks[-1], len(self.values)
        for step, start, end, id in recuts:
            start, end = max(low, low + start - skipped), min(high, low + end - skipped)
            if start < end:
                self.recuts.append(Recut(step, start, end, id))

    def json(self, legend: Legend, made: Sequence[int] = ()) -> Json:
        """Write the cells for the browser, and note their tokens and letters in the legend.

        `made` has the token that each step makes, for as many steps as will be drawn.
        """
        text = text_of(bytes([0xFF if v == MARKER else v for v in self.values]))
        closing = {*self.gaps, *self.grows_left, *self.grows_right}
        steps = [step for step in closing if 0 < step <= len(made)]
        legend.characters.update(text)
        legend.ids.update(compress(self.ids, self.gaps))
        legend.ids.update(made[step - 1] for step in steps)
        legend.ids.update(recut.id for recut in self.recuts)
        return {
            "bytes": self.values,
            "letters": letters_of(text),
            "gaps": self.gaps,
            "ids": self.ids,
            "chunks": self.chunks,
            "clipped": self.clipped,
            "made": {step: made[step - 1] for step in steps},
            "growsLeft": self.grows_left,
            "growsRight": self.grows_right,
            "recuts": [recut._asdict() for recut in sorted(self.recuts)],
        }


def letters_of(text: str) -> list[str]:
    """List the character that starts at each byte of a text, or "" where none does.

    >>> letters_of(text_of("né".encode() + b"\\xff"))
    ['n', 'é', '', '']
    """
    cells = {c: [c] + [""] * (len(c.encode()) - 1) for c in set(text) if not labels.is_byte(c)}
    return list(chain.from_iterable(map(cells.get, text, repeat([""]))))


def finished(tokens: Sequence[Drawn], legend: Legend) -> Json:
    """Make a stretch of tokens that do not change."""
    cells, ends = _Cells(), legend.tokenizer.model.word_ends
    too_long = sum(len(token.data) for token in tokens) > _MOST_BYTES
    longest = max(16, _MOST_BYTES // len(tokens)) if too_long else _MOST_BYTES
    for id, data, starts_chunk in tokens:
        if starts_chunk or not cells.chunks:
            cells.chunks.append(len(cells.values))
        if len(data) > longest:
            cells.clipped.append(len(cells.values))
        cells.add(id, data[:longest], id in ends or not data, OPEN)
    return cells.json(legend)


def token_starts(stretch: Json) -> list[int]:
    """List the cell at which each token of a finished stretch starts, and then its end."""
    return [*(cell for cell, gap in enumerate(stretch["gaps"]) if gap), len(stretch["gaps"])]


def running_total(sizes: Iterable[int], layout: Layout) -> Sequence[int]:
    """Add up the sizes of the pieces before each piece of a text, given those of distinct ones."""
    return array("q", accumulate(map(list(sizes).__getitem__, layout.order), initial=0))


@dataclass(frozen=True, eq=False)
class Pages:
    """A recorded text, divided into pages that are small enough to draw."""

    layout: Layout
    record: Record
    weights: Sequence[int] = ()  # of each piece, if the text is a table of word counts
    recuts: Mapping[str, Sequence[Recut]] = field(default_factory=dict)  # by chunk

    @cached_property
    def _starts(self) -> list[tuple[int, int]]:
        """For each page and then the end: a piece of the text, and how many bytes into it."""
        order, size = self.layout.order, limits.TOKENS_DRAWN
        parts = [bytes_of(p if isinstance(p, str) else p.text) for p in self.layout.parts]
        offsets, starts = running_total(map(len, parts), self.layout), [(0, 0)]
        # A remainder of under a fifth of a page stays on the page before it.
        for byte in range(size, offsets[-1] - size // 5, size):
            position = bisect_right(offsets, byte) - 1
            data = parts[order[position]]
            inside = byte - offsets[position] if len(data) > _WHOLE_PIECE else 0
            while inside and data[inside] & 0xC0 == 0x80:  # not within a character
                inside -= 1
            starts.append((position, inside))
        return [*starts, (len(order), 0)]

    def __len__(self) -> int:
        return len(self._starts) - 1

    def page_of(self, step: int) -> int:
        """Find the first page on which a step acts, counting steps from 1. If none, give 0."""
        record, recuts = self.record, self.recuts
        places = ((text, one.start) for text in recuts for one in recuts[text] if one.step == step)
        chunk, byte = next(places, (None, 0))
        if chunk is None and step in record.gaps:
            place = record.gaps.index(step)
            index = bisect_right(record.starts, place) - 1
            chunk = record.chunks[index]
            byte = sum(record.alphabet.widths(chunk)[: place - record.starts[index]]) - 1
        if chunk is None:
            return 0
        position = self.layout.order.index(self.layout.parts.index(chunk))
        return bisect_right(self._starts, (position, byte)) - 1

    def stretch(self, page: int, legend: Legend, until: int) -> Json:
        """Make the stretch of a page, to be drawn up to a step. Note its tokens in the legend."""
        (first, skip), (last, stop) = self._starts[page : page + 2]
        cells = _Cells()
        shown = self.layout.order[first : last + 1 if stop else last]
        for position, index in enumerate(shown, first):
            piece = self.layout.piece(index)
            start = skip if position == first else 0
            end = stop if position == last else None
            cells.chunks.append(len(cells.values))
            if piece.role == "chunk":
                self._add_chunk(cells, piece, start, end, legend)
                if piece.text in self.recuts:
                    cells.add_recuts(self.recuts[piece.text], start)
            else:
                id = DROPPED if piece.role == "dropped" else piece.id
                cells.add(id, piece.data[start:end], False, OPEN)
        weights = [self.weights[index] for index in shown] if self.weights else None
        return cells.json(legend, self.record.made[:until]) | {"weights": weights, "until": until}

    def _add_chunk(
        self, cells: _Cells, piece: Piece, start: int, end: int | None, legend: Legend
    ) -> None:
        """Add the bytes of a chunk from `start` up to `end`."""
        record, data = self.record, piece.data
        place, after = record.span(piece.text)
        if after - place == len(data) and not (start or end or record.alphabet.marker):
            cells.values += data  # the usual case: a whole chunk, with a symbol for each byte
            cells.ids += record.symbols[place:after]
            cells.gaps += [OPEN if gap == NEVER else gap for gap in record.gaps[place:after]]
            return
        byte = [0, *accumulate(record.alphabet.widths(piece.text))]
        low = bisect_right(byte, start) - 1
        high = after - place if end is None else bisect_left(byte, end)
        for n in range(low, high):
            id, gap = record.symbols[place + n], record.gaps[place + n]
            spelling = data[max(byte[n], start) : min(byte[n + 1], end or len(data))]
            ends_word = id in legend.tokenizer.model.word_ends
            cells.add(id, spelling, ends_word, OPEN if gap == NEVER or n == low else gap)
        if low:
            cells.grows_left = _growth(record.gaps[place : place + low + 1][::-1])
        cells.grows_right = _growth(record.gaps[place + high : after])


def _growth(gaps: Sequence[int]) -> list[int]:
    """List the steps at which a token reaches further along these gaps."""
    closing = takewhile(lambda step: step != NEVER, gaps)
    return sorted(set(accumulate(closing, max)))
