"""Unigram training as a replay: each step prices every piece, and removes the cheapest."""

from bisect import bisect_right
from typing import ClassVar

from bpe.display.legend import Legend
from bpe.display.player import Candidate, Change, CodeLine, Frame, Wording, main_loop
from bpe.display.replays.training import NO_TEXT, vocabulary_label
from bpe.display.run import UnigramRun
from bpe.display.sentences import Sentence, counted, strong, token, word
from bpe.engine.training.unigram import reference
from bpe.engine.training.unigram.trainer import CHEAPEST

_WORDS_NAMED = 2
_QUIET_STEPS = 5  # after more steps than this that change no cut, it is worth skipping ahead
_PIECES_DRAWN = 6  # of a word's new cut


class UnigramTrainingReplay:
    """A Unigram run, with the members that `frames.Replay` describes.

    A piece keeps its id in the starting vocabulary throughout.
    """

    wording: ClassVar[Wording] = {
        "steps": "removals",
        "step": "removal",
        "curve": "Curve: the loss",
        "candidates": "Cost of removing",
        "history": "Removed so far",
        "pick": "click one to remove it",
        "question": "Which piece can go with the least rise in the loss?",
        "separator": " ",
        "verb": " costs ",
        "survey": [strong("Price"), " every piece: how much would the loss rise without it?"],
        "result": [strong("Remove"), " the piece, and cut the words again. "],
    }
    code: ClassVar[list[CodeLine]] = main_loop(
        reference.train,
        {"removal_costs(": "survey", "min(": "choice", "del ": "result", ".append(": "result"},
    )

    def __init__(self, run: UnigramRun) -> None:
        self.run, self.name, self.pages = run, run.name, run.pages
        self.total = len(run.trace.steps)
        self._recutting = [number for number, s in enumerate(run.trace.steps, 1) if s.recut]

    def legend(self) -> Legend:
        """Start a legend of the starting vocabulary."""
        return Legend(self.run.trace.tokenizer(0))

    def frame(self, step: int) -> Frame:
        """Describe the corpus after `step` removals, and the removal that comes next."""
        log = self.run.trace.log
        return {
            "sentence": self._why(step) if step < self.total else self._why_it_stopped(),
            "candidates": self._candidates(step),
            "figures": {
                "tokens": f"{log.corpus_tokens(step):,}",
                vocabulary_label(log.settings): f"{log.vocabulary_size(step):,}",
                "loss": f"{self.height(step):,.2f}",
            },
        }

    def change(self, step: int) -> Change:
        """Name the piece that removal number `step` took."""
        sentence: Sentence = [token(self.run.trace.steps[step - 1].id)]
        return {"label": f"removal {step:,}", "sentence": sentence}

    def height(self, step: int) -> float:
        """Return the loss after `step` removals."""
        return self.run.trace.loss(step)

    def _candidates(self, step: int) -> list[Candidate]:
        """Give a bar to the cheapest pieces, to the dearest for contrast, and to the chosen one."""
        trace = self.run.trace
        costs, chosen = dict(trace.log.standings[step].extremes), None
        removable = sum(len(piece) > 1 for piece in trace.log.pieces) - step
        dearest = list(costs)[CHEAPEST:] if removable > len(costs) else []
        if step < self.total:
            chosen = trace.steps[step].id
            if chosen not in costs:  # it was picked by hand
                del costs[list(costs)[CHEAPEST - 1]]
                costs[chosen] = trace.steps[step].cost
        amounts = sorted(costs.values())
        candidates = []
        for id in sorted(costs, key=costs.__getitem__):
            bar: Candidate = {
                "tokens": [id],
                "figure": amount(costs[id]),
                "length": round(costs[id] / (amounts[-1] or 1), 2),
            }
            if costs[id] == amounts[0]:
                bar["best"] = True
            if id == chosen:
                bar["chosen"], bar["mark"] = True, "next"
            elif chosen is not None and costs[id] == amounts[0] and amounts.count(amounts[0]) > 1:
                bar["mark"] = "tied"
            elif id in dearest and costs[id]:
                bar["mark"] = "costliest"
            candidates.append(bar)
        return candidates

    def _why(self, step: int) -> Sentence:
        """Say what the next removal costs, which words it cuts anew, and what the loss becomes."""
        trace, removal = self.run.trace, self.run.trace.steps[step]
        said: Sentence = ["Next: remove ", token(removal.id), ". That costs "]
        said.append(strong(amount(removal.cost)))
        if not trace.log.users[step]:
            said.append(": no word's best cut has it.")
        else:
            said.append("." if removal.cost else ": other cuts are just as probable.")
        lowest = trace.log.standings[step].extremes[0][1]
        if removal.cost > lowest:
            said.append(f" It was picked by hand: the cheapest costs {amount(lowest)}.")
        elif step + 1 in self.run.by_hand:
            said.append(f" It was picked by hand: one of {removal.tied:,} that tie.")
        elif removal.tied > 1:
            said.append(f" {removal.tied:,} pieces tie; this one comes first in the vocabulary.")
        said += self._new_cuts(step)
        before, after = (f"{trace.loss(k):,.2f}" for k in (step, step + 1))
        said.append(f" The rest share its probability, and the loss goes from {before} to {after}.")
        later = self._recutting[bisect_right(self._recutting, step) :]
        if later and later[0] > step + _QUIET_STEPS:
            said.append(f" No cut changes until removal {later[0]:,}.")
        return said

    def _new_cuts(self, step: int) -> Sentence:
        log, recut = self.run.trace.log, self.run.trace.steps[step].recut
        said: Sentence = []
        for text in sorted(recut, key=lambda text: text not in log.users[step])[:_WORDS_NAMED]:
            cut = log.cut(text, step + 1)
            said += [", and " if said else " ", word(text), " becomes "]
            said += map(token, cut[:_PIECES_DRAWN])
            if len(cut) > _PIECES_DRAWN:
                said.append("…")
        if len(recut) > _WORDS_NAMED:
            said.append(f" ({counted(len(recut), 'word')} are cut anew)")
        return [*said, "."] if said else []

    def _why_it_stopped(self) -> Sentence:
        log = self.run.trace.log
        if not log.words:
            return [NO_TEXT]
        done = strong(f"Training stopped after {counted(self.total, 'removal')}")
        if not log.standings[-1].extremes:
            return [done, ": only single characters are left, and they always stay."]
        size = log.vocabulary_size(self.total)
        if log.settings.vocab_size is None:
            reason = f": the vocabulary is down to {size:,} tokens."
        else:
            reason = f": the vocabulary has {size:,} tokens, no more than were asked for."
        return [done, reason, {"advice": " Ask for a smaller one in Settings to go on."}]


def amount(cost: float) -> str:
    """Write a rise in the loss, so that only a cost of nothing reads as 0.

    >>> amount(0.0), amount(23.5138), amount(0.00123)
    ('0', '23.51', '0.0012')
    """
    return f"{cost:,.2f}" if cost >= 0.01 else f"{cost:.2g}"
