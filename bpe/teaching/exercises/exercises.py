"""Exercises made from a seed. A seed is a promise to a class: it always gives the same ones.

So the words, the order of the draws and the conditions below must not change; a test pins them.
"""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import count
from typing import Literal, TypeVar

from bpe.display.labels import label, pair_label
from bpe.display.run import Corpus, Run, make_run
from bpe.engine.pipeline.splits import as_split
from bpe.engine.record import Pair
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training.settings import Settings

T = TypeVar("T")

Level = Literal["easy", "medium", "hard"]
ExerciseKind = Literal["count", "merge", "encode", "decode", "ratio"]

SEEDS = range(1, 1_000_000)
TITLES: dict[ExerciseKind, str] = {
    "count": "Count a pair",
    "merge": "Choose the merges",
    "encode": "Encode a new word",
    "decode": "Decode ids",
    "ratio": "Work out the ratio",
}
LEVELS: dict[Level, str] = {
    "easy": "Short words with their counts.",
    "medium": "Longer words, ties, and the marker _ at the end of each word.",
    "hard": "Running text as bytes, with spaces, accents and overlaps.",
}
_MERGES: dict[Level, int] = {"easy": 3, "medium": 4, "hard": 5}
_MERGES_BEFORE_COUNTING: dict[Level, int] = {"easy": 0, "medium": 1, "hard": 0}

# Words that share their letters. In a hard family, the first has an accent and the second a run.
_FAMILIES: dict[Level, tuple[str, ...]] = {
    "easy": (
        "cat cap can tan tap pan pat cats pant span",
        "sit sip pin pit tin tip spin pins tips spit",
        "rod rot dot top pot drop port trot prod dots",
        "net ten pen pet set nest pest tent sent pens",
        "mud mug gum sum dug smug mugs gums drum rug",
    ),
    "medium": (
        "bake baker baked rake raked brake break beak bread dare",
        "ring sing singer rising sting string stir tiger resting rings",
        "banana band bandana sand sands nab bands ban sandbar brand",
        "test tested tester rest rested street steer trees deter reset",
        "cocoa coat coast cost costs taco tacos cast coats scoot",
    ),
    "hard": (
        "café aaah face faces cafe case safe chase ache",
        "rosé sooo rose roses sore sores ore horse hose",
        "año nooo soon son sons nose ones one noon",
        "über brrr tuber tube rub rubber true brute tub",
        "née eeek need seen keen knee seek knees needs",
    ),
}


class Dice:
    """Seeded random draws. Unlike those of `random`, no new version of Python can change them."""

    def __init__(self, name: str) -> None:
        self._draws = (hashlib.sha256(f"{name} {n}".encode()).digest() for n in count())

    def below(self, limit: int) -> int:
        """Draw a whole number from 0 up to, but not including, `limit`."""
        return int.from_bytes(next(self._draws)) % limit

    def pick(self, items: Sequence[T]) -> T:
        """Draw one of the items."""
        return items[self.below(len(items))]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        """Return the items in a random order."""
        left = list(items)
        return [left.pop(self.below(len(left))) for _ in items]


@dataclass(frozen=True)
class Exercise:
    """One exercise: a small corpus, the settings to train with, and what is asked."""

    kind: ExerciseKind
    level: Level
    source: Corpus
    settings: Settings  # `merges` is how many the student is given, or is to choose
    pair: Pair = (0, 0)  # to count
    word: str = ""  # to encode, or to find by decoding

    @cached_property
    def run(self) -> Run:
        """The training run on the exercise's corpus."""
        return make_run(self.source, self.settings)

    @property
    def tokenizer(self) -> Tokenizer:
        """The tokenizer after all the exercise's merges."""
        return self.run.tokenizer

    @property
    def merges(self) -> int:
        """The number of merges that training makes."""
        return len(self.run.trace.steps)

    @property
    def ids(self) -> list[int]:
        """The ids of the exercise's word."""
        return self.tokenizer.encode(self.word)

    def after(self, chosen: Sequence[Pair]) -> "Exercise":
        """Return the same exercise, with the student's own merges made first."""
        return replace(self, settings=replace(self.settings, picks=tuple(chosen)))

    def rows(self, step: int) -> list[tuple[list[int], int]]:
        """List the corpus after `step` merges: each word or chunk as ids, with its count."""
        source, ids = self.source, self.run.trace.log.record.ids
        if isinstance(source, str):
            return [(ids(chunk, step), 1) for chunk in self.settings.split.parts(source)]
        return [(ids(word, step), times) for word, times in source]

    @property
    def shown_step(self) -> int | None:
        """The step at which the student sees the corpus; None if it is not needed."""
        if self.kind in ("encode", "decode"):
            return None
        return (
            self.merges
            if self.kind == "count" or (self.kind, self.level) == ("ratio", "easy")
            else 0
        )

    def named(self, pair: Pair) -> str:
        """Write a pair of ids as "a + b"."""
        return pair_label(self.tokenizer.token(pair[0]), self.tokenizer.token(pair[1]))

    def symbols(self) -> list[int]:
        """List the ids of the single symbols in the corpus and the word, for decoding."""
        in_word = self.tokenizer.alphabet.symbols(self.word)
        return sorted({*in_word, *(id for row, _ in self.rows(0) for id in row)})

    @property
    def question(self) -> str:
        """The question, as the student reads it."""
        if self.kind == "count":
            return f"How many times does the pair {self.named(self.pair)} occur in this corpus?"
        return {
            "merge": f"Make the first {self.merges} merges. Each takes the most frequent pair.",
            "encode": f"Which tokens do these merges give for the new word {label(self.word)}?",
            "decode": f"Which text do the ids {', '.join(map(str, self.ids))} stand for?",
            "ratio": f"What is the compression ratio of this corpus after these {self.merges} "
            "merges? Divide its UTF-8 bytes by its tokens, to two decimal places.",
        }[self.kind]

    @property
    def conventions(self) -> str:
        """What the student must know to read the exercise."""
        said = []
        if not isinstance(self.source, str):
            word, times = self.source[0]
            if self.shown_step is not None:
                said.append(f"× {times} means that {word} occurs {times} times.")
        else:
            said.append("␣ is a space. It belongs to the next word, and no pair crosses words.")
        if self.settings.end_of_word:
            said.append("_ is a symbol that ends each word.")
        text = self.word if self.shown_step is None else self.source
        for letter in sorted(set(text)) if isinstance(text, str) else ():
            if not letter.isascii():
                halves = " ".join(label(bytes([byte])) for byte in letter.encode())
                said.append(f"{letter} is two bytes, {halves}.")
        return " ".join(said)


