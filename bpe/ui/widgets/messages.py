"""Sentences that may hold a user's text. They bypass Markdown, so that it stays text."""

import html
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import streamlit as st

from bpe.errors import BPEError, valid_text
from bpe.teaching.exhibits import Tone


def say(text: str, kind: Tone = "plain") -> None:
    """Show a sentence. Its kind decides its size and colour."""
    role = ' role="alert"' if kind == "error" else ""
    st.html(f'<p class="message {kind}"{role}>{html.escape(valid_text(text))}</p>')


def purpose(text: str) -> None:
    """Say what a page is for, in one sentence at its top."""
    st.html(f'<p class="message purpose">{html.escape(text)}</p>')


def literal(text: str) -> str:
    """Escape a text for a widget's label, which Streamlit always reads as Markdown."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)


def listed(items: Sequence[object]) -> str:
    """Join items for a sentence.

    >>> listed(["a", "b", "c"]), listed(["a"]), listed([])
    ('a, b and c', 'a', '')
    """
    words = list(map(str, items))
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def figures(values: Mapping[str, str]) -> None:
    """Show a row such as "12 tokens, 3.50 bytes per token", from each label's value."""
    items = (
        f"<span><strong>{html.escape(value)}</strong> {html.escape(label)}</span>"
        for label, value in values.items()
    )
    st.html(f'<div class="figures-row">{"".join(items)}</div>')


class Unavailable(Exception):  # noqa: N818 (not an error: the reason is already on screen)
    """Something that the page needs is not ready, so the rest of it cannot be drawn."""


@contextmanager
def explained() -> Iterator[None]:
    """Show bad input's message here, and go on after the block. The shell puts one round a page."""
    try:
        yield
    except BPEError as error:
        say(str(error), "error")
    except Unavailable:
        pass


@contextmanager
def refusing(place: str = "page") -> Iterator[None]:
    """Keep the message of bad input in a callback, to show until the visitor changes something."""
    clear_refusal()
    try:
        yield
    except BPEError as error:
        st.session_state["refusal"] = {place: str(error)}


def clear_refusal() -> None:
    """Stop showing the error that `refusing` has kept."""
    st.session_state.pop("refusal", None)


def show_refusal(place: str = "page") -> None:
    """Show the error that `refusing` has kept for this place, if there is one."""
    if text := st.session_state.get("refusal", {}).get(place):
        say(text, "error")
