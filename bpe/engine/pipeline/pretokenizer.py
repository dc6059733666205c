"""Pre-tokenization: all that happens to a text before the model sees it.

Special tokens are cut out, the segments between them are normalised, and each segment is split
into chunks, the pre-tokens that no token may cross.
"""

from array import array
from collections import Counter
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

    def parts(self, text: str, specials: bool = True, keep_dropped: bool = False) -> list[Part]:
        """Cut a text into chunks and special tokens. It is slower if all dropped text is kept."""
        cutting = Cutting(text, specials)
        segments = cutting.run(self.before_splits, [text])
        if not keep_dropped and (rewrite := _SHORTCUTS.get(self.splits)):
            rewritten = [rewrite(part) if isinstance(part, str) else part for part in segments]
            return cutting.run([AT_WHITESPACE], rewritten, keep_dropped)
        # A step that changes only the first part must see any dropped text that comes before it.
        keep_dropped = keep_dropped or any(map(_only_at_start, self.splits))
        return cutting.run(self.splits, segments, keep_dropped)

    def layout(self, text: str, specials: bool = True) -> Layout:
        """Cut a text into chunks, special tokens and dropped text, and number the distinct ones."""
        parts = self.parts(text, specials, keep_dropped=True)
        numbers = {part: number for number, part in enumerate(dict.fromkeys(parts))}
        return Layout(list(numbers), array("i", map(numbers.__getitem__, parts)))

    def segments(self, text: str) -> list[Part]:
        """Cut out the special tokens and normalise, but do not split."""
        return Cutting(text).run(self.before_splits, [text])

    def alignment(self, text: str, specials: bool = True) -> "Alignment | None":
        """Say where each byte of the layout came from, or return None if nothing was changed."""
        cutting, alignment, changed = Cutting(text, specials), None, list[Part]()
        for stage, before, after in cutting.passes(self._until_last_change):
            if isinstance(stage, Normaliser) and after != before:
                alignment = (alignment or Alignment.of(text)).after(cutting.edits(stage, before))
            changed = after
        whole = b"".join(as_piece(part).data for part in changed).decode()
        return alignment and alignment.by_byte(whole)

    def stage_results(self, text: str, specials: bool = True) -> list[StageResult]:
        """Take a text through the stages before the model, and keep what each one made of it."""
        cutting, results = Cutting(text, specials), []
        for stage, before, after in cutting.passes([*self.before_splits, *self.splits]):
            pieces, changed = list(map(as_piece, after)), after != before
            if isinstance(stage, Normaliser):
                edits = list(cutting.edits(stage, before))
                results.append(StageResult("normaliser", stage.summary, pieces, changed, edits))
            elif isinstance(stage, SpecialFinder):
                results.append(StageResult("specials", "", pieces, changed, []))
            elif stage != Split("none"):
                results.append(StageResult("split", stage.summary, pieces, changed, []))
        return results

    def changes(self, text: str, specials: bool = True, space_marks: bool = True) -> list[str]:
        """Say what each stage that changes this text does, as in "lower-cases the text".

        Without `space_marks`, the stages that only write ▁ are left out, as decoding undoes them.
        """
        passes = Cutting(text, specials).passes(self._until_last_change)
        changing = (s for s, old, new in passes if isinstance(s, Normaliser) and old != new)
        return [s.summary for s in changing if space_marks or not self._marks_spaces(s)]

    @cached_property
    def _until_last_change(self) -> list[CuttingStep]:
        """The steps up to the last normaliser. Those after it only cut."""
        steps = [*self.before_splits, *self.splits]
        while steps and not isinstance(steps[-1], Normaliser):
            steps.pop()
        return steps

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
    """One text on its way through the steps, with the time and the growth that it has left."""

    def __init__(self, text: str, specials: bool = True) -> None:
        self._specials, self._budget = specials, Budget.for_text(text)
        self._text = text
        self._length = len(text)  # with all that normalisers have added and removed so far

    def run(
        self, steps: Iterable[CuttingStep], parts: list[Part], keep_dropped: bool = True
    ) -> list[Part]:
        """Run some steps in turn. A text repeats its words, so each distinct part is done once."""
        for step in steps:
            if len(parts) == 1 or _only_at_start(step):
                first = self._outcome(step, parts[0], 1, keep_dropped) if parts else []
                parts = [*first, *parts[1:]]
            else:
                counted = Counter(parts).items()
                done = {part: self._outcome(step, part, n, keep_dropped) for part, n in counted}
                parts = list(chain.from_iterable(map(done.__getitem__, parts)))
        return parts

    def _outcome(
        self, step: CuttingStep, part: Part, times: int, keep_dropped: bool
    ) -> Sequence[Part]:
        """Run a step on a part that occurs so many times. Only a bare string is ever touched."""
        if not isinstance(part, str):
            return [part]
        if isinstance(step, SpecialFinder):
            return step.cut(part, self._specials)
        if isinstance(step, Splitter):
            return step.cut(part, self._budget) if keep_dropped else step.chunks(part, self._budget)
        changed = step.apply(part, self._budget)
        self._length += times * (len(changed) - len(part))
        check_growth(len(self._text), self._length)
        return [changed] if changed else []

    def passes(
        self, steps: Iterable[CuttingStep]
    ) -> Iterator[tuple[CuttingStep, list[Part], list[Part]]]:
        """Run steps over the whole text, and yield each with the parts before and after it."""
        parts: list[Part] = [self._text]
        for step in steps:
            before, parts = parts, self.run([step], parts)
            yield step, before, parts

    def edits(self, normaliser: Normaliser, parts: Sequence[Part]) -> Iterator[Edit]:
        """Yield a normaliser's changes to some parts, at their places in the joined text."""
        done = 0
        for part in parts[:1] if _only_at_start(normaliser) else parts:
            if isinstance(part, str):
                for start, end, new in normaliser.edits(part, self._budget):
                    yield Edit(done + start, done + end, new)
            done += len(as_piece(part).text)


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
