"""When the server collects garbage. A collection stops every visitor while it lasts.

Streamlit would make one after every run, and Python many more. They would spend their time looking
through traces, which have no cycles and free themselves. But Streamlit's runs and closed sessions
are cycles, so one is still needed now and then.
"""

import gc
import time

_EVERY_SECONDS = 60
_last: float | None = None


def collect_now_and_then() -> None:
    global _last
    if _last is not None and time.monotonic() < _last + _EVERY_SECONDS:
        return
    first, _last = _last is None, time.monotonic()
    gc.collect()
    if first:
        gc.freeze()  # the libraries are loaded by now, and need never be looked through again
        gc.disable()
