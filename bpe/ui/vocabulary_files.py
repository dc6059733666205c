"""The Vocabulary page's downloads."""

import streamlit as st

from bpe.analysis import vocabulary
from bpe.engine.tokenizer import Tokenizer
from bpe.formats.registry import FORMATS, WRITABLE
from bpe.formats.tokenizers import tiktoken
from bpe.ui import experiments, jobs, messages, state, training, vocabulary_tasks

_UNASKED = 10_000  # a larger vocabulary's table takes seconds, so it waits for a click


def tokenizer_download(tokenizer: Tokenizer) -> None:
    chosen = state.get().vocabulary.format
    format = st.selectbox(
        "Format",
        WRITABLE,
        format_func=lambda name: f"{name}: {FORMATS[name].description}",
        **state.bound("vocabulary", "format", chosen if chosen in WRITABLE else WRITABLE[0]),
    )
    asked = tokenizer, tokenizer.counts, format
    export = jobs.run(vocabulary_tasks.export, *asked, size=_size(tokenizer), label="Writing")
    with st.container(horizontal=True):
        for name, data in zip(FORMATS[format].file_names(), export.files, strict=True):
            experiments.download(name, data, name, type="primary")
    if len(export.files) > 1:
        st.caption("This format has two files. Download both, and keep them in one folder.")
    for warning in export.warnings:
        messages.say(warning, "warning")
    if format == "tiktoken":
        st.caption("This opens it in tiktoken, with the pattern and special tokens filled in:")
        st.code(tiktoken.usage(tokenizer, FORMATS[format].file_name), wrap_lines=True)


def table_downloads(tokenizer: Tokenizer) -> None:
    if state.get().picker.name == "trained":
        trace = training.current().trace
        experiments.download("Training trace", lambda: vocabulary.trace_csv(trace), "trace.csv")
    prepared = st.session_state.get("prepared-table") == hash(tokenizer)
    if len(tokenizer) > _UNASKED and not prepared:
        remember = {"prepared-table": hash(tokenizer)}
        st.button("Prepare the table of tokens", on_click=st.session_state.update, args=[remember])
        return
    asked = tokenizer, tokenizer.counts
    data = jobs.run(vocabulary_tasks.table, *asked, size=_size(tokenizer), label="Listing tokens")
    experiments.download("Table of tokens", data, "vocabulary.csv")


def _size(tokenizer: Tokenizer) -> int:
    return sum(map(len, tokenizer.tokens.values()))
