"""What several subcommands take: a tokenizer to read, a split, and a place to write."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import click

from bpe import api
from bpe.cli import terminal
from bpe.engine.pipeline.splits import SPLIT_NAMES, Split, as_split, pattern_split
from bpe.engine.tokenizer import Tokenizer
from bpe.errors import BPEError, quoted
from bpe.formats import catalogue, files, saving

Command = TypeVar("Command", bound=Callable[..., Any])
FOR_BARE_FILES = "The split, for a file that holds none: a rank file, a pickle or merges.txt."


def split_options(description: str) -> Callable[[Command], Command]:
    """Make a decorator that gives a command the options --split and --pattern."""
    named = click.option("--split", type=click.Choice(SPLIT_NAMES), help=description)
    custom = click.option("--pattern", metavar="REGEX", help="A pattern of your own, for --split.")
    return lambda command: named(custom(command))


def chosen_split(name: str | None, pattern: str | None) -> Split | None:
    """Turn the values of --split and --pattern into a split, or None if neither was given."""
    if name is not None and pattern is not None:
        raise click.UsageError("Give --split or --pattern, not both.")
    if pattern is not None:
        return pattern_split(pattern)
    return None if name is None else as_split(name)


def load(source: str, split: Split | None, default: Split | None = None) -> Tokenizer:
    """Read a TOKENIZER argument: a file, a folder or a vocabulary's name."""
    if api.names_vocabulary(source):
        with terminal.progress(f"Downloading {source}", "B") as report:
            tokenizer = catalogue.load(source, report)
    else:
        tokenizer = api.load(source, split or default)
    if split is not None and split not in tokenizer.splits:
        terminal.tell("Warning: This tokenizer has a split of its own, so the one given is unused.")
    return tokenizer


def check_output(output: str, format: str, inputs: Iterable[str]) -> None:
    """Refuse an output that cannot be written, or that is one of the inputs under any name."""
    if output in ("", terminal.STANDARD_INPUT):
        raise click.UsageError("-o needs the name of a file or a folder.")
    paths = saving.destinations(output, format)
    for file in inputs:
        for path in paths:
            if is_same_file(path, file):
                raise BPEError(
                    f"Writing {quoted(str(path), 300)} would replace the input, "
                    f"{quoted(terminal.name_of(file), 300)}. Give -o another name."
                )
    for path in paths:
        files.check_writable(path)


def is_same_file(path: str | Path, file: str) -> bool:
    """Tell whether a path leads to a FILE argument, under any name."""
    with contextlib.suppress(OSError, AttributeError, ValueError):  # no such file, or no stdin
        read = os.fstat(sys.stdin.fileno()) if file == terminal.STANDARD_INPUT else os.stat(file)
        # The path may pass through folders that saving would make, as in new/../corpus.txt.
        return os.path.samestat(os.stat(os.path.realpath(path)), read)
    return False


def save(tokenizer: Tokenizer, output: str, format: str) -> None:
    """Save a tokenizer, and say what was written."""
    paths = api.save(tokenizer, output, format)
    names = " and ".join(map(str, paths))
    terminal.say(f"Wrote {names}: {len(tokenizer):,} tokens, in the {format} format.")
