"""A vocabulary as tables and charts: its tokens, their descendants, their lengths and kinds."""

import math
import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import islice

import numpy as np
import pandas as pd

from bpe.analysis import plotting
from bpe.analysis.report import Report, described
from bpe.analysis.search import KINDS, Inventory
from bpe.display import sentences
from bpe.display.labels import in_hex, label, pair_label
from bpe.display.legend import merged_from, usual_origin
from bpe.display.sentences import counted, percent, times
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training.algorithms import AnyTrace
from bpe.engine.work import Progress, effort, silent
from bpe.formats.tables import write_csv

_STEP_HEADINGS = {"tied": "candidates tied", "picked": "picked by hand"}
_LONGEST_SHOWN = 40, 24  # characters of a token, and bytes in hex: no wider column is drawn
_LONGEST_BAR = 30  # longer tokens share the last bar


def token_table(tokenizer: Tokenizer, ids: Iterable[int]) -> pd.DataFrame:
    """Tabulate these tokens for the screen, clipping very long ones."""
    return pd.DataFrame(_token_rows(tokenizer, ids, *_LONGEST_SHOWN)).convert_dtypes()


@effort(tokenizer=1)
def vocabulary_csv(tokenizer: Tokenizer, *, progress: Progress = silent) -> bytes:
    """Write every token as CSV, with none clipped."""
    rows = []
    for done, row in enumerate(_token_rows(tokenizer, sorted(tokenizer.vocabulary), None, None)):
        if done % 2000 == 0:
            progress(done, len(tokenizer))
        rows.append(list(row.values()))
    return write_csv(list(row), rows)


def _token_rows(
    tokenizer: Tokenizer, ids: Iterable[int], longest: int | None, most_bytes: int | None
) -> Iterator[dict[str, object]]:
    """Yield each token's row, in the columns that this tokenizer can fill.

    Its bytes are those of the text that it stands for, with a space for ▁ and no ##.
    """
    tokens, score = tokenizer.vocabulary, tokenizer.model.score
    counts = {m[2]: n for m, n in zip(tokenizer.merges, tokenizer.counts, strict=False)}
    ordinary = (id for id in tokens if id not in tokenizer.special_ids)
    has_scores = any(score(id) is not None for id in islice(ordinary, 1))
    for id in ids:
        text, row = tokenizer.as_typed(id), dict[str, object](id=id)
        if "first_new" in tokenizer.extras:
            row["new"] = "new" if is_new(tokenizer, id) else ""
        row["token"] = label(tokens[id], longest=longest)
        row["length"] = len(text)
        if tokenizer.merges or tokenizer.is_ranked:
            pair = [label(tokens[one], longest=longest) for one in merged_from(tokenizer, id)]
            row["left parent"], row["right parent"] = pair or ("", "")
        if counts:
            row["count when merged"] = counts.get(id)
        if has_scores:
            row["score"] = score(id)
        data = tokens[id] if id in tokenizer.model.word_ends else text
        row["bytes"] = in_hex(data[:most_bytes]) + ("" if data[:most_bytes] == data else "…")
        yield row


def trace_csv(trace: AnyTrace, merges: int | None = None) -> bytes:
    """Write the steps of a training run as CSV: the first `merges` of them, or all."""
    rows = [_step_row(trace, k) for k in range(len(trace.steps[:merges]))]
    settings = described(trace.log.settings) | {f"{trace.step_name}s used": len(rows)}
    return Report(pd.DataFrame(rows)).csv(settings)


def _step_row(trace: AnyTrace, k: int) -> dict[str, object]:
    """List all that a step records: first its tokens, and then its figures."""
    fields = vars(trace.steps[k])
    tokens = {name: value for name, value in fields.items() if isinstance(value, bytes)}
    tokens["token"] = trace.spelling(fields["id"])
    row = {"step": k + 1, **{name: label(token, longest=None) for name, token in tokens.items()}}
    for name, value in fields.items():
        if isinstance(value, int | float | Fraction):
            heading = _STEP_HEADINGS.get(name, name.replace("_", " "))
            row[heading] = float(value) if isinstance(value, Fraction) else value
    return row


def is_new(tokenizer: Tokenizer, id: int) -> bool:
    """Say whether training added this token to a tokenizer that it went on from."""
    return bool(id >= tokenizer.extras.get("first_new", math.inf))


