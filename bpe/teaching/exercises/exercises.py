"""What all exercises share, and the corpora that they are set on.

A set's number is a promise to a class: it always gives the same exercises. So the words, the order
of the draws and each kind's conditions must not change; a test pins them.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice, pairwise, permutations
from typing import ClassVar, Literal, NamedTuple, Self

from bpe.display.labels import label, pair_label
from bpe.display.run import Run, make_run
from bpe.display.sentences import counted
from bpe.engine.pipeline.splits import as_split
from bpe.engine.record import Pair
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training.corpus import Corpus
from bpe.engine.training.settings import Settings
from bpe.errors import BPEError, quoted
from bpe.formats.word_counts import read_word_table
from bpe.teaching.dice import Dice
from bpe.teaching.exhibits import Say, verdict

Level = Literal["easy", "medium", "hard"]

SEEDS = range(1, 1_000_000)
LEVELS: dict[Level, str] = {
    "easy": "Short words with their counts.",
    "medium": "Longer words, ties, and the marker _ at the end of each word.",
    "hard": "Running text as bytes, with spaces, accents and overlaps.",
}
MERGES: dict[Level, int] = {"easy": 3, "medium": 4, "hard": 5}

_MOST_SYMBOLS = 300  # that a person can count by hand, and that fit on the page
_LONGEST_ANSWER = 200
_WORDS_TRIED = 400
_FOR_COUNTS = Settings(split=as_split("whitespace"), alphabet="characters")

# Words that share their letters. In a hard family, the first has an accent and the second a run.
FAMILIES: dict[Level, tuple[str, ...]] = {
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


class Solution(NamedTuple):
    """An exercise's answer, and the working that leads to it."""

    answer: str
    working: Sequence[str]


@dataclass(frozen=True)
class TrainedCorpus:
    """A small corpus with the merges that it gives, and ways to talk about them."""

    source: Corpus
    settings: Settings

    @cached_property
    def run(self) -> Run:
        """The training run on the corpus."""
        return make_run(self.source, self.settings)

    @property
    def tokenizer(self) -> Tokenizer:
        """The tokenizer after all the merges."""
        return self.run.tokenizer

    @property
    def merges(self) -> int:
        """The number of merges that training makes."""
        return len(self.run.trace.steps)

    def after(self, chosen: Sequence[Pair]) -> Self:
        """Return the same, with the student's own merges made first."""
        return replace(self, settings=replace(self.settings, picks=tuple(chosen)))

    def rows(self, step: int) -> list[tuple[list[int], int]]:
        """List the corpus after `step` merges: each word or chunk as ids, with its count."""
        source, ids = self.source, self.run.trace.log.record.ids
        if isinstance(source, str):
            return [(ids(chunk, step), 1) for chunk in self.settings.split.parts(source)]
        return [(ids(word, step), times) for word, times in source]

    def named(self, pair: Pair) -> str:
        """Write a pair of ids as "a + b"."""
        return pair_label(self.tokenizer.token(pair[0]), self.tokenizer.token(pair[1]))

    def spelled(self, ids: Sequence[int]) -> str:
        """Write tokens with spaces between them."""
        return " ".join(label(self.tokenizer.token(id)) for id in ids)

    def shares(self, step: int, pair: Pair) -> list[tuple[str, int, int]]:
        """List each chunk that holds the pair, how often it holds it, and how often it occurs."""
        log = self.run.trace.log
        return [
            (label(chunk), times, weight)
            for chunk, weight in zip(log.record.chunks, log.weights, strict=True)
            if (times := list(pairwise(log.record.ids(chunk, step))).count(pair))
        ]

    def terms(self, step: int, pair: Pair) -> str:
        """Write a pair's count as a sum over the words, such as "10 in hug + 5 in pug"."""
        return " + ".join(
            f"{times} × {n} in {word}" if min(times, n) > 1 else f"{times * n} in {word}"
            for word, times, n in self.shares(step, pair)
        )

    def occurrences(self, step: int, pair: Pair) -> str:
        """Say in a sentence how often a pair occurs, and where."""
        shares = self.shares(step, pair)
        total = counted(sum(times * weight for _, times, weight in shares), "time")
        if len(shares) == 1 and shares[0][1] == 1:
            return f"{self.named(pair)} occurs {total}, in {shares[0][0]}."
        terms = f": {self.terms(step, pair)}" if shares else ""
        return f"{self.named(pair)} occurs {total}{terms}."

    def can_spell(self, word: str) -> bool:
        """Say whether the corpus has every symbol of a word."""
        return not self.tokenizer.special_ids.intersection(self.tokenizer.encode(word))


