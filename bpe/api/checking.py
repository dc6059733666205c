"""The public functions that check a student's work."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

import regex

from bpe.api.training import CorpusArgument, corpus_paths
from bpe.engine.pipeline.specials import special_names
from bpe.engine.pipeline.splits import as_split
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training.settings import TokenName, as_picks
from bpe.engine.training.trace import Trace
from bpe.formats import files

if TYPE_CHECKING:
    from bpe.teaching.checker.marks import Mark


def check(
    corpus: CorpusArgument,
    submission: str | bytes | os.PathLike[str] | Iterable[Any] | Tokenizer | Trace,
    merges: int | None = None,
    *,
    vocab_size: int | None = None,
    split: "str | re.Pattern[str] | regex.Pattern[str] | None" = None,
    alphabet: Literal["bytes", "characters"] | None = None,
    end_of_word: str | None = None,
    attach_end: bool | None = None,
    ties: str | None = None,
    min_count: int = 1,
    specials: Iterable[str] | None = None,
    picks: Iterable[Sequence[TokenName]] = (),
    encoding: str = "utf-8",
    word_counts: bool | None = None,
) -> "Mark":
    """Check a student's merges, and return a `verdict`, `first_wrong`, `cause` and `explanation`.

    The arguments that `train` also has fix what the assignment asks. One that is None is left
    open, and then every usual choice for it is right. Nothing that was submitted is run, and a
    submission that cannot be read gets the verdict "unreadable", not an error.

    Args:
        corpus: As for `train`.
        submission: The merges: pairs, a text in any usual form, or the Path of a file.
        merges: How many merges were asked for. Without it, a list of any length can be right.
        end_of_word: The marker, or "" to ask for none.
        specials: The special tokens. By default, whatever in the corpus looks like <|this|>.
        word_counts: Whether the corpus, a text or a file, is a table of words and their counts.
            It must be given if the corpus can be read in both ways.

    >>> check("low low lower", [("l", "o"), ("lo", "w")], merges=3).verdict
    'incomplete'
    """
    # The checker is imported only now, so that `import bpe` stays quick.
    from bpe.teaching.checker import assignment, marks, submissions

    asked = assignment.Assignment(
        corpus="",
        merges=merges,
        vocab_size=vocab_size,
        split=None if split is None else as_split(split),
        alphabet=alphabet,
        end_of_word=end_of_word,
        attach_end=attach_end,
        ties=ties,
        min_count=min_count,
        specials=None if specials is None else special_names(specials),
        picks=as_picks(picks),
    )
    if isinstance(corpus, Mapping):
        asked = asked.with_counts(corpus)
    elif isinstance(corpus, str):
        asked = asked.with_texts([corpus], word_counts)
    else:
        texts = [
            assignment.whole_text(files.stream(path, encoding)) for path in corpus_paths(corpus)
        ]
        asked = asked.with_texts(texts, word_counts)
    return marks.mark(asked, submissions.one_student(submission))
