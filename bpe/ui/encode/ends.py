"""The Encode page's switch for start and end tokens."""

import streamlit as st

from bpe.display import descriptions
from bpe.engine.tokenizer import Tokenizer
from bpe.ui.widgets import messages
from bpe.ui.workspace import state

_KEY = "encoding-ends"


def switch(tokenizer: Tokenizer) -> bool:
    """Draw the switch if the tokenizer has start or end tokens, and say whether to add them."""
    if not tokenizer.ends:
        return False
    chosen = state.get().encoding.ends
    is_on = tokenizer.family == "words" if chosen == "usual" else chosen == "added"

    def keep() -> None:
        state.change("encoding", ends="added" if st.session_state[_KEY] else "left out")

    st.session_state[_KEY] = is_on
    expected = f"The model expects {descriptions.end_tokens(tokenizer)} of every text."
    st.toggle("Add start and end tokens", key=_KEY, on_change=keep, help=messages.literal(expected))
    return is_on
