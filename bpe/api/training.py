"""The public functions that train. They read files for the engine, which takes only text."""

import os
import re
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal

import regex

from bpe import limits
from bpe.engine.pipeline.pretokenizer import PreTokenizer
from bpe.engine.pipeline.specials import special_names
from bpe.engine.pipeline.splits import as_split
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training import trainer, words
from bpe.engine.training.corpus import ChunkCounts, count, count_documents
from bpe.engine.training.extending import ANOTHER_SPLIT
from bpe.engine.training.settings import Settings, TokenName, as_picks
from bpe.engine.training.trace import Trace
from bpe.engine.training.unigram import trainer as unigram
from bpe.engine.training.unigram.trainer import UnigramSettings, UnigramTrace, as_pieces
from bpe.engine.training.wordpiece import trainer as wordpiece
from bpe.engine.training.wordpiece.trace import WordPieceSettings, WordPieceTrace
from bpe.errors import BPEError, quoted
from bpe.formats import files

CorpusArgument = str | Mapping[str, int] | Path | Sequence[Path]


def train(
    corpus: CorpusArgument,
    merges: int | None = None,
    *,
    vocab_size: int | None = None,
    base: Tokenizer | None = None,
    split: "str | re.Pattern[str] | regex.Pattern[str] | None" = None,
    alphabet: Literal["bytes", "characters"] = "bytes",
    end_of_word: str | None = None,
    attach_end: bool = False,
    ties: str = "first-seen",
    min_count: int = 1,
    specials: Iterable[str] = (),
    picks: Iterable[Sequence[TokenName]] = (),
    encoding: str = "utf-8",
    progress: Callable[[int, int], object] | None = None,
) -> Trace:
    """Learn merges, and return the record of every step.

    Args:
        corpus: A text; `{word: count}`, each word one chunk; or a Path or list of Paths, streamed.
        merges: The most to learn. With neither this nor `vocab_size`, as many as there are.
        vocab_size: Instead of `merges`: alphabet + merges + specials.
        base: A byte-level BPE tokenizer to go on from. Its ids stay, and new ones follow them.
        split: "none", "whitespace", "gpt2", "cl100k", "o200k", or a compiled pattern. By default
            it is "gpt2", or the base's own.
        alphabet: "bytes", or the corpus's "characters" and an unknown token.
        end_of_word: A marker such as "</w>" that ends each chunk and decodes as a space.
        attach_end: Make the marker part of the last symbol, not a symbol of its own.
        ties: "first-seen", "greatest", "smallest", "lowest-ids" or "huggingface".
        min_count: Stop when the best pair is rarer than this.
        specials: Tokens that are cut out before splitting, and never merged.
        picks: The first merges, by hand: (left, right) as ids, str or bytes.
        encoding: Of files that have no BOM.
        progress: Called now and then with (merges done, merges wanted).
    """
    settings = Settings.of(
        isinstance(corpus, Mapping),
        merges=merges,
        vocab_size=vocab_size,
        base=base,
        split=None if split is None else as_split(split),
        alphabet=alphabet,
        end_of_word=end_of_word,
        attach_end=attach_end,
        ties=ties,
        min_count=min_count,
        specials=special_names(specials),
        picks=as_picks(picks),
    )
    if settings.base is not base:
        warnings.warn(ANOTHER_SPLIT, stacklevel=2)
    trace = trainer.train(_count(corpus, settings.pretokenizer, encoding), settings, progress)
    return trace.keeping(corpus)


def train_wordpiece(
    corpus: CorpusArgument,
    merges: int | None = None,
    *,
    vocab_size: int | None = None,
    split: "str | re.Pattern[str] | regex.Pattern[str] | None" = None,
    ties: str = "first-seen",
    specials: Iterable[str] = (),
    picks: Iterable[Sequence[TokenName]] = (),
    encoding: str = "utf-8",
    progress: Callable[[int, int], object] | None = None,
) -> WordPieceTrace:
    """Learn WordPiece merges by the Hugging Face course's rule, and return every step.

    Each step merges the pair with the highest score: its count, divided by the product of its
    two tokens' counts. The arguments are those of `train`, except that whitespace is always
    dropped. Without a `split`, a text is also cut around punctuation, as for BERT.

    >>> step = train_wordpiece({"hug": 10, "pug": 5, "pun": 12, "bun": 4, "hugs": 5}, 1).steps[0]
    >>> step.left, step.right, step.score
    (b'##g', b'##s', Fraction(1, 20))
    """
    settings = WordPieceSettings.of(
        isinstance(corpus, Mapping),
        merges=merges,
        vocab_size=vocab_size,
        split=None if split is None else as_split(split),
        ties=ties,
        specials=special_names(specials),
        picks=as_picks(picks),
    )
    trace = wordpiece.train(_count(corpus, settings.pretokenizer, encoding), settings, progress)
    return trace.keeping(corpus)


