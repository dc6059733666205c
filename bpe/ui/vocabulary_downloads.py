"""The Vocabulary page's downloads."""

import streamlit as st

from bpe.analysis import listing
from bpe.engine.pipeline.text import readable
from bpe.engine.tokenizer import Tokenizer
from bpe.formats import saving
from bpe.formats.registry import FORMATS, WRITABLE
from bpe.formats.tokenizers import huggingface, tiktoken
from bpe.ui import training
from bpe.ui.jobs import runner
from bpe.ui.widgets import components, messages, picker
from bpe.ui.workspace import state

_COMMON_FORMATS = ("bpe-lab", "huggingface", "tiktoken", "gpt2")
_HOLD_ROLES = ("bpe-lab", "huggingface")
_LARGEST_WITHOUT_ASKING = 10_000  # tokens; a larger table takes seconds to make


def tokenizer_download(tokenizer: Tokenizer) -> None:
    """Draw the choice of format, and a button for each file of the chosen one."""
    format = _format_menu()
    roles = _roles(tokenizer) if format in _HOLD_ROLES else ()
    contents, notes = runner.run(saving.download, tokenizer, format, roles, label="Writing")
    with st.container(horizontal=True):
        for name, data in contents.items():
            components.download(name, data, name, type="primary")
    if len(contents) > 1:
        st.caption("This format has two files. Download both, and keep them in one folder.")
    for sentence in notes:
        messages.say(sentence, "warning")
    if format == "huggingface":
        st.code('AutoTokenizer.from_pretrained("that folder")', wrap_lines=True)
    if format == "tiktoken":
        st.caption("This opens it in tiktoken, with the pattern and special tokens filled in:")
        st.code(tiktoken.usage(tokenizer, next(iter(contents))), wrap_lines=True)


def _roles(tokenizer: Tokenizer) -> tuple[str, ...]:
    """Draw a box for each of the start, end and padding token, and return what they hold."""
    own = huggingface.roles(tokenizer)
    start, end = (
        "".join(readable(tokenizer.token(id)) for id in ids)
        for ids in (tokenizer.ends.start, tokenizer.ends.end)
    )
    boxes = {
        "start": (start, "It goes before every text, as <s> does."),
        "end": (end, "It goes after every text, as </s> does."),
        "padding": (own.get("pad_token"), "It fills out a batch's shorter texts, as <pad> does."),
    }
    with st.container(horizontal=True):
        typed = [
            st.text_input(
                f"{role.capitalize()} token",
                placeholder=present or "none",
                help=messages.literal(f"{purpose} A token that is new gets the next id."),
                width=140,
                **state.bound("vocabulary", f"{role}_token"),
            )
            for role, (present, purpose) in boxes.items()
        ]
    return tuple((text or "").strip() for text in typed)


def table_downloads(tokenizer: Tokenizer) -> None:
    """Draw the buttons that download the training trace and the table of tokens as CSV."""
    picked = state.get().picker
    if picker.current() == "trained":
        trace, used = training.current().trace, None if picked.merges < 0 else picked.merges
        components.download("Training trace", lambda: listing.trace_csv(trace, used), "trace.csv")
    prepared = st.session_state.get("prepared-table") == picked
    if len(tokenizer) > _LARGEST_WITHOUT_ASKING and not prepared:
        remember = {"prepared-table": picked}
        st.button("Prepare the table of tokens", on_click=st.session_state.update, args=[remember])
        return
    data = runner.run(listing.vocabulary_csv, tokenizer, label="Listing tokens")
    components.download("Table of tokens", data, "vocabulary.csv")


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
    offered = [*_COMMON_FORMATS, *rarer] if show_rarer else _COMMON_FORMATS
    menu.radio(
        "Format",
        offered,
        format_func=lambda name: f"**{name}**: {messages.literal(FORMATS[name].description)}",
        label_visibility="collapsed",
        **state.bound("vocabulary", "format", chosen, among=offered),
    )
    return chosen
