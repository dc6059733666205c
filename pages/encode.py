"""Encode: watch any text become tokens, under your own tokenizer or a real one."""

import streamlit as st

from bpe.ui import shell
from bpe.ui.encode import chat_tab, dropout, ends, stages, tabs, typed
from bpe.ui.widgets import messages, picker
from bpe.ui.workspace import state

shell.guard()

messages.purpose("Type any text, and see the tokens and ids that a tokenizer turns it into.")
with (controls := st.container(horizontal=True, vertical_alignment="bottom")):
    picker.controls()
    st.toggle("Read special tokens as special", **state.bound("encoding", "specials"))

above_tabs = st.container()  # always there, so that the tabs keep the keyboard's focus
if state.get().encoding.tab != "chat":  # there, a conversation takes the place of the text
    with above_tabs:
        text = typed.box()
        with st.container():
            tokenizer = picker.chosen()
            with controls:
                add_ends = ends.switch(tokenizer)
                with_dropout = dropout.controls(tokenizer)
            encoded = typed.encode(tokenizer, text, add_ends, with_dropout)
            summary = picker.summary(encoded)
        selected = typed.tokens(encoded, summary)
        if with_dropout and text:
            dropout.samples(tokenizer, text, add_ends)

TABS = {
    "stages": "Stages",
    "replay": "Replay",
    "hidden": "Hidden characters",
    "decode": "Decode",
    "chat": "Chat",
}
with state.tabs("encoding", TABS) as tab:
    if tab == "decode":
        tabs.decode(tokenizer)
    elif tab == "chat":
        chat_tab.show(picker.chosen())
    elif not text:
        st.caption("Type some text above.")
    elif tab == "stages":
        stages.show(encoded, selected, add_ends)
    elif tab == "replay":
        tabs.replay(encoded)
    else:
        tabs.hidden_characters(tokenizer, text)
