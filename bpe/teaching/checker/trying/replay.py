"""Following a student's merges with one trainer, to see how far the two agree.

The trainer does not choose. At each step it asks whether the student's pair has the top count, and
which tie rules would have picked it. So one run tests every rule, and a bad guess ends early.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bpe.engine.training.ranking import TIE_RULES, TieKey, TieRule
from bpe.teaching.checker.reading.losses import Damaged
from bpe.teaching.checker.reading.spellings import Spelled
from bpe.teaching.checker.trying.trainers import Trainer

MergeScript = tuple[Spelled, ...] | Damaged  # the merges, or a damaged file to compare merges with

RECOUNTS = 20_000_000  # symbols that one run may count again
TIES_TESTED = 2_000  # merges whose ties are tested here; by then, thousands of pairs can tie


@dataclass(frozen=True)
class _Reversed:
    """A sort key that puts the smallest value last."""

    value: object

    def __gt__(self, other: Any) -> bool:
        return bool(self.value < other.value)


# Rules that no library uses, but that one line of Python easily gives.
_ACCIDENTAL: dict[str, tuple[TieKey, str]] = {
    "last-seen": (lambda pair, place, tokens: place, "is the last to appear in the text"),
    "smallest": (
        lambda pair, place, tokens: _Reversed((tokens[pair[0]], tokens[pair[1]])),
        "has the smallest bytes",
    ),
    "highest-ids": (lambda pair, place, tokens: pair, "has the highest ids"),
    "greatest-joined": (
        lambda pair, place, tokens: tokens[pair[0]] + tokens[pair[1]],
        "has the greatest bytes once its two tokens are joined",
    ),
    "smallest-joined": (
        lambda pair, place, tokens: _Reversed(tokens[pair[0]] + tokens[pair[1]]),
        "has the smallest bytes once its two tokens are joined",
    ),
}
RULES = TIE_RULES | {
    name: TieRule(key, name.replace("-", " "), winner, "")
    for name, (key, winner) in _ACCIDENTAL.items()
}
_BY_PLACE = ("first-seen", "last-seen")


@dataclass(frozen=True)
class Agreement:
    """How far a trainer goes along with a list."""

    pairs: tuple[Spelled, ...]  # the list's first merges, for as long as each has the top count
    counts: tuple[int, ...]  # the top count before each of them, and after the last
    by_rule: Mapping[str, int]  # how many of them each tie rule would have chosen
    ties: int  # how many of them were ties
    position: int  # where in the script it stopped
    is_whole: bool  # that was the end
    gave_up: bool = False  # it stopped because the work was too much
    had_choice: bool = False  # at some step, two tied pairs would be written alike


def follow(
    script: MergeScript, start: Trainer, given: Sequence[Spelled], any_ties: bool
) -> list[Agreement]:
    """Follow a list from a trainer's first step. `given` are first merges that were set by hand.

    With `any_ties` it goes on after the list's choices in ties have ruled out every tie rule.

    There is one result, unless the list could mean either of two tied pairs somewhere. Then there
    is one for each tie rule's way of choosing between them.
    """
    runs = (_follow(script, start, given, any_ties, rule) for rule in RULES)
    first = next(runs)
    return [first, *runs] if first.had_choice else [first]


def _follow(
    script: MergeScript, trainer: Trainer, given: Sequence[Spelled], any_ties: bool, favour: str
) -> Agreement:
    pairs: list[Spelled] = []
    counts, by_rule = [trainer.top_count], dict.fromkeys(RULES, 0)
    ties = position = 0
    had_choice = False
    while trainer.recounted <= RECOUNTS:
        step = len(pairs)
        tied = best_pairs(trainer, given[step : step + 1])
        if not (matching := _matching(script, position, trainer, tied)):
            break
        had_choice = had_choice or len(matching) > 1
        pair = winner(trainer, favour, matching)
        for rule in [rule for rule, agreed in by_rule.items() if agreed == step]:
            if len(tied) == 1 or step >= TIES_TESTED or _wins(trainer, rule, pair, tied):
                by_rule[rule] += 1
        if not any_ties and max(by_rule.values()) == step:
            break
        if len(tied) > 1:
            ties += 1
        if step == 0:  # most trainers fail at once, and so need no copy
            trainer = trainer.copy()
        pairs.append(trainer.spelled(pair))
        trainer.merge(pair)
        counts.append(trainer.top_count)
        position = matching[pair]
    if isinstance(script, tuple):
        is_whole = position == len(script)
    else:
        is_whole = bool(pairs) and script.stuck_at(position) is None
    gave_up = not is_whole and trainer.recounted > RECOUNTS
    return Agreement(
        tuple(pairs), tuple(counts), by_rule, ties, position, is_whole, gave_up, had_choice
    )


def best_pairs(trainer: Trainer, given: Sequence[Spelled] = ()) -> Collection[str]:
    """Return the pairs that may be merged next: the one that is given, or those of top count."""
    if given:
        return [pair for pair in trainer.counts if trainer.spelled(pair) == given[0]]
    return trainer.by_count.get(trainer.top_count, ())


def _matching(
    script: MergeScript, position: int, trainer: Trainer, tied: Collection[str]
) -> dict[str, int]:
    """Find the tied pairs that the script could mean next, each with the position after it."""
    if not isinstance(script, tuple):
        ends = {pair: script.after(position, *trainer.spelled(pair)) for pair in tied}
        return {pair: end for pair, end in ends.items() if end is not None}
    if position == len(script):
        return {}
    if len(trainer.names) < len(trainer.tokens):  # two tokens are spelled alike
        return {pair: position + 1 for pair in tied if trainer.spelled(pair) == script[position]}
    pair = "".join(trainer.names.get(token, "") for token in script[position])
    return {pair: position + 1} if pair in tied else {}


def winner(trainer: Trainer, rule: str, pairs: Collection[str]) -> str:
    """Return the pair that a tie rule picks."""
    return max(pairs, key=_tie_key(trainer, rule)) if len(pairs) > 1 else next(iter(pairs))


def _wins(trainer: Trainer, rule: str, pair: str, tied: Collection[str]) -> bool:
    key = _tie_key(trainer, rule)
    own = key(pair)
    return not any(key(other) > own for other in tied)


def _tie_key(trainer: Trainer, rule: str) -> Callable[[str], Any]:
    key, tokens = RULES[rule].key, trainer.tokens
    if rule in _BY_PLACE:
        return lambda pair: key((ord(pair[0]), ord(pair[1])), trainer.place(pair), tokens)
    return lambda pair: key((ord(pair[0]), ord(pair[1])), 0, tokens)


def trained(start: Trainer, pairs: Sequence[Spelled], rule: str) -> Trainer:
    """Return a copy of a trainer after some merges, each of which it is known to allow."""
    trainer = start.copy()
    for left, right in pairs:
        pair = trainer.names[left] + trainer.names[right]
        if len(trainer.names) < len(trainer.tokens):
            alike = best_pairs(trainer, [(left, right)])
            pair = winner(trainer, rule, set(alike).intersection(best_pairs(trainer)) or alike)
        trainer.merge(pair)
    return trainer
