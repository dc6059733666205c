"""Which parts of a workspace are the visitor's work, what a change loses, and what a link holds.

No text is listed here by name. It all follows from the fields' types: see `fields.py`.
"""

from bisect import bisect
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cache
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from bpe.errors import quoted
from bpe.teaching.texts.examples import PRESETS
from bpe.teaching.training_setup import HandPick
from bpe.ui.workspace.fields import CHOSEN, Private, Upload, Work
from bpe.ui.workspace.schema import SECTIONS, Workspace

Fields = set[tuple[str, str]]  # each as its section and its name

_BLANK = Workspace()
_SHOWN = 24  # characters of a text that name it in a sentence
_FILES_NAMED = 3
_FEW = 7  # characters that are as quickly typed again
_A_PHRASE = 40  # characters that one edit may take out of a longer text


@dataclass(frozen=True)
class Item:
    """A field that holds something which the visitor typed, uploaded or picked."""

    section: str
    field: str
    mark: Work
    value: Any
    pieces: tuple[Hashable, ...]  # its texts, files and picks that are the visitor's own

    def __str__(self) -> str:
        """Name the work for a sentence, with its files' names or its first words."""
        if names := [quoted(upload.name) for upload in _uploads(self.value)]:
            more = f" and {len(names) - _FILES_NAMED:,} more" if names[_FILES_NAMED:] else ""
            return f"{self.mark.title} {', '.join(names[:_FILES_NAMED])}{more}"
        words = " ".join(piece[: _SHOWN + 1] for piece in self.pieces if isinstance(piece, str))
        words = words if len(words) <= _SHOWN else f"{words[:_SHOWN]}…"
        return f"{self.mark.title} {quoted(words)}" if words else self.mark.title


def own_work(workspace: Workspace) -> list[Item]:
    """List the fields that hold something which did not come with the app."""
    found = []
    for section, field, mark in work_fields():
        value = _value(workspace, section, field)
        if own := tuple(piece for piece in _pieces(value) if piece not in _supplied()):
            found.append(Item(section, field, mark, value, own))
    return found


def lost(old: Workspace, new: Workspace, typed: bool = False) -> list[Item]:
    """List the work in one workspace that is nowhere in another.

    If the change was `typed`, a text that has only been edited is not lost.
    """

    def is_kept(piece: Hashable, item: Item) -> bool:
        successors = _pieces(_value(new, item.section, item.field)) if typed else ()
        return piece in present or any(_is_edit(piece, one) for one in successors)

    present = {piece for item in own_work(new) for piece in item.pieces}
    if old.training.has_same_ids(new.training) and new.training.picks == old.training.picks[:-1]:
        present.update(old.training.picks)  # the visitor has undone the last one
    return [item for item in own_work(old) if not all(is_kept(one, item) for one in item.pieces)]


def without_private(workspace: Workspace) -> Workspace:
    """Empty the fields that are not for others' eyes."""
    return _with_fields(workspace, _BLANK, private_fields())


def private_fields() -> Fields:
    """Find the fields that are marked `Private`."""
    return {(section, name) for section, name, mark in work_fields() if isinstance(mark, Private)}


@cache
def work_fields() -> list[tuple[str, str, Work]]:
    """List the section, name and mark of every field that can hold work."""
    marks = {section: _marks(getattr(_BLANK, section).__class__) for section in SECTIONS}
    return [(section, *field) for section in SECTIONS for field in marks[section].items()]


@cache
def _marks(kind: Any) -> dict[str, Work]:
    """Find the fields of a dataclass that can hold work. One with no mark is given a plain one."""
    found = {}
    for name, hint in get_type_hints(kind, include_extras=True).items():
        given = [note for note in getattr(hint, "__metadata__", ()) if isinstance(note, Work)]
        if name in kind.__dataclass_fields__ and (given or _holds_text(hint)):
            found[name] = given[0] if given else Work(f"your {name.replace('_', ' ')}")
    return found


def _holds_text(hint: Any) -> bool:
    if get_origin(hint) is Annotated and CHOSEN in hint.__metadata__:
        return False
    if isinstance(hint, type):
        return hint in (str, bytes) or (is_dataclass(hint) and bool(_marks(hint)))
    return any(map(_holds_text, get_args(hint)))


