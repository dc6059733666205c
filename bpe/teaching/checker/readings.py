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
from bpe.errors import BPEError
from bpe.formats.word_counts import MARKERS
from bpe.teaching.checker import listings, spellings
from bpe.teaching.checker.documents import Document, Entries, printed_in
from bpe.teaching.checker.line_forms import COLUMN_NAMES, Account, LineListing, names_counts
from bpe.teaching.checker.listings import ADVICE, Listing, Part, Vocabulary
from bpe.teaching.checker.spellings import SPACE_SIGNS, USUAL_MARKER, Spelled

# Bounds on the work. They decide how much is tried, and never what a verdict is.
_SAMPLE = 24  # merges on which every spelling is tried
_SCORED = 1_000  # merges that are looked up in the corpus
_MOST_LISTS = 12  # a log may print thousands; the longest are read
_MOST_READINGS = 8

# A name such as <unk> or [PAD], which a vocabulary may add, or a token that lost bytes in saving.
_RESERVED = re.compile(rb"^<[^ ]+>$|^\[[A-Z]+\]$|\xef\xbf\xbd")


class Loss(NamedTuple):
    """One way in which saving changes a token."""

    what: str  # completes "The file …"
    trace: str  # a regular expression for what this leaves in a file; \0 stands between tokens
    write: Callable[[bytes], str]


def _text(token: bytes) -> str:
    return token.decode(errors="replace")


def _within(encoding: str, token: bytes) -> str:
    return _text(token).encode(encoding, "replace").decode(encoding)


def _space_as(sign: str, token: bytes) -> str:
    return _text(token).replace(" ", sign)


_LOSSES = [
    Loss("lost parts of characters to U+FFFD (�)", "\ufffd", _text),
    Loss("lost parts of characters", "\0\0", lambda token: token.decode(errors="ignore")),
    Loss("lost the spaces round its tokens", "\0\0", lambda token: _text(token).strip()),
    Loss("lost characters to question marks", r"\?", partial(_within, "latin-1")),
    Loss("lost characters to question marks", r"\?", partial(_within, "ascii")),
    *(Loss(f"writes a space as {sign}", sign, partial(_space_as, sign)) for sign in SPACE_SIGNS),
]
# These lose nothing themselves, but they leave a space as it is.
_BARE_WRITINGS = [
    Loss("", "", lambda token: token.decode(errors="surrogateescape")),
    Loss("", "[\x80-\xff]", lambda token: token.decode("latin-1")),
    Loss("", r"\\[nrt]", lambda token: repr(_text(token))[1:-1]),
    Loss("", r"\\x", lambda token: token.decode(errors="backslashreplace")),
    Loss("", r"\\[nrtx]", lambda token: repr(token)[2:-1]),
]


@dataclass(frozen=True, eq=False)
class Reading:
    """A submission, understood as a list of merges in bytes. A position is a merge's index."""

    pairs: tuple[Spelled, ...]
    listing: Listing  # where they were found
    note: str = ""  # how the tokens were read, if not as they stand
    marker: str | None = None  # the end-of-word marker that appears in them
    sense: int = 0  # how many of them look like real merges
    loss: Loss | None = None

    @property
    def is_exact(self) -> bool:
        """Whether `pairs` are the student's merges, with nothing lost in saving."""
        return not self.loss and not self.listing.is_joined

    @property
    def notes(self) -> tuple[str, ...]:
        """Say how the tokens were read, and what the file lost."""
        compared = "so each merge was compared with the right one, written in the same way."
        lost = f"The file {self.loss.what}, {compared}" if self.loss else ""
        joined = "Each entry was read as the token that a merge makes." * self.listing.is_joined
        return tuple(filter(None, [self.note, lost, joined]))

    def after(self, position: int, pair: Spelled) -> int | None:
        """Return the next position, if what stands at this one could be the pair."""
        if position >= len(self.pairs):
            return None
        listed = self.pairs[position]
        if self.loss:
            is_same = [*map(self.loss.write, pair)] == [*map(self.loss.write, listed)]
        else:
            is_same = listed == ((pair[0] + pair[1], b"") if self.listing.is_joined else pair)
        return position + 1 if is_same else None

    def part_at(self, position: int) -> Part | None:
        """Return the part that is next at a position, or None at the end of the list."""
        return self.listing.rows[position].part if position < len(self.listing.rows) else None

    def pair_at(self, position: int) -> Spelled | None:
        """Return the merge at a position, if it is written there without any loss."""
        pair = self.pairs[position] if position < len(self.pairs) else None
        if pair and self.listing.is_joined:
            made = {token for token, _ in self.pairs[:position]}
            cuts = [(pair[0][:n], pair[0][n:]) for n in range(len(pair[0]) - 1, 0, -1)]
            return max(cuts, key=lambda c: sum(t in made or len(t) == 1 for t in c), default=None)
        return pair

    def doubt(self, position: int | None = None) -> str:
        """Quote the first part in doubt that comes no later than the merge at a position."""
        last = None if position is None else self.part_at(position)
        if not self.listing.doubtful and self.listing.skips_numbers():
            fault = "begins a list whose numbers skip, so this seems to be only some of the merges."
            return self.listing.rows[0].part.problem(f"{fault} Give a list of all of them.")
        parts = (part for part in self.listing.doubtful if not last or part[:2] <= last[:2])
        return next((part.in_doubt() for part in parts), "")


