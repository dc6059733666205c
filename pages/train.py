"""Train: give a text, and step through the merges that it teaches."""

import streamlit as st

from bpe.ui import shell
from bpe.ui.train import settings_menu, table_marker, tabs, train_inputs, training
from bpe.ui.widgets import messages, pictures
from bpe.ui.workspace import state

shell.guard()
table_marker.adopt()

PURPOSES = {
    "bpe": "Byte-pair encoding (BPE) builds a vocabulary by merging the most frequent pair of "
    "tokens, again and again: press Play to watch.",
    "wordpiece": "WordPiece merges pairs as BPE does, but takes the pair whose tokens are least "
    "often seen apart: press Play to watch.",
    "unigram": "Unigram starts with many pieces, and keeps removing the one that least raises the "
    "loss, a measure of how improbable the text is.",
}
algorithm = state.get().training.algorithm

with st.container(gap="xsmall"):
    with st.container(horizontal=True, vertical_alignment="center"):
        messages.purpose(PURPOSES[algorithm])
        shell.link_to("learn", "New to BPE? Learn")
    with st.container(horizontal=True):
        with st.container():
            train_inputs.corpus_box()
        with st.container(width=480, gap="xsmall"):
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                train_inputs.source_switch()
                train_inputs.examples_menu()
                settings_menu.menu()
            settings_menu.line()

run = training.current()
step = pictures.training(run, section="training")
train_inputs.source_line()

with state.tabs("training", tabs.titles(algorithm)) as tab:
    if tab == "pairs":
        tabs.candidates(run, step)
    elif tab == "words":
        tabs.words(run, step)
    elif tab == "merges":
        tabs.steps(run, step)
    elif tab == "hidden":
        tabs.hidden(run)
    else:
        tabs.code(algorithm)
