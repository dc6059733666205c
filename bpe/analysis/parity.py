"""What the same passage costs in tokens in different languages, known as tokenizer parity."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from bpe import limits
from bpe.analysis import held_out, plotting
from bpe.analysis.report import Report
from bpe.analysis.tallies import Tally, tally
from bpe.engine.pipeline.splits import as_split
from bpe.engine.training.settings import Settings
from bpe.engine.work import Progress, effort, silent
from bpe.errors import BPEError
from bpe.formats.parallel_text import language_code

Passages = tuple[tuple[str, str], ...]  # languages and their texts, in a form that can be hashed


def baseline(languages: Iterable[str], wanted: str = "") -> str:
    """Choose the language that the others are priced against.

    That is the wanted one if it is there, or else English, or else the first known language.

    >>> baseline(["de-DE", "en-US"]), baseline(["de-DE", "en-US"], "de-DE"), baseline(["x", "fr"])
    ('en-US', 'de-DE', 'fr')
    """
    return min(
        languages,
        key=lambda name: (name != wanted, language_code(name) != "en", not language_code(name)),
    )


def costs(
    passages: Mapping[str, str], tallies: Mapping[str, Sequence[Tally]], base: str = ""
) -> Report:
    """Price each language against the baseline `base`, in a row for each tokenizer and language.

    `tallies` holds, for each tokenizer, a tally of each passage in order. Where much of a passage
    is unknown to a tokenizer, its relative cost is left blank.
    """
    base = baseline(passages, base)
    table = _table(passages, tallies, base)
    others = table[table["language"] != base].dropna()
    if others.empty:
        return Report(table, "Too much of this text is unknown to these tokenizers to compare.")
    gaps = np.abs(np.log(others["relative"].to_numpy()))  # half as many is as wide a gap as twice
    widest = others.iloc[int(gaps.argmax())]
    sentence = (
        f"{widest['language']} takes {widest['relative']:.1f} times as many tokens as {base} under "
        f"“{widest['tokenizer']}”"
    )
    same_language = (others["language"] == widest["language"]).to_numpy()
    narrowest = others[same_language].iloc[int(gaps[same_language].argmin())]
    if narrowest["tokenizer"] == widest["tokenizer"]:
        sentence += ", the widest gap here."
    else:
        sentence += f", and {narrowest['relative']:.1f} times under “{narrowest['tokenizer']}”."
    return Report(table, sentence, _chart(table, base))


def ranked(table: pd.DataFrame) -> pd.DataFrame:
    """Arrange relative costs by language (rows, the cheapest first) and tokenizer (columns)."""
    grid = table.pivot(index="language", columns="tokenizer", values="relative")
    grid = grid.reindex(columns=table["tokenizer"].unique()).dropna(
        axis="columns", thresh=min(2, len(grid))
    )
    return grid.reindex(grid.mean(axis="columns").sort_values(kind="stable").index)


def baseline_costs(table: pd.DataFrame, base: str) -> str:
    """Say how many tokens the baseline language takes under each tokenizer.

    A tokenizer that is poor at every language looks even-handed, so 1.0 needs explaining.
    """
    rows = table[table["language"] == base].dropna()
    each = (
        f"{n:,} under “{name}”" for name, n in zip(rows["tokenizer"], rows["tokens"], strict=True)
    )
    return f"1.0 is the number of tokens that {base} takes: {', '.join(each)}."


def bytes_mislead(table: pd.DataFrame, base: str) -> str:
    """Say why the compression ratio is no guide, with a case from the table if it has one."""
    why = (
        "Bytes per token misleads across scripts: UTF-8 spends one byte on a Latin letter, two on "
        "a Greek or Arabic one and three on a Hindi or Chinese one."
    )
    rated = table.dropna()
    own = rated[rated["language"] == base].set_index("tokenizer")["compression ratio"]
    rated = rated.assign(own=rated["tokenizer"].map(own).astype(float))
    cases = rated[(rated["compression ratio"] > 1.05 * rated["own"]) & (rated["relative"] > 1.05)]
    if cases.empty:
        return f"{why} So compare the tokens that the same meaning takes."
    case = cases.iloc[int(cases["compression ratio"].argmax())]
    return (
        f"{why} Under “{case['tokenizer']}”, {case['language']} packs "
        f"{case['compression ratio']:.1f} bytes into a token against {case['own']:.1f} for {base}, "
        f"yet takes {case['relative']:.1f} times as many tokens."
    )


def mix_settings(merges: int) -> Settings:
    """Give the settings for training on a mix of languages.

    They use GPT-4o's pre-tokenization, which keeps vowel signs with their letters. GPT-2's does
    not.
    """
    return Settings(merges=merges, split=as_split("o200k"), min_count=2)


@effort(passages=0.5)
def train_on_mix(
    passages: Passages,
    mix: tuple[str, ...],
    merges: int,
    limit: limits.Limits,
    base: str = "",
    *,
    progress: Progress = silent,
) -> Report:
    """Train on the baseline language alone and on a mix, and test on lines that neither saw."""
    base = baseline(dict(passages), base)
    kept, held = _divided(dict(passages))
    if not mix:
        raise BPEError("Choose at least one language to train on.")
    tallies, names = {}, (f"{base} only", "Your mix")
    for name, languages in zip(names, ((base,), mix), strict=True):
        text = "\n".join(kept[language] for language in languages)
        trace = held_out.train(text, mix_settings(merges), limit, progress)
        tallies[name] = tally(trace.tokenizer(), tuple(held.values()))
    table = _table(held, tallies, base)
    alone, mixed = (table[table["tokenizer"] == name].set_index("language") for name in names)
    others = [language for language in mix if language != base]
    if not others:
        return Report(table, f"Add a language other than {base} to see the gap change.")
    moved = max(others, key=(alone["relative"] - mixed["relative"]).to_dict().__getitem__)
    return Report(
        table,
        f"With the mix, {moved} goes from {alone['relative'][moved]:.1f} to "
        f"{mixed['relative'][moved]:.1f} times the tokens of {base}, while {base} itself goes from "
        f"{alone['tokens'][base]:,} tokens to {mixed['tokens'][base]:,}.",
        _chart(table[table["language"].isin([base, *mix])], base),
    )


def _divided(passages: Mapping[str, str]) -> tuple[dict[str, str], dict[str, str]]:
    """Hold out a third of each passage: the same lines of each if they match, or else blocks."""
    lines = {name: text.split("\n") for name, text in passages.items()}
    count = {len(own) for own in lines.values()}
    if len(count) == 1 and min(count) >= 3:
        held = {name: "\n".join(own[2::3]) for name, own in lines.items()}
        for own in lines.values():
            del own[2::3]
        return {name: "\n".join(own) for name, own in lines.items()}, held
    try:
        parts = {name: held_out.divide_text(text, 33) for name, text in passages.items()}
    except BPEError:
        raise BPEError(
            "There is too little text to train on some and test on the rest. "
            "Give the table at least three rows."
        ) from None
    return {n: part[0] for n, part in parts.items()}, {n: part[1] for n, part in parts.items()}


def _table(
    passages: Mapping[str, str], tallies: Mapping[str, Sequence[Tally]], base: str
) -> pd.DataFrame:
    rows = []
    for tokenizer, own in tallies.items():
        unit = own[list(passages).index(base)]
        for (language, text), counts in zip(passages.items(), own, strict=True):
            size, tokens, unknown = len(text.encode()), counts.tokens, counts.unknown
            relative = tokens / unit.tokens if unit.is_fair and counts.is_fair else float("nan")
            rows.append(
                (tokenizer, language, tokens, relative, unknown, size, size / (tokens or 1))
            )
    columns = ["tokenizer", "language", "tokens", "relative", "unknown", "bytes"]
    return pd.DataFrame(rows, columns=[*columns, "compression ratio"]).assign(baseline=base)


def _chart(table: pd.DataFrame, baseline: str) -> go.Figure:
    """Chart each language's cost relative to the baseline, in the order of `ranked`."""
    relative = ranked(table)
    series = {str(name): relative[name] for name in relative}
    [title] = plotting.text([f"tokens, relative to {baseline[:24]}"])
    bar_height = 12 if len(relative) > 8 else 20
    chart = plotting.bars(list(relative.index), series, title, ".1f", 9 + bar_height * len(series))
    return chart.update_layout(showlegend=True, bargap=0.22).update_traces(textfont_size=11)
