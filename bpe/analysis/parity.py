"""What the same passage costs in tokens in different languages, known as tokenizer parity."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from bpe import limits
from bpe.analysis import held_out, plotting, tallies
from bpe.analysis.report import Report
from bpe.analysis.tallies import NamedTexts, Tallies
from bpe.engine.pipeline.splits import as_split
from bpe.engine.training import algorithms
from bpe.engine.training.settings import Settings
from bpe.engine.work import Progress, effort, silent
from bpe.errors import BPEError
from bpe.formats.parallel_text import language_code


def baseline(languages: Iterable[str]) -> str:
    """Choose the language to price the others against: English, or else the first known one.

    >>> baseline(["de-DE", "en-US"]), baseline(["x", "fr"])
    ('en-US', 'fr')
    """
    return min(languages, key=lambda name: (language_code(name) != "en", not language_code(name)))


def costs(found: Tallies, base: str) -> Report:
    """Price each language against the baseline `base`, in a row for each tokenizer and language.

    Where much of a passage is unknown to a tokenizer, its relative cost is left blank.
    """
    table, relative = _priced(found, base)
    others = relative.drop(index=base).dropna(axis="columns", how="all").dropna(how="all")
    if others.empty:
        return Report(table, "Too much of this text is unknown to these tokenizers to compare.")
    gaps = others.map(np.log).abs()  # half as many is as wide a gap as twice as many
    row = int(gaps.max(axis="columns").argmax())
    language, cost = others.index[row], others.iloc[row]
    widest, narrowest = str(gaps.iloc[row].idxmax()), str(gaps.iloc[row].idxmin())
    said = f"{language} takes {cost[widest]:.1f} times as many tokens as {base} under “{widest}”, "
    if narrowest == widest:
        said += "the widest gap here."
    else:
        said += f"and {cost[narrowest]:.1f} times under “{narrowest}”."
    # A tokenizer that is poor at every language looks even-handed, so 1.0 needs explaining.
    units = (f"{found[name][base].uses.total():,} under “{name}”" for name in others.columns)
    said += f" 1.0 is the number of tokens that {base} takes: {', '.join(units)}."
    return Report(table, said, _chart(relative[others.columns], base))


def bytes_mislead(table: pd.DataFrame, base: str) -> str:
    """Say why the compression ratio is no guide, with a case from the table if it has one."""
    why = (
        "Bytes per token misleads across scripts: UTF-8 spends one byte on a Latin letter, two on "
        "a Greek or Arabic one and three on a Hindi or Chinese one."
    )
    own = table[table["language"] == base].set_index("tokenizer")["bytes per token"]
    cases = table[["bytes per token", "relative", "tokenizer", "language"]].dropna()
    for ratio, cost, name, language in sorted(cases.itertuples(index=False), reverse=True):
        if ratio > 1.05 * own[name] and cost > 1.05:
            return (
                f"{why} Under “{name}”, {language} packs {ratio:.1f} bytes into a token against "
                f"{own[name]:.1f} for {base}, yet takes {cost:.1f} times as many tokens."
            )
    return f"{why} So compare the tokens that the same meaning takes."


def mix_settings(merges: int) -> Settings:
    """Give the settings for a mix. GPT-4o's split keeps vowel signs with their letters."""
    return Settings(merges=merges, split=as_split("o200k"), min_count=2)


@effort(passages=0.5)
def train_on_mix(
    passages: NamedTexts,
    mix: tuple[str, ...],
    merges: int,
    base: str = "English",
    *,
    progress: Progress = silent,
) -> Report:
    """Train on the baseline language alone and on a mix, and test on lines that neither saw."""
    kept, held = _divided(dict(passages))
    if not (others := [language for language in mix if language != base]):
        raise BPEError(f"Add a language other than {base} to see the gap change.")
    found = {}
    for name, languages in ((f"{base} only", (base,)), ("Mix of languages", mix)):
        text = "\n".join(kept[language] for language in languages)
        tokenizer = algorithms.train(text, mix_settings(merges), progress, limits.APP).tokenizer()
        found[name] = tallies.tally_texts(tokenizer, tuple(held.items()))
    table, relative = _priced(found, base)
    alone, mixed = (relative[name] for name in found)
    moved = str((alone - mixed)[others].idxmax())
    before, after = (own[base].uses.total() for own in found.values())
    return Report(
        table,
        f"With the mix, {moved} goes from {alone[moved]:.1f} to {mixed[moved]:.1f} times the "
        f"tokens of {base}, while {base} itself goes from {before:,} tokens to {after:,}.",
        _chart(relative.loc[[base, *others]], base),
    )


def _divided(passages: Mapping[str, str]) -> tuple[dict[str, str], dict[str, str]]:
    """Hold out a third of each passage: the same lines of each if they match, or else blocks."""
    lines = {name: list(filter(None, text.split("\n"))) for name, text in passages.items()}
    kept, held, lengths = {}, {}, set(map(len, lines.values()))
    for name, own in lines.items():
        if len(lengths) == 1 and len(own) >= 3:
            held[name] = "\n".join(own[2::3])
            del own[2::3]
            kept[name] = "\n".join(own)
        else:
            remedy = "Give the table at least three rows."
            kept[name], held[name] = held_out.divide_text(passages[name], 33, remedy)
    return kept, held


def _priced(found: Tallies, base: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Give the table of all figures, and the relative costs by language and tokenizer."""
    tokens = tallies.fair_figures(found, "tokens")
    relative = tokens / tokens.loc[base]
    table = tallies.side_by_side(found).table.rename(columns={"file": "language"})
    return table.assign(relative=relative.to_numpy().ravel(), baseline=base), relative


def _chart(relative: pd.DataFrame, base: str) -> go.Figure:
    """Chart each language's relative cost, the cheapest first."""
    order = relative.mean(axis="columns").sort_values(kind="stable").index
    return plotting.bars(relative.loc[order], f"tokens, relative to {base[:24]}", ".1f")
