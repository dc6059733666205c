"""The Learn page's charts."""

import pandas as pd
import plotly.graph_objects as go

from bpe.analysis import plotting


def ratios(table: pd.DataFrame) -> go.Figure:
    """Chart the training and held-out ratios against merges, from the table of `curve.ratios`."""
    lines = [
        plotting.line(table["merges"], table[f"{name} ratio"].round(2), f"{name} text", number)
        for number, name in enumerate(("training", "held-out"))
    ]
    across, up = plotting.axis("merges"), plotting.axis("bytes per token")
    return plotting.figure(*lines, height=330, hovermode="x unified", xaxis=across, yaxis=up)


def language_costs(table: pd.DataFrame) -> go.Figure:
    """Chart each language's cost beside English, from the table of `parity.train_on_mix`."""
    costs = {
        f"Trained on: {name}": rows["relative"]
        for name, rows in table.groupby("tokenizer", sort=False)
    }
    names = list(table["language"].unique())
    return plotting.bars(names, costs, "tokens ÷ tokens in English", ".1f", row=42)
