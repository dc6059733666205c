"""Following a student's merges with one trainer, right or faulty, to see how far the two agree.

The trainer does not choose. At each step it asks whether the student's pair has the top count, and
which tie rules would have picked it. So one run tests every rule, and a bad guess ends early.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any, NamedTuple

from bpe import limits
from bpe.engine.models.alphabet import Alphabet, new_alphabet
from bpe.engine.pipeline.specials import special_names
from bpe.engine.pipeline.splits import as_split
from bpe.engine.record import Pair
from bpe.engine.training import corpus, trainer
from bpe.engine.training.corpus import Corpus
from bpe.engine.training.ranking import TIE_RULES, Ranking, TieRule
from bpe.engine.training.settings import Settings
from bpe.teaching.checker.assignment import CUT, Assignment
from bpe.teaching.checker.faults import Intake, PlainTrainer
from bpe.teaching.checker.readings import Reader, Reading
from bpe.teaching.checker.spellings import Spelled
from bpe.teaching.checker.trials import Splitting, Trial, choices, tie_rules

_LOOKS_SPECIAL = re.compile(r"<\|\w{1,40}\|>")
_UNLIMITED = replace(limits.LIBRARY, distinct_chunks=2 * limits.CHECKED_CORPUS)
_KEPT = 8 * limits.MB  # of text, in all the versions of the corpus that are kept for the next list
_STARTING = 3_000  # the work of starting a trainer, however small the corpus


class Fit(NamedTuple):
    """How far a trainer goes along with a list."""

    trial: Trial
    pairs: tuple[Spelled, ...]  # the list's first merges, as far as this trainer makes them
    rules: tuple[str, ...]  # the tie rules that give all of those
    ties: int  # how many of them were ties
    is_whole: bool  # the list ends there
    best: Spelled | None  # what this trainer merges next, unless it stops
    best_count: int  # the top count by then
    listed_count: int  # how often the list's own next pair occurs
    work: int

    @property
    def rule(self) -> str | None:
        """The first of the tie rules that a real tool has, if there is one."""
        return next((rule for rule in self.rules if rule in TIE_RULES), None)


class FastTrainer:
    """The engine's own trainer, which is told what to merge as a `PlainTrainer` is."""

    work = 0  # it visits only the places that a merge changes, which costs less than starting it

    def __init__(self, chunks: Mapping[str, int], alphabet: Alphabet) -> None:
        self._rule = TIE_RULES["first-seen"]
        self._text = trainer.Text.of(chunks, alphabet, self._rule.key)
        self.tokens, self.counts = self._text.tokens, self._text.counts

    def best(self, rule: TieRule) -> list[Pair]:
        """List the pairs that share the top count, the winner under this rule first."""
        if rule is not self._rule:
            self._rule, self._text.ranking = rule, Ranking(self.counts, self.keyed(rule))
        return self._text.ranking.best()

    def keyed(self, rule: TieRule) -> Callable[[Pair], Any]:
        """Make the function that gives a pair's tie key."""
        return self._text.keyed(rule.key)

    def merge(self, pair: Pair) -> None:
        """Merge a pair. Nothing is replayed, so the step's number does not matter."""
        self._text.merge(pair, 1)


