"""WordPiece training as a replay: BPE's, with scores where that has counts."""

from fractions import Fraction
from typing import ClassVar

from bpe.display.player import Candidate, CodeLine, Wording, main_loop
from bpe.display.replays.training import BARS, TrainingReplay
from bpe.display.run import Run
from bpe.display.sentences import Sentence, merge_of, strong, token
from bpe.engine.training.ranking import TIE_RULES
from bpe.engine.training.wordpiece import reference
from bpe.engine.training.wordpiece.trace import Scored, WordPieceTrace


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
        reference.train,
        {"score_pairs(": "survey", "max(": "choice", "merge(": "result", ".append(": "result"},
    )

    def __init__(self, run: Run, trace: WordPieceTrace) -> None:
        super().__init__(run)
        self.trace = trace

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
