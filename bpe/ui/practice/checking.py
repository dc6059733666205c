"""The Check my merges tab: a corpus, one list or a whole class's files, and the marks."""

import hashlib
import html
import zlib
from collections.abc import Iterable, Sequence
from functools import partial

import pandas as pd
import streamlit as st

from bpe import limits
from bpe.display.sentences import counted
from bpe.engine.pipeline.splits import as_split, pattern_split
from bpe.engine.training.ranking import TIE_RULES
from bpe.engine.work import size_of
from bpe.errors import BPEError
from bpe.formats.typed_lists import read_specials
from bpe.teaching.checker import marks, submissions, wording
from bpe.teaching.checker.assignment import Assignment, could_be_table
from bpe.teaching.checker.marks import Mark
from bpe.teaching.checker.submissions import Student
from bpe.teaching.training_setup import CHOICES, SPLITS
from bpe.ui.jobs import runner
from bpe.ui.widgets import components, messages, pictures, reports, uploads
from bpe.ui.workspace import state
from bpe.ui.workspace.fields import Upload
from bpe.ui.workspace.sections import Practice

# What a program gives on the Hugging Face course's corpus if it forgets the counts.
EXAMPLE = {
    "corpus_form": "counts",
    "corpus": "hug 10\npug 5\npun 12\nbun 4\nhugs 5",
    "merges": "[('u', 'g'), ('h', 'ug'), ('u', 'n'), ('p', 'ug')]",
}
_ANY = {"any": "not stated"}
_FILES_NAMED = 6
_KINDS: dict[str, messages.Tone] = {"right": "success", "legal": "info"}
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
        if asked := _summary(chosen):
            messages.say(f"The assignment asks for: {asked}.", "note")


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
    assignment = _assignment(chosen, corpus)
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
            uploads.file("Text, or a CSV of word counts", "practice", "corpus_file", _took_corpus)


def _merges_box(chosen: Practice) -> None:
    if chosen.submissions:
        names = [upload.name for upload in chosen.submissions]
        _held("Merges", names, "Remove the files", submissions=())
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
                _settings(chosen)


def _held(title: str, names: list[str], remove: str, **emptied: object) -> None:
    """List uploaded files in the place of a text box. What was typed comes back without them."""
    more = f", and {len(names) - _FILES_NAMED:,} more" if names[_FILES_NAMED:] else ""
    with st.container(border=True, gap="xsmall"):
        listed = f"{counted(len(names), 'file')}: {', '.join(names[:_FILES_NAMED])}{more}"
        messages.say(f"{title} from {listed}")
        st.button(remove, on_click=_fill, kwargs=emptied)


def _settings(chosen: Practice) -> None:
    st.caption("Optional. Whatever is not stated here, we try every way.")
    first, second = st.columns(2)
    splits = _ANY | SPLITS
    rules = _ANY | {
        name: f"{rule.title} ({rule.used_by.split(',')[0]})" for name, rule in TIE_RULES.items()
    }
    units = _ANY | CHOICES["alphabet"]
    with first:
        count = state.bound("practice", "merge_count")
        st.number_input("Number of merges (0 if not stated)", 0, limits.APP.merges, **count)
        st.selectbox(
            "Ties", rules, format_func=rules.__getitem__, **state.bound("practice", "ties")
        )
        st.selectbox(
            "Split", splits, format_func=splits.__getitem__, **state.bound("practice", "split")
        )
        if chosen.split == "pattern" or chosen.pattern:
            st.text_input("Pattern", **state.bound("practice", "pattern"))
    with second:
        st.selectbox(
            "Alphabet", units, format_func=units.__getitem__, **state.bound("practice", "alphabet")
        )
        marker = state.bound("practice", "end_of_word")
        st.text_input("End-of-word marker", disabled=chosen.no_marker, **marker)
        st.checkbox("No end-of-word marker", **state.bound("practice", "no_marker"))
        st.text_input("Special tokens", **state.bound("practice", "specials"))


def _summary(chosen: Practice) -> str:
    marker = f"marker: {chosen.end_of_word[:20]}" if chosen.end_of_word else ""
    parts = [
        counted(chosen.merge_count, "merge") if chosen.merge_count else "",
        chosen.alphabet if chosen.alphabet != "any" else "",
        f"split: {SPLITS[chosen.split]}" if chosen.split != "any" else "",
        f"ties: {TIE_RULES[chosen.ties].title}" if chosen.ties != "any" else "",
        "no marker" if chosen.no_marker else marker,
        f"special: {chosen.specials[:60]}" if chosen.specials else "",
    ]
    return " · ".join(filter(None, parts))


def _assignment(chosen: Practice, corpus: str) -> Assignment:
    """Turn what is on the page into the assignment that the checker takes."""
    split = None if chosen.split in ("any", "pattern") else as_split(chosen.split)
    if chosen.split == "pattern" and chosen.corpus_form == "text":
        if not chosen.pattern:
            raise BPEError("There is no pattern. Give one, or choose another split.")
        split = pattern_split(chosen.pattern)
    asked = Assignment(
        corpus="",
        merges=chosen.merge_count or None,
        split=split,
        alphabet=None if chosen.alphabet == "any" else chosen.alphabet,
        end_of_word="" if chosen.no_marker else chosen.end_of_word or None,
        ties=None if chosen.ties == "any" else chosen.ties,
        specials=read_specials(chosen.specials) or None,
        other_pattern=chosen.pattern,
    )
    is_table = chosen.corpus_form == "counts"
    return runner.run(Assignment.with_texts, asked, (corpus,), is_table, label="Reading the corpus")


def _typed(chosen: Practice) -> tuple[str, str]:
    """Return what is typed. It is checked on request, and not at each key."""
    return chosen.corpus, chosen.merges


def _fill(**fields: object) -> None:
    """Change some fields for the visitor, and check the result without waiting for the button."""
    state.change("practice", **fields)
    st.session_state["checked"] = _typed(state.get().practice)


def _took_corpus(upload: Upload) -> dict[str, str]:
    """Close the menu, so that the verdict can be seen, and choose the form that the name shows."""
    st.session_state.update({"check-corpus-menu": False, "asked_to_check": _has_merges()})
    return {"corpus_form": "counts" if upload.is_table else "text"}


def _took_files(given: tuple[Upload, ...]) -> dict[str, str]:
    st.session_state.update({"check-merges-menu": False, "asked_to_check": True})
    return {}


def _has_merges() -> bool:
    return bool(state.get().practice.merges or state.get().practice.submissions)


def _show_mark(mark: Mark) -> None:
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


def _show_class(assignment: Assignment, students: tuple[Student, ...]) -> None:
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
            _show_mark(opened)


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
