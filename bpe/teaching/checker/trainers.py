"""Following a student's merges with one trainer, right or faulty, to see how far the two agree.

The trainer does not choose. At each step it asks whether the student's pair has the top count, and
which tie rules would have picked it. So one run tests every rule, and a bad guess ends early.
"""

import copy
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import islice
from operator import add
from typing import Any

from bpe import limits
from bpe.display.run import Corpus
from bpe.engine.models.alphabet import Alphabet, new_alphabet
from bpe.engine.pipeline.specials import special_names
from bpe.engine.pipeline.splits import as_split
from bpe.engine.record import Pair
from bpe.engine.training import corpus, trainer
from bpe.engine.training.ranking import TIE_RULES, Ranking, TieRule
from bpe.engine.training.settings import Settings
from bpe.errors import BPEError, valid_text
from bpe.teaching.checker.assignment import BETWEEN_TEXTS, Assignment
from bpe.teaching.checker.readings import Reader, Reading
from bpe.teaching.checker.spellings import Spelled
from bpe.teaching.checker.trials import Slip, Splitting, Trial, choices, tie_rules

_LOOKS_SPECIAL = re.compile(r"<\|\w{1,40}\|>")
_UNLIMITED = replace(limits.LIBRARY, distinct_chunks=2 * limits.CHECKED_CORPUS)
_KEPT = 8 * limits.MB  # of text, in all the versions of the corpus that are kept for the next list
_STARTING = 3_000  # the work of starting a trainer, however small the corpus
_REMEMBERED = 20_000  # runs, for the sake of later lists that begin in the same way


class RightTrainer:
    """The engine's own trainer, told what to merge."""

    work = 0  # it visits only the places that a merge changes, which costs less than starting it

    def __init__(self, chunks: Mapping[str, int], alphabet: Alphabet) -> None:
        self._rule = TIE_RULES["first-seen"]
        self._text = trainer.Text.of(chunks, alphabet, self._rule.key)
        self._steps = 0
        self.tokens, self.counts = self._text.tokens, self._text.counts

    def best(self, rule: TieRule) -> list[Pair]:
        """List the pairs that share the top count, the winner under this rule first."""
        if rule is not self._rule:
            self._rule, self._text.ranking = rule, Ranking(self.counts, self.keyed(rule))
        return self._text.ranking.best()

    def keyed(self, rule: TieRule) -> Callable[[Pair], Any]:
        """Make the function that gives a pair's tie key."""
        return self._text.keyed(rule.key)

    def merge(self, pair: Pair) -> None:
        """Merge a pair."""
        self._steps += 1
        self._text.merge(pair, self._steps)


def _all_pairs(chunk: str) -> Iterable[str]:
    return map(add, chunk, chunk[1:])


def _no_overlaps(chunk: str) -> Iterator[str]:
    previous = ""
    for pair in _all_pairs(chunk):
        previous = "" if pair == previous else pair
        if previous:
            yield pair


_PAIRS_IN: dict[str, Callable[[str], Iterable[str]]] = {
    "all": _all_pairs,
    "no-overlaps": _no_overlaps,
    "every-second": lambda chunk: map(add, chunk[::2], chunk[1::2]),
    "not-last": lambda chunk: _all_pairs(chunk[:-1]),
    "distinct": lambda chunk: dict.fromkeys(_all_pairs(chunk)),
}


