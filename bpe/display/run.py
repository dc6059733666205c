"""A training run together with the text it was made from, laid out in pages."""

import heapq
import secrets
from array import array
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise
from operator import itemgetter
from typing import overload

from bpe import limits
from bpe.display import labels
from bpe.display.stretch import Pages, Recut
from bpe.engine.pipeline.text import Layout, Piece
from bpe.engine.record import NEVER, Record, end_to_end
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training import algorithms, corpus
from bpe.engine.training.settings import AnySettings, Settings
from bpe.engine.training.trace import AnyTrace, Trace
from bpe.engine.training.unigram.trainer import UnigramTrace
from bpe.engine.work import Progress

Corpus = str | tuple[tuple[str, int], ...]  # a text, or word counts in a form that can be hashed
Shares = tuple[list[tuple[str, int]], int]  # some chunks with their counts, and how many others
_WORDS_NAMED = 5
_SLOW_PLACES = 100  # a pair with more occurrences than this is slow to count by chunk
_HIDDEN_KINDS = 200


@dataclass(frozen=True, eq=False)
class AnyRun:
    """A trace, the pages of its text, and the text's hidden characters."""

    trace: AnyTrace
    pages: Pages
    hidden: dict[str, int]  # each hidden character, and how often it occurs
    name: str = field(default_factory=lambda: secrets.token_hex(8))  # tells runs apart

    @cached_property
    def tokenizer(self) -> Tokenizer:
        """The tokenizer after the last step."""
        return self.trace.tokenizer()

    @property
    def by_hand(self) -> list[int]:
        """The steps, counted from 1, that were picked over what the rule would have done."""
        return self.trace.by_hand


@dataclass(frozen=True, eq=False)
class Run(AnyRun):
    """A run that merges pairs: BPE's or WordPiece's."""

    trace: Trace
    _shares: dict[int, Shares] = field(default_factory=dict)

    def shares(self, index: int) -> Shares:
        """List the chunks that hold the pair of `steps[index]`: all, or the three with most."""
        if index in self._shares:
            return self._shares[index]
        found = self.trace.log.count_by_chunk(index)
        if len(found) <= _WORDS_NAMED:
            return found, 0
        return heapq.nlargest(3, found, key=itemgetter(1)), len(found) - 3

    def prepared(self) -> "Run":
        """Do the slow counting now, in the worker, so that the server need not do it later."""
        len(self.pages)  # which finds where each page starts
        for index, (start, end) in enumerate(pairwise(self.trace.log.place_ends)):
            if end - start > _SLOW_PLACES:
                self._shares[index] = self.shares(index)
        return self


@overload
def make_run(
    source: Corpus, settings: Settings, limit: limits.Limits = ..., progress: Progress | None = ...
) -> Run: ...
@overload
def make_run(
    source: Corpus,
    settings: AnySettings,
    limit: limits.Limits = ...,
    progress: Progress | None = ...,
) -> AnyRun: ...
def make_run(
    source: Corpus,
    settings: AnySettings,
    limit: limits.Limits = limits.APP,
    progress: Progress | None = None,
) -> AnyRun:
    """Train on a text or on word counts, and return the trace together with the text to draw."""
    counted = corpus.count(as_corpus(source), settings.pretokenizer, limit)
    return lay_out(algorithms.train(counted, settings, progress, limit), source)


def as_corpus(source: Corpus) -> str | dict[str, int]:
    """Turn a corpus into the form that the engine takes: a text or a dictionary of counts."""
    return source if isinstance(source, str) else dict(source)


def lay_out(trace: AnyTrace, source: Corpus | None = None) -> AnyRun:
    """Put a finished trace together with the corpus that it was trained on, ready to be drawn.

    Unless that corpus is given as a text, its distinct chunks are drawn, each with its count.
    """
    if isinstance(trace, Trace):
        return Run(trace, *_pages(trace, source, trace.log.record)).prepared()
    assert isinstance(trace, UnigramTrace)
    record, recuts = _as_recuts(trace)
    pages, hidden = _pages(trace, source, record)
    return AnyRun(trace, replace(pages, recuts=recuts), hidden)


def _pages(trace: AnyTrace, source: Corpus | None, record: Record) -> tuple[Pages, dict[str, int]]:
    """Divide a corpus into pages, and count its hidden characters."""
    if not isinstance(source, str):
        counts = trace.log.chunk_counts
        words = Layout(list(counts), array("i", range(len(counts))))
        found = labels.hidden_in("".join(counts))[:_HIDDEN_KINDS]
        hidden = {c: sum(word.count(c) * n for word, n in counts.items()) for c in found}
        return Pages(words, record, tuple(counts.values())), hidden
    layout = trace.log.settings.pretokenizer.layout(source)
    if trace.tokenizer(0).marks_words:
        layout = layout.without_dropped_spaces()
    if any(isinstance(part, Piece) and part.role == "special" for part in layout.parts):
        # The special tokens are drawn with the ids that they have after the record's last step.
        ids = {s.text: s.id for s in trace.tokenizer(len(record.made)).specials}
        old = {s.id: s.text for s in trace.log.settings.pretokenizer.specials}
        parts = [
            p._replace(id=ids[old[p.id]]) if isinstance(p, Piece) and p.role == "special" else p
            for p in layout.parts
        ]
        layout = Layout(parts, layout.order)
    found = labels.hidden_in(source)[:_HIDDEN_KINDS]
    return Pages(layout, record), {c: source.count(c) for c in found}


def _as_recuts(trace: UnigramTrace) -> tuple[Record, dict[str, list[Recut]]]:
    """Put a Unigram run in the player's terms: single characters, and the cuts laid on them.

    Return a record in which no gap ever closes, and for each word the pieces that it gains.
    """
    log, alphabet = trace.log, trace.tokenizer(0).alphabet
    symbols, starts = end_to_end(map(alphabet.symbols, log.words))
    gaps = array("i", [NEVER]) * len(symbols)
    sizes = [len(piece.encode()) for piece in log.pieces]
    recuts: dict[str, list[Recut]] = {word: [] for word in log.words}
    for word, history in log.cuts.items():
        before: list[tuple[int, int]] = []
        for step, cut in history:
            spans = list(pairwise([0, *accumulate(sizes[id] for id in cut)]))
            pieces = zip(spans, cut, strict=True)
            recuts[word] += [Recut(step, *span, id) for span, id in pieces if span not in before]
            before = spans
    return Record(alphabet, tuple(log.words), starts, array("i", symbols), gaps, ()), recuts
