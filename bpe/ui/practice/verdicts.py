"""What the Check my merges tab found: one verdict with its player, or a class's table."""

import hashlib
import html
from collections.abc import Iterable, Sequence
from functools import partial

import pandas as pd
import streamlit as st

from bpe.teaching.checker import marks, wording
from bpe.teaching.checker.assignment import Assignment
from bpe.teaching.checker.marks import Mark
from bpe.teaching.checker.submissions import Student
from bpe.ui.jobs import runner
from bpe.ui.widgets import components, messages, pictures, reports

_KINDS: dict[str, messages.Tone] = {"right": "success", "legal": "info"}
_ROW_HEIGHT, _ROWS_SHOWN = 35, 7


def of_one(mark: Mark) -> None:
    """Show one verdict, its causes, and a correct trainer stopped where the list goes astray."""
    found = mark.diagnosis
    run = runner.run(marks.correct_run, mark.assignment, found, label="Training")
    if run is None:
        messages.say(f"{wording.headline(found)} {mark.explanation}", "error")
        return
    left, right = st.columns(2) if found.findings else (st.container(), st.container())
    with left:
        _panel(wording.headline(found), wording.details(found), _KINDS.get(mark.verdict, "warning"))
    with right:
        for number, finding in enumerate(found.findings):
            title = f"{'Or' if number else 'Likely cause'}: {wording.title(finding)}"
            _panel(title, wording.evidence(found, finding), "info")
    if found.notes:
        messages.say("\n".join(found.notes), "note")
    if mark.first_wrong:
        st.caption("A correct trainer, stopped just before the first wrong merge:")
    elif mark.verdict == "incomplete":
        st.caption("A correct trainer, stopped where the list ends:")
    pictures.training(run, "check-player", step=mark.step)


def of_class(assignment: Assignment, students: tuple[Student, ...]) -> None:
    """Show a row for each student, and the verdict on the one that is clicked."""
    marked = runner.run(marks.mark_class, assignment, students, label="Marking")
    blind_spots = runner.run(marks.blind_spots, assignment, label="Trying the known faults")
    with st.container(horizontal=True, vertical_alignment="center"):
        totals = marks.totals(marked)
        _panel(totals[0], [" ".join([*totals[1:], "Click a row to open it."])], "info")
        reports.download("Marks as CSV", marks.as_csv(marked), "marks.csv")
    opened = _table(marked)
    if blind_spots:
        messages.say(blind_spots, "note")
    if opened is not None:
        with st.container(key="opened-mark"), st.container():
            st.markdown(f"**{messages.literal(opened.student)}** · {messages.literal(opened.file)}")
            of_one(opened)


def _table(marked: Sequence[Mark]) -> Mark | None:
    """Draw the marks, and return the one whose row was clicked."""
    names = [mark.file for mark in marked]
    table = pd.DataFrame(
        {
            "Student": mark.student,
            "Id": mark.id,
            "Verdict": mark.verdict,
            "Score": "" if mark.score is None else f"{mark.score:.0%}",
            "First wrong": f"{mark.first_wrong or ''}",
            "Cause": mark.cause or "",
            "Explanation": mark.explanation,
        }
        for mark in marked
    )
    event = st.dataframe(
        table,
        hide_index=True,
        column_config={"Explanation": st.column_config.TextColumn(width="large")},
        height=_ROW_HEIGHT * (min(len(marked), _ROWS_SHOWN) + 1) + 3,
        on_select=partial(components.focus_on, "opened-mark"),  # which is below the fold
        selection_mode="single-cell",
        # With other files, the same row would be another student's, so the selection starts afresh.
        key=f"marks-{hashlib.sha256(repr(names).encode()).hexdigest()[:16]}",
    )
    cells = event["selection"]["cells"]
    return marked[cells[0][0]] if cells else None


def _panel(title: str, lines: Iterable[str], kind: messages.Tone) -> None:
    body = "".join(f"<br>{html.escape(line)}" for line in lines)
    st.html(f'<p class="message {kind}"><strong>{html.escape(title)}</strong>{body}</p>')
