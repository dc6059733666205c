"""Work that pages ask for, done once and kept for every visitor who asks the same.

A page calls `runner.run(function, *arguments)`. The function's `@effort` says how long it takes.

    runner.py    looks in the cache, makes a quick call itself, and shows a long one's progress
    workers.py   keeps the results, and makes each long call in a process that can be cancelled
    tasks.py     functions for `runner.run` that have no other home outside Streamlit

Only `runner.py` may import Streamlit, so that a worker starts quickly.
"""
