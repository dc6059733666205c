"""Reading standard input, and writing results to standard output and messages to standard error."""

import contextlib
import os
import select
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import click
from tqdm import tqdm

from bpe.errors import BPEError, quoted
from bpe.formats import files

STANDARD_INPUT = "-"
_QUICK_SECONDS = 0.1  # work that is over sooner needs no progress bar


def tell(message: str) -> None:
    """Put one line on standard error."""
    click.echo(_printable(message), err=True)


@contextlib.contextmanager
def plain_warnings() -> Iterator[None]:
    """Show each warning once, as one line, without Python's file name and source code."""
    tell_once = cache(tell)
    with warnings.catch_warnings():
        warnings.simplefilter("always", UserWarning)
        warnings.showwarning = lambda message, *where, **more: tell_once(f"Warning: {message}")
        yield


def say(message: str) -> None:
    """Put one line on standard output."""
    write(f"{_printable(message)}\n".encode())


def write(data: bytes) -> None:
    """Put bytes on standard output as they are, whatever the system's encoding and line ends."""
    if sys.stdout is None:
        raise BPEError("Cannot write the output: standard output is closed.")
    try:
        sys.stdout.flush()
        stream, rest = getattr(sys.stdout.buffer, "raw", sys.stdout.buffer), memoryview(data)
        while rest:  # the stream may take only a part, or nothing yet if it is non-blocking
            if (taken := stream.write(rest)) is None:
                select.select([], [stream], [])
            else:
                rest = rest[taken:]
    except BrokenPipeError:
        raise
    except OSError as error:
        with contextlib.suppress(OSError):
            sys.stdout.close()  # or Python would try again, and complain, on its way out
        raise BPEError(f"Cannot write the output: {error.strerror}.") from None


def on_screen() -> bool:
    """Say whether standard output is a terminal."""
    return sys.stdout is not None and sys.stdout.isatty()


def blocks(file: str) -> Iterator[bytes]:
    """Read the bytes of a FILE argument in blocks. A dash stands for standard input."""
    if file != STANDARD_INPUT:
        yield from files.blocks(Path(file))
        return
    if sys.stdin is None:
        raise BPEError("Standard input is closed. Name a file to read.")
    if sys.stdin.isatty():
        keys = "Ctrl-Z and Enter" if sys.platform == "win32" else "Ctrl-D"
        tell(f"Reading from the keyboard. End with {keys} on a new line.")
    with files.on_disk("read", Path(name_of(file))):
        # Unbuffered, the stream tells "nothing yet" (None) from the end, which is one Ctrl-D.
        stream = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
        while (block := stream.read(files.BLOCK)) != b"":
            if block is None:
                select.select([stream], [], [])
            else:
                yield block


def text(file: str, encoding: str, title: str = "Reading") -> Iterator[str]:
    """Read a FILE argument as blocks of text, under a progress bar.

    A wrong name is refused at once, and not when the first block is asked for.
    """
    size = 0  # as a pipe has none
    if file != STANDARD_INPUT:
        if os.path.isdir(file or "."):
            raise BPEError(f"{quoted(file, 300)} is a folder. Name its files, as in texts/*.txt.")
        with files.on_disk("read", Path(file)):
            size = os.stat(file).st_size

    def watched() -> Iterator[bytes]:
        done = 0
        with progress(title, "B") as report:
            for block in blocks(file):
                done += len(block)
                report(done, size if done <= size else 0)
                yield block

    return files.decode_blocks(watched(), name_of(file), encoding)


def name_of(file: str) -> str:
    """Name a FILE argument for a message."""
    return "standard input" if file == STANDARD_INPUT else file


@contextlib.contextmanager
def progress(title: str, unit: str) -> Iterator[Callable[[int, int], None]]:
    """Give a function of (done, total) that draws a bar, if standard error is a terminal."""
    hidden = sys.stderr is None or not sys.stderr.isatty()
    style = {"desc": title, "unit": unit, "unit_scale": unit == "B", "leave": False}
    with tqdm(**style, disable=hidden, delay=_QUICK_SECONDS) as bar:

        def report(done: int, total: int) -> None:
            bar.total = total or None
            bar.update(done - bar.n)

        yield report


def _printable(message: str) -> str:
    """Escape the line ends and control characters in a message, as a file's name can hold some."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in message)
