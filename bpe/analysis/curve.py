"""How much shorter merges make a text: in tokens, in bits, and beside bytes and whole words."""

import zlib
from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from bpe.analysis import held_out, plotting
from bpe.analysis.held_out import Curve
from bpe.analysis.plotting import axis, bars, line, thinned
from bpe.analysis.report import Report
from bpe.display.run import Corpus
from bpe.display.sentences import counted, percent
from bpe.engine.pipeline.pretokenizer import PreTokenizer
from bpe.engine.pipeline.splits import as_split
from bpe.engine.training.trace import StopReason, Trace
from bpe.engine.work import Progress, effort, silent

_COSTS_SAID = (0.05, 0.2)
_HIGHEST_CEILING = 4  # times the curve's height. One above that would flatten the curve
_DOTTED = {"color": plotting.MUTED, "dash": "dot", "width": 2}
_SETTINGS = {
    StopReason.REACHED: "the limit on merges",
    StopReason.MIN_COUNT: "the minimum count",
    StopReason.VOCABULARY_FULL: "the limit on a vocabulary's size",
}


def unfinished(reason: StopReason) -> str:
    """Say that a setting ended training early, so that the curve's end is no finding."""
    return f"Training stopped at {_SETTINGS[reason]} while pairs still repeated"


def ratios(curve: Curve) -> Report:
    """Tabulate the compression ratio, in bytes per token, after each merge."""
    merges = np.arange(curve.merges + 1)
    table = pd.DataFrame(
        {
            "merges": merges,
            "vocabulary size": curve.vocabulary,
            "training tokens": curve.tokens,
            "training ratio": curve.size / np.maximum(curve.tokens, 1),
            "ceiling": curve.size / max(curve.floor, 1),
        }
    )
    if curve.held:
        table["held-out tokens"] = curve.held.tokens
        table["held-out ratio"] = curve.held.size / curve.held.tokens
    return Report(table, _sentence(curve))


def _sentence(curve: Curve) -> str:
    said = (
        f"After {counted(curve.merges, 'merge')}, a token holds "
        f"{curve.size / max(curve.tokens[-1], 1):.2f} bytes of the training text"
    )
    if held := curve.held:
        said += f" and {held.size / held.tokens[-1]:.2f} of the held-out text"
        if held.unknown * 10 > held.tokens[-1]:
            return f"{said}, but {percent(held.unknown / held.tokens[-1])} of those are unknown."
    if curve.cut_short_by:
        return f"{said}. {unfinished(curve.cut_short_by)}, so more merges may save more."
    return f"{said}. {_advice(curve)}".strip()


def stopping_costs(curve: Curve) -> dict[int, float]:
    """Find the earliest steps at which stopping costs at most 5% and 20% more held-out tokens.

    Give each step with its exact cost, as a share of the tokens after the last merge.
    """
    if curve.held is None:
        return {}
    costs = curve.held.tokens / curve.held.tokens[-1] - 1
    steps = (int(np.argmax(costs <= most)) for most in _COSTS_SAID)
    return {step: float(costs[step]) for step in steps}


def _advice(curve: Curve) -> str:
    """Say what it costs to stop before the end."""
    if curve.held and curve.held.tokens[0] == curve.held.tokens[-1]:
        return "No merge applies to that text."
    said = [
        f"at merge {step:,} takes {f'{percent(cost)} more' if cost else 'no more'}"
        for step, cost in stopping_costs(curve).items()
        if step < curve.merges
    ]
    if not said:
        return "Even the last merge shortens that text." if curve.held else ""
    sooner = "".join(f", and stopping {other}" for other in said[1:])
    return f"Stopping {said[0]} held-out tokens than going on to the end{sooner}."


