"""Encodings as replays: BPE's merges, with or without dropout, and the other families' cuts."""

from abc import abstractmethod
from array import array
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import ClassVar

from bpe import reference
from bpe.display import descriptions
from bpe.display.encoded import Encoded
from bpe.display.legend import Legend, merge_number
from bpe.display.player import (
    Candidate,
    Change,
    CodeLine,
    Frame,
    Replay,
    Wording,
    bar,
    choosing,
    main_loop,
)
from bpe.display.sentences import Sentence, counted, joined, merge_of, strong, token, word
from bpe.display.stretch import Pages, Recut
from bpe.engine.models.dropout import DropoutEvent
from bpe.engine.models.model import Alternative, Choice, Event, Family
from bpe.engine.pipeline.text import bytes_of
from bpe.engine.record import NEVER

_SKIPS_NAMED = 3
_CANDIDATES = 6  # of WordPiece and Unigram
_LONGEST_WORD = 48  # bytes; Unigram's replay cuts a text without spaces this much at a time

Step = Sequence[Choice]  # the neighbouring tokens of one chunk that are taken together
Explained = tuple[Sentence, list[Candidate]]


class _Encoding(Replay):
    """What the replays of all families share. `last_events` has the one that ends each step."""

    def __init__(self, encoded: Encoded, last_events: Sequence[Event], pages: Pages) -> None:
        self.encoded, self.tokenizer, self.pages = encoded, encoded.tokenizer, pages
        self.name, self.total = encoded.name, len(last_events)
        self.lengths = [encoded.explanation.first_length, *(e.text_tokens for e in last_events)]

    @abstractmethod
    def _explain(self, step: int) -> Explained:
        """Say why the next step goes as it does, and list what it chooses among."""

    def _ending(self) -> str:
        """Say why no step is left."""
        return "Every word is cut."

    def legend(self) -> Legend:
        return self.encoded.legend()

    def frame(self, step: int) -> Frame:
        if step < self.total:
            said, candidates = self._explain(step)
        else:
            done = strong(f"Done: {counted(self.lengths[step], 'token')}")
            said, candidates = [done, f". {self._ending()}"], []
        figures = {
            "tokens": f"{self.lengths[step]:,}",
            "in vocabulary": f"{len(self.tokenizer):,}",
            "bytes per token": f"{self.height(step):.2f}",
        }
        return {"sentence": said, "candidates": candidates, "figures": figures}

    def height(self, step: int) -> float:
        return self.encoded.ratio(self.lengths[step])


class BPEEncoding(_Encoding):
    """Each step makes the earliest learned merge that fits the text."""

    wording = Wording(
        step="merge",
        candidates="Learned pairs, earliest first",
        history="Merges made",
        question="Which pair was learned first?",
        verb=" is ",
        survey=[strong("Find"), " the pairs of neighbouring tokens that were learned."],
        result=[strong("Merge:"), " they are now one token. "],
    )
    code: ClassVar[Sequence[CodeLine]] = main_loop(
        reference.encode_chunk, {"pairwise(": "survey", "min(": "choice", "merge(": "result"}
    )

    def __init__(self, encoded: Encoded) -> None:
        self.events = encoded.explanation.events
        super().__init__(encoded, self.events, encoded.pages)

    def change(self, step: int) -> Change:
        """Write a step as "a + b → ab", under the number that the merge had in training."""
        event = self.events[step - 1]
        if event.rank is None or event.left_id is None or event.right_id is None:
            return {"label": "looked up", "sentence": [token(event.id)]}
        sentence = merge_of(event.left_id, event.right_id, event.id)
        return {"label": self._name(event.rank), "sentence": sentence}

    def _ending(self) -> str:
        return "No two neighbours make a pair that was learned."

    def _name(self, rank: int) -> str:
        return f"merge {merge_number(self.tokenizer, rank):,}"

    def _bars(self, event: Event) -> list[Candidate]:
        """Give each learned pair a bar. The earliest merge has the longest."""
        numbered = [(merge_number(self.tokenizer, rank), pair) for rank, *pair in event.candidates]
        first = min((number for number, _ in numbered), default=0)
        return [
            bar(pair, f"merge {n:,}", max(first, 1) / max(n, 1), n == first) for n, pair in numbered
        ]

    def _explain(self, step: int) -> Explained:
        event, bars = self.events[step], self._bars(self.events[step])
        said: Sentence = ["Next: ", *self.change(step + 1)["sentence"]]
        if event.rank is None:
            return [*said, " is a token as a whole, so it is looked up, not merged."], bars
        said.append(f" (id {event.id}), in {counted(event.replaced, 'place')}. This is ")
        said.append(strong(self._name(event.rank)))
        if len(bars) > 1:
            said.append(": of the pairs here, it was learned first.")
        else:
            said.append(": no other pair here was ever learned.")
        for candidate in bars:
            if candidate["tokens"] == [event.left_id, event.right_id]:
                candidate["mark"] = "next"
        return said, bars


