"""Checking one submission against an assignment, in words that suit student and marker alike.

Two rules hold throughout. A list is right only if no part of the submission is in doubt. And it is
wrong only if everything up to its first wrong merge was read for certain.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal

from bpe import limits
from bpe.display.labels import label, pair_label
from bpe.display.player import Replay
from bpe.display.run import Run, make_run
from bpe.display.sentences import counted, times
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training.ranking import TIE_RULES
from bpe.engine.work import effort
from bpe.errors import BPEError
from bpe.teaching.checker.assignment import Assignment
from bpe.teaching.checker.bench import Bench, Fit, bench_for
from bpe.teaching.checker.causes import Finding, find_causes
from bpe.teaching.checker.documents import Submission, read_document, vocabulary_beside
from bpe.teaching.checker.line_forms import find_listings, no_merges
from bpe.teaching.checker.listings import vocabulary_in
from bpe.teaching.checker.readings import Reading
from bpe.teaching.checker.spellings import Spelled, is_symbol, vocabulary_fault
from bpe.teaching.checker.trials import Trial, choices, tie_rules
from bpe.teaching.exhibits import Part, Row, Say, Tone

Verdict = Literal["right", "legal", "incomplete", "overlong", "wrong", "unreadable"]

_TONES: dict[str, Tone] = {"right": "success", "legal": "info", "unreadable": "error"}
_STEPS_BEYOND = 10  # that the player shows after the right merges
_NO_KNOWN_CAUSE = (
    "None of the usual causes gives this list. Check that the corpus is exactly the same. If a "
    "program made the list, bpe.check_trainer(train) finds the smallest text on which it fails."
)


@dataclass(frozen=True)
class Mark:
    """The result of checking one student's work."""

    verdict: Verdict
    headline: str  # the verdict in one sentence
    reasons: tuple[str, ...]  # the most important first
    first_wrong: int | None = None  # counted from 1; None unless a merge is wrong
    cause: str | None = None  # keys of CAUSES, joined by "and" and "or"
    score: float | None = None  # the share of the asked merges that come before the first wrong one
    file: str = ""
    student: str = ""
    id: str = ""
    merges: int = 0  # how many were read
    wanted: int | None = None  # how many there should be, if the assignment says
    notes: tuple[str, ...] = ()  # on how the submission and the corpus were read
    findings: tuple[Finding, ...] = field(default=(), repr=False)  # each gives the list
    fit: Fit | None = field(default=None, repr=False)  # of the nearest correct trainer
    assignment: Assignment = field(default=Assignment(), repr=False)

    @classmethod
    def unreadable(cls, file: str, problem: str) -> "Mark":
        """Make the mark for work on which a person has to decide."""
        headline = "These merges could not be read for certain, so they are not marked."
        return cls("unreadable", headline, (problem,), file=file)

    def __bool__(self) -> bool:
        """A mark is true only for right work, so that `assert bpe.check(…)` cannot mislead."""
        return self.verdict == "right"

    @property
    def explanation(self) -> str:
        """The verdict, its reasons and any cause, as one paragraph."""
        said = [self.headline, *self.reasons] if self.fit else [*self.reasons]
        said += [f"{cause.title}. {cause.text}" for cause in self._causes()]
        return " ".join([*said, *self.notes])

    def parts(self) -> Iterator[Part]:
        """Lay out the verdict, with its causes beside it."""
        tone = _TONES.get(self.verdict, "warning")
        yield Row(Say("\n".join(self.reasons), tone, self.headline), *self._causes())
        yield Say("\n".join(self.notes), "note")
        if self.first_wrong or self.verdict == "incomplete":
            yield Say("A correct trainer, stopped where the right merges end:", "note")

    def _causes(self) -> Iterator[Say]:
        for number, finding in enumerate(self.findings):
            lead = "Or" if number else "Likely cause"
            yield Say(finding.evidence, "info", f"{lead}: {finding.title}")

    @property
    def step(self) -> int:
        """The step at which to open the player: where the list goes wrong or stops too early."""
        stops = self.first_wrong or self.verdict == "incomplete"
        return len(self.fit.pairs) if self.fit and stops else 0

    def replay(self) -> tuple[Replay, int] | None:
        """Give a correct trainer's work as a replay, and the step at which to open it."""
        return self.fit and (correct_run(self.assignment, self.fit, self.wanted), self.step)


@effort(assignment=2)
def correct_run(assignment: Assignment, fit: Fit, wanted: int | None) -> Run:
    """Train correctly, making the student's own choices in ties for as long as they are right."""
    steps = len(fit.pairs) + (0 if fit.is_whole and wanted is None else _STEPS_BEYOND)
    steps = min(steps, limits.APP.merges if wanted is None else wanted)
    source, settings = Bench(assignment).for_engine(fit.trial, fit.rule or "first-seen", steps)
    return make_run(source, settings if fit.rule else replace(settings, picks=fit.pairs[:steps]))


