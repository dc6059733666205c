"""The sentences for a diagnosis. They suit the student and the marker alike."""

from bpe.display.labels import label, pair_label
from bpe.display.sentences import counted
from bpe.engine.training.ranking import TIE_RULES
from bpe.teaching.checker.causes import CAUSES
from bpe.teaching.checker.diagnosis import CauseFit, Diagnosis, Finding, Mistake, NearestTrainer
from bpe.teaching.checker.trying.replay import RULES
from bpe.teaching.checker.trying.trials import SLIPS, Trial

_MOST_NAMED = 3  # of the other splits that fit too


def headline(diagnosis: Diagnosis) -> str:
    """Give the verdict in one sentence."""
    total, wanted = diagnosis.merges, diagnosis.wanted
    if diagnosis.verdict == "unreadable":
        return "These merges could not be read, so they are not marked."
    if diagnosis.verdict == "wrong":
        return f"Merge {diagnosis.first_wrong:,} is the first that is wrong."
    if diagnosis.verdict == "legal":
        return "Every merge has the top count, but the ties follow no tool's rule."
    if diagnosis.verdict == "overlong":
        return f"The list has {counted(total, 'merge')}, and should stop after {wanted:,}."
    if diagnosis.verdict == "incomplete":
        due = "too early" if wanted is None else f"of the {wanted:,} asked for"
        return f"The list is right so far, but stops after {counted(total, 'merge')} {due}."
    return f"All {total:,} merges are right." if total > 1 else "The one merge is right."


def details(diagnosis: Diagnosis) -> list[str]:
    """Give the reasons for the verdict, the most important first."""
    match = diagnosis.match
    if match is None:
        return [diagnosis.problem]
    rule = next((rule for rule in match.rules if rule in TIE_RULES), None)
    if diagnosis.mistake:
        is_tie = diagnosis.mistake.kind == "tie"
        said = [
            _why_wrong(diagnosis.mistake, rule),
            f"Compared with: {_settings(match.trial, rule if is_tie else None, match)}.",
        ]
        if not diagnosis.findings:
            said.append(
                "None of the usual causes reproduces the list. Compare the pair counts at this "
                "step, and check that the corpus is exactly the same."
            )
        return said
    said = [f"Settings: {_settings(match.trial, rule, match)}."]
    if diagnosis.verdict == "overlong":
        said.insert(0, "The merges up to there are right.")
    if diagnosis.verdict == "incomplete":
        said.insert(0, f"The next pair occurs {counted(match.next_count, 'time')}.")
    if diagnosis.wanted is None and diagnosis.verdict != "incomplete" and match.next_count:
        said.append("No number of merges was stated, so the list's length is not checked.")
    return said if rule else said + _odd_ties(match)


def asides(diagnosis: Diagnosis) -> list[str]:
    """Say which other settings give the same right list, and whose tie rule it follows."""
    match = diagnosis.match
    if match is None or diagnosis.verdict != "right":
        return []
    first, *others = (RULES[rule] for rule in match.rules if rule in TIE_RULES)
    said = [f"The tie rule “{first.title}” is that of {first.used_by}."]
    if not match.ties:
        said = ["No merge was a tie, so every tie rule gives this list."]
    elif others:
        said.append(f"These tie rules fit too: {', '.join(rule.title for rule in others)}.")
    if titles := [splitting.title for splitting in match.other_splittings]:
        more = f"; and {len(titles) - _MOST_NAMED} more" if titles[_MOST_NAMED:] else ""
        said.append(f"These fit too: {'; '.join(titles[:_MOST_NAMED])}{more}.")
    return said


def notes(diagnosis: Diagnosis) -> list[str]:
    """Say how the submission and the corpus were read."""
    said = list(diagnosis.notes)
    if diagnosis.specials:
        said.append(f"Taken as special tokens: {', '.join(diagnosis.specials[:5])}")
    return said


def title(finding: Finding) -> str:
    """Name a finding's causes, to follow "Likely cause:"."""
    titles = (CAUSES[cause].title for cause in finding.causes)
    return ", and ".join(name[0].lower() + name[1:] for name in titles)


def evidence(diagnosis: Diagnosis, finding: Finding) -> str:
    """Describe the faulty trainer that gives the list."""
    merges = "this merge" if diagnosis.merges == 1 else f"these {diagnosis.merges:,} merges"
    if finding.rule is None:
        return "Each merge has the top count, but no one rule decides the ties."
    does = f"that {SLIPS[finding.trial.slip].does} " if finding.trial.slip else ""
    settings = _settings(finding.trial, finding.rule, diagnosis.match)
    return f"A trainer {does}gives exactly {merges}, with {settings}."


def advice(finding: Finding) -> str:
    """Say how to mend a finding's faults."""
    return " ".join(CAUSES[cause].advice for cause in finding.causes)


def outcome(diagnosis: Diagnosis, attempt: CauseFit) -> str:
    """Say how far the trainers with one cause got."""
    reach, total = attempt.reach, diagnosis.merges
    if reach == total:
        return f"gives all {total:,}"
    said = f"gives the first {reach:,} of {total:,}" if reach else "fails at the first merge"
    return f"{said}; stopped to save time, so try a smaller corpus" if attempt.gave_up else said


def explanation(diagnosis: Diagnosis) -> str:
    """Put the verdict, its reasons and any cause into one paragraph."""
    said = details(diagnosis)
    if diagnosis.verdict != "unreadable":
        said.insert(0, headline(diagnosis))
    for number, finding in enumerate(diagnosis.findings):
        lead = "Or" if number else "Likely cause"
        said += [f"{lead}: {title(finding)}.", evidence(diagnosis, finding), advice(finding)]
    return " ".join(said + notes(diagnosis))


def _odd_ties(match: NearestTrainer) -> list[str]:
    ties = counted(match.ties, "tie")
    if match.rules:
        return [f"In its {ties}, the winner {RULES[match.rules[0]].winner}."]
    return [
        f"No one rule decides its {ties}. That is fine by hand. In a program, it often comes from "
        "the order of a set, or of a dictionary that is updated in place."
    ]


def _why_wrong(mistake: Mistake, rule: str | None) -> str:
    has, best = f"The list has {pair_label(*mistake.pair)}", pair_label(*mistake.best)
    if mistake.kind == "none-left":
        return f"{has}, but by then every chunk is one token, and no pair is left."
    if mistake.kind == "not-given":
        return f"{has}, but the assignment sets {best} for this step."
    if mistake.kind == "tie":
        reason = RULES[rule or "first-seen"].winner
        return (
            f"{has}. It ties with {best} at {mistake.count:,}, and {best} wins because it {reason}."
        )
    if mistake.kind == "no-token":
        fault = f"but {label(mistake.missing)} is not a token at that step"
    elif mistake.kind == "repeated":
        fault = "which has been merged already"
    elif mistake.count:
        fault = f"which occurs {counted(mistake.count, 'time')}"
    else:
        fault = "which no chunk holds by then"
    return f"{has}, {fault}. The best pair, {best}, occurs {counted(mistake.best_count, 'time')}."


def _settings(trial: Trial, rule: str | None, match: NearestTrainer | None) -> str:
    either = match and match.any_alphabet and rule != "huggingface"
    parts: list[str] = ["bytes or characters" if either else trial.alphabet]
    if trial.slip not in ("joined", "spaced"):
        parts.append(trial.splitting.title)
    if trial.marker:
        place = "attached to each word's last symbol" if trial.attach else "after each word"
        parts.append(f"{label(trial.marker)} {place}")
    if rule:
        parts.append(f"ties to the pair that {RULES[rule].winner}")
    return "; ".join(parts)
