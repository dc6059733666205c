"""Plotly figures of the pair counts at one step of training."""

import numpy as np
import plotly.graph_objects as go

from bpe.analysis import plotting
from bpe.analysis.training import LeadingPairs

BARS_HEIGHT = 320
HEAT_MAP_HEIGHT = 480


def bars(pairs: LeadingPairs) -> go.Figure:
    """Draw a bar for each leading pair. Those with the top count are in the accent colour."""
    top = pairs.counts[0]
    colours = [plotting.ACCENT if count == top else plotting.MUTED for count in pairs.counts]
    trace = {
        "type": "bar",
        "y": pairs.counts,
        "hovertemplate": "%{x}: %{y:,}<extra></extra>",
        "marker": {"color": colours},
    }
    xaxis = plotting.ticks(pairs.names) | {"tickangle": -60, "fixedrange": True}
    yaxis = plotting.axis("occurrences", top)
    return plotting.figure(trace, height=BARS_HEIGHT, checked=False, xaxis=xaxis, yaxis=yaxis)


def heat_map(pairs: LeadingPairs) -> go.Figure:
    """Draw the counts as a grid, with a row for each left token and a column for each right."""
    cells = {
        "type": "heatmap",
        "z": np.array(pairs.grid, float),
        "hovertemplate": "%{y} + %{x}: %{z:,}<extra></extra>",
        "hoverongaps": False,
        "colorscale": [[0, "rgba(99,102,241,0.08)"], [1, plotting.ACCENT]],
        "zmin": 0,
        "zmax": pairs.counts[0],
        "xgap": 1,
        "ygap": 1,
    }
    plain = {"showgrid": False, "zeroline": False}
    xaxis = plotting.axis("right token", **plain) | plotting.ticks(pairs.rights)
    yaxis = plotting.axis("left token", **plain, autorange="reversed") | plotting.ticks(pairs.lefts)
    return plotting.figure(cells, height=HEAT_MAP_HEIGHT, checked=False, xaxis=xaxis, yaxis=yaxis)
