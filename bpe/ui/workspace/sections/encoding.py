"""The sections of the workspace for the chosen tokenizer and the Encode page."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, Self

from bpe import limits
from bpe.engine.pipeline.specials import special_names
from bpe.engine.training.words import WordSettings
from bpe.errors import BPEError
from bpe.formats import catalogue
from bpe.formats.files import unescape
from bpe.formats.typed_lists import read_specials
from bpe.teaching.texts.examples import SAMPLES
from bpe.ui import hosting
from bpe.ui.workspace.sections.fields import (
    Choice,
    Count,
    Positive,
    Section,
    SplitName,
    Upload,
    Work,
    between,
)
from bpe.ui.workspace.sections.training import Training

Role = Literal["system", "user", "assistant"]
UPLOAD = "upload:"  # starts the name of an uploaded tokenizer
WORD_FIELDS = ("vocab_size", "min_count", "lowercase", "delimiter", "unknown", "start", "end")
_SETTINGS = {
    "trained": ("merges",),
    "words": WORD_FIELDS,
    "hub": ("hub_id",),
    "automatic": ("merges", *WORD_FIELDS),  # Compare's own choice
}
_LIKED = {"o200k_base": 0, "cl100k_base": 1, "gpt2": 2}  # to open on, before any others
_CHAT_FIELDS = {"messages", "generation_prompt", "thinking", "with_tools", "tools", "chat_page"}


@dataclass(frozen=True)
class UploadedTokenizer:
    """The files of one tokenizer that the visitor has uploaded."""

    title: Choice = ""  # its main file's name, with a number if another has that name too
    files: tuple[Upload, ...] = ()
    split: Literal["", SplitName, "pattern"] = ""  # for files that hold none
    pattern: str = ""

    @property
    def name(self) -> str:
        """What stands for it in a menu of tokenizers."""
        return UPLOAD + self.title

    @property
    def contents(self) -> tuple[tuple[str, bytes], ...]:
        """Each file's name and bytes."""
        return tuple((file.name, file.data) for file in self.files)

    def __str__(self) -> str:
        return self.title


@dataclass(frozen=True)
class AddedSpecials:
    """The special tokens that the visitor has added to one tokenizer."""

    owner: Choice = ""  # the tokenizer's name
    specials: str = ""  # as they were typed
    run_name: str = "<|dn_{}|>"  # a numbered run of them, with {} for the number
    run_length: Annotated[int, between(0, limits.SPECIALS)] = 0

    def names(self) -> tuple[str, ...]:
        """List the special tokens."""
        if self.run_length and "{}" not in self.run_name:
            raise BPEError("A numbered run needs {} where the number goes, as in <|dn_{}|>.")
        special_names([self.run_name] if self.run_length else [])  # before making thousands of it
        run = (self.run_name.replace("{}", str(n)) for n in range(self.run_length))
        return special_names([*read_specials(self.specials), *run])

    def __str__(self) -> str:
        return self.specials or self.run_name


