"""The training settings: the menu that changes them, and the line that says what they are."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from bpe import limits
from bpe.engine.pipeline.patterns import GPT_PATTERNS
from bpe.engine.training.algorithms import TITLES
from bpe.engine.training.ranking import TIE_RULES
from bpe.teaching.training_setup import SPLITS
from bpe.ui.widgets import components, messages, switches
from bpe.ui.workspace import state
from bpe.ui.workspace.sections.training import Training

_PATTERNS = GPT_PATTERNS | {"whitespace": r"\S+", "none": r"[\s\S]+"}


def menu(bpe_only: bool = False) -> None:
    """Show the menu of settings. `bpe_only` is for a page that trains BPE whatever is chosen."""
    popover = st.popover("Settings", key="settings", on_change="rerun")
    if not popover.open:
        return
    chosen = state.get().training.for_bpe() if bpe_only else state.get().training
    with popover.container(width=660, gap="xsmall"):
        if not bpe_only:
            with st.container(horizontal=True, vertical_alignment="center"):
                switches.labelled("Algorithm", "training", "algorithm", TITLES)
        for column, widgets in zip(st.columns(2), _COLUMNS, strict=True):
            with column.container(gap="xsmall"):
                for field, widget in widgets.items():
                    if field in chosen.in_use():
                        widget(chosen)
        if chosen.method.note:
            st.caption(chosen.method.note)


def line() -> None:
    """Show the settings in words, so that none of them acts unseen."""
    chosen = state.get().training
    with st.container(key="settings-line"), messages.explained():
        messages.say(chosen.sentence(), "note")


def _bound(field: str) -> dict[str, Any]:
    return dict(state.bound("training", field))


def _merges(chosen: Training) -> None:
    st.number_input("Merges", 0, limits.APP.merges, **_bound("merges"))
    st.caption("The most to learn. Each adds one token.")


def _vocab_size(chosen: Training) -> None:
    st.number_input("Vocabulary size", 0, limits.UNIGRAM_VOCABULARY, **_bound("vocab_size"))
    st.caption("The tokens to keep, with `<unk>`. 0 suits the size to the corpus.")


def _split(chosen: Training) -> None:
    field = "base_split" if chosen.base else "split"
    titles = {"own": "that tokenizer's own"} | SPLITS if chosen.base else SPLITS
    st.selectbox(
        "Split (pre-tokenization)", titles, format_func=titles.__getitem__, **_bound(field)
    )
    st.caption(
        "Before any merging, the text is cut into chunks (pre-tokens), which are roughly words. "
        "No merge crosses a cut. Each match of a pattern is a chunk."
    )
    if (split := getattr(chosen, field)) == "pattern":
        st.text_input("Pattern", **_bound("pattern"))
    elif split in _PATTERNS:
        components.code(_PATTERNS[split], "split-pattern", None, wrap_lines=True)


def _alphabet(chosen: Training) -> None:
    st.selectbox("Alphabet", ["bytes", "characters"], **_bound("alphabet"))
    st.caption("The smallest tokens. The 256 bytes can spell any text.")


def _min_count(chosen: Training) -> None:
    st.number_input("Minimum count", 1, 2**31 - 1, **_bound("min_count"))
    st.caption("Stop when the best pair is rarer than this.")


def _ties(chosen: Training) -> None:
    rule = TIE_RULES[chosen.ties]
    st.selectbox(
        "Ties", TIE_RULES, format_func=lambda name: TIE_RULES[name].title, **_bound("ties")
    )
    st.caption(f"Of equal pairs, the one that {rule.winner} wins, as in {rule.used_by}.")


def _marker(chosen: Training) -> None:
    st.text_input("End-of-word marker", placeholder="</w>", **_bound("end_of_word"))
    st.caption("An extra token, put after each word before any merging.")
    if chosen.end_of_word:
        st.checkbox("Attach it to the last letter", **_bound("attach_end"))
        st.caption("As subword-nmt does.")


def _pieces(chosen: Training) -> None:
    st.text_input("Starting pieces", placeholder="hu ug hug", **_bound("pieces"))
    st.caption(
        "Separate with spaces; single characters are added. If this is empty, training starts "
        "from the most frequent substrings: 300, or three times the vocabulary size."
    )


def _specials(chosen: Training) -> None:
    st.text_input("Special tokens", placeholder="<|endoftext|>", **_bound("specials"))
    st.caption("Kept whole, never merged. Separate with spaces or commas.")


# The widget for each field. The menu shows those that the chosen algorithm reads.
_COLUMNS: tuple[dict[str, Callable[[Training], None]], ...] = (
    {
        "merges": _merges,
        "vocab_size": _vocab_size,
        "split": _split,
        "base_split": _split,
        "alphabet": _alphabet,
    },
    {
        "min_count": _min_count,
        "ties": _ties,
        "end_of_word": _marker,
        "pieces": _pieces,
        "specials": _specials,
    },
)
