"""The Train page's corpus and run, which the other pages build on."""

from functools import partial

import streamlit as st

from bpe.display.run import Run, Source, size_of
from bpe.errors import BPEError, quoted
from bpe.ui import components, hosting, jobs, messages, state, tasks, uploads


def source() -> Source:
    """The text or the word counts, checked against the limits."""
    chosen = state.get().training
    text, has_counts = chosen.given()
    if chosen.source != "file":
        components.within_limit(text)
    elif chosen.file_name and not text:
        raise BPEError(
            f"{quoted(chosen.file_name)} is empty, or was too large to keep through a reload. "
            "Upload it again."
        )
    else:
        uploads.check_size(size_of(text))
    if not has_counts:
        return text
    return jobs.run(tasks.read_counts, text, size=len(text), label="Reading the counts")


def current() -> Run:
    chosen, shared = state.get().training, hosting.is_shared()
    opening = tasks.Opening(
        chosen.step if state.get().page == "train" else None, chosen.page, shared
    )
    try:
        corpus = source()
        asked = corpus, chosen.settings(), opening
        return jobs.run(tasks.train, *asked, size=size_of(corpus), label="Training", standby=shared)
    except BPEError as error:
        if not chosen.picks:
            raise
        messages.say(str(error), "error")
        st.button(
            "Clear the hand-picked merges", on_click=partial(state.change, "training", picks=())
        )
        raise messages.Unavailable from None
