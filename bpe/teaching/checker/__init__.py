"""Checking students' merges and programs, and finding why they differ from the book's.

`diagnosis.diagnose` takes an `Assignment` and a `Submission`, and returns a `Mark`. On the way:

- `documents` turns a file into text or data. `listings` and `line_forms` find the lists of pairs in
  it, and `remarks` accounts for everything else.
- `spellings` turns the tokens into bytes, and `readings` keeps the lists that fit the corpus.
- `trials` and `faults` list the trainers that a student might have written, `bench` follows a list
  with one of them, and `causes` searches the faulty ones.

`submissions` sorts a class's files by student, and `marks` gives each student a row. The `program…`
modules test a student's functions, and not their output.
"""