class DropoutEncoding(BPEEncoding):
    """One sample of BPE-dropout: a chunk at a time, with the skipped merges marked."""

    events: tuple[DropoutEvent, ...]
    wording = BPEEncoding.wording._replace(
        candidates="Learned pairs in this chunk", history="Steps so far"
    )
    code = ()

    def change(self, step: int) -> Change:
        """Write a step as its merge, or as the chunk in which every merge was skipped."""
        event, change = self.events[step - 1], super().change(step)
        if event.rank is None:
            return {"label": "all skipped", "sentence": [word(event.chunk)]}
        change["label"] += f", {event.skipped:,} skipped" if event.skipped else ""
        return change

    def _ending(self) -> str:
        return f"A merge was skipped {counted(sum(e.skipped for e in self.events), 'time')}."

    def _explain(self, step: int) -> Explained:
        """Name the skipped merges. One pair can have two bars, for two places in the chunk."""
        event, bars = self.events[step], self._bars(self.events[step])
        taken = len(bars) if event.rank is None else min(event.skipped, len(bars) - 1)
        for place, candidate in enumerate(bars[: taken + 1]):
            candidate["mark"] = "next" if place == taken else "skipped"
        said: Sentence = ["In ", word(event.chunk), ", "]
        named = event.candidates[: min(event.skipped, _SKIPS_NAMED)]
        for place, (_, *pair) in enumerate(named):
            said += [", " if place else strong("dropout skips "), *joined(pair)]
        if event.skipped > len(named):
            said.append(f" and {event.skipped - len(named):,} more")
        if event.rank is None:
            return [*said, ". No other merge is possible, so this chunk stays as it is."], bars
        said.append(". Next: " if named else "the earliest merge is not skipped. Next: ")
        said += [*self.change(step + 1)["sentence"], ", which is ", strong(self._name(event.rank))]
        said.append(". What was skipped gets another chance, if it still fits." if named else ".")
        return said, bars


class _Cutting(_Encoding):
    """WordPiece and Unigram do not merge: each step cuts some letters into tokens."""

    def __init__(self, encoded: Encoded, steps: Sequence[Step]) -> None:
        self.steps = steps
        record = encoded.explanation.record
        letters = replace(record, gaps=array("i", [NEVER]) * len(record.gaps), made=())
        pages = Pages(encoded.layout, letters, recuts=self._recuts())
        super().__init__(encoded, [step[-1] for step in steps], pages)

    def _recuts(self) -> dict[str, list[Recut]]:
        """Have each step put its tokens in place of the letters that they cover."""
        recuts: dict[str, list[Recut]] = {}
        done = cell = 0  # how far into the chunk, in characters and in bytes
        for number, step in enumerate(self.steps, 1):
            for choice in step:
                if choice.chunk not in recuts:
                    recuts[choice.chunk], done, cell = [], 0, 0
                start = cell + len(bytes_of(choice.chunk[done : choice.start]))
                done, cell = choice.end, start + _size([choice])
                recuts[choice.chunk].append(Recut(number, start, cell, choice.id))
        return recuts

    def frame(self, step: int) -> Frame:
        frame = super().frame(step)
        if step < self.total and (others := self.steps[step][0].replaced - 1):
            frame["sentence"].append(f" The same happens in {counted(others, 'other place')}.")
        return frame

    def change(self, step: int) -> Change:
        """Write a step as the text that it covers, and the tokens that this becomes."""
        choices = self.steps[step - 1]
        sentence: Sentence = [word(_text_of(choices)), " → ", *joined([c.id for c in choices])]
        return {"label": f"{step:,}", "sentence": sentence}


