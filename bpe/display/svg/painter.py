"""Draw one token. It is to a figure what browser/painter.js is to a page."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import Literal, NamedTuple

from bpe.display import labels, web
from bpe.display.labels import Mode
from bpe.display.legend import Json
from bpe.display.stretch import MARKER, letters_of
from bpe.display.svg import boxes
from bpe.display.svg.boxes import Box

_GREY = "#8a8f9c"


@dataclass(frozen=True)
class Style:
    """The colours of a figure, how it writes tokens, and whether it gives its answer away."""

    ink: str
    soft: str  # for titles and ids
    accent: str  # for outlines and the chosen bar
    wash: str  # behind the sentence, and behind columns that differ
    bar: str
    coloured: bool
    hides_answer: bool = False  # for an exam: draw the question, and leave room to answer it
    mode: Mode = "symbols"  # how tokens are written

    def token(self, look: int | str) -> tuple[str, str]:
        """Return the fill and the border of a token, from its `look` in the legend."""
        if not self.coloured:
            return "#e4e4e4" if isinstance(look, int) else "#ffffff", "#555555"
        hue = self.accent if look == "special" else _hues().get(str(look), _GREY)
        strength = 0.4 if isinstance(look, int) else 0 if look == "dropped" else 0.1
        return tint(hue, strength), tint(hue, 0.6)

    def bar_of(self, colour: int, is_chosen: bool) -> str:
        """Return the fill of a candidate's bar: the colour of the token that it spells."""
        if not self.coloured:
            return self.accent if is_chosen else self.bar
        return tint(_hues()[str(colour)], 1 if is_chosen else 0.45)


STYLES = {
    "colour": Style("#1f2433", "#505460", "#4338ca", "#eeedfa", "#c9cace", coloured=True),
    "print": Style("#000000", "#333333", "#000000", "#f2f2f2", "#bbbbbb", coloured=False),
}


@cache
def tint(colour: str, strength: float) -> str:
    """Mix a colour with white.

    >>> tint("#0000ff", 0.2)
    '#ccccff'
    """
    return "#" + bytes(round(255 - strength * (255 - v)) for v in bytes.fromhex(colour[1:])).hex()


@cache
def _hues() -> dict[str, str]:
    """Read each look's hue from the app's style sheet, so that tokens keep their colours."""
    return dict(re.findall(r"\.look-([\w-]+) \{\s*--hue: (#\w{6})", web.read("tokens.css")))


_PADDING = 0.2  # inside a token, in ems
_MOST_ACCENTS = 2  # on one letter; a taller pile would leave its box
_STACKING = 200  # marks of this combining class or more pile up
_DASHES = {"unknown": "5 3", "fallback": "5 3", "dropped": "1.5 3"}


class Sign(NamedTuple):
    """One thing that a token shows: letters, a stand-in, a marker or escape, or a byte."""

    kind: Literal["letters", "stand-in", "look-alike", "marker", "byte"]
    text: str
    cell: int = 0


class Tile(NamedTuple):
    """Where a byte of a divided character is drawn, within its token."""

    cell: int
    left: float
    right: float


class Painted(NamedTuple):
    """A drawn token, with what a line of text must know to place it."""

    box: Box
    direction: str  # "ltr", "rtl", or "" if it follows its neighbours
    tiles: list[Tile]


class ByteCells(NamedTuple):
    """A text with a cell for each byte, as in a stretch."""

    bytes: Sequence[int]
    letters: Sequence[str]  # the character that starts at each cell, or ""

    @classmethod
    def of(cls, text: str, ends_word: bool = False) -> "ByteCells":
        """Spell a text in cells. U+DC80 to U+DCFF stand for bytes of no character."""
        values, letters = list(text.encode(errors="surrogateescape")), letters_of(text)
        return cls(values + [MARKER] * ends_word, letters + [""] * ends_word)

    def owner(self, cell: int) -> int | None:
        """Find the first cell of the character that a cell is part of, if there is one."""
        for start in range(cell, max(-1, cell - 4), -1):
            if self.letters[start]:
                return start if start + len(self.letters[start].encode()) > cell else None
        return None

    def text(self, span: range) -> str:
        """Return the characters that some cells hold, in whole or in part."""
        owners = dict.fromkeys(map(self.owner, span))
        return "".join(self.letters[cell] for cell in owners if cell is not None)


