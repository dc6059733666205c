"""Draw a stretch as lines of tokens. It is to a figure what browser/text.js is to a page."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

from bpe.display.legend import Json
from bpe.display.stretch import OPEN
from bpe.display.svg import boxes
from bpe.display.svg.boxes import Box, Placed
from bpe.display.svg.painter import ByteCells, Painted, Painter

_TOKEN_GAP = 2
_CHUNK_GAP = 10
_WORDS_LISTED = 7
_OUTLINE = 3  # how far an outline stands from its tokens
_SMALL = 0.62  # the size of ids and captions, as a share of the tokens'


class DrawnToken(NamedTuple):
    """A token of a stretch, at one step."""

    id: int
    span: range  # its cells
    chunk: int  # the number of its chunk
    outline: int | None = None  # tokens that share a number are outlined together


def tokens_at(stretch: Json, step: int = 0, outlined: int | None = None) -> list[DrawnToken]:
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
    tokens, chunk = list[DrawnToken](), 0
    for start, end in pairwise([*starts, len(gaps)]):
        closed = gaps[start + 1 : end]  # the last merge inside a token is the one that made it
        if start == 0:
            closed += [grown for grown in stretch["growsLeft"] if grown <= step]
        if end == len(gaps):
            closed += [grown for grown in stretch["growsRight"] if grown <= step]
        latest = max(closed) if closed else 0
        chunk, outline = chunk_at.get(start, chunk), None
        if tokens and start in bridged:
            outline = tokens[-1].outline
        elif end in bridged or start in recut_cells or latest == outlined:
            outline = start
        id = stretch["made"][latest] if latest else ids[start]
        tokens.append(DrawnToken(id, range(start, end), chunk, outline))
    return tokens


class _Item(NamedTuple):
    """A token with its drawing and, once it is in a line, its place there."""

    token: DrawnToken
    painted: Painted
    left: float = 0

    @property
    def right(self) -> float:
        return self.left + self.painted.box.width


@dataclass(frozen=True)
class Typesetter:
    """Sets the tokens of one stretch in lines of at most `width`."""

    stretch: Json
    painter: Painter
    width: float
    with_ids: bool = False
    is_running_text: bool = True  # if so, chunks are underlined and Arabic is set flush right

    @cached_property
    def cells(self) -> ByteCells:
        """The stretch's bytes and letters."""
        return ByteCells(self.stretch["bytes"], self.stretch["letters"])

    def lines(self, tokens: Iterable[DrawnToken]) -> Iterator[tuple[Box, list[DrawnToken]]]:
        """Yield each line with the tokens in it. A line is not drawn until it is asked for."""
        line, used, direction = list[_Item](), 0.0, ""
        for token in tokens:
            item = self._item(token)
            direction = direction or self._letter_direction(item)
            used += item.painted.box.width + (self._gap(line[-1].token, token) if line else 0)
            line.append(item)
            while len(line) > 1 and used + self._count(token).width > self.width:
                cut = self._best_break(line)
                yield self._line(line[:cut], direction), [item.token for item in line[:cut]]
                line = line[cut:]
                used = self._set(line, "ltr")[-1].right
            if self._ends_line(token):
                yield self._line(line, direction), [item.token for item in line]
                line, used, direction = [], 0, ""
        if line:
            yield self._line(line, direction), [item.token for item in line]

    def block(self, tokens: Iterable[DrawnToken]) -> Box:
        """Draw a few tokens as one box, which is no wider than they need."""
        return boxes.column([line for line, _ in self.lines(tokens)])

    def _ends_line(self, token: DrawnToken) -> bool:
        """Say whether a line break follows a token. In a short table, each word has its line."""
        if weights := self.stretch.get("weights"):
            return len(weights) <= _WORDS_LISTED and token.span.stop in self.stretch["chunks"]
        return self.cells.bytes[token.span[-1]] == ord("\n")

    def _item(self, token: DrawnToken) -> _Item:
        clipped = token.span.start in self.stretch.get("clipped", ())
        room = self.width - self._count(token).width - 2 * _OUTLINE
        least = self._id(token).width + 6
        painted = self.painter.token(token.id, self.cells, token.span, room, least, clipped)
        return _Item(token, painted)

    def _letter_direction(self, item: _Item) -> str:
        """Return the direction that a token gives its paragraph. Digits give none."""
        text = self.cells.text(item.token.span[:40])
        return "" if text.isascii() and not any(map(str.isalpha, text)) else item.painted.direction

    def _id(self, token: DrawnToken) -> Box:
        text = str(token.id) if self.with_ids and token.id >= 0 else ""
        entry = self.painter.entry(token.id)
        if text and entry["look"] == "unknown":  # its box shows the text that it stands for
            text = f"{entry['text']} {text}"
        return boxes.prose(text, _SMALL * self.painter.size, self.painter.style.soft)

    def _count(self, token: DrawnToken) -> Box:
        """Write how often a token's word occurs, if the text is a table of word counts."""
        weights = self.stretch.get("weights")
        text = f"× {weights[token.chunk]:,}" if weights else ""
        return boxes.prose(text, 0.85 * self.painter.size, self.painter.style.soft)

    def _gap(self, before: DrawnToken, after: DrawnToken) -> float:
        if before.chunk == after.chunk:
            return _TOKEN_GAP + 2 * _OUTLINE * (before.outline != after.outline)
        count = self._count(before).width
        return count + 4 * _CHUNK_GAP if count else _CHUNK_GAP

    def _best_break(self, line: list[_Item]) -> int:
        """Choose where to end a full line: between chunks, or else between characters."""

        def merit(place: int) -> tuple[bool, bool, bool, int]:
            before, after = line[place - 1].token, line[place].token
            between_letters = self.cells.owner(after.span.start) in (None, after.span.start)
            outside = after.outline is None or before.outline != after.outline
            return before.chunk != after.chunk, outside, between_letters, place

        return max(range(1, len(line)), key=merit)

    def _set(self, line: list[_Item], direction: str) -> list[_Item]:
        """Give each token its place, from left to right."""
        if self.stretch.get("weights"):  # a table's words stay in order, whatever their script
            words = (list(word) for _, word in groupby(line, lambda item: item.token.chunk))
            line = [item for word in words for item in _in_visual_order(word, "")]
        else:
            line = _in_visual_order(line, direction)
        placed: list[_Item] = []
        for token, painted, _ in line:
            left = placed[-1].right + self._gap(placed[-1].token, token) if placed else 0
            placed.append(_Item(token, painted, left))
        return placed

    def _line(self, line: list[_Item], direction: str) -> Box:
        placed, style, height = self._set(line, direction), self.painter.style, self.painter.height
        captions = list(self._captions(placed))
        top = _OUTLINE + max((box.height for _, _, box in captions), default=0)
        bottom = top + height + _OUTLINE + 3
        parts: list[Placed] = list(captions)
        for token, painted, left in placed:
            number = boxes.widened(self._id(token), painted.box.width, "middle")
            parts += [(left, top, painted.box), (left, bottom, number)]
        for token, left, right in _extents(placed, lambda token: token.chunk):
            if self.stretch.get("weights"):
                count = self._count(token)
                parts.append((right + _CHUNK_GAP, top + (height - count.height) / 2, count))
            elif self.is_running_text and len(self.stretch["chunks"]) > 1:
                parts.append(boxes.line(left, bottom, right, bottom, style.bar, 1.5))
        for token, left, right in _extents(placed, lambda token: token.outline):
            if token.outline is not None:
                size = right - left + 2 * _OUTLINE, height + 2 * _OUTLINE
                outline = boxes.rectangle(
                    *size, radius=6, stroke=style.accent, stroke_width=2.5, class_="outline"
                )
                parts.append((left - _OUTLINE, top - _OUTLINE, outline))
        drawn = boxes.layers(parts)
        is_flush_right = (
            direction == "rtl" and self.is_running_text and not self.stretch.get("weights")
        )
        return boxes.widened(drawn, self.width, "end") if is_flush_right else drawn

    def _captions(self, placed: list[_Item]) -> Iterator[Placed]:
        """Write each divided character above its bytes."""
        reach: dict[int, list[float]] = {}
        for _, painted, x in placed:
            for cell, left, right in painted.tiles:
                if (owner := self.cells.owner(cell)) is not None:
                    reach.setdefault(owner, []).extend([x + left, x + right])
        small = Painter(self.painter.legend, self.painter.style, 0.75 * self.painter.size)
        for owner, edges in reach.items():
            left, right = min(edges), max(edges)
            letter = small.word(self.cells.letters[owner], right - left + 8)
            yield (left + right - letter.width) / 2, 0, letter
            yield boxes.line(left, letter.height - 1, right, letter.height - 1, small.style.soft)


