"""Stepping stones: tokens that are made while a corpus is encoded, and all merged away again."""

from collections import Counter
from dataclasses import dataclass

import pandas as pd

from bpe.analysis import held_out
from bpe.analysis.report import Report, percent, times
from bpe.display.labels import label
from bpe.display.run import Corpus
from bpe.display.sentences import counted
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.work import Progress, effort, silent


@dataclass(frozen=True, eq=False)
class Stones:
    """The stepping stones that a corpus has under one tokenizer."""

    ids: list[int]  # the most often made first
    figures: Report  # a row for each id


@effort(source=1)
def find(tokenizer: Tokenizer, source: Corpus, *, progress: Progress = silent) -> Stones:
    """Encode a corpus, and find the tokens that are made on the way but never left at the end."""
    made: Counter[int] = Counter()
    became: dict[int, Counter[int]] = {}
    kept: set[int] = set()
    for chunk, weight in held_out.watched(
        held_out.chunks_of(source, tokenizer.pretokenizer), progress
    ):
        kept.update(tokenizer.model.encode(chunk))
        for _, left, right, new, *_ in tokenizer.model.joins(chunk):
            made[new] += weight
            became.setdefault(left, Counter())[new] += weight
            became.setdefault(right, Counter())[new] += weight
    ids = sorted(made.keys() - kept, key=lambda id: (-made[id], id))
    tokens = tokenizer.vocabulary
    rows = [
        (id, label(tokens[id]), made[id], label(tokens[became[id].most_common(1)[0][0]]))
        for id in ids
    ]
    table = pd.DataFrame(rows, columns=["id", "token", "times made", "mostly became"])
    return Stones(ids, Report(table, _sentence(rows, len(made))))


def _sentence(rows: list[tuple[int, str, int, str]], made: int) -> str:
    if not made:
        return "No merge applies to this corpus, so there are no stepping stones."
    if not rows:
        return "Every token that is made while encoding this corpus is still in use at the end."
    _, token, count, longer = rows[0]
    return (
        f"Encoding this corpus makes {counted(made, 'different token')} and leaves {len(rows):,} "
        f"of them unused ({percent(len(rows) / made)}): “{token}” is made {times(count)}, "
        f"but always goes into a longer token such as “{longer}”."
    )
