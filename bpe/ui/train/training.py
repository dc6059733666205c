"""The Train page's corpus and run, which the other pages build on."""

from typing import cast

from bpe.display.run import AnyRun, Corpus
from bpe.engine.training.algorithms import AnySettings
from bpe.engine.training.settings import Settings
from bpe.errors import BPEError, quoted
from bpe.teaching import training_setup
from bpe.ui.jobs import runner
from bpe.ui.widgets import components, picker_sources, uploads
from bpe.ui.workspace import state
from bpe.ui.workspace.sections import Training


def source() -> Corpus:
    """Give the text or the word counts, checked against the limits."""
    chosen = state.get().training
    if chosen.source == "file":
        uploads.check_size(len(chosen.file.data))
    text, has_counts = chosen.given()
    if chosen.source != "file":
        components.within_limit(text)
    elif chosen.file and not text:
        raise BPEError(f"{quoted(chosen.file.name)} is empty. Upload another file.")
    if not has_counts:
        return text
    return runner.run(training_setup.read_counts, text, label="Reading the counts")


def current() -> AnyRun:
    """Train on the visitor's corpus with their settings, or find that run in the cache."""
    return runner.run(training_setup.train, source(), chosen_settings(), label="Training")


def chosen_settings() -> AnySettings:
    """Give the settings of the chosen algorithm."""
    return _settings(state.get().training)


def bpe_settings() -> Settings:
    """Give BPE's settings, whichever algorithm is chosen."""
    return cast(Settings, _settings(state.get().training.for_bpe()))


def _settings(chosen: Training) -> AnySettings:
    """Build the settings, with any tokenizer that training goes on from."""
    return chosen.chosen_settings(picker_sources.load(chosen.base) if chosen.has_base else None)
