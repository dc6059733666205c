"""The training settings: the menu that changes them, and the line that says what they are."""

from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bpe import limits
from bpe.display.sentences import counted
from bpe.engine.pipeline.patterns import GPT_PATTERNS
from bpe.engine.training.algorithms import TITLES
from bpe.engine.training.ranking import TIE_RULES
from bpe.errors import quoted
from bpe.ui.widgets import components, messages, switches
from bpe.ui.workspace import state
from bpe.ui.workspace.sections.training import Training

SPLITS = {
    "gpt2": "GPT-2",
    "cl100k": "GPT-4 (cl100k)",
    "o200k": "GPT-4o (o200k)",
    "whitespace": "whitespace",
    "none": "no split",
    "pattern": "your own pattern",
}
_HOW_IT_SPLITS = {
    "gpt2": "split by GPT-2's word rule",
    "cl100k": "split by GPT-4's word rule",
    "o200k": "split by GPT-4o's word rule",
    "whitespace": "split at whitespace",
    "none": "not split",
    "pattern": "split by your pattern",
}
_PLAIN_PATTERNS = {"whitespace": r"\S+", "none": r"[\s\S]+"}


def menu(bpe_only: bool = False) -> None:
    """Show the menu of settings. `bpe_only` is for a page that trains BPE whatever is chosen."""
    chosen = state.get().training
    popover = st.popover("Settings", key="settings", on_change="rerun")
    if not popover.open:
        return
    with popover.container(width=660, gap="xsmall"):
        if not bpe_only:
            with st.container(horizontal=True, vertical_alignment="center"):
                switches.labelled("Algorithm", "training", "algorithm", TITLES)
        first, second = (column.container(gap="xsmall") for column in st.columns(2))
    show = {"bpe": _for_bpe, "wordpiece": _for_wordpiece, "unigram": _for_unigram}
    show["bpe" if bpe_only else chosen.algorithm](chosen, first, second)


def _for_bpe(chosen: Training, first: DeltaGenerator, second: DeltaGenerator) -> None:
    with first:
        _merges()
        _split(chosen)
        st.selectbox("Alphabet", ["bytes", "characters"], **state.bound("training", "alphabet"))
        st.caption("The tokens to start from. The 256 bytes can spell any text.")
    with second:
        st.number_input("Minimum count", 1, 2**31 - 1, **state.bound("training", "min_count"))
        st.caption("Stop when the best pair is rarer than this.")
        _ties(chosen)
        st.text_input(
            "End-of-word marker", placeholder="</w>", **state.bound("training", "end_of_word")
        )
        st.caption("An extra token, put after each word before any merging.")
        st.checkbox(
            "Attach it to the last letter",
            disabled=not chosen.end_of_word,
            **state.bound("training", "attach_end"),
        )
        st.caption("As subword-nmt does.")
        _specials()


def _for_wordpiece(chosen: Training, first: DeltaGenerator, second: DeltaGenerator) -> None:
    with first:
        _merges()
        st.caption(
            "This is the Hugging Face course's rule. Google has not published the trainer behind "
            "BERT's vocabulary, and the tokenizers library's merges by count, as BPE does."
        )
    with second:
        _ties(chosen)
        _specials()


def _for_unigram(chosen: Training, first: DeltaGenerator, second: DeltaGenerator) -> None:
    with first:
        bound = state.bound("training", "vocab_size")
        st.number_input("Vocabulary size", 0, limits.UNIGRAM_VOCABULARY, **bound)
        st.caption("The tokens to keep, with `<unk>`. 0 suits the size to the corpus.")
        st.caption(
            "This is the Hugging Face course's method, for corpora whose distinct words have up "
            f"to {limits.UNIGRAM_CHARACTERS:,} characters. SentencePiece, which made T5's "
            "vocabulary, also estimates the probabilities anew, by expectation-maximisation."
        )
    with second:
        st.text_input(
            "Starting pieces", placeholder="hu ug hug", **state.bound("training", "pieces")
        )
        st.caption(
            "Separate with spaces; single characters are added. If this is empty, training starts "
            "from the most frequent substrings: 300, or three times the vocabulary size."
        )
        _specials()


