"""Compare's Training runs tab: two runs that differ in a setting, or three algorithms."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bpe import limits
from bpe.analysis import held_out, runs
from bpe.analysis.report import Report
from bpe.display.sentences import counted
from bpe.engine.training.algorithms import ALGORITHMS
from bpe.engine.training.trace import Trace
from bpe.teaching.texts.examples import PRESETS
from bpe.teaching.training_setup import CHOICES, LABELS, SPLITS
from bpe.ui.jobs import runner
from bpe.ui.widgets import components, messages, reports
from bpe.ui.widgets.reports import Experiment
from bpe.ui.workspace import state

_ROWS = 100  # of the table of merges
_TOKENS = 200  # drawn for each of two runs
_PIECES = 60  # drawn for each algorithm
_VARIED = {"ties": "Tie rule", "split": "Split", "alphabet": "Alphabet", "algorithm": "Algorithm"}
_TITLES = CHOICES["ties"] | SPLITS
_TINT = "background-color: #6366f126"


def show() -> None:
    """Draw the tab."""
    varied = state.get().compare.varied
    experiment = reports.experiment("compare", with_settings=varied != "algorithm")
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
        st.markdown(f"Run A: **{_TITLES.get(own, own)}**. Run B:", width="content")
        if varied == "alphabet":
            [choice] = others
            st.markdown(f"**{choice}**", width="content")
        else:
            field, titled = f"second_{varied}", _TITLES.__getitem__
            choice = reports.menu("Run B", field, others, format_func=titled, **reports.IN_ROW)
    with st.container():
        st.caption("**{}.** {}".format(*LABELS[varied]))
        if varied == "split" and not isinstance(experiment.source, str):
            st.caption("In a table of word counts each word is one chunk, whatever the split.")
        first = experiment.trace()
        asked = experiment.source, runs.second_settings(first, varied, choice), limits.APP
        second = runner.run(held_out.train, *asked, label="Training run B")
    reports.require_merges(len(first.steps) + len(second.steps))
    messages.say(runs.reason(first, second, varied), "info")

    settings = experiment.columns() | {f"run B's {_VARIED[varied].lower()}": choice}
    left, right = st.columns([3, 2], gap="medium")
    with left:
        _merge_table(first, second)
        reports.download(
            "All merges as CSV",
            lambda: Report(runs.merges(first, second)).csv(settings),
            "runs.csv",
        )
    with right:
        tokens = runner.run(runs.overlap, first, second)
        report = runs.shares(first, second, tokens)
        reports.show(report, "shared-tokens", settings, "What the two vocabularies share")
        for name, trace, ids in ("A", first, tokens.only_first), ("B", second, tokens.only_second):
            if ids:
                tokenizer = runner.run(Trace.tokenizer, trace)
                reports.tokens(f"Only in {name}", tokenizer, ids, _TOKENS)


def _merge_table(first: Trace, second: Trace) -> None:
    """Draw the merges from just before the first difference, with differing rows tinted."""
    start = max((runs.first_difference(first, second) or 0) - 3, 0)
    table = runs.merges(first, second, start, start + _ROWS)
    tints = [_TINT if row == "differs" else "" for row in table["agreement"]]
    st.dataframe(table.style.apply(lambda _: tints), hide_index=True, placeholder="")
    if len(table) < max(len(first.steps), len(second.steps)):
        st.caption(f"Merges {start + 1:,} to {start + len(table):,}. The CSV has them all.")


def _algorithms(experiment: Experiment, controls: DeltaGenerator) -> None:
    """Train every algorithm on one corpus, and draw how they differ."""
    asked = experiment.source, experiment.settings.specials
    words = runner.run(runs.shared_words, *asked, label="Counting words")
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
    tokenizers = runner.run(runs.train_all, words.counts, size, ties, label="Training")

    example = PRESETS.get(state.get().training.example)
    sample = example.new_text if example and not experiment.sample else words.new_text()
    typed = components.text_box(
        "A new text, cut three ways",
        "compare",
        "new_text",
        rows=1,
        placeholder=sample,
        labelled=True,
    )
    if text := components.within_limit(typed) or sample:
        reports.aligned({ALGORITHMS[name].title: one for name, one in tokenizers.items()}, text)
    for column, (name, tokenizer) in zip(
        st.columns(len(tokenizers)), tokenizers.items(), strict=True
    ):
        method, ids = ALGORITHMS[name], runs.learned(tokenizer)
        with column:
            reports.tokens(
                f"{method.title} learned {counted(len(ids), 'piece')}", tokenizer, ids, _PIECES
            )
            if ids:
                st.caption(f"They are {method.learns}.")

    report = runs.compression(words.counts, tokenizers)
    reports.table(report.table)
    st.caption("These figures are for the training words, without the whitespace between them.")
    settings = {"vocabulary size asked": size, "tie rule": ties, "left out": words.left_out}
    reports.show(report, "algorithms", experiment.corpus_columns() | settings)
