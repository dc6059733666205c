"""Two training runs on one corpus that differ in one setting."""

from dataclasses import replace
from itertools import product, zip_longest
from typing import Literal, NamedTuple

import pandas as pd

from bpe import limits
from bpe.analysis import held_out
from bpe.analysis.compression.counts import pair_history
from bpe.analysis.report import Report, percent, times
from bpe.display.labels import pair_label
from bpe.display.run import Corpus
from bpe.display.sentences import counted
from bpe.engine.pipeline.splits import SPLIT_NAMES, as_split
from bpe.engine.training.ranking import TIE_RULES
from bpe.engine.training.settings import ALPHABETS, Settings
from bpe.engine.training.trace import Step, StopReason, Trace
from bpe.engine.work import Progress, effort, silent

Varied = Literal["ties", "split", "alphabet", "algorithm"]  # the setting in which two runs differ

_STOPPED = {
    StopReason.REACHED: "has made the merges asked for",
    StopReason.NO_PAIRS: "has no pairs left",
    StopReason.MIN_COUNT: "has no pair left that reaches the minimum count",
    StopReason.VOCABULARY_FULL: "has reached the limit on a vocabulary's size",
}
_CAUSES = {
    "split": "only pairs inside a chunk count, and the two splits cut the text differently",
    "alphabet": "a character of several bytes is one symbol in one run and several in the other",
}


class Overlap(NamedTuple):
    """The ids of the tokens that two runs learned, divided by which of the runs has them."""

    shared: list[int]  # ids in the first run
    only_first: list[int]
    only_second: list[int]  # ids in the second run


def value(settings: Settings, varied: Varied) -> str:
    """Give a run's value of the setting that is varied."""
    values = {"ties": settings.ties, "split": settings.split.kind, "alphabet": settings.alphabet}
    return values[varied]


def alternatives(settings: Settings, varied: Varied) -> list[str]:
    """List the other values that the varied setting could take."""
    options = {"ties": tuple(TIE_RULES), "split": SPLIT_NAMES, "alphabet": ALPHABETS}[varied]
    return [option for option in options if option != value(settings, varied)]


def second_settings(first: Trace, varied: Varied, choice: str) -> Settings:
    """Copy the first run's settings with one changed, allowing both the same number of merges."""
    settings = first.log.settings
    if settings.vocab_size is not None:
        merges = settings.vocab_size - first.log.vocabulary_size(0)
        settings = replace(settings, merges=merges, vocab_size=None)
    if varied == "ties":
        return replace(settings, ties=choice)
    if varied == "split":
        return replace(settings, split=as_split(choice))
    # An id means another token in another alphabet, so the picks go by their bytes.
    picks = tuple((step.left, step.right) for step in first.steps if step.picked)
    return replace(settings, alphabet="bytes" if choice == "bytes" else "characters", picks=picks)


@effort(source=1)
def train_second(
    source: Corpus, settings: Settings, limit: limits.Limits, *, progress: Progress = silent
) -> Trace:
    """Train the second run on the first one's corpus."""
    return held_out.train(source, settings, limit, progress)


def first_difference(first: Trace, second: Trace) -> int | None:
    """Count the merges that two runs share before they differ. Give None if they never do."""
    for k, (a, b) in enumerate(zip_longest(first.steps, second.steps)):
        if a is None or b is None or (a.left, a.right) != (b.left, b.right):
            return k
    return None


def reason(first: Trace, second: Trace, varied: Varied) -> str:
    """Say at which merge two runs first differ, and why."""
    k = first_difference(first, second)
    if k is None:
        return f"Both runs make the same {counted(len(first.steps), 'merge')} in the same order."
    for name, trace in (("A", first), ("B", second)):
        if k == len(trace.steps):
            return (
                f"The runs agree for {counted(k, 'merge')}. Then run {name} stops: "
                f"it {_STOPPED[trace.stop_reason]}."
            )
    a, b = first.steps[k], second.steps[k]
    start = f"The runs part at merge {k + 1:,}: A takes “{_name(a)}” and B takes “{_name(b)}”."
    if a.picked or b.picked:
        return f"{start} A's merge was picked by hand, and not all of its picks occur in run B."
    tie = f"{start} Both occur {times(a.count)}, so the tie rule decides"
    if varied == "ties":
        rules = [TIE_RULES[trace.log.settings.ties].winner for trace in (first, second)]
        return f"{tie}: of the {a.tied:,} tied pairs, A's {rules[0]} and B's {rules[1]}."
    for step, own, other, trace in ((b, "B", "A", first), (a, "A", "B", second)):
        if (elsewhere := _count_in(trace, step, k)) != step.count:
            return (
                f"{start} “{_name(step)}” occurs {times(step.count)} in {own} but "
                f"{times(elsewhere)} in {other}, because {_CAUSES[varied]}."
            )
    return f"{tie}, and the other {varied} puts the tied pairs in another order."


def merges(first: Trace, second: Trace, start: int = 0, end: int | None = None) -> pd.DataFrame:
    """List two runs' merges side by side, and mark the rows in which they differ."""
    rows = []
    for k, steps in enumerate(zip_longest(first.steps[start:end], second.steps[start:end]), start):
        cells = [cell for s in steps for cell in ((_name(s), s.count) if s else ("", None))]
        same = len({(s.left, s.right) if s else None for s in steps}) == 1
        rows.append((k + 1, *cells, "same" if same else "differs"))
    columns = ["merge", "run A", "count in A", "run B", "count in B", "agreement"]
    return pd.DataFrame(rows, columns=columns).astype({columns[2]: "Int64", columns[4]: "Int64"})


def overlap(first: Trace, second: Trace) -> Overlap:
    """Find which learned tokens two runs share.

    A token is shared if the other run has it at all, even in its alphabet: "é" has to be learned
    from bytes, but is there from the start among characters.
    """
    in_first, in_second = set(first.log.tokens), set(second.log.tokens)
    return Overlap(
        [step.id for step in first.steps if first.log.tokens[step.id] in in_second],
        [step.id for step in first.steps if first.log.tokens[step.id] not in in_second],
        [step.id for step in second.steps if second.log.tokens[step.id] not in in_first],
    )


def shares(first: Trace, second: Trace, tokens: Overlap) -> Report:
    """Count the shared tokens, and compare how short each run makes the corpus."""
    table = pd.DataFrame(
        {"learned tokens": ["in both", "only in A", "only in B"], "count": list(map(len, tokens))}
    )
    a, b = (trace.log.corpus_tokens(len(trace.steps)) for trace in (first, second))
    share = len(tokens.shared) / max(len(first.steps), 1)
    return Report(
        table,
        f"Run B also has {len(tokens.shared):,} of the {counted(len(first.steps), 'token')} that A "
        f"learned ({percent(share)}); the corpus ends as {counted(a, 'token')} under A and {b:,} "
        "under B.",
    )


def _name(step: Step) -> str:
    return pair_label(step.left, step.right)


def _count_in(trace: Trace, step: Step, k: int) -> int:
    """Count how often another run's pair occurs in this run after k merges."""
    known = list(enumerate(trace.log.tokens[: trace.steps[k].id]))
    # Two tokens are spelled alike if the text itself holds the end-of-word marker.
    lefts = [id for id, token in known if token == step.left]
    rights = [id for id, token in known if token == step.right]
    return max((int(pair_history(trace, pair)[k]) for pair in product(lefts, rights)), default=0)
