"""The sections of the workspace for Vocabulary, Compression and Compare."""

from dataclasses import dataclass
from typing import Annotated, Literal

from bpe import limits
from bpe.analysis.runs import Varied
from bpe.analysis.search import KindFilter, Order, SearchMode

CorpusName = Literal["own", "English prose", "Python code"]  # the Train page's, or a sample


@dataclass(frozen=True)
class Vocabulary:
    """The Vocabulary page's open tab, search, selected token and download format."""

    tab: Literal["tokens", "shape", "stones", "files"] = "tokens"  # "stones" is a fold in "shape"
    search: str = ""
    match: SearchMode = "contains"
    kind: KindFilter = "all"
    order: Order = "newest"
    page: Annotated[int, range(1, 10**6)] = 1
    token: Annotated[int, range(-1, 2**31)] = -1  # -1 leaves the choice to the page
    token_hex: str = ""  # that token's bytes, since an id means another token in another tokenizer
    with_alphabet: bool = False  # in the charts
    format: str = "bpe-lab"


@dataclass(frozen=True)
class Compression:
    """The Compression page's open tab, and the text that it tests on."""

    tab: Literal["curve", "counts", "bits", "units", "domains"] = "curve"  # "bits" is in "curve"
    corpus: Literal["automatic", CorpusName] = "automatic"  # prose, until the visitor has their own
    held_out: Literal["share", "text"] = "share"
    held_out_percent: Annotated[int, range(5, 51)] = 20
    second_text: str = ""
    pairs: tuple[str, ...] = ()  # each as its tokens' bytes in hex: "7468+65" is th + e
    domain_merges: Annotated[int, range(1, 5001)] = 1000


@dataclass(frozen=True)
class Compare:
    """The Compare page's open tab, its tokenizers, and what each tab compares.

    A tokenizer is named as in `Picker.name`.
    """

    tab: Literal["text", "files", "runs", "languages"] = "text"
    tokenizers: tuple[str, ...] = ("automatic",)  # which leaves the choice to the page
    probe: str = "case"  # a key of `bpe.teaching.texts.probes.PROBES`; any other means `text`
    text: str = ""
    ends: bool = False  # whether its start and end tokens are drawn and counted

    corpus: CorpusName = "own"  # that the runs learn from
    varied: Varied = "ties"  # the one setting in which the runs differ
    second_ties: str = "greatest"
    second_split: str = "none"
    vocab_size: Annotated[int, range(limits.UNIGRAM_VOCABULARY + 1)] = 0  # 0 suits it to the corpus
    new_text: str = ""  # this and the size are for the three algorithms

    parallel_text: str = ""  # an uploaded table; empty for the built-in passage
    parallel_name: str = ""
    baseline: str = ""  # the language that the others are priced against; empty for English
    language: str = "Hindi"  # whose tokens are shown
    mix: tuple[str, ...] = ("English", "Hindi", "Russian")
    mix_merges: Annotated[int, range(1, 5001)] = 100
