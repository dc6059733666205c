"""The parts of the Compression page: its controls, the work that they ask for, and its advice."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bpe import limits
from bpe.analysis import ceiling, counts, curve, held_out
from bpe.analysis.held_out import Curve
from bpe.analysis.report import Report
from bpe.display.labels import pair_label
from bpe.display.run import Corpus
from bpe.display.sentences import counted
from bpe.engine.training.trace import StopReason, Trace
from bpe.engine.work import size_of
from bpe.errors import BPEError
from bpe.ui import shell
from bpe.ui.jobs import runner
from bpe.ui.widgets import charts, components, messages, reports, switches, uploads
from bpe.ui.widgets.reports import Experiment
from bpe.ui.workspace import state
from bpe.ui.workspace.sections.fields import Upload

SHORT_CORPUS = 20_000  # bytes: about ten pages. In less, most words occur only once.
SHORT_TEST = 1_000
_HELD_OUT = {"share": "A share set aside", "text": "A second text", "file": "A file"}


def warn_of_short_corpus(source: Corpus) -> None:
    """Say so if the corpus is too short to draw conclusions from, and offer a longer one."""
    words = ((source, 1),) if isinstance(source, str) else source
    size = sum(size_of(word) * times for word, times in words)
    if size < SHORT_CORPUS:
        sentence = (
            f"Your text is only {counted(size, 'byte')}. The figures below are exact for it, but "
            "it is too short to show how BPE does in general."
        )
        _advise(sentence, "Use a longer text", "compression", {"corpus": "English prose"})


def held_out_controls() -> DeltaGenerator:
    """Draw the choice of text to test on, and return its row, which has room for more."""
    chosen = state.get().compression
    row = st.container(horizontal=True, vertical_alignment="center")
    with row:
        switches.labelled("Test on", "compression", "held_out", _HELD_OUT)
        if chosen.held_out == "share":
            bound = state.bound("compression", "held_out_percent")
            st.slider(
                "Share", 5, 50, format="%d%%", width=220, label_visibility="collapsed", **bound
            )
    if chosen.held_out == "text":
        hint = "Type or paste a text that the tokenizer has not seen"
        components.text_box("Second text", "compression", "second_text", rows=2, placeholder=hint)
    elif chosen.held_out == "file":
        uploads.file("A text file that the tokenizer has not seen", "compression", "second_file")
    return row


def held_out_settings() -> dict[str, object]:
    """Describe the text that is tested on, as a column for a CSV file."""
    chosen = state.get().compression
    share = f"{chosen.held_out_percent}%"
    names = {"share": share, "text": "a second text", "file": chosen.second_file.name}
    return {"held out": names[chosen.held_out]}


def _second_text() -> str:
    chosen = state.get().compression
    if chosen.held_out == "file":
        return chosen.second_file.text
    return components.within_limit(chosen.second_text)


def tested(experiment: Experiment) -> Curve:
    """Measure the curve on the training text and on the held-out text.

    If there is nothing to test on, say why and give the training text's curve alone.
    """
    chosen = state.get().compression
    try:
        if chosen.held_out == "share":
            asked = experiment.source, experiment.settings, chosen.held_out_percent, limits.APP
            return runner.run(held_out.of_share, *asked, label="Training")
        text = _second_text()
    except BPEError as error:
        trace = experiment.trace()  # if this fails too, the fault is not with the held-out text
        messages.say(str(error), "warning")
        return held_out.of_trace(trace)
    trace, held = experiment.trace(), None
    if text.strip():
        held = runner.run(held_out.measure, trace, text, label="Encoding")
    if held is None:
        messages.say("Give a second text to see how the tokenizer does on it.", "info")
    elif held.size < SHORT_TEST:
        messages.say(
            f"The second text is only {counted(held.size, 'byte')}, so a few words decide the "
            "result. Give a page or more, or test on a share set aside.",
            "note",
        )
    return held_out.of_trace(trace, held)


def offer_more_merges(result: Curve) -> None:
    """Offer to lift the limit on merges, if that is what ended the curve."""
    most = limits.APP.merges
    if result.cut_short_by is StopReason.REACHED and result.merges < most:
        st.button(
            "Train to the end",
            on_click=partial(state.change, "training", merges=most),
            help=f"Raises the limit in Settings from {result.merges:,} merges to {most:,}",
        )


def offer_better_split(experiment: Experiment) -> None:
    """Offer another split, if it would lift the curve's ceiling by much."""
    if not isinstance(experiment.source, str):  # each word of a table is one chunk, whatever it is
        return
    asked = experiment.source, experiment.settings.pretokenizer
    if better := runner.run(ceiling.better_split, *asked, label="Trying other splits"):
        field = "split" if experiment.settings.base is None else "base_split"
        _advise(better.sentence, f"Use {better.title}", "training", {field: better.name})


