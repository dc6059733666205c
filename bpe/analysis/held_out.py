"""Setting part of a corpus aside, and measuring a tokenizer on text that it never saw.

This is the slow half of the compression curve. It runs in a child process, which starts sooner
because nothing here needs pandas. `curve.py` makes the tables and charts.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from bpe import limits
from bpe.display.run import Corpus, as_corpus
from bpe.engine.models.merging import Join, merge_all
from bpe.engine.pipeline.pretokenizer import PreTokenizer
from bpe.engine.training import trainer
from bpe.engine.training.corpus import ChunkCounts, count
from bpe.engine.training.settings import Settings
from bpe.engine.training.trace import StopReason, Trace
from bpe.engine.work import Progress, effort, silent
from bpe.errors import BPEError

FEWEST_CHARACTERS = 20  # in each of the two parts; with fewer, one word decides the result
FEWEST_WORDS = 3
_BLOCKS = 500  # about as many as a text is divided into
_REACH = 200  # characters by which a block may grow, to end with a line or else a word
_LINE_END, _WORD_END = re.compile(r"(?<=\S)[ \t]*[\r\n]"), re.compile(r"(?<=\S)\s")


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The length of a held-out text under the tokenizer of each step of one training run."""

    size: int  # in UTF-8 bytes
    tokens: NDArray[np.int64]  # after 0, 1, 2, … merges
    unknown: int


def set_aside(source: Corpus, percent: int, settings: Settings) -> tuple[Corpus, Corpus]:
    """Divide a corpus into a part to train on and a part to test on.

    The part held out is blocks from all through a text, or a share of each count in a table.

    >>> set_aside((("hug", 10), ("pug", 5), ("bun", 5)), 20, Settings())
    ((('hug', 8), ('pug', 4), ('bun', 4)), (('hug', 2), ('pug', 1), ('bun', 1)))
    """
    if isinstance(source, str):
        return divide_text(source, percent, [one.text for one in settings.pretokenizer.specials])
    kept, held, seen = [], [], 0
    for word, times in source:
        share = (seen + times) * percent // 100 - seen * percent // 100
        seen += times
        if share < times:
            kept.append((word, times - share))
        if share > 0:
            held.append((word, share))
    if seen * percent // 100 < FEWEST_WORDS:
        raise BPEError(
            f"There is too little text to hold any out: {percent}% of this table is fewer than "
            f"{FEWEST_WORDS} words. Raise the counts or the share, or test on a second text."
        )
    return tuple(kept), tuple(held)


def divide_text(text: str, percent: int, specials: Iterable[str] = ()) -> tuple[str, str]:
    """Hold out `percent` of a text, in blocks that are spread evenly through it.

    A text's end alone would mislead: in a file of Hindi and then code, it is all code.
    """
    kept, held, seen, held_size = [], [], 0, 0
    for block in _blocks(text, tuple(specials)):
        seen += len(block)
        if held_size + len(block) / 2 <= seen * percent / 100:
            held.append(block)
            held_size += len(block)
        else:
            kept.append(block)
    parts = "".join(kept), "".join(held)
    if min(len(part.strip()) for part in parts) < FEWEST_CHARACTERS:
        raise BPEError(
            f"There is too little text to hold any out: {percent}% of it comes to fewer than "
            f"{FEWEST_CHARACTERS} characters. Use a longer text, or test on a second text."
        )
    return parts


def _blocks(text: str, specials: tuple[str, ...]) -> Iterator[str]:
    """Cut a text into blocks of whole lines, or of whole words where the lines are too long.

    A block starts with the whitespace before it, so any two can be joined without making a word.
    """
    start, size = 0, len(text) // _BLOCKS + 1
    while start < len(text):
        end = start + size
        found = _LINE_END.search(text, end, end + min(10 * size, _REACH))
        found = found or _WORD_END.search(text, end, end + min(20 * size, _REACH))
        end = found.start() if found else end
        for name in specials:  # none is ever cut
            inside = text.find(name, max(end - len(name) + 1, 0), end + len(name) - 1)
            end = end if inside < 0 else inside + len(name)
        yield text[start:end]
        start = end


def chunks_of(
    source: Corpus, pretokenizer: PreTokenizer, limit: limits.Limits = limits.LIBRARY
) -> ChunkCounts:
    """Pre-tokenize a corpus, and count how often each chunk occurs."""
    return count(as_corpus(source), pretokenizer, limit)


