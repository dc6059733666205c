"""The top of the Train page: the corpus and the examples."""

import streamlit as st

from bpe.display.run import AnyRun
from bpe.teaching.texts.examples import EXTENDING, PRESETS, RIVALS, SAMPLES, TEXTBOOK
from bpe.teaching.training_setup import CHOICES
from bpe.ui.widgets import components, messages, uploads
from bpe.ui.workspace import state
from bpe.ui.workspace.fields import Upload

SOURCES = CHOICES["source"] | {"file": "File"}


def show() -> None:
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
    components.choice("Learn from", "training", "source", SOURCES)


def _file() -> None:
    def start(upload: Upload) -> dict[str, object]:
        return {"file_has_counts": upload.is_table, "step": 0, "page": 0}

    uploads.file("A text file, or a CSV of word counts", "training", "file", also=start)
    if state.get().training.file:
        st.checkbox("It is a table of word counts", **state.bound("training", "file_has_counts"))


def examples_menu() -> None:
    """Show the menu of the textbooks' examples and the sample texts."""

    def choose(key: str) -> None:
        cause = f"the example “{PRESETS[key].title}”"
        state.put(state.get().with_example(key), cause=cause)
        st.session_state["examples"] = False

    menu = st.popover("Examples", key="examples", on_change="rerun")
    if not menu.open:
        return
    left, right = (column.container(gap=None, width=270) for column in menu.columns(2))
    for column, title, keys in (
        (left, "From the textbooks, with their settings", list(TEXTBOOK)),
        (left, "Other algorithms than BPE", list(RIVALS)),
        (right, "Teaching a real tokenizer new words", list(EXTENDING)),
        (right, "Sample texts", list(SAMPLES)),
    ):
        column.caption(title)
        for key in keys:
            column.button(PRESETS[key].title, on_click=choose, args=[key], type="tertiary")


def notes(run: AnyRun) -> None:
    """Say which book an example comes from, and which picks the run has passed over."""
    chosen = state.get().training
    with st.container(gap="xsmall"):
        if (example := PRESETS.get(chosen.example)) and example.source:
            messages.say(example.source, "note")
        if lapsed := chosen.lapsed(run):
            messages.say(lapsed, "info")
