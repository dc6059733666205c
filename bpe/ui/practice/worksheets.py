"""The Worksheet tab: five exercises to print, and their answer key."""

import secrets

import streamlit as st

from bpe.teaching.exercises import own_corpus, worksheet
from bpe.teaching.exercises.exercises import SEEDS
from bpe.ui.widgets import components, messages
from bpe.ui.workspace import state
from bpe.ui.workspace.sections.practice import Practice

_SOURCES = {"set": "From the set", "text": "My own text", "counts": "My own word counts"}
_SECRET_SEEDS = range(100_000, SEEDS.stop)  # too many for a student to try one after another


def printable() -> None:
    """Show the worksheet, with its options and buttons to download it and its answer key."""
    chosen = state.get().practice
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.segmented_control(
            "Corpus",
            _SOURCES,
            format_func=_SOURCES.__getitem__,
            required=True,
            **state.bound("practice", "sheet_source"),
        )
        st.toggle("Exam: do not print the set's number", **state.bound("practice", "exam"))
    is_own = chosen.sheet_source != "set"
    if is_own:
        _own_corpus(chosen)
    if is_own and not chosen.sheet_corpus.strip():
        messages.say("Type a short corpus above, and the worksheet is made from it.", "info")
        return
    if chosen.exam and not is_own and chosen.seed not in _SECRET_SEEDS:
        _offer_secret_set(chosen.seed)

    sheet = worksheet.Sheet(
        chosen.seed,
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
    merges = own_corpus.MERGES[chosen.level]
    st.caption(f"The level sets the number of merges, here {merges}. The set varies the questions.")


def _offer_secret_set(seed: int) -> None:
    def draw() -> None:
        state.change("practice", seed=secrets.choice(_SECRET_SEEDS))

    with st.container(horizontal=True, vertical_alignment="center"):
        messages.say(
            f"A student who tries a few sets could find set {seed}, and its key.", "warning"
        )
        st.button("Choose a secret set", on_click=draw)
