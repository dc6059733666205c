"""The tabs under the Train page's player."""

import inspect

import pandas as pd
import streamlit as st

from bpe.analysis import step_tables as tables
from bpe.display.run import AnyRun, Run
from bpe.engine.training.algorithms import Method
from bpe.ui.jobs import runner
from bpe.ui.widgets import components, reports
from bpe.ui.workspace import state

_LETTER_WIDTH, _WIDEST = 9, 600  # pixels


def show(run: AnyRun, step: int) -> None:
    """Show the tabs, and what the open one holds at this step."""
    method, most = state.get().training.method, tables.MOST_ROWS
    steps = f"{run.trace.step_name}s"
    titles = {
        "pairs": f"All {method.candidates}",
        "words": "Words",
        "merges": steps.capitalize(),
        "hidden": "Hidden characters",
        "code": "The code",
    }
    with state.tabs("training", titles) as tab:
        if tab == "pairs":
            _candidates(run, step, method)
        elif tab == "words":
            st.caption(
                f"Each distinct chunk at step {step:,}, with a space between its tokens "
                f"(at most the {most} most frequent). {method.chunk_note}"
            )
            _table(tables.word_table(run, step))
        elif tab == "merges":
            st.caption(f"The {steps} up to step {step:,} (at most the latest {most}).")
            _table(tables.step_table(run.trace, step))
        elif tab == "hidden":
            _hidden(run)
        else:
            st.caption("The whole algorithm. The app's faster trainer takes the same steps.")
            components.code(inspect.getsource(method.reference), "reference", line_numbers=True)


def _candidates(run: AnyRun, step: int, method: Method) -> None:
    """Show all that the next step chooses among: BPE's counts as charts, and else a table."""
    if state.get().display.predict:
        st.caption("The counts are hidden while Predict is on.")
    elif isinstance(run, Run) and not method.candidate_note:
        _pair_charts(run, step)
    else:
        st.caption(
            f"The {method.candidates} at step {step:,} (at most the best {tables.MOST_ROWS}). "
            f"{method.candidate_note}"
        )
        _table(runner.run(tables.candidate_table, run.trace, step, label="Ranking"))


def _pair_charts(run: Run, step: int) -> None:
    """Chart the pairs at a step, once the visitor has scrolled down to them.

    Redrawing Plotly's charts takes longer than all the rest, and would hold up each keystroke.
    """
    with st.container():
        if not components.in_view("pair-charts"):
            st.space(tables.BARS_HEIGHT + tables.HEAT_MAP_HEIGHT)
            return
        charts = runner.run(tables.pair_charts, run.trace, step, label="Counting pairs")
        if not charts:
            st.caption("No pair is left at this step.")
            return
        st.caption(f"The {charts.pairs} most frequent pairs at step {step:,}.")
        reports.chart(charts.bars, "bars", "Counts of pairs")
        st.caption("The leading pairs again: a row for each left token, a column for each right.")
        reports.chart(charts.heat_map, "grid", "Heat map of pairs")


def _hidden(run: AnyRun) -> None:
    """Show the corpus's hidden characters."""
    if run.hidden:
        st.caption("Characters that are in the text, but that an editor does not show.")
        _table(tables.hidden_table(run.hidden))
    else:
        st.caption("This text has no hidden characters, apart from plain spaces.")


def _table(table: pd.DataFrame) -> None:
    """Show a table. Streamlit would keep the first step's widths, and cut longer tokens off."""
    longest = {name: max(len(str(cell)) for cell in (name, *table[name])) for name in table}
    columns = {
        str(name): st.column_config.Column(width=min(30 + _LETTER_WIDTH * length, _WIDEST))
        for name, length in longest.items()
    }
    st.dataframe(table, hide_index=True, width="content", placeholder="", column_config=columns)
