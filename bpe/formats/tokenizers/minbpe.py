"""`minbpe`: a version line, the pattern, the specials with their number first, then id pairs."""

import re

from bpe.engine.pipeline.specials import Special
from bpe.engine.tokenizer import Tokenizer
from bpe.errors import quoted
from bpe.formats import files
from bpe.formats.notes import note
from bpe.formats.tokenizers import building, export
from bpe.formats.tokenizers.reading import DamagedError, TokenizerFile, expect_id, expect_items


def matches(source: TokenizerFile) -> bool:
    """Say whether a file begins with minbpe's version line."""
    return source.first_line.startswith("minbpe")


def read(source: TokenizerFile) -> Tokenizer:
    """Read a minbpe model. Its merges get the ids from 256 on, in the order of their lines."""
    if source.first_line != "minbpe v1":
        raise DamagedError(f"its format version, {quoted(source.first_line)}, is newer or unknown")
    if not source.has_final_newline:  # a number that is cut short would pass for another id
        raise DamagedError(
            "its last line has no line end, so it seems cut short. If it is whole, add one"
        )
    _, pattern, *rest = files.lines(source.text.lstrip())  # unsplit, the pattern's line is empty
    count, *rows = [line.split() for line in rest if line.strip()] or [[]]
    if len(count) != 1 or expect_id(count[0]) > len(rows):
        raise DamagedError("its list of special tokens is cut short")
    named = (expect_items(row, 2, "a special token's line") for row in rows[: int(count[0])])
    specials = tuple(Special(text, expect_id(id)) for text, id in named)
    pairs = dict(enumerate(rows[len(specials) :], 256))
    return building.from_ids(pairs, export.split_of(pattern.strip()), specials)


def write(tokenizer: Tokenizer) -> list[bytes]:
    """Write a minbpe model. It cannot hold a special token with whitespace in it."""
    split, merges = export.only_split(tokenizer), export.numbered_merges(tokenizer)
    pattern = "" if split.kind == "none" else export.pattern_of(split)
    if "\n" in pattern or "\r" in pattern:
        raise export.UnfitError("it keeps the pattern on one line, and this one has several")
    kept = {
        text: id for text, id in export.specials_of(tokenizer).items() if text.split() == [text]
    }
    lines = [
        "minbpe v1",
        pattern if pattern == pattern.strip() else f"(?:{pattern})",  # minbpe strips this line
        str(len(kept)),
        *(f"{text} {id}" for text, id in kept.items()),
        *(f"{left} {right}" for left, right, _ in merges),
    ]
    # minbpe's own pattern differs from cl100k only on spaces after the last line end of a text.
    differs = any(re.search(rb"[\r\n][^\r\n]", token) for token in tokenizer.vocabulary.values())
    if split.kind != "none" and (split.kind != "cl100k" or differs):
        note(
            "minbpe's load ignores the pattern in the file, and splits as GPT-4 does. To get these "
            "ids there, follow load with: "
            "tokenizer.compiled_pattern = regex.compile(tokenizer.pattern)."
        )
    export.note_unmatched_text(split)
    return [export.text_file(lines)]
