"""The workspace: all that a visitor has set up, as one value that pages, links and files share.

It has a section for each page. Links and files leave out the fields that have their defaults, so a
change to a field's name, meaning or default needs a migration in `migrations.py`.
"""

from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

from bpe.display.labels import Mode
from bpe.teaching.texts.examples import PRESETS
from bpe.ui.workspace.fields import Section
from bpe.ui.workspace.sections import (
    Compare,
    Compression,
    Encoding,
    Learn,
    Picker,
    Practice,
    Training,
    Vocabulary,
)

Page = Literal["train", "encode", "vocabulary", "compression", "compare", "practice", "learn"]


@dataclass(frozen=True)
class Display(Section):
    """How tokens and players are drawn, on every page."""

    mode: Mode = "symbols"
    beats: bool = False
    predict: bool = False


@dataclass(frozen=True)
class Workspace:
    """All the sections, and the page that is open."""

    page: Page = "train"
    display: Display = field(default_factory=Display)
    training: Training = field(default_factory=Training)
    picker: Picker = field(default_factory=Picker)
    encoding: Encoding = field(default_factory=Encoding)
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    compression: Compression = field(default_factory=Compression)
    compare: Compare = field(default_factory=Compare)
    practice: Practice = field(default_factory=Practice)
    learn: Learn = field(default_factory=Learn)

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
