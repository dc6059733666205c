"""The lesson's two parts, and their chapters in order."""

from dataclasses import dataclass, replace
from pathlib import Path

from bpe.teaching.exercises.exercises import Dice
from bpe.teaching.exhibits import Part, Say, gathered
from bpe.teaching.lesson import basics, charted, experiments, stumbles
from bpe.teaching.lesson.chapter import Chapter, ChapterName, Choices, Prose
from bpe.teaching.lesson.experiments import Specimens


@dataclass(frozen=True)
class Unit:
    """One part of the lesson: a run of chapters on one subject."""

    title: str
    purpose: str
    chapters: dict[ChapterName, Chapter]


BASICS = Unit(
    "How BPE works",
    "Learn how byte-pair encoding (BPE) cuts text into tokens, one short chapter at a time.",
    {
        "words": basics.WORDS,
        "bytes": basics.BYTES,
        "merging": basics.MERGING,
        "ties": basics.TIES,
        "encoding": basics.ENCODING,
        "splitting": basics.SPLITTING,
        "size": charted.SIZE,
        "languages": charted.PARITY,
        "rivals": basics.RIVALRY,
    },
)
STUMBLES = Unit(
    "Why models stumble",
    "See what a model is given in the cases where it makes surprising mistakes.",
    {
        "letters": stumbles.LETTERS,
        "numbers": stumbles.NUMBERS,
        "spaces": stumbles.SPACES,
        "indentation": stumbles.INDENTATION,
        "glitches": stumbles.GLITCHES,
        "chat": stumbles.CHAT,
    },
)
UNITS = (BASICS, STUMBLES)
CHAPTERS = BASICS.chapters | STUMBLES.chapters

# What both hosts put in a chapter's page, so that it can be presented.
STYLE, SCRIPT = (Path(__file__).with_name(name) for name in ("lesson.css", "presenting.js"))
SLIDE_BUTTONS = """<div class="slide-buttons">
<button type="button" class="lesson-present" data-slides="start">Present lesson</button>
<button type="button" data-slides="-1" aria-label="Previous slide">←</button>
<button type="button" data-slides="1" aria-label="Next slide">→</button>
<button type="button" data-slides="stop">Exit</button></div>"""


def unit_of(name: ChapterName) -> Unit:
    """Find the part of the lesson that a chapter is in."""
    return next(unit for unit in UNITS if name in unit.chapters)


def short_title(name: ChapterName) -> str:
    """Name a chapter for the row of contents."""
    return f"{list(unit_of(name).chapters).index(name) + 1} · {name.capitalize()}"


def neighbour(name: ChapterName, by: int) -> ChapterName | None:
    """Find the next chapter (1) or the one before (-1), if there is one."""
    return dict(enumerate(CHAPTERS)).get(list(CHAPTERS).index(name) + by)


def next_label(name: ChapterName) -> str:
    """Say what follows a chapter: the next one, the next part, or the exercises."""
    if (following := neighbour(name, 1)) is None:
        return "Next: test yourself"
    unit = unit_of(following)
    return f"Next: {CHAPTERS[following].title if unit is unit_of(name) else unit.title}"


def prose(name: ChapterName, at_hand: Specimens | None = None) -> Prose:
    """Write a chapter's words. Its answers are shuffled, in the same way for every reader.

    The second part is written about the specimens `at_hand`, which are miniatures by default.
    """
    written = CHAPTERS[name].prose(*_examined(name, at_hand))
    return replace(written, options=tuple(Dice(f"lesson {name}").shuffled(written.options)))


def task(written: Prose) -> Say:
    """Tell the reader what to do with a chapter's exhibit."""
    return Say(f"Try it. {written.task}", "info")


def exhibit(name: ChapterName, chosen: Choices, at_hand: Specimens | None = None) -> list[Part]:
    """List the inputs and views of a chapter's exhibit."""
    return gathered(CHAPTERS[name].exhibit(chosen, *_examined(name, at_hand)), chosen)


def _examined(name: ChapterName, at_hand: Specimens | None) -> list[Specimens]:
    return [at_hand or experiments.choose({})] if name in STUMBLES.chapters else []
