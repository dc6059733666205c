"""Texts and files under several tokenizers: what each takes, and which tokens save most."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd
import plotly.graph_objects as go

from bpe.analysis import plotting
from bpe.analysis.ceiling import Sample
from bpe.analysis.report import Report
from bpe.analysis.search import kind_of
from bpe.display.labels import label
from bpe.display.sentences import counted, percent
from bpe.engine.pipeline.text import text_of
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.work import Progress, effort, silent
from bpe.errors import BPEError

PART = 1 << 21  # characters that are encoded at a time
OVERLAP = 4000  # characters that one part shares with the next: more than any special token has
_MOST_JOINED = 4  # parts in a row that are encoded as one, where their seams do not hold
_MOST_UNKNOWN = 0.1  # beyond this share, a count says more about what was lost than about cost
SHARES = ("part of a character", "vocabulary used")  # the columns that run from 0 to 1


@dataclass(frozen=True, eq=False)
class Tally:
    """One text under one tokenizer, in figures."""

    uses: Counter[int]  # how often each id occurs
    size: int  # of the text, in UTF-8 bytes
    characters: int
    words: int  # between whitespace
    unknown: int  # tokens that are the unknown token
    partial: int  # tokens that hold only part of a character
    vocabulary: int  # the tokenizer's size
    lost: float  # the share of a sample that is unknown: one such token can stand for a sentence

    @property
    def tokens(self) -> int:
        """The length of the text in tokens."""
        return self.uses.total()

    @property
    def is_fair(self) -> bool:
        """Whether so little of the text is unknown that its number of tokens is a true cost."""
        return self.unknown < _MOST_UNKNOWN * self.tokens and self.lost < _MOST_UNKNOWN

    def figures(self) -> dict[str, float]:
        """Give the figures for a row of a table. An empty text has no ratios."""
        tokens, words = self.tokens or math.nan, self.words or math.nan
        return {
            "tokens": self.tokens,
            "bytes per token": self.size / tokens,
            "tokens per word": self.tokens / words,
            "unknown tokens": self.unknown,
            "part of a character": self.partial / tokens,
            "vocabulary used": len(self.uses) / self.vocabulary,
            "vocabulary size": self.vocabulary,
            "bytes": self.size,
            "characters per token": self.characters / tokens,
        }


Tallies = Mapping[str, Mapping[str, Tally]]  # by the tokenizer's name, and then the file's


class _Meter:
    """Counts the tokens of a text that arrives in blocks, exactly as if it were encoded whole.

    A text cannot simply be cut: the cut may fall inside a token, and some tokenizers add or strip
    something at a text's ends. So neighbouring parts overlap, and the overlap's own tokens are
    taken off again. Whatever a false end does to a part, it also does to the overlap, and cancels:

        tokens(A B C) = tokens(A B) + tokens(B C) - tokens(B)

    That holds if all three agree on the token in the middle of B, which is checked at every seam.
    """

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer, self._uses = tokenizer, Counter[int]()
        self._text, self._ids = "", list[int]()  # the latest part, which is not yet in `uses`

    def add(self, more: str) -> None:
        """Take the next part of the text."""
        if len(self._text) > OVERLAP:
            overlap = self._text[-OVERLAP:]
            alone, onward = self._encode(overlap), self._encode(overlap + more)
            if self._seam_holds(alone, onward):
                self._uses.update(self._ids)
                self._uses.subtract(alone)
                self._text, self._ids = overlap + more, onward
                return
        if len(self._text) > _MOST_JOINED * PART:
            raise BPEError(
                f"Over {_MOST_JOINED * PART:,} characters of this text run on with no place at "
                "which the tokenizer starts afresh, such as a space. Use a part of it."
            )
        self._text += more
        self._ids = self._encode(self._text)

    def uses(self) -> Counter[int]:
        """Count each id in all the text so far."""
        return self._uses + Counter(self._ids)

    def _seam_holds(self, alone: list[int], onward: list[int]) -> bool:
        head, tail = alone[: len(alone) // 2 + 1], alone[len(alone) // 2 :]
        return len(alone) > 2 and onward[: len(head)] == head and self._ids[-len(tail) :] == tail

    def _encode(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_ends=False)


def tally_stream(
    tokenizers: Iterable[Tokenizer], blocks: Iterable[str], add_ends: bool = False
) -> list[Tally]:
    """Tally a text of any length under each tokenizer. It is read once, so it may be a pipe."""
    meters, sample = [(tokenizer, _Meter(tokenizer)) for tokenizer in tokenizers], Sample()
    size, characters, words, in_word = 0, 0, 0, False
    for part in sample.taken_from(_parts(blocks)):
        for _, meter in meters:
            meter.add(part)
        size, characters = size + len(part.encode()), characters + len(part)
        words += len(part.split()) - (in_word and not part[0].isspace())  # one may span the cut
        in_word = not part[-1].isspace()
    tallies = []
    for tokenizer, meter in meters:
        uses = meter.uses() + Counter(tokenizer.ends.around([]) if add_ends else ())
        unknown = sum(n for id, n in uses.items() if id == tokenizer.unknown_id)
        partial = sum(n for id, n in uses.items() if kind_of(tokenizer.as_typed(id)) == "partial")
        lost = _share_lost(tokenizer, sample.text) if unknown else 0
        tallies.append(Tally(uses, size, characters, words, unknown, partial, len(tokenizer), lost))
    return tallies


def _parts(blocks: Iterable[str]) -> Iterator[str]:
    """Cut or gather blocks of any length into parts of `PART` characters."""
    rest = ""
    for block in blocks:
        rest += block
        whole = len(rest) - len(rest) % PART
        yield from (rest[start : start + PART] for start in range(0, whole, PART))
        rest = rest[whole:]
    if rest:
        yield rest


@effort(texts=0.5)
def tally(
    tokenizer: Tokenizer,
    texts: tuple[str, ...],
    add_ends: bool = False,
    *,
    progress: Progress = silent,
) -> list[Tally]:
    """Tally each of some texts under one tokenizer."""
    done, total = 0, sum(map(len, texts))

    def watched(text: str) -> Iterator[str]:
        nonlocal done
        for part in _parts([text]):
            progress(done, total)
            yield part
            done += len(part)

    return [tally_stream([tokenizer], watched(text), add_ends)[0] for text in texts]


def _share_lost(tokenizer: Tokenizer, text: str) -> float:
    """Find what share of the bytes that reach the model become unknown tokens."""
    explanation, covered = tokenizer.record_encoding(text, replay=False), Counter[int]()
    for piece, times in Counter(explanation.layout.order).items():
        for id, start, end in explanation.piece_spans[piece]:
            covered[id] += times * (end - start)
    lost = sum(size for id, size in covered.items() if id == tokenizer.unknown_id)
    return lost / (covered.total() or 1)


def side_by_side(tallies: Tallies, subject: str = "this text") -> Report:
    """Make a row for each tokenizer and file. The sentence is on all the files, as `subject`."""

    files = next(iter(tallies.values()))
    table = pd.DataFrame(
        {"tokenizer": name, "file": file, **own[file].figures()}
        for file in files
        for name, own in tallies.items()
    )
    return Report(table, _sentence(tallies, subject))


def _sentence(tallies: Tallies, subject: str) -> str:
    tokens = {name: sum(one.tokens for one in own.values()) for name, own in tallies.items()}
    unknown = {name: sum(one.unknown for one in own.values()) for name, own in tallies.items()}
    fewest, most = min(tokens, key=tokens.__getitem__), max(tokens, key=tokens.__getitem__)
    said = f"For {subject}, “{fewest}” needs {counted(tokens[fewest], 'token')}"
    if fewest != most:
        said += f" and “{most}” needs {tokens[most]:,}"
    elif len(tokens) > 1:
        said = f"For {subject}, each tokenizer needs {counted(tokens[most], 'token')}"
    lossy = max(unknown, key=unknown.__getitem__)
    if not unknown[lossy]:
        return f"{said}."
    share = percent(unknown[lossy] / tokens[lossy])
    return f"{said}, but “{lossy}” loses text: it has the unknown token for {share} of its tokens."


def tokens_chart(table: pd.DataFrame) -> go.Figure:
    """Chart one text's length under each tokenizer, from the table of `side_by_side`."""
    return plotting.bars(table["tokenizer"].tolist(), {"": table["tokens"]}, "tokens")


