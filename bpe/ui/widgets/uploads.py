"""Taking files from a visitor.

An upload box is only an inlet: it hands its files over and is empty again. What a page then uses is
in the workspace, so it looks the same after a reload, and Remove really removes it.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import starmap
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.typing import UploadedFile

from bpe import limits
from bpe.display.sentences import counted
from bpe.errors import BPEError
from bpe.ui import hosting
from bpe.ui.widgets import messages
from bpe.ui.workspace import state
from bpe.ui.workspace.fields import Upload

Files = tuple[tuple[str, bytes], ...]  # each file's name and content
Held = TypeVar("Held")
Also = Callable[[Held], Mapping[str, Any]]

_ENCODINGS = [
    "utf-8", "windows-1252", "utf-16le", "utf-16be", "windows-1250", "windows-1251", "windows-1256",
    "shift_jis", "gb18030", "big5", "euc-kr", "koi8-r", "macintosh",
]  # fmt: skip


def inlet(label: str, key: str, take: Callable[[Files], None], **options: Any) -> None:
    """Show an upload box. `take` gets the files, and may refuse them with a BPEError.

    `options` are those of `st.file_uploader`.
    """
    used = st.session_state.get(f"{key}-used", 0)
    box = f"{key}-{used}" if used else key  # only a new key empties a box

    def receive() -> None:
        given = st.session_state[box]
        # Streamlit may call this a second time, with markers in place of the released files.
        entries = given if isinstance(given, list) else [given]
        received = [file for file in entries if isinstance(file, UploadedFile)]
        if not received:
            return
        with _refusal(key):
            take(tuple((file.name, file.getvalue()) for file in received))
        st.session_state[f"{key}-used"] = used + 1
        _release(received)

    st.file_uploader(label, key=box, on_change=receive, **options)
    messages.show_refusal(key)


def _release(received: list[UploadedFile]) -> None:
    """Free Streamlit's copies of some files, which it would hold until the tab closed.

    It has no public way to do this, which is why requirements.txt bounds its version.
    """
    from streamlit.runtime.scriptrunner import get_script_run_ctx

    context: Any = get_script_run_ctx()
    for file in received:
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)


@contextmanager
def _refusal(key: str) -> Iterator[None]:
    """Keep the message of a callback that refuses a file, to show beside the control `key`."""
    messages.clear_refusal()
    try:
        yield
    except BPEError as error:
        messages.refuse(str(error), key)


def file(
    label: str, section: str, field: str, also: Also[Upload] | None = None, most: int | None = None
) -> None:
    """Show an upload box for a field that holds one `Upload`, and the file that it holds.

    `also` gives other fields to set along with a new file, and may refuse it with a BPEError.
    `most` is the largest size in bytes, by default this server's limit on a corpus.
    """

    def keep(new: Upload) -> None:
        check_size(len(new.data), most)
        state.change(section, **{field: new}, **(also(new) if also and new else {}))

    key = f"{section}-{field}"
    with st.container(gap="xsmall"):
        inlet(label, key, lambda given: keep(Upload(*given[0])), max_upload_size=_megabytes(most))
        if upload := state.value(section, field):
            _file_row(upload, key, keep)


def files(
    label: str,
    section: str,
    field: str,
    also: Also[tuple[Upload, ...]] | None = None,
    most: int | None = None,
    listed: bool = True,
) -> None:
    """Show an upload box that adds to a field of several `Upload`s, and list them if `listed`.

    `also` and `most` are as for `file`, but are about all of the files together.
    """

    def keep(new: tuple[Upload, ...]) -> None:
        check_size(sum(len(upload.data) for upload in new), most, "These files are")
        state.change(section, **{field: new}, **(also(new) if also else {}))

    def add(given: Files) -> None:
        keep((*state.value(section, field), *starmap(Upload, given)))

    def exchange(old: Upload, new: Upload) -> None:
        now = (new if upload is old else upload for upload in state.value(section, field))
        keep(tuple(filter(None, now)))

    key = f"{section}-{field}"
    with st.container(gap="xsmall"):
        inlet(label, key, add, accept_multiple_files=True, max_upload_size=_megabytes(most))
        for place, upload in enumerate(state.value(section, field) if listed else ()):
            _file_row(upload, f"{key}-{place}", partial(exchange, upload))


def _file_row(upload: Upload, key: str, keep: Callable[[Upload], None]) -> None:
    """Show a held file with Remove and its encoding. `keep` is given what it becomes."""
    menu = f"{key}-encoding"

    def read_again(encoding: str) -> None:
        with _refusal(menu):
            keep(replace(upload, encoding=encoding))

    sentence = f"{upload.name} ({counted(len(upload.data), 'byte')})"
    held(sentence, key, partial(keep, Upload())).selectbox(
        "Encoding",
        dict.fromkeys([*_ENCODINGS, upload.encoding]),
        label_visibility="collapsed",
        format_func="Encoding: {}".format,
        width=220,
        **state.tied(menu, upload.encoding, read_again),
    )
    messages.show_refusal(menu)


def held(sentence: str, key: str, remove: Callable[[], None]) -> DeltaGenerator:
    """Say which files the workspace holds, with a button that removes them. Give their row."""
    row = st.container(horizontal=True, vertical_alignment="center", key=f"held-{key}")
    with row.container(width="content"):
        messages.say(sentence, "note")
    row.button("Remove", f"remove-{key}", on_click=remove, type="tertiary", icon=":material/close:")
    return row


def check_size(size: int, most: int | None = None, subject: str = "This file is") -> None:
    """Refuse more than `most` bytes, or a corpus that is too large for this server."""
    limit = hosting.limit()
    if (allowed := most or limit.corpus) and size > allowed:
        advice = "Use a part." + ("" if most else limit.beyond)
        raise BPEError(f"{subject} over {limits.megabytes(allowed)}, the limit here. {advice}")


def _megabytes(most: int | None) -> int:
    return math.ceil((most or hosting.limit().corpus or limits.WORKSPACE) / limits.MB)
