"""Which bytes a student's tokens stand for: `Ġt`, `␣t`, `2074` and (32, 116) can all be " t"."""

import base64
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import permutations
from typing import NamedTuple

from bpe import limits
from bpe.display.labels import from_label
from bpe.engine.models.alphabet import GPT2_BYTE_ORDER
from bpe.formats.files import unescape
from bpe.formats.tokenizers.stand_ins import from_stand_ins
from bpe.teaching.checker.documents import unquoted
from bpe.teaching.checker.listings import Listing, Row, Vocabulary, Written

Spelled = tuple[bytes, bytes]
Notation = Callable[[str], bytes]  # it raises a ValueError for a token that is not so written
SPACE_SIGNS = "_▁·Ġ␣"
USUAL_MARKER = b"</w>"


class Spelling(NamedTuple):
    """One way to turn written pairs into bytes. `spell` stops at the first pair that it cannot."""

    note: str  # tells the student how the tokens were read, if not as they stand
    spell: Callable[[Sequence[Row]], list[Spelled]]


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


# Each completes "Tokens were read as …".
NOTATIONS: dict[str, Notation] = {
    "": _plain,
    "GPT-2's stand-ins for bytes": lambda token: from_stand_ins(token.encode().decode()),
    "symbols and escapes for bytes": _unescaped,
    "escapes for characters": unescape,
    "one byte for each character (Latin-1)": lambda token: token.encode("latin-1"),
    "Python prints them": lambda token: _plain(unquoted(token)),
    "hex": lambda token: bytes.fromhex(re.sub(r"0x|[:_-]", "", token)),
    "base64": _base64,
    "lists of byte values": lambda token: bytes(
        map(int, re.split(r"[\s,_-]+", token.strip("[](), ")))
    ),
}


def spellings(
    listing: Listing, letters: str, specials: int, vocabularies: Sequence[Vocabulary]
) -> Iterator[Spelling]:
    """Yield every spelling that could apply to a listing. `letters` are those of the corpus."""
    written = {str(token) for row in listing.rows for token in (row.left, row.right)}
    ids = sorted(int(token) for token in written if re.fullmatch("[0-9]{1,9}", token))
    for vocabulary in vocabularies if ids else ():
        for notation in NOTATIONS.values():
            tokens = {str(id): entry(token, notation) for id, token in vocabulary.items()}
            yield Spelling("Ids were looked up in the vocabulary.", partial(_by_id, tokens, ()))
    for name, notation in NOTATIONS.items():
        yield Spelling(name and f"Tokens were read as {name}.", partial(_each, notation))
    yield from _with_signs(listing.rows, letters)
    given = [column for column in listing.number_columns() if column == sorted(set(column))]
    for name, symbols in _alphabets(letters, specials) if ids else ():
        # Some programs number their special tokens, or the whole of Unicode, before the merges.
        size = max(symbols, default=0) + 1
        lowest = next((id for id in ids if id not in symbols), size)
        firsts = dict.fromkeys((size, 256, size + specials, size + 1, lowest))
        # And some keep the characters as they are, and number only the new tokens.
        tokens = {c: c.encode() for c in letters} | {str(id): s for id, s in symbols.items()}
        for made in [*given, *(range(first, first + len(listing.rows)) for first in firsts)]:
            if made[0] not in symbols:
                note = f"Ids were read as {name}, with new tokens from {made[0]}."
                yield Spelling(note, partial(_by_id, tokens, made))


def entry(token: Written, notation: Notation) -> bytes:
    """Spell a vocabulary's entry. A special token may stand as it is, whatever the notation."""
    try:
        return token if isinstance(token, bytes) else notation(str(token))
    except ValueError:
        return str(token).encode(errors="replace")


def _each(notation: Notation, rows: Sequence[Row]) -> list[Spelled]:
    def spell(token: Written) -> bytes:
        if isinstance(token, int):
            raise ValueError(token)
        return token if isinstance(token, bytes) else notation(token) if token else b""

    pairs = []
    with suppress(ValueError):
        for row in rows:
            pairs.append((spell(row.left), spell(row.right)))
    return pairs


def _by_id(known: Mapping[str, bytes], made: Sequence[int], rows: Sequence[Row]) -> list[Spelled]:
    """Spell pairs of ids. `made` gives each merge's new id, unless all of them are known."""
    tokens, pairs, size = dict(known), [], 0
    with suppress(KeyError):
        for number, row in enumerate(rows):
            left, right = tokens[str(row.left)], tokens[str(row.right)]
            if (size := size + len(left + right)) > limits.VOCABULARY_BYTES:
                break  # each merge can double the length of a token
            pairs.append((left, right))
            if made:
                tokens[str(made[number])] = left + right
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


def is_sign(token: str, letters: str) -> bool:
    """Tell whether a token looks like a name for something unseen, as `<sp>`, `□` and `EOW` do."""
    looks_so = r"[^\w\s\ufffd]|[_ĠĊ]|[<\[{(⟨]\S{1,12}[>\]})⟩]|[A-Z]{2,9}|\\s"
    return bool(re.fullmatch(looks_so, token)) and token.isprintable() and token not in letters


def _with_signs(rows: Sequence[Row], letters: str) -> Iterator[Spelling]:
    """Read signs that the corpus lacks, and that no merge makes, as a space and a line feed."""
    made = {str(row.left) + str(row.right) for row in rows}
    if made & {"</", "/w", "w>"} or any(" " in token for token in made):
        return  # the signs are parts of a marker, or the list has real spaces
    unmade = dict.fromkeys(str(t) for row in rows for t in row[1:3] if t not in made)
    # Ordinary punctuation is more likely a part of the line's layout than a sign.
    signs = [t for t in unmade if t == "_" or (is_sign(t, letters) and (t[1:] or t > "~"))][:3]
    meanings = [{sign: blank} for blank in " \n" for sign in signs]
    meanings += [{space: " ", line_feed: "\n"} for space, line_feed in permutations(signs, 2)]
    for meaning in meanings:
        names = {" ": "a space", "\n": "a line feed"}
        note = " ".join(f"{sign} was read as {names[blank]}." for sign, blank in meaning.items())
        for notation in (_plain, _unescaped):
            yield Spelling(note, partial(_each, partial(signed, meaning, notation)))


def signed(meaning: Mapping[str, str], notation: Notation, token: str) -> bytes:
    """Spell a token in which some signs stand for blanks."""
    for sign, blank in meaning.items():
        token = token.replace(sign, blank)
    return notation(token)
