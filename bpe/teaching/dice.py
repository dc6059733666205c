"""Seeded random draws. Unlike those of `random`, no new version of Python can change them."""

import hashlib
from collections.abc import Sequence
from itertools import count
from typing import TypeVar

T = TypeVar("T")


class Dice:
    """A row of draws, which is always the same for the same name."""

    def __init__(self, name: str) -> None:
        self._draws = (hashlib.sha256(f"{name} {n}".encode()).digest() for n in count())

    def below(self, limit: int) -> int:
        """Draw a whole number from 0 up to, but not including, `limit`."""
        return int.from_bytes(next(self._draws)) % limit

    def pick(self, items: Sequence[T]) -> T:
        """Draw one of the items."""
        return items[self.below(len(items))]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        """Return the items in a random order."""
        left = list(items)
        return [left.pop(self.below(len(left))) for _ in items]
