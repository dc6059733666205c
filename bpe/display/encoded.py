"""A text under one tokenizer, as *items*: its tokens, and what was dropped between them."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from bpe.display.legend import Legend, Origin, usual_origin
from bpe.display.stretch import Drawn, Pages
from bpe.engine.alphabet import DROPPED
from bpe.engine.cutter import Piece
from bpe.engine.explanation import Explanation, Span
from bpe.engine.tokenizer import Tokenizer


@dataclass(frozen=True, eq=False)
class Encoded:
    tokenizer: Tokenizer
    explanation: Explanation
    name: str = field(default_factory=lambda: secrets.token_hex(8))  # tells encodings apart

    @cached_property
    def pages(self) -> Pages:
        return Pages(self.explanation.layout, self.explanation.record)

    @cached_property
    def _spans(self) -> list[list[Span]]:
        """The items of each distinct piece. Most pieces drop nothing, and need no work here."""
        explanation = self.explanation
        pieces, drops = explanation.layout.pieces(), DROPPED in explanation.record.symbols
        return [
            spans if piece.role == "chunk" and not drops else _with_dropped(piece, spans)
            for piece, spans in zip(pieces, explanation.piece_spans, strict=True)
        ]

    @cached_property
    def _firsts(self) -> NDArray[np.int64]:
        sizes = np.array(list(map(len, self._spans)), np.int64)
        order = np.asarray(self.explanation.layout.order, np.intp)
        return np.concatenate([[0], np.cumsum(sizes[order])])

    def __len__(self) -> int:
        return int(self._firsts[-1])

    def items(self, start: int, end: int) -> list[Drawn]:
        layout, items = self.explanation.layout, list[Drawn]()
        position = int(np.searchsorted(self._firsts, start, "right")) - 1
        skip = start - int(self._firsts[position])
        for index in layout.order[position : position + end - start]:
            data, wanted = layout.piece(index).text.encode(), end - start - len(items)
            spans = enumerate(self._spans[index][skip : skip + wanted], skip)
            items += [Drawn(id, data[a:b], n == 0) for n, (id, a, b) in spans]
            skip = 0
            if len(items) == end - start:
                break
        return items

    def selection(self, places: Sequence[int]) -> tuple[int, ...]:
        """The first and last item selected. With none, an early token worth a look."""
        if len(places) == 2 and places[0] <= places[1] < len(self):
            return tuple(places)
        early = self.items(0, 40)
        worth = [(id >= 0, len(data) > 1, not data.isascii(), len(data)) for id, data, _ in early]
        return (worth.index(max(worth)),) * 2 if worth else ()

    def legend(self) -> Legend:
        """A legend that takes each token's parents from the merge that made it in this text."""
        events = {event.id: event for event in self.explanation.events}

        def origin(id: int) -> Origin | None:
            event = events.get(id)
            if event is None or event.left_id is None or event.right_id is None:
                return usual_origin(self.tokenizer, id)
            return event.left_id, event.right_id, f"The merge of rank {event.rank:,}"

        return Legend(self.tokenizer, origin)


def _with_dropped(piece: Piece, spans: list[Span]) -> list[Span]:
    size, done, filled = len(piece.text.encode()), 0, []
    for id, start, end in [(piece.id, 0, size)] if piece.role == "added" else spans:
        filled += [(DROPPED, done, start)] * (start > done) + [(id, start, end)]
        done = end
    return filled + [(DROPPED, done, size)] * (size > done)
