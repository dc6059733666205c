"""The trainers that a student might have written: the usual settings, and the usual faults."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Literal, NamedTuple

import regex

from bpe import limits
from bpe.engine.pipeline.splits import Split, as_split, pattern_split
from bpe.engine.training.ranking import TIE_RULES, TieRule
from bpe.errors import BPEError, quoted
from bpe.teaching.checker.assignment import Assignment


class Cause(NamedTuple):
    """A fault's name on screen, and what to do about it."""

    title: str
    advice: str


CAUSES = {
    "ties": Cause(
        "Another tie rule",
        "Put the tie rule into the key that you give to max(), after the count.",
    ),
    "split": Cause(
        "Another split",
        "Print your first few chunks, and see where the spaces and punctuation have gone.",
    ),
    "across-words": Cause(
        "Merges across words",
        "Split the text into chunks first, and count pairs inside each chunk only.",
    ),
    "through-special": Cause(
        "Merges through a special token",
        "Cut the text at each special token before splitting it, and keep the pieces apart.",
    ),
    "counts-ignored": Cause(
        "Word counts ignored",
        "Each pair in a word should add that word's count, not 1.",
    ),
    "no-overlaps": Cause(
        "Overlaps not counted",
        "“aaa” holds a + a twice. Count every two neighbours; str.count skips overlaps.",
    ),
    "every-second": Cause(
        "Only every second pair counted",
        "Move along by one symbol when you count, not by two: “abc” holds a + b and b + c.",
    ),
    "stale": Cause(
        "Counts not refreshed after a merge",
        "Count again after each merge. A merge makes new pairs, and takes from its neighbours.",
    ),
    "str-replace": Cause(
        "Merging with str.replace",
        "Replacing “e s” in a string also joins “ne s” and “e st”. Compare whole tokens.",
    ),
    "first-only": Cause(
        "Only the first occurrence merged",
        "Go on to the end of the word after a merge: “abab” holds a + b twice.",
    ),
    "last-pair": Cause(
        "The last pair skipped",
        "A word of n symbols has n − 1 pairs. Check where your loop over it stops.",
    ),
    "last-symbol": Cause(
        "The last symbol dropped",
        "A loop over pairs stops one symbol early. Copy that symbol too, unless it was merged.",
    ),
    "once-a-word": Cause(
        "A pair counted once a word",
        "“abab” holds a + b twice. Do not put a word's pairs into a set before counting them.",
    ),
    "assigned": Cause(
        "Counts set with = instead of +=",
        "Add each word's count to the pair's. With =, only the last word that holds it counts.",
    ),
    "characters": Cause(
        "Characters for bytes",
        "Start from text.encode('utf-8'). A character such as é is two bytes.",
    ),
    "bytes": Cause("Bytes for characters", "Start from the characters, and do not encode them."),
    "marker": Cause(
        "No end-of-word marker", "Add the marker to the end of each word before counting."
    ),
    "marker-spelled": Cause(
        "The marker spelled as characters",
        "Add the marker after cutting the word up: list(word) + ['</w>'], not list(word + '</w>').",
    ),
    "marker-place": Cause(
        "The marker in another place",
        "Check whether the marker should be a symbol of its own, or part of the last symbol.",
    ),
    "marker-added": Cause("An end-of-word marker added", "This assignment uses no marker."),
    "lower-case": Cause("Text lower-cased", "Leave the text as it is: T and t are two symbols."),
    "line-ends": Cause(
        "Line ends changed on reading",
        "Python's open() turns CR LF into LF. Open the file with newline='' or as bytes.",
    ),
}


def _descending(token: bytes) -> tuple[int, ...]:
    return (*(-byte for byte in token), 1)


