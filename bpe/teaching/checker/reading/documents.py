"""Turning a submitted file into the text in which its merges are looked for. Nothing is run."""

import html
import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bpe import limits
from bpe.engine.pipeline.splits import as_split
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training.algorithms import AnyTrace
from bpe.engine.work import effort
from bpe.errors import BPEError, quoted, valid_text
from bpe.formats import files, registry, sizing
from bpe.formats.literals import write_literal
from bpe.formats.tables import without_hint
from bpe.formats.tokenizers.byte_level import pickled
from bpe.formats.tokenizers.export import merge_list
from bpe.formats.tokenizers.reading import DamagedError, TokenizerFile
from bpe.teaching.checker.submissions import Submission, from_paths, vocabularies_beside

_DRESSING = re.compile(r"(?m)^```\w*$|\x1b\[[0-9;]{0,20}m")  # code fences and terminal colours
# The files of these formats are no plain lists of pairs, so their own readers are asked first.
_TOKENIZER_START = re.compile(r'\s*(?:\{\s*"|minbpe v|\S\S== 0\s)')
_PROGRAM = re.compile(r"(?m)^(?:def \w+\(|class \w+[(:]|#include <|from [\w.]+ import \w)")
_NOT_TEXT = re.compile(rb"%PDF|PK\x03\x04|\x89PNG|\xff\xd8\xff|\xd0\xcf\x11\xe0|\x1f\x8b|\{\\rtf")


@dataclass(frozen=True)
class SubmittedText:
    """A submission as text, and the settings that it states if it was a tokenizer file."""

    text: str
    vocabulary: str = ""  # the text of the vocabulary file that came with it
    end_of_word: str = ""
    specials: tuple[str, ...] = ()
    pattern: str = ""


def as_submission(given: object) -> Submission:
    """Turn what `bpe.check` was given into a submission: a path, a text, or Python's own data."""
    if isinstance(given, os.PathLike):
        path = Path(given)
        found = from_paths([path, *vocabularies_beside(path)])
        if len(found) != 1:
            problem = f"{quoted(str(path), 300)} holds {len(found):,} submissions, and not one."
            return Submission(str(path), b"", problem=problem)
        return found[0]
    if isinstance(given, str | bytes):
        return Submission("", given)
    try:
        if isinstance(given, AnyTrace | Tokenizer):
            tokenizer = given if isinstance(given, Tokenizer) else given.tokenizer()
            if tokenizer.family in ("WordPiece", "Unigram"):
                raise BPEError(f"This is {tokenizer.family}. Only BPE's merges are checked.")
            return Submission("", registry.export(tokenizer, "bpe-lab").files[0])
        if not isinstance(given, Iterable):
            raise BPEError(f"{quoted(given)} is not a list of merges.")
        return Submission("", write_literal(given, limits.SUBMISSION))
    except BPEError as error:
        return Submission("", b"", problem=str(error))


@effort(submission=2)
def read_document(submission: Submission) -> SubmittedText:
    """Read a submission of any kind: text, a pickle, a notebook or a tokenizer file."""
    if submission.problem:
        raise BPEError(submission.problem)
    name, content = submission.name, submission.content
    if len(content) > limits.SUBMISSION:
        raise BPEError(f"This is over {limits.megabytes(limits.SUBMISSION)}, the limit for a list.")
    text = _text(name, content) if isinstance(content, bytes) else valid_text(content)
    if _TOKENIZER_START.match(text):
        source = {name or "the list": text.encode() + b"\n"}
        sizing.check(source)
        if submission.vocabulary and name.endswith(".model.json"):
            source["vocab.json"] = submission.vocabulary
        try:
            return of_tokenizer(registry.read_uploads(source, as_split("gpt2")))
        except BPEError:
            if not text.lstrip().startswith("{"):  # a student's own JSON is read as any text is
                raise
    vocabulary = ""
    with suppress(BPEError):  # most lists can be read without it
        vocabulary = _text(name, submission.vocabulary)
    return SubmittedText(_tidied(_shown_text(text)), vocabulary)


def of_tokenizer(tokenizer: Tokenizer) -> SubmittedText:
    """List a tokenizer's merges, with the settings that the checker could not guess."""
    if tokenizer.alphabet.unit == "words":
        raise BPEError("This is a list of words, and holds no merges.")
    merges, _ = merge_list(tokenizer)
    pairs = [(tokenizer.token(left), tokenizer.token(right)) for left, right, _ in merges]
    split = tokenizer.pretokenizer.only_split
    return SubmittedText(
        write_literal(pairs, limits.SUBMISSION),
        end_of_word=tokenizer.alphabet.marker or "",
        specials=tuple(special.text for special in tokenizer.specials),
        pattern=split.pattern if split and split.kind == "pattern" else "",
    )


def _text(name: str, data: bytes) -> str:
    if pickled.matches(TokenizerFile(name, data)):
        try:
            values = pickled.plain_values(data)
        except DamagedError as error:
            raise BPEError(
                f"This cannot be read: {error}. Pickle plain lists, tuples and dictionaries with "
                "protocol 3 or later, or save the merges as text."
            ) from None
        return write_literal(values[0] if len(values) == 1 else values, limits.SUBMISSION)
    if not _NOT_TEXT.match(data):
        try:
            text = files.decode(data, name)
        except BPEError:
            # A token can be half of a character, so a file of raw tokens is not UTF-8. One
            # character for each byte loses nothing, and the corpus decides what they stand for.
            text = data.decode("latin-1")
        if text[:1000].count("\0") < 5:
            return text
    raise BPEError("This is not a text file. Save the merges as text, JSON or a pickle.")


def _shown_text(text: str) -> str:
    """Take the printed output from a notebook, and the text from a web page. Refuse a program."""
    if re.match(r'\s*\{\s*"(?:cells|metadata|nbformat)"', text) and '"cell_type"' in text:
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            outputs = [out for cell in json.loads(text)["cells"] for out in cell.get("outputs", ())]
            shown = (
                out.get("text") or out.get("data", {}).get("text/plain", "") for out in outputs
            )
            return valid_text("\n".join("".join(output) for output in shown))
    if re.fullmatch(r'"[\[{].*[\]}]"', text.strip()):  # a list that was made a string, then saved
        with suppress(ValueError):
            return valid_text(json.loads(text))
    if re.match(r"(?i)\s*<(?:!doctype html|html|p[ >]|pre>|div[ >])", text):
        body = re.sub(r"(?i)<br ?/?>|</(?:p|div|li|tr|title)>", "\n", text)
        return html.unescape(re.sub("<[^<>]*>", "", body)).replace("\xa0", " ")
    if _PROGRAM.search(text):
        raise BPEError(
            "This is a program, and nothing is run here. Give the merges that it prints."
        )
    return text


def _tidied(text: str) -> str:
    """Make every line end a line feed, and remove what copying from a chat or a terminal adds."""
    text = without_hint(text)
    return _DRESSING.sub("", text.replace("\r", "" if "\n" in text else "\n"))
