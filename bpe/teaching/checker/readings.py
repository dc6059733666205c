"""Letting the corpus decide among a submission's candidate lists and their spellings.

A real merge joins two tokens that exist by then, and makes a token that occurs in the corpus.
That holds for faulty trainers too, and hardly ever for a list that was read in the wrong way.

Some ways of saving lose something: `print(left, right)` cannot show where a token of spaces ends,
and `errors="replace"` turns every stray byte into the same character. Such a file cannot be read
back. But a trainer can write its own best pairs in that way, and see if the file holds one next.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from typing import NamedTuple

from bpe import limits
from bpe.errors import BPEError
from bpe.formats.word_counts import MARKERS
from bpe.teaching.checker.listings import Entry, Listing, Merge, Vocabulary
from bpe.teaching.checker.remarks import HEADER, WORD, Account, names_counts
from bpe.teaching.checker.spellings import USUAL_MARKER, Spelled, is_symbol, is_text, spellings

# Bounds on the work. They decide how much is tried, and never what a verdict is.
_SAMPLE = 24  # merges on which every spelling is tried
_SCORED = 1_000  # merges that are looked up in the corpus
_MOST_READINGS = 8


_LOST = "\ufffd".encode()
_STANDS_IN = "?_▁·␣"  # for a space, or for a character that an encoding lacks
_LOOKS_LIKE_MARKER = re.compile(r"[^\w\s\ufffd]|[<\[{(⟨]\S{1,12}[>\]})⟩]|[A-Z]{2,9}")


class Loss(NamedTuple):
    """One way in which saving changes a token. Each turns a stray byte into U+FFFD first."""

    what: str  # completes "The file lost …"
    dropped: str  # a regular expression for what is then left out


_REPLACED = Loss("parts of characters to U+FFFD (�)", "(?!)")
_IGNORED = Loss("parts of characters", "\ufffd")
_STRIPPED = Loss("the spaces round its tokens", r"\ufffd|^\s+|\s+$")
_PADDED = _STRIPPED._replace(dropped=r"\ufffd|^[^\S\t\r\n]+|[^\S\t\r\n]+\Z")  # \n stays in sight


@dataclass(frozen=True)
class Reading:
    """A submission, understood as a list of merges in bytes.

    Two readings are equal if a trainer cannot tell them apart, so students share the results.
    """

    pairs: tuple[Spelled, ...]
    marker: str | None = None  # the end-of-word marker that appears in them
    loss: Loss | None = None
    glue: str | None = None  # as in a `Listing`
    listing: Listing = field(default=Listing(), compare=False)  # the same merges, as written
    note: str = field(default="", compare=False)  # how the tokens were read, if not as they stand
    sense: int = field(default=0, compare=False)  # how many of them look like real merges
    doubts: Sequence[Entry] = field(default=(), compare=False)  # that may hold more merges

    @property
    def is_sensible(self) -> bool:
        """Whether all its merges look like real ones."""
        return self.sense == len(self.pairs[:_SCORED])

    @property
    def notes(self) -> tuple[str, ...]:
        """Say how the tokens were read, and what the file lost."""
        compared = "so each merge was compared with the right one, written in the same way."
        lost = self.loss and f"The file lost {self.loss.what}, {compared}"
        joined = self.glue == "" and "Each entry was read as the token that a merge makes."
        bare = self.glue and "The file writes spaces and line feeds unescaped."
        return tuple(str(note) for note in (self.note, lost, joined, bare) if note)

    @property
    def is_trimmed(self) -> bool:
        """Whether blanks beside its tokens were lost, in padding or by `strip()`."""
        return self.loss in (_STRIPPED, _PADDED) or self.listing.is_padded

    def blank_rows(self) -> list[Entry]:
        """List the merges of which nothing is left to see. Any two blank tokens would look so."""
        rows = zip(self.listing.merges, self.pairs, strict=True) if self.is_trimmed else ()
        return [merge.entry for merge, pair in rows if not b"".join(pair).strip(b" ")]

    def row_lost_in_padding(self) -> Entry | None:
        """Find a row of padded columns whose merge may have been misread.

        Either both its tokens are blank, or one is, so that the new token was read in its place.
        """
        listing = self.listing
        for index, (left, right) in enumerate(() if listing.is_data else self.pairs):
            if self.is_trimmed:
                is_lost = not (left + right).strip()
            else:
                is_lost = left == right and not self.glue and listing.may_hide_blanks(index)
            if is_lost:
                return listing.merges[index].entry
        return None

    def as_saved(self, pair: Spelled) -> object:
        """Keep of a pair what the file would have kept."""
        if not self.loss:
            return pair if self.glue is None else self.glue.encode(errors="replace").join(pair)
        sides = [re.sub(self.loss.dropped, "", token.decode(errors="replace")) for token in pair]
        return sides if self.glue is None else self.glue.join(sides)


class Reader:
    """Reads submissions against one corpus."""

    def __init__(self, text: str, marker: str | None, specials: Sequence[str]) -> None:
        self.marker, self.specials, self._letters = marker, specials, "".join(dict.fromkeys(text))
        # Trainers may lower-case the text, or put one space round each word.
        words = " ".join(dict.fromkeys(text.split()))
        everything = f" {words} {words.lower()} {text}".encode()
        self._occurs: Callable[[bytes], bool] = lru_cache(100_000)(everything.__contains__)

    def holds(self, text: str) -> bool:
        """Tell whether the corpus holds a text."""
        return self._occurs(text.encode(errors="replace"))

    def readings(
        self, listings: Sequence[Listing], vocabularies: Sequence[Vocabulary], marker: str | None
    ) -> list[Reading]:
        """Return the readings that make most sense. `marker` is one that the submission states."""
        if any(len(listing.merges) > limits.APP.merges for listing in listings):
            raise BPEError(f"There are over {limits.APP.merges:,} merges. Give fewer.")
        counts, others = list[Reading](), list[Reading]()
        for listing in listings:
            # A listing cannot beat a longer one that makes sense throughout, but may be its rival.
            is_beaten = any(r.is_sensible and r.sense > len(listing.merges) for r in others)
            if listing.is_data or not is_beaten:
                spelled = [r for r in self._spelled(listing, vocabularies, marker) if r.pairs]
                (counts if names_counts(listing.label) else others).extend(spelled)
        # A list that calls itself counts or candidates is the merges only if nothing else is.
        is_elsewhere = any(each.sense > 1 or (each.sense and not each.note) for each in others)
        found = sorted(others if is_elsewhere else others + counts, key=lambda each: -each.sense)
        # A reading of more lines can make more sense by chance, as if "Count: 55" were 5 + 5.
        likeliest = [r for r in found if r.sense == found[0].sense or r.is_sensible]
        accounted = (self._with_doubts(reading, found) for reading in likeliest[:_MOST_READINGS])
        return sorted(accounted, key=lambda reading: len(reading.doubts))

    def _spelled(
        self, listing: Listing, vocabularies: Sequence[Vocabulary], marker: str | None
    ) -> Iterator[Reading]:
        """Try every spelling on the first merges, and those that make most sense on all."""
        first, *rest = listing.merges
        is_pair = self.holds(str(first.left) + str(first.right))
        if rest and HEADER.fullmatch(str(first.entry.content)) and not is_pair:
            listing = replace(listing, merges=rest)

        @cache
        def sense(pairs: tuple[Spelled, ...]) -> int:
            markers = self._markers(pairs)
            return max(self._sense(_cut(listing, pairs, m), m, listing.glue) for m in markers)

        sample, seen = listing.merges[:_SAMPLE], list[object]()
        every = [*spellings(listing, self._letters, len(self.specials), vocabularies)]
        scores = [sense(tuple(filter(None, spell(sample)))) for _, spell in every]
        for (note, spell), score in zip(every, scores, strict=True):
            pairs = spell(listing.merges) if score == max(scores) else []
            if any(pairs) and pairs not in seen and (score or not seen):
                seen.append(pairs)
                for each in [marker] if marker else self._markers([*filter(None, pairs)]):
                    yield self._reading(listing, pairs, each, note)

    def _reading(
        self, listing: Listing, spelled: Sequence[Spelled | None], marker: str | None, note: str
    ) -> Reading:
        """Make a reading, leaving out what cannot be spelled, and headings such as "Round 2"."""
        made = {b"".join(pair) for pair in spelled if pair}

        def is_heading(merge: Merge, pair: Spelled) -> bool:
            is_sizes = merge is listing.merges[0] and b"".join(pair).isdigit()
            if listing.is_output or not (
                is_sizes or WORD.search(f"{merge.left!s} {merge.right!s}")
            ):
                return False
            tokens = (t for t in pair if t in made or (len(t) == 1 and t.isalpha()) or _LOST in t)
            return all(map(bytes.isdigit, tokens)) and not self._could_occur(b"".join(pair), marker)

        merges, read, others, doubts = [], [], [*listing.others], list[Entry]()
        for merge, pair in zip(listing.merges, spelled, strict=True):
            if pair and not is_heading(merge, pair):
                merges.append(merge)
                read.append(pair)
            else:  # what a program printed as a merge can be no remark
                (doubts if listing.is_output else others).append(merge.entry)
        pairs = _cut(listing, read, marker)
        listing = replace(listing, merges=merges, others=others)
        sense = self._sense(pairs, marker, listing.glue)
        return Reading(pairs, marker, _loss(pairs), listing.glue, listing, note, sense, doubts)

    def _markers(self, pairs: Sequence[Spelled]) -> list[str | None]:
        """List what could be a list's end-of-word marker. None stands for no marker."""
        made, lefts = {left + right for left, right in pairs}, {left for left, _ in pairs}
        lasts = (right or left for left, right in pairs if right not in made)
        ends = {token: token.decode(errors="replace") for token in lasts}
        signs = [end for token, end in ends.items() if token not in lefts and not self.holds(end)]
        if len({right for _, right in pairs}) == 1:  # a sign on every line is a part of the layout
            signs = []
        names = filter(None, [self.marker, *MARKERS, *filter(_LOOKS_LIKE_MARKER.fullmatch, signs)])
        found = [n for n in dict.fromkeys(names) if any(e.endswith(n) for e in ends.values())][:2]
        # A marker follows every word, so it is merged early. Any other sign of the corpus is text.
        early = [n for n in found if any((a + b).endswith(n.encode()) for a, b in pairs[:_SAMPLE])]
        return [None, *early] if found and self.holds(found[0]) else [*found, None]

    def _sense(self, pairs: Sequence[Spelled], marker: str | None, glue: str | None) -> int:
        """Count the merges that make a new token of the corpus out of two that exist by then."""
        made = {b""} if glue is None else set()  # an empty cell may be a space that was stripped
        sense = 0
        for pair in pairs[:_SCORED]:
            token = b"".join(pair)
            builds = all(side in made or (side and is_symbol(side, marker)) for side in pair)
            is_new = (builds and token not in made) or _LOST in token  # which could be anything
            sense += is_new and self._could_occur(token, marker)
            made.add(token)
        return sense

    def _could_occur(self, token: bytes, marker: str | None) -> bool:
        """Tell whether the corpus holds a token, which may end in the marker or in a part of it."""
        name = (marker or self.marker or "").encode() or USUAL_MARKER
        starts = (name[:n] for n in range(len(name) + 1) if token.endswith(name[:n]))
        wholes = (token.removesuffix(start).split(_LOST) for start in starts)
        return token in name or any(all(map(self._occurs, parts)) for parts in wholes)

    def _with_doubts(self, reading: Reading, readings: Sequence[Reading]) -> Reading:
        """Note what may hold more merges: entries that are no remarks, and other printed lists."""

        def place(listing: Listing) -> tuple[int, str]:
            return listing.merges[0].entry.line, listing.label

        printed = (
            r for r in reversed(readings) if r.listing.is_data and r.sense and r.glue is None
        )
        rivals = {place(each.listing): each for each in printed}
        rivals.pop(place(reading.listing), None)
        unlike = (each for each in rivals.values() if not {*each.pairs} <= {*reading.pairs})
        doubts = [*reading.doubts, *(each.listing.merges[0].entry for each in unlike)]
        doubts += reading.blank_rows()
        return replace(reading, doubts=doubts + Account(reading.listing, self.holds).doubts())

    def doubt(self, reading: Reading, right: int) -> str:
        """Say what could change the verdict on a list whose first so many merges are right."""
        listing, pairs = reading.listing, list(reading.pairs)
        entry = listing.merges[right].entry if pairs[right:] else None
        if earlier := [each for each in reading.doubts if not entry or each[:2] <= entry[:2]]:
            return earlier[0].in_doubt()
        if listing.skips_numbers() and not reading.doubts:
            fault = "begins a list whose numbers skip, so this seems to be only some of the merges."
            return listing.merges[0].entry.problem(f"{fault} Give a list of all of them.")
        if not entry:
            return ""
        if (len({*pairs}) > 5 and pairs == sorted(pairs)) or not listing.is_ordered:
            return entry.problem("is in a list that is sorted, or a set, so its order is lost.")
        if right == 0 and _may_name_columns(str(entry.content), pairs):
            return entry.problem("could be a heading or a merge. Remove it if it is a heading.")
        is_bytes = isinstance(listing.merges[right].left, bytes) and all(pairs[right])
        is_sure = is_bytes or (self._is_clear(reading, right) and self._is_sound(reading, right))
        if is_sure:
            return ""
        if not reading.sense:
            fault = "is in a list where no merge fits the corpus. Was it made from another corpus?"
            return entry.problem(f"{fault} If not, it is written in a way that is not known here.")
        return entry.in_doubt()

    def _is_clear(self, reading: Reading, index: int) -> bool:
        """Tell whether a merge's two tokens can only mean what they were read as."""
        pair, merge = reading.pairs[index], reading.listing.merges[index]
        written = f"{merge.left!s}{merge.right!s}".removesuffix(reading.marker or "")
        if any(sign in written and self.holds(sign) for sign in _STANDS_IN):
            return False
        if not all(pair) or _LOST in b"".join(pair):
            return False
        if reading.listing.may_hide_blanks(index) or (reading.glue and "\n" in written):
            return False
        # A letter that the corpus lacks is a slip. Anything else may be an unknown notation.
        made = {left + right for left, right in reading.pairs[:index]}
        odd = [t for t in pair if t not in made and not self._could_occur(t, reading.marker)]
        return all(len(token) == 1 and token.isalpha() and reading.sense for token in odd)

    def _is_sound(self, reading: Reading, right: int) -> bool:
        """Tell whether the guesses at a list's layout and notation are beyond doubt.

        A right merge confirms them if no line is left in doubt. For ids it has to use a new
        token's. A guess that is not confirmed has to explain all the other merges.
        """
        pairs, listing = reading.pairs[:_SCORED], reading.listing
        made = {left + right for left, right in pairs[:right]}
        is_numbered = any(token in made for pair in pairs[:right] for token in pair)
        beside = listing.merges[0].rest.strip("… 0123456789" if listing.is_data else "… ")
        is_plain = not (reading.note or beside or reading.glue)  # so there was nothing to guess
        is_confirmed = is_plain or (right and not reading.doubts)
        if is_numbered if reading.note.startswith("Ids were read") else is_confirmed:
            return True
        others = {b"".join(pair) for pair in pairs if pair != reading.pairs[right]}
        is_explained = all(self._could_occur(token, reading.marker) for token in others)
        return is_explained and not reading.doubts and (right > 0 or len(others) > 1)


