"""Draw whole figures: a text's tokens, merge trees, aligned tokenizers, tables and steps."""

import html
import re
import zlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import Any

from bpe import limits
from bpe.display import player, stretch
from bpe.display.figures import Figure, Series, TextTable
from bpe.display.legend import Json
from bpe.display.player import Phase, Replay
from bpe.display.sentences import counted
from bpe.display.svg import boxes
from bpe.display.svg.boxes import END, MIDDLE, START, Box
from bpe.display.svg.painter import OUTLINED, Painter, Style, tokens_at
from bpe.engine.pipeline.text import text_of
from bpe.errors import BPEError

_MARGIN = 16
_WIDTH = 928  # of a figure, inside its margins
_LEVEL_GAP = 24  # between a token and its parents in a tree
_NAMES_WIDTH = 220


def view(picture: Json, style: Style, with_ids: bool = True) -> Figure:
    """Draw a `tokens_view`, a `tree_view` or an `aligned_view`."""
    if picture["kind"] == "tree":
        return trees([picture], style)
    if picture["kind"] == "aligned":
        return _figure(_aligned(picture, style), "One text under several tokenizers")
    return _figure(_tokens(picture, style, with_ids), "A text as tokens")


def _figure(box: Box, title: str, table: TextTable | None = None) -> Figure:
    """Write a whole SVG file, on white. `title` is what a screen reader says of it."""
    width, height = round(box.width + 2 * _MARGIN), round(box.height + 2 * _MARGIN)
    paper = boxes.rectangle(width, height, "#ffffff", rx=0)
    drawn = boxes.layers([(0, 0, paper), (_MARGIN, _MARGIN, box)])
    size = {"width": width, "height": height, "viewBox": f"0 0 {width} {height}"}
    content = boxes.element("title", html.escape(title)) + drawn.svg
    svg = boxes.element("svg", content, xmlns="http://www.w3.org/2000/svg", role="img", **size)
    return Figure(svg, title, table)


def _first(lines: Iterable[Box], most: int, is_part: bool, style: Style, gap: float = 8) -> Box:
    """Stack the first lines of a text, and say so if there is more of it."""
    drawn = list(islice(lines, most + 1))
    note = "This is only part of the text." if is_part or len(drawn) > most else ""
    return boxes.column([*drawn[:most], boxes.prose(note, 14, style.soft)], gap)


def _tokens(picture: Json, style: Style, with_ids: bool) -> Box:
    """Draw a text as tokens. With the answer hidden, it is drawn as characters still to be cut."""
    painter = Painter(picture["legend"], style, 22, with_ids)
    if style.hides_answer:
        return _question(picture.get("text") or "".join(picture["stretch"]["letters"]), painter)
    if not (tokens := tokens_at(picture["stretch"])):
        return boxes.prose("The text has no tokens.", 14, style.soft)
    for n, is_outlined in enumerate(picture.get("outlined", ())[: len(tokens)]):
        tokens[n] = tokens[n]._replace(outline=0 if is_outlined else None)
    return _first(painter.lines(tokens, _WIDTH), limits.FIGURE_LINES, picture["pages"] > 1, style)


