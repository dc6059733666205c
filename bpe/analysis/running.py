"""Train on a corpus and keep the result as a `Run`, which the player and the tables can show."""

from typing import overload

from bpe import limits
from bpe.display.run import AnyRun, Corpus, Run, UnigramRun, as_corpus, lay_out
from bpe.engine.training import algorithms, corpus
from bpe.engine.training.algorithms import AnySettings
from bpe.engine.training.settings import Settings
from bpe.engine.training.unigram.trace import UnigramSettings
from bpe.engine.work import Progress


@overload
def make_run(
    source: Corpus, settings: Settings, limit: limits.Limits = ..., progress: Progress | None = ...
) -> Run: ...
@overload
def make_run(
    source: Corpus,
    settings: UnigramSettings,
    limit: limits.Limits = ...,
    progress: Progress | None = ...,
) -> UnigramRun: ...
def make_run(
    source: Corpus,
    settings: AnySettings,
    limit: limits.Limits = limits.APP,
    progress: Progress | None = None,
) -> AnyRun:
    """Train on a text or on word counts, and return the trace together with the text to draw."""
    counted = corpus.count(as_corpus(source), settings.pretokenizer, limit)
    return lay_out(algorithms.train(counted, settings, progress, limit), source)