@dataclass(frozen=True)
class Exercise(TrainedCorpus, ABC):
    """A question about a corpus. Each kind is a subclass, in `kinds.py`."""

    # On a teacher's corpus, all exercises share the merges that exercise 2 asks for. So the others
    # build on the student's answer to it, and do not print them.
    own: bool = field(default=False, kw_only=True)

    kind: ClassVar[str]  # its name in links and in saved answers
    title: ClassVar[str]
    gives: ClassVar[Literal["merges", "ids"] | None] = None  # as tokens, or as numbers to look up

    @classmethod
    @abstractmethod
    def drawn(cls, dice: Dice, level: Level, family: list[str]) -> Self | None:
        """Draw an exercise on a family of words. None means that this draw does not suit."""

    @classmethod
    def on(cls, corpus: "OwnCorpus") -> Self:
        """Set the exercise on a teacher's corpus."""
        return cls(corpus.source, corpus.settings, own=True)

    @property
    @abstractmethod
    def question(self) -> str:
        """The question, as the student reads it."""

    @abstractmethod
    def solve(self) -> Solution:
        """Work out the answer, step by step."""

    @property
    def shown_step(self) -> int | None:
        """The step at which the student sees the corpus; None if it is not shown."""
        return 0

    @property
    def symbols(self) -> list[int]:
        """The ids of the single symbols that the exercise uses."""
        return sorted({id for row, _ in self.rows(0) for id in row})

    @property
    def note(self) -> str:
        """What the student must know to read the exercise."""
        return "" if self.own else self.conventions(self.source)

    def conventions(self, shown: Corpus) -> str:
        """Explain the signs in what is shown, which is the corpus or a word."""
        said = []
        if isinstance(self.source, str):
            said.append("␣ is a space. It belongs to the next word, and no pair crosses words.")
        elif not isinstance(shown, str):
            word, times = max(shown, key=lambda entry: entry[1] > 1)
            said += [f"× {times} means that {word} occurs {times} times."] if times > 1 else []
        if self.settings.end_of_word:
            said.append(f"{self.settings.end_of_word} is a symbol that ends each word.")
        for letter in sorted(set(shown)) if isinstance(shown, str) else ():
            if not letter.isascii():
                halves = " ".join(label(bytes([byte])) for byte in letter.encode())
                said.append(f"{letter} is two bytes, {halves}.")
        return " ".join(said)

    @property
    def on_paper(self) -> str:
        """The question as a worksheet prints it, where it must have just one answer."""
        return self.question

    @property
    def blanks(self) -> list[str]:
        """The headings of the lines to fill in on paper."""
        return ["Working", "Answer"]


@dataclass(frozen=True)
class TypedExercise(Exercise):
    """An exercise whose answer is typed."""

    @property
    @abstractmethod
    def placeholder(self) -> str:
        """What the empty box for the answer says."""

    @abstractmethod
    def fault(self, answer: str) -> str | None:
        """Say what is wrong with an answer, if anything. One that cannot be read is a BPEError."""

    def mark(self, answer: str) -> Say:
        """Mark an answer, and explain the mark with the exercise's own numbers."""
        if not answer.strip():
            return Say("Type an answer first.", "error")
        if len(answer) > _LONGEST_ANSWER:
            return Say("That is far longer than the answer. Type only the answer.", "error")
        try:
            fault = self.fault(answer)
        except BPEError as error:
            return Say(str(error), "error")
        return verdict(not fault, fault or " ".join(self.solve().working))


