"""Finding candidate lists of merges in lines of text: typed lists, tables and programs' logs.

A program prints every merge in the same form. So a line that could be a first merge, because it
holds two single symbols, is taken as a pattern, and all lines of that form make one candidate.
Each of the other lines is then certainly no merge, or it is in doubt: see `Account`.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, pairwise

from bpe.formats.tables import as_given
from bpe.teaching.checker.documents import STRING, unquoted
from bpe.teaching.checker.listings import BYTE_LIST, LEFT_NAMES, Listing, Part, Row, from_table

NAMES_MERGES = re.compile(r"(?i)merg|rule|codes|best|chos")
NAMES_COUNTS = re.compile(
    r"(?i)count[se]|freqs|frequencies|stats|candidate|pairs|\btie|vocab|corpus"
)
COLUMN_NAMES = (("0", "1"), ("a", "b"), ("x", "y"), ("l", "r"), ("i", "j"))

_LONGEST_LINE = 2_000  # only so much of a line is searched for its merge
_PATTERN_LINES = 400  # different lines that are tried as patterns
_MOST_FORMS = 16

# One symbol that stands apart from any word: a character, perhaps with a marker; an id; hex;
# base64; an escape; or a name in brackets.
_SYMBOL = re.compile(
    r"(?<![^\W_])(?:b'[^']{1,4}'|\\\w{1,5}|</?\w{2,12}>|</\w>|⟨\w+⟩|[\w+/-]{2}=="
    r"|[\w+/]{3}=(?!\S)|(?:[0-9]{1,7}|(?:0x)?[0-9a-fA-F]{2}|[^\W_](?:</\w>)?)(?![^\W_])"
    r"|(?<!\S)\S(?!\S))"
)
_BARE, _NUMBER = r"\S+?", r"(?<![\w.])[0-9]{1,9}+(?!\.?\w)"
_VARYING = re.compile(rf"({STRING}|{BYTE_LIST})|([0-9]+(?:\.[0-9]+)?)|(\s+)|(\0)|\[+|.")

_WORD = re.compile(r"[^\W\d_]{3,}|[\u2e80-\ud7ff]{2}")  # in Chinese, two characters are a word
_LOG_WORD = re.compile(
    r"(?i)(?<![a-z])(?:step|round|iter|epoch|merg|rule|count|freq|vocab|total|train|done|finish"
    r"|complet|time|elapsed|token|result|output|learn|best|pair|saved|size|corpus|version|left"
    r"|name|first|answer|homework)"
)
_DECORATION = re.compile(r"\s*(?:[-=*_~#+|:][-=*_~#+|: ]{4,}|---|\d+%\|.*)\s*")
_SECTION = re.compile(r"[-=#* ]*+(?:[A-Za-z ]{1,40}:|(?i:[a-z ]{0,20}vocab[a-z]*+))[-=#* ]*")
_JOINING = re.compile(r" (?:and|with|plus|to|&) ")
_SIDE = rf"{STRING}|{BYTE_LIST}|[^\s,()\[\]+]{{1,40}}"
_NAMED_PAIR = re.compile(
    rf"\(\s*({_SIDE})\s*,\s*({_SIDE})\s*\)|(?<![^\s:])({_SIDE}) ?\+ ?({_SIDE})"
)

# What a person types. These lines vary, so no form is learned from them.
_NUMBERING = re.compile(
    r"(?i:(?:and )?(?:then|next|finally|first|and)[,:]?\s+(?=\S+?[\s+,]))?"
    r"(?:(?i:merge|step|rule)\s*#?\d+(?:/\d+)?[.):]?\s+|(?i:merge):?\s+|#?\d+[.):]\s+|[-*•]\s+)?"
)
_TOKEN, _CELL = rf"{STRING}|\S+?", rf"{STRING}|[^\s,;|]+?"
_RESULT = r"(\s*(?:-+>|=>?|→|⇒)\s*\S.*|:\s*\d+|\s+\(.*\)|\s+\d+(?:\s+times)?|\s+# .*|)"
_TYPED = [
    re.compile(pattern + _RESULT)
    for pattern in (
        rf"\(\s*({_CELL})(?:\s*,\s*|\s+)({_CELL})\s*\)",
        rf"({_TOKEN})\s+[+&]\s+({_TOKEN})",
        rf"({_CELL})\+({_CELL})",
        rf"({_CELL})\s*[,;|]\s*({_CELL})",
        rf"({_TOKEN})\s+({_TOKEN})(?:\s+\1\2)?",
    )
]
_BETWEEN_TYPED = (
    r"[,;]?\s+(?=\d+[.)]\s)",
    r"(?<=\))\s*[,;]?\s*(?=\()",
    r"\s+[/|]\s+|\s*;\s*",
    r"[,;] +(?![^()]{0,99}\))",
    r"\s*[,/]\s*(?!w>)",
    r",? +(?:and )?then +",
    r" +(?=\S+\+\S)",
)


@dataclass(frozen=True)
class LineForm:
    """How one merge is laid out on a line: `before` LEFT `between` RIGHT `after`."""

    before: str = ""  # a regular expression, up to any spaces in front of the left token
    indent: str = ""  # those spaces
    between: str = " "
    after: str = ""  # only as far as it is the same on every line
    more: bool = False  # the line goes on after that
    echoes: int = 0  # how many more times the line shows the two tokens
    token: str = _BARE  # a regular expression

    @cached_property
    def start(self) -> re.Pattern[str]:
        """Matches what comes before the left token and its indent."""
        return re.compile(rf"\s*+{self.before}" if self.before else "")

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Matches a line of this form, however it is spaced."""
        between, after = (
            re.sub(r"(?:\\\s)+", r"\\s+", re.escape(s)) for s in (self.between, self.after)
        )
        if self.token != _BARE:  # the token's own pattern says where it ends
            after = ""
        elif not self.more:
            after += r",?\s*$" if after else r"\s*$"
        elif not (self.before or self.after.strip() or self.between.strip()):
            after = r"(?:\s+(?:-?[0-9.]+|\1\2))+\s*$"  # the other columns: numbers or the new token
        elif not self.between.strip():
            after += r"|\s*$"
        start = rf"\s*+{self.before}" + (r"\s++" if self.indent else "")
        return re.compile(rf"{start}({self.token}){between}({self.token})(?:{after})")

    def row(self, part: Part) -> Row | None:
        """Read a line, if it is in this form."""
        text = str(part.content)
        if not (match := self.pattern.match(text[:_LONGEST_LINE])):
            return None
        left, right = map(unquoted if self.token == STRING else str, match.groups())
        return Row(part, left, right, f"{text[: match.start(1)]} … {text[match.end(2) :]}")


