"""The kinds of exercise. Each is one class, which sets its question, solves it and marks it.

To add a kind, write a subclass of `TypedExercise` and put it in `KINDS`. The app, the site and the
worksheet take it from there.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Literal, Self

from bpe import reference
from bpe.display.labels import from_label, label, pair_label
from bpe.display.sentences import counted
from bpe.engine.record import Pair
from bpe.errors import BPEError, quoted
from bpe.formats.files import unescape
from bpe.formats.typed_lists import read_ids
from bpe.teaching.dice import Dice
from bpe.teaching.exercises.exercises import (
    FAMILIES,
    MERGES,
    Exercise,
    Level,
    OwnCorpus,
    Solution,
    TypedExercise,
    draw_corpus,
)
from bpe.teaching.exhibits import Say, verdict


@dataclass(frozen=True)
class CountPair(TypedExercise):
    """Count one pair in the corpus, as it is after any merges."""

    pair: Pair = (0, 0)

    kind = "count"
    title = "Count a pair"
    placeholder = "A whole number"

    @classmethod
    def drawn(cls, dice: Dice, level: Level, family: list[str]) -> Self | None:
        """Choose a pair that is in several words; on the hard level, one that overlaps itself."""
        task = cls(*draw_corpus(dice, level, family, merges=1 if level == "medium" else 0))
        rows = [ids for ids, _ in task.rows(task.merges)]
        if level == "hard":
            good = {
                (a, b) for ids in rows for (a, b), (_, c) in pairwise(pairwise(ids)) if a == b == c
            }
        else:
            in_words = Counter(pair for ids in rows for pair in set(pairwise(ids)))
            good = {pair for pair, words in in_words.items() if words > 1}
        return replace(task, pair=dice.pick(sorted(good))) if good else None

    @classmethod
    def on(cls, corpus: OwnCorpus) -> Self:
        """Choose a frequent pair, but not the first merge, which would be asked for twice."""
        counts = corpus.run.trace.log.pair_counts(0)
        ranked = sorted(counts, key=counts.__getitem__, reverse=True)
        pair = corpus.dice.pick(ranked[1:4] or ranked)
        return cls(corpus.source, replace(corpus.settings, merges=0), pair, own=True)

    @property
    def question(self) -> str:
        return f"How many times does the pair {self.named(self.pair)} occur in this corpus?"

    @property
    def shown_step(self) -> int:
        return self.merges

    @property
    def note(self) -> str:
        if self.own and isinstance(self.source, str):
            return (
                "Each box is one byte. ␣ is a space, and no pair crosses from a group to the next."
            )
        return self.conventions(self.source)

    def solve(self) -> Solution:
        total = self.run.trace.log.pair_counts(self.merges)[self.pair]
        return Solution(str(total), [self.occurrences(self.merges, self.pair)])

    def fault(self, answer: str) -> str | None:
        given, step, pair = _number(answer), self.merges, self.pair
        if given is None or given.denominator != 1:
            raise BPEError(f"{quoted(answer)} is not a whole number. Type digits, such as 12.")
        counts, shares = self.run.trace.log.pair_counts(step), self.shares(step, pair)
        if given == counts[pair]:
            return None
        token, merged = self.tokenizer.token, 0
        for ids, times in self.rows(step):
            shorter = reference.merge(tuple(map(token, ids)), (token(pair[0]), token(pair[1])))
            merged += times * (len(ids) - len(shorter))
        missed = [word for word, times, weight in shares if counts[pair] - times * weight == given]
        if given == merged:
            slip = f"{given} is how many could be merged. Overlapping pairs all count."
        elif given == sum(times for _, times, _ in shares):
            slip = "You counted each word once. A word counts as often as it occurs."
        elif given and missed:
            slip = f"{given} is what you get without {missed[0]}."
        elif given == counts.get(pair[::-1]):
            slip = f"{given} is the count of {self.named(pair[::-1])}. Order matters."
        else:
            slip = f"{given} is too {'few' if given < counts[pair] else 'many'}."
        return f"{slip} Add up {self.terms(step, pair)}."


@dataclass(frozen=True)
class ChooseMerges(Exercise):
    """Make the first merges, choosing one pair after another."""

    kind = "merge"
    title = "Choose the merges"

    @classmethod
    def drawn(cls, dice: Dice, level: Level, family: list[str]) -> Self | None:
        """Accept a corpus by its ties: on easy none at first, else some, and never four pairs."""
        task = cls(*draw_corpus(dice, level, family, MERGES[level]))
        tied = [step.tied for step in task.run.trace.steps]
        suits = tied[0] == 1 if level == "easy" else max(tied) > 1
        return task if suits and max(tied) <= 3 else None

    @property
    def question(self) -> str:
        return f"Make the first {self.merges} merges. Each takes the most frequent pair."

    @property
    def on_paper(self) -> str:
        return f"{self.question} In a tie, take the pair that comes first in the corpus."

    @property
    def blanks(self) -> list[str]:
        return [f"Merge {number}, and its count" for number in range(1, self.merges + 1)]

    def solve(self) -> Solution:
        trace, working = self.run.trace, []
        pairs = [(step.left_id, step.right_id) for step in trace.steps]
        for step, pair in enumerate(pairs):
            ties = " or ".join(self._ties(step, pair))
            also = f" It ties with {ties}." if ties else ""
            working.append(self.occurrences(step, pair) + also)
        if any(step.tied > 1 for step in trace.steps[:-1]):
            working.append("After another choice in a tie, later merges may differ.")
        return Solution(", ".join(map(self.named, pairs)), working)

    def mark(self, chosen: Sequence[Pair], pair: Pair) -> Say:
        """Mark the next merge, after the student's own. Any pair with the top count is right."""
        task, step = self.after(chosen), len(chosen)
        counts = task.run.trace.log.pair_counts(step)
        top, yours = max(counts.values()), task.occurrences(step, pair)
        if counts.get(pair, 0) < top:
            unweighted = Counter(found for ids, _ in task.rows(step) for found in pairwise(ids))
            forgot = unweighted[pair] == max(unweighted.values()) and unweighted != counts
            hint = " Each word counts as often as it occurs." if forgot else ""
            return verdict(False, f"{yours} Another pair occurs {counted(top, 'time')}.{hint}")
        ties = " and ".join(task._ties(step, pair))
        tie = f" It ties with {ties}, so we go on from your choice." if ties else ""
        return verdict(True, yours + tie)

    def _ties(self, step: int, pair: Pair) -> list[str]:
        counts = self.run.trace.log.pair_counts(step)
        return [self.named(p) for p, count in counts.items() if count == counts[pair] and p != pair]


