"""Exercises to work by hand.

exercises.py    what all exercises share, and the corpora that a set's number stands for
kinds.py        a class for each kind: its question, its solution and its marking
attempts.py     a student's progress, and the exhibit that the app and the site draw of it
worksheet.py    a set, or a teacher's own corpus, on paper
"""
