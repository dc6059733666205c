"""Calls in the shape that `jobs.run` wants. They live apart so that a worker needs no Streamlit."""

from bpe import limits
from bpe.display.run import Source, as_corpus
from bpe.engine import corpus, words
from bpe.engine.explanation import Explanation
from bpe.engine.splitting import as_split
from bpe.engine.tokenizer import Tokenizer
from bpe.errors import BPEError
from bpe.formats import registry
from bpe.formats.word_counts import read_word_counts


def read_counts(text: str) -> Source:
    return tuple(read_word_counts(text).items())


def train_words(source: Source, settings: words.WordSettings) -> Tokenizer:
    return words.train_words(corpus.count(as_corpus(source), settings.cutter, limits.APP), settings)


def read_files(files: tuple[tuple[str, bytes], ...], split: str) -> Tokenizer:
    for _, data in files:
        if b"{" not in data[:100]:  # all but JSON have a token a line, and can be refused unread
            _check_tokens(sum(bool(line.strip()) for line in data.splitlines()))
    tokenizer = registry.read_uploads(dict(files), as_split(split) if split else None)
    _check_tokens(len(tokenizer))
    return tokenizer


def _check_tokens(count: int) -> None:
    if count > limits.APP_TOKENS:
        raise BPEError(
            f"This vocabulary has over {limits.APP_TOKENS:,} tokens, the limit in the app. "
            "The command `bpe-lab encode` can use it."
        )


def explain(tokenizer: Tokenizer, text: str, specials: bool, replay: bool) -> Explanation:
    explanation = tokenizer.record(text, specials, replay)
    explanation.ids  # noqa: B018 (worked out here, in case this is a worker)
    return explanation
