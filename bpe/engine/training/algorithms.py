"""The table of training algorithms. The app, the command and the library all read it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from types import ModuleType
from typing import Any

from bpe import limits, reference
from bpe.engine.training import trainer
from bpe.engine.training.corpus import ChunkCounts, Corpus, count
from bpe.engine.training.settings import Algorithm, AnySettings, Settings
from bpe.engine.training.trace import AnyTrace, Trace
from bpe.engine.training.unigram import reference as plain_unigram
from bpe.engine.training.unigram import trainer as unigram
from bpe.engine.training.wordpiece import reference as plain_wordpiece
from bpe.engine.training.wordpiece import trainer as wordpiece
from bpe.engine.work import Progress, silent

__all__ = ["ALGORITHMS", "TITLES", "Algorithm", "AnySettings", "AnyTrace", "train"]


@dataclass(frozen=True)
class Method:
    """One algorithm: its code, the options that it takes, and the words that describe it."""

    title: str
    settings: type[AnySettings]
    trace: type[AnyTrace]
    train: Callable[[ChunkCounts, Any, Progress, limits.Limits], AnyTrace]
    reference: ModuleType  # the plain version, which the trainer is tested against
    options: tuple[str, ...]  # the fields of its settings that a user may give
    purpose: str
    candidates: str  # what a step chooses among
    learns: str  # what its vocabulary holds, in the order of its ids
    candidate_note: str = ""  # on the columns of the table of candidates
    chunk_note: str = ""  # and of the table of chunks
    slowness: float = 1  # how many times as long as BPE it takes for a byte of text
    own_split: str = ""  # how it cuts a text into words, if it comes with a split
    note: str = ""  # on whose version of the algorithm this is

    def settings_from(self, is_table: bool, options: Mapping[str, Any]) -> AnySettings:
        """Make its settings from those of some options that it takes."""
        taken = {name: value for name, value in options.items() if name in self.options}
        return self.settings.of(is_table, **taken)


_COMMON = "split", "vocab_size", "specials", "picks", "loose_picks"

ALGORITHMS: dict[Algorithm, Method] = {
    "bpe": Method(
        title="BPE",
        settings=Settings,
        trace=Trace,
        train=trainer.train,
        reference=reference,
        options=(
            *_COMMON,
            *("merges", "base", "alphabet", "min_count", "ties", "end_of_word", "attach_end"),
        ),
        candidates="pairs",
        learns="the most frequent pairs, in the order merged",
        purpose="Byte-pair encoding (BPE) builds a vocabulary by merging the most frequent pair of "
        "tokens, again and again: press Play to watch.",
    ),
    "wordpiece": Method(
        title="WordPiece",
        settings=wordpiece.WordPieceSettings,
        trace=wordpiece.WordPieceTrace,
        train=partial(trainer.train, kind=wordpiece.ScoredText),
        reference=plain_wordpiece,
        options=(*_COMMON, "merges", "ties"),
        own_split="split at whitespace and punctuation",
        candidates="pairs",
        learns="the pairs that are seldom apart, in the order merged. Such pairs tend to be rare, "
        "so they save few tokens",
        purpose="WordPiece merges pairs as BPE does, but takes the pair whose tokens are least "
        "often seen apart: press Play to watch.",
        candidate_note="A pair's score is its count ÷ (left's count × right's count). "
        "Sort by count to see BPE's order.",
        note="This is the Hugging Face course's rule. Google has not published the trainer behind "
        "BERT's vocabulary, and the tokenizers library's merges by count, as BPE does.",
    ),
    "unigram": Method(
        title="Unigram",
        settings=unigram.UnigramSettings,
        trace=unigram.UnigramTrace,
        train=unigram.train,
        reference=plain_unigram,
        options=(*_COMMON, "pieces"),
        slowness=12,
        own_split="with ▁ before each word",
        candidates="pieces",
        learns="the substrings that survived, the most frequent first",
        purpose="Unigram starts with many pieces, and keeps removing the one that least raises the "
        "loss, a measure of how improbable the text is.",
        candidate_note="A piece's probability is its count out of the sum of all their counts. Its "
        "cost is how much the loss would rise without it. Single characters always stay.",
        chunk_note="A cut's probability is the product of its pieces' probabilities. The loss "
        "adds up minus its natural logarithm, for every word of the corpus.",
        note="This is the Hugging Face course's method, for corpora whose distinct words have up "
        f"to {limits.UNIGRAM_CHARACTERS:,} characters. SentencePiece, which made T5's "
        "vocabulary, also estimates the probabilities anew, by expectation-maximisation.",
    ),
}
TITLES = {name: method.title for name, method in ALGORITHMS.items()}


def train(
    corpus: Corpus | Mapping[str, int] | ChunkCounts,
    settings: AnySettings,
    progress: Progress = silent,
    limit: limits.Limits = limits.LIBRARY,
) -> AnyTrace:
    """Train by the algorithm that the settings are for. The corpus may be counted already."""
    if not isinstance(corpus, ChunkCounts):
        corpus = count(corpus, settings.pretokenizer, limit)
    return ALGORITHMS[settings.algorithm].train(corpus, settings, progress, limit)
