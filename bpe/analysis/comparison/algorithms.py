"""BPE, WordPiece and Unigram, trained on the same words to the same vocabulary size."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import pandas as pd

from bpe import limits
from bpe.analysis.report import Report
from bpe.display.run import Corpus, as_corpus
from bpe.engine.pipeline.pretokenizer import PreTokenizer
from bpe.engine.pipeline.specials import numbered
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training import algorithms
from bpe.engine.training.algorithms import TITLES, AnySettings
from bpe.engine.training.corpus import count
from bpe.engine.training.settings import Settings
from bpe.engine.training.unigram.trace import UnigramSettings
from bpe.engine.training.wordpiece.trace import WHITESPACE, WordPieceSettings
from bpe.engine.work import Progress, effort, silent

Counts = tuple[tuple[str, int], ...]

_CHARACTERS_A_PIECE = 6  # of the distinct words, for each piece learned at the usual size
_FEWEST_LEARNED, _MOST_LEARNED = 3, 200
_SENTENCE = "The waiters paint another gate in the rain"
_BLENDED = 6  # words that a new text is made of


@dataclass(frozen=True)
class SharedWords:
    """The words of a corpus that all three algorithms learn from."""

    counts: Counts
    left_out: int  # distinct words, for which Unigram's limits leave no room

    @property
    def smallest_size(self) -> int:
        """The smallest vocabulary that all three can have, which is WordPiece's alphabet."""
        first = {word[0] for word, _ in self.counts}
        return len(first) + len({c for word, _ in self.counts for c in word[1:]}) + 1

    @property
    def usual_size(self) -> int:
        """A vocabulary size at which each has learned something, and none has learned it all."""
        learned = sum(len(word) for word, _ in self.counts) // _CHARACTERS_A_PIECE
        size = self.smallest_size + min(max(learned, _FEWEST_LEARNED), _MOST_LEARNED)
        return min(size, limits.UNIGRAM_VOCABULARY)

    def new_text(self) -> str:
        """Give a sentence if the words have its letters, or else join halves of frequent words.

        >>> SharedWords((("lower", 2), ("newest", 6), ("widest", 3)), 0).new_text()
        'newest wider'
        """
        if set(_SENTENCE) <= set(" ".join(word for word, _ in self.counts)):
            return _SENTENCE
        longer = Counter({word: times for word, times in self.counts if len(word) > 2})
        words = [word for word, _ in longer.most_common(_BLENDED)]
        return " ".join(a[: (len(a) + 1) // 2] + b[(len(b) + 1) // 2 :] for a, b in pairwise(words))


@effort(source=0.3)
def shared_words(source: Corpus, specials: tuple[str, ...]) -> SharedWords:
    """Cut a corpus at whitespace, and keep as many of its most frequent words as Unigram takes."""
    cutter = PreTokenizer((WHITESPACE,), numbered(specials, 0))
    chunks, words = count(as_corpus(source), cutter, limits.APP).chunks, Counter[str]()
    for chunk, times in chunks.items():  # a word in a table can hold spaces
        for word in chunk.split():
            words[word] += times
    kept, room = set(), limits.UNIGRAM_CHARACTERS
    for word, _ in words.most_common():
        if len(word) <= min(room, limits.UNIGRAM_WORD):
            kept.add(word)
            room -= len(word)
    counts = tuple((word, times) for word, times in words.items() if word in kept)
    return SharedWords(counts, len(words) - len(kept))


@effort(counts=20)
def train_all(
    counts: Counts, size: int, ties: str, progress: Progress = silent
) -> dict[str, Tokenizer]:
    """Train each algorithm from single characters, and return the tokenizers by title."""
    every: list[AnySettings] = [
        Settings(vocab_size=size, split=WHITESPACE, alphabet="characters", ties=ties),
        WordPieceSettings(vocab_size=size, as_bert=False, ties=ties),
        UnigramSettings(size, split=WHITESPACE),
    ]
    tokenizers = {}
    for settings in every:
        counted = count(dict(counts), settings.pretokenizer, limits.APP)
        trace = algorithms.train(counted, settings, progress, limits.APP)
        tokenizers[TITLES[algorithms.algorithm_of(settings)]] = trace.tokenizer()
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
    columns = ["algorithm", "vocabulary size", "pieces learned", "tokens", "compression ratio"]
    table = pd.DataFrame(rows, columns=columns)
    fewest, most = table["tokens"].min(), table["tokens"].max()
    if fewest == most:
        return Report(table, f"All three cut the training words into {fewest:,} tokens.")
    best, worst = (" and ".join(table["algorithm"][table["tokens"] == n]) for n in (fewest, most))
    said = f"The training words take {fewest:,} tokens with {best}, and {most:,} with {worst}."
    if worst == "WordPiece":
        said += (
            " Its score favours rare pairs, which save few tokens. The tokenizers library's "
            "WordPiece trainer merges by count instead."
        )
    return Report(table, said)
