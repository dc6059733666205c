"""Train: give a text, and step through the merges that it teaches."""

import streamlit as st

from bpe.ui import shell, train_tabs, training
from bpe.ui.widgets import messages, picker_sources, pictures
from bpe.ui.workspace import state

shell.guard()
chosen = state.get().training

with st.container(gap="xsmall"):
    with st.container(horizontal=True, vertical_alignment="center"):
        messages.purpose(chosen.headline(picker_sources.title(chosen.base)))
        shell.link_to("learn", "New to BPE? Learn")
    with st.container(horizontal=True):
        with st.container():
            training.corpus_box()
        with st.container(width=480, gap="xsmall"):
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                training.source_switch()
                training.examples_menu()
                training.settings_menu(chosen)
            training.settings_line(chosen)

run = training.current()
step = pictures.training(run, section="training")
training.notes(run)
train_tabs.show(run, step)