def _advise(sentence: str, action: str, section: str, fields: dict[str, str]) -> None:
    """Show some advice, beside the button that takes it by changing these fields."""
    left, right = st.columns([5, 1], vertical_alignment="center")
    with left:
        messages.say(sentence, "info")
    right.button(action, type="primary", on_click=partial(state.change, section, **fields))


def curve_chart(experiment: Experiment, result: Curve, report: Report) -> None:
    """Draw the curve. A click opens that step on the Train page."""

    def open_clicked() -> None:
        if points := st.session_state["curve"]["selection"]["points"]:
            _open_step(experiment, int(points[0]["x"]))

    chart = curve.ratios_chart(report.table, result.no_repeats)
    alt = "Compression ratio against merges"
    charts.show(chart, "curve", alt, on_select=open_clicked, selection_mode="points")


def step_opener(experiment: Experiment, last: int) -> None:
    """Draw a box and a button that do for the keyboard what a click on the curve does."""
    notes = []
    if experiment.sample:
        notes.append("That puts this sample there, and History keeps what it replaces.")
    if state.get().compression.held_out == "share":
        notes.append("Train learns from the whole text, so its merges can differ.")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Click the curve to open that step on the Train page, or:", width="content")
        st.number_input("Step", 0, last, key="step", width=130, label_visibility="collapsed")
        st.button(
            "Open this step", on_click=lambda: _open_step(experiment, st.session_state["step"])
        )
        st.caption(" ".join(notes))


def _open_step(experiment: Experiment, step: int) -> None:
    workspace = state.get().changed("training", algorithm="bpe")
    if experiment.sample:
        file = Upload.of(experiment.sample, str(experiment.source))
        workspace = workspace.changed("training", source="file", file_has_counts=False, file=file)
        workspace = workspace.changed("training", merges=experiment.settings.merges)
    state.put(workspace.changed("training", step=step), cause="opening a step of the curve")
    shell.go_to("train")


def baselines(experiment: Experiment) -> list[curve.Baseline]:
    """Measure the held-out text in bytes, in characters and in words."""
    chosen, source = state.get().compression, experiment.source
    if chosen.held_out == "share":
        parts = held_out.set_aside(source, chosen.held_out_percent, experiment.settings)
    else:
        parts = source, _second_text()
    return runner.run(curve.baselines, *parts, label="Counting")


def size_in_bits(experiment: Experiment) -> None:
    """Draw the corpus's size in bits after each merge, beside its size in UTF-8 and under zlib."""
    zipped = None
    if isinstance(experiment.source, str):
        zipped = runner.run(curve.zlib_bits, experiment.source, label="Running zlib")
    report = runner.run(curve.sizes, experiment.trace(), zipped)
    charts.show(curve.sizes_chart(report.table), "bits", "Size in bits against vocabulary size")
    reports.conclude(report, "size-in-bits", experiment.columns())
    if zipped is None:
        st.caption("A table of word counts has no running text for zlib to compress.")
    elif experiment.settings.base is not None:
        st.caption("The reader is taken to have the tokenizer that training went on from.")
    elif experiment.settings.split.drops_any:
        st.caption("This pre-tokenization drops whitespace, which UTF-8 and zlib have to keep.")


def followed_pairs(trace: Trace) -> Report:
    """Draw the menu of pairs to follow, and return their counts during training."""
    offered = counts.followable(trace)
    keys = counts.followed(trace, state.get().compression.pairs)
    st.multiselect(
        "Pairs to follow",
        offered,
        format_func=lambda key: pair_label(offered[key].left, offered[key].right),
        max_selections=counts.MOST_FOLLOWED,
        select_all=False,
        label_visibility="collapsed",
        **state.bound("compression", "pairs", tuple(keys)),
    )
    return runner.run(counts.pair_histories, trace, tuple(keys))
