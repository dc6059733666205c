"""The Exercises and Worksheet tabs. Answers are kept in the visitor's browser, and out of links."""

import secrets
from typing import Any

import streamlit as st

from bpe.teaching.exercises import attempts, worksheet
from bpe.teaching.exercises.attempts import TITLES
from bpe.teaching.exercises.exercises import LEVELS, MERGES, SEEDS, OwnCorpus
from bpe.teaching.exhibits import Box, Button, Row
from bpe.ui import exhibit_parts
from bpe.ui.widgets import components, messages
from bpe.ui.workspace import state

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
        titles = {level: level.capitalize() for level in LEVELS}
        components.choice("Level", "practice", "level", titles, label_visibility="visible")
        st.number_input("Set", SEEDS[0], SEEDS[-1], width=130, **state.bound("practice", field))
        st.button("New set", on_click=draw)
        with st.container(width=560):
            about = f"{LEVELS[state.get().practice.level]} {attempts.ABOUT_SETS}"
            messages.say(about if field == "seed" else _ABOUT_EXAMS, "note")


def current_exercise() -> None:
    """Show the chosen exercise, take an answer and mark it."""
    components.choice("Exercise", "practice", "exercise", TITLES, widget=st.pills, wrap=True)
    chosen = state.get().practice
    attempt = state.answers().attempt(chosen.seed, chosen.level, chosen.exercise)
    box_key = f"answer-{chosen.seed}-{chosen.level}-{chosen.exercise}"

    def press(action: str, *given: Any) -> None:
        answers = state.answers()
        latest = answers.attempt(*attempt.exercise)
        if action == "turn":
            state.change("practice", level=given[0], exercise=given[1])
            components.focus_on("exercise")
        elif action == "check":
            state.put_answers(answers.with_attempt(latest.answering(st.session_state[box_key])))
        elif latest.chosen == attempt.chosen:  # or else it is the second click of a double-click
            latest = latest.after(*given)
            state.put_answers(answers.with_attempt(latest))
            if given[0] != "choose" or not latest.wrong:  # the pressed button is about to go
                components.focus_on("work")

    with st.container(border=True, key="exercise"):
        exhibit_parts.draw(attempts.statement(attempt), "practice", "exercise")
        with st.container(key="work"):
            for part in attempts.work(attempt, state.answers().attempts):
                match part:
                    case Row(parts=[Box() as box, Button() as check]):
                        _answer_form(box, check, attempt.typed.strip(), box_key, press)
                    case _:
                        exhibit_parts.draw([part], "practice", press=press)


def _answer_form(box: Box, check: Button, typed: str, key: str, press: exhibit_parts.Press) -> None:
    """Show the box for an answer, which is not in the workspace, and which Enter sends."""
    form = st.form(f"form-{key}", border=False)
    with form.container(horizontal=True, vertical_alignment="bottom"):
        hint = box.placeholder
        st.text_input(box.label, typed, key=key, placeholder=hint, width=320, autocomplete="off")
        kind: Any = "primary" if check.primary else "secondary"
        st.form_submit_button(check.label, on_click=press, args=check.action, type=kind)


def printable() -> None:
    """Show the worksheet, with its options and buttons to download it and its answer key."""
    seed_field = "exam_set" if state.get().practice.exam else "seed"
    set_controls(seed_field)
    chosen, seed, own = state.get().practice, state.value("practice", seed_field), None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        components.choice(
            "Corpus", "practice", "sheet_source", _SOURCES, label_visibility="visible"
        )
        st.toggle("Exam: do not print the set's number", **state.bound("practice", "exam"))
    if chosen.sheet_source != "set":
        has_counts, word = chosen.sheet_source == "counts", chosen.sheet_word.strip()
        _own_corpus(has_counts, MERGES[chosen.level])
        if not chosen.sheet_corpus.strip():
            messages.say("Type a short corpus above, and the worksheet is made from it.", "info")
            return
        own = OwnCorpus.read(chosen.sheet_corpus, has_counts, word, seed, chosen.level)

    (name, page), (key_name, key) = worksheet.files(seed, chosen.level, chosen.exam, own).items()
    with st.container(horizontal=True, vertical_alignment="center"):
        label = "Exam sheet" if chosen.exam else "Worksheet"
        components.download(label, page, name, "sheet", type="primary")
        components.download("Answer key", key, key_name, "key")
        st.caption("Two separate files. Open one in a browser, and print it.")
    st.iframe(page, height=620, alt="The worksheet")


def _own_corpus(has_counts: bool, merges: int) -> None:
    left, right = st.columns([5, 2])
    with left:
        hint = "low 5, lower 2, newest 6, widest 3" if has_counts else "A sentence or two"
        exhibit_parts.draw([Box("sheet_corpus", "Your corpus", 2, hint)], "practice")
    word = state.bound("practice", "sheet_word")
    right.text_input("Word to encode", placeholder="Made up if empty", **word)
    st.caption(f"The level sets the number of merges, here {merges}. The set varies the questions.")
