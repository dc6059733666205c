"""The results that all visitors share: their keys, their sizes, and the cache that holds them."""

import contextlib
import gc
import math
import sys
import threading
from collections import deque
from collections.abc import Callable, Hashable
from types import FunctionType, ModuleType
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from cachetools import LRUCache

from bpe.engine.tokenizer import Tokenizer

MISSING = object()  # in place of a result that is not kept; None can be a result
_SAMPLE = 16  # entries of a long container that are measured, and stand for the rest
_GROWTH = 2  # a result works out some of its tables only when they are first used


class Call(NamedTuple):
    """A function with its arguments. Two calls are equal only if they must give the same result."""

    function: Callable[..., Any]
    arguments: tuple[Hashable, ...]
    unseen: Hashable  # what `==` on tokenizers ignores, but tooltips and saved files show


def call_of(function: Callable[..., Any], *arguments: Hashable) -> Call:
    """Describe `function(*arguments)`, without making the call."""
    tokenizers = [argument for argument in arguments if isinstance(argument, Tokenizer)]
    unseen = tuple((one.counts, repr(one.extras)) for one in tokenizers)
    return Call(function, arguments, unseen)


class Cache:
    """Keeps the most recently used results, up to a total number of bytes.

    A dropped result is still found while a visitor's page holds it. A new copy would cost time, and
    look to their player like another run.
    """

    def __init__(self, capacity: int) -> None:
        self._sized: LRUCache[Call, tuple[object, int]] = LRUCache(capacity, lambda pair: pair[1])
        self._largest = capacity // 6  # a page may need a few large results at once
        self._held: WeakValueDictionary[Call, Any] = WeakValueDictionary()
        self._turns: WeakValueDictionary[Call, threading.Lock] = WeakValueDictionary()
        self._lock = threading.Lock()

    def get(self, call: Call) -> object:
        """Find a call's result, or give MISSING."""
        with self._lock:
            found = self._sized.get(call)
            return found[0] if found else self._held.get(call, MISSING)

    def put(self, call: Call, result: object) -> None:
        """Keep a result, and drop the least recently used ones until all fit."""
        size = min(memory_kept(call, result), self._largest)
        with self._lock:
            self._sized[call] = result, size
            with contextlib.suppress(TypeError):  # a list or a number cannot be held weakly
                self._held[call] = result

    def get_or_make(self, call: Call, make: Callable[[Call], object]) -> object:
        """Find a result, or make and keep it. Of visitors who ask together, only one makes it."""
        if (result := self.get(call)) is not MISSING:
            return result
        with self._lock:
            turn = self._turns.setdefault(call, threading.Lock())
        with turn:
            if (result := self.get(call)) is MISSING:
                self.put(call, result := make(call))
        return result


def memory_kept(call: Call, result: object) -> int:
    """Measure the bytes that keeping a result takes.

    The texts among the arguments count, since the key holds them. The other arguments are results
    themselves, so what this result shares with them has been counted already.
    """
    seen: set[int] = set()
    _memory(call.arguments, seen, longest=_SAMPLE)  # a vocabulary takes too long to go through
    texts = sum(sys.getsizeof(one) for one in call.arguments if isinstance(one, str | bytes))
    return texts + _GROWTH * _memory(result, seen)


def _memory(value: object, seen: set[int], longest: float = math.inf) -> int:
    """Add up the sizes of the objects that a value leads to, and note their ids in `seen`.

    A container with more than `longest` entries is not opened.
    """
    total, waiting = 0.0, deque([(value, 1.0)])  # each object, and how many it stands for
    while waiting:
        one, weight = waiting.popleft()
        if id(one) in seen or isinstance(one, type | ModuleType | FunctionType):
            continue
        seen.add(id(one))
        total += weight * sys.getsizeof(one)
        is_closed = isinstance(one, tuple | list | dict | set | frozenset) and len(one) > longest
        parts = [] if is_closed else gc.get_referents(one)
        sample = parts[:: len(parts) // _SAMPLE | 1]  # an odd stride meets keys and values alike
        waiting.extend((part, weight * len(parts) / len(sample)) for part in sample)
    return int(total)
