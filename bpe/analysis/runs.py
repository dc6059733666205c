"""Two BPE runs on one corpus that differ in one setting: where they part, and what they share."""

from dataclasses import replace
from itertools import product, zip_longest
from typing import Literal

import pandas as pd

from bpe.analysis import plotting
from bpe.analysis.counts import pair_history
from bpe.analysis.report import Report
from bpe.display.labels import pair_label
from bpe.display.sentences import STOPPED_AT, counted, percent, times
from bpe.engine.pipeline.splits import SPLIT_NAMES, as_split
from bpe.engine.training.extending import with_split
from bpe.engine.training.ranking import TIE_RULES
from bpe.engine.training.settings import ALPHABETS, Settings
from bpe.engine.training.trace import Step, Trace
from bpe.errors import BPEError

Varied = Literal["ties", "split", "alphabet", "algorithm"]  # the setting in which two runs differ

_CAUSES = {
    "split": "only pairs inside a chunk count, and the two splits cut the text differently",
    "alphabet": "a character of several bytes is one symbol in one run and several in the other",
}


def alternatives(settings: Settings, varied: Varied) -> list[str]:
    """List the values that the varied setting could take, starting with the one that it has."""
    split = settings.pretokenizer.only_split  # a base may have stages that training does not offer
    own, options = {
        "ties": (settings.ties, tuple(TIE_RULES)),
        "split": (split.kind if split else "its own", SPLIT_NAMES),
        "alphabet": (settings.alphabet, ALPHABETS),
    }[varied]
    return list(dict.fromkeys([own, *options]))


def second_settings(first: Trace, varied: Varied, choice: str) -> Settings:
    """Copy the first run's settings with one changed, allowing both the same number of merges."""
    settings = first.log.settings
    if settings.vocab_size is not None:
        merges = settings.vocab_size - first.log.vocabulary_size(0)
        settings = replace(settings, merges=merges, vocab_size=None)
    if varied == "ties":
        return replace(settings, ties=choice)
    if varied == "split":
        base = None if settings.base is None else with_split(settings.base, as_split(choice))
        return replace(settings, split=as_split(choice), base=base)
    if settings.base is not None:
        raise BPEError(
            "Training goes on from another tokenizer, whose own tokens are the alphabet. Change "
            "something else, or start from single bytes in Settings."
        )
    # An id means another token in another alphabet, so the picks go by their bytes.
    picks = tuple(
        (s.left, s.right) if s.picked else None for s in first.steps[: len(settings.picks)]
    )
    return replace(settings, alphabet="bytes" if choice == "bytes" else "characters", picks=picks)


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
            limit = STOPPED_AT[trace.stop_reason]
            return f"The runs agree for {counted(k, 'merge')}. Then run {name} stops, at {limit}."
    a, b = first.steps[k], second.steps[k]
    start = f"The runs part at merge {k + 1:,}: A takes “{_name(a)}” and B takes “{_name(b)}”."
    if a.picked or b.picked:
        return f"{start} A's merge was picked by hand, and is not possible in run B."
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


def only_in(trace: Trace, other: Trace) -> list[int]:
    """List the tokens that a run learned and another lacks.

    The other's alphabet counts too: "é" has to be learned from bytes, but is there from the start
    among characters.
    """
    theirs = set(other.log.tokens)
    return [step.id for step in trace.steps if trace.log.tokens[step.id] not in theirs]


def shares(first: Trace, second: Trace) -> Report:
    """Count the shared tokens, and compare how short each run makes the corpus."""
    learned, own = len(first.steps), len(only_in(first, second))
    counts = {"in both": learned - own, "only in A": own, "only in B": len(only_in(second, first))}
    a, b = first.log.lengths[-1], second.log.lengths[-1]
    return Report(
        pd.DataFrame(counts.items(), columns=["learned tokens", "count"]),
        f"Run B also has {learned - own:,} of the {counted(learned, 'token')} that A learned "
        f"({percent((learned - own) / max(learned, 1))}); the corpus ends as {counted(a, 'token')} "
        f"under A and {b:,} under B.",
        plotting.bars(pd.Series(counts, name=""), "learned tokens"),
    )


def _name(step: Step) -> str:
    return pair_label(step.left, step.right)


def _count_in(trace: Trace, step: Step, k: int) -> int:
    """Count how often another run's pair occurs in this run after k merges."""
    known = list(enumerate(trace.log.tokens))
    # Two tokens are spelled alike if the text itself holds the end-of-word marker.
    lefts = [id for id, token in known if token == step.left]
    rights = [id for id, token in known if token == step.right]
    return max((int(pair_history(trace, pair)[k]) for pair in product(lefts, rights)), default=0)
