"""How often pairs and tokens occur as training goes on.

Nothing is trained again. A trace records which merge closed the gap between each two neighbouring
symbols, and all of these counts follow from that.
"""

from collections.abc import Iterable
from itertools import islice, pairwise
from operator import itemgetter

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bpe.analysis import plotting
from bpe.analysis.report import Report
from bpe.display.labels import label, pair_label
from bpe.display.sentences import counted, percent, times
from bpe.engine.record import Pair
from bpe.engine.training.trace import PairCount, Step, Trace

MOST_FOLLOWED = 6
_OFFERED_MERGES = 300


def winners(trace: Trace) -> Report:
    """List the count of the pair that each merge joined, in a run of one merge or more."""
    counts = np.array([step.count for step in trace.steps])
    pairs = [pair_label(step.left, step.right) for step in trace.steps]
    table = pd.DataFrame({"merge": range(1, len(pairs) + 1), "count": counts, "pair": pairs})
    sentence = f"The first merge joined a pair seen {times(counts[0])}"
    if len(counts) > 1:
        sentence += f", and merge {len(counts):,} one seen {times(counts[-1])}"
    if (tenth := np.flatnonzero(counts <= counts[0] // 10)).size:
        sentence += f"; the count is down to a tenth by merge {tenth[0] + 1:,}"
    chart = plotting.lines(table, {"count": ""}, _count_axis("count", counts.max()))
    return Report(table, f"{sentence}.", chart)


def frequencies(trace: Trace) -> Report:
    """List the tokens in use after the last merge, the most frequent first."""
    counts = token_counts(trace)
    ids = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    counts, tokens = counts[ids], [label(trace.log.tokens[id]) for id in ids]
    ranks = np.arange(1, len(ids) + 1)
    table = pd.DataFrame({"rank": ranks, "count": counts, "token": tokens, "id": ids})
    half = np.searchsorted(counts.cumsum(), counts.sum() / 2) + 1
    axes = _count_axis("count", counts[0]), _count_axis("place in order of frequency", len(ids))
    return Report(
        table,
        f"The commonest token, “{tokens[0]}”, occurs {times(counts[0])}; half of the text is "
        f"written with {half:,} of the {counted(len(ids), 'token')} in use, and "
        f"{percent(np.mean(counts == 1))} of them occur only once.",
        plotting.lines(table, {"count": ""}, *axes, mode="markers"),
    )


def token_counts(trace: Trace) -> NDArray[np.int64]:
    """Count how often each token occurs in the corpus after the last merge, by id."""
    symbols = np.asarray(trace.log.record.symbols)
    counts = np.zeros(len(trace.log.tokens), np.int64)
    np.add.at(counts, symbols[symbols >= 0], _weights(trace)[symbols >= 0])
    for step in trace.steps:
        counts[step.id] += step.replaced
        counts[step.left_id] -= step.replaced
        counts[step.right_id] -= step.replaced
    return counts


def _count_axis(title: str, most: int) -> plotting.Json:
    """Make an axis for counts, which is logarithmic if they span enough to need it."""
    if most < 50:
        return plotting.axis(title, most, rangemode="tozero")
    return plotting.axis(f"{title} (log scale)", type="log", dtick=1)


# Following some pairs through training.


def followable(trace: Trace) -> dict[str, Step | PairCount]:
    """List the pairs to offer: the most frequent at the start, and those merged early.

    A pair's key is its bytes in hex, since ids change with the corpus.
    """
    pairs: list[Step | PairCount] = [*trace.pairs(0, 15), *trace.steps[:_OFFERED_MERGES]]
    return {f"{p.left.hex()}+{p.right.hex()}": p for p in pairs if len(p.left + p.right) <= 100}


def followed(trace: Trace, keys: Iterable[str]) -> list[str]:
    """Keep the keys that this trace offers, or failing any, choose some early and later pairs."""
    offered, first = followable(trace), trace.log.first_id
    chosen = [key for key in dict.fromkeys(keys) if key in offered]
    later = (key for key, pair in offered.items() if max(pair.left_id, pair.right_id) >= first)
    return chosen[:MOST_FOLLOWED] or list(dict.fromkeys([*islice(offered, 3), *islice(later, 2)]))


def pair_histories(trace: Trace, pairs: tuple[Step | PairCount, ...]) -> Report:
    """Tabulate each pair's count, until a little after the last of them has gone."""
    histories = pd.DataFrame(
        {pair_label(p.left, p.right): pair_history(trace, (p.left_id, p.right_id)) for p in pairs}
    )
    histories = histories.head(np.flatnonzero(histories.any(axis=1)).max(initial=0) + 4)
    table = histories.reset_index(names="merges")
    corners = table[histories.diff().ne(0).any(axis=1) | (table.index == len(table) - 1)]
    yaxis = plotting.axis("count", histories.to_numpy().max(initial=0), rangemode="tozero")
    names, xaxis = {name: name for name in histories.columns}, plotting.axis("merges", len(table))
    chart = plotting.lines(corners, names, yaxis, xaxis, line={"shape": "hv"})
    return Report(table, _largest_loss(trace, histories), chart)


def _largest_loss(trace: Trace, histories: pd.DataFrame) -> str:
    """Describe the largest drop in a pair's count that another pair's merge caused."""
    losses = [
        (before - after, k, name, winner, before, after)
        for name in histories.columns
        for k, (before, after) in enumerate(pairwise(histories[name]))
        if after < before
        and (winner := pair_label(trace.steps[k].left, trace.steps[k].right)) != name
    ]
    if not losses:
        return "None of these pairs loses an occurrence to another pair's merge."
    _, k, name, winner, before, after = max(losses, key=itemgetter(0))
    return (
        f"Merge {k + 1:,}, “{winner}”, cut the count of “{name}” from {before:,} to {after:,}, as "
        "the two competed for the same tokens."
    )


def pair_history(trace: Trace, pair: Pair) -> NDArray[np.int64]:
    """Count a pair's occurrences after 0, 1, 2, … merges.

    Wherever its two tokens are made side by side, the pair lives from the step that makes the
    later one until the gap before, between or after them closes.
    """
    left, left_length, left_born = _made_at(trace, pair[0])
    right, right_length, right_born = _made_at(trace, pair[1])
    gaps, born = np.asarray(trace.log.record.gaps), max(left_born, right_born)
    start = np.intersect1d(left, right - left_length, assume_unique=True)
    middle = start + left_length
    died = np.minimum.reduce([gaps[start], gaps[middle], gaps[middle + right_length]])
    weights = _weights(trace)[start[died > born]]
    change = np.zeros(len(trace.steps) + 2, np.int64)
    change[born] = weights.sum()
    np.subtract.at(change, np.minimum(died[died > born], len(change) - 1), weights)
    return change.cumsum()[:-1]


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


def _weights(trace: Trace) -> NDArray[np.int64]:
    """Give, for each symbol of the record, how often its chunk occurs."""
    return np.repeat(np.array(trace.log.weights, np.int64), np.diff(trace.log.record.starts))
