"""The Compare page's second training run."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st

from bpe import limits
from bpe.analysis import runs
from bpe.analysis.report import as_csv
from bpe.display import views
from bpe.display.run import Run
from bpe.engine.training.ranking import TIE_RULES
from bpe.engine.training.trace import Trace
from bpe.teaching.training_setup import SPLITS
from bpe.ui.jobs import runner
from bpe.ui.train import training
from bpe.ui.widgets import charts, pictures, reports, switches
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


def varied_switch() -> None:
    """Draw the choice of what differs between the runs. Call it in a horizontal container."""
    switches.labelled("Change the", "compare", "varied", _VARIED)


def second_run(first: Run) -> tuple[Trace, dict[str, object]]:
    """Draw the controls for run B and train it. Return it, and the setting in which it differs."""
    varied, settings = state.get().compare.varied, first.trace.log.settings
    options, own = runs.alternatives(settings, varied), runs.value(settings, varied)
    choice = options[0]
    with st.container(horizontal=True, vertical_alignment="center"):
        varied_switch()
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
    source = training.source()
    if varied == "split" and not isinstance(source, str):
        st.caption("In a table of word counts each word is one chunk, whatever the split.")
    asked = source, runs.second_settings(first.trace, varied, choice), limits.APP
    second = runner.run(runs.train_second, *asked, label="Training run B")
    return second, {f"run B's {_VARIED[varied].lower()}": choice}


def overlap(first: Trace, second: Trace) -> runs.Overlap:
    """Find which learned tokens the runs share, and keep the result."""
    return runner.remember(runs.overlap, first, second, memory=2000 * len(first.log.tokens))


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
        tokenizer = runner.remember(Trace.tokenizer, trace, memory=1000 * len(trace.log.tokens))
        pictures.view(views.ids_view(tokenizer, ids[:_TOKENS], apart=True), f"only-{name}")
