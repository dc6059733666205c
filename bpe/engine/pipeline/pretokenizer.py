"""Pre-tokenization: all that happens to a text before the model sees it.

Special tokens are cut out, the segments between them are normalised, and each segment is split
into chunks, the pre-tokens that no token may cross.
"""

import re
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain
from typing import Literal, NamedTuple, Self

from bpe.engine.pipeline import normalisers, splits
from bpe.engine.pipeline.normalisers import Edit, Normaliser, Prepend, Replace, check_growth
from bpe.engine.pipeline.patterns import Budget, compiled
from bpe.engine.pipeline.specials import Special, SpecialFinder
from bpe.engine.pipeline.splits import AT_WHITESPACE, Separator, Split, Splitter
from bpe.engine.pipeline.text import Layout, Part, Piece, as_piece
from bpe.engine.work import PickledByFields

# Some tokenizers change each chunk after a split: T5 puts ▁ before every word.
SplitStep = Splitter | Normaliser
CuttingStep = SpecialFinder | SplitStep
Parts = list[Part]  # a text, as far as it has been cut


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

    def parts(self, text: str, specials: bool = True) -> Parts:
        """Cut a text into chunks and special tokens. Text that is dropped may be left out."""
        for last, shortcut in _SHORTCUTS.items():
            if self.splits[-len(last) :] == last:
                segments = Cutting(text, specials).run(self._steps[: -len(last)])
                cut = (shortcut(part) if isinstance(part, str) else [part] for part in segments)
                return list(chain.from_iterable(cut))
        return Cutting(text, specials).run(self._steps)

    def layout(self, text: str, specials: bool = True) -> Layout:
        """Cut a text into chunks, special tokens and dropped text, and number the distinct ones."""
        parts = Cutting(text, specials).run(self._steps)
        numbers = {part: number for number, part in enumerate(dict.fromkeys(parts))}
        return Layout(list(numbers), array("i", map(numbers.__getitem__, parts)))

    def segments(self, text: str) -> Parts:
        """Cut out the special tokens and normalise, but do not split."""
        return Cutting(text).run(self._steps[: len(self._steps) - len(self.splits)])

    def alignment(self, text: str, specials: bool = True) -> "Alignment | None":
        """Say where each byte of the layout came from, or return None if nothing was changed."""
        cutting, alignment, whole = Cutting(text, specials), None, b""
        for stage, before, after in cutting.changes(self._steps):
            alignment = (alignment or Alignment.of(text)).after(cutting.edits(stage, before))
            whole = b"".join(as_piece(part).data for part in after)
        return alignment and alignment.by_byte(whole.decode())

    def stage_results(self, text: str, specials: bool = True) -> list[StageResult]:
        """Take a text through the stages before the model, and keep what each one made of it."""
        cutting, results = Cutting(text, specials), []
        for stage, before, after in cutting.passes(self._steps):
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
        stages = [stage for stage, _, _ in Cutting(text, specials).changes(self._steps)]
        if not space_marks and (mark := self.space_mark):
            stages = [s for s in stages if not (isinstance(s, Prepend) and s.prefix in (" ", mark))]
            stages = [s for s in stages if s != Replace(" ", mark)]
        return [stage.summary for stage in stages]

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
    def _steps(self) -> tuple[CuttingStep, ...]:
        """All the steps, in order."""
        matched = [special for special in self.specials if not special.never]
        early = {special.text: special for special in matched if not special.normalized}
        late = {self._as_seen(special): special for special in matched if special.normalized}
        second_search = [SpecialFinder(late)] if late else []
        return SpecialFinder(early), *self.normalisers, *second_search, *self.splits

    def _as_seen(self, special: Special) -> str:
        """Normalise a special token's own text, to look for it in normalised text."""
        parts = Cutting(special.text).run(() if special.verbatim else self.normalisers)
        return "".join(map(str, parts))


def _words(text: str) -> list[str]:
    r"""Cut a text at \s. `str.split` is quicker, but also cuts at these four control characters."""
    has_controls = any(control in text for control in "\x1c\x1d\x1e\x1f")
    return compiled(r"\S+").findall(text) if has_controls else text.split()


