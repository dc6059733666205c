"""Draw the pictures of `bpe.display.views`: a text's tokens, merge trees and aligned tokenizers."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from bpe import limits
from bpe.display import labels
from bpe.display.legend import Json
from bpe.display.svg import boxes, lettering, widths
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
        rows = [boxes.row(line, 14) for line in boxes.wrapped(leaves, WIDTH, 14)]
        return boxes.column([part for row in rows for part in (room, row)])
    drawn = [_branch(picture["tree"], Painter(picture["legend"], style))[0] for picture in pictures]
    return boxes.column(
        [boxes.row(row, 28, "start") for row in boxes.wrapped(drawn, WIDTH, 28)], 28
    )


def _leaves(tree: Json) -> list[int]:
    return [id for parent in tree["parents"] for id in _leaves(parent)] or [tree["id"]]


def _branch(tree: Json, painter: Painter) -> tuple[Box, float]:
    """Draw a token above its parents. Return the drawing, and where the token's middle is."""
    style, merge = painter.style, painter.entry(tree["id"]).get("merge")
    caption = f"id {tree['id']}" + (f" · merge {merge:,}" if merge else "")
    parts = [painter.chip(tree["id"]), lettering.prose(caption, 12, style.soft)]
    if tree["goesOn"]:
        parts.append(lettering.prose("…", 16, style.soft))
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
        lettering.prose(name, 16, style.soft, room=_NAMES_WIDTH)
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
    line, used = list[_Column](), 0.0
    for n, ends_line in enumerate(picture["breaks"]):
        cells = [setter.block(row[n]) for setter, row in zip(setters, cut, strict=True)]
        if original:
            cells.insert(0, setters[0].painter.word(original[n], room - 8))
        width = max(cell.width for cell in cells) + 11
        if line and used + width > room:
            yield line
            line, used = [], 0
        line.append((n, cells))
        used += width
        if ends_line:
            yield line
            line, used = [], 0
    if line:
        yield line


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
    return _direction_of("".join(letters))


def _direction_of(text: str) -> str:
    has_digits = any(map(str.isdigit, text))
    return next(filter(None, map(labels.direction, text)), "ltr" if has_digits else "")


def _question(text: str, painter: Painter, names: Sequence[str]) -> Box:
    """Draw a text letter by letter, and under each line a blank for each tokenizer's answer."""
    style, most = painter.style, max(1, limits.FIGURE_LINES // (1 + len(names)))
    letters = widths.letters(text)[: 80 * most]
    titles = [lettering.prose(name, 16, style.soft, room=_NAMES_WIDTH) for name in names]
    indent = max(title.width for title in titles)
    indent += 12 if indent else 0
    lines = boxes.wrapped(map(painter.word, letters), WIDTH - indent, 6)
    parts, done = list[Box](), 0
    for line in lines[:most]:
        flows = [_direction_of(letter) for letter in letters[done : done + len(line)]]
        done += len(line)
        drawn = boxes.row([line[place] for place in visual_order(flows, "")], 6)
        parts.append(boxes.row([Box(indent), drawn]))
        blank = boxes.line(indent, 44, WIDTH, 44, style.soft)
        parts += [boxes.layers([(0, 20, title), blank]) for title in titles]
    if "".join(letters[:done]) != text:
        parts.append(_note(_PART_ONLY, style))
    return boxes.column(parts, gap=8)


def _note(text: str, style: Style) -> Box:
    return lettering.prose(text, 14, style.soft)
