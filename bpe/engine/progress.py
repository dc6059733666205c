"""How long work says where it has got to."""

from collections.abc import Callable

Progress = Callable[[int, int], object]  # is told how much is done, and how much there is in all


def silent(done: int, total: int) -> None:
    """Progress that nobody watches."""
