"""Compression: how many merges are worth making?"""

from functools import partial

import streamlit as st

from bpe import limits
from bpe.analysis import ceiling, counts, curve, held_out, plotting
from bpe.display.labels import pair_label
from bpe.display.sentences import counted
from bpe.engine.training.corpus import texts_of
from bpe.engine.training.trace import StopReason, Trace
from bpe.engine.work import size_of
from bpe.errors import BPEError
from bpe.ui import experiments, shell
from bpe.ui.experiments import Experiment
from bpe.ui.jobs import runner
from bpe.ui.widgets import components, messages, reports, uploads
from bpe.ui.workspace import state
from bpe.ui.workspace.fields import Upload

shell.guard()

TABS = {
    "curve": "How many merges?",
    "counts": "Counts",
    "units": "Bytes, words or BPE",
    "bits": "Size in bits",
}
HELD_OUT = {"share": "A share set aside", "text": "A second text", "file": "A file"}
SHORT_CORPUS = 20_000  # bytes: about ten pages. In less, most words occur only once
SHORT_TEST = 1_000


def advise(sentence: str, action: str, section: str, **fields: object) -> None:
    """Show some advice, beside the button that takes it by changing these fields."""
    left, right = st.columns([5, 1], vertical_alignment="center")
    with left:
        messages.say(sentence, "info")
    right.button(action, type="primary", on_click=partial(state.change, section, **fields))


def choose_held_out() -> None:
    """Draw the choice of text to test on."""
    kind = state.get().compression.held_out
    with st.container(horizontal=True, vertical_alignment="center"):
        components.switch("Test on", "compression", "held_out", HELD_OUT)
        if kind == "share":
            bound = state.bound("compression", "held_out_percent")
            st.slider(
                "Share", 5, 50, format="%d%%", width=220, label_visibility="collapsed", **bound
            )
    if kind == "text":
        hint = "Type or paste a text that the tokenizer has not seen"
        components.text_box("Second text", "compression", "second_text", rows=2, placeholder=hint)
    elif kind == "file":
        uploads.files("A text file that the tokenizer has not seen", "compression", "second_file")


def second_text() -> str:
    """Give the text to test on that was typed or uploaded."""
    chosen = state.get().compression
    if chosen.held_out == "file":
        return chosen.second_file.text
    return components.within_limit(chosen.second_text)


def tested(experiment: Experiment) -> tuple[Trace, held_out.HeldOut | None]:
    """Train, and measure the held-out text at each step.

    If there is nothing to test on, say why and give the run alone.
    """
    chosen, held = state.get().compression, None
    try:
        if chosen.held_out == "share":
            asked = experiment.source, experiment.settings, chosen.held_out_percent
            return runner.run(held_out.of_share, *asked, label="Training")
        if (text := second_text()).strip():
            held = runner.run(held_out.measure, experiment.run().trace, text, label="Encoding")
        else:
            messages.say("Give a second text to see how the tokenizer does on it.", "info")
    except BPEError as error:
        experiment.run()  # if this fails too, the fault is not with the held-out text
        messages.say(str(error), "warning")
    if held and held.size < SHORT_TEST:
        messages.say(
            f"The second text is only {counted(held.size, 'byte')}, so a few words decide the "
            "result. Give a page or more, or test on a share set aside.",
            "note",
        )
    return experiment.run().trace, held


def tested_columns(experiment: Experiment) -> dict[str, object]:
    """Describe the run and the text that it is tested on, as columns for a CSV file."""
    chosen = state.get().compression
    share = f"{chosen.held_out_percent}%"
    names = {"share": share, "text": "a second text", "file": chosen.second_file.name}
    return experiment.columns() | {"held out": names[chosen.held_out]}


def how_many_merges(experiment: Experiment) -> None:
    """Draw the compression ratio against merges, and offer to lift whatever holds it down."""
    st.caption(
        "Every merge shortens the training text. Held-out text, which training never sees, shows "
        "whether it helps elsewhere. If only the training curve rises, that is overfitting. No "
        "token crosses a chunk, such as a word, which sets a ceiling."
    )
    choose_held_out()
    with st.container():
        trace, held = tested(experiment)
        offer_better_split(experiment)
        experiments.require_merges(last := len(trace.steps))
        is_cut_short = trace.stop_reason is StopReason.REACHED and curve.no_repeats(trace) is None
        if is_cut_short and last < (most := limits.APP.merges):
            sentence = f"The limit on merges cut this curve short. It can be raised to {most:,}."
            advise(sentence, "Train to the end", "training", merges=most)
    reports.show(
        runner.run(curve.ratios, trace, held),
        "compression",
        tested_columns(experiment),
        "Compression ratio against merges",
        lambda point: open_step(experiment, int(point["x"])),
    )

    with st.container(horizontal=True, vertical_alignment="center"):  # the click, by keyboard
        st.caption("Click the curve to open that step on the Train page, or:", width="content")
        st.number_input("Step", 0, last, key="step", width=130, label_visibility="collapsed")
        st.button("Open this step", on_click=lambda: open_step(experiment, st.session_state.step))
        notes = []
        if experiment.sample:
            notes.append("That puts this sample there, and History keeps what it replaces.")
        if state.get().compression.held_out == "share":
            notes.append("Train learns from the whole text, so its merges can differ.")
        st.caption(" ".join(notes))