@dataclass(frozen=True, eq=False)
class BareReading(Reading):
    """Lines on which spaces and line feeds stand unescaped. A position is a line's index."""

    listing: LineListing
    loss: Loss = field(kw_only=True)
    is_stripped: bool = False  # an editor has taken the spaces from the ends of the lines

    @cached_property
    def _parts(self) -> dict[int, Part]:
        """The lines that are not certainly remarks, by their indexes."""
        parts = [*(row.part for row in self.listing.rows), *self.listing.doubtful]
        return {part.line - 1: part for part in parts}

    def after(self, position: int, pair: Spelled) -> int | None:
        """Write the pair as the file would, and look for it past any remarks."""
        lines, form, write = self.listing.lines, self.listing.form, self.loss.write
        wanted = f"{form.indent}{write(pair[0])}{form.between}{write(pair[1])}{form.after}"
        wanted, breaks = wanted.replace("\r", ""), wanted.count("\n")
        for index in range(position, len(lines)):
            written = "\n".join(lines[index : index + breaks + 1])
            if start := form.start.match(written):
                found = written[start.end() :][: len(wanted) if form.more else None]
                if found == wanted or (self.is_stripped and found.split() == wanted.split()):
                    return index + 1 + breaks * (1 + form.echoes)
            if index in self._parts:
                break
        return None

    def part_at(self, position: int) -> Part | None:
        """Return the next line that is no remark."""
        later = map(self._parts.get, range(position, len(self.listing.lines)))
        return next(filter(None, later), None)

    def pair_at(self, position: int) -> Spelled | None:
        """Read a line that has one place where its tokens can part, and no line feed near."""
        part, form = self.part_at(position), self.listing.form
        if not part or self.is_stripped or "" in self.listing.lines[position : part.line]:
            return None
        ending = re.escape(form.after) + ("" if form.more else "$")
        tokens = rf"{re.escape(form.indent)}( ?\S+?| ){re.escape(form.between)}(\S+?){ending}"
        match = re.match(form.start.pattern + tokens, str(part.content))
        pair = match and (match[1].encode(errors="replace"), match[2].encode(errors="replace"))
        return pair if pair and self.after(position, pair) and pair[0].isascii() else None

    def doubt(self, position: int | None = None) -> str:
        """A trainer has matched every line but the remarks, so only a row's own can hold more."""
        rows = {row.part[:2] for row in self.listing.rows}
        return next((part.in_doubt() for part in self.listing.doubtful if part[:2] in rows), "")


