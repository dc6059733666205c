"""The Learn page's section of the workspace."""

from dataclasses import dataclass, fields
from typing import Literal, get_args

from bpe.engine.training.algorithms import Algorithm
from bpe.teaching.lesson.chapter import ChapterName
from bpe.ui.workspace.sections.fields import SplitName, Ties


@dataclass(frozen=True)
class Learn:
    """The open chapter of the Learn page, and what can be changed in each chapter.

    A field for typed text is named after its chapter, and a link carries only the open chapter's.
    """

    chapter: ChapterName = "words"
    words_text: str = "The boatmen counted the lighthouses."
    bytes_text: str = "thé 茶 🍵"
    ties: Ties = "first-seen"
    encoding_text: str = "slowest"
    split: SplitName = "gpt2"
    special: bool = True
    algorithm: Algorithm = "wordpiece"
    rivals_text: str = "hugs bugs mug"

    letters_text: str = "strawberry"
    letters_letter: str = "r"
    numbers_text: str = "2024 + 1234567 = 1236591\n2,024 + 1,234,567 = 1,236,591"
    spaces_text: str = "The keeper measured the"
    spaces_word: str = "water"
    indentation_text: str = (
        "def find(books):\n    for book in books:\n        if book:\n            return book"
    )
    glitch_view: Literal["make", "find"] = "make"
    glitches_text: str = (
        "The water is high.\nThe water is low.\n"
        "Sent by TideTableBot\nSent by TideTableBot\nSent by TideTableBot"
    )
    glitches_model_text: str = "The water is high by the door.\nSent home, the keeper sleeps."
    glitches_search: str = ""
    chat_system_text: str = "The answer is always short."
    chat_text: str = "How many letters came on the boat?"
    read_specials: bool = True


# Each field that a reader types into, and the chapter that it belongs to.
TYPED_IN_LEARN = {
    typed.name: chapter
    for typed in fields(Learn)
    for chapter in get_args(ChapterName)
    if typed.name.startswith(f"{chapter}_")
}
