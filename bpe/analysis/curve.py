"""How much shorter merges make a text: in tokens, in bits, and beside bytes and whole words."""

import zlib
from collections import Counter

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from bpe.analysis import held_out, plotting
from bpe.analysis.held_out import Curve
from bpe.analysis.plotting import axis, lines, thinned
from bpe.analysis.report import STOPPED_AT, Report
from bpe.display.run import Corpus
from bpe.display.sentences import counted, percent
from bpe.engine.pipeline.pretokenizer import PreTokenizer
from bpe.engine.pipeline.splits import as_split
from bpe.engine.training.trace import StopReason, Trace
from bpe.engine.work import effort

_COSTS_SAID = (0.05, 0.2)
_HIGHEST_CEILING = 4  # times the curve's height. One above that would flatten the curve
_DOTTED = {"color": plotting.MUTED, "dash": "dot", "width": 2}


def _unfinished(reason: StopReason) -> str:
    """Say that a setting ended training early, so that the curve's end is no finding."""
    return f"Training stopped at {STOPPED_AT[reason]} while pairs still repeated"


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
    return Report(table, _sentence(curve), _ratios_chart(table, curve.no_repeats))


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
        return f"{said}. {_unfinished(curve.cut_short_by)}, so more merges may save more."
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


def _ratios_chart(table: pd.DataFrame, no_repeats: int | None) -> go.Figure:
    """Chart the compression ratio against merges, with its ceiling and the end of repeats."""
    shown, last = thinned(table, no_repeats or 0), len(table) - 1
    # Only a marker can be clicked, so a long curve has them too, unseen.
    points = {"mode": "lines+markers", "marker": {"size": 7, "opacity": 1 if last <= 60 else 0}}
    names = {"training ratio": "training text", "held-out ratio": "held-out text"}
    chart = plotting.figure(
        *lines(shown, "merges", names, yhoverformat=".2f", **points),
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


@effort(text=0.01)
def zlib_bits(text: str) -> int:
    """Measure a text's size in bits under zlib at its default level."""
    return 8 * len(zlib.compress(text.encode()))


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

    best, raw = int(table["total bits"].argmin()), max(8 * trace.corpus_bytes, 1)
    least, where = table["total bits"][best], counted(best, "merge") if best else "no merges at all"
    sentence = (
        f"On this chart, the size is least with a vocabulary of {vocabulary[best]:,} ({where}): "
        f"{least:,} bits, or {percent(least / raw)} of the raw text"
    )
    sentence += "." if zipped is None else f"; zlib needs {percent(zipped / raw)}."
    if reason := curve.cut_short_by:
        sentence += f" {_unfinished(reason)}, so a larger vocabulary may do better."
    return Report(table, sentence, _sizes_chart(table, best))


def _alphabet_bits(trace: Trace) -> int:
    alphabet = trace.log.record.alphabet
    letters = "".join(letter for letter in alphabet.ids if isinstance(letter, str))
    if trace.log.settings.base is not None:  # the reader has it, as it has the bytes
        return 0
    return 8 * len("".join([letters, alphabet.marker or "", *trace.log.settings.specials]).encode())


def _sizes_chart(table: pd.DataFrame, best: int) -> go.Figure:
    """Chart the corpus's size in bits against the vocabulary's size, and mark the `best` row."""
    jumps = table.index[table["bits per id"].diff() > 0]
    shown = thinned(table, best, *jumps, *(jumps - 1))
    names = {
        "total bits": "ids + table",
        "table bits": "table alone",
        "UTF-8 bits": "raw UTF-8",
        "zlib bits": "zlib",
    }
    top = 1.12 * table.filter(list(names)).to_numpy().max()
    chart = plotting.figure(
        *lines(shown, "vocabulary size", names),
        height=400,
        xaxis=axis("vocabulary size", len(table), hoverformat=","),
        yaxis=axis("bits", range=[0, top], hoverformat=","),
        hovermode="x",
    )
    size = int(table["vocabulary size"][best])
    _mark(chart, size, best / len(table), f"least here, at {size:,}", 1)
    return chart


# Bytes, characters, words and BPE side by side: a small vocabulary against a short text.


@effort(training=0.25, held=0.25)
def units(training: Corpus, held: Corpus, curve: Curve) -> Report:
    """Measure the held-out text in bytes, characters and words, beside BPE's figures in `curve`.

    The vocabulary of characters or words is those of the training text, plus one unknown token.
    """
    assert curve.held is not None
    rows = [("Bytes", 256, curve.held.size, 0)]
    for name, tally in (("Characters", _characters), ("Words", _words)):
        known, met = tally(training), tally(held)
        unknown = sum(times for unit, times in met.items() if unit not in known)
        rows.append((name, len(known) + 1, met.total(), unknown))
    rows.append(("BPE", curve.vocabulary[-1], curve.held.tokens[-1], curve.held.unknown))
    table = pd.DataFrame(rows, columns=["unit", "vocabulary size", "held-out tokens", "unknown"])
    table["unknown share"] = table["unknown"] / table["held-out tokens"].clip(lower=1)

    in_bytes, _, in_words, in_bpe = table["held-out tokens"]
    _, _, of_words, of_bpe = table["unknown share"]
    return Report(
        table,
        f"The held-out text is {in_bytes:,} tokens as bytes, {in_words:,} as words with "
        f"{percent(of_words)} unknown, and {in_bpe:,} under BPE with "
        f"{percent(of_bpe) if of_bpe else 'none'} unknown.",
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
    return plotting.bars(table["unit"].tolist(), {column: table[column]}, "", form)
