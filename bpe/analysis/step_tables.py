"""The tables and charts under the Train page's player."""

import heapq
from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

import pandas as pd
import plotly.graph_objects as go

from bpe.analysis import encoding, plotting
from bpe.display import labels
from bpe.display.run import AnyRun, fraction
from bpe.engine.training.trace import AnyTrace, Cell, Row, Trace
from bpe.engine.work import effort

MOST_ROWS = 500
BARS_HEIGHT = 320
HEAT_MAP_HEIGHT = 480
_TOP_PAIRS = 50
_HEAT_MAP_SIDE = 20


class PairCharts(NamedTuple):
    """The most frequent pairs at one step, charted in two ways."""

    pairs: int  # how many they are
    bars: go.Figure
    heat_map: go.Figure  # with a row for each of their left tokens, and a column for each right


@effort(trace=0.04)
def pair_charts(trace: Trace, step: int) -> PairCharts | None:
    """Chart the most frequent pairs after `step` merges, if any pair is left."""
    counts, tokens = trace.log.pair_counts(step), trace.log.tokens
    if not counts:
        return None
    best = trace.log.best(counts, _TOP_PAIRS)
    names = [labels.pair_label(tokens[left], tokens[right]) for left, right, _ in best]
    lefts, rights, tops = zip(*best, strict=True)
    rows, columns = (list(dict.fromkeys(ids))[:_HEAT_MAP_SIDE] for ids in (lefts, rights))
    cells = {
        "type": "heatmap",
        "z": [[counts.get((left, right)) for right in columns] for left in rows],
        "hovertemplate": "%{y} + %{x}: %{z:,}<extra></extra>",
        "hoverongaps": False,
        "colorscale": [[0, "rgba(99,102,241,0.08)"], [1, plotting.ACCENT]],
        "zmin": 0,
        "zmax": tops[0],
        "xgap": 1,
        "ygap": 1,
    }

    def side(title: str, ids: list[int]) -> plotting.Json:
        shown = [labels.label(tokens[id], longest=12) for id in ids]
        return plotting.labelled_axis(title, shown, showgrid=False, zeroline=False)

    sides = side("right token", columns), side("left token", rows) | {"autorange": "reversed"}
    bars = plotting.columns(names, tops, "", "occurrences", BARS_HEIGHT)
    return PairCharts(len(best), bars, plotting.figure([cells], *sides, HEAT_MAP_HEIGHT))


@effort(trace=1)
def candidate_table(trace: AnyTrace, step: int) -> pd.DataFrame:
    """List what the step after `step` chooses among, best first."""
    return _as_table(trace.candidate_rows(step, MOST_ROWS))


def word_table(run: AnyRun, step: int) -> pd.DataFrame:
    """List each distinct chunk with its count and its tokens spaced out, as textbooks do."""
    counts = run.trace.log.chunk_counts
    chunks = list(counts)
    if not run.pages.weights or len(chunks) > MOST_ROWS:  # a short table keeps its own order
        chunks = heapq.nlargest(MOST_ROWS, chunks, key=counts.__getitem__)
    return _as_table([run.trace.chunk_row(chunk, step) for chunk in chunks])


def step_table(trace: AnyTrace, step: int) -> pd.DataFrame:
    """List the latest steps up to `step`, numbered from 1."""
    rows = [list(map(_written, trace.step_row(k))) for k in range(step)[-MOST_ROWS:]]
    return pd.DataFrame(rows, columns=list(trace.step_columns))


def hidden_table(hidden: Mapping[str, int]) -> pd.DataFrame:
    """List hidden characters with their names, bytes and the counts given."""
    return pd.DataFrame(encoding.hidden_row(*entry) for entry in hidden.items())


def _as_table(rows: list[Row]) -> pd.DataFrame:
    return pd.DataFrame([{name: _written(cell) for name, cell in row.items()} for row in rows])


def _written(cell: Cell) -> object:
    """Write tokens so that nothing in them is invisible, and a score as a fraction."""
    if isinstance(cell, bytes):
        return labels.label(cell)
    if isinstance(cell, list):  # they stay in their order even if they read right to left
        text = " \u200e".join(map(labels.label, cell))
        return text if "rtl" in map(labels.direction, text) else text.replace("\u200e", "")
    return fraction(cell) if isinstance(cell, Fraction) else cell
