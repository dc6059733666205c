"""Splits: the stages that cut text into chunks, the pre-tokens that no token may cross."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, count, groupby, pairwise
from typing import Any, Literal, NamedTuple

import regex

from bpe.engine.models.alphabet import GPT2_STAND_INS
from bpe.engine.pipeline.patterns import (
    GPT_PATTERNS,
    Budget,
    all_matches,
    checked_pattern,
    find_spans,
    find_spans_as_rust,
)
from bpe.engine.pipeline.text import Part, Piece, bytes_of, text_of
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

    def chunks(self, text: str, budget: Budget) -> list[str]:
        """Return only the chunks."""
        return [part for part in self.cut(text, budget) if isinstance(part, str)]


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

    def chunks(self, text: str, budget: Budget) -> list[str]:
        if self.kind == "whitespace":
            return text.split()
        return super().chunks(text, budget) if self.drops_any else self.parts(text, budget)

    def parts(self, text: str, budget: Budget | None = None) -> list[str]:
        """Cut a text, without marking what is dropped.

        >>> as_split("gpt2").parts("It's 42")
        ['It', "'s", ' 42']
        """
        if self.kind in GPT_PATTERNS:
            return all_matches(self.pattern, text)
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
        for start, end in find_spans(self.pattern, text, budget):
            is_cut[start] = is_cut[end] = True
        return [text[start:end] for start, end in pairwise(compress(count(), is_cut))]


@dataclass(frozen=True)
class Runs(Splitter):
    """A cut that changes no token, made only so that a word which repeats is encoded once."""

    pattern: str  # written by a model, and its matches cover any text
    summary = "cuts where no token could cross, which only saves time"

    def cut(self, text: str, budget: Budget) -> list[str]:
        return re.findall(self.pattern, text)

    def chunks(self, text: str, budget: Budget) -> list[str]:
        return self.cut(text, budget)


def pattern_split(pattern: str) -> Split:
    """Make a split from a user's or a file's regular expression."""
    for name, known in GPT_PATTERNS.items():
        if pattern == known:
            return as_split(name)
    return Split("pattern", checked_pattern(pattern))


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
BEHAVIOURS: dict[Behaviour, str] = {
    "Removed": "is dropped",
    "Isolated": "is a chunk of its own",
    "MergedWithPrevious": "ends a chunk",
    "MergedWithNext": "starts a chunk",
    "Contiguous": "is a chunk, together with any that touch it",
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
# For the usual separators, a pattern that finds the chunks themselves, many times as quickly.
_CHUNK_PATTERNS: dict[tuple[str, Behaviour, bool], Any] = {
    (r"\s+", "Removed", False): regex.compile(r"\S+"),
    (r"\w+|[^\w\s]+", "Removed", True): regex.compile(r"\w+|[^\w\s]+"),
    (PUNCTUATION, "Isolated", False): regex.compile(rf"[^{PUNCTUATION[1:]}+|{PUNCTUATION}"),
    ("▁", "MergedWithNext", False): re.compile("▁[^▁]*|[^▁]+"),
}
_PYTHONS_OWN_SPACES = "\x1c\x1d\x1e\x1f"  # `str.split` cuts at these, and \s does not


class _Span(NamedTuple):
    start: int
    end: int
    is_separator: bool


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
        if self.invert and self.pattern == r"\w+|[^\w\s]+" and self.behaviour == "Removed":
            return "cuts into words and runs of punctuation, and drops the whitespace"
        if not self.invert and self.pattern in _FAMILIAR:
            return f"cuts at each {_FAMILIAR[self.pattern]}, which {BEHAVIOURS[self.behaviour]}"
        what = "the text between matches" if self.invert else "each match"
        return f"cuts by the pattern “{self.pattern}”: {what} {BEHAVIOURS[self.behaviour]}"

    def cut(self, text: str, budget: Budget) -> list[Part]:
        data = bytes_of(text) if self.on_stand_ins else None
        seen = text if data is None else data.decode("latin-1").translate(GPT2_STAND_INS)
        parts: list[Part] = []
        for start, end, is_separator in self._joined(list(self._spans(seen, budget))):
            part = text[start:end] if data is None else text_of(data[start:end])
            if part:
                dropped = is_separator and self.behaviour == "Removed"
                parts.append(Piece(part, "dropped") if dropped else part)
        return parts

    def chunks(self, text: str, budget: Budget) -> list[str]:
        quick = _CHUNK_PATTERNS.get((self.pattern, self.behaviour, self.invert))
        if quick is None or self.on_stand_ins:
            return super().chunks(text, budget)
        if self.pattern == r"\s+" and not any(space in text for space in _PYTHONS_OWN_SPACES):
            return text.split()
        found: list[str] = quick.findall(text)
        return found

    def _spans(self, text: str, budget: Budget) -> Iterator[_Span]:
        """Cover the text with the pattern's matches and what lies between them."""
        done = 0
        for start, end in find_spans_as_rust(self.pattern, text, budget):
            if done < start:
                yield _Span(done, start, self.invert)
            yield _Span(start, end, not self.invert)
            done = end
        if done < len(text):
            yield _Span(done, len(text), self.invert)

    def _joined(self, spans: list[_Span]) -> list[_Span]:
        """Join neighbouring spans, as the behaviour asks."""
        if self.behaviour in ("Removed", "Isolated"):
            return spans
        if self.behaviour == "Contiguous":
            runs = [list(run) for _, run in groupby(spans, key=lambda span: span.is_separator)]
            return [run[0]._replace(end=run[-1].end) for run in runs]
        # A separator joins its neighbour on one side, unless that is a separator too.
        kinds = (True, False) if self.behaviour == "MergedWithNext" else (False, True)
        joined = spans[:1]
        for left, right in pairwise(spans):
            if (left.is_separator, right.is_separator) == kinds:
                joined[-1] = left._replace(end=right.end)
            else:
                joined.append(right)
        return joined


AT_WHITESPACE = Separator(r"\s+", "Removed")
