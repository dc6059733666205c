"""Work that pages ask for, done once and kept for every visitor who asks the same.

A page calls `runner.run(function, *arguments)`. The function's `@effort` says how long it takes.

    runner.py    looks in the cache, makes a quick call itself, and shows a long one's progress
    workers.py   queues the long calls, and makes each in a process that can be cancelled
    cache.py     keeps the results, up to a total size
    tasks.py     the functions that exist only to be passed to `runner.run`

Only `runner.py` may import Streamlit, so that a worker starts quickly.
"""
