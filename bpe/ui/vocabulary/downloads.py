"""The Vocabulary page's downloads."""

import streamlit as st

from bpe.analysis import listing
from bpe.engine.tokenizer import Tokenizer
from bpe.formats.registry import FORMATS, WRITABLE
from bpe.formats.tokenizers.byte_level import tiktoken
from bpe.ui.jobs import runner
from bpe.ui.train import training
from bpe.ui.vocabulary import exports
from bpe.ui.widgets import messages, reports
from bpe.ui.workspace import state

_COMMON_FORMATS = ("bpe-lab", "huggingface", "tiktoken", "gpt2")
_LARGEST_WITHOUT_ASKING = 10_000  # tokens; a larger table takes seconds to make


def tokenizer_download(tokenizer: Tokenizer) -> None:
    """Draw the choice of format, and a button for each file of the chosen one."""
    format = _format_menu()
    export = runner.run(exports.export, tokenizer, format, label="Writing")
    with st.container(horizontal=True):
        for name, data in zip(FORMATS[format].file_names(), export.files, strict=True):
            reports.download(name, data, name, type="primary")
    if len(export.files) > 1:
        st.caption("This format has two files. Download both, and keep them in one folder.")
    for warning in export.warnings:
        messages.say(warning, "warning")
    if format == "tiktoken":
        st.caption("This opens it in tiktoken, with the pattern and special tokens filled in:")
        st.code(tiktoken.usage(tokenizer, FORMATS[format].file_name), wrap_lines=True)


def table_downloads(tokenizer: Tokenizer) -> None:
    """Draw the buttons that download the training trace and the table of tokens as CSV."""
    picked = state.get().picker
    if picked.name == "trained":
        trace, used = training.current().trace, None if picked.merges < 0 else picked.merges
        reports.download("Training trace", lambda: listing.trace_csv(trace, used), "trace.csv")
    prepared = st.session_state.get("prepared-table") == picked
    if len(tokenizer) > _LARGEST_WITHOUT_ASKING and not prepared:
        remember = {"prepared-table": picked}
        st.button("Prepare the table of tokens", on_click=st.session_state.update, args=[remember])
        return
    data = runner.run(exports.table, tokenizer, label="Listing tokens")
    reports.download("Table of tokens", data, "vocabulary.csv")


def _format_menu() -> str:
    """Offer the common formats, and the rarer ones on request. Return the chosen one."""
    chosen = state.get().vocabulary.format
    if chosen not in WRITABLE:
        chosen = _COMMON_FORMATS[0]
    menu = st.container()
    rarer = [name for name in WRITABLE if name not in _COMMON_FORMATS]
    if chosen in rarer:
        st.session_state["rarer-formats"] = True
    show_rarer = st.toggle("Show rarer formats", key="rarer-formats", disabled=chosen in rarer)
    menu.radio(
        "Format",
        [*_COMMON_FORMATS, *rarer] if show_rarer else _COMMON_FORMATS,
        format_func=lambda name: f"**{name}**: {messages.literal(FORMATS[name].description)}",
        label_visibility="collapsed",
        **state.bound("vocabulary", "format", chosen),
    )
    return chosen
