"""The parts from which every Plotly chart is built, so that all of them look alike."""

import html
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

ACCENT = "#6366f1"
MUTED = "#9ca3af"
# These show on light and dark, and to the colour-blind. Lines differ in their dashes as well.
COLOURS = (ACCENT, "#e8830c", "#0d9f8f", "#d6559b", "#8a8f9c", "#38a3e8")
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
_MOST_POINTS = 1200


def text(labels: Iterable[str]) -> list[str]:
    """Escape labels, so that Plotly shows a user's text and does not read tags in it."""
    return [html.escape(label, quote=False) for label in labels]


def ticks(labels: Iterable[str]) -> dict[str, Any]:
    """Make an axis whose positions 0, 1, 2, … carry these labels.

    Given the labels themselves, Plotly would take "12" for a number and join equal labels into one.
    """
    names = text(labels)
    return {"tickmode": "array", "tickvals": list(range(len(names))), "ticktext": names}


def figure(*traces: Any, height: int = 340, checked: bool = True, **layout: Any) -> go.Figure:
    """Build a Plotly figure in the app's style.

    With `checked=False` Plotly does not validate it. That is ten times as quick, but the traces and
    layout must then be written exactly as plotly.js expects them.
    """
    margin = {"l": 10, "r": 10, "t": 30, "b": 10}
    legend = {"orientation": "h", "y": 1.02, "yanchor": "bottom"}
    # The browser fills in the theme. Plotly's default template would be copied for every chart.
    usual = {
        "height": height,
        "margin": margin,
        "legend": legend,
        "template": {"layout": {"colorway": [ACCENT, MUTED]}},
    }
    return go.Figure(traces, usual | layout, _validate=checked)


def thinned(table: pd.DataFrame, *keep: int) -> pd.DataFrame:
    """Choose enough of a long table's rows to draw its curve, including the rows in `keep`.

    Most are taken from the start, where these curves bend most.
    """
    if len(table) <= _MOST_POINTS:
        return table
    last, half = len(table) - 1, _MOST_POINTS // 2
    rows = np.concatenate([np.geomspace(1, last, half), np.linspace(0, last, half), keep])
    return table.iloc[np.unique(rows.round().astype(int))]


def line(x: Any, y: Any, name: str, number: int = 0, **options: Any) -> dict[str, Any]:
    """Make a line, in the colour and dashes of the chart's `number`th. `name` is escaped."""
    look = {"color": COLOURS[number % 6], "dash": _DASHES[number % 6], "width": 2.5}
    return {
        "type": "scatter",
        "mode": "lines" if len(x) > 1 else "markers",
        "x": list(x),
        "y": list(y),
        "name": text([name])[0],
        **options,
        "line": look | options.get("line", {}),
    }


def lines(table: pd.DataFrame, x: str, names: Mapping[str, str], **options: Any) -> list[Any]:
    """Make a line for each column in `names` that the table has, against the column `x`."""
    return [
        line(table[x], table[column], name, number, **options)
        for number, (column, name) in enumerate(names.items())
        if column in table
    ]


def axis(title: str, most: float = 100, **options: Any) -> dict[str, Any]:
    """Make an axis that does not zoom. If its largest value, `most`, is small, ticks are whole."""
    ticks = {"dtick": 1} if most < 8 and options.get("type") != "log" else {}
    return {"title": {"text": title}, "fixedrange": True, **ticks, **options}


def bars(
    names: list[str], series: Mapping[str, Any], title: str, form: str = ",", row: int = 0
) -> go.Figure:
    """Build a chart of horizontal bars, with a group for each name and a colour for each series.

    `form` is the d3 format of the value at each bar's end, and `row` a group's height in pixels.
    """
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "y": list(range(len(names))),
            "x": [None if pd.isna(value) else value for value in values],
            "name": text([name])[0],
            "customdata": names,  # for a click to report
            "hovertext": text(names),
            "hovertemplate": f"%{{hovertext}}: %{{x:{form}}}",
            "texttemplate": f"%{{x:{form}}}",
            "textposition": "outside",
            "cliponaxis": False,
            "constraintext": "none",
            "marker": {"color": COLOURS[number % 6]},
            "unselected": {"marker": {"opacity": 1}},
        }
        for number, (name, values) in enumerate(series.items())
    ]
    most = max((x for values in series.values() for x in values if not pd.isna(x)), default=0) or 1
    shown = [name if len(name) < 25 else f"{name[:24]}…" for name in names]
    return figure(
        *traces,
        height=100 + len(names) * (row or 14 + 20 * len(series)),
        xaxis=axis(title, range=[0, 1.22 * most], showticklabels=False),
        yaxis=ticks(shown) | {"range": [len(names) - 0.5, -0.5], "fixedrange": True},
        showlegend=len(series) > 1,
    )
