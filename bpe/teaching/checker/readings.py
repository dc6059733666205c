"""Letting the corpus decide among a submission's candidate lists and their spellings.

A real merge joins two tokens that exist by then, and makes a token that occurs in the corpus.
That holds for faulty trainers too, and hardly ever for a list that was read in the wrong way.

Some ways of saving lose something: `print(left, right)` cannot show where a token of spaces ends,
and `errors="replace"` turns every stray byte into the same character. Such a file cannot be read
back. But a trainer can write its own best pairs in that way, and see if the file holds one next.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple

from bpe import limits
from bpe.display.labels import label
from bpe.engine.record import Pair
from bpe.errors import BPEError
from bpe.formats.word_counts import MARKERS
from bpe.teaching.checker import line_forms, listings
from bpe.teaching.checker.documents import Document, Entries, printed_in
from bpe.teaching.checker.line_forms import COLUMN_LETTERS, NAMES_COUNTS, NAMES_MERGES
from bpe.teaching.checker.listings import ADVICE, Listing, Part, RawPage, Row, WrittenVocabulary
from bpe.teaching.checker.spellings import (
    NOTATIONS,
    SPACE_SIGNS,
    USUAL_MARKER,
    Spelled,
    Spelling,
    is_sign,
    spellings,
)

# Bounds on the work. They decide how much is tried, and never what a verdict is.
_SAMPLE = 24  # merges on which every spelling is tried
_SCORED = 1_000  # merges that are looked up in the corpus
_MOST_LISTS = 12  # a log may print thousands; the longest are read
_MOST_READINGS = 8


class Loss(NamedTuple):
    """One way in which saving changes a token."""

    what: str  # completes "The file …"
    write: Callable[[bytes], str]


def _replaced(token: bytes) -> str:
    return token.decode(errors="replace")


def _within(encoding: str, token: bytes) -> str:
    return _replaced(token).encode(encoding, "replace").decode(encoding)


def _space_as(sign: str) -> Loss:
    return Loss(f"writes a space as {sign}", lambda token: _replaced(token).replace(" ", sign))


_KEPT = Loss("", lambda token: token.decode(errors="surrogateescape"))
_REPLACED = Loss("lost parts of characters to U+FFFD (�)", _replaced)
_IGNORED = Loss("lost parts of characters", lambda token: token.decode(errors="ignore"))
_STRIPPED = Loss("lost the spaces round its tokens", lambda token: _replaced(token).strip())
_QUESTIONED = [  # by a Windows console, and by a program that writes ASCII
    Loss("lost characters to question marks", partial(_within, name))
    for name in ("latin-1", "ascii")
]
_CONTROLS = str.maketrans({"\n": r"\n", "\r": r"\r", "\t": r"\t"})
_ESCAPED = [
    Loss("", lambda token: _replaced(token).translate(_CONTROLS)),
    Loss("", lambda token: token.decode(errors="backslashreplace")),
    Loss("", lambda token: repr(token)[2:-1]),
]
_COMPARED = "so each merge was compared with the right one, written in the same way."


@dataclass(frozen=True, eq=False)
class Reading:
    """A submission, understood as a list of merges in bytes. A position is a merge's index."""

    pairs: tuple[Spelled, ...]
    listing: Listing  # where they were found
    spelling: Spelling
    marker: str | None = None  # the end-of-word marker that appears in them
    sense: int = 0  # how many of them look like real merges
    loss: Loss | None = None

    @property
    def is_exact(self) -> bool:
        """Whether `pairs` are the student's merges, with nothing lost in saving."""
        return not self.loss and not self.listing.is_joined

    @property
    def notes(self) -> list[str]:
        """Say how the tokens were read, if not as they stand."""
        lost = f"The file {self.loss.what}, {_COMPARED}" if self.loss else ""
        joined = "Each entry was read as the token that a merge makes." * self.listing.is_joined
        return list(filter(None, [self.spelling.note, lost, joined]))

    @cached_property
    def lines(self) -> frozenset[int]:
        """The lines that hold the merges."""
        return frozenset(row.part.line for row in self.listing.rows)

    def meant(
        self, position: int, pairs: Sequence[Pair], spelled: Callable[[Pair], Spelled]
    ) -> dict[Pair, int]:
        """Find the pairs that the list could mean next, each with the position after it."""
        if position >= len(self.pairs):
            return {}
        listed = self.pairs[position]
        if self.is_exact:
            is_first = pairs and spelled(pairs[0]) == listed and not self.marker
            return {
                p: position + 1 for p in pairs[: 1 if is_first else None] if spelled(p) == listed
            }
        return {
            p: position + 1 for p in pairs if self._written(spelled(p)) == self._written(listed)
        }

    def _written(self, pair: Spelled) -> object:
        return tuple(map(self.loss.write, pair)) if self.loss else pair[0] + pair[1]

    def part_at(self, position: int) -> Part | None:
        """Return the part that is next at a position, or None at the end of the list."""
        return self.listing.rows[position].part if position < len(self.listing.rows) else None

    def pair_at(self, position: int, tokens: Sequence[bytes]) -> Spelled | None:
        """Return the merge at a position, if it can be told. `tokens` are those made so far."""
        if position >= len(self.pairs):
            return None
        pair = self.pairs[position]
        if self.listing.is_joined:
            cuts = [(pair[0][:n], pair[0][n:]) for n in range(len(pair[0]) - 1, 0, -1)]
            return next((cut for cut in cuts if {*cut} <= {*tokens}), cuts[0] if cuts else None)
        return pair if self.is_exact or {*pair} <= {*tokens} else None

    def doubt(self, position: int | None = None) -> str:
        """Quote the first part in doubt that comes no later than the merge at a position."""
        listing, gap = self.listing, self.listing.gap()
        part = None if position is None else self.part_at(position)
        for doubtful in listing.doubtful:
            if part is None or doubtful.place <= part.place:
                return doubtful.not_a_pair()
        if gap is not None and (position is None or gap <= position):
            fault = "has a number that skips some, so this seems to show only some of the merges."
            return listing.rows[gap].part.problem(f"{fault} Print every merge.")
        return ""


