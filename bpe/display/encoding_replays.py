"""Encodings as replays: BPE's merges, with or without dropout, and the other families' cuts."""

from abc import ABC, abstractmethod
from array import array
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import ClassVar

from bpe import reference
from bpe.display import descriptions
from bpe.display.encoded import Encoded
from bpe.display.legend import Legend, merge_number
from bpe.display.player import Candidate, Change, CodeLine, Frame, Replay, Wording, main_loop
from bpe.display.sentences import Sentence, counted, merge_of, strong, token, word
from bpe.display.stretch import Pages, Recut
from bpe.engine.models.dropout import DropoutEvent
from bpe.engine.models.model import Alternative, Choice, Event
from bpe.engine.pipeline.text import bytes_of
from bpe.engine.record import NEVER

# BPE encoding as a replay: each step makes the earliest learned merge that fits the text.


class EncodingReplay:
    """The encoding of one text, with the members that `frames.Replay` describes."""

    wording: ClassVar[Wording] = {
        "steps": "steps",
        "step": "merge",
        "curve": "Curve: bytes per token",
        "candidates": "Learned pairs, earliest first",
        "history": "Merges made",
        "pick": "",
        "question": "Which pair was learned first?",
        "separator": " + ",
        "verb": " is ",
        "survey": [strong("Find"), " the pairs of neighbouring tokens that were learned."],
        "result": [strong("Merge:"), " they are now one token. "],
    }
    code: ClassVar[list[CodeLine]] = main_loop(
        reference.encode_chunk, {"pairwise(": "survey", "min(": "choice", "merge(": "result"}
    )

    def __init__(self, encoded: Encoded) -> None:
        self.encoded, self.name, self.pages = encoded, encoded.name, encoded.pages
        self.total = len(encoded.explanation.events)

    def legend(self) -> Legend:
        """Start a legend in which each token comes from the merge that made it in this text."""
        return self.encoded.legend()

    def frame(self, step: int) -> Frame:
        """Describe the text after `step` steps, and the merge that comes next."""
        figures = self.encoded.figures(self._length(step))
        if step == self.total:
            done = strong(f"Done: {counted(self._length(step), 'token')}")
            sentence: Sentence = [done, ". No two neighbours make a pair that was learned."]
            return {"sentence": sentence, "candidates": [], "figures": figures}
        event = self.encoded.explanation.events[step]
        candidates = self._candidates(event)
        return {"sentence": self._why(event), "candidates": candidates, "figures": figures}

    def change(self, step: int) -> Change:
        """Write a step as "a + b → ab", under the number that the merge had in training."""
        event = self.encoded.explanation.events[step - 1]
        if event.rank is None or event.left_id is None or event.right_id is None:
            return {"label": "looked up", "sentence": [token(event.id)]}
        sentence = merge_of(event.left_id, event.right_id, event.id)
        return {"label": f"merge {self._number(event.rank):,}", "sentence": sentence}

    def height(self, step: int) -> float:
        """Return the compression ratio after `step` steps."""
        return self.encoded.ratio(self._length(step))

    def _length(self, step: int) -> int:
        explanation = self.encoded.explanation
        return explanation.events[step - 1].text_tokens if step else explanation.first_length

    def _number(self, rank: int) -> int:
        return merge_number(self.encoded.tokenizer, rank)

    def _candidates(self, event: Event) -> list[Candidate]:
        """Give each learned pair a bar. The earliest merge has the longest."""
        ranks = [rank for rank, _, _ in event.candidates]
        candidates = []
        for rank, left, right in event.candidates:
            bar: Candidate = {
                "tokens": [left, right],
                "figure": f"merge {self._number(rank):,}",
                "length": round((min(ranks) + 1) / (rank + 1), 2),
            }
            if rank == min(ranks):
                bar["best"] = True
            if (left, right) == (event.left_id, event.right_id):
                bar["chosen"], bar["mark"] = True, "next"
            candidates.append(bar)
        return candidates

    def _why(self, event: Event) -> Sentence:
        if event.rank is None or event.left_id is None or event.right_id is None:
            whole = token(event.id)
            return ["Next: ", whole, " is a token as a whole, so it is looked up, not merged."]
        said: Sentence = ["Next: ", *merge_of(event.left_id, event.right_id, event.id)]
        said.append(f" (id {event.id}), in {counted(event.replaced, 'place')}. This is ")
        said.append(strong(f"merge {self._number(event.rank):,}"))
        if len(event.candidates) > 1:
            return [*said, ": of the pairs here, it was learned first."]
        return [*said, ": no other pair here was ever learned."]


