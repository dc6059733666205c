"""`tiktoken`: lines of `base64 rank`, with no pattern and no specials."""

import re

from bpe.engine.models.bpe import Ranks
from bpe.engine.pipeline.splits import SPLIT_NAMES, Split
from bpe.engine.tokenizer import Tokenizer
from bpe.formats.tokenizers import export
from bpe.formats.tokenizers.reading import (
    DamagedError,
    TokenizerFile,
    by_id,
    byte_alphabet,
    expect_id,
    expect_items,
    from_base64,
)


def matches(source: TokenizerFile) -> bool:
    """Say whether a file begins with a token in base64 and then its rank."""
    return bool(re.fullmatch(r"([A-Za-z0-9+/]{4})*[A-Za-z0-9+/]{2,3}=+\s+\d+", source.first_line))


def read(source: TokenizerFile, split: Split | None) -> Tokenizer:
    """Read a rank file. It holds no pattern, so the split has to be given."""
    if split is None:
        raise DamagedError(
            f"a rank file holds no pattern, so its split must be given: {', '.join(SPLIT_NAMES)}"
        )
    fields = source.text.split()
    if len(fields) % 2:
        for number, line in source.lines():
            expect_items(line.split(), 2, f"it seems cut short: line {number}")
    tokens = by_id(zip(map(expect_id, fields[1::2]), map(from_base64, fields[::2]), strict=True))
    alphabet = byte_alphabet(tokens)
    if len(alphabet.ids) < 256:
        raise DamagedError("some of the 256 bytes have no token, so it seems cut short")
    if len(set(tokens.values())) < len(tokens):
        raise DamagedError("it gives a duplicate token two ranks")
    return Tokenizer(tokens, (), (), (split,), Ranks(alphabet, tokens, whole_chunks=True))


def write(tokenizer: Tokenizer) -> export.Export:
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
    lines = [f"{export.to_base64(tokenizer.vocabulary[id])} {id}" for id in ids]
    return export.Export(
        [export.text_file(lines)],
        [
            export.split_left_out(split),
            *export.unmatched_text_warning(split),
            *export.specials_left_out(export.specials_of(tokenizer)),
            *export.options_left_out(tokenizer),
        ],
    )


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
