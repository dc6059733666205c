"""A child process that makes calls for the server, and the server's end of its pipes.

It reads a pickled `Call`, and writes pickled messages: ("progress", (done, total))
any number of times, then ("outcome", the pickled result or BPEError).

It is started with `subprocess`: Windows has no fork, and under Streamlit a spawned child would run
the page.
"""

import contextlib
import inspect
import os
import pickle
import signal
import subprocess
import sys
import threading
from pathlib import Path
from typing import BinaryIO, TypeAlias

import psutil

import bpe
from bpe.engine.work import Progress, silent
from bpe.errors import BPEError
from bpe.ui.jobs.call import Call

Process: TypeAlias = "subprocess.Popen[bytes]"

ENDED = (OSError, EOFError, pickle.UnpicklingError)  # what asking a killed worker raises


def start() -> Process:
    """Start a worker, which makes one call and ends."""
    command = [sys.executable, "-m", "bpe.ui.jobs.worker"]
    pipe = subprocess.PIPE
    errors = None if os.environ.get("BPE_LAB_DEBUG") else subprocess.DEVNULL
    places = [str(Path(bpe.__file__).parents[1]), os.environ.get("PYTHONPATH")]
    path = os.pathsep.join(filter(None, places))
    environment = os.environ | {"PYTHONPATH": path, "PYTHONSAFEPATH": "1"}
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=errors, env=environment)


def ask(process: Process, call: Call, progress: Progress = silent) -> tuple[object, int]:
    """Have a worker make a call. Give its result or BPEError, and the bytes sent both ways."""
    assert process.stdin and process.stdout
    request = pickle.dumps(call)
    process.stdin.write(request)
    process.stdin.flush()
    while (message := pickle.load(process.stdout))[0] == "progress":  # noqa: S301
        progress(*message[1])
    _, content = message
    return pickle.loads(content), len(request) + len(content)  # noqa: S301


def outcome_of(call: Call, progress: Progress = silent) -> object:
    """Make a call here, and give its result or BPEError. `progress` goes to those that take it."""
    function, arguments = call.function, call.arguments
    reports = "progress" in inspect.signature(function).parameters
    try:
        return function(*arguments, progress=progress) if reports else function(*arguments)
    except BPEError as error:
        return BPEError(str(error))  # without the traceback, which holds the call's memory


def _work(requests: BinaryIO, replies: BinaryIO) -> None:
    with contextlib.suppress(psutil.Error):  # replies to visitors come first
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
    call = pickle.load(requests)  # noqa: S301 (from our own server)
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    outcome = outcome_of(call, lambda *figures: _send(replies, "progress", figures))
    _send(replies, "outcome", pickle.dumps(outcome))  # pickled apart, so that its size is known


def _send(replies: BinaryIO, kind: str, content: object) -> None:
    pickle.dump((kind, content), replies)
    replies.flush()


def _end_with_the_server() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def main() -> None:
    """Run as a worker, with requests on standard input and replies on standard output."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the server's to handle
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    with contextlib.suppress(EOFError, BrokenPipeError):  # the server has ended
        _work(sys.stdin.buffer, replies)
    os._exit(0)  # an orderly end would only hold up the queue


if __name__ == "__main__":
    main()
