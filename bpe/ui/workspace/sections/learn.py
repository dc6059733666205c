"""The Learn page's section of the workspace."""

from dataclasses import dataclass, fields
from typing import Literal, get_args

from bpe.teaching.lesson.chapter import ChapterName, Choices
from bpe.ui.workspace.sections.fields import Section, SplitName, Ties


@dataclass(frozen=True)
class Learn(Choices, Section):
    """The open chapter of the Learn page, and what has been typed or chosen in the exhibits."""

    chapter: Literal[ChapterName, "teachers"] = "words"
    ties: Ties = "first-seen"
    split: SplitName = "gpt2"

    def unseen(self) -> set[str]:
        """Name the texts of the other chapters, which a link to this one leaves out."""
        return {name for name, chapter in TYPED_IN_LEARN.items() if chapter != self.chapter}


# Each field that a reader types into, and the chapter that it belongs to.
TYPED_IN_LEARN = {
    typed.name: chapter
    for typed in fields(Learn)
    for chapter in get_args(ChapterName)
    if typed.name.startswith(f"{chapter}_")
}
