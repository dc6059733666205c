"""Passes templates to `renderer.py`, in child processes that are started when needed and kept."""

import atexit
import json
import os
import subprocess
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from bpe import limits
from bpe.errors import BPEError

Renderer = subprocess.Popen[bytes]

_SCRIPT = str(Path(__file__).with_name("renderer.py"))
# Several may run at once, so that one visitor's slow template does not hold up the others.
_places = threading.Semaphore(limits.TEMPLATE_PROCESSES)
# By the id of the process that started them: a forked one must not write into its parent's pipes.
_idle: defaultdict[int, list[Renderer]] = defaultdict(list)


def render(source: str, variables: Mapping[str, object], now: datetime) -> str:
    """Render a template within the limits. `now` is the time that it may ask for."""
    request = {
        "source": source,
        "variables": variables,
        "now": now.isoformat(),
        "seconds": limits.TEMPLATE_SECONDS,
        "characters": limits.TEMPLATE_OUTPUT,
    }
    with _places:
        start = time.monotonic()
        try:
            reply = _ask(_take(), request)
        except (OSError, ValueError):  # a broken pipe, or an answer that is cut short
            reply = {"error": _why_no_reply(time.monotonic() - start)}
    if "error" in reply:
        raise BPEError(f"The chat template {reply['error']}")
    return reply["text"]


def _take() -> Renderer:
    """Take an idle renderer that is still running, or else start one."""
    with suppress(IndexError):
        while (renderer := _idle[os.getpid()].pop()).poll() is not None:
            _stop(renderer)
        return renderer
    command, pipe = [sys.executable, "-P", _SCRIPT, str(limits.TEMPLATE_MEMORY)], subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)


def _ask(renderer: Renderer, request: Mapping[str, object]) -> dict[str, str]:
    """Send a request, and wait for the reply. The renderer is then idle again."""
    assert renderer.stdin and renderer.stdout
    try:
        renderer.stdin.write(json.dumps(request).encode() + b"\n")
        renderer.stdin.flush()
        reply: dict[str, str] = json.loads(renderer.stdout.readline())
    except BaseException:  # after Ctrl-C too, or the next request would get this one's reply
        _stop(renderer)
        raise
    _idle[os.getpid()].append(renderer)
    return reply


def _why_no_reply(seconds: float) -> str:
    if seconds >= limits.TEMPLATE_SECONDS:
        return f"ran for over {limits.TEMPLATE_SECONDS:g} seconds, and was stopped."
    return "could not be run: its process ended without an answer. Is Jinja2 installed?"


def _stop(renderer: Renderer) -> None:
    with suppress(OSError), renderer:  # leaving the block closes its pipes
        renderer.kill()


@atexit.register
def _stop_idle() -> None:
    for renderer in _idle.pop(os.getpid(), []):
        _stop(renderer)
