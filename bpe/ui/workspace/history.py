"""The way back: whenever work is replaced, the sections that held it are kept in a history.

`state.put` sees every change to a workspace and asks here whether it loses anything. So an example,
a link, an upload or a button on any page needs no code of its own to be undone.
"""

from dataclasses import dataclass, field, replace

from bpe import limits
from bpe.ui.workspace import contents
from bpe.ui.workspace.json_values import texts
from bpe.ui.workspace.schema import Workspace
from bpe.ui.workspace.sections.training import Training

MOST_ENTRIES = 20
MOST_BULK = limits.WHOLE_FILE  # characters and bytes in all entries together
_WORTH_KEEPING = 20  # a shorter text, typed over, is as quickly typed again
_SAMPLE = 8  # characters at each end of a text, which tell an edit from a new text
_SETTINGS = {
    "training": {
        "merges", "split", "pattern", "alphabet", "end_of_word", "attach_end", "ties", "min_count",
        "specials", "vocab_size", "pieces",
    },
    "picker": set(vars(Workspace().picker)) - {"name", "upload_names", "upload_data"},
}  # fmt: skip


@dataclass(frozen=True)
class Earlier:
    """Some sections of the workspace, as they were before a change."""

    cause: str = ""  # completes "Before …"
    lost: tuple[str, ...] = ()  # the visitor's own work that the change replaced, in words
    sections: tuple[str, ...] = ()
    workspace: Workspace = field(default_factory=Workspace)  # its other sections are blank

    def restored(self, present: Workspace) -> Workspace:
        """Put these sections back into a workspace, and open the page that they were left on."""
        kept = {name: getattr(self.workspace, name) for name in self.sections}
        return replace(present, page=self.workspace.page, **kept)


def entry_for(
    old: Workspace, new: Workspace, cause: str = "", typed: bool = False
) -> Earlier | None:
    """Make the history's entry for a change. One with no cause gets none unless it loses work."""
    changed = contents.differences(old, new)
    lost = [
        work.describe(old)
        for work in contents.WORK
        if work.field in changed.get(work.section, ())
        and work.is_own(old)
        and not _is_continued(work.value(old), work.value(new), typed)
    ]
    if loses_picks(old, new):
        lost.append(f"your hand-picked {old.training.step_name}s")
    if cause and _loses_settings(old, changed):
        lost.append("your settings")
    if not lost and not (cause and changed):
        return None
    blank_but_for = Earlier(sections=tuple(changed), workspace=old).restored(Workspace())
    return Earlier(cause or "a change", tuple(lost), tuple(changed), blank_but_for)


def loses_picks(old: Workspace, new: Workspace) -> bool:
    """Tell whether hand-picked merges go with a change that was about something else."""
    if old.training.has_same_ids(new.training):  # then the picks themselves were changed
        return False
    return not _own_picks(old.training) <= _own_picks(new.training, examples_too=True)


def added(entries: tuple[Earlier, ...], *newer: Earlier) -> tuple[Earlier, ...]:
    """Put entries at the front of a history. If it is full, those with no own work go first."""
    kept: list[Earlier] = []
    for entry in (*newer, *entries):
        if not any(
            entry.workspace == other.workspace and entry.lost == other.lost for other in kept
        ):
            kept.append(entry)
    while len(kept) > MOST_ENTRIES:
        kept.remove(next((entry for entry in reversed(kept[1:]) if not entry.lost), kept[-1]))
    while len(kept) > 1 and sum(map(len, set(texts(tuple(kept))))) > MOST_BULK:
        kept.remove(max(kept[1:], key=lambda entry: sum(map(len, texts(entry)))))
    return tuple(kept)


def _is_continued(old: object, new: object, typed: bool) -> bool:
    """Tell whether a new value goes on from the old one: an edit, or a file's partner added."""
    if isinstance(old, tuple) and isinstance(new, tuple):
        if typed and len(old) == len(new):  # one message of a conversation is being edited
            pairs = zip(texts(old), texts(new), strict=True)
            return all(_is_continued(before, after, typed) for before, after in pairs)
        return set(old) <= set(new)
    if not (typed and isinstance(old, str) and isinstance(new, str)):
        return False
    if len(old) < _WORTH_KEEPING:
        return True
    shares_an_end = new.startswith(old[:_SAMPLE]) or new.endswith(old[-_SAMPLE:])
    return shares_an_end and len(new) > len(old) // 2


def _own_picks(training: Training, examples_too: bool = False) -> set[object]:
    """Collect the picks for every source, apart from those that came with an example."""
    places = [
        (training.example, training.picks),
        *((b.example, b.picks) for b in training.bookmarks),
    ]
    own = (
        picks
        for example, picks in places
        if examples_too or picks != (example and Training().of_example(example)["picks"])
    )
    return set(filter(None, own))


def _loses_settings(old: Workspace, changed: contents.Fields) -> bool:
    own = contents.differences(Workspace(), old)
    if old.training.example:
        own.pop("training", None)
    return any(
        names & own.get(section, set()) & changed.get(section, set())
        for section, names in _SETTINGS.items()
    )
