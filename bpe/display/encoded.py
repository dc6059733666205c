"""An encoded text, ready to draw: its tokens at the end, and the replay of how it got them."""

import secrets
from abc import abstractmethod
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from bpe import reference
from bpe.display import sentences
from bpe.display.legend import Legend, merge_number
from bpe.display.player import Candidate, Frame, Replay, Wording, choosing, main_loop
from bpe.display.sentences import counted, joined, token, word
from bpe.display.stretch import Drawn, Pages, Recut, running_total
from bpe.engine.models.alphabet import DROPPED
from bpe.engine.models.dropout import DropoutEvent
from bpe.engine.models.model import Choice, Event
from bpe.engine.pipeline.text import Layout, Piece, bytes_of
from bpe.engine.record import NEVER
from bpe.engine.tokenizer import Explanation, Span, Tokenizer


@dataclass(frozen=True, eq=False)
class Encoded:
    """A tokenizer together with its explanation of one text.

    Its *items* are its tokens and any text dropped between them, and its length counts those.
    """

    tokenizer: Tokenizer
    explanation: Explanation
    name: str = field(default_factory=lambda: secrets.token_hex(8))  # tells encodings apart

    @cached_property
    def layout(self) -> Layout:
        """The pieces to draw.

        Where ▁ or ## shows how words start, the spaces that are dropped between them are left out.
        """
        layout, tokenizer = self.explanation.layout, self.tokenizer
        return layout.without_dropped_spaces() if tokenizer.marks_words else layout

    @cached_property
    def _spans(self) -> list[list[Span]]:
        """The items of each distinct piece. Most pieces drop nothing, and need no work here."""
        explanation = self.explanation
        drops = DROPPED in explanation.record.symbols
        return [
            spans if piece.role == "chunk" and not drops else _with_dropped(piece, spans)
            for piece, spans in zip(self.layout.pieces(), explanation.piece_spans, strict=True)
        ]

    @cached_property
    def _firsts(self) -> Sequence[int]:
        """The number of items before each piece of the text, and then the total."""
        return running_total(map(len, self._spans), self.layout)

    def __len__(self) -> int:
        return self._firsts[-1]

    def items(self, start: int, end: int) -> list[Drawn]:
        """Return the items from `start` up to `end`."""
        first = bisect_right(self._firsts, start) - 1
        stop, items = bisect_left(self._firsts, end), list[Drawn]()
        for position, index in enumerate(self.layout.order[first:stop], first):
            data, before = self.layout.piece(index).data, self._firsts[position]
            skip = max(0, start - before)
            for n, (id, a, b) in enumerate(self._spans[index][skip : end - before], skip):
                items.append(Drawn(id, data[a:b], n == 0))
        return items

    def tokens_before(self, place: int) -> int:
        """Count the tokens before an item. Dropped text is an item, but no token."""
        position = bisect_right(self._firsts, place) - 1
        in_piece = self.items(self._firsts[position], place)
        before = running_total(map(len, self.explanation.piece_spans), self.layout)[position]
        return before + sum(item.id >= 0 for item in in_piece)

    def selection(self, places: Sequence[int]) -> tuple[int, ...]:
        """Check the places of the first and last item selected, and return them.

        If they are not valid, choose an early token that is worth a look: a long or non-ASCII one.
        """
        if len(places) == 2 and places[0] <= places[1] < len(self):
            return tuple(places)
        tokenizer = self.tokenizer
        worth = []
        for id, data, _ in self.items(0, 40):
            letters = data.removeprefix(tokenizer.pretokenizer.space_mark.encode())
            is_ordinary = id >= 0 and id not in tokenizer.special_ids
            worth.append((is_ordinary, len(letters) > 1, not letters.isascii(), len(letters)))
        return (worth.index(max(worth)),) * 2 if worth else ()

    def legend(self) -> Legend:
        """Start a legend that takes each token's parents from the merge that made it here."""
        offset = merge_number(self.tokenizer, 0)
        made = {
            e.id: (e.left_id, e.right_id, offset + e.rank)
            for e in self.explanation.events
            if e.rank is not None and e.left_id is not None and e.right_id is not None
        }
        return Legend(self.tokenizer, made)