class FaultyTrainer:
    """A trainer that counts or merges wrongly, in one of the ways that students do.

    Each token is one character here, so that a chunk is a string and a pair is two characters.
    """

    def __init__(self, chunks: list[str], weights: list[int], tokens: list[bytes], slip: Slip):
        self.chunks, self.weights, self.tokens, self.slip = chunks, weights, tokens, slip
        self.names = {token: chr(id) for id, token in enumerate(tokens)}
        self.counts: dict[Pair, int] = {}
        self.work = 0  # symbols that were counted again
        self._add(self._tally(enumerate(chunks)))

    def copy(self) -> "FaultyTrainer":
        """Return a trainer that can merge without changing this one."""
        twin = copy.copy(self)
        twin.chunks, twin.tokens = self.chunks.copy(), self.tokens.copy()
        twin.names, twin.counts, twin.work = self.names.copy(), self.counts.copy(), 0
        return twin

    def best(self, rule: TieRule) -> list[Pair]:
        """List the pairs that share the top count, the winner under this rule first."""
        top = max(self.counts.values(), default=0)
        tied = [pair for pair, count in self.counts.items() if count == top]
        self.work += len(self.counts) // 8 + len(tied)
        return sorted(tied, key=self.keyed(rule), reverse=True) if tied[1:] else tied

    def keyed(self, rule: TieRule) -> Callable[[Pair], Any]:
        """Make the function that gives a pair's tie key."""
        key = rule.key
        if self.slip.updates in ("never", "never-lowered", "frozen"):
            arrival = {pair: place for place, pair in enumerate(self.counts)}
            return lambda pair: key(pair, arrival[pair], self.tokens)
        if not rule.uses_place:  # finding the place is slow
            return lambda pair: key(pair, 0, self.tokens)
        return lambda pair: key(pair, self._place(chr(pair[0]) + chr(pair[1])), self.tokens)

    def _place(self, pair: str) -> int:
        """Return a number that orders the pairs as this trainer meets them when it counts."""
        for index, chunk in enumerate(self.chunks):
            if pair in chunk and pair in (counted := list(_PAIRS_IN[self.slip.counts](chunk))):
                self.work += index // 6 + len(chunk) // 4
                return index << 32 | counted.index(pair)
        raise AssertionError("a counted pair is in some chunk")

    def merge(self, pair: Pair) -> None:
        """Merge a pair and bring the counts up to date, as well as this trainer's fault allows."""
        updates = self.slip.updates
        if updates == "frozen":
            return
        new = self._name(self.tokens[pair[0]] + self.tokens[pair[1]], self.slip.new_ids)
        changed = {} if updates == "never" else dict(self._merged(pair, new))
        self.work += len(self.chunks) // 8
        before = self._tally((index, self.chunks[index]) for index in changed)
        for index, chunk in changed.items():
            self.chunks[index] = chunk
        if updates == "assigned":
            self.counts = {}
            self._add(self._tally(enumerate(self.chunks)))
        elif updates == "right":
            after = self._tally(changed.items())
            self._add({p: after.get(p, 0) - before.get(p, 0) for p in after | before})
        else:
            del self.counts[pair]
            self._add({p: n for p, n in self._tally(changed.items()).items() if new in p})

    def _name(self, token: bytes, anew: bool = False) -> str:
        if anew or token not in self.names:
            self.names[token] = chr(len(self.tokens))
            self.tokens.append(token)
        return self.names[token]

    def _merged(self, ids: Pair, new: str) -> Iterator[tuple[int, str]]:
        """Yield the index and the new content of each chunk that this trainer's merge changes."""
        way, pair = self.slip.merges, chr(ids[0]) + chr(ids[1])
        if way == "as-text":
            yield from self._merged_as_text(self.tokens[ids[0]], self.tokens[ids[1]])
            return
        sought = "" if way == "all-lose-last" else pair
        for index, chunk in [found for found in enumerate(self.chunks) if sought in found[1]]:
            if way == "not-last":
                yield index, chunk[:-1].replace(pair, new) + chunk[-1:]
            elif chunk:
                merged = chunk.replace(pair, new, 1 if way == "first" else -1)
                loses_last = way not in ("all", "first") and merged[-1] == chunk[-1]
                yield index, merged[:-1] if loses_last else merged

    def _merged_as_text(self, left: bytes, right: bytes) -> Iterator[tuple[int, str]]:
        """Replace "e s" by "es" in each chunk's text, which also joins "ne s" and "e st"."""
        ends = "".join(name for token, name in self.names.items() if token.endswith(left))
        starts = "".join(name for token, name in self.names.items() if token.startswith(right))
        is_hit = re.compile(f"[{re.escape(ends)}][{re.escape(starts)}]").search
        gap = b"\xff"  # which no UTF-8 text holds
        self.work += len(self.chunks) // 2
        for index, chunk in [found for found in enumerate(self.chunks) if is_hit(found[1])]:
            text = gap.join([self.tokens[ord(name)] for name in chunk])
            yield (
                index,
                "".join(map(self._name, text.replace(left + gap + right, left + right).split(gap))),
            )

    def _tally(self, chunks: Iterable[tuple[int, str]]) -> dict[str, int]:
        """Count the pairs in some chunks, which are given with their indexes."""
        counts: defaultdict[str, int] = defaultdict(int)
        pairs_in, assigns = _PAIRS_IN[self.slip.counts], self.slip.updates == "assigned"
        for index, chunk in chunks:
            weight = self.weights[index]
            if assigns:
                counts.update(dict.fromkeys(pairs_in(chunk), weight))
            elif len(chunk) < 100:
                for pair in pairs_in(chunk):
                    counts[pair] += weight
            else:  # Counter is much faster on a long chunk, and much slower on a short one
                for pair, times in Counter(iter(pairs_in(chunk))).items():
                    counts[pair] += times * weight
            self.work += min(len(chunk), 100) + len(chunk) // 2
        return counts

    def _add(self, changes: Mapping[str, int]) -> None:
        for letters, change in changes.items():
            pair = ord(letters[0]), ord(letters[1])
            self.counts[pair] = self.counts.get(pair, 0) + change
            if not self.counts[pair]:
                del self.counts[pair]


