"""How a page asks for work: small work is done at once, and long work by a worker."""

import weakref
from collections.abc import Callable, Hashable
from typing import TypeVar, cast

import streamlit as st
from cachetools import FIFOCache

from bpe.engine import work
from bpe.errors import BPEError
from bpe.limits import MB
from bpe.ui.jobs.workers import MISSING, Cache, Call, Job, Pool, WorkerError
from bpe.ui.widgets import messages
from bpe.ui.workspace import state

T = TypeVar("T")
AT_ONCE = 20_000  # up to this many bytes of text, a new process would cost more than the work
_MOST_STOPPED = 8  # each holds on to its arguments

POOL = Pool(Cache(120 * MB))
_QUICK = Cache(24 * MB)  # apart, so that a class's typing cannot push out what took long to make


def run(
    function: Callable[..., T], *arguments: Hashable, label: str = "Working", keep: bool = True
) -> T:
    """Give `function(*arguments)`, computed once for all visitors who ask the same.

    The function's `@effort` decides where it runs. It must be a module's own function, and its
    arguments hashable and picklable. If it takes `progress`, the bar follows that.
    """
    call = Call.of(function, *arguments)
    if work.estimate(function, arguments) <= AT_ONCE:
        outcome = _QUICK.get_or_make(call)
    elif (outcome := POOL.cache.get(call)) is MISSING:
        outcome = _wait(call, label, keep)
    if isinstance(outcome, BPEError):
        raise BPEError(str(outcome))
    return cast(T, outcome)


def _wait(call: Call, label: str, keep: bool) -> object:
    """Give a long call's outcome. If it was stopped, say why and offer to try again."""
    stopped = st.session_state.setdefault("stopped", FIFOCache(_MOST_STOPPED))
    key = state.next_key("job")  # a page may wait for the same call in two places
    if call not in stopped:
        place = st.skeleton()  # unlike st.empty, this leaves the last run's Cancel standing
        with POOL.watch(call, keep) as job:
            # The visitor has moved on from their previous job, as by typing, so it can end at once.
            if earlier := st.session_state.get("job", lambda: None)():
                earlier.wanted_until = 0
            st.session_state["job"] = weakref.ref(job)
            with place.container(horizontal=True, vertical_alignment="bottom"):
                bar, cancelled = st.progress(0, f"{label}…"), {call: f"{label} was cancelled."}
                st.button("Cancel", key, on_click=stopped.update, args=[cancelled])
            while not job.done.wait(0.15):  # each call to Streamlit lets it end this run
                bar.progress(*_progress(job, label))
        place.empty()
        if not isinstance(job.outcome, WorkerError):
            return job.outcome
        stopped[call] = str(job.outcome)
    messages.say(stopped[call], "warning")
    st.button("Try again", f"{key}-again", on_click=stopped.pop, args=[call, None])
    raise messages.Unavailable


def _progress(job: Job, label: str) -> tuple[float, str]:
    """Give the share of a job that is done, and the words for its bar."""
    done, total = job.progress
    if queued := POOL.place(job):
        return 0, f"{label}: waiting, number {queued} in the queue"
    text = f"{label}: {done:,} of {total:,}" if total else f"{label}…"
    return min(1.0, done / total) if total else 0.0, text
