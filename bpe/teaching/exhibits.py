"""Exhibits: pure functions that yield their inputs, and then the views for those inputs' values.

An exhibit knows nothing of who draws it. `ui/learn_parts.py` draws its parts with Streamlit, and
`site/browser/parts.js` draws the same parts on the static site. All text here is plain text.

The values are a frozen dataclass, and each input names one of its fields.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from bpe import limits
from bpe.display.legend import Json
from bpe.display.player import Replay
from bpe.errors import BPEError

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Tone = Literal["plain", "note", "info", "success", "warning", "error"]
Page = Literal["learn", "train", "encode", "vocabulary", "compression", "compare", "practice"]

# Inputs


@dataclass(frozen=True)
class Box:
    """A box for text."""

    name: str
    label: str = "Text"
    rows: int = 1
    placeholder: str = "Type or paste any text"
    required: bool = True  # what follows it is left out while it is empty
    most: int = limits.LESSON_TEXT  # characters
    role: Literal["text", "answer", "code"] = "text"  # Enter checks an answer, and indents code


@dataclass(frozen=True)
class Menu:
    """A choice of one among several values, each with its title."""

    name: str
    label: str
    options: Mapping[str, str]


@dataclass(frozen=True)
class Switch:
    """A choice of on or off."""

    name: str
    label: str


@dataclass(frozen=True)
class Number:
    """A whole number. Like Button and Fold, only the site's own pages use it."""

    name: str
    label: str
    least: int
    most: int


Input = Box | Menu | Switch | Number


@dataclass(frozen=True)
class Button:
    """A button. Its action is the name of one of the values' methods, and the arguments."""

    label: str
    action: tuple[Any, ...]
    primary: bool = False


# Views


@dataclass(frozen=True)
class Say:
    """A sentence or a paragraph. Its tone decides its size and colour."""

    text: str
    tone: Tone = "plain"


@dataclass(frozen=True)
class Heading:
    """The title of what follows."""

    text: str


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


@dataclass(frozen=True)
class Player:
    """The player, open at a step."""

    replay: Replay
    step: int = 0
    undo_label: str | None = None  # unless this is None, steps can be picked by hand


@dataclass(frozen=True)
class Chart:
    """A Plotly chart, and its description for a screen reader."""

    figure: "Figure"
    alt: str


@dataclass(frozen=True)
class Link:
    """A link to a page that is set up in some way. Each host works out its own address for it."""

    text: str
    page: Page
    sections: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # of the workspace
    example: str = ""  # from the Train page's menu; the sections are set after it is loaded


@dataclass(frozen=True)
class Table:
    """A small table."""

    title: str  # for a screen reader
    columns: Sequence[str]
    rows: Sequence[Sequence[str | Link]]


@dataclass(frozen=True)
class Offer:
    """A note, beside which the host may offer to fetch the real vocabularies."""

    text: str


class Row:
    """Parts that stand side by side, where there is room."""

    def __init__(self, *parts: "Part") -> None:
        self.parts = parts


class Fold(Row):
    """Parts that are folded away under a title."""

    def __init__(self, title: str, *parts: "Part") -> None:
        super().__init__(*parts)
        self.title = title


View = Say | Heading | Figures | Picture | Player | Chart | Link | Table | Offer
Part = Input | Button | View | Row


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
            boxes = [box for box in flattened([part]) if isinstance(box, Box)]
            if any(box.required and not getattr(values, box.name).strip() for box in boxes):
                where = "the box" if len(boxes) == 1 else "each box"
                return [*parts, Say(f"Type something in {where}.", "note")]
    except BPEError as error:
        parts.append(Say(str(error), "error"))
    return parts


def flattened(parts: Iterable[Part]) -> Iterator[Part]:
    """Go through some parts in reading order, looking inside rows."""
    for part in parts:
        yield from flattened(part.parts) if isinstance(part, Row) else [part]


def check_inputs(part: Part, values: Any) -> None:
    """Raise an error if the value of any input in this part is out of bounds."""
    for one in flattened([part]):
        value: Any = getattr(values, one.name) if isinstance(one, Input) else None
        if isinstance(one, Number) and not one.least <= value <= one.most:
            raise BPEError(f"“{one.label}” must be from {one.least:,} to {one.most:,}.")
        if isinstance(one, Menu) and value not in one.options:
            raise BPEError(f"“{one.label}” has a value that is not offered here. Choose one.")
        if isinstance(one, Box) and len(value) > one.most:
            raise BPEError(
                f"“{one.label}” takes up to {one.most:,} characters, and this text has "
                f"{len(value):,}. Shorten it."
            )
