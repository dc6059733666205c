"""What the player replays: a frame for each step, and the words around the frames.

The player knows nothing of the algorithm behind a replay. At each step it shows a text as tokens,
some candidates as bars, and a sentence on the one that is chosen. To show a new algorithm, write a
subclass of `Replay`:

- A candidate is any row of tokens: a pair to merge, one piece to remove, or a way to cut a word.
- Its figure is text, so it can be a count, a fraction or a log probability.
- A step may join tokens, cut a chunk anew (`stretch.Recut`), or leave the text as it is.

A long run is too large to send whole, so the player is sent a *window*: one page of the text, and a
range of steps. It asks for the next window well before it needs it.
"""

import ast
import inspect
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

from bpe.display.legend import Json, Legend
from bpe.display.stretch import Pages

# With the code shown, a step has three phases: look at the candidates, choose one, and apply it.
# Predict puts a vote before them.
Phase = Literal["vote", "survey", "choice", "result"]

MOST_STEPS = 1000  # in one window, such as that of a player that is saved as a file
_OPENING_STEPS = 6
_SHORT_RUN = 40  # steps; such a run is always sent whole
_HISTORY = 30  # how many of the latest steps the player lists
_CURVE_POINTS = 100


@dataclass
class Candidate:
    """One of the things that a step chooses among, drawn as a bar."""

    tokens: Sequence[int]  # ids
    figure: str  # what is written beside the bar
    length: float  # of the bar, in any unit: the longest fills the chart
    best: bool  # it is a right answer in Predict
    mark: str = ""  # a word after the figure, such as "tied". The step takes the "next"


class Frame(NamedTuple):
    """The state after some number of steps, and the step that comes next."""

    sentence: str  # with the tags of `sentences`
    candidates: list[Candidate]  # best first
    figures: dict[str, str]  # each value under its label, as in {"tokens": "1,200"}
    idle: bool = False  # the next step leaves the text as it is, so Play passes over it


class Wording(NamedTuple):
    """The words that are the same at every step."""

    step: str  # what one step is called, as in "Next merge"
    candidates: str  # the title of the bars
    history: str  # the title of the list of steps
    question: str  # what Predict asks
    verb: str  # goes between a candidate and its figure, as in "a + b has 3"
    steps: str = "steps"  # as in "3 of 20 steps"
    curve: str = "bytes per token"  # what the curve over the slider measures
    pick: str = ""  # how to choose a candidate by hand, where that is allowed
    survey: str = ""  # what the first phase says
    result: str = ""  # what the last phase says before the step's change


class Replay(ABC):
    """Anything that the player can step through."""

    wording: ClassVar[Wording]
    code: ClassVar[Sequence[Json]] = ()  # the algorithm's, if there is any to show
    name: str  # tells this replay from every other
    total: int  # the number of steps. There is a frame for each of 0 to `total`
    pages: Pages  # the text, which can be drawn at any step

    @abstractmethod
    def legend(self) -> Legend:
        """Start a legend that can describe this replay's tokens."""

    @abstractmethod
    def frame(self, step: int) -> Frame:
        """Describe the state after `step` steps, and the step that comes next."""

    @abstractmethod
    def change(self, step: int) -> tuple[str, str]:
        """Give a label and a short sentence for what step number `step` did, counting from 1."""

    @abstractmethod
    def height(self, step: int) -> float:
        """Return the height of the curve after `step` steps."""


def choosing(bars: list[Candidate], place: int | None) -> list[Candidate]:
    """Mark the candidate that the step takes, if there is a step, and any that tie for best."""
    if place is not None:
        best = [bar for bar in bars if bar.best]
        for bar in best if len(best) > 1 else ():
            bar.mark = "tied"
        bars[place].mark = "next"
    return bars


