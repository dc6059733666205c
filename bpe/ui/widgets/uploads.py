"""Taking files from a visitor.

An upload box is only an inlet: it hands its files over and is empty again. What a page then uses is
in the workspace, so it looks the same after a reload, and Remove really removes it.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.typing import UploadedFile

from bpe import limits
from bpe.display.sentences import counted
from bpe.errors import BPEError
from bpe.ui import hosting
from bpe.ui.widgets import messages
from bpe.ui.workspace import state
from bpe.ui.workspace.fields import Upload, Uploads

_ENCODINGS = [
    "utf-8", "windows-1252", "utf-16le", "utf-16be", "windows-1250", "windows-1251", "windows-1256",
    "shift_jis", "gb18030", "big5", "euc-kr", "koi8-r", "macintosh",
]  # fmt: skip


def inlet(label: str, key: str, take: Callable[[Uploads], None], most: int, several: bool) -> None:
    """Show an upload box for files of up to `most` bytes. `take` gets them, or raises BPEError."""
    used = st.session_state.get(f"{key}-used", 0)
    box = f"{key}-{used}" if used else key  # only a new key empties a box

    def receive() -> None:
        given = st.session_state[box] if several else [st.session_state[box]]
        # Streamlit may call this a second time, with markers in place of the released files.
        if received := [file for file in given if isinstance(file, UploadedFile)]:
            with messages.refusing(key):
                take(tuple(Upload(file.name, file.getvalue()) for file in received))
            st.session_state[f"{key}-used"] = used + 1
            _release(received)

    size = math.ceil(most / limits.MB)
    st.file_uploader(label, None, several, box, on_change=receive, max_upload_size=size)
    messages.show_refusal(key)


def _release(received: list[UploadedFile]) -> None:
    """Free Streamlit's copies of some files, which it would hold until the tab closed.

    It has no public way to do this, which is why requirements.txt bounds its version.
    """
    from streamlit.runtime.scriptrunner import get_script_run_ctx

    context: Any = get_script_run_ctx()
    for file in received:
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)


def files(
    label: str,
    section: str,
    field: str,
    also: Callable[[Any], Mapping[str, Any]] = lambda _: {},
    most: int | None = None,
    listed: bool = True,
) -> None:
    """Show an upload box for a field that holds one `Upload` or several, and list them if `listed`.

    `also` is given the field's new value. It gives other fields to set, or raises a BPEError.
    `most` is the largest size of all the files in bytes, by default the limit on a corpus.
    """
    key, several = f"{section}-{field}", isinstance(state.value(section, field), tuple)

    def now_held() -> Uploads:
        value = state.value(section, field)
        return tuple(filter(None, value if several else [value]))

    def keep(new: Uploads) -> None:
        check_size(sum(len(upload.data) for upload in new), most)
        value = new if several else next(iter(new), Upload())
        state.change(section, **{field: value}, **(also(value) if new else {}))

    def exchange(old: Upload, new: Upload) -> None:
        with messages.refusing(key):
            keep(tuple(filter(None, (new if one is old else one for one in now_held()))))

    with st.container(gap="xsmall"):
        largest = most or hosting.limit().corpus or limits.WORKSPACE
        inlet(label, key, lambda new: keep(now_held() + new if several else new), largest, several)
        for place, upload in enumerate(now_held() if listed else ()):
            _file_row(upload, f"{key}-{place}" if several else key, partial(exchange, upload))


def _file_row(upload: Upload, key: str, keep: Callable[[Upload], None]) -> None:
    """Show a held file with Remove and its encoding. `keep` is given what it becomes."""
    sentence = f"{upload.name} ({counted(len(upload.data), 'byte')})"
    encodings = dict.fromkeys([*_ENCODINGS, upload.encoding])

    def read_as(encoding: str) -> None:
        keep(replace(upload, encoding=encoding))

    bound = state.tied(f"{key}-encoding", upload.encoding, read_as, among=encodings)
    held(sentence, key, partial(keep, Upload())).selectbox(
        "Encoding",
        encodings,
        label_visibility="collapsed",
        format_func="Encoding: {}".format,
        width=220,
        **bound,
    )


def held(sentence: str, key: str, remove: Callable[[], None]) -> DeltaGenerator:
    """Say which files the workspace holds, with a button that removes them. Give their row."""
    row = st.container(horizontal=True, vertical_alignment="center", key=f"held-{key}")
    with row.container(width="content"):
        messages.say(sentence, "note")
    row.button("Remove", f"remove-{key}", on_click=remove, type="tertiary", icon=":material/close:")
    return row


def check_size(size: int, most: int | None = None, subject: str = "This upload is") -> None:
    """Refuse more than `most` bytes, or a corpus that is too large for this server."""
    limit = hosting.limit()
    if (allowed := most or limit.corpus) and size > allowed:
        advice = "Use a part." + ("" if most else limit.beyond)
        raise BPEError(f"{subject} over {limits.megabytes(allowed)}, the limit here. {advice}")
