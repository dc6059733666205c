"""Passes templates to `renderer.py`, in child processes that are started when needed and kept.

Jinja's sandbox keeps a template away from files and from Python's insides. It does not stop an
endless loop or a string that fills the memory, so a template also gets a process that may die.
"""

import atexit
import json
import os
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import IO

from bpe import limits
from bpe.errors import BPEError

_SCRIPT = str(Path(__file__).with_name("renderer.py"))
# Several may run at once, so that one visitor's slow template does not hold up the others.
_places = threading.Semaphore(limits.TEMPLATE_PROCESSES)
# By the id of the process that started them: a forked one must not write into its parent's pipes.
_idle: defaultdict[int, list[Popen[bytes]]] = defaultdict(list)


def render(source: str, variables: Mapping[str, object], now: datetime) -> str:
    """Render a template within the limits. `now` is the time that it may ask for."""
    request = {
        "source": source,
        "variables": variables,
        "now": now.isoformat(),
        "seconds": limits.TEMPLATE_SECONDS,
        "characters": limits.TEMPLATE_OUTPUT,
    }
    with _places, _renderer() as (questions, answers):
        start = time.monotonic()
        with suppress(OSError):  # it has ended, and so gives no answer
            questions.write(json.dumps(request).encode() + b"\n")
            questions.flush()
        if not (line := answers.readline()).endswith(b"\n"):
            is_late = time.monotonic() - start >= limits.TEMPLATE_SECONDS
            late = f"ran for over {limits.TEMPLATE_SECONDS:g} seconds, and was stopped."
            ended = "could not be run: its process ended without an answer. Is Jinja2 installed?"
            raise BPEError(f"The chat template {late if is_late else ended}")
    reply: dict[str, str] = json.loads(line)
    if "error" in reply:
        raise BPEError(f"The chat template {reply['error']}")
    return reply["text"]


@contextmanager
def _renderer() -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """Lend the pipes to and from an idle renderer, or else a new one."""
    try:
        while (child := _idle[os.getpid()].pop()).poll() is not None:
            child.communicate()  # it was killed while idle; this closes its pipes
    except IndexError:
        command = [sys.executable, "-P", _SCRIPT, str(limits.TEMPLATE_MEMORY)]
        child = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
    assert child.stdin and child.stdout
    try:
        yield child.stdin, child.stdout
    except BaseException:  # after Ctrl-C too, or the next request would get this one's reply
        child.kill()
        child.communicate()
        raise
    _idle[os.getpid()].append(child)


@atexit.register
def _stop_idle() -> None:
    for child in _idle.pop(os.getpid(), []):
        child.kill()
        child.communicate()
