"""Which bytes a student's tokens stand for: `Ġt`, `␣t`, `2074` and (32, 116) can all be " t"."""

import base64
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from string import punctuation
from urllib.parse import unquote_to_bytes

from bpe import limits
from bpe.display.labels import from_label
from bpe.engine.models.alphabet import GPT2_BYTE_ORDER
from bpe.formats.files import unescape
from bpe.formats.tokenizers.stand_ins import from_stand_ins
from bpe.teaching.checker.documents import STRING, unquoted
from bpe.teaching.checker.listings import Listing, Row, Written

Spelled = tuple[bytes, bytes]
SPACE_SIGNS = "_▁·Ġ"
USUAL_MARKER = b"</w>"


@dataclass(frozen=True)
class Spelling:
    """One way to turn written pairs into bytes. `spell` stops at the first pair that it cannot."""

    note: str  # tells the student how the tokens were read, if not as they stand
    spell: Callable[[Sequence[Row]], list[Spelled]]
    is_guess: bool = False  # many lists of other things can be read in this way too
    notation: Callable[[str], bytes] | None = None  # of one token, unless the tokens are ids


def _plain(token: str) -> bytes:
    return token.encode(errors="surrogateescape")


def _stand_ins(token: str) -> bytes:
    token.encode()  # a lone surrogate is no stand-in, and raises the ValueError that says so
    return from_stand_ins(token)


def _unescaped(token: str) -> bytes:
    r"""Read the app's symbols for hidden characters, and the escapes that programs print.

    >>> _unescaped(r"␣caf\xc3<0xA9>\n")
    b' caf\xc3\xa9\n'
    """
    if token.isascii() and token.isalnum():
        return token.encode()
    return unescape(re.sub("<0x([0-9A-F]{2})>", r"\\x\1", token), of_bytes=True, plain=from_label)


def _printed(token: str) -> bytes:
    if not re.fullmatch(STRING, token):
        raise ValueError(token)
    value = unquoted(token)
    return value if isinstance(value, bytes) else _plain(value)


def _hex(token: str) -> bytes:
    return bytes.fromhex(re.sub(r"0x|[:_-]", "", token))


def _base64(token: str) -> bytes:
    padded = token + "=" * (-len(token) % 4)
    return base64.b64decode(padded, altchars=b"-_", validate=True)


def _byte_values(token: str) -> bytes:
    return bytes(map(int, re.split(r"[\s,_-]+", token.strip("[](), "))))


NOTATIONS: dict[str, Callable[[str], bytes]] = {
    "": _plain,
    "GPT-2's stand-ins were read as the bytes that they stand for.": _stand_ins,
    "Symbols and escapes were read as the bytes that they stand for.": _unescaped,
    "Escapes were read as the characters that they stand for.": unescape,
    "Each character was read as one byte (Latin-1).": lambda token: token.encode("latin-1"),
    "Tokens were read as Python prints them.": _printed,
    "Tokens were read as hex.": _hex,
    "Tokens were read as base64.": _base64,
    "Tokens were read as lists of byte values.": _byte_values,
    "Tokens were read as percent-encoded bytes.": unquote_to_bytes,
}


def spellings(
    listing: Listing, text: str, specials: int, vocabularies: Sequence[Mapping[int, Written]]
) -> Iterator[Spelling]:
    """Yield every spelling that could apply to a listing, the plainest first."""
    first = listing.rows[0]
    if all(re.fullmatch("[0-9]{1,9}", str(token)) for token in (first.left, first.right)):
        for vocabulary in vocabularies:
            yield from _through_vocabulary(vocabulary)
        yield from _as_ids(listing, _alphabets(text, specials), specials)
    for note, notation in NOTATIONS.items():
        yield Spelling(note, partial(_spell_each, notation=notation), notation=notation)
    yield from _with_signs(listing.rows, text)
    kinds = {
        len(t) == 1 if isinstance(t, str | bytes) else None for r in listing.rows for t in r[1:3]
    }
    if kinds == {True, None}:
        # Some programs keep the characters as they are, and number only the new tokens.
        as_ids = replace(listing, rows=tuple(map(_code_points, listing.rows)))
        for spelling in _as_ids(as_ids, islice(_alphabets(text, specials), 2), specials):
            yield replace(spelling, spell=partial(_after_code_points, spelling))


def _code_points(row: Row) -> Row:
    left, right = (token if isinstance(token, int) else ord(token) for token in row[1:3])
    return row._replace(left=left, right=right)


def _after_code_points(spelling: Spelling, rows: Sequence[Row]) -> list[Spelled]:
    return spelling.spell(list(map(_code_points, rows)))


def _spell_each(rows: Sequence[Row], notation: Callable[[str], bytes]) -> list[Spelled]:
    def spell(token: Written) -> bytes:
        if isinstance(token, int):
            raise ValueError(token)
        return token if isinstance(token, bytes) else notation(token) if token else b""

    pairs = []
    try:
        for row in rows:
            pairs.append((spell(row.left), spell(row.right)))
    except ValueError:
        pass
    return pairs


def is_sign(token: str, text: str) -> bool:
    """Tell whether a token looks like a name for something unseen, as `<sp>`, `□` and `EOW` do."""
    looks_so = r"[^\w\s\ufffd]|[_ĠĊ]|[<\[{(⟨]\S{1,12}[>\]})⟩]|[A-Z]{2,9}|\\s"
    return bool(re.fullmatch(looks_so, token)) and token.isprintable() and token not in text


