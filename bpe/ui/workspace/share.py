"""Handing a workspace on, as a link or as a file, and opening one that was handed on."""

import io
from functools import partial

import msgspec
import segno
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bpe.errors import BPEError, quoted
from bpe.ui import hosting
from bpe.ui.widgets import components, messages, uploads
from bpe.ui.workspace import autosave, contents, migrations, state, storage
from bpe.ui.workspace.answers import Answers
from bpe.ui.workspace.schema import Page, Workspace

_QR_LENGTH = 900  # a longer link makes a code too fine to scan from a seat


def open_link(page: Page) -> None:
    """Open the workspace in the page's address, if there is one."""
    if solved := migrations.take_solved(st.query_params):
        state.put_answers(msgspec.convert({"attempts": solved}, Answers).merged(state.answers()))
    packed = st.query_params.pop(storage.LINK_PARAMETER, None)  # so a reload keeps later changes
    if packed is None:
        return
    try:
        link = storage.unpack(packed, link_to=page)
    except BPEError as error:
        messages.refuse(f"{error} Nothing on this page comes from the link.")
        return
    state.put(contents.with_link(state.get(), link), cause="opening a link")
    autosave.session().link = link
    state.go_to(link.page)


def menu() -> DeltaGenerator | None:
    """Show the Share menu: a link to this page, the workspace as a file, and the player.

    If the menu is open, give the place for the player's button, which waits for the page.
    """
    popover = st.popover("Share", key="share", on_change="rerun")
    if not popover.open:
        return None
    workspace, public = state.get(), contents.without_private(state.get())
    with popover.container(width=420, gap="xsmall"):
        url = _link(workspace)
        if address := hosting.class_address():
            _qr_code(url if url and len(url) <= _QR_LENGTH else address, address)
        with (buttons := st.container(horizontal=True)):
            saved = workspace if st.session_state.get("with-private") else public
            file = partial(storage.to_file, saved)
            st.download_button("Workspace file", file, "bpe-lab-workspace.json", on_click="ignore")
        st.caption("The workspace file holds the texts, uploads and settings of every page.")
        if private := contents.lost(workspace, public):
            label = f"Also put {messages.listed(private)} in the file"
            st.checkbox(messages.literal(label), key="with-private")
        uploads.inlet("Open a workspace file", "workspace-upload", _open_file)
    return buttons


def _as_shown(workspace: Workspace) -> Workspace:
    """Name the tokenizers that Compare has chosen by itself, so that a link opens on the same."""
    names = workspace.compare.choice(workspace.training, workspace.picker)
    return workspace.changed("compare", tokenizers=names)


def _link(workspace: Workspace) -> str | None:
    """Show the link to a page and say what it holds, or say why there is none."""
    shared = contents.for_link(_as_shown(workspace))
    url, work = storage.link(shared, hosting.base_url()), contents.own_work(shared)
    if url is None:
        too_much = f"A link is too short to hold {messages.listed(work) or 'these settings'}."
        messages.say(f"{too_much} Send the workspace file instead.", "info")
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


def _open_file(files: uploads.Files) -> None:
    [(name, data)] = files
    state.put(storage.from_file(data, quoted(name)), cause=f"opening {quoted(name)}")
    st.session_state["share"] = False
    state.go_to(state.get().page)