def _question(text: str, painter: Painter, titles: Sequence[Box] = (Box(),)) -> Box:
    """Draw a text letter by letter, and under each line a blank for each tokenizer's answer."""
    indent = max(title.width for title in titles)
    blank = boxes.line(indent, 44, _WIDTH, 44, painter.style.soft)
    blanks = [boxes.layers([(0, 20, title), blank]) for title in titles]
    rows = boxes.rows(map(painter.word, boxes.letters(text)), _WIDTH - indent, 6, flow="")
    lines = (boxes.column([boxes.row([Box(indent), row]), *blanks], 8) for row in rows)
    return _first(lines, max(1, limits.FIGURE_LINES // (1 + len(titles))), False, painter.style)


def trees(pictures: Sequence[Json], style: Style) -> Figure:
    """Draw `tree_view`s side by side. With the answer hidden, only their leaves are drawn."""
    roots = [(picture["tree"], Painter(picture["legend"], style)) for picture in pictures]
    if style.hides_answer:
        leaves = (painter.chip(id) for tree, painter in roots for id in _leaves(tree))
        rows = [boxes.column([Box(0, 220), row]) for row in boxes.rows(leaves, _WIDTH, 14)]
    else:
        rows = list(boxes.rows((_branch(*root)[0] for root in roots), _WIDTH, 28))
    return _figure(boxes.column(rows, 28), "The merges that make each token")


def _leaves(tree: Json) -> list[int]:
    return [id for parent in tree["parents"] for id in _leaves(parent)] or [tree["id"]]


def _branch(tree: Json, painter: Painter) -> tuple[Box, float]:
    """Draw a token above its parents. Return the drawing, and where the token's middle is."""
    soft, merge = painter.style.soft, painter.entry(tree["id"]).get("merge")
    caption = boxes.prose(f"id {tree['id']}" + (f" · merge {merge:,}" if merge else ""), 12, soft)
    more = boxes.prose("…" if tree["goesOn"] else "", 16, soft)
    node = boxes.column([painter.chip(tree["id"]), caption, more], align=MIDDLE)
    if not tree["parents"]:
        return node, node.width / 2
    (left, left_middle), (right, right_middle) = (_branch(one, painter) for one in tree["parents"])
    ends = left_middle, left.width + 12 + right_middle
    shift = max(0, node.width / 2 - sum(ends) / 2)
    middle, below = shift + sum(ends) / 2, node.height + _LEVEL_GAP
    lines = [boxes.line(middle, node.height, shift + x, below, soft, 1.5) for x in ends]
    parents = shift, below, boxes.row([left, right], 12, START)
    return boxes.layers([(middle - node.width / 2, 0, node), *lines, parents]), middle


def _aligned(picture: Json, style: Style) -> Box:
    """Draw one text under several tokenizers, and frame the columns in which they differ."""
    rows, original, legend = picture["rows"], picture["original"], picture["rows"][0]["legend"]
    titles = [boxes.prose(f"{row['name']}  ", 16, style.soft, room=_NAMES_WIDTH) for row in rows]
    if style.hides_answer:
        text = "".join(original or rows[0]["stretch"]["letters"])
        return _question(text, Painter(legend, style, 22), titles)
    room = _WIDTH - max(title.width for title in titles) - 12
    cells = [_cells(row, Painter(row["legend"], style, 18), room - 8) for row in rows]
    if original:
        titles.insert(0, boxes.prose("Text", 16, style.soft))
        cells.insert(0, (Painter(legend, style, 18).word(text, room - 8) for text in original))
    columns = zip(picture["differs"], zip(*cells, strict=True), strict=True)
    ends = [n for n, ends_line in enumerate(picture["breaks"], 1) if ends_line]

    def lines() -> Iterator[Box]:
        """Wrap each line of the text. Only the columns that will be shown are ever drawn."""
        for start, end in pairwise([0, *ends, len(picture["breaks"])]):
            for line in boxes.wrapped(islice(columns, end - start), room, _column_width):
                yield _aligned_line(titles, line, style)

    return _first(lines(), max(1, limits.FIGURE_LINES // len(rows)), picture["cut"], style, gap=18)


def _column_width(column: tuple[bool, Sequence[Box]]) -> float:
    _, cells = column
    return max(cell.width for cell in cells) + 11


def _cells(row: Json, painter: Painter, room: float) -> Iterator[Box]:
    """Yield a row's tokens in each column."""
    tokens, starts = tokens_at(row["stretch"]), stretch.token_starts(row["stretch"])
    for first, after in pairwise(bisect_left(starts, cell) for cell in row["columns"]):
        yield painter.block(tokens[first:after], room)


def _aligned_line(titles: list[Box], line: list[tuple[bool, Sequence[Box]]], style: Style) -> Box:
    """Draw the rows' titles and some columns. Each column says whether its cells differ."""
    heights = [max(34, *(cells[n].height for _, cells in line)) + 2 for n in range(len(titles))]

    def column(differs: bool, cells: Sequence[Box]) -> Box:
        floors = (sum(heights[:n]) for n in range(1, len(cells) + 1))
        placed = [(4, y - cell.height, cell) for y, cell in zip(floors, cells, strict=True)]
        size = max(cell.width for cell in cells) + 8, sum(heights) + 4
        frame = boxes.rectangle(*size, style.wash, rx=6, stroke=style.accent)
        return boxes.layers([(0, 0, frame), *placed] if differs else placed, *size)

    columns = boxes.reading_order([column(*one) for one in line])
    return boxes.row([column(False, titles), *columns], gap=3)


def table(whole: TextTable, style: Style) -> Figure:
    """Draw the first rows of a table. With the answer hidden, they keep only their numbers."""
    if style.hides_answer:
        whole = whole._replace(rows=[[row[0], *[""] * (len(row) - 1)] for row in whole.rows])
    painter = Painter({"glyphs": {}}, style, 18)

    def drawn(cell: str | bytes) -> Box:
        if isinstance(cell, bytes):
            return painter.word(text_of(cell[:200]), 220)
        return boxes.prose(cell, 18, style.ink) if cell else Box(110, painter.height)

    header = [boxes.prose(name, 18, style.ink, bold=True) for name in whole.header]
    cells = [header, *(list(map(drawn, row)) for row in whole.rows[: limits.FIGURE_LINES])]
    widths = [max(cell.width for cell in column) for column in zip(*cells, strict=True)]
    aligns, lines = [START if tokens else END for tokens in whole.holds_tokens], []
    for row in cells:
        line = boxes.row(list(map(boxes.widened, row, widths, aligns)), 28)
        y, colour = line.height + 3, style.ink if row is header else style.bar
        lines.append(boxes.layers([(0, 0, line), boxes.line(0, y, line.width, y, colour)]))
    if more := len(whole.rows[limits.FIGURE_LINES :]):
        lines.append(boxes.prose(f"{more:,} more are not drawn.", 14, style.soft))
    return _figure(boxes.column(lines, gap=2), "A table of merges", whole)


# Steps of a replay: the tokens, the outlined pair, the bars and the sentence

_BARS_WIDTH = 330
_GUTTER = 28
_MOST_LINES = 10
_LEAST_BAR = 50  # room for the longest bar
_TOKENS_BEFORE = 10  # of the chunk in which a step acts, where the text is not drawn from its start


def check_length(shown: range) -> None:
    """Refuse a range of steps that would take too long to draw."""
    if len(shown) > limits.FIGURE_STEPS:
        raise BPEError(
            f"That is {len(shown):,} figures, and at most {limits.FIGURE_STEPS} are made at once. "
            "Take the steps in several ranges."
        )


def steps(
    replay: Replay, shown: range, style: Style, page: int = 0, phase: Phase = "choice"
) -> Series:
    """Draw some steps as the player shows them. All get one size, so that slides do not jump."""
    check_length(shown)
    # A vote whose answer is not hidden is a choice, and any step whose answer is hidden is a vote.
    if style.hides_answer or phase == "vote":
        phase = "vote" if style.hides_answer else "choice"
    ahead = int(phase == "result")  # a result shows its own step as done
    window = player.build(replay, range(shown.start, shown[-1] + ahead + 1), page)
    drawn = {step + ahead: _parts(window, step, style, phase) for step in shown}
    middle_height = max(middle.height for _, middle, _ in drawn.values())
    panel_height = max(sentence.height for _, _, sentence in drawn.values()) + 16
    panel, figures = boxes.rectangle(_WIDTH, panel_height, style.wash, rx=8), {}
    for done, (heading, middle, sentence) in drawn.items():
        said = boxes.layers([(0, 0, panel), (14, 8, sentence)])
        whole = boxes.column([heading, middle._replace(height=middle_height), said], gap=12)
        figures[done] = _figure(whole, _title(window, done, style))
    return Series(figures)


def step(replay: Replay, number: int, style: Style) -> Figure:
    """Draw one step."""
    return steps(replay, range(number, number + 1), style).by_step[number]


def _title(window: Json, step: int, style: Style) -> str:
    if style.hides_answer:  # the number of steps can be what an exam asks for
        return f"After {counted(step, window['wording']['step'])}" if step else "At the start"
    return f"After {step:,} of {window['total']:,} {window['wording']['steps']}"


def _parts(window: Json, step: int, style: Style, phase: Phase) -> tuple[Box, Box, Box]:
    """Draw a step's heading, its text beside its bars, and its sentence."""
    wording, frame = window["wording"], window["frames"][step - window["first"]]
    said, candidates, done = frame["sentence"], frame["candidates"], step
    if phase == "vote" and step < window["total"]:
        said = [{"strong": wording["question"]}]
    elif phase == "survey":
        said, candidates = wording["survey"], [one | {"mark": ""} for one in candidates]
    elif phase == "result":  # the bars are still those that the step chose among
        done = step + 1
        said = wording["result"] + window["changes"][done]["sentence"]
    heading = boxes.prose(_title(window, done, style), 20, style.ink, bold=True)
    if not style.hides_answer:
        figures = window["frames"][done - window["first"]]["figures"]
        text = " · ".join(f"{value} {label}" for label, value in figures.items())
        beside = boxes.prose(text, 16, style.soft, room=_WIDTH - heading.width - _GUTTER)
        heading = boxes.row([heading, beside], _GUTTER)
    bars = _bars(wording["candidates"], candidates, Painter(window["legend"], style, 16))
    placed = [(0, 0, _text(window, done, style, phase)), (_WIDTH - _BARS_WIDTH, 0, bars)]
    return heading, boxes.layers(placed), _sentence(said, Painter(window["legend"], style, 18))


def _text(window: Json, step: int, style: Style, phase: Phase) -> Box:
    """Draw the first lines of the text, or else the lines in which the step first acts."""
    text, width = window["stretch"], _WIDTH - _BARS_WIDTH - _GUTTER
    painter = Painter(window["legend"], style, 26 if len(text["bytes"]) <= 60 else 18)
    tokens = tokens_at(text, step, outlined={"choice": step + 1, "result": step}.get(phase))
    most = limits.FIGURE_LINES if style.hides_answer else _MOST_LINES  # an exam needs all the text
    drawn = _first(painter.lines(tokens, width, text["weights"]), most, window["pages"] > 1, style)
    first = next((n for n, token in enumerate(tokens) if token.outline is not None), None)
    if first is None or any(name == OUTLINED for name, _, _ in drawn.marks):
        return drawn
    near = range(max(0, first - _TOKENS_BEFORE), first + 1)
    start = next(n for n in near if tokens[n].chunk == tokens[first].chunk)
    return _first(painter.lines(tokens[start:], width, text["weights"]), most, True, style)


def _bars(title: str, candidates: list[Json], painter: Painter) -> Box:
    """Draw the candidates. With the answer hidden, they are shuffled and have blanks to fill in."""
    style, hidden = painter.style, painter.style.hides_answer
    if not candidates:
        return Box()
    if hidden:
        candidates = sorted(candidates, key=lambda one: zlib.crc32(str([*one["tokens"]]).encode()))
        figures = [boxes.rectangle(70, painter.height, stroke=style.soft)] * len(candidates)
    else:
        texts = ((f"{one['figure']} {one['mark']}", one["mark"] == "next") for one in candidates)
        figures = [boxes.prose(text, 15, style.ink, bold, _BARS_WIDTH / 2) for text, bold in texts]
    free = _BARS_WIDTH - max(figure.width for figure in figures) - 16
    room = free - _LEAST_BAR  # for a candidate's tokens, which take more lines if they must
    chips = ([painter.chip(id, room) for id in one["tokens"]] for one in candidates)
    names = [boxes.column(boxes.rows(row, room + 1, 2), 2, END) for row in chips]
    name_width = max(name.width for name in names)
    rows = [boxes.prose("Candidates" if hidden else title, 15, style.soft, True, _BARS_WIDTH)]
    for one, name, figure in zip(candidates, names, figures, strict=True):
        colour = style.bar_of(one["colour"], one["mark"] == "next")
        bar = boxes.rectangle(max(1, (free - name_width) * one["length"]), 16, colour, rx=3)
        cells = [boxes.widened(name, name_width, END), Box() if hidden else bar, figure]
        rows.append(boxes.row(cells, gap=8))
    return boxes.column(rows, gap=4)


def _sentence(parts: Sequence[Any], painter: Painter) -> Box:
    """Draw a sentence. Its advice is left out, as a figure has no settings beside it."""
    size, ink = painter.size, painter.style.ink
    words: list[list[str | Box]] = [[]]  # a token and the full stop after it are one word
    for part in parts:
        match part:
            case str():
                first, *others = re.split("(?<= )", part)
                words[-1].append(first)
                words += [[other] for other in others]
            case {"token": id}:
                words[-1] += [Box(1), painter.chip(id), Box(1)]
            case {"word": text}:
                words[-1].append(painter.word(text))
            case {"strong": text}:
                words[-1].append(boxes.prose(text, size, ink, bold=True))

    def drawn(line: Iterable[str | Box]) -> Box:
        """Neighbouring words become one text, which is easier to edit."""
        return boxes.row(list(boxes.written(line, lambda text: [boxes.prose(text, size, ink)])))

    lines = boxes.wrapped(words, _WIDTH - 28, lambda word: drawn(word).width)
    return boxes.column([drawn(chain(*line)) for line in lines], gap=3)
