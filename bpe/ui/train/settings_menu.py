"""The training settings: the menu that changes them, and the line that says what they are."""

from contextlib import suppress

import streamlit as st

from bpe.engine.pipeline.patterns import GPT_PATTERNS
from bpe.engine.training.algorithms import TITLES
from bpe.engine.training.ranking import TIE_RULES
from bpe.errors import BPEError
from bpe.formats import catalogue
from bpe.teaching.training_setup import CHOICES, LABELS, NUMBERS
from bpe.ui.widgets import components, messages, picker_sources
from bpe.ui.workspace import state
from bpe.ui.workspace.sections import Training

# The menu shows those of these settings that the chosen algorithm reads.
_COLUMNS = (
    ("merges", "vocab_size", "base", "split", "base_split", "alphabet"),
    ("min_count", "ties", "end_of_word", "attach_end", "pieces", "specials"),
)
_HINTS = {"end_of_word": "</w>", "pieces": "hu ug hug", "specials": "<|endoftext|>"}
_PATTERNS = GPT_PATTERNS | {"whitespace": r"\S+", "none": r"[\s\S]+"}


def menu(chosen: Training, with_algorithm: bool = True) -> None:
    """Show the menu of settings, with the values that this page trains with."""
    popover = st.popover("Settings", key="settings", on_change="rerun")
    if not popover.open:
        return
    with popover.container(width=660, gap="xsmall"):
        if with_algorithm:
            with st.container(horizontal=True, vertical_alignment="center"):
                components.switch("Algorithm", "training", "algorithm", TITLES)
        for column, fields in zip(st.columns(2), _COLUMNS, strict=True):
            with column.container(gap="xsmall"):
                for field in fields:
                    if field in chosen.in_use():
                        _setting(field, chosen)
        if chosen.method.note:
            st.caption(chosen.method.note)


def line(chosen: Training) -> None:
    """Show the settings in words, so that none of them acts unseen."""
    with st.container(key="settings-line"), suppress(BPEError):  # training reports any fault
        messages.say(chosen.sentence(picker_sources.title(chosen.base)), "note")


def _bases(current: str) -> dict[str, str]:
    """Name what training can start from. The menu also takes a typed Hugging Face id."""
    names = [name for name in picker_sources.names() if name not in catalogue.OTHER_FAMILIES]
    titles = {name: picker_sources.title(name) for name in [*names, current] if name}
    return CHOICES["base"] | titles


def _setting(field: str, chosen: Training) -> None:
    """Show one setting's widget, and the line that explains it."""
    label, explanation = LABELS[field]
    bound = state.bound("training", field, getattr(chosen, field))
    if field == "base":
        titles = _bases(chosen.base)
        st.selectbox(
            label, titles, format_func=titles.__getitem__, accept_new_options=True, **bound
        )
    elif field in NUMBERS:
        st.number_input(label, *NUMBERS[field], **bound)
    elif field in CHOICES:
        st.selectbox(label, CHOICES[field], format_func=CHOICES[field].__getitem__, **bound)
    elif field == "attach_end":
        st.checkbox(label, disabled=not chosen.end_of_word, **bound)
    else:
        st.text_input(label, placeholder=_HINTS.get(field), **bound)
    if field == "ties":
        rule = TIE_RULES[chosen.ties]
        explanation = f"Of equal pairs, the one that {rule.winner} wins, as in {rule.used_by}."
    st.caption(explanation)
    if field in ("split", "base_split"):
        if (split := getattr(chosen, field)) == "pattern":
            _setting("pattern", chosen)
        elif split in _PATTERNS:
            components.code(_PATTERNS[split], "split-pattern", None, wrap_lines=True)
