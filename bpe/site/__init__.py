"""The course site: static files that show the lesson, the player and the checkers.

forms.py     the pages, as exhibits
worker.py    answers a page's requests: first to record it, and later in the student's browser
building.py  gathers Pyodide, our Python and the recorded pages, and writes them into a folder
browser/     draws the answers, keeps the student's work, and starts Pyodide

The first two run under Pyodide, which has no threads, processes, Streamlit or pandas.
"""