def train_unigram(
    corpus: CorpusArgument,
    vocab_size: int | None = None,
    pieces: Iterable[str | bytes] | None = None,
    *,
    split: "str | re.Pattern[str] | regex.Pattern[str] | None" = None,
    specials: Iterable[str] = (),
    picks: Iterable[TokenName] = (),
    encoding: str = "utf-8",
    progress: Callable[[int, int], object] | None = None,
) -> UnigramTrace:
    """Shrink a vocabulary by the Hugging Face course's Unigram method, and return every step.

    Each step removes the piece whose removal raises the loss least. It is for teaching sizes.

    Args:
        corpus: As for `train`.
        vocab_size: The tokens to keep, with the single characters, the specials and <unk>.
            By default, up to a third of the longer pieces stay.
        pieces: The starting vocabulary. By default, the most frequent substrings.
        split: As for `train`. By default a text is cut at whitespace, and each word starts with ▁.
            The words of a table are taken as they are.
        specials: Tokens that are cut out before splitting.
        picks: The first removals, by hand: pieces as ids, str or bytes.
        encoding: Of files that have no BOM.
        progress: Called now and then with (removals done, removals wanted).
    """
    if isinstance(picks, str | bytes) or not isinstance(picks, Iterable):
        raise BPEError(f"Give the picks as a list, such as [{quoted(picks)}].")
    settings = UnigramSettings.of(
        isinstance(corpus, Mapping),
        vocab_size=vocab_size,
        pieces=None if pieces is None else as_pieces(pieces),
        split=None if split is None else as_split(split),
        specials=special_names(specials),
        picks=tuple(picks),
    )
    trace = unigram.train(_count(corpus, settings.pretokenizer, encoding), settings, progress)
    return trace.keeping(corpus)


def train_words(
    corpus: CorpusArgument,
    vocab_size: int | None = None,
    *,
    min_count: int = 1,
    lowercase: bool = False,
    delimiter: str | None = None,
    unknown: str | None = "<unk>",
    start: str | None = None,
    end: str | None = "<eos>",
    encoding: str = "utf-8",
) -> words.WordTokenizer:
    """Build the word-level baseline: one token for each of the most frequent words.

    Args:
        corpus: As for `train`.
        vocab_size: The most tokens to keep, the special ones included.
        min_count: Leave out words that are rarer than this.
        lowercase: Lower-case every word, in training and in encoding.
        delimiter: What separates words; by default, whitespace.
        unknown: Stands for a word outside the vocabulary. With None, such words are dropped.
        start: Is put before every encoded text.
        end: Is put after every encoded text.
        encoding: Of files that have no BOM.
    """
    settings = words.WordSettings(vocab_size, min_count, lowercase, delimiter, unknown, start, end)
    return words.train_words(_count(corpus, settings.pretokenizer, encoding), settings)


def _count(corpus: CorpusArgument, pretokenizer: PreTokenizer, encoding: str) -> ChunkCounts:
    if isinstance(corpus, str | Mapping):
        return count(corpus, pretokenizer, limits.LIBRARY)
    documents = (files.stream(path, encoding) for path in corpus_paths(corpus))
    return count_documents(documents, pretokenizer, limits.LIBRARY)


def corpus_paths(corpus: Path | Sequence[Path]) -> list[Path]:
    paths = list(corpus) if isinstance(corpus, Iterable) else [corpus]
    if not all(isinstance(path, os.PathLike) for path in paths):
        raise BPEError(
            "A corpus is a text, a {word: count} table, a Path or a list of Paths. "
            "Join several texts into one, and wrap file names in Path()."
        )
    return [Path(files.checked_path(path)) for path in paths]
