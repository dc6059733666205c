"""Normalisers: the stages that change a text, by lower-casing it, say.

Each has two methods. `apply` returns the new text. `edits` says what was replaced and where, so
that a token can be traced back to the text as it was typed; `encode` never needs to ask.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import regex

from bpe import limits
from bpe.engine.pipeline.patterns import Budget, find_spans_as_rust
from bpe.engine.pipeline.text import WHITE_SPACE, distinct_characters
from bpe.engine.work import PickledByFields
from bpe.errors import BPEError


class Edit(NamedTuple):
    """The characters from `start` to `end` become `new`."""

    start: int
    end: int
    new: str


@dataclass(frozen=True)
class Normaliser(PickledByFields, ABC):
    """A change to a text. A new kind needs `edits`, and may add a quicker `apply`."""

    @property
    @abstractmethod
    def summary(self) -> str:
        """Say what the stage does, in words that can follow "This stage"."""

    @abstractmethod
    def edits(self, text: str, budget: Budget) -> Iterable[Edit]:
        """List the changes, from left to right."""

    def apply(self, text: str, budget: Budget) -> str:
        """Return the changed text."""
        result, done = list[str](), 0
        for start, end, new in self.edits(text, budget):
            result += text[done:start], new
            done = end
        return "".join(result) + text[done:]


@dataclass(frozen=True)
class Lowercase(Normaliser):
    """Lower-case a text. Python writes a word's last Σ as ς, and `tokenizers` does not."""

    final_sigma: bool = False
    summary = "lower-cases the text"

    def apply(self, text: str, budget: Budget) -> str:
        return (text if self.final_sigma else text.replace("Σ", "σ")).lower()

    def edits(self, text: str, budget: Budget) -> Iterator[Edit]:
        lowered, done = self.apply(text, budget), 0
        for place, old in enumerate(text):
            new = lowered[done : done + len(old.lower())]  # İ becomes two characters
            done += len(new)
            if new != old:
                yield Edit(place, place + 1, new)


@dataclass(frozen=True)
class Strip(Normaliser):
    """Remove the whitespace at either end of a text, or at both."""

    left: bool = True
    right: bool = True
    summary = "trims whitespace from the ends"

    def edits(self, text: str, budget: Budget) -> Iterator[Edit]:
        start = len(text) - len(text.lstrip(WHITE_SPACE)) if self.left else 0
        end = max(start, len(text.rstrip(WHITE_SPACE))) if self.right else len(text)
        yield Edit(0, start, "")
        yield Edit(end, len(text), "")


@dataclass(frozen=True)
class Prepend(Normaliser):
    """Put something in front of a text that is not empty: usually a space, or ▁ in its place."""

    prefix: str
    unless_present: bool = False
    only_at_start: bool = False  # of the whole text, and so not after a special token

    @property
    def summary(self) -> str:
        return f"puts {_named(self.prefix)} in front"

    def apply(self, text: str, budget: Budget) -> str:
        if not text or (self.unless_present and text.startswith(self.prefix)):
            return text
        return self.prefix + text

    def edits(self, text: str, budget: Budget) -> Iterator[Edit]:
        if self.apply(text, budget) != text:
            yield Edit(0, 0, self.prefix)


@dataclass(frozen=True)
class Replace(Normaliser):
    """Replace each occurrence of one text by another."""

    old: str
    new: str

    @property
    def summary(self) -> str:
        return f"writes {_named(self.old)} as {_named(self.new)}"

    def apply(self, text: str, budget: Budget) -> str:
        return text.replace(self.old, self.new)

    def edits(self, text: str, budget: Budget) -> Iterator[Edit]:
        for match in re.finditer(re.escape(self.old), text):
            yield Edit(*match.span(), self.new)


_FAMILIAR = {  # what the patterns of SentencePiece and of well-known models match
    r"\s+": "each run of whitespace",
    " {2,}": "each run of spaces",
    r"\A +| (?<=  ) *": "leading and repeated spaces",
    r"▁(?<!▁▁)▁*+\Z": "spaces at the end",
}


