"""A Unigram run in the form that the player draws: single characters, and the cuts laid on them."""

from array import array
from itertools import accumulate, pairwise

from bpe.display.stretch import Recut
from bpe.engine.record import NEVER, Record, end_to_end
from bpe.engine.training.unigram.trace import UnigramTrace


def as_record(trace: UnigramTrace) -> tuple[Record, dict[str, list[Recut]]]:
    """Return a record in which no gap ever closes, and for each word the pieces that it gains."""
    log, alphabet = trace.log, trace.tokenizer(0).alphabet
    symbols, starts = end_to_end(log.words, alphabet)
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
