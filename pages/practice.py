"""Practice: exercises that are marked, a worksheet to print, and a checker for your own merges."""

from bpe.ui import practice_check, practice_exercises, shell, state

shell.guard()

TABS = {"exercises": "Exercises", "check": "Check my merges", "worksheet": "Worksheet"}
with state.tabs("practice", TABS) as tab:
    if tab == "exercises":
        practice_exercises.set_controls()
        practice_exercises.current_exercise()
    elif tab == "worksheet":
        practice_exercises.set_controls()
        practice_exercises.printable()
    else:
        practice_check.inputs()
        practice_check.result()
