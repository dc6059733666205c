"""How much shorter merges make a text: in tokens, in bits, and beside bytes and whole words."""

import re
import zlib
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from bpe.analysis import plotting
from bpe.analysis.held_out import HeldOut
from bpe.analysis.report import Report
from bpe.display.sentences import STOPPED_AT, counted, percent
from bpe.engine.training.corpus import Corpus, texts_of
from bpe.engine.training.trace import Trace
from bpe.engine.work import effort

_COSTS_SAID = (0.05, 0.2)
_HIGHEST_CEILING = 4  # times the curve's height. One above that would flatten the curve


def ratios(trace: Trace, held: HeldOut | None) -> Report:
    """Tabulate the compression ratio, in bytes per token, after each merge."""
    log, last = trace.log, len(trace.steps)
    ratio = trace.corpus_bytes / np.maximum(log.lengths, 1)
    joints = np.diff(log.record.starts) - 2  # each chunk has an edge after its symbols
    fewest = log.lengths[0] - int(joints @ np.array(log.weights))  # one token for each chunk
    ceiling = trace.corpus_bytes / max(fewest, 1)
    table = pd.DataFrame(
        {
            "merges": range(last + 1),
            "vocabulary size": list(map(log.vocabulary_size, range(last + 1))),
            "training tokens": log.lengths,
            "training ratio": ratio,
            "ceiling": ceiling,
        }
    )
    said = f"A token holds {ratio[-1]:.2f} bytes of the training text"
    if held:
        table["held-out tokens"], table["held-out ratio"] = held.tokens, held.size / held.tokens
        said += f" and {held.size / held.tokens[-1]:.2f} of the held-out text"

    rules, repeats_end = [], no_repeats(trace)
    if ceiling <= _HIGHEST_CEILING * ratio[-1]:
        words = f"ceiling: {ceiling:.1f}, at one token for each chunk"
        rules.append(plotting.level_rule(words, ceiling))
    if repeats_end is not None:
        words = "no pair repeats from here"
        rules.append(plotting.upright_rule(words, repeats_end, repeats_end / len(table)))
    chart = plotting.lines(
        table,
        {"training ratio": "training text", "held-out ratio": "held-out text"},
        plotting.axis("compression ratio (bytes per token)", hoverformat=".2f"),
        rules=rules,
        keep=[repeats_end or 0],
        mode="lines+markers",  # only a marker can be clicked, so a long curve has them too, unseen
        marker={"size": 7, "opacity": 1 if last <= 60 else 0},
    )
    said += f" after {counted(last, 'merge')}. {_advice(trace, held)}"
    return Report(table, said.strip(), chart)


def no_repeats(trace: Trace) -> int | None:
    """Find the first step after which no pair occurs twice, or None if training stopped before.

    The highest count never rises from one step to the next, so a binary search finds it.
    """
    steps = range(len(trace.steps) + 1)
    step = bisect_left(steps, True, key=lambda k: all(p.count < 2 for p in trace.pairs(k, 1)))
    return step if step in steps else None


def _advice(trace: Trace, held: HeldOut | None) -> str:
    """Say what it costs to stop before the end, or why the curve cannot tell."""
    if held and held.unknown * 10 > held.tokens[-1]:
        return f"But {percent(held.unknown / held.tokens[-1])} of those tokens are unknown."
    if no_repeats(trace) is None or held is None:
        return _unfinished(trace)
    if held.tokens[0] == held.tokens[-1]:
        return "No merge applies to that text."
    costs = held.tokens / held.tokens[-1] - 1
    earliest = dict.fromkeys(int(np.argmax(costs <= most)) for most in _COSTS_SAID)
    said = [
        f"at merge {step:,} takes {percent(costs[step]) if costs[step] else 'no'} more"
        for step in earliest
        if step < len(trace.steps)
    ]
    if not said:
        return "Even the last merge shortens that text."
    sooner = "".join(f", and stopping {other}" for other in said[1:])
    return f"Stopping {said[0]} held-out tokens than going on to the end{sooner}."


def _unfinished(trace: Trace) -> str:
    """Say so if a setting ended training early, since the curve's end is then no finding."""
    if no_repeats(trace) is not None:
        return ""
    reason = STOPPED_AT[trace.stop_reason]
    return f"Training stopped at {reason} while pairs still repeated, so more merges may save more."


# The full size of a tokenized corpus: its ids, and the table that is needed to read them.


