"""What a workspace holds: which fields are the visitor's own work, and which a page needs."""

from dataclasses import dataclass, fields, replace
from functools import cache

from bpe.errors import quoted
from bpe.teaching.texts.corpora import CORPORA
from bpe.teaching.texts.examples import PRESETS
from bpe.ui.workspace import storage
from bpe.ui.workspace.migrations import VERSION
from bpe.ui.workspace.schema import Workspace
from bpe.ui.workspace.sections.learn import TYPED_IN_LEARN
from bpe.ui.workspace.sections.training import CORPUS_FIELDS

Fields = dict[str, set[str]]  # the names of some fields, by section

SECTIONS = tuple(field.name for field in fields(Workspace) if field.name != "page")
_BLANK = Workspace()
_EXAMPLE_TEXTS = {
    text for example in PRESETS.values() for text in (example.as_typed, example.new_text)
}


@dataclass(frozen=True)
class Work:
    """A field that holds something which the visitor typed or uploaded."""

    section: str
    field: str
    title: str
    name_field: str = ""  # the field that holds the file's name, for an upload

    def value(self, workspace: Workspace) -> object:
        """Give what the field holds."""
        return getattr(getattr(workspace, self.section), self.field)

    def file_names(self, workspace: Workspace) -> tuple[str, ...]:
        """Give the names of the files that the field was read from."""
        names = getattr(getattr(workspace, self.section), self.name_field, ())
        return (names,) if isinstance(names, str) else names

    def is_own(self, workspace: Workspace) -> bool:
        """Tell whether the field holds something that did not come with the app."""
        value = self.value(workspace)
        if not value or value == self.value(_BLANK) or value in _EXAMPLE_TEXTS:
            return False
        return not any(name in CORPORA for name in self.file_names(workspace))

    def describe(self, workspace: Workspace) -> str:
        """Name the work for a sentence, with its file's name or its first words."""
        if names := self.file_names(workspace):
            return f"{self.title} {' and '.join(map(quoted, names))}"
        value = self.value(workspace)
        text = " ".join(map(str, value)) if isinstance(value, tuple) else str(value)
        return f"{self.title} {quoted(text if len(text) <= 24 else text[:24] + '…')}"


WORK = (
    Work("training", "text", "your training text"),
    Work("training", "counts", "your word counts"),
    Work("picker", "upload_data", "your tokenizer", "upload_names"),
    Work("encoding", "text", "your text to encode"),
    Work("encoding", "ids", "your ids to decode"),
    Work("encoding", "messages", "your conversation"),
    Work("compression", "second_text", "your second text"),
    Work("compare", "text", "your text to compare"),
    Work("compare", "new_text", "your text to cut three ways"),
    Work("practice", "corpus", "your corpus to check"),
    Work("practice", "merges", "your merges to check"),
    *(Work("learn", field, "your text in Learn") for field in TYPED_IN_LEARN),
)


def own_work(workspace: Workspace) -> list[str]:
    """Name each text and file in a workspace that the visitor typed or uploaded."""
    return [work.describe(workspace) for work in WORK if work.is_own(workspace)]


def for_link(workspace: Workspace) -> Workspace:
    """Keep only what the open page needs, so that a link gives away nothing else."""
    return with_fields(replace(_BLANK, page=workspace.page), workspace, needed(workspace))


def with_link(workspace: Workspace, link: Workspace) -> Workspace:
    """Open a link over a workspace. What the link neither holds nor needs stays as it is."""
    taken = needed(link)
    for section, names in differences(_BLANK, link).items():
        # An earlier version's defaults arrive written out, but are no reason to replace anything.
        is_blank = any(getattr(link, section) == getattr(old, section) for old in _old_blanks())
        if not is_blank or getattr(workspace, section) == getattr(_BLANK, section):
            taken[section] = taken.get(section, set()) | names
    return replace(with_fields(workspace, link, taken), page=link.page)


