"""The Examples menu: the textbooks' own cases, and sample texts."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from bpe.engine.pipeline.splits import as_split
from bpe.engine.training import algorithms
from bpe.engine.training.settings import AnySettings, Settings
from bpe.engine.training.trace import AnyTrace
from bpe.engine.training.unigram.trainer import UnigramSettings
from bpe.engine.training.wordpiece.trainer import WordPieceSettings
from bpe.errors import BPEError, quoted
from bpe.formats.word_counts import write_word_counts
from bpe.teaching.texts.languages import PASSAGES


@dataclass(frozen=True)
class Example:
    """A corpus, with the settings under which it is meant to be trained."""

    title: str
    corpus: str | Mapping[str, int]
    settings: AnySettings = field(default_factory=lambda: Settings(merges=500, min_count=2))
    source: str = ""  # the book, and what to notice
    new_text: str = ""  # something to encode afterwards
    base: str = ""  # the name of a real vocabulary that the app goes on from

    def trace(self) -> AnyTrace:
        """Train on the example with its own settings."""
        return algorithms.train(self.corpus, self.settings).keeping(self.corpus)

    @property
    def as_typed(self) -> str:
        """The corpus as it stands in the Train page's box."""
        if isinstance(self.corpus, str):
            return self.corpus
        return write_word_counts(self.corpus).replace("\n", ", ")


_WORDS = as_split("whitespace")

TEXTBOOK = {
    "hugging-face": Example(
        "Hugging Face course",
        {"hug": 10, "pug": 5, "pun": 12, "bun": 4, "hugs": 5},
        Settings(merges=4, split=_WORDS, alphabet="characters"),
        "Hugging Face LLM course, chapter 6. It shows three merges and sets the fourth as a task.",
        "bug mug",
    ),
    "sennrich": Example(
        "Sennrich: Algorithm 1",
        {"low": 5, "lower": 2, "newest": 6, "widest": 3},
        Settings(merges=10, split=_WORDS, alphabet="characters", end_of_word="</w>"),
        "Sennrich, Haddow and Birch 2016, Algorithm 1. These are the merges of its program.",
        "lowest",
    ),
    "sennrich-figure": Example(
        "Sennrich: Figure 1",
        {"low": 1, "lowest": 1, "newer": 1, "wider": 1},
        Settings(
            merges=4,
            split=_WORDS,
            alphabet="characters",
            end_of_word="·",
            picks=(("r", "·"),),
        ),
        "Sennrich, Haddow and Birch 2016, Figure 1. Five pairs tie at the start: "
        "the figure's merges follow only if r + · is picked by hand.",
        "lower",
    ),
    "jurafsky-earlier": Example(
        "Jurafsky and Martin: earlier draft",
        {"low": 5, "lowest": 2, "newer": 6, "wider": 3, "new": 2},
        Settings(merges=8, split=_WORDS, alphabet="characters", end_of_word="_"),
        "Jurafsky and Martin, Speech and Language Processing, an earlier third-edition draft.",
        "newer lower",
    ),
    "jurafsky-later": Example(
        "Jurafsky and Martin: later draft",
        {" new": 2, " renew": 2, "set": 1, " reset": 1},
        Settings(merges=8, alphabet="characters"),
        "Jurafsky and Martin, Speech and Language Processing, a later third-edition draft. "
        "A word's space belongs to it.",
        "reset renews",
    ),
    "wikipedia": Example(
        "Wikipedia",
        "aaabdaaabac",
        Settings(merges=3, split=as_split("none"), ties="lowest-ids"),
        "Wikipedia, “Byte pair encoding”. Under the tie rule “first seen”, merge 2 differs.",
        "aaabac",
    ),
    "cs336": Example(
        "Stanford CS336",
        {"low": 5, "lower": 2, "widest": 3, "newest": 6},
        Settings(merges=12, split=_WORDS, ties="greatest"),
        "Stanford CS336, assignment 1. Stop after six merges and encode “nest”.",
        "nest",
    ),
}

OPENING_TEXT = """\
The painter paints the gate, and the rain paints the painter.
When the rain is over, the painters wait, and then they paint the gate again.
\tLater, at the café, the other painters talk of rain. 🎨"""

PROSE = """\
The keeper of the lighthouse climbed the stairs every evening an hour before dark. She counted \
the steps as she went, although she had counted them on every other evening and the number had \
never changed. At the top she cleaned the glass, wound the clockwork and waited for the light to \
fail over the water.

Nothing much happened on the island. The supply boat came on the first day of the month when the \
weather allowed, and on the second or third day when it did not. The boatman brought flour, lamp \
oil, letters and old newspapers. The keeper read the newspapers in order, one each morning, so \
that for her the world was always exactly a month behind.

One winter the boat did not come at all. The wind blew from the north for six weeks, and the \
waves climbed the rocks and broke against the door. The keeper measured the flour and measured \
the oil. She let the kitchen go dark so that the lighthouse would not. When she had finished the \
newspapers she started them again, and found that she liked the news better for knowing how it \
ended.

In the spring a letter arrived from the captain of a ship that she had never seen. He had been \
lost in the worst of the weather, he wrote, and had counted the flashes of her light, and had \
known from the counting where he was. The keeper read the letter twice. Then she climbed the \
stairs, counting the steps, and cleaned the glass."""

