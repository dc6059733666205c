"""The corpus and settings behind a page's figures: choosing them, and naming them in a CSV file."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import streamlit as st

from bpe import limits
from bpe.analysis.report import described
from bpe.display.run import Run, make_run
from bpe.engine.training.corpus import Corpus
from bpe.engine.training.settings import Settings
from bpe.teaching.texts.corpora import CORPORA
from bpe.ui import shell, training
from bpe.ui.jobs import runner
from bpe.ui.widgets import components, messages
from bpe.ui.workspace import state
from bpe.ui.workspace.sections import Training

_CORPORA = {"own": "Your text"} | {name: name for name in CORPORA}


@dataclass(frozen=True)
class Experiment:
    """What a page's experiments learn from, and with which settings of BPE's."""

    source: Corpus
    settings: Settings
    sample: str  # the name of the sample text, or empty for the Train page's corpus

    def run(self, label: str = "Training") -> Run:
        """Train on the whole corpus. The Train page may have made this run already."""
        return runner.run(make_run, self.source, self.settings, label=label)

    def columns(self) -> dict[str, object]:
        """Describe the corpus and the settings, as columns for a CSV file."""
        return corpus_columns(self.sample) | described(self.settings)


def choose(section: str, with_settings: bool = True) -> Experiment:
    """Draw the choice of corpus and the settings, and return them.

    A sample is this page's own choice, and leaves the Train page's corpus as it is.
    """
    chosen, name = state.get().training, state.value(section, "corpus")
    if name == "automatic":
        name = "own" if chosen.has_own_corpus else "English prose"
    shown = chosen.for_bpe()
    if name != "own":
        # The usual limit on merges suits the opening text. A sample would be cut short by it.
        merges = limits.APP.merges if chosen.merges == Training.merges else chosen.merges
        shown = replace(shown, source="text", merges=merges)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        components.switch("Learn from", section, "corpus", _CORPORA, name)
        if with_settings:
            training.settings_menu(shown, with_algorithm=False)
            training.settings_line(shown)
    if with_settings and shown.method != chosen.method:
        messages.say(
            "The Train page is set to another algorithm, but these figures follow BPE's merges, "
            "so they come from BPE.",
            "info",
        )
    if name == "own":
        return Experiment(training.source(), training.bpe_settings(), "")
    settings = replace(training.bpe_settings(), merges=shown.merges, picks=())
    return Experiment(CORPORA[name](), settings, name)


def require_merges(merges: int) -> None:
    """If training made no merges, say so in place of charts that would be empty."""
    if not merges:
        messages.say(
            "Training made no merges. Choose a longer text above, type one, or look at Settings.",
            "info",
        )
        shell.link_to("train", "Go to the Train page")
        raise messages.Unavailable


def corpus_columns(sample: str = "") -> dict[str, object]:
    """Describe a sample, or else the Train page's corpus, as columns for a CSV file."""
    if sample:
        return {"corpus": sample}
    chosen = state.get().training
    name = chosen.file.name if chosen.source == "file" else f"typed {chosen.source}"
    return {"corpus": name, "corpus characters": len(chosen.given()[0])}


def tokenizer_columns(names: Sequence[str]) -> dict[str, object]:
    """Describe these tokenizers, named as in the picker, as columns for a CSV file."""
    picked, chosen = state.get().picker, state.get().training
    settings: dict[str, object] = {"tokenizers": ", ".join(names)}
    if "trained" in names:
        settings |= corpus_columns() | described(training.chosen_settings())
        settings[f"{chosen.step_name}s used"] = "all" if picked.merges < 0 else picked.merges
    if "words" in names:
        words = asdict(picked.word_settings())
        settings |= corpus_columns() | {f"words: {n}": value for n, value in words.items()}
    for upload in filter(None, map(picked.upload, names)):
        if upload.split:
            split = upload.pattern if upload.split == "pattern" else upload.split
            settings[f"split of {upload.title}"] = split
    return settings
