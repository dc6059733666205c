"""The compression ratio after every merge, on the training text and on held-out text."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bpe import limits
from bpe.analysis import held_out
from bpe.analysis.held_out import HeldOut
from bpe.analysis.report import Report, percent
from bpe.display.run import Corpus
from bpe.display.sentences import counted
from bpe.engine.training.settings import Settings
from bpe.engine.training.trace import StopReason, Trace
from bpe.engine.work import Progress, effort, silent

_SETTINGS = {
    StopReason.REACHED: "the limit on merges",
    StopReason.MIN_COUNT: "the minimum count",
    StopReason.VOCABULARY_FULL: "the limit on a vocabulary's size",
}


@dataclass(frozen=True, eq=False)
class Curve:
    """The length of the training text, and of any held-out text, at each step of a run."""

    size: int  # of the training text, in UTF-8 bytes
    tokens: NDArray[np.int64]  # after 0, 1, 2, … merges
    first_vocabulary: int
    no_repeats: int | None  # the step from which no pair occurs twice, if training got there
    held: HeldOut | None
    cut_short_by: StopReason | None  # what stopped training while some pair still repeated

    @property
    def merges(self) -> int:
        """The number of merges that the run made."""
        return len(self.tokens) - 1


def of_trace(trace: Trace, held: HeldOut | None = None) -> Curve:
    """Read the curve from a run that is already trained."""
    return Curve(
        size=trace.corpus_bytes,
        tokens=lengths(trace),
        first_vocabulary=trace.log.vocabulary_size(0),
        no_repeats=no_repeats(trace),
        held=held,
        cut_short_by=cut_short_by(trace),
    )


@effort(source=1)
def of_share(
    source: Corpus,
    settings: Settings,
    percent: int,
    limit: limits.Limits,
    *,
    progress: Progress = silent,
) -> Curve:
    """Train again without a share of the corpus, and test on that share."""
    kept, held = held_out.set_aside(source, percent, settings.specials)
    trace = held_out.train(kept, settings, limit, progress)
    return of_trace(trace, held_out.measure(trace.tokenizer(), held))


def lengths(trace: Trace) -> NDArray[np.int64]:
    """List the corpus's length in tokens after 0, 1, 2, … merges."""
    return np.array(
        [trace.log.first_length, *(step.corpus_tokens for step in trace.steps)], np.int64
    )


def no_repeats(trace: Trace) -> int | None:
    """Find the first step after which no pair occurs twice, or None if there is none.

    The highest count never rises from one step to the next, so a binary search finds it.
    """
    steps = range(len(trace.steps) + 1)
    step = bisect_left(steps, True, key=lambda k: all(p.count < 2 for p in trace.pairs(k, 1)))
    return step if step in steps else None


def cut_short_by(trace: Trace) -> StopReason | None:
    """Give the reason why training stopped, if it stopped while some pair still occurred twice."""
    repeats = any(pair.count >= 2 for pair in trace.pairs(len(trace.steps), 1))
    return trace.stop_reason if repeats else None


def unfinished(reason: StopReason) -> str:
    """Say that a setting ended training early, so that the curve's end is no finding."""
    return f"Training stopped at {_SETTINGS[reason]} while pairs still repeated"


def ratios(curve: Curve) -> Report:
    """Tabulate the compression ratio, in bytes per token, after each merge."""
    merges = np.arange(curve.merges + 1)
    table = pd.DataFrame(
        {
            "merges": merges,
            "vocabulary size": merges + curve.first_vocabulary,
            "training tokens": curve.tokens,
            "training ratio": curve.size / np.maximum(curve.tokens, 1),
        }
    )
    if curve.held:
        table["held-out tokens"] = curve.held.tokens
        table["held-out ratio"] = curve.held.size / curve.held.tokens
    return Report(table, _sentence(curve))


def _sentence(curve: Curve) -> str:
    start = (
        f"After {counted(curve.merges, 'merge')}, a token holds "
        f"{curve.size / max(curve.tokens[-1], 1):.2f} bytes of the training text"
    )
    if curve.held is None and curve.cut_short_by:
        return f"{start}. {unfinished(curve.cut_short_by)}."
    if curve.held is None:
        return f"{start}."
    held = curve.held
    start += f" and {held.size / held.tokens[-1]:.2f} of the held-out text"
    saved = held.tokens[0] - held.tokens
    if held.unknown * 10 > held.tokens[-1]:
        return f"{start}, but {percent(held.unknown / held.tokens[-1])} of those are unknown."
    if curve.cut_short_by:
        return f"{start}. {unfinished(curve.cut_short_by)}, so more merges may save more."
    if not saved[-1]:
        return f"{start}, where no merge applies."
    last, most = int(saved.argmax()), int(np.searchsorted(saved, 0.9 * saved[-1]))
    if last <= 0.9 * curve.merges:
        return f"{start}, which gains nothing from any merge after number {last:,}."
    return f"{start}, which gets nine tenths of its saving by merge {most:,}."
