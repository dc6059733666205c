"""Runs chat templates, which are other people's code, in a child process.

    pool.py      starts the processes, and passes templates to them
    renderer.py  the program that each process runs

Jinja's sandbox keeps a template away from files and from Python's insides. It does not stop an
endless loop or a string that fills the memory, so a template also gets a process that may die.
"""
