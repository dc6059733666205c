"""The tables under the Train page's player."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import pandas as pd

from bpe.display import labels
from bpe.display.replays.wordpiece_training import fraction
from bpe.display.run import Run
from bpe.engine.training.trace import Trace
from bpe.engine.training.wordpiece.trace import WordPieceTrace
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


def word_table(run: Run, step: int) -> pd.DataFrame:
    """List each distinct chunk with its count and its tokens spaced out, as textbooks do."""
    trace, record = run.trace, run.trace.log.record
    shown = list(range(len(record.chunks)))
    if not run.pages.weights or len(shown) > MOST_ROWS:
        shown = sorted(shown, key=trace.log.weights.__getitem__, reverse=True)[:MOST_ROWS]
    rows = []
    for index in shown:
        start, end = record.starts[index], record.starts[index + 1] - 1
        ids = list(record.tokens(step, start, min(end, start + 2000)).values())
        whole = end - start <= 2000 and len(ids) <= 60
        kept = ids if whole else ids[:-1][:60]
        tokens = spaced(trace.log.tokens[id] for id in kept)
        rows.append((trace.log.weights[index], tokens if whole else f"{tokens} …"))
    return pd.DataFrame(rows, columns=["count", "tokens"])


def spaced(tokens: Iterable[bytes]) -> str:
    """Write tokens with spaces between them, in that order even if they read right to left."""
    text = " \u200e".join(map(labels.label, tokens))
    return text if "rtl" in map(labels.direction, text) else text.replace("\u200e", "")


def merge_table(trace: Trace, step: int) -> pd.DataFrame:
    """List the latest merges up to a step, numbered from 1."""
    first = max(0, step - MOST_ROWS)
    rows = [
        (number, *map(labels.label, (s.left, s.right, trace.log.tokens[s.id])), s.id, s.count)
        for number, s in enumerate(trace.steps[first:step], first + 1)
    ]
    table = pd.DataFrame(rows, columns=["merge", "left", "right", "new token", "id", "count"])
    if isinstance(trace, WordPieceTrace):
        table["score"] = [fraction(merge.score) for merge in trace.steps[first:step]]
    return table


def hidden_table(hidden: Mapping[str, int]) -> pd.DataFrame:
    """List hidden characters with their names, bytes and the counts given."""
    rows = [
        (labels.label(c), labels.code_point(c), labels.name(c), count, labels.in_hex(c.encode()))
        for c, count in hidden.items()
    ]
    return pd.DataFrame(rows, columns=["drawn as", "code point", "name", "count", "UTF-8 bytes"])
