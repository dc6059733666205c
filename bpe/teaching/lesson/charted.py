"""The two chapters of the first part that have charts: vocabulary size, and languages.

Their exhibits have no inputs, so the static site only records them. It does import this module,
under Pyodide, so whatever needs NumPy, pandas or Plotly is imported where it is used.
"""

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from bpe import limits
from bpe.analysis import ceiling
from bpe.display.labels import label
from bpe.display.sentences import counted, percent
from bpe.engine.training.settings import Settings
from bpe.errors import BPEError
from bpe.teaching.exhibits import Chart, Part, Say, Table
from bpe.teaching.lesson import sources
from bpe.teaching.lesson.chapter import Chapter, Choices, Option, Prose, further
from bpe.teaching.texts import corpora
from bpe.teaching.texts.examples import PROSE
from bpe.teaching.texts.languages import CREDIT, PASSAGES

if TYPE_CHECKING:
    from bpe.analysis.held_out import Curve

# How large a vocabulary?

_MANUAL_CHARACTERS = 40_000
_HELD_OUT_PERCENT = 20


@cache
def vocabulary_curve() -> "Curve":
    """Train on some English until no pair is left, and test on a share that was held out."""
    from bpe.analysis import held_out

    try:
        text = corpora.english()[:_MANUAL_CHARACTERS]
    except BPEError:  # a Python without its manual
        text = PROSE
    return held_out.of_share(text, Settings(), _HELD_OUT_PERCENT, limits.APP)


def _size() -> Prose:
    curve = vocabulary_curve()
    assert curve.held is not None
    own, held = curve.size / curve.tokens, curve.held.size / curve.held.tokens
    half, last = curve.merges // 2, curve.merges
    saved = curve.held.tokens[0] - curve.held.tokens
    rows, length = sources.GPT2_ROWS, sources.GPT2_ROW_LENGTH
    return Prose(
        (
            "Each merge adds a token to the vocabulary and shortens the text. We measure that by "
            "the compression ratio: UTF-8 bytes ÷ tokens. Shorter texts are cheaper to read, but "
            "each token needs a row in the embedding table. The smallest GPT-2 has "
            f"{rows:,} rows of {length} numbers, {rows * length:,} in all.",
            f"We trained on {curve.size:,} bytes of English until no pair was left, which took "
            f"{last:,} merges. We held out {curve.held.size:,} more bytes as a test. The ratio "
            f"reaches {own[-1]:.2f} on the training text, but only {held[-1]:.2f} on the test. "
            "Late merges spell out rare words that may never come again.",
        ),
        "Point at the curves to read them. See where they part.",
        f"On the held-out text, how much of the saving comes from the last {last - half:,} merges, "
        "the second half?",
        (
            Option(
                percent(1 - saved[half] / saved[-1]),
                f"The first {half:,} merges save {saved[half]:,} tokens, and the rest only "
                f"{saved[-1] - saved[half]:,}. A larger vocabulary needs a larger corpus.",
                right=True,
            ),
            Option(
                percent((last - half) / last),
                "Merges are not equal: the most frequent pairs go first.",
            ),
            Option(percent(saved[half] / saved[-1]), "That is the share of the first half."),
        ),
        (sources.GPT2_CONFIGURATION,),
    )


