"""The live player, picture or chart of each chapter in the lesson's first part."""

import streamlit as st

from bpe.analysis import curve
from bpe.analysis.charts import lesson as draw
from bpe.display import stage_views, views
from bpe.display.sentences import counted
from bpe.engine.training import algorithms
from bpe.engine.training.ranking import TIE_RULES
from bpe.teaching.lesson import demonstrations
from bpe.teaching.lesson.chapter import ChapterName
from bpe.teaching.texts import languages
from bpe.ui.jobs import runner
from bpe.ui.learn import inputs
from bpe.ui.widgets import charts, messages, pictures
from bpe.ui.workspace import state

_SPLITS = {
    "none": "No split",
    "whitespace": "Whitespace",
    "gpt2": "GPT-2",
    "cl100k": "GPT-4",
    "o200k": "GPT-4o",
}


def show(name: ChapterName) -> None:
    """Draw a chapter's exhibit."""
    _EXHIBITS[name]()


def _words() -> None:
    text = inputs.typed("words_text")
    for name, tokenizer in demonstrations.three_ways().items():
        encoded = inputs.encoded(tokenizer, text)
        ids = encoded.explanation.ids
        unknown = tokenizer.alphabet.count_unknown(ids)
        title = f"{name}: {counted(len(ids), 'token')}"
        if unknown:
            title += f", {unknown} unknown"
        pictures.view(views.tokens_view(encoded, fold_menu=True), f"learn-{name}", title=title)


def _bytes() -> None:
    text = inputs.typed("bytes_text")
    encoded = inputs.encoded(demonstrations.bytes_only(), text)
    messages.figures({"characters": f"{len(text):,}", "bytes": f"{len(text.encode()):,}"})
    picture = stage_views.stages_view(encoded, 0, len(encoded) - 1)
    later = (stage_views.CHUNKS_ROW, stage_views.TOKENS_ROW)  # the lesson has not come to these yet
    picture["rows"] = [row for row in picture["rows"] if row["title"] not in later]
    pictures.view(picture, "learn-stages")
    if (drawn := len(picture["stretch"]["bytes"])) < len(text.encode()):
        messages.say(f"The first {drawn} bytes are drawn.", "note")


def _merging() -> None:
    pictures.training(demonstrations.example_run("hugging-face"), "learn-merging")


def _ties() -> None:
    st.segmented_control(
        "Tie rule",
        TIE_RULES,
        format_func=lambda rule: TIE_RULES[rule].title,
        required=True,
        label_visibility="collapsed",
        wrap=True,
        **state.bound("learn", "ties"),
    )
    run = demonstrations.example_run("cs336", state.get().learn.ties)
    pictures.training(run, "learn-tie-player")


def _encoding() -> None:
    text = inputs.typed("encoding_text")
    encoded = inputs.encoded(demonstrations.example_run("sennrich").tokenizer, text)
    pictures.encoding(encoded, "learn-encoding")


def _splitting() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.segmented_control(
            "Split",
            _SPLITS,
            format_func=_SPLITS.__getitem__,
            required=True,
            label_visibility="collapsed",
            wrap=True,
            **state.bound("learn", "split"),
        )
        st.toggle("Special token", **state.bound("learn", "special"))
    run = demonstrations.stories_run(state.get().learn.split, state.get().learn.special)
    pictures.training(run, "learn-splitting", step=len(run.trace.steps))


def _size() -> None:
    table = curve.ratios(runner.run(demonstrations.vocabulary_curve)).table
    charts.show(draw.ratios(table), "learn-size", "Compression ratio against merges")


def _languages() -> None:
    table = runner.run(demonstrations.language_costs).table
    charts.show(draw.language_costs(table), "learn-languages", "Tokens by language")
    messages.say(languages.CREDIT, "note")


def _rivals() -> None:
    st.segmented_control(
        "Algorithm",
        algorithms.TITLES,
        format_func=algorithms.TITLES.__getitem__,
        required=True,
        label_visibility="collapsed",
        **state.bound("learn", "algorithm"),
    )
    run = demonstrations.rival_runs()[state.get().learn.algorithm]
    pictures.training(run, "learn-rivals")
    inputs.require(text := inputs.box("rivals_text", "New words"))
    st.dataframe(demonstrations.rival_cuts(text), hide_index=True)


_EXHIBITS = {
    "words": _words,
    "bytes": _bytes,
    "merging": _merging,
    "ties": _ties,
    "encoding": _encoding,
    "splitting": _splitting,
    "size": _size,
    "languages": _languages,
    "rivals": _rivals,
}