@dataclass(frozen=True)
class LineListing(Listing):
    """Lines of one form with bare tokens, among which may be spaces and line feeds."""

    form: LineForm = LineForm()
    lines: tuple[str, ...] = ()


class Account:
    """Sorts a text's lines into merges, lines that are certainly none, and lines in doubt."""

    def __init__(self, text: str, occurs: Callable[[str], bool]) -> None:
        """`occurs` tells whether the corpus holds a text."""
        text = re.sub(r"\b(?:(?:np|numpy)\.u?int\d+|tensor)\((\d+)\)", r"\1", text)
        self.lines, self.occurs = tuple(_without_sections(text.split("\n"))), occurs
        self.parts = [Part(number, 0, line) for number, line in enumerate(self.lines, 1) if line]
        self.kinds = Counter(map(_kind, self.lines))

    def listings(self) -> Iterator[Listing]:
        r"""Yield each list of pairs that the lines could hold.

        >>> account = Account("Step 1: h + e\nCount: 5\nStep 2: he + n", "then".__contains__)
        >>> certain = (each for each in account.listings() if not each.doubtful)
        >>> [("h", "e"), ("he", "n")] in ([row[1:3] for row in each.rows] for each in certain)
        True
        """
        for form in _forms([line for line in self.lines if line.strip()]):
            rows = tuple(filter(None, map(form.row, self.parts)))
            label = " ".join(_WORD.findall(re.sub(r"\\.", "", form.before)))
            listing = LineListing(rows, label=label, form=form, lines=self.lines)
            yield self.settle(
                listing if form.token == _BARE else Listing(rows, label=label), self.parts, form
            )
        for table in _tables(self.lines):
            yield self.settle(replace(table, doubtful=()), table.doubtful)
        entries = [entry for part in self.parts for entry in _typed_entries(part)]
        yield self.settle(Listing(tuple(filter(None, map(_typed_row, entries)))), entries)
        yield from _new_tokens(self.parts)

    def settle(
        self, listing: Listing, parts: Sequence[Part], form: LineForm | None = None
    ) -> Listing:
        """Take the headings out of a listing, and note which of the other parts are in doubt."""
        if not listing.rows:
            return listing
        pairs = [(_as_text(row.left), _as_text(row.right)) for row in listing.rows]
        made = {left + right for left, right in pairs if right}
        read = {row.part[:2] for row in listing.rows}
        distinct, tokens = {*pairs}, made.union(*pairs)
        rows: list[Row] = []
        doubtful = list(listing.doubtful)
        for n, (row, pair) in enumerate(zip(listing.rows, pairs, strict=True)):
            is_output = listing.label or listing.is_data
            if is_output or not self._is_heading(listing.rows[n : n + 2], made, is_first=not rows):
                rows.append(row)
                others = self._pairs_in(row.rest, tokens) - {pair}
                doubtful += [row.part] if others and not NAMES_COUNTS.search(row.rest) else []
        if len(rows) == 1 and not (listing.label or listing.is_data):
            numbers = re.findall(r"\d+", str(rows[0].part.content))
            # One line with many numbers may be a list of ids or bytes, and no row.
            doubtful += [rows[0].part] if len(numbers) > 3 else []
        span = range(listing.rows[0].part.line, listing.rows[-1].part.line)
        for part in (part for part in parts if part[:2] not in read):
            text = str(part.content)[:_LONGEST_LINE]
            if form and form.before and (start := form.start.match(text)):
                # "Step 3: 259 tokens so far" begins like "Step 3: h + e", but is another kind.
                rest, between = text[start.end() :], form.between.strip()
                is_remark = bool(_LOG_WORD.search(rest)) and not (between and between in rest)
            elif form and not form.before and form.between.strip() in {*text} and part.line in span:
                is_remark = False  # it stands among the rows of a table, and has their separator
            else:
                is_remark = self._is_remark(part, listing, distinct, tokens)
            doubtful += [] if is_remark else [part]
        return replace(listing, rows=tuple(rows), doubtful=tuple(doubtful))

    def _is_remark(
        self, part: Part, listing: Listing, pairs: set[tuple[str, str]], tokens: set[str]
    ) -> bool:
        """Tell whether a line that is not in the list's form is certainly no merge."""
        text = str(part.content)[:_LONGEST_LINE]
        is_output = bool(listing.label or listing.is_data)  # a program's, and marked as such
        first = listing.rows[0]
        is_quoted = bool(re.search(STRING, str(first.part.content)))
        if _DECORATION.fullmatch(text) or (is_quoted and re.fullmatch(r"[\s\[\]{}(),;]+", text)):
            return True
        if (own := {*_WORD.findall(first.rest)} - tokens) and own <= {*_WORD.findall(text)}:
            return False  # the same statement printed it
        if not text.strip():  # it could be a merge of two blanks, printed as they are
            blanks = (text[0] + text[-1], "\n" + text[-1], text[0] + "\n", "\n\n")
            return is_output or not any(map(self.occurs, blanks))
        if tuple(re.findall(r"\w+", text.lower())) in COLUMN_NAMES:
            is_unlike = bool(first.numbers) or is_quoted
            return part.line < first.part.line and not listing.is_data and is_unlike
        words = [word for word in _WORD.findall(re.sub(STRING, "", text)) if word not in tokens]
        is_each_step = self.kinds[_kind(text)] >= max(2, len(listing.rows) - 1)
        if is_output and words and (NAMES_COUNTS.search(_kind(text)) or is_each_step):
            return True  # another statement of the program printed it
        if named := self._pairs_in(text, tokens):
            return is_output and bool(words) and named <= pairs  # it only repeats some merges
        if len(text.split()) == 1 and words and self.occurs(text.strip().lstrip("Ġ▁␣_")):
            return bool(_LOG_WORD.match(text))  # it could be a token whose partner was lost
        is_title = part.line < first.part.line and re.match(r"#+ [A-Z]\S+ \S", text)  # "# HW 1"
        return bool(words or is_title or re.search("[0-9]{6}", text))

    def _pairs_in(self, text: str, tokens: set[str]) -> set[tuple[str, str]]:
        """Find what could be merges in a text: (a, b), a + b, or a token beside its neighbour."""
        found = set()
        for match in _NAMED_PAIR.finditer(text):
            left, right = (_as_text(unquoted(side)) for side in match.groups() if side)
            has_word = any(len(s) > 3 and s.isalpha() and s not in tokens for s in (left, right))
            if not has_word or self.occurs(left + right):
                found.add((left, right))
        pieces = re.findall(rf"{STRING}|</w>|[^\s,;|/()-]+", _JOINING.sub(" ", text))
        for left, right in pairwise(
            _as_text(unquoted(piece.rstrip(".") or ".")) for piece in pieces
        ):
            known = [side in tokens or len(side) == 1 for side in (left, right)]
            occurs = any(known) and self.occurs((left + right).removesuffix("</w>"))
            if "…" in pieces:  # beside a merge, numbers and signs are a part of the layout
                is_pair = occurs and all(known) and (left + right).isalpha()
            else:  # tokens in hex or as ids do not occur as they stand
                is_pair = occurs or ({left, right} <= tokens and not self.occurs(left))
            found |= {(left, right)} if is_pair else set()
        return found

    def _is_heading(self, rows: Sequence[Row], made: set[str], is_first: bool) -> bool:
        """Tell whether the first of some rows is a line such as "Round 2" or "My merges"."""
        row, left, right = rows[0], _as_text(rows[0].left), _as_text(rows[0].right)
        if is_first and rows[1:] and (left.lower(), right.lower()) in COLUMN_NAMES:
            has_cells = re.search("[,;\t|]", str(row.part.content))
            is_unlike = len(row.numbers) < len(rows[1].numbers)
            return is_unlike or bool(has_cells and not self.occurs(left + right))
        if left in made or self.occurs(left + right):
            return False
        if (
            is_first
            and rows[1:]
            and len(row.numbers) < len(rows[1].numbers)
            and _WORD.search(left + right)
        ):
            return True  # it has words where the other rows have numbers
        if is_first and rows[1:] and re.fullmatch("[0-9]{2,} [0-9]{2,}", f"{left} {right}"):
            return bool(re.fullmatch(r"\D", str(rows[1].left)))  # two sizes, above letters
        is_name = is_first and re.match(r"[A-Z][a-z]{2}|# \w{3}", f"{left} {right}")
        is_numbered = re.fullmatch(r"(?![a-f]+ )[^\W\d_]{3,}:? [0-9][0-9.,/]*:?", f"{left} {right}")
        is_titled = _LOG_WORD.search(f"{left} {right}") and right not in made
        return bool(is_numbered or is_titled or (is_name and not self.occurs(left)))


