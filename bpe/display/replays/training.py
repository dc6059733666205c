"""BPE training as a replay: each step counts the pairs and merges the most frequent one."""

from typing import ClassVar

from bpe import limits, reference
from bpe.display.legend import Legend, Origin
from bpe.display.player import Candidate, Change, CodeLine, Frame, Wording, main_loop
from bpe.display.run import Run
from bpe.display.sentences import Sentence, counted, merge_of, strong, word
from bpe.engine.training.algorithms import AnySettings
from bpe.engine.training.ranking import TIE_RULES
from bpe.engine.training.trace import StopReason

BARS = 10
NO_TEXT = "There is no text to learn from. Type, paste or upload some, or take an example."


class TrainingReplay:
    """A training run, with the members that `frames.Replay` describes."""

    wording: ClassVar[Wording] = {
        "steps": "merges",
        "step": "merge",
        "curve": "Curve: bytes per token",
        "candidates": "Most frequent pairs",
        "history": "Merges so far",
        "pick": "click one to merge it",
        "question": "Which pair occurs most often?",
        "separator": " + ",
        "verb": " has ",
        "survey": [strong("Count"), " every pair of neighbouring tokens."],
        "result": [strong("Merge:"), " the pair is now one token, everywhere. "],
    }
    code: ClassVar[list[CodeLine]] = main_loop(
        reference.learn,
        {"count_pairs(": "survey", "choose(": "choice", "merge(": "result", ".append(": "result"},
    )

    def __init__(self, run: Run) -> None:
        self.run, self.name, self.pages = run, run.name, run.pages
        self.total = len(run.trace.steps)

    def legend(self) -> Legend:
        """Start a legend in which each learned token comes from the merge that made it."""
        trace = self.run.trace

        def origin(id: int) -> Origin | None:
            if not trace.log.first_id <= id < len(trace.log.tokens):
                return None
            step = trace.steps[id - trace.log.first_id]
            return Origin(step.left_id, step.right_id, id - trace.log.first_id + 1)

        return Legend(self.run.tokenizer, origin)

    def frame(self, step: int) -> Frame:
        """Describe the corpus after `step` merges, and the merge that comes next."""
        run = self.run
        return {
            "sentence": self._why(step) if step < self.total else why_it_stopped(run),
            "candidates": self._candidates(step),
            "figures": {
                "tokens": f"{run.trace.log.corpus_tokens(step):,}",
                vocabulary_label(
                    run.trace.log.settings
                ): f"{run.trace.log.vocabulary_size(step):,}",
                "bytes per token": f"{run.ratio(step):.2f}",
            },
        }

    def change(self, step: int) -> Change:
        """Write merge number `step` as "a + b → ab"."""
        merge = self.run.trace.steps[step - 1]
        sentence = merge_of(merge.left_id, merge.right_id, merge.id)
        return {"label": f"merge {step:,}", "sentence": sentence}

    def height(self, step: int) -> float:
        """Return the compression ratio after `step` merges."""
        return self.run.ratio(step)

    def _why(self, step: int) -> Sentence:
        return why_it_wins(self.run, step)

    def _candidates(self, step: int) -> list[Candidate]:
        trace, chosen = self.run.trace, None
        pairs = trace.log.leading(step)[:BARS]
        if step < self.total:
            merge = trace.steps[step]
            chosen = (merge.left_id, merge.right_id, merge.count)
            if chosen not in pairs:  # a rare pair was picked by hand, and must still have a bar
                pairs[-1] = chosen
        counts = [count for _, _, count in pairs]
        top = max(counts, default=0)
        candidates = []
        for left, right, count in pairs:
            bar: Candidate = {
                "tokens": [left, right],
                "figure": f"{count:,}",
                "length": round(count / top, 2),
            }
            if count == top:
                bar["best"] = True
            if (left, right, count) == chosen:
                bar["chosen"], bar["mark"] = True, "next"
            elif chosen and count == top and counts.count(top) > 1:
                bar["mark"] = "tied"
            candidates.append(bar)
        return candidates


def vocabulary_label(settings: AnySettings) -> str:
    """Name the tokens that the books leave out when they count a vocabulary."""
    extras = [name for name in settings.reserved if name not in settings.specials]
    if settings.specials:
        extras.append(f"{len(settings.specials):,} special")
    return f"in vocabulary, with {' and '.join(extras)}" if extras else "in vocabulary"


def why_it_wins(run: Run, index: int) -> Sentence:
    """Say which pair `steps[index]` merges, how often it occurs, and how a tie was settled."""
    trace, step = run.trace, run.trace.steps[index]
    times = "time" if step.count == 1 else "times"
    said: Sentence = ["Next: ", *merge_of(step.left_id, step.right_id, step.id), ". It occurs "]
    said += [strong(f"{step.count:,}"), f" {times}", *_count_by_word(run, index), "."]
    if index + 1 in run.by_hand:
        _, _, top = trace.log.leading(index)[0]
        rival = f"one of {step.tied:,} that tie" if step.count == top else f"the best has {top:,}"
        said.append(f" This pair was picked by hand: {rival}.")
    elif step.tied > 1:
        said.append(
            f" {step.tied:,} pairs tie; this one {TIE_RULES[trace.log.settings.ties].winner}."
        )
    if step.replaced < step.count:
        said.append(f" They overlap, so only {step.replaced:,} can be merged, left to right.")
    said.append(f" The new token gets id {step.id}")
    if index == 0:
        said.append(f", because the single {trace.log.settings.alphabet} have 0 to {step.id - 1}")
    return [*said, "."]


def _count_by_word(run: Run, index: int) -> Sentence:
    """Write a pair's count as a sum over the chunks that hold it."""
    if run.trace.log.settings.split.kind == "none" and not run.pages.weights:
        return []
    shares, others = run.shares(index)
    if len(shares) == 1:
        return [", in ", word(shares[0][0])]
    said: Sentence = []
    for chunk, count in shares:
        said += [f" + {count:,} in " if said else f" = {count:,} in ", word(chunk)]
    if others:
        rest = run.trace.steps[index].count - sum(count for _, count in shares)
        noun = "words" if run.pages.weights else "chunks"
        said.append(f" + {rest:,} in {others:,} other {noun}")
    return said


def why_it_stopped(run: Run) -> Sentence:
    """Say why training ended, and which setting would let it go on."""
    trace, least = run.trace, run.trace.log.settings.min_count
    if not trace.log.first_length:
        return [NO_TEXT]
    if trace.stop_reason is StopReason.NO_PAIRS and not trace.steps:
        return ["There is no pair to merge: each word is a single token already. Add more text."]
    asked = trace.log.settings.merges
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
    done = counted(len(trace.steps), "merge")
    return [strong(f"Training stopped after {done}"), f": {reason}", {"advice": advice}]
