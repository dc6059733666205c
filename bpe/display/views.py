"""Data for the pictures that do not step. `browser/view.js` draws each kind."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from bpe import limits
from bpe.display import stretch
from bpe.display.encoded import Encoded
from bpe.display.legend import Json, Legend
from bpe.display.stretch import Drawn
from bpe.engine.models.alphabet import DROPPED
from bpe.engine.tokenizer import Tokenizer

_QUESTION = 1500  # characters as typed: more than a figure with its answer hidden can draw
_TREE_DEPTH = 8
_LONG_TOKEN = 32  # bytes
_LONG_TOKEN_DEPTH = 2


def tokens_view(encoded: Encoded, page: int = 0, fold_menu: bool = False) -> Json:
    """Picture one page of an encoded text. `fold_menu` folds away the menu of display modes."""
    picture = _page_of_tokens(encoded.items, len(encoded), page, encoded.legend())
    text = "" if page else encoded.explanation.text[:_QUESTION]
    return picture | {"foldMenu": fold_menu, "text": text}


def ids_view(tokenizer: Tokenizer, ids: Sequence[int], apart: bool = False, page: int = 0) -> Json:
    """Picture tokens given by their ids: as running text, or with `apart` as a list."""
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
    """Picture several chunks, each given as its tokens' ids."""
    legend = Legend(tokenizer)
    tokens = [
        token._replace(starts_chunk=n == 0)
        for ids in chunks
        for n, token in enumerate(stretch.as_drawn(ids, legend))
    ]
    drawn = stretch.finished(tokens, legend)
    return {"kind": "tokens", "stretch": drawn, "legend": legend.json(), "first": 0}


def tree_view(legend: Legend, id: int) -> Json:
    """Picture a token, its two parents, their parents, and so on.

    A long token's whole tree would be many screens wide, so only its top is drawn.
    """

    def tree(id: int, levels: int) -> Json:
        legend.add([id])
        origin = legend.origin(id)
        parents = (origin.left, origin.right) if origin and levels else ()
        branches = [tree(parent, levels - 1) for parent in parents]
        return {"id": id, "parents": branches, "goesOn": bool(origin) and not levels}

    is_long = len(legend.tokenizer.token(id)) > _LONG_TOKEN
    root = tree(id, _LONG_TOKEN_DEPTH if is_long else _TREE_DEPTH)
    return {"kind": "tree", "tree": root, "legend": legend.json()}


# The aligned view

_BEFORE_TEXT = -1  # where start tokens are put, so that they have a column of their own


class _Placed(NamedTuple):
    """A token or some dropped text, with the bytes of the original text that it came from."""

    item: Drawn
    start: int
    end: int


def aligned_view(encodings: Mapping[str, Encoded], most_bytes: int = 3000) -> Json:
    """Picture one text under several tokenizers, in columns that end where all of them cut.

    If any of them changes the text, the picture also has each column's `original` text.
    """
    text = next(iter(encodings.values())).explanation.text
    data = text.encode()
    placed = {name: list(_placed(encoded, data, most_bytes)) for name, encoded in encodings.items()}
    size = min(len(data), most_bytes)
    cuts = _common_cuts([one for row in placed.values() for one in row], data, size)
    texts = [data[max(a, 0) : b].decode(errors="ignore") for a, b in pairwise([*cuts, size])]
    rows, shapes = [], []
    for name, encoded in encodings.items():
        legend, row = encoded.legend(), placed[name]
        legend.add_text("".join(texts))
        firsts = [*(bisect_left(row, cut, key=lambda one: one.start) for cut in cuts), len(row)]
        drawn = stretch.finished([one.item for one in row], legend)
        starts = [*(n for n, gap in enumerate(drawn["gaps"]) if gap), len(drawn["gaps"])]
        columns = [starts[n] for n in firsts]
        rows.append({"name": name, "stretch": drawn, "legend": legend.json(), "columns": columns})
        shapes.append([_shape(row[a:b], data) for a, b in pairwise(firsts)])
    is_changed = any(one.tokenizer.pretokenizer.changes(text) for one in encodings.values())
    return {
        "kind": "aligned",
        "rows": rows,
        "original": texts if is_changed else None,
        "differs": [len(set(column)) > 1 for column in zip(*shapes, strict=True)],
        "breaks": ["\n" in column for column in texts],
        "cut": size < len(data),
    }


def _placed(encoded: Encoded, data: bytes, most_bytes: int) -> Iterator[_Placed]:
    """Yield the first tokens, and between them whatever part of the text none of them came from."""
    tokenizer, done = encoded.tokenizer, 0

    def dropped(start: int, end: int) -> Iterator[_Placed]:
        left_out = data[start:end]  # as in `Encoded.layout`, a mark may stand for the spaces
        if left_out.strip(b" ") if tokenizer.marks_words else left_out:
            yield _Placed(Drawn(DROPPED, left_out), start, end)

    for placed in _tokens(encoded, 2 * most_bytes):
        yield from dropped(done, max(done, min(placed.start, most_bytes)))
        if placed.start >= most_bytes:
            return
        yield placed
        done = max(done, placed.end)
    if len(encoded) <= 2 * most_bytes:
        yield from dropped(done, min(len(data), most_bytes))


def _tokens(encoded: Encoded, most: int) -> Iterator[_Placed]:
    """Yield the tokens among the first items. No token starts before the one that it follows."""
    explanation, tokenizer = encoded.explanation, encoded.tokenizer
    before, after = (
        (len(tokenizer.ends.start), len(tokenizer.ends.end)) if explanation.has_ends else (0, 0)
    )
    tokens = (item for item in encoded.items(0, most) if item.id >= 0)
    latest = _BEFORE_TEXT
    for n, (item, (start, end)) in enumerate(zip(tokens, explanation.sources, strict=False)):
        if n < before:
            start, end = _BEFORE_TEXT, 0
        elif n >= len(explanation.ids) - after:
            start = end = encoded.size
        elif not item.data:  # an end-of-word marker alone stays with its word
            start = max(end - 1, 0)
        latest = max(latest, start)
        yield _Placed(item, latest, end)


def _common_cuts(placed: Sequence[_Placed], data: bytes, size: int) -> list[int]:
    """Find where the columns start: between characters, wherever no token reaches across."""
    inside = {n for _, start, end in placed for n in range(start + 1, min(end, size))}
    cuts = {n for n in range(size) if n not in inside and data[n] & 0xC0 != 0x80}
    outer = {one.start for one in placed} & {_BEFORE_TEXT, len(data)}
    return sorted(cuts | outer | {0})


def _shape(column: Sequence[_Placed], data: bytes) -> tuple[tuple[int, int], ...]:
    """Say how a row cuts a column. A space at either end of a token makes no difference."""
    spans = []
    for item, start, end in column:
        covered = data[max(start, 0) : end]
        if item.id >= 0 and covered.strip():
            leading = len(covered) - len(covered.lstrip())
            spans.append((start + leading, start + len(covered.rstrip())))
        elif item.id >= 0:
            spans.append((start, end))
    return tuple(spans)
