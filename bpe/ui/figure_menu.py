"""The Figure menu: choose one of the page's pictures and a style, see it, and save it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bpe import limits
from bpe.display import figures, merge_tables
from bpe.display.figures import Figure
from bpe.display.svg.painter import Style
from bpe.ui.widgets import components, messages, pictures
from bpe.ui.widgets.pictures import Merges, Offer, Picture, PlayerStep
from bpe.ui.workspace import state

_STYLES = {"colour": "Colour", "print": "Black and white"}
_FIRST_RANGE = 10  # steps, until the visitor chooses


@contextmanager
def around_page(place: DeltaGenerator) -> Iterator[None]:
    """Let the block draw a page, and then put the menu in `place` if it has anything to save."""
    with pictures.collected() as offered:
        yield
    if not offered:
        return
    popover = place.popover("Figure", key="figure-menu", on_change="rerun")
    if popover.open:
        with popover.container(width=520, gap="xsmall"), messages.explained():
            _contents(offered)


def _contents(offered: dict[str, Offer]) -> None:
    st.caption("Save a picture from this page for a slide, a handout or an exam.")
    name = next(iter(offered))
    if len(offered) > 1:
        key = f"figure-picture-{state.get().page}"
        name = st.selectbox("Picture", offered, key=key, persist_state="session")
    match offer := offered[name]:
        case Picture(data):
            with st.container(horizontal=True, vertical_alignment="center"):
                style = _style()
                with_ids = data["kind"] == "tokens" and st.toggle(
                    "Ids", True, key="figure-ids", persist_state="session"
                )
            _preview(figures.of_view(data, style, with_ids), f"bpe-{data['kind']}")
        case PlayerStep(replay, step, page, as_range=False):
            _preview(figures.of_step(replay, step, _style(), page), f"bpe-step-{step:02}")
        case PlayerStep():
            _numbered_figures(offer)
        case Merges():
            _table(offer)


def _style() -> Style:
    """Draw the switches of the style, and return it. Tokens are written as on the page."""
    display = state.get().display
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
        key = f"figure-hidden-{display.predict}"  # so that it starts hidden while Predict is on
        hidden = st.toggle("Hide the answer", display.predict, key=key, persist_state="session")
    return replace(figures.style_of(name, hidden), mode=display.mode)


def _preview(figure: Figure, name: str) -> None:
    """Show a figure, with buttons that save it as SVG and as PNG."""
    components.mount("Saver", "figure", {"svg": figure.svg, "title": figure.title, "name": name})


def _span(lowest: int, highest: int, first: int, last: int) -> range:
    """Ask for the first and the last of some steps. They are taken in either order."""
    key = f"figure-span-{lowest}-{highest}"
    with st.container(horizontal=True):
        ends = [
            st.number_input(label, lowest, highest, usual, key=f"{key}-{label}")
            for label, usual in (("From step", first), ("To step", last))
        ]
    return range(min(ends), max(ends) + 1)


def _numbered_figures(offer: PlayerStep) -> None:
    replay, total = offer.replay, offer.replay.total
    style, first = _style(), offer.step if offer.step < total else 0
    steps = _span(0, total, first, min(first + _FIRST_RANGE, total))
    figures.check_length(steps)
    st.download_button(
        f"{len(steps)} numbered SVG files, as a zip" if len(steps) > 1 else "1 SVG file, as a zip",
        lambda: figures.of_steps(replay, steps, style, offer.page).zipped("bpe-step"),
        "bpe-steps.zip",
        on_click="ignore",
        type="primary",
    )
    st.caption("They all have one size, so that nothing jumps from one slide to the next.")


def _table(offer: Merges) -> None:
    style, total = _style(), len(offer.trace.steps)
    numbers = _span(1, total, 1, min(total, limits.FIGURE_LINES))
    table = merge_tables.of_steps(offer.trace, numbers)
    written = table.blanked() if style.hides_answer else table
    with st.container(horizontal=True):
        st.download_button(
            "Save as LaTeX",
            lambda: merge_tables.latex(written),
            "bpe-merges.tex",
            on_click="ignore",
        )
        st.download_button(
            "Save as Markdown",
            lambda: merge_tables.markdown(written),
            "bpe-merges.md",
            on_click="ignore",
        )
    _preview(figures.of_table(table, style), "bpe-merges")
