"""Draw whole figures: a replay's steps, a text's tokens, merge trees and aligned tokenizers."""

import re
import zlib
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, islice, pairwise
from typing import NamedTuple

from bpe import limits
from bpe.display import labels
from bpe.display.legend import Json
from bpe.display.player import Candidate, Frame, Phase
from bpe.display.sentences import Part, counted, strong
from bpe.display.svg import boxes
from bpe.display.svg.boxes import WIDTH, Box, Placed
from bpe.display.svg.lines import DrawnToken, Typesetter, tokens_at, visual_order
from bpe.display.svg.painter import Painter, Style

_LEVEL_GAP = 24  # between a token and its parents in a tree
_NAMES_WIDTH = 220
_PART_ONLY = "This is only part of the text."


def tokens(picture: Json, style: Style, with_ids: bool = True) -> Box:
    """Draw a text as tokens. With the answer hidden, it is drawn as characters still to be cut."""
    painter, stretch = Painter(picture["legend"], style, 22), picture["stretch"]
    if style.hides_answer:
        return _question(picture.get("text") or "".join(stretch["letters"]), painter, [""])
    all_tokens = tokens_at(stretch)
    for n, is_outlined in enumerate(picture.get("outlined", ())[: len(all_tokens)]):
        all_tokens[n] = all_tokens[n]._replace(outline=0 if is_outlined else None)
    setter = Typesetter(stretch, painter, WIDTH, with_ids)
    lines = list(islice(setter.lines(all_tokens), limits.FIGURE_LINES))
    parts = [line for line, _ in lines] or [_note("The text has no tokens.", style)]
    if picture.get("pages", 1) > 1 or sum(len(drawn) for _, drawn in lines) < len(all_tokens):
        parts.append(_note(_PART_ONLY, style))
    return boxes.column(parts, gap=8)


def trees(pictures: Sequence[Json], style: Style) -> Box:
    """Draw merge trees side by side. With the answer hidden, only their leaves are drawn."""
    if style.hides_answer:
        leaves = [
            Painter(picture["legend"], style).chip(id)
            for picture in pictures
            for id in _leaves(picture["tree"])
        ]
        room = Box(0, 220)  # in which to draw the tree
        return boxes.column([part for row in boxes.rows(leaves, WIDTH, 14) for part in (room, row)])
    drawn = [_branch(picture["tree"], Painter(picture["legend"], style))[0] for picture in pictures]
    return boxes.column(boxes.rows(drawn, WIDTH, 28, "start"), 28)


def _leaves(tree: Json) -> list[int]:
    return [id for parent in tree["parents"] for id in _leaves(parent)] or [tree["id"]]


def _branch(tree: Json, painter: Painter) -> tuple[Box, float]:
    """Draw a token above its parents. Return the drawing, and where the token's middle is."""
    style, merge = painter.style, painter.entry(tree["id"]).get("merge")
    caption = f"id {tree['id']}" + (f" · merge {merge:,}" if merge else "")
    parts = [painter.chip(tree["id"]), boxes.prose(caption, 12, style.soft)]
    if tree["goesOn"]:
        parts.append(boxes.prose("…", 16, style.soft))
    node = boxes.column(parts, align="middle")
    if not tree["parents"]:
        return node, node.width / 2
    (left, left_middle), (right, right_middle) = (_branch(one, painter) for one in tree["parents"])
    ends = left_middle, left.width + 12 + right_middle
    shift = max(0, node.width / 2 - sum(ends) / 2)
    middle, below = shift + sum(ends) / 2, node.height + _LEVEL_GAP
    placed: list[Placed] = [(middle - node.width / 2, 0, node)]
    placed += [boxes.line(middle, node.height, shift + x, below, style.soft, 1.5) for x in ends]
    placed.append((shift, below, boxes.row([left, right], 12, "start")))
    return boxes.layers(placed), middle


