"""One text under several tokenizers, lined up on the text as it was typed."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from bpe.display import stretch
from bpe.display.encoded import Encoded
from bpe.display.legend import Json
from bpe.display.stretch import Drawn
from bpe.engine.models.alphabet import DROPPED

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