class Bench:
    """An assignment's corpus, as each trainer would read it.

    It keeps what it works out, so that a class's later submissions are quick.
    """

    def __init__(self, assignment: Assignment) -> None:
        self.assignment, self.text = assignment, assignment.text
        finds = assignment.finds_specials and assignment.specials != ()
        found = _LOOKS_SPECIAL.findall(self.text) if finds else []
        self.specials = special_names([*(assignment.specials or ()), *found])
        # Trials and students share these results. Of a longer corpus, fewer are kept.
        kept = max(24, _KEPT // (len(self.text) + 2_000))
        self.stretches = lru_cache(8)(self._stretches)
        self._words = lru_cache(4)(self._cut_words)
        self._chunks = lru_cache(kept)(self._cut)
        self._start = lru_cache(4 * kept)(self._count)
        self.fit = lru_cache(1_000)(self._fit)
        self.usual = choices(assignment)[0]
        self.size(self.usual)  # a pattern that is too slow fails here, once
        picks = len(assignment.picks)
        self.given = self.merges("first-seen", picks) if picks else ()

    @cached_property
    def reader(self) -> Reader:
        """Reads submissions against this corpus."""
        return Reader(self.text, self.assignment.end_of_word, self.specials)

    def for_engine(self, trial: Trial, ties: str, most: int | None) -> tuple[Corpus, Settings]:
        """Return the corpus and the settings with which `bpe.train` does as a right trial does."""
        source, split, marker = self.assignment.corpus, trial.splitting.split, trial.marker
        if trial.slip.intake.spells_marker or (split is None and isinstance(source, str)):
            chunks, alphabet = self.spelled(trial)  # the engine has no such split, or marker
            source, marker = tuple(chunks.items()), alphabet.marker
        return source, Settings(
            merges=most,
            split=split or as_split("whitespace"),
            alphabet=trial.alphabet,
            end_of_word=marker,
            attach_end=trial.attach,
            ties=ties,
            min_count=self.assignment.min_count,
            specials=self.specials + (CUT,) * (CUT in self.text),
            picks=self.assignment.picks,
        )

    def merges(self, ties: str, most: int | None) -> tuple[Spelled, ...]:
        """Train with the engine and the usual settings, and return its merges."""
        source, settings = self.for_engine(self.usual, ties, most)
        counted = corpus.count(source, settings.pretokenizer, _UNLIMITED)
        return tuple((step.left, step.right) for step in trainer.train(counted, settings).steps)

    def size(self, trial: Trial) -> int:
        """Count the bytes of a trial's distinct chunks, as a measure of the work to start."""
        return len(self._chunks(trial.splitting, trial.slip.intake)[1])

    def could_make(self, trial: Trial, reading: Reading, count: int) -> bool:
        """Tell quickly whether each of the first merges lies within a chunk, as it has to."""
        if reading.loss or trial.slip.intake.spells_marker:
            return True
        chunks, marker = self._chunks(trial.splitting, trial.slip.intake)[1], trial.marker or ""
        tokens = map(b"".join, reading.pairs[:count])
        return all(token.removesuffix(marker.encode()) in chunks for token in tokens)

    def _fit(self, reading: Reading, trial: Trial) -> Fit:
        """Follow a list with a right trainer, under the assignment's tie rule or else under any."""
        ties = self.assignment.ties
        return self.follow(reading, trial, [ties] if ties else [*tie_rules()], is_free=not ties)

    def follow(
        self,
        reading: Reading,
        trial: Trial,
        rules: Sequence[str],
        is_free: bool,
        most_work: float = math.inf,
    ) -> Fit:
        """Follow a list with one trainer, for as long as one of some tie rules gives it.

        With `is_free` it goes on while each merge has the top count. It gives up at `most_work`.
        """
        # Most trials fail at the first merge, and the first counts, which are shared, tell that.
        start = self._start(trial)
        state: PlainTrainer | FastTrainer = start
        every, alive, passed_over = tie_rules(), list(rules), list[str]()
        pairs: list[Spelled] = []
        ties = work = 0
        # Two pairs are written alike only through a loss, or if the text holds the marker.
        is_ambiguous = reading.loss or reading.glue is not None or trial.marker

        def spelled(pair: Pair) -> Spelled:
            return state.tokens[pair[0]], state.tokens[pair[1]]

        def winner(rule: str, among: Sequence[Pair]) -> Pair:
            return max(among, key=state.keyed(every[rule])) if among[1:] else among[0]

        while True:
            leader = (alive or rules)[0]
            tied = state.best(every[leader])
            top = state.counts[tied[0]] if tied else 0
            if len(pairs) < len(self.given):
                tied = [p for p in state.counts if spelled(p) == self.given[len(pairs)]][:1]
            elif top < self.assignment.min_count:
                tied = []
            listed = reading.pairs[len(pairs) : len(pairs) + 1]  # none at the end of the list
            saved = [*map(reading.as_saved, listed)]
            found = (pair for pair in tied if reading.as_saved(spelled(pair)) in saved)
            meant = list(found if is_ambiguous else islice(found, 1))
            if not meant or work > most_work:
                break
            chosen = winner(leader, meant)
            picks = {rule: tied[0] if rule == leader else winner(rule, tied) for rule in alive}
            if chosen not in picks.values() and not is_free:
                break
            alive = [rule for rule in alive if picks[rule] == chosen]
            passed_over += [rule for rule in picks if rule not in alive and picks[rule] in meant]
            if not pairs:
                is_fast = trial.slip.trains_rightly
                state = FastTrainer(*self.spelled(trial)) if is_fast else start.copy()
            pairs.append(spelled(chosen))
            state.merge(chosen)
            ties, work = ties + (len(tied) > 1), state.work

        counts = (n for pair, n in state.counts.items() if spelled(pair) in listed)
        fit = Fit(
            trial,
            tuple(pairs),
            tuple(alive),
            ties,
            is_whole=not listed,
            best=spelled(tied[0]) if tied else None,
            best_count=top,
            listed_count=0 if trial.slip.cause else max(counts, default=0),
            work=_STARTING + work + self.size(trial) * (4 if isinstance(state, FastTrainer) else 1),
        )
        if not passed_over or (fit.is_whole and fit.rule):
            return fit
        # The list could have meant the choice of those rules too, so they get a run of their own.
        other = self.follow(reading, trial, passed_over, is_free, most_work)
        return max(fit, other, key=lambda each: (len(each.pairs), bool(each.rule)))

    def _count(self, trial: Trial) -> PlainTrainer:
        return PlainTrainer(*self.spelled(trial), trial.slip)

    def spelled(self, trial: Trial) -> tuple[Mapping[str, int], Alphabet]:
        """Return a trial's counted chunks, and the alphabet in which it spells them."""
        chunks, marker = self._chunks(trial.splitting, trial.slip.intake)[0], trial.marker
        if trial.slip.intake.spells_marker:
            chunks, marker = {f"{chunk}{marker}": count for chunk, count in chunks.items()}, None
        return chunks, new_alphabet(trial.alphabet, chunks, marker, trial.attach)

    def _cut(self, splitting: Splitting, intake: Intake) -> tuple[dict[str, int], bytes]:
        """Return the distinct chunks with their counts, in the order first seen, and end to end."""
        counts: defaultdict[str, int] = defaultdict(int)
        if intake != intake.of_text:
            for chunk, times in self._chunks(splitting, intake.of_text)[0].items():
                counts[chunk[: intake.end]] += times if intake.weighs else 1
        else:
            is_local = splitting.is_local
            for text, times in (self._words if is_local else self.stretches)(intake).items():
                for chunk in splitting.chunks(text):
                    counts[chunk] += times
        counts.pop("", None)
        return dict(counts), "\0".join(counts).encode()

    def _cut_words(self, intake: Intake) -> Mapping[str, int]:
        """Cut the stretches before each space, so that a split sees each distinct word once."""
        counts: Counter[str] = Counter()
        for stretch in self.stretches(intake).elements():
            counts.update(re.split(r"(?= )(?<=\S)", stretch))
        return counts

    def _stretches(self, intake: Intake) -> Counter[str]:
        """Count the stretches of text between special tokens, as a program takes them in."""
        source = self.assignment.corpus
        texts = corpus.texts_of(source)
        if intake.writes_out and not isinstance(source, str):
            is_small = sum((len(word) + 1) * times for word, times in texts) <= limits.TYPED_TEXT
            texts = corpus.texts_of(" ".join(Counter(dict(texts)).elements())) if is_small else ()
        special, counts = any_of(self.specials), Counter[str]()
        for text, times in texts:
            for stretch in intake.changes(special.sub(intake.special, text)).split(CUT):
                counts[stretch] += times
        return counts


def any_of(names: Iterable[str]) -> re.Pattern[str]:
    """Make the pattern that finds some special tokens, the longest first."""
    return re.compile("|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)")


@lru_cache(maxsize=2)
def bench_for(assignment: Assignment) -> Bench:
    """Return an assignment's bench, or raise an error if the assignment makes no sense."""
    assignment.check()
    return Bench(assignment)
