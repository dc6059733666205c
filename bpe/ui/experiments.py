"""What the Vocabulary, Compression and Compare pages share: the corpus, charts and figures."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from bpe.analysis.figures import Figures, described
from bpe.display.sentences import counted
from bpe.errors import BPEError
from bpe.teaching.corpora import CORPORA
from bpe.ui import charts, messages, state, train_inputs

# These show on light and dark, and to the colour-blind. Lines differ in their dashes as well.
COLOURS = (charts.ACCENT, "#e8830c", "#0d9f8f", "#d6559b", "#8a8f9c", "#38a3e8")
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
_MOST_POINTS = 1200
_OWN = "Your text"
_FILE_FIELDS = ("source", "file_name", "file_text", "file_has_counts")


def corpus_bar() -> None:
    """The Train page's corpus and settings, with larger texts a click away."""
    chosen = state.get().training
    loaded = chosen.source == "file" and chosen.file_name in CORPORA

    def switch() -> None:
        if not loaded:
            st.session_state["own-corpus"] = {name: getattr(chosen, name) for name in _FILE_FIELDS}
        fields = st.session_state.get("own-corpus", {"source": "text"})
        if (name := st.session_state["corpus"]) in CORPORA:
            try:
                fields = dict(
                    zip(_FILE_FIELDS, ("file", name, CORPORA[name](), False), strict=True)
                )
            except BPEError as error:
                messages.defer(str(error))
                return
        state.change("training", **fields, step=0, page=0)

    st.session_state["corpus"] = chosen.file_name if loaded else _OWN
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown("Learn from", width="content")
        st.segmented_control(
            "Learn from",
            [_OWN, *CORPORA],
            required=True,
            key="corpus",
            on_change=switch,
            label_visibility="collapsed",
        )
        train_inputs.settings_menu()
        st.caption(f"Up to {counted(chosen.merges, 'merge')} ·", width="content")
        train_inputs.settings_line()


def corpus_settings() -> dict[str, object]:
    """The corpus, as columns for a CSV file."""
    chosen = state.get().training
    name = chosen.file_name if chosen.source == "file" else f"typed {chosen.source}"
    return {"corpus": name, "corpus characters": len(chosen.given()[0])}


def training_settings() -> dict[str, object]:
    return corpus_settings() | described(state.get().training.settings())


def tokenizer_settings(names: Sequence[str]) -> dict[str, object]:
    """What decides these tokenizers, given as the picker names them."""
    picked = state.get().picker
    named = (picked.hub_id if name == "hub" else name for name in names)
    settings: dict[str, object] = {"tokenizers": ", ".join(named)}
    if "trained" in names:
        used = "all" if picked.merges < 0 else picked.merges
        settings |= training_settings() | {"merges used": used}
    if "words" in names:
        words = asdict(picked.word_settings())
        settings |= corpus_settings() | {f"words: {name}": value for name, value in words.items()}
    if "uploaded" in names:
        settings |= {"file": " ".join(picked.upload_names), "file's split": picked.upload_split}
    return settings


def conclude(
    figures: Figures,
    name: str,
    settings: Mapping[str, object],
    in_full: Callable[[pd.DataFrame], pd.DataFrame] = lambda table: table,
) -> None:
    """The sentence under a chart, and its figures to download. The file is made on the click."""
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        messages.say(figures.sentence)
        download(
            "CSV",
            lambda: Figures(in_full(figures.table), "").csv(settings),
            f"{name}.csv",
            help="These figures, with the settings that made them",
        )


def download(label: str, data: bytes | Callable[[], bytes], name: str, **options: Any) -> None:
    options = {"key": f"save-{name}", "icon": ":material/download:", **options}
    mime = "text/csv" if name.endswith(".csv") else "application/octet-stream"
    st.download_button(label, data, name, mime, on_click="ignore", **options)


def thinned(table: pd.DataFrame, *keep: int) -> pd.DataFrame:
    """Enough rows to draw: all of the first, where curves bend most, and a spread of the rest."""
    if len(table) <= _MOST_POINTS:
        return table
    last, half = len(table) - 1, _MOST_POINTS // 2
    rows = np.concatenate([np.geomspace(1, last, half), np.linspace(0, last, half), keep])
    return table.iloc[np.unique(rows.round().astype(int))]


def line(x: Any, y: Any, name: str, number: int = 0, **options: Any) -> dict[str, Any]:
    """The chart's `number`th line. `name` may be a user's text."""
    look = {"color": COLOURS[number % 6], "dash": _DASHES[number % 6], "width": 2.5}
    return {
        "type": "scatter",
        "mode": "lines" if len(x) > 1 else "markers",
        "x": list(x),
        "y": list(y),
        "name": charts.text([name])[0],
        **options,
        "line": look | options.get("line", {}),
    }


def axis(title: str, most: float = 100, **options: Any) -> dict[str, Any]:
    """An axis that does not zoom. Up to a small `most`, its ticks are whole numbers."""
    ticks = {"dtick": 1} if most < 8 and options.get("type") != "log" else {}
    return {"title": {"text": title}, "fixedrange": True, **ticks, **options}


def bars(
    names: list[str], series: Mapping[str, Any], title: str, form: str = ",", row: int = 0
) -> go.Figure:
    """Level bars with their values at the end: a group for each name, a colour for each series."""
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "y": list(range(len(names))),
            "x": [None if pd.isna(value) else value for value in values],
            "name": charts.text([name])[0],
            "hovertext": charts.text(names),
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
    return charts.figure(
        *traces,
        height=100 + len(names) * (row or 14 + 20 * len(series)),
        xaxis=axis(title, range=[0, 1.22 * most], showticklabels=False),
        yaxis=charts.ticks(shown) | {"range": [len(names) - 0.5, -0.5], "fixedrange": True},
        showlegend=len(series) > 1,
    )
