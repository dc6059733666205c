"""Which bytes a student's tokens stand for: `Ġt`, `␣t`, `2074` and (32, 116) can all be " t"."""

import base64
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial

from bpe import limits
from bpe.display.labels import from_label
from bpe.engine.pipeline.text import GPT2_BYTE_ORDER, from_stand_ins
from bpe.formats.files import unescape
from bpe.teaching.checker.documents import unquoted
from bpe.teaching.checker.listings import Listing, Merge, Vocabulary, Written

Spelled = tuple[bytes, bytes]
Notation = Callable[[str], bytes]  # it raises a ValueError for a token that is not so written
Spelling = Callable[
    [Sequence[Merge]], list[Spelled | None]
]  # None for a merge that it cannot spell
USUAL_MARKER = b"</w>"

_SPACE_SIGN = re.compile(r"[_·Ġ\u2300-\u25ff]|(?i:<sp(?:ace)?>)")  # with ␣, ▁ and □
# A name such as <unk> or [PAD], which a vocabulary may add, or a token that lost bytes in saving.
_RESERVED = re.compile(rb"^<[^ ]+>$|^\[[A-Z]+\]$|\xef\xbf\xbd")


def _plain(token: str | bytes) -> bytes:
    return token if isinstance(token, bytes) else token.encode(errors="surrogateescape")


def _unescaped(token: str) -> bytes:
    r"""Read the app's symbols for hidden characters, and the escapes that programs print.

    >>> _unescaped(r"␣caf\xc3<0xA9>\n")
    b' caf\xc3\xa9\n'
    """
    return unescape(re.sub("<0x([0-9A-F]{2})>", r"\\x\1", token), of_bytes=True, plain=from_label)


def _base64(token: str) -> bytes:
    return base64.b64decode(token + "=" * (-len(token) % 4), altchars=b"-_", validate=True)


def _byte_values(token: str) -> bytes:
    return bytes(map(int, re.split(r"[\s,_-]+", token.strip("[](), "))))


def _signed(sign: str, token: str) -> bytes:
    return _unescaped(re.sub("(?i)<(?:nl|newline)>", "\n", token.replace(sign, " ")))


# Each completes "Tokens were read as …".
NOTATIONS: dict[str, Notation] = {
    "": _plain,
    "GPT-2's stand-ins for bytes": lambda token: from_stand_ins(token.encode().decode()),
    "symbols and escapes for bytes": _unescaped,
    "escapes for characters": unescape,
    "one byte for each character (Latin-1)": lambda token: token.encode("latin-1"),
    "text in Windows-1252": lambda token: _plain(token).decode("cp1252").encode(),
    "Python prints them": lambda token: _plain(unquoted(token)),
    "hex": lambda token: bytes.fromhex(re.sub(r"0x|[:_-]", "", token)),
    "base64": _base64,
    "lists of byte values": _byte_values,
}


def _notations(tokens: Iterable[Written]) -> dict[str, Notation]:
    """List the notations, with one more for each sign for a space that some tokens hold."""
    signs = dict.fromkeys(_SPACE_SIGN.findall(" ".join(map(str, tokens))))
    return NOTATIONS | {f"text with {sign} for a space": partial(_signed, sign) for sign in signs}


def spellings(
    listing: Listing, letters: str, specials: int, vocabularies: Sequence[Vocabulary]
) -> Iterator[tuple[str, Spelling]]:
    """Yield every spelling that could apply, with a note on it. `letters` are the corpus's."""
    written = {str(token) for merge in listing.merges for token in merge[1:3]}
    ids = sorted(int(token) for token in written if re.fullmatch("[0-9]{1,9}", token))
    for vocabulary in vocabularies if ids else ():
        for notation in NOTATIONS.values():
            tokens = {str(id): _entry(token, notation) for id, token in vocabulary.items()}
            yield "Ids were looked up in the vocabulary.", partial(_by_id, tokens, ())
    for name, notation in _notations(sorted(written)).items():
        yield name and f"Tokens were read as {name}.", partial(_each, notation)
    given = [column for column in listing.numbers() if column == sorted(set(column))]
    for name, symbols in _alphabets(letters, specials) if ids else ():
        # Some programs number their special tokens, or the whole of Unicode, before the merges.
        size = max(symbols, default=0) + 1
        lowest = next((id for id in ids if id not in symbols), size)
        firsts = dict.fromkeys((size, 256, size + specials, size + 1, lowest))
        # And some keep the characters as they are, and number only the new tokens.
        tokens = {letter: letter.encode() for letter in letters if size >= 256}
        tokens |= {str(id): symbol for id, symbol in symbols.items()}
        for made in [*given, *(range(first, first + len(listing.merges)) for first in firsts)]:
            if made[0] not in symbols:
                note = f"Ids were read as {name}, with new tokens from {made[0]}."
                yield note, partial(_by_id, tokens, made)


