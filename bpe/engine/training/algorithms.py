"""Choosing BPE's, WordPiece's or Unigram's trainer by the type of the settings."""

from typing import Literal

from bpe import limits
from bpe.engine.training import trainer
from bpe.engine.training.corpus import ChunkCounts
from bpe.engine.training.settings import Settings
from bpe.engine.training.trace import Trace
from bpe.engine.training.unigram import trainer as unigram
from bpe.engine.training.unigram.trace import UnigramSettings, UnigramTrace
from bpe.engine.training.wordpiece import trainer as wordpiece
from bpe.engine.training.wordpiece.trace import WordPieceSettings
from bpe.engine.work import Progress

Algorithm = Literal["bpe", "wordpiece", "unigram"]
AnySettings = Settings | UnigramSettings  # WordPiece's are a kind of `Settings`
AnyTrace = Trace | UnigramTrace  # and its trace is a kind of `Trace`

TITLES: dict[Algorithm, str] = {"bpe": "BPE", "wordpiece": "WordPiece", "unigram": "Unigram"}


def algorithm_of(settings: AnySettings) -> Algorithm:
    """Name the algorithm that some settings are for."""
    if isinstance(settings, UnigramSettings):
        return "unigram"
    return "wordpiece" if isinstance(settings, WordPieceSettings) else "bpe"


def train(
    corpus: ChunkCounts,
    settings: AnySettings,
    progress: Progress | None = None,
    limit: limits.Limits = limits.LIBRARY,
) -> AnyTrace:
    """Train on a counted corpus, by the algorithm that the settings are for."""
    if isinstance(settings, UnigramSettings):
        return unigram.train(corpus, settings, progress)
    if isinstance(settings, WordPieceSettings):
        return wordpiece.train(corpus, settings, progress, limit)
    return trainer.train(corpus, settings, progress, limit)
