"""The sections of the workspace for the chosen tokenizer and the Encode page."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

from bpe import limits
from bpe.engine.pipeline.specials import special_names
from bpe.engine.training.words import WordSettings
from bpe.errors import BPEError
from bpe.formats.typed_lists import read_specials
from bpe.teaching.texts.examples import SAMPLES
from bpe.ui.workspace.sections.fields import Count, Positive, SplitName

Role = Literal["system", "user", "assistant"]
RunLength = Annotated[int, range(limits.SPECIALS + 1)]


@dataclass(frozen=True)
class AddedSpecials:
    """The special tokens added to one tokenizer, kept while the picker shows another."""

    owner: str = ""  # as `Picker.owner` names it
    specials: str = ""
    run_name: str = "<|dn_{}|>"
    run_length: RunLength = 0


@dataclass(frozen=True)
class Picker:
    """The tokenizer that the pages after Train work with."""

    name: str = "trained"  # or "words", "uploaded", "hub", or a vocabulary's name
    merges: Annotated[int, range(-1, limits.APP.merges + 1)] = -1  # -1 for all of them
    hub_id: str = ""
    upload_names: tuple[str, ...] = ()
    upload_data: tuple[bytes, ...] = ()
    upload_split: Literal["", SplitName, "pattern"] = ""  # for files that hold none
    upload_pattern: str = ""

    specials: str = ""  # to add to the chosen tokenizer, separated by spaces
    run_name: str = "<|dn_{}|>"  # a numbered run of them, with {} for the number
    run_length: RunLength = 0
    added_to_others: tuple[AddedSpecials, ...] = ()

    vocab_size: Positive = 10_000  # these are the word-level tokenizer's
    min_count: Positive = 1
    lowercase: bool = False
    delimiter: str = ""
    unknown: str = "<unk>"
    start: str = ""
    end: str = "<eos>"

    @property
    def owner(self) -> str:
        """The name of the chosen tokenizer, which the added special tokens belong to."""
        return self.hub_id.strip() if self.name == "hub" and self.hub_id.strip() else self.name

    def extra_specials(self) -> tuple[str, ...]:
        """List the special tokens to add to the chosen tokenizer."""
        if self.run_length and "{}" not in self.run_name:
            raise BPEError("A numbered run needs {} where the number goes, as in <|dn_{}|>.")
        special_names([self.run_name] if self.run_length else [])  # before making thousands of it
        run = (self.run_name.replace("{}", str(n)) for n in range(self.run_length))
        return special_names([*read_specials(self.specials), *run])

    def word_settings(self) -> WordSettings:
        """Build the word-level tokenizer's settings from these fields."""
        delimiter = self.delimiter.replace(r"\t", "\t").replace(r"\n", "\n")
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
class Encoding:
    """The Encode page."""

    text: str = SAMPLES["opening"].new_text
    specials: bool = True
    # The start and end tokens. As in `encode`, only a word-level tokenizer usually adds them.
    ends: Literal["usual", "added", "left out"] = "usual"
    dropout: Annotated[int, range(101)] = 0  # in per cent
    seed: Count = 0
    text_page: Count = 0
    selected: tuple[Count, ...] = ()  # the first and last token
    step: Count = 0
    page: Count = 0
    tab: Literal["stages", "replay", "hidden", "decode", "chat"] = "stages"
    ids: str = ""
    ids_page: Count = 0
    messages: tuple[ChatMessage, ...] = (
        ChatMessage("system", "Answer in one line."),
        ChatMessage("user", "What is a token?"),
    )
    generation_prompt: bool = True
    thinking: bool | None = None  # None leaves it to the template
    with_tools: bool = False
    tools: str = ""  # in JSON
    chat_page: Count = 0


def picker_follows(old: Picker, new: Picker, changed: set[str]) -> Picker:
    """Keep each setting with the tokenizer that it was made for."""
    added = {entry.owner: entry for entry in old.added_to_others}
    added[old.owner] = AddedSpecials(old.owner, old.specials, old.run_name, old.run_length)
    if "upload_data" in changed and not set(old.upload_data) <= set(new.upload_data):
        added.pop("uploaded", None)
        new = replace(new, upload_split="", upload_pattern="")
    own = added.pop(new.owner, AddedSpecials())
    others = tuple(entry for entry in added.values() if entry.specials or entry.run_length)
    return replace(
        new,
        specials=own.specials,
        run_name=own.run_name,
        run_length=own.run_length,
        added_to_others=others,
    )