class Reader:
    """Reads submissions against one corpus."""

    def __init__(self, text: str, marker: str | None, specials: Sequence[str]) -> None:
        self.marker, self.specials, self._letters = marker, specials, "".join(dict.fromkeys(text))
        # Trainers may lower-case the text, or put one space round each word.
        words = " ".join(dict.fromkeys(text.split()))
        everything = f" {words} {words.lower()} {text}".encode()
        self.occurs: Callable[[bytes], bool] = lru_cache(100_000)(everything.__contains__)

    def readings(self, document: Document) -> tuple[list[Reading], list[Vocabulary]]:
        """Return a submission's likeliest readings, the best first, and any vocabularies in it."""
        found, vocabularies = self._listings(document.content)
        if isinstance(document.vocabulary, list):
            vocabularies += filter(None, [listings.vocabulary_in(document.vocabulary, "vocab")])
        if any(len(listing.rows) > limits.APP.merges for listing in found):
            raise BPEError(f"There are over {limits.APP.merges:,} merges. Give fewer.")
        found.sort(key=lambda listing: len(listing.doubtful))
        distinct: dict[object, Listing] = {}
        for each in (listing.in_order() for listing in found if listing.rows):
            key = tuple((row.part.line, row.left, row.right) for row in each.rows)
            distinct.setdefault((key, getattr(each, "form", None)), each)
        readings = [r for each in distinct.values() for r in self._spelled(each, vocabularies[:4])]
        if document.end_of_word:
            readings = [replace(reading, marker=document.end_of_word) for reading in readings]
        # A list that calls itself counts or candidates is the merges only if nothing else is.
        others = [reading for reading in readings if not names_counts(reading.listing.label)]
        is_elsewhere = any(r.sense > 1 or (r.sense and not r.note) for r in others)
        readings = others if is_elsewhere else readings
        readings.sort(key=lambda reading: -reading.sense)
        if vocabularies and not found:
            raise BPEError("This looks like a vocabulary. Give the merges that made it.")
        if not readings:
            raise _no_merges(document.content)
        return [_with_rivals(each, readings) for each in readings[:_MOST_READINGS]], vocabularies

    def _listings(self, content: object) -> tuple[list[Listing], list[Vocabulary]]:
        """Find the candidate lists and the vocabularies in a text or in data."""
        text = content if isinstance(content, str) else ""
        values: list[tuple[int, int, Any]] = [*printed_in(text)] if text else [(0, 0, content)]
        vocabularies, lists, rest, done, line = [], [], "", 0, int(bool(text))
        for start, end, value in values:
            line += text.count("\n", done, start)
            if text and value is None:
                fault = "begins a list that Python could not read. Is it cut short?"
                raise BPEError(Part(line, 0, text[start:].partition("\n")[0]).problem(fault))
            is_all = end - start >= len(text.strip())
            name = text[max(text.rfind("\n", 0, start) + 1, start - 80) : start]
            inner = list(listings.lists_in(value, name)) if isinstance(value, list) else []
            if is_all or any(_is_collection(items) for _, items in inner):
                for name, items in inner:
                    if vocabulary := listings.vocabulary_in(items, name):
                        vocabularies.append(vocabulary)
                    elif len(inner) == 1 or _is_collection(items) or "merg" in name:
                        lists.append((items, line, name))
                rest, done = rest + text[done:start] + "\n" * text.count("\n", start, end), end
            else:  # it is a part of a line
                rest, done = rest + text[done:end], end
            line += text.count("\n", start, end)
        account = Account(rest + text[done:], lambda t: self.occurs(t.encode(errors="replace")))
        found = list(account.listings()) if account.parts else []
        for items, line, name in sorted(lists, key=lambda each: -len(each[0]))[:_MOST_LISTS]:
            others = [p for p in account.parts if p.line != line or "," in str(p.content)]
            found += (
                account.settle(each, others) for each in listings.from_data(items, line, name)
            )
        return found, vocabularies

    def _spelled(self, listing: Listing, vocabularies: Sequence[Vocabulary]) -> Iterator[Reading]:
        """Try every spelling on the first merges, and those that make most sense on all."""
        sense = lru_cache(None)(
            lambda pairs: max(self._sense(pairs, m) for m in self._markers(pairs))
        )
        every = spellings.spellings(listing, self._letters, len(self.specials), vocabularies)
        tried = [(sense(tuple(each.spell(listing.rows[:_SAMPLE]))), each) for each in every]
        best, seen = max(score for score, _ in tried), set[tuple[Spelled, ...]]()
        for spelling in (spelling for score, spelling in tried if score == best):
            pairs = tuple(spelling.spell(listing.rows))
            if pairs and pairs not in seen and (best or not seen):
                seen.add(pairs)
                for marker in self._markers(pairs):
                    score = self._sense(pairs[:_SCORED], marker)
                    yield Reading(pairs, listing, spelling.note, marker, score)

    def _markers(self, pairs: Sequence[Spelled]) -> list[str | None]:
        """Find the end-of-word marker in a list. One that the corpus holds too may be none."""
        made = {left + right for left, right in pairs}
        names = [USUAL_MARKER, (self.marker or "").encode()]
        pieces = {name[n : n + 2] for name in names for n in range(len(name) - 1)}
        if not all(map(self.occurs, made & pieces)):  # the marker's own characters are merged
            return [None]
        ends = dict.fromkeys(_text(right or left) for left, right in pairs if right not in made)
        lefts = {_text(left) for left, _ in pairs}
        signs = [end for end in ends if end not in lefts and spellings.is_sign(end, self._letters)]
        if len({right for _, right in pairs}) == 1:  # a sign on every line is a part of the layout
            signs = []
        usual = dict.fromkeys(filter(None, [self.marker, *MARKERS, *signs]))
        found = [name for name in usual if any(end.endswith(name) for end in ends)]
        absent = [name for name in found if not self.occurs(name.encode())]
        if absent and absent[0] in (self.marker, *MARKERS):
            return [absent[0]]
        # A marker follows every word, so it is merged early.
        early = [n for n in found if any(r.endswith(n.encode()) for _, r in pairs[:_SAMPLE])]
        return [*absent[:2], None] if absent else [None, *early[:2]]

    def _sense(self, pairs: Sequence[Spelled], marker: str | None) -> int:
        """Count the merges that make a new token of the corpus out of two that exist by then."""
        made: set[bytes] = set()
        sense = 0
        for left, right in pairs:
            token = left + right
            cuts = [len(left)] if right else range(1, min(len(token), 50))  # if only it is given
            halves = ((token[:cut], token[cut:]) for cut in cuts if cut)
            builds = any(all(t in made or is_symbol(t, marker) for t in two) for two in halves)
            is_real = builds and token not in made and self._could_occur(token, marker)
            sense += is_real or "\ufffd".encode() in token  # what that stood for is lost
            made.add(token)
        return sense

    def _could_occur(self, token: bytes, marker: str | None) -> bool:
        """Tell whether the corpus holds a token, which may end in the marker or in a part of it."""
        name = (marker or self.marker or "").encode() or USUAL_MARKER
        starts = (name[:n] for n in range(len(name) + 1) if token.endswith(name[:n]))
        return token in name or any(self.occurs(token.removesuffix(start)) for start in starts)

    def damaged(self, readings: Sequence[Reading]) -> Iterator[Reading]:
        """Yield a reading for each way in which the submission shows traces of a loss."""
        for reading in readings[:2]:
            rows = reading.listing.rows
            tokens = {token for pair in reading.pairs for token in pair}
            keeps_bytes = isinstance(rows[0].left, bytes) or not all(map(_is_text, tokens))
            if keeps_bytes or not reading.is_exact:
                continue
            written = [str(token) for row in rows for token in (row.left, row.right)]
            traces = "\0".join(["", *written, ""])
            if all(self.occurs(a + b) for a, b in reading.pairs if b"?" in a + b):
                traces = traces.replace("?", "!")  # these question marks are the corpus's own
            for loss in (loss for loss in _LOSSES if re.search(loss.trace, traces)):
                # A loss that would have changed the file's own tokens did not happen to it.
                if {*map(loss.write, tokens)} <= {*written, *map(_text, tokens)}:
                    yield replace(reading, loss=loss)
        firsts = {id(each.listing): each for each in reversed(readings)}
        lined = [each for each in readings if firsts[id(each.listing)] is each]
        for reading in [each for each in lined if isinstance(each.listing, LineListing)][:3]:
            yield from self._bare(reading)

    def _bare(self, reading: Reading) -> Iterator[Reading]:
        """Yield the readings of lines that seem to hold unescaped spaces or line feeds."""
        listing = reading.listing
        assert isinstance(listing, LineListing)
        lines = [str(part.content) for part in (*(r.part for r in listing.rows), *listing.doubtful)]
        text = "\n".join(lines)
        if not (listing.doubtful or re.search(r"(?m)\s\s|^\s|\t| $|['\"(\[] ", text)):
            return
        # A misread line can make any sign look like a marker.
        marker = reading.marker if reading.marker in (self.marker, *MARKERS) else None
        bare = partial(BareReading, reading.pairs, listing, "", marker, reading.sense)
        for loss in (loss for loss in _LOSSES + _BARE_WRITINGS if re.search(loss.trace, text)):
            whats = filter(None, [loss.what, "writes spaces and line feeds unescaped"])
            yield bare(loss=loss._replace(what=", and ".join(whats)))
        if listing.doubtful and all(line == line.strip() for line in lines):
            what = "lost the spaces at the ends of its lines"
            yield bare(loss=Loss(what, "", _text), is_stripped=True)

    def misread(self, reading: Reading, position: int, pair: Spelled | None) -> str:
        """Say why a merge that seems wrong may only have been misread, if it may."""
        part, listing, pairs = reading.part_at(position), reading.listing, list(reading.pairs)
        assert part, "the list has not ended"
        if (len({*pairs}) > 5 and pairs == sorted(pairs)) or not listing.is_ordered:
            return part.problem("is in a list that is sorted, or a set, so its order is lost.")
        cells = tuple(re.split(r"\s*[,;\t|]\s*", str(part.content).strip(" |")))
        if position == 0 and cells in COLUMN_NAMES:
            return part.problem("could be a heading or a merge. Remove it if it is a heading.")
        return "" if pair and self._is_clear(reading, position, pair) else part.in_doubt()

    def _is_clear(self, reading: Reading, position: int, pair: Spelled) -> bool:
        """Tell whether a merge can only mean what it was read as."""
        rows, loss = reading.listing.rows, reading.loss
        if not all(pair) or (loss and loss.trace and re.search(loss.trace, _text(b"".join(pair)))):
            return False
        if isinstance(rows[0].left, bytes):
            return True
        is_guessed = reading.note or (rows[0].rest.strip("… ") and not reading.listing.is_data)
        by_chance = max(min(len(rows), _SCORED) / 2, 2 - 2 * position)
        if is_guessed and reading.sense <= by_chance:
            return False  # a notation or a layout that explains so little is not the student's
        made = {left + right for left, right in reading.pairs[:position]}
        # A letter that the corpus lacks is a slip. Anything else may be an unknown notation.
        odd = [t for t in pair if t not in made and not self._could_occur(t, reading.marker)]
        return all(len(token) == 1 and token.isalpha() and reading.sense for token in odd)

    def vocabulary_fault(
        self, vocabulary: Vocabulary, pairs: Sequence[Spelled], marker: str | None
    ) -> str:
        """Name an entry that a whole vocabulary lacks, or should not have.

        One that does not hold both the symbols and new tokens is only a part, and is not judged.
        """
        made = [left + right for left, right in pairs]
        symbols = {token for pair in pairs for token in pair if _is_text(token)} - {*made}
        is_bytes = all(isinstance(token, bytes) for token in vocabulary.values())
        specials = [name.encode() for name in self.specials]
        needed, faults = [token for token in made if is_bytes or _is_text(token)] + specials, []
        notations = list(spellings.NOTATIONS.values())
        notations += (partial(spellings.signed, {sign: " "}, str.encode) for sign in SPACE_SIGNS)
        for notation in notations:
            tokens = [spellings.entry(token, notation) for token in vocabulary.values()]
            held = {*tokens, *(str(t).encode(errors="replace") for t in vocabulary.values())}
            if symbols <= held and not held.isdisjoint(made):
                extra = {*tokens} - {*made, *specials}
                junk = [
                    t
                    for t in tokens
                    if t in extra and not is_symbol(t, marker) and not _RESERVED.search(t)
                ]
                found = [f"It lacks {label(token)}." for token in needed if token not in held]
                faults.append(found + [f"It has {label(t)}, which no merge makes." for t in junk])
        return min(faults, key=len)[0] if faults and all(faults) else ""


