"""The Practice page's section of the workspace."""

from dataclasses import dataclass
from typing import Annotated, Literal

from bpe import limits
from bpe.teaching.exercises.exercises import SEEDS, Level
from bpe.teaching.exercises.kinds import ExerciseKind
from bpe.ui.workspace.sections.fields import SplitName, Ties


@dataclass(frozen=True)
class Practice:
    """The open tab of the Practice page, and what has been chosen or typed in each tab.

    Answers are not here, so a teacher who has worked an exercise can still share its link.
    """

    tab: Literal["exercises", "worksheet", "check"] = "exercises"
    seed: Annotated[int, SEEDS] = 1
    level: Level = "easy"
    exercise: ExerciseKind = "count"

    # Check my merges: the student's work, as pasted,
    corpus: str = ""
    corpus_form: Literal["text", "counts"] = "text"
    merges: str = ""
    # and what their assignment asks for, as far as they know.
    split: Literal["any", SplitName, "pattern"] = "any"
    pattern: str = ""
    alphabet: Literal["any", "bytes", "characters"] = "any"
    ties: Literal["any", Ties] = "any"
    end_of_word: str = ""  # the usual markers are found without it
    specials: tuple[str, ...] = ()
    merge_count: Annotated[int, range(limits.APP.merges + 1)] = 0  # 0 if it is not stated

    # The worksheet: whether it is an exam, and the teacher's own corpus if it uses one.
    exam: bool = False
    sheet_source: Literal["set", "text", "counts"] = "set"
    sheet_corpus: str = ""
    sheet_word: str = ""  # to encode; one is made up if this is empty
