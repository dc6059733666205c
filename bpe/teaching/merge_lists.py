"""A student's merges, as programs print them and as people type them. Nothing here is run."""

import ast
import json
import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace

from bpe import limits
from bpe.engine.cutter import valid_text
from bpe.engine.settings import Pick, TokenName
from bpe.engine.splitting import as_split
from bpe.engine.tokenizer import Tokenizer
from bpe.errors import BPEError, quoted
from bpe.formats import files, registry
from bpe.formats.export import merge_list
from bpe.formats.source import Source
from bpe.formats.tables import find_header, read_rows, without_hint

_LONGEST_LINE = 2_000  # of those that hold one merge
_FORMS = "Write one merge a line, such as 'e s', or paste the list that your program prints."

_STRING = (
    r"""b?'(?:[^'\\\n]|\\.){0,999}+'|b?"(?:[^"\\\n]|\\.){0,999}+"|‘[^’\n]{1,99}’|“[^”\n]{1,99}”"""
)
_ID = r"[0-9]{1,9}+"
_ATOM = rf"{_STRING}|{_ID}(?![0-9])"
_PRINTED_PAIR = re.compile(
    rf"""(?:(?<![\w/])"?(?P<key>{_ID})"?\s*+:\s*+)?
    [(\[]\s*+(?P<left>{_ATOM})\s*+,\s*+(?P<right>{_ATOM})\s*+(?:,\s*+(?P<third>{_ATOM})\s*+)?,?\s*+[)\]]
    (?:"?[ ]*+(?::|-+>|=>?|→|,(?=\s*+(?:{_ATOM})\s*+[)\]]))\s*+(?P<value>{_ATOM}))?""",
    re.VERBOSE,
)
_WRAPPED_NUMBER = re.compile(r"\b(?:(?:np|numpy)\.u?int\d+|tensor)\((\d+)\)")
_AROUND_A_LIST = re.compile(r"""\A[^\[({'"\n]{0,80}[=:]|\b\w{1,40}(?=\()|[\s\[\](){},"]+|#.*""")

_DRESSING = re.compile(r"(?m)^```\w*(?=\r?$)|\x1b\[[0-9;]{0,20}m")  # code fences, terminal colours
_NUMBERING = re.compile(r"(?i:merge|step|rule)\s*#?\d+(?:/\d+)?[.):]?\s+|#?\d+[.):]\s+|[-*•]\s+")
_TOKEN = rf"{_STRING}|\S+?"
_CELL = rf"{_STRING}|[^\s,;|]+?"
_RESULT = r"(?:\s*(?:-+>|=>?|→|⇒)\s*\S.*|:\s*\d+|\s+\(.*\)|\s+\d+(?:\s+times)?)?"
_TYPED = [
    re.compile(pattern + _RESULT)
    for pattern in (
        rf"\(\s*({_TOKEN})(?:\s*,\s*|\s+)({_TOKEN})\s*\)",
        rf"({_TOKEN})\s+[+&]\s+({_TOKEN})",
        rf"({_TOKEN})\+({_TOKEN})",
        rf"({_CELL})\s*[,;|]\s*({_CELL})",
        rf"({_TOKEN})\s+({_TOKEN})(?:\s+\1\2)?",
    )
]
_BINARY = re.compile(rb"\x80|.{0,200}<unk>\x15", re.DOTALL)  # a pickle, or SentencePiece's model
_LEFT_HEADS = {"left", "first", "left token", "token1", "token 1"}
_RIGHT_HEADS = {"right", "second", "right token", "token2", "token 2"}

Line = tuple[int, str]


@dataclass(frozen=True)
class MergeList:
    pairs: tuple[Pick, ...]  # as written: `spellings` works out which bytes are meant
    numbers: tuple[int, ...] = ()  # one beside each pair, if any: its id, or perhaps its count
    skipped: tuple[str, ...] = ()  # lines taken as titles
    # What a tokenizer file says besides:
    end_of_word: str = ""
    specials: tuple[str, ...] = ()
    pattern: str = ""


def read_merges(text: str) -> MergeList:
    """
    >>> read_merges("1. e + s -> es\\n2. es + t -> est").pairs
    (('e', 's'), ('es', 't'))
    >>> read_merges("merges = [(b'a', b' ')]").pairs
    ((b'a', b' '),)
    """
    text = _DRESSING.sub("", without_hint(valid_text(text)))
    if len(text.encode()) > limits.TYPED_TEXT:
        raise BPEError(
            f"These merges are over {limits.megabytes(limits.TYPED_TEXT)}. Give the first "
            "few thousand: a fault nearly always shows by then."
        )
    found = _whole_file(text) or _pasted(text)
    if not found.pairs:
        raise BPEError(f"There are no merges here. {_FORMS}")
    if len(found.pairs) > limits.APP.merges:
        raise BPEError(f"There are over {limits.APP.merges:,} merges. Give fewer.")
    for number, pair in enumerate(found.pairs, 1):
        if "" in pair or b"" in pair:
            raise BPEError(f"Merge {number} has an empty token. Was a space stripped from it?")
    return found


