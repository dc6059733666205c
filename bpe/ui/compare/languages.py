"""The Compare page's languages: the passage, its chart, its tokens, and training on a mix."""

from collections.abc import Mapping
from functools import partial

import pandas as pd
import streamlit as st

from bpe import limits
from bpe.analysis import parity
from bpe.analysis.report import Report, described
from bpe.display import descriptions, views
from bpe.display.sentences import counted
from bpe.engine.tokenizer import Tokenizer
from bpe.formats.tables import write_csv
from bpe.teaching.texts.languages import CREDIT, PASSAGES
from bpe.ui.compare.tokenizers import tallied
from bpe.ui.jobs import runner
from bpe.ui.widgets import charts, messages, picker, pictures, reports, uploads
from bpe.ui.workspace import state

_BOX = "parallel-file"


def passages() -> dict[str, str]:
    """Draw the controls for the passage and its baseline, and return each language's text."""
    chosen = state.get().compare
    row = st.container(horizontal=True, vertical_alignment="center")
    baseline_place, note_place = row.container(width=230), row.container()
    with row:
        with st.popover("Upload your own"), st.container(width=340):
            _uploader()
        if chosen.parallel_name:
            st.button("Use the built-in passage", on_click=_use_built_in)
    texts, note = PASSAGES, f"One passage in {len(PASSAGES)} languages. {CREDIT}"
    if chosen.parallel_name:
        table = runner.run(parity.read_passages, chosen.parallel_text, label="Reading the table")
        texts, note = table.passages, f"From {chosen.parallel_name}. {table.note}"
    with note_place:
        messages.say(note, "note")
    with baseline_place.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.markdown("Baseline", width="content")
        bound = state.bound("compare", "baseline", parity.baseline(texts, chosen.baseline))
        st.selectbox("Baseline", list(texts), label_visibility="collapsed", **bound)
    return texts


def settings() -> dict[str, object]:
    """Name the passage, as a column for a CSV file."""
    return {"passage": state.get().compare.parallel_name or "built in, model-translated"}


def _use_built_in() -> None:
    uploads.forget(_BOX)
    state.change("compare", parallel_text="", parallel_name="")


def _uploader() -> None:
    def keep(name: str, text: str) -> None:
        state.change("compare", parallel_text=text, parallel_name=name)

    label = "A CSV with a column for each language, or with the two columns “language” and “text”"
    uploads.text_file(label, _BOX, keep)
    rows = zip(*(text.split("\n") for text in PASSAGES.values()), strict=True)
    reports.download("An example", write_csv(list(PASSAGES), rows), "passage.csv")


def costs(tokenizers: Mapping[str, Tokenizer], texts: Mapping[str, str]) -> Report:
    """Price each language against the chosen baseline, under each tokenizer."""
    tallies = tallied(tokenizers, tuple(texts.values()))
    return parity.costs(texts, tallies, state.get().compare.baseline)


def explain_missing_bars(table: pd.DataFrame) -> None:
    """Say why some bars are missing, if any are."""
    if table["relative"].isna().any():
        st.caption(
            "No bar is drawn where a tenth or more of the text, or of its tokens, is unknown."
        )


def cost_chart(table: pd.DataFrame, key: str) -> None:
    """Draw each language's cost, the cheapest first. A click on a bar shows its tokens."""
    relative = parity.ranked(table)

    def show_tokens() -> None:
        if points := st.session_state[key]["selection"]["points"]:
            state.change("compare", language=relative.index[round(points[0]["y"])])

    if len(relative.columns):
        messages.say(parity.baseline_costs(table), "note")
        chart = parity.costs_chart(relative, parity.baseline_of(table))
        alt = "Tokens in each language, relative to the baseline"
        charts.show(chart, key, alt, on_select=show_tokens, selection_mode="points")


def tokens(tokenizers: Mapping[str, Tokenizer], texts: Mapping[str, str]) -> None:
    """Draw the menu of languages, and the chosen one's tokens under each tokenizer."""
    wanted = state.get().compare.language
    bound = state.bound("compare", "language", wanted if wanted in texts else list(texts)[-1])
    language = st.selectbox("Tokens of (or click a bar)", texts, **bound)
    st.caption(
        "Where a token holds only part of a character, its bytes are shown in hex (base 16), two "
        "digits for each."
    )
    pages: dict[object, int] = st.session_state.setdefault("language-pages", {})
    for number, (name, tokenizer) in enumerate(tokenizers.items()):
        encoded, place = picker.encoded(tokenizer, texts[language]), (name, language)
        ids = encoded.explanation.ids
        title = f"{name}: {counted(len(ids), 'token')}"
        if unknown := tokenizer.alphabet.count_unknown(ids):
            title += f", {unknown:,} unknown"
        pictures.view(
            views.tokens_view(encoded, pages.get(place, 0)),
            f"language-{number}",
            title=title,
            on_page=partial(pages.__setitem__, place),
        )
        notes = list(descriptions.signs(tokenizer, set(ids)).values())
        if changes := tokenizer.pretokenizer.changes(texts[language], space_marks=False):
            notes.insert(0, f"Before it cuts this passage, {name} {', then '.join(changes)}.")
        if notes:
            messages.say(" ".join(notes), "note")


def mix(texts: Mapping[str, str]) -> tuple[Report, tuple[str, ...], dict[str, object]]:
    """Draw the controls for a mix and train on it. Return figures, languages and settings."""
    wanted = state.get().compare.mix
    known = tuple(language for language in dict.fromkeys(wanted) if language in texts)
    if wanted and not known:  # an upload may have none of them
        known = tuple(texts)[:2]
    st.multiselect("Languages in the mix", texts, wrap=True, **state.bound("compare", "mix", known))
    bound = state.bound("compare", "mix_merges")
    merges = st.number_input("Most merges", 1, 5000, step=50, width=200, **bound)
    asked = tuple(texts.items()), known, merges, limits.APP, state.get().compare.baseline
    report = runner.run(parity.train_on_mix, *asked, label="Training on the mix")
    made_by = settings() | {"mix": ", ".join(known)} | described(parity.mix_settings(merges))
    return report, known, made_by
