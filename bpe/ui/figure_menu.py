"""Saving what a page draws: the Figure menu, and the button in Share that saves the player."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bpe import limits
from bpe.display import figures, merge_tables, player, web
from bpe.display.figures import Figure
from bpe.display.legend import Json
from bpe.display.svg.painter import Style
from bpe.engine.training.algorithms import AnyTrace
from bpe.ui.widgets import components, messages, pictures
from bpe.ui.widgets.pictures import Playing, Savable
from bpe.ui.workspace import state

_RANGE = "A range of steps"
_STYLES = {"colour": "Colour", "print": "Black and white"}
_FIRST_RANGE = 10  # steps, until the visitor chooses


@contextmanager
def around_page(place: DeltaGenerator) -> Iterator[None]:
    """Let the block draw a page, and then put the menu in `place` if it has anything to save."""
    with pictures.collected() as drawn:
        yield
        popover = place.popover("Figure", key="figure-menu", on_change="rerun") if drawn else None
        if popover and popover.open:
            with popover.container(width=520, gap="xsmall"), messages.explained():
                _contents(drawn)


def player_button() -> None:
    """Show a button that saves the page's player as HTML. Call it once the page has been drawn."""
    if not (shown := pictures.playing()):
        return

    def write() -> str:
        request = {"step": shown.step, "page": shown.page, "steps": player.MOST_STEPS}
        window = player.window(shown.replay, request)
        settings = {"step": shown.step, "phase": shown.phase, **asdict(state.get().display)}
        return web.page(window, settings, player.left_out(window))

    with st.container(width="content"):
        _saver("player-file", {"name": "bpe-player", "buttons": {"html": "Player as HTML"}}, write)


def _saver(key: str, data: Json, write: Callable[[], str]) -> None:
    """Show buttons that save a file, which is written only after the click.

    A click elsewhere makes a player report, so this run has drawn it as it stands on the screen.
    """
    asked = st.session_state.get(f"{key}-asked")
    answer = {"asked": asked, "file": write() if asked else None}

    def on_event(event: Json) -> None:
        st.session_state[f"{key}-asked"] = event["asked"]

    components.mount("Saver", key, data | answer, on_event)


def _contents(drawn: dict[str, Savable]) -> None:
    st.caption("Save a picture from this page for a slide, a handout or an exam.")
    name, *others = drawn
    if (shown := pictures.playing()) and shown.replay.total:
        others.insert(list(drawn.values()).index(shown), _RANGE)
    if others:
        key = f"figure-picture-{state.get().page}"
        name = st.selectbox("Picture", [name, *others], key=key, persist_state="session")
    match drawn.get(name):
        case Playing(replay, step, phase, page):
            style = _style(phase == "vote")
            done = step + (phase == "result" and not style.hides_answer)
            _preview(figures.of_step(replay, step, style, page, phase), f"bpe-step-{done:02}")
        case dict() as view:
            with st.container(horizontal=True, vertical_alignment="center"):
                style = _style()
                with_ids = view["kind"] == "tokens" and st.toggle(
                    "Ids", True, key="figure-ids", persist_state="session"
                )
            _preview(figures.of_view(view, style, with_ids), f"bpe-{view['kind']}")
        case None if shown:
            _numbered_figures(shown)
        case trace if trace is not None:
            _table(trace)


def _style(is_hidden: bool = False) -> Style:
    """Draw the switches of the style, and return it. `is_hidden` says how the screen has it."""
    with st.container(horizontal=True, vertical_alignment="center", width="content"):
        name = st.segmented_control(
            "Style",
            _STYLES,
            default="colour",
            required=True,
            format_func=_STYLES.__getitem__,
            label_visibility="collapsed",
            key="figure-style",
            persist_state="session",
        )
        key = f"figure-hidden-{is_hidden}"
        hidden = st.toggle("Hide the answer", is_hidden, key=key)
    return replace(figures.style_of(name, hidden), mode=state.get().display.mode)


def _preview(figure: Figure, name: str) -> None:
    """Show a figure, with buttons that save it as SVG and as PNG."""
    buttons = {"svg": "Save as SVG", "png": "Save as PNG"}
    data = {"name": name, "buttons": buttons, "svg": figure.svg, "title": figure.title}
    _saver("figure", data, lambda: figure.svg)


def _span(lowest: int, highest: int, first: int, last: int) -> range:
    """Ask for the first and the last of some steps. They are taken in either order."""
    key = f"figure-span-{lowest}-{highest}"
    with st.container(horizontal=True):
        ends = [
            st.number_input(label, lowest, highest, usual, key=f"{key}-{label}")
            for label, usual in (("From step", first), ("To step", last))
        ]
    return range(min(ends), max(ends) + 1)


def _numbered_figures(shown: Playing) -> None:
    replay, total = shown.replay, shown.replay.total
    style, first = _style(shown.phase == "vote"), shown.step if shown.step < total else 0
    steps = _span(0, total, first, min(first + _FIRST_RANGE, total))
    figures.check_length(steps)
    st.download_button(
        f"{len(steps)} numbered SVG files, as a zip" if len(steps) > 1 else "1 SVG file, as a zip",
        lambda: figures.of_steps(replay, steps, style, shown.page).zipped("bpe-step"),
        "bpe-steps.zip",
        on_click="ignore",
        type="primary",
    )
    st.caption("They all have one size, so that nothing jumps from one slide to the next.")


def _table(trace: AnyTrace) -> None:
    style, total = _style(), len(trace.steps)
    numbers = _span(1, total, 1, min(total, limits.FIGURE_LINES))
    table = merge_tables.of_steps(trace, numbers)
    written = table.blanked() if style.hides_answer else table
    with st.container(horizontal=True):
        for name, suffix in (("LaTeX", ".tex"), ("Markdown", ".md")):
            write = partial(merge_tables.WRITERS[suffix], written)
            st.download_button(f"Save as {name}", write, f"bpe-merges{suffix}", on_click="ignore")
    _preview(figures.of_table(table, style), "bpe-merges")