def differences(old: Workspace, new: Workspace) -> Fields:
    """Find the fields in which two workspaces differ."""
    found = {}
    for section in SECTIONS:
        before, after = vars(getattr(old, section)), vars(getattr(new, section))
        if names := {name for name in before if before[name] != after[name]}:
            found[section] = names
    return found


def with_fields(workspace: Workspace, donor: Workspace, taken: Fields) -> Workspace:
    """Copy some fields from one workspace into another."""
    for section, names in taken.items():
        values = vars(getattr(donor, section))
        workspace = workspace.changed(section, **{name: values[name] for name in names})
    return workspace


def needed(workspace: Workspace) -> Fields:
    """Find the fields that decide what the open page shows."""
    page, compare = workspace.page, workspace.compare
    own = {"train": "training", "encode": "encoding"}.get(page, page)
    found = {"display": _all("display"), own: _all(own) - _out_of_sight(workspace)}
    tokenizers: set[str] = set()
    if page in ("encode", "vocabulary"):
        tokenizers = {workspace.picker.name}
        found["picker"] = {"name", "specials", "run_name", "run_length"}
    elif page == "compare":
        tokenizers = {"trained"} if compare.tab == "runs" else set(compare.tokenizers)
    for name in tokenizers:
        found["picker"] = found.get("picker", set()) | _PICKER_FIELDS.get(name, set())
    if page == "compare" and compare.tab == "runs":
        del found["picker"]

    trains = page in ("train", "compression") or tokenizers & {"trained", "words", "automatic"}
    if trains:
        source = workspace.training.source
        others = {name for key, names in CORPUS_FIELDS.items() if key != source for name in names}
        place = set() if page == "train" else {"step", "page", "tab"}
        found["training"] = _all("training") - others - place - {"bookmarks"}
    return found


_WORD_FIELDS = {"vocab_size", "min_count", "lowercase", "delimiter", "unknown", "start", "end"}
_PICKER_FIELDS = {
    "trained": {"merges"},
    "words": _WORD_FIELDS,
    "automatic": {"merges", *_WORD_FIELDS},
    "hub": {"hub_id"},
    "uploaded": {"upload_names", "upload_data", "upload_split", "upload_pattern"},
}


def _out_of_sight(workspace: Workspace) -> set[str]:
    """Find the texts of the open page's own section that belong to another tab or chapter."""
    compare, learn = workspace.compare, workspace.learn
    match workspace.page:
        case "encode" if workspace.encoding.tab == "chat":
            return _all("encoding") - _CHAT_FIELDS - {"tab", "specials"}
        case "encode":
            decoding = set() if workspace.encoding.tab == "decode" else {"ids", "ids_page"}
            return decoding | _CHAT_FIELDS
        case "compression" if workspace.compression.held_out != "text":
            return {"second_text"}
        case "compare":
            table = set() if compare.tab == "languages" else {"parallel"}
            if (compare.tab, compare.varied) != ("runs", "algorithm"):
                table |= {"new_text"}
            return table if compare.tab == "text" else table | {"text"}
        case "practice":
            tab = workspace.practice.tab
            sheet = {name for name in _all("practice") if name.startswith("sheet_")}
            checker = set() if tab == "check" else _CHECKER_FIELDS
            return checker if tab == "worksheet" else checker | sheet
        case "learn":
            return {name for name, chapter in TYPED_IN_LEARN.items() if chapter != learn.chapter}
    return set()


_CHAT_FIELDS = {"messages", "generation_prompt", "chat_page"}
_CHECKER_FIELDS = {
    "corpus", "corpus_form", "merges", "split", "pattern", "alphabet", "ties", "end_of_word",
    "specials", "merge_count",
}  # fmt: skip


def _all(section: str) -> set[str]:
    return set(vars(getattr(_BLANK, section)))


@cache
def _old_blanks() -> list[Workspace]:
    """Give the untouched workspace of each earlier version, as it opens today."""
    return [
        storage.from_document({"format": storage.FORMAT, "version": n}) for n in range(1, VERSION)
    ]
