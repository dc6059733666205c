"""The top of the Encode page: the typed text, its figures, and its tokens beside their ids."""

import streamlit as st

from bpe.analysis.encoding import Summary
from bpe.display import views
from bpe.display.encoded import Encoded
from bpe.engine.tokenizer import Tokenizer
from bpe.ui.encode import dropout
from bpe.ui.widgets import components, messages, picker, pictures
from bpe.ui.workspace import state


def box() -> str:
    """Draw the text box, and return its text. Typing sends the replay back to its start."""
    return components.text_box(
        "Text",
        "encoding",
        "text",
        labelled=True,
        on_edit=lambda: state.change("encoding", step=0, page=0),
    )


def encode(tokenizer: Tokenizer, text: str, add_ends: bool, with_dropout: bool) -> Encoded:
    """Encode the text as the page's switches say."""
    components.within_limit(text)
    if with_dropout:
        return dropout.sample(tokenizer, text, add_ends)
    chosen = state.get().encoding
    return picker.encoded(tokenizer, text, chosen.specials, chosen.tab == "replay", add_ends)


def tokens(encoded: Encoded, summary: Summary) -> tuple[int, ...]:
    """Draw the figures, the tokens and the ids. Return the places of the selection's two ends."""
    with st.container(horizontal=True, vertical_alignment="center"):
        messages.figures(summary.figures)
        messages.say(summary.round_trip, "warning" if summary.lossy else "note")
    chosen = state.get().encoding
    selected = encoded.selection(chosen.selected)
    pictures.view(
        views.tokens_view(encoded, chosen.text_page),
        "tokens",
        title="Tokens",
        ids=summary.ids,
        selected=selected,
        on_select=lambda _, places: state.change("encoding", selected=places),
        on_page=lambda page: state.change("encoding", text_page=page),
    )
    return selected
