"""The still pictures: a text's tokens, their stages, a merge tree, and tokenizers side by side."""

import secrets
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, groupby, islice, pairwise

import numpy as np
from numpy.typing import NDArray

from bpe import limits
from bpe.display import labels, stretch
from bpe.display.legend import Json, Legend
from bpe.display.stretch import Drawn, Pages
from bpe.display.window import encoding_legend
from bpe.engine.alphabet import DROPPED
from bpe.engine.explanation import Explanation
from bpe.engine.tokenizer import Tokenizer

_STAGE_BYTES = 96
_TREE_DEPTH = 8


@dataclass(frozen=True, eq=False)
class Encoded:
    """A text under one tokenizer. Its *items* are its tokens and what was dropped between them."""

    tokenizer: Tokenizer
    explanation: Explanation
    name: str = field(default_factory=lambda: secrets.token_hex(8))  # tells encodings apart

    @cached_property
    def pages(self) -> Pages:
        return Pages(self.explanation.layout, self.explanation.record)

    @cached_property
    def _pieces(self) -> list[list[Drawn]]:
        """The items of each distinct piece."""
        pieces, explanation = [], self.explanation
        for piece, spans in zip(explanation.layout.pieces, explanation.piece_spans, strict=True):
            data, done, items = piece.text.encode(), 0, []
            for id, start, end in spans if piece.role != "added" else [(piece.id, 0, len(data))]:
                items += [Drawn(DROPPED, data[done:start])] * (start > done)
                items.append(Drawn(id, data[start:end]))
                done = end
            items += [Drawn(DROPPED, data[done:])] * (len(data) > done)
            pieces.append([items[0]._replace(starts_chunk=True), *items[1:]])
        return pieces

    @cached_property
    def _firsts(self) -> NDArray[np.int64]:
        sizes = np.array([len(items) for items in self._pieces], np.int64)
        order = np.asarray(self.explanation.layout.order, np.intp)
        return np.concatenate([[0], np.cumsum(sizes[order])])

    def __len__(self) -> int:
        return int(self._firsts[-1])

    def items(self, start: int, end: int) -> list[Drawn]:
        position = int(np.searchsorted(self._firsts, start, "right")) - 1
        order = self.explanation.layout.order[position : position + end - start]
        skip = start - int(self._firsts[position])
        following = (item for index in order for item in self._pieces[index])
        return list(islice(following, skip, skip + end - start))

    def selection(self, places: Sequence[int]) -> tuple[int, ...]:
        """The first and last item selected. With none, an early token worth a look."""
        if len(places) == 2 and places[0] <= places[1] < len(self):
            return tuple(places)
        worth = [
            (item.id >= 0, not item.data.isascii(), len(item.data)) for item in self.items(0, 40)
        ]
        return (worth.index(max(worth)),) * 2 if worth else ()

    def legend(self) -> Legend:
        return encoding_legend(self.tokenizer, self.explanation)


def explain_text(
    tokenizer: Tokenizer, text: str, specials: bool, progress: object = None
) -> Explanation:
    explanation = tokenizer.explain(text, specials)
    explanation.ids  # noqa: B018 (worked out here, in case this is a worker)
    return explanation


