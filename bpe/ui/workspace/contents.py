"""Which parts of a workspace are the visitor's work, what a change loses, and what a link holds.

No text is listed here by name. It all follows from the fields' types: see `fields.py`.
"""

from bisect import bisect
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, is_dataclass, replace
from functools import cache
from typing import Any, get_args, get_type_hints

from bpe.errors import quoted
from bpe.teaching.texts.examples import PRESETS
from bpe.teaching.training_setup import HandPick
from bpe.ui.workspace.fields import Choice, Private, Upload, Work
from bpe.ui.workspace.schema import SECTIONS, Workspace
from bpe.ui.workspace.sections import SETTINGS_OF

Field = tuple[str, str]  # its section and its name

_BLANK = Workspace()
_SHOWN = 24  # characters of a text that name it in a sentence
_FILES_NAMED = 3
_FEW = 7  # characters that are as quickly typed again
_A_PHRASE = 40  # characters that one edit may take out of a longer text


@cache
def _marks(kind: Any) -> dict[str, Work]:
    """Find the fields of a dataclass that can hold work. One with no mark is given a plain one."""
    found = {}
    for name, hint in get_type_hints(kind, include_extras=True).items():
        given = [note for note in get_args(hint) if isinstance(note, Work)]
        if name in kind.__dataclass_fields__ and (given or _holds_text(hint)):
            found[name] = given[0] if given else Work(f"your {name.replace('_', ' ')}")
    return found


def _holds_text(hint: Any) -> bool:
    if isinstance(hint, type):
        return hint in (str, bytes) or (is_dataclass(hint) and bool(_marks(hint)))
    return hint != Choice and any(map(_holds_text, get_args(hint)))


_WORK = {
    (section, name): mark
    for section in SECTIONS
    for name, mark in _marks(getattr(_BLANK, section).__class__).items()
}
PRIVATE = {field for field, mark in _WORK.items() if isinstance(mark, Private)}


def _pieces(value: Any) -> Iterator[Hashable]:
    """Yield the texts, files and picks in a field's value."""
    if isinstance(value, tuple):
        for entry in value:
            yield from _pieces(entry)
    elif isinstance(value, Upload):
        yield Upload(value.name, value.data)  # it is the same file in any encoding
    elif is_dataclass(value) and not isinstance(value, HandPick):
        for name in _marks(value.__class__):
            yield from _pieces(getattr(value, name))
    else:
        yield value


def _value(workspace: Workspace, field: Field) -> Any:
    return getattr(getattr(workspace, field[0]), field[1])


# What comes with the app: the defaults and the examples.
_SUPPLIED = {""} | {
    piece
    for workspace in (_BLANK, *map(_BLANK.with_example, PRESETS))
    for field in _WORK
    for piece in _pieces(_value(workspace, field))
}


@dataclass(frozen=True)
class Item:
    """A field that holds something which the visitor typed, uploaded or picked."""

    field: Field
    value: Any
    pieces: tuple[Hashable, ...]  # its texts, files and picks that are the visitor's own

    def __str__(self) -> str:
        """Name the work for a sentence, with its files' names or its first words."""
        title = _WORK[self.field].title
        if names := [quoted(piece.name) for piece in self.pieces if isinstance(piece, Upload)]:
            more = f" and {len(names) - _FILES_NAMED:,} more" if names[_FILES_NAMED:] else ""
            return f"{title} ({', '.join(names[:_FILES_NAMED])}{more})"
        words = " ".join(piece[: _SHOWN + 1] for piece in self.pieces if isinstance(piece, str))
        words = words if len(words) <= _SHOWN else f"{words[:_SHOWN]}…"
        return f"{title} ({quoted(words)})" if words else title


def own_work(workspace: Workspace) -> list[Item]:
    """List the fields that hold something which did not come with the app."""
    found = []
    for field in _WORK:
        value = _value(workspace, field)
        if own := tuple(piece for piece in _pieces(value) if piece not in _SUPPLIED):
            found.append(Item(field, value, own))
    return found


def pieces(workspace: Workspace) -> set[Hashable]:
    """Collect the visitor's own texts, files and picks."""
    return {piece for item in own_work(workspace) for piece in item.pieces}


