"""The kinds of field that a section of the workspace can have.

A field's type says how it is treated, so a new field is safe without any mark:

    bool, int, Literal, Choice      a setting
    whatever holds str or bytes     the visitor's own work: History keeps it, and Share names it
    Annotated[…, Private(…)]        work that no link holds and no later visit opens
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Literal, Self

import msgspec

from bpe.engine.training.ranking import TIE_RULES
from bpe.formats import files


@dataclass(frozen=True)
class Work:
    """Marks a field as the visitor's own work, and gives the words that name it in a sentence."""

    title: str


@dataclass(frozen=True)
class Private(Work):
    """Marks work that is not for others' eyes, such as students' submissions."""


@dataclass(frozen=True)
class Upload:
    """A file as it was uploaded, with the encoding that its text is read in."""

    name: str = ""
    data: bytes = b""
    encoding: "Choice" = "utf-8"

    @classmethod
    def of(cls, name: str, text: str) -> Self:
        """Make a file from a text."""
        return cls(name, text.encode())

    def __bool__(self) -> bool:
        return bool(self.name or self.data)

    @cached_property
    def text(self) -> str:
        """The file's text. A BPEError says why if it is not text in this encoding."""
        return files.decode(self.data, self.name, self.encoding)

    @property
    def text_size(self) -> int:
        """The length of the file, for `work.estimate`."""
        return len(self.data)

    @property
    def is_table(self) -> bool:
        """Whether the file's name is that of a CSV or TSV table."""
        return self.name.lower().endswith((".csv", ".tsv"))


def between(least: int, most: int) -> msgspec.Meta:
    """Bound a whole number, as in `Annotated[int, between(0, 100)]`. Both ends are allowed."""
    return msgspec.Meta(ge=least, le=most)


Choice = Annotated[str, "from a menu"]  # a name such as a tokenizer's: a setting, and not work

Uploads = tuple[Upload, ...]
SplitName = Literal["none", "whitespace", "gpt2", "cl100k", "o200k"]
if TYPE_CHECKING:
    Ties = str
else:
    Ties = Literal[tuple(TIE_RULES)]  # so that a link can hold no other
