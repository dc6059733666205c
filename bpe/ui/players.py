"""The player on a page: which window it is sent, and what it may report back."""

from collections.abc import Callable, Hashable
from dataclasses import asdict, dataclass
from functools import partial

import streamlit as st

from bpe.display import window
from bpe.display.encoded import Encoded
from bpe.display.legend import Json
from bpe.display.run import Run
from bpe.ui import components, hosting, state, workspace


@dataclass
class _Place:
    """Where a player is, as far as the server knows."""

    owner: Hashable = None
    step: int = 0
    page: int = 0
    used: bool = False  # the player has reported on this run
    window_key: Hashable = None
    window: str = ""
    build: object = None  # holds the run, so that the cache goes on finding it


def training(run: Run, key: str = "player", section: str | None = None, step: int = 0) -> int:
    """Replay a run, and return the step on which the player has settled.

    With a `section` of the workspace, that holds the step, and pairs can be picked by hand.
    Without one the player is smaller, and starts at `step` whenever the run changes.
    """
    made_from = state.get().training

    def edit(said: Json) -> None:
        # A pick is a pair of ids, which mean something else once the text has changed.
        if said["owner"] != run.name or not made_from.has_same_ids(state.get().training):
            return
        if "pick" in said:
            state.put(workspace.with_pick(state.get(), run, said["step"], *said["pick"]))
        elif "undo" in said:
            state.put(workspace.without_last_pick(state.get(), run))

    build, total = partial(window.training_window, run), len(run.trace.steps)
    return _show(key, run.name, total, build, section, step, edit if section else None)


def encoding(encoded: Encoded, key: str = "replay", section: str | None = None) -> int:
    """Replay an encoding, in the same way."""
    build, total = partial(window.encoding_window, encoded), len(encoded.explanation.events)
    return _show(key, encoded.name, total, build, section, 0, None)


def take_last_shown() -> Callable[[], Json] | None:
    """Makes the data of the player that the run before this one drew, if it drew one."""
    make: Callable[[], Json] | None = st.session_state.pop("last_player", None)
    return make


def _show(
    key: str,
    owner: str,
    total: int,
    build: Callable[[range, int], Json],
    section: str | None,
    start: int,
    edit: Callable[[Json], None] | None,
) -> int:
    place: _Place = st.session_state.setdefault(f"{key}-place", _Place())
    step, page = (place.step, place.page) if place.owner == (owner, start) else (start, 0)
    if section:
        step, page = state.value(section, "step"), state.value(section, "page")
    seek, display = state.seek() + ("" if section else f"{owner}{start}"), state.get().display
    if section and step > total:
        state.put(state.get().changed(section, step=total), by_player=True)
    step = min(step, total)
    # While someone types, most windows are never stepped through, so a shared server saves on them.
    usual = window.steps_around(step, total)
    place.used = place.used and place.owner == (owner, start)
    shown = window.steps_around(step, total, glimpse=not place.used and hosting.is_shared())
    place.owner, place.step, place.page, place.build = (owner, start), step, page, build
    wanted = (owner, shown, page)
    if place.window_key != wanted:
        place.window_key, place.window = wanted, components.as_json(build(*wanted[1:]))

    def hear(said: Json) -> None:
        if said["seek"] != seek or not seek.startswith(state.seek()):  # it has been moved since
            return
        place.step, place.page, place.used = said["step"], said.get("page", place.page), True
        heard = state.get().changed("display", **{name: said[name] for name in asdict(display)})
        heard = heard.changed(section, step=place.step, page=place.page) if section else heard
        state.put(heard, by_player=True)
        if edit:
            edit(said)

    data = {"window": place.window, "step": step, "seek": seek, "options": asdict(display)}
    st.session_state["last_player"] = lambda: (
        data | {"window": components.as_json(build(usual, page))}
    )
    manner = {"glimpse": shown != usual, "editable": bool(edit), "compact": not edit}
    components.mount("Player", key, data | manner | {"owner": owner}, hear)
    return step
