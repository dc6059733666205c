"""The results that all visitors share, and the queue of long calls that make them.

Python in one visitor's thread holds up every other visitor, so a long call gets a child process.
Such a *worker* is this module, started with `subprocess`: Windows has no fork, and under Streamlit
a spawned child would run the page. It reads one pickled `Call`, and writes pickled messages:
("progress", (done, total)) any number of times, and then ("outcome", the result or a BPEError).
"""

import gc
import inspect
import math
import os
import pickle
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from types import FunctionType, ModuleType
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import psutil
from cachetools import LRUCache

from bpe.engine.tokenizer import Tokenizer
from bpe.engine.work import Progress, silent
from bpe.errors import BPEError

WORKERS = max(2, min(4, (os.cpu_count() or 2) - 1))
LONGEST_SECONDS = 600
GRACE_SECONDS = 1.5  # a job outlives its last watcher by this much, to span a rerun
MISSING = object()  # in place of a result that is not kept; None can be a result
_SAMPLE = 16  # entries of a long container that are measured, and stand for the rest
_GROWTH = 2  # a result works out some of its tables only when they are first used


class Call(NamedTuple):
    """A function with its arguments. Two calls are equal only if they must give the same result."""

    function: Callable[..., Any]
    arguments: tuple[Hashable, ...]
    unseen: Hashable  # what `==` on tokenizers ignores, but tooltips and saved files show

    @classmethod
    def of(cls, function: Callable[..., Any], *arguments: Hashable) -> "Call":
        """Describe `function(*arguments)`, without making the call."""
        tokenizers = [argument for argument in arguments if isinstance(argument, Tokenizer)]
        return cls(function, arguments, tuple((one.counts, repr(one.extras)) for one in tokenizers))

    def make(self, progress: Progress = silent) -> object:
        """Make the call here, and give its result or its BPEError."""
        reports = "progress" in inspect.signature(self.function).parameters
        try:
            return self.function(*self.arguments, **({"progress": progress} if reports else {}))
        except BPEError as error:
            return BPEError(str(error))  # without the traceback, which holds the call's memory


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
            with suppress(TypeError):  # a list or a number cannot be held weakly
                self._held[call] = result

    def get_or_make(self, call: Call) -> object:
        """Find a result, or make and keep it. Of visitors who ask together, only one makes it."""
        with self._lock:
            turn = self._turns.setdefault(call, threading.Lock())
        with turn:
            if (result := self.get(call)) is MISSING:
                self.put(call, result := call.make())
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


# Long calls


class WorkerError(BPEError):
    """The worker ended with no answer. Trying again may help."""


@dataclass(eq=False)
class Job:
    """One long call, from the time it is asked for until it has an outcome."""

    call: Call
    keep: bool  # whether the result goes into the cache
    done: threading.Event = field(default_factory=threading.Event)
    progress: tuple[int, int] = (0, 0)
    outcome: object = WorkerError(
        "The process doing this work stopped without an answer. It may have run out of memory."
    )
    watchers: int = 0  # the visitors who are waiting for it
    wanted_until: float = 0.0  # when it ends, if it has no watchers


class Pool:
    """Runs jobs in order of arrival. Visitors who ask for the same call share one job."""

    def __init__(self, cache: Cache, workers: int = WORKERS) -> None:
        self.cache, self.workers = cache, workers
        self._jobs: dict[Call, Job] = {}  # in order of arrival; the first `workers` may run
        self._lock = threading.Lock()

    @contextmanager
    def watch(self, call: Call, keep: bool = True) -> Iterator[Job]:
        """Start a call, or join the same one under way. It ends once nobody watches it."""
        with self._lock:
            if not (job := self._jobs.get(call)):
                job = self._jobs[call] = Job(call, keep)
                threading.Thread(target=self._supervise, args=(job,), daemon=True).start()
            job.watchers += 1
        try:
            yield job
        finally:
            with self._lock:
                job.watchers -= 1
                job.wanted_until = time.monotonic() + GRACE_SECONDS

    def place(self, job: Job) -> int:
        """Give a job's place in the queue, counted from 1. It is 0 once the job may run."""
        with self._lock:
            jobs = list(self._jobs.values())
        return max(0, jobs.index(job) + 1 - self.workers) if job in jobs else 0

    def _is_wanted(self, job: Job) -> bool:
        """Tell whether anyone still waits for a job, and take it off the queue if not."""
        with self._lock:
            if not (is_wanted := job.watchers > 0 or time.monotonic() < job.wanted_until):
                del self._jobs[job.call]
            return is_wanted

    def _supervise(self, job: Job) -> None:
        """See a job through the queue and its worker. Each job has a thread for this."""
        try:
            while self.place(job):
                time.sleep(0.05)
                if not self._is_wanted(job):
                    return
            with suppress(OSError), start_worker() as worker:
                asking = threading.Thread(target=self._ask, args=(job, worker), daemon=True)
                asking.start()
                end = time.monotonic() + LONGEST_SECONDS
                while asking.is_alive() and time.monotonic() < end and self._is_wanted(job):
                    asking.join(0.1)
                if time.monotonic() >= end:
                    job.outcome = WorkerError("This work took over ten minutes and was stopped.")
                worker.kill()
                asking.join()
        finally:
            with self._lock:
                if self._jobs.get(job.call) is job:
                    del self._jobs[job.call]
            job.done.set()

    def _ask(self, job: Job, worker: Popen[bytes]) -> None:
        """Send the call to its worker, and note the progress and outcome that come back."""
        assert worker.stdin and worker.stdout
        with suppress(OSError, EOFError, pickle.UnpicklingError):  # it was killed
            pickle.dump(tuple(job.call), worker.stdin)
            worker.stdin.flush()
            while (message := pickle.load(worker.stdout))[0] == "progress":  # noqa: S301
                job.progress = message[1]
            job.outcome = message[1]
            if job.keep:
                self.cache.put(job.call, job.outcome)


def start_worker() -> Popen[bytes]:
    """Start a worker, which makes one call and ends."""
    places = [str(Path(__file__).parents[3]), os.environ.get("PYTHONPATH")]  # so it finds this bpe
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, places))}
    errors = None if os.environ.get("BPE_LAB_DEBUG") else DEVNULL
    command = [sys.executable, "-P", "-m", __name__]
    return Popen(command, stdin=PIPE, stdout=PIPE, stderr=errors, env=environment)


def _work() -> None:
    """Run as a worker, with the call on standard input and the messages on standard output."""
    replies, sys.stdout = sys.stdout.buffer, sys.stderr

    def send(kind: str, content: object) -> None:
        pickle.dump((kind, content), replies)
        replies.flush()

    def end_with_the_server() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the server's to handle
    with suppress(psutil.Error):  # replies to visitors come first
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
    with suppress(EOFError, BrokenPipeError):  # the server has ended
        call = Call(*pickle.load(sys.stdin.buffer))  # noqa: S301 (from our own server)
        threading.Thread(target=end_with_the_server, daemon=True).start()
        send("outcome", call.make(lambda *figures: send("progress", figures)))
    os._exit(0)  # an orderly end would only hold up the queue


if __name__ == "__main__":
    _work()