@dataclass(frozen=True, eq=False)
class RawReading(Reading):
    """Lines on which spaces and line feeds stand unescaped. A position is a line's index."""

    page: RawPage = field(kw_only=True)
    is_stripped: bool = False  # an editor has taken the spaces from the ends of the lines

    @property
    def notes(self) -> list[str]:
        unescaped = "writes spaces and line feeds unescaped, which hides where tokens end"
        lost = [self.loss and self.loss.what, _STRIPPED.what if self.is_stripped else unescaped]
        return [f"The file {', and '.join(filter(None, lost))}, {_COMPARED}"]

    def meant(
        self, position: int, pairs: Sequence[Pair], spelled: Callable[[Pair], Spelled]
    ) -> dict[Pair, int]:
        ends = {pair: self._after(position, spelled(pair)) for pair in pairs}
        return {pair: end for pair, end in ends.items() if end}

    def _after(self, position: int, pair: Spelled) -> int | None:
        """Return the next position, if this merge would be written as the one at `position`."""
        (lines, form, _), write = self.page, (self.loss or _KEPT).write
        wanted = f"{write(pair[0])}{form.between}{write(pair[1])}{form.after}".replace("\r", "")
        breaks = wanted.count("\n")
        for start in range(position, len(lines)):
            written = "\n".join(lines[start : start + breaks + 1])
            if (label := self._before.match(written)) and self._is_same(
                written[label.end() :], wanted
            ):
                return start + 1 + breaks * (1 + form.echoes)
            if not self._is_remark(start):
                break
        return None

    @cached_property
    def _before(self) -> re.Pattern[str]:
        form = self.page.form
        start = rf"\s*{form.before}" if form.before else ""
        return re.compile(start + ("" if self.is_stripped else re.escape(form.indent)))

    def _is_same(self, written: str, wanted: str) -> bool:
        more = self.page.form.more
        if self.is_stripped:
            return wanted.split() == written.split()[: len(wanted.split()) if more else None]
        return written.startswith(wanted) if more else written == wanted

    def _is_remark(self, index: int) -> bool:
        return not self.page.lines[index] or index + 1 in self.page.remarks

    def part_at(self, position: int) -> Part | None:
        later = (n for n in range(position, len(self.page.lines)) if not self._is_remark(n))
        return next((Part(index + 1, self.page.lines[index]) for index in later), None)

    def pair_at(self, position: int, tokens: Sequence[bytes]) -> Spelled | None:
        part, form, write = self.part_at(position), self.page.form, (self.loss or _KEPT).write
        label = part and not self.is_stripped and self._before.match(str(part.content))
        if not part or not label or not self.page.lines[part.line - 2] and part.line > 1:  # noqa: RUF021
            return None  # after an empty line, the merge may have begun with a line feed
        rest = str(part.content)[label.end() :]
        for left in (token for token in tokens if rest.startswith(write(token) + form.between)):
            for right in sorted(tokens, key=len, reverse=True):
                if self._is_same(rest, write(left) + form.between + write(right) + form.after):
                    return (left, right) if is_text(left + right) and left + right else None
        return None

    def doubt(self, position: int | None = None) -> str:
        # A trainer has matched every line but the remarks, so only a row's own line can hold more.
        rows = {row.part for row in self.listing.rows}
        return next((part.not_a_pair() for part in self.listing.doubtful if part in rows), "")


