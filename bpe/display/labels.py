"""Write characters and tokens so that nothing in them is invisible, and read them back."""

import unicodedata
import zlib
from functools import cache, lru_cache
from itertools import chain
from typing import Literal

import regex

from bpe.engine.pipeline.text import bytes_of, text_of, to_stand_ins

Mode = Literal["symbols", "escapes", "gpt2", "hex", "ids"]
COLOURS = 12

_SYMBOLS = {" ": "␣", "\t": "⇥", "\n": "↵", "\x7f": "␡"}
_SYMBOLS = {chr(code): chr(0x2400 + code) for code in range(32)} | _SYMBOLS
_ESCAPES = {"\n": r"\n", "\t": r"\t", "\r": r"\r", "\\": r"\\", " ": "␣"}
_SHORT_NAMES = {
    0x85: "NEL", 0xA0: "NBSP", 0xAD: "SHY", 0x34F: "CGJ", 0x61C: "ALM", 0x180E: "MVS",
    0x2002: "ENSP", 0x2003: "EMSP", 0x2009: "THSP", 0x200A: "HSP", 0x200B: "ZWSP", 0x200C: "ZWNJ",
    0x200D: "ZWJ", 0x200E: "LRM", 0x200F: "RLM", 0x2028: "LSEP", 0x2029: "PSEP", 0x202A: "LRE",
    0x202B: "RLE", 0x202C: "PDF", 0x202D: "LRO", 0x202E: "RLO", 0x202F: "NNBSP", 0x205F: "MMSP",
    0x2060: "WJ", 0x2066: "LRI", 0x2067: "RLI", 0x2068: "FSI", 0x2069: "PDI", 0x3000: "IDSP",
    0xFEFF: "BOM", 0xFFFC: "OBJ",
    **{0xFE00 + n: f"VS{n + 1}" for n in range(16)},
    **{0xE0100 + n: f"VS{n + 17}" for n in range(240)},
}  # fmt: skip
# Unicode gives control characters no name, only these aliases.
_CONTROL_NAMES = {
    "\t": "CHARACTER TABULATION", "\n": "LINE FEED", "\x85": "NEXT LINE", "\x7f": "DELETE",
}  # fmt: skip
HIDDEN = regex.compile(
    r"[\p{Cc}\p{Cf}\p{Co}\p{Cn}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\ufffc\ufffd]"
)
LOOK_ALIKES = frozenset(_SYMBOLS.values()) | {"⟨", "⟩"}  # typed, these could pass for stand-ins
_BRACKETED = r"⟨(?P<byte>[0-9A-F]{2})⟩|⟨U\+(?P<code>(?:10|[1-9A-F])?[0-9A-F]{4})⟩|⟨\w{2,5}⟩"
_STAND_IN = regex.compile(rf"{_BRACKETED}|\\u[0-9a-f]{{4}}|.", regex.DOTALL)
_NAMED = (range(0x3001), range(0xFE00, 0x10000), range(0xE0100, 0xE0200))  # hold every short name


def stand_in(character: str) -> str | None:
    """Return the sign or short name to draw for a character that would not show, else None.

    >>> stand_in("\\t"), stand_in("\\u200d"), stand_in("a")
    ('⇥', 'ZWJ', None)
    """
    if not HIDDEN.match(character):
        return None
    return _SYMBOLS.get(character) or _SHORT_NAMES.get(ord(character), code_point(character))


def escape(character: str) -> str | None:
    """Return what the escapes mode writes for a character, or None if it needs no escape."""
    if character in _ESCAPES:
        return _ESCAPES[character]
    if HIDDEN.match(character) or character in LOOK_ALIKES:
        return character.encode("unicode_escape").decode()
    return None


def code_point(character: str) -> str:
    """Write a character's number as Unicode does, such as U+00E9."""
    return f"U+{ord(character):04X}"


def name(character: str) -> str:
    """Return a character's Unicode name, or say that it has none.

    >>> name("\\r"), name("é"), name("\\x93")
    ('CARRIAGE RETURN', 'LATIN SMALL LETTER E WITH ACUTE', '(a control character)')
    """
    if character < " " and character not in _CONTROL_NAMES:
        return unicodedata.name(_SYMBOLS[character]).removeprefix("SYMBOL FOR ")
    unnamed = "(a control character)" if unicodedata.category(character) == "Cc" else "(no name)"
    return _CONTROL_NAMES.get(character) or unicodedata.name(character, unnamed)