def numbered_specials(tokenizer: Tokenizer) -> set[int]:
    """Find the special tokens that continue a numbered run, as <|x_1|> continues <|x_0|>."""
    runs: dict[bytes, list[int]] = {}
    for id in sorted(tokenizer.special_ids):
        runs.setdefault(re.sub(rb"[0-9]+", b"0", tokenizer.vocabulary[id]), []).append(id)
    return {id for run in runs.values() if len(run) > 3 for id in run[1:]}


def origin(tokenizer: Tokenizer, id: int) -> str:
    """Say in a sentence where a token comes from. Merges are numbered from 1."""
    if made := usual_origin(tokenizer, id):  # as the merge tree's tooltips have it
        joined = pair_label(tokenizer.vocabulary[made.left], tokenizer.vocabulary[made.right])
        counts = tokenizer.counts
        seen = f", a pair seen {times(counts[made.merge - 1])}" if counts else ""
        if is_new(tokenizer, id):
            return f"New: training added it to the tokenizer that it went on from, as {joined}."
        return f"Made by merge {made.merge:,}: {joined}{seen}."
    said, score = sentences.unmerged_token(tokenizer, id), tokenizer.model.score(id)
    if score is None or not -50 < score < 0 or id in tokenizer.special_ids:
        return said
    return (
        f"{said} Its score, {sentences.score(score)}, is the logarithm of its probability: "
        f"about 1 in {float(f'{math.exp(-score):.2g}'):,.0f}."
    )


def built_from(tokenizer: Tokenizer, id: int, most: int) -> list[int]:
    """List the first `most` tokens that have this one as a parent."""
    if not tokenizer.is_ranked:
        made = (new for left, right, new in tokenizer.merges if id in (left, right))
        return list(dict.fromkeys(made))[:most]
    # A rank file lists no merges, and finding parents is slow. Only a token that is this one
    # and one other, end to end, is worth asking about.
    token, known = tokenizer.vocabulary[id], tokenizer.ordinary_ids
    candidates = (
        other
        for other, whole in tokenizer.vocabulary.items()
        if (whole.startswith(token) and whole[len(token) :] in known)
        or (whole.endswith(token) and whole[: -len(token)] in known)
    )
    children = (other for other in sorted(candidates) if id in merged_from(tokenizer, other))
    return list(islice(children, most))


def census(stock: Inventory, with_alphabet: bool) -> pd.DataFrame:
    """Count the tokens of each shape, for the charts.

    The alphabet would swamp a small vocabulary, so it is left out unless it is asked for or is all
    there is.
    """
    shapes = pd.DataFrame(list(stock)).assign(tokens=list(map(len, stock.values())))
    others = shapes[~shapes["in_alphabet"]]
    return shapes if with_alphabet or (others["kind"] == "special").all() else others


def lengths(shapes: pd.DataFrame) -> Report:
    """Count the tokens of each length in a `census`, leaving out special tokens."""
    tally = shapes[shapes["kind"] != "special"].groupby("length")["tokens"].sum()
    if tally.empty:
        return Report(pd.DataFrame(), "This vocabulary has only special tokens.")
    places = np.minimum(tally.index, _LONGEST_BAR)
    counts = np.bincount(places - places[0], tally).astype(int).tolist()
    names = [f"{n}+" if n == _LONGEST_BAR else str(n) for n in range(places[0], places[-1] + 1)]
    return Report(
        pd.DataFrame({"length in bytes": names, "tokens": counts}),
        f"The commonest length is {counted(tally.index[int(tally.argmax())], 'byte')}, the mean is "
        f"{np.average(tally.index, weights=tally):.1f}, and the longest has {tally.index[-1]:,}.",
        plotting.columns(names, counts, "length in bytes", "tokens", 324),
    )


def kinds(shapes: pd.DataFrame) -> Report:
    """Count the tokens of each kind in a `census`."""
    tally = shapes.groupby("kind")["tokens"].sum().reindex(list(KINDS), fill_value=0)
    words, partial = (percent(tally[kind] / tally.sum()) for kind in ("word", "partial"))
    return Report(
        tally.rename(KINDS).reset_index(),
        f"Of {counted(tally.sum(), 'token')}, {words} are words or parts of words, and {partial} "
        "hold only part of a character.",
        plotting.bars(tally.rename(KINDS), "tokens"),
    )