def diagnose(assignment: Assignment, submission: Submission) -> Mark:
    """Check a submission. Only a fault in the assignment itself raises an error."""
    bench, name = bench_for(assignment), submission.name
    try:
        content, tokenizer = read_document(submission)
        bench = _with_hints(bench, tokenizer) if tokenizer else bench
        listings, vocabularies = find_listings(content)
        vocabularies += filter(None, [vocabulary_in(vocabulary_beside(submission), "vocab")])
        marker = tokenizer.alphabet.marker if tokenizer else None
        if not (readings := bench.reader.readings(listings, vocabularies[:4], marker)):
            is_tokens = "This looks like a vocabulary. Give the merges that made it."
            raise BPEError(is_tokens if vocabularies and not listings else no_merges(content))
        reading, fit = _nearest(bench, readings)
    except BPEError as error:
        return Mark.unreadable(name, str(error))
    if doubt := bench.reader.doubt(reading, len(fit.pairs)):
        return Mark.unreadable(name, doubt)
    mark = judge(bench, reading, fit)
    if mark.verdict != "right" and (row := reading.row_lost_in_padding()):
        return Mark.unreadable(name, row.in_doubt())
    if mark.first_wrong:
        findings = () if reading.doubts else findings_for(bench.assignment, reading, fit.trial)
        cause = " or ".join(" and ".join(finding.causes) for finding in findings)
        reasons = mark.reasons if findings else (*mark.reasons, _NO_KNOWN_CAUSE)
        mark = replace(mark, cause=cause or None, findings=findings, reasons=reasons)
    for vocabulary in vocabularies[:1] if mark.verdict in ("right", "legal") else ():
        if fault := vocabulary_fault(vocabulary, fit.pairs, reading.marker, bench.specials):
            headline = "The merges are right, but the vocabulary is wrong."
            score = round(mark.merges / (mark.merges + 1), 4)  # it counts as one more merge
            mark = replace(mark, verdict="wrong", headline=headline, reasons=(fault,))
            mark = replace(mark, cause="vocabulary", score=score)
    unstated = [name for name in bench.specials if name not in (assignment.specials or ())]
    notes = [f"Taken as special tokens: {', '.join(unstated[:5])}"] if unstated else []
    return replace(mark, file=name, notes=(*mark.notes, *notes))


def _with_hints(bench: Bench, tokenizer: Tokenizer) -> Bench:
    """Let a tokenizer supply the pattern and the special tokens, where those are left open."""
    assignment, split = bench.assignment, tokenizer.pretokenizer.only_split
    if split and split.kind == "pattern" and assignment.split is None:
        assignment = assignment._replace(other_pattern=split.pattern)
    used = tuple(special.text for special in tokenizer.specials if special.text in bench.text)
    if assignment.specials is None and not set(used) <= set(bench.specials):
        assignment = assignment._replace(specials=used)
    return bench_for(assignment)


@lru_cache(maxsize=200)
def findings_for(assignment: Assignment, reading: Reading, trial: Trial) -> tuple[Finding, ...]:
    """Search for the causes of a wrong list, unless another student has handed in the same."""
    return find_causes(bench_for(assignment), reading, trial, most=2)


def _nearest(bench: Bench, readings: Sequence[Reading]) -> tuple[Reading, Fit]:
    """Find the reading and the correct trainer that agree the furthest."""

    def nearness(found: tuple[Reading, Fit]) -> tuple[int, ...]:
        """The longest right beginning comes first, and then whatever gives the better verdict."""
        reading, fit = found
        is_right = fit.is_whole and not reading.doubts
        is_complete = is_right and _wanted(bench, reading, fit) in (None, len(fit.pairs))
        return len(fit.pairs), is_right, is_complete, is_right and bool(fit.rule)

    best: tuple[Reading, Fit] | None = None
    reach = 0  # how many of its merges are right
    for reading in readings:
        needless = set()
        for trial in choices(bench.assignment, reading.marker):
            if trial in needless or not bench.could_make(trial, reading, reach):
                continue
            fit = bench.fit(reading, trial)
            if best is None or nearness((reading, fit)) > nearness(best):
                best, reach = (reading, fit), len(fit.pairs)
            if all(nearness(best)):
                return best
            # Pairs in ASCII have the same counts, whether the symbols are bytes or characters.
            met = [*reading.pairs[: len(fit.pairs) + 1], fit.best or ()]
            is_rarer = not fit.is_whole and fit.listed_count < fit.best_count and not reading.loss
            if is_rarer and all(token.isascii() for pair in met for token in pair):
                needless.add(trial._replace(alphabet="characters"))
    assert best is not None  # the first trial is never passed over
    return best


