"""Practice: exercises that are marked, a worksheet to print, and a checker for your own merges."""

import streamlit as st

from bpe.ui import focus, practice_check, practice_exercises, shell, state

shell.guard()

TABS = {"exercises": "Exercises", "check": "Check my merges", "worksheet": "Worksheet"}
with state.tabs("practice", TABS) as tab:
    if tab == "exercises":
        # The exercise comes first, for the Tab key and on a phone.
        work, settings = st.columns([5, 2], gap="medium")
        with work:
            practice_exercises.current_exercise()
        with settings:
            practice_exercises.set_controls()
    elif tab == "worksheet":
        practice_exercises.set_controls()
        practice_exercises.printable()
    else:
        practice_check.inputs()
        practice_check.result()
focus.deliver()
