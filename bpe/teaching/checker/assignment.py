"""What the students were asked to do."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from bpe import limits
from bpe.display.run import Corpus
from bpe.engine.pipeline.splits import Split, as_split
from bpe.engine.training.settings import Pick
from bpe.engine.work import effort
from bpe.errors import BPEError, quoted, valid_text, whole_number
from bpe.formats.word_counts import (
    WordTable,
    added_up,
    as_word_table,
    read_word_table,
)

BETWEEN_TEXTS = "\uffff\ufffe\uffff"  # joins several files; Unicode keeps these two out of texts


class TableOrTextError(BPEError):
    """The corpus could be a text or a table of word counts, and the two give different merges."""


class Assignment(NamedTuple):
    """A corpus, and the settings that the assignment fixes. `bpe.train` describes them.

    A setting that is None is left open: every usual choice for it is then right.
    """

    corpus: Corpus
    merges: int | None = None
    vocab_size: int | None = None
    split: Split | None = None
    alphabet: Literal["bytes", "characters"] | None = None
    end_of_word: str | None = None  # "" asks for no marker
    attach_end: bool | None = None
    ties: str | None = None
    min_count: int = 1
    specials: tuple[str, ...] | None = None  # None takes whatever looks like <|this|>
    picks: tuple[Pick, ...] = ()
    other_pattern: str = ""  # one more split to try, where the split is left open

    @property
    def states_length(self) -> bool:
        """Whether the assignment says where training has to stop."""
        return self.merges is not None or self.vocab_size is not None or self.min_count > 1

    @effort(texts=1)
    def with_texts(self, texts: Sequence[str], word_counts: bool | None = None) -> "Assignment":
        """Use some texts as the corpus. No chunk crosses from one to the next.

        Unless `word_counts` says which they are, texts that are also tables raise an error.
        """
        if word_counts:
            return self._with_table(added_up(map(read_word_table, texts)))
        if word_counts is None and texts and all(map(could_be_table, texts)):
            raise TableOrTextError(
                "This corpus can be read as a table of word counts or as a text, and the right "
                "merges depend on which it is. Give word_counts=True or word_counts=False."
            )
        return self._replace(corpus=BETWEEN_TEXTS.join(map(valid_text, texts)))

    def with_counts(self, counts: Mapping[str, int]) -> "Assignment":
        """Use words and their counts as the corpus, written plainly or as the books do."""
        checked = {
            valid_text(word): whole_number(count, f"The count of {quoted(word)}", 1)
            for word, count in counts.items()
        }
        return self._with_table(as_word_table(checked))

    def _with_table(self, table: WordTable) -> "Assignment":
        """A marker that the table shows is part of the assignment, unless another is stated."""
        marker = table.end_of_word if self.end_of_word is None else self.end_of_word
        attach = table.attach_end if self.attach_end is None and marker else self.attach_end
        counts = tuple(table.counts.items())
        return self._replace(corpus=counts, end_of_word=marker, attach_end=attach)


@effort(text=1)
def could_be_table(text: str) -> bool:
    """Tell whether a text can also be read as a table of word counts."""
    try:
        return bool(read_word_table(valid_text(text)).counts)
    except BPEError:
        return False


def whole_text(blocks: Iterable[str]) -> str:
    """Join the blocks of a corpus file, stopping once it is surely too long to check."""
    parts, size = [], 0
    for block in blocks:
        parts.append(block)
        if (size := size + len(block)) > limits.CHECKED_CORPUS:
            break
    return "".join(parts)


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
