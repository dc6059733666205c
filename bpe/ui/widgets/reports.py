"""What the Vocabulary, Compression and Compare pages share: the corpus, and figures to keep."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import pandas as pd
import streamlit as st

from bpe import limits
from bpe.analysis import held_out
from bpe.analysis.report import Report, described
from bpe.display.run import Corpus
from bpe.engine.training.settings import Settings
from bpe.engine.training.trace import Trace
from bpe.teaching.texts.corpora import CORPORA
from bpe.ui import shell
from bpe.ui.jobs import runner
from bpe.ui.train import settings_menu, training
from bpe.ui.widgets import messages
from bpe.ui.workspace import state
from bpe.ui.workspace.sections.training import Training

_CORPORA = {"own": "Your text"} | {name: name for name in CORPORA}


@dataclass(frozen=True)
class Experiment:
    """What a page's experiments learn from, and with which settings of BPE's."""

    source: Corpus
    settings: Settings
    sample: str  # the name of the sample text, or empty for the Train page's corpus

    def trace(self) -> Trace:
        """Train on the whole corpus."""
        return runner.run(held_out.train, self.source, self.settings, limits.APP, label="Training")

    def corpus_columns(self) -> dict[str, object]:
        """Describe the corpus, as columns for a CSV file."""
        return {"corpus": self.sample} if self.sample else corpus_settings()

    def columns(self) -> dict[str, object]:
        """Describe the corpus and the settings, as columns for a CSV file."""
        return self.corpus_columns() | described(self.settings)


def has_own_corpus() -> bool:
    """Tell whether the Train page holds anything but the text that it opens on."""
    chosen = state.get().training
    return (chosen.source, chosen.text) != (Training.source, Training.text)


def experiment(section: str, with_settings: bool = True) -> Experiment:
    """Draw the choice of corpus and the settings, and return them.

    A sample is this page's own choice, and leaves the Train page's corpus as it is.
    """
    chosen, name = state.get().training, state.value(section, "corpus")
    if name == "automatic":
        name = "own" if has_own_corpus() else "English prose"
    shown = chosen.for_bpe()
    if name != "own":
        # The usual limit on merges suits the opening text. A sample would be cut short by it.
        merges = limits.APP.merges if chosen.merges == Training.merges else chosen.merges
        shown = replace(shown, source="text", merges=merges)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown("Learn from", width="content")
        st.segmented_control(
            "Learn from",
            _CORPORA,
            format_func=_CORPORA.__getitem__,
            required=True,
            label_visibility="collapsed",
            **state.bound(section, "corpus", name),
        )
        if with_settings:
            settings_menu.menu(bpe_only=True)
            with st.container(key="settings-line"):
                messages.say(shown.sentence(), "note")
    if with_settings and chosen.algorithm != "bpe":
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


def corpus_settings() -> dict[str, object]:
    """Describe the corpus, as columns for a CSV file."""
    chosen = state.get().training
    name = chosen.file.name if chosen.source == "file" else f"typed {chosen.source}"
    return {"corpus": name, "corpus characters": len(chosen.given()[0])}


def tokenizer_settings(names: Sequence[str]) -> dict[str, object]:
    """Describe these tokenizers, named as in the picker, as columns for a CSV file."""
    picked = state.get().picker
    named = (picked.hub_id if name == "hub" else name for name in names)
    settings: dict[str, object] = {"tokenizers": ", ".join(named)}
    if "trained" in names:
        used = "all" if picked.merges < 0 else picked.merges
        chosen = state.get().training
        settings |= corpus_settings() | described(training.chosen_settings())
        settings[f"{chosen.step_name}s used"] = used
    if "words" in names:
        words = asdict(picked.word_settings())
        settings |= corpus_settings() | {f"words: {name}": value for name, value in words.items()}
    for upload in filter(None, map(picked.upload, names)):
        settings[f"{upload.title}: files"] = " ".join(file.name for file in upload.files)
        if upload.split:
            split = upload.pattern if upload.split == "pattern" else upload.split
            settings[f"{upload.title}: split"] = split
    return settings


def conclude(
    report: Report,
    name: str,
    settings: Mapping[str, object],
    in_full: Callable[[pd.DataFrame], pd.DataFrame] = lambda table: table,
) -> None:
    """Show the sentence under a chart, and a button that downloads its figures."""
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        messages.say(report.sentence)
        download(
            "CSV",
            lambda: Report(in_full(report.table), "").csv(settings),
            f"{name}.csv",
            help="These figures, with the settings that made them",
        )


def download(label: str, data: bytes | Callable[[], bytes], name: str, **options: Any) -> None:
    """Show a download button. If `data` is a function, the file is made only on the click."""
    options = {"key": f"save-{name}", "icon": ":material/download:", **options}
    mime = "text/csv" if name.endswith(".csv") else "application/octet-stream"
    st.download_button(label, data, name, mime, on_click="ignore", **options)


def table(rows: pd.DataFrame, shares: Sequence[str] = ()) -> None:
    """Draw a small table of figures. The columns in `shares` are drawn as percentages."""
    forms = {"i": "%,d", "f": "%.2f"}
    columns = {
        str(name): st.column_config.NumberColumn(
            format="percent" if name in shares else forms[kind.kind],
            step=0.0001 if name in shares else None,
        )
        for name, kind in rows.dtypes.items()
        if kind.kind in forms
    }
    st.dataframe(rows, hide_index=True, column_config=columns, placeholder="")
