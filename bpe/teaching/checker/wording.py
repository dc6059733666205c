"""The sentences for a diagnosis. They suit the student and the marker alike."""

from bpe.display.labels import label, pair_label
from bpe.display.sentences import counted
from bpe.engine.training.ranking import TIE_RULES
from bpe.teaching.checker.diagnosis import Diagnosis, Finding, Mistake
from bpe.teaching.checker.readings import is_symbol
from bpe.teaching.checker.trials import CAUSES, Trial, tie_rules

_NO_KNOWN_CAUSE = (
    "None of the usual causes gives this list. Check that the corpus is exactly the same. If a "
    "program made the list, bpe.check_trainer(train) finds the smallest text on which it fails."
)


def headline(found: Diagnosis) -> str:
    """Give the verdict in one sentence."""
    merges = counted(found.merges, "merge")
    if found.verdict == "unreadable":
        return "These merges could not be read for certain, so they are not marked."
    if found.mistake:
        return f"Merge {found.first_wrong:,} is the first that is wrong."
    if found.verdict == "wrong":
        return "The merges are right, but the vocabulary is wrong."
    if found.verdict == "overlong":
        return f"The list has {merges}, and should stop after {found.wanted:,}."
    if found.verdict == "incomplete":
        due = "too early" if found.wanted is None else f"of the {found.wanted:,} asked for"
        return f"The list is right so far, but stops after {merges} {due}."
    if found.verdict == "legal":
        return f"Each of the {merges} has the top count, but the ties follow no tool's rule."
    if found.wanted is None:
        are = "is" if found.merges == 1 else "are"
        return f"The {merges} checked {are} right; no number of merges was stated."
    return f"All {merges} are right." if found.merges > 1 else "The one merge is right."


def details(found: Diagnosis) -> list[str]:
    """Give the reasons for the verdict, the most important first."""
    if found.problem or not found.trial:
        return [found.problem]
    if mistake := found.mistake:
        rule = found.rule if mistake.occurs == mistake.best_count else None
        said = [_why_wrong(found, mistake), f"Compared with: {_settings(found.trial, rule)}."]
        return said if found.findings else [*said, _NO_KNOWN_CAUSE]
    said = [f"Settings: {_settings(found.trial, found.rule if found.ties else None)}."]
    if found.verdict == "overlong":
        said.insert(0, "The merges up to there are right.")
    if found.verdict == "incomplete":
        said.insert(0, f"The next pair occurs {counted(found.next_count, 'time')}.")
    return [*said, _ties(found)]


def title(finding: Finding) -> str:
    """Name a finding's causes, to follow "Likely cause:"."""
    return ", and ".join(map(cause_name, finding.causes))


def cause_name(cause: str) -> str:
    """Name a cause in the middle of a sentence."""
    name = CAUSES[cause].title
    return name[0].lower() + name[1:]


def evidence(found: Diagnosis, finding: Finding) -> list[str]:
    """Describe the faulty trainer that gives the list, and say how to mend it."""
    advice = " ".join(CAUSES[cause].advice for cause in finding.causes)
    if finding.rule is None:
        return ["Each merge has the top count, but no one rule decides the ties.", advice]
    merges = "this merge" if found.merges == 1 else f"these {found.merges:,} merges"
    does = f"that {finding.trial.slip.does} " if finding.trial.slip.does else ""
    settings = _settings(finding.trial, finding.rule)
    return [f"A trainer {does}gives exactly {merges}, with {settings}.", advice]


def explanation(found: Diagnosis) -> str:
    """Put the verdict, its reasons and any cause into one paragraph."""
    said = details(found) if found.verdict == "unreadable" else [headline(found), *details(found)]
    for number, finding in enumerate(found.findings):
        lead = "Or" if number else "Likely cause"
        said += [f"{lead}: {title(finding)}.", *evidence(found, finding)]
    return " ".join([*said, *found.notes])


def _ties(found: Diagnosis) -> str:
    if not found.ties:
        return "No merge was a tie, so every tie rule gives this list."
    if found.rule:
        return f"That is the tie rule of {TIE_RULES[found.rule].used_by}."
    ties = counted(found.ties, "tie")
    if found.rules:
        return f"In its {ties}, the winner {tie_rules()[found.rules[0]].winner}."
    return (
        f"No one rule decides its {ties}. That is fine by hand. In a program, it often comes from "
        "the order of a set, or of a dictionary that is updated in place."
    )


def _why_wrong(found: Diagnosis, mistake: Mistake) -> str:
    has = f"The list has {pair_label(*mistake.pair)}"
    if mistake.best is None:
        return f"{has}, but by then every chunk is one token, and no pair is left."
    best = pair_label(*mistake.best)
    if mistake.is_given:
        return f"{has}, but the assignment sets {best} for this step."
    if mistake.occurs == mistake.best_count:
        wins = f"{best} wins because it {TIE_RULES[found.rule or 'first-seen'].winner}"
        return f"{has}. It ties with {best} at {mistake.occurs:,}, and {wins}."
    made, marker = (
        {left + right for left, right in found.right},
        found.trial.marker if found.trial else None,
    )
    missing = [
        token for token in mistake.pair if token not in made and not is_symbol(token, marker)
    ]
    if mistake.occurs:
        fault = f"which occurs {counted(mistake.occurs, 'time')}"
    elif missing:
        fault = f"but {label(missing[0])} is not a token at that step"
    elif mistake.pair in found.right:
        fault = "which has been merged already"
    else:
        fault = "which no chunk holds by then"
    return f"{has}, {fault}. The best pair, {best}, occurs {counted(mistake.best_count, 'time')}."


def _settings(trial: Trial, rule: str | None) -> str:
    parts: list[str] = [trial.alphabet]
    if trial.slip.reads not in ("joined", "spaced"):
        parts.append(trial.splitting.title)
    if trial.marker:
        place = "attached to each word's last symbol" if trial.attach else "after each word"
        parts.append(f"{label(trial.marker)} {place}")
    if rule:
        parts.append(f"ties to the pair that {tie_rules()[rule].winner}")
    return "; ".join(parts)
