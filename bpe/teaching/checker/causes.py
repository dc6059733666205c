"""Finding why a list is wrong. A cause is named only if a trainer with that fault gives all of it.

The search is bounded by work, in symbols counted, and not by time. So every machine finds the same.
"""

from collections.abc import Iterator
from typing import NamedTuple

from bpe.display.sentences import counted
from bpe.engine.training.ranking import TIE_RULES
from bpe.engine.work import effort
from bpe.teaching.checker.assignment import Assignment
from bpe.teaching.checker.bench import Bench, bench_for
from bpe.teaching.checker.faults import CAUSES, NO_SLIP, SLIPS, Intake
from bpe.teaching.checker.readings import Reading
from bpe.teaching.checker.trials import Trial, choices, departures, tie_rules, trials

SEARCH_WORK = 2_000_000  # on any corpus
SEARCH_TRAININGS = 60  # and this much more for each byte of the distinct chunks


class Finding(NamedTuple):
    """A faulty trainer that gives a whole list."""

    causes: tuple[str, ...]  # keys of CAUSES, all needed together
    title: str  # those in words, to follow "Likely cause:"
    evidence: str  # describes that trainer, and says how to mend it


def find_causes(bench: Bench, reading: Reading, nearest: Trial, most: int) -> tuple[Finding, ...]:
    """Find the faulty trainers that give a whole list with the fewest causes, up to `most`."""
    findings: dict[tuple[str, ...], Finding] = {}
    for _, finding in _reproducing(bench, reading, nearest, most):
        findings.setdefault(finding.causes, finding)
    fewest = min(map(len, findings), default=0)
    return tuple(finding for causes, finding in findings.items() if len(causes) == fewest)


def _reproducing(
    bench: Bench, reading: Reading, nearest: Trial, most_causes: int
) -> Iterator[tuple[Trial, Finding]]:
    """Yield the faulty trainers that give a whole list, trying the likeliest first."""
    assignment = bench.assignment
    work = SEARCH_WORK + SEARCH_TRAININGS * bench.size(nearest)
    usual = choices(assignment, reading.marker)[0]
    slips = [NO_SLIP, *(slip for slip in SLIPS if not _is_idle(bench, slip.intake.of_text))]
    chunked = {(nearest.splitting, Intake())}

    def unlikeliness(trial: Trial) -> tuple[int, ...]:
        changes = min(_changes(trial, nearest), _changes(trial, usual))
        return max(1, len(departures(assignment, trial))), min(changes, 2), slips.index(trial.slip)

    for trial in sorted(trials(assignment, reading.marker, slips), key=unlikeliness):
        causes = departures(assignment, trial)
        if len(causes) > most_causes or work <= 0:
            return
        if (trial.splitting, trial.slip.intake) not in chunked:
            chunked.add((trial.splitting, trial.slip.intake))
            work -= len(bench.text) // 2
        if not bench.could_make(trial, reading, 30):
            continue
        # Some faults make every pair tie. They would explain any list if ties were left free.
        fit = bench.follow(reading, trial, [*tie_rules()], not causes, work)
        work -= fit.work
        rule = assignment.ties if assignment.ties in fit.rules else next(iter(fit.rules), None)
        causes += () if assignment.ties in (None, rule) else ("ties",)
        if fit.is_whole and 0 < len(causes) <= most_causes:
            most_causes = len(causes)
            yield trial, _finding(trial, rule, causes, len(fit.pairs))


def _finding(trial: Trial, rule: str | None, causes: tuple[str, ...], merges: int) -> Finding:
    does = f"that {trial.slip.does} " if trial.slip.does else ""
    gives = f"gives exactly the same {counted(merges, 'merge')}, with {trial.title(rule)}."
    free = "Each merge has the top count, but no one rule decides the ties."
    evidence = [f"A trainer {does}{gives}" if rule else free, *(CAUSES[c].advice for c in causes)]
    return Finding(causes, ", and ".join(CAUSES[c].name for c in causes), " ".join(evidence))


def _is_idle(bench: Bench, intake: Intake) -> bool:
    """Tell whether a wrong way to take in a text changes nothing in this corpus."""
    return intake != Intake() and bench.stretches(intake) == bench.stretches(Intake())


def _changes(trial: Trial, other: Trial) -> int:
    """Count the respects in which two trials differ."""
    return sum(a != b for a, b in zip(trial, other, strict=True))


def hidden_faults(assignment: Assignment) -> list[str]:
    """Name the known faults that change no merge on this corpus, and so would be marked right."""
    bench, most = bench_for(assignment), assignment.merges
    usual = bench.usual
    if assignment.vocab_size is not None:
        symbols = len(bench.spelled(usual)[1].tokens())
        most = max(0, assignment.vocab_size - symbols - len(bench.specials))
    reading = Reading(bench.merges(assignment.ties or "first-seen", most), usual.marker)
    hidden = ["lower-case"] if bench.text == bench.text.lower() else []
    if assignment.specials and not any(name in bench.text for name in bench.specials):
        hidden.append("through-special")
    for trial, finding in _reproducing(bench, reading, usual, 1):
        hidden += finding.causes if _changes(trial, usual) == 1 else ()
    if assignment.ties and bench.follow(reading, usual, [*TIE_RULES], True).rules[1:]:
        hidden.append("ties")
    return list(dict.fromkeys(hidden)) if reading.pairs else []


@effort(always=5_000, assignment=40)
def blind_spots(assignment: Assignment) -> str:
    """Say which known faults the assignment's corpus cannot reveal, if there are any."""
    names = "; ".join(CAUSES[cause].name for cause in hidden_faults(assignment))
    return names and f"On this corpus, a trainer with one of these faults is marked right: {names}."
