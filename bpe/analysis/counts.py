"""How often pairs and tokens occur as training goes on.

Nothing is trained again. A trace records which merge closed the gap between each two neighbouring
symbols, and all of these counts follow from that.
"""

from collections.abc import Iterable
from itertools import islice

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import NDArray

from bpe.analysis import plotting
from bpe.analysis.plotting import axis, line, text, thinned
from bpe.analysis.report import Report
from bpe.display.labels import label, pair_label
from bpe.display.sentences import counted, percent, times
from bpe.engine.record import Pair
from bpe.engine.training.trace import PairCount, Step, Trace

MOST_FOLLOWED = 6
_OFFERED_MERGES = 300
_CHART_HEIGHT = 300


def winners(trace: Trace) -> Report:
    """List the count of the pair that each merge joined."""
    table = pd.DataFrame(
        [(k, s.count, pair_label(s.left, s.right)) for k, s in enumerate(trace.steps, 1)],
        columns=["merge", "count", "pair"],
    )
    if not trace.steps:
        return Report(table, "No pair was merged.")
    counts = table["count"].to_numpy()
    sentence = f"The first merge joined a pair seen {times(int(counts[0]))}"
    if len(counts) > 1:
        sentence += f", and merge {len(counts):,} one seen {times(int(counts[-1]))}"
    if (tenth := np.flatnonzero(counts <= counts[0] // 10)).size:
        sentence += f"; the count is down to a tenth by merge {tenth[0] + 1:,}"
    return Report(table, f"{sentence}.", _chart(table, axis("merge", len(table))))


def frequencies(trace: Trace) -> Report:
    """List the tokens in use after the last merge, the most frequent first."""
    counts = token_counts(trace)
    ids = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    counts, tokens = counts[ids], [label(trace.log.tokens[id]) for id in ids]
    ranks = np.arange(1, len(ids) + 1)
    table = pd.DataFrame({"rank": ranks, "count": counts, "token": tokens, "id": ids})
    if len(ids) < 2:
        return Report(table, f"The corpus now uses {counted(len(ids), 'distinct token')}.")
    half = int(np.searchsorted(counts.cumsum(), counts.sum() / 2)) + 1
    return Report(
        table,
        f"The commonest token, “{tokens[0]}”, occurs {times(int(counts[0]))}; half of the text is "
        f"written with {half:,} of the {counted(len(ids), 'token')} in use, and "
        f"{percent(np.mean(counts == 1))} of them occur only once.",
        _chart(table, _count_axis(len(ids), "place in order of frequency"), mode="markers"),
    )


def token_counts(trace: Trace) -> NDArray[np.int64]:
    """Count how often each token occurs in the corpus after the last merge, by id."""
    symbols = np.asarray(trace.log.record.symbols)
    weights = np.repeat(np.array(trace.log.weights, np.int64), np.diff(trace.log.record.starts))
    counts = np.zeros(len(trace.log.tokens), np.int64)
    np.add.at(counts, symbols[symbols >= 0], weights[symbols >= 0])
    for step in trace.steps:
        counts[step.id] += step.replaced
        counts[step.left_id] -= step.replaced
        counts[step.right_id] -= step.replaced
    return counts


def _chart(table: pd.DataFrame, xaxis: dict[str, object], **look: str) -> go.Figure:
    """Chart a table whose first columns are a place, the count there, and what was counted."""
    places, counts, names = (column for _, column in thinned(table).iloc[:, :3].items())
    hover = f"{places.name} %{{x:,}}: %{{hovertext}}, count %{{y:,}}<extra></extra>"
    curve = line(places, counts, "count", 0, hovertext=text(names), hovertemplate=hover, **look)
    yaxis = _count_axis(counts.max(), "count")
    return plotting.figure(curve, height=_CHART_HEIGHT, xaxis=xaxis, yaxis=yaxis, hovermode="x")


def _count_axis(most: int, title: str) -> dict[str, object]:
    """Make an axis for counts, which is logarithmic if they span enough to need it."""
    if most < 50:
        return axis(title, most, rangemode="tozero")
    return axis(f"{title} (log scale)", type="log", dtick=1)


# Following some pairs through training.


def pair_key(pair: Step | PairCount) -> str:
    """Name a pair by its bytes, since ids change with the corpus."""
    return f"{pair.left.hex()}+{pair.right.hex()}"


def followable(trace: Trace) -> dict[str, Step | PairCount]:
    """List the pairs to offer: the most frequent at the start, and those merged early."""
    pairs: list[Step | PairCount] = [*trace.pairs(0, 15), *trace.steps[:_OFFERED_MERGES]]
    return {pair_key(pair): pair for pair in pairs if len(pair.left + pair.right) <= 100}


def followed(trace: Trace, keys: Iterable[str]) -> list[str]:
    """Keep the keys that this trace offers, or failing any, choose some early and later pairs."""
    offered = followable(trace)
    chosen = [key for key in dict.fromkeys(keys) if key in offered]
    first = trace.log.first_id
    later = (key for key, pair in offered.items() if max(pair.left_id, pair.right_id) >= first)
    return chosen[:MOST_FOLLOWED] or list(dict.fromkeys([*islice(offered, 3), *islice(later, 2)]))


def pair_history(trace: Trace, pair: Pair) -> NDArray[np.int64]:
    """Count a pair's occurrences after 0, 1, 2, … merges.

    Wherever its two tokens are made side by side, the pair lives from the step that makes the
    later one until the gap before, between or after them closes.
    """
    (left, left_length, left_born), (right, right_length, right_born) = (
        _made_at(trace, id) for id in pair
    )
    gaps, born = np.asarray(trace.log.record.gaps), max(left_born, right_born)
    start = np.intersect1d(left, right - left_length, assume_unique=True)
    middle = start + left_length
    died = np.minimum.reduce([gaps[start], gaps[middle], gaps[middle + right_length]])
    weights = _weights_at(trace, start)[died > born]
    change = np.zeros(len(trace.steps) + 2, np.int64)
    change[born] = weights.sum()
    np.subtract.at(change, np.minimum(died[died > born], len(change) - 1), weights)
    return change.cumsum()[:-1]


def pair_histories(trace: Trace, keys: Iterable[str]) -> Report:
    """Tabulate each followed pair's count, until a little after the last of them has gone."""
    offered = followable(trace)
    pairs = [offered[key] for key in followed(trace, keys)]
    histories = {
        pair_label(pair.left, pair.right): pair_history(trace, (pair.left_id, pair.right_id))
        for pair in pairs
    }
    last = max((int(np.flatnonzero(h).max(initial=0)) for h in histories.values()), default=0)
    table = pd.DataFrame({"merges": np.arange(len(trace.steps) + 1), **histories}).head(last + 4)
    return Report(table, _history_sentence(trace, pairs, histories), _histories_chart(table))


def _history_sentence(
    trace: Trace, pairs: list[Step | PairCount], histories: dict[str, NDArray[np.int64]]
) -> str:
    """Describe the largest drop in a pair's count that another pair's merge caused."""
    losses = []
    for pair in pairs:
        name = pair_label(pair.left, pair.right)
        drops = -np.diff(histories[name])
        for k in np.flatnonzero(drops > 0).tolist():
            if pair_key(trace.steps[k]) != pair_key(pair):
                losses.append((int(drops[k]), k, name))
    if not losses:
        return "None of these pairs loses an occurrence to another pair's merge."
    _, k, name = max(losses, key=lambda loss: (loss[0], -loss[1]))  # of equal drops, the earliest
    step, (before, after) = trace.steps[k], histories[name][k : k + 2]
    return (
        f"Merge {k + 1:,}, “{pair_label(step.left, step.right)}”, cut the count of "
        f"“{name}” from {before:,} to {after:,}, as the two competed for the same tokens."
    )


def _made_at(trace: Trace, id: int) -> tuple[NDArray[np.intp], int, int]:
    """Find where a token ever starts, its length in symbols, and the step that makes it."""
    record = trace.log.record
    if id not in record.made:
        return np.flatnonzero(np.asarray(record.symbols) == id), 1, 0
    born, sizes = record.made.index(id) + 1, dict[int, int]()
    for step in trace.steps[:born]:
        sizes[step.id] = sizes.get(step.left_id, 1) + sizes.get(step.right_id, 1)
    joints = np.flatnonzero(np.asarray(record.gaps) == born)
    return joints - sizes.get(trace.steps[born - 1].left_id, 1), sizes[id], born


def _weights_at(trace: Trace, places: NDArray[np.intp]) -> NDArray[np.int64]:
    chunks = np.searchsorted(np.asarray(trace.log.record.starts), places, side="right") - 1
    return np.array(trace.log.weights, np.int64)[chunks]


def _histories_chart(table: pd.DataFrame) -> go.Figure:
    """Chart how the counts of some pairs change during training."""
    pairs, stairs = table.drop(columns="merges"), {"shape": "hv"}
    shown = table[pairs.diff().ne(0).any(axis=1) | (table.index == len(table) - 1)]
    return plotting.figure(
        *plotting.lines(shown, "merges", {name: name for name in pairs.columns}, line=stairs),
        height=_CHART_HEIGHT,
        xaxis=axis("merges", len(table)),
        yaxis=axis("count", pairs.to_numpy().max(initial=0), rangemode="tozero"),
        hovermode="x",
        showlegend=True,
    )
