"""The changes to a workspace that set many fields at once: loading an example, picking a step."""

from dataclasses import replace

from bpe.display.run import AnyRun
from bpe.teaching.texts.examples import PRESETS
from bpe.ui.workspace.schema import Workspace


def with_example(workspace: Workspace, key: str) -> Workspace:
    """Put in an example's corpus and settings. Encode gets its text, unless one was typed there."""
    made = workspace.changed("training", **workspace.training.of_example(key), page=0)
    untouched = any(workspace.encoding.text == other.new_text for other in PRESETS.values())
    return made.changed("encoding", text=PRESETS[key].new_text) if untouched else made


def with_pick(workspace: Workspace, run: AnyRun, step: int, *ids: int) -> Workspace:
    """Merge this pair or remove this piece at this step, and let training go on from there."""
    return replace(workspace, training=workspace.training.with_pick(run, step, *ids))


def without_last_pick(workspace: Workspace, run: AnyRun) -> Workspace:
    """Undo the latest pick."""
    return replace(workspace, training=workspace.training.without_last_pick())