def _with_dropped(piece: Piece, spans: list[Span]) -> list[Span]:
    """List a piece's tokens, with an item for each run of bytes that none of them covers."""
    size, done, filled = len(piece.data), 0, []
    for id, start, end in [(piece.id, 0, size)] if piece.role == "added" else spans:
        if start > done:
            filled.append((DROPPED, done, start))
        filled.append((id, start, end))
        done = end
    if size > done:
        filled.append((DROPPED, done, size))
    return filled


# Replays: BPE's merges, with or without dropout, and the other families' cuts

_SKIPS_NAMED = 3
_CANDIDATES = 6  # of WordPiece and Unigram
_LONGEST_WORD = 48  # bytes; Unigram's replay cuts a text without spaces this much at a time


class _Encoding(Replay):
    """What the replays of all families share. `events` has the one that ends each step."""

    ending = "Every word is cut."  # why no step is left

    def __init__(self, encoded: Encoded, events: Sequence[Event], pages: Pages) -> None:
        self.encoded, self.tokenizer, self.events = encoded, encoded.tokenizer, events
        self.name, self.total, self.pages = encoded.name, len(events), pages
        self.size = len(encoded.explanation.text.encode())
        self.lengths = [encoded.explanation.first_length, *(e.text_tokens for e in events)]

    @abstractmethod
    def _explain(self, step: int) -> tuple[str, list[Candidate]]:
        """Say why the next step goes as it does, and list what it chooses among."""

    def legend(self) -> Legend:
        return self.encoded.legend()

    def frame(self, step: int) -> Frame:
        tokens = self.lengths[step]
        sizes = {"tokens": f"{tokens:,}", "in vocabulary": f"{len(self.tokenizer):,}"}
        if step < self.total:
            return Frame(*self._explain(step), sizes)
        return Frame(f"<strong>Done: {counted(tokens, 'token')}</strong>. {self.ending}", [], sizes)

    def height(self, step: int) -> float:
        return self.size / self.lengths[step] if self.lengths[step] else 0.0


class BPEEncoding(_Encoding):
    """Each step makes the earliest learned merge that fits the text."""

    ending = "No two neighbours make a pair that was learned."
    wording = Wording(
        step="merge",
        candidates="Learned pairs, earliest first",
        history="Merges made",
        question="Which pair was learned first?",
        verb=" is ",
        survey="<strong>Find</strong> the pairs of neighbouring tokens that were learned.",
        result="<strong>Merge:</strong> they are now one token. ",
    )
    code = main_loop(
        reference.encode_chunk, {"pairwise(": "survey", "min(": "choice", "merge(": "result"}
    )

    def __init__(self, encoded: Encoded) -> None:
        explanation = encoded.explanation
        super().__init__(encoded, explanation.events, Pages(encoded.layout, explanation.record))

    def change(self, step: int) -> tuple[str, str]:
        """Write a step as "a + b → ab", under the number that the merge had in training."""
        event = self.events[step - 1]
        if event.rank is None or event.left_id is None or event.right_id is None:
            return "looked up", token(event.id)
        label = f"merge {merge_number(self.tokenizer, event.rank):,}"
        return label, f"{joined([event.left_id, event.right_id])} → {token(event.id)}"

    def _bars(self, event: Event) -> list[Candidate]:
        """Give each learned pair a bar. The earliest merge has the longest."""
        numbered = [(merge_number(self.tokenizer, rank), pair) for rank, *pair in event.candidates]
        first = min((number for number, _ in numbered), default=0)
        return [Candidate(pair, f"merge {n:,}", 1 / max(n, 1), n == first) for n, pair in numbered]

    def _explain(self, step: int) -> tuple[str, list[Candidate]]:
        event, (label, merge) = self.events[step], self.change(step + 1)
        bars = self._bars(event)
        if event.rank is None:
            return f"Next: {merge} is a token as a whole, so it is looked up, not merged.", bars
        for bar in bars:
            bar.mark = "next" if bar.tokens == [event.left_id, event.right_id] else ""
        said = f"Next: {merge} (id {event.id}), in {counted(event.replaced, 'place')}. "
        said += f"This is <strong>{label}</strong>: "
        if len(bars) > 1:
            return f"{said}of the pairs here, it was learned first.", bars
        return f"{said}no other pair here was ever learned.", bars


