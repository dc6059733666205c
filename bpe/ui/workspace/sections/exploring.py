"""The sections of the workspace for Vocabulary, Compression and Compare."""

from dataclasses import dataclass
from typing import Annotated, Literal

from bpe import limits
from bpe.analysis.runs import Varied
from bpe.analysis.search import KindFilter, Order, SearchMode
from bpe.formats import catalogue
from bpe.teaching.texts.probes import PROBES
from bpe.ui import hosting
from bpe.ui.workspace.sections.encoding import UPLOAD, Picker
from bpe.ui.workspace.sections.fields import Choice, Section, Upload, Work, between
from bpe.ui.workspace.sections.training import Training

CorpusName = Literal["own", "English prose", "Python code"]  # the Train page's, or a sample
AUTOMATIC = ("automatic",)  # as Compare's tokenizers, this leaves the choice to the page
MOST_COMPARED = 4


@dataclass(frozen=True)
class Vocabulary(Section):
    """The Vocabulary page's open tab, search, selected token and download format."""

    tab: Literal["tokens", "shape", "files"] = "tokens"
    search: Annotated[str, Work("your search")] = ""
    match: SearchMode = "contains"
    kind: KindFilter = "all"
    order: Order = "newest"
    page: Annotated[int, between(1, 10**6)] = 1
    token: Annotated[int, between(-1, 2**31 - 1)] = -1  # -1 leaves the choice to the page
    token_hex: Choice = ""  # its bytes, since an id means another token in another tokenizer
    with_alphabet: bool = False  # in the charts
    format: Choice = "bpe-lab"
    start_token: Choice = ""  # these three roles are given to the tokenizer that is downloaded
    end_token: Choice = ""
    padding_token: Choice = ""

    def unseen(self) -> set[str]:
        roles = {"start_token", "end_token", "padding_token"}
        return {"tokens": roles, "files": {"search"}}.get(self.tab, {"search", *roles})


@dataclass(frozen=True)
class Compression(Section):
    """The Compression page's open tab, and the texts that it learns from and tests on."""

    tab: Literal["curve", "counts", "units", "bits"] = "curve"
    corpus: Literal["automatic", CorpusName] = "automatic"  # prose, until the visitor has their own
    held_out: Literal["share", "text", "file"] = "share"
    held_out_percent: Annotated[int, between(5, 50)] = 20
    second_text: Annotated[str, Work("your second text")] = ""
    second_file: Annotated[Upload, Work("your second text")] = Upload()  # noqa: RUF009 (immutable)
    pairs: tuple[Choice, ...] = ()  # each as its tokens' bytes in hex: "7468+65" is th + e

    def unseen(self) -> set[str]:
        shown = f"second_{self.held_out}" if self.tab in ("curve", "units") else ""
        return {"second_text", "second_file"} - {shown}


@dataclass(frozen=True)
class Compare(Section):
    """The Compare page's open tab, its tokenizers, and what each tab compares.

    A tokenizer is named as in `Picker.name`.
    """

    tab: Literal["text", "files", "runs", "languages"] = "text"
    tokenizers: tuple[Choice, ...] = AUTOMATIC
    probe: Choice = "hindi"  # a key of `bpe.teaching.texts.probes.PROBES`; any other means `text`
    text: Annotated[str, Work("your text to compare")] = ""
    ends: bool = False  # whether its start and end tokens are drawn and counted

    files: Annotated[tuple[Upload, ...], Work("your files to compare on")] = ()
    file: Choice = ""  # the name of the one whose tokens are shown
    first: Choice = ""  # the titles of the two tokenizers whose vocabularies are set side by side
    second: Choice = ""

    corpus: CorpusName = "own"  # that the runs learn from
    varied: Varied = "ties"  # the one setting in which the runs differ
    second_ties: Choice = "greatest"
    second_split: Choice = "none"
    # These two are for the three algorithms. A size of 0 is suited to the corpus.
    vocab_size: Annotated[int, between(0, limits.UNIGRAM_VOCABULARY)] = 0
    new_text: Annotated[str, Work("your text to cut three ways")] = ""

    parallel: Annotated[Upload, Work("your table of languages")] = Upload()  # noqa: RUF009
    baseline: Choice = ""  # the language that the others are priced against; empty for English
    language: Choice = "Hindi"  # whose tokens are shown
    mix: tuple[Choice, ...] = ("English", "Hindi", "Russian")
    mix_merges: Annotated[int, between(1, 5000)] = 100

    def unseen(self) -> set[str]:
        shown = {
            "text": self.tab == "text" and self.probe not in PROBES,
            "files": self.tab == "files",
            "file": self.tab == "files",
            "new_text": self.tab == "runs" and self.varied == "algorithm",
            "parallel": self.tab == "languages",
        }
        return {field for field, is_shown in shown.items() if not is_shown}

    def choice(self, training: Training, picker: Picker) -> tuple[str, ...]:
        """Name the tokenizers to compare, without any upload that has been removed.

        Until the visitor chooses, they are the one that Train goes on from, before and after, or
        else the vocabularies that are on disk.
        """
        if self.tokenizers != AUTOMATIC:
            held = (n for n in self.tokenizers if not n.startswith(UPLOAD) or picker.upload(n))
            return tuple(dict.fromkeys(held))[:MOST_COMPARED]
        if "base_split" in training.in_use():
            return training.base, "trained"
        on_disk = tuple(filter(catalogue.is_kept, hosting.vocabularies()))[:3]
        return on_disk if len(on_disk) >= 2 else (*on_disk, "trained", "words")[:2]

    def tokenizers_shown(self) -> tuple[str, ...]:
        """Name the tokenizers that the open tab compares. The runs train their own."""
        return () if self.tab == "runs" else self.tokenizers
