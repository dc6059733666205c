"""`tiktoken`: lines of `base64 rank`, with no pattern and no specials."""

import re

from bpe.engine.models.bpe import Ranks
from bpe.engine.pipeline.splits import Split
from bpe.engine.tokenizer import Tokenizer
from bpe.formats.notes import note
from bpe.formats.tokenizers import export
from bpe.formats.tokenizers.model_settings import ModelSettings
from bpe.formats.tokenizers.reading import (
    DamagedError,
    TokenizerFile,
    by_id,
    byte_alphabet,
    expect_id,
    expect_items,
    from_base64,
    given_split,
)

_EMPTY = "="  # how Whisper's rank file writes its token of no bytes


def matches(source: TokenizerFile) -> bool:
    """Say whether a file begins with a token in base64 and then its rank."""
    return bool(re.fullmatch(r"([A-Za-z0-9+/]{4})*[A-Za-z0-9+/]{2,3}=+\s+\d+", source.first_line))


def read(source: TokenizerFile, split: Split | None) -> Tokenizer:
    """Read a rank file. It holds no pattern, so the split has to be given."""
    if source.in_folder and split is None:
        ModelSettings.beside(source).check_no_class()
    split = given_split(split, "A rank file")
    fields = source.text.split()
    if len(fields) % 2:
        for number, line in source.lines():
            expect_items(line.split(), 2, f"it seems cut short: line {number}")
    spellings = (b"" if field == _EMPTY else from_base64(field) for field in fields[::2])
    tokens = by_id(zip(map(expect_id, fields[1::2]), spellings, strict=True), allow_empty=True)
    alphabet = byte_alphabet(tokens)
    if len(alphabet.ids) < 256:
        raise DamagedError("some of the 256 bytes have no token, so it seems cut short")
    if len(set(tokens.values())) < len(tokens):
        raise DamagedError("it gives a duplicate token two ranks")
    return Tokenizer(tokens, (), (), (split,), Ranks(alphabet, tokens, whole_chunks=True))


def write(tokenizer: Tokenizer) -> list[bytes]:
    """Write a rank file, if merging by rank gives the same tokens as this tokenizer does."""
    split = export.only_split(tokenizer)
    ids = sorted(tokenizer.ordinary_ids.values())
    if not tokenizer.is_ranked:
        made = [id for _, _, id in tokenizer.merges]
        ids = sorted({*tokenizer.alphabet.ids.values(), *made})
        # Ranks say the same as merges if each token's bytes merge into it, as training ensures.
        agree = tokenizer.counts or all(export.makes_itself(tokenizer, id) for id in made)
        if made != sorted(set(made)) or not agree:
            raise export.UnfitError("it merges by token id, which would cut some texts differently")
    note(f"The file does not hold the split. Give it again when loading: {export.name_of(split)}.")
    export.note_unmatched_text(split)
    lines = [f"{export.to_base64(tokenizer.vocabulary[id]) or _EMPTY} {id}" for id in ids]
    return [export.text_file(lines)]


def usage(tokenizer: Tokenizer, file_name: str) -> str:
    """Write Python code that opens the export in tiktoken, with its pattern and specials.

    It avoids `load_tiktoken_bpe`, which caches by path and so would miss a second export.
    """
    pattern = export.pattern_of(export.only_split(tokenizer)) or r"[\s\S]+"
    return f"""\
import base64, pathlib, tiktoken

lines = pathlib.Path({file_name!r}).read_bytes().splitlines()
encoding = tiktoken.Encoding(
    "mine",
    pat_str={pattern!r},
    mergeable_ranks={{base64.b64decode(t): int(n) for t, n in map(bytes.split, lines)}},
    special_tokens={export.specials_of(tokenizer)!r},
)
"""
