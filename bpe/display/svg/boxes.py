"""What figures are built of: boxes of shapes or text, put in rows, in columns or in layers.

A figure cannot know its reader's fonts, so the width of a text is estimated, in ems, from those of
Arial and the Noto fonts. Each text is then told that exact width, so no font can take it out of its
box. An estimate need only be near enough for the letters to keep their shape.
"""

import html
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, TypeVar

import regex

from bpe.display import labels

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


def prose(text: str, size: float, colour: str, bold: bool = False, room: float = 1e9) -> Box:
    """Write a title, a name or part of a sentence, shortened if it needs more than `room`."""
    text = "".join(
        c if c == " " or not labels.stand_in(c) else labels.label(c) for c in _valid(text)
    )
    text = " ".join(text.split())
    while len(text) > 1 and prose_width(text, bold) * size > room:
        text = text[: min(len(text) - 2, int(room))] + "…"
    width = prose_width(text, bold) * size
    return _text(text, width, 0, size, _SANS, fill=colour, font_weight="bold" if bold else None)


@lru_cache(maxsize=2000)  # a text repeats its tokens, and a range of steps its text
def token_text(text: str, size: float, colour: str, **attributes: str | None) -> Box:
    """Write some letters of a token, which are all of one `script`."""
    kind, width = script(letters(text)[0]), token_width(text) * size
    font = _FONTS.get(kind) or _font_for(text)
    spare = _SPARE * (width + size) if kind == "other" else 0
    return _text(text, width, spare, size, font, fill=colour, **attributes)


def _font_for(text: str) -> str:
    """Name a font for a text's own script, since some programs fall back on a bold or italic."""
    letter = text.removeprefix("◌")[:1] or text
    name = unicodedata.name(letter, "Symbols").split()[0].title()
    is_common = name in ("Arabic", "Combining", "Cyrillic", "Greek", "Latin")
    return f"'DejaVu Sans', {_SANS}" if is_common else f"'Noto Sans {name}', {_SANS}"


def _valid(text: str) -> str:
    """Replace lone surrogates, which a file cannot hold."""
    return text.encode(errors="replace").decode()


def _text(
    text: str, width: float, spare: float, size: float, font: str, **attributes: str | None
) -> Box:
    if not text:
        return Box()
    content = html.escape(text, quote=False)
    fit: dict[str, str | float] = {"textLength": width, "lengthAdjust": "spacingAndGlyphs"}
    # Chromium obeys `fit` on either element. Inkscape reads it only on the outer, and then loses
    # right-to-left text. resvg reads it only on the inner, and then mismeasures letters with marks.
    if "rtl" in (attributes.get("direction"), *map(labels.direction, text)):
        content, fit = element("tspan", content, **fit), {}
    elif any(unicodedata.category(c).startswith("M") for c in text):
        content = element("tspan", content)
    place: dict[str, str | float] = {
        "x": (width + spare) / 2,
        "y": _BASELINE * size,
        "text_anchor": "middle",
    }
    svg = element("text", content, **place, **fit, font_family=font, font_size=size, **attributes)
    return Box(width + spare, LINE * size, svg)


@lru_cache(maxsize=20_000)
def script(letter: str) -> Script:
    """Say which kind of font draws a letter."""
    if _MONOSPACE.fullmatch(letter):  # not with a mark on it, which monospace fonts misplace
        return "monospace"
    if _EMOJI.match(letter):
        return "emoji"
    return "square" if unicodedata.east_asian_width(letter[0]) in "WF" else "other"


def token_width(text: str) -> float:
    """Estimate the width of a token's text, which is in a monospace font where there is one.

    >>> token_width("lower"), token_width("茶茶"), token_width("👍🏽")
    (3.0, 2.0, 1.25)
    """
    tail = 0.35 if _ARABIC_TAIL.search(text) else 0
    return round(sum(map(_letter_width, letters(text))) + tail, 2)


def prose_width(text: str, bold: bool = False) -> float:
    """Estimate the width of a title or a sentence."""
    plain = (
        _PROPORTIONAL.get(letter, 0.56) if script(letter) == "monospace" else _letter_width(letter)
        for letter in letters(text)
    )
    return sum(plain) * (1.06 if bold else 1)


def letters(text: str) -> list[str]:
    """Cut a text into what a reader sees as letters: each character with the marks on it."""
    return list(text) if text.isascii() else regex.findall(r"\X", text)


@lru_cache(maxsize=20_000)
def _letter_width(letter: str) -> float:
    widths = (next(width for pattern, width in _OTHER if pattern.match(c)) for c in letter)
    return _FIXED.get(script(letter)) or max(0.3, sum(widths))