@dataclass(frozen=True)
class _WordExercise(TypedExercise):
    """An exercise on a word that is not in the corpus."""

    word: str = ""

    shown_step = None

    @classmethod
    def drawn(cls, dice: Dice, level: Level, family: list[str]) -> Self | None:
        """Choose a word that at least two merges apply to, and that stays more than one token."""
        task = cls(*draw_corpus(dice, level, family, MERGES[level]))
        found = [task.tokenizer.explain(word) for word in task._candidates(family)]
        good = [
            one.text
            for one in found
            if len(one.events) >= 2 and len(one.ids) > 1 and task.can_spell(one.text)
        ]
        return replace(task, word=dice.pick(good)) if good else None

    @classmethod
    def on(cls, corpus: OwnCorpus) -> Self:
        return cls(corpus.source, corpus.settings, corpus.new_words[cls.kind], own=True)

    def _candidates(self, family: list[str]) -> list[str]:
        seen = {chunk.strip() for chunk in self.run.trace.log.record.chunks}
        space = " " if isinstance(self.source, str) else ""
        return [space + word for word in family if word not in seen]

    @property
    def ids(self) -> list[int]:
        """The ids of the word."""
        return self.tokenizer.encode(self.word)

    @property
    def note(self) -> str:
        return "" if self.own else self.conventions(self.word)


