"""WordPiece's settings, and what its training leaves behind: BPE's trace, with scores."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple, Self

from bpe.engine.models.alphabet import Alphabet, Letter, Unit
from bpe.engine.models.wordpiece import WordPiece
from bpe.engine.pipeline.decoders import Continuations
from bpe.engine.pipeline.pretokenizer import PreTokenizer, SplitStep
from bpe.engine.pipeline.specials import numbered
from bpe.engine.pipeline.splits import AT_WHITESPACE, PUNCTUATION, Separator, Split, as_split
from bpe.engine.record import Pair
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training.ranking import LEADERS, TIE_RULES
from bpe.engine.training.settings import Settings
from bpe.engine.training.trace import Cell, Log, PairCount, Row, Step, Trace
from bpe.errors import whole_number

PREFIX = "##"
WHITESPACE = as_split("whitespace")
BERT_SPLITS = AT_WHITESPACE, Separator(PUNCTUATION)


@dataclass(frozen=True)
class WordPieceSettings(Settings):
    """`bpe.train_wordpiece` describes the fields. Those that it lacks keep their defaults."""

    algorithm = "wordpiece"
    unknown_token = "[UNK]"

    split: Split = WHITESPACE
    alphabet: Unit = "characters"
    as_bert: bool = True  # in place of `split`, cut at whitespace and around punctuation

    @classmethod
    def of(cls, is_table: bool, **options: Any) -> Self:
        return super().of(is_table, as_bert=not (is_table or options.get("split")), **options)

    @property
    def splits(self) -> tuple[SplitStep, ...]:
        """The splits. Whitespace is always dropped, because ## already says where words end."""
        if self.as_bert:
            return BERT_SPLITS
        return (WHITESPACE,) if self.split == WHITESPACE else (AT_WHITESPACE, self.split)

    @cached_property
    def pretokenizer(self) -> PreTokenizer:
        return PreTokenizer(self.splits, numbered(self.reserved, 0))

    def alphabet_for(self, chunks: Sequence[str]) -> Alphabet:
        """Number the characters that continue a word, then those that start one.

        >>> list(WordPieceSettings().alphabet_for(["hug", "up"]).tokens().items())
        [(3, b'h'), (4, b'u'), (0, b'##g'), (1, b'##p'), (2, b'##u')]
        """
        inner = sorted({character for word in chunks for character in word[1:]})
        first = sorted({word[0] for word in chunks})
        inner_ids: dict[Letter, int] = {character: id for id, character in enumerate(inner)}
        ids: dict[Letter, int] = {character: id for id, character in enumerate(first, len(inner))}
        return Alphabet("characters", ids, prefix=PREFIX, inner_ids=inner_ids)


class Scored(NamedTuple):
    """A pair of ids, with the three counts that make its score."""

    left: int
    right: int
    together: int
    left_count: int
    right_count: int

    @property
    def pair(self) -> Pair:
        """The two ids."""
        return self.left, self.right

    @property
    def score(self) -> Fraction:
        """The pair's count, divided by the product of its tokens' counts."""
        return Fraction(self.together, self.left_count * self.right_count)


@dataclass(frozen=True)
class ScoredPair(PairCount):
    """Two neighbouring tokens, with their count and their score."""

    score: Fraction


@dataclass(frozen=True)
class ScoredStep(Step):
    """One WordPiece merge. `tied` counts the pairs that share the top score."""

    score: Fraction  # count / (left_count × right_count)
    left_count: int
    right_count: int


def may_merge(left: bytes, right: bytes) -> bool:
    """Say whether a pair can be a token. One that starts a word must not look as if marked.

    >>> may_merge(b"#", b"##a"), may_merge(b"#", b"###")
    (True, False)
    """
    return not (left == b"#" and right.startswith(b"###"))


@dataclass(frozen=True, eq=False, repr=False)
class ScoredLog(Log):
    """The inside of a `WordPieceTrace`. Its `leaders` are in order of score."""

    settings: WordPieceSettings
    leading_scored: tuple[tuple[Scored, ...], ...]  # the best few pairs after 0, 1, 2, … merges
    most_frequent: tuple[Scored | None, ...]  # the pair that BPE would merge there

    def ranked(self, k: int) -> list[Scored]:
        """Score every pair after `k` merges, and sort them by score and then by the tie rule."""
        counts: Counter[int] = Counter()
        for chunk, times in zip(self.record.chunks, self.weights, strict=True):
            for id in self.record.ids(chunk, k):
                counts[id] += times
        pairs = [
            Scored(left, right, count, counts[left], counts[right])
            for (left, right), count in self.pair_counts(k).items()
            if may_merge(self.tokens[left], self.tokens[right])
        ]
        tie_key = TIE_RULES[self.settings.ties].key
        keys = {p: (p.score, tie_key(p.pair, seen, self.tokens)) for seen, p in enumerate(pairs)}
        return sorted(pairs, key=keys.__getitem__, reverse=True)


@dataclass(frozen=True, eq=False, repr=False)
class WordPieceTrace(Trace):
    """A finished WordPiece run. Tokens are spelled with their ##, and pairs are ranked by score."""

    step_columns = *Trace.step_columns, "score"

    steps: tuple[ScoredStep, ...]
    log: ScoredLog

    def pairs(self, k: int, top: int | None = None) -> list[PairCount]:
        """List the pairs after `k` merges with their counts and scores, best first."""
        log, k = self.log, self.checked(k)
        is_on_record = top is not None and whole_number(top, "The number of pairs", 0) <= LEADERS
        ranked = log.leading_scored[k] if is_on_record else log.ranked(k)
        return [
            ScoredPair(log.tokens[p.left], log.tokens[p.right], *p.pair, p.together, p.score)
            for p in ranked[:top]
        ]

    def tokenizer(self, k: int | None = None) -> Tokenizer:
        """Return the tokenizer after `k` merges, or after all. It keeps tokens, not merges."""
        log, settings = self.log, self.log.settings
        size = log.first_id + (len(self.steps) if k is None else self.checked(k))
        names = [*(token.decode() for token in log.tokens[:size]), *settings.reserved]
        return Tokenizer(
            vocabulary={id: name.encode() for id, name in enumerate(names)},
            specials=numbered(settings.reserved, size),
            normalisers=(),
            splits=settings.splits,
            model=WordPiece({name: id for id, name in enumerate(names)}, len(names) - 1, PREFIX),
            decoders=(Continuations(PREFIX, cleanup=True),),
        )

    def step_row(self, k: int) -> Sequence[Cell]:
        return *super().step_row(k), self.steps[k].score

    def candidate_rows(self, k: int, most: int) -> list[Row]:
        return [
            {
                "left": self.spelling(pair.left),
                "right": self.spelling(pair.right),
                "count": pair.together,
                "left's count": pair.left_count,
                "right's count": pair.right_count,
                "score": pair.score,
                "as a decimal": float(pair.score),
            }
            for pair in self.log.ranked(k)[:most]
        ]
