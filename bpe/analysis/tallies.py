"""Texts and files under several tokenizers: what each takes, and which tokens save most."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from bpe.analysis.ceiling import Sample
from bpe.analysis.report import Report
from bpe.analysis.search import kind_of
from bpe.display.labels import label
from bpe.display.sentences import counted, percent
from bpe.engine.pipeline.text import text_of
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.work import Progress, effort, silent
from bpe.errors import BPEError

BATCH = 1 << 21  # characters that are encoded at a time
OVERLAP = 4000  # characters that one batch shares with the next: more than any special token has
_MOST_JOINED = 4  # batches in a row that are encoded as one, where their seams do not hold
_MOST_UNKNOWN = 0.1  # beyond this share, a count says more about what was lost than about cost
# The figures that are shown, of those that a tally has. The shares run from 0 to 1.
COSTS = ("tokens", "bytes per token", "tokens per word", "unknown tokens")
SHARES = ("part of a character", "vocabulary used")


@dataclass(frozen=True, eq=False)
class Tally:
    """One text under one tokenizer."""

    uses: Counter[int]  # how often each id occurs
    figures: dict[str, float]  # for its row of a table
    is_fair: bool  # whether so little of the text is unknown that its tokens are a true cost


Tallies = Mapping[str, Mapping[str, Tally]]  # by the tokenizer's name, and then the text's
NamedTexts = tuple[tuple[str, str], ...]  # names and texts, in a form that can be hashed


def tally_files(
    tokenizers: Mapping[str, Tokenizer], files: Mapping[str, Iterable[str]], add_ends: bool = False
) -> Tallies:
    """Tally texts that come in blocks. Each is read once, so it may be of any size, or a pipe."""
    found: dict[str, dict[str, Tally]] = {name: {} for name in tokenizers}
    for file, blocks in files.items():
        meters, sample = {name: _Meter(one, add_ends) for name, one in tokenizers.items()}, Sample()
        size, characters, words, in_word = 0, 0, 0, False
        for batch in sample.taken_from(_batches(blocks)):
            for meter in meters.values():
                meter.add(batch)
            size, characters = size + len(batch.encode()), characters + len(batch)
            words += len(batch.split()) - (in_word and not batch[0].isspace())  # one may be cut
            in_word = not batch[-1].isspace()
        for name, meter in meters.items():
            found[name][file] = meter.tally(size, characters, words, sample.text)
    return found


@effort(texts=0.5)
def tally_texts(
    tokenizer: Tokenizer, texts: NamedTexts, add_ends: bool = False, *, progress: Progress = silent
) -> Mapping[str, Tally]:
    """Tally whole texts under one tokenizer. The app keeps each tokenizer's result by itself."""
    done, total = 0, sum(len(text) for _, text in texts)

    def watched(text: str) -> Iterator[str]:
        nonlocal done
        for batch in _batches([text]):
            progress(done, total)
            yield batch
            done += len(batch)

    return tally_files({"": tokenizer}, {name: watched(text) for name, text in texts}, add_ends)[""]


def _batches(blocks: Iterable[str]) -> Iterator[str]:
    """Cut or gather blocks of any length into batches of `BATCH` characters."""
    rest = ""
    for block in blocks:
        rest += block
        while len(rest) >= BATCH:
            yield rest[:BATCH]
            rest = rest[BATCH:]
    if rest:
        yield rest