def ratios_chart(table: pd.DataFrame, no_repeats: int | None) -> go.Figure:
    """Chart the compression ratio against merges, with its ceiling and the end of repeats."""
    shown, last = thinned(table, no_repeats or 0), len(table) - 1
    # Only a marker can be clicked, so a long curve has them too, unseen.
    points = {"mode": "lines+markers", "marker": {"size": 7, "opacity": 1 if last <= 60 else 0}}
    lines = [
        line(shown["merges"], shown[column], name, number, yhoverformat=".2f", **points)
        for number, (column, name) in enumerate(
            [("training ratio", "training text"), ("held-out ratio", "held-out text")]
        )
        if column in table
    ]
    chart = plotting.figure(
        *lines,
        height=330,
        xaxis=axis("merges", last, hoverformat=","),
        yaxis=axis("compression ratio (bytes per token)"),
        hovermode="x",
        showlegend=True,
    )
    ceiling = table["ceiling"].iloc[0]
    if ceiling <= _HIGHEST_CEILING * table["training ratio"].iloc[-1]:
        level = {"xref": "paper", "x0": 0, "x1": 1, "y0": ceiling, "y1": ceiling}
        chart.add_shape(type="line", line=_DOTTED | {"dash": "dash"}, **level)
        text = f"ceiling: {ceiling:.1f}, at one token for each chunk"
        at = {"xref": "paper", "x": 0, "y": ceiling, "xanchor": "left", "yanchor": "bottom"}
        chart.add_annotation(text=text, showarrow=False, **at)
    if no_repeats is not None:
        _mark(chart, no_repeats, no_repeats / len(table), "no pair repeats from here", 0)
    return chart


def _mark(chart: go.Figure, x: int, across: float, text: str, height: float) -> None:
    """Draw a dotted line at `x`, which is this share of the way `across`, and label it."""
    chart.add_shape(type="line", line=_DOTTED, yref="paper", x0=x, x1=x, y0=0, y1=1)
    at = {"yref": "paper", "x": x, "y": height, "xanchor": "right" if across > 0.5 else "left"}
    chart.add_annotation(text=f" {text} ", showarrow=False, **at)


# The full size of a tokenized corpus: its ids, and the table that is needed to read them.

_BLOCK = 1 << 20


@effort(text=0.01)
def zlib_bits(text: str, *, progress: Progress = silent) -> int:
    """Measure a text's size in bits under zlib at its default level."""
    data, packer, size = text.encode(), zlib.compressobj(), 0
    for start in range(0, len(data), _BLOCK):
        progress(start, len(data))
        size += len(packer.compress(data[start : start + _BLOCK]))
    return 8 * (size + len(packer.flush()))


def sizes(trace: Trace, zipped: int | None) -> Report:
    """Work out the corpus's size in bits after each merge, beside `zipped`, its size under zlib.

    Every id takes the same whole number of bits, and a merge is two ids. An alphabet of bytes
    costs nothing, as every reader knows it, but any other has to be spelled out.
    """
    curve = held_out.of_trace(trace)
    merges, vocabulary, tokens = np.arange(curve.merges + 1), curve.vocabulary, curve.tokens
    width = np.maximum(np.ceil(np.log2(np.maximum(vocabulary, 1))), 1).astype(np.int64)
    table = pd.DataFrame(
        {
            "merges": merges,
            "vocabulary size": vocabulary,
            "tokens": tokens,
            "bits per id": width,
            "text bits": tokens * width,
            "table bits": 2 * merges * width + _alphabet_bits(trace),
        }
    )
    table["total bits"] = table["text bits"] + table["table bits"]
    table["UTF-8 bits"] = 8 * trace.corpus_bytes
    if zipped is not None:
        table["zlib bits"] = zipped
    sentence = _bits_sentence(table, zipped)
    if reason := curve.cut_short_by:
        sentence += f" {unfinished(reason)}, so a larger vocabulary may do better."
    return Report(table, sentence)


def smallest(table: pd.DataFrame) -> int:
    """Find the number of merges that gives the least total size."""
    return int(table["total bits"].argmin())


def _alphabet_bits(trace: Trace) -> int:
    alphabet = trace.log.record.alphabet
    letters = "".join(letter for letter in alphabet.ids if isinstance(letter, str))
    if trace.log.settings.base is not None:  # the reader has it, as it has the bytes
        return 0
    return 8 * len("".join([letters, alphabet.marker or "", *trace.log.settings.specials]).encode())


