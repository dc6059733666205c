"""The tables under the Train page's player."""

from collections.abc import Mapping

import pandas as pd

from bpe.display import labels
from bpe.display.run import Run
from bpe.engine.trace import PairCount, Trace

TOP_PAIRS = 50
HEAT_MAP_SIDE = 20
MOST_ROWS = 500


def leading_pairs(trace: Trace, step: int, progress: object = None) -> list[PairCount]:
    """The pairs of the bar chart, then the others that the heat map has a cell for."""
    pairs = trace.pairs(step)
    lefts, rights = _sides(pairs)
    rest = (p for p in pairs[TOP_PAIRS:] if p.left_id in lefts and p.right_id in rights)
    return [*pairs[:TOP_PAIRS], *rest]


def _sides(pairs: list[PairCount]) -> tuple[dict[int, bytes], dict[int, bytes]]:
    lefts = list({p.left_id: p.left for p in pairs[:TOP_PAIRS]}.items())[:HEAT_MAP_SIDE]
    rights = list({p.right_id: p.right for p in pairs[:TOP_PAIRS]}.items())[:HEAT_MAP_SIDE]
    return dict(lefts), dict(rights)


def pair_table(pairs: list[PairCount]) -> pd.DataFrame:
    rows = [(labels.pair_label(p.left, p.right), p.count) for p in pairs[:TOP_PAIRS]]
    return pd.DataFrame(rows, columns=["pair", "count"])


def pair_grid(pairs: list[PairCount]) -> pd.DataFrame:
    """Counts, with the left tokens of the leading pairs as rows and the right ones as columns."""
    lefts, rights = (side.items() for side in _sides(pairs))
    counts = {(p.left_id, p.right_id): p.count for p in pairs}
    return pd.DataFrame(
        [[counts.get((left, right)) for right, _ in rights] for left, _ in lefts],
        index=[labels.label(token, longest=12) for _, token in lefts],
        columns=[labels.label(token, longest=12) for _, token in rights],
        dtype=float,
    )


def word_table(run: Run, step: int) -> pd.DataFrame:
    """Each distinct chunk with its count and its tokens spaced out, as the textbooks print it."""
    trace, record = run.trace, run.trace.record
    shown = range(len(record.chunks))
    if not run.pages.weights or len(shown) > MOST_ROWS:
        shown = sorted(shown, key=trace.weights.__getitem__, reverse=True)[:MOST_ROWS]  # type: ignore[assignment]
    rows = []
    for index in shown:
        start, end = record.starts[index], record.starts[index + 1] - 1
        ids = list(record.tokens(step, start, min(end, start + 2000)).values())
        whole = end - start <= 2000 and len(ids) <= 60
        kept = ids if whole else ids[:-1][:60]
        spaced = " \u200e".join(labels.label(trace.tokens[id]) for id in kept)
        spaced = spaced if "rtl" in map(labels.direction, spaced) else spaced.replace("\u200e", "")
        rows.append((trace.weights[index], spaced + " …" * (not whole)))
    return pd.DataFrame(rows, columns=["count", "tokens"])


def merge_table(trace: Trace, step: int) -> pd.DataFrame:
    """The latest merges up to a step."""
    first = max(0, step - MOST_ROWS)
    rows = [
        (number, *map(labels.label, (s.left, s.right, s.left + s.right)), s.id, s.count)
        for number, s in enumerate(trace.steps[first:step], first + 1)
    ]
    return pd.DataFrame(rows, columns=["merge", "left", "right", "new token", "id", "count"])


def hidden_table(hidden: Mapping[str, int]) -> pd.DataFrame:
    rows = [
        (labels.label(c), labels.code_point(c), labels.name(c), count, labels.in_hex(c.encode()))
        for c, count in hidden.items()
    ]
    return pd.DataFrame(rows, columns=["drawn as", "code point", "name", "count", "UTF-8 bytes"])
