"""The result of an experiment: a table, what it shows, and the settings that made it."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from bpe.engine.training.algorithms import AnySettings
from bpe.engine.training.settings import Settings
from bpe.engine.training.unigram.trainer import UnigramSettings
from bpe.engine.training.wordpiece.trace import WordPieceSettings
from bpe.formats.tables import write_csv


@dataclass(frozen=True, eq=False)
class Report:
    """A table of figures, and a sentence that says what they show."""

    table: pd.DataFrame
    sentence: str  # plain text, which may quote the user's tokens

    def csv(self, settings: Mapping[str, object]) -> bytes:
        """Write the table as CSV, with a column for each setting that made it."""
        return as_csv(self.table, settings)


def as_csv(table: pd.DataFrame, settings: Mapping[str, object]) -> bytes:
    """Write a table as CSV, rounded to four places, with a column for each setting."""
    cells = table.round(4).astype(object).where(table.notna(), "")
    return write_csv(list(table.columns), cells.itertuples(index=False), settings)


def described(settings: AnySettings) -> dict[str, object]:
    """List the settings of a training run, as columns for a CSV file."""
    if isinstance(settings, UnigramSettings):
        return {
            "algorithm": "Unigram",
            "vocabulary size asked": settings.vocab_size,
            "starting pieces": " ".join(settings.pieces or ()),
            "special tokens": " ".join(settings.specials),
            "hand-picked removals": "; ".join(map(repr, filter(None, settings.picks))),
        }
    if isinstance(settings, WordPieceSettings):
        split_name = "BERT's" if settings.as_bert else settings.split.kind
        return {"algorithm": "WordPiece"} | _of_merging(settings) | {"split": split_name}
    assert isinstance(settings, Settings)
    return _of_merging(settings)


def _of_merging(settings: Settings) -> dict[str, object]:
    split = settings.split
    return {
        "merges asked": settings.merges,
        "vocabulary size asked": settings.vocab_size,
        "split": split.pattern if split.kind == "pattern" else split.kind,
        "alphabet": settings.alphabet,
        "end-of-word marker": settings.end_of_word,
        "marker attached": settings.attach_end,
        "tie rule": settings.ties,
        "minimum count": settings.min_count,
        "special tokens": " ".join(settings.specials),
        "hand-picked merges": "; ".join(f"{a!r} + {b!r}" for a, b in filter(None, settings.picks)),
    }


def times(count: int) -> str:
    """Say in words how often something happens.

    >>> times(0), times(1), times(2), times(1200)
    ('0 times', 'once', 'twice', '1,200 times')
    """
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


def percent(share: float) -> str:
    """Write a share as a percentage, without rounding it to nothing or to everything.

    >>> percent(0), percent(0.0001), percent(0.034), percent(0.5), percent(0.999), percent(1)
    ('0%', 'under 0.1%', '3.4%', '50%', 'over 99%', '100%')
    """
    if 0 < share < 0.001:
        return "under 0.1%"
    if 0.99 < share < 1:
        return "over 99%"
    return f"{share:.1%}" if 0 < share < 0.0995 else f"{share:.0%}"
