"""What a chapter of the lesson consists of, and what a reader can change in it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from bpe.display import views
from bpe.display.encoded import Encoded
from bpe.display.labels import label
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training.algorithms import Algorithm
from bpe.teaching.dice import Dice
from bpe.teaching.exhibits import Link, Page, Part, Picture, Say, verdict
from bpe.teaching.lesson.sources import Source

ChapterName = Literal[
    "words", "bytes", "merging", "ties", "encoding", "splitting", "size", "languages", "rivals",
    "letters", "numbers", "spaces", "indentation", "glitches", "chat",
]  # fmt: skip


@dataclass(frozen=True)
class Choices:
    """The values of all the exhibits' inputs. A field for typed text is named after its chapter."""

    words_text: str = "The boatmen counted the lighthouses."
    bytes_text: str = "thé 茶 🍵"
    ties: str = "first-seen"
    encoding_text: str = "slowest"
    split: str = "gpt2"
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


OPENING = Choices()  # what the exhibits open on, and so what the chapters' words are about


@dataclass(frozen=True)
class Prose:
    """A chapter's text, the task for its exhibit, and its question."""

    paragraphs: list[str]
    task: str
    question: str
    right: tuple[str, str]  # the answer, and the reason for it
    wrong: dict[str, str]  # the other answers, each with what is wrong with it
    sources: Sequence[Source] = ()  # for whatever it says that tokens alone cannot show

    def answers(self, name: ChapterName) -> dict[str, Say]:
        """Give each answer's verdict. They are shuffled, in the same way for every reader."""
        shuffled = Dice(f"lesson {name}").shuffled([self.right, *self.wrong.items()])
        return {text: verdict(text == self.right[0], reason) for text, reason in shuffled}


# A chapter yields its words, and then the parts of its exhibit.
Chapter = Iterator[Prose | Part]


def further(page: Page, example: str = "", **sections: Mapping[str, object]) -> Link:
    """Link to the page on which an exhibit can be taken further."""
    return Link(f"Go further on the {page.capitalize()} page", page, sections, example)


def encoded(tokenizer: Tokenizer, text: str) -> Encoded:
    """Encode a text for drawing."""
    return Encoded(tokenizer, tokenizer.explain(text))


def tokens(tokenizer: Tokenizer, text: str, title: str, with_ids: bool = False) -> Picture:
    """Picture a text's tokens, perhaps with their ids beside them."""
    drawn = encoded(tokenizer, text)
    ids = str(drawn.explanation.ids) if with_ids else None
    return Picture(views.tokens_view(drawn), title, ids)


def cut(tokenizer: Tokenizer, text: str) -> str:
    """Write a text's tokens with dots between them."""
    return " · ".join(label(tokenizer.token(id)) for id in tokenizer.encode(text))
