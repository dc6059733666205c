"""Splitting text into chunks, the stretches that no merge may cross."""

import math
import re
import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import compress, count, pairwise
from typing import Literal

import regex

from bpe import limits
from bpe.errors import BPEError, quoted

_CAPITAL = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
_SMALL = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_LEAD = r"[^\r\n\p{L}\p{N}]?"
_ENDING = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"

# These three are OpenAI's, as tiktoken publishes them. Each matches every character of any text.
GPT_PATTERNS = {
    "gpt2": r"'(?:[sdmt]|ll|ve|re)| ?\p{L}++| ?\p{N}++| ?[^\s\p{L}\p{N}]++|\s++$|\s+(?!\S)|\s",
    "cl100k": r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+"
    r"| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s",
    "o200k": rf"{_LEAD}{_CAPITAL}*{_SMALL}+{_ENDING}|{_LEAD}{_CAPITAL}+{_SMALL}*{_ENDING}"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+",
}
SPLIT_NAMES = ("none", "whitespace", *GPT_PATTERNS)

Kind = Literal[
    "none", "whitespace", "gpt2", "cl100k", "o200k", "pattern", "delimiter", "prefix-space"
]
_WORDS_AND_SPACES = re.compile(r"\S+|\s+")
_SURE_CUT = re.compile("[a-z](?= )")  # every GPT pattern ends a chunk here, whatever follows
_ASCII_MEMBERS = {"L": "A-Za-z", "Lu": "A-Z", "Ll": "a-z", "N": "0-9"}
_INLINE_FLAGS = {
    "IGNORECASE": "i", "MULTILINE": "m", "DOTALL": "s", "VERBOSE": "x", "ASCII": "a",
    "V1": "V1", "FULLCASE": "f", "WORD": "w", "REVERSE": "r", "POSIX": "p",
}  # fmt: skip


@dataclass
class Budget:
    """The CPU time left to custom patterns on one text, however many stretches it is cut into."""

    seconds: float


@dataclass(frozen=True)
class Split:
    """One way to cut text. Only a prefix space changes it: otherwise the parts add up to it."""

    kind: Kind
    pattern: str = ""  # a regular expression, or the delimiter

    def parts(self, text: str, budget: Budget | None = None) -> list[str]:
        """
        >>> as_split("gpt2").parts("It's 42")
        ['It', "'s", ' 42']
        """
        if self.kind in GPT_PATTERNS:
            return self._all_matches(text)
        if self.kind == "pattern":
            return self._matches_and_rest(text, budget or Budget(limits.pattern_seconds(len(text))))
        if self.kind == "whitespace":
            return _WORDS_AND_SPACES.findall(text)
        if self.kind == "delimiter":
            return [part for part in re.split(f"({re.escape(self.pattern)})", text) if part]
        if self.kind == "prefix-space" and text and not text.startswith(" "):
            return [" " + text]
        return [text] if text else []

    def drops(self, part: str) -> bool:
        """Whether this part only separates chunks, and so gets no token."""
        if self.kind == "whitespace":
            return part.isspace()
        return self.kind == "delimiter" and part == self.pattern

    def _all_matches(self, text: str) -> list[str]:
        """Match a GPT pattern stretch by stretch, since on plain ASCII `re` is twice as fast."""
        plain, full = _compile_gpt(self.pattern)
        parts: list[str] = []
        start = 0
        while start < len(text):
            cut = _SURE_CUT.search(text, start + 2000)
            stretch = text[start : cut.end() if cut else None]
            start += len(stretch)
            if stretch.isascii():
                parts += plain.findall(stretch)
            else:
                parts += full.findall(stretch, concurrent=False)
        return parts

    def _matches_and_rest(self, text: str, budget: Budget) -> list[str]:
        pattern, is_cut = _compile(self.pattern), bytearray(len(text) + 1)
        is_cut[0] = is_cut[-1] = True
        began = time.thread_time()
        try:
            for match in pattern.finditer(text, timeout=max(budget.seconds, 0), concurrent=True):
                start, end = match.span()
                is_cut[start] = is_cut[end] = True
            budget.seconds -= time.thread_time() - began - limits.PATTERN_START_SECONDS
            if budget.seconds < 0:
                raise TimeoutError
        except (TimeoutError, MemoryError):
            raise BPEError(
                f"The pattern {quoted(self.pattern)} takes too long on this text. Repeats that "
                "overlap, as in (a|aa)+, are the usual cause: simplify it or use a named split."
            ) from None
        return [text[start:end] for start, end in pairwise(compress(count(), is_cut))]


@lru_cache(maxsize=32)
def _compile(pattern: str) -> "regex.Pattern[str]":
    return regex.compile(pattern)


@cache
def _compile_gpt(pattern: str) -> tuple["re.Pattern[str]", "regex.Pattern[str]"]:
    """The pattern as it reads for ASCII alone, and as it is."""
    plain = re.sub(r"(\\p\{\w+\})(?=[+{])", r"[\1]", pattern)
    plain = re.sub(r"\\p\{(\w+)\}", lambda match: _ASCII_MEMBERS.get(match[1], ""), plain)
    return re.compile(plain, re.ASCII), regex.compile(pattern)


def split_in_turn(splits: Iterable[Split], text: str, budget: Budget) -> list[str]:
    """Apply each split to the parts that the one before it made."""
    parts = [text] if text else []
    for split in splits:
        if len(parts) == 1:
            parts = split.parts(parts[0], budget)
        else:
            parts = [smaller for part in parts for smaller in split.parts(part, budget)]
    return parts


def pattern_split(pattern: str) -> Split:
    """Check a regular expression from a user or a file."""
    for name, known in GPT_PATTERNS.items():
        if pattern == known:
            return as_split(name)
    if len(pattern) > limits.PATTERN_LENGTH:
        raise BPEError(f"The pattern is over {limits.PATTERN_LENGTH:,} characters. Shorten it.")
    if re.search("[\ud800-\udfff]", pattern):
        raise BPEError(f"The pattern {quoted(pattern)} is not valid Unicode text. Type it again.")
    # Compiling writes counted repeats out in full, and no time-out covers that. In a verbose
    # pattern, a comment can lie within a count.
    if (
        max(_repeats(pattern), _repeats(re.sub(r"(?<=[{\d\s])#.*", "", pattern)))
        > limits.PATTERN_REPEATS
    ):
        raise BPEError(
            f"The counts in the pattern {quoted(pattern)} multiply to more than "
            f"{limits.PATTERN_REPEATS:,}. Use + or smaller counts."
        )
    try:
        regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
        raise BPEError(
            f"The pattern {quoted(pattern)} is not a valid regular expression: {error}."
        ) from None
    return Split("pattern", pattern)


def _repeats(pattern: str) -> int:
    counts = re.findall(r"(?<!\\[xu])\{(\d+)[,}]", re.sub(r"\s", "", pattern))
    return math.prod(int(digits.lstrip("0")[:12] or 1) for digits in counts)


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