def exact_reading(pairs: Sequence[Spelled], marker: str | None) -> Reading:
    """Make the reading of a list that is known for certain."""
    rows = tuple(Row(Part(0, pair, n), *pair) for n, pair in enumerate(pairs, 1))
    return Reading(tuple(pairs), Listing(rows), Spelling("", lambda _: list(pairs)), marker)


class Reader:
    """Reads submissions against one corpus."""

    def __init__(self, text: str, marker: str | None, specials: Sequence[str]) -> None:
        self.text, self.marker, self.specials = text, marker, specials
        self._letters = "".join(dict.fromkeys(text))
        # Trainers may lower-case the text, or put one space round each word.
        words = " ".join(dict.fromkeys(text.split()))
        everything = f" {words} {words.lower()} {text}".encode()
        self.occurs: Callable[[bytes], bool] = lru_cache(100_000)(everything.__contains__)

    def readings(self, document: Document) -> tuple[list[Reading], list[WrittenVocabulary]]:
        """Return a submission's likeliest readings, the best first, and any vocabularies in it."""
        found, vocabularies = self._listings(document.content)
        vocabularies += self._listings(document.vocabulary, merges=False)[1]
        if any(len(listing.rows) > limits.APP.merges for listing in found):
            raise BPEError(f"There are over {limits.APP.merges:,} merges. Give fewer.")
        distinct: dict[object, Listing] = {}
        for listing in sorted(found, key=lambda each: (len(each.doubtful), not each.plain)):
            for each in _once(listing).in_each_order():
                key = tuple((row.part.line, row.left, row.right) for row in each.rows), each.page
                distinct.setdefault(key, each)
        readings = [
            replace(reading, marker=document.end_of_word or reading.marker)
            for listing in distinct.values()
            if listing.rows
            for reading in self._spelled(listing, vocabularies[:4])
        ]
        # A list that calls itself counts or candidates is the merges only if nothing else is.
        labels = {r: r.listing.label for r in readings if r.sense}
        if any(
            NAMES_MERGES.search(name) or not NAMES_COUNTS.search(name) for name in labels.values()
        ):
            readings = [r for r in readings if not _is_counts(r.listing.label)]
        readings.sort(key=lambda r: (-r.sense, len(r.listing.doubtful), r.spelling.is_guess))
        if vocabularies and not any(each.sense or each.listing.is_data for each in readings):
            raise BPEError("This looks like a vocabulary. Give the merges that made it.")
        return readings[:_MOST_READINGS] or [_nothing(document.content, found)], vocabularies

    def _listings(
        self, content: object, merges: bool = True
    ) -> tuple[list[Listing], list[WrittenVocabulary]]:
        """Find the candidate lists and the vocabularies in a text or in data."""
        text = content if isinstance(content, str) else ""
        values: list[tuple[int, int, Any]] = [*printed_in(text)] if text else [(0, 0, content)]
        rest: list[str] = []
        vocabularies, lists, done, line = [], [], 0, int(bool(text))
        for start, end, value in values:
            line += text.count("\n", done, start)
            label = text[max(text.rfind("\n", 0, start) + 1, start - 80) : start]
            if text and value is None:
                fault = "opens a bracket that is never closed. Is the list cut short?"
                raise BPEError(Part(line, text[start:].partition("\n")[0]).problem(fault))
            is_read = False
            for name, items in listings.lists_in(value, label) if isinstance(value, list) else ():
                vocabulary = listings.vocabulary_in(items, name)
                vocabularies += [vocabulary] if vocabulary else []
                has_symbols = any(
                    len(str(t)) == 1 or len(repr(t)) == 4 for t in vocabulary.values()
                )
                if _could_list_merges(items, not text.replace(text[start:end], "").strip()):
                    lists += [] if has_symbols else [(name, items, line)]
                    is_read = is_read or not _could_be_one_merge(items)
                is_read = is_read or (has_symbols and len(vocabulary) > 8)
            breaks = text.count("\n", start, end)
            rest += text[done:start], "\n" * breaks if is_read else text[start:end]
            done, line = end, line + breaks
        if not merges:
            return [], vocabularies
        others = "".join(rest) + text[done:]
        lists = [each for each in lists if NAMES_MERGES.search(each[0])] or lists
        found = line_forms.find(others, self._holds) if others.strip() else []
        for name, items, line in sorted(lists, key=lambda each: -len(each[1]))[:_MOST_LISTS]:
            for listing in self._of_list(items, line):
                listing = line_forms.for_data(listing, others, self._holds, line)
                found.append(replace(listing, label=name, is_data=True))
        return found, vocabularies

    def _of_list(self, items: list[Any], line: int) -> Iterator[Listing]:
        """Yield the listings in a list whose items are pairs, or strings such as "e s"."""
        is_keyed = isinstance(items, Entries)
        strings = [item[0] for item in items] if is_keyed else items
        if not is_keyed and all(isinstance(item, str | bytes) for item in items):
            whole = (Row(Part(line, item, n), item, item[:0]) for n, item in enumerate(items, 1))
            yield Listing(tuple(whole), is_joined=True)
        if not _is_written_pair(strings[0]):
            yield from listings.from_data(items, line)
            return
        text = "\n".join(item if isinstance(item, str) else "..." for item in strings)
        ranks = [rank for _, rank in items if isinstance(rank, int)] if is_keyed else []
        for listing in line_forms.find(text, self._holds, listed=True):
            rows = listing.rows
            if len(ranks) == len(listing.rows):
                rows = tuple(row._replace(numbers=(n,)) for row, n in zip(rows, ranks, strict=True))
            yield replace(listing, rows=tuple(rows))

    def _holds(self, text: str) -> bool:
        return self.occurs(text.encode(errors="replace"))

    def _spelled(
        self, listing: Listing, vocabularies: Sequence[WrittenVocabulary]
    ) -> Iterator[Reading]:
        """Try every spelling on the first merges, and those that make most sense on all."""
        scores: dict[tuple[Spelled, ...], int] = {}
        tried: list[tuple[int, Spelling]] = []
        for spelling in spellings(listing, self._letters, len(self.specials), vocabularies):
            if start := tuple(spelling.spell(listing.rows[:_SAMPLE])):
                if start not in scores:
                    scores[start] = max(self._sense(start, m) for m in self._markers(start))
                tried.append((scores[start], spelling))
        best, seen = max(scores.values(), default=0), set[tuple[Spelled, ...]]()
        for spelling in (spelling for score, spelling in tried if score == best):
            pairs = tuple(spelling.spell(listing.rows))
            if pairs not in seen and (best or not seen):
                seen.add(pairs)
                for marker in self._markers(pairs):
                    sense = self._sense(pairs[:_SCORED], marker)
                    yield Reading(pairs, listing, spelling, marker, sense)

    def _markers(self, pairs: Sequence[Spelled]) -> list[str | None]:
        """Find the end-of-word marker in a list. One that the corpus holds too may be none."""
        made = {left + right for left, right in pairs}
        names = [USUAL_MARKER, (self.marker or "").encode()]
        pieces = {name[n : n + 2] for name in names for n in range(len(name) - 1)}
        if not all(map(self.occurs, made & pieces)):  # the marker's own characters are merged
            return [None]
        ends = dict.fromkeys(right or left for left, right in pairs if right not in made)
        unmade = [token.decode(errors="replace") for token in ends]
        lefts = {left.decode(errors="replace") for left, _ in pairs}
        signs = [token for token in unmade if token not in lefts and is_sign(token, self._letters)]
        signs = [sign for sign in signs if not self._holds(sign)]
        usual = dict.fromkeys(filter(None, [self.marker, *MARKERS, *signs]))
        found = [name for name in usual if any(token.endswith(name) for token in unmade)]
        absent = [name for name in found if not self._holds(name)]
        if absent and absent[0] in (self.marker, *MARKERS):
            return [absent[0]]
        return [*absent[:2], None] if absent else [None, *found[:2]]

    def _sense(self, pairs: Sequence[Spelled], marker: str | None) -> int:
        """Count the merges that make a new token of the corpus out of two that exist by then."""
        made: set[bytes] = set()
        sense, end = 0, (marker or "").encode()
        for left, right in pairs:
            token = left + right
            builds = all(side in made or is_symbol(side, end) for side in (left, right))
            if not right:  # only the new token is given
                cuts = ((token[:n], token[n:]) for n in range(1, min(len(token), 50)))
                builds = any(all(s in made or is_symbol(s, end) for s in cut) for cut in cuts)
            sense += builds and bool(left) and token not in made and self.could_occur(token, marker)
            made.add(token)
        return sense

    def could_occur(self, token: bytes, marker: str | None) -> bool:
        """Tell whether the corpus holds a token, which may end in the marker or in a part of it."""
        if self.occurs(token.removesuffix((marker or "").encode())):
            return True
        name = (self.marker or "").encode() or USUAL_MARKER
        starts = (name[:n] for n in range(1, len(name) + 1))
        return token in name or any(
            token.endswith(start) and self.occurs(token.removesuffix(start) + b" ")
            for start in starts
        )

    def damaged(self, readings: Sequence[Reading]) -> Iterator[Reading]:
        """Yield a reading for each way in which the submission shows signs of a loss."""
        for reading in readings[:2]:
            if not reading.listing.is_joined and not reading.spelling.is_guess:
                yield from (replace(reading, loss=loss) for loss in self._losses(reading))
        pages = {reading.listing.page: reading for reading in reversed(readings)}
        for page, reading in [each for each in reversed(pages.items()) if each[0]][:3]:
            assert page
            yield from self._raw(reading, page)

    def _losses(self, reading: Reading) -> list[Loss]:
        tokens = {token for pair in reading.pairs for token in pair}
        spelled = b"\0".join(tokens).decode(errors="surrogateescape")
        written = "".join(str(row.left) + str(row.right) for row in reading.listing.rows)
        losses = [_REPLACED] if "\ufffd" in spelled else []
        losses += [_IGNORED, _STRIPPED] if b"" in tokens else []
        losses += _QUESTIONED if "?" in spelled and not self.text.isascii() else []
        signs = [sign for sign in SPACE_SIGNS if sign in written and sign in self._letters]
        losses += [_space_as(sign) for sign in signs if " " not in written]
        # A loss that would have changed some token of the file did not happen to it.
        return [
            loss
            for loss in losses
            if "space as" in loss.what or all(loss.write(t) == _KEPT.write(t) for t in tokens)
        ]

    def _raw(self, reading: Reading, page: RawPage) -> Iterator[Reading]:
        lines = [line for n, line in enumerate(page.lines, 1) if n not in page.remarks]
        text, has_doubt = "\n".join(lines), bool(reading.listing.doubtful)
        if not (has_doubt or re.search(r"(?m)\s\s|^\s|\t| $|['\"(\[] ", text.strip("\n"))):
            return
        losses = [_REPLACED if "\ufffd" in text else _KEPT]
        losses += _ESCAPED if re.search(r"\\[ntrxu]", text) else []
        losses += [_space_as(sign) for sign in SPACE_SIGNS + "␣" if sign in text]
        if not self.text.isascii() and "\ufffd" not in text:
            losses += [Loss("", lambda token: token.decode("latin-1")), _IGNORED]
        usual = reading.marker in (self.marker, *MARKERS)  # a misread line can make any sign one
        raw = partial(
            RawReading,
            reading.pairs,
            reading.listing,
            reading.spelling,
            reading.marker if usual else None,
            reading.sense,
            page=page,
        )
        yield from map(raw, losses)
        if has_doubt and all(line == line.strip() for line in lines):
            yield raw(losses[0], is_stripped=True)

    def misread(self, reading: Reading, position: int, pair: Spelled | None) -> str:
        """Say why a merge that seems wrong may only have been misread, if it may."""
        part, pairs = reading.part_at(position), list(reading.pairs)
        if part is None:
            return f"There are no merges here. {ADVICE}"
        is_sorted = len({*pairs}) > 5 and pairs == sorted(pairs)
        if is_sorted or not reading.listing.is_ordered:
            return "The order seems to be lost: this is sorted, or a set. Save a list."
        if (
            not pair
            or not all(pair)
            or not (
                reading.sense or (len(reading.listing.rows) == 1 and all(map(self.occurs, pair)))
            )
        ):
            return part.not_a_pair()
        written = reading.listing.rows[0].left
        if (
            (
                position == 0
                and tuple(re.findall("[a-z]+", str(part.content).lower())) in COLUMN_LETTERS
            )
            and part.line
            and not part.item
            and "," in str(part.content)
        ):
            return part.problem("could be a heading or a merge. Remove it if it is a heading.")
        known = {left + right for left, right in pairs[:position]}
        for token in pair:
            is_letter = len(token) == 1 and token.isalnum()
            is_known = is_letter or token in known or self.could_occur(token, reading.marker)
            if not is_known and not isinstance(written, bytes):
                return part.not_a_pair()
        return ""

    def vocabulary_fault(
        self, vocabulary: WrittenVocabulary, pairs: Sequence[Spelled], reading: Reading
    ) -> str:
        """Find an entry that a whole vocabulary "lacks", or should not have ("junk").

        One that does not hold both the symbols and new tokens is only a part, and is not judged.
        """
        made, end = [left + right for left, right in pairs], (reading.marker or "").encode()
        symbols = {token for pair in pairs for token in pair} - {*made}
        specials = [name.encode() for name in self.specials]
        is_bytes = all(isinstance(token, bytes) for token in vocabulary.values())
        needed = [token for token in made if is_bytes or is_text(token)] + specials
        allowed, faults = {*made, *specials}, []
        for notation in filter(None, [reading.spelling.notation, *NOTATIONS.values()]):
            tokens = [_spelled_entry(token, notation) for token in vocabulary.values()]
            held = {
                *tokens,
                *(str(token).encode(errors="replace") for token in vocabulary.values()),
            }
            if all(t in held for t in symbols if is_text(t)) and not held.isdisjoint(made):
                others = (t for t in tokens if t not in allowed and not is_symbol(t, end))
                found = [f"It lacks {label(token)}." for token in needed if token not in held]
                faults.append(
                    found
                    + [
                        f"It has {label(t)}, which no merge makes."
                        for t in others
                        if not _IS_RESERVED.search(t)
                    ]
                )
        return min(faults, key=len)[0] if faults and all(faults) else ""


