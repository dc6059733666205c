"""What the player replays: a frame for each step, and the words around the frames.

The player knows nothing of the algorithm behind a replay. At each step it shows a text as tokens,
some candidates as bars, and a sentence on the one that is chosen. To show a new algorithm, write a
class with the members of `Replay`:

- A candidate is any row of tokens: a pair to merge, one piece to remove, or a way to cut a word.
- Its figure is text, so it can be a count, a fraction or a log probability.
- A step may join tokens, cut a chunk anew (`stretch.Recut`), or leave the text as it is.

A long run is too large to send whole, so the player is sent a *window*: one page of the text, and a
range of steps. It asks for the next window well before it needs it.
"""

import ast
import inspect
import textwrap
from collections.abc import Callable, Mapping
from typing import Literal, NotRequired, Protocol, TypedDict

from bpe.display.legend import Json, Legend
from bpe.display.sentences import Sentence
from bpe.display.stretch import Pages

# With the code shown, a step has three phases: look at the candidates, choose one, and apply it.
# Predict puts a vote before them.
Phase = Literal["vote", "survey", "choice", "result"]

MOST_STEPS = 1000  # in one window, such as that of a player that is saved as a file
_OPENING_STEPS = 12  # few, since most texts are typed over and never stepped through
_SHORT_RUN = 40  # steps; such a run is always sent whole
_HISTORY = 30  # how many of the latest steps the player lists
_CURVE_POINTS = 100


class Candidate(TypedDict):
    """One of the things that a step chooses among, drawn as a bar."""

    tokens: list[int]  # ids
    figure: str  # what is written beside the bar
    length: float  # of the bar, from 0 to 1
    chosen: NotRequired[bool]  # the step takes this candidate
    best: NotRequired[bool]  # it is a right answer in Predict
    mark: NotRequired[str]  # a word after the figure, such as "next", "tied" or "skipped"
    colour: NotRequired[int]  # that of the token which it spells; the window adds this


class Change(TypedDict):
    """What a step does, in short, for the list of the steps so far."""

    label: str
    sentence: Sentence


class Frame(TypedDict):
    """The state after some number of steps, and the step that comes next."""

    sentence: Sentence
    candidates: list[Candidate]  # best first
    figures: dict[str, str]  # each value under its label, as in {"tokens": "1,200"}
    idle: NotRequired[bool]  # the next step leaves the text as it is, so Play passes over it


class CodeLine(TypedDict):
    """A line of the algorithm's code, and the phase in which it is lit, if any."""

    text: str
    phase: Phase | None


class Wording(TypedDict):
    """The words that are the same at every step."""

    steps: str  # what the steps are called, as in "3 of 20 merges"
    step: str  # and one of them, as in "Next merge"
    curve: str  # what the curve over the slider measures
    candidates: str  # the title of the bars
    history: str  # the title of the list of steps
    pick: str  # how to choose a candidate by hand, where that is allowed
    question: str  # what Predict asks
    separator: str  # goes between a candidate's tokens in a sentence
    verb: str  # goes between a candidate and its figure, as in "a + b has 3"
    survey: Sentence  # what the first phase says
    result: Sentence  # what the last phase says before the step's change


class Replay(Protocol):
    """Anything that the player can step through."""

    @property
    def name(self) -> str:
        """A name that tells this replay from every other."""

    @property
    def total(self) -> int:
        """The number of steps. There is a frame for each of 0 to `total`."""

    @property
    def pages(self) -> Pages:
        """The text, which can be drawn at any step."""

    @property
    def wording(self) -> Wording:
        """The titles and the fixed sentences."""

    @property
    def code(self) -> list[CodeLine]:
        """The algorithm's code, or no lines if there is none to show."""

    def legend(self) -> Legend:
        """Start a legend that can describe this replay's tokens."""

    def frame(self, step: int) -> Frame:
        """Describe the state after `step` steps."""

    def change(self, step: int) -> Change:
        """Say in short what step number `step` did, counting from 1."""

    def height(self, step: int) -> float:
        """Return the height of the curve after `step` steps."""


