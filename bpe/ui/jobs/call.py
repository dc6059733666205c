"""A function with its arguments: what a worker is sent, and what a cache keeps a result under."""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from bpe.engine.tokenizer import Tokenizer


class Call(NamedTuple):
    """Two calls are equal only if they must give the same result. Make one with `call_of`."""

    function: Callable[..., Any]
    arguments: tuple[Hashable, ...]
    unseen: Hashable  # what `==` on tokenizers ignores, but tooltips and saved files show


def call_of(function: Callable[..., Any], *arguments: Hashable) -> Call:
    """Describe `function(*arguments)`, without making the call."""
    tokenizers = [argument for argument in arguments if isinstance(argument, Tokenizer)]
    unseen = tuple((one.counts, repr(one.extras)) for one in tokenizers)
    return Call(function, arguments, unseen)
