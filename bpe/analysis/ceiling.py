"""When the split is the limit: no number of merges gets past one token for each chunk.

GPT-2's and GPT-4's patterns cut Hindi at every vowel sign, so a token there holds about four bytes
however long training goes on. This module finds out whether another split would allow much more.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from bpe.display.labels import label
from bpe.display.sentences import counted
from bpe.engine.pipeline.pretokenizer import PreTokenizer
from bpe.engine.pipeline.splits import as_split
from bpe.engine.work import effort

# The splits to offer. "whitespace" loses the spaces, and "none" has no ceiling to compare.
_OFFERED = {"gpt2": "GPT-2", "cl100k": "GPT-4", "o200k": "GPT-4o"}
_MUCH = 1.3  # times as high. On English, the three ceilings lie within a tenth of one another
_EXCERPT = 1000  # characters
_MOST_EXCERPTS = 64
_WORDS_TRIED = 300
_LONGEST_WORD = 24  # characters in a word that can serve as the example


class Sample:
    """Excerpts from all through a corpus, gathered while it is read for something else."""

    def __init__(self) -> None:
        self._excerpts: list[str] = []
        self._seen, self._stride = 0, 1  # of the excerpts seen, one in `stride` is kept

    def add(self, text: str) -> None:
        """Take in more of the corpus. Whenever the sample is full, every other excerpt goes."""
        for start in range(0, len(text), _EXCERPT):
            if self._seen % self._stride == 0:
                self._excerpts.append(text[start : start + _EXCERPT])
            self._seen += 1
            if len(self._excerpts) > _MOST_EXCERPTS:
                self._excerpts, self._stride = self._excerpts[::2], 2 * self._stride

    def taken_from(self, blocks: Iterable[str]) -> Iterator[str]:
        """Pass a document's blocks on unchanged, and sample them on the way."""
        for block in blocks:
            self.add(block)
            yield block

    @property
    def text(self) -> str:
        """The excerpts, end to end. A short corpus is there whole."""
        return "".join(self._excerpts)


@dataclass(frozen=True)
class BetterSplit:
    """A named split under which a text's tokens could be much longer."""

    name: str
    now: float  # the most bytes that a token can hold on average, under the split in use
    lifted: float  # and under this one
    word: str  # from the text, and cut into fewer chunks by this split; empty if none is
    chunks_now: tuple[str, ...]  # of that word
    chunks_lifted: tuple[str, ...]

    @property
    def title(self) -> str:
        """The split's name in a sentence or on a button."""
        return f"{_OFFERED[self.name]}'s split"

    @property
    def sentence(self) -> str:
        """Say what the split in use costs, with the word as the example."""
        said = (
            "No token crosses the end of a chunk, so with this split no number of merges gets past "
            f"about {self.now:.1f} bytes a token on this text. With {self.title}, the ceiling is "
            f"about {self.lifted:.1f}"
        )
        if not self.word:
            return f"{said}."
        chunks = " | ".join(label(chunk.strip()) for chunk in self.chunks_now)
        return (
            f"{said}: “{label(self.word)}” is {counted(len(self.chunks_lifted), 'chunk')} there, "
            f"and {len(self.chunks_now)} here ({chunks})."
        )


@effort(text=0.015)
def better_split(text: str, pretokenizer: PreTokenizer) -> BetterSplit | None:
    """Find the named split that lifts a text's ceiling most, if any lifts it by much.

    A long text is judged by a sample.

    >>> better = better_split("किताब " * 99, PreTokenizer((as_split("gpt2"),)))
    >>> better.name, len(better.chunks_now), len(better.chunks_lifted)
    ('o200k', 5, 1)
    """
    sample = Sample()
    sample.add(text)
    text, size = sample.text, len(sample.text.encode())
    others = {name: replace(pretokenizer, splits=(as_split(name),)) for name in _OFFERED}
    lengths = {name: len(_chunks(text, other)) for name, other in others.items()}
    now, best = len(_chunks(text, pretokenizer)), min(lengths, key=lengths.__getitem__)
    if not lengths[best] or now < _MUCH * lengths[best]:
        return None

    def both_ways(word: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return _chunks(word, pretokenizer), _chunks(word, others[best])

    def chunks_saved(word: str) -> int:
        before, after = both_ways(word)
        return len(before) - len(after)

    words = Counter(word for word in text.split() if len(word) <= _LONGEST_WORD)
    helped = (word for word, _ in words.most_common(_WORDS_TRIED) if chunks_saved(word) > 0)
    # The commonest words are short, so a longer one is preferred unless it is far rarer.
    word = max(helped, key=lambda word: words[word] * chunks_saved(word) ** 2, default="")
    return BetterSplit(best, size / now, size / lengths[best], word, *both_ways(word))


def _chunks(text: str, pretokenizer: PreTokenizer) -> tuple[str, ...]:
    """Cut a text into its chunks and special tokens, each of which takes a token at least."""
    return tuple(piece.text for piece in pretokenizer.layout(text) if piece.role != "dropped")
