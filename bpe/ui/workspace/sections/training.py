"""The Train page's section of the workspace."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal, Self

from bpe import limits
from bpe.teaching.texts.examples import OPENING_TEXT
from bpe.teaching.training_setup import DECIDE_SYMBOLS, HandPick, Setup
from bpe.ui.workspace.sections.fields import (
    Choice,
    Count,
    MergeCount,
    Positive,
    Section,
    Ties,
    Upload,
    Work,
    between,
)

SourceName = Literal["text", "counts", "file"]
Picks = Annotated[tuple[HandPick, ...], Work("your picks by hand")]

CORPUS_FIELDS: dict[SourceName, set[str]] = {
    "text": {"text"},
    "counts": {"counts"},
    "file": {"file", "file_has_counts"},
}


@dataclass(frozen=True)
class Bookmark:
    """Where the visitor was in one source's run, kept while they look at another source."""

    source: SourceName = "text"
    example: Choice = ""
    merges: MergeCount = 0
    picks: Picks = ()
    step: Count = 0


@dataclass(frozen=True)
class Training(Setup, Section):
    """The Train page: a `Setup`, with a file as a third kind of corpus.

    The fields of `Setup` that stand here again only gain their bounds and titles.
    """

    source: SourceName = "text"
    text: Annotated[str, Work("your training text")] = OPENING_TEXT
    counts: Annotated[str, Work("your word counts")] = Setup.counts
    example: Choice = ""
    merges: MergeCount = Setup.merges
    base: Choice = ""
    ties: Ties = "first-seen"
    min_count: Positive = Setup.min_count
    vocab_size: Annotated[int, between(0, limits.UNIGRAM_VOCABULARY)] = 0
    picks: Picks = ()
    step: Count = 0

    file: Annotated[Upload, Work("your file")] = Upload()  # noqa: RUF009 (immutable)
    file_has_counts: bool = False
    page: Count = 0
    tab: Literal["pairs", "words", "merges", "hidden", "code"] = "pairs"
    bookmarks: tuple[Bookmark, ...] = ()

    def given(self) -> tuple[str, bool]:
        return (self.file.text, self.file_has_counts) if self.source == "file" else super().given()

    def corpus_key(self) -> object:
        return (self.file, self.file_has_counts) if self.source == "file" else super().given()

    def has_same_ids(self, other: "Training") -> bool:
        """Tell whether an id means the same token in this run and in the other."""
        same = (getattr(self, name) == getattr(other, name) for name in ("ties", *DECIDE_SYMBOLS))
        return self.corpus_key() == other.corpus_key() and all(same)

    def unseen(self) -> set[str]:
        others = (names for source, names in CORPUS_FIELDS.items() if source != self.source)
        return {"bookmarks"}.union(*others)

    def follow(self, old: Self, changed: set[str]) -> Self:
        """Do as `Setup` does, but keep the place in each source's run while another is in use."""
        new = super().follow(old, changed)
        marks = {mark.source: mark for mark in old.bookmarks}
        if "source" in changed and (old.picks or old.step or old.has_examples_limit()):
            marks[old.source] = Bookmark(old.source, old.example, old.merges, old.picks, old.step)
        for source, names in CORPUS_FIELDS.items():
            if changed & (names | DECIDE_SYMBOLS):
                marks.pop(source, None)
        if "source" in changed:
            mark = marks.pop(new.source, Bookmark())
            new = replace(new, example=mark.example, picks=mark.picks, step=mark.step)
            if (limited := replace(new, merges=mark.merges)).has_examples_limit():
                new = limited
        is_elsewhere = "source" in changed or new.step != self.step
        return replace(new, bookmarks=tuple(marks.values()), page=0 if is_elsewhere else new.page)
