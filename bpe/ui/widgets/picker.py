"""Choosing a tokenizer. Encode and Vocabulary share the choice."""

import threading
from functools import lru_cache, partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bpe.display.encoded import Encoded
from bpe.display.run import AnyRun
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.work import size_of
from bpe.errors import BPEError, quoted
from bpe.formats import catalogue
from bpe.ui import hosting
from bpe.ui.jobs import runner, tasks
from bpe.ui.train import training
from bpe.ui.widgets import messages, picker_options, tokenizer_files
from bpe.ui.workspace import state

_OWN = {"trained": "Trained on your text", "words": "Word-level, on your text"}
_ELSEWHERE = {"uploaded": "A file of yours", "hub": "Llama, Qwen or another model"}
# Llama's own repositories need a login. These need none.
_SUGGESTED = {
    "TinyLlama/TinyLlama-1.1B-Chat-v1.0": "Llama 2's vocabulary (TinyLlama)",
    "Qwen/Qwen2.5-0.5B-Instruct": "Qwen 2.5",
    "HuggingFaceTB/SmolLM2-135M-Instruct": "SmolLM2",
    "FacebookAI/roberta-base": "RoBERTa",
}
_UPLOADS = (
    "Upload a tokenizer: a tokenizer.json, a SentencePiece .model, BERT's vocab.txt with its "
    "tokenizer_config.json, or any other that BPE Lab reads."
)
_loading = threading.Lock()


def names() -> list[str]:
    """List the tokenizers that this visitor can choose."""
    return [*_OWN, *hosting.vocabularies(), "uploaded"]


def title(name: str) -> str:
    """Give a tokenizer's name as the menu shows it."""
    if name in catalogue.TITLES:
        return f"{catalogue.TITLES[name]} ({name})"
    return (_OWN | _ELSEWHERE).get(name, name)


def controls() -> DeltaGenerator | None:
    """Show the picker. Call it inside a horizontal container, and `chosen` after that."""
    picked = state.get().picker
    hub = [] if hosting.is_shared() else ["hub"]
    options = list(dict.fromkeys([*names(), *hub, picked.name]))
    st.selectbox(
        "Tokenizer", options, format_func=title, width=260, **state.bound("picker", "name")
    )
    if picked.name == "trained":
        picker_options.merges()
    elif picked.name == "hub":
        bound = state.bound("picker", "hub_id")
        st.text_input("Model id", placeholder="owner/name", width=280, **bound)
    menu, more = st.popover("Options", key="picker-options", on_change="rerun"), None
    if menu.open:
        with menu.container(width=360, gap="xsmall"):
            more = st.container(gap="xsmall")
            if picked.name == "words":
                picker_options.words()
            picker_options.specials()
    if in_force := picker_options.summary():
        with st.container(width=280, key="picker-summary"):
            messages.say(in_force, "note")
    return more


def chosen() -> Tokenizer:
    """Give the tokenizer in the picker, with any special tokens added there."""
    picked = state.get().picker
    if picked.name == "uploaded":
        uploader()
    if picked.name == "hub" and not picked.hub_id.strip():
        _suggest()
        raise messages.Unavailable
    tokenizer = named(picked.hub_id.strip() if picked.name == "hub" else picked.name)
    if extra := picked.extra_specials():
        memory = len(tokenizer) * runner.TOKEN_MEMORY
        tokenizer = runner.remember(Tokenizer.with_specials, tokenizer, extra, memory=memory)
    return tokenizer


def named(name: str) -> Tokenizer:
    """Give a tokenizer by name. If it needs a download or upload, ask and raise Unavailable."""
    picked = state.get().picker
    if name == "trained":
        run = training.current()
        if not 0 <= picked.merges < len(run.trace.steps):
            return run.tokenizer
        return runner.remember(
            _after, run, picked.merges, memory=len(run.tokenizer) * runner.TOKEN_MEMORY
        )
    if name == "words":
        source, settings = training.source(), picked.word_settings()
        return runner.run(tasks.train_words, source, settings, label="Counting words")
    if name == "uploaded":
        if not picked.upload_data:
            messages.say(_UPLOADS, "info")
            raise messages.Unavailable
        return tokenizer_files.read()
    full_name = catalogue.full_name(name)
    if hosting.is_shared() and full_name not in map(catalogue.full_name, hosting.vocabularies()):
        raise BPEError(f"The host of this server does not offer {quoted(name)}. Choose another.")
    if not catalogue.is_kept(name):
        _download(name)
    with _loading:
        return _kept(full_name)


def encoded(
    tokenizer: Tokenizer,
    text: str,
    specials: bool = True,
    replay: bool = False,
    add_ends: bool = False,
) -> Encoded:
    """Encode a text for drawing. Only the player needs `replay`, which is several times slower."""
    size = size_of(text)
    asked = tokenizer, text, specials, add_ends, replay and tokenizer.uses_merges
    explanation = runner.run(tasks.explain, *asked, label="Encoding")
    return runner.remember(Encoded, tokenizer, explanation, memory=5000 + 200 * size)


def uploader() -> None:
    """Show the upload box for a tokenizer's files. An upload becomes the chosen tokenizer."""
    tokenizer_files.controls()


def _suggest() -> None:
    """Ask for a model's id, and offer some that are open to everyone."""
    messages.say("Type a model's id on Hugging Face, in the form owner/name, or try one:", "info")
    with st.container(horizontal=True):
        for id, label in _SUGGESTED.items():
            choose = partial(state.change, "picker", hub_id=id)
            st.button(label, help=messages.literal(id), on_click=choose)


def _after(run: AnyRun, merges: int) -> Tokenizer:
    return run.trace.tokenizer(merges)


@lru_cache(maxsize=6)
def _kept(name: str) -> Tokenizer:
    """Read a downloaded vocabulary. One copy serves every visitor."""
    return catalogue.read(name)


def _download(name: str) -> None:
    """Download on a click, and go on if that works."""
    asked: set[str] = st.session_state.setdefault("downloads", set())
    failure = None
    if name in asked:
        try:
            runner.run(catalogue.fetch, name, label="Downloading", keep=False)
        except BPEError as error:
            failure = str(error)
        asked.discard(name)
        if failure is None:
            st.rerun()
    offer = f"{title(name)} is not on this computer yet. It is a few megabytes, and is kept."
    messages.say(failure or offer, "error" if failure else "info")
    st.button("Download", key=f"download-{name}", type="primary", on_click=asked.add, args=[name])
    raise messages.Unavailable