def _kind(text: str) -> str:
    """Return the first words of a line, which lines printed by one statement have in common."""
    return " ".join(_WORD.findall(re.split(r"""['"(\[{:=]""", text[:80])[0])[:3])


def _as_text(token: object) -> str:
    return token.decode(errors="replace") if isinstance(token, bytes) else str(token)


def names_counts(label: str) -> bool:
    """Tell whether a label says that what follows is counts or a vocabulary, and not merges."""
    return bool(NAMES_COUNTS.search(label)) and not NAMES_MERGES.search(label)


def _without_sections(lines: Sequence[str]) -> Iterator[str]:
    """Blank the entries under a heading such as "Pair counts:", if merges are named elsewhere."""
    others = (line for line in lines if not NAMES_COUNTS.search(line))
    has_others, is_inside = any(map(_LOG_WORD.search, others)), False
    for line in lines:
        if has_others and _SECTION.fullmatch(line):
            is_inside = names_counts(line)
        elif is_inside:
            is_entry = re.match(r"\s+\S|\W*\d+\W*\s|.*\s\d+\W*$", line)
            is_inside = bool(
                is_entry and not re.match(r"(?i)\W*(?:step|round|merg|best|top)", line)
            )
            line = "" if is_inside else line
        yield line


def _forms(lines: Sequence[str]) -> list[LineForm]:
    """Learn forms from the lines that could be first merges. Two plain columns always count."""
    samples = {re.sub("[0-9]+", "0", line[:200]): line for line in reversed(lines)}
    tried = islice(dict.fromkeys([*lines[:20], *reversed(samples.values())]), _PATTERN_LINES)
    forms = Counter(f for text in tried for f in dict.fromkeys(_forms_of(text[:_LONGEST_LINE])))
    return list(dict.fromkeys([LineForm(), *(form for form, _ in forms.most_common(_MOST_FORMS))]))