def _in_visual_order(line: list[_Item], direction: str) -> list[_Item]:
    order = visual_order([item.painted.direction for item in line], direction)
    return [line[place] for place in order]


def visual_order(directions: Sequence[str], paragraph: str) -> list[int]:
    """List the places of a line's tokens from left to right, as Arabic and Hebrew need.

    A token with no direction follows its two neighbours if they agree, and else the paragraph.

    >>> visual_order(["ltr", "rtl", "", "rtl", ""], "ltr")
    [0, 3, 2, 1, 4]
    """
    if "rtl" not in (*directions, paragraph):
        return list(range(len(directions)))
    paragraph = paragraph or next(filter(None, directions))

    def resolved(place: int) -> str:
        before = next(filter(None, directions[place::-1]), paragraph)
        return before if before == next(filter(None, directions[place:]), paragraph) else paragraph

    runs = [
        list(places)[:: -1 if flow == "rtl" else 1]
        for flow, places in groupby(range(len(directions)), resolved)
    ]
    return [place for run in runs[:: -1 if paragraph == "rtl" else 1] for place in run]


def _extents(
    placed: list[_Item], key: Callable[[DrawnToken], object]
) -> Iterator[tuple[DrawnToken, float, float]]:
    """Yield the first token, the left and the right of each run of tokens that share a key."""
    for _, grouped in groupby(placed, lambda item: key(item.token)):
        run = list(grouped)
        yield run[0].token, run[0].left, run[-1].right