def _bits_sentence(table: pd.DataFrame, zipped: int | None) -> str:
    best = smallest(table)
    row = table.iloc[best]
    total, raw = int(row["total bits"]), max(int(row["UTF-8 bits"]), 1)
    where = counted(best, "merge") if best else "no merges at all"
    sentence = (
        f"On this chart, the size is least with a vocabulary of {row['vocabulary size']:,} "
        f"({where}): {total:,} bits, or {percent(total / raw)} of the raw text"
    )
    return f"{sentence}." if zipped is None else f"{sentence}; zlib needs {percent(zipped / raw)}."


def sizes_chart(table: pd.DataFrame) -> go.Figure:
    """Chart the corpus's size in bits against the vocabulary's size, and mark the least."""
    best = smallest(table)
    jumps = table.index[table["bits per id"].diff() > 0]
    shown = thinned(table, best, *jumps, *(jumps - 1))
    names = {
        "total bits": "ids + table",
        "table bits": "table alone",
        "UTF-8 bits": "raw UTF-8",
        "zlib bits": "zlib",
    }
    chart = plotting.figure(
        *(
            line(shown["vocabulary size"], shown[column], name, number)
            for number, (column, name) in enumerate(names.items())
            if column in table
        ),
        height=400,
        xaxis=axis("vocabulary size", len(table), hoverformat=","),
        yaxis=axis(
            "bits", range=[0, 1.12 * table.filter(list(names)).to_numpy().max()], hoverformat=","
        ),
        hovermode="x",
    )
    size = int(table["vocabulary size"][best])
    _mark(chart, size, best / len(table), f"least here, at {size:,}", 1)
    return chart


# Bytes, characters, words and BPE side by side: a small vocabulary against a short text.


class Baseline(NamedTuple):
    """How one choice of unit, such as whole words, does on the held-out text."""

    name: str
    vocabulary: int
    length: int  # of the held-out text
    unknown: int


@effort(training=0.25, held=0.25)
def baselines(training: Corpus, held: Corpus, *, progress: Progress = silent) -> list[Baseline]:
    """Measure the held-out text in bytes, in characters and in words.

    The vocabulary of characters or words is those of the training text, plus one unknown token.
    """
    letters = _characters(held)
    units = [Baseline("Bytes", 256, sum(len(c.encode()) * n for c, n in letters.items()), 0)]
    for done, (name, tally) in enumerate({"Characters": _characters, "Words": _words}.items()):
        progress(done, 2)
        known, met = tally(training), tally(held)
        unknown = sum(times for unit, times in met.items() if unit not in known)
        units.append(Baseline(name, len(known) + 1, met.total(), unknown))
    return units


def side_by_side(baselines: list[Baseline], curve: Curve, held: held_out.HeldOut) -> Report:
    """Put BPE's figures in one table with those of bytes, characters and words."""
    bpe = Baseline("BPE", int(curve.vocabulary[-1]), int(held.tokens[-1]), held.unknown)
    units = [*baselines, bpe]
    shares = [unit.unknown / max(unit.length, 1) for unit in units]
    table = pd.DataFrame(units, columns=["unit", "vocabulary size", "held-out tokens", "unknown"])
    in_bytes, _, words = baselines
    return Report(
        table.assign(**{"unknown share": shares}),
        f"The held-out text is {in_bytes.length:,} tokens as bytes, {words.length:,} as words with "
        f"{percent(shares[2])} unknown, and {bpe.length:,} under BPE with "
        f"{percent(shares[3]) if bpe.unknown else 'none'} unknown.",
    )


def _characters(source: Corpus) -> Counter[str]:
    if isinstance(source, str):
        return Counter(source)
    letters: Counter[str] = Counter()
    for word, times in source:
        for letter in word:
            letters[letter] += times
    return letters


def _words(source: Corpus) -> Counter[str]:
    return held_out.chunks_of(source, PreTokenizer((as_split("whitespace"),))).chunks


def units_chart(table: pd.DataFrame, column: str) -> go.Figure:
    """Chart one column of the table that compares bytes, characters, words and BPE."""
    form = ".1%" if column == "unknown share" else ","
    return bars(table["unit"].tolist(), {column: table[column]}, "", form)
