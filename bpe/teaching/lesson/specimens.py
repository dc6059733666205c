"""The tokenizers that the lesson's second part examines: real ones, or miniatures of them.

A miniature is trained here in a moment, with the real tokenizer's split and on the same kinds of
text. It takes the place of a vocabulary that has not been downloaded.
"""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from bpe.display.run import make_run
from bpe.engine.pipeline.splits import Split, as_split, pattern_split
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training.settings import Settings
from bpe.formats.catalogue import NAMES
from bpe.teaching.texts import miniature_corpus

OLDER = ("gpt2",)
NEWER = ("cl100k_base", "o200k_base")  # either will do: they treat digits and indentation alike
_ONE_DIGIT = r"\p{N}| ?\p{L}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s"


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


def choose(real: Mapping[str, Tokenizer]) -> Specimens:
    """Take the specimens from these real vocabularies, and miniatures where they fall short."""

    def first(names: tuple[str, ...]) -> Specimen | None:
        return next((Specimen(NAMES[n], real[n], n) for n in names if n in real), None)

    return Specimens(first(OLDER) or _mini_gpt2(), first(NEWER) or _mini_gpt4())


@cache
def one_digit() -> Specimen:
    """Train a tokenizer whose split makes each digit a chunk of its own."""
    return Specimen("One digit", _trained(miniature_corpus.LIKE_GPT2, pattern_split(_ONE_DIGIT)))


@cache
def _mini_gpt2() -> Specimen:
    return Specimen("Mini GPT-2", _trained(miniature_corpus.LIKE_GPT2, as_split("gpt2")))


@cache
def _mini_gpt4() -> Specimen:
    return Specimen("Mini GPT-4", _trained(miniature_corpus.LIKE_GPT4, as_split("cl100k")))


def _trained(text: str, split: Split) -> Tokenizer:
    return make_run(text, Settings(min_count=2, split=split)).tokenizer
