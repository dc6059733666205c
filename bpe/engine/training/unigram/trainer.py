"""Unigram training: its settings, its trace, and the steps of `reference.py`, each recorded.

`cutting.py` saves cutting every word again at every step.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import log
from operator import itemgetter
from typing import Any, NamedTuple, Self

from bpe import limits
from bpe.engine.models.unigram import Unigram
from bpe.engine.pipeline.decoders import SPACE_MARK, SpaceMarks
from bpe.engine.pipeline.normalisers import Prepend, Replace
from bpe.engine.pipeline.pretokenizer import PreTokenizer, SplitStep
from bpe.engine.pipeline.specials import numbered
from bpe.engine.pipeline.splits import AT_WHITESPACE, Separator, Split
from bpe.engine.pipeline.text import text_of
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training.corpus import ChunkCounts
from bpe.engine.training.settings import AnySettings, ids_named
from bpe.engine.training.trace import AnyLog, AnyTrace, Cell, Row, StopReason
from bpe.engine.training.unigram.cutting import Cutter, Segmentation
from bpe.engine.training.unigram.reference import starting_pieces
from bpe.engine.work import Progress
from bpe.errors import BPEError, listed, quoted, valid_text

# As for T5 and XLNet: cut at whitespace, and start each word with ▁.
MARKED_WORDS = (
    AT_WHITESPACE,
    Replace(" ", SPACE_MARK),
    Prepend(SPACE_MARK, unless_present=True),
    Separator(SPACE_MARK, "MergedWithNext"),
)
# Pricing a word's pieces takes the square of its length, so a long one is taken in parts.
_LONG_WORDS = Separator(rf"[\s\S]{{1,{limits.UNIGRAM_WORD}}}")
_SCORE_DIGITS = 12  # `tokenizers` can misread the last place of a longer number, and so break a tie


@dataclass(frozen=True)
class UnigramSettings(AnySettings):
    """`bpe.train_unigram` describes the fields."""

    algorithm = "unigram"

    pieces: tuple[str, ...] | None = None
    split: Split | None = None
    cuts_long_words: bool = False  # the trainer sets this, if the corpus has any

    @classmethod
    def of(cls, is_table: bool, **options: Any) -> Self:
        if is_table and options.get("split") is None:
            options["split"] = "whitespace"
        if (pieces := options.get("pieces")) is not None:
            given = listed(pieces, "the pieces", ["hu", "ug"])
            texts = (text_of(piece) if isinstance(piece, bytes) else piece for piece in given)
            options["pieces"] = tuple(dict.fromkeys(map(valid_text, texts)))
        options["picks"] = listed(options.get("picks", ()), "the picks", ["hug"])
        return super().of(is_table, **options)

    @property
    def splits(self) -> tuple[SplitStep, ...]:
        """The stages that cut a text into words."""
        splits = MARKED_WORDS if self.split is None else (self.split,)
        return (*splits, _LONG_WORDS) if self.cuts_long_words else splits

    @cached_property
    def pretokenizer(self) -> PreTokenizer:
        return PreTokenizer(self.splits, numbered(self.reserved, 0))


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
class UnigramLog(AnyLog):
    """The inside of a `UnigramTrace`. A piece's id is its place in the starting vocabulary."""

    settings: UnigramSettings
    words: Mapping[str, int]
    pieces: tuple[str, ...]
    counts: tuple[int, ...]  # of each piece in the corpus
    standings: tuple[Standing, ...]  # after 0, 1, 2, … steps
    cuts: Mapping[str, list[tuple[int, Segmentation]]]  # each word's cuts, and from which step
    detours: tuple[dict[str, Segmentation], ...]  # each step's words, cut without its piece

    @property
    def chunk_counts(self) -> Mapping[str, int]:
        return self.words

    def cut(self, word: str, k: int) -> Segmentation:
        """Return a word's best cut after `k` steps."""
        history = self.cuts[word]
        return history[bisect_right(history, k, key=itemgetter(0)) - 1][1]

    def log_probability(self, cut: Segmentation, k: int) -> float:
        """Return the natural logarithm of a cut's probability after `k` steps."""
        return sum(log(self.counts[id] / self.standings[k].total) for id in cut)

    def corpus_tokens(self, k: int) -> int:
        return self.standings[k].corpus_tokens

    def vocabulary_size(self, k: int) -> int:
        return len(self.pieces) - k + len(self.settings.reserved)


