"""Unigram's settings, and what its training leaves behind."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import log
from operator import itemgetter
from typing import NamedTuple

from bpe.engine.models.alphabet import UNKNOWN_TOKEN
from bpe.engine.models.unigram import Unigram
from bpe.engine.pipeline.decoders import SPACE_MARK, SpaceMarks
from bpe.engine.pipeline.normalisers import Prepend, Replace
from bpe.engine.pipeline.pretokenizer import PreTokenizer, SplitStep
from bpe.engine.pipeline.specials import numbered
from bpe.engine.pipeline.splits import AT_WHITESPACE, Separator, Split
from bpe.engine.pipeline.text import text_of
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training.settings import TokenName
from bpe.engine.training.trace import FinishedRun, StopReason, checked_step
from bpe.engine.training.unigram.cutting import Cutter, Segmentation
from bpe.errors import BPEError, quoted, valid_text, whole_number

# As for T5 and XLNet: cut at whitespace, and start each word with ▁.
MARKED_WORDS = (
    AT_WHITESPACE,
    Replace(" ", SPACE_MARK),
    Prepend(SPACE_MARK, unless_present=True),
    Separator(SPACE_MARK, "MergedWithNext"),
)
_SCORE_DIGITS = 12  # `tokenizers` can misread the last place of a longer number, and so break a tie


@dataclass(frozen=True)
class UnigramSettings:
    """`bpe.train_unigram` describes the fields."""

    vocab_size: int | None = None
    pieces: tuple[str, ...] | None = None
    split: Split | None = None
    specials: tuple[str, ...] = ()
    picks: tuple[TokenName, ...] = ()

    def __post_init__(self) -> None:
        if self.vocab_size is not None:
            whole_number(self.vocab_size, "The vocabulary size", 1)

    @property
    def splits(self) -> tuple[SplitStep, ...]:
        """The stages that cut a text into words."""
        return MARKED_WORDS if self.split is None else (self.split,)

    @cached_property
    def pretokenizer(self) -> PreTokenizer:
        """Cuts the corpus. Its special tokens get their real ids once the pieces are counted."""
        return PreTokenizer(self.splits, numbered(self.reserved, 0))

    @property
    def reserved(self) -> tuple[str, ...]:
        """The tokens that follow the pieces: the specials, and last the unknown token."""
        return (*(name for name in self.specials if name != UNKNOWN_TOKEN), UNKNOWN_TOKEN)


def as_pieces(pieces: Iterable[str | bytes]) -> tuple[str, ...]:
    """Check a user's starting vocabulary, and drop repeats."""
    if isinstance(pieces, str | bytes) or not isinstance(pieces, Iterable):
        raise BPEError(f"Give the pieces as a list, such as ['hu', 'ug'], not {quoted(pieces)}.")
    texts = (text_of(piece) if isinstance(piece, bytes) else piece for piece in pieces)
    return tuple(dict.fromkeys(map(valid_text, texts)))


@dataclass(frozen=True)
class Removal:
    """One step of Unigram training."""

    removed: bytes
    id: int  # in the starting vocabulary
    cost: float  # the rise in the loss, if the other pieces kept their probabilities
    tied: int  # pieces that share the lowest cost; 1 means no tie
    loss: float  # after this step, with the probabilities worked out again
    recut: tuple[str, ...]  # the words that are cut differently after this step
    corpus_tokens: int  # the length of the corpus after this step
    picked: bool  # by hand


class Standing(NamedTuple):
    """How things stand between two steps."""

    loss: float
    corpus_tokens: int
    total: int  # of the counts of the pieces that are left
    extremes: tuple[tuple[int, float], ...]  # the cheapest and the dearest pieces, with their costs