@dataclass(frozen=True)
class Agreement:
    """How far a trainer goes along with a list."""

    pairs: tuple[Spelled, ...]  # the list's first merges, for as long as each has the top count
    counts: tuple[int, ...]  # the top count before each of them, and after the last
    by_rule: Mapping[str, int]  # how many of them each tie rule would have chosen
    instead: Mapping[str, Spelled]  # what that rule chooses next, if any pair is left
    ties: int  # how many of them were ties
    is_whole: bool  # the list ends there
    positions: tuple[int, ...]  # where in the reading each of them stands, and where it stopped
    next_pair: Spelled | None  # what the list has there, if that can be told
    next_count: int  # how often that pair occurs
    had_choice: bool  # at some step, two tied pairs would be written alike
    work: int


class Bench:
    """An assignment's corpus, as each trainer would read it.

    It keeps what it works out, so that a class's later submissions are quick.
    """

    def __init__(self, assignment: Assignment) -> None:
        settings = assignment._asdict()
        del settings["corpus"], settings["other_pattern"], settings["split"]
        Settings(**{name: value for name, value in settings.items() if value not in (None, "")})
        given = assignment.corpus
        self.assignment = assignment
        self.table = None if isinstance(given, str) else dict(given)
        self.text = valid_text(given if isinstance(given, str) else " ".join(dict(given)))
        if not self.text.replace(BETWEEN_TEXTS, "").strip():
            raise BPEError("There is no corpus. Give the text that the merges were learned from.")
        if len(self.text.encode()) > limits.CHECKED_CORPUS:
            raise BPEError(
                f"This corpus is over {limits.megabytes(limits.CHECKED_CORPUS)}, the limit for a "
                "check. Set a part of it: a fault shows on a small corpus too."
            )
        found = [] if assignment.specials == () else _LOOKS_SPECIAL.findall(self.text)
        self.specials = special_names([*(assignment.specials or ()), *found])
        self._separators = self.specials + (BETWEEN_TEXTS,) * (BETWEEN_TEXTS in self.text)
        kept = max(24, _KEPT // (len(self.text) + 2_000))
        self.chunks, self._spelled = lru_cache(kept)(self._cut), lru_cache(kept)(self._spell)
        self._texts, self._start = lru_cache(4)(self._read), lru_cache(4 * kept)(self._count)
        # For each trainer, its results by the merges that decided them, and those by their number.
        self._known: dict[Trial, dict[int, dict[object, list[Agreement]]]] = defaultdict(dict)
        self._remembered = 0
        usual = choices(assignment)[0]
        self.chunks(usual.splitting, "")  # a pattern that is too slow fails here, once
        self.given: tuple[Spelled, ...] = ()
        if assignment.picks:
            self.given = tuple(self.merges(usual, "first-seen", len(assignment.picks)))

    @cached_property
    def reader(self) -> Reader:
        """Reads submissions against this corpus."""
        return Reader(self.text, self.assignment.end_of_word, self.specials)

    @cached_property
    def idle_misreadings(self) -> set[str]:
        """The ways to misread a corpus that can change nothing in this one."""
        has_special = any(name in self.text for name in self.specials)
        applies = {
            "joined": bool(self._running_text),
            "spaced": bool(self._running_text) and self.table is not None,
            "special-as-text": has_special,
            "special-deleted": has_special,
            "lower-case": self.text != self.text.lower(),
            "line-ends": "\r\n" in self.text,
        }
        return {name for name, does in applies.items() if not does}

    def for_engine(
        self, trial: Trial, ties: str | None, merges: int | None
    ) -> tuple[Corpus, Settings]:
        """Return the corpus and the settings with which `bpe.train` does as a right trial does."""
        source, split, marker = self.assignment.corpus, trial.splitting.split, trial.marker
        if trial.slip.reads or (split is None and self.table is None):
            chunks, alphabet = self._chunks_for(trial)  # the engine has no such split, or marker
            source, marker = tuple(chunks.items()), alphabet.marker
        return source, Settings(
            merges=merges,
            split=split or as_split("whitespace"),
            alphabet=trial.alphabet,
            end_of_word=marker,
            attach_end=trial.attach,
            ties=ties or "first-seen",
            min_count=self.assignment.min_count,
            specials=self._separators,
            picks=self.assignment.picks,
        )

    def merges(self, trial: Trial, ties: str, most: int | None) -> list[Spelled]:
        """Train with the engine, and return its merges."""
        source, settings = self.for_engine(trial, ties, most)
        given = source if isinstance(source, str) else dict(source)
        trace = trainer.train(corpus.count(given, settings.pretokenizer, _UNLIMITED), settings)
        return [(step.left, step.right) for step in trace.steps]

    def alphabet_size(self, trial: Trial) -> int:
        """Count the symbols that a trial starts from."""
        return len(self._chunks_for(trial)[1].tokens())

    def size(self, trial: Trial) -> int:
        """Count the characters of a trial's distinct chunks, as a measure of the work to start."""
        return len(self.chunks(trial.splitting, trial.slip.reads)[1])

    def could_make(self, trial: Trial, pairs: Iterable[Spelled]) -> bool:
        """Tell quickly whether each merge's token lies within some chunk, as it has to."""
        if trial.slip.reads in ("marker-spelled", "joined") and trial.marker:
            return True
        tokens = [
            (left + right).removesuffix((trial.marker or "").encode()) for left, right in pairs
        ]
        joined = self.chunks(trial.splitting, trial.slip.reads)[1]
        return all(token in joined for token in tokens)

    def follow(
        self, reading: Reading, trial: Trial, most_work: float = math.inf
    ) -> list[Agreement]:
        """Follow a list with one trainer, which gives up once it has done `most_work`.

        There is one result, unless the list could mean either of two tied pairs somewhere. Then
        there is one for each tie rule's way of choosing between them.
        """
        known = self._known[trial] if reading.is_exact else {}
        listed = (*reading.pairs, reading.part_at(len(reading.pairs)) is None)  # and if it ends
        for length, by_start in list(known.items()):
            found = by_start.get(listed[:length])
            if found and found[0].work <= most_work:  # so the result never depends on the order
                return found
        rules = [self.assignment.ties] if self.assignment.ties else TIE_RULES
        runs = (self._follow(reading, trial, rule, most_work) for rule in rules)
        first = next(runs)
        found = [first, *runs] if first.had_choice else [first]
        if self._remembered < _REMEMBERED and all(each.work <= most_work for each in found):
            self._remembered += reading.is_exact
            length = 1 + max(len(each.pairs) for each in found)
            known.setdefault(length, {})[listed[:length]] = found
        return found

    def _follow(self, reading: Reading, trial: Trial, favour: str, most_work: float) -> Agreement:
        rules = tie_rules()
        # Most trials fail at the first merge, and the first counts are enough to tell.
        state: RightTrainer | FaultyTrainer = self._start(trial).copy()
        pairs: list[Spelled] = []
        counts: list[int] = []
        alive, by_rule, instead = list(rules), dict.fromkeys(rules, 0), dict[str, Spelled]()
        ties, position, positions = 0, 0, [0]
        had_choice = False

        def spelled(pair: Pair) -> Spelled:
            return state.tokens[pair[0]], state.tokens[pair[1]]

        def winner(rule: str, among: Sequence[Pair]) -> Pair:
            return max(among, key=state.keyed(rules[rule])) if among[1:] else among[0]

        while True:
            step, leading = len(pairs), (alive or [favour])[0]
            tied = state.best(rules[leading])
            counts.append(state.counts[tied[0]] if tied else 0)
            if step < len(self.given):
                tied = [pair for pair in state.counts if spelled(pair) == self.given[step]][:1]
            ends = ((pair, reading.after(position, spelled(pair))) for pair in tied)
            found = ((pair, end) for pair, end in ends if end and state.work <= most_work)
            # Two pairs are spelled alike only through a loss, or if the text holds the marker.
            meant = dict(islice(found, 1 if reading.is_exact and not trial.marker else None))
            chosen = winner(favour, list(meant)) if meant else None
            for rule in alive.copy():
                best = tied and (tied[0] if rule == leading else winner(rule, tied))
                if best != chosen:
                    alive.remove(rule)
                    by_rule[rule] = step
                    instead |= {rule: spelled(best)} if best else {}
            if not meant and tied:
                instead[""] = spelled(tied[0])
            # Some faults make every pair tie. They would explain any list if ties were left free.
            if chosen is None or (trial.slip.cause and not alive):
                break
            if step == 0 and trial.slip.trains_rightly:
                state = RightTrainer(*self._chunks_for(trial))
            ties, had_choice = ties + (len(tied) > 1), had_choice or len(meant) > 1
            pairs.append(spelled(chosen))
            state.merge(chosen)
            positions.append(position := meant[chosen])
        is_whole = bool(pairs) and reading.part_at(position) is None
        listed = None if is_whole else reading.pair_at(position)
        alike = [n for pair, n in state.counts.items() if listed and spelled(pair) == listed]
        started = self.size(trial) * (4 if isinstance(state, RightTrainer) else 1)
        return Agreement(
            tuple(pairs),
            tuple(counts),
            by_rule,
            instead,
            ties,
            is_whole,
            tuple(positions),
            listed,
            max(alike, default=0),
            had_choice,
            _STARTING + started + state.work,
        )

    def _count(self, trial: Trial) -> FaultyTrainer:
        """Return a trial's first counts. The result is shared, so copy it before merging."""
        plain = trial._replace(slip=Slip(reads=trial.slip.reads))
        return FaultyTrainer(*self._spelled(plain), trial.slip)

    def _spell(self, trial: Trial) -> tuple[list[str], list[int], list[bytes]]:
        chunks, alphabet = self._chunks_for(trial)
        spelled = [
            ids.decode("latin-1") if isinstance(ids, bytes) else "".join(map(chr, ids))
            for ids in alphabet.spell_many(chunks)
        ]
        tokens = [token for _, token in sorted(alphabet.tokens().items())]
        return spelled, list(chunks.values()), tokens

    def _chunks_for(self, trial: Trial) -> tuple[Mapping[str, int], Alphabet]:
        chunks, marker = self.chunks(trial.splitting, trial.slip.reads)[0], trial.marker
        if trial.slip.reads == "marker-spelled":
            chunks, marker = {f"{chunk}{marker}": count for chunk, count in chunks.items()}, None
        return chunks, new_alphabet(trial.alphabet, chunks, marker, trial.attach)

    def _cut(self, splitting: Splitting, misreading: str) -> tuple[dict[str, int], bytes]:
        """Return the distinct chunks with their counts, in the order first seen, and end to end."""
        counts: defaultdict[str, int] = defaultdict(int)
        if misreading in ("unweighted", "shortened", "marker-spelled"):
            for chunk, times in self.chunks(splitting, "")[0].items():
                read = chunk[:-1] if misreading == "shortened" else chunk
                counts[read] += 1 if misreading == "unweighted" else times
        else:
            for text, times in self._texts(misreading, splitting.is_local).items():
                for chunk in splitting.chunks(text):
                    counts[chunk] += times
        counts.pop("", None)
        return dict(counts), "\0".join(counts).encode()

    def _read(self, misreading: str, in_words: bool) -> Mapping[str, int]:
        """Count the stretches between special tokens, as a program with this fault gets them.

        With `in_words` they are cut before each space, so a split sees each distinct word once.
        """
        counts: Counter[str] = Counter()
        is_running = misreading in ("joined", "spaced") or self.table is None
        for text, times in ({self._running_text: 1} if is_running else self.table or {}).items():
            for stretch in self._stretches(text, misreading):
                if in_words:
                    counts.update(re.split(r"(?= )(?<=\S)", stretch))
                else:
                    counts[stretch] += times
        return counts

    def _stretches(self, text: str, misreading: str) -> Iterable[str]:
        if misreading == "special-as-text":
            return text.split(BETWEEN_TEXTS)
        if misreading == "special-deleted":
            return [self._any_special.sub("", part) for part in text.split(BETWEEN_TEXTS)]
        stretches = self._any_special.split(text)
        if misreading == "line-ends":
            return [stretch.replace("\r\n", "\n") for stretch in stretches]
        if misreading == "joined":
            return ["".join(stretch.split()) for stretch in stretches]
        return map(str.lower, stretches) if misreading == "lower-case" else stretches

    @cached_property
    def _any_special(self) -> re.Pattern[str]:
        present = sorted((name for name in self._separators if name in self.text), key=len)
        return re.compile("|".join(map(re.escape, reversed(present))) or "(?!)")

    @cached_property
    def _running_text(self) -> str:
        """The text, or a table written out if it is small enough."""
        if self.table is None:
            return self.text
        if sum((len(word) + 1) * count for word, count in self.table.items()) > limits.TYPED_TEXT:
            return ""
        return " ".join(word for word, count in self.table.items() for _ in range(count))


@lru_cache(maxsize=2)
def bench_for(assignment: Assignment) -> Bench:
    """Return an assignment's bench, or raise an error if the assignment makes no sense."""
    return Bench(assignment)
