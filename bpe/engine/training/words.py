"""The word-level tokenizer: the baseline that byte-pair encoding improves on."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import SupportsIndex

from bpe import limits
from bpe.engine.models.alphabet import DROPPED, UNKNOWN_TOKEN, Alphabet, Letter
from bpe.engine.models.model import Words
from bpe.engine.pipeline.decoders import Join
from bpe.engine.pipeline.normalisers import Lowercase
from bpe.engine.pipeline.pretokenizer import PreTokenizer, SplitStep
from bpe.engine.pipeline.specials import Ends, Special, numbered, special_names
from bpe.engine.pipeline.splits import Split
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training.corpus import ChunkCounts
from bpe.errors import BPEError, quoted, valid_text, whole_number


@dataclass(frozen=True)
class WordSettings:
    """`bpe.train_words` describes the fields."""

    vocab_size: int | None = None
    min_count: int = 1
    lowercase: bool = False
    delimiter: str | None = None
    unknown: str | None = UNKNOWN_TOKEN
    start: str | None = None
    end: str | None = "<eos>"

    def __post_init__(self) -> None:
        whole_number(self.min_count, "The minimum count", 1)
        if self.delimiter is not None and not valid_text(self.delimiter):
            raise BPEError("The delimiter is empty. Give one, or leave it out to split at spaces.")
        for name in (self.delimiter, self.unknown, self.start, self.end):
            if name is not None and valid_text(name) != name:
                raise BPEError(f"{quoted(name)} is not valid Unicode text. Type it again.")
        least = max(len(self.reserved), 1)
        if self.vocab_size is not None:
            whole_number(self.vocab_size, "The vocabulary size, special tokens included,", least)

    @property
    def reserved(self) -> tuple[str, ...]:
        """The unknown, start and end tokens, as far as there are any."""
        names = (self.unknown, self.start, self.end)
        return special_names(name for name in names if name is not None)

    @property
    def split(self) -> Split:
        """What separates the words."""
        return Split("delimiter", self.delimiter) if self.delimiter else Split("whitespace")

    @cached_property
    def pretokenizer(self) -> PreTokenizer:
        """The stages that cut the corpus into words."""
        return PreTokenizer((self.split,), numbered(self.reserved, 0))


class WordTokenizer(Tokenizer):
    """A tokenizer with one token for each word. It adds its start and end tokens by default."""

    adds_ends = True

    def decode(
        self, ids: Iterable[SupportsIndex], errors: str = "replace", *, strip_ends: bool = True
    ) -> str:
        """Join the words with the delimiter or a space, leaving out the start and end tokens."""
        return super().decode(self._shown(ids, strip_ends), errors)

    def decode_bytes(self, ids: Iterable[SupportsIndex], *, strip_ends: bool = True) -> bytes:
        """Do as `decode` does, in UTF-8."""
        return super().decode_bytes(self._shown(ids, strip_ends))

    def _shown(self, ids: Iterable[SupportsIndex], strip_ends: bool) -> list[int]:
        hidden = self.ends.around([]) if strip_ends else []
        return [id for id in self.checked_ids(ids) if id not in hidden]


def train_words(corpus: ChunkCounts, settings: WordSettings) -> WordTokenizer:
    """Keep the most frequent words; among equals, the first seen."""
    counts: Counter[str] = Counter()
    for word, count in corpus.chunks.items():
        counts[word.lower() if settings.lowercase else word] += count
    reserved = settings.reserved
    words = [w for w, n in counts.most_common() if n >= settings.min_count and w not in reserved]
    if settings.vocab_size is not None:
        del words[settings.vocab_size - len(reserved) :]
    if len("".join([*reserved, *words]).encode()) > limits.VOCABULARY_BYTES:
        raise BPEError(
            f"These words add up to more than {limits.megabytes(limits.VOCABULARY_BYTES)}. "
            "Set a vocabulary size or a minimum count."
        )
    return word_tokenizer([*reserved, *words], settings)


def word_tokenizer(entries: Sequence[str], settings: WordSettings) -> WordTokenizer:
    """Number the entries in order. Those that the settings name are the special tokens."""
    ids = {entry: id for id, entry in enumerate(entries)}
    reserved = {name: ids[name] for name in settings.reserved if name in ids}
    words: dict[Letter, int] = {word: id for word, id in ids.items() if word not in reserved}
    # Each word is lower-cased after the split, so that a delimiter can be a capital letter.
    splits: tuple[SplitStep, ...] = (settings.split,)
    if settings.lowercase:
        splits += (Lowercase(final_sigma=True),)

    def id_of(name: str | None) -> tuple[int, ...]:
        return (reserved[name],) if name is not None and name in reserved else ()

    return WordTokenizer(
        vocabulary={id: entry.encode() for entry, id in ids.items()},
        specials=tuple(Special(name, id) for name, id in reserved.items()),
        normalisers=(),
        splits=splits,
        model=Words(Alphabet("words", words, reserved.get(settings.unknown or "", DROPPED))),
        ends=Ends(id_of(settings.start), id_of(settings.end)),
        decoders=(Join(settings.delimiter or " "),),
    )
