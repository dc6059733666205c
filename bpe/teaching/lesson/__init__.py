"""The lesson: its words, its exhibits and the class plan. The app and the site both draw it.

course.py     the parts and chapters, in order; hosts ask this for a chapter
chapter.py    what a chapter consists of, and all that a reader can change in the exhibits
sources.py    the publications that chapters cite, and the facts taken from them
plan.py       For teachers: the class plan and the homework

basics.py     the first part, on how BPE works
charted.py    its two chapters that have charts
stumbles.py   the second part, on why models stumble
specimens.py  the tokenizers that it examines

A chapter is one function, because every figure in its words is one that its exhibit shows.
"""
