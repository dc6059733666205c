"""The public functions that test a student's own trainer and encoder."""

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Literal

import regex

from bpe.engine.pipeline.specials import special_names
from bpe.engine.pipeline.splits import as_split
from bpe.engine.tokenizer import Tokenizer
from bpe.errors import BPEError, quoted

if TYPE_CHECKING:
    from bpe.teaching.checker.programs import Report


def check_trainer(
    train: Callable[[str, int], Any],
    *,
    split: "str | re.Pattern[str] | regex.Pattern[str] | None" = None,
    alphabet: Literal["bytes", "characters"] | None = None,
    end_of_word: str | None = None,
    attach_end: bool | None = None,
    ties: str | None = None,
    min_count: int = 1,
    specials: Iterable[str] | None = None,
    progress: Callable[[str], object] | None = None,
) -> "Report":
    """Run your trainer on texts that bring out faults, and report the smallest on which it fails.

    The report is true if it passed. The settings are those of `check`. For one that is None, any
    usual choice is right, as long as it is the same for every text.

    Args:
        train: `train(text, merges)` returns the merges as pairs, or `(vocabulary, pairs)`.
        progress: Called with each text before your function is.

    >>> from bpe import reference
    >>> bool(check_trainer(reference.train, split="gpt2"))
    True
    >>> check_trainer(lambda text, merges: reference.train(text.lower(), merges), split="gpt2").text
    'It'
    """
    # The checker is imported only now, so that `import bpe` stays quick.
    from bpe.teaching.checker import program_trainers
    from bpe.teaching.checker.assignment import Assignment

    asked = Assignment(
        corpus="é",  # not ASCII, so that bytes and characters are two choices
        split=None if split is None else as_split(split),
        alphabet=alphabet,
        end_of_word=end_of_word,
        attach_end=attach_end,
        ties=ties,
        min_count=min_count,
        specials=None if specials is None else special_names(specials),
    )
    return program_trainers.check_trainer(train, asked, progress)


def check_encoder(
    tokenizer: Tokenizer,
    encode: Callable[[str], Any],
    decode: Callable[[list[int]], Any] | None = None,
    *,
    progress: Callable[[str], object] | None = None,
) -> "Report":
    """Run your encoder and decoder beside a tokenizer, and report the smallest text that differs.

    The report is true if they passed.

    Args:
        tokenizer: What your functions should do, from `from_merges`, `load` or a trace.
        encode: `encode(text)` returns the ids, with special tokens found and none added.
        decode: `decode(ids)` returns the text, with U+FFFD for bytes that are not UTF-8.
        progress: Called with each text before your functions are.
    """
    from bpe.teaching.checker import program_encoders

    if not isinstance(tokenizer, Tokenizer):
        raise BPEError(
            f"{quoted(tokenizer)} is not a tokenizer. "
            "Make one with bpe.from_merges(merges), bpe.load(name) or trace.tokenizer()."
        )
    return program_encoders.check_encoder(tokenizer, encode, decode, progress)
