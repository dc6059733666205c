"""The one channel for what a reader or a writer has to say, such as what a format leaves out.

A note is a Python warning, unless the caller collects it with `noted`, as the app does.
"""

import warnings
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, Generic, NamedTuple, TypeVar

T = TypeVar("T")

# Each of the app's threads collects its own notes, which `warnings.catch_warnings` cannot do.
_collected: ContextVar[list[str] | None] = ContextVar("notes", default=None)


class Noted(NamedTuple, Generic[T]):
    """What a function returned, and what it had to say."""

    value: T
    notes: tuple[str, ...]


def note(sentence: str) -> None:
    """Tell the user something about the file that is being read or written."""
    collected = _collected.get()
    if collected is None:
        warnings.warn(sentence, stacklevel=2)
    else:
        collected.append(sentence)


def noted(function: Callable[..., T], *arguments: Any) -> Noted[T]:
    """Call a function, and collect its notes.

    >>> noted(note, "It has no ids.")
    Noted(value=None, notes=('It has no ids.',))
    """
    collected: list[str] = []
    outer = _collected.set(collected)
    try:
        return Noted(function(*arguments), tuple(dict.fromkeys(collected)))
    finally:
        _collected.reset(outer)
