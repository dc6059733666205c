"""What the students were asked to do."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple, Self

from bpe import limits
from bpe.engine.pipeline.specials import special_names
from bpe.engine.pipeline.splits import Split, as_split
from bpe.engine.training.corpus import Corpus, Document
from bpe.engine.training.settings import Pick, Settings, as_picks
from bpe.engine.work import effort
from bpe.errors import BPEError, quoted, valid_text, whole_number
from bpe.formats.word_counts import added_up, as_word_table, read_word_table

CUT = "\uffff\ufffe\uffff"  # stands where no chunk may cross; Unicode keeps these out of texts


class TableOrTextError(BPEError):
    """The corpus could be a text or a table of word counts, and the two give different merges."""


class Assignment(NamedTuple):
    """A corpus, and the settings that the assignment fixes. `bpe.train` describes them.

    A setting that is None is left open: every usual choice for it is then right.
    """

    corpus: Corpus = ""
    merges: int | None = None
    vocab_size: int | None = None
    split: Split | None = None
    alphabet: Literal["bytes", "characters"] | None = None
    end_of_word: str | None = None  # "" asks for no marker
    attach_end: bool | None = None
    ties: str | None = None
    min_count: int = 1
    specials: tuple[str, ...] | None = None  # () asks for none
    picks: tuple[Pick, ...] = ()
    other_pattern: str = ""  # one more split to try, where the split is left open
    finds_specials: bool = True  # whatever looks like <|this|> is added to those that are stated

    @classmethod
    def of(cls, split: Any = None, specials: Any = None, picks: Any = (), **rest: Any) -> Self:
        """Make an assignment from the options as `bpe.check` takes them."""
        split = None if split is None else as_split(split)
        specials = None if specials is None else special_names(specials)
        return cls(split=split, specials=specials, picks=as_picks(picks), **rest)

    @property
    def states_length(self) -> bool:
        """Whether the assignment says where training has to stop."""
        return self.merges is not None or self.vocab_size is not None or self.min_count > 1

    @property
    def text(self) -> str:
        """The corpus, or the words of its table."""
        return self.corpus if isinstance(self.corpus, str) else " ".join(dict(self.corpus))

    def check(self) -> None:
        """Raise an error if the assignment makes no sense."""
        stated = {name: value for name, value in self._asdict().items() if value not in (None, "")}
        Settings(**{name: stated[name] for name in stated.keys() & Settings.__dataclass_fields__})
        if not self.text.replace(CUT, "").strip():
            raise BPEError("There is no corpus. Give the text that the merges were learned from.")
        if len(self.text.encode()) > limits.CHECKED_CORPUS:
            raise BPEError(
                f"This corpus is over {limits.megabytes(limits.CHECKED_CORPUS)}, the limit for a "
                "check. Set a part of it: a fault shows on a small corpus too."
            )

    @effort(corpus=1)
    def on(
        self, corpus: Mapping[str, int] | Iterable[Document], word_counts: bool | None = None
    ) -> "Assignment":
        """Set the corpus: words with their counts, or some texts, between which no chunk crosses.

        Unless `word_counts` says which they are, texts that are also tables raise an error.
        """
        if isinstance(corpus, Mapping):
            checked = {
                valid_text(word): whole_number(count, f"The count of {quoted(word)}", 1)
                for word, count in corpus.items()
            }
            table = as_word_table(checked)
        else:
            texts = list(map(_whole_text, corpus))
            if word_counts is None and texts and all(map(could_be_table, texts)):
                raise TableOrTextError(
                    "This corpus can be read as a table of word counts or as a text, and the right "
                    "merges depend on which it is. Give word_counts=True or word_counts=False."
                )
            if not word_counts:
                return self._replace(corpus=CUT.join(texts))
            table = added_up(map(read_word_table, texts))
        # A marker that the table shows is part of the assignment, unless another is stated.
        marker = table.end_of_word if self.end_of_word is None else self.end_of_word
        attach = table.attach_end if self.attach_end is None and marker else self.attach_end
        counts = tuple(table.counts.items())
        return self._replace(corpus=counts, end_of_word=marker, attach_end=attach)


@effort(text=1)
def could_be_table(text: str) -> bool:
    """Tell whether a text can also be read as a table of word counts."""
    try:
        return bool(read_word_table(text).counts)
    except BPEError:
        return False


def _whole_text(blocks: Document) -> str:
    """Join the blocks of a corpus file, stopping once it is surely too long to check."""
    parts, size = [], 0
    for block in blocks:
        parts.append(block)
        if (size := size + len(block)) > limits.CHECKED_CORPUS:
            break
    return valid_text("".join(parts))


# The homework "Write a trainer". Every known fault changes its list: the corpus has ties, repeated
# words, runs of one letter, capitals, accents, digits and a special token between letters. It has
# no line ends, which copying could change.
HOMEWORK = Assignment(
    corpus=(
        "Anna has a banana, and Nana has a banana too. Baaaa, says the sheep. Baaaa! The bees see "
        "1010 trees, and the sheep sees 1010 bees<|endoftext|>so the café has the thé all été, and "
        "mamma says mmmmm to 1010 bananas<|endoftext|>so the hen has the other banana, and then "
        "the hen sees 1010 hens<|endoftext|>so that is the end."
    ),
    merges=40,
    split=as_split("gpt2"),
    alphabet="bytes",
    ties="greatest",
    specials=("<|endoftext|>",),
)