def in_hex(token: bytes) -> str:
    """Write a token's bytes in hex, with spaces between them."""
    return token.hex(" ").upper()


def is_byte(character: str) -> bool:
    """Say whether this is what `text_of` writes for a byte that is only part of a character."""
    return "\udc80" <= character <= "\udcff"


def colour(token: bytes) -> int:
    """Choose a token's colour. It depends on the bytes alone, so it is the same everywhere."""
    return zlib.crc32(token) % COLOURS


def label(token: bytes | str, mode: Mode = "symbols", longest: int | None = 40) -> str:
    r"""Write a token as plain text, for charts, tables and terminals. It is not escaped for HTML.

    >>> label(b" caf\xc3"), label("\u200b\n"), label("␣"), label("a\n", "escapes")
    ('␣caf⟨C3⟩', '⟨ZWSP⟩↵', '\\u2423', 'a\\n')
    """
    data = token.encode() if isinstance(token, str) else token
    text = text_of(data if longest is None else data[: 4 * longest + 4])
    kept = text[:longest]
    if mode in ("gpt2", "hex"):
        shown = (to_stand_ins if mode == "gpt2" else in_hex)(bytes_of(kept))
    elif kept.isascii() and kept.isalnum():
        shown = kept
    else:
        shown = "".join(_plain(character, mode == "escapes") for character in kept)
    return f"{shown}…" if len(kept) < len(text) else shown


def pair_label(left: bytes, right: bytes) -> str:
    """Write a pair as "a + b".

    Direction marks keep the left token on the left when the letters are Arabic or Hebrew.
    """
    first, second = label(left, longest=20), label(right, longest=20)
    mark = "\u200e" if "rtl" in map(direction, first + second) else ""
    return f"{first}{mark} + {second}{mark}"


def direction(character: str) -> str:
    """Return "ltr" or "rtl", or "" for a character that follows its neighbours or is hidden."""
    if HIDDEN.match(character):
        return ""
    return {"L": "ltr", "R": "rtl", "AL": "rtl"}.get(unicodedata.bidirectional(character), "")


def direction_of(text: str) -> str:
    """Return the direction of a text's first letter. Digits alone run from left to right."""
    has_digits = any(map(str.isdigit, text))
    return next(filter(None, map(direction, text)), "ltr" if has_digits else "")


def hidden_in(text: str) -> list[str]:
    """List each hidden character of a text once, in the order seen. A plain space is not one."""
    return [c for c in dict.fromkeys(text) if c != " " and HIDDEN.match(c)]


@lru_cache(maxsize=20_000)
def _plain(character: str, escapes: bool) -> str:
    if is_byte(character):
        byte = ord(character) - 0xDC00
        return f"\\x{byte:02x}" if escapes else f"⟨{byte:02X}⟩"
    if escapes or character in LOOK_ALIKES:
        return escape(character) or character
    shown = stand_in(character)
    return character if shown is None else shown if len(shown) == 1 else f"⟨{shown}⟩"


def from_label(text: str) -> bytes:
    r"""Turn a displayed label back into the token's bytes. Ordinary characters stay as they are.

    >>> from_label("␣caf⟨C3⟩"), from_label("␛⟨NBSP⟩"), from_label(r"a\n")
    (b' caf\xc3', b'\x1b\xc2\xa0', b'a\\n')
    """
    return b"".join(map(_bytes, _STAND_IN.finditer(text)))


def _bytes(part: "regex.Match[str]") -> bytes:
    if part["byte"]:
        return bytes.fromhex(part["byte"])
    if part["code"]:
        return chr(int(part["code"], 16)).encode(errors="surrogatepass")
    return _characters().get(part[0], part[0]).encode()


@cache
def _characters() -> dict[str, str]:
    hidden = filter(HIDDEN.match, map(chr, chain(*_NAMED)))
    return {label(character): character for character in (*hidden, *LOOK_ALIKES)}
