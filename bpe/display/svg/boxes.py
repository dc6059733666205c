"""What figures are built of: boxes of shapes or text, put in rows, in columns or in layers.

A figure cannot know its reader's fonts, so the width of a text is estimated, in ems, from those of
Arial and the Noto fonts. Each text is then told that exact width, so no font can take it out of its
box. An estimate need only be near enough for the letters to keep their shape.
"""

import html
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any, Literal, NamedTuple, TypeVar

import regex

from bpe.display import labels

T = TypeVar("T")
START, MIDDLE, END = 0.0, 0.5, 1.0  # alignments: the share of the spare room that goes before a box


class Box(NamedTuple):
    """Some SVG elements, drawn from the top left corner of a box of this size."""

    width: float = 0
    height: float = 0
    svg: str = ""
    direction: str = ""  # of its first letter: "ltr", "rtl", or "" if it follows its neighbours
    # Parts that are looked for once the box is in a line: each one's name, left and right.
    marks: tuple[tuple[Any, float, float], ...] = ()


Placed = tuple[float, float, Box]  # x, y and what goes there


def element(name: str, content: str = "", /, **attributes: Any) -> str:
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


@lru_cache(maxsize=2000)
def _value(value: str | float) -> str:
    return html.escape(value) if isinstance(value, str) else f"{round(value, 1):g}"


def layers(placed: Iterable[Placed], width: float = 0, height: float = 0) -> Box:
    """Put boxes at given places, the last on top. The result is at least `width` by `height`."""
    svg, direction, marks = "", "", []
    for x, y, box in placed:
        width, height = max(width, x + box.width), max(height, y + box.height)
        direction = direction or box.direction
        marks += [(name, x + left, x + right) for name, left, right in box.marks]
        moved = f'<g transform="translate({_value(x)} {_value(y)})">{box.svg}</g>'
        svg += moved if box.svg and (x or y) else box.svg
    return Box(width, height, svg, direction, tuple(marks))


def row(boxes: Sequence[Box], gap: float = 0, align: float = MIDDLE) -> Box:
    """Put boxes side by side."""
    height, x, placed = max((box.height for box in boxes), default=0), 0.0, []
    for box in boxes:
        placed.append((x, (height - box.height) * align, box))
        x += box.width + gap
    return layers(placed)


def column(boxes: Iterable[Box], gap: float = 0, align: float = START) -> Box:
    """Put boxes one under another. Those of no height are left out."""
    boxes = [box for box in boxes if box.height]
    width, y, placed = max((box.width for box in boxes), default=0), 0.0, []
    for box in boxes:
        placed.append(((width - box.width) * align, y, box))
        y += box.height + gap
    return layers(placed)


def widened(box: Box, width: float, align: float = START) -> Box:
    """Put a box in a wider one."""
    return layers([(max(0, width - box.width) * align, 0, box)], width)


@lru_cache(maxsize=2000)
def rectangle(width: float, height: float, fill: str = "none", **more: Any) -> Box:
    """Draw a rectangle with round corners. It can be given `more` attributes, such as a stroke."""
    svg = element("rect", width=width, height=height, fill=fill, **({"rx": 4} | more))
    return Box(width, height, svg)


