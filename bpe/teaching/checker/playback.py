"""The correct training run that the player shows beside a diagnosis."""

from dataclasses import replace

from bpe import limits
from bpe.display.run import Run, make_run
from bpe.engine.training.ranking import TIE_RULES
from bpe.engine.work import effort
from bpe.teaching.checker.assignment import Assignment
from bpe.teaching.checker.diagnosis import Diagnosis
from bpe.teaching.checker.trying.corpora import Corpora

_STEPS_BEYOND = 10  # that the player shows after a wrong merge


@effort(assignment=2)
def correct_run(assignment: Assignment, diagnosis: Diagnosis) -> Run:
    """Train correctly, making the submission's own choices in ties for as long as it is right."""
    match = diagnosis.match
    assert match, "an unreadable submission has no run"
    rule = next((rule for rule in match.rules if rule in TIE_RULES), None)
    steps = len(match.pairs) + (_STEPS_BEYOND if diagnosis.mistake else 0)
    if diagnosis.verdict == "incomplete":
        steps = diagnosis.wanted or steps + _STEPS_BEYOND
    if diagnosis.specials:
        stated = assignment.specials or ()
        assignment = assignment._replace(specials=(*stated, *diagnosis.specials))
    steps = min(steps, limits.APP.merges)
    source, settings = Corpora(assignment).for_engine(match.trial, rule or "first-seen", steps)
    return make_run(source, settings if rule else replace(settings, picks=match.pairs))
