"""The public functions. They check their arguments and read files, for the layers below.

Drawing, comparing and checking are imported only when called, so that `import bpe` stays quick.
"""

import os
import re
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, cast

import regex

from bpe import limits
from bpe.engine.drawable import Drawable
from bpe.engine.pipeline.pretokenizer import PreTokenizer
from bpe.engine.pipeline.specials import special_names
from bpe.engine.pipeline.splits import Split, as_split
from bpe.engine.tokenizer import Explanation, Tokenizer
from bpe.engine.training import algorithms, words
from bpe.engine.training.algorithms import AnySettings, AnyTrace
from bpe.engine.training.corpus import ChunkCounts, count, count_documents
from bpe.engine.training.extending import ANOTHER_SPLIT
from bpe.engine.training.settings import Settings, TokenName
from bpe.engine.training.trace import Trace
from bpe.engine.training.unigram.trainer import UnigramSettings, UnigramTrace
from bpe.engine.training.wordpiece.trainer import WordPieceSettings, WordPieceTrace
from bpe.engine.work import Progress, silent
from bpe.errors import BPEError, quoted, valid_text
from bpe.formats import catalogue, files, registry, saving
from bpe.formats.tokenizers import building
from bpe.formats.tokenizers.reading import DamagedError

if TYPE_CHECKING:
    import pandas as pd

    from bpe.display.figures import Figure, Series
    from bpe.display.notebook import Shown
    from bpe.teaching.checker.diagnosis import Mark
    from bpe.teaching.checker.programs import Report

GivenSplit: TypeAlias = "str | re.Pattern[str] | regex.Pattern[str] | Split"
CorpusArgument = str | Mapping[str, int] | Path | Sequence[Path]


# Training


def train(
    corpus: CorpusArgument,
    merges: int | None = None,
    *,
    vocab_size: int | None = None,
    base: Tokenizer | None = None,
    split: "GivenSplit | None" = None,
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
        split=split,
        alphabet=alphabet,
        end_of_word=end_of_word,
        attach_end=attach_end,
        ties=ties,
        min_count=min_count,
        specials=specials,
        picks=picks,
    )
    if settings.base is not base:
        warnings.warn(ANOTHER_SPLIT, stacklevel=2)
    return cast(Trace, _train(corpus, settings, encoding, progress))


def train_wordpiece(
    corpus: CorpusArgument,
    merges: int | None = None,
    *,
    vocab_size: int | None = None,
    split: "GivenSplit | None" = None,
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
        split=split,
        ties=ties,
        specials=specials,
        picks=picks,
    )
    return cast(WordPieceTrace, _train(corpus, settings, encoding, progress))


