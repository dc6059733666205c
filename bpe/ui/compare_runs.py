"""Compare's Training runs tab: two runs that differ in a setting, or three algorithms."""

from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bpe import limits
from bpe.analysis import runs, three_algorithms
from bpe.analysis.report import Report
from bpe.display.sentences import counted
from bpe.engine.training.algorithms import ALGORITHMS
from bpe.teaching.texts.examples import PRESETS
from bpe.teaching.training_setup import CHOICES, LABELS, SPLITS
from bpe.ui import experiments
from bpe.ui.experiments import Experiment
from bpe.ui.jobs import runner
from bpe.ui.widgets import components, messages, reports
from bpe.ui.workspace import state

_ROWS, _ROWS_BEFORE = 100, 3  # of the table of merges: in all, and before the first difference
_TOKENS = 200  # drawn for each of two runs
_PIECES = 60  # drawn for each algorithm
_VARIED = {"ties": "Tie rule", "split": "Split", "alphabet": "Alphabet", "algorithm": "Algorithm"}
_TITLES = CHOICES["ties"] | SPLITS
_TINT = "background-color: #6366f126"


def show() -> None:
    """Draw the tab."""
    varied = state.get().compare.varied
    experiment = experiments.choose("compare", with_settings=varied != "algorithm")
    with (controls := st.container(horizontal=True, vertical_alignment="center")):
        components.switch("Change the", "compare", "varied", _VARIED)
    if varied == "algorithm":
        _algorithms(experiment, controls)
    else:
        _two_runs(experiment, varied, controls)


def _two_runs(experiment: Experiment, varied: runs.Varied, controls: DeltaGenerator) -> None:
    """Train twice, with one setting changed, and draw where the runs part and what they share."""
    own, *others = runs.alternatives(experiment.settings, varied)
    with controls:
        st.markdown(f"Run A: **{_TITLES.get(own, own)}**.", width="content")
        if varied == "alphabet":
            st.markdown(f"Run B: **{(choice := others[0])}**", width="content")
        else:
            choice = reports.menu("Run B:", f"second_{varied}", others, format_func=_TITLES.get)
    with st.container():
        st.caption("**{}.** {}".format(*LABELS[varied]))
        if varied == "split" and not isinstance(experiment.source, str):
            st.caption("In a table of word counts each word is one chunk, whatever the split.")
        first = experiment.run()
        changed = runs.second_settings(first.trace, varied, choice)
        second = replace(experiment, settings=changed).run("Training run B")
    a, b = first.trace, second.trace
    experiments.require_merges(first.total + second.total)
    messages.say(runs.reason(a, b, varied), "info")

    settings = experiment.columns() | {f"run B's {_VARIED[varied].lower()}": choice}
    left, right = st.columns([3, 2], gap="medium")
    with left:
        start = max((runs.first_difference(a, b) or 0) - _ROWS_BEFORE, 0)
        table = runs.merges(a, b, start, start + _ROWS)
        tints = [_TINT if row == "differs" else "" for row in table["agreement"]]
        st.dataframe(table.style.apply(lambda _: tints), hide_index=True, placeholder="")
        if len(table) < max(first.total, second.total):
            st.caption(f"Merges {start + 1:,} to {start + len(table):,}. The CSV has them all.")
        label = "All merges as CSV"
        components.download(label, lambda: Report(runs.merges(a, b)).csv(settings), "runs.csv")
    with right:
        report = runner.run(runs.shares, a, b)
        reports.show(report, "shared-tokens", settings, "What the two vocabularies share")
        for name, run, other in ("A", first, b), ("B", second, a):
            if ids := runs.only_in(run.trace, other):
                reports.tokens(f"Only in {name}", run.tokenizer, ids, _TOKENS)


def _algorithms(experiment: Experiment, controls: DeltaGenerator) -> None:
    """Train every algorithm on one corpus, and draw how they differ."""
    asked = experiment.source, experiment.settings.specials
    words = runner.run(three_algorithms.shared_words, *asked, label="Counting words")
    size = max(state.get().compare.vocab_size or words.usual_size, words.smallest_size)
    with controls:
        st.markdown(label := "Vocabulary size", width="content")
        bound, most = state.bound("compare", "vocab_size", size), limits.UNIGRAM_VOCABULARY
        st.number_input(label, 1, most, width=150, label_visibility="collapsed", **bound)
    said = "All three learn from the same words, cut at whitespace, and start from characters."
    if words.left_out:
        said += (
            f" To keep within Unigram's limit, they learn from the {len(words.counts):,} most "
            f"frequent words, and {words.left_out:,} are left out."
        )
    if size == words.smallest_size:
        said += f" No size below {size:,} holds WordPiece's characters, with and without `##`."
    st.caption(said)
    ties = experiment.settings.ties
    tokenizers = runner.run(three_algorithms.train_all, words.counts, size, ties, label="Training")

    example = PRESETS.get(state.get().training.example)
    sample = example.new_text if example and not experiment.sample else words.new_text
    label = "A new text, cut three ways"
    typed = components.text_box(
        label, "compare", "new_text", rows=1, placeholder=sample, labelled=True
    )
    if text := components.within_limit(typed) or sample:
        reports.aligned(tokenizers, text)
    for column, method in zip(st.columns(len(ALGORITHMS)), ALGORITHMS.values(), strict=True):
        ids = three_algorithms.learned(tokenizer := tokenizers[method.title])
        with column:
            title = f"{method.title} learned {counted(len(ids), 'piece')}"
            reports.tokens(title, tokenizer, ids, _PIECES)
            if ids:
                st.caption(f"They are {method.learns}.")

    report = three_algorithms.compression(words.counts, tokenizers)
    reports.table(report.table)
    st.caption("These figures are for the training words, without the whitespace between them.")
    settings = {"vocabulary size asked": size, "tie rule": ties, "left out": words.left_out}
    reports.show(report, "algorithms", experiments.corpus_columns(experiment.sample) | settings)
