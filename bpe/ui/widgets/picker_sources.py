"""The tokenizers that come from outside: real vocabularies, and the visitor's uploads.

Each has a name, which `load` turns into the tokenizer. `picker` adds those made on the Train page.
"""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import count
from typing import Any

import streamlit as st
from streamlit.errors import StreamlitDuplicateElementKey

from bpe import limits
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.work import size_of
from bpe.errors import BPEError, quoted
from bpe.formats import catalogue
from bpe.formats.notes import Noted, noted
from bpe.teaching.training_setup import chosen_split
from bpe.ui import hosting
from bpe.ui.jobs import runner, tasks
from bpe.ui.widgets import messages, uploads
from bpe.ui.workspace import state
from bpe.ui.workspace.fields import Uploads
from bpe.ui.workspace.sections import UPLOAD, UploadedTokenizer

_TITLES = {name: f"{title} ({name})" for name, title in catalogue.TITLES.items()} | {
    "trained": "Trained on your text",
    "words": "Word-level, on your text",
    "uploaded": "Upload a file of yours",
    "hub": "Llama, Qwen or another model",
}
_SPLITS = {
    "gpt2": "GPT-2's, as in CS336",
    "cl100k": "GPT-4's",
    "o200k": "GPT-4o's",
    "whitespace": "At whitespace",
    "none": "No split",
    "pattern": "Your own pattern",
}
_READING = "Reading the file"
_loading = threading.Lock()


def names() -> list[str]:
    """List the real vocabularies that are on offer, and then the visitor's uploads."""
    return [*hosting.vocabularies(), *(upload.name for upload in state.get().picker.uploads)]


def title(name: str) -> str:
    """Give a tokenizer's name as a menu shows it."""
    own = catalogue.full_name(name) if catalogue.is_address(name) else name.removeprefix(UPLOAD)
    return _TITLES.get(name, own)


def load(name: str) -> Tokenizer:
    """Give a tokenizer by its name, and show what its reader noted.

    If it needs a download or a split first, ask for that and raise `messages.Unavailable`.
    """
    tokenizer, notes = _upload(name) if name.startswith(UPLOAD) else _vocabulary(name)
    for note in notes:
        messages.say(note, "warning")
    return tokenizer


# Real vocabularies


def _vocabulary(name: str) -> Noted[Tokenizer]:
    full_name = catalogue.full_name(name)
    if hosting.is_shared() and full_name not in map(catalogue.full_name, hosting.vocabularies()):
        raise BPEError(f"The host of this server does not offer {quoted(name)}. Choose another.")
    if not catalogue.is_kept(name):
        with suppress(StreamlitDuplicateElementKey):  # the page has asked already
            offer([name], f"{title(name)} is not on this computer yet.", "Download")
        raise messages.Unavailable
    with _loading:
        return _read_kept(full_name)


@lru_cache(maxsize=6)
def _read_kept(name: str) -> Noted[Tokenizer]:
    """Read a downloaded vocabulary. One copy serves every visitor."""
    return noted(catalogue.read, name)


def offer(
    names: Sequence[str],
    reason: str,
    label: str = "",
    on_accept: Callable[[], object] = lambda: None,
    primary: bool = True,
) -> None:
    """Show a button that downloads those of these vocabularies that are missing, and why to.

    Nothing is downloaded without that click. One that fails does not hold up the others.
    """
    missing = [name for name in names if not catalogue.is_kept(name)]
    asked: set[str] = st.session_state.setdefault("downloads", set())
    failures: dict[str, str] = st.session_state.setdefault("download-failures", {})
    if waiting := [name for name in missing if name in asked]:
        for name in waiting:
            try:
                runner.run(catalogue.fetch, name, label=f"Downloading {_brief([name])}", keep=False)
            except BPEError as error:
                failures[name] = str(error)
            asked.discard(name)
        st.rerun()

    def accept() -> None:
        asked.update(missing)
        on_accept()

    if missing:
        reason += f" {'Each' if missing[1:] else 'It'} is a few megabytes, and is kept."
    label = label or f"Download {_brief(missing)}"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            messages.literal(label) if "/" in label else label,
            f"download-{label}-{'-'.join(names)}",
            on_click=accept,
            type="primary" if primary else "secondary",
        )
        with st.container(width=640):  # beside the button, or under it on a phone
            messages.say(reason, "note")
    for name in failures.keys() & set(missing):
        messages.say(failures.pop(name), "error")


def _brief(names: Sequence[str]) -> str:
    """List vocabularies by the models that use them, as in "GPT-2 and GPT-4"."""
    return messages.listed([catalogue.TITLES.get(name, name) for name in names])


