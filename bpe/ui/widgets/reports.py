"""Showing measurements: a report, a chart, a table of figures, some tokens, or a download."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from bpe.analysis.report import Report
from bpe.analysis.tallies import number_forms
from bpe.display import views
from bpe.engine.tokenizer import Tokenizer
from bpe.ui.widgets import components, messages, picker, pictures
from bpe.ui.workspace import state

OnClick = Callable[[dict[str, Any]], object]  # is given the point of a chart, as Plotly reports it

_ALIGNED = 20_000  # characters that are encoded for the aligned view, which shows far fewer


def show(
    report: Report,
    name: str,
    settings: Mapping[str, object],
    alt: str = "",
    on_click: OnClick | None = None,
) -> None:
    """Show a report's chart and sentence, and a button that downloads its figures as `name`.csv."""
    if report.chart:
        chart(report.chart, name, alt, on_click)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        messages.say(report.sentence)
        hint = "These figures, with the settings that made them"
        components.download("CSV", lambda: report.csv(settings), f"{name}.csv", help=hint)


def chart(figure: go.Figure, key: str, alt: str, on_click: OnClick | None = None) -> None:
    """Draw a chart, with a button that saves it as a PNG image.

    `alt` describes the chart to a screen reader, and names the image's file.
    """

    def on_select() -> None:
        if on_click and (points := st.session_state[key]["selection"]["points"]):
            on_click(points[0])

    config = {
        # Under `disableDataExport`, Streamlit takes this button out of Plotly's usual toolbar.
        # A toolbar that is listed in full keeps it.
        "modeBarButtons": [["toImage"]],
        "displayModeBar": True,  # not only on hover, which a touch screen lacks
        "toImageButtonOptions": {"format": "png", "filename": alt, "scale": 3},
    }
    clicks: Any = {"on_select": on_select, "selection_mode": "points"} if on_click else {}
    st.plotly_chart(figure, key=key, alt=alt, config=config, **clicks)


def aligned(tokenizers: Mapping[str, Tokenizer], text: str, add_ends: bool = False) -> None:
    """Draw the start of a text under each tokenizer, one above the other."""
    encodings = {
        title: picker.encoded(one, text[:_ALIGNED], add_ends=add_ends)
        for title, one in tokenizers.items()
    }
    pictures.view(views.aligned_view(encodings), "aligned")


def tokens(title: str, tokenizer: Tokenizer, ids: Sequence[int], most: int, **options: Any) -> None:
    """Draw the first `most` of some tokens under a title. `options` are for `pictures.view`."""
    st.markdown(f"**{title}**" + (f" (the first {most})" if len(ids) > most else ""))
    if ids:
        pictures.view(views.ids_view(tokenizer, ids[:most], apart=True), title, **options)


def menu(label: str, field: str, choices: Collection[str], usual: str = "", **options: Any) -> str:
    """Show a label and a menu side by side, for a field of Compare, and return the choice.

    If the field's value is not on offer, the choice is `usual`, or else the first.
    """
    wanted: str = state.value("compare", field)
    choice = wanted if wanted in choices else usual or next(iter(choices))
    with st.container(horizontal=True, vertical_alignment="center", width="content"):
        st.markdown(label, width="content")
        bound = state.bound("compare", field, choice, among=choices)
        st.selectbox(label, choices, label_visibility="collapsed", width=210, **options, **bound)
    return choice


def table(rows: pd.DataFrame) -> None:
    """Draw a small table of figures."""
    columns = {
        name: st.column_config.NumberColumn(format="percent" if "%" in form else f"%{form}")
        for name, form in number_forms(rows).items()
    }
    st.dataframe(rows, hide_index=True, column_config=columns, placeholder="")
