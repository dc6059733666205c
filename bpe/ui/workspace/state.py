"""This visitor's workspace, and the widgets that are tied to it."""

import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import msgspec
import streamlit as st

from bpe.errors import valid_text
from bpe.ui.widgets import messages
from bpe.ui.workspace import contents
from bpe.ui.workspace.answers import Answers
from bpe.ui.workspace.schema import Page, Workspace

_DEFAULT = Workspace()


def get() -> Workspace:
    """Give this visitor's workspace."""
    workspace: Workspace = st.session_state.get("workspace", _DEFAULT)
    return workspace


def put(
    workspace: Workspace, by_player: bool = False, *, cause: str = "", typed: bool = False
) -> None:
    """Make this the visitor's workspace. If that loses any work, the old one goes into History.

    A `cause`, such as "opening a link", puts it there in any case. `typed` says that the visitor
    is editing a text themselves. `by_player` says that a player has moved itself.
    """
    old = get()
    st.session_state["workspace"] = workspace
    if by_player or workspace == old:
        return
    messages.clear_refusal()
    close_notice()
    if _played(workspace) != _played(old):
        st.session_state["seek"] = secrets.token_hex(4)
    lost = contents.lost(old, workspace, typed)
    if lost or (cause and old != Workspace(page=old.page)):
        st.session_state.setdefault("replaced", []).append((cause or "a change", old))
    # Whoever types over a text knows that it has gone, but not that their picks went with it.
    if unexpected := [item for item in lost if not (typed and isinstance(item.value, str))]:
        st.session_state["just-replaced"] = Replaced(old, unexpected)


def go_to(page: Page) -> None:
    """Have the shell open another page. For callbacks, after they have changed the workspace."""
    st.session_state["go_to"] = page


class Replaced(NamedTuple):
    """The workspace before the last change, and the work that the change took from it."""

    workspace: Workspace
    lost: list[contents.Item]


def just_replaced() -> Replaced | None:
    """Give what the last change replaced, if the visitor should be told of it."""
    replaced: Replaced | None = st.session_state.get("just-replaced")
    return replaced


def close_notice() -> None:
    """Stop telling the visitor what the last change replaced."""
    st.session_state.pop("just-replaced", None)


def take_replaced() -> list[tuple[str, Workspace]]:
    """Hand over the workspaces that are to go into History, each with what replaced it."""
    replaced: list[tuple[str, Workspace]] = st.session_state.pop("replaced", [])
    return replaced


def _played(workspace: Workspace) -> object:
    """Give the fields that a player also changes by itself."""
    return workspace.training.step, workspace.encoding.step, workspace.display


def seek() -> str:
    """Give a word that changes whenever something other than a player has moved a step."""
    return str(st.session_state.get("seek", ""))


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

    def keep(new: object) -> None:
        # If a menu's labels have changed, Streamlit may give an old label in place of a value.
        with suppress(msgspec.ValidationError):
            msgspec.convert({field: new}, type(getattr(_DEFAULT, section)))
            edit(section, field, new)

    return tied(f"{section}-{field}", value(section, field) if shown is None else shown, keep)


def tied(key: str, current: object, keep: Callable[[Any], object]) -> dict[str, Any]:
    """Do as `bound` does, for a value that is not a whole field. `keep` is given the new one."""
    current = list(current) if isinstance(current, tuple) else current
    # On another page, the same key makes a new widget, which shows its default unless it is told.
    page = get().page
    if (st.session_state.get(key), st.session_state.get(f"{key}-page")) != (current, page):
        st.session_state[key], st.session_state[f"{key}-page"] = current, page

    def on_change() -> None:
        match st.session_state.get(key):
            case list(chosen):
                keep(tuple(chosen))
            case str(typed):
                keep(valid_text(typed))
            case new if new is not None:
                keep(new)

    return {"key": key, "on_change": on_change}


@contextmanager
def tabs(section: str, titles: Mapping[str, str]) -> Iterator[str]:
    """Show tabs tied to a section's `tab` field, and yield the name of the open one to draw."""
    current, names = value(section, "tab"), {title: name for name, title in titles.items()}

    def keep(title: str) -> None:
        change(section, tab=names.get(title, current))

    drawn = st.tabs(list(names), **tied(f"{section}-tab", titles[current], keep))
    with drawn[list(titles).index(current)]:
        yield current
