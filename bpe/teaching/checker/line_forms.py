"""Finding the candidate lists of merges in a text: printed data, logs, tables and typed lists.

A program prints every merge in the same form. So a line that could be a first merge, because it
holds two single symbols, is taken as a pattern, and all lines of that form make one candidate.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, pairwise, zip_longest
from typing import Any

import regex

from bpe.errors import BPEError
from bpe.formats.tables import as_given
from bpe.teaching.checker import listings
from bpe.teaching.checker.documents import STRING, printed_in, unquoted
from bpe.teaching.checker.listings import BYTE_LIST, PAIR, TOKEN, Entry, Listing, Merge, Vocabulary
from bpe.teaching.checker.remarks import DECORATION, WORD, names_counts

Rows = list[tuple[Entry, list[str]]]  # a table: each line, with its cells

# Bounds on the work. They decide how much is tried, and never what a verdict is.
_LONGEST_LINE = 2_000  # only so much of a line is searched for its merge
_PATTERN_LINES = 400  # different lines that are tried as patterns
_MOST_FORMS = 16
_LONGEST_TOKEN, _MOST_LINES = 200, 12  # of one merge with unescaped blanks
_MOST_LISTS = 12  # a log may print thousands; the longest are read

# One symbol that stands apart from any word: a character, perhaps with a marker; an id; hex;
# base64; an escape; or a name in brackets.
_SYMBOL = re.compile(
    r"(?<![^\W_])(?:b'[^']{1,4}'|\\\w{1,5}|</?\w{2,12}>|</\w>|⟨\w+⟩|[\w+/-]{2}=="
    r"|[\w+/]{3}=(?!\S)|(?:[0-9]{1,7}|(?:0x)?[0-9a-fA-F]{2}|[^\W_](?:</\w>)?)(?![^\W_])"
    r"|(?<!\S)\S(?!\S))"
)
_BARE, _NUMBER = r"\S+?", r"(?<![\w.])[0-9]{1,9}+(?!\.?\w)"
_UNMADE = re.compile(r" ?\S+|\s")  # a bare token can be this, though no merge has made it
_VARYING = re.compile(rf"({STRING}|{BYTE_LIST})|([0-9]+(?:\.[0-9]+)?)|(\s+)|(\0)|\[+|.")
_SECTION = re.compile(
    r"(?:[-=#* ]*+[A-Za-z ]{1,40}(?<! ):|(?:[-=#*]++ *+|[A-Z]\w++ )*(?i:vocab)\w*)[-=#* ]*"
)
_IN_SECTION = re.compile(
    r"(?i)(?!\W*(?:step|round|merg|best|top))(?:\s+\S|\W*\d+\W*\s|.*\s\d+\W*$)"
)

# One merge as a person types it. Such lines vary, so no form is learned from them.
_TYPED = regex.compile(
    rf"""(?x) \G
    (?: ^[A-Za-z ]{{4,40}}[:=]\s* )?                                     # Merges:
    (?i: (?:and|then|next|finally|first|merge|step|rule)[,:]?\s+ )*      # and then
    (?: \#?\d+(?:/\d+)?[.):]\s+ | [-*•]\s+ )?                            # 2.
    (?-x:{PAIR})                                                         # es + t
    (?: \s*(?:-+>|=>?|→|⇒|:)\s*(?-x:{TOKEN}) | \s+\([^()]*\) | \s+\#\s.* )*?  # -> est (9 times)
    (?: \s*(?:[,;/|.]\s*|$) | \s+(?=\d+[.)]\s|\S+\+|(?:and\s)?then\s) | (?<=\))\s*(?=\(\D) )"""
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

    def read(self, line: Entry) -> list[Merge]:
        """Read a line's merge, if the line is in this form."""
        text = str(line.content)
        if not (match := self.pattern.match(text[:_LONGEST_LINE])):
            return []
        left, right = map(unquoted if self.token == STRING else str, match.groups())
        return [Merge(line, left, right, f"{text[: match.start(1)]} … {text[match.end(2) :]}")]

    def read_exactly(self, lines: Sequence[str]) -> tuple[list[Merge], list[Entry]]:
        """Read bare tokens that hold spaces and line feeds, as `print(left, right)` writes them."""
        start = re.compile(rf"[ \t]*+{self.before}{re.escape(self.indent)}" if self.before else "")
        merges, others, made, index = [], [], set[str](), 0
        while index < len(lines):
            entry = Entry(index + 1, 0, lines[index])
            text = "\n".join(lines[index : index + _MOST_LINES]).removesuffix("\n") + "\n"
            begun = start.match(text)
            if begun and (ways := sorted(self._ways_to_part(text[begun.end() :], made))):
                _, left, right, rest = ways[-1]
                merges.append(Merge(entry, left, right, f"{begun[0]} … {rest}"))
                made.add(left + right)
                index += (left + right).count("\n") * (1 + self.echoes)
            elif lines[index]:
                others.append(entry)
            index += 1
        return merges, others

    def _ways_to_part(self, text: str, made: set[str]) -> Iterator[tuple[Any, str, str, str]]:
        """Yield each two tokens that a text can begin with, and the rest of their line.

        Before them comes a sort key: tokens that exist by then are likeliest, and then the longest.
        """
        ending = self.after + ("" if self.more else "\n") or " "
        for left, more in _parted(text, self.between, made):
            for right, rest in _parted(more, ending, made):
                exist = all(token in made or len(token) == 1 for token in (left, right))
                if exist or "\n" not in left + right:
                    rest = rest.partition("\n")[0] if self.more else ""
                    yield (exist, len(left + right)), left, right, rest


def _parted(text: str, separator: str, made: set[str]) -> Iterator[tuple[str, str]]:
    """Yield each token that a text can begin with, before a separator, and what follows that."""
    end = 0
    while (end := text.find(separator, end + 1, _LONGEST_TOKEN)) > 0:
        if text[:end] in made or _UNMADE.fullmatch(text, 0, end):
            yield text[:end], text[end + len(separator) :]


def find_listings(content: object) -> tuple[list[Listing], list[Vocabulary]]:
    r"""Find each list of pairs that a text or some data could hold, and any vocabularies.

    >>> found, _ = find_listings("Step 1: h + e\nCount: 5\nStep 2: he + n")
    >>> [("h", "e"), ("he", "n")] in ([merge[1:3] for merge in each.merges] for each in found)
    True
    """
    text, lists = _without_lists(content)
    text = re.sub(r"\b(?:(?:np|numpy)\.u?int\d+|tensor)\((\d+)\)", r"\1", text)
    lines, kept = text.split("\n"), list(_without_sections(text.split("\n")))
    entries, found = _entries(kept), list(_from_lines(kept))
    if kept != lines:  # a section of counts is the merges if nothing else is
        found += (replace(each, label="counts") for each in _from_lines(lines))
    vocabularies = [listings.vocabulary_in(items, label) for items, _, label in lists]
    lists = [each for each, is_tokens in zip(lists, vocabularies, strict=True) if not is_tokens]
    for items, line, label in sorted(lists, key=lambda each: -len(each[0]))[:_MOST_LISTS]:
        others = [entry for entry in entries if entry.line != line or "," in str(entry.content)]
        for each in listings.from_data(items, line, label):
            found.append(replace(each, others=[*each.others, *others]))
    distinct: dict[object, Listing] = {}
    for each in sorted(found, key=lambda listing: (len(listing.others), bool(listing.glue))):
        written = ((merge.entry.line, merge.left, merge.right) for merge in each.merges)
        distinct.setdefault((names_counts(each.label), each.is_data and each.glue, *written), each)
    return [each for each in distinct.values() if each.merges], list(filter(None, vocabularies))


def no_merges(content: object) -> str:
    """Say that no pair could be read in a text or some data, quoting its first entry."""
    entries = _entries(content.rstrip().split("\n")) if isinstance(content, str) else []
    entries += [Entry(0, 1, content[0])] if isinstance(content, list) and content else []
    fault = entries[0].problem("is not a pair of tokens.") if entries else "There are no merges."
    return f"{fault} {listings.ADVICE}"


def _entries(lines: Sequence[str]) -> list[Entry]:
    return [Entry(number, 0, line) for number, line in enumerate(lines, 1) if line]


def _without_lists(content: object) -> tuple[str, list[tuple[list[Any], int, str]]]:
    """Take the printed lists out of a text. Give each with its line, and the words before it."""
    text = content if isinstance(content, str) else ""
    lists, rest, done, line = [], "", 0, int(bool(text))
    for start, end, value in printed_in(text) if text else [(0, 0, content)]:
        line += text.count("\n", done, start)
        if text and value is None:
            fault = "begins a list that Python could not read. Is it cut short?"
            raise BPEError(Entry(line, 0, text[start:].partition("\n")[0]).problem(fault))
        label = text[max(text.rfind("\n", 0, start) + 1, start - 80) : start]
        inner = list(listings.lists_in(value, label)) if isinstance(value, list) else []
        is_all, breaks = end - start >= len(text.strip()), text.count("\n", start, end)
        if is_all or any(listings.is_collection(items) for _, items in inner):
            lists += [(items, line, label) for label, items in inner]
            rest += text[done:start] + "\n" * breaks
        else:  # it is one token, one merge or one record, in a line
            rest += text[done:end]
        line, done = line + breaks, end
    return rest + text[done:], lists


def _without_sections(lines: Sequence[str]) -> Iterator[str]:
    """Blank the entries under a heading such as "Pair counts:"."""
    is_inside = False
    for line in lines:
        is_inside = is_inside and bool(_IN_SECTION.match(line))
        yield "" if is_inside else line
        is_inside = names_counts(line) if _SECTION.fullmatch(line) else is_inside


def _from_lines(lines: Sequence[str]) -> Iterator[Listing]:
    """Read some lines in each form that they show, as tables, and as typed lists."""
    entries = _entries(lines)

    def sorted_by(read: Callable[[Entry], list[Merge]]) -> tuple[list[Merge], list[Entry]]:
        found = list(map(read, entries))
        others = [entry for entry, merges in zip(entries, found, strict=True) if not merges]
        return [merge for merges in found for merge in merges], others

    for form in _forms([line for line in lines if line.strip()]):
        label = " ".join(WORD.findall(re.sub(r"\\.", "", form.before)))
        yield Listing(*sorted_by(form.read), label)
        if form.token == _BARE:
            is_padded = any("  " in part for part in (form.indent, form.between, form.after))
            yield Listing(*form.read_exactly(lines), label, glue=form.between, is_padded=is_padded)
    yield from _tables(lines)
    yield Listing(*sorted_by(_typed))
    yield Listing(*sorted_by(_new_tokens), glue="")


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
    """Read some lines as each table that they could be: CSV, Markdown or padded columns."""
    text = "\n".join(lines)
    for rows in [*(_separated(lines, sign) for sign in ",;\t|" if sign in text), _aligned(lines)]:
        rules = [entry for entry, _ in rows if DECORATION.fullmatch(str(entry.content))]
        empty = [entry for entry, _ in rows if entry.content in (",", ";", "\t")]
        # Such a row may also be a merge, as "| -- | -- |" can. So try with and without them.
        for left_out in dict.fromkeys([frozenset(rules + empty), frozenset(rules[:1])]):
            yield from _from_rows([row for row in rows if row[0] not in left_out])


def _from_rows(rows: Rows) -> Iterator[Listing]:
    """Yield the listings in a table's rows.

    People put spaces round their cells, but in what a program wrote, a space is part of a token.
    So the cells are read in both ways, which `formats.tables` cannot do.
    """
    heads = _take_header(rows)
    is_ours = "picked by hand" in heads  # the table that this app saves
    is_padded = all(any(cell != cell.strip() for cell in row) for _, row in rows if row[1:])

    def trimmed(cell: str) -> str | bytes:
        """Take off the spaces and quotes. Without padding, a cell of spaces can only be a token."""
        return unquoted(cell.strip()) if is_padded or cell.strip() else cell

    ways: list[Callable[[str], str | bytes]] = [as_given] if is_ours else [str, trimmed]
    for read in ways:
        yield from listings.from_table([(e, [*map(read, row)]) for e, row in rows], heads)
    if rows and rows[-1][1] != listings.halved(rows[-1][1]):  # one column holds the pairs
        yield from listings.from_table([(e, listings.halved(row)) for e, row in rows], [])


def _separated(lines: Sequence[str], sign: str) -> Rows:
    """Cut lines into cells as in a CSV file. Give no rows if they are no such file."""
    reader = csv.reader(io.StringIO("\n".join(lines)), delimiter=sign, strict=True)
    rows, line = [], 0
    try:
        for cells in reader:
            if any(cells) or len(cells) == 2:  # two empty cells may be tokens that were lost
                rows.append((Entry(line + 1, 0, lines[line]), cells))
            line = reader.line_num
    except csv.Error:
        return []
    return rows


def _aligned(lines: Sequence[str]) -> Rows:
    """Cut lines that are padded with spaces into columns, at the places where all are blank.

    >>> [cells for _, cells in _aligned(["Merges:", "1       t", "2   h   e", "3   t  he"])]
    [['Merges:'], ['1', '', 't'], ['2', 'h', 'e'], ['3', 't', 'he']]
    """
    padded = [line for line in lines if "  " in line and not DECORATION.fullmatch(line)]
    places = zip_longest(*(line[:_LONGEST_LINE] for line in padded), fillvalue=" ")
    used = "".join(" " if {*signs} == {" "} else "#" for signs in places)  # by any of the lines
    columns = [slice(*found.span()) for found in re.finditer("#+", used)]
    # A column that is nearly empty comes from spaces inside tokens, so the cuts cannot be trusted.
    filled = (sum(bool(line[column].strip()) for line in padded) for column in columns)
    if min(filled, default=0) < max(2, len(padded) / 3):
        return []
    rows = []
    for entry in _entries(lines):
        line = str(entry.content)
        cells = [line[column].strip() for column in columns]
        rows.append((entry, cells if " ".join(cells).split() == line.split() else [line]))
    return rows


def _take_header(rows: Rows) -> list[str]:
    """Remove the row that names a left and a right column, if there is one, and give its names."""
    for index, (_, cells) in enumerate(rows[:20]):
        names = [cell.strip().lower() for cell in cells]
        if {*names} & {*listings.LEFT_NAMES} and {*names} & {*listings.RIGHT_NAMES}:
            # What stands above it, such as a title, is outside the table and has no cells.
            rows[: index + 1] = [(entry, []) for entry, _ in rows[:index]]
            return names
    return []


def _typed(line: Entry) -> list[Merge]:
    """Read a line that is nothing but typed merges, such as "1. e + s -> es, 2. es + t"."""
    text = str(line.content).strip()
    found, merges = list(_TYPED.finditer(text)), []
    for number, match in enumerate(found, len(found) > 1):
        rest = f"{text[match.start() : match.start(1)]} … {text[match.end(2) : match.end()]}"
        entry = Entry(line.line, number, match[0].strip())
        merges.append(Merge(entry, unquoted(match[1]), unquoted(match[2]), rest))
    is_whole = found and found[-1].end() == len(text)
    return merges if is_whole and not names_counts(text[: found[0].start(1)]) else []


def _new_tokens(line: Entry) -> list[Merge]:
    """Read a line that gives only new tokens, as "es, est, lo" does."""
    label = r"^[A-Za-z ]{4,40}:\s*|^\d+[.)]\s+|^\d+:?\s+(?=b['\"])"
    pieces = re.split(r"[,;]\s*(?=.)", re.sub(label, "", str(line.content).strip()).rstrip(",;"))
    if not all(re.fullmatch(rf"{STRING}|\S{{2,}}", piece) for piece in pieces):
        return []
    numbered = enumerate(pieces, len(pieces) > 1)
    return [Merge(Entry(line.line, n, piece), unquoted(piece), "") for n, piece in numbered]
