"""This visitor's workspace, and the widgets that are tied to it."""

import secrets
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import msgspec
import streamlit as st

from bpe.errors import valid_text
from bpe.ui.widgets import messages
from bpe.ui.workspace import contents
from bpe.ui.workspace.schema import Answers, Page, Workspace

_DEFAULT = Workspace()


@dataclass
class Changes:
    """What this visitor's changes have replaced."""

    # The workspaces that are on their way into History, each after the words for what replaced it.
    replaced: list[tuple[str, Workspace]] = field(default_factory=list)
    # What the last change took away, for the visitor's notice, and the workspace that still had it.
    set_aside: list[contents.Item] = field(default_factory=list)
    before: Workspace = _DEFAULT


def changes() -> Changes:
    """Give what this visitor's changes have replaced."""
    found: Changes = st.session_state.setdefault("changes", Changes())
    return found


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
    if not by_player and workspace != (old := get()):
        messages.clear_refusal()
        if _played(workspace) != _played(old):
            st.session_state["seek"] = secrets.token_hex(4)
        lost, made = contents.lost(old, workspace, typed), changes()
        if lost or (cause and old != Workspace(page=old.page)):
            made.replaced.append((cause or "a change", old))
        # Whoever types over a text knows that it has gone, but not that their picks went with it.
        made.set_aside = [item for item in lost if not (typed and isinstance(item.value, str))]
        made.before = old if made.set_aside else _DEFAULT
    st.session_state["workspace"] = workspace  # last, since Streamlit may stop the run at any line


def go_to(page: Page) -> None:
    """Have the shell open another page. For callbacks, after they have changed the workspace."""
    st.session_state["go_to"] = page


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
    put(get().changed(section, **{field: new}), typed=True)


def bound(section: str, field: str, shown: object = None, **how: Any) -> dict[str, Any]:
    """Tie a widget to a field, as in `st.toggle("…", **bound("encoding", "specials"))`.

    `shown` replaces the field's value in the widget, where that value is not one it offers.
    `how` is as for `tied`: a menu needs `among`, and a row of buttons `as_default`.
    """

    def keep(new: object) -> None:
        # If a menu's labels have changed, Streamlit may give an old label in place of a value.
        with suppress(msgspec.ValidationError):
            msgspec.convert({field: new}, type(getattr(_DEFAULT, section)))
            edit(section, field, new)

    current = value(section, field) if shown is None else shown
    return tied(f"{section}-{field}", current, keep, **how)


def tied(
    key: str,
    current: object,
    keep: Callable[[Any], object],
    *,
    among: Iterable[object] | None = None,
    as_default: bool = False,
) -> dict[str, Any]:
    """Do as `bound` does, for a value that is not a whole field. `keep` is given the new one.

    The widget starts from `current`, which it takes as its `value`, as its `index` among some
    options, or as its `default`. The session's state is not enough: Streamlit sends that only once,
    so a widget whose script arrives late would start from another value, and report it as a change.
    """
    current = list(current) if isinstance(current, tuple) else current
    if st.session_state.get(key) != current:  # this moves a widget that is on the page already
        st.session_state[key] = current

    def on_change() -> None:
        if key in st.session_state:
            new = st.session_state[key]
            new = tuple(new) if isinstance(new, list) else new
            keep(valid_text(new) if isinstance(new, str) else new)

    start = {"default" if as_default else "value": current}
    if among is not None:
        start = {"index": next((n for n, option in enumerate(among) if option == current), None)}
    return {"key": key, "on_change": on_change, **start}


def next_key(name: str) -> str:
    """Give the first of the keys name-0, name-1 and so on that this run has not used.

    So a button has the same key in the next run. With a new one, a click under way would be lost.
    """
    used = st.session_state.setdefault("keys-used", Counter())
    used[name] += 1
    return f"{name}-{used[name] - 1}"


def start_run() -> None:
    """Let `next_key` count from the start again. The shell calls this before each page."""
    st.session_state.pop("keys-used", None)


@contextmanager
def tabs(section: str, titles: Mapping[str, str]) -> Iterator[str]:
    """Show tabs tied to a section's `tab` field, and yield the name of the open one to draw."""
    current, names = value(section, "tab"), {title: name for name, title in titles.items()}

    def keep(title: str) -> None:
        change(section, tab=names.get(title, current))

    tie = tied(f"{section}-tab", titles[current], keep)
    del tie["value"]  # Streamlit sends the open tab with every run, and a default would remake them
    drawn = st.tabs(list(names), **tie)
    with drawn[list(titles).index(current)]:
        yield current
