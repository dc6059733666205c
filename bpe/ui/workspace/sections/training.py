"""The Train page's section of the workspace."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

from bpe import limits
from bpe.engine.pipeline.specials import special_names
from bpe.engine.pipeline.splits import as_split, pattern_split
from bpe.engine.training.algorithms import Algorithm, AnySettings
from bpe.engine.training.settings import Settings
from bpe.engine.training.unigram.trace import UnigramSettings, as_pieces
from bpe.engine.training.wordpiece.trace import WordPieceSettings
from bpe.formats.word_counts import write_word_counts
from bpe.teaching.texts.examples import EXAMPLES, OPENING_TEXT, TEXTBOOK, Example
from bpe.teaching.texts.rivals import HUG_PIECES, RIVALS, UnigramExample
from bpe.ui.workspace.sections.fields import Count, MergeCount, Positive, SplitName, Ties

SourceName = Literal["text", "counts", "file"]


@dataclass(frozen=True)
class Bookmark:
    """Where the visitor was in one source's run, kept while they look at another source."""

    source: SourceName = "text"
    example: str = ""
    merges: MergeCount = 0
    picks: tuple[Count, ...] = ()
    step: Count = 0


@dataclass(frozen=True)
class Training:
    """The Train page: the corpus, the settings, and the place in the run."""

    source: SourceName = "text"  # which of the three corpora below is in use
    text: str = OPENING_TEXT
    counts: str = "low 5, lower 2, newest 6, widest 3"
    file_name: str = ""
    file_text: str = ""
    file_has_counts: bool = False
    example: str = ""  # the key of the example that this is, until it is changed

    algorithm: Algorithm = "bpe"
    merges: MergeCount = 500
    split: Literal[SplitName, "pattern"] = "gpt2"
    pattern: str = r"\w+|\s+"
    alphabet: Literal["bytes", "characters"] = "bytes"
    end_of_word: str = ""
    attach_end: bool = False
    ties: Ties = "first-seen"
    min_count: Positive = 2
    specials: str = ""  # separated by spaces
    vocab_size: Annotated[int, range(limits.UNIGRAM_VOCABULARY + 1)] = 0  # Unigram's, or 0
    pieces: str = ""  # Unigram's starting vocabulary, separated by spaces
    picks: tuple[Count, ...] = ()  # the first steps: each merge's two ids, or each removal's one

    step: Count = 0
    page: Count = 0
    tab: Literal["pairs", "words", "merges", "hidden", "code"] = "pairs"
    bookmarks: tuple[Bookmark, ...] = ()

    def settings(self) -> Settings:
        """Build BPE's settings from these fields, whichever algorithm is chosen."""
        return Settings(
            merges=self.merges,
            split=pattern_split(self.pattern) if self.split == "pattern" else as_split(self.split),
            alphabet=self.alphabet,
            end_of_word=self.end_of_word or None,
            attach_end=self.attach_end and bool(self.end_of_word),
            ties=self.ties,
            min_count=self.min_count,
            specials=special_names(self.specials.split()),
            picks=self._picked_pairs() if self.algorithm == "bpe" else (),
        )

    def chosen_settings(self) -> AnySettings:
        """Build the settings of the chosen algorithm."""
        specials, has_counts = special_names(self.specials.split()), self.given()[1]
        if self.algorithm == "wordpiece":
            return WordPieceSettings(
                merges=self.merges,
                ties=self.ties,
                specials=specials,
                picks=self._picked_pairs(),
                as_bert=not has_counts,
            )
        if self.algorithm == "unigram":
            split = as_split("whitespace") if has_counts else None
            size = self.vocab_size or None
            return UnigramSettings(size, self.starting_pieces(), split, specials, self.picks)
        return self.settings()

    def starting_pieces(self) -> tuple[str, ...] | None:
        """Give the pieces that Unigram starts from: those typed, or the course's for its corpus."""
        if self.pieces.split():
            return as_pieces(self.pieces.split())
        return HUG_PIECES if self.given() == (_HUGS_AS_TYPED, True) else None

    @property
    def step_name(self) -> str:
        """What the chosen algorithm calls one step."""
        return "removal" if self.algorithm == "unigram" else "merge"

    def _picked_pairs(self) -> tuple[tuple[int, int], ...]:
        return tuple(zip(self.picks[::2], self.picks[1::2], strict=False))

    def has_same_ids(self, other: "Training") -> bool:
        """Tell whether an id means the same token in this run and in the other."""
        return all(getattr(self, name) == getattr(other, name) for name in _DECIDE_IDS)

    def given(self) -> tuple[str, bool]:
        """Give the corpus in use, and whether it is a table of word counts."""
        if self.source == "file":
            return self.file_text, self.file_has_counts
        return (self.counts, True) if self.source == "counts" else (self.text, False)


CORPUS_FIELDS: dict[SourceName, set[str]] = {
    "text": {"text"},
    "counts": {"counts"},
    "file": {"file_name", "file_text", "file_has_counts"},
}
_ALL_CORPORA = {name for names in CORPUS_FIELDS.values() for name in names}
_DECIDE_SYMBOLS = {
    "algorithm", "split", "pattern", "alphabet", "end_of_word", "attach_end", "specials", "pieces",
}  # fmt: skip
_DECIDE_IDS = {"source", "ties", *_ALL_CORPORA, *_DECIDE_SYMBOLS}


def training_follows(old: Training, new: Training, changed: set[str]) -> Training:
    """Drop the picks, the example's name and its limit on merges, where they no longer apply.

    Picks are ids, so they hold only for their own corpus and starting symbols. They outlast a
    change of tie rule, because they fix every merge up to the last of them.
    """

    def still_holds(source: SourceName) -> bool:
        return not changed & (CORPUS_FIELDS[source] | _DECIDE_SYMBOLS)

    if changed & _DECIDE_IDS:
        new = replace(new, example="")
    if "algorithm" in changed:
        new = replace(new, step=0)
    if _has_examples_limit(old) and new.given() != old.given():
        new = replace(new, merges=Training.merges)
    marks = {mark.source: mark for mark in old.bookmarks}
    if "source" in changed and (old.picks or old.step or _has_examples_limit(old)):
        marks[old.source] = Bookmark(old.source, old.example, old.merges, old.picks, old.step)
    marks = {source: mark for source, mark in marks.items() if still_holds(source)}
    if "source" in changed:
        mark = marks.pop(new.source, Bookmark())
        new = replace(new, example=mark.example, picks=mark.picks, step=mark.step, page=0)
        if _has_examples_limit(limited := replace(new, merges=mark.merges)):
            new = limited
    elif not still_holds(new.source):
        new = replace(new, picks=())
    return replace(new, bookmarks=tuple(marks.values()))


def corpus_as_typed(example: Example | UnigramExample) -> str:
    """Write an example's corpus as it stands in the Train page's box."""
    if isinstance(example.corpus, str):
        return example.corpus
    return write_word_counts(example.corpus).replace("\n", ", ")


PRESETS = {**EXAMPLES, **RIVALS}
_HUGS_AS_TYPED = corpus_as_typed(RIVALS["hugging-face-unigram"])
_EXAMPLE_LIMITS = {(corpus_as_typed(one), one.settings.merges) for one in TEXTBOOK.values()}


def _has_examples_limit(training: Training) -> bool:
    """Tell whether this is a textbook's corpus, stopped at the book's last merge."""
    return (training.given()[0], training.merges) in _EXAMPLE_LIMITS