@effort(source=0.01)
def sizes(trace: Trace, source: Corpus) -> Report:
    """Work out a corpus's size in bits after each merge, beside UTF-8 and, for a text, zlib.

    Every id takes the same whole number of bits, and a merge is two ids. An alphabet of bytes
    costs nothing, as every reader knows it, but any other has to be spelled out.
    """
    merges, raw = np.arange(len(trace.steps) + 1), 8 * trace.corpus_bytes
    vocabulary = list(map(trace.log.vocabulary_size, range(len(merges))))
    width = np.array([max((size - 1).bit_length(), 1) for size in vocabulary])
    ids, merge_table = width * trace.log.lengths, 2 * merges * width + _alphabet_bits(trace)
    total = ids + merge_table
    table = pd.DataFrame(
        {
            "vocabulary size": vocabulary,
            "merges": merges,
            "tokens": trace.log.lengths,
            "bits per id": width,
            "text bits": ids,
            "table bits": merge_table,
            "total bits": total,
            "UTF-8 bits": raw,
        }
    )
    best = int(total.argmin())
    said = (
        f"On this chart, the size is least with a vocabulary of {vocabulary[best]:,} "
        f"({counted(best, 'merge')}): {total[best]:,} bits, or {percent(total[best] / raw)} of the "
        "raw text"
    )
    if isinstance(source, str):
        table["zlib bits"] = zipped = 8 * len(zlib.compress(source.encode()))
        said += f"; zlib needs {percent(zipped / raw)}"
    names = {
        "total bits": "ids + table",
        "table bits": "table alone",
        "UTF-8 bits": "raw UTF-8",
        "zlib bits": "zlib",
    }
    least = plotting.upright_rule("least here", vocabulary[best], best / len(table))
    jumps = np.flatnonzero(np.diff(width))
    yaxis = plotting.axis("bits", rangemode="tozero", hoverformat=",")
    chart = plotting.lines(table, names, yaxis, rules=[least], keep=[best, *jumps, *(jumps + 1)])
    return Report(table, f"{said}. {_unfinished(trace)}".strip(), chart)


def _alphabet_bits(trace: Trace) -> int:
    """Price the alphabet. A reader knows the bytes or the base, but any other is spelled out."""
    alphabet, settings = trace.log.record.alphabet, trace.log.settings
    if settings.base is not None:
        return 0
    letters = (letter for letter in alphabet.ids if isinstance(letter, str))
    return 8 * len("".join([*letters, alphabet.marker or "", *settings.specials]).encode())


# Bytes, characters, words and BPE side by side: a small vocabulary against a short text.


@effort(training=0.25, test=0.25)
def units(training: Corpus, test: Corpus, vocabulary_size: int, held: HeldOut) -> Report:
    """Measure a test text in bytes, characters and words, beside what BPE has made of it.

    The vocabulary of characters or words is those of the training text, plus one unknown token.
    """
    rows = [("Bytes", 256, held.size, 0)]
    for name, cut in (("Characters", iter), ("Words", _words)):
        known, met = _count(training, cut), _count(test, cut)
        unknown = sum(times for unit, times in met.items() if unit not in known)
        rows.append((name, len(known) + 1, met.total(), unknown))
    rows.append(("BPE", vocabulary_size, held.tokens[-1], held.unknown))
    table = pd.DataFrame(rows, columns=["unit", "vocabulary size", "held-out tokens", "unknown"])
    table["unknown share"] = table["unknown"] / table["held-out tokens"].clip(lower=1)

    in_bytes, _, in_words, in_bpe = table["held-out tokens"]
    _, _, of_words, of_bpe = map(percent, table["unknown share"])
    return Report(
        table,
        f"The held-out text is {in_bytes:,} tokens as bytes, {in_words:,} as words with {of_words} "
        f"unknown, and {in_bpe:,} under BPE with {of_bpe} unknown.",
    )


def _count(source: Corpus, cut: Callable[[str], Iterator[str]]) -> Counter[str]:
    """Cut a text, or each word of a table, into units, and count them."""
    counts: Counter[str] = Counter()
    for text, times in texts_of(source):
        counts.update({unit: n * times for unit, n in Counter(cut(text)).items()})
    return counts


def _words(text: str) -> Iterator[str]:
    return (match[0] for match in re.finditer(r"\S+", text))  # `split` would hold them all at once