def _merges() -> None:
    st.number_input("Merges", 0, limits.APP.merges, **state.bound("training", "merges"))
    st.caption("The most to learn. Each adds one token.")


def _ties(chosen: Training) -> None:
    rule, bound = TIE_RULES[chosen.ties], state.bound("training", "ties")
    st.selectbox("Ties", TIE_RULES, format_func=lambda name: TIE_RULES[name].title, **bound)
    st.caption(f"Of equal pairs, the one that {rule.winner} wins, as in {rule.used_by}.")


def _specials() -> None:
    bound = state.bound("training", "specials")
    st.text_input("Special tokens", placeholder="<|endoftext|>", **bound)
    st.caption("Kept whole, never merged. Separate with spaces.")


def _split(chosen: Training) -> None:
    bound = state.bound("training", "split")
    st.selectbox("Split (pre-tokenization)", SPLITS, format_func=SPLITS.__getitem__, **bound)
    st.caption(
        "Before any merging, the text is cut into chunks (pre-tokens), which are roughly words. "
        "No merge crosses a cut. Each match of this pattern is a chunk:"
    )
    if chosen.split == "pattern":
        st.text_input("Pattern", **state.bound("training", "pattern"))
    else:
        pattern = (GPT_PATTERNS | _PLAIN_PATTERNS)[chosen.split]
        components.code(pattern, "split-pattern", None, wrap_lines=True)


def sentence(chosen: Training) -> str:
    """Say in words all the settings that decide the run.

    >>> sentence(Training(merges=3, split="none", min_count=1))
    'Up to 3 merges, from bytes, not split. Ties: first seen.'
    >>> sentence(Training(algorithm="unigram", vocab_size=40, source="counts"))
    'Unigram: from the most frequent substrings, down to 40 tokens.'
    """
    say = {"bpe": _of_bpe, "wordpiece": _of_wordpiece, "unigram": _of_unigram}
    parts = say[chosen.algorithm](chosen)
    if specials := chosen.specials.split():
        parts.append(f"with {counted(len(specials), 'special token')}")
    ties = "" if chosen.algorithm == "unigram" else f" Ties: {TIE_RULES[chosen.ties].title}."
    return f"{', '.join(parts)}.{ties}"


def _of_bpe(chosen: Training) -> list[str]:
    parts = [f"Up to {counted(chosen.merges, 'merge')}", f"from {chosen.alphabet}"]
    if chosen.min_count > Training.min_count:
        parts[0] += f" of pairs seen {chosen.min_count:,} times or more"
    if not chosen.given()[1]:  # in a table of word counts, each word is one chunk already
        parts.append(_HOW_IT_SPLITS[chosen.split])
    if chosen.end_of_word:
        how = "attached marker" if chosen.attach_end else "marker"
        parts.append(f"with the {how} {quoted(chosen.end_of_word, 12)}")
    return parts


def _of_wordpiece(chosen: Training) -> list[str]:
    parts = [f"WordPiece: up to {counted(chosen.merges, 'merge')}"]
    return parts if chosen.given()[1] else [*parts, "split at whitespace and punctuation"]


def _of_unigram(chosen: Training) -> list[str]:
    start = "the most frequent substrings"
    if pieces := chosen.starting_pieces():
        whose = "your" if chosen.pieces.split() else "the course's"
        start = f"{whose} {counted(len(pieces), 'piece')}"
    parts = [f"Unigram: from {start}", "down to a size that suits the corpus"]
    if chosen.vocab_size:
        parts[1] = f"down to {counted(chosen.vocab_size, 'token')}"
    return parts if chosen.given()[1] else [*parts, "with ▁ before each word"]


def line(bpe_only: bool = False) -> None:
    """Show the settings in words, so that none of them acts unseen."""
    chosen = state.get().training
    with st.container(key="settings-line"):
        messages.say(sentence(replace(chosen, algorithm="bpe") if bpe_only else chosen), "note")
