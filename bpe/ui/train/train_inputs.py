"""The top of the Train page: the corpus and the examples."""

import streamlit as st

from bpe.display.sentences import counted
from bpe.engine.work import size_of
from bpe.errors import quoted
from bpe.teaching.texts.examples import SAMPLES, TEXTBOOK
from bpe.teaching.texts.rivals import RIVALS
from bpe.ui.widgets import components, messages, uploads
from bpe.ui.workspace import state, train_actions
from bpe.ui.workspace.sections.training import PRESETS

SOURCES = {"text": "Text", "counts": "Word counts", "file": "File"}
_FILE_BOX = "corpus-file"


def corpus_box() -> None:
    """Show the box for the corpus: a text, word counts or a file."""
    source = state.get().training.source
    if source == "file":
        _file()
    elif source == "counts":
        hint = "Words with their counts, on one line or many: low 5, lower 2"
        label = "Word counts to learn from"
        components.text_box(label, "training", "counts", placeholder=hint, labelled=True)
    else:
        components.text_box("Text to learn from", "training", "text", labelled=True)


def source_switch() -> None:
    """Show the switch between the three kinds of corpus."""
    st.segmented_control(
        "Learn from",
        SOURCES,
        format_func=SOURCES.__getitem__,
        required=True,
        label_visibility="collapsed",
        **state.bound("training", "source"),
    )


def _file() -> None:
    def keep(name: str, text: str) -> None:
        file = {"file_name": name, "file_text": text, "file_has_counts": uploads.is_table(name)}
        changed = state.get().changed("training", **file, step=0, page=0)
        state.put(changed, cause=f"uploading {quoted(name)}")

    def remove() -> None:
        uploads.forget(_FILE_BOX)
        without = state.get().changed("training", file_name="", file_text="", file_has_counts=False)
        state.put(without, cause="removing a file")

    chosen = state.get().training
    with st.container(gap=None):
        with st.container(horizontal=True, vertical_alignment="center"):
            uploads.text_file("A text file, or a CSV of word counts", _FILE_BOX, keep, in_row=True)
            st.checkbox("Word counts", **state.bound("training", "file_has_counts"))
        if chosen.file_name:
            size = counted(size_of(chosen.file_text), "byte")
            uploads.held(f"Learning from {chosen.file_name} ({size}).", _FILE_BOX, remove)


def examples_menu() -> None:
    """Show the menu of the textbooks' examples and the sample texts."""

    def choose(key: str) -> None:
        cause = f"the example “{PRESETS[key].title}”"
        state.put(train_actions.with_example(state.get(), key), cause=cause)
        st.session_state["examples"] = False

    menu = st.popover("Examples", key="examples", on_change="rerun")
    if not menu.open:
        return
    left, right = (column.container(gap=None, width=270) for column in menu.columns(2))
    for column, title, keys in (
        (left, "From the textbooks, with their settings", list(TEXTBOOK)),
        (right, "Sample texts", list(SAMPLES)),
        (right, "Other algorithms than BPE", list(RIVALS)),
    ):
        column.caption(title)
        for key in keys:
            column.button(PRESETS[key].title, on_click=choose, args=[key], type="tertiary")


def source_line() -> None:
    """Say which book an example comes from."""
    example, place = PRESETS.get(state.get().training.example), st.empty()
    if example and example.source:
        with place:
            messages.say(example.source, "note")
