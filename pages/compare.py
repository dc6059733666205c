"""Compare: which tokenizer? On one text, on files, between training runs, and across languages."""

from collections.abc import Mapping

import streamlit as st

from bpe import limits
from bpe.analysis import parity, plotting, tallies
from bpe.analysis.report import described
from bpe.analysis.tallies import COSTS, SHARES
from bpe.engine.tokenizer import Tokenizer
from bpe.formats import catalogue
from bpe.formats.parallel_text import read_parallel_text
from bpe.formats.tables import write_csv
from bpe.teaching.texts.corpora import CORPORA
from bpe.teaching.texts.languages import CREDIT, PASSAGES
from bpe.teaching.texts.probes import PROBES
from bpe.ui import compare_runs, experiments, hosting, shell, training
from bpe.ui.jobs import runner
from bpe.ui.widgets import components, messages, picker, picker_sources, reports, uploads
from bpe.ui.workspace import state
from bpe.ui.workspace.sections import AUTOMATIC, MOST_COMPARED, UPLOAD

shell.guard()

TABS = {
    "text": "One text",
    "files": "Your files",
    "runs": "Training runs",
    "languages": "Languages",
}
OWN = {"trained": "Trained", "words": "Word-level"}
SAMPLE = 10_000  # characters that are taken from the start of a text, where all is not needed
SAVERS = 100
NO_BAR = "No bar is drawn where a text is empty, or a tenth or more of it is unknown."

Tokenizers = Mapping[str, Tokenizer]  # by title


# The tokenizers.


def compared() -> tuple[str, ...]:
    """Name the tokenizers to compare."""
    workspace = state.get()
    return workspace.compare.choice(workspace.training, workspace.picker)


