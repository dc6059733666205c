"""The one array that every picture is drawn from.

The distinct chunks of a text lie end to end, with an EDGE after each. The gap before each symbol
is closed by exactly one step, or never. So the tokens after any step are what lies between the
gaps still open, and no step needs a snapshot:

    symbols   l   o   w   ┃   l   o   t   ┃
    gaps      ·   1   2   ·   ·   1   ·   ·      after step 1: lo w ┃ lo t
"""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from bpe.engine.models.alphabet import Alphabet

Pair = tuple[int, int]  # the ids of two neighbouring tokens
EDGE = -1
NEVER = 2**31 - 1


@dataclass(frozen=True)
class Record:
    """Distinct chunks end to end, and the step that closes each gap between their symbols."""

    alphabet: Alphabet
    chunks: Sequence[str]
    starts: "array[int]"  # where each chunk begins, and then where one more would
    symbols: "array[int]"
    gaps: "array[int]"  # the step, counted from 1, that closes the gap before each symbol
    made: Sequence[int]  # the token that each step makes

    @cached_property
    def _index(self) -> dict[str, int]:
        return {chunk: index for index, chunk in enumerate(self.chunks)}

    def span(self, chunk: str) -> tuple[int, int]:
        """Find where a chunk's symbols start and end."""
        index = self._index[chunk]
        return self.starts[index], self.starts[index + 1] - 1

    def tokens(self, step: int, start: int = 0, end: int | None = None) -> dict[int, int]:
        """Rebuild the tokens after `step` steps, by the place where each starts."""
        tokens: dict[int, int] = {}
        first = latest = 0
        for place, gap in enumerate(self.gaps[start:end], start):
            if gap > step:
                first, latest = place, 0
                tokens[place] = self.symbols[place]
            elif gap > latest:  # the last merge inside a token is the one that made it
                latest = gap
                tokens[first] = self.made[gap - 1]
        return tokens

    def ids(self, chunk: str, step: int) -> list[int]:
        """List one chunk's tokens after `step` steps."""
        return [id for id in self.tokens(step, *self.span(chunk)).values() if id >= 0]


def end_to_end(spelled: Iterable[list[int]]) -> tuple[list[int], "array[int]"]:
    """Put chunks' symbols in one list, and note where each chunk starts in it.

    >>> end_to_end([[7, 8], [9]])
    ([7, 8, -1, 9, -1], array('i', [0, 3, 5]))
    """
    symbols: list[int] = []
    starts = array("i", [0])
    for chunk in spelled:
        symbols += chunk
        symbols.append(EDGE)
        starts.append(len(symbols))
    return symbols, starts
