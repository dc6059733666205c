"""The Exercises and Worksheet tabs. Answers are kept in the visitor's browser, and out of links."""

import secrets

import streamlit as st

from bpe.engine.record import Pair
from bpe.teaching.exercises import attempts, worksheet
from bpe.teaching.exercises.attempts import TITLES, Attempt, Screen
from bpe.teaching.exercises.exercises import LEVELS, MERGES, SEEDS
from bpe.ui.widgets import components, messages, pictures
from bpe.ui.workspace import state
from bpe.ui.workspace.sections import Practice

_SOURCES = {"set": "From the set", "text": "My own text", "counts": "My own word counts"}
_SHORT_SEEDS = range(1, 10_000)  # short enough to read out to a class
_SECRET_SEEDS = range(100_000, SEEDS.stop)  # too many for a student to try one after another
_ABOUT_EXAMS = (
    "An exam has a secret set, which is in no link and is printed only on the key. "
    "Whoever knows the number can make the key."
)


def set_controls(field: str = "seed") -> None:
    """Ask for the level and the number of the set. An exam keeps its number in another field."""

    def draw() -> None:
        number = secrets.choice(_SHORT_SEEDS if field == "seed" else _SECRET_SEEDS)
        state.change("practice", **{field: number}, exercise=next(iter(TITLES)))

    if not state.value("practice", field):
        draw()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.segmented_control(
            "Level",
            LEVELS,
            format_func=str.capitalize,
            required=True,
            **state.bound("practice", "level"),
        )
        st.number_input("Set", SEEDS[0], SEEDS[-1], width=130, **state.bound("practice", field))
        st.button("New set", on_click=draw)
        with st.container(width=560):
            about = attempts.about_sets(state.get().practice.level)
            messages.say(about if field == "seed" else _ABOUT_EXAMS, "note")


def current_exercise() -> None:
    """Show the chosen exercise, take an answer and mark it."""
    components.choice("Exercise", "practice", "exercise", TITLES, widget=st.pills, wrap=True)
    attempt = _attempt(state.get().practice.exercise)
    shown = attempts.screen(attempt)
    with st.container(border=True, key="exercise"):
        _statement(shown)
        if shown.choices:
            _choose_merge(shown, attempt)
        if shown.placeholder:
            _type_answer(shown, attempt)
        with st.container(key="feedback"):
            for text, tone in shown.messages:
                messages.say(text, tone)
        _next_buttons(attempt)


def _attempt(kind: str) -> Attempt:
    chosen = state.get().practice
    return state.answers().attempt(chosen.seed, chosen.level, kind)


def _keep(attempt: Attempt, then_focus: str = "") -> None:
    state.put_answers(state.answers().with_attempt(attempt))
    if then_focus:
        components.focus_on(then_focus)


def _latest(attempt: Attempt) -> Attempt:
    """Find the latest attempt at an exercise. A callback may hold an older one."""
    return state.answers().attempt(*attempt.exercise)


def _statement(shown: Screen) -> None:
    messages.say(shown.question, "info")
    if shown.corpus:
        pictures.view(shown.corpus.picture, "exercise-corpus", title=shown.corpus.title)
    for row in shown.ids:
        messages.figures(row)
    if shown.merges:
        with st.container(horizontal=True, gap="xsmall"):
            for number, merge in enumerate(shown.merges):
                with st.container(width=150, gap=None):
                    st.caption(merge.title)
                    pictures.view(merge.picture, f"exercise-merge-{number}")
    if shown.note:
        messages.say(shown.note, "note")
    if shown.progress:
        messages.say(shown.progress)


