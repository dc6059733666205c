"""What the Check my merges tab found: one verdict with its player, or a class's table."""

import hashlib
import html
from collections.abc import Iterable, Sequence
from functools import partial

import pandas as pd
import streamlit as st

from bpe.teaching.checker import marks, wording
from bpe.teaching.checker.assignment import Assignment
from bpe.teaching.checker.causes import CAUSES
from bpe.teaching.checker.diagnosis import Diagnosis
from bpe.teaching.checker.marks import Mark
from bpe.teaching.checker.playback import correct_run
from bpe.teaching.checker.submissions import Submission
from bpe.ui.jobs import runner
from bpe.ui.widgets import focus, messages, pictures, reports

_KINDS: dict[str, messages.Tone] = {"right": "success", "legal": "info"}
_ROW_HEIGHT, _ROWS_SHOWN = 35, 7


def of_one(assignment: Assignment, diagnosis: Diagnosis) -> None:
    """Show one verdict, its causes, and a correct trainer stopped where the list goes astray."""
    match = diagnosis.match
    if match is None:
        messages.say(f"{wording.headline(diagnosis)} {diagnosis.problem}", "error")
        return
    left, right = st.columns(2) if diagnosis.findings else (st.container(), st.container())
    with left:
        said = wording.details(diagnosis) + wording.asides(diagnosis)
        _panel(wording.headline(diagnosis), said, _KINDS.get(diagnosis.verdict, "warning"))
    with right:
        for number, finding in enumerate(diagnosis.findings):
            title = f"{'Or' if number else 'Likely cause'}: {wording.title(finding)}"
            _panel(title, [wording.evidence(diagnosis, finding), wording.advice(finding)], "info")
    if notes := wording.notes(diagnosis):
        messages.say("\n".join(notes), "note")

    stops_early = diagnosis.verdict in ("wrong", "incomplete")
    if stops_early:
        where = "just before the first wrong merge" if diagnosis.mistake else "where the list ends"
        st.caption(f"A correct trainer, stopped {where}:")
    run = runner.run(correct_run, assignment, diagnosis, label="Training")
    pictures.training(run, "check-player", step=len(match.pairs) if stops_early else 0)
    if diagnosis.attempts:
        rows = [(CAUSES[a.cause].title, wording.outcome(diagnosis, a)) for a in diagnosis.attempts]
        with st.expander("The causes that we ran", expanded=not diagnosis.findings):
            st.table(pd.DataFrame(rows, columns=["Cause", "Against the list"]), hide_index=True)


def of_class(assignment: Assignment, handed_in: tuple[Submission, ...]) -> None:
    """Show a row for each submission, and the verdict on the one that is clicked."""
    marked = runner.run(marks.mark_class, assignment, handed_in, label="Marking")
    with st.container(horizontal=True, vertical_alignment="center"):
        totals = marks.totals(marked)
        _panel(totals[0], [" ".join([*totals[1:], "Click a row to open it."])], "info")
        reports.download("Marks as CSV", marks.as_csv(marked), "marks.csv")
    if unequal := marks.unequal_lengths(marked):
        advice = "State the number under What the assignment asks to have their length checked."
        messages.say(f"{unequal} {advice}", "warning")
    if (opened := _table(marked)) is None:
        return
    with st.container(key="opened-mark"), st.container():
        st.markdown(f"**{messages.literal(opened.file)}**")
        of_one(assignment, marks.diagnosis_of(opened))


def _table(marked: Sequence[Mark]) -> Mark | None:
    """Draw the marks, and return the one whose row was clicked."""
    names = [mark.file for mark in marked]
    table = pd.DataFrame([marks.as_row(mark) for mark in marked], columns=marks.COLUMNS)
    table["file"] = marks.short_names(names)
    table["first_wrong"] = [f"{mark.first_wrong or ''}" for mark in marked]
    columns = {
        "file": st.column_config.TextColumn("File"),
        "verdict": st.column_config.TextColumn("Verdict"),
        "first_wrong": st.column_config.TextColumn("First wrong"),
        "cause": st.column_config.TextColumn("Cause"),
        "explanation": st.column_config.TextColumn("Explanation", width="large"),
    }
    event = st.dataframe(
        table.fillna(""),
        hide_index=True,
        column_config=columns,
        height=_ROW_HEIGHT * (min(len(marked), _ROWS_SHOWN) + 1) + 3,
        on_select=partial(focus.send_to, "opened-mark"),  # which is below the fold
        selection_mode="single-cell",
        # With other files, the same row would be another student's, so the selection starts afresh.
        key=f"marks-{hashlib.sha256(repr(names).encode()).hexdigest()[:16]}",
    )
    cells = event["selection"]["cells"]
    return marked[cells[0][0]] if cells else None


def _panel(title: str, lines: Iterable[str], kind: messages.Tone) -> None:
    body = "".join(f"<br>{html.escape(line)}" for line in lines)
    st.html(f'<p class="message {kind}"><strong>{html.escape(title)}</strong>{body}</p>')
