"""Where an export's files go, and how they get on with the files that are there."""

import contextlib
import os
from dataclasses import replace
from functools import partial
from pathlib import Path

from bpe.engine.pipeline.splits import as_split
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.work import effort
from bpe.errors import BPEError, quoted
from bpe.formats import files, registry
from bpe.formats.notes import Noted, note, noted
from bpe.formats.tokenizers import huggingface
from bpe.formats.tokenizers.reading import COMPANIONS, SETTINGS, TOKENIZER_JSON, TokenizerFile


@effort(tokenizer=1)
def download(tokenizer: Tokenizer, format: str, roles: tuple[str, ...]) -> Noted[dict[str, bytes]]:
    """Write the files for a visitor. `roles` are a new start, end and padding token, or ""."""
    if any(roles):
        tokenizer = tokenizer.with_roles(*(name or None for name in roles))
    return noted(registry.write, tokenizer, format)


def destinations(given: str | Path, format: str) -> list[Path]:
    """Say where an export goes. A format with two files takes a path with no suffix as a folder."""
    row, path = registry.writable(format), Path(given)
    with files.on_disk("write", path):
        is_folder = path.is_dir() or str(given).endswith(("/", os.sep)) or path.name == ".."
        if is_folder or (len(row.file_names()) > 1 and not path.suffix and not path.exists()):
            return [path / name for name in row.file_names()]
    names = row.file_names(path.name)
    return [path.with_name(name) for name in names if name not in row.written_beside]


def save(tokenizer: Tokenizer, given: str, format: str) -> list[Path]:
    """Write a tokenizer's files, and return their paths."""
    paths = destinations(given, format)
    folder, name = paths[0].parent, Path(given).name if Path(given) in paths else paths[0].name
    contents = registry.write(tokenizer, format, name)
    if SETTINGS in contents and not _takes_settings(tokenizer, paths):
        del contents[SETTINGS]
    if any((folder / name).is_file() for name in COMPANIONS if name not in contents):
        _check_neighbours(tokenizer, contents, folder)
    files.write({folder / name: data for name, data in contents.items()})
    return [folder / name for name in contents]


def _takes_settings(tokenizer: Tokenizer, paths: list[Path]) -> bool:
    """Decide whether a tokenizer.json gets its settings. They never replace a model's own."""
    has_news = bool(tokenizer.chat_template or tokenizer.extras.get("roles"))
    present = registry.held_in(paths[0].parent, SETTINGS)
    if paths[0].name == TOKENIZER_JSON and (not present or huggingface.is_our_settings(present)):
        return bool(present) or has_news or len(paths) > 1
    if has_news:
        note(
            f"No {SETTINGS} was written, so the chat template and the roles of the special tokens "
            "are not saved. Save to a new folder to keep them."
        )
    return False


def _check_neighbours(tokenizer: Tokenizer, contents: dict[str, bytes], folder: Path) -> None:
    """Refuse to save among another tokenizer's settings, if these would change the ids."""
    name, data = next(iter(contents.items()))
    source = TokenizerFile(name, data, contents.get, name == TOKENIZER_JSON, as_split("gpt2"))
    alone, there = noted(registry.read, source).value, None
    with contextlib.suppress(BPEError):
        placed = replace(source, beside=partial(registry.held_in, folder)).among(contents)
        there = noted(registry.read, placed).value
    if there is None or replace(there, chat_template=alone.chat_template) != alone:
        raise BPEError(
            f"The folder {quoted(str(folder), 300)} holds another tokenizer's settings, with which "
            "this one would load with other ids. Save it to a new folder."
        )
    if there.chat_template not in (None, tokenizer.chat_template):
        note("This folder holds another chat template, which will be loaded with the file.")
