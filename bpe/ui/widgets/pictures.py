"""Players and views on a page, and the list of them that the Figure and Share menus save.

A player moves by itself, and reports its whole state once it has settled. All that is saved of it
is made from that report.
"""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import asdict, replace
from functools import partial
from typing import NamedTuple

import streamlit as st

from bpe.display.encoded import Encoded, encoding_replay
from bpe.display.legend import Json, as_json
from bpe.display.player import Phase, Replay, first_phase, window
from bpe.display.run import AnyRun
from bpe.engine.training.algorithms import AnyTrace
from bpe.ui.jobs import runner
from bpe.ui.widgets import components
from bpe.ui.workspace import state
from bpe.ui.workspace.sections import Training

_VIEW_NAMES = {"tree": "Merge tree", "aligned": "Aligned tokenizers"}


class Playing(NamedTuple):
    """A player, and what it shows."""

    replay: Replay
    step: int
    phase: Phase
    page: int


Savable = Playing | AnyTrace | Json  # a player, a run that can be listed as a table, or a view
# What the page has drawn so far, each under its name in the menu. `figure_menu` starts it afresh.
drawn: ContextVar[dict[str, Savable]] = ContextVar("drawn")


def _collect(name: str, picture: Savable) -> None:
    named = drawn.get({})
    earlier = sum(other.partition(" #")[0] == name for other in named)
    named[f"{name} #{earlier + 1}" if earlier else name] = picture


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
    undo_label = state.get().training.undo_label(run) if section else None
    done = player(run, key, section, step, undo_label)
    if run.trace.steps:
        _collect("The steps as a table", run.trace)
    return done


def encoding(encoded: Encoded, key: str = "replay", section: str = "encoding") -> int:
    """Replay an encoding, as `player` does. A new text or tokenizer starts at step 0."""
    last = st.session_state.get(f"{key}-shown", {"name": encoded.name})
    # A step that is not the one last shown was set by a link, and is meant for the new text.
    if last["name"] != encoded.name and last["stepsDone"] == state.value(section, "step"):
        state.change(section, step=0, page=0)
    return player(runner.run(encoding_replay, encoded), key, section)


class _Sent(NamedTuple):
    """The window that a player was last sent. While this holds a run, the cache can find it too."""

    replay: Replay
    request: Json
    window: str  # as JSON


@st.cache_resource(scope="session", show_spinner=False)
def _sent() -> dict[str, _Sent]:
    """Hold each player's window. Unlike the session's state, this is freed when the tab closes."""
    return {}


def player(
    replay: Replay,
    key: str,
    section: str | None = None,
    step: int = 0,
    undo_label: str | None = None,
) -> int:
    """Draw a player, and return the number of steps that it shows as done.

    With a `section`, the workspace holds its step. Without one, it starts at `step` whenever the
    replay changes. Unless `undo_label` is None, steps of the Train page's run can be picked.
    """
    # 1. Find where the player stands, and make the window that it needs there.
    shown = st.session_state[f"{key}-shown"] = _shown(replay, key, section, step)
    sent = _sent().get(key)
    if not sent or (sent.replay.name, sent.request) != (replay.name, shown["request"]):
        built = as_json(window(replay, shown["request"]))
        sent = _sent()[key] = _Sent(replay, shown["request"], built)
    _collect("The player's step", Playing(replay, shown["step"], shown["phase"], shown["page"]))

    # 2. Send both to the browser. Its reports go to `_take_report` before the next run.
    picks, workspace = undo_label is not None, state.get()
    data = {name: shown[name] for name in ("seek", "step", "phase")} | asdict(workspace.display)
    data |= {"picture": sent.window, "undoLabel": undo_label or "", "compact": not picks}
    data["listens"] = ["onSettle", "onWindow", *(["onPick", "onUndo"] if picks else [])]
    components.mount("Picture", key, data, partial(_take_report, key, section, workspace.training))
    return int(shown["stepsDone"])


def _shown(replay: Replay, key: str, section: str | None, step: int) -> Json:
    """Give a player's state: the one that it last reported, unless it has been moved since."""
    last: Json = st.session_state.get(f"{key}-shown", {})
    opening, page = "" if section else f"{replay.name} {step}", 0
    if section:
        step, page = state.value(section, "step"), state.value(section, "page")
        if step > replay.total:
            state.put(state.get().changed(section, step=replay.total), by_player=True)
    elif last.get("opening") == opening:
        step, page = last["stepsDone"], last["page"]
    step, display = min(step, replay.total), state.get().display
    now: Json = {"name": replay.name, "opening": opening, "seek": state.seek() + opening}
    now |= {"stepsDone": step, "page": page, **asdict(display)}
    if now.items() <= last.items():
        return last
    phase = first_phase(replay, step, display.predict, display.beats)
    request = {"step": step, "page": page, "steps": None}
    return now | {"step": step, "phase": phase, "request": request}


def _take_report(key: str, section: str | None, trained: Training, report: Json) -> None:
    """Put a player's state into the workspace. `trained` is the setup of the run that it drew."""
    shown = st.session_state[f"{key}-shown"]
    if report["seek"] != state.seek() + shown["opening"]:
        return  # the server has moved the player since it sent this
    shown |= report
    options = {option: report[option] for option in asdict(state.get().display)}
    moved = state.get().changed("display", **options)
    if section:
        moved = moved.changed(section, step=report["stepsDone"], page=report["page"])
    state.put(moved, by_player=True)

    # A pick is given as ids, which mean something else once the text has changed.
    run, setup = _sent()[key].replay if key in _sent() else None, moved.training
    if isinstance(run, AnyRun) and run.name == report["name"] and trained.has_same_ids(setup):
        if "pick" in report:
            picked = setup.with_pick(run, report["step"], *report["pick"])
            state.put(replace(moved, training=picked))
        elif "undo" in report:
            state.put(replace(moved, training=setup.without_last_pick()))
