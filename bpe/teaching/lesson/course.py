"""The lesson's two parts, and their chapters in order."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, cast

from bpe.engine.tokenizer import Tokenizer
from bpe.teaching.exhibits import Part, gathered
from bpe.teaching.lesson import basics, charted, stumbles
from bpe.teaching.lesson.chapter import Chapter, ChapterName, Choices, Prose
from bpe.teaching.lesson.specimens import Specimens, choose


class Unit(NamedTuple):
    """One part of the lesson: a run of chapters on one subject, each a title and a function."""

    title: str
    purpose: str
    chapters: dict[ChapterName, tuple[str, Callable[..., Chapter]]]


BASICS = Unit(
    "How BPE works",
    "Learn how byte-pair encoding (BPE) cuts text into tokens, one short chapter at a time.",
    {
        "words": ("Why not words or characters?", basics.words),
        "bytes": ("Text is bytes", basics.text_is_bytes),
        "merging": ("Count and merge", basics.merging),
        "ties": ("Ties", basics.ties),
        "encoding": ("Encoding new text", basics.encoding),
        "splitting": ("Splitting and special tokens", basics.splitting),
        "size": ("How large a vocabulary?", charted.size),
        "languages": ("Who pays more?", charted.languages),
        "rivals": ("WordPiece and Unigram", basics.rivals),
    },
)
STUMBLES = Unit(
    "Why models stumble",
    "See what a model is given in the cases where it makes surprising mistakes.",
    {
        "letters": ("Counting letters", stumbles.letters),
        "numbers": ("Numbers in pieces", stumbles.numbers),
        "spaces": ("Spaces and capitals", stumbles.spaces),
        "indentation": ("Indented code", stumbles.indentation),
        "glitches": ("Glitch tokens", stumbles.glitches),
        "chat": ("A chat as tokens", stumbles.chat),
    },
)
UNITS = (BASICS, STUMBLES)
TITLES = {name: title for unit in UNITS for name, (title, _) in unit.chapters.items()}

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
    return dict(enumerate(TITLES)).get(list(TITLES).index(name) + by)


def next_label(name: ChapterName) -> str:
    """Say what follows a chapter: the next one, the next part, or the exercises."""
    if (following := neighbour(name, 1)) is None:
        return "Next: test yourself"
    unit = unit_of(following)
    return f"Next: {TITLES[following] if unit is unit_of(name) else unit.title}"


def specimens_for(name: ChapterName, load: Callable[[str], Tokenizer | None]) -> Specimens | None:
    """Choose the tokenizers that a chapter examines. Those of the first part examine none."""
    return choose(load) if name in STUMBLES.chapters else None


def chapter(
    name: ChapterName, chosen: Choices, at_hand: Specimens | None
) -> tuple[Prose, list[Part]]:
    """Give a chapter's words and its exhibit. `at_hand` comes from `specimens_for`."""
    _, write = unit_of(name).chapters[name]
    written = write(chosen, at_hand) if at_hand else write(chosen)
    return cast(Prose, next(written)), gathered(cast(Iterator[Part], written), chosen)
