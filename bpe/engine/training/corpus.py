"""Reducing a corpus to all that training needs: its distinct chunks, and how often each occurs."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import filterfalse, islice

from bpe import limits
from bpe.engine.pipeline.patterns import Budget
from bpe.engine.pipeline.pretokenizer import Cutting, PreTokenizer
from bpe.engine.pipeline.splits import AT_WHITESPACE, Split
from bpe.engine.pipeline.text import Part, Piece, bytes_of
from bpe.errors import BPEError, quoted, valid_text, whole_number

BLOCK = 1 << 18  # characters split at a time, so that memory follows the distinct chunks
_BLANKS = " \t\r\n"

Corpus = str | tuple[tuple[str, int], ...]  # a text, or word counts in a form that can be hashed
Document = Iterable[str]  # a text in blocks, which may end anywhere


@dataclass
class ChunkCounts:
    """A corpus as its distinct chunks, in the order first seen, each with its count."""

    chunks: Counter[str] = field(default_factory=Counter)
    size: int = 0  # UTF-8 bytes, with special tokens and dropped whitespace
    specials: int = 0  # occurrences of special tokens


class _AtBlanks(Split):
    """A split at the four characters that every tool takes for whitespace. It can be streamed."""

    def parts(self, text: str, budget: Budget | None = None) -> list[str]:
        return re.findall(f"[^{_BLANKS}]+|[{_BLANKS}]+", text)

    def drops(self, part: str) -> bool:
        return part[0] in _BLANKS


def texts_of(source: Corpus) -> tuple[tuple[str, int], ...]:
    """List a corpus's texts with their counts: each word of a table, or the one text once."""
    return ((source, 1),) if isinstance(source, str) else source


def count(
    source: Corpus | Mapping[str, int], pretokenizer: PreTokenizer, limit: limits.Limits
) -> ChunkCounts:
    """Count the chunks of a text, or take them from a table of word counts."""
    if not isinstance(source, str):
        return _count_table(dict(source), pretokenizer, limit)
    text = valid_text(source)
    blocks = (text[start : start + BLOCK] for start in range(0, len(text), BLOCK))
    return count_documents([blocks], pretokenizer, limit)


def count_documents(
    documents: Iterable[Document], pretokenizer: PreTokenizer, limit: limits.Limits
) -> ChunkCounts:
    """Count the chunks of each document. No chunk crosses from one to the next."""
    if pretokenizer.splits[:1] == (AT_WHITESPACE,) and not pretokenizer.normalisers:
        # No chunk crosses a blank, so the real stages need see each distinct word only once.
        roughly = replace(pretokenizer, splits=(_AtBlanks("whitespace"),))
        words = count_documents(documents, roughly, limit)
        return replace(words, chunks=_finished(words.chunks, pretokenizer))
    corpus, counts, distinct = ChunkCounts(), Counter[Part](), 0

    def measured(document: Document) -> Iterator[str]:
        for block in document:
            corpus.size += len(block.encode())
            yield block

    for document in documents:
        for parts in _stream(measured(document), pretokenizer, limit):
            known = len(counts)
            counts.update(parts)
            new = islice(reversed(counts), len(counts) - known)
            distinct += len(bytes_of("".join([part for part in new if isinstance(part, str)])))
            _check_distinct(distinct, limit)
    corpus.specials = sum(n for p, n in counts.items() if not isinstance(p, str) and p.id >= 0)
    corpus.chunks.update({part: n for part, n in counts.items() if isinstance(part, str)})
    return corpus


def _finished(words: Counter[str], pretokenizer: PreTokenizer) -> Counter[str]:
    """Split each word, and count the chunks that come out."""
    cutting, chunks = Cutting(" ".join(words)), Counter[str]()
    for word, times in words.items():
        for part in cutting.run(pretokenizer.splits, [word]):
            if isinstance(part, str):
                chunks[part] += times
    return chunks


def _count_table(
    table: Mapping[str, int], pretokenizer: PreTokenizer, limit: limits.Limits
) -> ChunkCounts:
    """Take each word of a table as one chunk."""
    corpus = ChunkCounts()
    for given, value in table.items():
        word = valid_text(given)
        times = whole_number(value, f"The count of {quoted(word)}", 1)
        if times > limits.WORD_COUNT:
            raise BPEError(f"The count of {quoted(word)} is over {limits.WORD_COUNT:,}. Lower it.")
        if not word:
            raise BPEError("The table has a count for an empty word. Remove that entry.")
        corpus.size += times * len(word.encode())
        for segment in pretokenizer.segments(word):
            if isinstance(segment, str):
                corpus.chunks[segment] += times
            elif segment.role == "special":
                corpus.specials += times
    _check_distinct(len("".join(corpus.chunks).encode()), limit)
    return corpus


def _stream(
    document: Document, pretokenizer: PreTokenizer, limit: limits.Limits
) -> Iterator[Sequence[Part]]:
    """Cut a document block by block, exactly as if it were whole."""
    split = pretokenizer.only_split
    if split is None or split.kind == "pattern":  # these may look any distance ahead or behind
        yield pretokenizer.parts(_whole(document))
        return
    # More text can complete a special token that begins within `reach` of the end, and can
    # change the last two parts before it: "we", "'", "l" become "we", "'ll".
    reach = max((len(special.text) for special in pretokenizer.specials), default=1) - 1
    held, left_over = "", 0
    for block in document:
        held += block
        if len(held) < 2 * left_over:  # a very long chunk is not split again for every block
            continue
        sure, done = len(held) - reach, 0
        for segment in pretokenizer.segments(held):
            if isinstance(segment, Piece):
                if done >= sure:
                    break
                done += len(segment.text)
                yield [segment]
            elif done + len(segment) < sure:  # a special token surely follows
                done += len(segment)
                yield _kept(split, split.parts(segment))
            else:
                parts = split.parts(held[done : max(sure, done)])
                _check_distinct(max(map(len, parts[-2:]), default=0), limit)
                done = max(sure, done) - sum(map(len, parts[-2:]))
                yield _kept(split, parts[:-2])
                break
        held = held[done:]
        left_over = len(held)
    yield pretokenizer.parts(held)


def _kept(split: Split, parts: list[str]) -> list[str]:
    return list(filterfalse(split.drops, parts)) if split.drops_any else parts


def _whole(document: Document) -> str:
    blocks, size = [], 0
    for block in document:
        blocks.append(block)
        size += len(block.encode())
        if size > limits.WHOLE_FILE:
            raise BPEError(
                f"This split needs the whole text at once, and this one is over "
                f"{limits.megabytes(limits.WHOLE_FILE)}. Use a named split, or smaller files."
            )
    return "".join(blocks)


def _check_distinct(size: int, limit: limits.Limits) -> None:
    if size > limit.distinct_chunks:
        raise BPEError(
            f"The distinct chunks of this corpus add up to more than "
            f"{limits.megabytes(limit.distinct_chunks)} (unsplit, the whole text is one chunk). "
            f"Use less text, or a split that cuts it into words.{limit.beyond}"
        )
