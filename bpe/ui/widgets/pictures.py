"""Players and views on a page, and the list of them that the Figure and Share menus save."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict, dataclass, field
from typing import NamedTuple

import streamlit as st

from bpe.display import player, training_replays
from bpe.display.encoded import Encoded
from bpe.display.encoding_replays import encoding_replay
from bpe.display.legend import Json, as_json
from bpe.display.player import Replay
from bpe.display.run import AnyRun
from bpe.engine.training.algorithms import AnyTrace
from bpe.ui import hosting
from bpe.ui.jobs import runner
from bpe.ui.widgets import components
from bpe.ui.workspace import state, train_actions

# The pictures that one run of a page has drawn, and that the Figure menu can therefore save.

_NAMES = {"tree": "Merge tree", "aligned": "Aligned tokenizers"}


class PlayerStep(NamedTuple):
    """The step at which a player stands, or with `as_range` several from that one on."""

    replay: Replay
    step: int
    page: int
    as_range: bool = False


class Merges(NamedTuple):
    """A run's steps as a table."""

    trace: AnyTrace


class Picture(NamedTuple):
    """A still picture from `bpe.display.views`."""

    data: Json


Offer = PlayerStep | Merges | Picture
_offers: ContextVar[dict[str, Offer]] = ContextVar("offers")


@contextmanager
def collected() -> Iterator[dict[str, Offer]]:
    """Gather what is offered within the block, each under the name that the menu gives it."""
    found: dict[str, Offer] = {}
    token = _offers.set(found)
    try:
        yield found
    finally:
        _offers.reset(token)


def _offer_player(replay: Replay, step: int, page: int) -> None:
    """Offer the step that a player shows, and a range of its steps."""
    _add("The player's step", PlayerStep(replay, step, page))
    if replay.total:
        _add("A range of steps", PlayerStep(replay, step, page, as_range=True))


def table(trace: AnyTrace) -> None:
    """Offer a run's steps as a table."""
    if trace.steps:
        _add("The steps as a table", Merges(trace))


def _offer_picture(data: Json, title: str) -> None:
    """Offer a tree, aligned tokenizers or a text. Tokens with no title are only a detail."""
    if name := title if data["kind"] == "tokens" else _NAMES.get(data["kind"]):
        _add(name, Picture(data))


def _add(name: str, offer: Offer) -> None:
    offers, numbered, number = _offers.get({}), name, 1
    while numbered in offers:
        number += 1
        numbered = f"{name} ({number})"
    offers[numbered] = offer


# The player on a page: which window of a replay it is sent, and what it reports back.


@dataclass
class _Position:
    """Where a player is, as far as the server knows."""

    replay_name: str = ""
    start: int = 0  # the step on which that replay opened
    step: int = 0
    page: int = 0
    glimpse: bool = False  # it has just been given a new replay, or has jumped


@dataclass
class _Content:
    """What a player shows. While this holds a run, the cache of results can still find it."""

    replay: Replay
    windows: dict[tuple[range, int], str] = field(default_factory=dict)  # by steps and page
    on_pick: Callable[[Json], None] | None = None  # given picks by hand, and their undoing
    undo_label: str = ""


@dataclass(frozen=True)
class _Drawn:
    """The player that a run of the page drew, which Share can save as a file."""

    key: str
    step: int
    page: int
    options: Json


@st.cache_resource(scope="session", show_spinner=False)
def _contents() -> dict[str, _Content]:
    """Hold each player's content. Unlike the session's state, this is freed when the tab closes."""
    return {}


def training(
    run: AnyRun,
    key: str = "player",
    section: str | None = None,
    step: int = 0,
    fold_menu: bool = False,
) -> int:
    """Replay a training run, and return the step on which the player has settled.

    With a `section`, the workspace holds the step, and pairs can be picked by hand. Without one
    the player is smaller, and starts at `step` whenever the run changes. `fold_menu` folds away
    the menu of display modes.
    """
    made_from = state.get().training

    def on_pick(event: Json) -> None:
        # A pick is given as ids, which mean something else once the text has changed.
        if event["owner"] != run.name or not made_from.has_same_ids(state.get().training):
            return
        if "pick" in event:
            state.put(train_actions.with_pick(state.get(), run, event["step"], *event["pick"]))
        elif "undo" in event:
            state.put(train_actions.without_last_pick(state.get(), run))

    content = _Content(training_replays.training_replay(run))
    if section:
        content.on_pick = on_pick
        content.undo_label = made_from.undo_label(run)
    settled = _show(key, content, section, step, fold_menu)
    table(run.trace)
    return settled