# BPE-dropout as a replay: BPE's encoding, one chunk at a time, with the skipped merges marked.

_SKIPS_NAMED = 3


class DropoutReplay(EncodingReplay):
    """One sample of an encoding with dropout, with the members that `frames.Replay` describes."""

    wording: ClassVar[Wording] = {
        **EncodingReplay.wording,
        "candidates": "Learned pairs in this chunk",
        "history": "Steps so far",
    }
    code: ClassVar[list[CodeLine]] = []

    def frame(self, step: int) -> Frame:
        """Describe the text after `step` steps, and what the next one skips and merges."""
        frame = super().frame(step)
        if step == self.total:
            events = self.encoded.explanation.events
            skips = counted(sum(_skipped(event) for event in events), "time")
            frame["sentence"] = [frame["sentence"][0], f". A merge was skipped {skips}."]
        return frame

    def change(self, step: int) -> Change:
        """Write a step as its merge, or as the chunk in which every merge was skipped."""
        event = self.encoded.explanation.events[step - 1]
        if isinstance(event, DropoutEvent) and event.rank is None:
            return {"label": "all skipped", "sentence": [word(event.chunk)]}
        change = super().change(step)
        if _skipped(event):
            change["label"] += f", {_skipped(event):,} skipped"
        return change

    def _candidates(self, event: Event) -> list[Candidate]:
        """Mark the skipped merges. One pair can have two bars, for two places in the chunk."""
        bars = super()._candidates(event)
        taken = len(bars) if event.rank is None else min(_skipped(event), len(bars) - 1)
        for place, bar in enumerate(bars):
            bar.pop("chosen", None)
            bar.pop("mark", None)
            if place < taken:
                bar["mark"] = "skipped"
            elif place == taken:
                bar["chosen"], bar["mark"] = True, "next"
        return bars

    def _why(self, event: Event) -> Sentence:
        said: Sentence = ["In ", word(event.chunk), ", "] if isinstance(event, DropoutEvent) else []
        named = event.candidates[: min(_skipped(event), _SKIPS_NAMED)]
        for place, (_, left, right) in enumerate(named):
            said += [", " if place else strong("dropout skips "), token(left), " + ", token(right)]
        if _skipped(event) > len(named):
            said.append(f" and {_skipped(event) - len(named):,} more")
        if event.rank is None or event.left_id is None or event.right_id is None:
            return [*said, ". No other merge is possible, so this chunk stays as it is."]
        said.append(". Next: " if named else "the earliest merge is not skipped. Next: ")
        said += [*merge_of(event.left_id, event.right_id, event.id), ", which is "]
        said += [strong(f"merge {self._number(event.rank):,}"), "."]
        return (
            [*said, " What was skipped gets another chance, if it still fits."] if named else said
        )


def _skipped(event: Event) -> int:
    return event.skipped if isinstance(event, DropoutEvent) else 0


# WordPiece and Unigram encoding as replays. Neither merges: each cuts a word into tokens.
#
# A step of WordPiece takes one token, the longest that fits. A
# step of Unigram cuts a whole word, in
# the way that has the highest score.

StepChoices = Sequence[Choice]  # the neighbouring tokens of one chunk that are taken together

_CANDIDATES = 6
_LONGEST_WORD = 48  # bytes; a text without spaces is cut this much at a time