def files_chart(tallies: Tallies) -> go.Figure:
    """Chart each file's bytes per token under each tokenizer, where that is a fair figure.

    In a chart of tokens, a large file would dwarf the others.
    """
    ratios = {
        name: [one.size / one.tokens if one.is_fair else math.nan for one in own.values()]
        for name, own in tallies.items()
        if any(one.is_fair for one in own.values())
    }
    files = list(next(iter(tallies.values())))
    chart = plotting.bars(files, ratios, "bytes per token (more is better)", ".2f")
    return chart.update_layout(showlegend=True)


# Two tokenizers, such as one before and after it learned more merges.


class Measured(NamedTuple):
    """A tokenizer, with its tally of each file."""

    name: str
    tokenizer: Tokenizer
    files: tuple[Tally, ...]

    @property
    def tokens(self) -> int:
        """The length of all the files in tokens."""
        return sum(file.tokens for file in self.files)


@effort(first=0.1, second=0.1)
def savings(first: Measured, second: Measured) -> Report:
    """Say what two vocabularies share, and list the tokens that save most, the greatest first.

    These are tokens of the tokenizer that needs fewer, which the other lacks. Each use saves what
    the other takes to write that token on its own, less one.
    """
    longer, shorter = sorted((first, second), key=lambda one: -one.tokens)
    theirs, ours = set(_texts(longer.tokenizer).values()), _texts(shorter.tokenizer)
    rows = []
    for id, times in sum((file.uses for file in shorter.files), Counter[int]()).items():
        if id in ours and ours[id] not in theirs:
            cost = _cost(longer.tokenizer, shorter.tokenizer.as_typed(id))
            token = label(shorter.tokenizer.vocabulary[id])
            rows.append((token, id, times, cost, times * (cost - 1)))
    rows = sorted((row for row in rows if row[-1] > 0), key=lambda row: (-row[-1], row[1]))
    table = pd.DataFrame(rows, columns=["token", "id", "uses", "tokens in the other", "saved"])

    own = set(ours.values())
    said = f"The two share {counted(len(own & theirs), 'token')}."
    for name, more in (shorter.name, own - theirs), (longer.name, theirs - own):
        said += f" “{name}” has {len(more):,} more." if more else ""
    if shorter.tokens < longer.tokens and all(one.is_fair for one in shorter.files if one.tokens):
        fewer = percent(1 - shorter.tokens / longer.tokens)
        said += f" Here “{shorter.name}” needs {fewer} fewer tokens."
    if rows:
        token, _, times, cost, _ = rows[0]
        said += (
            f" Its “{token}” saves most: it has {counted(times, 'use')}, and takes {cost:,} "
            f"tokens under “{longer.name}”."
        )
    return Report(table, said)


def _texts(tokenizer: Tokenizer) -> dict[int, bytes]:
    """Spell the ordinary tokens so that all families agree: BERT's the, T5's ▁the, GPT's ␣the."""
    starts_words = bool(tokenizer.alphabet.prefix) or tokenizer.alphabet.unit == "words"
    return {
        id: b" " * (starts_words and not tokenizer.continues_word(id))
        + tokenizer.as_typed(id)
        + b" " * (id in tokenizer.model.word_ends)
        for id in tokenizer.vocabulary.keys() - tokenizer.special_ids
    }


def _cost(tokenizer: Tokenizer, token: bytes) -> int:
    """Count the tokens that a tokenizer takes to write another's token."""
    if tokenizer.alphabet.unit == "bytes" and kind_of(token) == "partial":
        return len(tokenizer.model.encode(text_of(token)))
    text = token.decode(errors="ignore")
    # A tokenizer that puts ▁ before every text would count the word's own space twice.
    text = text.removeprefix(" ") if tokenizer.marks_words else text
    return len(tokenizer.encode(text, specials=False, add_ends=False))
