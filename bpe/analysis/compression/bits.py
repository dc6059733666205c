"""The full size of a tokenized corpus: its ids, and the table that is needed to read them."""

import zlib

import numpy as np
import pandas as pd

from bpe.analysis.compression.curve import cut_short_by, lengths, unfinished
from bpe.analysis.report import Report, percent
from bpe.display.sentences import counted
from bpe.engine.training.trace import Trace
from bpe.engine.work import Progress, effort, silent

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
    merges = np.arange(len(trace.steps) + 1)
    vocabulary = merges + trace.log.vocabulary_size(0)
    width = np.maximum(np.ceil(np.log2(np.maximum(vocabulary, 1))), 1).astype(np.int64)
    tokens = lengths(trace)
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
    sentence = _sentence(table, zipped)
    if reason := cut_short_by(trace):
        sentence += f" {unfinished(reason)}, so a larger vocabulary may do better."
    return Report(table, sentence)


def smallest(table: pd.DataFrame) -> int:
    """Find the number of merges that gives the least total size."""
    return int(table["total bits"].argmin())


def _alphabet_bits(trace: Trace) -> int:
    alphabet = trace.log.record.alphabet
    letters = "".join(letter for letter in alphabet.ids if isinstance(letter, str))
    return 8 * len("".join([letters, alphabet.marker or "", *trace.log.settings.specials]).encode())


def _sentence(table: pd.DataFrame, zipped: int | None) -> str:
    best = smallest(table)
    row = table.iloc[best]
    total, raw = int(row["total bits"]), max(int(row["UTF-8 bits"]), 1)
    where = counted(best, "merge") if best else "no merges at all"
    sentence = (
        f"On this chart, the size is least with a vocabulary of {row['vocabulary size']:,} "
        f"({where}): {total:,} bits, or {percent(total / raw)} of the raw text"
    )
    return f"{sentence}." if zipped is None else f"{sentence}; zlib needs {percent(zipped / raw)}."