class _CuttingReplay(ABC):
    """What the two replays share. They have the members that `frames.Replay` describes."""

    wording: ClassVar[Wording]
    code: ClassVar[list[CodeLine]] = []

    def __init__(self, encoded: Encoded) -> None:
        self.encoded, self.name, self.tokenizer = encoded, encoded.name, encoded.tokenizer
        choices = [event for event in encoded.explanation.events if isinstance(event, Choice)]
        self.steps = self._as_steps(choices)
        self.total = len(self.steps)

    @abstractmethod
    def _as_steps(self, choices: Sequence[Choice]) -> list[StepChoices]:
        """Group the model's choices of token into steps."""

    @abstractmethod
    def _explain(self, step: StepChoices) -> tuple[Sentence, list[Candidate]]:
        """Say why a step goes as it does, and list what it chooses among."""

    @cached_property
    def pages(self) -> Pages:
        """The text, in which each step puts its tokens in place of the letters that they cover."""
        recuts: dict[str, list[Recut]] = {}
        done = cell = 0  # how far into the chunk, in characters and in bytes
        for number, step in enumerate(self.steps, 1):
            for choice in step:
                if choice.chunk not in recuts:
                    recuts[choice.chunk], done, cell = [], 0, 0
                start = cell + len(bytes_of(choice.chunk[done : choice.start]))
                done, cell = choice.end, start + _size([choice])
                recuts[choice.chunk].append(Recut(number, start, cell, choice.id))
        record = self.encoded.explanation.record
        letters = replace(record, gaps=array("i", [NEVER]) * len(record.gaps), made=())
        return Pages(self.encoded.layout, letters, recuts=recuts)

    def legend(self) -> Legend:
        """Start a legend for the tokenizer."""
        return Legend(self.encoded.tokenizer)

    def frame(self, step: int) -> Frame:
        """Describe the text after `step` steps, and the cut that comes next."""
        figures = self.encoded.figures(self._length(step))
        if step == self.total:
            done = strong(f"Done: {counted(self._length(step), 'token')}")
            return {
                "sentence": [done, ". Every word is cut."],
                "candidates": [],
                "figures": figures,
            }
        sentence, candidates = self._explain(self.steps[step])
        if (places := self.steps[step][0].replaced) > 1:
            sentence.append(f" The same happens in {counted(places - 1, 'other place')}.")
        return {"sentence": sentence, "candidates": candidates, "figures": figures}

    def change(self, step: int) -> Change:
        """Write a step as the text that it covers, and the tokens that this becomes."""
        choices = self.steps[step - 1]
        sentence: Sentence = [word(_text_of(choices)), " → ", *_joined([c.id for c in choices])]
        return {"label": f"{step:,}", "sentence": sentence}

    def height(self, step: int) -> float:
        """Return the compression ratio after `step` steps."""
        return self.encoded.ratio(self._length(step))

    def _length(self, step: int) -> int:
        if not step:
            return self.encoded.explanation.first_length
        return self.steps[step - 1][-1].text_tokens


class WordPieceReplay(_CuttingReplay):
    """Longest match: one step for each token."""

    wording: ClassVar[Wording] = {
        "steps": "steps",
        "step": "match",
        "curve": "Curve: bytes per token",
        "candidates": "Tokens that fit here, longest first",
        "history": "Tokens taken",
        "pick": "",
        "question": "Which of the tokens that fit does WordPiece take?",
        "separator": " + ",
        "verb": " has ",
        "survey": [],
        "result": [],
    }

    def _as_steps(self, choices: Sequence[Choice]) -> list[StepChoices]:
        return [[choice] for choice in choices]

    def _explain(self, step: StepChoices) -> tuple[Sentence, list[Candidate]]:
        [choice] = step
        fitting = self.tokenizer.model.alternatives(choice, _CANDIDATES)
        if not fitting:
            return self._why_unknown(choice), []
        chunk, rest = choice.chunk, choice.chunk[choice.end :]
        said: Sentence = [
            "Next: in ",
            word(chunk),
            ", the ",
            strong("longest token"),
            " that fits ",
        ]
        said += ["after ", word(chunk[: choice.start])] if choice.start else ["at the start"]
        said += [" is ", token(choice.id), f" (id {choice.id})"]
        said += [". That leaves ", word(rest), "."] if rest else [", which ends the word."]
        if not (choice.start or rest):
            said = ["Next: ", word(chunk), " is a token as a whole, ", token(choice.id)]
            said += [f" (id {choice.id}). No ", strong("longer match"), " is possible."]
        bars = [
            _bar(ids, counted(int(size), "letter"), size / fitting[0].score, n == 0, n == 0)
            for n, (ids, size) in enumerate(fitting)
        ]
        return said, bars

    def _why_unknown(self, choice: Choice) -> Sentence:
        stuck = self.tokenizer.model.stuck_at(choice.chunk)
        outcome: Sentence = [token(choice.id), "."]
        if stuck is None:
            size = f" has {len(choice.chunk):,} letters, more than this tokenizer will cut"
            return ["Next: ", word(choice.chunk), size, ", so it becomes ", *outcome]
        place: Sentence = ["Next: no token fits ", word(choice.chunk[stuck])]
        if len(choice.chunk) == 1:
            return [*place, ", so it becomes ", *outcome]
        place += [" in ", word(choice.chunk), ". WordPiece does not go back, so the "]
        return [*place, strong("whole word"), " becomes ", *outcome]


