"""Plotly charts: one look for all pages, and the Train page's own two."""

import html
import math
import time
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

ACCENT = "#6366f1"
MUTED = "#9ca3af"
_PAUSE_SECONDS = 0.25


def text(labels: Iterable[str]) -> list[str]:
    """Plotly reads tags in every label, so a user's text must pass through here."""
    return [html.escape(label, quote=False) for label in labels]


def ticks(labels: Iterable[str]) -> dict[str, Any]:
    """An axis that names the positions 0, 1, 2, …, so that "12" is no number and twins stay two."""
    names = text(labels)
    return {"tickmode": "array", "tickvals": list(range(len(names))), "ticktext": names}


def figure(*traces: Any, height: int = 340, checked: bool = True, **layout: Any) -> go.Figure:
    """Unchecked, a figure is ten times as quick to make, but must be in plotly.js's own terms."""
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


def show(chart: go.Figure, key: str, alt: str, **options: Any) -> Any:
    """`alt` describes the chart to a screen reader."""
    config = {"displayModeBar": False}
    return st.plotly_chart(chart, key=key, alt=alt, config=config, **options)


def let_the_player_go_first(subject: object) -> None:
    """Pause before redrawing charts, which would hold up the browser. A new key ends the run."""
    if st.session_state.get("charted", subject) != subject:
        time.sleep(_PAUSE_SECONDS)
    st.session_state["charted"] = subject


def pair_bars(table: pd.DataFrame) -> go.Figure:
    counts = table["count"].tolist()
    bars = {
        "type": "bar",
        "x": list(range(len(counts))),
        "y": counts,
        "hovertext": text(table["pair"]),
        "hovertemplate": "%{hovertext}: %{y:,}<extra></extra>",
        "marker": {"color": [ACCENT if count == counts[0] else MUTED for count in counts]},
    }
    xaxis = ticks(table["pair"]) | {"tickangle": -60, "fixedrange": True}
    yaxis = {
        "title": {"text": "occurrences"},
        "fixedrange": True,
        "dtick": 1 if counts[0] < 8 else None,
    }
    return figure(bars, height=320, checked=False, xaxis=xaxis, yaxis=yaxis)


def pair_heat_map(grid: pd.DataFrame) -> go.Figure:
    lefts, rights = text(grid.index), text(grid.columns)
    cells = {
        "type": "heatmap",
        "z": [[None if math.isnan(n) else n for n in row] for row in grid.to_numpy().tolist()],
        "hovertext": [[f"{left} + {right}" for right in rights] for left in lefts],
        "hovertemplate": "%{hovertext}: %{z:,}<extra></extra>",
        "hoverongaps": False,
        "colorscale": [[0, "rgba(99,102,241,0.08)"], [1, ACCENT]],
        "zmin": 0,
        "zmax": float(np.nanmax(grid.to_numpy())),
        "xgap": 1,
        "ygap": 1,
    }
    axis = {"showgrid": False, "zeroline": False, "fixedrange": True}
    xaxis = ticks(grid.columns) | axis | {"title": {"text": "right token"}}
    yaxis = ticks(grid.index) | axis | {"title": {"text": "left token"}, "autorange": "reversed"}
    return figure(cells, height=480, checked=False, xaxis=xaxis, yaxis=yaxis)
