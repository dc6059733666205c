"""Giving each student one mark, and a class its table and totals."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

from bpe.display.sentences import counted
from bpe.engine.work import Progress, effort, silent
from bpe.formats.tables import write_csv
from bpe.teaching.checker.assignment import Assignment
from bpe.teaching.checker.diagnosis import Mark, Verdict, diagnose
from bpe.teaching.checker.submissions import Student

COLUMNS = ("file", "verdict", "first_wrong", "cause", "explanation", "student", "id", "score")


@effort(always=5_000, assignment=40, student=10)
def mark(assignment: Assignment, student: Student) -> Mark:
    """Check a student's files."""
    found = _of_list(assignment, student)
    others = [_base(other.name) for other in student.files if other.name != found.file]
    notes = [f"Also handed in: {', '.join(others[:10])}."] if others else []
    return replace(found, student=student.name, id=student.id, notes=(*found.notes, *notes))


def _of_list(assignment: Assignment, student: Student) -> Mark:
    """Find the file that holds a student's list, and mark it. If several do, they have to agree."""
    lists = [diagnose(assignment, file) for file in student.lists]
    others = [diagnose(assignment, file) for file in student.others]
    first = (lists or others or [diagnose(assignment, student.files[0])])[0]
    # A report or a notebook may quote a few merges. It is a list if it has all that were asked for.
    read = [one for one in lists if one.fit] + [one for one in others if one.merges == one.wanted]
    if not read:
        if not first.fit or (len(student.files) == 1 and _is_meant_as_list(first)):
            return first
        return Mark.unreadable(first.file, "This has some merges in it, but is not the list.")
    first = read[0]
    lost = [one for one in lists if not one.fit and "merge" in _base(one.file).lower()]
    for other in read[1:] + lost:
        if _outcome(other) != _outcome(first):
            both = [f"{_base(one.file)}: {one.headline} {one.reasons[0]}" for one in (first, other)]
            problem = f"Two lists were handed in, and they do not agree. {' '.join(both)}"
            return Mark.unreadable(first.file, problem)
    return first


def _is_meant_as_list(found: Mark) -> bool:
    """Tell whether a student's only file holds their list, though it may be short."""
    if found.wanted is None:
        return bool(found.score)
    return found.verdict == "incomplete" and found.file.lower().endswith(".ipynb")


def _outcome(found: Mark) -> object:
    return found.verdict, found.merges, found.fit and found.fit.pairs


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