def read_files(uploads: Mapping[str, bytes]) -> tuple[str, MergeList]:
    """The merges in any tokenizer file or saved list, and a text that says the same."""
    try:
        found = _of_tokenizer(registry.read_uploads(uploads, as_split("gpt2")))
    except BPEError:
        # A list needs no vocabulary beside it, so look for one among the files.
        listed = [name for name in uploads if not name.endswith(("vocab.json", "encoder.json"))]
        if len(listed) != 1 or _BINARY.match(uploads[listed[0]]):
            raise
        text = files.decode(uploads[listed[0]], listed[0])
        return text, read_merges(text)
    text = "\n".join(map(repr, found.pairs))
    return text, replace(found, pairs=read_merges(text).pairs)


def read_latest(
    uploads: tuple[tuple[str, bytes], ...], progress: object = None
) -> tuple[str, MergeList]:
    """An uploader keeps earlier files. Read the last, with the one before if it is its partner."""
    (name, _), partners = uploads[-1], [f.partner for f in registry.FORMATS.values() if f.partner]
    names = {name, *(partner(name) for partner in partners)}
    return read_files({other: data for other, data in uploads if other in names})


def _of_tokenizer(tokenizer: Tokenizer) -> MergeList:
    if tokenizer.alphabet.unit == "words":
        raise BPEError("This is a list of words, and holds no merges.")
    merges, _ = merge_list(tokenizer)
    patterns = [split.pattern for split in tokenizer.cutter.splits if split.kind == "pattern"]
    return MergeList(
        tuple((tokenizer.tokens[left], tokenizer.tokens[right]) for left, right, _ in merges),
        end_of_word=tokenizer.alphabet.marker or "",
        specials=tuple(special.text for special in tokenizer.cutter.specials),
        pattern=patterns[0] if len(patterns) == 1 else "",
    )


def _whole_file(text: str) -> MergeList | None:
    """A tokenizer file, pasted. Of a JSON file in no known format, its list of merges will do."""
    start = text.lstrip()
    is_json = re.match(r'\{\s*"', start)
    if not (is_json or start.startswith("minbpe v") or re.match(r"\S\S== 0\s", start)):
        return None
    try:
        source = Source("the pasted file", text.encode() + b"\n")
        return _of_tokenizer(registry.read(source, as_split("gpt2")))
    except BPEError:
        if not is_json:
            raise
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        raise BPEError("This JSON is cut short or damaged. Paste all of it.") from None
    model = document.get("model")
    merges = (model if isinstance(model, dict) else document).get("merges", document)
    if isinstance(merges, dict) and all(isinstance(id, int) for id in merges.values()):
        keys = [(number, key) for number, key in enumerate(merges, 1)]
        if not all(re.search(r"\S[ ,]+\S", key) for key in merges):
            raise BPEError("This looks like a vocabulary. Give the merges that made it.")
        return replace(_typed(keys), numbers=tuple(merges.values()))
    return _pasted(json.dumps(merges))


def _pasted(text: str) -> MergeList:
    lines = [(n, line) for n, line in enumerate(re.split(r"\r\n|\r|\n", text), 1) if line.strip()]
    if lines and lines[0][1].lstrip().startswith("#version"):
        return _exact(lines[1:]) or _typed(lines[1:])
    text = "\n".join(line for _, line in lines)
    return _exact(lines) or _strings(text) or _table(text) or _printed(text) or _typed(lines)


def _exact(lines: list[Line]) -> MergeList | None:
    """Lines of `left right`, each a symbol or made earlier. Such tokens may hold spaces."""
    made: set[str] = set()
    pairs = []
    for _, line in lines:
        if len(line) > _LONGEST_LINE:
            return None
        spaces = [space.start() for space in re.finditer(" ", line)]
        cuts = [(line[:space], line[space + 1 :]) for space in spaces]
        known = [
            cut
            for cut in cuts
            if all(t in made or (t and len(t.removesuffix("</w>")) <= 1) for t in cut)
        ]
        if not known:
            return None
        pairs.append(known[0])
        made.add("".join(known[0]))
    return MergeList(tuple(pairs))


def _strings(text: str) -> MergeList | None:
    """A list such as ["e s", "es t"]."""
    body = re.fullmatch(rf"(?:\w+\s*=)?\s*+\[((?:\s*+(?:{_STRING})\s*+,?)++)\s*+\]\s*", text)
    items = [_atom(item) for item in re.findall(_STRING, body[1])] if body else []
    lines = [(number, item) for number, item in enumerate(items, 1) if isinstance(item, str)]
    if not lines or len(lines) < len(items) or not all(" " in item[1:-1] for _, item in lines):
        return None
    return _exact(lines) or _typed(lines)


