"""Sentences that the player can draw: lists of plain text, tokens and stressed words."""

from collections.abc import Sequence
from typing import TypedDict

_LONGEST_WORD = 18


class Styled(TypedDict, total=False):
    """A part of a sentence that is not plain text. It has exactly one of these fields."""

    token: int  # an id, drawn as that token
    strong: str  # in bold
    word: str  # some of the user's text, with its hidden characters shown
    advice: str  # left out where the player has no settings beside it


Part = str | Styled
Sentence = list[Part]


def counted(number: int, noun: str) -> str:
    """Write a number with its noun, in the singular or the plural.

    >>> counted(1, "merge"), counted(1200, "merge")
    ('1 merge', '1,200 merges')
    """
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def times(count: int) -> str:
    """Say in words how often something happens.

    >>> times(0), times(1), times(2), times(1200)
    ('0 times', 'once', 'twice', '1,200 times')
    """
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


def percent(share: float) -> str:
    """Write a share as a percentage, without rounding it to nothing or to everything.

    >>> percent(0), percent(0.0001), percent(0.034), percent(0.5), percent(0.999), percent(1)
    ('0%', 'under 0.1%', '3.4%', '50%', 'over 99%', '100%')
    """
    if 0 < share < 0.001:
        return "under 0.1%"
    if 0.99 < share < 1:
        return "over 99%"
    return f"{share:.1%}" if 0 < share < 0.0995 else f"{share:.0%}"


def token(id: int) -> Styled:
    """Make the part that draws a token."""
    return {"token": id}


def strong(text: str) -> Styled:
    """Make a part in bold."""
    return {"strong": text}


def word(text: str) -> Styled:
    """Make a part that quotes the user's text, shortened if it is long."""
    return {"word": text if len(text) <= _LONGEST_WORD else text[: _LONGEST_WORD - 1] + "…"}


def joined(ids: Sequence[int]) -> Sentence:
    """Write tokens as "a + b + c"."""
    parts: Sentence = []
    for id in ids:
        parts += [" + ", token(id)]
    return parts[1:]


def merge_of(left: int, right: int, made: int) -> Sentence:
    """Write a merge as "a + b → ab", from the ids of its three tokens."""
    return [*joined([left, right]), " → ", token(made)]
