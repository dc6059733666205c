"""The sections of a workspace: what each page's widgets hold, and what follows from a change."""

from dataclasses import dataclass, fields, replace
from typing import Annotated, Any, Literal, Self, get_args

from bpe import limits
from bpe.analysis.runs import Varied
from bpe.analysis.search import KindFilter, Order, SearchMode
from bpe.display.labels import Mode
from bpe.engine.pipeline.specials import special_names
from bpe.engine.training.words import WordSettings
from bpe.errors import BPEError
from bpe.formats import catalogue
from bpe.formats.files import unescape
from bpe.formats.typed_lists import read_specials
from bpe.teaching.checker.asked import Asked
from bpe.teaching.exercises.exercises import SEEDS, Level
from bpe.teaching.exercises.kinds import ExerciseKind
from bpe.teaching.lesson.chapter import ChapterName, Choices
from bpe.teaching.texts.examples import OPENING_TEXT, SAMPLES
from bpe.teaching.texts.probes import PROBES
from bpe.teaching.training_setup import DECIDE_SYMBOLS, HandPick, Setup
from bpe.ui import hosting
from bpe.ui.workspace.fields import Choice, Private, SplitName, Ties, Upload, Work, between

Count = Annotated[int, between(0, 2**31 - 1)]
Positive = Annotated[int, between(1, 2**31 - 1)]
MergeCount = Annotated[int, between(0, limits.APP.merges)]
SourceName = Literal["text", "counts", "file"]
Picks = Annotated[tuple[HandPick, ...], Work("your picks by hand")]

CORPUS_FIELDS: dict[SourceName, set[str]] = {
    "text": {"text"},
    "counts": {"counts"},
    "file": {"file", "file_has_counts"},
}


class Section:
    """A part of the workspace, usually one page's. Each is a frozen dataclass with defaults."""

    def field_names(self: Any) -> set[str]:
        """Name all the fields. `vars` would miss the defaults of a section that msgspec read."""
        return {field.name for field in fields(self)}

    def unseen(self) -> set[str]:
        """Name the fields that the open tab does not show. A link leaves them out."""
        return set()

    def follow(self, old: Self, changed: set[str]) -> Self:
        """Bring into line the fields that depend on those which have just changed."""
        return self


@dataclass(frozen=True)
class Display(Section):
    """How tokens and players are drawn, on every page."""

    mode: Mode = "symbols"
    beats: bool = False
    predict: bool = False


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

    @property
    def has_own_corpus(self) -> bool:
        """Whether the corpus is anything but the text that the page opens on."""
        return (self.source, self.text) != (Training.source, Training.text)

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


