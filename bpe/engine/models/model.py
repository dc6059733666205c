"""What every model does, and the events in which it explains itself."""

from abc import ABC, abstractmethod
from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple

from bpe.engine.models.alphabet import DROPPED, Alphabet
from bpe.engine.models.merging import Join, RankedPair
from bpe.engine.record import NEVER, Pair, Record, end_to_end
from bpe.engine.work import PickledByFields

Family = Literal["BPE", "WordPiece", "Unigram", "words"]


@dataclass(frozen=True)
class Event:
    """One step of an encoding: a merge, wherever in the text it applies next, or a look-up."""

    id: int  # of the token made
    token: bytes
    rank: int | None  # None if this is no merge, and then the pair's ids are None too
    left_id: int | None
    right_id: int | None
    replaced: int  # places in the text
    text_tokens: int  # the length of the text after this event
    candidates: tuple[RankedPair, ...]  # the pairs that could merge, lowest rank first


@dataclass(frozen=True)
class Choice(Event):
    """A step in which WordPiece or Unigram takes one token from a chunk."""

    chunk: str
    start: int  # where the token lies in the chunk, in characters
    end: int


class Alternative(NamedTuple):
    """Something that a model could have chosen: some tokens, and their score."""

    ids: tuple[int, ...]
    score: float


class Steps(NamedTuple):
    """How a model encoded the distinct chunks of a text."""

    events: list[Event]
    record: Record
    first_length: int  # of the text in tokens, before any event


class Cut(NamedTuple):
    """One token of a chunk, with the characters that it covers."""

    id: int
    start: int
    end: int


@dataclass(frozen=True)
class Model(PickledByFields, ABC):
    """A rule that turns a chunk into token ids."""

    family: ClassVar[Family]

    if TYPE_CHECKING:  # some models keep it in a field, and others work it out

        @property
        def alphabet(self) -> Alphabet:
            """The alphabet in which a chunk is spelled before the first step."""

    @abstractmethod
    def encode(self, chunk: str) -> list[int]:
        """Return the ids of a chunk's tokens."""

    def encode_many(self, chunks: Sequence[str]) -> list[list[int]]:
        """Encode each of a text's distinct chunks. A model may know a quicker way than this."""
        return list(map(self.encode, chunks))

    @abstractmethod
    def explain(
        self, chunks: Mapping[str, int], others: int, tokens: Mapping[int, bytes], replay: bool
    ) -> Steps:
        """Encode chunks step by step.

        Args:
            chunks: A text's distinct chunks, and how often each occurs.
            others: How many tokens the text has besides, such as special tokens.
            tokens: The vocabulary.
            replay: Whether the steps will be shown. If not, only their outcome matters.
        """

    # Each of the questions below applies to some models. The others give an empty answer.

    def joins(self, chunk: str) -> list[Join]:
        """List the merges that lead to a chunk's tokens."""
        return []

    def parents(self, id: int) -> Pair | None:
        """Return the two tokens whose merge makes this one."""
        return None

    def rank(self, pair: Pair) -> int | None:
        """Return the rank of the merge that joins two tokens."""
        return None

    @property
    def first_rank(self) -> int:
        """The rank of the first merge."""
        return 0

    @property
    def word_ends(self) -> frozenset[int]:
        """The tokens that finish with the end-of-word marker."""
        return frozenset()

    def score(self, id: int) -> float | None:
        """Return a token's score, the logarithm of its probability."""
        return None

    def segmentations(self, text: str, most: int) -> list[Alternative]:
        """List the best ways to cut some normalised text, best first."""
        return []

    def stuck_at(self, word: str) -> int | None:
        """Find where in a word there is no token to go on with."""
        return None

    def alternatives(self, choice: Choice, most: int) -> list[Alternative]:
        """List what the model weighed in one of its choices, best first."""
        return []

    def chunk_pattern(self, tokens: Mapping[int, bytes]) -> str | None:
        """Return a pattern for runs of text that no token crosses, if the model knows one."""
        return None


def explain_cuts(
    cut: Callable[[str], Iterable[Cut]],
    alphabet: Alphabet,
    chunks: Mapping[str, int],
    others: int,
    tokens: Mapping[int, bytes],
) -> Steps:
    """Explain a model that cuts each chunk into tokens, with one `Choice` for each token."""
    symbols, starts = end_to_end(map(alphabet.symbols, chunks))
    gaps = array("i", [NEVER]) * len(symbols)
    sizes = (end - start - 1 for start, end in pairwise(starts))
    length = first_length = others + sum(n * w for n, w in zip(sizes, chunks.values(), strict=True))
    events: list[Event] = []
    for place, (chunk, times) in zip(starts, chunks.items(), strict=False):
        for id, start, end in cut(chunk):
            size = len(alphabet.widths(chunk[start:end]))
            if id >= 0:
                gaps[place + 1 : place + size] = array("i", [len(events) + 1]) * (size - 1)
                if size == 1:  # a single symbol has no gap to close
                    symbols[place] = id
                length -= times * (size - 1)
                events.append(
                    Choice(id, tokens[id], None, None, None, times, length, (), chunk, start, end)
                )
            place += size
    made = [event.id for event in events]
    record = Record(alphabet, tuple(chunks), starts, array("i", symbols), gaps, made)
    return Steps(events, record, first_length)


@dataclass(frozen=True)
class Words(Model):
    """Look each chunk up. One that is not listed becomes the unknown token, or is dropped."""

    family = "words"

    alphabet: Alphabet  # its symbols are whole words

    def encode(self, chunk: str) -> list[int]:
        id = self.alphabet.ids.get(chunk, self.alphabet.missing)
        return [] if id == DROPPED else [id]

    def explain(
        self, chunks: Mapping[str, int], others: int, tokens: Mapping[int, bytes], replay: bool
    ) -> Steps:
        symbols, starts = end_to_end(map(self.alphabet.symbols, chunks))
        gaps = array("i", [NEVER]) * len(symbols)
        record = Record(self.alphabet, tuple(chunks), starts, array("i", symbols), gaps, ())
        length = sum(times * len(self.encode(chunk)) for chunk, times in chunks.items())
        return Steps([], record, others + length)
