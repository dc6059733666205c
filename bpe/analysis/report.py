"""The result of an experiment: a table, its chart, what they show, and the settings behind them."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd
import plotly.graph_objects as go

from bpe.engine.training.algorithms import ALGORITHMS, AnySettings
from bpe.engine.training.trace import StopReason
from bpe.formats.tables import write_csv

STOPPED_AT = {  # what a run stops at
    StopReason.REACHED: "the limit on merges",
    StopReason.NO_PAIRS: "its last pair",
    StopReason.MIN_COUNT: "the minimum count",
    StopReason.VOCABULARY_FULL: "the limit on a vocabulary's size",
}
_HEADINGS = {  # of the columns for settings. The others are headed by their own names
    "merges": "merges asked",
    "vocab_size": "vocabulary size asked",
    "base": "went on from",
    "pieces": "starting pieces",
    "end_of_word": "end-of-word marker",
    "attach_end": "marker attached",
    "ties": "tie rule",
    "min_count": "minimum count",
    "specials": "special tokens",
    "picks": "picks by hand",
}


@dataclass(frozen=True, eq=False)
class Report:
    """A table of figures, a sentence that says what they show, and perhaps their chart."""

    table: pd.DataFrame
    sentence: str = ""  # plain text, which may quote the user's tokens
    chart: go.Figure | None = None

    def csv(self, settings: Mapping[str, object]) -> bytes:
        """Write the table as CSV, rounded to four places, with a column for each setting."""
        cells = self.table.round(4).astype(object).where(self.table.notna(), "")
        return write_csv(list(self.table.columns), cells.itertuples(index=False), settings)


def described(settings: AnySettings) -> dict[str, object]:
    """List the settings of a training run, as columns for a CSV file."""
    method = ALGORITHMS[settings.algorithm]
    values = {name: getattr(settings, name) for name in method.options if name != "loose_picks"}
    split = settings.pretokenizer.only_split
    if split is None:
        values["split"] = method.own_split or "the base's own"
    else:
        values["split"] = split.pattern if split.kind == "pattern" else split.kind
    values["picks"] = "; ".join(map(repr, filter(None, settings.picks)))
    return {"algorithm": method.title} | {
        _HEADINGS.get(name, name): " ".join(value) if isinstance(value, tuple) else value
        for name, value in values.items()
    }
