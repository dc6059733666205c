"""The Compression page's controls, and the work that they ask for."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bpe import limits
from bpe.analysis import counts, curve, held_out
from bpe.analysis.report import Report
from bpe.display.labels import pair_label
from bpe.display.run import Corpus, Run
from bpe.errors import BPEError
from bpe.ui import shell
from bpe.ui.compression import advice
from bpe.ui.jobs import runner
from bpe.ui.train import training
from bpe.ui.widgets import charts, components, messages, reports, switches
from bpe.ui.workspace import state

_HELD_OUT = {"share": "A share set aside", "text": "A second text"}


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
    return row


def held_out_settings() -> dict[str, object]:
    """Describe the text that is tested on, as a column for a CSV file."""
    chosen = state.get().compression
    share = chosen.held_out == "share"
    return {"held out": f"{chosen.held_out_percent}%" if share else "a second text"}


def tested(run: Run) -> held_out.Curve:
    """Measure the curve on the training text and on the held-out text.

    If there is nothing to test on, say why and give the training text's curve alone.
    """
    chosen, source = state.get().compression, training.source()
    try:
        if chosen.held_out == "share":
            asked = (source, run.trace.log.settings, chosen.held_out_percent, limits.APP)
            label = "Training without the held-out share"
            return runner.run(held_out.of_share, *asked, label=label)
        text = components.within_limit(chosen.second_text)
        if text:
            held = runner.run(held_out.measure, run.tokenizer, text, label="Encoding")
            if held.size < advice.SHORT_TEST:
                advice.short_test(held.size)
            return held_out.of_trace(run.trace, held)
        messages.say("Give a second text to see how the tokenizer does on it.", "info")
    except BPEError as error:
        messages.say(str(error), "warning")
    return held_out.of_trace(run.trace)


def baselines(run: Run) -> list[curve.Baseline]:
    """Measure the held-out text in bytes, in characters and in words."""
    chosen, source = state.get().compression, training.source()
    parts: tuple[Corpus, Corpus] = source, chosen.second_text
    if chosen.held_out == "share":
        parts = held_out.set_aside(source, chosen.held_out_percent, run.trace.log.settings.specials)
    return runner.run(curve.baselines, *parts, label="Counting")


def size_in_bits(run: Run, settings: dict[str, object]) -> None:
    """Draw the corpus's size in bits after each merge, beside its size in UTF-8 and under zlib."""
    st.caption(
        "Fewer tokens is not yet a smaller file. Each id takes one more bit whenever the "
        "vocabulary doubles, and the reader needs the table too: two ids for each merge."
    )
    source, zipped = training.source(), None
    if isinstance(source, str):
        zipped = runner.run(curve.zlib_bits, source, label="Running zlib")
    report = runner.remember(curve.sizes, run.trace, zipped, memory=_memory(run))
    charts.show(curve.sizes_chart(report.table), "bits", "Size in bits against vocabulary size")
    reports.conclude(report, "size-in-bits", settings)
    if zipped is None:
        st.caption("A table of word counts has no running text for zlib to compress.")
    elif run.trace.log.settings.split.kind == "whitespace":
        st.caption("This pre-tokenization drops whitespace, which UTF-8 and zlib have to keep.")


def winners_and_frequencies(run: Run) -> tuple[Report, Report]:
    """Get the count of each merged pair, and the count of each token after the last merge."""
    return (
        runner.remember(counts.winners, run.trace, memory=_memory(run)),
        runner.remember(counts.frequencies, run.trace, memory=_memory(run)),
    )


def followed_pairs(run: Run) -> Report:
    """Draw the menu of pairs to follow, and return their counts during training."""
    offered = counts.followable(run.trace)
    keys = counts.followed(run.trace, state.get().compression.pairs)
    st.multiselect(
        "Pairs to follow",
        offered,
        format_func=lambda key: pair_label(offered[key].left, offered[key].right),
        max_selections=counts.MOST_FOLLOWED,
        select_all=False,
        label_visibility="collapsed",
        **state.bound("compression", "pairs", tuple(keys)),
    )
    return runner.remember(counts.pair_histories, run.trace, tuple(keys), memory=_memory(run))


def open_clicked_step() -> None:
    """Open the Train page at the step that was clicked on the curve."""
    if points := st.session_state["curve"]["selection"]["points"]:
        _open(int(points[0]["x"]))


def step_opener(last: int, retrained: bool) -> None:
    """Draw a box and a button that do for the keyboard what a click on the curve does."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Click the curve to open that step on the Train page, or:", width="content")
        st.number_input("Step", 0, last, key="step", width=130, label_visibility="collapsed")
        st.button("Open this step", on_click=lambda: _open(st.session_state["step"]))
        if retrained:
            note = "That page learns from the whole text, so its merges can differ."
            st.caption(note, width="content")


def _open(step: int) -> None:
    state.change("training", step=step)
    shell.go_to("train")


def _memory(run: Run) -> int:
    """Estimate a cached result's size in bytes, including the trace that its key keeps alive."""
    return 500 * len(run.trace.log.tokens) + 12 * len(run.trace.log.record.symbols)
