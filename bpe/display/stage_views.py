"""A text at each stage of the pipeline: all of it, and a few tokens close up."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, pairwise
from typing import NamedTuple

from bpe.display import descriptions, labels, stretch
from bpe.display.encoded import Encoded
from bpe.display.legend import Json, Legend
from bpe.display.stretch import Drawn
from bpe.engine.pipeline.normalisers import Edit
from bpe.engine.pipeline.pretokenizer import StageResult
from bpe.engine.tokenizer import Tokenizer

CHUNKS_ROW = "Chunks (pre-tokens)"
TOKENS_ROW = "Tokens"
_STAGE_BYTES = 64


def stages_view(encoded: Encoded, first: int, last: int) -> Json:
    """Picture the items from `first` to `last` at each stage, from characters to ids.

    There is a column for each byte and a row for each stage. A cell spans some columns.
    """
    near, legend = _around(encoded, first, last), encoded.legend()
    drawn = stretch.finished(near.items, legend)
    size = len(drawn["bytes"])
    letters = [(n, n + len(c.encode()), c) for n, c in enumerate(drawn["letters"]) if c]
    utf8 = [(n, n + 1, f"{v:02X}") for n, v in enumerate(drawn["bytes"]) if v != stretch.MARKER]
    chunks = []
    for start, end in pairwise([*drawn["chunks"], size]):
        before = "…" if near.cut_left and start == 0 else ""
        after = "…" if near.cut_right and end == size else ""
        chunks.append((start, end, before + "".join(drawn["letters"][start:end]) + after))
    starts = [*(n for n, gap in enumerate(drawn["gaps"]) if gap), size]
    tokens = [(a, b, drawn["ids"][a]) for a, b in pairwise(starts)]
    rows = [
        _row("Characters", "word", letters),
        _row("Code points", "text", [(a, b, labels.code_point(c)) for a, b, c in letters]),
        _row("UTF-8 bytes, in hex", "text", utf8),
        _row(CHUNKS_ROW, "word", chunks),
        _row(TOKENS_ROW, "token", tokens),
        _row("Ids", "text", [(a, b, str(id) if id >= 0 else "none") for a, b, id in tokens]),
    ]
    after_last = min(last + 1 - near.first, len(tokens))
    return {
        "kind": "stages",
        "rows": rows,
        "selected": {"start": starts[first - near.first], "end": starts[after_last]},
        "stretch": drawn,
        "legend": legend.json(),
    }


def _row(title: str, kind: str, cells: Iterable[tuple[int, int, str | int]]) -> Json:
    named = [{"start": start, "end": end, "content": content} for start, end, content in cells]
    return {"title": title, "kind": kind, "cells": named}


class _Excerpt(NamedTuple):
    """Some neighbouring items of a text."""

    items: list[Drawn]
    first: int  # the place of the first among all the text's items
    cut_left: bool  # whether their first chunk starts before them
    cut_right: bool  # whether their last chunk, or their last token, goes on after them


def _around(encoded: Encoded, first: int, last: int) -> _Excerpt:
    """Take the selected items, with the rest of their chunks as far as there is room."""
    low = max(0, first - _STAGE_BYTES)
    near = encoded.items(low, first + _STAGE_BYTES + 1)
    sizes = [0, *accumulate(len(item.data) for item in near)]
    start, end = first - low, first - low + 1

    def goes_on(place: int, room: int) -> bool:
        """Say whether to take in the item across a gap. A character is never cut for room."""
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
    clipped = len(near[end - 1].data) > _STAGE_BYTES
    cut_right = clipped or (end < len(near) and not near[end].starts_chunk)
    return _Excerpt(items, low + start, not near[start].starts_chunk, cut_right)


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
    legend, ids = encoded.legend(), encoded.explanation.ids
    results = tokenizer.pretokenizer.stage_results(text, specials)
    rows = [_text_row("Your text", "", [(text, "plain")], legend)]
    before = text
    for result in results:
        if result.changed:
            rows.append(_stage_row(result, before, legend))
        before = "".join(piece.text for piece in result.pieces)

    tokens = [item for item in encoded.items(0, len(encoded)) if item.id >= 0]
    rows.append(
        _token_row(
            f"Model: {tokenizer.family}", descriptions.words_for(tokenizer).rule, tokens, legend
        )
    )
    if tokenizer.ends and add_ends:
        first, last = (
            stretch.as_drawn(added, legend, True)
            for added in (tokenizer.ends.start, tokenizer.ends.end)
        )
        summary = "adds the start and end tokens"
        rows.append(_token_row("Post-processor", summary, [*first, *tokens, *last], legend))
    elif tokenizer.ends:
        summary = f"would add {descriptions.end_tokens(tokenizer)}, but is switched off above"
        rows.append(_text_row("Post-processor", summary, [], legend))
    rows += _decoding_rows(text, tokenizer.decode(ids), legend)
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


def _stage_row(result: StageResult, before: str, legend: Legend) -> Json:
    """Show the text after a stage: with a normaliser's changes marked, or else in its pieces."""
    parts: Iterable[tuple[str, str]]
    if result.kind == "normaliser":
        parts = _edited(before, result.edits)
    else:
        looks = {"chunk": "chunk" if result.kind == "split" else "plain"}
        parts = [(piece.text, looks.get(piece.role, piece.role)) for piece in result.pieces]
    summary = result.summary or "are cut out whole, and skip the stages below"
    return _text_row(_TITLES[result.kind], summary, parts, legend)


def _edited(text: str, edits: Sequence[Edit]) -> Iterator[tuple[str, str]]:
    done = 0
    for start, end, new in edits:
        if new != text[start:end]:
            yield text[done:start], "plain"
            yield (new, "added") if new else (text[start:end], "removed")
            done = end
    yield text[done:], "plain"


def _decoding_rows(text: str, decoded: str, legend: Legend) -> list[Json]:
    """Show the decoded text and, if it differs, what is missing from it."""
    if decoded == text:
        return [_text_row("Decoder", "gives back exactly your text", [(text, "plain")], legend)]
    came_back, typed = [], []
    for change, a, b, c, d in SequenceMatcher(None, text, decoded, autojunk=False).get_opcodes():
        typed.append((text[a:b], "plain" if change == "equal" else "removed"))
        came_back.append((decoded[c:d], "plain" if change == "equal" else "added"))
    rows = [_text_row("Decoder", "turns the ids back into text", came_back, legend)]
    if any(part and look == "removed" for part, look in typed):
        rows.append(_text_row("Lost", "is what decoding cannot bring back", typed, legend))
    return rows


def _text_row(title: str, summary: str, parts: Iterable[tuple[str, str]], legend: Legend) -> Json:
    written = [{"text": text, "look": look} for text, look in parts if text]
    legend.add_text("".join(part["text"] for part in written))
    return {"title": title, "summary": summary, "parts": written}


def _token_row(title: str, summary: str, tokens: Sequence[stretch.Drawn], legend: Legend) -> Json:
    return {"title": title, "summary": summary, "stretch": stretch.finished(tokens, legend)}