@lru_cache(maxsize=256)
def exercise(seed: int, level: Level, kind: ExerciseKind) -> Exercise:
    """Make the exercise of a seed, level and kind, by drawing corpora until one suits."""
    dice = Dice(f"{seed} {level} {kind}")
    while True:
        family = dice.pick(_FAMILIES[level]).split()
        drawn = Exercise(kind, level, *_corpus(dice, family, level, kind))
        if made := _COMPLETE[kind](drawn, dice, family):
            return made


def _corpus(
    dice: Dice, family: list[str], level: Level, kind: ExerciseKind
) -> tuple[Corpus, Settings]:
    merges = (_MERGES_BEFORE_COUNTING if kind == "count" else _MERGES)[level]
    if level == "hard" or (level, kind) == ("medium", "ratio"):
        words = (
            family[:2] + dice.shuffled(family[2:])[:3]
            if level == "hard"
            else dice.shuffled(family)[:4]
        )
        repeats = [dice.pick(words) for _ in range(3 if level == "hard" else 2)]
        return " ".join(dice.shuffled(words + repeats)), Settings(merges=merges)
    words = dice.shuffled(family)[: 4 if level == "easy" else 5]
    counts = dice.shuffled(range(2, 10))
    return tuple(zip(words, counts, strict=False)), Settings(
        merges=merges,
        split=as_split("whitespace"),
        alphabet="characters",
        end_of_word="_" if level == "medium" else None,
    )


def _to_count(drawn: Exercise, dice: Dice, family: list[str]) -> Exercise | None:
    """Choose a pair that is in several words; on the hard level, one that overlaps itself."""
    rows = [ids for ids, _ in drawn.rows(drawn.merges)]
    pairs = sorted(drawn.run.trace.log.pair_counts(drawn.merges))
    if drawn.level == "hard":
        good = [(a, b) for a, b in pairs if a == b and any(_holds(ids, a, a, a) for ids in rows)]
    else:
        good = [pair for pair in pairs if sum(_holds(ids, *pair) for ids in rows) > 1]
    return replace(drawn, pair=dice.pick(good)) if good else None


def _holds(ids: list[int], *part: int) -> bool:
    return any(tuple(ids[start : start + len(part)]) == part for start in range(len(ids)))


def _to_merge(drawn: Exercise, dice: Dice, family: list[str]) -> Exercise | None:
    """Accept a corpus by its ties: on easy none at first, else some, and never four pairs."""
    tied = [step.tied for step in drawn.run.trace.steps]
    return (
        drawn
        if max(tied) <= 3 and (tied[0] == 1 if drawn.level == "easy" else max(tied) > 1)
        else None
    )


def _with_word(drawn: Exercise, dice: Dice, family: list[str]) -> Exercise | None:
    """Choose a word that at least two merges apply to, and that stays more than one token."""
    trace, space = drawn.run.trace, " " if isinstance(drawn.source, str) else ""
    seen = {chunk.strip() for chunk in trace.log.record.chunks}
    if (drawn.kind, drawn.level) == ("decode", "hard"):
        words = [f"{family[0]} {word}" for word in family[2:]]
    else:
        words = [space + word for word in family if word not in seen]
    good = [
        word
        for word in words
        if len((found := drawn.tokenizer.explain(word)).events) >= 2
        and len(found.ids) > 1
        and not drawn.tokenizer.special_ids.intersection(found.ids)
    ]
    return replace(drawn, word=dice.pick(good)) if good else None


_COMPLETE: dict[ExerciseKind, Callable[[Exercise, Dice, list[str]], Exercise | None]] = {
    "count": _to_count,
    "merge": _to_merge,
    "encode": _with_word,
    "decode": _with_word,
    "ratio": lambda drawn, dice, family: drawn,
}