def _with_signs(rows: Sequence[Row], text: str) -> Iterator[Spelling]:
    """Read signs that the corpus lacks, and that no merge made, as a space or a line feed."""
    made: set[str] = set()
    signs: dict[str, None] = {}
    for row in rows[:2_000]:
        for token in (row.left, row.right):
            if isinstance(token, str) and token not in made:
                made.add(token)
                if token in list(SPACE_SIGNS) or is_sign(token, text):
                    signs[token] = None
        made.add(str(row.left) + str(row.right))
    found = [] if made & {"</", "/w", "w>"} else list(signs)[:3]  # those are parts of a marker
    if any(" " in token for token in made):  # a list that has real spaces needs no sign for them
        found = []
    meanings = [{sign: " "} for sign in found]
    meanings += [{a: " ", b: "\n"} for a in found for b in found if a != b]
    meanings += [{sign: "\n"} for sign in found if len(sign) > 1]
    for meaning in meanings:
        names = {" ": "a space", "\n": "a line feed"}
        note = " ".join(f"{sign} was read as {names[blank]}." for sign, blank in meaning.items())
        # Ordinary punctuation is more likely a part of the line's layout than a sign.
        is_guess = any(sign in list(punctuation) and sign != "_" for sign in meaning)
        for notation in (_plain, _unescaped):
            signed = partial(_signed, meaning, notation)
            yield Spelling(note, partial(_spell_each, notation=signed), is_guess, signed)


def _signed(meaning: Mapping[str, str], notation: Callable[[str], bytes], token: str) -> bytes:
    for sign, blank in meaning.items():
        token = token.replace(sign, blank)
    return notation(token)


def _through_vocabulary(vocabulary: Mapping[int, Written]) -> Iterator[Spelling]:
    def spell(rows: Sequence[Row], notation: Callable[[str], bytes]) -> list[Spelled]:
        def token(id: Written) -> Written:
            return vocabulary.get(int(id), 0) if re.fullmatch("[0-9]{1,9}", str(id)) else 0

        return _spell_each([Row(r.part, token(r.left), token(r.right)) for r in rows], notation)

    for notation in NOTATIONS.values():
        yield Spelling("Ids were looked up in the vocabulary.", partial(spell, notation=notation))


def _alphabets(text: str, specials: int) -> Iterator[tuple[str, dict[int, bytes]]]:
    """Yield the ways in which programs number the symbols. The first is by far the most usual."""
    every_byte = [bytes([byte]) for byte in range(256)]
    in_order = [letter.encode() for letter in dict.fromkeys(text)]
    printing = [letter for letter in in_order if not letter.decode().isspace()]
    yield "bytes", dict(enumerate(every_byte))
    yield "code points", {ord(letter.decode()): letter for letter in in_order}
    yield "bytes after the special tokens", dict(enumerate(every_byte, specials or 1))
    yield "bytes in GPT-2's order", {id: every_byte[b] for id, b in enumerate(GPT2_BYTE_ORDER)}
    yield "bytes and an end-of-word marker", dict(enumerate([*every_byte, USUAL_MARKER]))
    for letters in (in_order, printing):
        yield "the sorted characters", dict(enumerate(sorted(letters)))
        yield "the characters in the order first seen", dict(enumerate(letters))
    for letters in (sorted([*printing, USUAL_MARKER]), [*sorted(printing), USUAL_MARKER]):
        yield "the sorted characters and an end-of-word marker", dict(enumerate(letters))


def _as_ids(
    listing: Listing, alphabets: Iterable[tuple[str, dict[int, bytes]]], specials: int
) -> Iterator[Spelling]:
    rows = listing.rows
    written = {str(token) for row in rows for token in (row.left, row.right)}
    ids = sorted(int(id) for id in written if re.fullmatch("[0-9]{1,9}", id))
    given = [column for column in listing.number_columns() if list(column) == sorted(set(column))]
    for name, symbols in alphabets:
        size = max(symbols) + 1
        # Some programs number their special tokens, or the whole of Unicode, before the merges.
        lowest = next((id for id in ids if id not in symbols), size)
        firsts = dict.fromkeys((size, 256, size + specials, size + 1, lowest))
        numberings = [*given, *(range(first, first + len(rows)) for first in firsts)]
        for made in numberings:
            if made[0] not in symbols:
                note = f"Ids were read as {name}, with new tokens from {made[0]}."
                spell = partial(_spell_ids, symbols=symbols, made=made)
                yield Spelling(note, spell, is_guess=True)


def _spell_ids(
    rows: Sequence[Row], symbols: Mapping[int, bytes], made: Sequence[int]
) -> list[Spelled]:
    tokens, pairs, size = dict(symbols), [], 0
    try:
        for row, new in zip(rows, made, strict=False):
            left, right = tokens[int(row.left)], tokens[int(row.right)]
            size += len(left) + len(right)
            if size > limits.VOCABULARY_BYTES:  # each merge can double the length of a token
                break
            pairs.append((left, right))
            tokens[new] = left + right
    except (KeyError, ValueError):
        pass
    return pairs
