"""Compression: how many merges are worth making?"""

from functools import partial

import streamlit as st

from bpe.analysis import counts, curve
from bpe.ui import compression_tabs, shell
from bpe.ui.jobs import runner
from bpe.ui.widgets import charts, messages, reports
from bpe.ui.workspace import state

shell.guard()

messages.purpose(
    "Each merge makes the text fewer tokens and the vocabulary one larger: see how many merges "
    "are worth making."
)
with st.container():
    experiment = reports.experiment("compression")
    compression_tabs.warn_of_short_corpus(experiment.source)
settings = experiment.columns()

TABS = {
    "curve": "How many merges?",
    "counts": "Counts",
    "units": "Bytes, words or BPE",
    "bits": "Size in bits",
}
with state.tabs("compression", TABS) as tab:
    if tab == "curve":
        st.caption(
            "Every merge shortens the training text. Held-out text, which training never sees, "
            "shows whether it helps elsewhere. If only the training curve rises, that is "
            "overfitting. No token crosses a chunk, such as a word, which sets a ceiling."
        )
        controls = compression_tabs.held_out_controls()
        with st.container():
            result = compression_tabs.tested(experiment)
            compression_tabs.offer_better_split(experiment)
            reports.require_merges(result.merges)
        with controls:
            compression_tabs.offer_more_merges(result)
        report = curve.ratios(result)
        compression_tabs.curve_chart(experiment, result, report)
        reports.conclude(report, "compression", settings | compression_tabs.held_out_settings())
        compression_tabs.step_opener(experiment, result.merges)

    elif tab == "counts":
        trace = experiment.trace()
        reports.require_merges(len(trace.steps))
        named = partial(counts.named, trace)
        left, right = st.columns(2, gap="medium")
        with left:
            st.markdown("**The winning pair's count**")
            report = runner.run(counts.winners, trace)
            charts.show(counts.winners_chart(trace, report.table), "winners", "Count at each merge")
            reports.conclude(report, "winning-pairs", settings, named)
        with right:
            st.markdown("**Token frequency, after the last merge**")
            report = runner.run(counts.frequencies, trace)
            chart = counts.frequencies_chart(trace, report.table)
            charts.show(chart, "ranks", "Tokens in order of frequency")
            reports.conclude(report, "token-frequencies", settings, named)
        st.markdown("**Pairs to follow through training**")
        report = compression_tabs.followed_pairs(trace)
        chart = counts.histories_chart(report.table)
        charts.show(chart, "pairs", "The chosen pairs' counts over time")
        reports.conclude(report, "pair-counts", settings)

    elif tab == "units":
        st.caption(
            "Small units make long sequences. Whole words need a large vocabulary, and a word "
            "that training never saw becomes the unknown token. BPE lies between."
        )
        compression_tabs.held_out_controls()
        result = compression_tabs.tested(experiment)
        if result.held:
            report = curve.side_by_side(compression_tabs.baselines(experiment), result, result.held)
            titles = {
                "vocabulary size": "Vocabulary size",
                "held-out tokens": "Length of the held-out text, in tokens",
                "unknown share": "Unknown tokens in it",
            }
            for place, (column, title) in zip(st.columns(3), titles.items(), strict=True):
                with place:
                    st.markdown(f"**{title}**")
                    charts.show(curve.units_chart(report.table, column), column, title)
            reports.conclude(report, "units", settings | compression_tabs.held_out_settings())

    else:
        st.caption(
            "Fewer tokens is not yet a smaller file. Each id takes one more bit whenever the "
            "vocabulary doubles, and the reader needs the table too: two ids for each merge."
        )
        reports.require_merges(len(experiment.trace().steps))
        compression_tabs.size_in_bits(experiment)
