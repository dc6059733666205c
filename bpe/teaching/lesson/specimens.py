"""The tokenizers that the lesson's second part examines: real ones, or miniatures.

All work on bytes and drop nothing, so tokens add up to the text.

A miniature is trained here in a moment, with the real tokenizer's split and on the same kinds of
text. It takes the place of a vocabulary that has not been downloaded. Real tokenizers owe their
habits to what they read: words in every position, numbers, program code and the debris of web
sites. The miniatures' texts have a little of each, so that the same habits appear.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from bpe import limits
from bpe.engine.pipeline.splits import Split, as_split, pattern_split
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training import algorithms
from bpe.engine.training.settings import Settings
from bpe.teaching.exhibits import Offer, Say
from bpe.teaching.texts.examples import CODE, PROSE

# The real vocabularies, by their names in the catalogue. Either newer one will do, because they
# treat digits and indentation alike.
OLDER = {"gpt2": "GPT-2"}
NEWER = {"cl100k_base": "GPT-4", "o200k_base": "GPT-4o"}
_ONE_DIGIT = r"\p{N}| ?\p{L}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s"

GARDEN = """\
Behind the tower the keeper grew one row of strawberry plants. She laid straw under every \
strawberry, because a berry that lies on wet ground will rot, and she kept the straw dry in the \
shed. No blackberry or gooseberry would grow in that wind.

Water was short. Water for the garden came from the roof, and water for the kitchen came on the \
boat. Winter filled the tank, and summer emptied it. Winter was also when she wrote her letters.

How many plants are there? How many are in flower? The captain asked this in every letter. \
Letters were slow, so each answer was out of date. Letters from the island were short: you are \
welcome to come and count them, she wrote, and you are welcome to the first strawberry."""

TIDE_LOG = """\
Posted by TideTableBot: high water at six.
Posted by TideTableBot: low water at noon.
Posted by TideTableBot: high water at seven."""

_SHOPPING = "straw\nstring\nseed\nwater\nflour\nlamp oil"
_ROLES = "system\nuser\nassistant"
_SUMS = "\n".join(f"{n} + {n * n} = {n + n * n}" for n in range(1, 300))
_YEARS = " ".join(f"in {year}\n{year}" for year in range(2015, 2030))
_THREE_DIGITS = " ".join(f"{n} {n:03}" for n in range(1000))
_FLAT_CODE = re.sub(" +", " ", CODE)

# Training stops when no pair repeats, so what is listed twice is learned in full.
_COMMON = [_SUMS, *[PROSE, GARDEN, _SHOPPING, _ROLES, TIDE_LOG, _YEARS] * 2]
_LIKE_GPT2 = "\n\n".join([*_COMMON, *[_FLAT_CODE] * 2])  # it has no runs of spaces
_LIKE_GPT4 = "\n\n".join([*_COMMON, *[CODE, _THREE_DIGITS] * 2])
_MINIATURES = {
    "Mini GPT-2": (_LIKE_GPT2, as_split("gpt2")),
    "Mini GPT-4": (_LIKE_GPT4, as_split("cl100k")),
    "One digit": (_LIKE_GPT2, pattern_split(_ONE_DIGIT)),
}


class Specimen(NamedTuple):
    """A tokenizer, with the title that the lesson calls it by."""

    title: str
    tokenizer: Tokenizer
    name: str = ""  # in the catalogue; a miniature has none


class Specimens(NamedTuple):
    """An older tokenizer and a newer one."""

    older: Specimen
    newer: Specimen

    @property
    def best(self) -> Specimen:
        """The one to show where one is enough: the newer, unless only the older is real."""
        return self.older if self.older.name and not self.newer.name else self.newer

    @property
    def oldest_real(self) -> Specimen:
        """The one in which to look for glitch tokens: the older, unless only the newer is real."""
        return self.newer if self.newer.name and not self.older.name else self.older


def choose(load: Callable[[str], Tokenizer | None]) -> Specimens:
    """Take the real vocabularies that `load` can give, and miniatures where they fall short."""

    def first(titles: dict[str, str], stand_in: str) -> Specimen:
        real = (Specimen(title, one, name) for name, title in titles.items() if (one := load(name)))
        return next(real, None) or miniature(stand_in)

    return Specimens(first(OLDER, "Mini GPT-2"), first(NEWER, "Mini GPT-4"))


@cache
def miniature(title: str) -> Specimen:
    """Train one of the miniatures."""
    return Specimen(title, trained(*_MINIATURES[title]))


def trained(text: str, split: Split = Settings.split) -> Tokenizer:
    """Train on a text until no pair repeats."""
    return algorithms.train(text, Settings(min_count=2, split=split), limit=limits.APP).tokenizer()


def note_on_miniatures(*shown: Specimen) -> Say:
    """Say so if an exhibit shows a miniature in place of a real tokenizer."""
    if not (titles := [specimen.title for specimen in shown if not specimen.name]):
        return Say("")
    subject = "is a small tokenizer" if len(titles) == 1 else "are small tokenizers"
    return Offer(
        f"{' and '.join(titles)} {subject} that we trained to show the same effect. "
        "Real vocabularies give other pieces and ids.",
        "note",
    )
