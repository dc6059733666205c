"""The parts of Compare that run several tokenizers: on one text, on files, and on languages."""

from collections.abc import Mapping, Sequence
from functools import partial

import pandas as pd
import streamlit as st

from bpe import limits
from bpe.analysis import parity, tallies
from bpe.analysis.report import Report, described
from bpe.display import descriptions, views
from bpe.display.sentences import counted
from bpe.engine.tokenizer import Tokenizer
from bpe.formats import catalogue
from bpe.formats.tables import write_csv
from bpe.teaching.texts.corpora import CORPORA
from bpe.teaching.texts.languages import CREDIT, PASSAGES
from bpe.teaching.texts.probes import PROBES
from bpe.ui import hosting
from bpe.ui.jobs import runner
from bpe.ui.train import training
from bpe.ui.widgets import (
    charts,
    components,
    download_offer,
    messages,
    picker,
    pictures,
    reports,
    uploads,
)
from bpe.ui.workspace import state
from bpe.ui.workspace.sections.exploring import AUTOMATIC

MOST = 4
_OWN = ("trained", "words")
_SAMPLE = 10_000  # characters of each sample that stands in for the visitor's files
_SAVERS = 100
_SHORT = {"trained": "Trained", "words": "Word-level", "uploaded": "Your file", **catalogue.TITLES}
DRAWN = 20_000  # characters that are encoded for the picture, which shows far fewer


def names_chosen() -> tuple[str, ...]:
    """Give the names of the tokenizers to compare: the visitor's choice, or else the page's."""
    chosen = state.get().compare.tokenizers
    if chosen == AUTOMATIC:
        return _opening_choice()
    return tuple(dict.fromkeys(chosen))[:MOST]


def _opening_choice() -> tuple[str, ...]:
    """Choose up to three vocabularies that are on disk, and make up a pair with the visitor's.

    If the Train page goes on from a tokenizer, choose that one before and after.
    """
    chosen = state.get().training
    if chosen.base and "base" in chosen.in_use():
        return chosen.base, "trained"
    on_disk = tuple(filter(catalogue.is_kept, hosting.vocabularies()))[:3]
    return on_disk if len(on_disk) >= 2 else (*on_disk, *_OWN)[:2]


def _offer_real_ones(names: Sequence[str]) -> None:
    """Offer real vocabularies with one button, if the tokenizers in `names` are short of them."""
    download_offer.download_waiting()
    offered = hosting.vocabularies()[:3]
    missing = [name for name in offered if not catalogue.is_kept(name)]
    only_own = set(names) <= set(_OWN)
    is_automatic = state.get().compare.tokenizers == AUTOMATIC
    if not offered or not (only_own or (is_automatic and missing)):
        return
    reason = "Real models' tokenizers show differences that one trained on a short text hides."
    action, named = ("Download", missing) if missing else ("Compare", offered)
    download_offer.show(
        f"{action} {download_offer.titles(named)}",
        missing,
        reason,
        lambda: state.change("compare", tokenizers=AUTOMATIC),
    )


def settings() -> dict[str, object]:
    """Describe the compared tokenizers, as columns for a CSV file."""
    return reports.tokenizer_settings(names_chosen())


def text_settings(text: str) -> dict[str, object]:
    """Describe the text and the compared tokenizers, as columns for a CSV file."""
    return {"text": text[:200], "start and end tokens": state.get().compare.ends} | settings()


def chosen() -> dict[str, Tokenizer]:
    """Draw the menu of tokenizers, and return those that are ready, by title.

    One that is not ready says what it needs, such as a download.
    """
    names, ready = names_chosen(), {}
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
        _offer_real_ones(names)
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


# One text.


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


def aligned(tokenizers: Mapping[str, Tokenizer], text: str, add_ends: bool = False) -> None:
    """Draw the start of the text under each tokenizer, one above the other."""
    encodings = {
        name: picker.encoded(one, text[:DRAWN], add_ends=add_ends)
        for name, one in tokenizers.items()
    }
    pictures.view(views.aligned_view(encodings), "aligned")


def _tallied(
    tokenizers: Mapping[str, Tokenizer], texts: tuple[str, ...], add_ends: bool = False
) -> dict[str, list[tallies.Tally]]:
    """Count the tokens of each text under each tokenizer."""
    return {
        name: runner.run(tallies.tally, tokenizer, texts, add_ends, label="Counting tokens")
        for name, tokenizer in tokenizers.items()
    }


def figures(tokenizers: Mapping[str, Tokenizer], text: str) -> Report:
    """Compare the whole text's length under each tokenizer."""
    counted = _tallied(tokenizers, (text,), state.get().compare.ends)
    return tallies.side_by_side({name: {"": tally} for name, [tally] in counted.items()})


# Your files.


def files() -> dict[str, str]:
    """Draw the upload box, and return each file's text by its name. Samples stand in for none."""
    most = limits.megabytes(hosting.limit().corpus or 0)
    label = (
        f"Text files to compare on, up to {most} in all. The command `bpe-lab compare` takes more"
    )
    uploads.files(label, "compare", "files")
    given, texts = state.get().compare.files, dict[str, str]()
    if not given:
        st.caption("Until you add files, these samples stand in for them.")
        return _samples()
    for place, upload in enumerate(given, 1):
        with messages.explained():  # one that is not text does not hold up the others
            texts[f"{upload.name} ({place})" if upload.name in texts else upload.name] = upload.text
    if not texts:
        raise messages.Unavailable
    return texts


