"""Draw steps of a replay: the tokens, the outlined pair, the bars and the sentence."""

import zlib
from itertools import islice
from typing import NamedTuple

from bpe import limits
from bpe.display.legend import Json
from bpe.display.player import Candidate, Frame
from bpe.display.sentences import Sentence, counted, strong
from bpe.display.svg import boxes, lettering, sentence
from bpe.display.svg.boxes import WIDTH, Box
from bpe.display.svg.lines import DrawnToken, Typesetter, tokens_at
from bpe.display.svg.painter import Painter, Style

_BARS_WIDTH = 330
_GUTTER = 28
_MOST_LINES = 10
_LEAST_BAR = 50  # room for the longest bar


class _Parts(NamedTuple):
    heading: Box
    middle: Box
    sentence: Box


def draw(window: Json, steps: range, style: Style) -> list[Box]:
    """Draw the steps that a window was built for. All get one size, so that slides do not jump."""
    frames = zip(steps, window["frames"], strict=True)
    drawn = [_parts(window, step, frame, style) for step, frame in frames]
    middle = max(parts.middle.height for parts in drawn)
    said = max(parts.sentence.height for parts in drawn) + 16
    panel = boxes.rectangle(WIDTH, said, style.wash, radius=8)
    return [
        boxes.column(
            [
                parts.heading,
                boxes.layers([(0, 0, parts.middle)], WIDTH, middle),
                boxes.layers([(0, 0, panel), (14, 8, parts.sentence)]),
            ],
            gap=12,
        )
        for parts in drawn
    ]


def title(window: Json, step: int, style: Style) -> str:
    """Say which step a figure shows, as in "After 3 of 20 merges"."""
    if style.hides_answer:  # the number of steps can be what an exam asks for
        return f"After {counted(step, window['wording']['step'])}" if step else "At the start"
    return f"After {step:,} of {window['total']:,} {window['wording']['steps']}"


def _parts(window: Json, step: int, frame: Frame, style: Style) -> _Parts:
    painter = Painter(window["legend"], style, 18)
    said: Sentence = frame["sentence"]
    if style.hides_answer and step < window["total"]:
        said = [strong(window["wording"]["question"])]
    left = _text(window, step, style, WIDTH - _BARS_WIDTH - _GUTTER)
    bars = _bars(window, frame["candidates"], Painter(window["legend"], style, 16))
    return _Parts(
        _heading(window, step, frame, style),
        boxes.layers([(0, 0, left), (WIDTH - _BARS_WIDTH, 0, bars)]),
        sentence.draw(said, painter, WIDTH - 28),
    )


def _heading(window: Json, step: int, frame: Frame, style: Style) -> Box:
    name = lettering.prose(title(window, step, style), 20, style.ink, bold=True)
    if style.hides_answer:
        return name
    figures = "  ·  ".join(f"{value} {label}" for label, value in frame["figures"].items())
    room = WIDTH - name.width - _GUTTER
    return boxes.row([name, lettering.prose(figures, 16, style.soft, room=room)], _GUTTER)


def _text(window: Json, step: int, style: Style, width: float) -> Box:
    """Draw the first lines of the text, or else the lines in which the step first acts."""
    stretch = window["stretch"]
    is_short = len(stretch["bytes"]) <= 60
    setter = Typesetter(stretch, Painter(window["legend"], style, 26 if is_short else 18), width)
    tokens = tokens_at(stretch, step, outlined=not style.hides_answer)
    most = limits.FIGURE_LINES if style.hides_answer else _MOST_LINES  # an exam needs all the text
    lines = list(islice(setter.lines(tokens), most))
    first = next((n for n, token in enumerate(tokens) if token.outline is not None), 0)
    if first and first >= sum(len(drawn) for _, drawn in lines):
        lines = list(islice(setter.lines(tokens[_chunk_start(tokens, first) :]), _MOST_LINES))
    parts = [line for line, _ in lines]
    if window["pages"] > 1 or sum(len(drawn) for _, drawn in lines) < len(tokens):
        parts.append(lettering.prose("This is only part of the text.", 14, style.soft))
    return boxes.column(parts, gap=8)


def _chunk_start(tokens: list[DrawnToken], place: int) -> int:
    """Go back to the start of a token's chunk, but no more than a few tokens."""
    return next(
        n for n in range(max(0, place - 10), place + 1) if tokens[n].chunk == tokens[place].chunk
    )


def _bars(window: Json, candidates: list[Candidate], painter: Painter) -> Box:
    """Draw the candidates. With the answer hidden, they are shuffled and have blanks to fill in."""
    style, hidden = painter.style, painter.style.hides_answer
    if not candidates:
        return Box()
    if hidden:
        candidates = sorted(candidates, key=lambda one: zlib.crc32(str(one["tokens"]).encode()))
    figures = [_figure(candidate, painter) for candidate in candidates]
    figure_width = max(figure.width for figure in figures)
    room = _BARS_WIDTH - figure_width - _LEAST_BAR - 16
    names = [_name(candidate["tokens"], painter, room) for candidate in candidates]
    name_width = max(name.width for name in names)
    longest = _BARS_WIDTH - name_width - figure_width - 16
    heading = "Candidates" if hidden else window["wording"]["candidates"]
    rows = [lettering.prose(heading, 15, style.soft, bold=True, room=_BARS_WIDTH)]
    for candidate, name, figure in zip(candidates, names, figures, strict=True):
        colour = style.accent if candidate.get("chosen") else style.bar
        bar = boxes.rectangle(max(1, longest * candidate["length"]), 16, colour, radius=3)
        cells = [boxes.widened(name, name_width, "end"), Box() if hidden else bar, figure]
        rows.append(boxes.row(cells, gap=8))
    return boxes.column(rows, gap=4)


def _name(ids: list[int], painter: Painter, room: float) -> Box:
    """Draw a candidate's tokens in as many lines as they need."""
    chips = [painter.chip(id, room) for id in ids]
    return boxes.column(
        [boxes.row(line, 2) for line in boxes.wrapped(chips, room + 1, 2)], 2, "end"
    )


def _figure(candidate: Candidate, painter: Painter) -> Box:
    if painter.style.hides_answer:
        return boxes.rectangle(70, painter.height, stroke=painter.style.soft)
    text = f"{candidate['figure']} {candidate.get('mark', '')}"
    bold = candidate.get("chosen", False)
    return lettering.prose(text, 15, painter.style.ink, bold, room=_BARS_WIDTH / 2)
