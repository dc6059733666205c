"""Passes templates to renderer processes, which are started when needed and then kept."""

import atexit
import contextlib
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from bpe import limits
from bpe.errors import BPEError


class Renderer:
    """One child process, which renders one template at a time."""

    def __init__(self) -> None:
        script = Path(__file__).with_name("renderer.py")
        self._process = subprocess.Popen(
            [sys.executable, "-P", str(script), str(limits.TEMPLATE_MEMORY)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

    @property
    def is_running(self) -> bool:
        """Whether the process can take another request."""
        return self._process.poll() is None

    def ask(self, request: Mapping[str, object]) -> dict[str, str]:
        """Send a request, and wait for the reply. If none comes, raise EOFError or OSError."""
        assert self._process.stdin and self._process.stdout
        try:
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
            self._process.stdin.flush()
            line = self._process.stdout.readline()
            if not line.endswith(b"\n"):
                raise EOFError
        except BaseException:  # after Ctrl-C too, or the next request would get this one's reply
            self.stop()
            raise
        return dict(json.loads(line))

    def stop(self) -> None:
        """End the process, and close its pipes."""
        with contextlib.suppress(OSError), self._process:
            self._process.kill()


class Renderers:
    """A few renderers, so that one visitor's slow template does not hold up the others."""

    def __init__(self) -> None:
        self._idle: list[Renderer] = []
        self._places = threading.Semaphore(limits.TEMPLATE_PROCESSES)

    def render(self, source: str, variables: Mapping[str, object], now: datetime) -> str:
        """Render a template within the limits. `now` is the time that it may ask for."""
        request = {
            "source": source,
            "variables": variables,
            "now": now.isoformat(),
            "seconds": limits.TEMPLATE_SECONDS,
            "characters": limits.TEMPLATE_OUTPUT,
        }
        with self._places:
            start = time.monotonic()
            try:
                renderer = self._take()
                reply = renderer.ask(request)
                self._idle.append(renderer)
            except (OSError, EOFError):
                reply = {"error": _why_no_reply(time.monotonic() - start)}
        if "error" in reply:
            raise BPEError(f"The chat template {reply['error']}")
        return reply["text"]

    def stop(self) -> None:
        """End the idle renderers."""
        while self._idle:
            self._idle.pop().stop()

    def _take(self) -> Renderer:
        with contextlib.suppress(IndexError):
            while not (renderer := self._idle.pop()).is_running:
                renderer.stop()
            return renderer
        return Renderer()


def _why_no_reply(seconds: float) -> str:
    if seconds >= limits.TEMPLATE_SECONDS:
        return f"ran for over {limits.TEMPLATE_SECONDS:g} seconds, and was stopped."
    return "could not be run: its process ended without an answer. Is Jinja2 installed?"


# By process id, since a forked process must not write into its parent's pipes.
_POOLS: dict[int, Renderers] = {}


def shared_pool() -> Renderers:
    """Return the pool of this process."""
    return _POOLS.setdefault(os.getpid(), Renderers())


atexit.register(lambda: shared_pool().stop())
