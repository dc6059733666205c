"""The tables and charts under the Train page's player."""

import heapq
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from bpe.analysis import plotting
from bpe.display import labels
from bpe.display.run import AnyRun, fraction
from bpe.engine.training.trace import AnyTrace, Cell, Row, Trace
from bpe.engine.work import effort

TOP_PAIRS = 50
HEAT_MAP_SIDE = 20
MOST_ROWS = 500


@dataclass(frozen=True)
class LeadingPairs:
    """The most frequent pairs at one step, labelled for a bar chart and a heat map."""

    names: list[str]
    counts: list[int]
    lefts: list[str]  # the left tokens of those pairs, and the right ones
    rights: list[str]
    grid: list[list[int | None]]  # the count of each left with each right


@effort(trace=0.04)
def leading_pairs(trace: Trace, step: int) -> LeadingPairs:
    """Count the pairs after `step` merges, and keep the most frequent."""
    counts, tokens = trace.log.pair_counts(step), trace.log.tokens
    pairs = [(left, right) for left, right, _ in trace.log.best(counts, TOP_PAIRS)]
    lefts = list(dict.fromkeys(left for left, _ in pairs))[:HEAT_MAP_SIDE]
    rights = list(dict.fromkeys(right for _, right in pairs))[:HEAT_MAP_SIDE]
    return LeadingPairs(
        [labels.pair_label(tokens[left], tokens[right]) for left, right in pairs],
        [counts[pair] for pair in pairs],
        [labels.label(tokens[id], longest=12) for id in lefts],
        [labels.label(tokens[id], longest=12) for id in rights],
        [[counts.get((left, right)) for right in rights] for left in lefts],
    )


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


def step_table(trace: AnyTrace, step: int, most: int = MOST_ROWS) -> pd.DataFrame:
    """List the latest steps up to `step`, numbered from 1."""
    rows = [list(map(_written, trace.step_row(k))) for k in range(max(0, step - most), step)]
    return pd.DataFrame(rows, columns=list(trace.step_columns))


def _as_table(rows: list[Row]) -> pd.DataFrame:
    return pd.DataFrame([{name: _written(cell) for name, cell in row.items()} for row in rows])


def _written(cell: Cell) -> object:
    """Write tokens so that nothing in them is invisible, and a score as a fraction."""
    if isinstance(cell, bytes):
        return labels.label(cell)
    if isinstance(cell, list):
        return spaced(cell)
    return fraction(cell) if isinstance(cell, Fraction) else cell


def spaced(tokens: Iterable[bytes]) -> str:
    """Write tokens with spaces between them, in that order even if they read right to left."""
    text = " \u200e".join(map(labels.label, tokens))
    return text if "rtl" in map(labels.direction, text) else text.replace("\u200e", "")


def hidden_table(hidden: Mapping[str, int]) -> pd.DataFrame:
    """List hidden characters with their names, bytes and the counts given."""
    rows = [
        (labels.label(c), labels.code_point(c), labels.name(c), count, labels.in_hex(c.encode()))
        for c, count in hidden.items()
    ]
    return pd.DataFrame(rows, columns=["drawn as", "code point", "name", "count", "UTF-8 bytes"])


BARS_HEIGHT = 320
HEAT_MAP_HEIGHT = 480


def bars(pairs: LeadingPairs) -> go.Figure:
    """Draw a bar for each leading pair. Those with the top count are in the accent colour."""
    top = pairs.counts[0]
    colours = [plotting.ACCENT if count == top else plotting.MUTED for count in pairs.counts]
    trace = {
        "type": "bar",
        "y": pairs.counts,
        "hovertemplate": "%{x}: %{y:,}<extra></extra>",
        "marker": {"color": colours},
    }
    xaxis = plotting.ticks(pairs.names) | {"tickangle": -60, "fixedrange": True}
    yaxis = plotting.axis("occurrences", top)
    return plotting.figure(trace, height=BARS_HEIGHT, checked=False, xaxis=xaxis, yaxis=yaxis)


def heat_map(pairs: LeadingPairs) -> go.Figure:
    """Draw the counts as a grid, with a row for each left token and a column for each right."""
    cells = {
        "type": "heatmap",
        "z": np.array(pairs.grid, float),
        "hovertemplate": "%{y} + %{x}: %{z:,}<extra></extra>",
        "hoverongaps": False,
        "colorscale": [[0, "rgba(99,102,241,0.08)"], [1, plotting.ACCENT]],
        "zmin": 0,
        "zmax": pairs.counts[0],
        "xgap": 1,
        "ygap": 1,
    }
    plain = {"showgrid": False, "zeroline": False}
    xaxis = plotting.axis("right token", **plain) | plotting.ticks(pairs.rights)
    yaxis = plotting.axis("left token", **plain, autorange="reversed") | plotting.ticks(pairs.lefts)
    return plotting.figure(cells, height=HEAT_MAP_HEIGHT, checked=False, xaxis=xaxis, yaxis=yaxis)