# Uploads


def _choose(name: str) -> None:
    state.change("picker", name=name)


def uploader(on_added: Callable[[str], object] = _choose, shown: str | None = None) -> None:
    """Show the upload box, and under it the uploaded tokenizers, or only the one named `shown`.

    New files may complete the last of those. `on_added` is given each new tokenizer's name.
    """
    listed = [one for one in state.get().picker.uploads if shown in (None, one.name)]
    with st.container(gap="xsmall"):
        uploads.inlet("Tokenizer files", "tokenizer-upload", _receive, limits.WHOLE_FILE, True)
        if new := st.session_state.get("tokenizer-files"):
            with messages.explained():
                _hold(new, listed[-1] if listed else UploadedTokenizer(), on_added)
        for upload in listed:
            others = messages.listed([one.name for one in upload.files if one.name != upload.title])
            sentence = f"{upload.title}, with {others}" if others else upload.title
            uploads.held(sentence, upload.name, partial(_remove, upload.name))


def _receive(new: Uploads) -> None:
    """Keep new files for `_hold`. To sort them can take long, which a callback must not."""
    size = size_of((new, *(upload.files for upload in state.get().picker.uploads)))
    uploads.check_size(size, limits.WHOLE_FILE, "With those that you hold, these files are")
    st.session_state["tokenizer-files"] = new


def _hold(new: Uploads, last: UploadedTokenizer, on_added: Callable[[str], object]) -> None:
    """Put the received files into the workspace, with the `last` upload or as new tokenizers."""
    found, joins = runner.run(tasks.sort_uploads, last.files, new, label=_READING)
    for files in found:
        held = state.get().picker.uploads
        if not (upload := next((one for one in held if one.files == files), None)):
            others = [one for one in held if not (joins and one == last)]
            upload = replace(last if joins else UploadedTokenizer(), files=files)
            if not (joins and tasks.main_files(last.files)):
                upload = replace(upload, title=_free_title(files, others))
            changed = state.get().changed("picker", uploads=(*others, upload))
            state.put(changed, cause=f"uploading {quoted(new[0].name)}")
        on_added(upload.name)
    del st.session_state["tokenizer-files"]
    st.rerun()


def _free_title(files: Uploads, held: Sequence[UploadedTokenizer]) -> str:
    """Call a tokenizer after its main file. Most are "tokenizer.json", so those get numbers."""
    name = (tasks.main_files(files) or [files[0].name])[0]
    titles = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(title for title in titles if title not in [upload.title for upload in held])


def _remove(name: str) -> None:
    picked = state.get().picker
    without = state.get().changed(
        "picker",
        name="uploaded" if picked.name == name else picked.name,
        uploads=tuple(upload for upload in picked.uploads if upload.name != name),
        added=tuple(entry for entry in picked.added if entry.owner != name),
    )
    state.put(without, cause="removing a tokenizer")


def _upload(name: str) -> Noted[Tokenizer]:
    """Read an upload. If its files hold no split, show the buttons that give it one."""
    if not (upload := state.get().picker.upload(name)):
        raise BPEError(f"{quoted(title(name))} is not among your uploads. Upload it again.")
    if runner.run(tasks.takes_split, upload.files, label=_READING) or upload.split:
        with suppress(StreamlitDuplicateElementKey):  # the page has shown them already
            _split_buttons(upload)
    if upload.split == "pattern" and not upload.pattern:
        raise messages.Unavailable
    split = chosen_split(upload.split, upload.pattern) if upload.split else None
    if read := runner.run(tasks.read_upload, upload.files, split, label=_READING):
        return read
    messages.say(
        f"{quoted(upload.title)} does not say how a text is cut into chunks before merging, and "
        "the ids depend on that. Which of these splits was it trained with?",
        "info",
    )
    raise messages.Unavailable


def _split_buttons(upload: UploadedTokenizer) -> None:
    def bound(field: str, empty: str | None, **how: Any) -> dict[str, Any]:
        def keep(value: Any) -> None:
            held, new = state.get().picker.uploads, {field: value}
            changed = (replace(one, **new) if one.name == upload.name else one for one in held)
            state.edit("picker", "uploads", tuple(changed))

        return state.tied(f"{field}-{upload.name}", getattr(upload, field) or empty, keep, **how)

    label = messages.literal(f"Split for {upload.title}")
    split = bound("split", None, as_default=True)
    st.pills(label, _SPLITS, format_func=_SPLITS.__getitem__, required=True, **split)
    if upload.split == "pattern":
        st.text_input("The pattern that it was trained with", **bound("pattern", ""))
