"""The command's three streams: results out, input in, and messages and progress beside them."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import click
from tqdm import tqdm

from bpe.errors import BPEError
from bpe.formats import files

STANDARD_INPUT = "-"


def tell(message: str) -> None:
    """Put one line on standard error."""
    click.echo(_inert(message), err=True)


def say(message: str) -> None:
    """Put one line on standard output."""
    write(f"{_inert(message)}\n".encode())


def write(data: bytes) -> None:
    """Put bytes on standard output as they are, whatever the system's encoding and line ends."""
    if sys.stdout is None:
        raise BPEError("Cannot write the output: standard output is closed.")
    try:
        rest = memoryview(data)
        while rest:  # an unbuffered stream may take only a part
            rest = rest[sys.stdout.buffer.write(rest) :]
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        with contextlib.suppress(OSError):
            sys.stdout.close()  # or Python would try again, and complain, on its way out
        raise BPEError(f"Cannot write the output: {error.strerror}.") from None


def on_screen() -> bool:
    """Whether standard output is a terminal."""
    return sys.stdout is not None and sys.stdout.isatty()


def blocks(file: str) -> Iterator[bytes]:
    """The bytes of a FILE argument."""
    if file != STANDARD_INPUT:
        yield from files.blocks(Path(file))
        return
    if sys.stdin is None:
        raise BPEError("Standard input is closed. Name a file to read.")
    if sys.stdin.isatty():
        keys = "Ctrl-Z and Enter" if sys.platform == "win32" else "Ctrl-D"
        tell(f"Reading from the keyboard. End with {keys} on a new line.")
    with files.on_disk("read", Path(name_of(file))):
        while block := sys.stdin.buffer.read(files.BLOCK):
            yield block
            if len(block) < files.BLOCK:  # reading again would wait for a second Ctrl-D
                break


def name_of(file: str) -> str:
    return "standard input" if file == STANDARD_INPUT else file


@contextlib.contextmanager
def progress(title: str, unit: str) -> Iterator[Callable[[int, int], None]]:
    """Give a function of (done, total) that draws a bar, if standard error is a terminal."""
    shown = sys.stderr is not None and sys.stderr.isatty()
    bar = None

    def report(done: int, total: int) -> None:
        nonlocal bar
        if not shown:
            return
        if bar is None:
            bar = tqdm(
                desc=title, total=total or None, unit=unit, unit_scale=unit == "B", leave=False
            )
        bar.total = total or None
        bar.update(done - bar.n)

    try:
        yield report
    finally:
        if bar is not None:
            bar.close()


def _inert(message: str) -> str:
    """A file's name can hold a line end or an escape sequence."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in message)