# Tie rules that no tool uses, but that one line of Python easily gives.
ACCIDENTAL_RULES = {
    "last-seen": TieRule(lambda pair, place, tokens: place, "", "comes last in the text", ""),
    "highest-ids": TieRule(lambda pair, place, tokens: pair, "", "has the highest ids", ""),
    "greatest-joined": TieRule(
        lambda pair, place, tokens: tokens[pair[0]] + tokens[pair[1]],
        "",
        "has the greatest bytes once its two tokens are joined",
        "",
    ),
    "smallest-joined": TieRule(
        lambda pair, place, tokens: _descending(tokens[pair[0]] + tokens[pair[1]]),
        "",
        "has the smallest bytes once its two tokens are joined",
        "",
    ),
}


def tie_rules() -> dict[str, TieRule]:
    """Return every rule that a list is held against, those of real tools first."""
    return TIE_RULES | ACCIDENTAL_RULES


@dataclass(frozen=True)
class Splitting:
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
        if not self.is_given:  # students use `re`, whose \w differs from that of `regex`
            return [self.prefix + word for word in re.findall(self.words, text)]
        try:
            seconds = limits.pattern_seconds(len(text))
            return [match[0] for match in regex.finditer(self.words, text, timeout=seconds)]
        except TimeoutError:
            raise BPEError(f"The pattern {quoted(self.words)} takes too long.") from None


def _found_by(pattern: str) -> Splitting:
    return Splitting(f"the words that {pattern} finds, with the rest dropped", words=pattern)


TABLE = Splitting("each word a chunk", is_local=False)  # for word counts, which need no split
WHITESPACE = Splitting("a split at whitespace", as_split("whitespace"))
UNSPLIT = Splitting(
    "no split, so merges cross words", as_split("none"), crosses_words=True, is_local=False
)
SPLITTINGS = (
    Splitting("GPT-2's split", as_split("gpt2")),
    WHITESPACE,
    Splitting("GPT-4's split (cl100k)", as_split("cl100k")),
    Splitting("GPT-4o's split (o200k)", as_split("o200k")),
    UNSPLIT,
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
    Splitting(
        "a split into lines, so merges cross words",
        pattern_split(r"\r|\n"),
        crosses_words=True,
        is_local=False,
    ),
)


@dataclass(frozen=True)
class Slip:
    """One way to commit a fault, which `trainers` carries out. The defaults are the right ways."""

    cause: str = ""  # a key of CAUSES
    does: str = ""  # completes "a trainer that …"
    reads: str = ""  # how it misreads the corpus
    counts: Literal["all", "no-overlaps", "every-second", "not-last", "distinct"] = "all"
    updates: Literal["right", "assigned", "never", "never-lowered", "frozen"] = "right"
    merges: Literal["all", "as-text", "first", "not-last", "loses-last", "all-lose-last"] = "all"
    new_ids: bool = False  # a token that is made a second time counts as another token

    @property
    def trains_rightly(self) -> bool:
        """Whether all is well once the corpus has been read."""
        return (self.counts, self.updates, self.merges) == ("all", "right", "all")


NO_SLIP = Slip()
SLIPS = (
    Slip("counts-ignored", "counts each distinct word once", "unweighted"),
    Slip("through-special", "reads special tokens as ordinary text", "special-as-text"),
    Slip("through-special", "deletes special tokens and closes the gap", "special-deleted"),
    Slip("marker-spelled", "cuts the marker into characters with the word", "marker-spelled"),
    Slip("lower-case", "lower-cases the text first", "lower-case"),
    Slip("line-ends", "reads each CR LF as LF", "line-ends"),
    Slip("every-second", "steps two symbols at a time", counts="every-second"),
    Slip("stale", "counts once, and then goes down that first list", updates="never"),
    Slip("stale", "adds new pairs but never lowers old counts", updates="never-lowered"),
    Slip("stale", "finds the same counts after every merge", updates="frozen"),
    Slip("str-replace", "merges by replacing text in a string", merges="as-text"),
    Slip("last-pair", "does not count the last pair of a chunk", counts="not-last"),
    Slip("last-pair", "does not merge the last pair of a chunk", merges="not-last"),
    Slip(
        "last-pair",
        "neither counts nor merges the last pair of a chunk",
        counts="not-last",
        merges="not-last",
    ),
    Slip("last-symbol", "loses every chunk's last symbol at each merge", merges="all-lose-last"),
    Slip("last-symbol", "loses the last symbol of a chunk that it merges in", merges="loses-last"),
    Slip("last-symbol", "leaves off the last symbol of each chunk", "shortened"),
    Slip("no-overlaps", "counts a + a only once in “aaa”", counts="no-overlaps"),
    Slip("first-only", "merges a pair only once in each chunk", merges="first"),
    Slip("first-only", "merges a pair only once in each chunk", merges="first", new_ids=True),
    Slip("once-a-word", "counts a pair at most once in a chunk", counts="distinct"),
    Slip("assigned", "gives a pair the count of the last chunk that holds it", updates="assigned"),
    Slip("assigned", "gives every pair the count 1", "unweighted", updates="assigned"),
    Slip("across-words", "drops the spaces and runs the words together", "joined"),
    Slip("across-words", "writes the words out as one text, with spaces", "spaced"),
)


