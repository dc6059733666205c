"""Functions that pages pass to `runner.run`. They are here so that a worker needs no Streamlit."""

from collections import Counter
from datetime import date
from typing import NamedTuple

from bpe import limits
from bpe.chat.request import read_request
from bpe.chat.template import ChatTemplate
from bpe.chat.tracing import Traced, trace
from bpe.display.run import Corpus, as_corpus
from bpe.engine.pipeline.splits import Split, as_split
from bpe.engine.tokenizer import Explanation, Tokenizer
from bpe.engine.training import corpus, words
from bpe.engine.work import effort, size_of
from bpe.errors import BPEError, quoted
from bpe.formats import registry, sizing
from bpe.formats.tokenizers.reading import COMPANIONS

Files = tuple[tuple[str, bytes], ...]  # each file's name and content


@effort(source=1)
def train_words(source: Corpus, settings: words.WordSettings) -> Tokenizer:
    """Make a word-level tokenizer."""
    return words.train_words(
        corpus.count(as_corpus(source), settings.pretokenizer, limits.APP), settings
    )


class Upload(NamedTuple):
    """An uploaded tokenizer, and what its reader had to warn of."""

    tokenizer: Tokenizer
    notes: list[str]


@effort(files=0.1)
def read_files(files: Files, split: Split | str) -> Upload:
    """Read an uploaded tokenizer. `split` is for files that hold none, and may be empty."""
    check_files(files)
    sizing.check(dict(files))
    source = registry.uploaded(dict(files))
    upload = Upload(*registry.read_with_notes(source, as_split(split) if split else None))
    if len(upload.tokenizer) > limits.APP_TOKENS:
        raise sizing.too_many(files[0][0])
    return upload


def check_files(files: Files) -> None:
    """Refuse files that cannot be one tokenizer, whatever they hold."""
    if len(files) > 2 + len(COMPANIONS):
        raise BPEError(
            f"These are {len(files)} files. Upload one tokenizer at a time: "
            "one file or two that belong together, with any files of settings."
        )
    for name, times in Counter(name for name, _ in files).items():
        if times > 1:
            raise BPEError(f"Two files are called {quoted(name)}. Upload one at a time.")


@effort(held=0.1, new=0.1)
def adds_to(held: Files, new: Files) -> bool:
    """Tell whether new files belong with those that are held, and are not another tokenizer.

    One with the name of a held file takes its place, unless the new files are complete without it.
    """
    if dict(held).keys() & dict(new).keys() and _is_readable(new):
        return False
    return _is_readable(joined(held, new))


def joined(held: Files, new: Files) -> Files:
    """Put new files with those that are held. A chat template takes the place of the last one."""
    if any(name.lower().endswith(".jinja") for name, _ in new):
        held = tuple(file for file in held if not file[0].lower().endswith(".jinja"))
    return tuple((dict(held) | dict(new)).items())


def _is_readable(files: Files) -> bool:
    try:
        read_files(files, "gpt2")
    except BPEError:
        return False
    return True


@effort(text=1)
def explain(
    tokenizer: Tokenizer, text: str, specials: bool, add_ends: bool, replay: bool
) -> Explanation:
    """Encode a text, and record how. With `replay`, every merge is recorded too."""
    explanation = tokenizer.record_encoding(text, specials, add_ends, replay)
    explanation.ids  # noqa: B018 (worked out here, in case this is a worker)
    return explanation


@effort(text=5)
def explain_dropout(
    tokenizer: Tokenizer, text: str, specials: bool, add_ends: bool, probability: float, seed: int
) -> Explanation:
    """Encode a text with BPE-dropout, and record every step."""
    return tokenizer.record_encoding(text, specials, add_ends, True, probability, seed)


@effort(request=0.1)
def lay_out(template: ChatTemplate, request: str, today: date) -> Traced:
    """Run a chat template on some JSON. `today` is for the cache, as some write the date."""
    traced = trace(template, read_request(request, "the conversation"))
    if size_of(traced.passages) > limits.TYPED_TEXT:
        raise BPEError(
            f"This conversation's text is over {limits.megabytes(limits.TYPED_TEXT)}, the limit "
            "here. Shorten it, or use the command `bpe-lab encode --chat`."
        )
    return traced
