"""Handing a workspace on, as a link or as a file, and opening one that was handed on."""

import io
from dataclasses import replace
from functools import partial

import segno
import streamlit as st

from bpe.errors import BPEError, quoted
from bpe.ui import compare_texts, figure_menu, hosting
from bpe.ui.jobs.tasks import Files
from bpe.ui.widgets import components, messages, uploads
from bpe.ui.workspace import contents, keeper, state, storage
from bpe.ui.workspace.schema import Page, Workspace

_QR_LENGTH = 900  # a longer link makes a code too fine to scan from a seat


def open_link(page: Page) -> None:
    """Open the workspace in the page's address, if there is one."""
    packed = st.query_params.get(storage.LINK_PARAMETER)
    if packed is None:
        return
    del st.query_params[storage.LINK_PARAMETER]  # so that a reload keeps later changes
    try:
        link = replace(storage.unpack(packed), page=page)
    except BPEError as error:
        messages.defer(f"{error} Nothing on this page comes from the link.")
        return
    is_blank = state.get() == Workspace(page=page)
    opened = contents.with_link(state.get(), link)
    state.put(opened, cause="" if is_blank else "opening a link")
    keeper.note_link(link)


def menu() -> None:
    """Show the Share menu: a link to this page, the workspace as a file, and the player."""
    popover = st.popover("Share", key="share", on_change="rerun")
    if not popover.open:
        return
    workspace = state.get()
    with popover.container(width=420, gap="xsmall"):
        url = _link(contents.for_link(_as_shown(workspace)))
        if address := hosting.class_address():
            _qr_code(url if url and len(url) <= _QR_LENGTH else address, address)
        with st.container(horizontal=True):
            file = partial(storage.to_file, workspace)
            st.download_button("Workspace file", file, "bpe-lab-workspace.json", on_click="ignore")
            figure_menu.player_button()
        st.caption("The workspace file holds the texts, uploads and settings of every page.")
        uploads.inlet("Open a workspace file", "workspace-upload", _open_file)


def _as_shown(workspace: Workspace) -> Workspace:
    """Name the tokenizers that Compare has chosen by itself, so that a link opens on the same."""
    return workspace.changed("compare", tokenizers=compare_texts.names_chosen())


def _link(shared: Workspace) -> str | None:
    """Show the link to a page and say what it holds, or say why there is none."""
    url, work = storage.link(shared, hosting.base_url()), contents.own_work(shared)
    if url is None:
        reason = "an uploaded tokenizer" if shared.picker.upload_data else "this much text"
        messages.say(f"A link cannot hold {reason}. Send the workspace file instead.", "info")
        return None
    held = messages.listed(["this page's settings", *work])
    others = "Your other texts and your answers" if work else "Your own texts and answers"
    messages.say(f"This link holds {held}. {others} are not in it.", "note")
    components.mount("Link", "link", {"url": url})
    return url


def _qr_code(target: str, address: str) -> None:
    image = io.BytesIO()
    segno.make(target, error="l", micro=False).save(image, kind="png", scale=8, border=3)
    opens = "the app" if target == address else "this link"
    st.image(image.getvalue(), width=260, output_format="PNG", alt=f"QR code that opens {opens}")
    messages.say(f"Scan to open {opens}. Students can also type {address}", "note")


def _open_file(files: Files) -> None:
    [(name, data)] = files
    st.session_state["share"] = False
    state.put(storage.from_file(data, quoted(name)), cause=f"opening {quoted(name)}")
    st.session_state["go_to"] = state.get().page
