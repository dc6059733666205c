"""Where an export's files go, and how they get on with the files that are there."""

import os
from dataclasses import replace
from pathlib import Path

from bpe.engine.pipeline.splits import as_split
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.work import effort
from bpe.errors import BPEError, quoted
from bpe.formats import files, registry
from bpe.formats.notes import Noted, note, noted
from bpe.formats.tokenizers import huggingface
from bpe.formats.tokenizers.reading import COMPANIONS, SETTINGS, TokenizerFile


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
    present = {c: b"".join(files.blocks(folder / c)) for c in COMPANIONS if (folder / c).is_file()}
    if SETTINGS in contents and not _takes_settings(tokenizer, paths, present):
        del contents[SETTINGS]
    if others := {name: data for name, data in present.items() if name not in contents}:
        _check_neighbours(tokenizer, contents, others, folder)
    files.write({folder / name: data for name, data in contents.items()})
    return [folder / name for name in contents]


def _takes_settings(tokenizer: Tokenizer, paths: list[Path], present: dict[str, bytes]) -> bool:
    """Decide whether a tokenizer.json gets its settings. They never replace a model's own."""
    has_news = bool(tokenizer.chat_template or tokenizer.extras.get("roles"))
    is_ours = SETTINGS in present and huggingface.is_our_settings(present[SETTINGS])
    if paths[0].name == "tokenizer.json" and (is_ours or SETTINGS not in present):
        return is_ours or has_news or len(paths) > 1
    if has_news:
        note(
            f"No {SETTINGS} was written, so the chat template and the roles of the special tokens "
            "are not saved. Save to a new folder to keep them."
        )
    return False


def _check_neighbours(
    tokenizer: Tokenizer, contents: dict[str, bytes], others: dict[str, bytes], folder: Path
) -> None:
    """Refuse to save among another tokenizer's settings, if these would change the ids."""
    name = next(iter(contents))
    if name != "tokenizer.json" and (folder / "tokenizer.json").is_file():
        others = others | {"tokenizer.json": b""}

    def loaded(held: dict[str, bytes]) -> Tokenizer:
        source: TokenizerFile = registry.among(held, name)
        source = replace(source, in_folder=name == "tokenizer.json")
        return noted(registry.read, source, as_split("gpt2")).value

    alone = loaded(contents)
    try:
        there: Tokenizer | None = loaded(others | contents)
    except BPEError:
        there = None
    if there is None or replace(there, chat_template=alone.chat_template) != alone:
        raise BPEError(
            f"The folder {quoted(str(folder), 300)} holds another tokenizer's settings, with which "
            "this one would load with other ids. Save it to a new folder."
        )
    if there.chat_template not in (None, tokenizer.chat_template):
        note("This folder holds another chat template, which will be loaded with the file.")