def _forms_of(text: str) -> Iterator[LineForm]:
    for token in (STRING, BYTE_LIST, _NUMBER, _BARE):
        found = list(islice(re.finditer(_SYMBOL if token == _BARE else token, text), 12))
        # The keys of a record are strings too, but no tokens.
        found = [m for m in found if not (text[0] == "{" and text.startswith(":", m.end()))]
        # A sign such as + is a symbol too, so a bare right token may be the next but one.
        skipping = zip(found, found[2:], strict=False) if token == _BARE else ()
        for left, right in [*pairwise(found), *skipping]:
            between = text[left.end() : right.start()]
            is_one_number = between in (".", ":") and (left[0] + right[0]).isdigit()
            is_short = max(len(left[0]), len(right[0])) <= 14
            if is_short and re.fullmatch(r"\D{1,20}", between) and not is_one_number:
                yield _form(text, left, right, token)


def _form(text: str, left: re.Match[str], right: re.Match[str], token: str) -> LineForm:
    """Describe a line by what surrounds two of its parts, leaving out what may vary."""
    before, after = text[: left.start()], text[right.end() :].rstrip()
    new_token = rf"(?<![^\W\d]){re.escape(left[0] + right[0])}(?![^\W\d])"
    after, echoes = re.subn(new_token, "\0", after)
    fixed = re.split(r"""[\w\0]|(?<=.)['"]""", after, maxsplit=1)[0][:6]
    label = re.sub(new_token, "\0", before.strip())
    return LineForm(
        before="".join(map(_generalised, _VARYING.finditer(label))),
        indent=before[len(before.rstrip()) :] if label else "",
        between=text[left.end() : right.start()],
        after=fixed,
        more=after != fixed,
        echoes=echoes,
        token=token,
    )


