"""The result of an experiment: a table, its chart, what they show, and the settings behind them."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd
import plotly.graph_objects as go

from bpe.engine.training.algorithms import ALGORITHMS, AnySettings
from bpe.formats.tables import write_csv


@dataclass(frozen=True, eq=False)
class Report:
    """A table of figures, a sentence that says what they show, and perhaps their chart."""

    table: pd.DataFrame
    sentence: str = ""  # plain text, which may quote the user's tokens
    chart: go.Figure | None = None

    def csv(self, settings: Mapping[str, object]) -> bytes:
        """Write the table as CSV, with a further column for each setting that made its figures."""
        rows = self.table.astype(object).where(self.table.notna(), "").itertuples(index=False)
        header = [*self.table.columns, *settings]
        return write_csv(header, ([*row, *settings.values()] for row in rows))


def described(settings: AnySettings) -> dict[str, object]:
    """List a run's settings under the names that `bpe.train` has for them, as columns for a CSV."""
    method = ALGORITHMS[settings.algorithm]
    values = {name: getattr(settings, name) for name in method.options if name != "loose_picks"}
    split = settings.pretokenizer.only_split
    if split is None:
        values["split"] = method.own_split or "the base's own"
    else:
        values["split"] = split.pattern if split.kind == "pattern" else split.kind
    values["picks"] = "; ".join(map(repr, filter(None, settings.picks)))
    values["specials"] = " ".join(settings.specials)
    return {"algorithm": method.title} | {f"training: {name}": values[name] for name in values}