@dataclass(frozen=True)
class ReplacePattern(Normaliser):
    """Replace each match of a regular expression."""

    pattern: str
    new: str

    @property
    def summary(self) -> str:
        what = _FAMILIAR.get(self.pattern, f"each match of “{self.pattern}”")
        return f"replaces {what} by {_named(self.new)}" if self.new else f"removes {what}"

    def edits(self, text: str, budget: Budget) -> Iterator[Edit]:
        for start, end in find_spans_as_rust(self.pattern, text, budget) if text else ():
            yield Edit(start, end, self.new)


class _Rule(NamedTuple):
    summary: str
    characters: "re.Pattern[str] | regex.Pattern[str]"
    template: str  # what each of them becomes, with {} for the character itself
    touches_ascii: bool


_CHINESE = (  # the blocks of ideographs that BERT knows
    "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002a6df\U0002a700-\U0002b81f"
    "\U0002b920-\U0002ceaf\U0002f800-\U0002fa1f"
)
RuleName = Literal[
    "marks", "accents", "controls", "whitespace", "chinese", "nmt-controls", "nmt-spaces"
]
CHARACTER_RULES: dict[RuleName, _Rule] = {
    "marks": _Rule("removes combining marks", regex.compile(r"\p{M}"), "", False),
    "accents": _Rule("removes accents", regex.compile(r"\p{Mn}"), "", False),
    "controls": _Rule(
        "removes control characters",
        regex.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffd\p{Cf}\p{Co}]"),
        "",
        True,
    ),
    "whitespace": _Rule(
        "writes all whitespace as spaces",
        re.compile(f"[{WHITE_SPACE.replace(' ', '')}]"),
        " ",
        True,
    ),
    "chinese": _Rule(
        "puts spaces round Chinese characters", re.compile(f"[{_CHINESE}]"), " {} ", False
    ),
    "nmt-controls": _Rule(
        "removes control characters", re.compile("[\x01-\x08\x0b\x0e-\x1f\x7f\x8f\x9f]"), "", True
    ),
    "nmt-spaces": _Rule(
        "writes line ends and invisible characters as spaces",
        re.compile("[\t\n\f\r\u1680\u200b-\u200f\u2028\u2029\u2581\ufeff\ufffd]"),
        " ",
        True,
    ),
}


@dataclass(frozen=True)
class CharacterRule(Normaliser):
    """Remove, replace or set apart one class of characters, by a row of `CHARACTER_RULES`."""

    name: RuleName

    @property
    def summary(self) -> str:
        return CHARACTER_RULES[self.name].summary

    def apply(self, text: str, budget: Budget) -> str:
        rule = CHARACTER_RULES[self.name]
        if not rule.touches_ascii and text.isascii():
            return text
        present = rule.characters.findall(distinct_characters(text))
        if len(present) > 20:
            return text.translate({ord(old): rule.template.format(old) for old in present})
        for character in present:  # a few plain searches are quicker than that
            text = text.replace(character, rule.template.format(character))
        return text

    def edits(self, text: str, budget: Budget) -> Iterator[Edit]:
        rule = CHARACTER_RULES[self.name]
        if rule.touches_ascii or not text.isascii():
            for match in rule.characters.finditer(text):
                start, end = match.span()
                before, kept, after = rule.template.partition("{}")
                if kept:
                    yield Edit(start, start, before)
                    yield Edit(end, end, after)
                else:
                    yield Edit(start, end, before)


def check_growth(first_length: int, length: int) -> None:
    """Stop stages that keep making a text longer: a few that each double it would fill memory."""
    if length > limits.TEXT_GROWTH * (first_length + limits.INSERTED_TEXT):
        raise BPEError(
            f"The tokenizer's stages make a text over {limits.TEXT_GROWTH} times as long. "
            "Its file is probably damaged."
        )


def _named(text: str) -> str:
    return {"": "nothing", " ": "a space"}.get(text, f"“{text}”")
