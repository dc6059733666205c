"""The tokenizers on the Compare page, and one text under all of them."""

from collections.abc import Mapping

import pandas as pd
import streamlit as st

from bpe.analysis import tallies
from bpe.analysis.report import Report
from bpe.display import views
from bpe.engine.tokenizer import Tokenizer
from bpe.formats import catalogue
from bpe.teaching.texts.probes import PROBES
from bpe.ui.compare import real_vocabularies
from bpe.ui.jobs import runner
from bpe.ui.widgets import charts, components, messages, picker, pictures, reports
from bpe.ui.workspace import state

MOST = 4
_SHORT = {"trained": "Trained", "words": "Word-level", "uploaded": "Your file", **catalogue.TITLES}
DRAWN = 20_000  # characters that are encoded for the picture, which shows far fewer


def _names() -> tuple[str, ...]:
    """Give the names of the tokenizers to compare: the visitor's choice, or else the page's."""
    chosen = state.get().compare.tokenizers
    if chosen == real_vocabularies.AUTOMATIC:
        return real_vocabularies.opening_choice()
    return tuple(dict.fromkeys(chosen))[:MOST]


def settings() -> dict[str, object]:
    """Describe the compared tokenizers, as columns for a CSV file."""
    return reports.tokenizer_settings(_names())


def text_settings(text: str) -> dict[str, object]:
    """Describe the text and the compared tokenizers, as columns for a CSV file."""
    return {"text": text[:200], "start and end tokens": state.get().compare.ends} | settings()


def chosen() -> dict[str, Tokenizer]:
    """Draw the menu of tokenizers, and return those that are ready, by title.

    One that is not ready says what it needs, such as a download.
    """
    names, ready = _names(), {}
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("Tokenizers", width="content")
        st.multiselect(
            "Tokenizers",
            list(dict.fromkeys([*picker.names(), *names])),
            format_func=picker.title,
            max_selections=MOST,
            select_all=False,
            wrap=True,
            placeholder="Choose two to four",
            label_visibility="collapsed",
            **state.bound("compare", "tokenizers", names),
        )
    with st.container(), messages.explained():
        real_vocabularies.offer(names)
    with st.container():
        if "uploaded" in names:
            picker.uploader()
        for name in names:
            with st.container(horizontal=True, vertical_alignment="center"), messages.explained():
                ready[_title(name, names)] = picker.named(name)
        if len(names) < 2:
            messages.say("Choose two to four tokenizers to compare.", "info")
    if not ready:
        raise messages.Unavailable
    return ready


def _title(name: str, compared: tuple[str, ...]) -> str:
    """Name a tokenizer briefly. A model's owner is left out, unless it is needed."""
    merges = state.get().picker.merges  # set on another page, so it must not go unsaid
    if name == "trained" and merges >= 0:
        return f"Trained ({merges:,})"
    models = [other.split("/", 1)[-1] for other in compared]
    model = name.split("/", 1)[-1]
    return _SHORT.get(name, model if models.count(model) == 1 else name)


def text(tokenizers: Mapping[str, Tokenizer]) -> str:
    """Draw the sample texts and the text box, and return the text to compare on.

    Typing in the box switches from a sample to the visitor's own text.
    """
    own = state.get().compare
    probe = PROBES.get(own.probe)
    titles = {key: probe.title for key, probe in PROBES.items()} | {"own": "Your own"}
    st.pills(
        "Text to try",
        titles,
        format_func=titles.__getitem__,
        required=True,
        label_visibility="collapsed",
        **state.bound("compare", "probe", own.probe if probe else "own"),
    )
    components.text_box(
        "Text",
        "compare",
        "text",
        rows=1 if probe else 2,
        placeholder="Or type any text of your own" if probe else "Type or paste any text",
        on_edit=lambda: state.change("compare", probe="own"),
    )
    notice = probe.notice if probe else ""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f"{notice} A frame marks where the tokenizers cut differently.")
        _ends_switch(tokenizers)
    return probe.text if probe else components.within_limit(own.text)


def _ends_switch(tokenizers: Mapping[str, Tokenizer]) -> None:
    """Draw the switch for start and end tokens, if any of the tokenizers has them."""
    if any(tokenizer.ends for tokenizer in tokenizers.values()):
        st.toggle("Add start and end tokens", **state.bound("compare", "ends"))


def aligned(tokenizers: Mapping[str, Tokenizer], text: str) -> None:
    """Draw the start of the text under each tokenizer, one above the other."""
    add_ends = state.get().compare.ends
    encodings = {
        name: picker.encoded(one, text[:DRAWN], add_ends=add_ends)
        for name, one in tokenizers.items()
    }
    pictures.view(views.aligned_view(encodings), "aligned")


def tallied(
    tokenizers: Mapping[str, Tokenizer], texts: tuple[str, ...], add_ends: bool = False
) -> dict[str, list[tallies.Tally]]:
    """Count the tokens of each text under each tokenizer."""
    return {
        name: runner.run(tallies.tally, tokenizer, texts, add_ends, label="Counting tokens")
        for name, tokenizer in tokenizers.items()
    }


def figures(tokenizers: Mapping[str, Tokenizer], text: str) -> Report:
    """Compare the whole text's length under each tokenizer."""
    counted = tallied(tokenizers, (text,), state.get().compare.ends)
    return tallies.side_by_side({name: {"": tally} for name, [tally] in counted.items()})


def count_chart(rows: pd.DataFrame) -> None:
    """Draw a bar for the text's length under each tokenizer."""
    charts.show(tallies.tokens_chart(rows), "counts", "Tokens under each tokenizer")


def table(rows: pd.DataFrame) -> None:
    """Draw the table of figures, with a row for each tokenizer."""
    columns = {
        name: st.column_config.NumberColumn(format="%.2f" if kind.kind == "f" else "%,d")
        for name, kind in rows.dtypes.items()
        if isinstance(name, str) and kind.kind in "fi"
    }
    st.dataframe(rows, hide_index=True, column_config=columns)