def main_loop(function: Callable[..., object], signs: Mapping[str, Phase]) -> list[CodeLine]:
    """List the lines of a function's first loop. A line that holds a sign gets the sign's phase."""
    source = textwrap.dedent(inspect.getsource(function))
    loop = next(n for n in ast.walk(ast.parse(source)) if isinstance(n, ast.While | ast.For))
    lines = source.splitlines()[loop.lineno - 1 : loop.end_lineno]

    def phase_of(line: str) -> Phase | None:
        return next((phase for sign, phase in signs.items() if sign in line), None)

    return [{"text": line[loop.col_offset :], "phase": phase_of(line)} for line in lines]


def first_phase(replay: Replay, step: int, predict: bool, beats: bool) -> Phase:
    """Say in which phase a player shows a step that it has just reached."""
    if step < replay.total and predict and replay.frame(step)["candidates"]:
        return "vote"
    return "survey" if step < replay.total and beats and replay.code else "choice"


def window(replay: Replay, request: Json | None = None) -> Json:
    """Answer a player's request for a window. Each of its fields can be left out:

    - `step`, which the window must hold;
    - `page` of the text, or None for the page on which the next step acts;
    - `steps`, how many to send, or None for the few that a player opens with.
    """
    request = {"step": 0, "page": 0, "steps": None} | (request or {})
    step, page, total = request["step"], request["page"], replay.total
    size = min(request["steps"] or (_OPENING_STEPS if total > _SHORT_RUN else total), MOST_STEPS)
    first = max(0, min(step - size // 4, total - size))
    page = replay.pages.page_of(step + 1) if page is None else page
    return build(replay, range(first, min(first + size, total) + 1), page) | {"request": request}


def left_out(window: Json) -> str:
    """Say how much of a long replay a window holds. Of a whole one, say nothing."""
    first, last, notes = window["first"], window["first"] + len(window["frames"]) - 1, []
    if (first, last) != (0, window["total"]):
        notes.append(f"This player holds steps {first:,} to {last:,} of {window['total']:,}.")
    if window["pages"] > 1:
        notes.append(f"It shows page {window['page'] + 1:,} of the text's {window['pages']:,}.")
    return " ".join(notes)


def build(replay: Replay, shown: range, page: int) -> Json:
    """Gather all that the browser needs to draw these steps of this page of the text."""
    legend, total = replay.legend(), replay.total
    frames = [replay.frame(step) for step in shown]
    listed = range(max(1, shown.start - _HISTORY), min(shown.stop, total) + 1)
    changes = {step: replay.change(step) for step in listed}
    for frame in frames:
        for candidate in frame["candidates"]:
            legend.add(candidate["tokens"])
            candidate["colour"] = legend.colour(candidate["tokens"])
        _add_sentence(legend, frame["sentence"])
    for change in changes.values():
        _add_sentence(legend, change["sentence"])
    page = min(page, len(replay.pages) - 1)
    sampled = sorted({total * point // _CURVE_POINTS for point in range(_CURVE_POINTS + 1)})
    return {
        "kind": "player",
        "name": replay.name,
        "stretch": replay.pages.stretch(page, legend),
        "legend": legend.json(),
        "page": page,
        "pages": len(replay.pages),
        "total": total,
        "first": shown.start,
        "frames": frames,
        "changes": changes,
        "historyLength": _HISTORY,
        "curve": [{"step": step, "height": round(replay.height(step), 3)} for step in sampled],
        "wording": replay.wording,
        "code": replay.code,
    }


def _add_sentence(legend: Legend, sentence: Sentence) -> None:
    for part in sentence:
        if isinstance(part, str):
            continue
        if "token" in part:
            legend.add([part["token"]])
        legend.add_text(part.get("word", ""))