@dataclass(frozen=True)
class Picker(Section):
    """The tokenizer that the pages after Train work with, and those that the visitor brought."""

    # "trained", "words", a vocabulary's or an upload's name, "hub" for `hub_id`, or "uploaded" for
    # the upload box. While it is empty, `choice` chooses.
    name: Choice = ""
    merges: Annotated[int, between(-1, limits.APP.merges)] = -1  # -1 for all of them
    hub_id: Choice = ""
    uploads: Annotated[tuple[UploadedTokenizer, ...], Work("your tokenizer")] = ()
    added: Annotated[tuple[AddedSpecials, ...], Work("your special tokens")] = ()

    vocab_size: Positive = 10_000  # these are the word-level tokenizer's
    min_count: Positive = 1
    lowercase: bool = False
    delimiter: str = ""
    unknown: Annotated[str, Work("your unknown token")] = "<unk>"
    start: Annotated[str, Work("your start token")] = ""
    end: Annotated[str, Work("your end token")] = "<eos>"

    def upload(self, name: str) -> UploadedTokenizer | None:
        """Find an uploaded tokenizer by its name."""
        return next((upload for upload in self.uploads if upload.name == name), None)

    def added_to(self, name: str) -> AddedSpecials:
        """Give the special tokens that have been added to a tokenizer."""
        return next((entry for entry in self.added if entry.owner == name), AddedSpecials(name))

    def choice(self, training: Training) -> str:
        """Give the menu's choice.

        Until the visitor makes one or trains on another text, it is a real vocabulary if one is on
        disk, since the few merges of Train's opening text show little.
        """
        if not self.is_left_to_us(training):
            return self.name or "trained"
        offered = sorted(hosting.vocabularies(), key=lambda name: _LIKED.get(name, len(_LIKED)))
        return next(filter(catalogue.is_kept, offered), "trained")

    def is_left_to_us(self, training: Training) -> bool:
        """Tell whether the visitor has neither chosen a tokenizer nor trained one of their own."""
        is_opening = (training.source, training.text) == (Training.source, Training.text)
        return is_opening and not (self.name or training.base)

    def stands_for(self, choice: str) -> str:
        """Name the tokenizer behind a choice. For "hub", that is the model that was typed."""
        return (choice == "hub" and self.hub_id.strip()) or choice

    def for_link(self, names: Collection[str], choice: str = "") -> Self:
        """Keep just what these tokenizers need. `choice` is the menu's, if the page has it."""
        return type(self)(
            name=choice,
            uploads=tuple(upload for upload in self.uploads if upload.name in names),
            added=tuple(entry for entry in self.added if entry.owner == self.stands_for(choice)),
            **self._settings_of(names),
        )

    def with_link(self, link: Self, names: Collection[str]) -> Self:
        """Take what a link holds, and its settings for these tokenizers. Other uploads stay."""
        held = {field: new for field, new in vars(link).items() if new != getattr(Picker, field)}
        owners = {link.stands_for(link.name), *(entry.owner for entry in link.added)}
        return replace(
            replace(self, **held | link._settings_of(names)),
            uploads=(*(one for one in self.uploads if not link.upload(one.name)), *link.uploads),
            added=(*(one for one in self.added if one.owner not in owners), *link.added),
        )

    def _settings_of(self, names: Collection[str]) -> dict[str, Any]:
        return {field: getattr(self, field) for name in names for field in _SETTINGS.get(name, ())}

    def word_settings(self) -> WordSettings:
        """Build the word-level tokenizer's settings from these fields."""
        delimiter = unescape(self.delimiter).decode(errors="replace")
        names = (name or None for name in (delimiter, self.unknown, self.start, self.end))
        return WordSettings(self.vocab_size, self.min_count, self.lowercase, *names)


@dataclass(frozen=True)
class ChatMessage:
    """One message of the conversation on the Encode page."""

    role: Role = "user"
    content: str = ""

    def __str__(self) -> str:
        return self.content


@dataclass(frozen=True)
class Encoding(Section):
    """The Encode page."""

    text: Annotated[str, Work("your text to encode")] = SAMPLES["opening"].new_text
    specials: bool = True
    # The start and end tokens. "usual" adds them only for a word-level tokenizer, as `encode` does.
    ends: Literal["added", "left out", "usual"] = "added"
    dropout: Annotated[int, between(0, 100)] = 0  # in per cent
    seed: Count = 0
    text_page: Count = 0
    selected: tuple[Count, ...] = ()  # the first and last token
    step: Count = 0
    page: Count = 0
    tab: Literal["stages", "replay", "hidden", "decode", "chat"] = "stages"
    ids: Annotated[str, Work("your ids to decode")] = ""
    ids_page: Count = 0

    messages: Annotated[tuple[ChatMessage, ...], Work("your conversation")] = (
        ChatMessage("system", "Answer in one line."),
        ChatMessage("user", "What is a token?"),
    )
    generation_prompt: bool = True
    thinking: bool | None = None  # None leaves it to the template
    with_tools: bool = False
    tools: Annotated[str, Work("your tool definitions")] = ""  # in JSON
    chat_page: Count = 0

    def unseen(self) -> set[str]:
        if self.tab != "chat":
            return _CHAT_FIELDS if self.tab == "decode" else _CHAT_FIELDS | {"ids", "ids_page"}
        others = set(vars(self)) - _CHAT_FIELDS - {"tab", "specials"}
        return others if self.with_tools else others | {"tools"}

    def follow(self, old: Self, changed: set[str]) -> Self:
        """Drop the selection when the tokens move, and open a reply only after another's turn."""
        new = replace(self, selected=()) if changed & {"text", "ends"} else self
        if self._has_replied() != old._has_replied():
            new = replace(new, generation_prompt=not self._has_replied())
        return new

    def _has_replied(self) -> bool:
        return bool(self.messages) and self.messages[-1].role == "assistant"
