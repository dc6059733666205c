"""Splits: the stages that cut text into chunks, the pre-tokens that no token may cross."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, count, pairwise
from typing import Literal

import regex

from bpe.engine.pipeline import patterns
from bpe.engine.pipeline.patterns import GPT_PATTERNS, Budget
from bpe.engine.pipeline.text import Part, Piece, bytes_of, text_of, to_stand_ins
from bpe.errors import BPEError, quoted

SPLIT_NAMES = ("none", "whitespace", *GPT_PATTERNS)

Kind = Literal["none", "whitespace", "gpt2", "cl100k", "o200k", "pattern", "delimiter"]
_WORDS_AND_SPACES = re.compile(r"\S+|\s+")
_INLINE_FLAGS = {
    "IGNORECASE": "i", "MULTILINE": "m", "DOTALL": "s", "VERBOSE": "x", "ASCII": "a",
    "V1": "V1", "FULLCASE": "f", "WORD": "w", "REVERSE": "r", "POSIX": "p",
}  # fmt: skip
_SUMMARIES = {
    "none": "leaves the text in one piece",
    "whitespace": "cuts at whitespace, and drops it",
    "gpt2": "cuts into words, numbers and punctuation by GPT-2's pattern",
    "cl100k": "cuts into words, numbers and punctuation by GPT-4's pattern",
    "o200k": "cuts into words, numbers and punctuation by GPT-4o's pattern",
    "pattern": "cuts by the pattern “{}”",
    "delimiter": "cuts at “{}”, and drops it",
}


class Splitter(ABC):
    """A way to cut text. It never changes the text: its parts add up to what it was given."""

    @property
    @abstractmethod
    def summary(self) -> str:
        """Say what the stage does, in words that can follow "This stage"."""

    @abstractmethod
    def cut(self, text: str, budget: Budget) -> Sequence[Part]:
        """Cut a text into chunks, and pieces that are dropped."""


@dataclass(frozen=True)
class Split(Splitter):
    """One of the splits that training offers."""

    kind: Kind
    pattern: str = ""  # a regular expression, or the delimiter

    @property
    def summary(self) -> str:
        return _SUMMARIES[self.kind].format(self.pattern)

    def cut(self, text: str, budget: Budget) -> Sequence[Part]:
        parts = self.parts(text, budget)
        if not self.drops_any:
            return parts
        marked = {p: Piece(p, "dropped") if self.drops(p) else p for p in set(parts)}
        return list(map(marked.__getitem__, parts))

    def parts(self, text: str, budget: Budget | None = None) -> list[str]:
        """Cut a text, without marking what is dropped.

        >>> as_split("gpt2").parts("It's 42")
        ['It', "'s", ' 42']
        """
        if self.kind in GPT_PATTERNS:
            return patterns.all_matches(self.pattern, text)
        if self.kind == "pattern":
            return self._matches_and_rest(text, budget or Budget.for_text(text))
        if self.kind == "whitespace":
            return _WORDS_AND_SPACES.findall(text)
        if self.kind == "delimiter":
            return [part for part in re.split(f"({re.escape(self.pattern)})", text) if part]
        return [text] if text else []

    @property
    def drops_any(self) -> bool:
        """Whether the split has separators, which get no token."""
        return self.kind in ("whitespace", "delimiter")

    def drops(self, part: str) -> bool:
        """Say whether a part only separates chunks, and so gets no token."""
        if self.kind == "whitespace":
            return part.isspace()
        return self.kind == "delimiter" and part == self.pattern

    def _matches_and_rest(self, text: str, budget: Budget) -> list[str]:
        is_cut = bytearray(len(text) + 1)
        is_cut[0] = is_cut[-1] = True
        for start, end in patterns.find_spans(self.pattern, text, budget):
            is_cut[start] = is_cut[end] = True
        return [text[start:end] for start, end in pairwise(compress(count(), is_cut))]


@dataclass(frozen=True)
class Runs(Splitter):
    """A cut that changes no token, made only so that a word which repeats is encoded once."""

    pattern: str  # written by a model, and its matches cover any text
    summary = "cuts where no token could cross, which only saves time"

    def cut(self, text: str, budget: Budget) -> list[str]:
        return re.findall(self.pattern, text)


def pattern_split(pattern: str) -> Split:
    """Make a split from a user's or a file's regular expression."""
    for name, known in GPT_PATTERNS.items():
        if pattern == known:
            return as_split(name)
    return Split("pattern", patterns.checked_pattern(pattern))


def as_split(split: object) -> Split:
    """Read the `split` argument of the public functions: a name or a compiled pattern."""
    if isinstance(split, Split):
        return split
    if isinstance(split, re.Pattern | regex.Pattern) and isinstance(split.pattern, str):
        # Flags go into the pattern, so that one string describes it in every file.
        module = re if isinstance(split, re.Pattern) else regex
        letters = "".join(
            c for name, c in _INLINE_FLAGS.items() if split.flags & getattr(module, name, 0)
        )
        return pattern_split(f"(?{letters}){split.pattern}" if letters else split.pattern)
    if split in SPLIT_NAMES:
        return Split(split, GPT_PATTERNS.get(split, ""))  # type: ignore[arg-type]
    raise BPEError(
        f"There is no split called {quoted(split)}. "
        f"Use one of {', '.join(SPLIT_NAMES)}, or a compiled regular expression."
    )


# The splits of a tokenizer.json, which say what becomes of the text that their pattern matches.

Behaviour = Literal["Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous"]
# What becomes of a separator, and the neighbours that stay together: True stands for a separator.
BEHAVIOURS: dict[Behaviour, tuple[str, list[tuple[bool, bool]]]] = {
    "Isolated": ("is a chunk of its own", []),
    "Removed": ("is dropped", []),
    "MergedWithPrevious": ("ends a chunk", [(False, True)]),
    "MergedWithNext": ("starts a chunk", [(True, False)]),
    "Contiguous": ("is a chunk, together with any that touch it", [(True, True), (False, False)]),
}
PUNCTUATION = r"[\p{P}!-/:-@\[-`{-~]"  # Unicode's, and every ASCII symbol
_FAMILIAR = {  # what the patterns of Hugging Face's own pre-tokenizers match
    r"\s+": "run of whitespace",
    r"\ ": "space",
    PUNCTUATION: "punctuation mark",
    r"\p{N}": "digit",
    r"\p{N}+": "run of digits",
    "▁": "▁",
}


@dataclass(frozen=True)
class Separator(Splitter):
    """Cut a text at the matches of a pattern, or with `invert` at what lies between them.

    >>> Separator("-", "MergedWithNext").cut("a-b--c", Budget(1))
    ['a', '-b', '-', '-c']
    """

    pattern: str
    behaviour: Behaviour = "Isolated"
    invert: bool = False
    on_stand_ins: bool = False  # the pattern sees the text's bytes as GPT-2 writes them: Ġ, Ã©

    @property
    def summary(self) -> str:
        if self == AROUND_WORDS:
            return "cuts into words and runs of punctuation, and drops the whitespace"
        fate, _ = BEHAVIOURS[self.behaviour]
        if not self.invert and self.pattern in _FAMILIAR:
            return f"cuts at each {_FAMILIAR[self.pattern]}, which {fate}"
        what = "the text between matches" if self.invert else "each match"
        return f"cuts by the pattern “{self.pattern}”: {what} {fate}"

    def cut(self, text: str, budget: Budget) -> list[Part]:
        data = bytes_of(text) if self.on_stand_ins else None
        spans = list(self._spans(text if data is None else to_stand_ins(data), budget))
        _, together = BEHAVIOURS[self.behaviour]
        parts: list[Part] = []
        start = 0
        for (end, is_separator), (_, is_next) in pairwise([*spans, (0, None)]):
            if start < end and (is_separator, is_next) not in together:
                part = text[start:end] if data is None else text_of(data[start:end])
                is_dropped = is_separator and self.behaviour == "Removed"
                parts.append(Piece(part, "dropped") if is_dropped else part)
                start = end
        return parts

    def _spans(self, text: str, budget: Budget) -> Iterator[tuple[int, bool]]:
        """Yield where each match and each text between them ends, and whether it is a separator."""
        done = 0
        for start, end in patterns.find_spans_as_rust(self.pattern, text, budget):
            if done < start:
                yield start, self.invert
            yield end, not self.invert
            done = end
        if done < len(text):
            yield len(text), self.invert


AT_WHITESPACE = Separator(r"\s+", "Removed")
AROUND_WORDS = Separator(r"\w+|[^\w\s]+", "Removed", invert=True)