def choose_tokenizers(names: tuple[str, ...]) -> Tokenizers:
    """Draw the menu of tokenizers, and return those that are ready. Others say what they need."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("Tokenizers", width="content")
        st.multiselect(
            "Tokenizers",
            list(dict.fromkeys([*picker.names(), "uploaded", *names])),
            format_func=picker.title,
            max_selections=MOST_COMPARED,
            select_all=False,
            wrap=True,
            placeholder="Choose two to four",
            label_visibility="collapsed",
            **state.bound("compare", "tokenizers", names, as_default=True),
        )
    ready, upload_place = {}, st.container()
    with st.container():
        offer_real_ones(names)
        for name in names:
            with st.container(), messages.explained():
                ready[title(name, names)] = picker.named(name)
        if len(names) < 2:
            messages.say("Choose two to four tokenizers to compare.", "info")
    if any(name == "uploaded" or name.startswith(UPLOAD) for name in names):
        with upload_place.expander("Your tokenizers' files", expanded=len(ready) < len(names)):
            picker_sources.uploader(add_upload)
    if not ready:
        raise messages.Unavailable
    return ready


def offer_real_ones(names: tuple[str, ...]) -> None:
    """Offer real vocabularies with one click, if only toys are compared or the page has chosen."""
    offered, workspace = hosting.vocabularies()[:3], state.get()
    has_all, only_toys = all(map(catalogue.is_kept, offered)), set(names) <= set(OWN)
    is_automatic = workspace.compare.tokenizers == AUTOMATIC and not workspace.training.base
    if offered and (only_toys or (is_automatic and not has_all)):
        picker_sources.offer(
            offered,
            "Real models show what a toy hides." if only_toys else "Compare more real models.",
            "Compare real tokenizers" if has_all else "",
            lambda: state.change("compare", tokenizers=AUTOMATIC),
            primary=only_toys,
        )


def add_upload(name: str) -> None:
    """Compare a tokenizer that has just been uploaded. If the menu is full, the first makes way."""
    others = (other for other in compared() if other not in ("uploaded", name))
    names = (*others, name)
    if len(names) > MOST_COMPARED:
        st.toast(messages.literal(f"{picker.title(names[0])} makes way. It stays in the menu."))
    state.change("compare", tokenizers=names[-MOST_COMPARED:])


def title(name: str, names: tuple[str, ...]) -> str:
    """Name a tokenizer briefly, or in full if another would have the same title."""

    def brief(name: str) -> str:
        return (OWN | catalogue.TITLES).get(name) or picker.title(name).split("/")[-1]

    chosen, merges = state.get().training, state.get().picker.merges
    if name == "trained":  # with what was set on other pages, which must not go unsaid
        kind = f"{brief(chosen.base)}, extended" if chosen.has_base else OWN[name]
        return kind if merges < 0 else f"{kind} ({merges:,})"
    return brief(name) if list(map(brief, names)).count(brief(name)) == 1 else name


# What the tabs share, and One text.


def tallied(
    tokenizers: Tokenizers, texts: Mapping[str, str], ends: bool = False
) -> tallies.Tallies:
    """Tally each text under each tokenizer."""
    asked = tuple(texts.items()), ends
    return {
        name: runner.run(tallies.tally_texts, tokenizer, *asked, label="Counting tokens")
        for name, tokenizer in tokenizers.items()
    }


def opens(field: str) -> reports.OnClick:
    """Make a click on a bar choose its text in the menu of `tokens_of`."""
    return lambda bar: state.change("compare", **{field: bar["customdata"]})


def tokens_of(tokenizers: Tokenizers, texts: Mapping[str, str], field: str) -> None:
    """Draw a menu of the texts, and the start of the chosen one under each tokenizer."""
    if text := texts[reports.menu("Tokens of (or click a bar)", field, texts)][:SAMPLE]:
        reports.aligned(tokenizers, text)
    for name, tokenizer in tokenizers.items():
        if changes := tokenizer.pretokenizer.changes(text, space_marks=False):
            messages.say(f"Before it cuts this text, {name} {', then '.join(changes)}.", "note")


def one_text(tokenizers: Tokenizers, settings: dict[str, object]) -> None:
    """Draw a sample or the visitor's text under each tokenizer, and its figures."""
    chosen = state.get().compare
    probe = PROBES.get(chosen.probe)
    titles = {key: probe.title for key, probe in PROBES.items()} | {"own": "Your own"}
    components.choice(
        "Text to try", "compare", "probe", titles, chosen.probe if probe else "own", widget=st.pills
    )
    components.text_box(
        "Text",
        "compare",
        "text",
        rows=1 if probe else 2,
        placeholder="Or type any text of your own" if probe else "Type or paste any text",
        on_edit=lambda: state.change("compare", probe="own"),
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        notice = probe.notice if probe else ""
        st.caption(f"{notice} A frame marks where the tokenizers cut differently.")
        if any(tokenizer.ends for tokenizer in tokenizers.values()):
            st.toggle("Add start and end tokens", **state.bound("compare", "ends"))
    if not (text := probe.text if probe else components.within_limit(chosen.text)):
        return

    reports.aligned(tokenizers, text, chosen.ends)
    report = tallies.side_by_side(tallied(tokenizers, {"": text}, chosen.ends))
    left, right = st.columns([1, 2], vertical_alignment="center")
    with left:
        chart = plotting.bars(report.table.set_index("tokenizer")["tokens"], "tokens")
        reports.chart(chart, "counts", "Tokens under each tokenizer")
    with right:
        reports.table(report.table[["tokenizer", "vocabulary size", *COSTS]])
    about_text = {"text": text[:200], "start and end tokens": chosen.ends}
    reports.show(report, "one-text", about_text | settings)


# Your files.


def your_files(tokenizers: Tokenizers, settings: dict[str, object]) -> None:
    """Draw each file's figures under each tokenizer, and the start of one of the files."""
    texts = choose_files()
    found = tallied(tokenizers, texts)
    report = tallies.side_by_side(found)
    ratios = tallies.fair_figures(found, "bytes per token")  # in tokens, one file would dwarf all
    left, right = st.columns(2, gap="medium")
    with left:
        chart = plotting.bars(ratios, "bytes per token (more is better)", ".2f")
        reports.chart(chart, "files", "Bytes per token in each file", opens("file"))
        reports.show(report, "files", settings)
        if ratios.isna().any(axis=None):
            st.caption(NO_BAR)
    with right:
        tokens_of(tokenizers, texts, "file")

    reports.table(report.table[["file", "tokenizer", *COSTS, *SHARES]])
    st.caption(
        "“Part of a character” is the share of the tokens that cut one in two. “Vocabulary used” "
        "is the share of the vocabulary that occurs. Start and end tokens are not counted."
    )
    if len(tokenizers) > 1:
        savings(tokenizers, found, settings)


def choose_files() -> dict[str, str]:
    """Draw the upload box, and return each file's text by its name. Samples stand in for none."""
    most = limits.megabytes(hosting.limit().corpus or 0)
    label = f"Text files to compare on: up to {most} in all, or any size with `bpe-lab compare`"
    uploads.files(label, "compare", "files")
    texts: dict[str, str] = {}
    if not (given := state.get().compare.files):
        st.caption("Until you add files, these samples stand in for them.")
        if state.get().training.has_own_corpus and isinstance(source := training.source(), str):
            texts["The Train page's text"] = source
        texts["Hindi"] = PASSAGES["Hindi"]
        texts |= {name: read()[:SAMPLE] for name, read in CORPORA.items()}
    for place, upload in enumerate(given, 1):
        with messages.explained():  # one that is not text does not hold up the others
            texts[f"{upload.name} ({place})" if upload.name in texts else upload.name] = upload.text
    if not texts:
        raise messages.Unavailable
    return texts


def savings(tokenizers: Tokenizers, found: tallies.Tallies, settings: dict[str, object]) -> None:
    """Draw what two of the tokenizers share, and the tokens that save most on the files."""
    st.markdown("**What two tokenizers share, and which tokens save most**")
    pair = list(tokenizers)
    if len(pair) > 2:
        with st.container(horizontal=True):
            first = reports.menu("Set this tokenizer", "first", pair)
            pair.remove(first)
            pair = [first, reports.menu("Beside this one", "second", pair)]
    both = [tallies.Measured(name, tokenizers[name], (*found[name].values(),)) for name in pair]
    report = runner.run(tallies.savings, *both, label="Comparing the vocabularies")
    reports.show(report, "tokens-that-save", {"between": " and ".join(pair)} | settings)
    if len(report.table):
        reports.table(report.table.head(SAVERS))


# Languages.


def languages(tokenizers: Tokenizers, settings: dict[str, object]) -> None:
    """Draw what one passage costs in each language, and how to close the gap."""
    passages, base = choose_passages()
    source = {"passage": state.get().compare.parallel.name or "built in, model-translated"}
    report = parity.costs(tallied(tokenizers, passages), base)
    left, right = st.columns(2, gap="medium")
    with left:
        reports.show(report, "languages", source | settings, "Cost by language", opens("language"))
        if report.table["relative"].isna().any():
            st.caption(NO_BAR)
        messages.say(parity.bytes_mislead(report.table, base), "note")
    with right:
        tokens_of(tokenizers, passages, "language")
    st.divider()
    mix(passages, base, source)


def choose_passages() -> tuple[dict[str, str], str]:
    """Draw the controls for the passage. Return each language's text, and the baseline language."""
    upload = state.get().compare.parallel
    row = st.container(horizontal=True, vertical_alignment="center")
    passages, note = PASSAGES, f"One passage in {len(PASSAGES)} languages. {CREDIT}"
    # Not a pop-up menu, which would cover the message that says what is wrong with a table.
    with st.expander("Upload a table of your own", expanded=bool(upload)):
        label = "A CSV with a column for each language, or the two columns “language” and “text”"
        uploads.files(label, "compare", "parallel")
        if not upload:
            lines = zip(*(text.split("\n") for text in PASSAGES.values()), strict=True)
            components.download("An example", write_csv(list(PASSAGES), lines), "passage.csv")
    if upload:
        passages, how = runner.run(read_parallel_text, upload.text, label="Reading the table")
        note = f"From {upload.name}. {how}"
    with row:
        base = reports.menu("Baseline", "baseline", passages, parity.baseline(passages))
        with st.container():
            messages.say(note, "note")
    return passages, base


def mix(passages: Mapping[str, str], base: str, source: Mapping[str, object]) -> None:
    """Draw the controls for a mix of languages, and what training on it does to their costs."""
    wanted = state.get().compare.mix
    chosen = tuple(language for language in dict.fromkeys(wanted) if language in passages)
    if len(chosen) < min(len(wanted), 2):  # an upload may lack them
        chosen = tuple(dict.fromkeys([base, *chosen, *passages]))[:2]
    left, right = st.columns(2, gap="medium")
    with left:
        st.markdown("**Close the gap: train on a mix**")
        st.caption(
            "A tokenizer is cheap for the languages that it learned from. Here one learns from a "
            "single language and one from your mix. Both train on two thirds of the passage, and "
            "are tested on the other third."
        )
        bound = state.bound("compare", "mix", chosen, as_default=True)
        st.multiselect("Languages in the mix", passages, wrap=True, **bound)
        bound = state.bound("compare", "mix_merges")
        merges = st.number_input("Most merges", 1, 5000, step=50, width=200, **bound)
    with right:
        asked = tuple(passages.items()), chosen, merges, base
        report = runner.run(parity.train_on_mix, *asked, label="Training on the mix")
        settings = {**source, "mix": ", ".join(chosen), **described(parity.mix_settings(merges))}
        reports.show(report, "language-mix", settings, "Cost after the mix", opens("language"))


messages.purpose(
    "Tokenizers cut the same text differently: see where they disagree, and which languages pay "
    "for it in extra tokens."
)
with state.tabs("compare", TABS) as tab:
    if tab == "runs":
        compare_runs.show()
    else:
        names = compared()
        tokenizers = choose_tokenizers(names)
        ready = [name for name in names if title(name, names) in tokenizers]
        draw = {"text": one_text, "files": your_files, "languages": languages}
        draw[tab](tokenizers, experiments.tokenizer_columns(ready))
