"""Pre-tokenization: all that happens to a text before the model sees it.

Special tokens are cut out, the segments between them are normalised, and each segment is split
into chunks, the pre-tokens that no token may cross.
"""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain
from typing import Literal, NamedTuple, Self

import regex

from bpe.engine.pipeline.normalisers import Edit, Normaliser, Prepend, Replace, check_growth
from bpe.engine.pipeline.patterns import Budget
from bpe.engine.pipeline.specials import Special, SpecialFinder
from bpe.engine.pipeline.splits import AT_WHITESPACE, PUNCTUATION, Separator, Split, Splitter
from bpe.engine.pipeline.text import Layout, Part, Piece, as_piece, distinct_characters
from bpe.engine.work import PickledByFields

# Some tokenizers change each chunk after a split: T5 puts ▁ before every word.
SplitStep = Splitter | Normaliser
CuttingStep = SpecialFinder | SplitStep


class Pass(NamedTuple):
    """One stage, and the text's parts before and after it."""

    stage: CuttingStep
    before: list[Part]
    after: list[Part]


class StageResult(NamedTuple):
    """What one of the stages before the model made of a text."""

    kind: Literal["specials", "normaliser", "split"]
    summary: str  # what the stage does, in words that can follow "This stage"
    pieces: list[Piece]  # the text afterwards
    changed: bool
    edits: list[Edit]  # a normaliser's, at their places in the text as it was before


@dataclass(frozen=True)
class PreTokenizer(PickledByFields):
    """The first three stages of a tokenizer, run together."""

    splits: tuple[SplitStep, ...]
    specials: tuple[Special, ...] = ()
    normalisers: tuple[Normaliser, ...] = ()

    def layout(self, text: str, specials: bool = True) -> Layout:
        """Cut a text into chunks, special tokens and dropped text, and number the distinct ones."""
        cutting = Cutting(self, text, specials)
        first_cut, index = cutting.first_cut(), dict[Part, int]()
        numbers = {
            part: [index.setdefault(small, len(index)) for small in cutting.finish(part)]
            for part in dict.fromkeys(first_cut)
        }
        order = array("i", chain.from_iterable(map(numbers.__getitem__, first_cut)))
        return Layout(list(index), order)

    def segments(self, text: str) -> list[Part]:
        """Cut out the special tokens and normalise, but do not split."""
        return Cutting(self, text).run(self.before_splits, [text])

    def passes(self, text: str, specials: bool = True) -> Iterator[Pass]:
        """Take a text through the stages one at a time, for showing what each does."""
        return Cutting(self, text, specials).passes()

    def alignment(self, text: str, specials: bool = True) -> "Alignment | None":
        """Say where each byte of the layout came from, or return None if nothing was changed."""
        if not self.normalisers and not any(isinstance(s, Normaliser) for s in self.splits):
            return None
        return Cutting(self, text, specials).alignment()

    def stage_results(self, text: str, specials: bool = True) -> list[StageResult]:
        """Take a text through the stages before the model, and keep what each one made of it."""
        cutting, results = Cutting(self, text, specials), []
        for stage, before, after in cutting.passes():
            pieces, changed = list(map(as_piece, after)), after != before
            if isinstance(stage, Normaliser):
                edits = list(cutting.edits(stage, before))
                results.append(StageResult("normaliser", stage.summary, pieces, changed, edits))
            elif stage == Split("none"):
                continue
            elif isinstance(stage, Splitter):
                results.append(StageResult("split", stage.summary, pieces, changed, []))
            else:
                results.append(StageResult("specials", "", pieces, changed, []))
        return results

    def changes(self, text: str, specials: bool = True, space_marks: bool = True) -> list[str]:
        """Say what each stage that changes this text does, as in "lower-cases the text".

        Without `space_marks`, the stages that only write ▁ are left out, as decoding undoes them.
        """
        steps = (step for step in (*self.normalisers, *self.splits) if isinstance(step, Normaliser))
        waiting = [step for step in steps if space_marks or not self._marks_spaces(step)]
        passes, said = self.passes(text, specials), []
        while waiting:  # the splits after the last of them would only take time
            stage, before, after = next(passes)
            if stage is waiting[0]:
                summary = waiting.pop(0).summary
                if before != after:
                    said.append(summary)
        return said

    def _marks_spaces(self, stage: Normaliser) -> bool:
        if isinstance(stage, Prepend):
            return bool(self.space_mark) and stage.prefix in (" ", self.space_mark)
        return stage == Replace(" ", self.space_mark) and bool(self.space_mark)

    @cached_property
    def space_mark(self) -> str:
        """What the tokens hold in place of a space, such as ▁. It is empty if they hold spaces."""
        steps = (step for step in (*self.normalisers, *self.splits) if isinstance(step, Replace))
        return next((step.new for step in steps if step.old == " " and len(step.new) == 1), "")

    def never_read(self, text: str) -> list[str]:
        """List the special tokens that a text spells, but that no text can give, such as <s>."""
        return [special.text for special in self.specials if special.never and special.text in text]

    @property
    def only_split(self) -> Split | None:
        """The split, if it is one that training offers and nothing else happens to a text."""
        if self.normalisers or len(self.splits) != 1 or not isinstance(self.splits[0], Split):
            return None
        return self.splits[0]

    @cached_property
    def before_splits(self) -> tuple[CuttingStep, ...]:
        """The steps that come before the splits."""
        matched = [special for special in self.specials if not special.never]
        early = {special.text: special for special in matched if not special.normalized}
        late = {self._as_seen(special): special for special in matched if special.normalized}
        return SpecialFinder(early), *self.normalisers, *([SpecialFinder(late)] if late else [])

    @cached_property
    def whole_text_splits(self) -> int:
        """How many of `splits` run over the whole text. The rest need only see distinct parts."""
        first = next((n for n, s in enumerate(self.splits, 1) if isinstance(s, Splitter)), 0)
        return max([first, *(n for n, s in enumerate(self.splits, 1) if _only_at_start(s))])

    def _as_seen(self, special: Special) -> str:
        """Normalise a special token's own text, to look for it in normalised text."""
        if special.verbatim:
            return special.text
        text = special.text
        for normaliser in self.normalisers:
            text = normaliser.apply(text, Budget.for_text(text))
            check_growth(len(special.text), len(text))
        return text


