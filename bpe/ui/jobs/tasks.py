"""Functions that pages pass to `runner.run`. They are here so that a worker needs no Streamlit."""

import re
from collections import Counter
from datetime import date

from bpe import limits
from bpe.chat.attribution import Attributed, attribute
from bpe.chat.request import read_request
from bpe.chat.template import ChatTemplate
from bpe.display.run import Corpus, as_corpus
from bpe.engine.pipeline.splits import Split, as_split
from bpe.engine.tokenizer import Explanation, Tokenizer
from bpe.engine.training import corpus, words
from bpe.engine.work import effort, size_of
from bpe.errors import BPEError, quoted
from bpe.formats import registry
from bpe.formats.notes import Noted, noted

Files = tuple[tuple[str, bytes], ...]  # each file's name and content
_COPY_NUMBER = re.compile(r" ?\(\d+\)(?=\.)")  # a browser saves a second a.json as a (1).json


@effort(source=1)
def train_words(source: Corpus, settings: words.WordSettings) -> Tokenizer:
    """Make a word-level tokenizer."""
    return words.train_words(
        corpus.count(as_corpus(source), settings.pretokenizer, limits.APP), settings
    )


@effort(files=0.1)
def read_upload(files: Files, split: Split | None) -> Noted[Tokenizer] | None:
    """Read an uploaded tokenizer, with its reader's notes. Give None if it needs a split first."""
    try:
        return noted(registry.read_uploads, dict(files), split)
    except registry.SplitNeededError:
        return None


@effort(files=0.02)
def takes_split(files: Files) -> bool:
    """Tell whether an upload is in a format that holds no split."""
    return registry.takes_split(dict(files))


@effort(held=0.2, new=0.2)
def sort_uploads(held: Files, new: Files) -> tuple[list[Files], bool]:
    """Sort new files into tokenizers. Also tell whether they have joined the `held` one's files."""
    repeated = [name for name, times in Counter(name for name, _ in new).items() if times > 1]
    is_whole = not repeated and _is_readable(new)
    if len(new) > 1 and not is_whole and all(_is_readable((file,)) for file in new):
        return [(file,) for file in new], False
    if repeated:
        raise BPEError(f"Two files are called {quoted(repeated[0])}. Upload one model's at a time.")
    # A newer copy of a file of settings takes the older one's place.
    newer = {_COPY_NUMBER.sub("", file[0]) for file in new if registry.is_companion(*file)}
    together = (*(file for file in held if _COPY_NUMBER.sub("", file[0]) not in newer), *new)
    if not held or len(dict(together)) < len(together):
        joins = False
    elif not main_files(held) or not main_files(new):
        joins = True
    else:  # two halves, such as merges.txt and vocab.json
        is_half = not _is_readable(held) or (not is_whole and takes_split(held))
        joins = is_half and _is_readable(together)
    return [together if joins else new], joins


def main_files(files: Files) -> list[str]:
    """Name the files that hold a vocabulary, and not just settings or a chat template."""
    return [name for name, data in files if not registry.is_companion(name, data)]


def _is_readable(files: Files) -> bool:
    try:
        return bool(read_upload(files, as_split("gpt2")))
    except BPEError:
        return False


@effort(text=lambda given: 5 if given.get("dropout") else 1)
def explain(
    tokenizer: Tokenizer,
    text: str,
    specials: bool,
    add_ends: bool,
    replay: bool,
    dropout: float = 0.0,
    seed: int | None = None,
) -> Explanation:
    """Encode a text, and record how. With `replay` or `dropout`, every merge is recorded too."""
    explanation = tokenizer.record_encoding(text, specials, add_ends, replay, dropout, seed)
    explanation.ids  # noqa: B018 (worked out here, in case this is a worker)
    return explanation


@effort(request=0.1)
def lay_out(template: ChatTemplate, request: str, today: date) -> Attributed:
    """Run a chat template on some JSON. `today` is for the cache, as some write the date."""
    attributed = attribute(template, read_request(request, "the conversation"))
    if size_of(attributed.passages) > limits.TYPED_TEXT:
        raise BPEError(
            f"This conversation's text is over {limits.megabytes(limits.TYPED_TEXT)}, the limit "
            "here. Shorten it, or use the command `bpe-lab encode --chat`."
        )
    return attributed
