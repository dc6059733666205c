"""BPE, WordPiece and Unigram, trained on the same words to the same vocabulary size."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import pandas as pd

from bpe import limits
from bpe.analysis.report import Report
from bpe.engine.pipeline.splits import as_split
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training.algorithms import ALGORITHMS, train
from bpe.engine.training.corpus import Corpus, count
from bpe.engine.training.settings import Settings
from bpe.engine.work import Progress, effort, silent
from bpe.errors import BPEError

Counts = tuple[tuple[str, int], ...]

_WHITESPACE = as_split("whitespace")
_CHARACTERS_A_PIECE = 6  # of the distinct words, for each piece learned at the usual size
_FEWEST_LEARNED, _MOST_LEARNED = 3, 200
_SENTENCE = "The waiters paint another gate in the rain"
_BLENDED = 6  # words that a new text is made of


class SharedWords(NamedTuple):
    """The words of a corpus that all three algorithms learn from."""

    counts: Counts
    left_out: int  # distinct words, for which Unigram's limits leave no room
    smallest_size: int  # that all three vocabularies can have, which is WordPiece's alphabet
    usual_size: int  # at which each has learned something, and none has learned it all
    new_text: str  # to cut three ways


@effort(source=0.3)
def shared_words(source: Corpus, specials: tuple[str, ...]) -> SharedWords:
    """Cut a corpus at whitespace, and keep as many of its most frequent words as Unigram takes.

    A very long word, such as a line of Chinese, is cut into parts, as Unigram would cut it.
    """
    cutter, words = Settings(split=_WHITESPACE, specials=specials).pretokenizer, Counter[str]()
    for chunk, weight in count(source, cutter, limits.APP).chunks.items():
        for word in re.findall(rf"\S{{1,{limits.UNIGRAM_WORD}}}", chunk):  # a table's hold spaces
            words[word] += weight
    kept, room = list[str](), limits.UNIGRAM_CHARACTERS
    for word, _ in words.most_common():
        if len(word) <= room:
            kept.append(word)
            room -= len(word)
    if not kept:
        raise BPEError("The corpus has no words. Choose another, or type one on the Train page.")
    smallest = len({word[0] for word in kept}) + len({c for word in kept for c in word[1:]}) + 1
    if smallest > limits.UNIGRAM_VOCABULARY:
        raise BPEError(
            f"WordPiece needs {smallest:,} tokens for this corpus's characters alone, "
            f"and Unigram's limit is {limits.UNIGRAM_VOCABULARY:,}. Use less text."
        )
    to_learn = min(max(len("".join(kept)) // _CHARACTERS_A_PIECE, _FEWEST_LEARNED), _MOST_LEARNED)
    usual, left_out = min(smallest + to_learn, limits.UNIGRAM_VOCABULARY), words.keys() - kept
    counts = tuple((word, times) for word, times in words.items() if word not in left_out)
    return SharedWords(counts, len(left_out), smallest, usual, _new_text(kept))


def _new_text(words: list[str]) -> str:
    """Give a sentence if the words have its letters, or else join halves of the first few.

    >>> _new_text(["newest", "widest", "lower"])
    'newest wider'
    """
    if set(_SENTENCE) <= set(" ".join(words)):
        return _SENTENCE
    longer = [word for word in words if len(word) > 2][:_BLENDED]
    return " ".join(a[: (len(a) + 1) // 2] + b[(len(b) + 1) // 2 :] for a, b in pairwise(longer))


@effort(counts=20)
def train_all(
    counts: Counts, size: int, ties: str, progress: Progress = silent
) -> dict[str, Tokenizer]:
    """Train each algorithm from single characters to one vocabulary size. The keys are titles."""
    options = {"vocab_size": size, "split": _WHITESPACE, "alphabet": "characters", "ties": ties}
    tokenizers = {}
    for method in ALGORITHMS.values():
        settings = method.settings_from(True, options)
        tokenizers[method.title] = train(counts, settings, progress, limits.APP).tokenizer()
    return tokenizers


def learned(tokenizer: Tokenizer) -> list[int]:
    """List the tokens of more than one character, in the order of their ids."""
    given = tokenizer.alphabet.symbol_ids | tokenizer.special_ids
    return [id for id in tokenizer.vocabulary if id not in given]


def compression(counts: Counts, tokenizers: Mapping[str, Tokenizer]) -> Report:
    """Encode the training words with each tokenizer, and compare the lengths."""
    size = sum(times * len(word.encode()) for word, times in counts)
    rows = []
    for title, tokenizer in tokenizers.items():
        tokens = sum(times * len(tokenizer.model.encode(word)) for word, times in counts)
        rows.append((title, len(tokenizer), len(learned(tokenizer)), tokens, size / tokens))
    columns = ["algorithm", "vocabulary size", "pieces learned", "tokens", "bytes per token"]
    table = pd.DataFrame(rows, columns=columns)
    fewest, most = table["tokens"].min(), table["tokens"].max()
    if fewest == most:
        return Report(table, f"All three cut the training words into {fewest:,} tokens.")
    best, worst = (" and ".join(table["algorithm"][table["tokens"] == n]) for n in (fewest, most))
    said = f"The training words take {fewest:,} tokens with {best}, and {most:,} with {worst}."
    last = table.iloc[int(table["tokens"].argmax())]
    if last["pieces learned"] < table["pieces learned"].max():
        said += (
            f" {last['algorithm']} starts from more tokens, so it has learned "
            f"{last['pieces learned']:,} where another has {table['pieces learned'].max():,}."
        )
    return Report(table, said)
