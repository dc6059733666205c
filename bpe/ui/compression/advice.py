"""Warnings that the Compression page's figures rest on too little, each with a way to mend it."""

from functools import partial

import streamlit as st

from bpe import limits
from bpe.analysis.held_out import Curve
from bpe.display.sentences import counted
from bpe.engine.training.trace import StopReason, Trace
from bpe.ui.widgets import messages, reports
from bpe.ui.workspace import state

SHORT_CORPUS = 20_000  # bytes: about ten pages. In less, most words occur only once.
SHORT_TEST = 1_000


def short_corpus(trace: Trace) -> None:
    """Say so if the corpus is too short to draw conclusions from, and offer a longer one."""
    if trace.corpus_bytes >= SHORT_CORPUS:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        messages.say(
            f"Your text is only {counted(trace.corpus_bytes, 'byte')}. The figures below are exact "
            "for it, but it is too short to show how BPE does in general.",
            "info",
        )
        st.button(
            "Use a longer text", type="primary", on_click=reports.use_corpus, args=["English prose"]
        )


def short_test(size: int) -> None:
    """Say that a second text of this many bytes is too short to judge a tokenizer by."""
    messages.say(
        f"The second text is only {counted(size, 'byte')}, so a few words decide the result. "
        "Paste a page or more, or test on a share set aside.",
        "note",
    )


def offer_more_merges(curve: Curve) -> None:
    """Offer to lift the limit on merges, if that is what ended the curve."""
    most = limits.APP.merges
    if curve.cut_short_by is StopReason.REACHED and state.get().training.merges < most:
        st.button(
            "Train to the end",
            on_click=partial(state.change, "training", merges=most),
            help=f"Raises the limit in Settings from {curve.merges:,} merges to {most:,}",
        )
