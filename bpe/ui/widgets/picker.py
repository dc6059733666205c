"""Choosing a tokenizer, and its options. Encode and Vocabulary share the choice."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bpe import limits
from bpe.display.encoded import Encoded
from bpe.display.sentences import counted
from bpe.engine.tokenizer import Tokenizer
from bpe.errors import quoted
from bpe.ui import hosting, training
from bpe.ui.jobs import runner, tasks
from bpe.ui.widgets import messages, picker_sources
from bpe.ui.widgets.picker_sources import title as title
from bpe.ui.workspace import state
from bpe.ui.workspace.sections import UPLOAD, WORD_FIELDS, AddedSpecials, Picker

# Llama's own repositories need a login. These need none.
_SUGGESTED = {
    "TinyLlama/TinyLlama-1.1B-Chat-v1.0": "Llama 2's vocabulary (TinyLlama)",
    "Qwen/Qwen2.5-0.5B-Instruct": "Qwen 2.5",
    "HuggingFaceTB/SmolLM2-135M-Instruct": "SmolLM2",
    "FacebookAI/roberta-base": "RoBERTa",
}
_UPLOADS = (
    "Upload a tokenizer: a tokenizer.json, a SentencePiece .model, BERT's vocab.txt with its "
    "tokenizer_config.json, the pickles that you saved for CS336, or any other that BPE Lab reads."
)


def names() -> list[str]:
    """List the tokenizers that this visitor can choose."""
    return ["trained", "words", *picker_sources.names()]


def named(name: str) -> Tokenizer:
    """Give a tokenizer by name. If it needs a download or a split, ask and raise Unavailable."""
    picked = state.get().picker
    if name == "trained":
        run = training.current()
        if not 0 <= picked.merges < len(run.trace.steps):
            return run.tokenizer
        return runner.run(type(run.trace).tokenizer, run.trace, picked.merges)
    if name == "words":
        source, settings = training.source(), picked.word_settings()
        return runner.run(tasks.train_words, source, settings, label="Counting words")
    if name == "uploaded":
        messages.say(_UPLOADS, "info")
        raise messages.Unavailable
    if name == "hub":
        _suggest()
        raise messages.Unavailable
    return picker_sources.load(name)


def current() -> str:
    """Name the chosen tokenizer."""
    workspace = state.get()
    return workspace.picker.stands_for(workspace.picker.choice(workspace.training))


def chosen(offer_real: bool = False) -> Tokenizer:
    """Give the tokenizer in the picker, with any special tokens added there.

    With `offer_real`, if it is the trained one only for want of a real one, offer that in a click.
    """
    workspace, name = state.get(), current()
    if offer_real and name == "trained" and workspace.picker.is_left_to_us(workspace.training):
        why = "These few merges come from Train's short opening text. See a real model's tokens."
        if offered := hosting.vocabularies():
            picker_sources.offer(offered[:1], why)
    if _has_upload_box():
        picker_sources.uploader(shown=name)
    tokenizer, extra = named(name), state.get().picker.added_to(name).names()
    return runner.run(Tokenizer.with_specials, tokenizer, extra) if extra else tokenizer


def uploader() -> None:
    """Show the upload box, unless `chosen` has. An upload becomes the chosen tokenizer."""
    if _has_upload_box():
        st.caption("Add its files in the box above. Your other uploads stay in the menu.")
    else:
        picker_sources.uploader(shown="")


def encoded(
    tokenizer: Tokenizer,
    text: str,
    specials: bool = True,
    replay: bool = False,
    add_ends: bool = False,
    dropout: float = 0.0,
    seed: int | None = None,
) -> Encoded:
    """Encode a text for drawing. Only the player needs `replay`, which is several times slower."""
    asked = tokenizer, text, specials, add_ends, replay and tokenizer.uses_merges, dropout, seed
    explanation = runner.run(Tokenizer.record_encoding, *asked, label="Encoding")
    return runner.run(Encoded, tokenizer, explanation)


def _has_upload_box() -> bool:
    name = state.get().picker.name
    return name == "uploaded" or name.startswith(UPLOAD)


def _suggest() -> None:
    """Ask for a model's id, and offer some that are open to everyone."""
    messages.say("Give a model's address on Hugging Face, or its owner/name, or try one:", "info")
    with st.container(horizontal=True):
        for id, label in _SUGGESTED.items():
            choose = partial(state.change, "picker", hub_id=id)
            st.button(label, help=messages.literal(id), on_click=choose)


# The widgets