class _Meter:
    """Counts the tokens of a text that arrives in batches, exactly as if it were encoded whole.

    A text cannot simply be cut: the cut may fall inside a token, and some tokenizers add or strip
    something at a text's ends. So neighbouring batches overlap, and the overlap's own tokens are
    taken off again. Whatever a false end does to a batch, it also does to the overlap, and cancels:

        tokens(A B C) = tokens(A B) + tokens(B C) - tokens(B)

    That holds if all three agree on the token in the middle of B, which is checked at every seam.
    """

    def __init__(self, tokenizer: Tokenizer, add_ends: bool) -> None:
        self._tokenizer = tokenizer
        self._uses = Counter(tokenizer.ends.around([]) if add_ends else ())
        self._text, self._ids = "", list[int]()  # the latest batch, which is not yet in `_uses`

    def add(self, more: str) -> None:
        """Take the next batch of the text."""
        if len(self._text) > OVERLAP:
            overlap = self._text[-OVERLAP:]
            alone, onward = self._encode(overlap), self._encode(overlap + more)
            head, tail = alone[: len(alone) // 2 + 1], alone[len(alone) // 2 :]
            if len(alone) > 2 and onward[: len(head)] == head and self._ids[-len(tail) :] == tail:
                self._uses.update(self._ids)
                self._uses.subtract(alone)
                self._text, self._ids = overlap + more, onward
                return
        if len(self._text) > _MOST_JOINED * BATCH:
            raise BPEError(
                f"Over {_MOST_JOINED * BATCH:,} characters of this text run on with no place at "
                "which the tokenizer starts afresh, such as a space. Use a part of it."
            )
        self._text += more
        self._ids = self._encode(self._text)

    def tally(self, size: int, characters: int, words: int, sample: str) -> Tally:
        """Sum up the text, given its own measures and a sample. An empty text has no ratios."""
        tokenizer, uses = self._tokenizer, self._uses + Counter(self._ids)
        tokens = uses.total()
        unknown = sum(n for id, n in uses.items() if id == tokenizer.unknown_id)
        partial = sum(n for id, n in uses.items() if kind_of(tokenizer.as_typed(id)) == "partial")
        figures = {
            "tokens": tokens,
            "bytes per token": size / (tokens or math.nan),
            "tokens per word": tokens / (words or math.nan),
            "unknown tokens": unknown,
            "part of a character": partial / (tokens or math.nan),
            "vocabulary used": len(uses) / len(tokenizer),
            "vocabulary size": len(tokenizer),
            "bytes": size,
            "characters per token": characters / (tokens or math.nan),
        }
        # One unknown token can stand for a whole sentence, so their number does not tell all.
        lost = _share_lost(tokenizer, sample) if unknown else 0
        return Tally(uses, figures, unknown < _MOST_UNKNOWN * tokens and lost < _MOST_UNKNOWN)

    def _encode(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_ends=False)


def _share_lost(tokenizer: Tokenizer, text: str) -> float:
    """Find what share of the bytes that reach the model become unknown tokens."""
    explanation, covered = tokenizer.record_encoding(text, replay=False), Counter[int | None]()
    for piece, times in Counter(explanation.layout.order).items():
        for id, start, end in explanation.piece_spans[piece]:
            covered[id] += times * (end - start)
    return covered[tokenizer.unknown_id] / (covered.total() or 1)


def side_by_side(tallies: Tallies) -> Report:
    """Make a row for each tokenizer and file. The sentence is on all the files together."""
    table = pd.DataFrame(
        {"tokenizer": name, "file": file, **own[file].figures}
        for file in next(iter(tallies.values()))
        for name, own in tallies.items()
    )
    totals = table.groupby("tokenizer", sort=False)
    tokens, unknown = totals["tokens"].sum(), totals["unknown tokens"].sum()
    subject = "this text" if len(table) == len(tallies) else "these texts"
    said = f"For {subject}, “{tokens.idxmin()}” needs {counted(tokens.min(), 'token')}"
    if tokens.min() < tokens.max():
        said += f" and “{tokens.idxmax()}” needs {tokens.max():,}"
    elif len(tokens) > 1:
        said = f"For {subject}, each tokenizer needs {counted(tokens.max(), 'token')}"
    if unknown.any():
        row = int(unknown.argmax())
        lossy, share = unknown.index[row], percent(unknown.iloc[row] / tokens.iloc[row])
        said += f", but “{lossy}” loses text: it has the unknown token for {share} of its tokens"
    return Report(table, f"{said}.")


def fair_figures(tallies: Tallies, figure: str) -> pd.DataFrame:
    """Arrange one figure by text (rows) and tokenizer (columns), blank where it is not fair."""
    return pd.DataFrame(
        {
            name: {n: one.figures[figure] if one.is_fair else math.nan for n, one in own.items()}
            for name, own in tallies.items()
        }
    )


def number_forms(table: pd.DataFrame) -> dict[str, str]:
    """Give the format, as Python writes it, of each column of numbers in a table of figures."""
    forms = {name: "d" if name == "id" else ",d" for name in table.select_dtypes("integer").columns}
    return forms | {
        n: ".2%" if n in SHARES else ".2f" for n in table.select_dtypes("float").columns
    }


# Two tokenizers, such as one before and after it learned more merges.


class Measured(NamedTuple):
    """A tokenizer, with its tally of each file."""

    name: str
    tokenizer: Tokenizer
    files: tuple[Tally, ...]

    def uses(self) -> Counter[int]:
        """Count each id in all the files."""
        return sum((file.uses for file in self.files), Counter[int]())


@effort(first=0.1, second=0.1)
def savings(first: Measured, second: Measured) -> Report:
    """Say what two vocabularies share, and list the tokens that save most, the greatest first.

    These are tokens of the tokenizer that needs fewer, which the other lacks. Each use saves what
    the other takes to write that token on its own, less one.
    """
    longer, shorter = sorted((first, second), key=lambda one: -one.uses().total())
    uses, most = shorter.uses(), longer.uses().total()
    theirs, ours = set(_texts(longer.tokenizer).values()), _texts(shorter.tokenizer)
    rows = []
    for id, times in uses.items():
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
    if uses.total() < most and all(file.is_fair for file in shorter.files if file.uses):
        said += f" Here “{shorter.name}” needs {percent(1 - uses.total() / most)} fewer tokens."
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
