"""Regular expressions from users and files, which are checked and then run against a clock."""

import math
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Self

import regex

from bpe import limits
from bpe.errors import BPEError, quoted

_clock = getattr(time, "thread_time", time.perf_counter)  # a browser has no clock for a thread
compiled = lru_cache(maxsize=64)(regex.compile)  # the package's own cache is slow to look in


@dataclass
class Budget:
    """The CPU time left to patterns on one text, however many parts it is cut into."""

    seconds: float

    @classmethod
    def for_text(cls, text: str) -> Self:
        """Allow the time that `limits` gives to a text of this length."""
        return cls(limits.pattern_seconds(len(text)))


def find_spans(pattern: str, text: str, budget: Budget) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each match, and take the time that this needs from the budget."""
    began = _clock()
    try:
        matches = compiled(pattern).finditer(text, timeout=max(budget.seconds, 0), concurrent=True)
        yield from map(regex.Match.span, matches)
        budget.seconds -= _clock() - began - limits.PATTERN_START_SECONDS
        if budget.seconds < 0:
            raise TimeoutError
    except (TimeoutError, MemoryError):
        raise BPEError(
            f"The pattern {quoted(pattern)} takes too long on this text. Repeats that "
            "overlap, as in (a|aa)+, are the usual cause: simplify it or use a named split."
        ) from None


def find_spans_as_rust(pattern: str, text: str, budget: Budget) -> Iterator[tuple[int, int]]:
    """Yield spans as `tokenizers` finds them: it skips an empty match that touches the last one."""
    last_start = last_end = -1
    for start, end in find_spans(pattern, text, budget):
        if start != last_start and end != last_end:
            yield start, end
            last_start, last_end = start, end


def checked_length(pattern: str) -> str:
    """Return a pattern if it is short enough to compile."""
    if len(pattern) > limits.PATTERN_LENGTH:
        raise BPEError(f"The pattern is over {limits.PATTERN_LENGTH:,} characters. Shorten it.")
    return pattern


def checked_pattern(pattern: str) -> str:
    """Return a pattern if it is valid and safe to compile, and otherwise say what is wrong."""
    checked_length(pattern)
    if re.search("[\ud800-\udfff]", pattern):
        raise BPEError(f"The pattern {quoted(pattern)} is not valid Unicode text. Type it again.")
    # Compiling writes counted repeats out in full, and no time-out covers that. In a verbose
    # pattern, a comment can lie within a count.
    without_comments = re.sub(r"(?<=[{\d\s])#.*", "", pattern)
    if max(_repeats(pattern), _repeats(without_comments)) > limits.PATTERN_REPEATS:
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
    return pattern


def _repeats(pattern: str) -> int:
    counts = re.findall(r"(?<!\\[xu])\{(\d+)[,}]", re.sub(r"\s", "", pattern))
    return math.prod(int(digits.lstrip("0")[:12] or 1) for digits in counts)


# The regular expressions by which the GPTs pre-tokenize, and a quick way to match them.
#
# They need classes such as \p{L}, any letter, which only the `regex` package has. Python's own `re`
# is two to four times as fast, so it gets a copy of each pattern with the classes written out.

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

_ASCII, _FIRST_PLANE = 0x80, 0x10000  # `re` is only quick with characters below the second
_BEYOND_FIRST_PLANE = re.compile("[\U00010000-\U0010ffff]")  # most emoji, for example
_LONG_TEXT = 100_000  # characters. Shorter text does not repay writing out the large classes.
_SURE_CUT = re.compile(r"\S(?= )")  # every GPT pattern ends a chunk here
_CLASS = re.compile(r"\[.*?\]|\\p\{\w+\}|\\[sS]")


def all_matches(pattern: str, text: str) -> list[str]:
    """Cut a text by one of `GPT_PATTERNS`, a block at a time with the quickest engine for it."""
    parts: list[str] = []
    start = 0
    while start < len(text):
        cut = _SURE_CUT.search(text, start + 2000)
        block = text[start : cut.end() if cut else None]
        start += len(block)
        if block.isascii():
            parts += _written_out(pattern, _ASCII).findall(block)
        elif len(text) >= _LONG_TEXT and not _BEYOND_FIRST_PLANE.search(block):
            parts += _written_out(pattern, _FIRST_PLANE).findall(block)
        else:
            parts += compiled(pattern).findall(block, concurrent=False)
    return parts


@cache
def _written_out(pattern: str, end: int) -> "re.Pattern[str]":
    """Compile a pattern for `re`, for text whose code points are all below `end`."""
    characters = "".join(map(chr, range(end)))

    def members(match: re.Match[str]) -> str:
        runs = regex.findall(match[0] + "+", characters)
        return "[" + "".join(f"{re.escape(run[0])}-{re.escape(run[-1])}" for run in runs) + "]"

    return re.compile(_CLASS.sub(members, pattern))
