"""When the server collects garbage. A full collection stops every visitor while it lasts.

Streamlit would make one after every run, which is turned off. But closed sessions are cycles
that hold their texts and traces, so one is still needed now and then.
"""

import gc
import time

_EVERY_SECONDS = 30
_last = 0.0


def collect_now_and_then() -> None:
    global _last
    if time.monotonic() < _last + _EVERY_SECONDS:
        return
    first, _last = not _last, time.monotonic()
    gc.collect()
    if first:
        gc.freeze()  # the libraries are loaded by now, and need never be looked through again
        gc.set_threshold(50_000, 10, 1000)  # a run makes many small objects, and few cycles
