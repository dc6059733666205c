"""Exhibits: pure functions that yield their inputs, and then the views for those inputs' values.

An exhibit knows nothing of who draws it. `ui/exhibit_parts.py` draws its parts with Streamlit, and
`site/browser/parts.js` draws the same parts on the static site, both styled by `exhibits.css`.
All text here is plain text.

The values are a frozen dataclass, and each input names one of its fields.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from bpe import limits
from bpe.display.legend import Json
from bpe.display.player import Replay
from bpe.errors import BPEError

Tone = Literal["plain", "note", "info", "success", "warning", "error"]
Page = Literal["learn", "train", "encode", "vocabulary", "compression", "compare", "practice"]
STYLE = Path(__file__).with_suffix(".css")

# Inputs


@dataclass(frozen=True)
class Input:
    """What every input has."""

    name: str
    label: str
    hint: str = field(default="", kw_only=True)  # a line under it, which explains it


@dataclass(frozen=True)
class Box(Input):
    """A box for text."""

    label: str = "Text"
    rows: int = 1
    placeholder: str = "Type or paste any text"
    required: bool = True  # what follows it is left out while it is empty
    most: int = limits.LESSON_TEXT  # characters
    role: Literal["text", "answer", "code"] = "text"  # Enter checks an answer, and indents code


@dataclass(frozen=True)
class Menu(Input):
    """A choice of one among several values, each with its title."""

    options: Mapping[str, str]
    drop: bool = False  # it drops down, in place of showing a button for each value


class Switch(Input):
    """A choice of on or off."""


@dataclass(frozen=True)
class Number(Input):
    """A whole number."""

    least: int
    most: int


@dataclass(frozen=True)
class Button:
    """A button. Its action is the name of what it does, and then the arguments for that."""

    label: str
    action: tuple[Any, ...]
    primary: bool = False


# Views


@dataclass(frozen=True)
class Say:
    """A sentence or a paragraph. Its tone decides its size and colour."""

    text: str
    tone: Tone = "plain"
    title: str = ""  # a line in bold above it


class Offer(Say):
    """A note, beside which the host may offer to fetch the real vocabularies."""


@dataclass(frozen=True)
class Figures:
    """A row such as "12 tokens, 3.50 bytes per token", given as each label's value."""

    values: Mapping[str, str]


@dataclass(frozen=True)
class Picture:
    """A still picture from `bpe.display.views`. `ids` adds a pane of ids beside the tokens."""

    picture: Json
    title: str = ""
    ids: str | None = None
    selected: tuple[int, ...] | None = None  # the first and last token, where some can be selected
    small: bool = False  # a few tokens, whose title is only a caption


@dataclass(frozen=True)
class Player:
    """The player, open at a step."""

    replay: Replay
    step: int = 0
    undo_label: str | None = None  # unless this is None, steps can be picked by hand


@dataclass(frozen=True)
class Chart:
    """A Plotly figure, and its description for a screen reader."""

    figure: Any
    alt: str


@dataclass(frozen=True, eq=False)
class Link:
    """A link to a page that is set up in some way. Each host works out its own address for it."""

    text: str
    page: Page
    sections: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # of the workspace
    example: str = ""  # from the Train page's menu; the sections are set after it is loaded


@dataclass(frozen=True)
class Table:
    """A small table."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | Link]]
    headed: bool = False  # the title stands above it, and is not only for screen readers


class Row:
    """Parts that stand side by side, where there is room. A `fold` hides them under that title."""

    def __init__(self, *parts: "Part", fold: str = "") -> None:
        self.parts, self.fold = parts, fold


Part = Input | Button | Say | Figures | Picture | Player | Chart | Link | Table | Row


def verdict(is_right: bool, reason: str) -> Say:
    """Tell a student whether their answer is right, and why."""
    return (
        Say(f"Right. {reason}", "success") if is_right else Say(f"Not quite. {reason}", "warning")
    )


def gathered(exhibit: Iterable[Part], values: Any) -> list[Part]:
    """Run an exhibit, and list all that is to be drawn.

    Each input is checked as it is yielded, so the code after it never meets a bad value. Bad input
    ends the list with a message, below its box.
    """
    parts: list[Part] = []
    try:
        for part in exhibit:
            parts.append(part)
            check_inputs(part, values)
            boxes = [box for box in inputs_in([part]) if isinstance(box, Box) and box.required]
            if any(not getattr(values, box.name).strip() for box in boxes):
                where = "the box" if len(boxes) == 1 else "each box"
                return [*parts, Say(f"Type something in {where}.", "note")]
    except BPEError as error:
        parts.append(Say(str(error), "error"))
    return parts


def inputs_in(parts: Iterable[Part]) -> Iterator[Input]:
    """Find the inputs among some parts, looking inside rows."""
    for part in parts:
        if isinstance(part, Row):
            yield from inputs_in(part.parts)
        elif isinstance(part, Input):
            yield part


def check_inputs(part: Part, values: Any) -> None:
    """Raise an error if the value of any input in this part is out of bounds."""
    for one in inputs_in([part]):
        value = getattr(values, one.name)
        if isinstance(one, Number) and not one.least <= value <= one.most:
            raise BPEError(f"“{one.label}” must be from {one.least:,} to {one.most:,}.")
        if isinstance(one, Menu) and value not in one.options:
            raise BPEError(f"“{one.label}” has a value that is not offered here. Choose one.")
        if isinstance(one, Box) and len(value) > one.most:
            raise BPEError(
                f"“{one.label}” takes up to {one.most:,} characters, and this text has "
                f"{len(value):,}. Shorten it."
            )