# A name such as <unk> or [PAD], which a vocabulary may add, or a token that lost bytes in saving.
_IS_RESERVED = re.compile(rb"^<[^ ]+>$|^\[[A-Z]+\]$|\xef\xbf\xbd")


def _spelled_entry(token: object, notation: Callable[[str], bytes]) -> bytes:
    try:
        return token if isinstance(token, bytes) else notation(str(token))
    except ValueError:
        return str(token).encode(errors="replace")


def is_symbol(token: bytes, marker: bytes = b"") -> bool:
    """Tell whether a token is one byte or one character, with or without the marker."""
    bare = token.removesuffix(marker)
    return len(bare) <= 1 or (len(bare) <= 4 and len(bare.decode(errors="surrogateescape")) == 1)


def is_text(token: bytes) -> bool:
    """Tell whether a token is made of whole characters."""
    return token.decode(errors="ignore").encode() == token


def _is_counts(label: str) -> bool:
    return bool(NAMES_COUNTS.search(label)) and not NAMES_MERGES.search(label)


def _is_written_pair(value: object) -> bool:
    """Tell whether a string has room for two tokens and something between them, as "e s" has."""
    return isinstance(value, str) and bool(re.search(r"(?s).[ \t,;+|].|^[0-9]+[_:-][0-9]+$", value))