def tokens_view(encoded: Encoded, page: int = 0) -> Json:
    pages = max(1, -(-len(encoded) // limits.TOKENS_DRAWN))
    page, legend = min(page, pages - 1), encoded.legend()
    first = page * limits.TOKENS_DRAWN
    drawn = stretch.finished(encoded.items(first, first + limits.TOKENS_DRAWN), legend)
    paging = {"page": page, "pages": pages, "first": first}
    return {"kind": "tokens", "stretch": drawn, "legend": legend.json(), **paging}


def ids_view(tokenizer: Tokenizer, ids: Sequence[int], apart: bool = False) -> Json:
    """Tokens by id: as running text, or with `apart` as a list."""
    legend = Legend(tokenizer)
    drawn = stretch.finished(stretch.as_drawn(ids[: limits.TOKENS_DRAWN], legend, apart), legend)
    return {"kind": "tokens", "stretch": drawn, "legend": legend.json(), "first": 0, "apart": apart}


def chunks_view(tokenizer: Tokenizer, chunks: Sequence[Sequence[int]]) -> Json:
    """Several chunks, each given as its tokens' ids."""
    legend = Legend(tokenizer)
    tokens = [
        token._replace(starts_chunk=n == 0)
        for ids in chunks
        for n, token in enumerate(stretch.as_drawn(ids, legend))
    ]
    drawn = stretch.finished(tokens, legend)
    return {"kind": "tokens", "stretch": drawn, "legend": legend.json(), "first": 0}


def tree_view(legend: Legend, id: int) -> Json:
    """A token, its parents, theirs and so on, as nested [id, left, right]."""

    def tree(id: int, depth: int) -> list[object]:
        legend.add([id])
        origin = legend.origin(id) if depth < _TREE_DEPTH else None
        return [id, *(tree(parent, depth + 1) for parent in (origin[:2] if origin else ()))]

    return {"kind": "tree", "tree": tree(id, 0), "legend": legend.json()}


def stages_view(encoded: Encoded, first: int, last: int) -> Json:
    """Some items as rows of cells [start, end, content], over a column for each byte."""
    low = max(0, first - 8)
    near = encoded.items(low, last + 9)
    start, end = min(first, len(encoded) - 1) - low, min(last + 1 - low, len(near))
    while start > 0 and not near[start].starts_chunk:
        start -= 1
    while end < len(near) and not near[end].starts_chunk:
        end += 1
    items: list[Drawn] = []
    for item in near[max(start, 0) : end]:
        if sum(len(kept.data) for kept in items) >= _STAGE_BYTES:
            break
        items.append(item._replace(data=item.data[:_STAGE_BYTES]))
    legend = encoded.legend()
    drawn = stretch.finished(items, legend)
    size = len(drawn["bytes"])
    letters = [(n, n + len(c.encode()), c) for n, c in enumerate(drawn["letters"]) if c]
    chunks = [(a, b, "".join(drawn["letters"][a:b])) for a, b in pairwise([*drawn["chunks"], size])]
    starts = [n for n, gap in enumerate(drawn["gaps"]) if gap]
    tokens = [(a, b, drawn["ids"][a]) for a, b in pairwise([*starts, size])]
    rows = [
        ("Characters", "word", letters),
        ("Code points", "text", [(a, b, labels.code_point(c)) for a, b, c in letters]),
        (
            "UTF-8 bytes",
            "text",
            [(n, n + 1, f"{v:02X}") for n, v in enumerate(drawn["bytes"]) if v != stretch.MARKER],
        ),
        ("Chunks", "word", chunks),
        ("Tokens", "token", tokens),
        ("Ids", "text", [(a, b, str(id) if id >= 0 else "none") for a, b, id in tokens]),
    ]
    return {"kind": "stages", "rows": rows, "stretch": drawn, "legend": legend.json()}


def aligned_view(encodings: Mapping[str, Encoded], most_bytes: int = 3000) -> Json:
    """One text under several tokenizers, in columns that end wherever all of them cut."""
    data = next(iter(encodings.values())).explanation.text.encode()
    spans = {name: list(_source_spans(encoded, most_bytes)) for name, encoded in encodings.items()}
    size = min(len(data), most_bytes)
    inside = {
        n
        for row in spans.values()
        for _, start, end in row
        for n in range(start + 1, min(end, size))
    }
    cuts = [n for n in range(size) if n not in inside and data[n] & 0xC0 != 0x80] or [0]
    rows, shapes = [], []
    for name, encoded in encodings.items():
        legend, row = encoded.legend(), spans[name]
        firsts = [bisect_left(row, cut, key=lambda span: span[1]) for cut in cuts]
        drawn = stretch.finished([item for item, _, _ in row], legend)
        starts = [*(n for n, gap in enumerate(drawn["gaps"]) if gap), len(drawn["gaps"])]
        columns = [starts[n] for n in (*firsts, len(row))]
        rows.append({"name": name, "stretch": drawn, "legend": legend.json(), "columns": columns})
        shapes.append([[span[1:] for span in row[a:b]] for a, b in pairwise([*firsts, len(row)])])
    differs = [len(list(groupby(column))) > 1 for column in zip(*shapes, strict=True)]
    breaks = [b"\n" in data[a:b] for a, b in pairwise([*cuts, size])]
    return {
        "kind": "aligned",
        "rows": rows,
        "differs": differs,
        "breaks": breaks,
        "cut": size < len(data),
    }


def _source_spans(encoded: Encoded, most_bytes: int) -> Iterator[tuple[Drawn, int, int]]:
    """The first items, each with the bytes of the original text that it covers."""
    offsets, done = iter(encoded.explanation.offsets), 0
    for item in encoded.items(0, 2 * most_bytes):
        start, end = next(offsets) if item.id >= 0 else accumulate([done, len(item.data)])
        if start >= most_bytes:
            return
        yield item, start, end
        done = end
