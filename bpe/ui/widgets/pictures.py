"""Players and views on a page, and the list of them that the Figure and Share menus save.

A player moves by itself, and reports its whole state once it has settled. All that is saved of it
is made from that report.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

import streamlit as st

from bpe.display.encoded import Encoded
from bpe.display.encoding_replays import encoding_replay
from bpe.display.legend import Json, as_json
from bpe.display.player import Phase, Replay, first_phase, window
from bpe.display.run import AnyRun
from bpe.engine.training.algorithms import AnyTrace
from bpe.ui.jobs import runner
from bpe.ui.widgets import components
from bpe.ui.workspace import state

_VIEW_NAMES = {"tree": "Merge tree", "aligned": "Aligned tokenizers"}


class Playing(NamedTuple):
    """A player, and what it shows."""

    replay: Replay
    step: int
    phase: Phase
    page: int


Savable = Playing | AnyTrace | Json  # a player, a run that can be listed as a table, or a view
_drawn: ContextVar[dict[str, Savable]] = ContextVar("drawn")


@contextmanager
def collected() -> Iterator[dict[str, Savable]]:
    """Gather the pictures that are drawn within the block, each under its name in the menu."""
    token = _drawn.set({})
    try:
        yield _drawn.get()
    finally:
        _drawn.reset(token)


def playing() -> Playing | None:
    """Give the player that the page has drawn, if it has one."""
    return next((one for one in _drawn.get({}).values() if isinstance(one, Playing)), None)


def _collect(name: str, picture: Savable) -> None:
    drawn, numbered, number = _drawn.get({}), name, 1
    while numbered in drawn:
        number += 1
        numbered = f"{name} ({number})"
    drawn[numbered] = picture


def view(
    picture: Json,
    key: str,
    *,
    title: str = "",
    ids: str | None = None,
    selected: tuple[int, ...] = (),
    on_select: Callable[[int, tuple[int, int]], None] | None = None,
    on_page: Callable[[int], None] | None = None,
) -> None:
    """Draw a picture from `bpe.display.views`. The options are for pictures of tokens.

    A `title` frames them, with the menu of display modes. `ids` adds a pane of ids, and is the text
    that Copy gives. `on_select` is given a token's id, and the places selected.
    """

    def on_event(event: Json) -> None:
        state.change("display", mode=event["mode"])
        if "page" in event and on_page:
            on_page(event["page"])
        elif (chosen := event.get("selected")) and on_select:
            on_select(chosen["id"], (chosen["first"], chosen["last"]))

    # Tokens with no title are only a detail of the page, and are not worth saving.
    if name := title if picture["kind"] == "tokens" else _VIEW_NAMES.get(picture["kind"]):
        _collect(name, picture)
    mode = state.get().display.mode
    data = {
        "picture": as_json(picture),
        "listens": ["onSettle", on_page and "onPage", on_select and "onSelect"],
        "seek": mode,
        "mode": mode,
        "title": title,
        "ids": ids,
        "selected": {"first": selected[0], "last": selected[1]} if selected else None,
    }
    components.mount("Picture", key, data, on_event)


def training(run: AnyRun, key: str = "player", section: str | None = None, step: int = 0) -> int:
    """Replay a training run, as `player` does. With a `section`, steps can be picked by hand."""
    made_from = state.get().training

    def on_pick(event: Json) -> None:
        # A pick is given as ids, which mean something else once the text has changed.
        now = state.get().training
        if event["name"] != run.name or not made_from.has_same_ids(now):
            return
        if "pick" in event:
            picked = now.with_pick(run, event["step"], *event["pick"])
            state.put(replace(state.get(), training=picked))
        elif "undo" in event:
            state.put(replace(state.get(), training=now.without_last_pick()))

    undo_label = made_from.undo_label(run) if section else ""
    settled = player(run, key, section, step, on_pick if section else None, undo_label)
    if run.trace.steps:
        _collect("The steps as a table", run.trace)
    return settled


def encoding(encoded: Encoded, key: str = "replay", section: str | None = None) -> int:
    """Replay an encoding, as `player` does. A new text or tokenizer starts at step 0."""
    before = st.session_state.get(f"{key}-shown")
    if section and before and before["name"] != encoded.name:
        is_left_over = before["stepsDone"] == state.value(section, "step")  # or else a link set it
        if is_left_over:
            state.change(section, step=0, page=0)
    return player(runner.run(encoding_replay, encoded), key, section)


@dataclass
class _Sent:
    """What a player was last sent. While this holds a replay, the cache can still find its run."""

    replay: Replay
    request: Json
    window: str  # as JSON
    page: int
    on_pick: Callable[[Json], None] | None = None


@st.cache_resource(scope="session", show_spinner=False)
def _sent() -> dict[str, _Sent]:
    """Hold each player's content. Unlike the session's state, this is freed when the tab closes."""
    return {}


def player(
    replay: Replay,
    key: str,
    section: str | None = None,
    step: int = 0,
    on_pick: Callable[[Json], None] | None = None,
    undo_label: str = "",
) -> int:
    """Draw a player, and return the number of steps that it shows as done.

    With a `section`, the workspace holds its step. Without one, it starts at `step` whenever the
    replay changes. `on_pick` is given its reports, in which a pick or an undo may stand.
    """
    opening = f"{replay.name}{step}"
    seek = state.seek() if section else state.seek() + opening
    shown = _shown(replay, key, section, step, seek)
    sent = _sent().get(key)
    if not sent or (sent.replay.name, sent.request) != (replay.name, shown["request"]):
        built = window(replay, shown["request"])
        sent = _sent()[key] = _Sent(replay, built["request"], as_json(built), built["page"])
    sent.on_pick = on_pick
    st.session_state[f"{key}-shown"] = shown | {"request": sent.request, "opening": opening}

    def on_event(event: Json) -> None:
        if event["seek"] != seek or not seek.startswith(state.seek()):
            return  # the server has moved the player since it sent this
        st.session_state[f"{key}-shown"] |= event
        options = {option: event[option] for option in asdict(state.get().display)}
        updated = state.get().changed("display", **options)
        if section:
            updated = updated.changed(section, step=event["stepsDone"], page=event["page"])
        state.put(updated, by_player=True)
        if (current := _sent().get(key)) and current.on_pick:
            current.on_pick(event)

    data = {
        "picture": sent.window,
        "listens": ["onSettle", "onWindow", *(["onPick", "onUndo"] if on_pick else [])],
        "seek": seek,
        "step": shown["step"],
        "phase": shown["phase"],
        **asdict(state.get().display),
        "undoLabel": undo_label,
        "compact": on_pick is None,
    }
    _collect("The player's step", Playing(replay, shown["step"], shown["phase"], sent.page))
    components.mount("Picture", key, data, on_event)
    return int(shown["stepsDone"])


def _shown(replay: Replay, key: str, section: str | None, start: int, seek: str) -> Json:
    """Give a player's state: the one that it last reported, unless it has been moved since."""
    last: Json = st.session_state.get(f"{key}-shown", {})
    if section:
        step, page = min(state.value(section, "step"), replay.total), state.value(section, "page")
        if step < state.value(section, "step"):
            state.put(state.get().changed(section, step=step), by_player=True)
    elif last.get("opening") == f"{replay.name}{start}":
        step, page = last["stepsDone"], last["page"]
    else:
        step, page = min(start, replay.total), 0
    display = state.get().display
    now = {"name": replay.name, "seek": seek, "stepsDone": step, "page": page, **asdict(display)}
    if now.items() <= last.items():
        return last
    phase = first_phase(replay, step, display.predict, display.beats)
    return now | {"step": step, "phase": phase, "request": {"step": step, "page": page}}
