"""Exercises to work by hand.

exercises.py    what all exercises share, and the corpora that a set's number stands for
kinds.py        a class for each kind: its question, its solution and its marking
attempts.py     a student's progress, and what the app or the site then shows
worksheet.py    a set, or a teacher's own corpus, on paper
"""
