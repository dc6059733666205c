"""Practice: exercises that are marked, a worksheet to print, and a checker for your own merges."""

import streamlit as st

from bpe.ui import shell
from bpe.ui.practice import by_hand, checking
from bpe.ui.widgets import focus, messages
from bpe.ui.workspace import state

shell.guard()

messages.purpose("Work BPE by hand and have it marked, or find out why your own merges differ.")

TABS = {"exercises": "Exercises", "check": "Check my merges", "worksheet": "Worksheet"}
with state.tabs("practice", TABS) as tab:
    if tab == "exercises":
        # The exercise comes first, for the Tab key and on a phone.
        work, settings = st.columns([5, 2], gap="medium")
        with work:
            by_hand.current_exercise()
        with settings:
            by_hand.set_controls()
    elif tab == "worksheet":
        by_hand.set_controls()
        by_hand.printable()
    else:
        checking.inputs()
        checking.result()
focus.deliver()
