"""Taking files from a visitor.

An upload box is only an inlet: it hands its files over and is empty again. What a page then uses is
in the workspace, so it looks the same after a reload, and Remove really removes it.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st
from streamlit.typing import UploadedFile

from bpe import limits
from bpe.display.sentences import counted
from bpe.errors import BPEError, quoted
from bpe.ui import hosting
from bpe.ui.widgets import messages
from bpe.ui.workspace import state
from bpe.ui.workspace.sections.fields import Upload

Files = tuple[tuple[str, bytes], ...]  # each file's name and content
Also = Callable[[Upload], Mapping[str, Any]]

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
    _show_refusal(key)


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
    st.session_state.pop("refusal", None)
    try:
        yield
    except BPEError as error:
        st.session_state["refusal"] = key, str(error), state.get()


def _show_refusal(key: str) -> None:
    """Show why this control refused a file, until the visitor changes something."""
    control, message, workspace = st.session_state.get("refusal", ("", "", None))
    if control == key and workspace == state.get():
        messages.say(message, "error")


def file(
    label: str, section: str, field: str, also: Also | None = None, most: int | None = None
) -> None:
    """Show an upload box for a field that holds one `Upload`, and the file that it holds.

    `also` gives other fields to set along with a new file, and may refuse it with a BPEError.
    `most` is the largest size in bytes, by default this server's limit on a corpus.
    """
    key, upload = f"{section}-{field}", state.value(section, field)

    def keep(new: Upload) -> None:
        others = also(new) if also and new else {}
        cause = f"uploading {quoted(new.name)}" if new else "removing a file"
        state.put(state.get().changed(section, **{field: new}, **others), cause=cause)

    def take(given: Files) -> None:
        [(name, data)] = given
        check_size(len(data), most)
        keep(Upload(name, data))

    with st.container(gap="xsmall"):
        inlet(label, key, take, max_upload_size=_in_megabytes(most))
        if upload:
            _file_row(upload, key, keep)


def files(
    label: str,
    section: str,
    field: str,
    also: Callable[[tuple[Upload, ...]], Mapping[str, Any]] | None = None,
    most: int | None = None,
    listed: bool = True,
) -> None:
    """Show an upload box that adds to a field of several `Upload`s, and list them if `listed`.

    `also` and `most` are as for `file`, but are about all of the files together.
    """
    key = f"{section}-{field}"

    def keep(new: tuple[Upload, ...], cause: str) -> None:
        others = also(new) if also else {}
        state.put(state.get().changed(section, **{field: new}, **others), cause=cause)

    def take(given: Files) -> None:
        together = (*state.value(section, field), *(Upload(name, data) for name, data in given))
        check_size(sum(len(upload.data) for upload in together), most, "These files are")
        keep(together, f"uploading {quoted(given[0][0])}")

    def replace_file(old: Upload, new: Upload) -> None:
        now = (new if upload is old else upload for upload in state.value(section, field))
        keep(tuple(filter(None, now)), "changing a file" if new else "removing a file")

    with st.container(gap="xsmall"):
        inlet(label, key, take, accept_multiple_files=True, max_upload_size=_in_megabytes(most))
        for place, upload in enumerate(state.value(section, field) if listed else ()):
            _file_row(upload, f"{key}-{place}", partial(replace_file, upload))


def _file_row(upload: Upload, key: str, keep: Callable[[Upload], None]) -> None:
    """Show a held file with its encoding and Remove. `keep` is given what it becomes."""
    menu = f"{key}-encoding"

    def read_again() -> None:
        with _refusal(menu):
            keep(replace(upload, encoding=st.session_state[menu]))

    st.session_state[menu] = upload.encoding
    with st.container(horizontal=True, vertical_alignment="center", key=f"held-{key}"):
        with st.container(width="content"):
            messages.say(f"{upload.name} ({counted(len(upload.data), 'byte')})", "note")
        st.selectbox(
            "Encoding",
            dict.fromkeys([*_ENCODINGS, upload.encoding]),
            key=menu,
            on_change=read_again,
            label_visibility="collapsed",
            format_func="Encoding: {}".format,
            width=220,
        )
        _remove_button(key, partial(keep, Upload()))
    _show_refusal(menu)


def text_file(label: str, key: str, keep: Callable[[str, str], None], in_row: bool = False) -> None:
    """Show an upload box for a text file, with a menu of encodings.

    `keep` is given the file's name and text, and may refuse them with a BPEError.
    """

    def read(given: Files) -> None:
        [(name, data)] = given
        check_size(len(data))
        st.session_state[f"{key}-last"] = given
        keep(name, Upload(name, data, st.session_state[f"{key}-encoding"]).text)

    def read_again() -> None:
        if given := st.session_state.get(f"{key}-last"):
            with _refusal(key):
                read(given)

    inlet(
        label,
        key,
        read,
        label_visibility="collapsed" if in_row else "visible",
        max_upload_size=(hosting.limit().corpus or 0) // limits.MB,
    )
    st.selectbox(
        "Encoding",
        _ENCODINGS,
        key=f"{key}-encoding",
        on_change=read_again,
        width=150 if in_row else "stretch",
    )


def held(sentence: str, key: str, remove: Callable[[], None]) -> None:
    """Say which files the workspace holds, with a button that removes them."""
    with st.container(horizontal=True, vertical_alignment="center", key=f"held-{key}"):
        with st.container(width="content"):
            messages.say(sentence, "note")
        _remove_button(key, remove)


def _remove_button(key: str, remove: Callable[[], None]) -> None:
    st.button("Remove", f"remove-{key}", on_click=remove, type="tertiary", icon=":material/close:")


def forget(key: str) -> None:
    """Forget the last file of a `text_file` box, so that a new encoding does not bring it back."""
    st.session_state.pop(f"{key}-last", None)


def check_size(size: int, most: int | None = None, subject: str = "This file is") -> None:
    """Refuse more than `most` bytes, or a corpus that is too large for this server."""
    limit = hosting.limit()
    if (allowed := most or limit.corpus) and size > allowed:
        advice = "Use a part." + ("" if most else limit.beyond)
        raise BPEError(f"{subject} over {limits.megabytes(allowed)}, the limit here. {advice}")


def _in_megabytes(most: int | None) -> int:
    return math.ceil((most or hosting.limit().corpus or limits.WORKSPACE) / limits.MB)


def is_table(name: str) -> bool:
    """Tell whether a file's name is that of a CSV or TSV table."""
    return name.lower().endswith((".csv", ".tsv"))
