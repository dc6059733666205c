"""What the writers of all formats share: checks that a tokenizer fits, and notes on losses."""

import base64
import json
from collections.abc import Sequence

from bpe.engine.models.bpe import Merge, MergeList
from bpe.engine.pipeline.decoders import Suffixes, WordEnds
from bpe.engine.pipeline.specials import Special
from bpe.engine.pipeline.splits import Split, as_split, pattern_split
from bpe.engine.pipeline.text import text_of, to_stand_ins
from bpe.engine.tokenizer import Tokenizer
from bpe.errors import BPEError, quoted
from bpe.formats.notes import note

# The splits that have no pattern, for tools that keep only what their pattern matches.
_AS_PATTERNS = {"none": r"[\s\S]+", "whitespace": r"[^\s\x1c-\x1f]+"}


class UnfitError(BPEError):
    """A format cannot hold a tokenizer. The message is a clause; the writer adds the format."""


def json_file(value: object, indent: int | None = None) -> bytes:
    """Write a value as the bytes of a JSON file."""
    return json.dumps(value, ensure_ascii=False, indent=indent).encode() + b"\n"


def text_file(lines: list[str]) -> bytes:
    """Write lines as the bytes of a text file, each with its line end."""
    return "".join(f"{line}\n" for line in lines).encode()


def to_base64(token: bytes) -> str:
    """Write bytes in base64."""
    return base64.b64encode(token).decode()


def only_split(tokenizer: Tokenizer) -> Split:
    """Return the split of a plain byte-level tokenizer, or refuse one that does more to a text."""
    if tokenizer.alphabet.unit != "bytes":
        raise UnfitError(f"it holds tokenizers over bytes, not {tokenizer.alphabet.unit}")
    if mark := tokenizer.alphabet.marker or tokenizer.alphabet.prefix:
        raise UnfitError(f"it has no end-of-word marker or prefix, such as {quoted(mark)}")
    if tokenizer.normalisers:
        raise UnfitError(f"it has no normaliser, and this one {tokenizer.normalisers[0].summary}")
    split = tokenizer.pretokenizer.only_split
    if split is None:
        raise UnfitError("it has one split pattern, and this tokenizer cuts text in several stages")
    if len(tokenizer.alphabet.ids) < 256:
        raise UnfitError("it needs a token for each of the 256 bytes, and some have none")
    return split


def merge_list(tokenizer: Tokenizer) -> tuple[list[Merge], bool]:
    """Return the merges, and whether a whole chunk must be looked up before merging.

    A rank file lists no merges, so they are worked out from its tokens.
    """
    if isinstance(tokenizer.model, MergeList):
        return list(tokenizer.model.merges), bool(tokenizer.model.whole_chunks)
    longer = sorted(id for token, id in tokenizer.ordinary_ids.items() if len(token) > 1)
    merges = [(*pair, id) for id in longer if (pair := tokenizer.model.parents(id))]
    return merges, len(merges) < len(longer)


def plain_merges(tokenizer: Tokenizer) -> list[Merge]:
    """Return the merges, or refuse a tokenizer that needs more than merges to find its tokens."""
    merges, whole_chunks = merge_list(tokenizer)
    if whole_chunks:
        raise UnfitError("it cannot look whole chunks up before merging, as this tokenizer does")
    return merges


def numbered_merges(tokenizer: Tokenizer) -> list[Merge]:
    """Return the merges, if the bytes have the ids 0 to 255 and the merges count on from there."""
    if all(byte == id for byte, id in tokenizer.alphabet.ids.items()):
        merges = plain_merges(tokenizer)
        if all(max(pair) < id == due for due, (*pair, id) in enumerate(merges, 256)):
            return merges
    raise UnfitError(
        "it numbers the bytes 0 to 255 and then each merge, which would change the ids"
    )


def token_names(tokenizer: Tokenizer) -> dict[int, str]:
    """Name each token as GPT-2's files do: bytes in stand-ins, and any other token by its text."""
    spell = to_stand_ins if tokenizer.alphabet.unit == "bytes" else text_of
    names = {id: spell(token) for id, token in sorted(tokenizer.vocabulary.items())}
    symbols = set(tokenizer.alphabet.ids.values())
    names |= {s.id: s.text for s in tokenizer.specials if s.id not in symbols}
    if len(set(names.values())) < len(names):
        raise UnfitError("it names tokens by their spelling, and two of these are spelled alike")
    return names


def pattern_of(split: Split) -> str:
    """Write a split as one pattern."""
    return _AS_PATTERNS.get(split.kind, split.pattern or "(?:)")  # an empty one cuts everywhere


def split_of(pattern: str) -> Split:
    """Turn a pattern that `pattern_of` wrote back into a split. An empty one means no split."""
    named = {"": "none"} | {written: kind for kind, written in _AS_PATTERNS.items()}
    return as_split(named[pattern]) if pattern in named else pattern_split(pattern)


def name_of(split: Split) -> str:
    """Name a split in a sentence."""
    return f"the pattern {quoted(split.pattern, 500)}" if split.kind == "pattern" else split.kind


def note_unmatched_text(split: Split) -> None:
    """Say, for a custom pattern, that the format's own tool drops what it does not match."""
    if split.kind == "pattern":
        note("Text that the pattern does not match is kept here, but dropped by the format's tool.")


def second_names(specials: Sequence[Special]) -> list[Special]:
    """List the special tokens whose id an earlier one has too, as in o200k_harmony."""
    first = {special.id: special for special in reversed(specials)}
    return [special for special in specials if special != first[special.id]]


def specials_of(tokenizer: Tokenizer) -> dict[str, int]:
    """Return each special token's id, by its text."""
    return {special.text: special.id for special in tokenizer.specials}


def note_losses(saved: Tokenizer, loaded: Tokenizer) -> None:
    """Say what a tokenizer has lost by being saved and loaded again."""
    kept = {special.text: special for special in loaded.specials}
    if lost := [f"{quoted(s.text)} ({s.id})" for s in saved.specials if s.text not in kept]:
        more = f" and {len(lost) - 8:,} more" if len(lost) > 8 else ""
        note(f"The file does not mark these special tokens: {', '.join(lost[:8])}{more}.")
    if any(kept.get(special.text, special) != special for special in saved.specials):
        note("The file does not record the special tokens' options, such as swallowing a space.")
    if saved.ends and not loaded.ends:
        ends = (quoted(text_of(saved.vocabulary[id])) for id in saved.ends.around([]))
        note(f"The file does not record that {' and '.join(ends)} go round a text.")
    if _has_decoder(saved) and not _has_decoder(loaded):
        note("The file does not hold the decoder, so ids will decode to other text.")
    if saved.chat_template and not loaded.chat_template:
        note("The file does not hold the chat template. The bpe-lab and huggingface formats do.")


def _has_decoder(tokenizer: Tokenizer) -> bool:
    """Say whether decoding does more than turn end-of-word markers into spaces."""
    return not all(isinstance(decoder, WordEnds | Suffixes) for decoder in tokenizer.decoders)