Role = Literal["system", "user", "assistant"]
UPLOAD = "upload:"  # starts the name of an uploaded tokenizer
WORD_FIELDS = ("vocab_size", "min_count", "lowercase", "delimiter", "unknown", "start", "end")
SETTINGS_OF = {  # the picker's fields that each tokenizer depends on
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
        return not (self.name or training.has_own_corpus or training.base)

    def stands_for(self, choice: str) -> str:
        """Name the tokenizer behind a choice. For "hub", that is the model that was typed."""
        return (choice == "hub" and self.hub_id.strip()) or choice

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
        others = self.field_names() - _CHAT_FIELDS - {"tab", "specials"}
        return others if self.with_tools else others | {"tools"}

    def follow(self, old: Self, changed: set[str]) -> Self:
        """Drop the selection when the tokens move, and open a reply only after another's turn."""
        new = replace(self, selected=()) if changed & {"text", "ends"} else self
        if self._has_replied() != old._has_replied():
            new = replace(new, generation_prompt=not self._has_replied())
        return new

    def _has_replied(self) -> bool:
        return bool(self.messages) and self.messages[-1].role == "assistant"


CorpusName = Literal["own", "English prose", "Python code"]  # the Train page's, or a sample
AUTOMATIC = ("automatic",)  # as Compare's tokenizers, this leaves the choice to the page
MOST_COMPARED = 4


@dataclass(frozen=True)
class Vocabulary(Section):
    """The Vocabulary page's open tab, search, selected token and download format."""

    tab: Literal["tokens", "shape", "files"] = "tokens"
    search: Annotated[str, Work("your search")] = ""
    match: SearchMode = "contains"
    kind: KindFilter = "all"
    order: Order = "newest"
    page: Annotated[int, between(1, 10**6)] = 1
    token: Annotated[int, between(-1, 2**31 - 1)] = -1  # -1 leaves the choice to the page
    token_hex: Choice = ""  # its bytes, since an id means another token in another tokenizer
    with_alphabet: bool = False  # in the charts
    format: Choice = "bpe-lab"
    start_token: Choice = ""  # these three roles are given to the tokenizer that is downloaded
    end_token: Choice = ""
    padding_token: Choice = ""

    def unseen(self) -> set[str]:
        roles = {"start_token", "end_token", "padding_token"}
        return {"tokens": roles, "files": {"search"}}.get(self.tab, {"search", *roles})


@dataclass(frozen=True)
class Compression(Section):
    """The Compression page's open tab, and the texts that it learns from and tests on."""

    tab: Literal["curve", "counts", "units", "bits"] = "curve"
    corpus: Literal["automatic", CorpusName] = "automatic"  # prose, until the visitor has their own
    held_out: Literal["share", "text", "file"] = "share"
    held_out_percent: Annotated[int, between(5, 50)] = 20
    second_text: Annotated[str, Work("your second text")] = ""
    second_file: Annotated[Upload, Work("your second text")] = Upload()  # noqa: RUF009 (immutable)
    pairs: tuple[Choice, ...] = ()  # each as its tokens' bytes in hex: "7468+65" is th + e

    def unseen(self) -> set[str]:
        shown = f"second_{self.held_out}" if self.tab in ("curve", "units") else ""
        return {"second_text", "second_file"} - {shown}


@dataclass(frozen=True)
class Compare(Section):
    """The Compare page's open tab, its tokenizers, and what each tab compares.

    A tokenizer is named as in `Picker.name`.
    """

    tab: Literal["text", "files", "runs", "languages"] = "text"
    tokenizers: tuple[Choice, ...] = AUTOMATIC
    probe: Choice = "hindi"  # a key of `bpe.teaching.texts.probes.PROBES`; any other means `text`
    text: Annotated[str, Work("your text to compare")] = ""
    ends: bool = False  # whether its start and end tokens are drawn and counted

    files: Annotated[tuple[Upload, ...], Work("your files to compare on")] = ()
    file: Choice = ""  # the name of the one whose tokens are shown
    first: Choice = ""  # the titles of the two tokenizers whose vocabularies are set side by side
    second: Choice = ""

    corpus: CorpusName = "own"  # that the runs learn from
    varied: Varied = "ties"  # the one setting in which the runs differ
    second_ties: Choice = "greatest"
    second_split: Choice = "none"
    # These two are for the three algorithms. A size of 0 is suited to the corpus.
    vocab_size: Annotated[int, between(0, limits.UNIGRAM_VOCABULARY)] = 0
    new_text: Annotated[str, Work("your text to cut three ways")] = ""

    parallel: Annotated[Upload, Work("your table of languages")] = Upload()  # noqa: RUF009
    baseline: Choice = ""  # the language that the others are priced against; empty for English
    language: Choice = "Hindi"  # whose tokens are shown
    mix: tuple[Choice, ...] = ("English", "Hindi", "Russian")
    mix_merges: Annotated[int, between(1, 5000)] = 100

    def unseen(self) -> set[str]:
        shown = {
            "text": set() if self.probe in PROBES else {"text"},
            "files": {"files", "file"},
            "runs": {"new_text"} if self.varied == "algorithm" else set(),
            "languages": {"parallel"},
        }
        return {"text", "files", "file", "new_text", "parallel"} - shown[self.tab]

    def choice(self, training: Training, picker: Picker) -> tuple[str, ...]:
        """Name the tokenizers to compare, without any upload that has been removed.

        Until the visitor chooses, they are the one that Train goes on from, before and after, or
        else the vocabularies that are on disk.
        """
        if self.tokenizers != AUTOMATIC:
            held = (n for n in self.tokenizers if not n.startswith(UPLOAD) or picker.upload(n))
            return tuple(dict.fromkeys(held))[:MOST_COMPARED]
        if training.has_base:
            return training.base, "trained"
        on_disk = tuple(filter(catalogue.is_kept, hosting.vocabularies()))[:3]
        return on_disk if len(on_disk) >= 2 else (*on_disk, "trained", "words")[:2]


@dataclass(frozen=True)
class Practice(Asked, Section):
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
    # The fields of `Asked` that stand here again only gain their bounds and titles.
    split: Literal["any", SplitName, "pattern"] = "any"
    pattern: Annotated[str, Work("the assignment's pattern")] = ""
    alphabet: Literal["any", "bytes", "characters"] = "any"
    ties: Literal["any"] | Ties = "any"
    end_of_word: Annotated[str, Work("the assignment's marker")] = ""  # the usual ones are found
    specials: Annotated[str, Work("the assignment's special tokens")] = ""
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
        names = self.field_names() - {"tab"}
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


@dataclass(frozen=True)
class Learn(Choices, Section):
    """The open chapter of the Learn page, and what has been typed or chosen in the exhibits."""

    chapter: Literal[ChapterName, "teachers"] = "words"
    ties: Ties = "first-seen"
    split: SplitName = "gpt2"

    def unseen(self) -> set[str]:
        """Name the texts of the other chapters, which a link to this one leaves out."""
        others = tuple(f"{name}_" for name in get_args(ChapterName) if name != self.chapter)
        return {name for name in self.field_names() if name.startswith(others)}
