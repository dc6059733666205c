"""The Train page's section of the workspace."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal, Self

from bpe import limits
from bpe.teaching.texts.examples import OPENING_TEXT, TEXTBOOK
from bpe.teaching.training_setup import HandPick, Setup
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
_DECIDE_SYMBOLS = {
    "algorithm", "base", "split", "base_split", "pattern", "alphabet", "end_of_word", "attach_end",
    "specials", "pieces",
}  # fmt: skip
_DECIDE_IDS = _DECIDE_SYMBOLS.union({"source", "ties"}, *CORPUS_FIELDS.values())
_EXAMPLE_LIMITS = {(one.as_typed, getattr(one.settings, "merges", 0)) for one in TEXTBOOK.values()}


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

    def has_same_ids(self, other: "Training") -> bool:
        """Tell whether an id means the same token in this run and in the other."""
        return all(getattr(self, name) == getattr(other, name) for name in _DECIDE_IDS)

    def unseen(self) -> set[str]:
        others = (names for source, names in CORPUS_FIELDS.items() if source != self.source)
        return {"bookmarks"}.union(*others)

    def follow(self, old: Self, changed: set[str]) -> Self:
        """Drop the picks, the step, the example's name and its limit, where they no longer apply.

        Picks hold only for their own corpus and starting symbols.
        """

        def still_holds(source: SourceName) -> bool:
            return not changed & (CORPUS_FIELDS[source] | _DECIDE_SYMBOLS)

        new = replace(self, example="") if changed & _DECIDE_IDS else self
        if changed & {"algorithm", "base"} or _is_replaced(old._typed(), new._typed()):
            new = replace(new, step=0, page=0)
        if old._has_examples_limit() and new._typed() != old._typed():
            new = replace(new, merges=Setup.merges)
        marks = {mark.source: mark for mark in old.bookmarks}
        if "source" in changed and (old.picks or old.step or old._has_examples_limit()):
            marks[old.source] = Bookmark(old.source, old.example, old.merges, old.picks, old.step)
        marks = {source: mark for source, mark in marks.items() if still_holds(source)}
        if "source" in changed:
            mark = marks.pop(new.source, Bookmark())
            new = replace(new, example=mark.example, picks=mark.picks, step=mark.step, page=0)
            if (limited := replace(new, merges=mark.merges))._has_examples_limit():
                new = limited
        elif not still_holds(new.source):
            new = replace(new, picks=())
        return replace(new, bookmarks=tuple(marks.values()))

    def _typed(self) -> str:
        """Give the corpus in use, if it was typed."""
        return "" if self.source == "file" else self.given()[0]

    def _has_examples_limit(self) -> bool:
        """Tell whether this is a textbook's corpus, stopped at the book's last merge."""
        return (self._typed(), self.merges) in _EXAMPLE_LIMITS


def _is_replaced(old: str, new: str) -> bool:
    """Tell whether a text was pasted over another, and not just edited: both its ends are gone.

    >>> _is_replaced("low lower", "low and lower"), _is_replaced("low lower", "new")
    (False, True)
    """
    quarter = len(old) // 4
    return not (new.startswith(old[:quarter]) or new.endswith(old[len(old) - quarter :]))
