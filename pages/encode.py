"""Encode: watch any text become tokens, under your own tokenizer or a real one."""

import streamlit as st

from bpe.analysis import encoding
from bpe.ui import encode_chat, encode_text, shell
from bpe.ui.jobs import runner
from bpe.ui.widgets import messages, picker
from bpe.ui.workspace import state

shell.guard()

messages.purpose(encoding.PURPOSE)
with (controls := st.container(horizontal=True, vertical_alignment="bottom")):
    options = picker.controls()
    encode_text.specials_option(options)

above_tabs = st.container()  # always there, so that the tabs keep the keyboard's focus
if state.get().encoding.tab != "chat":  # there, a conversation takes the place of the text
    with above_tabs:
        text = encode_text.box()
        with st.container():
            tokenizer = picker.chosen(offer_real=True)
            with controls:
                add_ends = encode_text.ends_switch(tokenizer)
                encode_text.dropout_option(tokenizer, options)
            encoded = encode_text.encode(tokenizer, text, add_ends)
            summary = runner.run(encoding.summarise, tokenizer, encoded.explanation)
        selected = encode_text.tokens(encoded, summary)
        if encoded.explanation.dropout and text:
            encode_text.dropout_samples(tokenizer, text, add_ends)

TABS = {
    "stages": "Stages",
    "replay": "Replay",
    "hidden": "Hidden characters",
    "decode": "Decode",
    "chat": "Chat",
}
with state.tabs("encoding", TABS) as tab:
    if tab == "decode":
        encode_text.decode(tokenizer)
    elif tab == "chat":
        encode_chat.show(picker.chosen())
    elif not text:
        st.caption("Type some text above.")
    elif tab == "stages":
        encode_text.stages(encoded, selected, add_ends)
    elif tab == "replay":
        encode_text.replay(encoded)
    else:
        encode_text.hidden_characters(tokenizer, text)