def _size_chart(_: Choices) -> Iterator[Part]:
    from bpe.analysis import held_out, plotting

    curve = vocabulary_curve()
    assert curve.held is not None
    merges = range(curve.merges + 1)
    texts = {"training": held_out.HeldOut(curve.size, curve.tokens, 0), "held-out": curve.held}
    lines = [
        plotting.line(merges, (text.size / text.tokens).round(2).tolist(), f"{name} text", number)
        for number, (name, text) in enumerate(texts.items())
    ]
    across, up = plotting.axis("merges"), plotting.axis("bytes per token")
    chart = plotting.figure(*lines, height=330, hovermode="x unified", xaxis=across, yaxis=up)
    yield Chart(chart, "Compression ratio against merges")
    steps = (0, curve.merges // 2, curve.merges)
    yield Table(
        "Each text's length",
        ["Text", "Bytes", *(f"Tokens after {step:,} merges" for step in steps), "Last ratio"],
        [
            [
                name.capitalize(),
                f"{text.size:,}",
                *(f"{text.tokens[step]:,}" for step in steps),
                f"{text.size / text.tokens[-1]:.2f}",
            ]
            for name, text in texts.items()
        ],
    )
    yield further("compression")


SIZE = Chapter("How large a vocabulary?", _size, _size_chart)

# Who pays more?

LANGUAGES = ("English", "Spanish", "Turkish", "Russian", "Arabic", "Hindi", "Tamil", "Chinese")
_MIX_MERGES = 1_000


@cache
def language_costs() -> list[dict[str, int]]:
    """Count a passage's tokens in each language, after training on English alone and on all."""
    from bpe.analysis import parity

    passages = tuple((name, PASSAGES[name]) for name in LANGUAGES)
    table = parity.train_on_mix(passages, LANGUAGES, _MIX_MERGES, limits.APP).table
    return [
        dict(zip(rows["language"], rows["tokens"], strict=True))
        for _, rows in table.groupby("tokenizer", sort=False)
    ]


def _relative(costs: dict[str, int]) -> dict[str, float]:
    return {language: tokens / costs["English"] for language, tokens in costs.items()}


def _dearest() -> str:
    alone, _ = language_costs()
    return max(alone, key=alone.__getitem__)


@cache
def hindi_ceiling() -> ceiling.BetterSplit:
    """Measure how far GPT-2's split holds Hindi back."""
    better = ceiling.better_split(PASSAGES["Hindi"], Settings().pretokenizer)
    assert better is not None
    return better


def _languages() -> Prose:
    (alone, mixed), worst = language_costs(), _dearest()
    better = hindi_ceiling()
    return Prose(
        (
            "Models are priced by the token, and can read only so many at once. So a language that "
            "takes more tokens costs more, and fits less.",
            f"Here is one passage in {len(alone)} languages. A tokenizer trained only on English "
            f"needs {alone['English']:,} tokens for its last lines in English, and "
            f"{alone[worst]:,} in {worst}: {_relative(alone)[worst]:.1f} times as many. "
            f"It has no merges for {worst}, and each letter takes several bytes.",
            "The split can be the limit too, since no number of merges gets past one token for "
            "each chunk. GPT-2's split cuts Hindi at every vowel sign, and so does GPT-4's: "
            f"{label(better.word)} is {counted(len(better.chunks_now), 'chunk')}, and a token can "
            f"never average more than {better.now:.1f} bytes of this passage. Under {better.title} "
            f"the word is {counted(len(better.chunks_lifted), 'chunk')}, and the ceiling is "
            f"{better.lifted:.1f}. Both tokenizers in the chart use that split.",
        ),
        "Compare the two bars of each language.",
        f"Which change does most to close the gap for {worst}?",
        (
            Option(
                f"Add {worst} to the corpus",
                f"Trained on all {len(mixed)} languages, the tokenizer needs "
                f"{mixed[worst]:,} tokens for {worst}: {_relative(mixed)[worst]:.1f} "
                "times as many as for English.",
                right=True,
            ),
            Option("Learn more merges from English", f"English holds no {worst} letters to merge."),
            Option("Change the tie rule", "It only chooses among pairs that are in the corpus."),
        ),
    )


def _language_chart(_: Choices) -> Iterator[Part]:
    from bpe.analysis import plotting

    titles = ("Trained on English only", f"Trained on all {len(LANGUAGES)} languages")
    costs, worst = dict(zip(titles, language_costs(), strict=True)), _dearest()
    bars = {title: list(_relative(own).values()) for title, own in costs.items()}
    chart = plotting.bars(list(LANGUAGES), bars, "tokens ÷ tokens in English", ".1f", row=42)
    yield Chart(chart, "Tokens by language")
    rows = [[title, f"{own['English']:,}", f"{own[worst]:,}"] for title, own in costs.items()]
    yield Table("Tokens", ["Tokenizer", "Tokens in English", f"Tokens in {worst}"], rows)
    better = hindi_ceiling()
    splits = {
        "GPT-2's split": (better.chunks_now, better.now),
        better.title: (better.chunks_lifted, better.lifted),
    }
    rows = [
        [title, f"{len(chunks)}: {' | '.join(label(c.strip()) for c in chunks)}", f"{most:.1f}"]
        for title, (chunks, most) in splits.items()
    ]
    columns = ["Split", f"Chunks in {label(better.word)}", "Most bytes a token, in Hindi"]
    yield Table("When the split is the limit", columns, rows)
    yield Say(CREDIT, "note")
    yield further("compare", compare={"tab": "languages"})


PARITY = Chapter("Who pays more?", _languages, _language_chart)
