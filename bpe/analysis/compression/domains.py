"""Training on one kind of text and testing on another."""

from contextlib import suppress
from dataclasses import replace

import pandas as pd

from bpe import limits
from bpe.analysis import held_out
from bpe.analysis.held_out import TooLittleTextError
from bpe.analysis.report import Report, percent
from bpe.display.run import Corpus
from bpe.engine.training.settings import Settings
from bpe.engine.work import Progress, effort, silent

HELD_OUT_PERCENT = 20


def domain_settings(settings: Settings, merges: int) -> Settings:
    """Adapt the visitor's settings to train over bytes, so that no text has unknown tokens."""
    return replace(settings, merges=merges, vocab_size=None, alphabet="bytes", picks=())


@effort(always=limits.MB)
def cross(
    corpora: tuple[tuple[str, Corpus], ...],
    settings: Settings,
    limit: limits.Limits,
    *,
    progress: Progress = silent,
) -> Report:
    """Train on most of each named corpus, and test on the rest of every one.

    A corpus that is too short to divide is left out.
    """
    parts = {}
    for name, source in corpora:
        with suppress(TooLittleTextError):
            parts[name] = held_out.set_aside(source, HELD_OUT_PERCENT, settings.specials)
    if len(parts) < 2:
        raise TooLittleTextError("This needs two texts, each long enough to hold some of it out.")
    rows = []
    for done, (trained_on, (kept, _)) in enumerate(parts.items()):
        progress(done, len(parts))
        trace = held_out.train(kept, settings, limit)
        tokenizer = trace.tokenizer()
        for tested_on, (_, rest) in parts.items():
            held = held_out.measure(tokenizer, rest)
            tokens = int(held.tokens[-1])
            rows.append((trained_on, len(trace.steps), tested_on, held.size, tokens))
    table = pd.DataFrame(rows, columns=["trained on", "merges", "tested on", "bytes", "tokens"])
    table["ratio"] = table["bytes"] / table["tokens"]
    return Report(table, _sentence(rows, *list(parts)[-2:]))


def _sentence(rows: list[tuple[str, int, str, int, int]], other: str, own: str) -> str:
    tokens = {(trained, tested): count for trained, _, tested, _, count in rows}

    def change(trained: str, tested: str) -> str:
        excess = tokens[trained, tested] / tokens[tested, tested] - 1
        return f"{percent(abs(excess))} {'fewer' if excess < 0 else 'more'}"

    return (
        f"{own} takes {change(other, own)} tokens under the tokenizer trained on {other} than "
        f"under its own; the other way round, {other} takes {change(own, other)}."
    )
