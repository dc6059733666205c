"""The two chapters of the first part that have charts: vocabulary size, and languages.

Their exhibits have no inputs, so the static site only records them. It does import this module,
under Pyodide, so whatever needs pandas or Plotly is imported where it is used.
"""

from functools import cache
from typing import TYPE_CHECKING

from bpe.analysis import ceiling
from bpe.display.labels import label
from bpe.display.sentences import counted, percent
from bpe.engine.training.settings import Settings
from bpe.engine.training.trace import Trace
from bpe.errors import BPEError
from bpe.teaching.exhibits import Chart, Say, Table
from bpe.teaching.lesson import sources
from bpe.teaching.lesson.chapter import Chapter, Choices, Prose, further
from bpe.teaching.texts import corpora
from bpe.teaching.texts.examples import PROSE
from bpe.teaching.texts.languages import CREDIT, PASSAGES

if TYPE_CHECKING:
    from bpe.analysis.held_out import HeldOut
    from bpe.analysis.report import Report

_MANUAL_CHARACTERS = 40_000
_HELD_OUT_PERCENT = 20
_LANGUAGES = ("English", "Spanish", "Turkish", "Russian", "Arabic", "Hindi", "Tamil", "Chinese")
_MIX_MERGES = 1_000


@cache
def _tested_run() -> "tuple[Trace, HeldOut, Report]":
    """Train on some English until no pair is left, and test on a share that was held out."""
    from bpe.analysis import curve, held_out

    try:
        text = corpora.english()[:_MANUAL_CHARACTERS]
    except BPEError:  # a Python without its manual
        text = PROSE
    trace, held = held_out.of_share(text, Settings(), _HELD_OUT_PERCENT)
    return trace, held, curve.ratios(trace, held)


def size(_: Choices) -> Chapter:
    """Show how the training text and a held-out one shrink as the vocabulary grows."""
    trace, held, report = _tested_run()
    texts = {"Training": (trace.corpus_bytes, trace.log.lengths)}
    texts["Held-out"] = held.size, held.tokens.tolist()
    half, last = len(trace.steps) // 2, len(trace.steps)
    saved = held.tokens[0] - held.tokens
    own_ratio, held_ratio = (f"{size / tokens[-1]:.2f}" for size, tokens in texts.values())
    rows, length = sources.GPT2_ROWS, sources.GPT2_ROW_LENGTH
    yield Prose(
        paragraphs=[
            "Each merge adds a token to the vocabulary and shortens the text. We measure that by "
            "the compression ratio: UTF-8 bytes ÷ tokens. Shorter texts are cheaper to read, but "
            "each token needs a row in the embedding table. The smallest GPT-2 has "
            f"{rows:,} rows of {length} numbers, {rows * length:,} in all.",
            f"We trained on {trace.corpus_bytes:,} bytes of English until no pair was left, which "
            f"took {last:,} merges. We held out {held.size:,} more bytes as a test. The ratio "
            f"reaches {own_ratio} on the training text, but only {held_ratio} on the test. "
            "Late merges spell out rare words that may never come again.",
        ],
        task="Point at the curves to read them. See where they part.",
        question="On the held-out text, how much of the saving comes from the last "
        f"{last - half:,} merges, the second half?",
        right=(
            percent(1 - saved[half] / saved[-1]),
            f"The first {half:,} merges save {saved[half]:,} tokens, and the rest only "
            f"{saved[-1] - saved[half]:,}. A larger vocabulary needs a larger corpus.",
        ),
        wrong={
            percent(1 - half / last): "Merges are not equal: the most frequent pairs go first.",
            percent(saved[half] / saved[-1]): "That is the share of the first half.",
        },
        sources=[sources.GPT2_CONFIGURATION],
    )
    yield Chart(report.chart, "Compression ratio against merges")
    steps = (0, half, last)
    columns = ["Text", "Bytes", *(f"Tokens after {step:,} merges" for step in steps), "Last ratio"]
    lengths = [
        [name, f"{size:,}", *(f"{tokens[step]:,}" for step in steps), f"{size / tokens[-1]:.2f}"]
        for name, (size, tokens) in texts.items()
    ]
    yield Table("Each text's length", columns, lengths)
    yield further("compression")


@cache
def _language_costs() -> "Report":
    """Count a passage's tokens in each language, after training on English alone and on all."""
    from bpe.analysis import parity

    passages = tuple((name, PASSAGES[name]) for name in _LANGUAGES)
    return parity.train_on_mix(passages, _LANGUAGES, _MIX_MERGES)


def languages(_: Choices) -> Chapter:
    """Show which languages take more tokens, and what closes the gap."""
    report = _language_costs()
    by_tokenizer = report.table.set_index("language").groupby("tokenizer", sort=False)
    alone, mixed = (one for _, one in by_tokenizer)
    worst = str(alone.tokens.idxmax())
    better = ceiling.better_split(PASSAGES["Hindi"], Settings().pretokenizer)
    assert better is not None
    yield Prose(
        paragraphs=[
            "Models are priced by the token, and can read only so many at once. So a language that "
            "takes more tokens costs more, and fits less.",
            f"Here is one passage in {len(alone)} languages. A tokenizer trained only on English "
            f"needs {alone.tokens['English']:,} tokens for its last lines in English, and "
            f"{alone.tokens[worst]:,} in {worst}: {alone.relative[worst]:.1f} times as many. "
            f"It has no merges for {worst}, and each letter takes several bytes.",
            "The split can be the limit too, since no number of merges gets past one token for "
            "each chunk. GPT-2's split cuts Hindi at every vowel sign, and so does GPT-4's: "
            f"{label(better.word)} is {counted(len(better.chunks_now), 'chunk')}, and a token can "
            f"never average more than {better.now:.1f} bytes of this passage. Under {better.title} "
            f"the word is {counted(len(better.chunks_lifted), 'chunk')}, and the ceiling is "
            f"{better.lifted:.1f}. Both tokenizers in the chart use that split.",
        ],
        task="Compare the two bars of each language.",
        question=f"Which change does most to close the gap for {worst}?",
        right=(
            f"Add {worst} to the corpus",
            f"Trained on all {len(mixed)} languages, the tokenizer needs {mixed.tokens[worst]:,} "
            f"tokens for {worst}: {mixed.relative[worst]:.1f} times as many as for English.",
        ),
        wrong={
            "Learn more merges from English": f"English holds no {worst} letters to merge.",
            "Change the tie rule": "It only chooses among pairs that are in the corpus.",
        },
    )
    costs = {"Trained on English only": alone, f"Trained on all {len(mixed)} languages": mixed}
    yield Chart(report.chart, "Tokens by language")
    rows = [
        [title, f"{own.tokens['English']:,}", f"{own.tokens[worst]:,}"]
        for title, own in costs.items()
    ]
    yield Table("Tokens", ["Tokenizer", "Tokens in English", f"Tokens in {worst}"], rows)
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
