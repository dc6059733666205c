"""The faults that students' trainers often have, and a plain trainer that can commit each."""

import copy
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from operator import add
from typing import Any, Literal, NamedTuple

from bpe.engine.models.alphabet import Alphabet
from bpe.engine.record import Pair
from bpe.engine.training.ranking import TieRule
from bpe.teaching.checker.assignment import CUT


class Cause(NamedTuple):
    """A fault's name on screen, and what to do about it."""

    title: str
    advice: str

    @property
    def name(self) -> str:
        """The title, as it stands in the middle of a sentence."""
        return self.title[0].lower() + self.title[1:]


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


class Intake(NamedTuple):
    """How a program gets from the corpus to its chunks. The defaults are the right ways."""

    special: str = CUT  # what `re.sub` puts in the place of a special token
    changes: Callable[[str], str] = str  # what then becomes of the text
    writes_out: bool = False  # a table of counts is written out as one text
    end: int | None = None  # where each chunk is cut off
    weighs: bool = True  # each chunk counts as often as it occurs
    spells_marker: bool = False  # the end-of-word marker is more text, and no symbol

    @property
    def of_text(self) -> "Intake":
        """Only what is done to the text, before it is split."""
        return Intake(self.special, self.changes, self.writes_out)


def _without_spaces(text: str) -> str:
    return "".join(text.split())


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n")


# Each token is one character in this trainer, so a chunk is a string and a pair is two characters.


def _all_pairs(chunk: str) -> Iterable[str]:
    return map(add, chunk, chunk[1:])


def _no_overlaps(chunk: str) -> Iterator[str]:
    previous = ""
    for pair in _all_pairs(chunk):
        previous = "" if pair == previous else pair
        if previous:
            yield pair


def _every_second(chunk: str) -> Iterable[str]:
    return map(add, chunk[::2], chunk[1::2])


def _not_last(chunk: str) -> Iterable[str]:
    return _all_pairs(chunk[:-1])


def _distinct(chunk: str) -> Iterable[str]:
    return dict.fromkeys(_all_pairs(chunk))


class Slip(NamedTuple):
    """One way to commit a fault. The defaults are the right ways."""

    cause: str = ""  # a key of CAUSES
    does: str = ""  # completes "a trainer that …"
    intake: Intake = Intake()
    counts: Callable[[str], Iterable[str]] = _all_pairs
    updates: Literal["right", "assigned", "never", "never-lowered", "frozen"] = "right"
    merges: Literal["all", "as-text", "first", "not-last", "loses-last", "all-lose-last"] = "all"
    new_ids: bool = False  # a token that is made a second time counts as another token

    @property
    def trains_rightly(self) -> bool:
        """Whether all is well once the corpus has been read."""
        return (self.counts, self.updates, self.merges) == (_all_pairs, "right", "all")


NO_SLIP = Slip()
SLIPS = (
    Slip("counts-ignored", "counts each distinct word once", Intake(weighs=False)),
    Slip("through-special", "reads special tokens as ordinary text", Intake(special=r"\g<0>")),
    Slip("through-special", "deletes special tokens and closes the gap", Intake(special="")),
    Slip("marker-spelled", "cuts the marker into characters", Intake(spells_marker=True)),
    Slip("lower-case", "lower-cases the text first", Intake(changes=str.lower)),
    Slip("line-ends", "reads each CR LF as LF", Intake(changes=_with_line_feeds)),
    Slip("every-second", "steps two symbols at a time", counts=_every_second),
    Slip("stale", "counts once, and then goes down that first list", updates="never"),
    Slip("stale", "adds new pairs but never lowers old counts", updates="never-lowered"),
    Slip("stale", "finds the same counts after every merge", updates="frozen"),
    Slip("str-replace", "merges by replacing text in a string", merges="as-text"),
    Slip("last-pair", "does not count the last pair of a chunk", counts=_not_last),
    Slip("last-pair", "does not merge the last pair of a chunk", merges="not-last"),
    Slip("last-pair", "never looks at a chunk's last pair", counts=_not_last, merges="not-last"),
    Slip("last-symbol", "loses every chunk's last symbol at each merge", merges="all-lose-last"),
    Slip("last-symbol", "loses the last symbol of a chunk that it merges in", merges="loses-last"),
    Slip("last-symbol", "leaves off the last symbol of each chunk", Intake(end=-1)),
    Slip("no-overlaps", "counts a + a only once in “aaa”", counts=_no_overlaps),
    Slip("first-only", "merges a pair only once in each chunk", merges="first"),
    Slip("first-only", "merges a pair only once in each chunk", merges="first", new_ids=True),
    Slip("once-a-word", "counts a pair at most once in a chunk", counts=_distinct),
    Slip("assigned", "gives a pair the count of the last chunk that holds it", updates="assigned"),
    Slip("assigned", "gives every pair the count 1", Intake(weighs=False), updates="assigned"),
    Slip("across-words", "drops the spaces", Intake(changes=_without_spaces, writes_out=True)),
    Slip("across-words", "writes the words out as one text, with spaces", Intake(writes_out=True)),
)


class PlainTrainer:
    """A trainer as a student would write it, with at most one slip."""

    def __init__(self, chunks: Mapping[str, int], alphabet: Alphabet, slip: Slip = NO_SLIP) -> None:
        self.chunks = [
            ids.decode("latin-1") if isinstance(ids, bytes) else "".join(map(chr, ids))
            for ids in alphabet.spell_many(chunks)
        ]
        self.weights, self.slip = list(chunks.values()), slip
        self.tokens = [token for _, token in sorted(alphabet.tokens().items())]
        self.names = {token: chr(id) for id, token in enumerate(self.tokens)}
        self.work = 0  # symbols that were counted again
        self._count()

    def copy(self) -> "PlainTrainer":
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
            if pair in chunk and pair in (counted := list(self.slip.counts(chunk))):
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
            self._count()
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
            tokens = text.replace(left + gap + right, left + right).split(gap)
            yield index, "".join(map(self._name, tokens))

    def _count(self) -> None:
        tally = self._tally(enumerate(self.chunks))
        self.counts = {(ord(pair[0]), ord(pair[1])): count for pair, count in tally.items()}

    def _tally(self, chunks: Iterable[tuple[int, str]]) -> dict[str, int]:
        """Count the pairs in some chunks, which are given with their indexes."""
        counts: defaultdict[str, int] = defaultdict(int)
        pairs_in, assigns = self.slip.counts, self.slip.updates == "assigned"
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