def controls() -> DeltaGenerator | None:
    """Show the picker. Call it inside a horizontal container, and `chosen` after that.

    If the Options menu is open, return a place in it for the page's own options.
    """
    picked = state.get().picker
    choice = picked.choice(state.get().training)
    name = picked.stands_for(choice)
    hub = [] if hosting.is_shared() else ["hub"]
    options = list(dict.fromkeys([*names(), "uploaded", *hub, choice]))
    bound = state.bound("picker", "name", choice, among=options)
    st.selectbox("Tokenizer", options, format_func=title, width=260, **bound)
    if choice == "trained":
        _merges_used()
    elif choice == "hub":
        bound = state.bound("picker", "hub_id")
        st.text_input("Model", placeholder="owner/name, or its address", width=300, **bound)
    menu, more = st.popover("Options", key="picker-options", on_change="rerun"), None
    if menu.open:
        with menu.container(width=360, gap="xsmall"):
            more = st.container(gap="xsmall")
            if choice == "words":
                _word_options()
            _added_specials(picked.added_to(name))
    _options_in_force(picked, name)
    return more


def in_force(option: str, undo: Callable[[], None]) -> None:
    """Name an option that is changing the ids, on a button that sets it back."""
    label = messages.literal(option)
    st.button(label, icon=":material/close:", on_click=undo, help="Click to switch this off.")


def _merges_used() -> None:
    """Ask how many of the trained merges to use."""

    def keep(count: int | None) -> None:
        state.change("picker", name="trained", merges=-1 if count is None else count)

    used, label = state.get().picker.merges, f"{state.get().training.step_name.capitalize()}s used"
    bound = state.tied("picker-merges", None if used < 0 else used, keep)
    st.number_input(label, 0, limits.APP.merges, placeholder="all", width=150, **bound)
    if used >= 0:  # a box that starts from a number cannot be emptied
        st.button("Use all", on_click=keep, args=[None], type="tertiary")


def _word_options() -> None:
    """Ask for the word-level tokenizer's settings."""
    st.number_input("Vocabulary size", 1, 2**31 - 1, **state.bound("picker", "vocab_size"))
    st.number_input("Minimum count", 1, 2**31 - 1, **state.bound("picker", "min_count"))
    st.checkbox("Lower-case every word", **state.bound("picker", "lowercase"))
    hint = r"whitespace; \t is a tab, \n a line end"
    st.text_input("Delimiter", placeholder=hint, **state.bound("picker", "delimiter"))
    for column, field in zip(st.columns(3), ("unknown", "start", "end"), strict=True):
        column.text_input(field.capitalize(), placeholder="none", **state.bound("picker", field))


def _added_specials(added: AddedSpecials) -> None:
    """Ask for special tokens to add to the chosen tokenizer."""

    def bound(field: str) -> dict[str, Any]:
        keep = partial(_add, added.owner, field, typed=True)
        return state.tied(f"picker-{field}", getattr(added, field), keep)

    st.text_input("Add special tokens", placeholder="<pad>, <mask>", **bound("specials"))
    st.caption("For this tokenizer only. They get the next free ids.")
    with st.expander("Numbered special tokens", expanded=bool(added.run_length)):
        name, length = st.columns(2)
        name.text_input("Name", **bound("run_name"))
        length.number_input("How many", 0, limits.SPECIALS, **bound("run_length"))
        st.caption("Each has its number, counted from 0, in place of {}.")


def _add(owner: str, field: str, value: Any, typed: bool = False) -> None:
    """Change the special tokens that are added to a tokenizer, which is then the chosen one."""
    picked = state.get().picker
    new = replace(picked.added_to(owner), **{field: value})
    entries = [entry for entry in picked.added if entry.owner != owner]
    entries += [] if new == AddedSpecials(owner) else [new]
    changed = state.get().changed("picker", name=picked.name or owner, added=tuple(entries))
    state.put(changed, typed=typed)


def _options_in_force(picked: Picker, name: str) -> None:
    """Show the picker's options that change the chosen tokenizer's ids."""
    said = {
        "vocab_size": f"At most {picked.vocab_size:,} tokens",
        "min_count": f"Minimum count {picked.min_count:,}",
        "lowercase": "Lower-cased",
        "delimiter": f"Cut at {quoted(picked.delimiter, 12)}",
    }
    for field in WORD_FIELDS if name == "words" else ():
        value, usual = getattr(picked, field), getattr(Picker, field)
        if value != usual:
            role = f"{field.capitalize()} token: {quoted(value, 16) if value else 'none'}"
            in_force(said.get(field, role), partial(state.change, "picker", **{field: usual}))
    added = picked.added_to(name)
    if typed := added.specials.strip():
        in_force(f"Added {quoted(typed, 40)}", partial(_add, name, "specials", ""))
    if added.run_length:
        run = counted(added.run_length, "numbered special token")
        in_force(f"Added {run}", partial(_add, name, "run_length", 0))