class WordPieceEncoding(_Cutting):
    """Each step takes one token: the longest that fits."""

    wording = Wording(
        step="match",
        candidates="Tokens that fit here, longest first",
        history="Tokens taken",
        question="Which of the tokens that fit does WordPiece take?",
        verb=" has ",
    )

    def __init__(self, encoded: Encoded) -> None:
        super().__init__(encoded, [[choice] for choice in _choices(encoded)])

    def _explain(self, step: int) -> Explained:
        [choice] = self.steps[step]
        fitting = self.tokenizer.model.alternatives(choice, _CANDIDATES)
        if not fitting:
            return self._why_unknown(choice), []
        chunk, rest = choice.chunk, choice.chunk[choice.end :]
        taken: Sentence = [token(choice.id), f" (id {choice.id})"]
        if choice.start or rest:
            said: Sentence = ["Next: in ", word(chunk), ", the ", strong("longest token")]
            before = word(chunk[: choice.start])
            said += [" that fits after ", before] if choice.start else [" that fits at the start"]
            said += [" is ", *taken]
            said += [". That leaves ", word(rest), "."] if rest else [", which ends the word."]
        else:
            said = ["Next: ", word(chunk), " is a token as a whole, ", *taken]
            said += [". No ", strong("longer match"), " is possible."]
        most = fitting[0].score
        bars = [bar(ids, counted(int(n), "letter"), n / most, n == most) for ids, n in fitting]
        return said, choosing(bars, 0)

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


class UnigramEncoding(_Cutting):
    """Each step cuts a whole word, in the way that has the highest score."""

    wording = Wording(
        step="word",
        candidates="Ways to cut it, highest score first",
        history="Words cut",
        question="Which way to cut this word has the highest score?",
        verb=" scores ",
    )

    def __init__(self, encoded: Encoded) -> None:
        """Group tokens into words. Any stretch of the best cut is the best cut of that stretch."""
        steps: list[list[Choice]] = []
        mark, unknown = encoded.tokenizer.pretokenizer.space_mark, encoded.tokenizer.unknown_id
        for choice in _choices(encoded):
            last = steps[-1][-1] if steps else None
            follows = last is not None and (last.chunk, last.end) == (choice.chunk, choice.start)
            in_word = follows and not choice.chunk.startswith(mark or " ", choice.start)
            is_known = last is not None and unknown not in (last.id, choice.id)
            if in_word and is_known and _size([*steps[-1], choice]) <= _LONGEST_WORD:
                steps[-1].append(choice)
            else:
                steps.append([choice])
        super().__init__(encoded, steps)

    def _explain(self, step: int) -> Explained:
        text, ids = _text_of(self.steps[step]), tuple(choice.id for choice in self.steps[step])
        if self.tokenizer.unknown_id in ids:
            return ["Next: no token fits ", word(text), ", so it becomes ", token(ids[0]), "."], []
        scores = [self.tokenizer.model.score(id) or 0.0 for id in ids]
        best = Alternative(ids, sum(scores))
        ways = self.tokenizer.model.segmentations(text, _CANDIDATES)
        others = [w for w in ways if w.ids != ids and self.tokenizer.unknown_id not in w.ids]
        bars = choosing([_way(way, best) for way in [best, *others][:_CANDIDATES]], 0)
        if not others:
            only: Sentence = ["Next: ", word(text), " can be cut in only one way: ", *joined(ids)]
            return [*only, f", with the score {_working(scores)}."], bars
        said: Sentence = ["Next: ", word(text), " becomes ", *joined(ids), ", which has the "]
        said += [strong("highest score"), f": {_working(scores)}."]
        return [*said, " A score is the logarithm of a probability, so scores add up."], bars


def _way(way: Alternative, best: Alternative) -> Candidate:
    """Make the bar of one segmentation. Scores are below zero, so the best is nearest to it."""
    length = best.score / way.score if way.score < 0 and best.score < 0 else 1
    return bar(way.ids, descriptions.score(way.score), length, abs(way.score - best.score) < 1e-6)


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


def _text_of(step: Step) -> str:
    return step[0].chunk[step[0].start : step[-1].end]


def _size(step: Step) -> int:
    return len(bytes_of(_text_of(step)))


def _choices(encoded: Encoded) -> list[Choice]:
    return [event for event in encoded.explanation.events if isinstance(event, Choice)]


_ENCODING_REPLAYS: dict[Family, Callable[[Encoded], Replay]] = {
    "BPE": BPEEncoding,
    "WordPiece": WordPieceEncoding,
    "Unigram": UnigramEncoding,
    "words": BPEEncoding,  # every step is a look-up
}


def encoding_replay(encoded: Encoded) -> Replay:
    """Return the replay that suits the tokenizer's family, or that of dropout if it was used."""
    if encoded.explanation.dropout:
        return DropoutEncoding(encoded)
    return _ENCODING_REPLAYS[encoded.tokenizer.family](encoded)
