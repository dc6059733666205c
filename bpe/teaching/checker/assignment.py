"""What the students were asked to do."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from bpe import limits
from bpe.display.run import Corpus
from bpe.engine.pipeline.splits import Split
from bpe.engine.training.settings import Pick
from bpe.engine.work import effort
from bpe.errors import BPEError, quoted, valid_text, whole_number
from bpe.formats.word_counts import (
    WordTable,
    added_up,
    as_word_table,
    read_word_counts,
    read_word_table,
)

BETWEEN_TEXTS = "\uffff\ufffe\uffff"  # joins several files; Unicode keeps these two out of texts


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

    @effort(texts=1)
    def with_texts(self, texts: Sequence[str], word_counts: bool = False) -> "Assignment":
        """Use some texts as the corpus. No chunk crosses from one to the next."""
        if word_counts:
            return self._with_table(added_up(map(read_word_table, texts)))
        return self._replace(corpus=BETWEEN_TEXTS.join(map(valid_text, texts)))

    def with_counts(self, counts: Mapping[str, int]) -> "Assignment":
        """Use words and their counts as the corpus, written plainly or as the books do."""
        checked = {
            valid_text(word): whole_number(count, f"The count of {quoted(word)}", 1)
            for word, count in counts.items()
        }
        return self._with_table(as_word_table(checked))

    @effort(self=1)
    def looks_like_counts(self) -> bool:
        """Tell whether a table of word counts seems to have been given as a text."""
        try:
            return isinstance(self.corpus, str) and len(read_word_counts(self.corpus)) > 1
        except BPEError:
            return False

    def _with_table(self, table: WordTable) -> "Assignment":
        """A marker that the table shows is part of the assignment, unless another is stated."""
        marker = table.end_of_word if self.end_of_word is None else self.end_of_word
        attach = table.attach_end if self.attach_end is None and marker else self.attach_end
        counts = tuple(table.counts.items())
        return self._replace(corpus=counts, end_of_word=marker, attach_end=attach)


def whole_text(blocks: Iterable[str]) -> str:
    """Join the blocks of a corpus file, stopping once it is surely too long to check."""
    parts, size = [], 0
    for block in blocks:
        parts.append(block)
        if (size := size + len(block)) > limits.CHECKED_CORPUS:
            break
    return "".join(parts)
