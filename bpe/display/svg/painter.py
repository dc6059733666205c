"""Draw tokens, and lines of them. It is to a figure what painter.js and text.js are to a page."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby, pairwise
from typing import NamedTuple

import regex

from bpe.display import labels, web
from bpe.display.legend import Json
from bpe.display.stretch import MARKER, OPEN
from bpe.display.svg import boxes
from bpe.display.svg.boxes import END, MIDDLE, Box, Placed
from bpe.engine.pipeline.text import bytes_of, text_of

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
    mode: labels.Mode = "symbols"  # how tokens are written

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


class Cell(NamedTuple):
    """One byte of a text, or MARKER, with the character that it is part of."""

    byte: int
    letter: str  # empty if it is part of none
    place: int  # of that character in the text


def cells_of(values: Sequence[int]) -> list[Cell]:
    """Find the character of each byte.

    >>> [tuple(cell) for cell in cells_of(b"a\\xc3\\xa9\\xff")]
    [(97, 'a', 0), (195, 'é', 1), (169, 'é', 1), (255, '', 2)]
    """
    text = text_of(bytes(0xFF if value == MARKER else value for value in values))
    owners = [("" if labels.is_byte(c) else c, n) for n, c in enumerate(text) for _ in bytes_of(c)]
    return [Cell(value, *owner) for value, owner in zip(values, owners, strict=True)]


class Token(NamedTuple):
    """A token to draw."""

    id: int
    cells: Sequence[Cell]
    clipped: bool = False  # it has more cells than these
    chunk: int = 0  # the number of its chunk
    outline: int | None = None  # tokens that share a number are outlined together


def tokens_at(stretch: Json, step: int = 0, outlined: int | None = None) -> list[Token]:
    """Cut a stretch at the gaps that are open after `step` steps.

    The tokens that step number `outlined` joins or cuts anew are marked, before it or after it.
    """
    gaps, ids, recut_cells = list(stretch["gaps"]), list(stretch["ids"]), set[int]()
    for recut in stretch["recuts"]:
        start, end = recut["start"], recut["end"]
        if recut["step"] <= step:
            gaps[start:end], ids[start] = [OPEN] + [0] * (end - start - 1), recut["id"]
        if recut["step"] == outlined:
            recut_cells.update(range(start, end))
    chunk_at = {cell: number for number, cell in enumerate(stretch["chunks"])}

    # The gaps that lie inside an outline, each by the cell after it.
    bridged = {cell for cell, gap in enumerate(gaps) if gap == outlined}
    bridged |= {cell for cell in recut_cells if cell - 1 in recut_cells and cell not in chunk_at}
    starts = [cell for cell, gap in enumerate(gaps) if not cell or gap == OPEN or gap > step]
    cells, tokens, chunk = cells_of(stretch["bytes"]), list[Token](), 0
    for start, end in pairwise([*starts, len(gaps)]):
        beyond = stretch["growsLeft"] * (start == 0) + stretch["growsRight"] * (end == len(gaps))
        # The last merge inside a token is the one that made it.
        latest = max([0, *gaps[start + 1 : end], *(grown for grown in beyond if grown <= step)])
        chunk, outline = chunk_at.get(start, chunk), None
        if tokens and start in bridged:
            outline = tokens[-1].outline
        elif end in bridged or start in recut_cells or latest == outlined:
            outline = start
        id = stretch["made"][latest] if latest else ids[start]
        tokens.append(Token(id, cells[start:end], start in stretch["clipped"], chunk, outline))
    return tokens


Sign = str | Box  # a character that is written as it is, or the drawing that stands for one
OUTLINED = "outlined"  # marks a box with an outline. A byte is marked with its cell
_READABLE = ("symbols", "escapes")  # the modes that write tokens as text
_PADDING = 0.2  # inside a token, in ems
_OUTLINE = 3  # how far an outline stands from its tokens
_TOKEN_GAP = 2
_CHUNK_GAP = 10
_WORDS_LISTED = 7  # in a table of no more words than this, each has its own line
_DASHES = {"unknown": "5 3", "fallback": "5 3", "dropped": "1.5 3"}
# Where a mark needs a ◌ to sit on: with no letter before it, or on a pile that would leave its box.
_ACCENT = r"(?:\p{M}*?[\p{ccc=Above}\p{ccc=Below}])"
_SEAT = regex.compile(rf"^(?=\p{{M}})|{_ACCENT}{{2}}(?={_ACCENT})")


@dataclass(frozen=True)
class Painter:
    """Draws the tokens of one legend, in one style and at one size of type."""

    legend: Json
    style: Style
    size: float = 20
    with_ids: bool = False  # under the tokens

    @property
    def height(self) -> float:
        """The height of every token."""
        return boxes.LINE * self.size

    def entry(self, id: int) -> Json:
        """Look up a token in the legend."""
        entry: Json = self.legend["tokens"].get(id, {"text": "", "look": "dropped"})
        return entry

    def _direction(self, tokens: Iterable[Token]) -> str:
        """Give the direction of some tokens' text. Bytes and ids always run from left to right."""
        letters = (cell.letter for token in tokens for cell in token.cells)
        return labels.direction_of("".join(letters)) if self.style.mode in _READABLE else ""

    def lines(self, tokens: list[Token], width: float, counts: Sequence[int] = ()) -> Iterator[Box]:
        """Yield the lines of a text, or with `counts` of a table of words, as they are needed."""
        if counts:
            room = width if len(counts) > _WORDS_LISTED else 0
            words = self._chunks(tokens, width, counts)
            yield from map(self._captioned, boxes.rows(words, room, 3 * _CHUNK_GAP))
            return
        ends = [n for n, token in enumerate(tokens, 1) if token.cells[-1].byte == ord("\n")]
        for paragraph in (tokens[start:end] for start, end in pairwise([0, *ends, len(tokens)])):
            flow, chunks = self._direction(paragraph), self._chunks(paragraph, width, counts)
            for line in map(self._captioned, boxes.rows(chunks, width, _CHUNK_GAP, flow)):
                yield boxes.widened(line, width, END) if flow == "rtl" else line

    def block(self, tokens: list[Token], width: float) -> Box:
        """Draw a few tokens as one box, which is no wider than they need."""
        return boxes.column(map(self._captioned, self._chunk(tokens, width)))

    def _chunks(self, tokens: list[Token], width: float, counts: Sequence[int]) -> Iterator[Box]:
        """Draw each chunk with its count beside it, or else underlined."""
        y, style = self.height + 2 * _OUTLINE, self.style
        for n, chunk in groupby(tokens, lambda token: token.chunk):
            times = f" × {counts[n]:,}" if counts else ""
            count = boxes.prose(times, 0.85 * self.size, style.soft)
            for row in self._chunk(list(chunk), width - count.width - 4):
                underline = boxes.line(0, y, row.width, y, style.bar, 1.5)
                yield (
                    boxes.row([row, count], 4) if counts else boxes.layers([(0, 0, row), underline])
                )

    def _chunk(self, tokens: Sequence[Token], width: float) -> Iterator[Box]:
        """Draw a chunk in rows. Tokens that share an outline or a character stay together."""
        flow, room = self._direction(tokens), width - 2 * _OUTLINE
        groups = groupby(tokens, lambda t: (t.outline, t.outline is None and t.cells[0].place))
        drawn = (
            row if outline is None else self._outlined(row)
            for (outline, _), group in groups
            for row in boxes.rows((self.token(one, room) for one in group), room, _TOKEN_GAP, flow)
        )
        return boxes.rows(drawn, width, _TOKEN_GAP, flow)

    def _outlined(self, row: Box) -> Box:
        width, height = row.width + 2 * _OUTLINE, self.height + 2 * _OUTLINE
        stroke = {"stroke": self.style.accent, "stroke_width": 2.5, "class_": "outline"}
        outline = boxes.rectangle(width, height, rx=6, **stroke)
        drawn = boxes.layers([(_OUTLINE + 2, 0, row), (2, -_OUTLINE, outline)], width + 4)
        return drawn._replace(marks=(*drawn.marks, (OUTLINED, 0, width)))

    def _captioned(self, line: Box) -> Box:
        """Write each divided character of a line above its bytes."""
        edges: dict[tuple[str, int], list[float]] = {}
        for cell, *sides in line.marks:
            if isinstance(cell, Cell) and cell.letter and self.style.mode in _READABLE:
                edges.setdefault((cell.letter, cell.place), []).extend(sides)
        small, captions = replace(self, size=0.75 * self.size), list[Placed]()
        for (letter, _), sides in edges.items():
            left, right = min(sides), max(sides)
            caption = small.word(letter, right - left + 8)
            captions.append(((left + right - caption.width) / 2, 0, caption))
            captions.append(boxes.line(left, small.height, right, small.height, self.style.soft))
        top = _OUTLINE + (small.height if captions else 0)
        return boxes.layers([*captions, (0, top, line)], height=top + self.height + 2 * _OUTLINE)

    def chip(self, id: int, room: float = 320) -> Box:
        """Draw a token outside any text: in a sentence, a bar or a tree."""
        entry = self.entry(id)
        marker = [MARKER] if "endsWord" in entry and "clipped" not in entry else []
        cells = cells_of([*bytes_of(entry["text"]), *marker])
        return self.token(Token(id, cells, "clipped" in entry), room)

    def word(self, text: str, room: float = 320) -> Box:
        """Draw some of the user's text, with its hidden characters shown and no frame."""
        signs = self._signs(cells_of(bytes_of(text)), "symbols")
        return self._spelled(list(signs), labels.direction_of(text), room, clipped=False)

    def token(self, token: Token, room: float) -> Box:
        """Draw a token in its frame, which is at most `room` wide."""
        entry, padding = self.entry(token.id), 2 * _PADDING * self.size
        look, mode = entry["look"], self.style.mode if token.id >= 0 else "symbols"
        signs = list(self._signs(token.cells[: int(room)], mode))  # no cell is under a pixel wide
        if mode == "ids":
            signs = [str(token.id)]
        elif look == "fallback" and mode in _READABLE:
            signs = [self._byte(token.cells[0], "<0x{:02X}>")]
        elif "continuesWord" in entry:
            signs.insert(0, self._tinted(labels.label(self.legend["prefix"])))
        inner = self._spelled(signs, self._direction([token]), room - padding, token.clipped)
        # An unknown token's frame holds the text that it stands for, so its name goes below.
        name = f"{entry['text']} {token.id}" if look == "unknown" else str(token.id)
        name = name if self.with_ids and token.id >= 0 else ""
        below = boxes.prose(name, 0.62 * self.size, self.style.soft)
        width = max(inner.width + padding, below.width + 6, self.size)
        fill, border = self.style.token(look)
        frame = boxes.rectangle(
            width,
            self.height,
            fill,
            stroke=self.style.ink if "isNew" in entry else border,
            stroke_width=2.5 if look == "special" or "isNew" in entry else None,
            stroke_dasharray=_DASHES.get(look),
        )
        drawn = boxes.layers([(0, 0, frame), ((width - inner.width) / 2, 0, inner)])
        drawn = drawn._replace(svg=boxes.element("g", drawn.svg, data_token=str(token.id)))
        return boxes.column([drawn, below], 2 * _OUTLINE, MIDDLE)

    def _signs(self, cells: Sequence[Cell], mode: labels.Mode) -> Iterator[Sign]:
        """Say what to show for each character or stray byte of some cells."""
        for _, group in groupby(cells, lambda cell: cell.place):
            own = list(group)
            letter, glyph = own[0].letter, self.legend["glyphs"].get(own[0].letter, {})
            if own[0].byte == MARKER:  # with no marker, it stands for a token of no text
                yield self._tinted(labels.label(self.legend["marker"] or "∅"))
            elif mode == "gpt2":
                yield from (self.legend["gpt2"][cell.byte] for cell in own)
            elif mode == "hex" or len(own) != len(letter.encode()):
                yield from map(self._byte, own)
            elif mode == "escapes" and (escape := labels.escape(letter)):
                yield self._tinted(escape)
            elif shown := glyph.get("standIn") or labels.stand_in(letter):
                yield self._tinted(shown) if len(shown) == 1 else self._short_name(shown)
            elif letter in labels.LOOK_ALIKES:
                look = {"font_weight": "bold", "text_decoration": "underline"}
                yield boxes.token_text(letter, self.size, self.style.ink, **look)
            else:
                yield letter

    def _spelled(self, signs: list[Sign], direction: str, room: float, clipped: bool) -> Box:
        """Put signs side by side. What `room` cannot hold becomes "…"."""
        flow = "rtl" if direction == "rtl" else None

        def write(text: str) -> Iterator[Box]:
            """Keep letters of one script together, so that Arabic connects and words are found."""
            for _, run in groupby(boxes.letters(_SEAT.sub(r"\g<0>◌", text)), boxes.script):
                yield boxes.token_text("".join(run), self.size, self.style.ink, direction=flow)

        while True:
            drawn = list(boxes.written([*signs, self._tinted("…")] if clipped else signs, write))
            row = boxes.row([Box(0, self.height), *(reversed(drawn) if flow else drawn)])
            if row.width <= room or not signs:
                return row._replace(direction=direction)
            signs, clipped = signs[: min(len(signs) - 1, int(len(signs) * room / row.width))], True

    def _tinted(self, text: str, scale: float = 1) -> Box:
        return boxes.token_text(text, scale * self.size, self.style.accent)

    def _short_name(self, name: str) -> Box:
        text = self._tinted(name, 0.65)
        dashed = {"stroke": self.style.accent, "stroke_dasharray": "2 2"}
        frame = boxes.rectangle(text.width + 4, text.height, **dashed)
        return boxes.layers([(1, 0, frame), (3, 0, text)], text.width + 6)

    def _byte(self, cell: Cell, form: str = "{:02X}") -> Box:
        """Draw a byte, marked so that its character can be written above it."""
        digits = boxes.token_text(form.format(cell.byte), 0.72 * self.size, self.style.ink)
        tile = boxes.widened(digits, digits.width + 3, MIDDLE)
        return tile._replace(marks=((cell, 0, tile.width),))