def _spelled(token: Written, notation: Notation) -> bytes | None:
    """Spell one token, or return None if it is an id, or is not written in this notation."""
    if isinstance(token, str):
        with suppress(ValueError):
            return notation(token)
    return token if isinstance(token, bytes) else None


def _each(notation: Notation, merges: Sequence[Merge]) -> list[Spelled | None]:
    pairs = ((_spelled(m.left, notation), _spelled(m.right, notation)) for m in merges)
    return [None if left is None or right is None else (left, right) for left, right in pairs]


def _entry(token: Written, notation: Notation) -> bytes:
    """Spell a vocabulary's entry. A special token may stand as it is, whatever the notation."""
    return _spelled(token, notation) or str(token).encode(errors="replace")


def _by_id(
    known: Mapping[str, bytes], made: Sequence[int], merges: Sequence[Merge]
) -> list[Spelled | None]:
    """Spell pairs of ids. `made` gives each merge's new id, unless all of them are known."""
    tokens, new_ids, size = dict(known), iter(made), 0
    pairs: list[Spelled | None] = []
    for merge in merges:
        left, right = tokens.get(str(merge.left)), tokens.get(str(merge.right))
        # Each merge can double the length of a token, so their size is bounded.
        if left and right and (size := size + len(left + right)) <= limits.VOCABULARY_BYTES:
            pairs.append((left, right))
            tokens[str(next(new_ids, ""))] = left + right
        else:
            pairs.append(None)
    return pairs


def _alphabets(letters: str, specials: int) -> Iterator[tuple[str, dict[int, bytes]]]:
    """Yield the ways in which programs number the symbols. The first is by far the most usual."""
    every_byte = [bytes([byte]) for byte in range(256)]
    printing = [letter.encode() for letter in letters if not letter.isspace()]
    yield "bytes", dict(enumerate(every_byte))
    yield "code points", {ord(letter): letter.encode() for letter in letters}
    yield "bytes after the special tokens", dict(enumerate(every_byte, specials or 1))
    yield "bytes in GPT-2's order", {id: every_byte[b] for id, b in enumerate(GPT2_BYTE_ORDER)}
    yield "bytes and an end-of-word marker", dict(enumerate([*every_byte, USUAL_MARKER]))
    for symbols in ([letter.encode() for letter in letters], printing):
        yield "the sorted characters", dict(enumerate(sorted(symbols)))
        yield "the characters in the order first seen", dict(enumerate(symbols))
    for symbols in (sorted([*printing, USUAL_MARKER]), [*sorted(printing), USUAL_MARKER]):
        yield "the sorted characters and an end-of-word marker", dict(enumerate(symbols))


def is_symbol(token: bytes, marker: str | None) -> bool:
    """Tell whether a token is one byte or one character, with or without the marker."""
    bare = token.removesuffix((marker or "").encode())
    return len(bare) <= 1 or (len(bare) <= 4 and len(bare.decode(errors="surrogateescape")) == 1)


def is_text(token: bytes) -> bool:
    """Tell whether a token is whole characters."""
    return token.decode(errors="ignore").encode() == token


def vocabulary_fault(
    vocabulary: Vocabulary, pairs: Sequence[Spelled], marker: str | None, specials: Sequence[str]
) -> str:
    """Name an entry that a whole vocabulary lacks, or should not have.

    One that does not hold both the symbols and new tokens is only a part, and is not judged.
    """
    made = [left + right for left, right in pairs]
    symbols = {token for pair in pairs for token in pair if is_text(token)} - {*made}
    is_bytes = all(isinstance(token, bytes) for token in vocabulary.values())
    faults = []
    for notation in _notations(vocabulary.values()).values():
        held = {_entry(token, notation) for token in vocabulary.values()}
        if symbols <= held and not held.isdisjoint(made):
            # A vocabulary of strings need not hold a token that is a part of a character.
            needed = [token for token in made if is_bytes or token in held or is_text(token)]
            faults.append(faulty_entries(held, [*needed, *map(str.encode, specials)], marker))
    return min(faults, key=len)[0] if faults and all(faults) else ""


def faulty_entries(held: set[bytes], needed: Sequence[bytes], marker: str | None) -> list[str]:
    """Name the tokens that a vocabulary lacks, and then those that no merge makes."""
    lacking = [f"The vocabulary lacks {token!r}." for token in needed if token not in held]
    extra = [t for t in held - {*needed} if not is_symbol(t, marker) and not _RESERVED.search(t)]
    return lacking + [f"The vocabulary has {t!r}, which no merge makes." for t in sorted(extra)]
