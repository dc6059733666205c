"""The parts of Compare's Training runs: two runs that differ in a setting, or three algorithms."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st

from bpe import limits
from bpe.analysis import held_out, runs
from bpe.analysis.report import as_csv
from bpe.analysis.runs import SharedWords
from bpe.display import views
from bpe.display.sentences import counted
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training.ranking import TIE_RULES
from bpe.engine.training.trace import Trace
from bpe.errors import BPEError
from bpe.teaching.texts.examples import PRESETS
from bpe.teaching.training_setup import SPLITS
from bpe.ui import compare_texts
from bpe.ui.jobs import runner
from bpe.ui.widgets import charts, components, messages, picker, pictures, reports, switches
from bpe.ui.widgets.reports import Experiment
from bpe.ui.workspace import state

ROWS = 100
_TOKENS = 200
_VARIED = {
    "ties": "Tie rule",
    "split": "Pre-tokenization",
    "alphabet": "Alphabet",
    "algorithm": "Algorithm",
}
_EXPLAINED = {
    "ties": "The tie rule decides which pair is merged when several are equally frequent.",
    "split": "Pre-tokenization splits the text into chunks (pre-tokens), such as words, before "
    "training. No merge crosses from one chunk into the next.",
    "alphabet": "The alphabet holds the symbols that training starts from: single bytes or single "
    "characters. A byte that is only part of a character is written in hex (base 16), as ⟨C3⟩.",
}
_TINT = "background-color: #6366f126"
_TITLES = {name: rule.title for name, rule in TIE_RULES.items()} | SPLITS


def _varied_switch() -> None:
    """Draw the choice of what differs between the runs. Call it in a horizontal container."""
    switches.labelled("Change the", "compare", "varied", _VARIED)


def second_run(experiment: Experiment, first: Trace) -> tuple[Trace, dict[str, object]]:
    """Draw the controls for run B and train it. Return it, and the setting in which it differs."""
    varied, settings = state.get().compare.varied, experiment.settings
    options, own = runs.alternatives(settings, varied), runs.value(settings, varied)
    choice = options[0]
    with st.container(horizontal=True, vertical_alignment="center"):
        _varied_switch()
        st.markdown(f"Run A: **{_TITLES.get(own, own)}**. Run B:", width="content")
        if varied == "alphabet":
            st.markdown(f"**{choice}**", width="content")
        else:
            wanted = state.value("compare", f"second_{varied}")
            bound = state.bound(
                "compare", f"second_{varied}", wanted if wanted in options else choice
            )
            choice = st.selectbox(
                "Run B",
                options,
                format_func=_TITLES.__getitem__,
                width=190,
                label_visibility="collapsed",
                **bound,
            )
    st.caption(_EXPLAINED[varied])
    source = experiment.source
    if varied == "split" and not isinstance(source, str):
        st.caption("In a table of word counts each word is one chunk, whatever the split.")
    asked = source, runs.second_settings(first, varied, choice), limits.APP
    second = runner.run(held_out.train, *asked, label="Training run B")
    return second, {f"run B's {_VARIED[varied].lower()}": choice}


def overlap(first: Trace, second: Trace) -> runs.Overlap:
    """Find which learned tokens the runs share, and keep the result."""
    return runner.run(runs.overlap, first, second)


def merge_table(first: Trace, second: Trace) -> None:
    """Draw the merges from just before the first difference, with differing rows tinted."""
    start = max((runs.first_difference(first, second) or 0) - 3, 0)
    table = runs.merges(first, second, start, start + ROWS)

    def tint(column: object) -> Any:
        return [_TINT if row == "differs" else "" for row in table["agreement"]]

    st.dataframe(
        table.style.apply(tint),
        height=min(353, 38 + 35 * len(table)),
        hide_index=True,
        placeholder="",
    )
    if len(table) < max(len(first.steps), len(second.steps)):
        st.caption(f"Merges {start + 1:,} to {start + len(table):,}. The CSV has them all.")


def merge_download(first: Trace, second: Trace, settings: Mapping[str, object]) -> None:
    """Draw the button that downloads all the merges of both runs."""
    reports.download(
        "All merges as CSV", lambda: as_csv(runs.merges(first, second), settings), "runs.csv"
    )


def share_chart(shares: pd.DataFrame) -> None:
    """Draw how many learned tokens the runs share."""
    charts.show(runs.shares_chart(shares), "shared", "What the two vocabularies share")


def own_tokens(trace: Trace, ids: list[int], name: str) -> None:
    """Draw the tokens that only the run called `name` learned."""
    if ids:
        more = f" (the first {_TOKENS})" if len(ids) > _TOKENS else ""
        st.markdown(f"**Only in {name}**{more}")
        tokenizer = runner.run(Trace.tokenizer, trace)
        pictures.view(views.ids_view(tokenizer, ids[:_TOKENS], apart=True), f"only-{name}")


# One corpus under BPE, WordPiece and Unigram.

_PIECES = 60  # drawn for each algorithm
_ORDERS = {
    "BPE": "the most frequent pairs, in the order merged",
    "WordPiece": "the pairs that are seldom apart, in the order merged",
    "Unigram": "the substrings that survived, the most frequent first",
}


def three_algorithms(experiment: Experiment) -> None:
    """Train all three on one corpus, and draw how they differ."""
    chosen = state.get().training
    with (row := st.container(horizontal=True, vertical_alignment="center")):
        _varied_switch()
    asked = experiment.source, experiment.settings.specials
    words = runner.run(runs.shared_words, *asked, label="Counting words")
    _check(words)
    with row:
        size = _size(words)
    st.caption(_what_is_shared(words, size))
    tokenizers = runner.run(runs.train_all, words.counts, size, chosen.ties, label="Training")

    _new_text(tokenizers, words, is_sample=bool(experiment.sample))
    for column, (title, tokenizer) in zip(st.columns(3), tokenizers.items(), strict=True):
        with column:
            _pieces(title, tokenizer)
    report = runs.compression(words.counts, tokenizers)
    reports.table(report.table)
    st.caption("These figures are for the training words, without the whitespace between them.")
    settings = {"vocabulary size asked": size, "tie rule": chosen.ties, "left out": words.left_out}
    reports.conclude(report, "algorithms", experiment.corpus_columns() | settings)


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


def _new_text(tokenizers: Mapping[str, Tokenizer], words: SharedWords, is_sample: bool) -> None:
    """Take a text, and draw it cut three ways."""
    example = PRESETS.get(state.get().training.example)
    sample = example.new_text if example and not is_sample else words.new_text()
    label = "A new text, cut three ways"
    typed = components.text_box(
        label, "compare", "new_text", rows=1, placeholder=sample, labelled=True
    )
    if text := (components.within_limit(typed) or sample)[: compare_texts.DRAWN]:
        encodings = {title: picker.encoded(one, text) for title, one in tokenizers.items()}
        pictures.view(views.aligned_view(encodings), "three-ways")


def _pieces(title: str, tokenizer: Tokenizer) -> None:
    ids = runs.learned(tokenizer)
    more = f" (the first {_PIECES} are drawn)" if len(ids) > _PIECES else ""
    st.markdown(f"**{title}** learned {counted(len(ids), 'piece')}")
    if ids:
        messages.say(f"They are {_ORDERS[title]}{more}.", "note")
        pictures.view(views.ids_view(tokenizer, ids[:_PIECES], apart=True), f"pieces-{title}")
