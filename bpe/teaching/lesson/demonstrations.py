"""The small runs behind the lesson's first part. They need nothing downloaded."""

from dataclasses import replace
from functools import cache, lru_cache

import pandas as pd

from bpe import limits
from bpe.analysis import held_out, parity
from bpe.analysis.report import Report
from bpe.display.encoded import Encoded
from bpe.display.labels import label
from bpe.display.run import AnyRun, Corpus, Run, make_run
from bpe.engine.pipeline.splits import as_split
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training import corpus, words
from bpe.engine.training.algorithms import TITLES, Algorithm
from bpe.engine.training.settings import Settings
from bpe.engine.work import Progress, silent
from bpe.errors import BPEError
from bpe.teaching.lesson.chapter import cut
from bpe.teaching.texts import corpora
from bpe.teaching.texts.examples import EXAMPLES, PROSE, RIVALS
from bpe.teaching.texts.languages import PASSAGES

SPECIAL = "<|endoftext|>"
STORIES = SPECIAL.join(["the cat sat on the mat.", "the cat ate the rat.", "the rat sat.", ""])
LANGUAGES = ("English", "Spanish", "Turkish", "Russian", "Arabic", "Hindi", "Tamil", "Chinese")
ENGLISH_ONLY, MIXED = "English only", f"All {len(LANGUAGES)} languages"
HELD_OUT_PERCENT = 20
HUG_EXAMPLES: dict[Algorithm, str] = {
    "bpe": "hugging-face",
    "wordpiece": "hugging-face-wordpiece",
    "unigram": "hugging-face-unigram",
}

_MANUAL_CHARACTERS = 40_000
_MIX_MERGES = 1_000


def source_of(example: str) -> Corpus:
    """Return an example's corpus, in the form that a run takes."""
    given = EXAMPLES[example].corpus
    return given if isinstance(given, str) else tuple(given.items())


@lru_cache(maxsize=32)
def example_run(example: str, ties: str | None = None) -> Run:
    """Train on an example, with its own tie rule unless another is given."""
    settings = EXAMPLES[example].settings
    assert isinstance(settings, Settings)
    return make_run(source_of(example), replace(settings, ties=ties or settings.ties))


@lru_cache(maxsize=32)
def stories_run(split: str, special: bool) -> Run:
    """Train on three tiny stories, with or without declaring the token between them special."""
    settings = Settings(
        min_count=2, merges=40, split=as_split(split), specials=(SPECIAL,) if special else ()
    )
    return make_run(STORIES, settings)


@cache
def three_ways() -> dict[str, Tokenizer]:
    """Train a word, a character and a BPE tokenizer on the same short story."""
    by_word = words.WordSettings(end=None)
    letters = Settings(merges=0, split=as_split("none"), alphabet="characters")
    return {
        "Words": words.train_words(corpus.count(PROSE, by_word.pretokenizer, limits.APP), by_word),
        "Characters": make_run(PROSE, letters).tokenizer,
        "BPE": example_run("prose").tokenizer,
    }


@cache
def rival_runs() -> dict[Algorithm, AnyRun]:
    """Train each algorithm on hug, pug and pun, by its own rule and with no pick by hand."""
    source = source_of(HUG_EXAMPLES["bpe"])
    by_score = RIVALS[HUG_EXAMPLES["wordpiece"]].settings
    by_loss = RIVALS[HUG_EXAMPLES["unigram"]].settings
    assert isinstance(by_score, Settings)
    return {
        "bpe": example_run(HUG_EXAMPLES["bpe"]),
        "wordpiece": make_run(source, replace(by_score, picks=())),
        "unigram": make_run(source, by_loss),
    }


def rival_cuts(text: str) -> pd.DataFrame:
    """Tabulate how each algorithm's finished tokenizer cuts each word of a text."""
    typed = list(dict.fromkeys(text.split()))
    cuts = {
        TITLES[name]: [cut(run.tokenizer, word) for word in typed]
        for name, run in rival_runs().items()
    }
    return pd.DataFrame({"word": list(map(label, typed)), **cuts})


def bytes_only() -> Tokenizer:
    """Return a tokenizer that has the 256 bytes and no merges."""
    return example_run("prose").trace.tokenizer(0)


def check_length(typed: str) -> None:
    """Refuse a text that is too long for a chapter."""
    if len(typed) > limits.LESSON_TEXT:
        raise BPEError(
            f"This chapter takes up to {limits.LESSON_TEXT:,} characters, and this text has "
            f"{len(typed):,}. Shorten it, or use the Encode page."
        )


def encoded(tokenizer: Tokenizer, text: str) -> Encoded:
    """Encode a text for drawing."""
    return Encoded(tokenizer, tokenizer.explain(text))


def vocabulary_curve(*, progress: Progress = silent) -> held_out.Curve:
    """Train on some English until no pair is left, and test on the pages that follow."""
    try:
        text = corpora.english()[:_MANUAL_CHARACTERS]
    except BPEError:  # a Python without its manual
        text = PROSE
    return held_out.of_share(text, Settings(), HELD_OUT_PERCENT, limits.APP, progress=progress)


def language_costs(*, progress: Progress = silent) -> Report:
    """Count a passage's tokens in each language, after training on English and on all."""
    passages = tuple((name, PASSAGES[name]) for name in LANGUAGES)
    figures = parity.train_on_mix(passages, LANGUAGES, _MIX_MERGES, limits.APP, progress=progress)
    names = dict(zip(figures.table["tokenizer"].unique(), (ENGLISH_ONLY, MIXED), strict=True))
    return replace(
        figures, table=figures.table.assign(tokenizer=figures.table["tokenizer"].map(names))
    )