def _set_punctuation_apart(text: str) -> str:
    for mark in regex.findall(PUNCTUATION, distinct_characters(text)):
        text = text.replace(mark, f" {mark} ")
    return text


def _mark_each_word(text: str) -> str:
    words = " ".join(["", *AT_WHITESPACE.chunks(text, Budget.for_text(text))])
    return words.replace(" ▁", " ").replace("▁", " ").replace(" ", " ▁")


# BERT and T5 cut at whitespace and then go on with each word. It is far quicker to rewrite the
# whole text so that the cut at whitespace gives the same chunks at once.
_MARK_WORD = Replace(" ", "▁"), Prepend("▁", unless_present=True), Separator("▁", "MergedWithNext")
_SHORTCUTS: dict[tuple[SplitStep, ...], Callable[[str], str]] = {
    (AT_WHITESPACE, Separator(PUNCTUATION)): _set_punctuation_apart,
    (AT_WHITESPACE, *_MARK_WORD): _mark_each_word,
}


class Cutting:
    """One text on its way through a pre-tokenizer.

    A text repeats its words, so there are two halves: `first_cut` goes as far as the first split,
    and `finish` does the rest for one part, which a caller need do only once for each distinct one.
    """

    def __init__(self, stages: PreTokenizer, text: str, specials: bool = True) -> None:
        self._stages, self._text, self._specials = stages, text, specials
        self._budget = Budget.for_text(text)
        self._length = len(text)  # with all that normalisers have added and removed so far
        self._early = (*stages.before_splits, *stages.splits[: stages.whole_text_splits])
        self._late = stages.splits[stages.whole_text_splits :]
        self._shortcut = _SHORTCUTS.get(stages.splits)
        self.has_more_steps = bool(self._late) and not self._shortcut  # if nothing dropped is kept

    def first_cut(self, keep_dropped: bool = True) -> list[Part]:
        """Run the early steps. It is quicker if dropped text need not be kept."""
        *steps, last = self._early  # those before the last may ask which part starts the text
        parts = self.run(steps, [self._text])
        if self._shortcut and not keep_dropped:
            parts = [self._shortcut(part) if isinstance(part, str) else part for part in parts]
        return self.run([last], parts, keep_dropped)

    def finish(self, part: Part, keep_dropped: bool = True) -> list[Part]:
        """Run the remaining steps on one part of the first cut."""
        return self.run(self._late, [part], keep_dropped) if self._late else [part]

    def run(
        self, steps: Iterable[CuttingStep], parts: list[Part], keep_dropped: bool = True
    ) -> list[Part]:
        """Run some steps in turn. Special tokens and dropped text pass through untouched."""
        for step in steps:
            after: list[Part] = []
            for place, part in enumerate(parts):
                if not isinstance(part, str):
                    after.append(part)
                elif isinstance(step, SpecialFinder):
                    after += step.cut(part, self._specials)
                elif isinstance(step, Splitter):
                    cut = step.cut if keep_dropped else step.chunks
                    after += cut(part, self._budget)
                elif not _applies(step, place):
                    after.append(part)
                elif changed := self._normalised(step, part):
                    after.append(changed)
            parts = after
        return parts

    def passes(self) -> Iterator[Pass]:
        """Run every step over the whole text, and yield what each one did."""
        parts: list[Part] = [self._text]
        for step in (*self._early, *self._late):
            before, parts = parts, self.run([step], parts)
            yield Pass(step, before, parts)

    def alignment(self) -> "Alignment | None":
        """Align the bytes of the finished parts with the original text, if any stage changed it."""
        alignment, parts = None, list[Part]()
        for stage, before, parts in self.passes():
            if isinstance(stage, Normaliser) and parts != before:
                alignment = alignment or Alignment.of(self._text)
                alignment = alignment.after(self.edits(stage, before))
        whole = b"".join(as_piece(part).data for part in parts).decode()
        return alignment and alignment.by_byte(whole)

    def edits(self, normaliser: Normaliser, parts: Sequence[Part]) -> Iterator[Edit]:
        """Yield a normaliser's changes to some parts, at their places in the joined text."""
        done = 0
        for place, part in enumerate(parts):
            if isinstance(part, str) and _applies(normaliser, place):
                for start, end, new in normaliser.edits(part, self._budget):
                    yield Edit(done + start, done + end, new)
            done += len(as_piece(part).text)

    def _normalised(self, normaliser: Normaliser, part: str) -> str:
        changed = normaliser.apply(part, self._budget)
        self._length += len(changed) - len(part)
        check_growth(len(self._text), self._length)
        return changed


