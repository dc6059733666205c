"""What Vocabulary, Compression and Compare share: the corpus to learn from, and showing results."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, cast

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from bpe import limits
from bpe.analysis.report import Report, described
from bpe.display import views
from bpe.display.run import Corpus
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training.settings import Settings
from bpe.engine.training.trace import Trace
from bpe.teaching import training_setup
from bpe.teaching.texts.corpora import CORPORA
from bpe.ui import shell
from bpe.ui.jobs import runner
from bpe.ui.train import settings_menu, training
from bpe.ui.widgets import components, messages, picker, pictures
from bpe.ui.workspace import state
from bpe.ui.workspace.sections import Training

OnClick = Callable[[dict[str, Any]], object]  # is given the point of a chart, as Plotly reports it

IN_ROW: dict[str, Any] = {"label_visibility": "collapsed", "width": 190}  # options for a `menu`
_CORPORA = {"own": "Your text"} | {name: name for name in CORPORA}
_ALIGNED = 20_000  # characters that are encoded for the aligned view, which shows far fewer


@dataclass(frozen=True)
class Experiment:
    """What a page's experiments learn from, and with which settings of BPE's."""

    source: Corpus
    settings: Settings
    sample: str  # the name of the sample text, or empty for the Train page's corpus

    def trace(self) -> Trace:
        """Train on the whole corpus. The Train page may have made this run already."""
        run = runner.run(training_setup.train, self.source, self.settings, label="Training")
        return cast(Trace, run.trace)

    def corpus_columns(self) -> dict[str, object]:
        """Describe the corpus, as columns for a CSV file."""
        return {"corpus": self.sample} if self.sample else _train_corpus_columns()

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
        components.switch("Learn from", section, "corpus", _CORPORA, name)
        if with_settings:
            settings_menu.menu(shown, with_algorithm=False)
            settings_menu.line(shown)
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


def _train_corpus_columns() -> dict[str, object]:
    chosen = state.get().training
    name = chosen.file.name if chosen.source == "file" else f"typed {chosen.source}"
    return {"corpus": name, "corpus characters": len(chosen.given()[0])}


def tokenizer_columns(names: Sequence[str]) -> dict[str, object]:
    """Describe these tokenizers, named as in the picker, as columns for a CSV file."""
    picked, chosen = state.get().picker, state.get().training
    settings: dict[str, object] = {"tokenizers": ", ".join(names)}
    if "trained" in names:
        settings |= _train_corpus_columns() | described(training.chosen_settings())
        settings[f"{chosen.step_name}s used"] = "all" if picked.merges < 0 else picked.merges
    if "words" in names:
        words = asdict(picked.word_settings())
        settings |= _train_corpus_columns() | {f"words: {n}": value for n, value in words.items()}
    for upload in filter(None, map(picked.upload, names)):
        if upload.split:
            split = upload.pattern if upload.split == "pattern" else upload.split
            settings[f"split of {upload.title}"] = split
    return settings


# Showing results.


def show(
    report: Report,
    name: str,
    settings: Mapping[str, object],
    alt: str = "",
    on_click: OnClick | None = None,
) -> None:
    """Show a report's chart and sentence, and a button that downloads its figures as `name`.csv."""
    if report.chart:
        chart(report.chart, name, alt, on_click)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        messages.say(report.sentence)
        hint = "These figures, with the settings that made them"
        download("CSV", lambda: report.csv(settings), f"{name}.csv", help=hint)


def chart(figure: go.Figure, key: str, alt: str, on_click: OnClick | None = None) -> None:
    """Draw a chart, with a button that saves it as a PNG image.

    `alt` describes the chart to a screen reader, and names the image's file.
    """

    def on_select() -> None:
        if on_click and (points := st.session_state[key]["selection"]["points"]):
            on_click(points[0])

    config = {
        # Under `disableDataExport`, Streamlit takes this button out of Plotly's usual toolbar.
        # A toolbar that is listed in full keeps it.
        "modeBarButtons": [["toImage"]],
        "displayModeBar": True,  # not only on hover, which a touch screen lacks
        "toImageButtonOptions": {"format": "png", "filename": alt, "scale": 3},
    }
    clicks: Any = {"on_select": on_select, "selection_mode": "points"} if on_click else {}
    st.plotly_chart(figure, key=key, alt=alt, config=config, **clicks)


def aligned(tokenizers: Mapping[str, Tokenizer], text: str, add_ends: bool = False) -> None:
    """Draw the start of a text under each tokenizer, one above the other."""
    encodings = {
        title: picker.encoded(one, text[:_ALIGNED], add_ends=add_ends)
        for title, one in tokenizers.items()
    }
    pictures.view(views.aligned_view(encodings), "aligned")


def tokens(title: str, tokenizer: Tokenizer, ids: Sequence[int], most: int, **options: Any) -> None:
    """Draw the first `most` of some tokens under a title. `options` are for `pictures.view`."""
    st.markdown(f"**{title}**" + (f" (the first {most})" if len(ids) > most else ""))
    if ids:
        pictures.view(views.ids_view(tokenizer, ids[:most], apart=True), title, **options)


def menu(label: str, field: str, choices: Collection[str], usual: str = "", **options: Any) -> str:
    """Show a menu for a field of Compare, and return the choice.

    If the field's value is not on offer, the choice is `usual`, or else the first.
    """
    wanted: str = state.value("compare", field)
    choice = wanted if wanted in choices else usual or next(iter(choices))
    st.selectbox(label, choices, **options, **state.bound("compare", field, choice))
    return choice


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
            format="%.2f%%" if name in shares else forms[kind.kind]
        )
        for name, kind in rows.dtypes.items()
        if kind.kind in forms
    }
    rows = rows.assign(**{name: 100 * rows[name] for name in shares if name in rows})
    st.dataframe(rows, hide_index=True, column_config=columns, placeholder="")
