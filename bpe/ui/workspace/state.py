"""This visitor's workspace, and the widgets that are tied to it."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import streamlit as st

from bpe.errors import valid_text
from bpe.ui.widgets import messages
from bpe.ui.workspace import history
from bpe.ui.workspace.answers import Answers
from bpe.ui.workspace.history import Earlier
from bpe.ui.workspace.schema import Workspace

_DEFAULT = Workspace()


def get() -> Workspace:
    """Give this visitor's workspace."""
    workspace: Workspace = st.session_state.get("workspace", _DEFAULT)
    return workspace


def put(
    workspace: Workspace, by_player: bool = False, *, cause: str = "", typed: bool = False
) -> None:
    """Make this the visitor's workspace. Any work that it replaces goes into the history.

    A `cause`, such as "opening a link", always makes an entry in the history. `typed` says that
    the visitor is editing a text themselves. `by_player` says that a player has moved itself.
    """
    old = get()
    if not by_player and workspace != old:
        messages.clear_deferred()
        add_to_history(old, workspace, cause, typed)
        if _played(workspace) != _played(old):
            move_players()
    st.session_state["workspace"] = workspace


def add_to_history(old: Workspace, new: Workspace, cause: str = "", typed: bool = False) -> None:
    """Keep in the history whatever a new workspace replaces in the old one."""
    st.session_state.pop("just_replaced", None)
    if entry := history.entry_for(old, new, cause, typed):
        st.session_state["history"] = history.added(earlier(), entry)
        # Whoever types over their own text knows that it has gone, and needs no notice.
        if entry.lost and (not typed or history.loses_picks(old, new)):
            st.session_state["just_replaced"] = entry


def _played(workspace: Workspace) -> object:
    """Give the fields that a player also changes by itself."""
    return workspace.training.step, workspace.encoding.step, workspace.display


def move_players() -> None:
    """Make the players on the page go to the workspace's steps."""
    st.session_state["seek"] = secrets.token_hex(4)


def seek() -> str:
    """Give a word that changes whenever something other than a player has moved a step."""
    return str(st.session_state.get("seek", ""))


def earlier() -> tuple[Earlier, ...]:
    """Give the history: the work that was replaced, newest first."""
    entries: tuple[Earlier, ...] = st.session_state.get("history", ())
    return entries


def go_back(entry: Earlier) -> None:
    """Bring back an entry of the history. What it replaces takes its place there."""
    if entry in earlier():  # the second click of a double-click finds it gone
        st.session_state["history"] = tuple(other for other in earlier() if other != entry)
        put(entry.restored(get()), cause="going back")
        st.session_state.pop("just_replaced", None)
        st.session_state["go_to"] = get().page


def answers() -> Answers:
    """Give this visitor's answers to exercises and questions. They are in no link or file."""
    given: Answers = st.session_state.get("answers", Answers())
    return given


def put_answers(given: Answers) -> None:
    """Make these the visitor's answers."""
    st.session_state["answers"] = given


def value(section: str, field: str) -> Any:
    """Give one field of the workspace."""
    return getattr(getattr(get(), section), field)


def change(section: str, **fields: Any) -> None:
    """Set some fields of the workspace."""
    put(get().changed(section, **fields))


def edit(section: str, field: str, new: object) -> None:
    """Set a field to what the visitor has just typed or chosen in its own widget."""
    new = valid_text(new) if isinstance(new, str) else new
    put(get().changed(section, **{field: new}), typed=True)


def bound(section: str, field: str, shown: object = None) -> dict[str, Any]:
    """Tie a widget to a field, as in `st.toggle("…", **bound("encoding", "specials"))`.

    `shown` replaces the field's value in the widget, where that value is not one it offers.
    """
    key, current = f"{section}-{field}", value(section, field) if shown is None else shown
    current = list(current) if isinstance(current, tuple) else current
    if st.session_state.get(key) != current:
        st.session_state[key] = current

    def keep() -> None:
        new = st.session_state.get(key)
        if new is not None:
            edit(section, field, tuple(new) if isinstance(new, list) else new)

    return {"key": key, "on_change": keep}


@contextmanager
def tabs(section: str, titles: Mapping[str, str]) -> Iterator[str]:
    """Show tabs tied to a section's `tab` field, and yield the name of the open one to draw."""
    key, current = f"{section}-tab", value(section, "tab")
    names = {title: name for name, title in titles.items()}
    if st.session_state.get(key) != titles[current]:
        st.session_state[key] = titles[current]

    def keep() -> None:
        change(section, tab=names.get(st.session_state[key], current))

    with st.tabs(list(names), key=key, on_change=keep)[list(titles).index(current)]:
        yield current
