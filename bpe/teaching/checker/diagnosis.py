"""Checking one submission against an assignment. The result is facts; `wording` has the sentences.

Three rules hold throughout. A list is right only if no part of the submission is in doubt. It is
wrong only if everything up to its first wrong merge was read for certain. And a cause is named
only if a trainer with that fault gives the whole list.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Literal, NamedTuple

from bpe.engine.training.ranking import TIE_RULES
from bpe.errors import BPEError
from bpe.teaching.checker.assignment import Assignment
from bpe.teaching.checker.documents import Document, Submission, read_document
from bpe.teaching.checker.listings import from_data
from bpe.teaching.checker.readings import Reading
from bpe.teaching.checker.spellings import Spelled
from bpe.teaching.checker.trainers import Agreement, Bench, bench_for
from bpe.teaching.checker.trials import NO_SLIP, SLIPS, Trial, choices, departures, trials

Verdict = Literal["right", "legal", "incomplete", "overlong", "wrong", "unreadable"]

# The search for a cause is bounded by work, in symbols counted, and not by time. So every machine
# finds the same causes.
SEARCH_WORK = 2_000_000  # on any corpus
SEARCH_TRAININGS = 60  # and this much more for each character of the distinct chunks
_MOST_SEARCHES = 2  # readings of one submission
_MOST_CAUSES = 2  # that a list may need at once


class Fit(NamedTuple):
    """How far one trainer goes along with one reading of a submission."""

    reading: Reading
    trial: Trial
    agreement: Agreement
    reach: int  # how many merges it reproduces, under the assignment's tie rule if there is one

    @property
    def is_whole(self) -> bool:
        """Whether it reproduces every merge."""
        return self.agreement.is_whole and self.reach == len(self.agreement.pairs)

    def rules(self, merges: int) -> list[str]:
        """Name the tie rules that give the first so many merges."""
        return [rule for rule, reach in self.agreement.by_rule.items() if reach >= merges]


class Mistake(NamedTuple):
    """The first wrong merge, beside the one that a correct trainer makes there."""

    pair: Spelled
    occurs: int
    best: Spelled | None  # None if no pair is left
    best_count: int
    is_given: bool  # the assignment sets this step's merge


class Finding(NamedTuple):
    """A faulty trainer that gives the whole list."""

    causes: tuple[str, ...]  # keys of CAUSES, all needed together
    trial: Trial
    rule: str | None  # None if no one rule decides the ties


@dataclass(frozen=True)
class Diagnosis:
    """Everything that checking found out about one submission."""

    verdict: Verdict
    merges: int = 0  # how many were read
    wanted: int | None = None  # how many there should be, if the assignment says
    trial: Trial | None = None  # the correct trainer that comes nearest; None if unreadable
    right: tuple[Spelled, ...] = ()  # the list's first merges, as far as they are right
    rules: tuple[str, ...] = ()  # the tie rules that give those
    ties: int = 0  # how many of them were ties
    next_count: int = 0  # the top count after them
    mistake: Mistake | None = None
    findings: tuple[Finding, ...] = ()  # any one of which gives the whole list
    notes: tuple[str, ...] = ()  # on how the submission and the corpus were read
    problem: str = ""  # why it is unreadable, or what is wrong with its vocabulary

    @property
    def first_wrong(self) -> int | None:
        """The number of the first wrong merge, counted from 1."""
        return len(self.right) + 1 if self.mistake else None

    @property
    def rule(self) -> str | None:
        """The first tool's tie rule that gives the right merges, if any does."""
        return next((rule for rule in self.rules if rule in TIE_RULES), None)


def diagnose(assignment: Assignment, submission: Submission) -> Diagnosis:
    """Check a submission. Only a fault in the assignment itself raises an error."""
    bench = bench_for(assignment)
    try:
        document = read_document(submission)
        bench = _with_hints(bench, document)
        readings, vocabularies = bench.reader.readings(document)
        fit, *others = _nearest(bench, readings)
        found = _judge(bench, fit)
    except BPEError as error:
        return Diagnosis("unreadable", problem=str(error))
    # What the file lost may only show after the first wrong merge, so other readings count too.
    equals = [
        each for each in (fit, *others) if each.reach == fit.reach and not each.reading.doubt()
    ]
    for each in equals[:_MOST_SEARCHES] if found.mistake else ():
        if findings := _findings(bench, each.reading, each.trial):
            found = replace(found, findings=findings, notes=each.reading.notes)
            break
    for vocabulary in vocabularies[:1] if found.verdict in ("right", "legal") else ():
        if problem := bench.reader.vocabulary_fault(vocabulary, found.right, fit.reading.marker):
            found = replace(found, verdict="wrong", problem=problem)
    if unstated := [name for name in bench.specials if name not in (assignment.specials or ())]:
        note = f"Taken as special tokens: {', '.join(unstated[:5])}"
        found = replace(found, notes=(*found.notes, note))
    return found