@dataclass(frozen=True, eq=False, repr=False)
class UnigramTrace(AnyTrace):
    """A finished Unigram run."""

    step_name = "removal"
    step_columns = (
        "removal",
        "piece",
        "cost",
        "pieces tied",
        "words cut anew",
        "loss",
        "corpus tokens",
    )

    steps: tuple[Removal, ...]
    log: UnigramLog

    def loss(self, k: int) -> float:
        """Return minus the natural logarithm of the corpus's probability after `k` removals."""
        return self.log.standings[self.checked(k)].loss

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
        log, k = self.log, self.checked(k)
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

    def step_row(self, k: int) -> Sequence[Cell]:
        s = self.steps[k]
        return k + 1, s.removed, s.cost, s.tied, len(s.recut), s.loss, s.corpus_tokens

    def chunk_row(self, chunk: str, k: int) -> Row:
        count, cut = self.log.words[chunk], self.log.cut(chunk, k)
        score = self.log.log_probability(cut, k)
        return {
            "count": count,
            "tokens": list(map(self.spelling, cut)),
            "log probability": score,
            "share of the loss": -count * score,
        }

    def candidate_rows(self, k: int, most: int) -> list[Row]:
        """Describe every piece: the cheapest first, and the single characters last."""
        counts = {piece.encode(): count for piece, count in self._left(k).items()}
        costs, total = self.costs(k), self.log.standings[k].total
        return [
            {
                "piece": piece,
                "count": counts[piece],
                "probability": counts[piece] / total,
                "cost of removing": costs.get(piece),
            }
            for piece in list(dict.fromkeys([*costs, *counts]))[:most]
        ]

    def spelling(self, id: int) -> bytes:
        return self.log.pieces[id].encode()

    def taken(self, k: int) -> tuple[bytes, ...]:
        return (self.steps[k].removed,)

    def overrules(self, k: int) -> bool:
        return self.steps[k].id != self.log.standings[k].extremes[0][0]

    def _left(self, k: int) -> dict[str, int]:
        """Return the pieces that are left after `k` removals, with their counts."""
        gone = {step.id for step in self.steps[: self.checked(k)]}
        pieces = enumerate(zip(self.log.pieces, self.log.counts, strict=True))
        return {piece: count for id, (piece, count) in pieces if id not in gone}


CHEAPEST, DEAREST = 7, 3  # pieces kept on record for each step
# The course starts from 300 pieces and keeps 100. A larger vocabulary starts in that proportion.
_FEWEST_AT_START, _START_RATIO = 300, 3
_TEACHING_SIZES = "Unigram training here is for teaching sizes."


def train(
    corpus: ChunkCounts, settings: UnigramSettings, progress: Progress, limit: limits.Limits
) -> UnigramTrace:
    """Remove pieces until the vocabulary is small enough, and record every step.

    Its sizes are those of teaching whatever the `limit`, which is there for the other algorithms.
    """
    words = Counter[str]()
    for word, times in corpus.chunks.items():
        for place in range(0, len(word), limits.UNIGRAM_WORD):
            words[word[place : place + limits.UNIGRAM_WORD]] += times
    settings = replace(settings, cuts_long_words=words != corpus.chunks)
    check_size(words, settings)
    start = _starting_vocabulary(words, settings)
    pieces, spelled = tuple(start), list(words)
    wanted = _removals_wanted(pieces, len(words), settings)
    cutter = Cutter(words, pieces, list(start.values()))
    cuts = {word: [(0, cutter.cut(index))] for index, word in enumerate(words)}

    steps: list[Removal] = []
    detours: list[dict[str, Segmentation]] = []
    costs = cutter.costs()
    standings = [_standing(cutter, costs, corpus)]
    for done in range(wanted):
        if done % 16 == 0:
            progress(done, wanted)
        pick = _find_pick(settings, done, pieces, costs)
        id, picked = (min(costs, key=costs.__getitem__), False) if pick is None else (pick, True)
        cost, tied = costs[id], list(costs.values()).count(min(costs.values()))
        detours.append({spelled[index]: cut for index, cut in cutter.detours(id).items()})
        recut = {spelled[index]: cut for index, cut in cutter.remove(id).items()}
        for word, cut in recut.items():
            cuts[word].append((done + 1, cut))
        costs = cutter.costs()
        standings.append(now := _standing(cutter, costs, corpus))
        name = pieces[id].encode()
        steps.append(Removal(name, id, cost, tied, now.loss, (*recut,), now.corpus_tokens, picked))
    progress(wanted, wanted)

    counts = tuple(start.values())
    log = UnigramLog(settings, words, pieces, counts, tuple(standings), cuts, tuple(detours))
    return UnigramTrace(tuple(steps), StopReason.REACHED, corpus.size, log)


