"""What the Vocabulary, Compression and Compare pages share: the corpus, and figures to keep."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd
import streamlit as st

from bpe.analysis.report import Report, described
from bpe.errors import BPEError
from bpe.teaching.texts.corpora import CORPORA
from bpe.ui import shell
from bpe.ui.train import settings_menu
from bpe.ui.widgets import messages
from bpe.ui.workspace import state
from bpe.ui.workspace.sections.fields import Upload
from bpe.ui.workspace.sections.training import Training

_OWN = "Your text"
_CORPUS_FIELDS = ("source", "file", "file_has_counts", "example", "picks", "step")


def _is_built_in(training: Training) -> bool:
    return training.source == "file" and training.file.name in CORPORA


def use_corpus(name: str) -> None:
    """Train on one of the built-in corpora. The visitor's own corpus goes into the history."""
    try:
        file = {"file": Upload.of(name, CORPORA[name]()), "file_has_counts": False}
    except BPEError as error:
        messages.defer(str(error))
        return
    changed = state.get().changed("training", source="file", **file, step=0, page=0)
    state.put(changed, cause=f"choosing {name}")


def _use_own_corpus() -> None:
    """Go back to the last corpus that was not a built-in one, and to the place in its run."""
    earlier = (one.workspace.training for one in state.earlier() if "training" in one.sections)
    own = next((training for training in earlier if not _is_built_in(training)), Training())
    state.change("training", **{name: getattr(own, name) for name in _CORPUS_FIELDS})
    now = state.get().training
    if not now.has_same_ids(own):  # the settings have changed since
        state.change("training", picks=(), example="")


def corpus_bar(with_settings: bool = True) -> None:
    """Show the Train page's corpus and settings, with larger texts a click away."""
    chosen = state.get().training
    loaded = _is_built_in(chosen)

    def switch() -> None:
        if (name := st.session_state["corpus"]) in CORPORA:
            use_corpus(name)
        else:
            _use_own_corpus()

    st.session_state["corpus"] = chosen.file.name if loaded else _OWN
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown("Learn from", width="content")
        st.segmented_control(
            "Learn from",
            [_OWN, *CORPORA],
            required=True,
            key="corpus",
            on_change=switch,
            label_visibility="collapsed",
        )
        if with_settings:
            settings_menu.menu(bpe_only=True)
            settings_menu.line(bpe_only=True)


def no_merges() -> None:
    """Say that training made no merges, in place of charts that would be empty."""
    messages.say(
        "Training made no merges. Choose a longer text above, type one, or look at Settings.",
        "info",
    )
    shell.link_to("train", "Go to the Train page")


def corpus_settings() -> dict[str, object]:
    """Describe the corpus, as columns for a CSV file."""
    chosen = state.get().training
    name = chosen.file.name if chosen.source == "file" else f"typed {chosen.source}"
    return {"corpus": name, "corpus characters": len(chosen.given()[0])}


def training_settings() -> dict[str, object]:
    """Describe the corpus and the training settings, as columns for a CSV file."""
    return corpus_settings() | described(state.get().training.settings())


def tokenizer_settings(names: Sequence[str]) -> dict[str, object]:
    """Describe these tokenizers, named as in the picker, as columns for a CSV file."""
    picked = state.get().picker
    named = (picked.hub_id if name == "hub" else name for name in names)
    settings: dict[str, object] = {"tokenizers": ", ".join(named)}
    if "trained" in names:
        used = "all" if picked.merges < 0 else picked.merges
        chosen = state.get().training
        settings |= corpus_settings() | described(chosen.chosen_settings())
        settings[f"{chosen.step_name}s used"] = used
    if "words" in names:
        words = asdict(picked.word_settings())
        settings |= corpus_settings() | {f"words: {name}": value for name, value in words.items()}
    if "uploaded" in names:
        split = picked.upload_pattern if picked.upload_split == "pattern" else picked.upload_split
        settings |= {"file": " ".join(picked.upload_names), "file's split": split}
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
