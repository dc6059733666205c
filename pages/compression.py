"""Compression: how many merges are worth making?"""

from functools import partial

import streamlit as st

from bpe.analysis import counts, curve
from bpe.ui import shell
from bpe.ui.compression import advice, inputs
from bpe.ui.train import training
from bpe.ui.widgets import charts, messages, reports
from bpe.ui.workspace import state

shell.guard()

messages.purpose(
    "Each merge makes the text fewer tokens and the vocabulary one larger: see how many merges "
    "are worth making."
)
reports.corpus_bar()
with st.container():
    run = training.with_bpe()
    advice.short_corpus(run.trace)
settings = reports.training_settings()

TABS = {
    "curve": "How many merges?",
    "counts": "Counts",
    "units": "Bytes, words or BPE",
    "bits": "Size in bits",
}
if state.get().compression.tab == "domains":
    state.change("compression", tab="curve")
with state.tabs("compression", TABS) as tab:
    if not run.trace.steps:
        reports.no_merges()

    elif tab == "curve":
        st.caption(
            "Every merge shortens the training text. Held-out text, which training never sees, "
            "shows whether it helps elsewhere. If only the training curve rises, that is "
            "overfitting."
        )
        controls = inputs.held_out_controls()
        with st.container():
            result = inputs.tested(run)
        with controls:
            advice.offer_more_merges(result)
        report = curve.ratios(result)
        charts.show(
            curve.ratios_chart(report.table, result.no_repeats),
            "curve",
            "Compression ratio against merges",
            on_select=inputs.open_clicked_step,
            selection_mode="points",
        )
        reports.conclude(report, "compression", settings | inputs.held_out_settings())
        inputs.step_opener(result.merges, retrained=result.size != run.trace.corpus_bytes)

    elif tab == "bits":
        inputs.size_in_bits(run, settings)

    elif tab == "counts":
        winners, frequencies = inputs.winners_and_frequencies(run)
        named = partial(counts.named, run.trace)
        left, right = st.columns(2, gap="medium")
        with left:
            st.markdown("**The winning pair's count**")
            charts.show(
                counts.winners_chart(run.trace, winners.table), "winners", "Count at each merge"
            )
            reports.conclude(winners, "winning-pairs", settings, named)
        with right:
            st.markdown("**Token frequency, after the last merge**")
            charts.show(
                counts.frequencies_chart(run.trace, frequencies.table),
                "ranks",
                "Tokens in order of frequency",
            )
            reports.conclude(frequencies, "token-frequencies", settings, named)
        st.markdown("**Pairs to follow through training**")
        report = inputs.followed_pairs(run)
        charts.show(
            counts.histories_chart(report.table), "pairs", "The chosen pairs' counts over time"
        )
        reports.conclude(report, "pair-counts", settings)

    else:
        st.caption(
            "Small units make long sequences. Whole words need a large vocabulary, and a word "
            "that training never saw becomes the unknown token. BPE lies between."
        )
        inputs.held_out_controls()
        result = inputs.tested(run)
        if result.held:
            report = curve.side_by_side(inputs.baselines(run), result, result.held)
            titles = {
                "vocabulary size": "Vocabulary size",
                "held-out tokens": "Length of the held-out text, in tokens",
                "unknown share": "Unknown tokens in it",
            }
            for place, (column, title) in zip(st.columns(3), titles.items(), strict=True):
                with place:
                    st.markdown(f"**{title}**")
                    charts.show(curve.units_chart(report.table, column), column, title)
            reports.conclude(report, "units", settings | inputs.held_out_settings())