CODE = '''\
class Shelf:
    """Books, kept in order of title."""

    def __init__(self):
        self.books = []

    def add(self, book):
        if book not in self.books:
            self.books.append(book)
            self.books.sort(key=lambda book: book.title)

    def find(self, title):
        for book in self.books:
            if book.title == title:
                return book
        return None

    def pages(self):
        return sum(book.pages for book in self.books)
'''

SCRIPTS = """\
Tea is ready, the tea is hot. 🍵🍵
Чай готов, чай горячий.
الشاي جاهز، الشاي ساخن.
התה מוכן, התה חם.
चाय तैयार है, चाय गरम है।
茶泡好了，茶很热。
차가 준비됐어요, 차가 뜨거워요.
👍🏽 👍🏽 👩‍🍳 🇮🇳"""

HIDDEN = (
    "\ufeffname\tprice\r\n"
    "green\u00a0tea\t3\u202f€\r\n"
    "green\u200btea\t3\u202f€\r\n"
    "caf\u00e9 or cafe\u0301, tea\u00adpot or teapot\r\n"
    "\x1b[31msold out\x1b[0m \u202etuo dlos\u202c \u2764\ufe0f\x00\r\n"
    "A typed ␣ is not a space.\n"
)

SAMPLES = {
    "opening": Example(
        "A short text", OPENING_TEXT, new_text="The waiter paints the café again. 🚂"
    ),
    "prose": Example("Prose", PROSE, new_text="The boatman counted the lighthouses."),
    "code": Example("Code", CODE, new_text="    def count(self):\n        return len(self.books)"),
    "scripts": Example("Many scripts and emoji", SCRIPTS, new_text="Чай 茶 🍵"),
    "hidden": Example("Hidden characters", HIDDEN, new_text="green\u200btea, cafe\u0301\r\n"),
}
EXAMPLES = TEXTBOOK | SAMPLES


# The Hugging Face course's worked examples of WordPiece and Unigram.

HUGS = {"hug": 10, "pug": 5, "pun": 12, "bun": 4, "hugs": 5}
# The starting vocabulary, in the order that the course lists it.
HUG_PIECES = "h", "u", "g", "hu", "ug", "p", "pu", "n", "un", "b", "bu", "s", "hug", "gs", "ugs"


RIVALS = {
    "hugging-face-wordpiece": Example(
        "Hugging Face course: WordPiece",
        HUGS,
        WordPieceSettings(
            merges=4, as_bert=False, picks=(("##g", "##s"), ("h", "##u"), ("hu", "##g"))
        ),
        "Hugging Face LLM course, chapter 6. Its third merge, hu + ##g, scores only 2/45, so it "
        "is picked by hand here. Undo the pick to see the rule take hu + ##gs, at 1/15.",
        "hugs bugs mug",
    ),
    "hugging-face-unigram": Example(
        "Hugging Face course: Unigram",
        HUGS,
        UnigramSettings(pieces=HUG_PIECES, split=as_split("whitespace")),
        "Hugging Face LLM course, chapter 6. It works out the first loss, 169.8, and the costs of "
        "removing pu and hug. Where two cuts are equally probable, its text may show the other.",
        "unhug huggun",
    ),
}

EXTENDING = {
    "gpt-4-hindi": Example(
        "Watch GPT-4 learn Hindi",
        PASSAGES["Hindi"],
        Settings(merges=500, min_count=2, split=as_split("o200k")),
        "GPT-4 spends about a token on every letter of Hindi. Its own split cuts a word at each "
        "vowel sign, so GPT-4o's is used here. The passage is model-translated.",
        "गाँव के लोग बाज़ार जाते हैं।",
        base="cl100k_base",
    ),
}
PRESETS = EXAMPLES | RIVALS | EXTENDING


class UnknownExampleError(BPEError, KeyError):
    """No example has this name. It is also a KeyError, as from any dictionary."""

    __str__ = BPEError.__str__


class Examples(dict[str, Example]):
    """The textbook cases. Each has a `title`, a `source`, its `corpus` and `trace()`.

    >>> [step.left + step.right for step in examples["wikipedia"].trace().steps]
    [b'aa', b'ab', b'aaab']
    """

    def __missing__(self, name: str) -> Example:
        raise UnknownExampleError(
            f"There is no example {quoted(name)}. The examples are: {', '.join(self)}."
        )

    def __repr__(self) -> str:
        return f"<Examples: {', '.join(map(repr, self))}>"


examples = Examples(TEXTBOOK)