def offer_better_split(experiment: Experiment) -> None:
    """Offer another split, if it would lift the curve's ceiling by much."""
    if not isinstance(experiment.source, str):  # each word of a table is one chunk, whatever it is
        return
    asked = experiment.source, experiment.settings.pretokenizer
    if better := runner.run(ceiling.better_split, *asked, label="Trying other splits"):
        field = "split" if experiment.settings.base is None else "base_split"
        advise(better.sentence, f"Use {better.title}", "training", **{field: better.name})


def open_step(experiment: Experiment, step: int) -> None:
    """Go to a step of this run on the Train page."""
    workspace = state.get().changed("training", algorithm="bpe")
    if experiment.sample:
        file = Upload.of(experiment.sample, str(experiment.source))
        workspace = workspace.changed("training", source="file", file_has_counts=False, file=file)
        workspace = workspace.changed("training", merges=experiment.settings.merges)
    state.put(workspace.changed("training", step=step), cause="opening a step of the curve")
    state.go_to("train")


def counts_in_training(experiment: Experiment) -> None:
    """Draw the winning pairs' counts, the tokens' counts, and some pairs' counts over time."""
    trace, settings = experiment.run().trace, experiment.columns()
    experiments.require_merges(len(trace.steps))
    left, right = st.columns(2, gap="medium")
    with left:
        st.markdown("**The winning pair's count**")
        report = runner.run(counts.winners, trace)
        reports.show(report, "winning-pairs", settings, "Count at each merge")
    with right:
        st.markdown("**Token frequency, after the last merge**")
        report = runner.run(counts.frequencies, trace)
        reports.show(report, "token-frequencies", settings, "Tokens in order of frequency")

    st.markdown("**Pairs to follow through training**")
    offered = counts.followable(trace)
    keys = tuple(counts.followed(trace, state.get().compression.pairs))
    st.multiselect(
        "Pairs to follow",
        offered,
        format_func=lambda key: pair_label(offered[key].left, offered[key].right),
        max_selections=counts.MOST_FOLLOWED,
        select_all=False,
        label_visibility="collapsed",
        **state.bound("compression", "pairs", keys, as_default=True),
    )
    report = runner.run(counts.pair_histories, trace, tuple(offered[key] for key in keys))
    reports.show(report, "pair-counts", settings, "The chosen pairs' counts over time")


def bytes_words_or_bpe(experiment: Experiment) -> None:
    """Draw how bytes, characters, words and BPE's tokens do on the held-out text."""
    st.caption(
        "Small units make long sequences. Whole words need a large vocabulary, and a word that "
        "training never saw becomes the unknown token. BPE lies between."
    )
    choose_held_out()
    chosen, (trace, held) = state.get().compression, tested(experiment)
    if not held:
        return
    if chosen.held_out == "share":
        parts = held_out.set_aside(experiment.source, chosen.held_out_percent, experiment.settings)
    else:
        parts = experiment.source, second_text()
    size = trace.log.vocabulary_size(len(trace.steps))
    report = runner.run(curve.units, *parts, size, held, label="Counting")
    titles = {
        "vocabulary size": "Vocabulary size",
        "held-out tokens": "Length of the held-out text, in tokens",
        "unknown share": "Unknown tokens in it",
    }
    for place, (column, title) in zip(st.columns(3), titles.items(), strict=True):
        with place:
            st.markdown(f"**{title}**")
            values, form = (
                report.table.set_index("unit")[column],
                ".1%" if "share" in column else ",",
            )
            reports.chart(plotting.bars(values, "", form), column, title)
    reports.show(report, "units", tested_columns(experiment))


def size_in_bits(experiment: Experiment) -> None:
    """Draw the corpus's size in bits after each merge, beside its size in UTF-8 and under zlib."""
    st.caption(
        "Fewer tokens is not yet a smaller file. Each id takes one more bit whenever the "
        "vocabulary doubles, and the reader needs the table too: two ids for each merge."
    )
    trace = experiment.run().trace
    experiments.require_merges(len(trace.steps))
    report = runner.run(curve.sizes, trace, experiment.source, label="Running zlib")
    reports.show(report, "size-in-bits", experiment.columns(), "Bits against vocabulary size")
    if not isinstance(experiment.source, str):
        st.caption("A table of word counts has no running text for zlib to compress.")
    elif experiment.settings.base is not None:
        st.caption("The reader is taken to have the tokenizer that training went on from.")
    elif experiment.settings.split.drops_any:
        st.caption("This split drops whitespace, which UTF-8 and zlib have to keep.")


messages.purpose(
    "Each merge makes the text fewer tokens and the vocabulary one larger: see how many merges "
    "are worth making."
)
with st.container():
    experiment = experiments.choose("compression")
    size = sum(size_of(text) * times for text, times in texts_of(experiment.source))
    if size < SHORT_CORPUS:
        sentence = (
            f"Your text is only {counted(size, 'byte')}. The figures below are exact for it, but "
            "it is too short to show how BPE does in general."
        )
        advise(sentence, "Use a longer text", "compression", corpus="English prose")
with state.tabs("compression", TABS) as tab:
    draw = {
        "curve": how_many_merges,
        "counts": counts_in_training,
        "units": bytes_words_or_bpe,
        "bits": size_in_bits,
    }
    draw[tab](experiment)
