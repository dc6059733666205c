"""The account of whatever a list leaves out: each entry is certainly no merge, or it is in doubt.

The rule is that a remark has a word of its own, and names no pair. A program's output may also
print pairs beside its merges, if it labels them as something else or does so at every step.
"""

import re
from collections import Counter
from collections.abc import Callable
from itertools import pairwise

from bpe.teaching.checker.documents import STRING, unquoted
from bpe.teaching.checker.listings import TOKEN, Entry, Listing, Merge

# Three letters, two Chinese characters, or a student's number.
WORD = re.compile(r"[^\W\d_]{3,}|[\u2e80-\ud7ff]{2}|[0-9]{7,}")
# A rule or a progress bar. A table's row of empty cells is neither.
DECORATION = re.compile(r"(?![ |]*$)\s*(?:[-=*_~#+|:][-=*_~#+|: ]{4,}|---|,{2,}|;{2,}|\d+%\|.*)\s*")
# The names that programs give to two columns, such as "a,b" and pandas's "0,1".
HEADER = re.compile(
    r"""(?ix) \W* (?: [a-z_]{3,} [,;\t|\ ]+ )*       # step,
    (?! .\ .\W*$ )                                   # but not the bare merge "a b"
    (?: 0\W+1 | a\W+b | x\W+y | l\W+r | i\W+j )      # a, b
    (?: [,;\t|\ ]+ [a-z_]{3,} )* \W*                 # , count
    """
)

_COUNTS = re.compile(r"(?i)count[se]|freqs|frequencies|stats|candidate|pairs|\btie|vocab|corpus")
_MERGES = re.compile(r"(?i)merg|rule|codes|best|chos")
_PIECE = re.compile(rf"(?![(\[])(?:{TOKEN})")
_LONGEST = 2_000  # only so much of a line is searched


def names_counts(label: str) -> bool:
    """Tell whether a label says that what follows is counts or a vocabulary, and not merges."""
    return bool(_COUNTS.search(label)) and not _MERGES.search(label)


def _label_of(line: str) -> str:
    """Return a line's first words, which the lines that one statement prints have in common."""
    label = re.match(r"""[^'"(\[{:=]{0,80}(?=['"(\[{:=]|$)""", line)
    return " ".join(WORD.findall(label[0])[:3]) if label else ""


def _as_text(token: object) -> str:
    return token.decode(errors="replace") if isinstance(token, bytes) else str(token)


class Account:
    """Judges the entries that one listing leaves out."""

    def __init__(self, listing: Listing, occurs: Callable[[str], bool]) -> None:
        """`occurs` tells whether the corpus holds a text."""
        self.listing, self.occurs, self.first = listing, occurs, listing.merges[0]
        self.pairs = {(_as_text(merge.left), _as_text(merge.right)) for merge in listing.merges}
        self.tokens = {left + right for left, right in self.pairs}.union(*self.pairs)
        self.layout = self._words(self.first.entry)  # what is printed round each merge
        self.labels = Counter(_label_of(str(entry.content)) for entry in listing.others)

    def doubts(self) -> list[Entry]:
        """List the entries that may hold a merge which the listing lacks."""
        crowded = [merge.entry for merge in self.listing.merges if self._holds_more(merge)]
        return crowded + [entry for entry in self.listing.others if not self._is_remark(entry)]

    def _holds_more(self, merge: Merge) -> bool:
        """Tell whether a merge's own entry names another pair too."""
        named = self._pairs_in(merge.rest) - {(_as_text(merge.left), _as_text(merge.right))}
        if len(self.listing.merges) == 1 and not self.listing.is_output:  # it may be a whole list
            numbers = re.findall(r"\d+", str(merge.entry.content))
            return bool(named or numbers[3:] or re.search(r"\b[^\W\d]\b", merge.rest))
        # Numbers, signs and words are more likely a part of the layout.
        tokens = (left + right for left, right in named if self._is_known(left, right))
        is_pair = any(token.isalpha() and self.occurs(token) for token in tokens)
        return is_pair and not _COUNTS.search(merge.rest)

    def _is_remark(self, entry: Entry) -> bool:
        """Tell whether an entry is certainly no merge."""
        text, is_output = str(entry.content)[:_LONGEST], self.listing.is_output
        is_above = entry[:2] < self.first.entry[:2]
        if is_above and HEADER.fullmatch(text):
            return True
        if entry.item and self.listing.is_data:  # a program put it in the same list
            return False
        if DECORATION.fullmatch(text) or (is_above and re.fullmatch(r"#+ [A-Z]\S+ \S.*", text)):
            return True
        if not text.strip():  # it could be a merge of two blanks, printed as they are
            blanks = (text[:1] + text[-1:], "\n" + text[-1:], text[:1] + "\n", "\n\n", "\r\n")
            return is_output or not any(map(self.occurs, blanks))
        # These are sizes, unless the merges are ids, or blank cells follow a row's number.
        if is_above and re.fullmatch("[0-9 ]{6,}", text) and not text.endswith("  "):
            return not re.search("[0-9]", _as_text(self.first.left))
        words, label = self._words(entry), _label_of(text)
        if words <= self.layout:
            return False
        is_each_step = label and self.labels[label] >= max(2, len(self.listing.merges) - 1)
        if is_output and (names_counts(label) or is_each_step):
            return True
        if self.layout and self.layout <= words:  # it may be a merge that came out badly
            return False
        if named := self._pairs_in(text):
            return is_output and named <= self.pairs  # it only repeats some merges
        # One or two bits of the corpus could be a merge of tokens that were never made.
        pieces = [piece.lstrip("Ġ▁␣_") for piece in _PIECE.findall(text)]
        if re.search("[0-9]", self.first.rest):  # the merges have numbers beside them too
            pieces = [piece for piece in pieces if not piece.isdigit()] or pieces
        is_title = text[0].isupper() and (is_above or len(pieces) == 1)
        is_title = is_title or text.endswith(":") or (is_above and len(words) > 1)
        is_bits = all(self.occurs(piece) and not piece.isdigit() for piece in pieces)
        # Signs cut a token such as "self.books" into pieces, so the words are counted too.
        is_long = min(len(pieces), sum(not word.isdigit() for word in text.split())) > 2
        return is_output or is_title or is_long or not is_bits

    def _words(self, entry: Entry) -> set[str]:
        text = re.sub(STRING, "", str(entry.content)[:_LONGEST])
        text = re.sub(r"\\[nrt]", " ", text)  # the letter of an escape is part of no word
        return {*WORD.findall(text)} - self.tokens - {"None"}  # None stands for a missing token

    def _is_known(self, *sides: str) -> bool:
        return all(side in self.tokens or len(side) == 1 for side in sides)

    def _pairs_in(self, text: str) -> set[tuple[str, str]]:
        """Find what could be merges in a text: a token and its neighbour, as in "w and e"."""
        text, found = re.sub(" (?:and|with|plus|to|&) ", " ", text[:_LONGEST]), set()
        for first, second in pairwise(_PIECE.finditer(text)):
            left, right = _as_text(unquoted(first[0])), _as_text(unquoted(second[0]))
            between = text[first.end() : second.start()].strip()
            is_set_out = between in (",", "+") or first.start() == 0  # as a merge would be
            # Tokens in hex or as ids do not occur as they stand.
            is_coded = {left, right} <= self.tokens and not self.occurs(left)
            is_new = self._is_known(left) or self._is_known(right)
            is_new = is_new and self.occurs((left + right).removesuffix("</w>"))
            if is_new or is_coded or (is_set_out and self._is_known(left, right)):
                found.add((left, right))
        return found