def _could_list_merges(items: list[Any], is_everything: bool) -> bool:
    """Tell a list of merges from one merge, a record, or a word's tokens."""
    if not items or isinstance(items, Entries) and listings.is_record(items):  # noqa: RUF021
        return False
    return is_everything or isinstance(items[0], list) or _is_written_pair(items[0])


def _could_be_one_merge(items: list[Any]) -> bool:
    """Tell whether a list may be two tokens that are spelled as byte values, perhaps with an id."""
    flat = (cell for item in items for cell in (item if isinstance(item, list) else [item]))
    is_flat = all(isinstance(cell, int) for cell in flat) or not isinstance(items[-1], list)
    return len(items) in (2, 3) and is_flat and not _is_written_pair(items[0])


def _once(listing: Listing) -> Listing:
    """Drop the second copy of a list that was written to one file twice."""
    pairs, half = [row[1:3] for row in listing.rows], len(listing.rows) // 2
    is_twice = not listing.is_data and pairs[:half] == pairs[half:] and len({*pairs}) > 1
    return replace(listing, rows=listing.rows[:half]) if is_twice else listing


def _nothing(content: object, found: Sequence[Listing]) -> Reading:
    """Raise the error for a submission in which no pair could be read. It quotes the first part."""
    lines = content.split("\n") if isinstance(content, str) else []
    parts = [listing.rows[0].part for listing in found if listing.rows and listing.is_data]
    parts += [Part(number, line) for number, line in enumerate(lines, 1) if line.strip()]
    parts += [Part(0, content[0], 1)] if isinstance(content, list) and content else []
    if not parts:
        raise BPEError(f"There are no merges here. {ADVICE}")
    raise BPEError(parts[0].problem(f"is not a pair of tokens. {ADVICE}"))
