"""The tables of a WordPiece or a Unigram run. Those that BPE shares are in `training.py`."""

import pandas as pd

from bpe.analysis.training import MOST_ROWS, spaced
from bpe.display.labels import label
from bpe.display.replays.wordpiece_training import fraction
from bpe.engine.training.unigram.trace import UnigramTrace
from bpe.engine.training.wordpiece.trace import WordPieceTrace
from bpe.engine.work import effort


@effort(trace=0.2)
def score_table(trace: WordPieceTrace, step: int) -> pd.DataFrame:
    """List the pairs after `step` merges, best first, each with the counts that make its score."""
    tokens = trace.log.tokens
    rows = [
        (label(tokens[p.left]), label(tokens[p.right]), *p[2:], fraction(p.score), float(p.score))
        for p in trace.log.ranked(step)[:MOST_ROWS]
    ]
    columns = ["left", "right", "count", "left's count", "right's count", "score", "as a decimal"]
    return pd.DataFrame(rows, columns=columns)


@effort(trace=2)
def piece_table(trace: UnigramTrace, step: int) -> pd.DataFrame:
    """List the pieces after `step` removals: the cheapest first, and the single characters last."""
    log, costs = trace.log, trace.costs(step)
    counts = {piece.encode(): count for piece, count in zip(log.pieces, log.counts, strict=True)}
    characters = [piece.encode() for piece in log.pieces if len(piece) == 1]
    total = log.standings[step].total
    rows = [
        (label(piece), counts[piece], counts[piece] / total, costs.get(piece))
        for piece in [*costs, *characters]
    ]
    return pd.DataFrame(rows, columns=["piece", "count", "probability", "cost of removing"])


def cut_table(trace: UnigramTrace, step: int) -> pd.DataFrame:
    """List the most frequent words with their best cuts, and what each adds to the loss."""
    log, rows = trace.log, []
    words = list(log.words)
    if len(words) > MOST_ROWS:
        words = sorted(words, key=log.words.__getitem__, reverse=True)[:MOST_ROWS]
    for word in words:
        pieces = spaced(log.pieces[id].encode() for id in log.cut(word, step))
        score = log.log_probability(word, step)
        rows.append((log.words[word], pieces, score, -log.words[word] * score))
    return pd.DataFrame(rows, columns=["count", "tokens", "log probability", "share of the loss"])


def removal_table(trace: UnigramTrace, step: int, most: int = MOST_ROWS) -> pd.DataFrame:
    """List the latest removals up to a step, numbered from 1."""
    first = max(0, step - most)
    rows = [
        (number, label(s.removed), s.cost, s.tied, len(s.recut), s.loss, s.corpus_tokens)
        for number, s in enumerate(trace.steps[first:step], first + 1)
    ]
    columns = ["removal", "piece", "cost", "pieces tied", "words cut anew", "loss", "corpus tokens"]
    return pd.DataFrame(rows, columns=columns)
