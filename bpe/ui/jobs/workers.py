"""A queue of long calls, each made in a child process of its own, a few at a time.

Python in one visitor's thread holds up every other visitor, hence the processes. A worker is this
module, started with `subprocess`: Windows has no fork, and under Streamlit a spawned child would
run the page. It reads one pickled `Call`, and writes pickled messages: ("progress", (done, total))
any number of times, and then ("outcome", the result or a BPEError).
"""

import contextlib
import inspect
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import psutil

import bpe
from bpe import limits
from bpe.engine.work import Progress, silent
from bpe.errors import BPEError
from bpe.ui.jobs.cache import Cache, Call

WORKERS = max(2, min(4, (os.cpu_count() or 2) - 1))
CACHE_BYTES = 120 * limits.MB
LONGEST_SECONDS = 600
GRACE_SECONDS = 1.5  # a job outlives its last watcher by this much, to span a rerun


class WorkerError(BPEError):
    """The worker ended with no answer. Trying again may help."""


@dataclass(eq=False)
class Job:
    """One long call, from the time it is asked for until it has an outcome."""

    call: Call
    keep: bool  # whether the result goes into the cache
    done: threading.Event = field(default_factory=threading.Event)
    progress: tuple[int, int] = (0, 0)
    outcome: object = None  # the result, or a BPEError
    watchers: int = 0  # the visitors who are waiting for it
    watched: float = 0.0  # when its last watcher left
    grace: float = GRACE_SECONDS


class Pool:
    """Runs jobs in order of arrival. Visitors who ask for the same call share one job."""

    def __init__(self, workers: int = WORKERS, cache_bytes: int = CACHE_BYTES) -> None:
        self.workers, self.cache = workers, Cache(cache_bytes)
        self._jobs: dict[Call, Job] = {}  # in order of arrival; the first `workers` may run
        self._lock = threading.Lock()

    @contextlib.contextmanager
    def watch(self, call: Call, keep: bool = True) -> Iterator[Job]:
        """Start a call, or join the same one under way. It ends once nobody watches it."""
        with self._lock:
            job = self._jobs.get(call)
            if job is None:
                job = self._jobs[call] = Job(call, keep)
                threading.Thread(target=self._supervise, args=(job,), daemon=True).start()
            job.watchers += 1
            job.grace = GRACE_SECONDS
        try:
            yield job
        finally:
            with self._lock:
                job.watchers -= 1
                job.watched = time.monotonic()

    def place(self, job: Job) -> int:
        """Give a job's place in the queue, counted from 1. It is 0 once the job may run."""
        with self._lock:
            jobs = list(self._jobs.values())
        return max(0, jobs.index(job) + 1 - self.workers) if job in jobs else 0

    def _wanted(self, job: Job) -> bool:
        """Tell whether anyone still waits for a job, and take it off the queue if not."""
        with self._lock:
            wanted = job.watchers > 0 or time.monotonic() < job.watched + job.grace
            if not wanted:
                self._jobs.pop(job.call, None)
            return wanted

    def _supervise(self, job: Job) -> None:
        """See a job through the queue and its worker. Each job has a thread for this."""
        job.outcome = WorkerError(
            "The process doing this work stopped without an answer. It may have run out of memory."
        )
        try:
            while self.place(job):
                time.sleep(0.05)
                if not self._wanted(job):
                    return
            with contextlib.suppress(OSError):
                self._run(job)
        finally:
            with self._lock:
                if self._jobs.get(job.call) is job:
                    del self._jobs[job.call]
            job.done.set()

    def _run(self, job: Job) -> None:
        """Start a worker, and end it when it has answered, is not wanted or takes too long."""
        with start_worker() as process:
            asking = threading.Thread(target=self._ask, args=(job, process), daemon=True)
            asking.start()
            end = time.monotonic() + LONGEST_SECONDS
            while asking.is_alive() and self._wanted(job):
                if time.monotonic() > end:
                    job.outcome = WorkerError("This work took over ten minutes and was stopped.")
                    break
                asking.join(0.1)
            process.kill()
            asking.join()

    def _ask(self, job: Job, process: "subprocess.Popen[bytes]") -> None:
        """Send the call to its worker, and note the progress and outcome that come back."""
        assert process.stdin and process.stdout
        with contextlib.suppress(OSError, EOFError, pickle.UnpicklingError):  # it was killed
            pickle.dump(job.call, process.stdin)
            process.stdin.flush()
            while (message := pickle.load(process.stdout))[0] == "progress":  # noqa: S301
                job.progress = message[1]
            job.outcome = message[1]
            if job.keep:
                self.cache.put(job.call, job.outcome)


def start_worker() -> "subprocess.Popen[bytes]":
    """Start a worker, which makes one call and ends."""
    command = [sys.executable, "-m", __name__]
    pipe = subprocess.PIPE
    errors = None if os.environ.get("BPE_LAB_DEBUG") else subprocess.DEVNULL
    places = [str(Path(bpe.__file__).parents[1]), os.environ.get("PYTHONPATH")]
    path = os.pathsep.join(filter(None, places))
    environment = os.environ | {"PYTHONPATH": path, "PYTHONSAFEPATH": "1"}
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=errors, env=environment)


def outcome_of(call: Call, progress: Progress = silent) -> object:
    """Make a call here, and give its result or BPEError. `progress` goes to those that take it."""
    function, arguments = call.function, call.arguments
    reports = "progress" in inspect.signature(function).parameters
    try:
        return function(*arguments, progress=progress) if reports else function(*arguments)
    except BPEError as error:
        return BPEError(str(error))  # without the traceback, which holds the call's memory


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
    with contextlib.suppress(psutil.Error):  # replies to visitors come first
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
    with contextlib.suppress(EOFError, BrokenPipeError):  # the server has ended
        call = pickle.load(sys.stdin.buffer)  # noqa: S301 (from our own server)
        threading.Thread(target=end_with_the_server, daemon=True).start()
        send("outcome", outcome_of(call, lambda *figures: send("progress", figures)))
    os._exit(0)  # an orderly end would only hold up the queue


if __name__ == "__main__":
    _work()
