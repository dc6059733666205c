"""The three kinds of Plotly chart that the app draws: lines, columns and bars.

Traces and layouts are written exactly as plotly.js reads them. Having Plotly check and convert
them would take ten times as long as building them.
"""

import html
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

Json = dict[str, Any]

ACCENT = "#6366f1"
MUTED = "#9ca3af"
# These show on light and dark, and to the colour-blind. Lines differ in their dashes as well.
_COLOURS = (ACCENT, "#e8830c", "#0d9f8f", "#d6559b", "#8a8f9c", "#38a3e8")
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
_RULE: Json = {"type": "line", "line": {"color": MUTED, "dash": "dot", "width": 2}}
_MOST_POINTS = 1200


def text(label: str) -> str:
    """Escape a label, so that Plotly shows a user's text and does not read tags in it."""
    return html.escape(label, quote=False)


def axis(title: str, most: float = 100, **options: Any) -> Json:
    """Make an axis that does not zoom. If its largest value, `most`, is small, ticks are whole."""
    whole = {"dtick": 1} if most < 8 else {}
    return {"title": {"text": text(title)}, "fixedrange": True, **whole, **options}


def labelled_axis(title: str, labels: Sequence[str], **options: Any) -> Json:
    """Make an axis whose positions 0, 1, 2, … carry these labels.

    Given the labels themselves, Plotly would take "12" for a number and join equal labels into one.
    """
    places, names = list(range(len(labels))), list(map(text, labels))
    return axis(title, tickmode="array", tickvals=places, ticktext=names, **options)


def figure(traces: list[Json], xaxis: Json, yaxis: Json, height: int, **layout: Any) -> go.Figure:
    """Build a Plotly figure in the app's style."""
    style = {
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "legend": {"orientation": "h", "y": 1.02, "yanchor": "bottom"},
        # The browser fills in the theme. Plotly's default template would be copied for every chart.
        "template": {"layout": {"colorway": [ACCENT, MUTED]}},
    }
    layout |= style | {"xaxis": xaxis, "yaxis": yaxis, "height": height}
    return go.Figure(traces, layout, _validate=False)


def lines(
    table: pd.DataFrame,
    names: Mapping[str, str],
    yaxis: Json,
    xaxis: Json | None = None,
    rules: Iterable[Json] = (),
    keep: Iterable[int] = (),
    **look: Any,
) -> go.Figure:
    """Chart each column that has a name in `names` against the table's first column.

    Of a long table only some rows are drawn, among them those in `keep`. Most come from the start,
    where these curves bend most. `look` holds further attributes of the lines.
    """
    xaxis = xaxis or axis(table.columns[0], len(table), hoverformat=",")
    if len(table) > _MOST_POINTS:
        last, half = len(table) - 1, _MOST_POINTS // 2
        rows = np.concatenate([np.geomspace(1, last, half), np.linspace(0, last, half), [*keep]])
        table = table.iloc[np.unique(rows.round().astype(int))]
    traces = [
        {
            "type": "scatter",
            "mode": "lines" if len(table) > 1 else "markers",
            "x": table.iloc[:, 0].tolist(),
            "y": table[column].tolist(),
            "name": text(names[column]),
            # Any column of text, such as the tokens, is for the tooltips.
            "hovertext": [text(cell) for cell in table.select_dtypes(exclude="number").values.flat],
            **look,
            "line": {"color": colour, "dash": dash, "width": 2.5, **look.get("line", {})},
        }
        for column, colour, dash in zip(names, _COLOURS, _DASHES, strict=False)
        if column in table
    ]
    has_legend = any(names.values())
    return figure(traces, xaxis, yaxis, 340, hovermode="x", showlegend=has_legend, shapes=[*rules])


def upright_rule(words: str, x: float, across: float) -> Json:
    """Make a labelled line up a chart of `lines` at `x`, which is this share of the way across."""
    side = "right" if across > 0.5 else "left"
    label = {"text": words, "textposition": "start", "textangle": 0, "xanchor": side, "padding": 12}
    label["yanchor"] = "bottom"
    return _RULE | {"x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "label": label}


def level_rule(words: str, y: float) -> Json:
    """Make a line across a chart of `lines`, with words below it."""
    label = {"text": words, "textposition": "start", "yanchor": "top"}
    return _RULE | {"y0": y, "y1": y, "xref": "paper", "x0": 0, "x1": 1, "label": label}


def columns(
    names: Sequence[str], counts: Sequence[int], across: str, up: str, height: int
) -> go.Figure:
    """Chart counts as upright bars. The tallest are in the accent colour."""
    most = max(counts)
    trace = {
        "type": "bar",
        "y": list(counts),
        "hovertemplate": "%{x}: %{y:,}<extra></extra>",
        "marker": {"color": [ACCENT if count == most else MUTED for count in counts]},
    }
    xaxis = labelled_axis(across, names, tickangle=-60 if max(map(len, names)) > 3 else 0)
    return figure([trace], xaxis, axis(up, most), height)


def bars(values: "pd.Series[Any] | pd.DataFrame", title: str, form: str = ",") -> go.Figure:
    """Chart values as level bars, named by their index. A table's columns each get a colour.

    `form` is the d3 format of the value at each bar's end.
    """
    table, names = pd.DataFrame(values), values.index.tolist()
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "x": [None if pd.isna(value) else value for value in column],
            "name": text(str(name)),
            "customdata": names,  # for a click to report
            "hovertext": list(map(text, names)),
            "hovertemplate": f"%{{hovertext}}: %{{x:{form}}}",
            "texttemplate": f"%{{x:{form}}}",
            "textposition": "outside",
            "cliponaxis": False,
            "constraintext": "none",
            "marker": {"color": colour},
            "unselected": {"marker": {"opacity": 1}},
        }
        for (name, column), colour in zip(table.items(), _COLOURS, strict=False)
    ]
    most = table.fillna(0).to_numpy().max(initial=0) or 1
    shown = [name if len(name) < 25 else f"{name[:24]}…" for name in names]
    thickness = 13 if len(names) > 8 else 22  # of a bar, in pixels
    return figure(
        traces,
        axis(title, range=[0, 1.22 * most], showticklabels=False),
        labelled_axis("", shown, range=[len(names) - 0.5, -0.5]),
        height=100 + len(names) * (10 + thickness * len(traces)),
        showlegend=isinstance(values, pd.DataFrame),
    )
