"""Exercises on paper, and their answer key: two HTML files that need nothing else to print."""

from dataclasses import dataclass
from functools import cached_property

import jinja2

from bpe.teaching.exercises.exercises import Exercise, Level, OwnCorpus
from bpe.teaching.exercises.kinds import KINDS, exercise

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, ""),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)


@dataclass(frozen=True)
class Sheet:
    """What a worksheet is made from: a numbered set, or the teacher's own corpus."""

    seed: int
    level: Level
    exam: bool = False  # the set's number gives anyone the key, so an exam does not print it
    corpus: str | None = None
    has_counts: bool = False  # the corpus is a table of word counts
    word: str = ""  # to encode with the corpus's merges

    @cached_property
    def exercises(self) -> tuple[Exercise, ...]:
        """One exercise of each kind, in order."""
        if self.corpus is None:
            return tuple(exercise(self.seed, self.level, kind) for kind in KINDS)
        own = OwnCorpus.read(self.corpus, self.has_counts, self.word, self.seed, self.level)
        return tuple(kind.on(own) for kind in KINDS.values())

    @property
    def origin(self) -> str:
        """Say how to make this sheet again."""
        own = "" if self.corpus is None else "own corpus, "
        return f"{own}set {self.seed}, {self.level}"


def worksheet(sheet: Sheet) -> str:
    """Write the page that students fill in."""
    name, origin = ("Exam", "") if sheet.exam else ("Worksheet", sheet.origin)
    return _page(sheet, name, origin, with_answers=False)


def answer_key(sheet: Sheet) -> str:
    """Write the same page with the answers and their working."""
    return _page(sheet, "Answer key", sheet.origin, with_answers=True)


def file_names(sheet: Sheet) -> tuple[str, str]:
    """Name the worksheet's file and the key's."""
    stem = f"bpe-{'set' if sheet.corpus is None else 'own'}-{sheet.seed}-{sheet.level}"
    return "bpe-exam.html" if sheet.exam else f"{stem}.html", f"{stem}-key.html"


def _page(sheet: Sheet, name: str, origin: str, with_answers: bool) -> str:
    return _TEMPLATES.get_template("worksheet.html").render(
        exercises=sheet.exercises, name=name, origin=origin, with_answers=with_answers
    )
