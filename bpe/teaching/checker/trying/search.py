"""Finding the settings, or the fault, that reproduce a student's merges.

Trainers are tried in order of how far they depart from the assignment, and the search ends with
the simplest that gives the whole list.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import takewhile

from bpe.engine.training.ranking import TIE_RULES
from bpe.engine.training.settings import Settings
from bpe.engine.work import Progress, silent
from bpe.teaching.checker.assignment import Assignment
from bpe.teaching.checker.reading.choosing import Reader, Reading
from bpe.teaching.checker.reading.losses import Damaged
from bpe.teaching.checker.reading.spellings import Spelled
from bpe.teaching.checker.trying import replay, trials
from bpe.teaching.checker.trying.corpora import Corpora
from bpe.teaching.checker.trying.replay import RULES, Agreement, MergeScript
from bpe.teaching.checker.trying.trials import Trial

MOST_DEPARTURES = 2
_SHOWS_FORM = 3  # right merges, after which a damaged file's layout is taken as known
_REMEMBERED = 20_000  # runs, for the sake of later lists that begin in the same way


@dataclass(frozen=True)
class Result:
    """How far one trainer goes along with one reading of the list."""

    reading: Reading
    script: MergeScript
    trial: Trial
    causes: tuple[str, ...]  # by which the trainer differs from what was asked
    agreement: Agreement

    @property
    def is_whole(self) -> bool:
        """Whether every merge of the submission has the top count for this trainer."""
        is_cut = isinstance(self.script, tuple) and (self.reading.doubt or self.reading.is_partial)
        return self.agreement.is_whole and not is_cut

    def fits(self, rules: Iterable[str]) -> list[str]:
        """Return those of the tie rules with which this trainer gives the whole list."""
        total = len(self.agreement.pairs)
        return [rule for rule in rules if self.is_whole and self.agreement.by_rule[rule] == total]

    def reach(self, ties: str | None) -> int:
        """Count the first merges that are right under a tie rule, or under any choice in a tie."""
        return len(self.agreement.pairs) if ties is None else self.agreement.by_rule[ties]

    def distance(self, ties: str | None) -> float:
        """Count the things that must have gone wrong for this trainer to be the student's."""
        if self.fits([ties] if ties else TIE_RULES):
            return len(self.causes)
        if self.fits(RULES):
            return len(self.causes) + (1 if ties else 0.5)
        if self.is_whole and not self.causes:
            return 1.5 if ties else 0.5
        return float("inf")


