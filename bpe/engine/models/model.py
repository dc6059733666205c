"""What every model does, and the events in which it explains itself."""

from abc import ABC, abstractmethod
from array import array
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple

from bpe.engine.models.alphabet import DROPPED, Alphabet
from bpe.engine.models.merging import Join, RankedPair
from bpe.engine.pipeline.text import Layout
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


class Recorder:
    """An encoding under way: the record of a text's distinct chunks, and the events so far."""

    def __init__(self, layout: Layout, alphabet: Alphabet, tokens: Mapping[int, bytes]) -> None:
        self.counts, others = layout.counts()
        self.tokens = tokens
        self.events: list[Event] = []
        self._made: list[int] = []
        symbols, starts = end_to_end(map(alphabet.symbols, self.counts))
        self.symbols, self._gaps = array("i", symbols), array("i", [NEVER]) * len(symbols)
        self._drops_any = DROPPED in symbols
        chunks = tuple(self.counts)
        self.record = Record(alphabet, chunks, starts, self.symbols, self._gaps, self._made)
        lengths = (times * len(self.kept(places)) for _, times, places in self.chunks())
        self.first_length = self.length = others + sum(lengths)  # of the text, in tokens

    def chunks(self) -> Iterator[tuple[str, int, range]]:
        """Yield each distinct chunk, how often it occurs, and the places of its symbols."""
        places = (range(start, end - 1) for start, end in pairwise(self.record.starts))
        return zip(self.counts, self.counts.values(), places, strict=True)

    def kept(self, places: range) -> Sequence[int]:
        """Leave out the places whose symbols are dropped."""
        if not self._drops_any:
            return places
        return [place for place in places if self.symbols[place] != DROPPED]

    def close(self, first: int, last: int) -> None:
        """Record that the next event closes all the gaps between two symbols."""
        for place in range(first + 1, last + 1):
            self._gaps[place] = len(self.events) + 1

    def take(self, id: int, places: range, times: int) -> Event:
        """Make one token of some symbols, without merging. Return the event, to be added."""
        self.length -= times * (len(self.kept(places)) - 1)
        self.close(places[0], places[-1])
        if len(places) == 1:  # a single symbol has no gap to close
            self.symbols[places[0]] = id
        return Event(id, self.tokens[id], None, None, None, times, self.length, ())

    def merged(self, join: Join, times: int, candidates: Sequence[RankedPair]) -> Event:
        """Count a merge that is made so many times. Return the event, to be added."""
        self.length -= times
        made = join.id, self.tokens[join.id], join.rank, join.left, join.right
        return Event(*made, times, self.length, tuple(candidates))

    def add(self, event: Event) -> None:
        """Finish an event."""
        self.events.append(event)
        self._made.append(event.id)


class Alternative(NamedTuple):
    """Something that a model could have chosen: some tokens, and their score."""

    ids: tuple[int, ...]
    score: float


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
    def explain(self, recorder: Recorder, replay: bool) -> None:
        """Encode the recorder's chunks step by step. Without `replay`, only the outcome matters."""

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


class CuttingModel(Model):
    """A model that cuts a chunk into tokens, and merges nothing."""

    @abstractmethod
    def cut(self, chunk: str) -> list[Cut]:
        """Cut a chunk into tokens. Text that is left to be spelled in bytes has the id DROPPED."""

    def explain(self, recorder: Recorder, replay: bool) -> None:
        """Record one `Choice` for each token."""
        for chunk, times, places in recorder.chunks():
            for id, start, end in self.cut(chunk):
                size = len(self.alphabet.widths(chunk[start:end]))
                if id != DROPPED:
                    event = recorder.take(id, places[:size], times)
                    recorder.add(Choice(**vars(event), chunk=chunk, start=start, end=end))
                places = places[size:]


@dataclass(frozen=True)
class Words(Model):
    """Look each chunk up. One that is not listed becomes the unknown token, or is dropped."""

    family = "words"

    alphabet: Alphabet  # its symbols are whole words

    def encode(self, chunk: str) -> list[int]:
        id = self.alphabet.ids.get(chunk, self.alphabet.missing)
        return [] if id == DROPPED else [id]

    def explain(self, recorder: Recorder, replay: bool) -> None:
        """Record no event, since a word is one symbol already."""
