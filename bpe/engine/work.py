"""Long work: its progress, its cost, and what it takes along to another process.

The app tells quick calls from those that need a process by their cost. The unit is the work of
training on one byte of text. A function that can take long states its cost beside its code, with
`@effort`. Any other function counts as quick.
"""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

Progress = Callable[[int, int], object]  # is told how much is done, and how much there is in all


def silent(done: int, total: int) -> None:
    """Progress that nobody watches."""


Function = TypeVar("Function", bound=Callable[..., Any])

Cost = float | Callable[[dict[str, Any]], float]  # a function is given the arguments, by name

_COSTS: dict[Callable[..., Any], tuple[int, dict[str, Cost]]] = {}


def effort(always: int = 0, **per_byte: Cost) -> Callable[[Function], Function]:
    """State what a function costs: a fixed amount, and so much for each byte of some arguments."""

    def state(function: Function) -> Function:
        _COSTS[function] = always, per_byte
        return function

    return state


def estimate(function: Callable[..., Any], arguments: Sequence[object]) -> int:
    """Estimate the work of one call.

    >>> @effort(text=0.5)
    ... def shout(times, text): ...
    >>> estimate(shout, [3, "café!"]), estimate(len, ["café!"])
    (3, 0)
    """
    if function not in _COSTS:
        return 0
    always, per_byte = _COSTS[function]
    named = inspect.signature(function).bind_partial(*arguments).arguments
    costs = {name: cost(named) if callable(cost) else cost for name, cost in per_byte.items()}
    return always + int(sum(cost * size_of(named[name]) for name, cost in costs.items()))


def size_of(value: object) -> int:
    """Count roughly how many bytes of text a value holds."""
    match value:
        case str():
            return len(value) if value.isascii() else len(value.encode())
        case bytes():
            return len(value)
        case tuple():
            return sum(map(size_of, value))
    return int(getattr(value, "text_size", 1))  # a tokenizer, a trace or an explanation


@dataclass(frozen=True)
class PickledByFields:
    """A frozen value that is pickled without the tables that it has cached."""

    def __getstate__(self) -> dict[str, object]:
        """Pickle the fields, and not the cached tables."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}
