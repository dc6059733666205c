"""The History and Share menus, which are on every page, and the notices about kept work."""

import io
from collections import defaultdict
from functools import partial

import msgspec
import segno
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bpe import limits
from bpe.errors import BPEError, quoted
from bpe.ui import hosting
from bpe.ui.widgets import components, messages, uploads
from bpe.ui.workspace import autosave, contents, migrations, state, storage
from bpe.ui.workspace.fields import Uploads
from bpe.ui.workspace.schema import Answers, Page, Workspace

_AT_A_TIME = 8  # entries that History lists
_QR_LENGTH = 900  # a longer link makes a code too fine to scan from a seat


def notices() -> None:
    """Say what the last change replaced, offer an earlier visit's work, and report any trouble."""
    own, changes = autosave.session(), state.changes()
    if changes.set_aside:
        with _notice("replaced", f"That set aside {messages.listed(changes.set_aside)}."):
            st.button("Back to what you had before", on_click=_undo)
            st.button("Close", on_click=changes.set_aside.clear, type="tertiary")
    if own.other_visits == "offered" and _has_hidden_visits(own):
        with _notice("visit", "This browser holds work from an earlier visit."):
            st.button("Continue it", on_click=own.continue_other_visit)
            if st.button("Erase it…"):
                _confirm_erasing(state.get())
            decline = partial(setattr, own, "other_visits", "declined")
            st.button("Not now", on_click=decline, type="tertiary")
    if own.reconnected:
        check = "Check that your last click or upload is here."
        with _notice("connection", f"The connection was lost for a moment. {check}"):
            st.button("OK", on_click=partial(setattr, own, "reconnected", False), type="tertiary")
    if own.failed:
        messages.say(
            "This browser's storage is full or turned off, so a reload will lose your latest work. "
            "Make room by deleting something in History, or save a workspace file from Share.",
            "warning",
        )


def _notice(key: str, sentence: str) -> DeltaGenerator:
    row = st.container(horizontal=True, vertical_alignment="center", key=f"notice-{key}")
    with row:
        messages.say(sentence, "note")
    return row


def _undo() -> None:
    changes = state.changes()
    if changes.set_aside:  # the second click of a double-click finds it gone
        state.go_to(changes.before.page)
        state.put(changes.before, cause="going back")
        changes.set_aside.clear()


def _has_hidden_visits(own: autosave.Session) -> bool:
    """Tell whether other visits have left work that this tab has not been asked to show."""
    others = (row for row in own.stored if not own.is_own(row))
    return own.other_visits != "shown" and any(row.outline.work() for row in others)


# History


def history() -> None:
    """Show the History menu: earlier work to go back to, and the buttons that clear everything."""
    own = autosave.session()

    def on_change() -> None:
        st.session_state["history-listed"] = _AT_A_TIME
        if st.session_state["history-menu"] and not own.request:
            own.ask()

    popover = st.popover("History", key="history-menu", on_change=on_change)
    if not popover.open:
        return
    entries, listed = _entries(own), st.session_state.get("history-listed", _AT_A_TIME)
    with popover.container(width=480, gap="xsmall"):
        if not entries:
            st.caption("Whatever replaces your work, you will find the earlier state here.")
        for entry in entries[:listed]:
            _show(own, entry)
        if entries[listed:]:
            more = {"history-listed": listed + _AT_A_TIME}
            st.button("Older…", on_click=st.session_state.update, args=[more], type="tertiary")
        if _has_hidden_visits(own):
            st.button("Continue an earlier visit", on_click=own.continue_other_visit)
        st.caption(
            "This browser keeps your texts, files and answers until you delete them. "
            "Start afresh resets every page. On a shared computer, erase all when you leave."
        )
        with st.container(horizontal=True):
            st.button("Start afresh", on_click=_start_afresh)
            asked = st.button("Erase everything…")
        if asked:
            _confirm_erasing(Workspace(page=state.get().page))


Entry = list[tuple[str, storage.Row]]  # rows of the same work, newest first, with their sentences


def _entries(own: autosave.Session) -> list[Entry]:
    """List the rows that hold something which the present work does not, each thing once."""
    entries, present = defaultdict[object, Entry](list), own.present.outline.workspace
    for row in {row.id: row for row in (*own.unconfirmed, *own.stored)}.values():
        is_shown = own.is_own(row) or own.other_visits == "shown"
        if row.id == own.tab or not is_shown or row.outline is storage.UNREADABLE:
            continue
        workspace = own.visible(row, row.outline.workspace)
        lost = contents.lost(workspace, present)
        if lost or (own.is_own(row) and workspace != present):
            when = f"Before {row.cause}" if row.cause else "Another tab or visit"
            held = messages.listed(lost) or f"the {workspace.page.capitalize()} page as it was"
            same = tuple(item.pieces for item in lost) or workspace
            entries[same].append((f"{when}: {held}", row))
    return list(entries.values())


def _show(own: autosave.Session, entry: Entry) -> None:
    (sentence, newest), ids = entry[0], [row.id for _, row in entry]

    def go_back() -> None:
        st.session_state["history-menu"] = False
        own.open(newest, "going back")

    with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
        messages.say(sentence, "note")
        st.button("Go back", key=f"go-back-{newest.id}", on_click=go_back)
        asked = st.button("Delete…", key=f"delete-{newest.id}", type="tertiary")
    if asked:
        st.button("Delete for good", on_click=own.delete, args=[ids], type="primary")


def _start_afresh() -> None:
    st.session_state["history-menu"] = False
    state.put(Workspace(page=state.get().page), cause="starting afresh")


def _confirm_erasing(keep: Workspace) -> None:
    messages.say(
        "This deletes the texts, files, answers and history that this browser holds, and empties "
        "your other BPE Lab tabs, with no way back.",
        "warning",
    )
    st.button("Erase for good", on_click=autosave.erase, args=[keep], type="primary")


# Share


def open_link(page: Page) -> None:
    """Open the workspace in the page's address, if there is one."""
    if solved := migrations.take_solved(st.query_params):
        state.put_answers(msgspec.convert({"attempts": solved}, Answers).merged(state.answers()))
    if (packed := st.query_params.get(storage.LINK_PARAMETER)) is None:
        return
    with messages.refusing():
        try:
            autosave.session().link = link = storage.unpack(packed, link_to=page)
        except BPEError as error:
            raise BPEError(f"{error} Nothing on this page comes from the link.") from None
        state.put(contents.with_link(state.get(), link), cause="opening a link")
        state.go_to(link.page)
    del st.query_params[storage.LINK_PARAMETER]  # so that a reload keeps later changes


def share() -> DeltaGenerator | None:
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
            components.download("Workspace file", file, "bpe-lab-workspace.json")
        st.caption("The workspace file holds the texts, uploads and settings of every page.")
        if private := contents.lost(workspace, public):
            label = f"Also put {messages.listed(private)} in the file"
            st.checkbox(messages.literal(label), key="with-private")
        uploads.inlet("Open a workspace file", "opened", _open_file, limits.WORKSPACE, False)
    return buttons


def _link(workspace: Workspace) -> str | None:
    """Show the link to a page and say what it holds, or say why there is none."""
    # A link names the tokenizers that Compare has chosen by itself, so that it opens on the same.
    compared = workspace.compare.choice(workspace.training, workspace.picker)
    shared = contents.for_link(workspace.changed("compare", tokenizers=compared))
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


def _open_file(files: Uploads) -> None:
    name = quoted(files[0].name)
    state.put(storage.from_file(files[0].data, name), cause=f"opening {name}")
    st.session_state["share"] = False
    state.go_to(state.get().page)