def _pieces(value: Any) -> Iterator[Hashable]:
    """Yield the texts, files and picks in a field's value."""
    if isinstance(value, tuple):
        for entry in value:
            yield from _pieces(entry)
    elif is_dataclass(value) and not isinstance(value, HandPick):
        for name in _marks(value.__class__):
            yield from _pieces(getattr(value, name))
    else:
        yield value


def _uploads(value: Any) -> Iterator[Upload]:
    if isinstance(value, Upload):
        yield from filter(None, [value])
    elif isinstance(value, tuple) or is_dataclass(value):
        for entry in value if isinstance(value, tuple) else vars(value).values():
            yield from _uploads(entry)


@cache
def _supplied() -> set[Hashable]:
    """Collect what comes with the app: the defaults and the examples."""
    supplied = [_BLANK, *map(_BLANK.with_example, PRESETS)]
    return {"", b""} | {
        piece
        for workspace in supplied
        for section, field, _ in work_fields()
        for piece in _pieces(_value(workspace, section, field))
    }


def _is_edit(old: Hashable, new: Hashable) -> bool:
    """Tell whether one text is another after an edit that took little out of it."""
    if not (isinstance(old, str) and isinstance(new, str)):
        return False
    # How many characters they share at the start. Halving is quick even for a megabyte.
    same_start = bisect(range(1, len(old) + 1), False, key=lambda n: not new.startswith(old[:n]))
    removable = max(_FEW, min(_A_PHRASE, len(old) // 2))
    return new[same_start:].endswith(old[same_start + removable :])


# Links


def for_link(workspace: Workspace) -> Workspace:
    """Keep only what the open page needs, so that a link gives away nothing else."""
    picker = workspace.picker.for_link(_tokenizers(workspace), _picked(workspace))
    needed = _with_fields(_BLANK, workspace, _needed(workspace))
    return replace(needed, page=workspace.page, picker=picker)


def with_link(workspace: Workspace, link: Workspace) -> Workspace:
    """Open a link over a workspace. What the link neither holds nor needs stays as it is."""
    held = {field for field in _all(*SECTIONS) if _value(link, *field) != _value(_BLANK, *field)}
    picker = workspace.picker.with_link(link.picker, _tokenizers(link))
    opened = _with_fields(workspace, link, held | _needed(link))
    return replace(opened, page=link.page, picker=picker)


def _needed(workspace: Workspace) -> Fields:
    """Find the fields that decide what the open page shows, apart from the picker's."""
    own = {"train": "training", "encode": "encoding"}.get(workspace.page, workspace.page)
    found = _seen(workspace, "display") | _seen(workspace, own)
    if _trains(workspace):
        place = {("training", name) for name in ("step", "page", "tab")}
        found |= _seen(workspace, "training") - place
    return found - private_fields()


def _seen(workspace: Workspace, section: str) -> Fields:
    return _all(section) - {(section, name) for name in getattr(workspace, section).unseen()}


def _picked(workspace: Workspace) -> str:
    """Give the choice in the open page's tokenizer picker, if it has one."""
    checks_ids = workspace.page == "practice" and workspace.practice.tab == "ids"
    has_one = checks_ids or workspace.page in ("encode", "vocabulary")
    return workspace.picker.choice(workspace.training) if has_one else ""


def _shown(workspace: Workspace) -> set[str]:
    """Name the tokenizers that the open page shows."""
    compared = workspace.compare.tokenizers_shown() if workspace.page == "compare" else ()
    return {_picked(workspace), *compared}


def _trains(workspace: Workspace) -> bool:
    """Tell whether the open page depends on the Train page's corpus and settings."""
    page, tab = workspace.page, workspace.compare.tab
    has_run = page in ("train", "compression") or (page, tab) == ("compare", "runs")
    return has_run or bool(_shown(workspace) & {"trained", "words", "automatic"})


def _tokenizers(workspace: Workspace) -> set[str]:
    """Name the tokenizers that the open page needs, with the one that training goes on from."""
    return _shown(workspace) | ({workspace.training.base} if _trains(workspace) else set())


def _with_fields(workspace: Workspace, donor: Workspace, taken: Fields) -> Workspace:
    """Copy some fields from one workspace into another."""
    for section in SECTIONS:
        values = {name: _value(donor, section, name) for of, name in taken if of == section}
        workspace = workspace.changed(section, **values)
    return workspace


def _all(*sections: str) -> Fields:
    return {(one, field.name) for one in sections for field in fields(getattr(_BLANK, one))}


def _value(workspace: Workspace, section: str, field: str) -> Any:
    return getattr(getattr(workspace, section), field)
