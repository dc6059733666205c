"""The training that the visitor has set up: its corpus, its settings and its run.

The Train page draws all of these, and the other pages build on them.
"""

from contextlib import suppress
from typing import cast

import streamlit as st

from bpe.display.run import AnyRun, make_run
from bpe.engine.pipeline.patterns import GPT_PATTERNS
from bpe.engine.training.algorithms import TITLES, AnySettings
from bpe.engine.training.corpus import Corpus
from bpe.engine.training.settings import Settings
from bpe.errors import BPEError, quoted
from bpe.formats import catalogue
from bpe.teaching import training_setup
from bpe.teaching.exhibits import Box, Input, Menu, Number, Switch
from bpe.teaching.texts.examples import EXTENDING, PRESETS, RIVALS, SAMPLES, TEXTBOOK
from bpe.ui.jobs import runner
from bpe.ui.widgets import components, messages, picker_sources, uploads
from bpe.ui.workspace import state
from bpe.ui.workspace.fields import Upload
from bpe.ui.workspace.sections import Training

_SOURCES = training_setup.CHOICES["source"] | {"file": "File"}
_PATTERNS = GPT_PATTERNS | {"whitespace": r"\S+", "none": r"[\s\S]+"}


def current() -> AnyRun:
    """Train on the visitor's corpus with their settings, or find that run in the cache."""
    return runner.run(make_run, source(), chosen_settings(), label="Training")


def source() -> Corpus:
    """Give the text or the word counts, checked against the limits."""
    chosen = state.get().training
    if chosen.source == "file":
        uploads.check_size(len(chosen.file.data))
    text, has_counts = chosen.given()
    if chosen.source != "file":
        components.within_limit(text)
    elif chosen.file and not text:
        raise BPEError(f"{quoted(chosen.file.name)} is empty. Upload another file.")
    if not has_counts:
        return text
    return runner.run(training_setup.read_counts, text, label="Reading the counts")


def chosen_settings() -> AnySettings:
    """Give the settings of the chosen algorithm."""
    return _settings(state.get().training)


def bpe_settings() -> Settings:
    """Give BPE's settings, whichever algorithm is chosen."""
    return cast(Settings, _settings(state.get().training.for_bpe()))


def _settings(chosen: Training) -> AnySettings:
    """Build the settings, with any tokenizer that training goes on from."""
    return chosen.chosen_settings(picker_sources.load(chosen.base) if chosen.has_base else None)


# The corpus


def corpus_box() -> None:
    """Show the box for the corpus: a text, word counts or a file."""
    source = state.get().training.source
    if source == "file":
        _file()
    elif source == "counts":
        hint = "Words with their counts, on one line or many: low 5, lower 2"
        label = "Word counts to learn from"
        components.text_box(label, "training", "counts", placeholder=hint, labelled=True)
    else:
        components.text_box("Text to learn from", "training", "text", labelled=True)


def source_switch() -> None:
    """Show the switch between the three kinds of corpus."""
    components.choice("Learn from", "training", "source", _SOURCES)


def _file() -> None:
    def start(upload: Upload) -> dict[str, object]:
        return {"file_has_counts": upload.is_table, "step": 0, "page": 0}

    uploads.files("A text file, or a CSV of word counts", "training", "file", also=start)
    if state.get().training.file:
        st.checkbox("It is a table of word counts", **state.bound("training", "file_has_counts"))


def examples_menu() -> None:
    """Show the menu of the textbooks' examples and the sample texts."""

    def choose(key: str) -> None:
        cause = f"the example “{PRESETS[key].title}”"
        state.put(state.get().with_example(key), cause=cause)
        st.session_state["examples"] = False

    menu = st.popover("Examples", key="examples", on_change="rerun")
    if not menu.open:
        return
    left, right = (column.container(gap=None, width=270) for column in menu.columns(2))
    for column, title, keys in (
        (left, "From the textbooks, with their settings", list(TEXTBOOK)),
        (left, "Other algorithms than BPE", list(RIVALS)),
        (right, "Teaching a real tokenizer new words", list(EXTENDING)),
        (right, "Sample texts", list(SAMPLES)),
    ):
        column.caption(title)
        for key in keys:
            column.button(PRESETS[key].title, on_click=choose, args=[key], type="tertiary")


def notes(run: AnyRun) -> None:
    """Say which book an example comes from, and which picks the run has passed over."""
    chosen = state.get().training
    with st.container(gap="xsmall"):
        if (example := PRESETS.get(chosen.example)) and example.source:
            messages.say(example.source, "note")
        if lapsed := chosen.lapsed(run):
            messages.say(lapsed, "info")


# The settings


def settings_menu(chosen: Training, with_algorithm: bool = True) -> None:
    """Show the menu of settings, with the values that this page trains with."""
    popover = st.popover("Settings", key="settings", on_change="rerun")
    if not popover.open:
        return
    names = [name for name in picker_sources.names() if name not in catalogue.OTHER_FAMILIES]
    bases = {name: picker_sources.title(name) for name in [*names, chosen.base] if name}
    inputs = chosen.setting_inputs(bases)
    with popover.container(width=660, gap="xsmall"):
        if with_algorithm:
            with st.container(horizontal=True, vertical_alignment="center"):
                components.switch("Algorithm", "training", "algorithm", TITLES)
        left, right = (column.container(gap="xsmall") for column in st.columns(2))
        for place, setting in enumerate(inputs):
            with left if place < len(inputs) // 2 else right:
                _setting(setting, chosen)
        if chosen.method.note:
            st.caption(chosen.method.note)


def _setting(setting: Input, chosen: Training) -> None:
    """Show one setting's widget, and the line that explains it."""
    value, is_base = getattr(chosen, setting.name), setting.name == "base"
    options = setting.options if isinstance(setting, Menu) else None
    bound = state.bound("training", setting.name, value, among=options)
    match setting:
        case Menu(label=label, options=titles):
            st.selectbox(
                label, titles, format_func=titles.__getitem__, accept_new_options=is_base, **bound
            )
        case Number():
            st.number_input(setting.label, setting.least, setting.most, **bound)
        case Switch():
            st.checkbox(setting.label, disabled=not chosen.end_of_word, **bound)
        case Box():
            st.text_input(setting.label, placeholder=setting.placeholder, **bound)
    st.caption(f"{setting.hint} You can type a model's id." if is_base else setting.hint)
    if setting.name.endswith("split") and value in _PATTERNS:
        components.code(_PATTERNS[value], "split-pattern", None, wrap_lines=True)


def settings_line(chosen: Training) -> None:
    """Show the settings in words, so that none of them acts unseen."""
    with st.container(key="settings-line"), suppress(BPEError):  # training reports any fault
        messages.say(chosen.sentence(picker_sources.title(chosen.base)), "note")
