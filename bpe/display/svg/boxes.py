"""Lay out an SVG picture as boxes, which are put in rows and columns or on top of one another."""

import html
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, TypeVar

WIDTH = 928  # of a figure, inside its margins

T = TypeVar("T")
Align = Literal["start", "middle", "end"]
_SHARE = {"start": 0, "middle": 0.5, "end": 1}  # of the spare room that goes before a box


@dataclass(frozen=True)
class Box:
    """Some SVG elements, drawn from the top left corner of a box of this size."""

    width: float = 0
    height: float = 0
    svg: str = ""


Placed = tuple[float, float, Box]  # x, y and what goes there


def element(name: str, content: str = "", /, **attributes: str | float | None) -> str:
    """Write an element. `content` is markup, and attributes that are None are left out.

    >>> element("rect", stroke_width=1.504, fill=None)
    '<rect stroke-width="1.5"/>'
    """
    written = "".join(
        f' {key.strip("_").replace("_", "-")}="{_value(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    return f"<{name}{written}>{content}</{name}>" if content else f"<{name}{written}/>"


def _value(value: str | float) -> str:
    return html.escape(value) if isinstance(value, str) else f"{round(value, 1):g}"


def layers(placed: Iterable[Placed], width: float = 0, height: float = 0) -> Box:
    """Put boxes at given places, the last on top. The result is at least `width` by `height`."""
    parts = []
    for x, y, box in placed:
        width, height = max(width, x + box.width), max(height, y + box.height)
        if box.svg:
            moved = f'<g transform="translate({_value(x)} {_value(y)})">{box.svg}</g>'
            parts.append(moved if x or y else box.svg)
    return Box(width, height, "".join(parts))


def row(boxes: Sequence[Box], gap: float = 0, align: Align = "middle") -> Box:
    """Put boxes side by side."""
    height, x, placed = max((box.height for box in boxes), default=0), 0.0, []
    for box in boxes:
        placed.append((x, (height - box.height) * _SHARE[align], box))
        x += box.width + gap
    return layers(placed)


def column(boxes: Sequence[Box], gap: float = 0, align: Align = "start") -> Box:
    """Put boxes one under another. Those of no height take no gap."""
    width, y, placed = max((box.width for box in boxes), default=0), 0.0, []
    for box in boxes:
        placed.append(((width - box.width) * _SHARE[align], y, box))
        y += box.height + gap if box.height else 0
    return layers(place for place in placed if place[2].height)


def widened(box: Box, width: float, align: Align = "start") -> Box:
    """Put a box in a wider one."""
    return layers([(max(0, width - box.width) * _SHARE[align], 0, box)], width)


@lru_cache(maxsize=2000)
def rectangle(
    width: float, height: float, fill: str = "none", radius: float = 4, **stroke: str | float | None
) -> Box:
    """Draw a rectangle with round corners."""
    svg = element("rect", width=width, height=height, rx=radius, fill=fill, **stroke)
    return Box(width, height, svg)


def line(x1: float, y1: float, x2: float, y2: float, colour: str, thickness: float = 1) -> Placed:
    """Draw a straight line, ready for `layers`."""
    svg = element("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=colour, stroke_width=thickness)
    return 0, 0, Box(max(x1, x2), max(y1, y2), svg)


def wrapped(items: Iterable[T], width: float, size: Callable[[T], float]) -> list[list[T]]:
    """Share items out among lines that are at most `width` wide.

    >>> wrapped(["to", "be", "or", "not"], 4, len)
    [['to', 'be'], ['or'], ['not']]
    """
    lines, used = list[list[T]](), 0.0
    for item in items:
        if not lines or used + size(item) > width:
            lines.append([])
            used = 0
        lines[-1].append(item)
        used += size(item)
    return lines


def rows(boxes: Iterable[Box], width: float, gap: float, align: Align = "middle") -> list[Box]:
    """Put boxes side by side, in as many rows as they need."""
    lines = wrapped(boxes, width + gap, lambda box: box.width + gap)
    return [row(line, gap, align) for line in lines]


def document(picture: Box, title: str, margin: float = 16) -> str:
    """Write a whole SVG file, on white. `title` is what a screen reader says of it."""
    width, height = round(picture.width + 2 * margin), round(picture.height + 2 * margin)
    paper = rectangle(width, height, "#ffffff", radius=0)
    drawn = layers([(0, 0, paper), (margin, margin, picture)])
    return element(
        "svg",
        element("title", html.escape(title)) + drawn.svg,
        xmlns="http://www.w3.org/2000/svg",
        width=width,
        height=height,
        viewBox=f"0 0 {width} {height}",
        role="img",
    )