def train_unigram(
    corpus: CorpusArgument,
    vocab_size: int | None = None,
    pieces: Iterable[str | bytes] | None = None,
    *,
    split: "GivenSplit | None" = None,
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
    is_table = isinstance(corpus, Mapping)
    settings = UnigramSettings.of(
        is_table, vocab_size=vocab_size, pieces=pieces, split=split, specials=specials, picks=picks
    )
    return cast(UnigramTrace, _train(corpus, settings, encoding, progress))


def _train(
    corpus: CorpusArgument, settings: AnySettings, encoding: str, progress: Progress | None
) -> AnyTrace:
    counted = _count(corpus, settings.pretokenizer, encoding)
    return algorithms.train(counted, settings, progress or silent).keeping(corpus)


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
    documents = (files.stream(path, encoding) for path in _corpus_paths(corpus))
    return count_documents(documents, pretokenizer, limits.LIBRARY)


def _corpus_paths(corpus: Path | Sequence[Path]) -> list[Path]:
    paths = list(corpus) if isinstance(corpus, Iterable) else [corpus]
    if not all(isinstance(path, os.PathLike) for path in paths):
        raise BPEError(
            "A corpus is a text, a {word: count} table, a Path or a list of Paths. "
            "Join several texts into one, and wrap file names in Path()."
        )
    return [Path(files.checked_path(path)) for path in paths]


# Loading and saving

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
        return building.from_pairs(merges, vocabulary, as_split(split), special_names(specials))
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


# Drawing

_Encoder = Tokenizer | Trace | UnigramTrace
Subject = _Encoder | Explanation | Sequence[_Encoder] | Mapping[str, _Encoder]


def show(subject: Subject, text: str | None = None, *, step: int | None = None) -> "Shown":
    """Draw something live in a notebook. The result can also `.save("name.html")`.

    Args:
        subject: A trace or an explanation, for the player. With a text, a tokenizer for its
            tokens, or several tokenizers, in a list or by name in a dict, to compare them.
        text: What to encode. A trace encodes it with its tokenizer.
        step: Where the player opens, or after how many steps a trace's tokenizer is taken.
    """
    from bpe.display import notebook

    return notebook.show(subject, text, step)


def figure(
    subject: Subject,
    text: str | None = None,
    *,
    step: int | range | None = None,
    kind: Literal["step", "tokens", "tree", "aligned", "merges"] | None = None,
    style: Literal["colour", "print"] = "colour",
    hide_answer: bool = False,
    ids: bool = True,
) -> "Figure | Series":
    """Draw a figure for a slide or an exam. The result can `.save("name.svg")`.

    Args:
        subject: As for `show`.
        text: As for `show`.
        step: As for `show`. A range gives a numbered figure for each step.
        kind: The picture; by default, the one that `show` draws. "tree" is each token's merge
            tree, and "merges" a table, which can also be saved as .tex or .md.
        style: "print" is in black and white.
        hide_answer: Draw the question, with room for the answer.
        ids: Whether a text's tokens have their ids under them.
    """
    from bpe.display import figures, notebook

    return notebook.figure(subject, text, step, kind, figures.style_of(style, hide_answer), ids)


Drawable._as_html = lambda result: show(result)._repr_html_()


# Comparing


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
    from bpe.analysis import tallies

    _check_named(tokenizers, (Tokenizer,), "tokenizers", '{"GPT-2": bpe.load("gpt2")}')
    _check_named(texts, (str, os.PathLike), "texts", '{"book": Path("book.txt"), "note": "Hi"}')
    blocks: dict[str, Iterable[str]] = {}
    for name, text in texts.items():
        if isinstance(text, str) and os.path.isfile(text):
            raise BPEError(
                f"{quoted(text)} could be a text, or the file of that name. To read the file, "
                "wrap its name in Path()."
            )
        is_text = isinstance(text, str)
        blocks[name] = [valid_text(text)] if is_text else files.stream(Path(text), encoding)
    return tallies.side_by_side(tallies.tally_files(tokenizers, blocks)).table


def _check_named(given: object, kinds: tuple[type, ...], noun: str, example: str) -> None:
    values = list(given.values()) if isinstance(given, Mapping) else []
    if not values or not all(isinstance(value, kinds) for value in values):
        raise BPEError(f"Give one or more {noun} by name, as in {example}.")


# Checking students' work


def check(
    corpus: CorpusArgument,
    submission: str | bytes | os.PathLike[str] | Iterable[Any] | Tokenizer | Trace,
    merges: int | None = None,
    *,
    vocab_size: int | None = None,
    split: "GivenSplit | None" = None,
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
    from bpe.teaching.checker import marks, submissions
    from bpe.teaching.checker.assignment import Assignment

    asked = Assignment.of(
        merges=merges,
        vocab_size=vocab_size,
        split=split,
        alphabet=alphabet,
        end_of_word=end_of_word,
        attach_end=attach_end,
        ties=ties,
        min_count=min_count,
        specials=specials,
        picks=picks,
    )
    if isinstance(corpus, Mapping):
        asked = asked.on(corpus)
    elif isinstance(corpus, str):
        asked = asked.on([[corpus]], word_counts)
    else:
        asked = asked.on([files.stream(p, encoding) for p in _corpus_paths(corpus)], word_counts)
    return marks.mark(asked, submissions.one_student(submission))


def check_trainer(
    train: Callable[[str, int], Any],
    *,
    split: "GivenSplit | None" = None,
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
    >>> def without_digits(text, merges):
    ...     return reference.train(re.sub("[0-9]", "", text), merges)
    >>> text = check_trainer(without_digits, split="gpt2").text
    >>> len(text), text.isdigit()
    (2, True)
    """
    from bpe.teaching.checker import program_trainers
    from bpe.teaching.checker.assignment import Assignment

    asked = Assignment.of(
        corpus="é",  # not ASCII, so that bytes and characters are two choices
        split=split,
        alphabet=alphabet,
        end_of_word=end_of_word,
        attach_end=attach_end,
        ties=ties,
        min_count=min_count,
        specials=specials,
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