def aligned(picture: Json, style: Style) -> Box:
    """Draw one text under several tokenizers, and frame the columns in which they differ."""
    rows, original = picture["rows"], picture.get("original")
    names = [row["name"] for row in rows]
    if style.hides_answer:
        text = "".join(original or rows[0]["stretch"]["letters"])
        return _question(text, Painter(rows[0]["legend"], style, 22), names)
    titles = [
        boxes.prose(name, 16, style.soft, room=_NAMES_WIDTH)
        for name in ["Text"] * bool(original) + names
    ]
    room = WIDTH - max(title.width for title in titles) - 12
    most = max(1, limits.FIGURE_LINES // len(rows))
    lines = list(islice(_aligned_lines(picture, style, room), most + 1))
    parts = [_aligned_line(titles, line, picture, style) for line in lines[:most]]
    if picture["cut"] or len(lines) > most:
        parts.append(_note(_PART_ONLY, style))
    return boxes.column(parts, gap=18)


_Column = tuple[int, list[Box]]  # a column's number, and its cell in each row


def _aligned_lines(picture: Json, style: Style, room: float) -> Iterator[list[_Column]]:
    """Yield the columns of each line."""
    rows, original = picture["rows"], picture.get("original")
    setters = [
        Typesetter(
            row["stretch"], Painter(row["legend"], style, 18), room - 8, is_running_text=False
        )
        for row in rows
    ]
    cut = [_by_column(row) for row in rows]

    def column(n: int) -> _Column:
        cells = [setter.block(row[n]) for setter, row in zip(setters, cut, strict=True)]
        return n, [setters[0].painter.word(original[n], room - 8), *cells] if original else cells

    ends = [n for n, ends_line in enumerate(picture["breaks"], 1) if ends_line]
    for start, end in pairwise([0, *ends, len(picture["breaks"])]):
        columns = map(column, range(start, end))
        yield from boxes.wrapped(columns, room, lambda one: max(c.width for c in one[1]) + 11)


def _by_column(row: Json) -> list[list[DrawnToken]]:
    starting_at = {token.span.start: token._replace(chunk=0) for token in tokens_at(row["stretch"])}
    return [
        [starting_at[cell] for cell in range(start, end) if cell in starting_at]
        for start, end in pairwise(row["columns"])
    ]


def _aligned_line(titles: list[Box], line: list[_Column], picture: Json, style: Style) -> Box:
    heights = [max(36, *(cells[n].height for _, cells in line)) for n in range(len(titles))]

    def stacked(cells: list[Box], lift: float = 0) -> Box:
        """Stand each cell on the floor of its row."""
        floors = [sum(heights[: n + 1]) + 2 for n in range(len(cells))]
        width = max(cell.width for cell in cells) + 8
        placed = [(4, y - cell.height - lift, cell) for y, cell in zip(floors, cells, strict=True)]
        return boxes.layers(placed, width, floors[-1] + 2)

    columns = []
    for n, cells in line:
        column = stacked(cells)
        if picture["differs"][n]:
            frame = boxes.rectangle(column.width, column.height, style.wash, 6, stroke=style.accent)
            column = boxes.layers([(0, 0, frame), (0, 0, column)])
        columns.append(column)
    flows = [_direction(picture["rows"][0], n) for n, _ in line]
    in_order = [columns[place] for place in visual_order(flows, "")]
    return boxes.row([stacked(titles, lift=4), *in_order], gap=3)


def _direction(row: Json, column: int) -> str:
    letters = row["stretch"]["letters"][row["columns"][column] : row["columns"][column + 1]]
    return labels.direction_of("".join(letters))


def _question(text: str, painter: Painter, names: Sequence[str]) -> Box:
    """Draw a text letter by letter, and under each line a blank for each tokenizer's answer."""
    style, most = painter.style, max(1, limits.FIGURE_LINES // (1 + len(names)))
    letters = boxes.letters(text)[: 80 * most]
    titles = [boxes.prose(name, 16, style.soft, room=_NAMES_WIDTH) for name in names]
    indent = max(title.width for title in titles)
    indent += 12 if indent else 0
    lines = boxes.wrapped(letters, WIDTH - indent, lambda one: painter.word(one).width + 6)[:most]
    parts = list[Box]()
    for line in lines:
        order = visual_order(list(map(labels.direction_of, line)), "")
        drawn = boxes.row([painter.word(line[place]) for place in order], 6)
        parts.append(boxes.row([Box(indent), drawn]))
        blank = boxes.line(indent, 44, WIDTH, 44, style.soft)
        parts += [boxes.layers([(0, 20, title), blank]) for title in titles]
    if "".join(chain(*lines)) != text:
        parts.append(_note(_PART_ONLY, style))
    return boxes.column(parts, gap=8)


def _note(text: str, style: Style) -> Box:
    return boxes.prose(text, 14, style.soft)


# Steps of a replay: the tokens, the outlined pair, the bars and the sentence

_BARS_WIDTH = 330
_GUTTER = 28
_MOST_LINES = 10
_LEAST_BAR = 50  # room for the longest bar


class _Parts(NamedTuple):
    heading: Box
    middle: Box
    sentence: Box


def steps(window: Json, shown: range, style: Style, phase: Phase = "choice") -> list[Box]:
    """Draw the steps that a window was built for. All get one size, so that slides do not jump."""
    # A vote whose answer is not hidden is a choice, and any step whose answer is hidden is a vote.
    if style.hides_answer or phase == "vote":
        phase = "vote" if style.hides_answer else "choice"
    frames = zip(shown, window["frames"], strict=False)
    drawn = [_parts(window, step, frame, style, phase) for step, frame in frames]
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


def step_title(window: Json, step: int, style: Style) -> str:
    """Say which step a figure shows, as in "After 3 of 20 merges"."""
    if style.hides_answer:  # the number of steps can be what an exam asks for
        return f"After {counted(step, window['wording']['step'])}" if step else "At the start"
    return f"After {step:,} of {window['total']:,} {window['wording']['steps']}"


def _parts(window: Json, step: int, frame: Frame, style: Style, phase: Phase) -> _Parts:
    wording, done, figures = window["wording"], step, frame
    said: Sequence[Part] = frame["sentence"]
    if phase == "vote" and step < window["total"]:
        said = [strong(wording["question"])]
    elif phase == "survey":
        said = wording["survey"]
    elif phase == "result":  # the bars are still those that the step chose among
        done, figures = step + 1, window["frames"][1]
        said = [*wording["result"], *window["changes"][done]["sentence"]]
    candidates = frame["candidates"]
    if phase == "survey":
        candidates = [{**one, "mark": ""} for one in candidates]
    left = _text(window, done, style, phase)
    bars = _bars(window, candidates, Painter(window["legend"], style, 16))
    return _Parts(
        _heading(window, done, figures, style),
        boxes.layers([(0, 0, left), (WIDTH - _BARS_WIDTH, 0, bars)]),
        _sentence(said, Painter(window["legend"], style, 18), WIDTH - 28),
    )


def _heading(window: Json, step: int, frame: Frame, style: Style) -> Box:
    name = boxes.prose(step_title(window, step, style), 20, style.ink, bold=True)
    if style.hides_answer:
        return name
    figures = "  ·  ".join(f"{value} {label}" for label, value in frame["figures"].items())
    room = WIDTH - name.width - _GUTTER
    return boxes.row([name, boxes.prose(figures, 16, style.soft, room=room)], _GUTTER)


def _text(window: Json, step: int, style: Style, phase: Phase) -> Box:
    """Draw the first lines of the text, or else the lines in which the step first acts."""
    stretch, width = window["stretch"], WIDTH - _BARS_WIDTH - _GUTTER
    is_short = len(stretch["bytes"]) <= 60
    setter = Typesetter(stretch, Painter(window["legend"], style, 26 if is_short else 18), width)
    tokens = tokens_at(stretch, step, outlined={"choice": step + 1, "result": step}.get(phase))
    most = limits.FIGURE_LINES if style.hides_answer else _MOST_LINES  # an exam needs all the text
    lines = list(islice(setter.lines(tokens), most))
    first = next((n for n, token in enumerate(tokens) if token.outline is not None), 0)
    if first and first >= sum(len(drawn) for _, drawn in lines):
        lines = list(islice(setter.lines(tokens[_chunk_start(tokens, first) :]), _MOST_LINES))
    parts = [line for line, _ in lines]
    if window["pages"] > 1 or sum(len(drawn) for _, drawn in lines) < len(tokens):
        parts.append(_note(_PART_ONLY, style))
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
    rows = [boxes.prose(heading, 15, style.soft, bold=True, room=_BARS_WIDTH)]
    for candidate, name, figure in zip(candidates, names, figures, strict=True):
        colour = style.bar_of(candidate["colour"], candidate["mark"] == "next")
        bar = boxes.rectangle(max(1, longest * candidate["length"]), 16, colour, radius=3)
        cells = [boxes.widened(name, name_width, "end"), Box() if hidden else bar, figure]
        rows.append(boxes.row(cells, gap=8))
    return boxes.column(rows, gap=4)


def _name(ids: list[int], painter: Painter, room: float) -> Box:
    """Draw a candidate's tokens in as many lines as they need."""
    chips = [painter.chip(id, room) for id in ids]
    return boxes.column(boxes.rows(chips, room + 1, 2), 2, "end")


def _figure(candidate: Candidate, painter: Painter) -> Box:
    if painter.style.hides_answer:
        return boxes.rectangle(70, painter.height, stroke=painter.style.soft)
    text = f"{candidate['figure']} {candidate['mark']}"
    bold = candidate["mark"] == "next"
    return boxes.prose(text, 15, painter.style.ink, bold, room=_BARS_WIDTH / 2)


# Sentences


class _Word(NamedTuple):
    """A word of a sentence, or with no `text` a token in it."""

    box: Box
    text: str
    bold: bool
    spaced: bool  # a space comes before it


def _sentence(sentence: Sequence[Part], painter: Painter, width: float) -> Box:
    """Draw a sentence. Its advice is left out, as a figure has no settings beside it."""
    space = boxes.prose_width(" ") * painter.size
    groups = _between_spaces(sentence, painter)
    lines = boxes.wrapped(groups, width, lambda group: sum(w.box.width + 1 for w in group) + space)
    return boxes.column([_sentence_line([*chain(*line)], painter, space) for line in lines], 3)


def _between_spaces(sentence: Sequence[Part], painter: Painter) -> list[list[_Word]]:
    """Cut a sentence at its spaces, so that a token and the full stop after it stay together."""
    groups: list[list[_Word]] = [[]]
    for part in sentence:
        if isinstance(part, str) or "strong" in part:
            bold = not isinstance(part, str)
            for text in re.findall(r" +|[^ ]+", part if isinstance(part, str) else part["strong"]):
                if text.isspace():
                    groups.append([])
                else:
                    box = boxes.prose(text, painter.size, painter.style.ink, bold)
                    groups[-1].append(_Word(box, text, bold, spaced=not groups[-1]))
        elif "token" in part or "word" in part:
            box = painter.chip(part["token"]) if "token" in part else painter.word(part["word"])
            groups[-1].append(_Word(box, "", False, spaced=not groups[-1]))
    return [group for group in groups if group]


def _sentence_line(words: list[_Word], painter: Painter, space: float) -> Box:
    """Draw a line. Neighbouring words become one text, which is easier to edit."""
    parts: list[Box] = []
    for (is_text, bold), grouped in groupby(words, lambda word: (bool(word.text), word.bold)):
        group = list(grouped)
        if is_text:
            text = "".join(" " * word.spaced + word.text for word in group)
            box = boxes.prose(text, painter.size, painter.style.ink, bold)
            group = [group[0]._replace(box=box)]
        for word in group:
            parts += [Box(space if word.spaced and parts else 1), word.box]
    return boxes.row(parts)
