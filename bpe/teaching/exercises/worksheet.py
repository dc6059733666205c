"""Exercises on paper, and their answer key: two HTML files that need nothing else to print."""

from functools import partial

import jinja2

from bpe.teaching.exercises.exercises import Level, OwnCorpus
from bpe.teaching.exercises.kinds import KINDS, exercise

_LOADER = jinja2.PackageLoader(__package__, "")
_TEMPLATES = jinja2.Environment(loader=_LOADER, autoescape=True, trim_blocks=True)


def files(seed: int, level: Level, exam: bool, own: OwnCorpus | None = None) -> dict[str, str]:
    """Write the sheet and then its key, each under its file's name.

    They are on a numbered set, or on the teacher's `own` corpus. The set's number gives anyone the
    key, so it is nowhere on an exam's sheet.
    """
    tasks = [kind.on(own) if own else exercise(seed, level, name) for name, kind in KINDS.items()]
    origin = f"{'own corpus, ' if own else ''}set {seed}, {level}"
    stem = f"bpe-{'own' if own else 'set'}-{seed}-{level}"
    page = partial(_TEMPLATES.get_template("worksheet.html").render, exercises=tasks)
    key = {f"{stem}-key.html": page(name="Answer key", origin=origin, with_answers=True)}
    if exam:
        return {"bpe-exam.html": page(name="Exam")} | key
    return {f"{stem}.html": page(name="Worksheet", origin=origin)} | key
