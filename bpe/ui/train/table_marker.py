"""Taking the end-of-word marker from a table of word counts that is typed as the books print it."""

from contextlib import suppress

import streamlit as st

from bpe.engine.work import effort
from bpe.errors import BPEError
from bpe.formats.word_counts import read_word_table
from bpe.ui.jobs import runner
from bpe.ui.workspace import state


@effort(text=1)
def marker_of(text: str) -> tuple[str, bool]:
    """Return the marker that ends every word of a table, or "", and whether it is attached."""
    table = read_word_table(text)
    return table.end_of_word or "", bool(table.attach_end)


def adopt() -> None:
    """Make a table's marker the setting, when it first appears and no other marker is set."""
    chosen = state.get().training
    text, has_counts = chosen.given()
    with suppress(BPEError):  # a fault in the table is reported where it is trained on
        shown = runner.run(marker_of, text, label="Reading the counts") if has_counts else None
        if shown != st.session_state.get("table_marker"):
            st.session_state["table_marker"] = shown
            if shown and shown[0] and not chosen.end_of_word:
                state.change("training", end_of_word=shown[0], attach_end=shown[1])
