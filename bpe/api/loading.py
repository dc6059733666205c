"""The public functions that load and save tokenizers."""

import os
import re
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import regex

from bpe.engine.pipeline.splits import Split, as_split
from bpe.engine.tokenizer import Tokenizer
from bpe.errors import BPEError, quoted
from bpe.formats import catalogue, chat_templates, files, registry

if TYPE_CHECKING:
    pass
_FILE_SUFFIXES = (
    ".json",
    ".txt",
    ".tiktoken",
    ".model",
    ".bpe",
    ".pkl",
    ".codes",
    ".spm",
    ".vocab",
)


def load(
    source: str | os.PathLike[str],
    split: "str | re.Pattern[str] | regex.Pattern[str] | Split | None" = None,
) -> Tokenizer:
    """Load a tokenizer, telling its format by its content.

    A Path is a local file or folder. A string is an existing path, else a name: "gpt2", "gpt-4o",
    "bert-base-uncased", "owner/name@revision". A vocabulary that is not here yet is downloaded.
    `split` is for files that hold no pattern: a rank file needs it, and the gpt2 format takes it.
    """
    if isinstance(source, str) and names_vocabulary(source):
        catalogue.fetch(source)
        return catalogue.read(source)
    path = Path(files.checked_path(source))
    if isinstance(source, str) and not os.path.exists(path):
        if catalogue.is_name(source):
            raise BPEError(
                f"There is no file {quoted(source, 300)}. If you mean a model on Hugging Face, "
                "add @main to its name."
            )
        raise BPEError(
            f"There is no file {quoted(source, 300)}, and it is not {catalogue.KINDS_OF_NAME}."
        )
    return registry.read_path(path, None if split is None else as_split(split))


def save(tokenizer: Tokenizer, path: str | os.PathLike[str], format: str = "bpe-lab") -> list[Path]:
    """Write a tokenizer, and return the paths of its one or two files.

    A format that cannot represent it is refused. What one merely leaves out is named in a warning.
    """
    if not isinstance(tokenizer, Tokenizer):
        raise BPEError(f"Only a tokenizer can be saved, not {quoted(tokenizer)}. Try .tokenizer().")
    paths = registry.destinations(files.checked_path(path), format)
    export = registry.checked_export(tokenizer, format, [file.name for file in paths])
    settings, notes = chat_templates.beside_export(tokenizer, export, paths[0], format)
    files.write(dict(zip(paths, export.files, strict=True)) | settings)
    for warning in notes:
        warnings.warn(warning, stacklevel=2)
    return [*paths, *settings]


def names_vocabulary(source: str) -> bool:
    """Tell whether `load` takes this string as a name. A mistyped path is not sent to the hub."""
    if source in catalogue.NAMES:
        return True
    if os.path.exists(source) or not catalogue.is_name(source):
        return False
    if "@" in source or catalogue.is_kept(source):
        return True
    return not (source.lower().endswith(_FILE_SUFFIXES) or os.path.isdir(os.path.dirname(source)))
