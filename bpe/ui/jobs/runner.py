"""How a page asks for work: small work is done at once, and long work by a worker."""

import secrets
import weakref
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, TypeVar, cast

import streamlit as st

from bpe.engine import work
from bpe.errors import BPEError
from bpe.limits import MB
from bpe.ui.jobs.cache import MISSING, Cache, Call, call_of
from bpe.ui.jobs.workers import Job, Pool, WorkerError, outcome_of
from bpe.ui.widgets import messages

T = TypeVar("T")
AT_ONCE = 20_000  # up to this many bytes of text, a new process would cost more than the work
_MOST_STOPPED = 8  # each holds on to its arguments

POOL = Pool()
_QUICK = Cache(24 * MB)  # apart, so that a class's typing cannot push out what took long to make


def run(
    function: Callable[..., T],
    *arguments: Hashable,
    label: str = "Working",
    keep: bool = True,
) -> T:
    """Give `function(*arguments)`, computed once for all visitors who ask the same.

    The function's `@effort` decides where it runs. It must be a module's own function, and its
    arguments hashable and picklable. If it takes `progress`, the bar follows that.
    """
    call = call_of(function, *arguments)
    if work.estimate(function, arguments) <= AT_ONCE:
        outcome = _QUICK.get_or_make(call, outcome_of)
    elif (outcome := POOL.cache.get(call)) is MISSING:
        outcome = _wait(call, label, keep)
    if isinstance(outcome, BPEError):
        raise BPEError(str(outcome))
    return cast(T, outcome)


def _wait(call: Call, label: str, keep: bool) -> object:
    """Give a long call's outcome. If it was stopped, say why and offer to try again."""
    stopped: dict[Call, str] = st.session_state.setdefault("stopped", {})
    for oldest in list(stopped)[:-_MOST_STOPPED]:
        del stopped[oldest]
    if call not in stopped:
        cancel = partial(stopped.__setitem__, call, f"{label} was cancelled.")
        place = st.empty()
        with POOL.watch(call, keep) as job:
            _give_up_earlier(job)
            with place.container(horizontal=True, vertical_alignment="bottom"):
                _show_progress(job, label, cancel)
        place.empty()
        if not isinstance(job.outcome, WorkerError):
            return job.outcome
        stopped[call] = str(job.outcome)
    messages.say(stopped[call], "warning")
    _button("Try again", lambda: stopped.pop(call, None))
    raise messages.Unavailable


def _show_progress(job: Job, label: str, cancel: Callable[[], None]) -> None:
    """Show a progress bar and a Cancel button until the job is done."""
    bar = st.progress(0, f"{label}…")
    _button("Cancel", cancel)
    # Each call to Streamlit lets it end this run, for a click or a closed tab.
    while not job.done.wait(0.15):
        done, total = job.progress
        if queued := POOL.place(job):
            text = f"{label}: waiting, number {queued} in the queue"
        else:
            text = f"{label}: {done:,} of {total:,}" if total else f"{label}…"
        bar.progress(min(1.0, done / total) if total else 0.0, text)


def _button(label: str, on_click: Callable[[], Any]) -> None:
    """Show a button under a key of its own: a page may wait for the same call in two places."""
    st.button(label, key=f"job-{secrets.token_hex(8)}", on_click=on_click)


def _give_up_earlier(job: Job) -> None:
    """End the visitor's previous job at once: they have moved on, as by typing."""
    earlier = st.session_state.get("job", lambda: None)()
    if earlier and earlier is not job:
        earlier.grace = 0
    st.session_state["job"] = weakref.ref(job)
