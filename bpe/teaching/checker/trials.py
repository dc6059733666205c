"""The trainers that a student might have written: each usual setting, with each usual fault."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import Literal, NamedTuple

from bpe.display.labels import label
from bpe.engine.pipeline.patterns import Budget, find_spans
from bpe.engine.pipeline.splits import Split, as_split, pattern_split
from bpe.engine.record import Pair
from bpe.engine.training.ranking import TIE_RULES, TieRule
from bpe.teaching.checker.assignment import Assignment
from bpe.teaching.checker.faults import NO_SLIP, Intake, Slip


def _greatest_joined(pair: Pair, place: int, tokens: Sequence[bytes]) -> bytes:
    return tokens[pair[0]] + tokens[pair[1]]


def _smallest_joined(pair: Pair, place: int, tokens: Sequence[bytes]) -> tuple[int, ...]:
    return (*(-byte for byte in _greatest_joined(pair, place, tokens)), 1)


# Tie rules that no tool uses, but that one line of Python easily gives.
ACCIDENTAL_RULES = {
    "last-seen": TieRule(lambda pair, place, tokens: place, "", "comes last in the text", ""),
    "highest-ids": TieRule(lambda pair, place, tokens: pair, "", "has the highest ids", ""),
    "greatest-joined": TieRule(_greatest_joined, "", "has the greatest bytes once joined", ""),
    "smallest-joined": TieRule(_smallest_joined, "", "has the smallest bytes once joined", ""),
}


def tie_rules() -> dict[str, TieRule]:
    """Return every rule that a list is held against, those of real tools first."""
    return TIE_RULES | ACCIDENTAL_RULES


class Splitting(NamedTuple):
    """One way to cut a text into chunks: one of the engine's splits, or words that are found."""

    title: str
    split: Split | None = None
    words: str = ""  # a pattern for `findall`, which drops whatever lies between its matches
    prefix: str = ""  # is put before each word
    crosses_words: bool = False
    is_local: bool = True  # no chunk goes on from a word into the space after it
    is_given: bool = False  # the pattern is a user's, and so needs a time limit

    def chunks(self, text: str) -> Iterable[str]:
        """Cut a text that holds no special token."""
        if self.split:
            return text.split() if self.split.drops_any else self.split.parts(text)
        if not self.words:
            return [text]
        if self.is_given:
            return [text[a:b] for a, b in find_spans(self.words, text, Budget.for_text(text))]
        # Students use `re`, whose \w differs from that of `regex`.
        return [self.prefix + word for word in re.findall(self.words, text)]


def _found_by(pattern: str) -> Splitting:
    return Splitting(f"the words that {pattern} finds, with the rest dropped", words=pattern)


TABLE = Splitting("each word a chunk", is_local=False)  # for word counts, which need no split
WHITESPACE = Splitting("a split at whitespace", as_split("whitespace"))
_across_words = partial(Splitting, crosses_words=True, is_local=False)
SPLITTINGS = (
    Splitting("GPT-2's split", as_split("gpt2")),
    WHITESPACE,
    Splitting("GPT-4's split (cl100k)", as_split("cl100k")),
    Splitting("GPT-4o's split (o200k)", as_split("o200k")),
    _across_words("no split, so merges cross words", as_split("none")),
    *map(_found_by, (r"\w+", r"\w+|[^\w\s]", r"\w+|[^\w\s]+", r"[A-Za-z]+", r"[A-Za-z0-9]+")),
    *map(_found_by, (r"[A-Za-z']+", r"[\w']+", r"\w+|\S+")),
    Splitting("a split that keeps each space with the next word", pattern_split(r" ?\S+")),
    Splitting(
        "a split that keeps each space with the last word", pattern_split(r"\S+ ?"), is_local=False
    ),
    Splitting("a split that keeps all whitespace with the next word", pattern_split(r"\s*\S+")),
    Splitting("a split into words and runs of whitespace", pattern_split(r"\S+")),
    Splitting("a split at whitespace, with a space put before each word", words=r"\S+", prefix=" "),
    Splitting("a split at spaces only", words="[^ ]+"),
    Splitting("a split at spaces and punctuation", pattern_split(r"\w+|\W")),
    _across_words("a split into lines, so merges cross words", pattern_split(r"\r|\n")),
)


