"""Compare's Languages tab: what one passage costs in each language, and how to close the gap."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from bpe import limits
from bpe.analysis import parity, tallies
from bpe.analysis.report import Report, described
from bpe.display import descriptions, views
from bpe.display.sentences import counted
from bpe.engine.tokenizer import Tokenizer
from bpe.formats.parallel_text import read_parallel_text
from bpe.formats.tables import write_csv
from bpe.teaching.texts.languages import CREDIT, PASSAGES
from bpe.ui.jobs import runner
from bpe.ui.widgets import messages, picker, pictures, reports, uploads
from bpe.ui.workspace import state


def show(tokenizers: Mapping[str, Tokenizer], settings: dict[str, object]) -> None:
    """Draw the tab. `settings` describes the tokenizers, as columns for a CSV file."""
    passages, base = _choose_passages()
    source = {"passage": state.get().compare.parallel.name or "built in, model-translated"}
    found = {
        name: runner.run(tallies.tally, one, (*passages.values(),), label="Counting tokens")
        for name, one in tokenizers.items()
    }
    report = parity.costs(passages, found, base)
    left, right = st.columns(2, gap="medium")
    with left:
        _costs(report, base, "languages", source | settings)
        if report.table["relative"].isna().any():
            st.caption(
                "No bar is drawn where a tenth or more of the text, or of its tokens, is unknown."
            )
        messages.say(parity.bytes_mislead(report.table, base), "note")
    with right:
        _tokens(tokenizers, passages)
    st.divider()
    _mix(passages, base, source)


def _choose_passages() -> tuple[dict[str, str], str]:
    """Draw the controls for the passage. Return each language's text, and the baseline language."""
    chosen = state.get().compare
    row = st.container(horizontal=True, vertical_alignment="center")
    # Not a pop-up menu, which would cover the message that says what is wrong with a table.
    with st.expander("Upload a table of your own", expanded=bool(chosen.parallel)):
        label = "A CSV with a column for each language, or the two columns “language” and “text”"
        uploads.file(label, "compare", "parallel")
        if not chosen.parallel:
            lines = zip(*(text.split("\n") for text in PASSAGES.values()), strict=True)
            reports.download("An example", write_csv(list(PASSAGES), lines), "passage.csv")
    passages, note = PASSAGES, f"One passage in {len(PASSAGES)} languages. {CREDIT}"
    if chosen.parallel:
        table = runner.run(read_parallel_text, chosen.parallel.text, label="Reading the table")
        passages, note = table.passages, f"From {chosen.parallel.name}. {table.note}"
    with row:
        st.markdown("Baseline", width="content")
        usual = parity.baseline(passages)
        base = reports.menu("Baseline", "baseline", passages, usual, **reports.IN_ROW)
        with st.container():
            messages.say(note, "note")
    return passages, base


def _costs(report: Report, base: str, name: str, settings: dict[str, object]) -> None:
    """Draw each language's cost. A click on a bar shows that language's tokens."""

    def show_tokens(bar: dict[str, Any]) -> None:
        state.change("compare", language=bar["customdata"])

    if report.chart:
        messages.say(parity.baseline_costs(report.table, base), "note")
    alt = "Tokens in each language, relative to the baseline"
    reports.show(report, name, settings, alt, show_tokens)


def _tokens(tokenizers: Mapping[str, Tokenizer], passages: Mapping[str, str]) -> None:
    """Draw the menu of languages, and the chosen one's tokens under each tokenizer."""
    language = reports.menu("Tokens of (or click a bar)", "language", passages, list(passages)[-1])
    st.caption(
        "Where a token holds only part of a character, its bytes are shown in hex (base 16), two "
        "digits for each."
    )
    pages: dict[object, int] = st.session_state.setdefault("language-pages", {})
    for number, (name, tokenizer) in enumerate(tokenizers.items()):
        encoded, place = picker.encoded(tokenizer, passages[language]), (name, language)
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
        if changes := tokenizer.pretokenizer.changes(passages[language], space_marks=False):
            notes.insert(0, f"Before it cuts this passage, {name} {', then '.join(changes)}.")
        if notes:
            messages.say(" ".join(notes), "note")


def _mix(passages: Mapping[str, str], base: str, source: Mapping[str, object]) -> None:
    """Draw the controls for a mix of languages, and what training on it does to their costs."""
    wanted = state.get().compare.mix
    mix = tuple(language for language in dict.fromkeys(wanted) if language in passages)
    if wanted and len(mix) < min(len(wanted), 2):  # an upload may lack them
        mix = tuple(dict.fromkeys([base, *mix, *passages]))[:2]
    left, right = st.columns(2, gap="medium")
    with left:
        st.markdown("**Close the gap: train on a mix**")
        st.caption(
            "A tokenizer is cheap for the languages that it learned from. Here one learns from a "
            "single language and one from your mix. Both train on two thirds of the passage, and "
            "are tested on the other third."
        )
        bound = state.bound("compare", "mix", mix)
        st.multiselect("Languages in the mix", passages, wrap=True, **bound)
        bound = state.bound("compare", "mix_merges")
        merges = st.number_input("Most merges", 1, 5000, step=50, width=200, **bound)
    with right:
        asked = tuple(passages.items()), mix, merges, limits.APP, base
        report = runner.run(parity.train_on_mix, *asked, label="Training on the mix")
        settings = {**source, "mix": ", ".join(mix), **described(parity.mix_settings(merges))}
        _costs(report, base, "language-mix", settings)
