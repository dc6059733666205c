"""Training runs as replays: what the player shows and says at each step of each algorithm."""

from bisect import bisect_right
from collections.abc import Callable
from fractions import Fraction
from typing import Any, ClassVar

from bpe import limits, reference
from bpe.display.legend import Legend, Origin, usual_origin
from bpe.display.player import Candidate, Change, CodeLine, Frame, Replay, Wording, main_loop
from bpe.display.run import AnyRun, Run
from bpe.display.sentences import Sentence, counted, merge_of, strong, token, word
from bpe.engine.training.algorithms import AnySettings
from bpe.engine.training.ranking import TIE_RULES
from bpe.engine.training.settings import Algorithm
from bpe.engine.training.trace import Log, StopReason
from bpe.engine.training.unigram import reference as plain_unigram
from bpe.engine.training.unigram.trainer import CHEAPEST, UnigramTrace
from bpe.engine.training.wordpiece import reference as plain_wordpiece
from bpe.engine.training.wordpiece.trace import Scored, WordPieceTrace

# BPE training as a replay: each step counts the pairs and merges the most frequent one.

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
        steps, base = self.run.trace.steps, self.run.trace.log.settings.base
        numbers = {step.id: number for number, step in enumerate(steps, 1)}

        def origin(id: int) -> Origin | None:
            if id not in numbers:  # a symbol, or a token of the base
                return None if base is None else usual_origin(base, id)
            step = steps[numbers[id] - 1]
            return Origin(step.left_id, step.right_id, numbers[id])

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
    if step.id < trace.log.first_id:
        return [*said, f" The vocabulary has this token already, so it keeps its id, {step.id}."]
    reason = f", because {_ids_taken(trace.log)}" if index == 0 else ""
    return [*said, f" The new token gets id {step.id}{reason}."]


def _ids_taken(log: Log) -> str:
    """Say which tokens have the ids below the first new one."""
    settings, last = log.settings, log.first_id - 1
    if settings.base is not None:
        return f"the tokenizer that it goes on from has ids up to {last}"
    single = f"the single {settings.alphabet}"
    if settings.end_of_word is None:
        return f"{single} have 0 to {last}"
    if settings.attach_end:
        return f"{single}, with and without the marker, have 0 to {last}"
    return f"{single} have 0 to {last - 1}, and the marker has {last}"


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


# WordPiece training as a replay: BPE's, with scores where that has counts.


class WordPieceTrainingReplay(TrainingReplay):
    """A WordPiece run, with the members that `frames.Replay` describes."""

    wording: ClassVar[Wording] = {
        **TrainingReplay.wording,
        "candidates": "Highest scores",
        "question": "Which pair has the highest score: its count over its two tokens' counts?",
        "verb": " scores ",
        "survey": [strong("Score"), " every pair: its count ÷ (left's count × right's count)."],
    }
    code: ClassVar[list[CodeLine]] = main_loop(
        plain_wordpiece.train,
        {"score_pairs(": "survey", "max(": "choice", "merge(": "result", ".append(": "result"},
    )

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        assert isinstance(run.trace, WordPieceTrace)
        self.trace = run.trace

    def _chosen(self, step: int) -> Scored:
        merge = self.trace.steps[step]
        counts = merge.count, merge.left_count, merge.right_count
        return Scored(merge.left_id, merge.right_id, *counts)

    def _candidates(self, step: int) -> list[Candidate]:
        """Give a bar to the best pairs, and always to the chosen one and the most frequent."""
        leading, frequent = self.trace.log.leading_scored[step], self.trace.log.most_frequent[step]
        if frequent is None:
            return []
        chosen = self._chosen(step) if step < self.total else None
        shown = list(dict.fromkeys([chosen or frequent, frequent, *leading]))[:BARS]
        shown = [pair for pair in leading if pair in shown] + [p for p in shown if p not in leading]
        scores = [pair.score for pair in shown]
        candidates = []
        for pair, score in zip(shown, scores, strict=True):
            bar: Candidate = {
                "tokens": [*pair.pair],
                "figure": fraction(score),
                "length": round(float(score / scores[0]), 2),
            }
            if score == scores[0]:
                bar["best"] = True
            if pair == chosen:
                bar["chosen"], bar["mark"] = True, "next"
            elif chosen and score == scores[0] and scores.count(score) > 1:
                bar["mark"] = "tied"
            elif pair == frequent:
                bar["mark"] = "most frequent"
            candidates.append(bar)
        return candidates

    def _why(self, step: int) -> Sentence:
        """Work out the next merge's score, and say why the most frequent pair is not the one."""
        log, merge, chosen = self.trace.log, self.trace.steps[step], self._chosen(step)
        best, frequent = log.leading_scored[step][0], log.most_frequent[step]
        said: Sentence = ["Next: ", *merge_of(*chosen.pair, merge.id)]
        said.append(f". Its score, count ÷ (left's count × right's count), is {_sum(chosen)} = ")
        said += [strong(fraction(merge.score)), "."]
        if chosen != best:
            rival = f"one of {merge.tied:,} that tie"
            if merge.score < best.score:
                rival = f"the best scores {fraction(best.score)}"
            said.append(f" This pair was picked by hand: {rival}.")
        elif merge.tied > 1:
            winner = TIE_RULES[log.settings.ties].winner
            said.append(f" {merge.tied:,} pairs tie; this one {winner}.")
        if frequent and frequent.together > merge.count and frequent.score < merge.score:
            said += [" The most frequent pair, ", token(frequent.left), " + "]
            said += [token(frequent.right), ", loses because its tokens are common: "]
            said.append(f"{_sum(frequent)} = {fraction(frequent.score)}.")
        return said


