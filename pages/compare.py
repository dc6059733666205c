"""Compare: which tokenizer? On one text, between training runs, and across languages."""

import streamlit as st

from bpe.analysis import parity, runs
from bpe.ui import shell
from bpe.ui.compare import languages, three_algorithms, two_runs
from bpe.ui.compare import tokenizers as compared
from bpe.ui.train import training
from bpe.ui.widgets import messages, reports
from bpe.ui.workspace import state

shell.guard()

messages.purpose(
    "Tokenizers cut the same text differently: see where they disagree, and which languages pay "
    "for it in extra tokens."
)
TABS = {"text": "One text", "runs": "Training runs", "languages": "Languages"}
with state.tabs("compare", TABS) as tab:
    if tab == "text":
        tokenizers = compared.chosen()
        if text := compared.text(tokenizers):
            compared.aligned(tokenizers, text)
            report = compared.figures(tokenizers, text)
            left, right = st.columns([1, 2], vertical_alignment="center")
            with left:
                compared.count_chart(report.table)
            with right:
                compared.table(report.table)
            reports.conclude(report, "one-text", compared.text_settings(text))

    elif tab == "runs" and state.get().compare.varied == "algorithm":
        reports.corpus_bar(with_settings=False)
        three_algorithms.show()

    elif tab == "runs":
        reports.corpus_bar()
        with st.container():
            run = training.with_bpe()
            second, difference = two_runs.second_run(run)
        first, settings = run.trace, reports.training_settings() | difference
        if not (first.steps or second.steps):
            reports.no_merges()
            raise messages.Unavailable
        messages.say(runs.reason(first, second, state.get().compare.varied), "info")
        left, right = st.columns([3, 2], gap="medium")
        with left:
            two_runs.merge_table(first, second)
            two_runs.merge_download(first, second, settings)
        with right:
            tokens = two_runs.overlap(first, second)
            report = runs.shares(first, second, tokens)
            two_runs.share_chart(report.table)
            reports.conclude(report, "shared-tokens", settings)
            two_runs.own_tokens(first, tokens.only_first, "A")
            two_runs.own_tokens(second, tokens.only_second, "B")

    else:
        tokenizers = compared.chosen()
        passages = languages.passages()
        report = languages.costs(tokenizers, passages)
        left, right = st.columns(2, gap="medium")
        with left:
            languages.cost_chart(report.table, "costs")
            reports.conclude(report, "languages", languages.settings() | compared.settings())
            languages.explain_missing_bars(report.table)
            messages.say(parity.bytes_mislead(report.table), "note")
        with right:
            languages.tokens(tokenizers, passages)

        st.divider()
        left, right = st.columns(2, gap="medium")
        with left:
            st.markdown("**Close the gap: train on a mix**")
            st.caption(
                "A tokenizer is cheap for the languages that it learned from. Here one learns from "
                "a single language and one from your mix. Both train on two thirds of the passage, "
                "and are tested on the last third."
            )
            report, mix, settings = languages.mix(passages)
        with right:
            languages.cost_chart(parity.only(report.table, mix), "mix")
            reports.conclude(report, "language-mix", settings)