def _table(text: str) -> MergeList | None:
    """A spreadsheet whose header names a left and a right column."""
    if not re.search(r"(?i)(left|right|first|second|token ?[12])\"? *[,;|\t]", text[:1000]):
        return None
    rows = read_rows(text)
    header = find_header(rows, _LEFT_HEADS, _RIGHT_HEADS)
    if header is None:
        return None
    index, (left, right) = header
    heads = rows[index][1]
    body = [
        [cell.strip() or cell for cell in row] + [""] * len(heads)
        for _, row in rows[index + 1 :]
        if row != heads and not re.fullmatch(r"[-: ]{6,}", "".join(row))  # Markdown's rule
    ]
    return MergeList(tuple((_cell(row[left]), _cell(row[right])) for row in body))


def _printed(text: str) -> MergeList | None:
    """Python's or JSON's pairs: in a list, as a dictionary's keys or values, or one a line."""
    text = _WRAPPED_NUMBER.sub(r"\1", text)
    found = list(_PRINTED_PAIR.finditer(text))
    if not found:
        return None
    rest = _PRINTED_PAIR.sub("\0", text).split("\n")
    holding = [index for index, line in enumerate(rest) if "\0" in line]
    is_list = re.search(r"[\[{][\s(\[\"]*\0", "\n".join(rest)) is not None
    skipped = []
    for index, line in enumerate(rest):
        left_over = _AROUND_A_LIST.sub("", line.replace("\0", " "))
        if not left_over or (
            not is_list and line.count("\0") == 1
        ):  # a log says more than the pair
            continue
        if re.search(r"\.\.\.|…", left_over):
            raise BPEError("This list was shortened with '...'. Print all of it.")
        if holding[0] <= index <= holding[-1] or re.search(r"""[(\[]\s*b?['"\d]""", line):
            raise BPEError(f"{quoted(left_over)} is not a pair of tokens. {_FORMS}")
        skipped.append(line.strip())
    if is_list and any("".join(rest).count(a) != "".join(rest).count(b) for a, b in ("[]", "{}")):
        raise BPEError("A bracket in these merges has no partner. Is the list cut short?")
    beside = [match["value"] or match["third"] or match["key"] or "" for match in found]
    return MergeList(
        tuple((_atom(match["left"]), _atom(match["right"])) for match in found),
        tuple(map(int, beside)) if all(number.isdigit() for number in beside) else (),
        tuple(skipped),
    )


def _typed(lines: list[Line]) -> MergeList:
    if lines and re.match(r"""\s*\[[("']""", lines[0][1]):
        raise BPEError(f"This list is cut short, or does not hold pairs. {_FORMS}")
    entries: list[Line] = []
    for number, line in lines:
        listed = re.split(r"[,;] +(?![^()]{0,99}\))", line.strip().rstrip(",;."))
        several = len(listed) > 1 and all(map(_pair, listed))
        entries += [(number, entry.strip()) for entry in (listed if several else [line])]
    pairs: list[Pick] = []
    skipped = []
    for number, entry in entries:
        pair = _pair(entry)
        if _is_title(entry, pair) if not pairs else not pair and entry.startswith("#"):
            skipped.append(entry)
        elif pair:
            pairs.append(pair)
        else:
            raise BPEError(f"Line {number}, {quoted(entry)}, is not a pair of tokens. {_FORMS}")
    if skipped and not pairs:
        raise BPEError(f"{quoted(skipped[0])} is not a pair of symbols. {_FORMS}")
    return MergeList(tuple(pairs), skipped=tuple(skipped))


def _is_title(entry: str, pair: Pick | None) -> bool:
    """The first merge joins two symbols, so a line of words before it is not one."""
    if pair is None:
        return bool(re.search(r"[^\W\d]{3}", entry))
    return all(isinstance(token, str) and re.match(r"[^\W\d]{2}|#$", token) for token in pair) and (
        len(entry) > 7
    )


def _pair(entry: str) -> Pick | None:
    if len(entry) > _LONGEST_LINE // 4:
        return None
    numbering = _NUMBERING.match(entry)
    for text in [entry[numbering.end() :], entry] if numbering else [entry]:
        for form in _TYPED:
            if match := form.fullmatch(text):
                return _cell(match[1]), _cell(match[2])
    return None


def _cell(written: str) -> TokenName:
    """Digits stay text here: only the corpus can tell whether they are ids."""
    return _atom(written) if len(written) > 2 and re.fullmatch(_STRING, written) else written


def _atom(written: str) -> TokenName:
    """One number or one quoted string, and so nothing that could run."""
    if written.isdigit():
        return int(written)
    if written[0] in "‘“":
        return written[1:-1]
    try:
        with warnings.catch_warnings(action="ignore"):  # about escapes such as "\d"
            value: str | bytes = ast.literal_eval(written)
    except (SyntaxError, ValueError):
        raise BPEError(f"{quoted(written)} is not a valid string. Check its escapes.") from None
    return value if isinstance(value, bytes) else valid_text(value)
