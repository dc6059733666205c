"""The Exercises tab. Answers are kept in the visitor's browser, and out of links."""

import secrets
from contextlib import suppress
from dataclasses import replace
from typing import Any

import streamlit as st

from bpe.display import views
from bpe.display.labels import label
from bpe.engine.record import Pair
from bpe.errors import BPEError, valid_text
from bpe.teaching.exercises import address, marking
from bpe.teaching.exercises.exercises import LEVELS, SEEDS, TITLES, Exercise, ExerciseKind, exercise
from bpe.ui.widgets import focus, messages, pictures
from bpe.ui.workspace import state
from bpe.ui.workspace.answers import Attempt

_HINTS = {
    "count": "A whole number",
    "encode": "Tokens with spaces between: a bc d",
    "decode": "The text",
    "ratio": "A number such as 1.25",
}
_NEW_SEEDS = 9_999  # short enough to read out to a class
_SOLVED = "solved"  # a parameter of the page's address, which `address.py` reads


def _attempt(kind: ExerciseKind) -> Attempt:
    chosen = state.get().practice
    return state.answers().attempt(chosen.seed, chosen.level, kind)


def _update(attempt: Attempt, **fields: Any) -> None:
    """Change the latest attempt at an exercise. A callback may hold an older one."""
    latest = state.answers().attempt(*attempt.exercise)
    state.put_answers(state.answers().with_attempt(replace(latest, **fields)))


def _read_address() -> None:
    """Mark as solved the exercises that a bookmarked address lists."""
    for place in address.read(st.query_params.get(_SOLVED, "")):
        _update(Attempt(*place), solved=True)
    st.query_params.pop(_SOLVED, None)


def set_controls() -> None:
    """Ask for the level and the number of the set."""

    def draw() -> None:
        state.change("practice", seed=1 + secrets.randbelow(_NEW_SEEDS), exercise="count")

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.segmented_control(
            "Level",
            LEVELS,
            format_func=str.capitalize,
            required=True,
            **state.bound("practice", "level"),
        )
        st.number_input("Set", SEEDS[0], SEEDS[-1], width=130, **state.bound("practice", "seed"))
        st.button("New set", on_click=draw)
        with st.container(width=560):
            level = LEVELS[state.get().practice.level]
            messages.say(f"{level} The same set number gives everyone the same exercises.", "note")


def current_exercise() -> None:
    """Show the chosen exercise, take an answer and mark it."""
    _read_address()
    chosen = state.get().practice
    numbers = {kind: number for number, kind in enumerate(TITLES, 1)}
    st.pills(
        "Exercise",
        TITLES,
        format_func=lambda kind: f"{numbers[kind]} · {TITLES[kind]}",
        required=True,
        label_visibility="collapsed",
        wrap=True,
        **state.bound("practice", "exercise"),
    )
    attempt = _attempt(chosen.exercise)
    task = exercise(chosen.seed, chosen.level, chosen.exercise)
    with st.container(border=True, key="exercise"):
        messages.say(task.question, "info")
        _material(task.after(attempt.merges), len(attempt.merges))
        if task.kind == "merge":
            _choose_merge(task, attempt)
        else:
            _type_answer(task, attempt)
        with st.container(key="feedback"):
            _feedback(task, attempt)
        _next_buttons(task, attempt)


def _material(task: Exercise, merged: int) -> None:
    tokenizer, steps = task.tokenizer, task.run.trace.steps
    if task.shown_step is not None:
        step = task.shown_step + merged
        rows = task.rows(step)
        picture = views.chunks_view(tokenizer, [ids for ids, _ in rows])
        if not isinstance(task.source, str):
            picture["stretch"]["weights"] = [times for _, times in rows]
        title = "The corpus" + (f" after merge {step}" if step else "")
        pictures.view(picture, "exercise-corpus", title=title)
    if task.kind == "decode":
        messages.figures({f"= {label(tokenizer.token(id))}": str(id) for id in task.symbols()})
        messages.figures({f"= {made.left_id} + {made.right_id}": str(made.id) for made in steps})
    elif task.kind in ("encode", "ratio"):
        with st.container(horizontal=True, gap="xsmall"):
            for number, made in enumerate(steps, 1):
                with st.container(width=150, gap=None):
                    pair = views.ids_view(tokenizer, [made.left_id, made.right_id], apart=True)
                    st.caption(f"Merge {number} joins")
                    pictures.view(pair, f"exercise-merge-{number}")
    if task.conventions:
        messages.say(task.conventions, "note")


