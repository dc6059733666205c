"""The Train page's corpus and run, which the other pages build on."""

from collections.abc import Callable
from functools import partial
from typing import cast

import streamlit as st

from bpe.display.run import AnyRun, Corpus, Run
from bpe.engine.training.algorithms import TITLES, AnySettings
from bpe.engine.training.unigram.trace import UnigramSettings
from bpe.engine.work import size_of
from bpe.errors import BPEError, quoted
from bpe.ui.jobs import runner, tasks
from bpe.ui.widgets import components, messages, uploads
from bpe.ui.workspace import state


def source() -> Corpus:
    """Give the text or the word counts, checked against the limits."""
    chosen = state.get().training
    text, has_counts = chosen.given()
    if chosen.source != "file":
        components.within_limit(text)
    elif chosen.file_name and not text:
        raise BPEError(f"{quoted(chosen.file_name)} is empty. Upload another file.")
    else:
        uploads.check_size(size_of(text))
    if not has_counts:
        return text
    return runner.run(tasks.read_counts, text, label="Reading the counts")


def current() -> AnyRun:
    """Train on the visitor's corpus with their settings, or find that run in the cache."""
    return _run(state.get().training.chosen_settings)


def with_bpe() -> Run:
    """Give BPE's run on the visitor's corpus, and say so if they have chosen another algorithm."""
    chosen = state.get().training
    if chosen.algorithm != "bpe":
        messages.say(
            f"The Train page is set to {TITLES[chosen.algorithm]}, but these figures follow BPE's "
            "merges, so they come from BPE on the same corpus.",
            "info",
        )
    return cast(Run, _run(chosen.settings))


def _run(make_settings: Callable[[], AnySettings]) -> AnyRun:
    chosen = state.get().training
    try:
        corpus, settings = source(), make_settings()
        task = tasks.train_unigram if isinstance(settings, UnigramSettings) else tasks.train
        return runner.run(task, corpus, settings, label="Training")
    except BPEError as error:
        if not chosen.picks:
            raise
        messages.say(str(error), "error")
        st.button(
            f"Clear the hand-picked {chosen.step_name}s",
            on_click=partial(state.change, "training", picks=()),
        )
        raise messages.Unavailable from None
