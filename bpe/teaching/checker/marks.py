"""Marking a whole class: one row for each submission, as a table and as totals."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import get_args

from bpe.display.sentences import counted
from bpe.engine.work import Progress, effort, silent
from bpe.formats.tables import write_csv
from bpe.teaching.checker import wording
from bpe.teaching.checker.assignment import Assignment
from bpe.teaching.checker.diagnosis import Diagnosis, Verdict, diagnose
from bpe.teaching.checker.submissions import Submission

COLUMNS = ("file", "verdict", "first_wrong", "cause", "explanation")


@dataclass(frozen=True)
class Mark:
    """The result of checking one submission."""

    file: str
    verdict: Verdict
    first_wrong: int | None  # counted from 1; None unless the verdict is "wrong"
    cause: str | None  # keys of CAUSES, joined by "and" and "or"
    explanation: str
    _diagnosis: Diagnosis = field(repr=False, compare=False)

    def __bool__(self) -> bool:
        """A mark is true only for right work, so that `assert bpe.check(…)` cannot mislead."""
        return self.verdict == "right"


def mark(assignment: Assignment, submission: Submission) -> Mark:
    """Check one submission, and put the result into words."""
    found = diagnose(assignment, submission)
    cause = " or ".join(" and ".join(finding.causes) for finding in found.findings)
    explanation = wording.explanation(found)
    return Mark(
        submission.name, found.verdict, found.first_wrong, cause or None, explanation, found
    )


def diagnosis_of(mark: Mark) -> Diagnosis:
    """Return the facts behind a mark."""
    return mark._diagnosis


@effort(always=5_000, assignment=150, submissions=50)
def mark_class(
    assignment: Assignment, submissions: Sequence[Submission], progress: Progress = silent
) -> list[Mark]:
    """Check every submission. One that cannot be read gets its row like any other."""
    marks = []
    for done, submission in enumerate(submissions):
        progress(done, len(submissions))
        marks.append(mark(assignment, submission))
    progress(len(marks), len(marks))
    return marks


def as_row(mark: Mark) -> list[object]:
    """Return a mark's cells, in the order of COLUMNS."""
    return [getattr(mark, name) for name in COLUMNS]


def short_names(names: Sequence[str]) -> list[str]:
    """Leave off the folders that all these files are in.

    >>> short_names(["week3.zip/ana/merges.txt", "week3.zip/anil/merges.txt"])
    ['ana/merges.txt', 'anil/merges.txt']
    """
    folder = names[0][: names[0].rfind("/") + 1]
    while not all(name.startswith(folder) for name in names):
        folder = folder[: folder.rfind("/", 0, -1) + 1]
    return [name.removeprefix(folder) for name in names]


def as_csv(marks: Sequence[Mark]) -> bytes:
    """Write the marks as CSV, in which no cell can run as a formula."""
    return write_csv(COLUMNS, map(as_row, marks))


def totals(marks: Sequence[Mark]) -> list[str]:
    """Count the marks by verdict, and the wrong ones by cause, in sentences."""
    verdicts = Counter(mark.verdict for mark in marks)
    counts = [f"{verdicts[name]:,} {name}" for name in get_args(Verdict) if verdicts[name]]
    said = [f"{counted(len(marks), 'submission')}: {', '.join(counts)}."]
    causes = Counter(mark.cause or "no known cause" for mark in marks if mark.verdict == "wrong")
    if causes:
        said.append(f"Causes: {', '.join(f'{n:,} {name}' for name, n in causes.most_common())}.")
    return said


def unequal_lengths(marks: Sequence[Mark]) -> str:
    """Say so if lists of different lengths were all accepted because no length was stated."""
    accepted = [diagnosis_of(mark) for mark in marks if mark.verdict in ("right", "legal")]
    lengths = {found.merges for found in accepted if found.wanted is None}
    if len(lengths) < 2:
        return ""
    return f"The accepted lists have from {min(lengths):,} to {max(lengths):,} merges."