def main_loop(function: Callable[..., object], signs: Mapping[str, Phase]) -> Sequence[Json]:
    """List the lines of a function's first loop. A line that holds a sign gets the sign's phase."""
    source = textwrap.dedent(inspect.getsource(function))
    loop = next(n for n in ast.walk(ast.parse(source)) if isinstance(n, ast.While | ast.For))
    lines = source.splitlines()[loop.lineno - 1 : loop.end_lineno]
    phases = {line: phase for line in lines for sign, phase in signs.items() if sign in line}
    return [{"text": line[loop.col_offset :], "phase": phases.get(line)} for line in lines]


def first_phase(replay: Replay, step: int, predict: bool, beats: bool) -> Phase:
    """Say in which phase a player shows a step that it has just reached."""
    if step < replay.total and predict and replay.frame(step).candidates:
        return "vote"
    return "survey" if step < replay.total and beats and replay.code else "choice"


def window(replay: Replay, request: Json | None = None) -> Json:
    """Answer a player's request for a window. Each of its fields can be left out:

    - `step`, which the window must hold;
    - `page` of the text, or None for the page on which the next step acts;
    - `steps`, how many to send, or None for the few that a player opens with.

    Most texts are typed over and never stepped through, so an opening window is kept cheap: it
    describes no token that is made after its own steps. Any other can draw the text at every step.
    """
    request = {"step": 0, "page": 0, "steps": None} | (request or {})
    step, page, total = request["step"], request["page"], replay.total
    size = min(request["steps"] or (_OPENING_STEPS if total > _SHORT_RUN else total), MOST_STEPS)
    first = max(0, min(step - size // 4, total - size))
    page = replay.pages.page_of(step + 1) if page is None else page
    last = min(first + size, total)
    until = total if request["steps"] else last
    return build(replay, range(first, last + 1), page, until) | {"request": request}


def left_out(window: Json) -> str:
    """Say how much of a long replay a window holds. Of a whole one, say nothing."""
    first, last, notes = window["first"], window["first"] + len(window["frames"]) - 1, []
    if (first, last) != (0, window["total"]):
        notes.append(f"This player holds steps {first:,} to {last:,} of {window['total']:,}.")
    if window["pages"] > 1:
        notes.append(f"It shows page {window['page'] + 1:,} of the text's {window['pages']:,}.")
    return " ".join(notes)


def build(replay: Replay, shown: range, page: int, until: int = 0) -> Json:
    """Gather all that is needed to draw these steps of a page, and its text `until` a later one."""
    legend, total, wording = replay.legend(), replay.total, replay.wording
    page = min(page, len(replay.pages) - 1)
    listed = range(max(1, shown.start - _HISTORY), min(shown.stop, total) + 1)
    sampled = sorted({total * point // _CURVE_POINTS for point in range(_CURVE_POINTS + 1)})
    phases = {"survey": legend.sentence(wording.survey), "result": legend.sentence(wording.result)}
    return {
        "kind": "player",
        "name": replay.name,
        "page": page,
        "pages": len(replay.pages),
        "stretch": replay.pages.stretch(page, legend, max(until, shown[-1])),
        "total": total,
        "first": shown.start,
        "frames": [_written(replay, step, legend) for step in shown],
        "changes": {
            step: {"label": label, "sentence": legend.sentence(sentence)}
            for step, (label, sentence) in zip(listed, map(replay.change, listed), strict=True)
        },
        "historyLength": _HISTORY,
        "curve": [{"step": step, "height": round(replay.height(step), 3)} for step in sampled],
        "wording": wording._asdict() | phases,
        "code": replay.code,
        "legend": legend.json(),  # last, as it describes the tokens of all the rest
    }


def _written(replay: Replay, step: int, legend: Legend) -> Json:
    """Write a frame for the browser. Each bar gets the colour of the token that it spells."""
    sentence, bars, figures, idle = replay.frame(step)
    longest = max((bar.length for bar in bars), default=0) or 1
    for bar in bars:
        legend.ids.update(bar.tokens)
        bar.length = round(bar.length / longest, 2)
    return {
        "sentence": legend.sentence(sentence),
        "candidates": [vars(bar) | {"colour": legend.colour(bar.tokens)} for bar in bars],
        "figures": figures | {replay.wording.curve: f"{replay.height(step):,.2f}"},
        "idle": idle,
    }