class Searcher:
    """Tries trainers for one assignment. What it learns from one list speeds up the next."""

    def __init__(self, assignment: Assignment) -> None:
        settings = assignment._asdict()
        del settings["corpus"], settings["other_pattern"], settings["split"]
        stated = {name: value for name, value in settings.items() if value not in (None, "")}
        Settings(**stated)  # which refuses a setting that makes no sense
        self.assignment, self.corpora = assignment, Corpora(assignment)
        self.reader = Reader(self.corpora.text, assignment.end_of_word, len(self.corpora.specials))
        self._plan = lru_cache(16)(self._trials)
        # For each trainer, its results by the merges that decided them, and those by their number.
        self._known: dict[object, dict[int, dict[MergeScript, list[Agreement]]]] = defaultdict(dict)
        self._remembered = 0
        first = self._plan(None)[0][0]
        self.corpora.digest(first.splitting, "")  # a pattern that is too slow fails here, once
        self.given: tuple[Spelled, ...] = ()
        if assignment.picks:
            self.given = self.corpora.engine_merges(first, "first-seen", len(assignment.picks))

    def _trials(self, marker: str | None) -> list[tuple[Trial, tuple[str, ...]]]:
        """List the trials with their causes, the nearest to the assignment first."""
        every = trials.trials(
            self.assignment, self.corpora.text.isascii(), self.corpora.slips(), marker
        )
        plan = [(trial, trials.departures(self.assignment, trial)) for trial in every]
        return sorted((p for p in plan if len(p[1]) <= MOST_DEPARTURES), key=lambda p: len(p[1]))

    def search(
        self,
        scripts: Sequence[tuple[Reading, MergeScript]],
        progress: Progress = silent,
        most: int = MOST_DEPARTURES,
    ) -> list[Result]:
        """Run trainers on each script until none that is left could explain it more simply."""
        ties, enough = self.assignment.ties, float(most)
        results: list[Result] = []
        plan = [(*entry, *item) for entry in scripts for item in self._plan(entry[0].marker)]
        promise: dict[Trial, int] = defaultdict(int)  # how far each trainer gets without a fault
        explained: set[Trial] = set()
        for level in range(most + 1):
            for faulty in (False, True):
                batch = [p for p in plan if len(p[3]) == level and bool(p[2].slip) == faulty]
                if faulty and level <= enough:
                    batch.sort(key=lambda entry: -promise[_cured(entry[2])])
                for reading, script, trial, causes in batch if level <= enough else ():
                    # Once a fault fits, other splits could only show the same fault again.
                    if explained and level == enough and _cured(trial) not in explained:
                        continue
                    progress(min(len(results), len(plan)), len(plan))
                    for agreement in self._follow(script, trial):
                        results.append(result := Result(reading, script, trial, causes, agreement))
                        enough = min(enough, result.distance(ties))
                        if not faulty:
                            promise[trial] = max(promise[trial], len(agreement.pairs))
                        elif result.distance(ties) == level:
                            explained.add(_cured(trial))
                    if enough == 0 and most and not isinstance(script, tuple):
                        return results  # a damaged file needs only one trainer to restore it
        return results

    def _follow(self, script: MergeScript, trial: Trial) -> list[Agreement]:
        """Follow a script with one trainer, unless an earlier list began in the same way."""
        # Some faults make every pair tie. They would explain any list if ties were left free.
        any_ties = not trial.slip
        if not isinstance(script, tuple):
            return replay.follow(script, self.corpora.trainer(trial), self.given, any_ties)
        chunks = self.corpora.digest(trial.splitting, trial.misreading)
        known = self._known[chunks, trial.alphabet, trial.marker, trial.attach, trial.slip]
        for length, by_start in list(known.items()):
            if found := by_start.get(script[:length]):
                return found
        found = replay.follow(script, self.corpora.trainer(trial), self.given, any_ties)
        if not trial.slip:
            found = [self._with_late_ties(agreement, trial) for agreement in found]
        if self._remembered < _REMEMBERED:
            self._remembered += 1
            length = 1 + max(len(agreement.pairs) for agreement in found)
            known.setdefault(length, {})[script[:length]] = found
        return found

    def _with_late_ties(self, agreement: Agreement, trial: Trial) -> Agreement:
        """Let the real trainer test the ties of a long list, which `replay` leaves untested."""
        pairs, by_rule = agreement.pairs, dict(agreement.by_rule)
        for rule in TIE_RULES:
            if by_rule[rule] > replay.TIES_TESTED:
                both = zip(pairs, self.corpora.engine_merges(trial, rule, len(pairs)), strict=False)
                by_rule[rule] = sum(1 for _ in takewhile(lambda two: two[0] == two[1], both))
        return replace(agreement, by_rule=by_rule)

    def restored(self, forms: Sequence[Damaged], progress: Progress = silent) -> Reading:
        """Recover the merges of a damaged file, as far as any trainer's merges match it."""
        ties = self.assignment.ties
        # Faults take long to try, so they are left out where the file is probably whole.
        scripts = [(form.reading, form) for form in forms]
        results = self.search(scripts, progress, most=int(any(f.is_likely for f in forms)))
        best = min(results, key=lambda result: result.distance(ties))
        if best.distance(ties) > MOST_DEPARTURES:
            faithful = (result for result in results if not result.causes)
            best = max(faithful, key=lambda result: result.reach(None))
        form, pairs, position = best.script, best.agreement.pairs, best.agreement.position
        assert not isinstance(form, tuple)
        notes = (*(best.reading.notes if form.keeps_spelling else ()), form.note)
        reading = replace(best.reading, pairs=pairs, notes=notes, doubt="", is_clear=True)
        if best.is_whole:
            return reading
        tokens = replay.trained(self.corpora.trainer(best.trial), pairs, "first-seen").tokens
        pair = form.pair_at(position, [t for t in tokens if self._exists(t, best.trial)])
        if pair and len(pairs) >= _SHOWS_FORM:
            return replace(reading, pairs=(*pairs, pair), is_partial=True)
        line = form.stuck_at(position)
        fault = "is not the next merge, and cannot be read for certain as any other."
        advice = "Print each token with repr(), so that nothing is lost."
        doubt = line.problem(f"{fault} {advice}") if line and pairs else best.reading.doubt
        return replace(reading, doubt=doubt or "There are no merges here.")

    def _exists(self, token: bytes, trial: Trial) -> bool:
        return self.reader.occurs(token.removesuffix((trial.marker or "").encode()))


def _cured(trial: Trial) -> Trial:
    return Trial(trial.splitting, trial.alphabet, trial.marker, trial.attach)


@lru_cache(maxsize=2)
def searcher_for(assignment: Assignment) -> Searcher:
    """Return the searcher for an assignment. A class's submissions all get the same one."""
    return Searcher(assignment)