def _samples() -> dict[str, str]:
    texts = {"Hindi": PASSAGES["Hindi"]} | {
        name: read()[:_SAMPLE] for name, read in CORPORA.items()
    }
    if reports.has_own_corpus() and isinstance(source := training.source(), str):
        return {"The Train page's text": source} | texts
    return texts


def file_tallies(tokenizers: Mapping[str, Tokenizer], texts: Mapping[str, str]) -> tallies.Tallies:
    """Count the tokens of each file under each tokenizer."""
    found = {}
    for name, tokenizer in tokenizers.items():
        asked = tokenizer, tuple(texts.values())
        counts = runner.run(tallies.tally_files, *asked, label="Counting tokens")
        found[name] = dict(zip(texts, counts, strict=True))
    return found


def file_chart(table: pd.DataFrame) -> None:
    """Draw each file's bytes per token under each tokenizer. A click shows that file's tokens."""

    def show_tokens() -> None:
        if points := st.session_state["files"]["selection"]["points"]:
            state.change("compare", file=round(points[0]["y"]))

    alt = "Bytes per token in each file under each tokenizer"
    chart = tallies.files_chart(table)
    charts.show(chart, "files", alt, on_select=show_tokens, selection_mode="points")


def file_tokens(tokenizers: Mapping[str, Tokenizer], texts: Mapping[str, str]) -> None:
    """Draw the menu of files, and the start of the chosen one under each tokenizer."""
    names = list(texts)
    place = min(state.get().compare.file, len(names) - 1)
    st.selectbox(
        "Tokens of (or click a bar)",
        range(len(names)),
        format_func=names.__getitem__,
        **state.bound("compare", "file", place),
    )
    if text := texts[names[place]]:
        with st.container(height=300, border=False):
            aligned(tokenizers, text)


def savings(tokenizers: Mapping[str, Tokenizer], found: tallies.Tallies) -> None:
    """Draw what two of the tokenizers share, and the tokens that save most on the files."""
    pair = list(tokenizers)
    if len(pair) > 2:
        with st.container(horizontal=True):
            first = _one_of("Set this tokenizer", "first", pair)
            pair = [first, _one_of("Beside this one", "second", [n for n in pair if n != first])]
    both = [tallies.Measured.of(name, tokenizers[name], found[name].values()) for name in pair]
    report = runner.run(tallies.savings, *both, label="Comparing the vocabularies")
    reports.conclude(report, "tokens-that-save", {"between": " and ".join(pair)} | settings())
    if len(report.table):
        reports.table(report.table.head(_SAVERS).astype({"id": str}))


def _one_of(label: str, field: str, titles: list[str]) -> str:
    wanted: str = state.value("compare", field)
    shown = wanted if wanted in titles else titles[0]
    st.selectbox(label, titles, width=220, **state.bound("compare", field, shown))
    return shown


# Languages.


def passages() -> dict[str, str]:
    """Draw the controls for the passage and its baseline, and return each language's text."""
    chosen = state.get().compare
    row = st.container(horizontal=True, vertical_alignment="center")
    # Not a pop-up menu, which would cover the message that says what is wrong with a table.
    with st.expander("Upload a table of your own", expanded=bool(chosen.parallel)):
        label = "A CSV with a column for each language, or the two columns “language” and “text”"
        uploads.file(label, "compare", "parallel")
        if not chosen.parallel:
            lines = zip(*(text.split("\n") for text in PASSAGES.values()), strict=True)
            reports.download("An example", write_csv(list(PASSAGES), lines), "passage.csv")
    texts, note = PASSAGES, f"One passage in {len(PASSAGES)} languages. {CREDIT}"
    if chosen.parallel:
        table = runner.run(parity.read_passages, chosen.parallel.text, label="Reading the table")
        texts, note = table.passages, f"From {chosen.parallel.name}. {table.note}"
    with row:
        st.markdown("Baseline", width="content")
        bound = state.bound("compare", "baseline", parity.baseline(texts, chosen.baseline))
        st.selectbox("Baseline", list(texts), label_visibility="collapsed", width=170, **bound)
        with st.container():
            messages.say(note, "note")
    return texts


def passage_settings() -> dict[str, object]:
    """Name the passage, as a column for a CSV file."""
    return {"passage": state.get().compare.parallel.name or "built in, model-translated"}


def costs(tokenizers: Mapping[str, Tokenizer], texts: Mapping[str, str]) -> Report:
    """Price each language against the chosen baseline, under each tokenizer."""
    found = _tallied(tokenizers, tuple(texts.values()))
    return parity.costs(texts, found, state.get().compare.baseline)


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


def language_tokens(tokenizers: Mapping[str, Tokenizer], texts: Mapping[str, str]) -> None:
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
    made_by = (
        passage_settings() | {"mix": ", ".join(known)} | described(parity.mix_settings(merges))
    )
    return report, known, made_by
