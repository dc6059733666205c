"""The steps of `reference.py`, taken by BPE's trainer with the pairs ranked by score."""

from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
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
from bpe.engine.training.ranking import LEADERS, TIE_RULES, Entry, TieKey, as_row
from bpe.engine.training.settings import Settings
from bpe.engine.training.trace import Cell, Log, PairCount, Row, Step, Trace
from bpe.engine.training.trainer import Text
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
    leading_scored: Sequence[tuple[Scored, ...]]  # the best few pairs after 0, 1, 2, … merges
    most_frequent: Sequence[Scored | None]  # the pair that BPE would merge there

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


class ScoredText(Text):
    """The corpus as it now stands, with its tokens counted too, and its pairs ranked by score.

    A merge changes the counts of the pairs beside it. It also makes its own two tokens rarer, which
    raises the score of every pair that holds either. Only those pairs are ranked anew.
    """

    def __init__(
        self, symbols: list[int], weights: list[int], tokens: list[bytes], tie_key: TieKey
    ) -> None:
        super().__init__(symbols, weights, tokens, tie_key)
        self.token_counts: Counter[int] = Counter()
        for symbol, weight in zip(symbols, weights, strict=True):
            self.token_counts[symbol] += weight
        # Two unequal scores differ by at least 1 / total⁴. Multiplied by that, and rounded down to
        # whole numbers, they keep their exact order, and compare far faster than fractions do.
        self._scale, self._tie_key = sum(weights) ** 4, self.keyed(tie_key)
        self._sorted: list[Entry] = []  # with scores in place of counts, best last
        self._entries: dict[Pair, Entry] = {}
        self._pairs_with: defaultdict[int, set[Pair]] = defaultdict(set)  # by token
        self._rank(self.counts)
        # For the trace: each step's best pairs, the one that BPE would take, and the one taken.
        self.leading: list[tuple[Scored, ...]] = []
        self.most_frequent: list[Scored | None] = []
        self.taken: list[Scored] = []

    def leaders(self) -> list[int]:
        known = {pair: pair for pair in self.leading[-1]} if self.leading else {}  # to save memory
        best = [self._scored(pair) for _, _, pair in self._sorted[: -LEADERS - 1 : -1]]
        self.leading.append(tuple(known.get(pair, pair) for pair in best))
        by_count = self.ranking.leaders()
        frequent = filter(self.__contains__, zip(by_count[::3], by_count[1::3], strict=True))
        self.most_frequent.append(next(map(self._scored, frequent), None))
        return as_row((pair.together, None, pair.pair) for pair in best)

    def tied(self) -> int:
        return len(self._sorted) - bisect_left(self._sorted, self._sorted[-1][:1])

    def __contains__(self, pair: object) -> bool:
        return pair in self._entries

    def joined(self, pair: Pair) -> bytes:
        return self.tokens[pair[0]] + self.tokens[pair[1]][len(PREFIX) :]

    def finished(self, trace: Trace) -> WordPieceTrace:
        steps = tuple(
            ScoredStep(
                **vars(step), score=p.score, left_count=p.left_count, right_count=p.right_count
            )
            for step, p in zip(trace.steps, self.taken, strict=True)
        )
        log = ScoredLog(
            **vars(trace.log), leading_scored=self.leading, most_frequent=self.most_frequent
        )
        return WordPieceTrace(steps, trace.stop_reason, trace.corpus_bytes, log)

    def merge(self, pair: Pair, step: int, id: int | None = None) -> tuple[list[int], int]:
        self.taken.append(self._scored(pair))
        found, replaced = super().merge(pair, step, id)
        self.token_counts[len(self.tokens) - 1] = replaced
        for token in pair:
            self.token_counts[token] -= replaced
        changed = {either for old, new, _ in self.moves for either in (old, new)}
        self._rank(changed.union(*(self._pairs_with[token] for token in pair)))
        return found, replaced

    def _scored(self, pair: Pair) -> Scored:
        left, right = pair
        counts = self.token_counts
        return Scored(left, right, self.counts[pair], counts[left], counts[right])

    def _rank(self, pairs: Iterable[Pair]) -> None:
        """Put some pairs in their new places, or take them out if they no longer occur."""
        for pair in pairs:
            left, right = pair
            if pair in self._entries:
                del self._sorted[bisect_left(self._sorted, self._entries.pop(pair))]
            if pair in self.counts and may_merge(self.tokens[left], self.tokens[right]):
                apart = self.token_counts[left] * self.token_counts[right]
                score = self.counts[pair] * self._scale // apart
                self._entries[pair] = entry = (score, self._tie_key(pair), pair)
                insort(self._sorted, entry)
                self._pairs_with[left].add(pair)
                self._pairs_with[right].add(pair)
            else:
                self._pairs_with[left].discard(pair)
                self._pairs_with[right].discard(pair)