def _generalised(part: re.Match[str]) -> str:
    """Write the regular expression for one part of the text in front of a pair."""
    string, number, spaces, new_token = part.groups()
    if string or number:
        return f"(?:{STRING}|{BYTE_LIST})" if string else r" *+[0-9]++(?:\.[0-9]+)?"
    if spaces or new_token:
        return r"\s*+" if spaces else _BARE
    return r"\[\[??" if part[0][0] == "[" else re.escape(part[0])  # NumPy's first row has two


def _tables(lines: Sequence[str]) -> Iterator[Listing]:
    """Read the lines as CSV or as a Markdown table.

    People put spaces round their cells, but in what a program wrote, a space is part of a token.
    So a table is read in both ways.
    """
    text = "\n".join(lines)
    for separator in (sign for sign in ",;\t|" if sign in text):
        reader, rows, line = csv.reader(io.StringIO(text), delimiter=separator, strict=True), [], 0
        with suppress(csv.Error):
            for cells in reader:
                is_blank = not any(cells) and len(cells) != 2  # two may be tokens that were lost
                if not is_blank and not _DECORATION.fullmatch(lines[line]):
                    rows.append((Part(line + 1, 0, lines[line]), cells))
                line = reader.line_num
            headed = ([cell.strip().lower() for cell in cells] for _, cells in rows[:20])
            heads = next((cells for cells in headed if {*cells} & {*LEFT_NAMES}), [])
            is_ours = "picked by hand" in heads  # the table that this app saves
            for read in [as_given] if is_ours else [str, lambda c: unquoted(c.strip() or c)]:
                yield from from_table([(part, [*map(read, cells)]) for part, cells in rows], heads)


def _typed_entries(part: Part) -> list[Part]:
    """Cut a line such as "e s, es t, l o" into its merges. Any other line stays whole."""
    text = re.sub(r"^[A-Za-z ]{4,40}[:=]\s*", "", str(part.content).strip()).rstrip(",;.")
    text = text[1:-1] if re.fullmatch(r"\[\(.*\)\]", text) else text
    for separator in _BETWEEN_TYPED:
        entries = [Part(part.line, *item) for item in enumerate(re.split(separator, text), 1)]
        if len(entries) > 1 and all(map(_typed_row, entries)):
            return entries
    return [part]


def _typed_row(part: Part) -> Row | None:
    """Read one typed merge, such as "2. es + t -> est"."""
    entry = re.sub(r"(?<=[\w)'\"][)'\"])[,;.]$", "", str(part.content).strip())
    texts = [_NUMBERING.sub("", entry, count=1), entry] if len(entry) < _LONGEST_LINE / 4 else []
    for text in texts:
        if match := next(filter(None, (form.fullmatch(text) for form in _TYPED)), None):
            rest = f"{entry.removesuffix(text)} … {match[3]}"
            return Row(part, unquoted(match[1]), unquoted(match[2]), rest)
    return None


def _new_tokens(parts: Sequence[Part]) -> Iterator[Listing]:
    """Read a submission that gives only the new tokens, as "es, est, lo" does."""
    rows = []
    for part in parts:
        label = r"^[A-Za-z ]{4,40}:\s*|^\d+[.)]\s+|^\d+:?\s+(?=b['\"])"
        text = re.sub(label, "", str(part.content).strip())
        pieces = re.split(r"[,;]\s*(?=.)", text.rstrip(",;")) if text else []
        if not all(re.fullmatch(rf"{STRING}|\S{{2,}}", piece) for piece in pieces):
            return
        numbered = enumerate(pieces, len(pieces) > 1)
        rows += [Row(Part(part.line, n, piece), unquoted(piece), "") for n, piece in numbered]
    yield Listing(tuple(rows), is_joined=True)