def _wanted(bench: Bench, reading: Reading, fit: Fit) -> int | None:
    """Return the number of merges that the assignment asks of this trainer, if it says."""
    assignment, wanted = bench.assignment, bench.assignment.merges
    if assignment.vocab_size is not None:
        room = assignment.vocab_size - len(bench.spelled(fit.trial)[1].tokens())
        # Programs differ on whether <unk>, and special tokens that nobody stated, are counted.
        reserved = {len(assignment.specials or ()), len(bench.specials)}
        if fit.trial.alphabet == "characters":
            reserved |= {count + 1 for count in reserved}
        allowed = sorted(max(0, room - count) for count in reserved)
        wanted = min(allowed, key=lambda number: abs(number - len(reading.pairs)))
    # Training also stops where no pair is left, or none is frequent enough.
    if not fit.best and (fit.best_count or fit.is_whole) and assignment.states_length:
        return len(fit.pairs) if wanted is None else min(len(fit.pairs), wanted)
    return wanted


def judge(bench: Bench, reading: Reading, fit: Fit) -> Mark:
    """Give the verdict on a list that was read for certain, as far as the trainer follows it."""
    right, wanted = len(fit.pairs), _wanted(bench, reading, fit)
    listed, merges = len(reading.pairs), counted(len(reading.pairs), "merge")
    verdict: Verdict = "right"
    reasons = [f"Settings: {fit.trial.title(fit.rule if fit.ties else None)}.", _ties(fit)]
    if wanted is not None and wanted <= right and wanted < listed:
        verdict, headline = "overlong", f"The list has {merges}, and should stop after {wanted:,}."
        reasons.insert(0, "The merges up to there are right.")
    elif not fit.is_whole:
        verdict, headline = "wrong", f"Merge {right + 1:,} is the first that is wrong."
        rule = next(iter(fit.rules), None) if fit.listed_count == fit.best_count else None
        reasons = [
            _why_wrong(bench, fit, reading.pairs[right]),
            f"Compared with: {fit.trial.title(rule)}.",
        ]
    elif bench.assignment.states_length and right != wanted:
        due = "too early" if wanted is None else f"of the {wanted:,} asked for"
        verdict, headline = (
            "incomplete",
            f"The list is right so far, but stops after {merges} {due}.",
        )
        reasons.insert(0, f"The next pair occurs {times(fit.best_count)}.")
    elif not fit.rule:
        verdict = "legal"
        headline = f"Each of the {merges} has the top count, but the ties follow no tool's rule."
    elif wanted is None:
        are = "is" if listed == 1 else "are"
        headline = f"The {merges} checked {are} right; no number of merges was stated."
    else:
        headline = f"All {merges} are right." if listed > 1 else "The one merge is right."
    asked = wanted or listed
    return Mark(
        verdict,
        headline,
        tuple(reasons),
        first_wrong=right + 1 if verdict == "wrong" else None,
        score=round(min(right / asked, 1.0), 4) if asked else None,
        merges=listed,
        wanted=wanted,
        notes=reading.notes,
        fit=fit,
        assignment=bench.assignment,
    )


def _ties(fit: Fit) -> str:
    if not fit.ties:
        return "No merge was a tie, so every tie rule gives this list."
    if fit.rule:
        return f"That is the tie rule of {TIE_RULES[fit.rule].used_by}."
    ties = counted(fit.ties, "tie")
    if fit.rules:
        return f"In its {ties}, the winner {tie_rules()[fit.rules[0]].winner}."
    return (
        f"No one rule decides its {ties}. That is fine by hand. In a program, it often comes from "
        "the order of a set, or of a dictionary that is updated in place."
    )


def _why_wrong(bench: Bench, fit: Fit, pair: Spelled) -> str:
    """Set the first wrong merge beside the one that a correct trainer makes there."""
    has = f"The list has {pair_label(*pair)}"
    if fit.best is None:
        return f"{has}, but by then every chunk is one token, and no pair is left."
    best = pair_label(*fit.best)
    if len(fit.pairs) < len(bench.given):
        return f"{has}, but the assignment sets {best} for this step."
    if fit.listed_count == fit.best_count and fit.rules:
        wins = f"{best} wins because it {tie_rules()[fit.rules[0]].winner}"
        return f"{has}. It ties with {best} at {fit.best_count:,}, and {wins}."
    made = {left + right for left, right in fit.pairs}
    missing = [t for t in pair if t not in made and not is_symbol(t, fit.trial.marker)]
    if fit.listed_count:
        fault = f"which occurs {times(fit.listed_count)}"
    elif missing:
        fault = f"but {label(missing[0])} is not a token at that step"
    else:
        fault = (
            "which has been merged already" if pair in fit.pairs else "which no chunk holds by then"
        )
    return f"{has}, {fault}. The best pair, {best}, occurs {times(fit.best_count)}."