def _with_hints(bench: Bench, document: Document) -> Bench:
    """Let a tokenizer file supply the pattern and the special tokens, where those are left open."""
    assignment = bench.assignment
    if document.pattern and assignment.split is None:
        assignment = assignment._replace(other_pattern=document.pattern)
    used = tuple(name for name in document.specials if name in bench.text)
    if assignment.specials is None and not set(used) <= set(bench.specials):
        assignment = assignment._replace(specials=used)
    return bench_for(assignment)


def _nearest(bench: Bench, readings: Sequence[Reading]) -> list[Fit]:
    """Pair each likely reading with the correct trainer that follows it furthest, best first."""
    best: dict[Reading, Fit] = {}
    likeliest = [reading for reading in readings if reading.sense == readings[0].sense]
    for reading in chain(likeliest, bench.reader.damaged(readings)):
        needless = set()
        for trial in choices(bench.assignment, reading.marker):
            start = reading.pairs[: max((fit.reach for fit in best.values()), default=0)]
            if trial in needless or (reading.is_exact and not bench.could_make(trial, start)):
                continue
            fits = list(_fits(bench, reading, trial))
            if reading.is_exact and _fails_in_ascii(fits[0]):
                needless.add(trial._replace(alphabet="characters"))
            fits = [best[reading], *fits] if reading in best else fits
            best[reading] = max(fits, key=partial(_nearness, bench))
            if all(_nearness(bench, best[reading])):
                return [best[reading]]
    return sorted(best.values(), key=partial(_nearness, bench), reverse=True)


def _fails_in_ascii(fit: Fit) -> bool:
    """Tell whether a list fails on counts that are the same for bytes as for characters."""
    agreement = fit.agreement
    met = [*agreement.pairs, agreement.next_pair, agreement.instead.get("")]
    is_rarer = fit.reach == len(agreement.pairs) and agreement.next_count < agreement.counts[-1]
    return is_rarer and all(pair and b"".join(pair).isascii() for pair in met)


def _fits(bench: Bench, reading: Reading, trial: Trial, most_work: float = 1e99) -> Iterator[Fit]:
    ties = bench.assignment.ties
    for agreement in bench.follow(reading, trial, most_work):
        reach = agreement.by_rule[ties] if ties else len(agreement.pairs)
        yield Fit(reading, trial, agreement, reach)


def _nearness(bench: Bench, fit: Fit) -> tuple[int, ...]:
    """Sort key: the longest right beginning first, and then whatever gives the better verdict."""
    is_right = fit.is_whole and not fit.reading.doubt()
    has_rule = not TIE_RULES.keys().isdisjoint(fit.rules(fit.reach))
    is_complete = is_right and _wanted(bench, fit) in (None, fit.reach)
    return fit.reach, is_right, is_complete, is_right and has_rule


def _wanted(bench: Bench, fit: Fit) -> int | None:
    """Return the number of merges that the assignment asks of this trainer, if it says."""
    assignment, counts = bench.assignment, fit.agreement.counts
    wanted = assignment.merges
    if assignment.vocab_size is not None:
        room = assignment.vocab_size - bench.alphabet_size(fit.trial)
        # Programs differ on whether <unk>, and special tokens that nobody stated, are counted.
        reserved = {len(assignment.specials or ()), len(bench.specials)}
        if fit.trial.alphabet == "characters":
            reserved |= {count + 1 for count in reserved}
        allowed = sorted(max(0, room - count) for count in reserved)
        wanted = min(allowed, key=lambda number: abs(number - len(fit.reading.pairs)))
    # Training also stops where no pair is left, or none is frequent enough.
    steps = range(len(bench.given), fit.reach + 1)
    end = next((step for step in steps if counts[step] < assignment.min_count), None)
    if end is not None and (counts[end] or fit.is_whole) and assignment.states_length:
        return end if wanted is None else min(end, wanted)
    return wanted


def _judge(bench: Bench, fit: Fit) -> Diagnosis:
    """Give the verdict on the nearest fit, or raise an error if a doubt could change it."""
    reading, agreement, wanted = fit.reading, fit.agreement, _wanted(bench, fit)
    right = fit.reach if wanted is None else min(fit.reach, wanted)
    found = Diagnosis(
        "right",
        fit.reach if fit.is_whole else max(len(reading.listing.rows), fit.reach + 1),
        wanted,
        fit.trial,
        agreement.pairs[:right],
        tuple(rule for rule in fit.rules(right) if bench.assignment.ties in (None, rule)),
        agreement.ties,
        agreement.counts[right],
        notes=reading.notes,
    )
    if not fit.is_whole:
        mistake = _mistake(bench, fit, found.rule)
        if right != wanted:
            return replace(found, verdict="wrong", mistake=mistake)
        return replace(found, verdict="overlong")
    if doubt := reading.doubt():
        raise BPEError(doubt)
    if wanted is not None and fit.reach != wanted:
        return replace(found, verdict="overlong" if fit.reach > wanted else "incomplete")
    if wanted is None and 1 < bench.assignment.min_count <= found.next_count:
        return replace(found, verdict="incomplete")
    return found if found.rule else replace(found, verdict="legal")


