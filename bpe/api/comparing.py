"""The public function that compares tokenizers on texts and files."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from bpe.engine.tokenizer import Tokenizer
from bpe.errors import BPEError, quoted, valid_text
from bpe.formats import files

if TYPE_CHECKING:
    import pandas as pd


def compare(
    tokenizers: Mapping[str, Tokenizer],
    texts: Mapping[str, str | os.PathLike[str]],
    *,
    encoding: str = "utf-8",
) -> "pd.DataFrame":
    """Encode each text with each tokenizer, and return a table with a row for each pair of them.

    Args:
        tokenizers: Each under the name that its rows are to have.
        texts: Likewise. Each is a text, or the Path of a file, which is read in parts.
        encoding: Of files that have no BOM.

    >>> import bpe
    >>> small = bpe.train("low low", 2).tokenizer()
    >>> compare({"small": small}, {"note": "low lot"})[["tokenizer", "file", "tokens"]]
      tokenizer  file  tokens
    0     small  note       4
    """
    from bpe.analysis import tallies  # here, so that `import bpe` does not wait for pandas

    _check_named(tokenizers, (Tokenizer,), "tokenizers", '{"GPT-2": bpe.load("gpt2")}')
    _check_named(texts, (str, os.PathLike), "texts", '{"book": Path("book.txt"), "note": "Hi"}')
    found: dict[str, dict[str, tallies.Tally]] = {name: {} for name in tokenizers}
    for file, text in texts.items():
        if isinstance(text, str) and os.path.isfile(text):
            raise BPEError(
                f"{quoted(text)} could be a text, or the file of that name. To read the file, "
                "wrap its name in Path()."
            )
        blocks = [valid_text(text)] if isinstance(text, str) else files.stream(Path(text), encoding)
        counted = tallies.tally_stream(tokenizers.values(), blocks)
        for name, tally in zip(tokenizers, counted, strict=True):
            found[name][file] = tally
    return tallies.side_by_side(found).table


def _check_named(given: object, kinds: tuple[type, ...], noun: str, example: str) -> None:
    values = list(given.values()) if isinstance(given, Mapping) else []
    if not values or not all(isinstance(value, kinds) for value in values):
        raise BPEError(f"Give one or more {noun} by name, as in {example}.")
