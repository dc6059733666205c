"""What the player says at each step.

A sentence is a list of parts: plain text, a token's id, or (kind, text), where the kind is
"strong", "word" or "advice".
"""

from bpe import limits
from bpe.display.run import Run
from bpe.engine.explanation import Explanation
from bpe.engine.ties import TIE_RULES
from bpe.engine.trace import StopReason

Sentence = list[str | int | tuple[str, str]]


def counted(number: int, noun: str) -> str:
    """
    >>> counted(1, "merge"), counted(1200, "merge")
    ('1 merge', '1,200 merges')
    """
    return f"{number:,} {noun}{'s' * (number != 1)}"


def why_it_wins(run: Run, index: int) -> Sentence:
    trace, step = run.trace, run.trace.steps[index]
    times = "time" if step.count == 1 else "times"
    said: Sentence = ["Next: ", step.left_id, " + ", step.right_id, " → ", step.id]
    said += [f" (token {step.id}). It occurs ", ("strong", f"{step.count:,}"), f" {times}"]
    said += [*_by_word(run, index), "."]
    if index + 1 in run.by_hand:
        top = trace.leading(index)[0][2]
        rival = f"one of {step.tied:,} that tie" if step.count == top else f"the best has {top:,}"
        said.append(f" This pair was picked by hand: {rival}.")
    elif step.tied > 1:
        said.append(f" {step.tied:,} pairs tie; this one {TIE_RULES[trace.settings.ties].winner}.")
    if step.replaced < step.count:
        said.append(f" They overlap, so only {step.replaced:,} can be merged, left to right.")
    return said


def _by_word(run: Run, index: int) -> Sentence:
    if run.trace.settings.split.kind == "none" and not run.pages.weights:
        return []
    shares, others = run.shares(index)
    if len(shares) == 1:
        return [", in ", _word(shares[0][0])]
    said: Sentence = []
    for word, count in shares:
        said += [f" + {count:,} in " if said else f" = {count:,} in ", _word(word)]
    if others:
        rest = run.trace.steps[index].count - sum(count for _, count in shares)
        noun = "words" if run.pages.weights else "chunks"
        said.append(f" + {rest:,} in {others:,} other {noun}")
    return said


def _word(text: str) -> tuple[str, str]:
    return "word", text if len(text) <= 18 else text[:17] + "…"


def why_it_stopped(run: Run) -> Sentence:
    trace, least = run.trace, run.trace.settings.min_count
    done = counted(len(trace.steps), "merge")
    if not trace.first_length:
        return ["There is no text to learn from. Type, paste or upload some, or take an example."]
    if trace.stop_reason is StopReason.NO_PAIRS and not trace.steps:
        return ["There is no pair to merge: no chunk has two symbols side by side. Add more text."]
    asked = trace.settings.merges
    reason = {
        StopReason.REACHED: "that is the number asked for.",
        StopReason.NO_PAIRS: "every chunk is now one token, so no pair is left"
        + (f" for the rest of the {asked:,} asked for." if asked else "."),
        StopReason.MIN_COUNT: f"no pair occurs {'twice' if least == 2 else f'{least:,} times'}.",
        StopReason.VOCABULARY_FULL: "the tokens add up to "
        f"{limits.megabytes(limits.VOCABULARY_BYTES)}, the limit for a vocabulary.",
    }[trace.stop_reason]
    advice = {
        StopReason.REACHED: " Raise it in Settings to go on.",
        StopReason.MIN_COUNT: " Add text, or lower the minimum count in Settings, to go on.",
    }.get(trace.stop_reason, "")
    return [("strong", f"Training stopped after {done}"), f": {reason}", ("advice", advice)]


def why_it_merges(explanation: Explanation, index: int) -> Sentence:
    event = explanation.events[index]
    if event.left_id is None or event.right_id is None:
        return ["Next: the whole chunk ", event.id, " is a token, so it is looked up, not merged."]
    said: Sentence = ["Next: ", event.left_id, " + ", event.right_id, " → ", event.id]
    said += [f" (token {event.id}), in {counted(event.replaced, 'place')}. Its rank, "]
    lowest = ", is the lowest: of the pairs here, it was learned first."
    alone = ", is the only one: no other pair here was ever learned."
    return [*said, ("strong", f"{event.rank:,}"), lowest if len(event.candidates) > 1 else alone]


def encoding_done(explanation: Explanation) -> Sentence:
    tokens = counted(len(explanation.ids), "token")
    return [("strong", f"Done: {tokens}"), ". No two neighbours make a pair that was learned."]
