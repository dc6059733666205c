"""The History menu, which lists earlier workspaces, and the notices about kept work."""

import time
from dataclasses import dataclass

import streamlit as st

from bpe.ui.widgets import messages
from bpe.ui.workspace import autosave, contents, state
from bpe.ui.workspace.schema import Workspace

NOT_STORED = (
    "This browser's storage is full or turned off, so a reload will lose your latest work. Make "
    "room by deleting something in History, or save a workspace file from Share."
)
RECONNECTED = "The connection was lost for a moment. Check that your last click or upload is here."
_RECONNECTED_SECONDS = 8
_AT_A_TIME = 8  # entries that the menu lists


def notices() -> None:
    """Say what the last change replaced, offer an earlier visit's work, and report any trouble."""
    own = autosave.session()
    if replaced := state.just_replaced():
        with _notice("replaced", f"That set aside {messages.listed(replaced.lost)}."):
            st.button("Back to what you had before", on_click=_undo, args=[replaced.workspace])
            st.button("Close", on_click=state.close_notice, type="tertiary")
    if own.other_visits == "offered" and _has_hidden_visits():
        with _notice("visit", "This browser holds work from an earlier visit."):
            st.button("Continue it", on_click=autosave.continue_other_visit)
            if st.button("Erase it…"):
                _confirm_erasing(state.get())
            declined = (own, "other_visits", "declined")
            st.button("Not now", on_click=setattr, args=declined, type="tertiary")
    if own.failed:
        messages.say(NOT_STORED, "warning")
    if own.reconnected_at and time.monotonic() < own.reconnected_at + _RECONNECTED_SECONDS:
        messages.say(RECONNECTED, "info")


def _notice(key: str, sentence: str) -> st.delta_generator.DeltaGenerator:
    row = st.container(horizontal=True, vertical_alignment="center", key=f"notice-{key}")
    with row:
        messages.say(sentence, "note")
    return row


def _undo(workspace: Workspace) -> None:
    if state.just_replaced():  # the second click of a double-click finds it gone
        state.put(workspace, cause="going back")
        state.close_notice()
        state.go_to(workspace.page)


def _has_hidden_visits() -> bool:
    """Tell whether other visits have left work that this tab has not been asked to show."""
    own = autosave.session()
    others = (row.outline for row in own.stored if row.tab != own.tab)
    return own.other_visits != "shown" and any(one and autosave.work_in(one) for one in others)


def menu() -> None:
    """Show the History menu: earlier work to go back to, and the buttons that clear everything."""

    def on_change() -> None:
        st.session_state["history-listed"] = _AT_A_TIME
        if st.session_state["history-menu"] and not autosave.session().request:
            autosave.ask()

    popover = st.popover("History", key="history-menu", on_change=on_change)
    if not popover.open:
        return
    entries, listed = _entries(), st.session_state.get("history-listed", _AT_A_TIME)
    with popover.container(width=480, gap="xsmall"):
        if not entries:
            st.caption("Whatever replaces your work, you will find the earlier state here.")
        for entry in entries[:listed]:
            _show(entry)
        if entries[listed:]:
            more = {"history-listed": listed + _AT_A_TIME}
            st.button("Older…", on_click=st.session_state.update, args=[more], type="tertiary")
        if _has_hidden_visits():
            st.button("Continue an earlier visit", on_click=autosave.continue_other_visit)
        st.caption(
            "This browser keeps your texts, files and answers until you delete them. "
            "Start afresh resets every page. On a shared computer, erase all when you leave."
        )
        with st.container(horizontal=True):
            st.button("Start afresh", on_click=_start_afresh)
            asked = st.button("Erase everything…")
        if asked:
            _confirm_erasing(Workspace(page=state.get().page))


@dataclass
class _Entry:
    """A line of the menu, and the rows that it stands for, with the newest first."""

    sentence: str
    rows: list[autosave.Row]


def _entries() -> list[_Entry]:
    """List the rows that hold something which the present work does not, each thing once."""
    own, present = autosave.session(), autosave.present_row().outline
    assert present
    entries: dict[object, _Entry] = {}
    for row in {row.id: row for row in (*own.unconfirmed, *own.stored)}.values():
        is_own = row.tab in ("", own.tab)
        if row.id == own.tab or not row.outline or not (is_own or own.other_visits == "shown"):
            continue
        workspace = row.outline.workspace
        if not autosave.may_show_private(row):
            workspace = contents.without_private(workspace)
        lost = contents.lost(workspace, present.workspace)
        if not lost and not (is_own and workspace != present.workspace):
            continue
        when = f"Before {row.cause}" if row.cause else "Another tab or visit"
        held = messages.listed(lost) or f"the {workspace.page.capitalize()} page as it was"
        key = tuple(item.pieces for item in lost) or workspace
        entries.setdefault(key, _Entry(f"{when}: {held}", [])).rows.append(row)
    return list(entries.values())


def _show(entry: _Entry) -> None:
    newest, ids = entry.rows[0], [row.id for row in entry.rows]

    def go_back() -> None:
        st.session_state["history-menu"] = False
        autosave.open_row(newest, "going back")

    with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
        messages.say(entry.sentence, "note")
        st.button("Go back", key=f"go-back-{newest.id}", on_click=go_back)
        asked = st.button("Delete…", key=f"delete-{newest.id}", type="tertiary")
    if asked:
        st.button("Delete for good", on_click=autosave.delete, args=[ids], type="primary")


def _start_afresh() -> None:
    st.session_state["history-menu"] = False
    state.put(Workspace(page=state.get().page), cause="starting afresh")


def _confirm_erasing(keep: Workspace) -> None:
    def erase() -> None:
        autosave.erase(keep)
        st.session_state["history-menu"] = False

    messages.say(
        "This deletes the texts, files, answers and history that this browser holds, and empties "
        "your other BPE Lab tabs, with no way back.",
        "warning",
    )
    st.button("Erase for good", on_click=erase, type="primary")
