"""Giving each student one mark, and a class its table and totals."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import get_args

from bpe import limits
from bpe.display.player import Replay
from bpe.display.run import Run, make_run
from bpe.display.sentences import counted
from bpe.engine.work import Progress, effort, silent
from bpe.formats.tables import write_csv
from bpe.teaching.checker import wording
from bpe.teaching.checker.assignment import Assignment
from bpe.teaching.checker.diagnosis import Diagnosis, Verdict, diagnose, hidden_faults
from bpe.teaching.checker.documents import Submission
from bpe.teaching.checker.submissions import Student
from bpe.teaching.checker.trainers import bench_for

COLUMNS = ("file", "verdict", "first_wrong", "cause", "explanation", "student", "id", "score")
_STEPS_BEYOND = 10  # that the player shows after the right merges


@dataclass(frozen=True)
class Mark:
    """The result of checking one student's work."""

    file: str
    verdict: Verdict
    first_wrong: int | None  # counted from 1; None unless a merge is wrong
    cause: str | None  # keys of CAUSES, joined by "and" and "or"
    explanation: str
    student: str
    id: str
    score: float | None  # the share of the asked merges that come before the first wrong one
    diagnosis: Diagnosis = field(repr=False, compare=False)
    assignment: Assignment = field(repr=False, compare=False)

    def __bool__(self) -> bool:
        """A mark is true only for right work, so that `assert bpe.check(…)` cannot mislead."""
        return self.verdict == "right"

    @property
    def step(self) -> int:
        """The step at which to open the player: where the list goes wrong or stops too early."""
        return len(self.diagnosis.right) if self.first_wrong or self.verdict == "incomplete" else 0

    def replay(self) -> tuple[Replay, int] | None:
        """Give a correct trainer's work as a replay, and the step at which to open it."""
        run = correct_run(self.assignment, self.diagnosis)
        return (run, self.step) if run else None


@effort(always=5_000, assignment=40, student=10)
def mark(assignment: Assignment, student: Student) -> Mark:
    """Check a student's files, and put the result into words."""
    file, found = _diagnose_files(assignment, student)
    if others := [other.name for other in student.files if other.name != file]:
        note = f"Also handed in: {', '.join(_base(name) for name in others[:10])}."
        found = replace(found, notes=(*found.notes, note))
    cause = " or ".join(" and ".join(finding.causes) for finding in found.findings)
    if found.verdict == "wrong" and found.problem:
        cause = "vocabulary"
    asked = found.wanted or found.merges
    score = round(len(found.right) / asked, 4) if asked else None
    words = wording.explanation(found)
    return Mark(
        file, found.verdict, found.first_wrong, cause or None, words,
        student.name, student.id, score, found, assignment,
    )  # fmt: skip


def _diagnose_files(assignment: Assignment, student: Student) -> tuple[str, Diagnosis]:
    """Find the file that holds a student's list. If several do, they have to agree."""
    lists = [(file, diagnose(assignment, file)) for file in student.lists]
    read = [(file, found) for file, found in lists if found.verdict != "unreadable"]
    # A report or a notebook may quote a few merges. It is a list if it has all that were asked for.
    others = [(file, diagnose(assignment, file)) for file in student.others]
    read += [(file, found) for file, found in others if found.merges == found.wanted]
    checked = lists or others or [(student.files[0], diagnose(assignment, student.files[0]))]
    if not read and len(student.files) == 1 and _is_meant_as_list(*checked[0]):
        read = checked
    if not read:
        file, found = checked[0]
        problem = found.problem or "This has some merges in it, but is not the list."
        return file.name, Diagnosis("unreadable", problem=problem)
    file, found = read[0]
    for other, theirs in [*read[1:], *(each for each in lists if _is_lost_list(*each))]:
        if (theirs.verdict, theirs.right, theirs.merges) != (
            found.verdict,
            found.right,
            found.merges,
        ):
            problem = (
                f"Two lists were handed in, and they do not agree. {_base(file.name)}: "
                f"{wording.headline(found)} {_base(other.name)}: {wording.headline(theirs)} "
                f"{theirs.problem}"
            )
            return file.name, Diagnosis("unreadable", problem=problem.strip())
    return file.name, found


def _is_meant_as_list(file: Submission, found: Diagnosis) -> bool:
    """Tell whether a student's only file holds their list, though it may be short."""
    if found.wanted is None:
        return bool(found.right)
    return found.verdict == "incomplete" and file.name.lower().endswith(".ipynb")


def _is_lost_list(file: Submission, found: Diagnosis) -> bool:
    """Tell whether a file that could not be read may be another list of merges."""
    return found.verdict == "unreadable" and "merge" in _base(file.name).lower()


def _base(name: str) -> str:
    return name.rpartition("/")[2]


@effort(always=5_000, assignment=150, students=50)
def mark_class(
    assignment: Assignment, students: Sequence[Student], progress: Progress = silent
) -> list[Mark]:
    """Mark every student. One whose work cannot be read gets a row like any other."""
    marks = []
    for done, student in enumerate(students):
        progress(done, len(students))
        marks.append(mark(assignment, student))
    return marks


@effort(assignment=2)
def correct_run(assignment: Assignment, found: Diagnosis) -> Run | None:
    """Train correctly, making the student's own choices in ties for as long as they are right."""
    if not found.trial:
        return None
    steps = len(found.right)
    if found.mistake or found.verdict == "incomplete":
        steps = min(steps + _STEPS_BEYOND, found.wanted or limits.APP.merges)
    source, settings = bench_for(assignment).for_engine(found.trial, found.rule, steps)
    return make_run(source, settings if found.rule else replace(settings, picks=found.right))


def as_csv(marks: Sequence[Mark]) -> bytes:
    """Write the marks as CSV, in which no cell can run as a formula."""
    return write_csv(COLUMNS, ([getattr(mark, name) for name in COLUMNS] for mark in marks))


def totals(marks: Sequence[Mark]) -> list[str]:
    """Count the marks by verdict, and the wrong ones by cause, in sentences."""
    verdicts = Counter(mark.verdict for mark in marks)
    counts = [f"{verdicts[name]:,} {name}" for name in get_args(Verdict) if verdicts[name]]
    said = [f"{counted(len(marks), 'student')}: {', '.join(counts)}."]
    causes = Counter(mark.cause or "no known cause" for mark in marks if mark.verdict == "wrong")
    if causes:
        said.append(f"Causes: {', '.join(f'{n:,} {name}' for name, n in causes.most_common())}.")
    return said


@effort(always=5_000, assignment=40)
def blind_spots(assignment: Assignment) -> str:
    """Say which known faults the assignment's corpus cannot reveal, if there are any."""
    names = "; ".join(map(wording.cause_name, hidden_faults(assignment)))
    return names and f"On this corpus, a trainer with one of these faults is marked right: {names}."
