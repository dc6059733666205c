"""Compare: which tokenizer? On one text, on files, between training runs, and across languages."""

import streamlit as st

from bpe.analysis import parity, runs, tallies
from bpe.ui import compare_runs, compare_texts, shell
from bpe.ui.widgets import charts, messages, reports
from bpe.ui.workspace import state

shell.guard()

messages.purpose(
    "Tokenizers cut the same text differently: see where they disagree, and which languages pay "
    "for it in extra tokens."
)
TABS = {
    "text": "One text",
    "files": "Your files",
    "runs": "Training runs",
    "languages": "Languages",
}
FIGURES = ["tokens", "bytes per token", "tokens per word", "unknown tokens"]
with state.tabs("compare", TABS) as tab:
    if tab == "text":
        tokenizers = compare_texts.chosen()
        if text := compare_texts.text(tokenizers):
            compare_texts.aligned(tokenizers, text, state.get().compare.ends)
            report = compare_texts.figures(tokenizers, text)
            left, right = st.columns([1, 2], vertical_alignment="center")
            with left:
                chart = tallies.tokens_chart(report.table)
                charts.show(chart, "counts", "Tokens under each tokenizer")
            with right:
                reports.table(report.table[["tokenizer", "vocabulary size", *FIGURES]])
            reports.conclude(report, "one-text", compare_texts.text_settings(text))

    elif tab == "files":
        tokenizers = compare_texts.chosen()
        texts = compare_texts.files()
        found = compare_texts.file_tallies(tokenizers, texts)
        report = tallies.side_by_side(found, "these files" if len(texts) > 1 else "this file")
        left, right = st.columns(2, gap="medium")
        with left:
            compare_texts.file_chart(report.table)
            reports.conclude(report, "files", compare_texts.settings())
        with right:
            compare_texts.file_tokens(tokenizers, texts)
        shown = report.table[["file", "tokenizer", *FIGURES, *tallies.SHARES]]
        reports.table(shown.set_index("file").loc[list(texts)].reset_index(), tallies.SHARES)
        st.caption(
            "“Part of a character” is the share of the tokens that cut one in two. “Vocabulary "
            "used” is the share of the vocabulary that occurs. Start and end tokens are not "
            "counted."
        )
        if len(tokenizers) > 1:
            st.markdown("**What two tokenizers share, and which tokens save most**")
            compare_texts.savings(tokenizers, found)

    elif tab == "runs" and state.get().compare.varied == "algorithm":
        compare_runs.three_algorithms(reports.experiment("compare", with_settings=False))

    elif tab == "runs":
        experiment = reports.experiment("compare")
        with st.container():
            first = experiment.trace()
            second, difference = compare_runs.second_run(experiment, first)
        settings = experiment.columns() | difference
        reports.require_merges(len(first.steps) + len(second.steps))
        messages.say(runs.reason(first, second, state.get().compare.varied), "info")
        left, right = st.columns([3, 2], gap="medium")
        with left:
            compare_runs.merge_table(first, second)
            compare_runs.merge_download(first, second, settings)
        with right:
            tokens = compare_runs.overlap(first, second)
            report = runs.shares(first, second, tokens)
            compare_runs.share_chart(report.table)
            reports.conclude(report, "shared-tokens", settings)
            compare_runs.own_tokens(first, tokens.only_first, "A")
            compare_runs.own_tokens(second, tokens.only_second, "B")

    else:
        tokenizers = compare_texts.chosen()
        passages = compare_texts.passages()
        report = compare_texts.costs(tokenizers, passages)
        left, right = st.columns(2, gap="medium")
        with left:
            compare_texts.cost_chart(report.table, "costs")
            reports.conclude(
                report, "languages", compare_texts.passage_settings() | compare_texts.settings()
            )
            compare_texts.explain_missing_bars(report.table)
            messages.say(parity.bytes_mislead(report.table), "note")
        with right:
            compare_texts.language_tokens(tokenizers, passages)

        st.divider()
        left, right = st.columns(2, gap="medium")
        with left:
            st.markdown("**Close the gap: train on a mix**")
            st.caption(
                "A tokenizer is cheap for the languages that it learned from. Here one learns from "
                "a single language and one from your mix. Both train on two thirds of the passage, "
                "and are tested on the other third."
            )
            report, mix, settings = compare_texts.mix(passages)
        with right:
            compare_texts.cost_chart(parity.only(report.table, mix), "mix")
            reports.conclude(report, "language-mix", settings)