def _may_name_columns(line: str, pairs: Sequence[Spelled]) -> bool:
    """Tell whether a first line may be a heading. Even "a b" may, if no merge uses its token."""
    is_used = any(b"".join(pairs[0]) in pair for pair in pairs)
    return bool(HEADER.fullmatch(line if is_used else ",".join(line.split())))


def _loss(pairs: Sequence[Spelled]) -> Loss | None:
    """Tell what a list has lost, from traces that no trainer leaves: U+FFFD, or an empty token."""
    tokens = [token for pair in pairs for token in pair]
    if not all(map(is_text, tokens)):  # it has kept its stray bytes
        return None
    if all(tokens):
        return _REPLACED if any(_LOST in token for token in tokens) else None
    # Only a kind of blank that the list never shows can have been lost.
    shown = b"".join(tokens)
    return _IGNORED if b" " in shown else _PADDED if re.search(rb"[\t\r\n]", shown) else _STRIPPED


def _cut(listing: Listing, pairs: Iterable[Spelled], marker: str | None) -> tuple[Spelled, ...]:
    """Where a merge is given as one string, guess at the two earlier tokens in it."""
    if listing.glue is None or (listing.merges and listing.merges[0].right):
        return tuple(pairs)
    made, cut, glue = set[bytes](), [], listing.glue.encode()
    for text in map(b"".join, pairs):
        places = range(min(len(text) - len(glue) - 1, 50), 0, -1)
        halves = [(text[:n], text[n + len(glue) :]) for n in places if text.startswith(glue, n)]
        known = (two for two in halves if all(t in made or is_symbol(t, marker) for t in two))
        cut.append(next(known, halves[0] if halves else (b"", text)))
        made.add(b"".join(cut[-1]))
    return tuple(cut)