@effort(source=1)
def train(
    source: Corpus, settings: Settings, limit: limits.Limits, progress: Progress = silent
) -> Trace:
    """Train with settings that may have been made for another corpus.

    Where this corpus lacks a pair that was picked by hand, the usual rule chooses instead.
    """
    corpus = chunks_of(source, settings.pretokenizer, limit)
    return trainer.train(corpus, replace(settings, loose_picks=True), progress, limit)


@effort(source=1)
def measure(trace: Trace, source: Corpus, *, progress: Progress = silent) -> HeldOut:
    """Count a corpus's tokens after every step of a run, encoding it only once.

    A trained merge can only make way for later ones, so the first k merges of this one encoding
    are exactly what the tokenizer of step k would do.
    """
    corpus, alphabet = chunks_of(source, trace.log.settings.pretokenizer), trace.log.record.alphabet
    merges = {(step.left_id, step.right_id): (k, step.id) for k, step in enumerate(trace.steps, 1)}
    saved_by_merge = [0] * (len(trace.steps) + 1)
    length, unknown = corpus.specials, 0
    for done, (chunk, weight) in enumerate(corpus.chunks.items()):
        if done % 2000 == 0:
            progress(done, len(corpus.chunks))
        symbols, joins = alphabet.symbols(chunk), list[Join]()
        length += weight * len(symbols)
        unknown += weight * alphabet.count_unknown(symbols)
        merge_all(symbols, merges.get, joins)
        for join in joins:
            saved_by_merge[join.rank] += weight
    if not length:
        raise BPEError("The held-out text has no tokens in it. Give it some words.")
    return HeldOut(corpus.size, length - np.cumsum(saved_by_merge, dtype=np.int64), unknown)


@dataclass(frozen=True, eq=False)
class Curve:
    """The length of the training text, and of any held-out text, at each step of a run."""

    size: int  # of the training text, in UTF-8 bytes
    tokens: NDArray[np.int64]  # after 0, 1, 2, … merges
    vocabulary: NDArray[np.int64]  # its size, likewise
    floor: int  # its length with one token for each chunk, which no merge can get below
    no_repeats: int | None  # the step from which no pair occurs twice, if training got there
    held: HeldOut | None
    cut_short_by: StopReason | None  # what stopped training while some pair still repeated

    @property
    def merges(self) -> int:
        """The number of merges that the run made."""
        return len(self.tokens) - 1


def of_trace(trace: Trace, held: HeldOut | None = None) -> Curve:
    """Read the curve from a run that is already trained."""
    return Curve(
        size=trace.corpus_bytes,
        tokens=np.array(trace.log.lengths, np.int64),
        vocabulary=np.array([trace.log.vocabulary_size(k) for k in range(len(trace.steps) + 1)]),
        floor=_floor(trace),
        no_repeats=no_repeats(trace),
        held=held,
        cut_short_by=cut_short_by(trace),
    )


@effort(source=1)
def of_share(
    source: Corpus,
    settings: Settings,
    percent: int,
    limit: limits.Limits,
    *,
    progress: Progress = silent,
) -> Curve:
    """Train again without a share of the corpus, and test on that share."""
    kept, held = set_aside(source, percent, settings)
    trace = train(kept, settings, limit, progress)
    return of_trace(trace, measure(trace, held))


def no_repeats(trace: Trace) -> int | None:
    """Find the first step after which no pair occurs twice, or None if there is none.

    The highest count never rises from one step to the next, so a binary search finds it.
    """
    steps = range(len(trace.steps) + 1)
    step = bisect_left(steps, True, key=lambda k: all(p.count < 2 for p in trace.pairs(k, 1)))
    return step if step in steps else None


def cut_short_by(trace: Trace) -> StopReason | None:
    """Give the reason why training stopped, if it stopped while some pair still occurred twice."""
    repeats = any(pair.count >= 2 for pair in trace.pairs(len(trace.steps), 1))
    return trace.stop_reason if repeats else None


def _floor(trace: Trace) -> int:
    """Count the corpus's chunks and special tokens."""
    joints = np.diff(trace.log.record.starts) - 2  # each chunk has an edge after its symbols
    return trace.log.first_length - int(joints @ np.array(trace.log.weights, np.int64))
