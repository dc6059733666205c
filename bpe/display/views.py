"""The still pictures: a text's tokens, their stages, a merge tree, and tokenizers side by side."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate, groupby, pairwise

from bpe import limits
from bpe.display import labels, stretch
from bpe.display.encoded import Encoded
from bpe.display.legend import Json, Legend
from bpe.display.stretch import Drawn
from bpe.engine.tokenizer import Tokenizer

_STAGE_BYTES = 64
_TREE_DEPTH = 8


def tokens_view(encoded: Encoded, page: int = 0) -> Json:
    return _page_of_tokens(encoded.items, len(encoded), page, encoded.legend())


def ids_view(tokenizer: Tokenizer, ids: Sequence[int], apart: bool = False, page: int = 0) -> Json:
    """Tokens by id: as running text, or with `apart` as a list."""
    legend = Legend(tokenizer)

    def items(start: int, end: int) -> list[Drawn]:
        return stretch.as_drawn(ids[start:end], legend, apart)

    return _page_of_tokens(items, len(ids), page, legend) | {"apart": apart}


def _page_of_tokens(
    items: Callable[[int, int], list[Drawn]], count: int, page: int, legend: Legend
) -> Json:
    pages = max(1, math.ceil(count / limits.TOKENS_DRAWN))
    page = min(page, pages - 1)
    first = page * limits.TOKENS_DRAWN
    drawn = stretch.finished(items(first, first + limits.TOKENS_DRAWN), legend)
    paging = {"page": page, "pages": pages, "first": first}
    return {"kind": "tokens", "stretch": drawn, "legend": legend.json(), **paging}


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
    items, cut_left, cut_right = _around(encoded, first, last)
    legend = encoded.legend()
    drawn = stretch.finished(items, legend)
    size = len(drawn["bytes"])
    letters = [(n, n + len(c.encode()), c) for n, c in enumerate(drawn["letters"]) if c]
    chunks = [(a, b, "".join(drawn["letters"][a:b])) for a, b in pairwise([*drawn["chunks"], size])]
    chunks = [
        (a, b, "…" * (cut_left and not a) + c + "…" * (cut_right and b == size))
        for a, b, c in chunks
    ]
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


def _around(encoded: Encoded, first: int, last: int) -> tuple[list[Drawn], bool, bool]:
    """The selected items, with the rest of their chunks as far as there is room.

    Also whether a chunk goes on beyond them, to the left and to the right.
    """
    low = max(0, first - _STAGE_BYTES)
    near = encoded.items(low, first + _STAGE_BYTES + 1)
    sizes = [0, *accumulate(len(item.data) for item in near)]
    start, end = first - low, first - low + 1

    def goes_on(place: int, room: int) -> bool:
        """Whether to reach across the gap before an item. A character is never cut for room."""
        if not 0 < place < len(near):
            return False
        continues = near[place].data[:1] >= b"\x80" and near[place].data[:1] < b"\xc0"
        wanted = not near[place].starts_chunk or first < place + low <= last
        return continues or (wanted and sizes[end] - sizes[start] < room)

    while goes_on(start, _STAGE_BYTES // 4):
        start -= 1
    while goes_on(end, _STAGE_BYTES):
        end += 1
    items = [item._replace(data=item.data[:_STAGE_BYTES]) for item in near[start:end]]
    return items, not near[start].starts_chunk, end < len(near) and not near[end].starts_chunk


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