def _choose_merge(shown: Screen, attempt: Attempt) -> None:
    def choose(pair: Pair) -> None:
        if _latest(attempt).chosen != attempt.chosen:  # the second click of a double-click
            return
        tried = _latest(attempt).choosing(pair)
        _keep(
            tried, "" if tried.wrong else "pairs" if attempts.screen(tried).choices else "feedback"
        )

    st.markdown(f"**{shown.prompt}**")
    with st.container(horizontal=True, gap="xsmall", key="pairs"):
        for name, pair in shown.choices:
            st.button(messages.literal(name), on_click=choose, args=[pair])


def _type_answer(shown: Screen, attempt: Attempt) -> None:
    key = f"answer-{attempt.seed}-{attempt.level}-{attempt.kind}"
    if not st.session_state.get(key):
        st.session_state[key] = attempt.typed if attempt.typed.strip() else ""
    with (
        st.form(f"form-{key}", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        hint = shown.placeholder
        st.text_input("Your answer", key=key, placeholder=hint, width=320, autocomplete="off")
        st.form_submit_button(
            "Check",
            on_click=lambda: _keep(_latest(attempt).answering(st.session_state[key])),
            type="secondary" if attempt.solved else "primary",
        )


def _next_buttons(attempt: Attempt) -> None:
    def work(method: str) -> None:
        _keep(getattr(_latest(attempt), method)(), "pairs" if method == "restarted" else "feedback")

    def turn(level: str, kind: str) -> None:
        state.change("practice", level=level, exercise=kind)
        components.focus_on("exercise")

    solved = [kind for kind in TITLES if _attempt(kind).solved]
    with st.container(horizontal=True, vertical_alignment="center"):
        for way in attempts.ways_on(attempt, solved):
            action, *arguments = way.action
            st.button(
                way.label,
                on_click=work if action == "work" else turn,
                args=arguments,
                type="primary" if way.primary else "tertiary",
            )
        st.caption(attempts.tally(solved), text_alignment="right")


def printable() -> None:
    """Show the worksheet, with its options and buttons to download it and its answer key."""
    set_controls("exam_set" if state.get().practice.exam else "seed")
    chosen = state.get().practice
    with st.container(horizontal=True, vertical_alignment="bottom"):
        components.choice(
            "Corpus", "practice", "sheet_source", _SOURCES, label_visibility="visible"
        )
        st.toggle("Exam: do not print the set's number", **state.bound("practice", "exam"))
    is_own = chosen.sheet_source != "set"
    if is_own:
        _own_corpus(chosen)
    if is_own and not chosen.sheet_corpus.strip():
        messages.say("Type a short corpus above, and the worksheet is made from it.", "info")
        return

    sheet = worksheet.Sheet(
        chosen.exam_set if chosen.exam else chosen.seed,
        chosen.level,
        chosen.exam,
        corpus=chosen.sheet_corpus if is_own else None,
        has_counts=chosen.sheet_source == "counts",
        word=chosen.sheet_word.strip(),
    )
    page, (name, key_name) = worksheet.worksheet(sheet), worksheet.file_names(sheet)
    with st.container(horizontal=True, vertical_alignment="center"):
        label = "Exam sheet" if chosen.exam else "Worksheet"
        st.download_button(label, page, name, on_click="ignore", type="primary")
        st.download_button("Answer key", worksheet.answer_key(sheet), key_name, on_click="ignore")
        st.caption("Two separate files. Open one in a browser, and print it.")
    st.iframe(page, height=620, alt="The worksheet")


def _own_corpus(chosen: Practice) -> None:
    left, right = st.columns([5, 2])
    with left:
        is_text = chosen.sheet_source == "text"
        hint = "A sentence or two" if is_text else "low 5, lower 2, newest 6, widest 3"
        components.text_box(
            "Your corpus", "practice", "sheet_corpus", rows=2, placeholder=hint, labelled=True
        )
    with right:
        word = state.bound("practice", "sheet_word")
        st.text_input("Word to encode", placeholder="Made up if empty", **word)
    merges = MERGES[chosen.level]
    st.caption(f"The level sets the number of merges, here {merges}. The set varies the questions.")