@dataclass(frozen=True)
class Painter:
    """Draws the tokens of one legend, in one style and at one size of type."""

    legend: Json
    style: Style
    size: float = 20

    @property
    def height(self) -> float:
        """The height of every token."""
        return boxes.LINE * self.size

    @property
    def is_readable(self) -> bool:
        """Whether tokens are written as text, and not as bytes or ids."""
        return self.style.mode in ("symbols", "escapes")

    def entry(self, id: int) -> Json:
        """Look up a token in the legend."""
        entry: Json = self.legend["tokens"].get(id, {"text": "", "look": "dropped"})
        return entry

    def chip(self, id: int, room: float = 320) -> Box:
        """Draw a token outside any text: in a sentence, a bar, a table or a tree."""
        entry = self.entry(id)
        clipped = entry.get("clipped", False)
        cells = ByteCells.of(entry["text"], entry.get("endsWord", False) and not clipped)
        return self.token(id, cells, range(len(cells.bytes)), room, clipped=clipped).box

    def token(
        self,
        id: int,
        cells: ByteCells,
        span: range,
        room: float,
        least: float = 0,
        clipped: bool = False,
    ) -> Painted:
        """Draw the token that covers some cells, from `least` to `room` wide."""
        padding, look = _PADDING * self.size, self.entry(id)["look"]
        fitting = span[: int(room)]  # no cell is narrower than a pixel
        signs = self._signs_of_token(id, cells, fitting)
        text = cells.text(fitting) if self.is_readable else ""
        inner = self._spell(signs, text, room - 2 * padding, clipped or len(span) > room)
        width = max(inner.box.width + 2 * padding, least, self.size)
        is_new = "isNew" in self.entry(id)
        fill, border = self.style.token(look)
        frame = boxes.rectangle(
            width,
            self.height,
            fill,
            stroke=self.style.ink if is_new else border,
            stroke_width=2.5 if look == "special" or is_new else None,
            stroke_dasharray=_DASHES.get(look),
        )
        x = (width - inner.box.width) / 2
        drawn = boxes.layers([(0, 0, frame), (x, 0, inner.box)])
        box = Box(width, self.height, boxes.element("g", drawn.svg, data_token=str(id)))
        tiles = [Tile(cell, x + left, x + right) for cell, left, right in inner.tiles]
        return Painted(box, inner.direction, tiles)

    def _signs_of_token(self, id: int, cells: ByteCells, span: range) -> list[Sign]:
        entry, mode = self.entry(id), self.style.mode
        if mode == "ids" and id >= 0:
            return [Sign("letters", str(id))]
        signs = (
            [Sign("marker", labels.label(self.legend["prefix"]))]
            if entry.get("continuesWord")
            else []
        )
        if entry["look"] == "fallback" and self.is_readable:
            return [*signs, Sign("byte", f"<0x{cells.bytes[span.start]:02X}>", span.start)]
        if self.is_readable or id < 0:
            return [*signs, *_signs(cells, span, self.legend, mode == "escapes")]
        for value in cells.bytes[span.start : span.stop]:
            if value == MARKER:
                signs.append(_marker(self.legend))
            elif mode == "hex":
                signs.append(Sign("byte", f"{value:02X}"))
            else:
                signs.append(Sign("letters", self.legend["gpt2"][value]))
        return signs

    def word(self, text: str, room: float = 320) -> Box:
        """Draw some of the user's text, with its hidden characters shown and no frame."""
        cells = ByteCells.of(text)
        signs = list(_signs(cells, range(len(cells.bytes)), self.legend))
        return self._spell(signs, text, room).box

    def _spell(self, signs: list[Sign], text: str, room: float, clipped: bool = False) -> Painted:
        """Draw the signs for a text side by side. What `room` cannot hold becomes "…"."""
        direction = next(filter(None, map(labels.direction, text)), "")
        while True:
            runs = _runs([*signs, Sign("stand-in", "…")] if clipped else signs)
            drawn = [(sign, self._sign(sign, direction)) for sign in runs]
            needed = sum(box.width for _, box in drawn)
            if needed <= room or not signs:
                break
            signs, clipped = signs[: min(len(signs) - 1, int(len(signs) * room / needed))], True
        x, placed, tiles = 0.0, [], []
        for sign, box in reversed(drawn) if direction == "rtl" else drawn:
            placed.append((x, (self.height - box.height) / 2, box))
            if sign.kind == "byte" and self.is_readable:
                tiles.append(Tile(sign.cell, x, x + box.width))
            x += box.width
        return Painted(boxes.layers(placed, 0, self.height), labels.direction_of(text), tiles)

    def _sign(self, sign: Sign, direction: str) -> Box:
        size, ink, tinted, text = self.size, self.style.ink, self.style.accent, sign.text
        if sign.kind == "letters":
            return boxes.token_text(
                text, size, ink, direction="rtl" if direction == "rtl" else None
            )
        if sign.kind == "look-alike":
            return boxes.token_text(
                text, size, ink, font_weight="bold", text_decoration="underline"
            )
        if sign.kind == "marker":
            return boxes.token_text(text, size, tinted)
        if sign.kind == "byte":
            digits = boxes.token_text(text, 0.72 * size, ink)
            return boxes.widened(digits, digits.width + 3, "middle")
        if len(text) == 1:
            return boxes.token_text(text, size, tinted)
        name = boxes.token_text(text, 0.65 * size, tinted)
        width = name.width + 4
        frame = boxes.rectangle(width, name.height, stroke=tinted, stroke_dasharray="2 2")
        return boxes.layers([(1, 0, frame), (3, 0, name)], width + 2)


