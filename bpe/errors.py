"""The error that a user can cause, and the checks of the values that they give."""

from collections.abc import Iterable
from typing import Any


class BPEError(Exception):
    """Something is wrong with the input. The message names the cause and the remedy."""


def quoted(value: object, longest: int = 60) -> str:
    r"""Show a user's value in a message: on one line, clipped, with no live control character.

    >>> print(quoted("a\x1b[2J"))
    'a\x1b[2J'
    """
    text = repr(value[: longest + 1] if isinstance(value, str | bytes) else value)
    return text if len(text) <= longest + 2 else text[:longest] + "…"


def whole_number(value: object, name: str, least: int) -> int:
    """Return `value` as an int, or say why it will not do. NumPy's integers pass; True does not."""
    if isinstance(value, bool) or not hasattr(value, "__index__") or value.__index__() < least:
        raise BPEError(f"{name} must be a whole number, {least} or more, not {quoted(value)}.")
    return int(value.__index__())


def listed(values: object, name: str, example: object) -> tuple[Any, ...]:
    """Return a user's list as a tuple, or say that it is not one. A text is not taken apart."""
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise BPEError(f"Give {name} as a list, such as {example}, not {quoted(values)}.")
    return tuple(values)


def valid_text(text: object) -> str:
    """Check that a value is text, and replace lone surrogates, which UTF-8 lacks, by U+FFFD."""
    if not isinstance(text, str):
        raise BPEError(f"Expected text (a str), not {type(text).__name__}. Decode or convert it.")
    try:
        if not text.isascii():
            text.encode()
    except UnicodeEncodeError:
        return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return text
