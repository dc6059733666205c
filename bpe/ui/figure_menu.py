"""Saving what a page draws: the Figure menu, and the button in Share that saves the player."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bpe import limits
from bpe.display import figures, player, web
from bpe.display.figures import Figure
from bpe.display.svg import drawings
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
    pictures.drawn.set(drawn := dict[str, Savable]())
    yield
    if drawn and (popover := place.popover("Figure", key="figure-menu", on_change="rerun")).open:
        with popover.container(width=520, gap="xsmall"), messages.explained():
            _contents(drawn)


def _playing() -> Playing | None:
    return next((one for one in pictures.drawn.get().values() if isinstance(one, Playing)), None)


def player_button() -> None:
    """Show a button that saves the page's player as HTML. Call it once the page has been drawn."""
    if not (shown := _playing()):
        return
    settings = {"step": shown.step, "phase": shown.phase, **asdict(state.get().display)}

    def write() -> str:
        request = {"step": shown.step, "page": shown.page, "steps": player.MOST_STEPS}
        window = player.window(shown.replay, request)
        return web.page(window, settings, player.left_out(window))

    components.download("Player as HTML", write, "bpe-player.html")


def _contents(drawn: dict[str, Savable]) -> None:
    st.caption("Save a picture from this page for a slide, a handout or an exam.")
    name, *others = drawn
    if (shown := _playing()) and shown.replay.total:
        others.insert(list(drawn.values()).index(shown), _RANGE)
    if others:
        key = f"figure-picture-{state.get().page}"
        name = st.selectbox("Picture", [name, *others], key=key, persist_state="session")
    match drawn.get(name):
        case Playing(replay, step, phase, page):
            series = drawings.steps(replay, range(step, step + 1), _style(phase), page, phase)
            [(done, figure)] = series.by_step.items()
            _preview(figure, f"bpe-step-{done:02}")
        case dict() as view:
            with st.container(horizontal=True, vertical_alignment="center"):
                style = _style()
                with_ids = view["kind"] == "tokens" and st.toggle(
                    "Ids", True, key="figure-ids", persist_state="session"
                )
            _preview(drawings.view(view, style, with_ids), f"bpe-{view['kind']}")
        case None if shown:
            _numbered_figures(shown)
        case trace if trace is not None:
            _table(trace)


def _style(phase: player.Phase = "choice") -> Style:
    """Draw the switches of the style, and return it. In a vote, the answer starts out hidden."""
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
        hidden = st.toggle(
            "Hide the answer", phase == "vote", key=f"figure-hidden-{phase == 'vote'}"
        )
    return replace(figures.style_of(name, hidden), mode=state.get().display.mode)


def _preview(figure: Figure, name: str) -> None:
    """Show a figure, with buttons that save it as SVG and as PNG."""
    pngs = st.session_state.get("figure-pngs", 0)
    with st.container(horizontal=True):
        components.download("Save as SVG", lambda: figure.svg, f"{name}.svg", "svg", type="primary")
        ask = partial(st.session_state.update, {"figure-pngs": pngs + 1})
        st.button("Save as PNG", on_click=ask, type="primary", icon=":material/download:")
    data = {"name": name, "svg": figure.svg, "title": figure.title, "pngs": pngs}
    components.mount("Preview", "figure", data)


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
    style, first = _style(shown.phase), shown.step if shown.step < total else 0
    steps = _span(0, total, first, min(first + _FIRST_RANGE, total))
    drawings.check_length(steps)
    components.download(
        f"{len(steps)} numbered SVG files, as a zip" if len(steps) > 1 else "1 SVG file, as a zip",
        lambda: drawings.steps(replay, steps, style, shown.page).zipped("bpe-step"),
        "bpe-steps.zip",
        type="primary",
    )
    st.caption("They all have one size, so that nothing jumps from one slide to the next.")


def _table(trace: AnyTrace) -> None:
    style, total = _style(), len(trace.steps)
    numbers = _span(1, total, 1, min(total, limits.FIGURE_LINES))
    figure = drawings.table(figures.steps_table(trace, numbers), style)
    with st.container(horizontal=True):
        for name, suffix in (("LaTeX", ".tex"), ("Markdown", ".md")):
            write = partial(figure.text, suffix)
            components.download(f"Save as {name}", write, f"bpe-merges{suffix}")
    _preview(figure, "bpe-merges")
