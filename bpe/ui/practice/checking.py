"""The Check my merges tab: a corpus, one list or a whole class's files, and the marks."""

import zlib
from collections.abc import Sequence
from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bpe import limits
from bpe.display.sentences import counted
from bpe.engine.work import size_of
from bpe.errors import BPEError
from bpe.teaching.checker import causes, marks, submissions
from bpe.teaching.checker.assignment import Assignment, could_be_table
from bpe.teaching.checker.diagnosis import Mark, correct_run
from bpe.teaching.exhibits import Say
from bpe.teaching.training_setup import CHOICES
from bpe.ui.exhibit_parts import draw
from bpe.ui.jobs import runner
from bpe.ui.widgets import components, messages, pictures, uploads
from bpe.ui.workspace import state
from bpe.ui.workspace.fields import Upload
from bpe.ui.workspace.sections import Practice

# What a program gives on the Hugging Face course's corpus if it forgets the counts.
EXAMPLE = {
    "corpus_form": "counts",
    "corpus": "hug 10\npug 5\npun 12\nbun 4\nhugs 5",
    "merges": "[('u', 'g'), ('h', 'ug'), ('u', 'n'), ('p', 'ug')]",
}
_FILES_NAMED = 6
_ROW_HEIGHT, _ROWS_SHOWN = 35, 7


def inputs() -> None:
    """Draw the boxes for the corpus and the merges, and the button that checks them."""
    chosen = state.get().practice
    st.session_state.setdefault("checked", _typed(chosen))  # a link opens with its result
    st.markdown(
        "Does your program, or your hand calculation, disagree with the book? Give its corpus and "
        "its merges, and we look for the reason. To mark a class, upload all its files."
    )
    left, right = st.columns(2)
    with left.container(gap="xsmall"):
        _corpus_box(chosen)
    with right.container(gap="xsmall"):
        _merges_box(chosen)
    with st.container(horizontal=True, vertical_alignment="center"):
        # A callback, since the text's last edit can start a run that cuts the click's own short.
        pressed = {"asked_to_check": True}
        label = "Check the files" if chosen.submissions else "Check my merges"
        st.button(label, type="primary", on_click=st.session_state.update, args=[pressed])
        if not (chosen.corpus or chosen.corpus_file or chosen.merges or chosen.submissions):
            st.button("Try an example", on_click=_fill, kwargs=EXAMPLE)
        if asked := chosen.stated():
            messages.say(f"What the assignment asks · {asked}", "note")


def result() -> None:
    """Draw the verdict on the typed list, or on each student's files, once a check is asked for."""
    chosen, pressed = state.get().practice, st.session_state.pop("asked_to_check", False)
    if pressed:
        st.session_state["checked"] = _typed(chosen)
    corpus = chosen.corpus_file.text if chosen.corpus_file else chosen.corpus
    if chosen.submissions and not corpus:
        messages.say("Now give the corpus that these merges were learned from.", "info")
        return
    is_ready = corpus and (chosen.merges or chosen.submissions)
    if st.session_state["checked"] != _typed(chosen) or not (pressed or is_ready):
        return
    if size_of(corpus) > limits.TYPED_TEXT:
        raise BPEError(
            f"This corpus is over {limits.megabytes(limits.TYPED_TEXT)}, the limit for a check in "
            "the app. Use a part of it, since a fault shows there too, or use `bpe-lab check`."
        )
    if chosen.corpus_form == "text" and not _is_known_text(chosen, corpus):
        return
    options = chosen.options() | {"other_pattern": chosen.pattern}
    asked = Assignment.of(merges=chosen.merge_count or None, **options)
    is_table = chosen.corpus_form == "counts"
    assignment = runner.run(Assignment.on, asked, ((corpus,),), is_table, label="Reading")
    if chosen.submissions:
        given = tuple((upload.name, upload.data) for upload in chosen.submissions)
        students = runner.run(submissions.from_uploads, given, label="Opening the files")
    else:
        students = (submissions.one_student(components.within_limit(chosen.merges)),)
    if len(students) == 1:
        _show_mark(runner.run(marks.mark, assignment, *students, label="Checking"))
    elif assignment.states_length:
        _show_class(assignment, students)
    else:
        question = "How many merges were they asked for? A list that stops early is not right."
        messages.say(f"These are the files of {len(students):,} students. {question}", "info")
        st.number_input(
            "Merges asked for",
            min_value=1,
            max_value=limits.APP.merges,
            value=None,
            key="class-merges",
            on_change=lambda: _fill(merge_count=st.session_state["class-merges"] or 0),
            width=200,
        )


def _is_known_text(chosen: Practice, corpus: str) -> bool:
    """Tell whether the corpus is surely a text. If it could be a table, ask which it is."""
    checksum = zlib.crc32(corpus.encode())
    if chosen.known_text == checksum or not runner.run(could_be_table, corpus, label="Reading"):
        return True
    question = "Is this corpus a table of word counts, or a text? The right merges depend on it."
    messages.say(question, "info")
    with st.container(horizontal=True):
        st.button("It is word counts", on_click=_fill, kwargs={"corpus_form": "counts"})
        st.button("It is a text", on_click=_fill, kwargs={"known_text": checksum})
    return False


