"""Practice: exercises that are marked, a worksheet to print, and checks of your own work."""

import streamlit as st

from bpe.ui import shell
from bpe.ui.practice import by_hand, checking, encoder_ids
from bpe.ui.widgets import messages
from bpe.ui.workspace import state

shell.guard()

messages.purpose("Work BPE by hand and have it marked, or find out why your own program differs.")

TABS = {
    "exercises": "Exercises",
    "check": "Check my merges",
    "ids": "Check my ids",
    "worksheet": "Worksheet",
}
with state.tabs("practice", TABS) as tab:
    if tab == "exercises":
        # The exercise comes first, for the Tab key and on a phone.
        work, settings = st.columns([5, 2], gap="medium")
        with work:
            by_hand.current_exercise()
        with settings:
            by_hand.set_controls()
    elif tab == "worksheet":
        by_hand.printable()
    elif tab == "ids":
        encoder_ids.show()
    else:
        checking.inputs()
        checking.result()
