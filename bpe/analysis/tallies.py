"""One text under several tokenizers, in figures."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd
import plotly.graph_objects as go

from bpe.analysis import plotting
from bpe.analysis.report import Report, percent
from bpe.display.sentences import counted
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.work import Progress, effort, silent


class Tally(NamedTuple):
    """How many tokens a text takes, and how many of those are the unknown token."""

    tokens: int
    unknown: int
    lost: float = 0  # the share of the text that they cover: one can stand for a whole sentence


@effort(texts=0.5)
def tally(
    tokenizer: Tokenizer,
    texts: tuple[str, ...],
    add_ends: bool = False,
    *,
    progress: Progress = silent,
) -> list[Tally]:
    """Encode each text, and count its tokens. Start and end tokens count only with `add_ends`."""
    tallies = []
    for done, text in enumerate(texts):
        progress(done, len(texts))
        ids = tokenizer.encode(text, add_ends=add_ends)
        unknown = tokenizer.alphabet.count_unknown(ids)
        tallies.append(Tally(len(ids), unknown, _share_lost(tokenizer, text) if unknown else 0))
    return tallies


def _share_lost(tokenizer: Tokenizer, text: str) -> float:
    """Find what share of the bytes that reach the model become unknown tokens."""
    explanation, covered = tokenizer.record_encoding(text, replay=False), Counter[int]()
    for piece, times in Counter(explanation.layout.order).items():
        for id, start, end in explanation.piece_spans[piece]:
            covered[id] += times * (end - start)
    lost = sum(size for id, size in covered.items() if id == tokenizer.unknown_id)
    return lost / (covered.total() or 1)


def side_by_side(text: str, tallies: Mapping[str, Tally], sizes: Mapping[str, int]) -> Report:
    """Compare one text's length under several tokenizers.

    `tallies` and `sizes`, the sizes of the vocabularies, are both keyed by the tokenizer's title.
    """
    size, words = len(text.encode()), max(len(text.split()), 1)
    rows = [
        (name, sizes[name], n, unknown, size / (n or 1), len(text) / (n or 1), n / words)
        for name, (n, unknown, _) in tallies.items()
    ]
    columns = ["tokenizer", "vocabulary size", "tokens", "unknown", "compression ratio"]
    table = pd.DataFrame(rows, columns=[*columns, "characters per token", "tokens per word"])
    return Report(table, _sentence(tallies))


def _sentence(tallies: Mapping[str, Tally]) -> str:
    ranked = sorted(tallies, key=tallies.__getitem__)
    fewest, most = tallies[ranked[0]], tallies[ranked[-1]]
    if fewest.tokens == most.tokens:
        sentence = f"This text takes {counted(most.tokens, 'token')}"
        if len(tallies) > 1:
            sentence += " under each tokenizer"
    else:
        sentence = (
            f"This text takes from {counted(fewest.tokens, 'token')} under “{ranked[0]}” to "
            f"{most.tokens:,} under “{ranked[-1]}”"
        )
    lossy = max(tallies, key=lambda name: tallies[name].unknown)
    if not tallies[lossy].unknown:
        return f"{sentence}."
    share = percent(tallies[lossy].unknown / tallies[lossy].tokens)
    return (
        f"{sentence}, but {share} of the tokens under “{lossy}” are unknown, so their text is lost."
    )


def tokens_chart(table: pd.DataFrame) -> go.Figure:
    """Chart one text's length under each tokenizer, from the table of `side_by_side`."""
    return plotting.bars(table["tokenizer"].tolist(), {"": table["tokens"]}, "tokens")