def fraction(score: Fraction) -> str:
    """Write a score as a fraction in its lowest terms.

    >>> fraction(Fraction(10, 2400)), fraction(Fraction(1))
    ('1/240', '1')
    """
    return f"{score.numerator:,}/{score.denominator:,}" if score < 1 else "1"


def _sum(pair: Scored) -> str:
    return f"{pair.together:,} ÷ ({pair.left_count:,} × {pair.right_count:,})"


# Unigram training as a replay: each step prices every piece, and removes the cheapest.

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
        plain_unigram.train,
        {"removal_costs(": "survey", "min(": "choice", "del ": "result", ".append(": "result"},
    )

    def __init__(self, run: AnyRun) -> None:
        assert isinstance(run.trace, UnigramTrace)
        self.trace, self.name, self.pages = run.trace, run.name, run.pages
        self.total = len(run.trace.steps)
        self._recutting = [number for number, s in enumerate(run.trace.steps, 1) if s.recut]

    def legend(self) -> Legend:
        """Start a legend of the starting vocabulary."""
        return Legend(self.trace.tokenizer(0))

    def frame(self, step: int) -> Frame:
        """Describe the corpus after `step` removals, and the removal that comes next."""
        log = self.trace.log
        return {
            "sentence": self._why(step) if step < self.total else self._why_it_stopped(),
            "candidates": self._candidates(step),
            "figures": {
                "tokens": f"{log.corpus_tokens(step):,}",
                vocabulary_label(log.settings): f"{log.vocabulary_size(step):,}",
                "loss": f"{self.height(step):,.2f}",
            },
            "idle": step < self.total and not self.trace.steps[step].recut,
        }

    def change(self, step: int) -> Change:
        """Name the piece that removal number `step` took."""
        sentence: Sentence = [token(self.trace.steps[step - 1].id)]
        return {"label": f"removal {step:,}", "sentence": sentence}

    def height(self, step: int) -> float:
        """Return the loss after `step` removals."""
        return self.trace.loss(step)

    def _candidates(self, step: int) -> list[Candidate]:
        """Give a bar to the cheapest pieces, to the dearest for contrast, and to the chosen one."""
        trace = self.trace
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
        trace, removal = self.trace, self.trace.steps[step]
        said: Sentence = ["Next: remove ", token(removal.id), ". That costs "]
        said.append(strong(amount(removal.cost)))
        if not trace.log.detours[step]:
            said.append(": no word's best cut has it.")
        else:
            said += self._working(step) if removal.cost else [": other cuts are just as probable."]
        lowest = trace.log.standings[step].extremes[0][1]
        if removal.cost > lowest:
            said.append(f" It was picked by hand: the cheapest costs {amount(lowest)}.")
        elif step + 1 in trace.by_hand:
            said.append(f" It was picked by hand: one of {removal.tied:,} that tie.")
        elif removal.tied > 1:
            said.append(f" {removal.tied:,} pieces tie; this one comes first in the vocabulary.")
        said += self._new_cuts(step)
        before, after = (f"{trace.loss(k):,.2f}" for k in (step, step + 1))
        said.append(f" The rest share its probability, and the loss goes from {before} to {after}.")
        later = self._recutting[bisect_right(self._recutting, step) :]
        if later and later[0] > step + _QUIET_STEPS:
            said.append(f" No cut changes until removal {later[0]:,}, so Play goes there.")
        return said

    def _working(self, step: int) -> Sentence:
        """Write a cost as a sum over the words that use the piece, the dearest first."""
        log, terms = self.trace.log, []
        for text, detour in log.detours[step].items():
            without, now = (
                -log.log_probability(cut, step) for cut in (detour, log.cut(text, step))
            )
            terms.append((log.words[text] * (without - now), text, without, now))
        terms.sort(reverse=True)
        said: Sentence = []
        for _, text, without, now in terms[:_WORDS_NAMED]:
            sign = "+" if said else "="
            said += [f" {sign} {log.words[text]:,} × ({without:.3f} − {now:.3f}) in ", word(text)]
        if rest := terms[_WORDS_NAMED:]:
            said.append(
                f" + {sum(term[0] for term in rest):,.2f} in {counted(len(rest), 'other word')}"
            )
        return [*said, ": a word's count × (its loss without the piece − its loss now)."]

    def _new_cuts(self, step: int) -> Sentence:
        log, recut = self.trace.log, self.trace.steps[step].recut
        said: Sentence = []
        for text in sorted(recut, key=lambda text: text not in log.detours[step])[:_WORDS_NAMED]:
            cut = log.cut(text, step + 1)
            said += [", and " if said else " ", word(text), " becomes "]
            said += map(token, cut[:_PIECES_DRAWN])
            if len(cut) > _PIECES_DRAWN:
                said.append("…")
        if len(recut) > _WORDS_NAMED:
            said.append(f" ({counted(len(recut), 'word')} are cut anew)")
        return [*said, "."] if said else []

    def _why_it_stopped(self) -> Sentence:
        log = self.trace.log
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


_TRAINING_REPLAYS: dict[Algorithm, Callable[[Any], Replay]] = {
    "bpe": TrainingReplay,
    "wordpiece": WordPieceTrainingReplay,
    "unigram": UnigramTrainingReplay,
}


def training_replay(run: AnyRun) -> Replay:
    """Return a run's replay. For a bare trace, call `training_replay(lay_out(trace))`."""
    return _TRAINING_REPLAYS[run.trace.log.settings.algorithm](run)
