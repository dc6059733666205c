"""Turning what was handed in into text or plain data, and finding printed data in text.

Nothing is run. Plain data is lists, `Dictionary`, strings, bytes and whole numbers, with None for
anything else.
"""

import ast
import html
import json
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, is_dataclass
from itertools import count
from typing import Any, NamedTuple

import webencodings

from bpe import limits
from bpe.engine.pipeline.splits import as_split
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training.trace import AnyTrace
from bpe.errors import BPEError, quoted
from bpe.formats import files, registry
from bpe.formats.notes import noted
from bpe.formats.tokenizers import pickled
from bpe.formats.tokenizers.export import merge_list
from bpe.formats.tokenizers.reading import DamagedError

STRING = r"""b?'(?:[^'\\\n]|\\.)*+'|b?"(?:[^"\\\n]|\\.)*+"|‘[^’\n]{1,99}’|“[^”\n]{1,99}”"""

TOO_LARGE = f"This is over {limits.megabytes(limits.SUBMISSION)}, the limit for a list."

_NOT_TEXT = "This is not a text file. Save the merges as plain text, in UTF-8."
_DEEPEST = 12  # lists inside one another
_MOST_VALUES = 10 * limits.APP.merges
_DRESSING = re.compile(r"(?m)^```\w*$|\x1b\[[0-9;]{0,20}m|\A\ufeff?sep=.$|\A\ufeff")
_PROGRAM = re.compile(r"(?m)^(?:def \w+\(|class \w+[(:]|#include <|from [\w.]+ import \w)")
_OPENING = re.compile(r"""[\[{]\s*(?:[\[({]|b?['"]|\d+:|[\w.]+\()|\(\s*\(""")
_BRACKET = re.compile(rf"{STRING}|# .*|([\[({{])|([\])}}])")
_LIST_OF_PAIRS = re.compile(r"""[\[{]\s*[\[(]\s*(?:b?['"]|\d+,)""")


class Submission(NamedTuple):
    """One thing that was handed in: a file's bytes, a typed text, or Python's own data."""

    name: str
    content: object
    vocabulary: object = b""  # the vocabulary file that came with it
    problem: str = ""  # why the file could not be opened


class Dictionary(list[Any]):
    """A dictionary as a list of [key, value], so that a key that is given twice is not lost."""


class Unordered(list[Any]):
    """The members of a set."""


def read_document(submission: Submission) -> tuple[object, Tokenizer | None]:
    """Read any submission as a text or as plain data. If it is a tokenizer, give that too."""
    if submission.problem:
        raise BPEError(submission.problem)
    given = submission.content
    given = given.tokenizer() if isinstance(given, AnyTrace) else given
    if not isinstance(given, Iterable | Tokenizer):
        raise BPEError(f"{quoted(given)} is not a list of merges.")
    content = given if isinstance(given, Tokenizer) else _opened(given)
    if isinstance(content, str):
        content = _as_tokenizer(content, submission) or _shown_text(content)
    if not isinstance(content, Tokenizer):
        return content, None
    if content.family in ("WordPiece", "Unigram") or content.alphabet.unit == "words":
        raise BPEError(f"This is a {content.family} tokenizer. Only BPE's merges are checked.")
    return [[*map(content.token, merge[:2])] for merge in merge_list(content)[0]], content


def vocabulary_beside(submission: Submission) -> object:
    """Read the vocabulary file that came with a list as plain data, or return None."""
    with suppress(BPEError):  # most lists can be read without it
        content = _opened(submission.vocabulary)
        return _literal(content) if isinstance(content, str) else content
    return None


def _as_tokenizer(text: str, submission: Submission) -> Tokenizer | None:
    """Read a file in one of the formats that are no plain lists of pairs."""
    if not re.match(r'\s*(?:\{\s*"|minbpe v|\S\S== 0\s)', text):
        return None
    source = {submission.name or "the list": text.encode(errors="replace") + b"\n"}
    if isinstance(submission.vocabulary, bytes) and submission.name.endswith(".model.json"):
        source["vocab.json"] = submission.vocabulary
    try:
        return noted(registry.read_uploads, source, as_split("gpt2")).value
    except BPEError:
        if text.lstrip().startswith("{"):  # a student's own JSON is read as any text is
            return None
        raise


def _opened(content: object) -> object:
    """Return a file's text, or the plain data of a pickle or of Python's own values."""
    if not isinstance(content, str | bytes):
        return _plain(content, 1, count())
    if len(content) > limits.SUBMISSION:
        raise BPEError(TOO_LARGE)
    if isinstance(content, str):
        return content
    if not pickled.is_pickle(content):
        # A token can be half of a character. Such bytes are kept for the corpus to explain.
        try:
            return webencodings.decode(content, "utf-8", errors="surrogateescape")[0]
        except UnicodeError:
            raise BPEError(_NOT_TEXT) from None
    try:
        values = pickled.plain_values(content)
    except DamagedError as error:
        raise BPEError(
            f"This cannot be read: {error}. Pickle plain lists, tuples and dictionaries with "
            "protocol 3 or later, or save the merges as text."
        ) from None
    return _plain(values[0] if len(values) == 1 else values, 1, count())


def _plain(value: Any, depth: int, seen: Iterator[int]) -> object:
    """Turn Python's own values into plain data. NumPy's and pandas's are known by their methods."""
    if depth > _DEEPEST or next(seen) > _MOST_VALUES:
        raise BPEError("This holds far more data, or deeper, than a list of merges would.")
    if isinstance(value, str | bytes | bytearray):
        return str(value) if isinstance(value, str) else bytes(value)
    if hasattr(value, "columns"):
        value = value.rename(columns=lambda name: name if isinstance(name, str) else f"n{name}")
        value = value.to_dict("records")
    elif is_dataclass(value) and not isinstance(value, type):
        value = asdict(value)
    if not isinstance(value, Iterable):
        is_whole = hasattr(value, "__index__") and abs(value.__index__()) < 10**18
        return int(value) if is_whole else None
    kind = Dictionary if isinstance(value, Mapping | Dictionary) else list
    items = value.items() if isinstance(value, Mapping) else value
    is_set = isinstance(value, set | frozenset | Unordered)
    return (Unordered if is_set else kind)(_plain(item, depth + 1, seen) for item in items)