class UnigramReplay(_CuttingReplay):
    """The choice among scored segmentations: one step for each word."""

    wording: ClassVar[Wording] = {
        "steps": "steps",
        "step": "word",
        "curve": "Curve: bytes per token",
        "candidates": "Ways to cut it, highest score first",
        "history": "Words cut",
        "pick": "",
        "question": "Which way to cut this word has the highest score?",
        "separator": " + ",
        "verb": " scores ",
        "survey": [],
        "result": [],
    }

    def _as_steps(self, choices: Sequence[Choice]) -> list[StepChoices]:
        """Group tokens into words. Any stretch of the best cut is the best cut of that stretch."""
        steps: list[list[Choice]] = []
        mark = self.tokenizer.pretokenizer.space_mark or " "
        for choice in choices:
            last = steps[-1][-1] if steps else None
            follows = last is not None and (last.chunk, last.end) == (choice.chunk, choice.start)
            in_word = follows and not choice.chunk.startswith(mark, choice.start)
            is_known = last is not None and self.tokenizer.unknown_id not in (last.id, choice.id)
            if in_word and is_known and _size([*steps[-1], choice]) <= _LONGEST_WORD:
                steps[-1].append(choice)
            else:
                steps.append([choice])
        return list(steps)

    def _explain(self, step: StepChoices) -> tuple[Sentence, list[Candidate]]:
        text, ids = _text_of(step), tuple(choice.id for choice in step)
        if self.tokenizer.unknown_id in ids:
            return ["Next: no token fits ", word(text), ", so it becomes ", token(ids[0]), "."], []
        scores = [self.tokenizer.model.score(id) or 0.0 for id in ids]
        best = Alternative(ids, sum(scores))
        ways = self.tokenizer.model.segmentations(text, _CANDIDATES)
        others = [w for w in ways if w.ids != ids and self.tokenizer.unknown_id not in w.ids]
        bars = [self._way(way, best) for way in [best, *others][:_CANDIDATES]]
        if not others:
            only: Sentence = ["Next: ", word(text), " can be cut in only one way: ", *_joined(ids)]
            return [*only, f", with the score {_working(scores)}."], bars
        said: Sentence = ["Next: ", word(text), " becomes ", *_joined(ids), ", which has the "]
        said += [strong("highest score"), f": {_working(scores)}."]
        return [*said, " A score is the logarithm of a probability, so scores add up."], bars

    def _way(self, way: Alternative, best: Alternative) -> Candidate:
        """Make the bar of one segmentation. Scores are below zero, so the best is nearest to it."""
        length = best.score / way.score if way.score < 0 and best.score < 0 else 1
        ties = abs(way.score - best.score) < 1e-6
        return _bar(way.ids, descriptions.score(way.score), length, way is best, ties)


def _bar(ids: Sequence[int], figure: str, length: float, chosen: bool, best: bool) -> Candidate:
    bar: Candidate = {"tokens": list(ids), "figure": figure, "length": round(min(length, 1), 2)}
    if best:
        bar["best"], bar["mark"] = True, "next" if chosen else "tied"
    if chosen:
        bar["chosen"] = True
    return bar


def _working(scores: Sequence[float]) -> str:
    """Write a few scores' sum as a calculation.

    >>> _working([-1.5, -2.25]), _working([-1.004, -1.004]), _working([-3])
    ('−1.50 − 2.25 = −3.75', '−1.00 − 1.00 ≈ −2.01', '−3.00')
    """
    total = descriptions.score(sum(scores))
    if not 1 < len(scores) <= 4 or max(scores) >= 0:
        return total
    terms = " − ".join(descriptions.score(-score) for score in scores)
    adds_up = descriptions.score(sum(round(score, 2) for score in scores)) == total
    return f"−{terms} {'=' if adds_up else '≈'} {total}"


def _text_of(step: StepChoices) -> str:
    return step[0].chunk[step[0].start : step[-1].end]


def _size(step: StepChoices) -> int:
    return len(bytes_of(_text_of(step)))


def _joined(ids: Sequence[int]) -> Sentence:
    """Write tokens with plus signs between them."""
    parts: Sentence = []
    for id in ids:
        parts += [" + ", token(id)]
    return parts[1:]


def encoding_replay(encoded: Encoded) -> Replay:
    """Return the replay that suits the tokenizer's family."""
    match encoded.tokenizer.family:
        case "WordPiece":
            return WordPieceReplay(encoded)
        case "Unigram":
            return UnigramReplay(encoded)
    return DropoutReplay(encoded) if encoded.explanation.dropout else EncodingReplay(encoded)
