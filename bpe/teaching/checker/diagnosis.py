"""Checking one submission against an assignment. The result is facts; `wording` has the sentences.

Two rules hold throughout. A cause is named only if its trainer gives the whole list. And a list is
called wrong only if it was read beyond doubt: otherwise it is unreadable.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from bpe.engine.training.ranking import TIE_RULES
from bpe.engine.work import Progress, effort, silent
from bpe.errors import BPEError
from bpe.teaching.checker import certainty
from bpe.teaching.checker.assignment import Assignment
from bpe.teaching.checker.causes import CAUSES
from bpe.teaching.checker.reading.choosing import Reading
from bpe.teaching.checker.reading.documents import SubmittedText, read_document
from bpe.teaching.checker.reading.losses import damaged_forms
from bpe.teaching.checker.reading.spellings import Spelled
from bpe.teaching.checker.submissions import Submission
from bpe.teaching.checker.trying import replay
from bpe.teaching.checker.trying.replay import RULES
from bpe.teaching.checker.trying.search import MOST_DEPARTURES, Result, Searcher, searcher_for
from bpe.teaching.checker.trying.trials import Splitting, Trial

Verdict = Literal["right", "legal", "incomplete", "overlong", "wrong", "unreadable"]


@dataclass(frozen=True)
class NearestTrainer:
    """The correct trainer that comes nearest to the list."""

    trial: Trial
    pairs: tuple[Spelled, ...]  # the first merges of the list, as far as they are right
    rules: tuple[str, ...]  # the tie rules that give those merges: keys of RULES
    ties: int  # how many of them were ties
    next_count: int  # the top count after them
    any_alphabet: bool  # bytes and characters come to the same here
    other_splittings: tuple[Splitting, ...] = ()  # that give the whole list too


@dataclass(frozen=True)
class Mistake:
    """The first wrong merge, beside the one that a correct trainer makes there."""

    kind: Literal["none-left", "not-given", "tie", "no-token", "repeated", "rarer"]
    pair: Spelled
    count: int
    best: Spelled
    best_count: int
    missing: bytes = b""  # the token that does not exist by then


@dataclass(frozen=True)
class Finding:
    """A faulty trainer that gives the whole list."""

    causes: tuple[str, ...]  # keys of CAUSES, all needed together
    trial: Trial
    rule: str | None  # None if no one rule decides the ties


@dataclass(frozen=True)
class CauseFit:
    """How far the trainers with one cause got."""

    cause: str
    reach: int
    gave_up: bool


@dataclass(frozen=True)
class Diagnosis:
    """Everything that checking found out about one submission."""

    verdict: Verdict
    merges: int = 0  # how many were read
    wanted: int | None = None  # how many there should be, if the assignment says
    match: NearestTrainer | None = None  # None only if it is unreadable
    mistake: Mistake | None = None
    findings: tuple[Finding, ...] = ()  # any one of which gives the whole list
    attempts: tuple[CauseFit, ...] = ()
    notes: tuple[str, ...] = ()  # on how the submission was read
    specials: tuple[str, ...] = ()  # that were found in the corpus without being stated
    problem: str = ""  # why it is unreadable

    @property
    def first_wrong(self) -> int | None:
        """The number of the first wrong merge, counted from 1."""
        return len(self.match.pairs) + 1 if self.match and self.mistake else None


# A list that nothing explains meets several hundred trainers, though most fail within a few merges.
@effort(always=5_000, assignment=150, submission=10)
def diagnose(
    assignment: Assignment, submission: Submission, progress: Progress = silent
) -> Diagnosis:
    """Check a submission. Only a fault in the assignment itself raises an error."""
    searcher = searcher_for(assignment)
    try:
        document = read_document(submission)
        searcher = _with_hints(searcher, document)
        readings = searcher.reader.readings(document.text, document.vocabulary)
        if document.end_of_word:
            readings = [replace(reading, marker=document.end_of_word) for reading in readings]
        diagnosis = _judge(searcher, document.text, readings, progress)
    except BPEError as error:
        return Diagnosis("unreadable", problem=str(error))
    corpora, stated = searcher.corpora, assignment.specials or ()
    unstated = [name for name in corpora.specials if name not in stated and name in corpora.text]
    return replace(diagnosis, specials=tuple(unstated))


def _with_hints(searcher: Searcher, document: SubmittedText) -> Searcher:
    """Let a tokenizer file supply the pattern and the special tokens, where those are left open."""
    assignment = searcher.assignment
    if document.pattern and assignment.split is None:
        assignment = assignment._replace(other_pattern=document.pattern)
    used = tuple(name for name in document.specials if name in searcher.corpora.text)
    if assignment.specials is None and not set(used) <= set(searcher.corpora.specials):
        assignment = assignment._replace(specials=used)
    return searcher_for(assignment)


def _judge(
    searcher: Searcher, text: str, readings: Sequence[Reading], progress: Progress
) -> Diagnosis:
    """Give the verdict on the best reading, or raise an error if none can carry one."""
    ties, top = searcher.assignment.ties, readings[0].score
    main = [reading for reading in readings if reading.score >= min(top, top / 2)]
    results = _results(searcher, main, progress)
    faithful = [result for result in results if not result.causes]
    nearest = max(faithful, key=lambda result: _nearness(result, ties))
    if nearest.is_whole and nearest.reach(ties) == len(nearest.reading.pairs):
        diagnosis = _without_mistake(searcher, nearest, faithful)
        if diagnosis.merges != diagnosis.wanted:
            certainty.insist_on_most_of(text, nearest.reading)
        return diagnosis

    least = min(result.distance(ties) for result in results)
    culprits = [r for r in results if r.distance(ties) == least <= MOST_DEPARTURES]
    culprits = list(filter(certainty.is_no_accident, culprits))
    if culprits:  # compare with the same trainer without its fault, if the assignment allows it
        own = [result for result in faithful if result.reading is culprits[0].reading]
        cured = replace(culprits[0].trial, slip="")
        nearest = max(own, key=lambda result: (result.trial == cured, _nearness(result, ties)))
    else:
        others = [reading for reading in readings if reading not in main]
        certainty.insist_on_reading(searcher, nearest, main, others)
    certainty.insist_on_most_of(text, nearest.reading)
    if any(nearest.reach(ties) >= wanted for wanted in _wanted(searcher, nearest)[-1:]):
        return _without_mistake(searcher, nearest, faithful)
    return _wrong(searcher, nearest, culprits, results)


def _results(searcher: Searcher, main: list[Reading], progress: Progress) -> list[Result]:
    """Run trainers on the readings, and go on to costlier guesses only while none is right.

    If the file proves to be damaged, the reading that restores it is added to `main`.
    """
    ties, wanted = searcher.assignment.ties, searcher.assignment.merges

    def run(readings: Iterable[Reading], most: int = 0) -> list[Result]:
        return searcher.search([(each, each.pairs) for each in readings], progress, most)

    def has_right(results: Sequence[Result]) -> bool:
        long_enough = (r for r in results if len(r.reading.pairs) >= (wanted or 0))
        return any(result.distance(ties) == 0 for result in long_enough)

    if has_right(results := run(main)):
        return results
    trimmed = [guess for each in main for guess in certainty.without_strays(each, wanted)]
    if forms := [form for each in main[:2] for form in damaged_forms(each, searcher.reader)]:
        main.append(searcher.restored(forms, progress))
        if has_right(results := run(main)):
            return results
    if has_right(results := run(trimmed)):
        return results
    return run(main, MOST_DEPARTURES if any(not each.doubt for each in main) else 0)


def _nearness(result: Result, ties: str | None) -> tuple[float, int, bool, bool]:
    """Sort key: the whole list first, then the longest right beginning, then the surest reading."""
    reading, reach = result.reading, result.reach(ties)
    is_right = result.is_whole and reach == len(reading.pairs)
    distance = result.distance(ties) if is_right else float("inf")
    return -distance, reach, not reading.doubt, reading.is_clear


def _wanted(searcher: Searcher, result: Result) -> list[int]:
    """List the numbers of merges that fulfil the assignment, smallest first; none if it is open."""
    assignment, counts = searcher.assignment, result.agreement.counts
    wanted = set() if assignment.merges is None else {assignment.merges}
    if assignment.vocab_size is not None:
        room = assignment.vocab_size - len(searcher.corpora.trainer(result.trial).tokens)
        # Programs differ on whether <unk>, and special tokens that nobody stated, are counted.
        reserved = {len(assignment.specials or ()), len(searcher.corpora.specials)}
        if result.trial.alphabet == "characters":
            reserved |= {count + 1 for count in reserved}
        wanted = {max(0, room - count) for count in reserved}
    steps = range(len(searcher.given), len(counts))
    end = next((step for step in steps if counts[step] < assignment.min_count), None)
    if end is not None and counts[end] and not wanted:
        return [end]
    if end is not None and (counts[end] or result.is_whole):
        wanted = {min(number, end) for number in wanted}
    return sorted(wanted)


def _match(searcher: Searcher, result: Result, steps: int) -> NearestTrainer:
    agreement, ties = result.agreement, searcher.assignment.ties
    return NearestTrainer(
        result.trial,
        agreement.pairs[:steps],
        tuple(rule for rule in ([ties] if ties else RULES) if agreement.by_rule[rule] >= steps),
        agreement.ties,
        agreement.counts[steps],
        any_alphabet=searcher.corpora.text.isascii() and searcher.assignment.alphabet is None,
    )


def _without_mistake(searcher: Searcher, best: Result, faithful: Sequence[Result]) -> Diagnosis:
    """Give the verdict on a list in which every merge that was asked for is right."""
    assignment = searcher.assignment
    rules = [assignment.ties] if assignment.ties else list(TIE_RULES)
    equals = [r for r in faithful if r.is_whole and r.distance(assignment.ties) < 1]
    # One split may have no pair left where another has, and then its list is complete.
    best = next((r for r in [best, *equals] if _is_complete(searcher, r)), best)
    total = len(best.reading.pairs)
    allowed = _wanted(searcher, best)
    wanted = min(allowed, key=lambda number: abs(number - total), default=None)
    match = _match(searcher, best, total if wanted is None else min(total, wanted))
    others = {r.trial.splitting: None for r in equals if r.fits(rules)}
    others.pop(best.trial.splitting, None)
    verdict: Verdict = "right" if best.fits(rules) else "legal"
    if not _is_complete(searcher, best):
        verdict = "overlong" if wanted is not None and total > wanted else "incomplete"
    if best.reading.is_partial:
        total = max(total, len(best.reading.listing.rows))
    match = replace(match, other_splittings=tuple(others))
    return Diagnosis(verdict, total, wanted, match, notes=best.reading.notes)


def _is_complete(searcher: Searcher, result: Result) -> bool:
    if allowed := _wanted(searcher, result):
        return len(result.reading.pairs) in allowed
    # A minimum count with no number of merges asks for every merge down to that count.
    least = searcher.assignment.min_count
    return least == 1 or result.agreement.counts[-1] < least


def _wrong(
    searcher: Searcher, nearest: Result, culprits: Sequence[Result], results: Sequence[Result]
) -> Diagnosis:
    ties, reading = searcher.assignment.ties, nearest.reading
    findings: dict[tuple[str, ...], Finding] = {}
    slips = {culprit.trial.slip for culprit in culprits}
    for culprit in culprits:
        if culprit.trial.slip == "once-a-distinct-word" and "unweighted" in slips:
            continue  # that fault is two, and one of them is enough
        fitting = culprit.fits(RULES)
        rule = ties if ties in fitting else next(iter(fitting), None)
        causes = culprit.causes if ties in (None, rule) else (*culprit.causes, "ties")
        findings.setdefault(causes, Finding(causes, culprit.trial, rule))
    match = _match(searcher, nearest, nearest.reach(ties))
    return Diagnosis(
        "wrong",
        len(reading.pairs),
        searcher.assignment.merges,
        match,
        _mistake(searcher, match, reading.pairs[len(match.pairs)]),
        tuple(findings.values()),
        () if reading.is_partial else _attempts(results, nearest),
        reading.notes,
    )


def _mistake(searcher: Searcher, match: NearestTrainer, pair: Spelled) -> Mistake:
    """Train correctly up to the first wrong merge, and see what is wrong with it."""
    rule = next((rule for rule in match.rules if rule in TIE_RULES), "first-seen")
    trainer = replay.trained(searcher.corpora.trainer(match.trial), match.pairs, rule)
    given = searcher.given[len(match.pairs) :][:1]
    if not (tied := replay.best_pairs(trainer, given)):
        return Mistake("none-left", pair, 0, pair, 0)
    best = replay.winner(trainer, rule, tied)
    count = max(map(trainer.counts.__getitem__, replay.best_pairs(trainer, [pair])), default=0)
    mistake = Mistake("rarer", pair, count, trainer.spelled(best), trainer.counts[best])
    if given or count == mistake.best_count:
        return replace(mistake, kind="not-given" if given else "tie")
    if missing := [token for token in pair if token not in trainer.names]:
        return replace(mistake, kind="no-token", missing=missing[0])
    return replace(mistake, kind="repeated") if pair in match.pairs else mistake


def _attempts(results: Sequence[Result], nearest: Result) -> tuple[CauseFit, ...]:
    by_cause: dict[tuple[str, ...], list[Result]] = {}
    for result in results:
        if result.reading is nearest.reading:
            by_cause.setdefault(_differs_by(result, nearest.trial), []).append(result)
    return tuple(
        CauseFit(
            cause,
            max(max(result.agreement.by_rule.values()) for result in tried),
            any(result.agreement.gave_up for result in tried),
        )
        for cause in CAUSES
        if (tried := by_cause.get((cause,)))
    )


def _differs_by(result: Result, nearest: Trial) -> tuple[str, ...]:
    """Name a trial's causes. A setting that was left open counts as one where it has changed."""
    trial, changes = result.trial, []
    if trial.splitting != nearest.splitting:
        changes.append("across-words" if trial.splitting.crosses_words else "split")
    if trial.alphabet != nearest.alphabet:
        changes.append(trial.alphabet)
    return result.causes or tuple(changes) or ("ties",)
