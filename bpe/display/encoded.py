"""An encoded text, ready to draw. Its *items* are its tokens and any text dropped between them."""

import secrets
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from bpe.display.legend import Legend, Origin, merge_number, usual_origin
from bpe.display.stretch import Drawn, Pages, running_total
from bpe.engine.models.alphabet import DROPPED
from bpe.engine.pipeline.text import Layout, Piece
from bpe.engine.tokenizer import Explanation, Span, Tokenizer


@dataclass(frozen=True, eq=False)
class Encoded:
    """A tokenizer together with its explanation of one text. Its length counts its items."""

    tokenizer: Tokenizer
    explanation: Explanation
    name: str = field(default_factory=lambda: secrets.token_hex(8))  # tells encodings apart

    @cached_property
    def size(self) -> int:
        """The length of the text in UTF-8 bytes."""
        return len(self.explanation.text.encode())

    def ratio(self, tokens: int) -> float:
        """Return the compression ratio at a step where the text has so many tokens."""
        return self.size / tokens if tokens else 0.0

    @cached_property
    def layout(self) -> Layout:
        """The pieces to draw.

        Where ▁ or ## shows how words start, the spaces that are dropped between them are left out.
        """
        layout, tokenizer = self.explanation.layout, self.tokenizer
        return layout.without_dropped_spaces() if tokenizer.marks_words else layout

    @cached_property
    def pages(self) -> Pages:
        """The text in pages, for replaying the encoding."""
        return Pages(self.layout, self.explanation.record)

    @cached_property
    def _pieces(self) -> list[Piece]:
        return self.layout.pieces()

    @cached_property
    def _spans(self) -> list[list[Span]]:
        """The items of each distinct piece. Most pieces drop nothing, and need no work here."""
        explanation = self.explanation
        drops = DROPPED in explanation.record.symbols
        return [
            spans if piece.role == "chunk" and not drops else _with_dropped(piece, spans)
            for piece, spans in zip(self._pieces, explanation.piece_spans, strict=True)
        ]

    @cached_property
    def _firsts(self) -> Sequence[int]:
        """The number of items before each piece of the text, and then the total."""
        return running_total(map(len, self._spans), self.layout)

    def __len__(self) -> int:
        return self._firsts[-1]

    def items(self, start: int, end: int) -> list[Drawn]:
        """Return the items from `start` up to `end`."""
        position = bisect_right(self._firsts, start) - 1
        skip, items = start - self._firsts[position], list[Drawn]()
        for index in self.layout.order[position : position + end - start]:
            spans, wanted = self._spans[index], end - start - len(items)
            data = self._pieces[index].data
            for n, (id, a, b) in enumerate(spans[skip : skip + wanted], skip):
                items.append(Drawn(id, data[a:b], n == 0))
            skip = 0
            if len(items) == end - start:
                break
        return items

    def tokens_before(self, place: int) -> int:
        """Count the tokens before an item. Dropped text is an item, but no token."""
        position = bisect_right(self._firsts, place) - 1
        in_piece = self.items(self._firsts[position], place)
        before = running_total(map(len, self.explanation.piece_spans), self.layout)[position]
        return before + sum(item.id >= 0 for item in in_piece)

    def selection(self, places: Sequence[int]) -> tuple[int, ...]:
        """Check the places of the first and last item selected, and return them.

        If they are not valid, choose an early token that is worth a look: a long or non-ASCII one.
        """
        if len(places) == 2 and places[0] <= places[1] < len(self):
            return tuple(places)
        tokenizer = self.tokenizer
        worth = []
        for id, data, _ in self.items(0, 40):
            letters = data.removeprefix(tokenizer.pretokenizer.space_mark.encode())
            is_ordinary = id >= 0 and id not in tokenizer.special_ids
            worth.append((is_ordinary, len(letters) > 1, not letters.isascii(), len(letters)))
        return (worth.index(max(worth)),) * 2 if worth else ()

    def legend(self) -> Legend:
        """Start a legend that takes each token's parents from the merge that made it here."""
        events = {event.id: event for event in self.explanation.events}

        def origin(id: int) -> Origin | None:
            event = events.get(id)
            if not event or event.rank is None or event.left_id is None or event.right_id is None:
                return usual_origin(self.tokenizer, id)
            return Origin(event.left_id, event.right_id, merge_number(self.tokenizer, event.rank))

        return Legend(self.tokenizer, origin)


def _with_dropped(piece: Piece, spans: list[Span]) -> list[Span]:
    """List a piece's tokens, with an item for each run of bytes that none of them covers."""
    size, done, filled = len(piece.data), 0, []
    for id, start, end in [(piece.id, 0, size)] if piece.role == "added" else spans:
        if start > done:
            filled.append((DROPPED, done, start))
        filled.append((id, start, end))
        done = end
    if size > done:
        filled.append((DROPPED, done, size))
    return filled