class DropoutEncoding(BPEEncoding):
    """One sample of BPE-dropout: a chunk at a time, with the skipped merges marked."""

    events: Sequence[DropoutEvent]
    wording = BPEEncoding.wording._replace(
        candidates="Learned pairs in this chunk", history="Steps so far"
    )
    code = ()

    def __init__(self, encoded: Encoded) -> None:
        super().__init__(encoded)
        self.ending = f"A merge was skipped {counted(sum(e.skipped for e in self.events), 'time')}."

    def change(self, step: int) -> tuple[str, str]:
        """Write a step as its merge, or as the chunk in which every merge was skipped."""
        event, (label, merge) = self.events[step - 1], super().change(step)
        if event.rank is None:
            return "all skipped", word(event.chunk)
        return f"{label}, {event.skipped:,} skipped" if event.skipped else label, merge

    def _explain(self, step: int) -> tuple[str, list[Candidate]]:
        """Name the skipped merges. One pair can have two bars, for two places in the chunk."""
        event, (label, merge) = self.events[step], super().change(step + 1)
        bars, said = self._bars(event), f"In {word(event.chunk)}, "
        taken = len(bars) if event.rank is None else min(event.skipped, len(bars) - 1)
        for place, bar in enumerate(bars[: taken + 1]):
            bar.mark = "next" if place == taken else "skipped"
        chosen = f"Next: {merge}, which is <strong>{label}</strong>."
        if not event.skipped:
            return f"{said}the earliest merge is not skipped. {chosen}", bars
        named = [joined(bar.tokens) for bar in bars[: min(event.skipped, _SKIPS_NAMED)]]
        said += f"<strong>dropout skips </strong>{', '.join(named)}"
        if event.skipped > len(named):
            said += f" and {event.skipped - len(named):,} more"
        if event.rank is None:
            return f"{said}. No other merge is possible, so this chunk stays as it is.", bars
        return f"{said}. {chosen} What was skipped gets another chance, if it still fits.", bars


class _Cutting(_Encoding):
    """WordPiece and Unigram do not merge: each step cuts some letters of a chunk into tokens."""

    def __init__(self, encoded: Encoded) -> None:
        """Group the tokens into steps, and have each take the place of the letters it covers."""
        self.steps: list[list[Choice]] = []
        recuts: dict[str, list[Recut]] = {}
        done = cell = 0  # how far into the chunk, in characters and in bytes
        for choice in (e for e in encoded.explanation.events if isinstance(e, Choice)):
            if choice.chunk not in recuts:
                recuts[choice.chunk], done, cell = [], 0, 0
            if not (0 < done == choice.start and self._joins_last_step(choice, encoded.tokenizer)):
                self.steps.append([])
            self.steps[-1].append(choice)
            start = cell + len(bytes_of(choice.chunk[done : choice.start]))
            done, cell = choice.end, start + len(bytes_of(_text_of([choice])))
            recuts[choice.chunk].append(Recut(len(self.steps), start, cell, choice.id))
        record = encoded.explanation.record
        letters = replace(record, gaps=array("i", [NEVER]) * len(record.gaps), made=())
        pages = Pages(encoded.layout, letters, recuts=recuts)
        super().__init__(encoded, [step[-1] for step in self.steps], pages)

    def _joins_last_step(self, choice: Choice, tokenizer: Tokenizer) -> bool:
        """Say whether a token is taken in the same step as its neighbour on the left."""
        return False

    def frame(self, step: int) -> Frame:
        frame = super().frame(step)
        if step < self.total and (others := self.events[step].replaced - 1):
            more = f" The same happens in {counted(others, 'other place')}."
            return frame._replace(sentence=frame.sentence + more)
        return frame

    def change(self, step: int) -> tuple[str, str]:
        """Write a step as the text that it covers, and the tokens that this becomes."""
        choices = self.steps[step - 1]
        return f"{step:,}", f"{word(_text_of(choices))} → {joined(c.id for c in choices)}"


def _text_of(choices: Sequence[Choice]) -> str:
    return choices[0].chunk[choices[0].start : choices[-1].end]