def _choose_merge(task: Exercise, attempt: Attempt) -> None:
    def choose(pair: Pair) -> None:
        if _attempt(task.kind).chosen != attempt.chosen:  # the second click of a double-click
            return
        if not marking.mark_merge(task, attempt.merges, pair).right:
            _update(attempt, wrong=pair)
            return
        finished = step + 1 == task.merges
        _update(attempt, chosen=attempt.chosen + pair, wrong=(), solved=attempt.solved or finished)
        focus.send_to("feedback" if finished else "pairs")

    now, step = task.after(attempt.merges), len(attempt.merges)
    if attempt.merges:
        messages.say(f"Your merges: {', '.join(map(now.named, attempt.merges))}")
    if step == task.merges:
        return
    st.markdown(f"**Choose merge {step + 1} of {task.merges}**")
    with st.container(horizontal=True, gap="xsmall", key="pairs"):
        for pair in sorted(now.run.trace.log.pair_counts(step), key=now.named):
            st.button(messages.literal(now.named(pair)), on_click=choose, args=[pair])


def _type_answer(task: Exercise, attempt: Attempt) -> None:
    key = f"answer-{attempt.seed}-{task.level}-{task.kind}"

    def check() -> None:
        typed = valid_text(st.session_state[key])
        _update(attempt, typed=typed)
        if not typed.strip():
            st.session_state["checked-nothing"] = True
        with suppress(BPEError):  # `_feedback` says why it cannot be read
            _update(attempt, solved=marking.mark(task, typed).right or attempt.solved)

    hint = _HINTS[task.kind]
    if task.kind == "encode" and task.word.startswith(" "):
        hint = "Tokens, with _ for the space: _a bc d"
    if not st.session_state.get(key):
        st.session_state[key] = attempt.typed
    with (
        st.form(f"form-{key}", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        st.text_input("Your answer", key=key, placeholder=hint, width=320, autocomplete="off")
        st.form_submit_button(
            "Check", on_click=check, type="secondary" if attempt.solved else "primary"
        )


def _last_mark(task: Exercise, attempt: Attempt) -> marking.Feedback | None:
    """Mark the visitor's last answer again. Only the answer is stored, and not its mark."""
    if task.kind != "merge":
        has_answer = st.session_state.pop("checked-nothing", False) or attempt.typed
        return marking.mark(task, attempt.typed) if has_answer else None
    if tried := attempt.merges + replace(attempt, chosen=attempt.wrong).merges:
        return marking.mark_merge(task, tried[:-1], tried[-1])
    return None


def _feedback(task: Exercise, attempt: Attempt) -> None:
    mark = None
    with messages.explained():
        mark = _last_mark(task, attempt)
    if mark and mark.right:
        messages.say(f"Right. {mark.reason}", "success")
    elif mark:
        messages.say(f"Not quite. {mark.reason}", "warning")
    elif attempt.solved:
        messages.say("You have solved this one.", "success")
    if attempt.revealed and not attempt.solved:
        solution = marking.solve(task.after(attempt.merges))
        messages.say("\n".join([f"Answer: {solution.answer}", *solution.working]), "info")


def _next_buttons(task: Exercise, attempt: Attempt) -> None:
    def reveal() -> None:
        _update(attempt, revealed=True)
        focus.send_to("feedback")

    def restart() -> None:
        state.put_answers(state.answers().with_attempt(Attempt(*attempt.exercise)))
        focus.send_to("pairs")

    def turn(**fields: str) -> None:
        state.change("practice", **fields)
        focus.send_to("exercise")

    kinds, levels = list(TITLES), list(LEVELS)
    unsolved = [kind for kind in kinds if not _attempt(kind).solved]
    place = kinds.index(task.kind)
    following = [kind for kind in kinds[place + 1 :] + kinds[:place] if kind in unsolved]
    with st.container(horizontal=True, vertical_alignment="center"):
        if not attempt.solved and not attempt.revealed:
            st.button("Show the answer", on_click=reveal, type="tertiary")
        elif following:
            change = {"exercise": following[0]}
            st.button("Next exercise", on_click=turn, kwargs=change, type="primary")
        elif task.level != levels[-1]:
            harder = {"level": levels[levels.index(task.level) + 1], "exercise": "count"}
            st.button("Next level", on_click=turn, kwargs=harder, type="primary")
        if attempt.chosen:
            st.button("Start again", on_click=restart, type="tertiary")
        st.caption(f"{len(kinds) - len(unsolved)} of {len(kinds)} solved", text_alignment="right")