def _signs(cells: ByteCells, span: range, legend: Json, escapes: bool = False) -> Iterator[Sign]:
    """Say what to show for each character or stray byte of some cells."""
    cell = span.start
    accents: int | None = None  # on the latest letter, or None if a mark would have none to sit on
    while cell < span.stop:
        value, letter = cells.bytes[cell], cells.letters[cell]
        size = len(letter.encode())
        if value == MARKER:
            sign, size = _marker(legend), 1
        elif not letter or cell + size > span.stop:
            sign, size = Sign("byte", f"{value:02X}", cell), 1
        elif escapes and (escape := labels.escape(letter)):
            sign = Sign("marker", escape)
        elif shown := legend["glyphs"].get(letter, {}).get("standIn") or labels.stand_in(letter):
            sign = Sign("stand-in", shown)
        elif letter in labels.LOOK_ALIKES:
            sign = Sign("look-alike", letter)
        else:
            sign = Sign("letters", letter)
        if sign.kind != "letters":
            accents = None
        elif not unicodedata.category(letter).startswith("M"):
            accents = 0
        else:
            stacks = unicodedata.combining(letter) >= _STACKING
            if accents is None or accents + stacks > _MOST_ACCENTS:
                sign, accents = Sign("letters", f"◌{letter}"), 0
            accents += stacks
        yield sign
        cell += size


def _marker(legend: Json) -> Sign:
    """Write the end-of-word marker. Where there is none, its cell stands for a token of no text."""
    return Sign("marker", labels.label(legend["marker"] or "∅"))


def _runs(signs: list[Sign]) -> list[Sign]:
    """Join neighbouring letters of one script, so that Arabic connects and words can be found."""
    runs: list[Sign] = []
    for are_letters, group in groupby(signs, lambda sign: sign.kind == "letters"):
        if not are_letters:
            runs += group
            continue
        letters = boxes.letters("".join(sign.text for sign in group))
        runs += [Sign("letters", "".join(same)) for _, same in groupby(letters, boxes.script)]
    return runs