def _applies(normaliser: Normaliser, place: int) -> bool:
    return place == 0 or not _only_at_start(normaliser)


def _only_at_start(step: CuttingStep) -> bool:
    return isinstance(step, Prepend) and step.only_at_start


@dataclass(frozen=True)
class Alignment:
    """For each character of a text, the bytes of the original text that it came from.

    An inserted character comes from no bytes: it starts where it ends.

    >>> Alignment.of("aé").after([Edit(0, 0, "▁"), Edit(1, 2, "e")])
    Alignment(starts=[0, 0, 1], ends=[0, 1, 3])
    """

    starts: list[int]
    ends: list[int]

    @classmethod
    def of(cls, text: str) -> Self:
        """Align a text with itself."""
        bounds = [0, *accumulate(map(len, map(str.encode, text)))]
        return cls(bounds[:-1], bounds[1:])

    def after(self, edits: Iterable[Edit]) -> "Alignment":
        """Align the text that these edits make."""
        starts: list[int] = []
        ends: list[int] = []
        done = 0
        for start, end, new in edits:
            if start < end:
                first, last = self.starts[start], self.ends[end - 1]
            else:
                first = last = self.starts[start] if start < len(self.starts) else self.ends[-1]
            starts += self.starts[done:start] + [first] * len(new)
            ends += self.ends[done:start] + [last] * len(new)
            done = end
        return Alignment(starts + self.starts[done:], ends + self.ends[done:])

    def by_byte(self, text: str) -> "Alignment":
        """Align each byte of the text. A character's bytes share out those that it came from."""
        starts: list[int] = []
        ends: list[int] = []
        for character, start, end in zip(text, self.starts, self.ends, strict=True):
            size = len(character.encode())
            inner = [min(start + byte, end) for byte in range(1, size)] if size > 1 else []
            starts += [start, *inner]
            ends += [*inner, end]
        return Alignment(starts, ends)