def _shown_text(text: str) -> str:
    """Take a notebook's output or a web page's text, without what a chat or a terminal adds."""
    if "\0\0" in text or text.startswith("%PDF"):
        raise BPEError(_NOT_TEXT)
    if text.isspace():
        raise BPEError("There are no merges to see, only blanks. Print each token with repr().")
    if re.match(r'\s*\{\s*"(?:cells|metadata|nbformat)"', text) and '"cell_type"' in text:
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            outputs = [out for cell in json.loads(text)["cells"] for out in cell.get("outputs", ())]
            shown = (o.get("text") or o.get("data", {}).get("text/plain", "") for o in outputs)
            text = "\n".join("".join(output) for output in shown)
    elif re.fullmatch(r'"[\[{].*[\]}]"', text.strip()):  # a list that was made a string, then saved
        with suppress(ValueError):
            text = json.loads(text)
    elif re.match(r"(?i)\s*<(?:!doctype html|(?:html|body|p|pre|div|table|ol|ul|h\d)[ >])", text):
        text = _page_text(text)
    if _PROGRAM.search(text):
        raise BPEError(
            "This is a program, and nothing is run here. Give the merges that it prints."
        )
    # A carriage return can be a token too, so only the file's usual line end is taken for one.
    line_end = Counter(re.findall("\r\n|\r|\n", text)).most_common(1)
    return _DRESSING.sub("", text.replace(line_end[0][0], "\n") if line_end else text)


def _page_text(page: str) -> str:
    """Take the text from a web page. A table's row becomes one line, with tabs between cells."""

    def without_tags(markup: str) -> str:
        return re.sub(r"</?(?!w>)[A-Za-z!][^<>]*>", "", markup)  # </w> is a marker, and no tag

    def as_line(row: str) -> str:
        cells = re.split(r"(?i)<t[dh]\b[^<>]*>", row)[1:]
        return "\t".join(" ".join(without_tags(cell).split()) for cell in cells) + "\n"

    parts = re.split(r"(?i)</?tr\b[^<>]*>", page)
    page = "".join(
        as_line(part) if re.search(r"(?i)<t[dh]\b", part) else part.strip() for part in parts
    )
    page = re.sub(r"(?i)<br ?/?>|<table\b[^<>]*>|</(?:p|div|li|h\d|title|pre)>", "\n", page)
    return html.unescape(without_tags(page)).replace("\xa0", " ")


def printed_in(text: str) -> Iterator[tuple[int, int, Any]]:
    """Yield the start, end and value of each outermost list or dictionary in a text.

    The value is None if it begins as a list of pairs, and then cannot be read.

    >>> [value for _, _, value in printed_in("counts = Counter({('l', 'o'): 7}) so far")]
    [[[['l', 'o'], 7]]]
    """
    place = 0
    while opening := _OPENING.search(text, place):
        depth, start = 0, opening.start()
        for piece in _BRACKET.finditer(text, start):
            depth += bool(piece[1]) - bool(piece[2])
            if depth == 0:
                break
        place = len(text) if depth else piece.end()
        value = None if depth else _literal(text[start:place])
        if value is None and _LIST_OF_PAIRS.match(text, start):
            yield start, place, None
        elif isinstance(value, list) and value != [None]:  # NumPy's rows read as one subscript
            yield start, place, value


def _literal(source: str) -> object:
    """Read JSON or a Python literal, or return None."""
    with suppress(ValueError, RecursionError):
        return _plain(json.loads(source, object_pairs_hook=Dictionary), 1, count())
    if sum(map(source.count, ",+-:")) > _MOST_VALUES:  # a syntax tree takes much memory
        raise BPEError("This holds far more data than a list of merges would.")
    quietly = warnings.catch_warnings(action="ignore")  # about escapes such as "\d"
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError), quietly:
        tree = ast.parse(source.encode(errors="backslashreplace"), mode="eval")  # for stray bytes
        return _plain(_value(tree.body), 1, count())
    return None


def _value(node: ast.AST | None) -> object:
    """Do as `ast.literal_eval` does, but see through calls such as `Counter(…)` and `int64(…)`."""
    match node:
        case ast.Constant(value=constant):
            return constant
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return list(map(_value, items))
        case ast.Set(elts=items):
            return Unordered(map(_value, items))
        case ast.Dict(keys=keys, values=values):
            return Dictionary([_value(k), _value(v)] for k, v in zip(keys, values, strict=True))
        case ast.Call(args=[only]):
            return _value(only)
        case ast.Call(args=[], keywords=fields):
            return Dictionary([field.arg, _value(field.value)] for field in fields)
        case ast.Call(args=items):
            return list(map(_value, items))
    return None


def unquoted(written: str) -> str | bytes:
    r"""Take the quotes off a string, if it has any.

    >>> unquoted(r"b'\xc3'"), unquoted("‘e’")
    (b'\xc3', 'e')
    """
    if not re.fullmatch(STRING, written):
        return written
    if written[0] == "b":
        return files.unescape(written[2:-1], of_bytes=True)
    if written[0] in "‘“" or "\\" not in written:
        return written[1:-1]
    return files.unescape(written[1:-1]).decode(errors="surrogateescape")