def check_size(words: Mapping[str, int], settings: UnigramSettings) -> None:
    """Refuse a run that would be slow, or that could not reach its vocabulary size."""
    if (size := sum(map(len, words))) > limits.UNIGRAM_CHARACTERS:
        raise BPEError(
            f"{_TEACHING_SIZES} The distinct words of this corpus have {size:,} characters, and "
            f"the limit is {limits.UNIGRAM_CHARACTERS:,}. Use less text."
        )
    if settings.pieces is None and (settings.vocab_size or 0) > limits.UNIGRAM_VOCABULARY:
        raise BPEError(
            f"{_TEACHING_SIZES} A vocabulary of {settings.vocab_size:,} is over the limit of "
            f"{limits.UNIGRAM_VOCABULARY:,}. Ask for a smaller one."
        )
    if len(settings.pieces or ()) > (most := _START_RATIO * limits.UNIGRAM_VOCABULARY):
        raise BPEError(f"{_TEACHING_SIZES} The limit is {most:,} starting pieces. Give fewer.")
    least = smallest_vocabulary(words, settings.reserved)
    if settings.vocab_size is not None and settings.vocab_size < least:
        raise BPEError(
            f"A vocabulary of {settings.vocab_size} is too small: the single characters and "
            f"{', '.join(settings.reserved[-3:])} always stay, and take {least}. "
            "Ask for at least that."
        )


def smallest_vocabulary(words: Mapping[str, int], reserved: Sequence[str]) -> int:
    """Count the tokens that no step can remove."""
    return len(set("".join(words))) + len(reserved)


def _starting_vocabulary(words: Mapping[str, int], settings: UnigramSettings) -> dict[str, int]:
    """Count the starting pieces in the corpus. Characters that were not given are added last."""
    if settings.pieces is None:
        size = settings.vocab_size or smallest_vocabulary(words, ())
        longest_run = smallest_vocabulary(words, ()) + _START_RATIO * limits.UNIGRAM_VOCABULARY
        size = min(max(_FEWEST_AT_START, _START_RATIO * size), longest_run)
        return starting_pieces(dict(words), size)
    counts = dict.fromkeys([*settings.pieces, *"".join(words)], 0)
    for word, times in words.items():
        for start in range(len(word)):
            for end in range(start + 1, len(word) + 1):
                if word[start:end] in counts:
                    counts[word[start:end]] += times
    for piece, count in counts.items():
        if not count:
            raise BPEError(
                f"The starting piece {quoted(piece)} is in no word of the corpus, so it has no "
                "probability. Leave it out."
            )
    return counts


def _removals_wanted(pieces: Sequence[str], words: int, settings: UnigramSettings) -> int:
    """Count the steps to take.

    With no size asked for, a third of the longer pieces stay, but at most one for every two
    distinct words: with one for each, no word would ever have to be cut.
    """
    longer = sum(len(piece) > 1 for piece in pieces)
    if settings.vocab_size is None:
        wanted = longer - min(longer // _START_RATIO, words // 2)
    else:
        wanted = len(pieces) + len(settings.reserved) - settings.vocab_size
    return max(
        wanted, min(len(settings.picks), longer) if settings.loose_picks else len(settings.picks)
    )


def _standing(cutter: Cutter, costs: dict[int, float], corpus: ChunkCounts) -> Standing:
    ranked = sorted(costs, key=costs.__getitem__)
    del ranked[CHEAPEST:-DEAREST]
    extremes = tuple((id, costs[id]) for id in ranked)
    return Standing(cutter.loss(), cutter.length + corpus.specials, cutter.total, extremes)


def _find_pick(
    settings: UnigramSettings, step: int, pieces: Sequence[str], costs: Mapping[int, float]
) -> int | None:
    """Find the piece that was picked by hand for a step, among those that can be removed."""
    if (pick := settings.pick_at(step)) is None:
        return None
    found = [id for id in ids_named(pick, [piece.encode() for piece in pieces]) if id in costs]
    if found or settings.loose_picks:
        return next(iter(found), None)
    raise BPEError(
        f"Hand-picked removal {step + 1}, {quoted(pick)}, is not a piece that can be removed at "
        "that step. Pick another."
    )