def _corpus_box(chosen: Practice) -> None:
    hint = "low 5\nlower 2" if chosen.corpus_form == "counts" else "The text that you trained on"
    if chosen.corpus_file:
        _held("Corpus", [chosen.corpus_file.name], "Remove the file", corpus_file=Upload())
    else:
        components.text_box("Corpus", "practice", "corpus", rows=5, placeholder=hint, labelled=True)
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        components.choice("The corpus is", "practice", "corpus_form", CHOICES["source"])
        with st.popover("Corpus file", key="check-corpus-menu", on_change="rerun"):
            uploads.files("Text, or a CSV of word counts", "practice", "corpus_file", _took_corpus)


def _merges_box(chosen: Practice) -> None:
    if chosen.submissions:
        names = [upload.name for upload in chosen.submissions]
        box = _held("Merges", names, "Remove the files", submissions=())
        if len(newest := {one.name: one for one in chosen.submissions}) < len(names):
            box.caption("Some files have the same name. Each is marked as a different student's.")
            kept = {"submissions": tuple(newest.values())}
            box.button("Keep only the newest of each name", on_click=_fill, kwargs=kept)
    else:
        hint = "One a line, such as:  e s\nOr as your program prints them:  [(b'e', b's'), …]"
        components.text_box(
            "Your merges", "practice", "merges", rows=5, placeholder=hint, labelled=True
        )
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        with st.popover("Merges files", key="check-merges-menu", on_change="rerun"):
            label = "One student's files, many students', or a zip from your course site"
            most = limits.APP_UNZIPPED
            uploads.files(label, "practice", "submissions", _took_files, most, listed=False)
        # Drawn only when open: a widget in a closed menu misses the value that a link gave it.
        menu = st.popover("What the assignment asks", key="check-asks", on_change="rerun")
        if menu.open:
            with menu.container(width=560):
                st.caption("Optional. Whatever is not stated here, we try every way.")
                settings = chosen.inputs()
                for column, half in zip(st.columns(2), (settings[:3], settings[3:]), strict=True):
                    with column.container(gap="xsmall"):
                        draw(half, "practice")


def _held(title: str, names: list[str], remove: str, **emptied: object) -> DeltaGenerator:
    """List uploaded files in the place of a text box. What was typed comes back without them."""
    more = f", and {len(names) - _FILES_NAMED:,} more" if names[_FILES_NAMED:] else ""
    with (box := st.container(border=True, gap="xsmall")):
        listed = f"{counted(len(names), 'file')}: {', '.join(names[:_FILES_NAMED])}{more}"
        messages.say(f"{title} from {listed}")
        st.button(remove, on_click=_fill, kwargs=emptied)
    return box


def _typed(chosen: Practice) -> tuple[str, str]:
    """Return what is typed. It is checked on request, and not at each key."""
    return chosen.corpus, chosen.merges


def _fill(**values: object) -> None:
    """Change some fields for the visitor, and check the result without waiting for the button."""
    state.change("practice", **values)
    st.session_state["checked"] = _typed(state.get().practice)


def _took_corpus(upload: Upload) -> dict[str, str]:
    """Close the menu, so that the verdict can be seen, and choose the form that the name shows."""
    has_merges = state.get().practice.merges or state.get().practice.submissions
    st.session_state.update({"check-corpus-menu": False, "asked_to_check": bool(has_merges)})
    return {"corpus_form": "counts" if upload.is_table else "text"}


def _took_files(given: tuple[Upload, ...]) -> dict[str, str]:
    st.session_state.update({"check-merges-menu": False, "asked_to_check": True})
    return {}


def _show_mark(mark: Mark) -> None:
    """Show one verdict, its causes, and a correct trainer stopped where the list goes astray."""
    draw(mark.parts(), "practice")
    if mark.fit:
        run = runner.run(correct_run, mark.assignment, mark.fit, mark.wanted, label="Training")
        pictures.training(run, "check-player", step=mark.step)


def _show_class(assignment: Assignment, students: tuple[submissions.Student, ...]) -> None:
    """Show a row for each student, and the verdict on the one that is clicked."""
    marked = runner.run(marks.mark_class, assignment, students, label="Marking")
    blind_spots = runner.run(causes.blind_spots, assignment, label="Trying the known faults")
    with st.container(horizontal=True, vertical_alignment="center"):
        title, *more = marks.totals(marked)
        draw([Say(" ".join([*more, "Click a row to open it."]), "info", title)], "practice")
        components.download("Marks as CSV", marks.as_csv(marked), "marks.csv")
    opened = _table(marked)
    if blind_spots:
        messages.say(blind_spots, "note")
    if opened is not None:
        with st.container(key="opened-mark"), st.container():
            st.markdown(f"**{messages.literal(opened.student)}** · {messages.literal(opened.file)}")
            _show_mark(opened)


def _table(marked: Sequence[Mark]) -> Mark | None:
    """Draw the marks, and return the one whose row was clicked."""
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
        key=f"marks-{hash(tuple(mark.file for mark in marked))}",
    )
    cells = event["selection"]["cells"]
    return marked[cells[0][0]] if cells else None