def _words_and_punctuation(text: str) -> list[str]:
    return _words(normalisers.replace_each(splits.PUNCTUATION, " {} ", text))


def _marked_words(text: str) -> list[str]:
    words = " ".join(["", *_words(text)])
    return _words(words.replace(" ▁", " ").replace("▁", " ").replace(" ", " ▁"))


# The usual last steps, each with a function that finds the same chunks many times as quickly.
_BEFORE_MARKS = Separator("▁", "MergedWithNext")
_MARK_WORD = Replace(" ", "▁"), Prepend("▁", unless_present=True), _BEFORE_MARKS
_SHORTCUTS: dict[tuple[SplitStep, ...], Callable[[str], Sequence[Part]]] = {
    (AT_WHITESPACE, Separator(splits.PUNCTUATION)): _words_and_punctuation,  # BERT
    (AT_WHITESPACE, *_MARK_WORD): _marked_words,  # T5
    (_BEFORE_MARKS,): re.compile("▁[^▁]*|[^▁]+").findall,
    (splits.AROUND_WORDS,): compiled(splits.AROUND_WORDS.pattern).findall,
    (AT_WHITESPACE,): _words,
    (Split("whitespace"),): str.split,
}


class Cutting:
    """One text on its way through the steps, with the time and the growth that it has left."""

    def __init__(self, text: str, specials: bool = True) -> None:
        self._specials, self._budget = specials, Budget.for_text(text)
        self._text = text
        self._length = len(text)  # with all that normalisers have added and removed so far

    def run(self, steps: Iterable[CuttingStep], parts: Parts | None = None) -> Parts:
        """Run steps in turn, on the text or on parts of it. A part that repeats is done once."""
        parts = [self._text] if parts is None else parts
        for step in steps:
            if len(parts) == 1 or (parts and only_at_start(step)):
                parts = [*self._outcome(step, parts[0], 1), *parts[1:]]
            else:
                done = {part: self._outcome(step, part, n) for part, n in Counter(parts).items()}
                parts = list(chain.from_iterable(map(done.__getitem__, parts)))
        return parts

    def _outcome(self, step: CuttingStep, part: Part, times: int) -> Sequence[Part]:
        """Run a step on a part that occurs so many times. Only a bare string is ever touched."""
        if not isinstance(part, str):
            return [part]
        if isinstance(step, SpecialFinder):
            return step.cut(part, self._specials)
        if isinstance(step, Splitter):
            return step.cut(part, self._budget)
        changed = step.apply(part, self._budget)
        self._length += times * (len(changed) - len(part))
        check_growth(len(self._text), self._length)
        return [changed] if changed else []

    def passes(self, steps: Iterable[CuttingStep]) -> Iterator[tuple[CuttingStep, Parts, Parts]]:
        """Run steps over the whole text, and yield each with the parts before and after it."""
        parts: Parts = [self._text]
        for step in steps:
            before, parts = parts, self.run([step], parts)
            yield step, before, parts

    def changes(self, steps: Sequence[CuttingStep]) -> Iterator[tuple[Normaliser, Parts, Parts]]:
        """Yield the passes in which a normaliser changes the text. Later cuts are not made."""
        ends = [place for place, step in enumerate(steps, 1) if isinstance(step, Normaliser)]
        for step, before, after in self.passes(steps[: max(ends, default=0)]):
            if isinstance(step, Normaliser) and after != before:
                yield step, before, after

    def edits(self, normaliser: Normaliser, parts: Sequence[Part]) -> Iterator[Edit]:
        """Yield a normaliser's changes to some parts, at their places in the joined text."""
        done = 0
        for part in parts[:1] if only_at_start(normaliser) else parts:
            if isinstance(part, str):
                for start, end, new in normaliser.edits(part, self._budget):
                    yield Edit(done + start, done + end, new)
            done += len(as_piece(part).text)


def only_at_start(step: CuttingStep) -> bool:
    """Say whether a step changes only the first part of a text."""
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