@dataclass(frozen=True)
class EncodeWord(_WordExercise):
    """Apply the merges to a new word."""

    kind = "encode"
    title = "Encode a new word"
    gives = "merges"

    @property
    def question(self) -> str:
        merges, word = ("your merges from exercise 2", "") if self.own else ("these merges", "new ")
        return f"Which tokens do {merges} give for the {word}word {label(self.word)}?"

    @property
    def placeholder(self) -> str:
        if self.word.startswith(" "):
            return "Tokens, with _ for the space: _a bc d"
        return "Tokens with spaces between: a bc d"

    def solve(self) -> Solution:
        (_, start), *stages = self._stages()
        steps = [f"Merge {rank + 1} gives {self.spelled(ids)}." for rank, ids in stages]
        return Solution(self.spelled(self.ids), [f"Start from {self.spelled(start)}.", *steps])

    def fault(self, answer: str) -> str | None:
        token, given = self.tokenizer.token, self._tokens(answer)
        right = list(map(token, self.ids))
        if given == right:
            return None
        whole, typed = b"".join(right), b"".join(given)
        if typed != whole:
            hint = " Type _ for the space." if whole.startswith(b" ") else ""
            spelling = label(typed) or "nothing"
            return f"Your tokens spell {spelling}, and should spell {label(whole)}.{hint}"
        if unknown := [part for part in given if part not in self.tokenizer.ordinary_ids]:
            return f"{label(unknown[0])} is not a token: none of the {self.merges} merges makes it."
        # The same letters, cut differently. So some merge closes a gap that the student left open.
        cuts = set(accumulate(map(len, given)))
        for (_, before), (rank, after) in pairwise(self._stages()):
            if not cuts <= set(accumulate(len(token(id)) for id in after)):
                step = self.run.trace.steps[rank]
                return (
                    f"Apply the merges in their order. At {self.spelled(before)}, the first "
                    f"that applies is merge {rank + 1}, {pair_label(step.left, step.right)}."
                )
        return f"No merge joins any more of {self.spelled(self.ids)}."

    def _stages(self) -> list[tuple[int, list[int]]]:
        """List the word's tokens at the start and after each merge, with that merge's rank."""
        found = self.tokenizer.explain(self.word)
        ranks = [-1, *(event.rank or 0 for event in found.events)]
        return [(rank, found.record.ids(self.word, k)) for k, rank in enumerate(ranks)]

    def _tokens(self, answer: str) -> list[bytes]:
        """Read an answer as tokens, whether it spells them out or gives their ids."""
        if not re.search(r"[^\W\d]", _result(answer)):
            ids = self.tokenizer.checked_ids(read_ids(_result(answer)))
            return list(map(self.tokenizer.token, ids))
        typed = _spelling(answer)
        if self.word.startswith(" ") and re.match(r" [^\W_]", answer) and b"_" not in typed:
            typed = b"_" + typed
        sign = (self.settings.end_of_word or " ").encode()
        return [token.replace(b"_", sign) for token in re.findall(rb"[^\s,;|+/\-\[\]()]+", typed)]


