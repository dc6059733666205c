"""Setting part of a corpus aside, and measuring a tokenizer on text that it never saw.

This is the slow half of the compression curve. It runs in a child process, which starts sooner
because nothing here needs pandas. `curve.py` makes the tables and charts.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bpe import limits
from bpe.engine.models.merging import Join, merge_all
from bpe.engine.training import trainer
from bpe.engine.training.corpus import Corpus, count
from bpe.engine.training.settings import Settings
from bpe.engine.training.trace import Trace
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
        specials = [special.text for special in settings.pretokenizer.specials]
        return divide_text(source, percent, "Use a longer text, or test on a second one.", specials)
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


def divide_text(
    text: str, percent: int, remedy: str, specials: Sequence[str] = ()
) -> tuple[str, str]:
    """Hold out `percent` of a text, in blocks that are spread evenly through it.

    A text's end alone would mislead: in a file of Hindi and then code, it is all code. If the text
    is too short, the error ends with `remedy`.
    """
    kept, held, seen, held_size = [], [], 0, 0
    for block in _blocks(text, specials):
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
            f"{FEWEST_CHARACTERS} characters. {remedy}"
        )
    return parts


def _blocks(text: str, specials: Sequence[str]) -> Iterator[str]:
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


@effort(source=1)
def of_share(
    source: Corpus, settings: Settings, percent: int, *, progress: Progress = silent
) -> tuple[Trace, HeldOut]:
    """Train again without a share of the corpus, and test on that share."""
    kept, held = set_aside(source, percent, settings)
    corpus = count(kept, settings.pretokenizer, limits.APP)
    trace = trainer.train(corpus, settings, progress, limits.APP)
    return trace, measure(trace, held)


@effort(source=1)
def measure(trace: Trace, source: Corpus, *, progress: Progress = silent) -> HeldOut:
    """Count a corpus's tokens after every step of a run, encoding it only once.

    A trained merge can only make way for later ones, so the first k merges of this one encoding
    are exactly what the tokenizer of step k would do.
    """
    corpus = count(source, trace.log.settings.pretokenizer, limits.LIBRARY)
    merges = {(step.left_id, step.right_id): (k, step.id) for k, step in enumerate(trace.steps, 1)}
    saved_by_merge = [0] * (len(trace.steps) + 1)
    alphabet, length, unknown = trace.log.record.alphabet, corpus.specials, 0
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
