"""Data for the pictures that do not step. `browser/view.js` draws each kind."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, pairwise
from typing import NamedTuple

from bpe import limits
from bpe.display import labels, sentences, stretch
from bpe.display.encoded import Encoded
from bpe.display.legend import Json, Legend
from bpe.display.stretch import Drawn
from bpe.engine.models.alphabet import DROPPED
from bpe.engine.pipeline.pretokenizer import StageResult
from bpe.engine.pipeline.specials import Ends
from bpe.engine.tokenizer import Tokenizer

_QUESTION = 1500  # characters as typed: more than a figure with its answer hidden can draw
_TREE_DEPTH = 8
_LONG_TOKEN = 32  # bytes
_LONG_TOKEN_DEPTH = 2


def tokens_view(encoded: Encoded, page: int = 0) -> Json:
    """Picture one page of an encoded text."""
    picture = _page(encoded.items, len(encoded), page, encoded.legend())
    return picture | {"text": "" if page else encoded.explanation.text[:_QUESTION]}


def ids_view(tokenizer: Tokenizer, ids: Sequence[int], apart: bool = False, page: int = 0) -> Json:
    """Picture tokens given by their ids: as running text, or with `apart` as a list."""

    def items(start: int, end: int) -> list[Drawn]:
        return [Drawn(id, tokenizer.unmarked(id), apart) for id in ids[start:end]]

    return _page(items, len(ids), page, Legend(tokenizer)) | {"apart": apart}


def chunks_view(tokenizer: Tokenizer, chunks: Sequence[Sequence[int]]) -> Json:
    """Picture several chunks, each given as its tokens' ids."""
    items = [Drawn(id, tokenizer.unmarked(id), not n) for ids in chunks for n, id in enumerate(ids)]
    return _page(lambda start, end: items[start:end], len(items), 0, Legend(tokenizer))


def _page(items: Callable[[int, int], list[Drawn]], count: int, page: int, legend: Legend) -> Json:
    pages = max(1, math.ceil(count / limits.TOKENS_DRAWN))
    page = min(page, pages - 1)
    first = page * limits.TOKENS_DRAWN
    drawn = stretch.finished(items(first, first + limits.TOKENS_DRAWN), legend)
    paging = {"page": page, "pages": pages, "first": first}
    return {"kind": "tokens", "stretch": drawn, "legend": legend.json(), **paging}


def tree_view(legend: Legend, id: int) -> Json:
    """Picture a token, its two parents, their parents, and so on.

    A long token's whole tree would be many screens wide, so only its top is drawn.
    """

    def tree(id: int, levels: int) -> Json:
        legend.ids.add(id)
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
        legend.characters.update("".join(texts))
        firsts = [*(bisect_left(row, cut, key=lambda one: one.start) for cut in cuts), len(row)]
        drawn = stretch.finished([one.item for one in row], legend)
        starts = stretch.token_starts(drawn)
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
    tokenizer, explanation = encoded.tokenizer, encoded.explanation
    ends = tokenizer.ends if explanation.has_ends else Ends()
    latest, done = _BEFORE_TEXT, 0  # where the tokens so far start and end

    def dropped(end: int) -> Iterator[_Placed]:
        left_out = data[done : min(max(done, end), most_bytes)]
        # As in `Encoded.layout`, a mark may stand for the spaces.
        if left_out.strip(b" ") if tokenizer.marks_words else left_out:
            yield _Placed(Drawn(DROPPED, left_out), done, done + len(left_out))

    tokens = (item for item in encoded.items(0, 2 * most_bytes) if item.id >= 0)
    for n, (item, (start, end)) in enumerate(zip(tokens, explanation.sources, strict=False)):
        if n < len(ends.start):
            start, end = _BEFORE_TEXT, 0
        elif n >= len(explanation.ids) - len(ends.end):
            start = end = len(data)
        elif not item.data:  # an end-of-word marker alone stays with its word
            start = max(end - 1, 0)
        latest = max(latest, start)  # no token starts before the one that it follows
        yield from dropped(latest)
        if latest >= most_bytes:
            return
        yield _Placed(item, latest, end)
        done = max(done, end)
    if len(encoded) <= 2 * most_bytes:
        yield from dropped(len(data))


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