def is_symbol(token: bytes, marker: str | None) -> bool:
    """Tell whether a token is one byte or one character, with or without the marker."""
    bare = token.removesuffix((marker or "").encode())
    return len(bare) <= 1 or (len(bare) <= 4 and len(bare.decode(errors="surrogateescape")) == 1)


def _is_text(token: bytes) -> bool:
    return token.decode(errors="ignore").encode() == token


def _is_collection(items: list[Any]) -> bool:
    """Tell a list of merges or a vocabulary from one token, one merge or one record."""
    if isinstance(items, Entries):
        return not listings.is_record(items) or len(items) > 8
    if len(items) > 3:
        return not isinstance(items[0], int)
    if isinstance(items[0], str):
        return all(re.fullmatch(r"\S+ \S+", str(item)) for item in items)
    # Two lists of small numbers may be the byte values of one merge's tokens.
    cells = [cell for item in items if isinstance(item, list) for cell in item]
    is_bytes = all(isinstance(cell, int) and cell < 256 for cell in cells)
    return isinstance(items[0], list) and isinstance(items[-1], list) and not is_bytes


def _with_rivals(reading: Reading, readings: Sequence[Reading]) -> Reading:
    """Put any other printed list in doubt, unless it only repeats merges of this one."""
    printed = (r for r in reversed(readings) if r.listing.is_data and r.sense and r.is_exact)
    best = {(each.listing.rows[0].part.line, each.listing.label): each for each in printed}
    for row in reading.listing.rows:
        best.pop((row.part.line, reading.listing.label), None)
    rivals = [each for each in best.values() if not {*each.pairs} <= {*reading.pairs}]
    doubtful = (*(each.listing.rows[0].part for each in rivals), *reading.listing.doubtful)
    return replace(reading, listing=replace(reading.listing, doubtful=doubtful))


def _no_merges(content: object) -> BPEError:
    """Make the error for a submission in which no pair could be read. It quotes the first part."""
    lines = content.split("\n") if isinstance(content, str) else []
    parts = [Part(number, 0, line) for number, line in enumerate(lines, 1) if line.strip()]
    parts += [Part(0, 1, content[0])] if isinstance(content, list) and content else []
    problem = parts[0].problem("is not a pair of tokens.") if parts else "There are no merges here."
    return BPEError(f"{problem} {ADVICE}")
