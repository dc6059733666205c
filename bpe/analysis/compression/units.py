"""Bytes, characters, words and BPE side by side: a small vocabulary against a short text."""

from collections import Counter
from typing import NamedTuple

import pandas as pd

from bpe.analysis import held_out
from bpe.analysis.compression.curve import Curve
from bpe.analysis.report import Report, percent
from bpe.display.run import Corpus
from bpe.engine.pipeline.pretokenizer import PreTokenizer
from bpe.engine.pipeline.splits import as_split
from bpe.engine.work import Progress, effort, silent


class Baseline(NamedTuple):
    """How one choice of unit, such as whole words, does on the held-out text."""

    name: str
    vocabulary: int
    length: int  # of the held-out text
    unknown: int


@effort(training=0.25, held=0.25)
def baselines(training: Corpus, held: Corpus, *, progress: Progress = silent) -> list[Baseline]:
    """Measure the held-out text in bytes, in characters and in words.

    The vocabulary of characters or words is those of the training text, plus one unknown token.
    """
    letters = _characters(held)
    units = [Baseline("Bytes", 256, sum(len(c.encode()) * n for c, n in letters.items()), 0)]
    for done, (name, tally) in enumerate({"Characters": _characters, "Words": _words}.items()):
        progress(done, 2)
        known, met = tally(training), tally(held)
        unknown = sum(times for unit, times in met.items() if unit not in known)
        units.append(Baseline(name, len(known) + 1, met.total(), unknown))
    return units


def side_by_side(baselines: list[Baseline], curve: Curve, held: held_out.HeldOut) -> Report:
    """Put BPE's figures in one table with those of bytes, characters and words."""
    bpe = Baseline("BPE", curve.first_vocabulary + curve.merges, int(held.tokens[-1]), held.unknown)
    units = [*baselines, bpe]
    shares = [unit.unknown / max(unit.length, 1) for unit in units]
    table = pd.DataFrame(units, columns=["unit", "vocabulary size", "held-out tokens", "unknown"])
    in_bytes, _, words = baselines
    return Report(
        table.assign(**{"unknown share": shares}),
        f"The held-out text is {in_bytes.length:,} tokens as bytes, {words.length:,} as words with "
        f"{percent(shares[2])} unknown, and {bpe.length:,} under BPE with "
        f"{percent(shares[3]) if bpe.unknown else 'none'} unknown.",
    )


def _characters(source: Corpus) -> Counter[str]:
    if isinstance(source, str):
        return Counter(source)
    letters: Counter[str] = Counter()
    for word, times in source:
        for letter in word:
            letters[letter] += times
    return letters


def _words(source: Corpus) -> Counter[str]:
    return held_out.chunks_of(source, PreTokenizer((as_split("whitespace"),))).chunks