# The close-up: a few tokens at each stage, from characters to ids

CHUNKS_ROW = "Chunks (pre-tokens)"
TOKENS_ROW = "Tokens"
_STAGE_BYTES = 64


def stages_view(encoded: Encoded, first: int, last: int) -> Json:
    """Picture the items from `first` to `last` at each stage, from characters to ids.

    There is a column for each byte and a row for each stage. A cell spans some columns.
    """
    low = max(0, first - _STAGE_BYTES)
    near, legend = encoded.items(low, first + _STAGE_BYTES + 1), encoded.legend()
    start, end = _around(near, first - low, last - low)
    items = [item._replace(data=item.data[:_STAGE_BYTES]) for item in near[start:end]]
    drawn = stretch.finished(items, legend)
    starts = stretch.token_starts(drawn)
    letters = [(n, n + len(c.encode()), c) for n, c in enumerate(drawn["letters"]) if c]
    utf8 = [(n, n + 1, f"{v:02X}") for n, v in enumerate(drawn["bytes"]) if v != stretch.MARKER]
    tokens = [(a, b, drawn["ids"][a]) for a, b in pairwise(starts)]
    chunks = list(pairwise([*drawn["chunks"], starts[-1]]))
    texts = ["".join(drawn["letters"][a:b]) for a, b in chunks]
    if not near[start].starts_chunk:
        texts[0] = f"…{texts[0]}"
    if items[-1] != near[end - 1] or (end < len(near) and not near[end].starts_chunk):
        texts[-1] += "…"
    rows = [
        _row("Characters", "word", letters),
        _row("Code points", "text", [(a, b, labels.code_point(c)) for a, b, c in letters]),
        _row("UTF-8 bytes, in hex", "text", utf8),
        _row(CHUNKS_ROW, "word", [(*span, text) for span, text in zip(chunks, texts, strict=True)]),
        _row(TOKENS_ROW, "token", tokens),
        _row("Ids", "text", [(a, b, str(id) if id >= 0 else "none") for a, b, id in tokens]),
    ]
    chosen = starts[first - low - start : last - low - start + 2]
    picture = {"kind": "stages", "rows": rows, "selected": {"start": chosen[0], "end": chosen[-1]}}
    return picture | {"stretch": drawn, "legend": legend.json()}


def _row(title: str, kind: str, cells: Iterable[tuple[int, int, str | int]]) -> Json:
    named = [{"start": start, "end": end, "content": content} for start, end, content in cells]
    return {"title": title, "kind": kind, "cells": named}


