"""What a link to a page holds, and what opening one replaces."""

from dataclasses import fields, replace

from bpe.ui.workspace import contents, storage
from bpe.ui.workspace.schema import SECTIONS, Workspace
from bpe.ui.workspace.sections.fields import Section

Fields = set[tuple[str, str]]  # each as its section and its name

_BLANK = Workspace()
_CHECKS_IDS = ("practice", "ids")


def address(workspace: Workspace, base: str) -> str | None:
    """Make the link to a workspace's open page, or None if a link cannot hold that much."""
    return storage.link(for_link(workspace), base)


def for_link(workspace: Workspace) -> Workspace:
    """Keep only what the open page needs, so that a link gives away nothing else."""
    return _with_fields(_BLANK, workspace, _needed(workspace))


def with_link(workspace: Workspace, link: Workspace) -> Workspace:
    """Open a link over a workspace. What the link neither holds nor needs stays as it is."""
    held = {
        (section, name)
        for section, name in _all(*SECTIONS)
        if getattr(getattr(link, section), name) != getattr(getattr(_BLANK, section), name)
    }
    return _with_fields(workspace, link, held | _needed(link))


def _with_fields(workspace: Workspace, donor: Workspace, taken: Fields) -> Workspace:
    """Copy the open page and some fields from one workspace into another."""
    for section in SECTIONS:
        values = {name: getattr(getattr(donor, of), name) for of, name in taken if of == section}
        workspace = workspace.changed(section, **values)
    return replace(workspace, page=donor.page)


def _needed(workspace: Workspace) -> Fields:
    """Find the fields that decide what the open page shows."""
    page, compare = workspace.page, workspace.compare
    own = {"train": "training", "encode": "encoding"}.get(page, page)
    found = _all("display", own) - {(own, name) for name in _out_of_sight(workspace)}
    tokenizers: set[str] = set()
    if page in ("encode", "vocabulary") or (page, str(workspace.practice.tab)) == _CHECKS_IDS:
        tokenizers = {workspace.picker.name}
        found |= {("picker", name) for name in ("name", "specials", "run_name", "run_length")}
    elif page == "compare":
        tokenizers = set(compare.tokenizers_shown())
    found |= {("picker", name) for one in tokenizers for name in _PICKER_FIELDS.get(one, ())}

    trains = page in ("train", "compression") or (page, compare.tab) == ("compare", "runs")
    if trains or tokenizers & {"trained", "words", "automatic"}:
        place = set() if page == "train" else {"step", "page", "tab"}
        found |= _all("training")
        found -= {("training", name) for name in workspace.training.unseen() | place}
    return found - set(contents.private_fields())


def _all(*sections: str) -> Fields:
    return {(one, field.name) for one in sections for field in fields(getattr(_BLANK, one))}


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
    learn = workspace.learn
    own = getattr(
        workspace,
        {"encode": "encoding", "train": "training"}.get(workspace.page, workspace.page),
        None,
    )
    if isinstance(own, Section):
        return own.unseen()
    match workspace.page:
        case "encode" if workspace.encoding.tab == "chat":
            return set(vars(workspace.encoding)) - _CHAT_FIELDS - {"tab", "specials"}
        case "encode":
            decoding = set() if workspace.encoding.tab == "decode" else {"ids", "ids_page"}
            return decoding | _CHAT_FIELDS
        case "learn":
            typed = (name for name, _ in vars(learn).items() if name.endswith(("_text", "_search")))
            return {name for name in typed if not name.startswith(learn.chapter)}
    return set()


_CHAT_FIELDS = {"messages", "generation_prompt", "chat_page"}
