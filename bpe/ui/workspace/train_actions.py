"""The changes to a workspace that set many fields at once: loading an example, picking a step."""

from bpe import limits
from bpe.display.run import AnyRun, Run
from bpe.engine.training.algorithms import AnyTrace, algorithm_of
from bpe.engine.training.unigram.trace import UnigramTrace
from bpe.engine.training.wordpiece.trace import WordPieceSettings
from bpe.teaching.texts.examples import SAMPLES, Example
from bpe.teaching.texts.rivals import UnigramExample
from bpe.ui.workspace.schema import Workspace
from bpe.ui.workspace.sections.training import PRESETS, corpus_as_typed


def with_example(workspace: Workspace, key: str) -> Workspace:
    """Put in an example's corpus and its book's settings. A sample text keeps the algorithm."""
    example = PRESETS[key]
    source = "text" if isinstance(example.corpus, str) else "counts"
    given = {"source": source, source: corpus_as_typed(example)}
    algorithm = workspace.training.algorithm if key in SAMPLES else algorithm_of(example.settings)
    return workspace.changed(
        "training",
        **given,
        **_example_settings(example),
        example=key,
        picks=example_picks(key),
        algorithm=algorithm,
        vocab_size=0,
        pieces="",
        specials=" ".join(example.settings.specials),
        step=0,
        page=0,
    ).changed("encoding", **_example_text(workspace, example.new_text))


def example_picks(key: str) -> tuple[int, ...]:
    """Give the picks that come with an example, or none if there is no such example."""
    example = PRESETS.get(key)
    if not example or not example.settings.picks:
        return ()
    return _first_steps(example.trace(), len(example.settings.picks))


def _example_settings(example: Example | UnigramExample) -> dict[str, object]:
    """Give the fields that the example's own algorithm reads, apart from Unigram's defaults."""
    if isinstance(example, UnigramExample):
        return {}
    settings = example.settings
    shared: dict[str, object] = {"merges": settings.merges, "ties": settings.ties}
    if isinstance(settings, WordPieceSettings):
        return shared
    return shared | {
        "split": settings.split.kind,
        "alphabet": settings.alphabet,
        "end_of_word": settings.end_of_word or "",
        "attach_end": settings.attach_end,
        "min_count": settings.min_count,
    }


def _example_text(workspace: Workspace, text: str) -> dict[str, str]:
    """Give the example's text to the Encode page, unless the visitor has typed one there."""
    untouched = any(workspace.encoding.text == other.new_text for other in PRESETS.values())
    return {"text": text} if untouched else {}


def with_pick(workspace: Workspace, run: AnyRun, step: int, *ids: int) -> Workspace:
    """Merge this pair or remove this piece at this step, and let training go on from there."""
    picks, merges = (*_first_steps(run.trace, step), *ids), workspace.training.merges
    if isinstance(run, Run):
        merges = min(max(merges, step + 1), limits.APP.merges)
    return workspace.changed("training", picks=picks, merges=merges, step=step + 1)


def without_last_pick(workspace: Workspace, run: AnyRun) -> Workspace:
    """Undo the last step that was picked by hand."""
    *_, before, last = [0, 0, *run.by_hand]
    picks = _first_steps(run.trace, before)
    return workspace.changed("training", picks=picks, step=max(last - 1, 0))


def _first_steps(trace: AnyTrace, count: int) -> tuple[int, ...]:
    """Write the first steps of a run as `Training.picks` holds them."""
    if isinstance(trace, UnigramTrace):
        return tuple(step.id for step in trace.steps[:count])
    return tuple(id for step in trace.steps[:count] for id in (step.left_id, step.right_id))
