"""Finding candidate lists of merges in lines of text: typed lists, tables and programs' logs.

A program prints every merge in the same form. So a line that could be a first merge, because it
holds two single symbols, is taken as a pattern, and all lines of that form make one candidate.
Each of the other lines is then certainly no merge, or it is in doubt: see `_Account`.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice, pairwise

from bpe.formats.tables import as_given
from bpe.teaching.checker.documents import STRING, unquoted
from bpe.teaching.checker.listings import (
    LEFT_NAMES,
    RIGHT_NAMES,
    LineForm,
    Listing,
    Part,
    RawPage,
    Row,
    Written,
    from_table,
)

Occurs = Callable[[str], bool]  # whether the corpus holds a text

NAMES_MERGES = re.compile(r"(?i)merg|rule|codes|best|chos")
NAMES_COUNTS = re.compile(r"(?i)counts|freqs|frequencies|stats|candidate|pairs|\btie|vocab|corpus")
COLUMN_LETTERS = (("a", "b"), ("x", "y"), ("l", "r"), ("i", "j"))  # that may head two columns

_LONGEST_LINE = 2_000  # only so much of a line is searched for its merge
_PATTERN_LINES = 400  # different lines that are tried as patterns
_MOST_FORMS = 16
_MOST_BETWEEN = 20  # characters between the two tokens of a merge

# One symbol that stands apart from any word: a character, perhaps with a marker; an id; hex;
# base64; an escape; or a name in brackets.
_SYMBOL = re.compile(
    r"(?<![^\W_])(?:b'[^']{1,4}'|\\\w{1,5}|</?\w{2,12}>|</\w>|⟨\w+⟩|%[0-9A-F]{2}|[\w+/-]{2}=="
    r"|[\w+/]{3}=(?!\S)|(?:[0-9]{1,7}|(?:0x)?[0-9a-fA-F]{2}|[^\W_](?:</\w>)?)(?![^\W_])"
    r"|(?<!\S)\S(?!\S))"
)
_BYTE_LIST = r"\[\d{1,3}(?:,? ?\d{1,3})*+\]|\(\d{1,3}(?:, ?\d{1,3})*+,?\)"
_NUMBER = r"(?<![\w.])[0-9]{1,9}+(?!\.?\w)"
_WRAPPED_NUMBER = re.compile(r"\b(?:(?:np|numpy)\.u?int\d+|tensor)\((\d+)\)")
_VARYING = re.compile(rf"({STRING}|{_BYTE_LIST})|([0-9]+(?:\.[0-9]+)?)|(\s+)|(\0)|\[+|.")

_WORD = re.compile(r"[^\W\d_]{3,}|[\u2e80-\ud7ff]{2}")  # in Chinese, two characters are a word
_LOG_WORD = re.compile(
    r"(?i)(?<![a-z])(?:step|round|iter|epoch|merg|rule|count|freq|vocab|total|train|done|finish"
    r"|complet|time|elapsed|token|result|output|learn|best|pair|saved|size|corpus|version|left"
    r"|name|first|answer|homework)"
)
_DECORATION = re.compile(r"\s*(?:[-=*_~#+|:][-=*_~#+|: ]{4,}|[\[\]{}()]+[,;]?|---)\s*")
_SECTION = re.compile(r"[-=#* ]*+(?:[A-Za-z ]{1,40}:|(?i:[a-z ]{0,20}vocab[a-z]*+))[-=#* ]*")
_SIDE = rf"{STRING}|{_BYTE_LIST}|[^\s,()+]{{1,40}}"
_PLAIN_PAIR = re.compile(
    rf"\(\s*({_SIDE})\s*,\s*({_SIDE})\s*\)|(?<![^\s:])({_SIDE}) ?\+ ?({_SIDE})"
)

# What a person types. These lines vary, so no form is learned from them.
_NUMBERING = re.compile(
    r"(?i:(?:and )?(?:then|next|finally|first|and)[,:]?\s+(?=\S+?[\s+,]))?"
    r"(?:(?i:merge|step|rule)\s*#?\d+(?:/\d+)?[.):]?\s+|(?i:merge):?\s+|#?\d+[.):]\s+|[-*•]\s+)?"
)
_TOKEN, _CELL = rf"{STRING}|\S+?", rf"{STRING}|[^\s,;|]+?"
_RESULT = r"(?P<rest>\s*(?:-+>|=>?|→|⇒)\s*\S.*|:\s*\d+|\s+\(.*\)|\s+\d+(?:\s+times)?|\s+# .*)?"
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


def find(text: str, occurs: Occurs, listed: bool = False) -> list[Listing]:
    """Find each list of pairs that the lines could hold.

    With `listed`, the lines are the items of a list, so none can be a title or a remark.

    >>> found = find("Step 1: h + e\\nCount: 5\\nStep 2: he + n", "then".__contains__)
    >>> [[row[1:3] for row in each.rows] for each in found if not each.doubtful][0]
    [('h', 'e'), ('he', 'n')]
    """
    lines = tuple(_without_sections(_WRAPPED_NUMBER.sub(r"\1", text).split("\n")))
    parts = [Part(number, line) for number, line in enumerate(lines, 1) if line]
    account, listings = _Account(parts, occurs, listed), []
    for form in _forms([line for line in lines if line.strip()]):
        found = [each for part in parts if (each := _row(part, form))]
        label = " ".join(_WORD.findall(re.sub(r"\\.", "", form.before)))
        listing = Listing(tuple(row for row, _ in found), plain=not form.more, label=label)
        listing, remarks = account.settle(listing, [rest for _, rest in found], form)
        page = RawPage(lines, form, remarks) if form.token == LineForm.token else None
        listings.append(replace(listing, page=page))
    for listing, rests in _tables(lines):
        listings.append(account.settle(listing, rests)[0])
    entries = [entry for part in parts for entry in _typed_entries(part)]
    found = [each for entry in entries if (each := _typed_row(entry))]
    typed = Listing(tuple(row for row, _ in found))
    listings.append(_Account(entries, occurs, listed).settle(typed, [r for _, r in found])[0])
    return listings + list(_new_tokens(parts))


def for_data(listing: Listing, text: str, occurs: Occurs, own_line: int) -> Listing:
    """Account for the lines round a printed list. `text` is without the printed lists."""
    lines = _without_sections(text.split("\n"))
    parts = [Part(number, line) for number, line in enumerate(lines, 1) if line.strip()]
    account = _Account(parts, occurs)
    others = (p for p in parts if p.line != own_line or _PLAIN_PAIR.search(str(p.content)))
    doubtful = [part for part in others if not account.is_remark(part, listing, is_output=True)]
    return replace(listing, doubtful=(*listing.doubtful, *doubtful))


class _Account:
    """Sorts lines into merges, lines that are certainly none, and lines in doubt."""

    def __init__(self, parts: Sequence[Part], occurs: Occurs, listed: bool = False) -> None:
        self.parts, self.occurs, self.listed = parts, occurs, listed
        self.kinds = Counter(_kind(str(part.content)) for part in parts)
        self._listing: Listing | None = None
        self._tokens: set[str] = set()

    def settle(
        self, listing: Listing, rests: Sequence[str], form: LineForm | None = None
    ) -> tuple[Listing, frozenset[int]]:
        """Return the listing without its headings and with its doubts, and the remarks' lines.

        `rests` is what else stands on the line of each row.
        """
        made = {str(row.left) + str(row.right) for row in listing.rows}
        rows: list[Row] = []
        doubtful = []
        for row, rest in zip(listing.rows, rests, strict=True):
            if self.listed or not self._is_heading(row, listing, made, is_first=not rows):
                rows.append(row)
                if rest and not NAMES_COUNTS.search(rest) and self._mentions(rest, listing, row):
                    doubtful.append(row.part)
        read = {row.part.place for row in listing.rows} | {(n, 0) for n in listing.inner_lines}
        remarks = {row.part.line for row in listing.rows} - {row.part.line for row in rows}
        start = re.compile(rf"\s*+{form.before}") if form and listing.label else None
        for part in (part for part in self.parts if part.place not in read):
            text = str(part.content)[:_LONGEST_LINE]
            if start and form and (match := start.match(text)):
                # "Step 3: 259 tokens so far" begins like "Step 3: h + e", but is another kind.
                rest, between = text[match.end() :], form.between.strip()
                is_remark = bool(_LOG_WORD.search(rest)) and not (between and between in rest)
            else:
                is_remark = self.is_remark(part, listing, is_output=bool(start))
            if is_remark and not self.listed:
                remarks.add(part.line)
            else:
                doubtful.append(part)
        return replace(listing, rows=tuple(rows), doubtful=tuple(doubtful)), frozenset(remarks)

    def is_remark(self, part: Part, listing: Listing, is_output: bool) -> bool:
        """Tell whether a line that is not in the list's form is certainly no merge.

        With `is_output`, the list is a program's, and is marked as such by brackets or by words.
        """
        text, tokens = str(part.content)[:_LONGEST_LINE], self._tokens_of(listing)
        if not text.strip():  # it could be a merge of two blanks, printed as they are
            return is_output or not any(map(self.occurs, ("  ", "\n\n", " \n", "\n ")))
        if _DECORATION.fullmatch(text):
            return True
        words = [word for word in _WORD.findall(re.sub(STRING, "", text)) if word not in tokens]
        label = re.split(r"""['"(\[{]""", text)[0]
        is_other = NAMES_COUNTS.search(label) or self.kinds[_kind(text)] > 1
        if is_output and is_other and (words or re.search("[0-9]", text)):
            return True  # another statement of the program printed it
        if self._mentions(text, listing):
            is_title = bool(listing.rows) and part.line < listing.rows[0].part.line
            if is_title and tuple(re.split(r"\W+", text.strip().lower())) in COLUMN_LETTERS:
                return bool(re.search("['\"]", str(listing.rows[0].part.content)))
            named = {_named(match) for match in _PLAIN_PAIR.finditer(text)}
            merges = {(str(row.left), str(row.right)) for row in listing.rows}
            return is_output and bool(words and named) and named <= merges  # it repeats a merge
        if len(text.split()) == 1 and words and self.occurs(text.strip().lstrip("Ġ▁␣_")):
            return bool(_LOG_WORD.match(text))  # it could be a token whose partner was lost
        return bool(words or re.search(r"[0-9]{6}", text))

    def _tokens_of(self, listing: Listing) -> set[str]:
        if listing is not self._listing:
            sides = ((_as_text(row.left), _as_text(row.right)) for row in listing.rows)
            self._listing, self._tokens = listing, {t for a, b in sides for t in (a, b, a + b)}
        return self._tokens

    def _mentions(self, text: str, listing: Listing, own: Row | None = None) -> bool:
        """Tell whether a text holds what could be a merge, other than the one of its `own` row."""
        tokens, mine = self._tokens_of(listing), own and (str(own.left), str(own.right))
        for match in _PLAIN_PAIR.finditer(text):
            named = _named(match)
            is_wordy = any(
                len(side) > 3 and side.isalpha() and side not in tokens for side in named
            )
            if named != mine and (not is_wordy or self.occurs("".join(named))):
                return True
        if own and listing.label:
            return False
        found = re.findall(rf"{STRING}|</w>|[^\s,;|/()-]+", text)
        for left, right in pairwise(_as_text(_cell(piece)) for piece in found):
            known = [side in tokens or len(side) == 1 for side in (left, right)]
            if (left, right) == mine or not any(known) or (own and (left + right).isdigit()):
                continue
            is_coded = left in tokens and right in tokens and not (left + right).isalpha()
            is_short = len(found) == 2 and all(known) and (left + right).isalpha()
            if is_coded or is_short or self.occurs((left + right).removesuffix("</w>")):
                return True
        return False

    def _is_heading(self, row: Row, listing: Listing, made: set[str], is_first: bool) -> bool:
        """Tell a line such as "Round 2", "My merges" or "0,1" from a merge."""
        left, right, second = row.left, row.right, listing.rows[1:2]
        if not isinstance(left, str) or not isinstance(right, str) or listing.label:
            return False
        if is_first and second and second[0].numbers and not row.numbers and not listing.plain:
            return not self.occurs(left + right)  # it has words where the other rows have numbers
        if is_first and (left, right) == ("0", "1") and re.search("[,;\t]", str(row.part.content)):
            return bool(second) and "01" not in {second[0].left, second[0].right}  # pandas's
        if left in made or self.occurs(left + right):
            return False
        if is_first and re.fullmatch("[0-9]{2,} [0-9]{2,}", f"{left} {right}"):  # two sizes
            return bool(second) and not re.fullmatch("[0-9a-fA-F]+", str(second[0].left))
        if not is_first:
            is_numbered = re.fullmatch(r"[^\W\d_]{3,} [0-9][0-9.,/]*:?", f"{left} {right}")
            recurs = is_numbered and self.kinds[_kind(str(row.part.content))] > 1
            return bool(recurs or _LOG_WORD.match(left) or re.fullmatch(r"[A-Z][a-z]+:", left))
        is_name = re.match(r"[A-Z][a-z]{2}|# \w{3}", f"{left} {right}") and not self.occurs(left)
        return right not in made and bool(is_name or _LOG_WORD.search(f"{left} {right}"))


def _kind(text: str) -> str:
    """Return the first words of a line, which lines printed by one statement have in common."""
    return " ".join(_WORD.findall(re.split(r"""['"(\[{:=]""", text[:80])[0])[:2])


def _named(pair: re.Match[str]) -> tuple[str, ...]:
    return tuple(str(_cell(side)) for side in pair.groups() if side)


def _as_text(token: Written) -> str:
    return token.decode(errors="replace") if isinstance(token, bytes) else str(token)


def _without_sections(lines: Sequence[str]) -> Iterator[str]:
    """Blank the entries under a heading such as "Pair counts:", if merges are named elsewhere."""
    others = (line for line in lines if not NAMES_COUNTS.search(line))
    has_others, is_inside = any(map(_LOG_WORD.search, others)), False
    for line in lines:
        if has_others and _SECTION.fullmatch(line):
            is_inside = bool(NAMES_COUNTS.search(line)) and not NAMES_MERGES.search(line)
        elif is_inside:
            is_entry = re.match(r"\s+\S|\W*\d+\W*\s|.*\s\d+\W*$", line)
            is_inside = bool(is_entry) and not re.match(
                r"(?i)\W*(?:step|round|merg|best|top)", line
            )
            line = "" if is_inside else line
        yield line


def _cell(written: str) -> Written:
    """Take the quotes off a token. Digits stay text: only the corpus can tell if they are ids."""
    return unquoted(written) if len(written) > 2 and re.fullmatch(STRING, written) else written


def _forms(lines: Sequence[str]) -> list[LineForm]:
    """Learn forms from the lines that could be first merges. Two plain columns always count."""
    samples = {re.sub("[0-9]+", "0", line[:200]): line for line in reversed(lines)}
    in_order = dict.fromkeys([*lines[:20], *reversed(samples.values())])
    forms = Counter(
        form
        for text in islice(in_order, _PATTERN_LINES)
        for form in dict.fromkeys(_forms_of(text[:_LONGEST_LINE]))
    )
    return list(dict.fromkeys([LineForm(), *(form for form, _ in forms.most_common(_MOST_FORMS))]))


def _forms_of(text: str) -> Iterator[LineForm]:
    for kind in (STRING, _BYTE_LIST, _NUMBER):
        found = list(islice(re.finditer(kind, text), 12))
        # The keys of a record are strings too, but no tokens.
        values = [m for m in found if not (text[0] == "{" and text.startswith(":", m.end()))]
        for left, right in pairwise(values):
            is_short = max(len(left[0]), len(right[0])) <= 12
            if is_short and 0 < right.start() - left.end() <= _MOST_BETWEEN:
                yield _form(text, left.span(), right.span(), kind)
    symbols = list(islice(_SYMBOL.finditer(text[:200]), 10))
    # A sign such as + is a symbol too, so the right token may be the next symbol but one.
    for left, right in [*pairwise(symbols), *zip(symbols, symbols[2:], strict=False)]:
        between = text[left.end() : right.start()]
        if 0 < len(between) <= _MOST_BETWEEN and not re.search("[0-9]", between):
            yield _form(text, left.span(), right.span(), LineForm.token)


def _form(text: str, left: tuple[int, int], right: tuple[int, int], token: str) -> LineForm:
    """Describe a line by what surrounds two of its parts, leaving out what may vary."""
    first, second = text[slice(*left)], text[slice(*right)]
    before, after = text[: left[0]], text[right[1] :].rstrip()
    is_joined = rf"(?<![^\W\d]){re.escape(first + second)}(?![^\W\d])"
    after, echoes = re.subn(is_joined, "\0", after)
    fixed = re.split(r"""[\w\0]|(?<=.)['"]""", after, maxsplit=1)[0][:6]
    label = re.sub(is_joined, "\0", before.strip())
    return LineForm(
        before="".join(map(_generalised, _VARYING.finditer(label))),
        indent=before[len(before.rstrip()) :] if label else "",
        between=text[left[1] : right[0]],
        after=fixed,
        more=after != fixed,
        echoes=echoes,
        token=token,
    )


def _generalised(part: re.Match[str]) -> str:
    """Write the regular expression for one part of the text in front of a pair."""
    string, number, spaces, joined = part.groups()
    if string:
        return f"(?:{STRING}|{_BYTE_LIST})"
    if number:
        return r" *+[0-9]++(?:\.[0-9]+)?"
    if spaces:
        return r"\s*+"
    if part[0][0] == "[":  # NumPy opens its first row with two
        return r"\[\[??"
    return r"\S+?" if joined else re.escape(part[0])


@lru_cache(maxsize=256)
def _compiled(form: LineForm) -> re.Pattern[str]:
    def spaced(text: str) -> str:
        return r"\s+".join(map(re.escape, re.split(r"\s+", text)))

    if form.token != LineForm.token:  # the token's own pattern says where it ends
        ending = ""
    elif not form.more:
        ending = rf"{spaced(form.after)},?\s*$" if form.after else r"\s*$"
    elif form.before or form.after.strip() or form.between.strip():
        ending = spaced(form.after) + ("" if form.between.strip() else r"|\s*$")
    else:  # with nothing else to go by, the other columns must be numbers or the new token
        ending = r"(?:\s+(?:-?[0-9.]+|\1\2))+\s*$"
    start = rf"\s*+{form.before}" + (r"\s++" if form.indent else "")
    return re.compile(rf"{start}({form.token}){spaced(form.between)}({form.token})(?:{ending})")


def _row(part: Part, form: LineForm) -> tuple[Row, str] | None:
    """Read a line in a form. Return its merge, and the rest of the line."""
    text = str(part.content)
    if not (match := _compiled(form).match(text[:_LONGEST_LINE])):
        return None
    left, right = match.groups()
    if form.token == STRING:
        left, right = unquoted(left), unquoted(right)
    elif form.token == _NUMBER:
        left, right = int(left), int(right)
    elif form.token == _BYTE_LIST:
        try:
            left, right = (bytes(map(int, re.findall(r"\d{1,3}", side))) for side in (left, right))
        except ValueError:
            return None
    rest = f"{text[: match.start(1)]} … … {text[match.end(2) :]}"
    numbers = tuple(map(int, re.findall("[0-9]{1,12}", rest)[:12]))
    return Row(part, left, right, numbers), rest if rest.strip("… ") else ""


def _tables(lines: Sequence[str]) -> Iterator[tuple[Listing, list[str]]]:
    """Read the lines as CSV or as a Markdown table. Give each listing with its rows' other cells.

    People put spaces round their cells, but in what a program wrote, a space is part of a token.
    So a table is read in both ways.
    """
    text = "\n".join(lines)
    for separator in (sign for sign in ",;\t|" if sign in text):
        reader = csv.reader(io.StringIO(text), delimiter=separator)
        with suppress(csv.Error):
            rows, ends = [], [0]
            for cells in reader:
                rows.append((ends[-1], cells))
                ends.append(reader.line_num)
            inner = {n + 1 for start, end in pairwise(ends) for n in range(start + 1, end)}
            for read in (str, lambda cell: _cell(cell.strip() or cell)):
                for listing, rests in _table(rows, lines, read):
                    yield replace(listing, inner_lines=frozenset(inner)), rests


def _table(
    rows: Sequence[tuple[int, list[str]]], lines: Sequence[str], read: Callable[[str], Written]
) -> Iterator[tuple[Listing, list[str]]]:
    headed = ([cell.strip().lower() for cell in cells] for _, cells in rows[:20])
    heads = next((h for h in headed if {*h} & {*LEFT_NAMES} and {*h} & {*RIGHT_NAMES}), [])
    if "picked by hand" in heads:  # only the table that this app saves has it
        read = as_given
    table = [
        (Part(index + 1, lines[index]), list(map(read, cells)))
        for index, cells in rows
        if any(cells) and not _DECORATION.fullmatch(lines[index])
    ]
    cells_on = {part.line: cells for part, cells in table}
    for listing in from_table(table, heads):
        rests = [
            " ".join(
                "…" if cell in row[1:3] else _as_text(cell) for cell in cells_on[row.part.line]
            )
            for row in listing.rows
        ]
        yield listing, [""] * len(rests) if listing.plain else rests


def _typed_entries(part: Part) -> list[Part]:
    """Cut a line such as "e s, es t, l o" into its merges. Any other line stays whole."""
    text = re.sub(r"^[A-Za-z ]{4,40}[:=]\s*", "", str(part.content).strip()).rstrip(",;.")
    text = text[1:-1] if re.fullmatch(r"\[\(.*\)\]", text) else text
    for separator in _BETWEEN_TYPED:
        pieces = re.split(separator, text)
        entries = [Part(part.line, piece, number) for number, piece in enumerate(pieces, 1)]
        if len(entries) > 1 and all(map(_typed_row, entries)):
            return entries
    return [part]


def _typed_row(part: Part) -> tuple[Row, str] | None:
    """Read one typed merge, such as "2. es + t -> est". Return it, and what follows it."""
    entry = str(part.content).strip()
    if len(entry) > _LONGEST_LINE // 4:
        return None
    numbering = _NUMBERING.match(entry)
    for text in dict.fromkeys([entry[numbering.end() if numbering else 0 :], entry]):
        for form in _TYPED:
            if match := form.fullmatch(re.sub(r"(?<=[\w)'\"][)'\"])[,;.]$", "", text)):
                step = tuple(map(int, re.findall("[0-9]{1,9}", entry.removesuffix(text))[:1]))
                return Row(part, _cell(match[1]), _cell(match[2]), step), match["rest"] or ""
    return None


def _new_tokens(parts: Sequence[Part]) -> Iterator[Listing]:
    """Read a submission that gives only the new tokens, as "es, est, lo" does."""
    rows = []
    for part in parts:
        text = re.sub(r"^[A-Za-z ]{4,40}:\s*|^\d+[.)]\s+", "", str(part.content).strip())
        pieces = re.split(r"[,;]\s*(?=.)", text.rstrip(",;")) if text else []
        if not all(re.fullmatch(rf"{STRING}|\S{{2,}}", piece) for piece in pieces):
            return
        numbered = enumerate(pieces, len(pieces) > 1)
        rows += [Row(Part(part.line, piece, n), _cell(piece), "") for n, piece in numbered]
    yield Listing(tuple(rows), is_joined=True)
