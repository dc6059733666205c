"""A tokenizer from what a student's trainer returns: pairs of bytes, and perhaps a vocabulary."""

from collections.abc import Iterable, Mapping, Sequence

from bpe.engine.models.bpe import MergeList
from bpe.engine.pipeline.specials import Special
from bpe.engine.pipeline.splits import Split
from bpe.engine.pipeline.text import readable
from bpe.engine.tokenizer import Tokenizer, merge_tokenizer
from bpe.errors import quoted
from bpe.formats.tokenizers.reading import (
    DamagedError,
    by_id,
    byte_alphabet,
    check_unmade,
    expect_id,
    expect_items,
)


def tokenizer_of(
    merges: object, vocabulary: object, split: Split, specials: Sequence[str] | None
) -> Tokenizer:
    """Build a byte-level tokenizer. `bpe.from_merges` describes the arguments.

    With None for `specials`, they are the tokens of the vocabulary that no merge makes.
    """
    pairs = _pairs(merges)
    made = dict.fromkeys([*(bytes([byte]) for byte in range(256)), *map(b"".join, pairs)])
    tokens = by_id(enumerate(made) if vocabulary is None else _entries(vocabulary))
    ids = {token: id for id, token in sorted(tokens.items(), reverse=True)}  # the lowest counts
    if lacking := [token for token in made if token not in ids]:
        raise DamagedError(f"the vocabulary lacks {quoted(lacking[0])}, which the merges need")
    for left, right in pairs:
        if left not in made or right not in made:
            raise DamagedError(
                f"the merge {quoted(left)} + {quoted(right)} uses a token that no merge makes"
            )
    if specials is None:
        unmade = [token for token in tokens.values() if token not in made]
        check_unmade((t.decode("latin-1") for t in unmade), {t.decode("latin-1") for t in made})
        specials = list(dict.fromkeys(map(readable, unmade)))
    next_id = max(tokens) + 1
    for new in (name.encode() for name in specials if name.encode() not in ids):
        ids[new], tokens[next_id] = next_id, new
        next_id += 1
    alphabet = byte_alphabet({ids[token]: token for token in made})
    model = MergeList(alphabet, tuple((ids[a], ids[b], ids[a + b]) for a, b in pairs))
    marked = tuple(Special(name, ids[name.encode()]) for name in specials)
    return merge_tokenizer(tokens, marked, split, model)


def _pairs(merges: object) -> list[tuple[bytes, bytes]]:
    """Check the merges. Of a pair that is listed twice, the first place counts."""
    if isinstance(merges, str | bytes) or not isinstance(merges, Iterable):
        raise DamagedError(f"the merges should be a list of pairs of bytes, not {quoted(merges)}")
    pairs = (expect_items(pair, 2, "a merge") for pair in merges)
    return list(dict.fromkeys((_token(left), _token(right)) for left, right in pairs))


def _entries(vocabulary: object) -> list[tuple[int, bytes]]:
    if not isinstance(vocabulary, Mapping):
        raise DamagedError(f"the vocabulary should be {{id: bytes}}, not {quoted(vocabulary)}")
    entries = (item[::-1] if isinstance(item[0], bytes) else item for item in vocabulary.items())
    return [(expect_id(id), _token(token)) for id, token in entries]


def _token(value: object) -> bytes:
    if not isinstance(value, bytes | bytearray) or not value:
        raise DamagedError(f"a token should be bytes, such as b'th', not {quoted(value)}")
    return bytes(value)