class Trial(NamedTuple):
    """One trainer to try: its settings, and at most one fault."""

    splitting: Splitting
    alphabet: Literal["bytes", "characters"]
    marker: str | None = None
    attach: bool = False
    slip: Slip = NO_SLIP

    def title(self, rule: str | None) -> str:
        """Put the settings into words, with a tie rule if one is given."""
        parts: list[str] = [self.alphabet]
        if not self.slip.intake.writes_out:
            parts.append(self.splitting.title)
        if self.marker:
            place = "attached to each word's last symbol" if self.attach else "after each word"
            parts.append(f"{label(self.marker)} {place}")
        if rule:
            parts.append(f"ties to the pair that {tie_rules()[rule].winner}")
        return "; ".join(parts)


def choices(assignment: Assignment, seen: str | None = None) -> list[Trial]:
    """List the right ways to fill in what an assignment leaves open, the most usual first.

    `seen` is the end-of-word marker that the student's list shows, if it shows one.
    """
    slips, marker = [NO_SLIP], seen or assignment.end_of_word
    # A program that writes `word + "_"` cannot tell its marker from an underscore in the text.
    if marker and len(marker) == 1 and marker in assignment.text:
        slips.append(Slip(intake=Intake(spells_marker=True)))
    return [trial for trial in trials(assignment, seen, slips) if not departures(assignment, trial)]


def trials(assignment: Assignment, seen: str | None, slips: Sequence[Slip]) -> Iterator[Trial]:
    """Yield the trainers that could give a list that shows this marker, the most usual first."""
    marker = seen or assignment.end_of_word
    alphabets: list[Literal["bytes", "characters"]] = ["bytes", "characters"]
    if assignment.text.isascii() and assignment.vocab_size is None:
        alphabets = [assignment.alphabet or "bytes"]  # the two then differ in their ids alone
    splittings = _splittings(assignment)
    if marker:
        splittings.sort(key=lambda splitting: splitting != WHITESPACE)
    for splitting, alphabet, slip in product(splittings, alphabets, slips):
        trial, on_words = Trial(splitting, alphabet, slip=slip), splitting in (WHITESPACE, TABLE)
        if slip.intake.spells_marker:
            yield trial._replace(marker=marker or "</w>")
        elif on_words or not slip.intake.writes_out:
            if marker:
                yield trial._replace(marker=marker)
            if not seen or assignment.end_of_word == "":
                yield trial
            # An attached marker changes the counts even if no merge has reached it yet.
            if marker or (on_words and slip == NO_SLIP):
                yield trial._replace(marker=marker or "</w>", attach=True)


def _splittings(assignment: Assignment) -> list[Splitting]:
    """List the ways to cut the assignment's corpus, with any pattern of its own first."""
    if not isinstance(assignment.corpus, str):
        return [TABLE]
    split = assignment.split
    if split is None and assignment.other_pattern:
        split = pattern_split(assignment.other_pattern)
    if split is None or split.kind != "pattern":
        return list(SPLITTINGS)
    dropping = "the matches of the given pattern, with the rest dropped"
    return [
        Splitting("the given pattern", split, is_local=False),
        Splitting(dropping, words=split.pattern, is_local=False, is_given=True),
        *SPLITTINGS,
    ]


def departures(assignment: Assignment, trial: Trial) -> tuple[str, ...]:
    """Name the causes by which a trial differs from what was asked."""
    asked, splitting, causes = assignment.split, trial.splitting, []
    if asked and splitting != TABLE and not trial.slip.intake.writes_out:
        finds_the_same = asked.kind == "pattern" and asked.pattern == splitting.words
        if splitting.split != asked and (splitting.prefix or not finds_the_same):
            causes.append("across-words" if splitting.crosses_words else "split")
    if trial.slip.cause:
        causes.append(trial.slip.cause)
    if assignment.alphabet not in (None, trial.alphabet):
        causes.append(trial.alphabet)
    if assignment.end_of_word and not trial.marker:
        causes.append("marker")
    elif assignment.end_of_word == "" and trial.marker:
        causes.append("marker-added")
    elif trial.marker and assignment.attach_end not in (None, trial.attach):
        causes.append("marker-place")
    return tuple(causes)