@dataclass(frozen=True)
class DecodeIds(_WordExercise):
    """Follow ids back through the merges to a text."""

    kind = "decode"
    title = "Decode ids"
    placeholder = "The text"
    gives = "ids"

    def _candidates(self, family: list[str]) -> list[str]:
        if isinstance(self.source, str):  # the first of a family has an accent
            return [f"{family[0]} {word}" for word in family[2:]]
        return super()._candidates(family)

    @property
    def question(self) -> str:
        return f"Which text do the ids {', '.join(map(str, self.ids))} stand for?"

    @property
    def symbols(self) -> list[int]:
        return sorted({*super().symbols, *self.tokenizer.alphabet.symbols(self.word)})

    @property
    def note(self) -> str:
        first = self.run.trace.steps[0].id
        made = f"Your merges from exercise 2 make the ids {first}, {first + 1} and so on."
        return made if self.own else super().note

    def solve(self) -> Solution:
        parts = ", ".join(f"{id} is {self.spelled([id])}" for id in self.ids)
        return Solution(self.word, [f"{parts}."])

    def fault(self, answer: str) -> str | None:
        given, right = b" ".join(_spelling(answer).replace(b"_", b" ").split()), self.word.encode()
        if given == right:
            return None
        if re.sub(rb"[\s,+|\[\]]", b"", given) == right.replace(b" ", b""):
            return "The letters are right. Put nothing between tokens: only ␣ is a space."
        done = 0
        for id in self.ids:
            part = self.tokenizer.decode_bytes([id])
            if not (given + b" ").startswith(part, done):
                parents = self.tokenizer.model.parents(id)
                made = f"{parents[0]} + {parents[1]}, which is " if parents else ""
                after = (
                    f"You are right as far as {label(given[:done])}. Then " if done else "First, "
                )
                return f"{after}{id} is {made}{self.spelled([id])}."
            done += len(part)
        return f"The {len(self.ids)} ids end after {label(self.word)}, and your text goes on."


@dataclass(frozen=True)
class WorkOutRatio(TypedExercise):
    """Divide the corpus's bytes by its tokens."""

    after_merges: bool = False  # the corpus is shown already merged

    kind = "ratio"
    title = "Work out the ratio"
    placeholder = "A number such as 1.25"
    gives = "merges"

    @classmethod
    def drawn(cls, dice: Dice, level: Level, family: list[str]) -> Self:
        """Use a running text above the easy level, since a marker has no bytes."""
        corpus = draw_corpus(dice, level, family, MERGES[level], as_text=level != "easy")
        return cls(*corpus, after_merges=level == "easy")

    @property
    def question(self) -> str:
        after = f"this corpus after these {self.merges} merges"
        if self.own:
            after = "the corpus after your merges from exercise 2"
        return (
            f"What is the compression ratio of {after}? "
            "Divide its UTF-8 bytes by its tokens, to two decimal places."
        )

    @property
    def shown_step(self) -> int | None:
        return None if self.own else self.merges if self.after_merges else 0

    @property
    def note(self) -> str:
        if not self.own or isinstance(self.source, str):
            return super().note
        marker = self.settings.end_of_word
        ends = f" {marker} adds no bytes." if marker else ""
        return f"Count each word as often as it occurs, with no spaces between.{ends}"

    def solve(self) -> Solution:
        trace = self.run.trace
        size, start, tokens = trace.corpus_bytes, *map(trace.log.corpus_tokens, (0, self.merges))
        saved = " − ".join(str(step.replaced) for step in trace.steps)
        symbols = f", and starts as {start} symbols" if start != size else ""
        # Python would round 2.125 to the even 2.12, but at school a half goes up.
        ratio = f"{math.floor(100 * Fraction(size, tokens) + Fraction(1, 2)) / 100:.2f}"
        working = [
            f"The corpus has {size} bytes{symbols}.",
            f"The merges leave {start} − {saved} = {tokens} tokens.",
            f"{size} ÷ {tokens} = {ratio}.",
        ]
        return Solution(ratio, working)

    def fault(self, answer: str) -> str | None:
        given = _number(answer)
        if given is None:
            raise BPEError(f"{quoted(answer)} is not a number. Type one such as 1.25, or 30/24.")

        def is_given(above: int, below: int, within: str = "0.005") -> bool:
            return abs(given - Fraction(above, below)) <= Fraction(within)  # a half goes either way

        trace, rows, source = self.run.trace, self.rows(self.merges), self.source
        size, tokens = trace.corpus_bytes, trace.log.corpus_tokens(self.merges)
        if is_given(size, tokens):
            return None
        slips = {(tokens, size): "That is tokens ÷ bytes: turn it over. "}
        if isinstance(source, str):
            slips[len(source), tokens] = f"That uses the {len(source)} characters. "
            slips[size - source.count(" "), tokens] = "Each space is a byte too. "
        else:
            once = sum(len(word) for word, _ in source), sum(len(ids) for ids, _ in rows)
            slips[once] = "That counts each word once, and not as often as it occurs. "
        close = "Close: round to two decimal places. " if is_given(size, tokens, "0.05") else ""
        slip = next((said for ratio, said in slips.items() if is_given(*ratio)), close)
        terms = " + ".join(f"{len(ids)} × {n}" if n > 1 else str(len(ids)) for ids, n in rows)
        return f"{slip}The corpus has {size} bytes. Word by word, its tokens are {terms}."


