"""A training run together with the text it was made from, laid out in pages."""

import heapq
import secrets
from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from operator import itemgetter
from typing import overload

from bpe.display import labels
from bpe.display.recuts import as_record
from bpe.display.stretch import Pages
from bpe.engine.pipeline.text import Layout, Piece
from bpe.engine.record import Record
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training.algorithms import AnyTrace
from bpe.engine.training.trace import Trace
from bpe.engine.training.unigram.trace import UnigramTrace

Corpus = str | tuple[tuple[str, int], ...]  # a text, or word counts in a form that can be hashed
Shares = tuple[list[tuple[str, int]], int]  # some chunks with their counts, and how many others
_WORDS_NAMED = 5
_SLOW_PLACES = 100  # a pair with more occurrences than this is slow to count by chunk
_HIDDEN_KINDS = 200


@dataclass(frozen=True, eq=False)
class _Run:
    """A trace, the pages of its text, and the text's hidden characters."""

    trace: AnyTrace
    pages: Pages
    hidden: dict[str, int]  # each hidden character, and how often it occurs
    name: str = field(default_factory=lambda: secrets.token_hex(8))  # tells runs apart

    @cached_property
    def tokenizer(self) -> Tokenizer:
        """The tokenizer after the last step."""
        return self.trace.tokenizer()

    def ratio(self, step: int) -> float:
        """Return the compression ratio, in bytes per token, after `step` steps."""
        tokens = self.trace.log.corpus_tokens(step)
        return self.trace.corpus_bytes / tokens if tokens else 0.0


@dataclass(frozen=True, eq=False)
class Run(_Run):
    """A run that merges pairs: BPE's or WordPiece's."""

    trace: Trace
    _shares: dict[int, Shares] = field(default_factory=dict)

    @property
    def extra_memory(self) -> int:
        """Estimate the bytes that a cache must allow for the run's tokens and steps.

        With no split, the tokens can add up to far more than the text.
        """
        return sum(map(len, self.trace.log.tokens)) + 1000 * len(self.trace.steps)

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

    @cached_property
    def by_hand(self) -> list[int]:
        """The merges, counted from 1, that were picked over the pair that would have won."""
        picked = enumerate(self.trace.steps[: len(self.trace.log.settings.picks)])
        return [
            k + 1 for k, s in picked if (s.left_id, s.right_id) != self.trace.log.leading(k)[0][:2]
        ]


@dataclass(frozen=True, eq=False)
class UnigramRun(_Run):
    """A run that removes pieces."""

    trace: UnigramTrace

    @property
    def extra_memory(self) -> int:
        """Estimate the bytes that a cache must allow for the run's steps and cuts."""
        return 2000 * (len(self.trace.steps) + len(self.trace.log.words))

    @cached_property
    def by_hand(self) -> list[int]:
        """The removals, counted from 1, that were picked over the piece that would have gone."""
        steps = enumerate(zip(self.trace.steps, self.trace.log.standings, strict=False), 1)
        return [number for number, (step, before) in steps if step.id != before.extremes[0][0]]


AnyRun = Run | UnigramRun


def as_corpus(source: Corpus) -> str | dict[str, int]:
    """Turn a corpus into the form that the engine takes: a text or a dictionary of counts."""
    return source if isinstance(source, str) else dict(source)


@overload
def lay_out(trace: Trace, source: Corpus | None = None) -> Run: ...
@overload
def lay_out(trace: UnigramTrace, source: Corpus | None = None) -> UnigramRun: ...
def lay_out(trace: AnyTrace, source: Corpus | None = None) -> AnyRun:
    """Put a finished trace together with the corpus that it was trained on, ready to be drawn.

    Unless that corpus is given as a text, its distinct chunks are drawn, each with its count.
    """
    if isinstance(trace, UnigramTrace):
        record, recuts = as_record(trace)
        pages, hidden = _pages(trace, source, record, tuple(trace.log.words.values()))
        return UnigramRun(trace, replace(pages, recuts=recuts), hidden)
    return Run(trace, *_pages(trace, source, trace.log.record, trace.log.weights)).prepared()


def _pages(
    trace: AnyTrace, source: Corpus | None, record: Record, weights: Sequence[int]
) -> tuple[Pages, dict[str, int]]:
    """Divide a corpus into pages, and count its hidden characters."""
    settings = trace.log.settings
    if isinstance(source, str):
        layout = settings.pretokenizer.layout(source)
        if trace.tokenizer(0).marks_words:
            layout = layout.without_dropped_spaces()
        first_id = trace.log.vocabulary_size(0) - len(settings.reserved) + len(record.made)
        ids = {name: id for id, name in enumerate(settings.reserved, first_id)}
        parts = [
            p._replace(id=ids[p.text]) if isinstance(p, Piece) and p.role == "special" else p
            for p in layout.parts
        ]
        found = labels.hidden_in(source)[:_HIDDEN_KINDS]
        return Pages(Layout(parts, layout.order), record), {c: source.count(c) for c in found}
    counts = dict(zip(record.chunks, weights, strict=True))
    words = Layout(list(counts), array("i", range(len(counts))))
    found = labels.hidden_in("".join(counts))[:_HIDDEN_KINDS]
    hidden = {c: sum(word.count(c) * n for word, n in counts.items()) for c in found}
    return Pages(words, record, weights), hidden