def _around(items: Sequence[Drawn], first: int, last: int) -> tuple[int, int]:
    """Find the selected items and the rest of their chunks, as far as there is room."""
    sizes = [0, *accumulate(len(item.data) for item in items)]
    start, end = first, first + 1

    def goes_on(place: int, room: int) -> bool:
        """Say whether to take in the item across a gap. A character is never cut for room."""
        if not 0 < place < len(items):
            return False
        continues = b"\x80" <= items[place].data[:1] < b"\xc0"
        wanted = not items[place].starts_chunk or first < place <= last
        return continues or (wanted and sizes[end] - sizes[start] < room)

    while goes_on(start, _STAGE_BYTES // 4):
        start -= 1
    while goes_on(end, _STAGE_BYTES):
        end += 1
    return start, end


# The pipeline

EXCERPT = 100  # characters, which fill about one line
_TITLES = {"specials": "Special tokens", "normaliser": "Normaliser", "split": "Pre-tokenizer"}


def excerpt(text: str, byte: int = 0) -> str:
    """Take about a line of a text from round one of its bytes, in whole words if possible."""
    if len(text) <= EXCERPT:
        return text
    place = len(text.encode()[:byte].decode(errors="ignore"))
    start = 0 if place < EXCERPT * 3 // 4 else place - EXCERPT // 3
    if start:
        start = next((n + 1 for n in range(start, place) if text[n].isspace()), start)
    end = start + EXCERPT
    if end < len(text):
        end = next((n for n in range(end, place + 1, -1) if text[n].isspace()), end)
    return text[start:end]


def pipeline_view(tokenizer: Tokenizer, text: str, specials: bool, add_ends: bool) -> Json:
    """Picture what each stage does to a short text. Those that do nothing to it are only named.

    A stage's row holds tokens, or else `parts` of text, each with a look: "plain", "added" or
    "removed" by that stage, or a "chunk", "special" or "dropped" piece.
    """
    encoded = Encoded(tokenizer, tokenizer.record_encoding(text, specials, replay=False))
    legend, rows, before = encoded.legend(), list[Json](), text

    def text_row(title: str, summary: str, parts: Iterable[tuple[str, str]]) -> None:
        written = [{"text": text, "look": look} for text, look in parts if text]
        legend.characters.update("".join(part["text"] for part in written))
        rows.append({"title": title, "summary": summary, "parts": written})

    def token_row(title: str, summary: str, items: Sequence[Drawn]) -> None:
        drawn = stretch.finished(items, legend)
        rows.append({"title": title, "summary": summary, "stretch": drawn})

    text_row("Your text", "", [(text, "plain")])
    results = tokenizer.pretokenizer.stage_results(text, specials)
    for result in results:
        if result.changed:
            summary = result.summary or "are cut out whole, and skip the stages below"
            text_row(_TITLES[result.kind], summary, _marked(result, before))
        before = "".join(piece.text for piece in result.pieces)

    tokens = [item for item in encoded.items(0, len(encoded)) if item.id >= 0]
    token_row(f"Model: {tokenizer.family}", sentences.words_for(tokenizer).rule, tokens)
    if tokenizer.ends and add_ends:
        first = [Drawn(id, tokenizer.unmarked(id), True) for id in tokenizer.ends.start]
        last = [Drawn(id, tokenizer.unmarked(id), True) for id in tokenizer.ends.end]
        token_row("Post-processor", "adds the start and end tokens", [*first, *tokens, *last])
    elif tokenizer.ends:
        summary = f"would add {sentences.end_tokens(tokenizer)}, but is switched off above"
        text_row("Post-processor", summary, [])

    decoded = tokenizer.decode(encoded.explanation.ids)
    summary = "gives back exactly your text" if decoded == text else "turns the ids back into text"
    came_back, typed = [], []
    for change, a, b, c, d in SequenceMatcher(None, text, decoded, autojunk=False).get_opcodes():
        typed.append((text[a:b], "plain" if change == "equal" else "removed"))
        came_back.append((decoded[c:d], "plain" if change == "equal" else "added"))
    text_row("Decoder", summary, came_back)
    if any(part and look == "removed" for part, look in typed):
        text_row("Lost", "is what decoding cannot bring back", typed)
    note = _note(rows, results, tokenizer.pretokenizer.never_read(text))
    return {"kind": "pipeline", "rows": rows, "note": note, "legend": legend.json()}


def _note(rows: Sequence[Json], results: Sequence[StageResult], unread: Sequence[str]) -> str:
    """Explain the rows' marks, and name the stages that have no row."""
    said = []
    looks = {part["look"] for row in rows for part in row.get("parts", ())}
    if "added" in looks:
        said.append("Green marks what a stage wrote.")
    if looks & {"removed", "dropped"}:
        said.append("What is struck through is taken out.")
    if unread:
        name = labels.label(unread[0])
        said.append(f"This tokenizer has a token {name}, but never reads it from a text.")
    if idle := dict.fromkeys(one.summary for one in results if one.summary and not one.changed):
        named = ", or by ".join(f"the stage that {summary}" for summary in idle)
        said.append(f"Nothing is changed here by {named}.")
    return " ".join(said)


def _marked(result: StageResult, before: str) -> list[tuple[str, str]]:
    """Give the text after a stage: with a normaliser's changes marked, or else in its pieces."""
    if result.kind != "normaliser":
        looks = {"chunk": "chunk" if result.kind == "split" else "plain"}
        return [(piece.text, looks.get(piece.role, piece.role)) for piece in result.pieces]
    parts, done = [], 0
    for start, end, new in result.edits:
        if new != before[start:end]:
            parts.append((before[done:start], "plain"))
            parts.append((new, "added") if new else (before[start:end], "removed"))
            done = end
    return [*parts, (before[done:], "plain")]
