"""Putting a Plotly figure from `bpe.analysis` on the page."""

from typing import Any

import plotly.graph_objects as go
import streamlit as st


def show(chart: go.Figure, key: str, alt: str, **options: Any) -> Any:
    """Draw a chart, with a button that saves it as a PNG image.

    `alt` describes the chart to a screen reader, and names the image's file.
    """
    config = {
        # Under `disableDataExport`, Streamlit takes this button out of Plotly's usual toolbar.
        # A toolbar that is listed in full keeps it.
        "modeBarButtons": [["toImage"]],
        "displayModeBar": True,  # not only on hover, which a touch screen lacks
        "toImageButtonOptions": {"format": "png", "filename": alt, "scale": 3},
    }
    return st.plotly_chart(chart, key=key, alt=alt, config=config, **options)
