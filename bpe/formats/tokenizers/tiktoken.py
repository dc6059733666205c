"""`tiktoken`: lines of `base64 rank`, with no pattern and no specials."""

import re
from dataclasses import replace

from bpe.engine.models.bpe import MergeList, Ranks
from bpe.engine.pipeline.text import text_of
from bpe.engine.tokenizer import Tokenizer
from bpe.formats.notes import note
from bpe.formats.tokenizers import building, export
from bpe.formats.tokenizers.model_settings import ModelSettings
from bpe.formats.tokenizers.reading import DamagedError, TokenizerFile, expect_items, from_base64

_EMPTY = "="  # how Whisper's rank file writes its token of no bytes


def matches(source: TokenizerFile) -> bool:
    """Say whether a file begins with a token in base64 and then its rank."""
    return bool(re.fullmatch(r"([A-Za-z0-9+/]{4})*[A-Za-z0-9+/]{2,3}=+\s+\d+", source.first_line))


def read(source: TokenizerFile) -> Tokenizer:
    """Read a rank file. It holds no pattern, so the split has to be given."""
    if source.in_folder and source.split is None:
        ModelSettings.beside(source).check_no_class()
    split, fields = source.given_split("A rank file"), source.text.split()
    for number, line in source.lines() if len(fields) % 2 else ():
        expect_items(line.split(), 2, f"it seems cut short: line {number}")
    spellings = (b"" if field == _EMPTY else from_base64(field) for field in fields[::2])
    tokens = building.by_id(zip(fields[1::2], spellings, strict=True), allow_empty=True)
    ids = {token: id for id, token in tokens.items()}
    if len(ids) < len(tokens):
        raise DamagedError("it gives a duplicate token two ranks")
    alphabet = building.byte_alphabet(ids)
    return Tokenizer(tokens, (), (), (split,), Ranks(alphabet, tokens, whole_chunks=True))


def write(tokenizer: Tokenizer) -> list[bytes]:
    """Write a rank file, if merging by rank gives the same tokens as this tokenizer does."""
    split = export.only_split(tokenizer)
    ids = sorted(tokenizer.ordinary_ids.values())
    if isinstance(model := tokenizer.model, MergeList):
        made = [id for _, _, id in model.merges]
        ids = sorted({*model.alphabet.ids.values(), *made})
        # Ranks say the same as merges if each token's bytes merge into it, as training ensures.
        merged = replace(model, whole_chunks={}).encode
        agree = model.counts or all(merged(text_of(tokenizer.token(id))) == [id] for id in made)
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
    pattern = export.pattern_of(export.only_split(tokenizer))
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
