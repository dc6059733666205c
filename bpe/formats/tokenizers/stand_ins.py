"""Vocabularies and merges in GPT-2's byte-to-Unicode spelling, as two formats have them.

That spelling writes each byte as one printable character, its stand-in: a space is Ġ.
"""

from collections.abc import Collection, Mapping

from bpe.engine.models.alphabet import GPT2_STAND_INS
from bpe.engine.pipeline.text import text_of
from bpe.engine.tokenizer import Tokenizer
from bpe.formats.tokenizers.export import UnfitError
from bpe.formats.tokenizers.reading import by_id, expect_id

_TO_LATIN1 = {ord(stand_in): byte for byte, stand_in in enumerate(GPT2_STAND_INS)}
_STAND_INS = frozenset(GPT2_STAND_INS)


def to_stand_ins(token: bytes) -> str:
    """Spell a token's bytes in stand-ins.

    >>> to_stand_ins(b" a\\n")
    'ĠaĊ'
    """
    return token.decode("latin-1").translate(GPT2_STAND_INS)


def from_stand_ins(name: str) -> bytes:
    """Turn stand-ins back into bytes. A name with any other character is taken as plain text."""
    if _STAND_INS.issuperset(name):
        return name.translate(_TO_LATIN1).encode("latin-1")
    return name.encode()


def read_vocabulary(vocabulary: Mapping[str, object], plain: Collection[str]) -> dict[int, bytes]:
    """Read each token's bytes, by id. The names in `plain` are specials, with no stand-ins."""
    entries = (
        (expect_id(id), name.encode() if name in plain else from_stand_ins(name))
        for name, id in vocabulary.items()
    )
    return by_id(entries, allow_empty=True)


def token_names(tokenizer: Tokenizer) -> dict[int, str]:
    """Name each token as these files do: bytes in stand-ins, and any other token by its text."""
    spell = to_stand_ins if tokenizer.alphabet.unit == "bytes" else text_of
    names = {id: spell(token) for id, token in sorted(tokenizer.vocabulary.items())}
    symbols = set(tokenizer.alphabet.ids.values())
    names |= {s.id: s.text for s in tokenizer.specials if s.id not in symbols}
    if len(set(names.values())) < len(names):
        raise UnfitError("it names tokens by their spelling, and two of these are spelled alike")
    return names
