"""Checking students' merges and programs, and finding why they differ from the book's.

`diagnosis.diagnose` takes an `Assignment` and a `Submission`, and returns facts. On the way:

- `documents` turns a file into text or data, and `listings` and `line_forms` find the lists of
  pairs in it. Every other part of it is either certainly no merge, or in doubt.
- `spellings` turns the tokens into bytes, and `readings` keeps the lists that fit the corpus.
- `trials` lists the trainers that a student might have written, and `trainers` follows a list
  with each of them.

`wording` puts the facts into sentences. `submissions` sorts a class's files by student, and `marks`
gives each student a row. The `program…` modules test a student's functions, and not their output.
"""
