"""The contents of the Encode page's tabs, apart from Stages."""

import streamlit as st

from bpe.analysis import encoding
from bpe.display import views
from bpe.display.encoded import Encoded
from bpe.engine.tokenizer import Tokenizer
from bpe.formats.typed_lists import read_ids
from bpe.ui.jobs import runner
from bpe.ui.widgets import components, messages, picker, pictures
from bpe.ui.workspace import state

_RULES = {
    "BPE": ("Merging in the learned order", "By merges"),
    "Unigram": ("Taking the highest score", "By scores"),
}


def replay(encoded: Encoded) -> None:
    """Step through the encoding, and show chunks that the longest match would cut differently."""
    tokenizer = encoded.tokenizer
    if tokenizer.family == "words":
        st.caption("A word-level tokenizer looks each word up whole, so it has no steps to replay.")
        return
    pictures.encoding(encoded, section="encoding")
    if encoded.explanation.dropout:
        return
    differences = runner.run(encoding.longest_match_differences, tokenizer, encoded.explanation)
    if not differences:
        return
    rule, title = _RULES[tokenizer.family]
    st.caption(f"{rule} differs from taking the longest token that fits:")
    for name, chunks in zip((title, "Longest match"), zip(*differences, strict=True), strict=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(name, width=110)
            pictures.view(views.chunks_view(tokenizer, chunks), name)


def hidden_characters(tokenizer: Tokenizer, text: str) -> None:
    """List the text's hidden characters, and what each costs in tokens."""
    costs = picker.hidden_costs(tokenizer, text, state.get().encoding.specials)
    if len(costs.table):
        st.dataframe(costs.table, hide_index=True, width="content")
        st.caption(
            "“Without it” removes them all; an unusual space becomes a plain one. "
            f"Up to {encoding.HIDDEN_KINDS} kinds are listed."
        )
    else:
        st.caption("This text has no hidden characters, apart from plain spaces.")
    if costs.terminal_codes:
        messages.say(costs.terminal_codes)
    messages.say(costs.nfc)


def decode(tokenizer: Tokenizer) -> None:
    """Take pasted ids, and show their tokens and their text."""
    hint = "Paste ids: 104, 105, 33, or a list, a tensor or JSON"
    pasted = components.text_box("Ids", "encoding", "ids", rows=2, placeholder=hint, labelled=True)
    ids = read_ids(components.within_limit(pasted))
    if not ids:
        return
    decoded = encoding.decode(tokenizer, ids)
    pictures.view(
        views.ids_view(tokenizer, ids, page=state.get().encoding.ids_page),
        "decoded",
        title="Their tokens",
        on_page=lambda page: state.change("encoding", ids_page=page),
    )
    st.code(decoded.shown, language=None, wrap_lines=True)
    with st.container(horizontal=True, vertical_alignment="center"):
        messages.say(decoded.remark, "note")
        with st.container(width=170):
            components.copy_button(decoded.text, "copy-decoded", "Copy the exact text")