@dataclass(frozen=True, eq=False, repr=False)
class UnigramLog:
    """The inside of a `UnigramTrace`. A piece's id is its place in the starting vocabulary."""

    settings: UnigramSettings
    words: Mapping[str, int]
    pieces: tuple[str, ...]
    counts: tuple[int, ...]  # of each piece in the corpus
    standings: tuple[Standing, ...]  # after 0, 1, 2, … steps
    cuts: Mapping[str, list[tuple[int, Segmentation]]]  # each word's cuts, and from which step
    users: tuple[tuple[str, ...], ...]  # for each step, the words that had its piece

    def cut(self, word: str, k: int) -> Segmentation:
        """Return a word's best cut after `k` steps."""
        history = self.cuts[word]
        return history[bisect_right(history, k, key=itemgetter(0)) - 1][1]

    def log_probability(self, word: str, k: int) -> float:
        """Return the natural logarithm of the probability of that cut."""
        return sum(log(self.counts[id] / self.standings[k].total) for id in self.cut(word, k))

    def corpus_tokens(self, k: int) -> int:
        """Count the corpus's tokens after `k` steps."""
        return self.standings[k].corpus_tokens

    def vocabulary_size(self, k: int) -> int:
        """Count the tokens of the vocabulary after `k` steps, the special ones too."""
        return len(self.pieces) - k + len(self.settings.reserved)


@dataclass(frozen=True, eq=False, repr=False)
class UnigramTrace(FinishedRun):
    """A finished Unigram run. Its public names are those that docs/api.md lists."""

    steps: tuple[Removal, ...] = field(repr=False)
    stop_reason: StopReason
    corpus_bytes: int
    log: UnigramLog = field(repr=False)

    def loss(self, k: int) -> float:
        """Return minus the natural logarithm of the corpus's probability after `k` removals."""
        return self.log.standings[checked_step(k, len(self.steps))].loss

    def costs(self, k: int) -> dict[bytes, float]:
        """Say how much removing each piece would raise the loss after `k` removals.

        The cheapest comes first. Single characters cannot be removed, and are not listed.
        """
        left = self._left(k)
        pieces = list(left)
        costs = Cutter(self.log.words, pieces, list(left.values())).costs()
        return {pieces[id].encode(): costs[id] for id in sorted(costs, key=costs.__getitem__)}

    def tokens(self, k: int) -> dict[str, list[bytes]]:
        """Return each distinct word's best cut after `k` removals."""
        log, k = self.log, checked_step(k, len(self.steps))
        return {word: [log.pieces[id].encode() for id in log.cut(word, k)] for word in log.words}

    def tokenizer(self, k: int | None = None) -> Tokenizer:
        """Return the tokenizer after `k` removals, or after all. Its ids leave no gaps."""
        left, settings = self._left(len(self.steps) if k is None else k), self.log.settings
        total = sum(left.values())
        scores = [round(log(count / total), _SCORE_DIGITS) for count in left.values()]
        names = [*left, *settings.reserved]
        scores += [0.0] * len(settings.reserved)
        ids = {name: id for id, name in enumerate(names)}
        return Tokenizer(
            vocabulary={id: name.encode() for name, id in ids.items()},
            specials=numbered(settings.reserved, len(left)),
            normalisers=(),
            splits=settings.splits,
            model=Unigram(ids, dict(enumerate(scores)), unknown_id=len(names) - 1),
            decoders=() if settings.split else (SpaceMarks(SPACE_MARK, drop_first=True),),
        )

    @property
    def text_size(self) -> int:
        """The length of the distinct words, for `work.estimate`."""
        return sum(map(len, self.log.words))

    def __repr__(self) -> str:
        lengths = self.log.corpus_tokens(0), self.log.corpus_tokens(len(self.steps))
        return self._summary("removal", [step.removed for step in self.steps], *lengths)

    def _left(self, k: int) -> dict[str, int]:
        """Return the pieces that are left after `k` removals, with their counts."""
        gone = {step.id for step in self.steps[: checked_step(k, len(self.steps))]}
        pieces = enumerate(zip(self.log.pieces, self.log.counts, strict=True))
        return {piece: count for id, (piece, count) in pieces if id not in gone}