def _mistake(bench: Bench, fit: Fit, rule: str | None) -> Mistake:
    """Describe the first wrong merge, or raise an error if it may have been misread."""
    agreement, step = fit.agreement, fit.reach
    top, best = agreement.counts[step], agreement.instead.get("")
    if rule and agreement.by_rule[rule] == step:
        best = agreement.instead.get(rule)
    position = agreement.positions[step]
    pair, count = agreement.next_pair, agreement.next_count
    if step < len(agreement.pairs):  # it has the top count, and only loses the tie
        pair, count = agreement.pairs[step], top
    if doubt := fit.reading.doubt(position) or bench.reader.misread(fit.reading, position, pair):
        raise BPEError(doubt)
    assert pair
    return Mistake(pair, count, best, top, step < len(bench.given))


def _findings(bench: Bench, reading: Reading, nearest: Trial) -> tuple[Finding, ...]:
    """Find the faulty trainers that give a whole list with the fewest causes."""
    findings: dict[tuple[str, ...], Finding] = {}
    for finding in _reproducing(bench, reading, nearest):
        if len(finding.causes) <= _MOST_CAUSES:
            findings.setdefault(finding.causes, finding)
    fewest = min(map(len, findings), default=0)
    return tuple(finding for causes, finding in findings.items() if len(causes) == fewest)


def _reproducing(bench: Bench, reading: Reading, nearest: Trial) -> Iterator[Finding]:
    """Yield the faulty trainers that give a whole list, trying the likeliest first."""
    assignment, most_causes = bench.assignment, _MOST_CAUSES
    work = SEARCH_WORK + SEARCH_TRAININGS * bench.size(nearest)
    usual = choices(assignment, reading.marker)[0]
    ranks = {slip: rank for rank, slip in enumerate([NO_SLIP, *SLIPS])}
    chunked = {(nearest.splitting, "")}

    def unlikeliness(trial: Trial) -> tuple[int, ...]:
        changes = min(_changes(trial, nearest), _changes(trial, usual))
        return max(1, len(departures(assignment, trial))), min(changes, 2), ranks[trial.slip]

    for trial in sorted(trials(assignment, reading.marker, faulty=True), key=unlikeliness):
        causes = departures(assignment, trial)
        if len(causes) > most_causes or work <= 0:
            return
        if trial.slip.reads in bench.idle_misreadings:
            continue
        if (trial.splitting, trial.slip.reads) not in chunked:
            chunked.add((trial.splitting, trial.slip.reads))
            work -= len(bench.text) // 2
        if reading.is_exact and not bench.could_make(trial, reading.pairs[:30]):
            continue
        for fit in _fits(bench, reading, trial, work):
            work -= fit.agreement.work
            rules = fit.rules(len(fit.agreement.pairs))
            rule = assignment.ties if assignment.ties in rules else next(iter(rules), None)
            needed = causes if assignment.ties in (None, rule) else (*causes, "ties")
            if fit.agreement.is_whole and needed and (rule or not causes):
                most_causes = min(most_causes, len(needed))
                yield Finding(needed, trial, rule)


def hidden_faults(assignment: Assignment) -> list[str]:
    """Name the known faults that change no merge on this corpus, and so would be marked right."""
    bench, usual = bench_for(assignment), choices(assignment)[0]
    most = assignment.merges
    if assignment.vocab_size is not None:
        most = max(0, assignment.vocab_size - bench.alphabet_size(usual) - len(bench.specials))
    rule = assignment.ties or "first-seen"
    if not (pairs := tuple(bench.merges(usual, rule, most))):
        return []
    reading = Reading(pairs, next(from_data([*map(list, pairs)], 0, "")), marker=usual.marker)
    hidden = ["lower-case"] if "lower-case" in bench.idle_misreadings else []
    if assignment.specials and "special-as-text" in bench.idle_misreadings:
        hidden.append("through-special")
    for finding in _reproducing(bench, reading, usual):
        if len(finding.causes) == _changes(finding.trial, usual) == 1:
            hidden += finding.causes
    rules = TIE_RULES.keys() & next(_fits(bench, reading, usual)).rules(len(pairs))
    if assignment.ties and len(rules) > 1:
        hidden.append("ties")
    return list(dict.fromkeys(hidden))


def _changes(trial: Trial, other: Trial) -> int:
    """Count the respects in which two trials differ."""
    return sum(a != b for a, b in zip(trial, other, strict=True))