def line(x1: float, y1: float, x2: float, y2: float, colour: str, thickness: float = 1) -> Placed:
    """Draw a straight line, ready for `layers`."""
    svg = element("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=colour, stroke_width=thickness)
    return 0, 0, Box(max(x1, x2), max(y1, y2), svg)


def wrapped(items: Iterable[T], width: float, size: Callable[[T], float]) -> Iterator[list[T]]:
    """Share items out among lines that are at most `width` wide. None is read before it is needed.

    >>> list(wrapped(["to", "be", "or", "not"], 4, len))
    [['to', 'be'], ['or'], ['not']]
    """
    line, used = list[T](), 0.0
    for item in items:
        if line and used + size(item) > width:
            yield line
            line, used = [], 0
        line.append(item)
        used += size(item)
    if line:
        yield line


def rows(boxes: Iterable[Box], width: float, gap: float, flow: str | None = None) -> Iterator[Box]:
    """Put boxes side by side, in as many rows as they need. With a `flow`, in `reading_order`."""
    for line in wrapped(boxes, width + gap, lambda box: box.width + gap):
        yield row(line if flow is None else reading_order(line, flow), gap, START)


def reading_order(line: Sequence[Box], flow: str = "") -> list[Box]:
    """List the boxes of a line from left to right, as Arabic and Hebrew need.

    `flow` is the paragraph's direction, by default that of the first letter. A box with no
    direction follows its two neighbours if they agree, and else the paragraph.

    >>> line = [Box(n, direction=one) for n, one in enumerate(["ltr", "rtl", "", "rtl", ""])]
    >>> [box.width for box in reading_order(line)]
    [0, 3, 2, 1, 4]
    """
    directions = [box.direction for box in line]
    flow = flow or next(filter(None, directions), "ltr")

    def resolved(place: int) -> str:
        before = next(filter(None, directions[place::-1]), flow)
        return before if before == next(filter(None, directions[place:]), flow) else flow

    runs = [
        list(places)[:: -1 if direction == "rtl" else 1]
        for direction, places in groupby(range(len(line)), resolved)
    ]
    return [line[place] for run in runs[:: -1 if flow == "rtl" else 1] for place in run]


# Text

Script = Literal["monospace", "square", "emoji", "other"]

_FIXED = {"monospace": 0.6, "square": 1.0, "emoji": 1.25}
_MONOSPACE = regex.compile(r"[\x20-\u052f\u1e00-\u1fff‐-›€№™←-↓▁␣⇥↵◌∅]")
_EMOJI = regex.compile(r"[\p{Extended_Pictographic}\p{Emoji_Presentation}]")
_ARIAL = {
    0.22: "'ijl|‘’",
    0.28: " !,./:;I[\\]ft",
    0.34: '()-`r{}"*“”·',
    0.5: "Jcksvxyz^",
    0.68: "&ABEFKPSTVXYZ",
    0.73: "CDGHNOQRUw",
    0.86: "Mm%",
    1.0: "@W→…—",
}
_PROPORTIONAL = {letter: width for width, letters in _ARIAL.items() for letter in letters}
# The first row that matches a character gives its width.
_OTHER = [
    (regex.compile(pattern), width)
    for pattern, width in (
        (r"[\p{Mn}\p{Me}]", 0.0),
        (r"[﷽𒐫𒈙⸻꧅]", 9.0),
        (r"[\p{Cuneiform}\p{Egyptian_Hieroglyphs}ﷰ-﷼⸺ஔഐ]", 2.2),
        (r"[।॥،؛]", 0.35),
        (r"[◌\p{Latin}\p{Greek}\p{Cyrillic}]", 0.75),
        (r"[اأإآוינןזג]", 0.35),
        (r"[سشصض]", 0.95),
        (r"[\p{Arabic}\p{Hebrew}]", 0.55),
        (r"[ணளஇတကသညလဖဘယဟအ]", 1.15),
        (r"(?=\p{L})[\p{Tamil}\p{Malayalam}\p{Sinhala}\p{Javanese}\p{Balinese}]", 0.95),
        (r"(?=\p{Mc})[\p{Devanagari}\p{Gujarati}\p{Gurmukhi}]", 0.27),
        (r"(?=\p{Mc})[\p{Tamil}\p{Myanmar}]", 0.8),
        (r"\p{Mc}", 0.5),
        (r"[\p{Devanagari}\p{Bengali}\p{Thai}\p{Lao}\p{Armenian}\p{Georgian}]", 0.65),
        (r"(?s).", 0.8),
    )
]
_ARABIC_TAIL = regex.compile(r"[بتثسشصضفقكلنىيئ]\p{M}*$")  # longer at the end of a word

LINE = 1.7  # the height of a text's box, in ems: enough for the marks above and below any script
_BASELINE = 1.2
_SANS = "Arial, 'Liberation Sans', Helvetica, sans-serif"
_FONTS: dict[Script, str] = {
    "monospace": "Menlo, 'DejaVu Sans Mono', 'Liberation Mono', 'Courier New', monospace",
    "square": "'Noto Sans CJK SC', 'PingFang SC', 'Microsoft YaHei', sans-serif",
    "emoji": "'Noto Color Emoji', 'Apple Color Emoji', 'Segoe UI Emoji', sans-serif",
}
# Some programs ignore the width that they are told, so the least certain widths get spare room.
_SPARE = 0.15


def written(parts: Iterable[str | Box], write: Callable[[str], Iterable[Box]]) -> Iterator[Box]:
    """Turn the strings among some boxes into boxes too. Neighbouring ones are written as one."""
    for is_text, run in groupby(parts, lambda part: isinstance(part, str)):
        group: list[Any] = list(run)
        yield from write("".join(group)) if is_text else group


@lru_cache(maxsize=2000)
def prose(text: str, size: float, colour: str, bold: bool = False, room: float = 1e9) -> Box:
    """Write a title, a name or part of a sentence, shortened if it needs more than `room`."""

    def width(text: str) -> float:
        return sum(map(_prose_width, letters(text))) * size * (1.06 if bold else 1)

    text = text.encode(errors="replace").decode()  # a file cannot hold lone surrogates
    text = "".join(labels.label(c) if c != " " and labels.stand_in(c) else c for c in text)
    while len(text) > 1 and width(text) > room:
        text = text[: min(len(text) - 2, int(room))] + "…"
    words, weight = " ".join(text.split()), "bold" if bold else None
    drawn = _text(words, width(words), size, _SANS, fill=colour, font_weight=weight)
    # SVG drops the spaces at the ends of a text, so room is left for them.
    return layers([(width(" ") * text.startswith(" "), 0, drawn)], width(text))


@lru_cache(maxsize=2000)  # a text repeats its tokens, and a range of steps its text
def token_text(text: str, size: float, colour: str, **attributes: str | None) -> Box:
    """Write some letters of a token, which are all of one `script`."""
    tail = 0.35 if _ARABIC_TAIL.search(text) else 0
    width = (sum(map(_letter_width, letters(text))) + tail) * size
    if font := _FONTS.get(script(letters(text)[0])):
        return _text(text, width, size, font, fill=colour, **attributes)
    # Name a font for the text's own script, since some programs fall back on a bold or italic.
    name = unicodedata.name((text.removeprefix("◌") or text)[0], "Symbols").split()[0].title()
    is_common = name in ("Arabic", "Combining", "Cyrillic", "Greek", "Latin")
    font = "DejaVu Sans" if is_common else f"Noto Sans {name}"
    drawn = _text(text, width, size, f"'{font}', {_SANS}", fill=colour, **attributes)
    return widened(drawn, width + _SPARE * (width + size), MIDDLE)


def _text(text: str, width: float, size: float, font: str, **attributes: Any) -> Box:
    if not text:
        return Box()
    content = html.escape(text, quote=False)
    fit = {"textLength": width, "lengthAdjust": "spacingAndGlyphs"}
    # Chromium obeys `fit` on either element. Inkscape reads it only on the outer, and then loses
    # right-to-left text. resvg reads it only on the inner, and then mismeasures letters with marks.
    if "rtl" in (attributes.get("direction"), *map(labels.direction, text)):
        content, fit = element("tspan", content, **fit), {}
    elif any(unicodedata.category(c).startswith("M") for c in text):
        content = element("tspan", content)
    attributes |= {"x": width / 2, "y": _BASELINE * size, "text_anchor": "middle", **fit}
    svg = element("text", content, font_family=font, font_size=size, **attributes)
    return Box(width, LINE * size, svg)


@lru_cache(maxsize=20_000)
def script(letter: str) -> Script:
    """Say which kind of font draws a letter."""
    if _MONOSPACE.fullmatch(letter):  # not with a mark on it, which monospace fonts misplace
        return "monospace"
    if _EMOJI.match(letter):
        return "emoji"
    return "square" if unicodedata.east_asian_width(letter[0]) in "WF" else "other"


def letters(text: str) -> list[str]:
    """Cut a text into what a reader sees as letters: each character with the marks on it."""
    return list(text) if text.isascii() else regex.findall(r"\X", text)


@lru_cache(maxsize=20_000)
def _letter_width(letter: str) -> float:
    """Estimate the width of a token's letter, which is in a monospace font where there is one.

    >>> _letter_width("w"), _letter_width("茶"), _letter_width("👍🏽")
    (0.6, 1.0, 1.25)
    """
    widths = (next(width for pattern, width in _OTHER if pattern.match(c)) for c in letter)
    return _FIXED.get(script(letter)) or max(0.3, sum(widths))


def _prose_width(letter: str) -> float:
    is_arial = script(letter) == "monospace"
    return _PROPORTIONAL.get(letter, 0.56) if is_arial else _letter_width(letter)