class Trial(NamedTuple):
    """One trainer to try: its settings, and at most one fault."""

    splitting: Splitting
    alphabet: Literal["bytes", "characters"]
    marker: str | None = None
    attach: bool = False
    slip: Slip = NO_SLIP


def choices(assignment: Assignment, marker: str | None = None) -> list[Trial]:
    """List the right ways to fill in what an assignment leaves open, the most usual first.

    `marker` is the end-of-word marker that the student's list shows, if it shows one.
    """
    return [trial for trial in trials(assignment, marker) if not departures(assignment, trial)]


def trials(assignment: Assignment, seen_marker: str | None, faulty: bool = False) -> list[Trial]:
    """List the trainers that could give a list with this marker, the most usual first."""
    corpus, marker = assignment.corpus, seen_marker or assignment.end_of_word
    words = [corpus] if isinstance(corpus, str) else [word for word, _ in corpus]
    alphabets: list[Literal["bytes", "characters"]] = ["bytes", "characters"]
    if all(map(str.isascii, words)) and assignment.vocab_size is None:
        alphabets = [assignment.alphabet or "bytes"]  # the two then differ in their ids alone
    splittings = _splittings(assignment)
    if marker:
        splittings.sort(key=lambda splitting: splitting != WHITESPACE)
    slips = [NO_SLIP, *SLIPS] if faulty else [NO_SLIP]
    if marker and len(marker) == 1 and not faulty and any(marker in word for word in words):
        slips.append(_AS_A_LETTER)
    found = (
        Trial(each, unit, slip=slip) for each, unit, slip in product(splittings, alphabets, slips)
    )
    return [marked for trial in found for marked in _with_markers(trial, assignment, seen_marker)]


# A program that writes `word + "_"` cannot tell its marker from an underscore in the text.
_AS_A_LETTER = Slip(reads="marker-spelled")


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


def _with_markers(trial: Trial, assignment: Assignment, seen: str | None) -> Iterator[Trial]:
    """Yield a trial with each use of an end-of-word marker that the list allows."""
    marker, slip = seen or assignment.end_of_word, trial.slip
    on_words = trial.splitting in (WHITESPACE, TABLE)
    if slip.reads == "marker-spelled":
        yield trial._replace(marker=marker or "</w>")
    elif on_words or slip.reads not in ("joined", "spaced"):
        if marker:
            yield trial._replace(marker=marker)
        if not seen or assignment.end_of_word == "":
            yield trial
        # An attached marker changes the counts even if no merge has reached it yet.
        if marker or (on_words and slip == NO_SLIP):
            yield trial._replace(marker=marker or "</w>", attach=True)


def departures(assignment: Assignment, trial: Trial) -> tuple[str, ...]:
    """Name the causes by which a trial differs from what was asked."""
    asked, splitting, causes = assignment.split, trial.splitting, []
    if asked and splitting != TABLE and trial.slip.reads != "joined":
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