def encoding(
    encoded: Encoded, key: str = "replay", section: str | None = None, fold_menu: bool = False
) -> int:
    """Replay an encoding, as `training` does a run. A new text or tokenizer starts at step 0."""
    last = _position(key)
    replaced = last.replay_name not in ("", encoded.name)
    if section and replaced and last.step == state.value(section, "step"):  # else a link set it
        state.change(section, step=0, page=0)
    replay = runner.remember(encoding_replay, encoded, memory=5000 + 300 * encoded.size)
    return _show(key, _Content(replay), section, 0, fold_menu)


def take_last_shown() -> Callable[[], Json] | None:
    """Return a function that makes the data to export the player last drawn, if there was one."""
    drawn: _Drawn | None = st.session_state.pop("last_player", None)
    if drawn is None or drawn.key not in _contents():
        return None
    replay = _contents()[drawn.key].replay
    steps = player.steps_around(drawn.step, replay.total, size=player.EXPORTED_STEPS)
    data = {"step": drawn.step, "seek": "", "options": drawn.options}
    return lambda: data | {"window": as_json(player.build(replay, steps, drawn.page))}


def _position(key: str) -> _Position:
    position: _Position = st.session_state.setdefault(f"{key}-position", _Position())
    return position


def _window(key: str, content: _Content, shown: range, page: int) -> str:
    """Return a window as JSON, building it only if it is not the one that was last sent."""
    before = _contents().get(key)
    if before and before.replay.name == content.replay.name:
        content.windows |= before.windows
    built = content.windows.get((shown, page)) or as_json(player.build(content.replay, shown, page))
    content.windows = {(shown, page): built}
    _contents()[key] = content
    return built


def _show(key: str, content: _Content, section: str | None, start: int, fold_menu: bool) -> int:
    name, total, position = content.replay.name, content.replay.total, _position(key)
    if (position.replay_name, position.start) != (name, start):
        position.replay_name, position.start, position.step, position.page = name, start, start, 0
        position.glimpse = hosting.is_shared()  # most new texts are typed over, not stepped through
    if section:
        position.step, position.page = state.value(section, "step"), state.value(section, "page")
        if position.step > total:
            position.step = total
            state.put(state.get().changed(section, step=total), by_player=True)
    seek = state.seek() if section else f"{state.seek()}{name}{start}"
    step, options = min(position.step, total), asdict(state.get().display)
    shown = player.steps_around(step, total, position.glimpse)

    def on_event(event: Json) -> None:
        if event["seek"] != seek or not seek.startswith(state.seek()):
            return  # the server has moved the player since it sent this
        position.step, position.page = event["step"], event.get("page", position.page)
        position.glimpse = player.is_jump(position.step, shown, total)
        updated = state.get().changed("display", **{option: event[option] for option in options})
        if section:
            updated = updated.changed(section, step=position.step, page=position.page)
        state.put(updated, by_player=True)
        if (current := _contents().get(key)) and current.on_pick:
            current.on_pick(event)

    st.session_state["last_player"] = _Drawn(key, step, position.page, options)
    data = {
        "window": _window(key, content, shown, position.page),
        "owner": name,
        "step": step,
        "seek": seek,
        "options": options,
        "glimpse": shown != player.steps_around(step, total),
        "editable": content.on_pick is not None,
        "undoLabel": content.undo_label,
        "compact": content.on_pick is None,
        "foldMenu": fold_menu,
    }
    _offer_player(content.replay, step, position.page)
    components.mount("Player", key, data, on_event)
    return step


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
        if "mode" in event:
            state.change("display", mode=event["mode"])
        elif "page" in event and on_page:
            on_page(event["page"])
        elif "selected" in event and on_select:
            on_select(event["id"], (event["selected"]["first"], event["selected"]["last"]))

    places = {"first": selected[0], "last": selected[1]} if selected else None
    options = {"title": title, "ids": ids, "selected": places}
    shown = {"picture": as_json(picture), "mode": state.get().display.mode, **options}
    _offer_picture(picture, title)
    components.mount("View", key, shown | {"selectable": on_select is not None}, on_event)
