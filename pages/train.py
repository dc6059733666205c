"""Train: give a text, and step through the merges that it teaches."""

import streamlit as st

from bpe.ui import shell
from bpe.ui.train import corpus_box, settings_menu, tabs, training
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
            corpus_box.show()
        with st.container(width=480, gap="xsmall"):
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                corpus_box.source_switch()
                corpus_box.examples_menu()
                settings_menu.menu(chosen)
            settings_menu.line(chosen)

run = training.current()
step = pictures.training(run, section="training")
corpus_box.notes(run)
tabs.show(run, step)
