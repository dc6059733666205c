"""The Practice page's section of the workspace."""

from dataclasses import dataclass, fields
from typing import Annotated, Literal

from bpe.teaching.exercises.exercises import SEEDS, Level
from bpe.teaching.exercises.kinds import ExerciseKind
from bpe.ui.workspace.sections.fields import (
    MergeCount,
    Private,
    Section,
    SplitName,
    Ties,
    Upload,
    Work,
    between,
)


@dataclass(frozen=True)
class Practice(Section):
    """The open tab of the Practice page, and what has been chosen or typed in each tab.

    Answers are not here, so a teacher who has worked an exercise can still share its link.
    """

    tab: Literal["exercises", "worksheet", "check", "ids"] = "exercises"
    seed: Annotated[int, between(SEEDS[0], SEEDS[-1])] = 1
    level: Level = "easy"
    exercise: ExerciseKind = "count"

    # Check my merges: the work, typed or uploaded. A file takes the place of what was typed.
    corpus: Annotated[str, Work("your corpus to check")] = ""
    corpus_file: Annotated[Upload, Work("your corpus file to check")] = Upload()  # noqa: RUF009
    corpus_form: Literal["text", "counts"] = "text"
    known_text: int = 0  # the checksum of a corpus that could be a table, but was said to be text
    merges: Annotated[str, Work("your merges to check")] = ""
    submissions: Annotated[tuple[Upload, ...], Private("the files to mark")] = ()
    # What the assignment asks for, as far as it is known.
    split: Literal["any", SplitName, "pattern"] = "any"
    pattern: Annotated[str, Work("the assignment's pattern")] = ""
    alphabet: Literal["any", "bytes", "characters"] = "any"
    ties: Literal["any"] | Ties = "any"
    end_of_word: Annotated[str, Work("the assignment's marker")] = ""  # the usual ones are found
    no_marker: bool = False  # it asks for no end-of-word marker
    specials: Annotated[tuple[str, ...], Work("the assignment's special tokens")] = ()
    merge_count: MergeCount = 0  # 0 if it is not stated

    # Check my ids: a text, and the ids that the student's encoder made of it.
    encoded_text: Annotated[str, Work("the text that you encoded")] = ""
    encoded_ids: Annotated[str, Work("your encoder's ids")] = ""

    # The worksheet: whether it is an exam, and the teacher's own corpus if it uses one.
    exam: bool = False
    # The set that an exam is made from. It is 0 until Exam is first turned on.
    exam_set: Annotated[int, between(0, SEEDS[-1]), Private("the exam's set number")] = 0
    sheet_source: Literal["set", "text", "counts"] = "set"
    sheet_corpus: Annotated[str, Private("the worksheet's corpus")] = ""
    sheet_word: Annotated[str, Private("the worksheet's word")] = ""  # or one is made up

    def unseen(self) -> set[str]:
        """Name the fields of the other tabs, and what is typed where a file takes its place."""
        names = {field.name for field in fields(self)} - {"tab"}
        sheet = {name for name in names if name.startswith(("exam", "sheet_"))}
        shown = {
            "exercises": {"seed", "level", "exercise"},
            "worksheet": {"seed", "level", *sheet},
            "ids": {"encoded_text", "encoded_ids"},
        }
        replaced = {"corpus": self.corpus_file, "merges": self.submissions}
        behind_files = (name for name, files in replaced.items() if files)
        shown["check"] = names.difference(*shown.values(), behind_files)
        return names - shown[self.tab]
