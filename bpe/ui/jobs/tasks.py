"""Functions that pages pass to `runner.run`. They are here so that a worker needs no Streamlit."""

import re
from collections import Counter
from contextlib import suppress
from datetime import date

from bpe import limits
from bpe.chat.attribution import Attributed, attribute
from bpe.chat.request import read_request
from bpe.chat.template import ChatTemplate
from bpe.engine.pipeline.splits import Split, as_split
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training import corpus, words
from bpe.engine.training.corpus import Corpus
from bpe.engine.work import effort, size_of
from bpe.errors import BPEError, quoted
from bpe.formats import registry
from bpe.formats.notes import Noted, noted
from bpe.ui.workspace.fields import Uploads

_COPY_NUMBER = re.compile(r" ?\(\d+\)(?=\.)")  # a browser saves a second a.json as a (1).json


@effort(source=1)
def train_words(source: Corpus, settings: words.WordSettings) -> Tokenizer:
    """Make a word-level tokenizer."""
    return words.train_words(corpus.count(source, settings.pretokenizer, limits.APP), settings)


@effort(files=0.1)
def read_upload(files: Uploads, split: Split | None) -> Noted[Tokenizer] | None:
    """Read an uploaded tokenizer, with its reader's notes. Give None if it needs a split first."""
    for name, times in Counter(file.name for file in files).items():
        if times > 1:
            raise BPEError(f"Two files are called {quoted(name)}. Upload one model's at a time.")
    with suppress(registry.SplitNeededError):
        return noted(registry.read_uploads, {file.name: file.data for file in files}, split)
    return None


@effort(files=0.02)
def takes_split(files: Uploads) -> bool:
    """Tell whether an upload is in a format that holds no split."""
    return registry.takes_split({file.name: file.data for file in files})


@effort(held=0.2, new=0.2)
def sort_uploads(held: Uploads, new: Uploads) -> tuple[list[Uploads], bool]:
    """Sort new files into tokenizers, by trying to read them. Also tell whether they join `held`.

    They join it if one side is only settings, or if they are two halves, such as merges.txt and
    vocab.json. A newer copy of a file of settings then takes the older one's place.
    """
    is_whole = _is_readable(new)
    if new[1:] and not is_whole and all(_is_readable((file,)) for file in new):
        return [(file,) for file in new], False
    newer = {_COPY_NUMBER.sub("", file.name) for file in new if not main_files((file,))}
    both = (*(file for file in held if _COPY_NUMBER.sub("", file.name) not in newer), *new)
    joins = not (main_files(held) and main_files(new))
    if not joins and (not _is_readable(held) or (takes_split(held) and not is_whole)):
        joins = _is_readable(both)
    return [both if joins else new], joins


def main_files(files: Uploads) -> list[str]:
    """Name the files that hold a vocabulary, and not just settings or a chat template."""
    return [file.name for file in files if not registry.is_companion(file.name, file.data)]


def _is_readable(files: Uploads) -> bool:
    with suppress(BPEError):
        return bool(read_upload(files, as_split("gpt2")))
    return False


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