def lost(old: Workspace, new: Workspace, typed: bool = False) -> list[Item]:
    """List the work in one workspace that is nowhere in another.

    If the change was `typed`, a text that has only been edited is not lost.
    """

    def is_kept(piece: Hashable, item: Item) -> bool:
        successors = _pieces(_value(new, item.field)) if typed else ()
        return piece in present or any(_is_edit(piece, one) for one in successors)

    present = pieces(new)
    if old.training.has_same_ids(new.training) and new.training.picks == old.training.picks[:-1]:
        present.update(old.training.picks)  # the visitor has undone the last one
    gone = (
        replace(item, pieces=tuple(one for one in item.pieces if not is_kept(one, item)))
        for item in own_work(old)
    )
    return [item for item in gone if item.pieces]


def _is_edit(old: Hashable, new: Hashable) -> bool:
    """Tell whether one text is another after an edit that took little out of it."""
    if not (isinstance(old, str) and isinstance(new, str)):
        return False
    # How many characters they share at the start. Halving is quick even for a megabyte.
    same_start = bisect(range(1, len(old) + 1), False, key=lambda n: not new.startswith(old[:n]))
    removable = max(_FEW, min(_A_PHRASE, len(old) // 2))
    return new[same_start:].endswith(old[same_start + removable :])


def without_private(workspace: Workspace) -> Workspace:
    """Empty the fields that are not for others' eyes."""
    return _with_fields(workspace, _BLANK, PRIVATE)


# Links


def for_link(workspace: Workspace) -> Workspace:
    """Keep only what the open page needs, so that a link gives away nothing else."""
    picker = workspace.picker
    needed, picked, tokenizers = _needs(workspace)
    return _with_fields(Workspace(workspace.page), workspace, needed).changed(
        "picker",
        name=picked,
        uploads=tuple(upload for upload in picker.uploads if upload.name in tokenizers),
        added=tuple(entry for entry in picker.added if entry.owner == picker.stands_for(picked)),
    )


def with_link(workspace: Workspace, link: Workspace) -> Workspace:
    """Open a link over a workspace. What the link neither holds nor needs stays as it is."""
    held = {field for field in _all(*SECTIONS) if _value(link, field) != _value(_BLANK, field)}
    mine, theirs = workspace.picker, link.picker
    owners = {theirs.stands_for(theirs.name), *(entry.owner for entry in theirs.added)}
    needed, _, _ = _needs(link)
    opened = _with_fields(replace(workspace, page=link.page), link, held | needed)
    return opened.changed(
        "picker",
        uploads=(*(one for one in mine.uploads if not theirs.upload(one.name)), *theirs.uploads),
        added=(*(one for one in mine.added if one.owner not in owners), *theirs.added),
    )


def _needs(workspace: Workspace) -> tuple[set[Field], str, set[str]]:
    """Find what the open page needs: its fields, any picker's choice, and all its tokenizers."""
    page = workspace.page
    section = {"train": "training", "encode": "encoding"}.get(page, page)
    view = page, getattr(getattr(workspace, section), "tab", "")
    needed = _all("display") | _seen(workspace, section)
    has_picker = page in ("encode", "vocabulary") or view == ("practice", "ids")
    picked = workspace.picker.choice(workspace.training) if has_picker else ""
    has_run = page in ("train", "compression") or view == ("compare", "runs")
    compared = workspace.compare.tokenizers if page == "compare" and not has_run else ()
    tokenizers = {picked, *compared}
    if has_run or tokenizers & {"trained", "words", "automatic"}:
        place = {("training", name) for name in ("step", "page", "tab")}
        needed |= _seen(workspace, "training") - place
        tokenizers.add(workspace.training.base)
    needed |= {("picker", field) for name in tokenizers for field in SETTINGS_OF.get(name, ())}
    return needed - PRIVATE, picked, tokenizers


def _seen(workspace: Workspace, section: str) -> set[Field]:
    return _all(section) - {(section, name) for name in getattr(workspace, section).unseen()}


def _all(*sections: str) -> set[Field]:
    return {(one, name) for one in sections for name in getattr(_BLANK, one).field_names()}


def _with_fields(workspace: Workspace, donor: Workspace, taken: set[Field]) -> Workspace:
    """Copy some fields from one workspace into another."""
    for section in SECTIONS:
        values = {name: _value(donor, (of, name)) for of, name in taken if of == section}
        workspace = workspace.changed(section, **values)
    return workspace
