"""The widgets that set up the tokenizer in the picker."""

import streamlit as st

from bpe import limits
from bpe.display.sentences import counted
from bpe.errors import quoted
from bpe.ui.workspace import state
from bpe.ui.workspace.sections.encoding import Picker


def merges() -> None:
    """Ask how many of the trained merges to use."""

    def keep() -> None:
        count = st.session_state["picker-merges"]
        state.change("picker", merges=-1 if count is None else count)

    used = state.get().picker.merges
    st.session_state["picker-merges"] = None if used < 0 else used
    st.number_input(
        f"{state.get().training.step_name.capitalize()}s used",
        0,
        limits.APP.merges,
        None,
        placeholder="all",
        key="picker-merges",
        on_change=keep,
        width=150,
    )


def words() -> None:
    """Ask for the word-level tokenizer's settings."""
    st.number_input("Vocabulary size", 1, 2**31 - 1, **state.bound("picker", "vocab_size"))
    st.number_input("Minimum count", 1, 2**31 - 1, **state.bound("picker", "min_count"))
    st.checkbox("Lower-case every word", **state.bound("picker", "lowercase"))
    hint = r"whitespace; \t is a tab, \n a line end"
    st.text_input("Delimiter", placeholder=hint, **state.bound("picker", "delimiter"))
    for column, field in zip(st.columns(3), ("unknown", "start", "end"), strict=True):
        column.text_input(field.capitalize(), placeholder="none", **state.bound("picker", field))


def specials() -> None:
    """Ask for special tokens to add to the chosen tokenizer."""
    hint = "<pad> <mask>"
    st.text_input("Add special tokens", placeholder=hint, **state.bound("picker", "specials"))
    st.caption("For this tokenizer only. Separate them with spaces. They get the next free ids.")
    with st.expander("Numbered special tokens", expanded=bool(state.get().picker.run_length)):
        name, length = st.columns(2)
        name.text_input("Name", **state.bound("picker", "run_name"))
        length.number_input("How many", 0, limits.SPECIALS, **state.bound("picker", "run_length"))
        st.caption("Each has its number, counted from 0, in place of {}.")


def summary() -> str:
    """Say which options change the chosen tokenizer's ids. It is empty if none does."""
    picked, usual = state.get().picker, Picker()
    parts = []
    if picked.name == "words":
        values = {
            "vocab_size": f"at most {picked.vocab_size:,} tokens",
            "min_count": f"minimum count {picked.min_count:,}",
            "lowercase": "lower-cased",
            "delimiter": f"cut at {quoted(picked.delimiter, 12)}",
        }
        for field in ("unknown", "start", "end"):
            token = getattr(picked, field)
            values[field] = f"{field} token {quoted(token, 16)}" if token else f"no {field} token"
        parts = [
            said for name, said in values.items() if getattr(picked, name) != vars(usual)[name]
        ]
    if picked.specials.split():
        parts.append(f"added {quoted(' '.join(picked.specials.split()), 40)}")
    if picked.run_length:
        parts.append(f"added {counted(picked.run_length, 'numbered special token')}")
    return f"Options: {', '.join(parts)}" if parts else ""
