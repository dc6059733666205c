"""The workspace: all that a visitor has set up, as one value that pages, links and files share.

It has a section for each page. Links and files leave out the fields that have their defaults, so a
change to a field's name, meaning or default needs a migration in `migrations.py`.
"""

from dataclasses import dataclass, field, fields, replace
from typing import Any

from bpe.teaching.exercises.attempts import Attempt
from bpe.teaching.exercises.exercises import Level
from bpe.teaching.exhibits import Page as Page
from bpe.teaching.texts.examples import PRESETS
from bpe.ui.workspace import sections


@dataclass(frozen=True)
class Workspace:
    """All the sections, and the page that is open."""

    page: Page = "train"
    display: sections.Display = field(default_factory=sections.Display)
    training: sections.Training = field(default_factory=sections.Training)
    picker: sections.Picker = field(default_factory=sections.Picker)
    encoding: sections.Encoding = field(default_factory=sections.Encoding)
    vocabulary: sections.Vocabulary = field(default_factory=sections.Vocabulary)
    compression: sections.Compression = field(default_factory=sections.Compression)
    compare: sections.Compare = field(default_factory=sections.Compare)
    practice: sections.Practice = field(default_factory=sections.Practice)
    learn: sections.Learn = field(default_factory=sections.Learn)

    def changed(self, section: str, **values: Any) -> "Workspace":
        """Set some fields of a section, and bring the fields that depend on them into line.

        A field that is given here always gets the given value.
        """
        old = getattr(self, section)
        names = {name for name, value in values.items() if getattr(old, name) != value}
        if not names:
            return self
        new = replace(old, **values).follow(old, names)
        return replace(self, **{section: replace(new, **values)})

    def with_example(self, key: str) -> "Workspace":
        """Put in an example's corpus and settings. Encode gets its text, unless one was typed."""
        made = self.changed("training", **self.training.of_example(key), page=0)
        untouched = any(self.encoding.text == other.new_text for other in PRESETS.values())
        return made.changed("encoding", text=PRESETS[key].new_text) if untouched else made


SECTIONS = tuple(section.name for section in fields(Workspace) if section.name != "page")


@dataclass(frozen=True)
class Answers:
    """A visitor's answers on Practice and Learn.

    They are apart from the workspace, so a teacher who has worked an exercise can share its link.
    """

    attempts: tuple[Attempt, ...] = ()
    replies: dict[str, str] = field(default_factory=dict)  # the option chosen in each chapter

    def attempt(self, seed: int, level: Level, kind: str) -> Attempt:
        """Find the attempt at an exercise, or make an empty one."""
        return Attempt(seed, level, kind).among(self.attempts)

    def with_attempt(self, attempt: Attempt) -> "Answers":
        """Put this attempt in place of any earlier one at the same exercise."""
        return replace(self, attempts=attempt.added_to(self.attempts))

    def with_reply(self, chapter: str, option: str) -> "Answers":
        """Put this reply in place of any earlier one to a chapter's question."""
        return replace(self, replies=self.replies | {chapter: option})

    def merged(self, newer: "Answers") -> "Answers":
        """Join the answers from two tabs. The newer ones win, but what is solved stays solved."""
        both = replace(self, replies=self.replies | newer.replies)
        for attempt in newer.attempts:
            if attempt.solved or not self.attempt(*attempt.exercise).solved:
                both = both.with_attempt(attempt)
        return both