def draw_corpus(
    dice: Dice, level: Level, family: list[str], merges: int, as_text: bool = False
) -> tuple[Corpus, Settings]:
    """Draw a table of word counts from a family, or a running text, as the hard level has."""
    if level == "hard":
        words, repeats = family[:2] + dice.shuffled(family[2:])[:3], 3
    else:
        words, repeats = dice.shuffled(family)[: 4 if as_text or level == "easy" else 5], 2
    if as_text or level == "hard":
        words += [dice.pick(words) for _ in range(repeats)]
        return " ".join(dice.shuffled(words)), Settings(merges=merges)
    counts = tuple(zip(words, dice.shuffled(range(2, 10)), strict=False))
    marker = "_" if level == "medium" else None
    return counts, replace(_FOR_COUNTS, merges=merges, end_of_word=marker)


@dataclass(frozen=True)
class OwnCorpus(TrainedCorpus):
    """A teacher's corpus, on which all the exercises of a worksheet are set."""

    dice: Dice
    word: str  # to encode, or "" to have one made up

    @classmethod
    def read(cls, text: str, has_counts: bool, word: str, seed: int, level: Level) -> Self:
        """Take a text as bytes, or a table of word counts as characters, or say why it won't do."""
        too_long = f"This corpus has over {_MOST_SYMBOLS} symbols, too many to count by hand."
        if len(text) > 10 * _MOST_SYMBOLS:
            raise BPEError(f"{too_long} Shorten it.")
        source: Corpus = text.strip()
        settings = Settings()
        if has_counts:
            table = read_word_table(text)
            source, marker = tuple(table.counts.items()), table.end_of_word
            settings = replace(_FOR_COUNTS, end_of_word=marker, attach_end=bool(table.attach_end))
        settings = replace(settings, merges=MERGES[level])
        corpus = cls(source, settings, Dice(f"{seed} {level} own corpus"), word)
        if not source or corpus.merges < MERGES[level]:
            raise BPEError(f"This corpus is too short for {MERGES[level]} merges. Add a few words.")
        if sum(len(ids) for ids, _ in corpus.rows(0)) > _MOST_SYMBOLS:
            raise BPEError(f"{too_long} Shorten it.")
        if word and (len(word) > 40 or len(settings.split.parts(word)) != 1):
            raise BPEError(f"{quoted(word)} is not one short word. Give one, or leave it empty.")
        if not corpus.can_spell(word):
            raise BPEError(f"{quoted(word)} has a character that the corpus lacks. Choose another.")
        return corpus

    @cached_property
    def new_words(self) -> dict[str, str]:
        """The word to encode and the one to decode, which the first never gives away.

        They are made from the halves of the corpus's own words, such that many merges apply.
        """
        source = self.source
        words = source.split() if isinstance(source, str) else [word for word, _ in source]
        words = list(dict.fromkeys([word for word in words if word.isalpha()] or words))
        spliced = (
            first[: (len(first) + 1) // 2 + extra] + second[len(second) // 2 :]
            for first, second in permutations(self.dice.shuffled(words), 2)
            for extra in (0, 1)
        )

        def merit(word: str) -> tuple[bool, bool, int, int]:
            found = self.tokenizer.explain(word)
            return len(found.ids) > 1, word not in words, min(len(found.events), 3), -len(word)

        usable = filter(self.can_spell, dict.fromkeys([*islice(spliced, _WORDS_TRIED), *words]))
        first, *others = sorted(usable, key=merit, reverse=True) or words
        to_encode = self.word or first
        hidden = (word for word in [*others, first] if word.lower() not in to_encode.lower())
        return {"encode": to_encode, "decode": next(hidden, max(words, key=len)[0] + to_encode)}