class WordPieceEncoding(_Cutting):
    """Each step takes one token: the longest that fits."""

    wording = Wording(
        step="match",
        candidates="Tokens that fit here, longest first",
        history="Tokens taken",
        question="Which of the tokens that fit does WordPiece take?",
        verb=" has ",
    )

    def _explain(self, step: int) -> tuple[str, list[Candidate]]:
        [choice] = self.steps[step]
        chunk, fitting = choice.chunk, self.tokenizer.model.alternatives(choice, _CANDIDATES)
        if not fitting:
            return f"Next: {self._why_unknown(chunk)} becomes {token(choice.id)}.", []
        taken, rest = f"{token(choice.id)} (id {choice.id})", chunk[choice.end :]
        if choice.start or rest:
            place = f"after {word(chunk[: choice.start])}" if choice.start else "at the start"
            said = f"in {word(chunk)}, the <strong>longest token</strong> that fits {place} is "
            said += taken + (f". That leaves {word(rest)}" if rest else ", which ends the word")
        else:
            said = f"{word(chunk)} is a token as a whole, {taken}. "
            said += "No <strong>longer match</strong> is possible"
        most = fitting[0].score
        bars = [Candidate(ids, counted(int(n), "letter"), n, n == most) for ids, n in fitting]
        return f"Next: {said}.", choosing(bars, 0)

    def _why_unknown(self, chunk: str) -> str:
        stuck = self.tokenizer.model.stuck_at(chunk)
        if stuck is None:
            return f"{word(chunk)} has {len(chunk):,} letters, more than this tokenizer cuts, so it"
        if len(chunk) == 1:
            return f"no token fits {word(chunk)}, so it"
        said = f"no token fits {word(chunk[stuck])} in {word(chunk)}. "
        return f"{said}WordPiece does not go back, so the <strong>whole word</strong>"


class UnigramEncoding(_Cutting):
    """Each step cuts a whole word, in the way that has the highest score."""

    wording = Wording(
        step="word",
        candidates="Ways to cut it, highest score first",
        history="Words cut",
        question="Which way to cut this word has the highest score?",
        verb=" scores ",
    )

    def _joins_last_step(self, choice: Choice, tokenizer: Tokenizer) -> bool:
        """Keep a word together. Any stretch of the best cut is the best cut of that stretch."""
        last, space = self.steps[-1], tokenizer.pretokenizer.space_mark or " "
        return (
            not choice.chunk.startswith(space, choice.start)
            and tokenizer.unknown_id not in (last[-1].id, choice.id)
            and len(bytes_of(_text_of([*last, choice]))) <= _LONGEST_WORD
        )

    def _explain(self, step: int) -> tuple[str, list[Candidate]]:
        model, unknown = self.tokenizer.model, self.tokenizer.unknown_id
        text, ids = _text_of(self.steps[step]), tuple(choice.id for choice in self.steps[step])
        if unknown in ids:
            return f"Next: no token fits {word(text)}, so it becomes {joined(ids)}.", []
        scores = [model.score(id) or 0.0 for id in ids]
        ways = model.segmentations(text, _CANDIDATES)
        others = [way for way in ways if way.ids != ids and unknown not in way.ids]
        best, working, bars = sum(scores), _working(scores), []
        for cut, score in [(ids, best), *others][:_CANDIDATES]:
            length = best / score if score < 0 and best < 0 else 1  # the best is nearest to zero
            bars.append(Candidate(cut, sentences.score(score), length, abs(score - best) < 1e-6))
        if others:
            said = f"becomes {joined(ids)}, which has the <strong>highest score</strong>: "
            said += f"{working}. A score is the logarithm of a probability, so scores add up"
        else:
            said = f"can be cut in only one way: {joined(ids)}, with the score {working}"
        return f"Next: {word(text)} {said}.", choosing(bars, 0)


def _working(scores: Sequence[float]) -> str:
    """Write a few scores' sum as a calculation.

    >>> _working([-1.5, -2.25]), _working([-1.004, -1.004]), _working([-3])
    ('−1.50 − 2.25 = −3.75', '−1.00 − 1.00 ≈ −2.01', '−3.00')
    """
    total = sentences.score(sum(scores))
    if not 1 < len(scores) <= 4 or max(scores) >= 0:
        return total
    terms = " − ".join(sentences.score(-score) for score in scores)
    adds_up = sentences.score(sum(round(score, 2) for score in scores)) == total
    return f"−{terms} {'=' if adds_up else '≈'} {total}"


def encoding_replay(encoded: Encoded) -> Replay:
    """Return the replay that suits the tokenizer's family, or that of dropout if it was used."""
    if encoded.explanation.dropout:
        return DropoutEncoding(encoded)
    cutting = {"WordPiece": WordPieceEncoding, "Unigram": UnigramEncoding}
    return cutting.get(encoded.tokenizer.family, BPEEncoding)(encoded)
