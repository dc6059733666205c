"""A child process that makes one call for the server: `python -m bpe.ui.worker`.

It reads a pickled (function, arguments), and writes pickled messages: ("progress", (done, total))
any number of times, then ("result", pickled value) or ("error", message).
"""

import contextlib
import inspect
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterable
from typing import TypeVar

import psutil

from bpe.engine.trainer import Progress
from bpe.errors import BPEError

T = TypeVar("T")


def make_call(function: Callable[..., T], arguments: Iterable[object], progress: Progress) -> T:
    """A function reports its progress if it has a parameter of that name."""
    if "progress" in inspect.signature(function).parameters:
        return function(*arguments, progress=progress)
    return function(*arguments)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the server's to handle
    with contextlib.suppress(psutil.Error):  # replies to visitors come first
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
    replies, sys.stdout = sys.stdout.buffer, sys.stderr

    def send(kind: str, content: object) -> None:
        pickle.dump((kind, content), replies)
        replies.flush()

    function, arguments = pickle.load(sys.stdin.buffer)  # noqa: S301 (from our own server)
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    try:
        result = make_call(function, arguments, lambda *figures: send("progress", figures))
        send("result", pickle.dumps(result))
    except BPEError as error:
        send("error", str(error))
    os._exit(0)  # freeing a large trace piece by piece would only hold up the queue


def _end_with_the_server() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    main()