KINDS: dict[str, type[Exercise]] = {
    one.kind: one for one in (CountPair, ChooseMerges, EncodeWord, DecodeIds, WorkOutRatio)
}
if TYPE_CHECKING:
    ExerciseKind = str
else:
    ExerciseKind = Literal[tuple(KINDS)]  # so that a link can hold no other


@lru_cache(maxsize=256)
def exercise(seed: int, level: Level, kind: str) -> Exercise:
    """Make the exercise of a set, level and kind, by drawing until one suits."""
    dice = Dice(f"{seed} {level} {kind}")
    while not (made := KINDS[kind].drawn(dice, level, dice.pick(FAMILIES[level]).split())):
        pass
    return made


# Answers as students type them.

_DECIMAL = r"(?:[0-9]{1,9}(?:[.,][0-9]{1,20})?|\.[0-9]{1,20})"
_ARITHMETIC = re.compile(rf"[^\d-]*?({_DECIMAL}(?:\s*[+×x*/÷:]\s*{_DECIMAL})*)\D*(?:\(.*\)\D*)?")
_HEDGED = re.compile(r"(?i)\b(?:not?|or|than|least|most|above|below|between)\b|n['’]t|[<>≤≥≠±]")
_IN_QUOTES = re.compile(r"""(\bb)?['"‘“]([^'"‘’“”]*)['"’”]""")


def _result(answer: str) -> str:
    """Leave out the working in front of an answer, as in "42/26 ≈ 1.62"."""
    return re.split(r"=>|->|[=≈≃≅~→]", answer)[-1]


def _number(answer: str) -> Fraction | None:
    """Read a number or a short calculation, with any words round it that leave it as it is.

    >>> print(_number("2 × 5 + 3 times"), _number("42/26 ≈ 1,62"), _number("12 or 13"))
    13 81/50 None
    """
    found = _ARITHMETIC.fullmatch(_result(answer))
    if not found or _HEDGED.search(found[0]):
        return None
    total = Fraction(0)
    for term in found[1].replace(",", ".").split("+"):
        product = Fraction(1)
        for divides, number in re.findall(rf"([/÷:]?)\s*({_DECIMAL})", term):
            if divides and not Fraction(number):
                return None
            product *= 1 / Fraction(number) if divides else Fraction(number)
        total += product
    return total


def _spelling(answer: str) -> bytes:
    r"""Read typed text in lower case and without quotes, with _ for each sign of a space or an end.

    >>> _spelling("[b' s', 'ee', 'n']"), _spelling("▁S ee n"), _spelling("test</w>.")
    (b'[_s, ee, n]', b'_s ee n', b'test_')
    """

    def unquoted(string: re.Match[str]) -> str:
        text = unescape(string[2], of_bytes=bool(string[1]))
        return label(re.sub(rb"^ ", b"_", text), longest=None).replace("␣", " ")

    typed = _IN_QUOTES.sub(unquoted, _result(answer).strip().removesuffix("."))
    typed = re.sub(r"(?i)<[/\\]?w>|<eow>|<space>|[▁␣␠ġ]", "_", typed.replace("·", " "))
    text = from_label(typed).decode(errors="surrogateescape").lower()
    return unicodedata.normalize("NFC", text).encode(errors="surrogateescape")
