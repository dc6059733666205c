"""The public functions that load and save tokenizers."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePath
from typing import TypeAlias

import regex

from bpe.engine.pipeline.specials import special_names
from bpe.engine.pipeline.splits import Split, as_split
from bpe.engine.tokenizer import Tokenizer
from bpe.errors import BPEError, quoted
from bpe.formats import catalogue, files, registry, saving
from bpe.formats.tokenizers import byte_pairs
from bpe.formats.tokenizers.reading import DamagedError

GivenSplit: TypeAlias = "str | re.Pattern[str] | regex.Pattern[str] | Split"
_FILE_SUFFIXES = (".vocab", *(PurePath(name).suffix for name, _ in registry.USUAL_NAMES))


def load(
    source: str | os.PathLike[str],
    split: "GivenSplit | None" = None,
) -> Tokenizer:
    """Load a tokenizer, telling its format by its content.

    A Path is a local file or folder. A string is an existing path, else a name: "gpt2", "gpt-4o",
    "bert-base-uncased", "owner/name@revision". A vocabulary that is not here yet is downloaded.
    A folder or a name gives the ids of transformers, and a single file those of its own tool.
    `split` is for files that hold none: a rank file needs it, and so does a student's pickle.
    """
    if isinstance(source, str) and names_vocabulary(source):
        return catalogue.load(source)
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
    return saving.save(tokenizer, files.checked_path(path), format)


def from_merges(
    merges: Iterable[tuple[bytes, bytes]],
    vocabulary: Mapping[int, bytes] | None = None,
    split: GivenSplit = "gpt2",
    specials: Iterable[str] = (),
) -> Tokenizer:
    """Make a byte-level tokenizer from a trainer's merges.

    Args:
        merges: Pairs of bytes, in the order in which they were learned.
        vocabulary: Each token's bytes, by its id. Without it, the bytes have the ids 0 to 255,
            and each merge has the next.
        split: How text is cut into chunks, as for `train`.
        specials: The special tokens. One that the vocabulary lacks gets the next id.

    >>> from_merges([(b"l", b"o"), (b"lo", b"w")]).encode("slow")
    [115, 257]
    """
    try:
        return byte_pairs.tokenizer_of(merges, vocabulary, as_split(split), special_names(specials))
    except DamagedError as error:
        raise BPEError(f"These merges make no tokenizer: {error}.") from None


def names_vocabulary(source: str) -> bool:
    """Tell whether `load` takes this string as a name. A mistyped path is not sent to the hub."""
    if source in catalogue.NAMES:
        return True
    if os.path.exists(source) or not catalogue.is_name(source):
        return False
    if "@" in source or catalogue.is_address(source) or catalogue.is_kept(source):
        return True
    return not (source.lower().endswith(_FILE_SUFFIXES) or os.path.isdir(os.path.dirname(source)))
