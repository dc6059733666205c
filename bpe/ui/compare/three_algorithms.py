"""The Compare page's one corpus under BPE, WordPiece and Unigram."""

from collections.abc import Mapping

import streamlit as st

from bpe import limits
from bpe.analysis import runs
from bpe.analysis.runs import SharedWords
from bpe.display import views
from bpe.display.sentences import counted
from bpe.engine.pipeline.specials import special_names
from bpe.engine.tokenizer import Tokenizer
from bpe.errors import BPEError
from bpe.teaching.texts.examples import PRESETS
from bpe.ui.compare import tokenizers as compared
from bpe.ui.compare import two_runs
from bpe.ui.jobs import runner
from bpe.ui.train import training
from bpe.ui.widgets import components, messages, picker, pictures, reports
from bpe.ui.workspace import state

_PIECES = 60  # drawn for each algorithm
_ORDERS = {
    "BPE": "the most frequent pairs, in the order merged",
    "WordPiece": "the pairs that are seldom apart, in the order merged",
    "Unigram": "the substrings that survived, the most frequent first",
}


def show() -> None:
    """Train all three on the Train page's corpus, and draw how they differ."""
    chosen = state.get().training
    with (row := st.container(horizontal=True, vertical_alignment="center")):
        two_runs.varied_switch()
    asked = training.source(), special_names(chosen.specials.split())
    words = runner.run(runs.shared_words, *asked, label="Counting words")
    _check(words)
    with row:
        size = _size(words)
    st.caption(_what_is_shared(words, size))
    tokenizers = runner.run(runs.train_all, words.counts, size, chosen.ties, label="Training")

    _new_text(tokenizers, words)
    for column, (title, tokenizer) in zip(st.columns(3), tokenizers.items(), strict=True):
        with column:
            _pieces(title, tokenizer)
    report = runs.compression(words.counts, tokenizers)
    compared.table(report.table)
    st.caption("These figures are for the training words, without the whitespace between them.")
    settings = {"vocabulary size asked": size, "tie rule": chosen.ties, "left out": words.left_out}
    reports.conclude(report, "algorithms", reports.corpus_settings() | settings)


def _check(words: SharedWords) -> None:
    if not words.counts:
        raise BPEError(
            f"The corpus has no words of up to {limits.UNIGRAM_WORD} characters between spaces. "
            "Choose another above, or type one on the Train page."
        )
    if words.smallest_size > limits.UNIGRAM_VOCABULARY:
        raise BPEError(
            f"WordPiece needs {words.smallest_size:,} tokens for this corpus's characters alone, "
            f"and Unigram's limit is {limits.UNIGRAM_VOCABULARY:,}. Use less text."
        )


def _size(words: SharedWords) -> int:
    """Ask for the vocabulary size, which is at least what the alphabets take."""
    size = max(state.get().compare.vocab_size or words.usual_size, words.smallest_size)
    st.markdown("Vocabulary size", width="content")
    st.number_input(
        "Vocabulary size",
        1,
        limits.UNIGRAM_VOCABULARY,
        width=150,
        label_visibility="collapsed",
        **state.bound("compare", "vocab_size", size),
    )
    return size


def _what_is_shared(words: SharedWords, size: int) -> str:
    said = "All three learn from the same words, cut at whitespace, and start from characters."
    if words.left_out:
        said += (
            f" To keep within Unigram's limit, they learn from the {len(words.counts):,} most "
            f"frequent words, and {words.left_out:,} are left out."
        )
    if size == words.smallest_size:
        said += f" No size below {size:,} holds WordPiece's characters, with and without `##`."
    return said


def _new_text(tokenizers: Mapping[str, Tokenizer], words: SharedWords) -> None:
    """Take a text, and draw it cut three ways."""
    example = PRESETS.get(state.get().training.example)
    sample = example.new_text if example else words.new_text()
    label = "A new text, cut three ways"
    typed = components.text_box(
        label, "compare", "new_text", rows=1, placeholder=sample, labelled=True
    )
    if text := (components.within_limit(typed) or sample)[: compared.DRAWN]:
        encodings = {title: picker.encoded(one, text) for title, one in tokenizers.items()}
        pictures.view(views.aligned_view(encodings), "three-ways")


def _pieces(title: str, tokenizer: Tokenizer) -> None:
    ids = runs.learned(tokenizer)
    more = f" (the first {_PIECES} are drawn)" if len(ids) > _PIECES else ""
    st.markdown(f"**{title}** learned {counted(len(ids), 'piece')}")
    if ids:
        messages.say(f"They are {_ORDERS[title]}{more}.", "note")
        pictures.view(views.ids_view(tokenizer, ids[:_PIECES], apart=True), f"pieces-{title}")
