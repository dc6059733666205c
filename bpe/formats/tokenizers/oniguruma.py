r"""Translating patterns between the dialect of tokenizer.json and that of the `regex` package.

The file's dialect is Oniguruma's. There `^` and `$` match at every line, `x{1,3}+` means
"repeated" and not "possessive", classes can be nested, and `\w` covers other characters. Version
2.0 files may use the dialect of Rust's fancy-regex, which differs from ours in fewer ways.

A pattern is cut into elements, each is translated alone, and one with no equivalent is refused.
"""

import contextlib
import re
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

import regex

from bpe.engine.pipeline.patterns import GPT_PATTERNS, checked_length
from bpe.engine.pipeline.splits import Split, as_split, pattern_split
from bpe.errors import quoted
from bpe.formats.tokenizers.export import UnfitError
from bpe.formats.tokenizers.reading import DamagedError

_ORIGINAL_GPT2 = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"

_ESCAPE = r"\\[pPxN]\{[^}]*\}|\\[pP]\w|\\x[\da-fA-F]{2}|\\u[\da-fA-F]{4}|\\U[\da-fA-F]{8}|\\."
_COUNT = r"\{(?:\d+,?\d*|,\d+)\}"
_GROUP = r"\(\?(?:P?<\w+>|<?[=!]|[a-zA-Z0-9-]*[:)]|.)|\(\*"
_ELEMENT = re.compile(rf"{_ESCAPE}|{_COUNT}[+?]?|{_GROUP}|\[\^?|.", re.DOTALL)
_MEMBER = re.compile(rf"{_ESCAPE}|\[:\^?\w+:\]|\[\^?|.", re.DOTALL)  # an element inside a class
_SET_ESCAPE = re.compile(r"\\[dDsSwWhHpP].*")  # it stands for many characters, so starts no range
_FLAGS = {"(?i)", "(?-i)"}
_DEEPEST_CLASS = 10

# What \w holds. Python adds the two joiners to these. Oniguruma adds ², ½ and their like, but
# only outside a class.
_WORD = r"\p{Alphabetic}\p{M}\p{Nd}\p{Pc}"
_JOINERS = r"\u200c\u200d"
_LATIN_NUMBERS = "¹²³¼½¾"
# The properties that all three know, besides general categories and scripts.
_PROPERTIES = ("Alphabetic", "Uppercase", "Lowercase", "White_Space", "Extended_Pictographic")


def _word_escapes(members: str) -> dict[str, str]:
    r"""Spell out \w, \W, \b and \B, given the characters that count as part of a word."""
    word = f"[{members}]"
    return {
        r"\w": word,
        r"\W": f"[^{members}]",
        r"\b": f"(?:(?<={word})(?!{word})|(?<!{word})(?={word}))",
        r"\B": f"(?:(?<={word})(?={word})|(?<!{word})(?!{word}))",
    }


_HEX_DIGITS = {r"\h": "[0-9a-fA-F]", r"\H": "[^0-9a-fA-F]"}
_PYTHON_WORDS = _word_escapes(rf"\w{_JOINERS}")
_TO_ONIGURUMA = {"^": r"\A", "$": r"(?=\n?\z)", r"\Z": r"\z", r"\z": r"\z", **_PYTHON_WORDS}
_FROM_FANCY = {"$": r"\Z", r"\z": r"\Z", r"\Z": "$", r"\e": r"\x1b", **_HEX_DIGITS}
_FROM_ONIGURUMA = {
    **_FROM_FANCY,
    **_word_escapes(_WORD + _LATIN_NUMBERS),
    "^": r"(?:(?<![^\n])(?!\Z))",
    "$": r"(?![^\n])",
}
# Reading refuses these. Writing is stricter, and takes only what `_SHARED` lists.
_FOREIGN = re.compile(r"\(\?(?!-?i[:)])[a-zA-Z0-9-]+[:)]|\\[gmMNOyYLU].*|\{\d+\}\?|\[:.*")
_FOREIGN_TO_FANCY = re.compile(r"\\[gmMNOLU<>].*|\[:.*")
_SHARED = re.compile(
    rf"[^{{\\]|\\[dDsSnrtfvaARK1-9\W_]|\\u\w+|(?!\{{\d+\}}\?){_COUNT}\??|\(\?(?:<?[=!]|>|:|-?i[:)])"
)


class _Class(NamedTuple):
    """A character class. A member is a character, a range, an escape, `&&` or another class."""

    is_negated: bool
    members: "list[str | _Class]"


def to_oniguruma(split: Split) -> str:
    r"""Translate a split's pattern for a tokenizer.json.

    >>> print(to_oniguruma(pattern_split(r"^\w+|\d{1,3}+")))
    \A[\w\u200c\u200d]+|(?>\d{1,3})
    """
    if split.kind in GPT_PATTERNS:  # their `$` follows all whitespace, so it is the very end
        return split.pattern.replace("{1,3}+", "{1,3}").replace("$", r"\z")
    return _translate(split.pattern, _write_element, "(?>{})", from_file=False)


def read_pattern(pattern: str, oniguruma: bool) -> Split:
    r"""Translate a pattern from a tokenizer.json, in Oniguruma's dialect or else fancy-regex's.

    >>> print(read_pattern(r"[^(\s|[.,])]+", oniguruma=True).pattern)
    [^(\s|.,)]+
    """
    if pattern == _ORIGINAL_GPT2:
        return as_split("gpt2")
    for name in GPT_PATTERNS:
        if pattern == to_oniguruma(as_split(name)):
            return as_split(name)

    def read_element(element: str | _Class) -> str:
        return _read_element(element, oniguruma)

    counted_plus = "(?:{})+" if oniguruma else "{}+"
    read = _translate(checked_length(pattern), read_element, counted_plus, from_file=True)
    for escape in (r"\b", r"\B", r"\w", r"\W"):  # shorten what `to_oniguruma` spelled out
        read = escape.join(re.split(rf"(?<!\\){re.escape(_PYTHON_WORDS[escape])}", read))
    return pattern_split(read)


def _translate(
    pattern: str, translate: Callable[[str | _Class], str], counted_plus: str, from_file: bool
) -> str:
    """Translate each element. `counted_plus` is the template for something followed by {1,3}+."""
    written: list[str] = []
    opened: list[int] = []
    atom = 0  # where the latest thing that can be repeated begins in `written`
    for element in _elements(pattern, from_file):
        text = element if isinstance(element, str) else ""
        if text.startswith("{") and text.endswith("+"):
            written[atom:] = [counted_plus.format("".join(written[atom:]) + text[:-1])]
            continue
        if text in _FLAGS and set(written[opened[-1] + 1 if opened else 0 :]) - _FLAGS:
            refusal = DamagedError if from_file else UnfitError
            raise refusal(f"the tools disagree on how far {text} reaches from within a pattern")
        if text.startswith("(") and not text.endswith(")"):
            opened.append(len(written))
        atom = opened.pop() if text == ")" and opened else len(written)
        written.append(translate(element))
    return "".join(written)


def _elements(pattern: str, from_file: bool) -> Iterator[str | _Class]:
    """Cut a pattern into escapes, classes, counts, openings of groups and single characters."""
    place = 0
    while found := _ELEMENT.match(pattern, place):
        element: str | _Class = found[0]
        place = found.end()
        if element in ("[", "[^"):
            element, place = _parse_class(pattern, found, _DEEPEST_CLASS if from_file else None)
        yield element


def _parse_class(pattern: str, opening: re.Match[str], depth: int | None) -> tuple[_Class, int]:
    """Read a class, and return it with the place where it ends. With no `depth`, none can nest."""
    members: list[str | _Class] = []
    place = opening.end()
    while found := _MEMBER.match(pattern, place):
        member, place = found[0], found.end()
        if member == "]" and members:
            return _Class(opening[0] == "[^", members), place
        if member in ("[", "[^") and depth is None:
            members += member
        elif member in ("[", "[^") and depth:
            inner, place = _parse_class(pattern, found, depth - 1)
            members.append(inner)
        elif member in ("[", "[^"):
            break
        elif depth is not None and pattern.startswith("&&", found.start()):
            members.append("&&")
            place += 1
        else:
            members.append(member)
    raise DamagedError(f"a class in its pattern {quoted(pattern)} is unclosed or nested too deeply")


def _spell_members(members: list[str], translate: Callable[[str], str]) -> list[str]:
    """Translate the members of a class, keeping each range together and escaping any other dash."""
    spelled, place = [], 0
    while place < len(members):
        first, *rest = members[place : place + 3]
        is_range = len(rest) == 2 and rest[0] == "-"
        if is_range and not any(map(_SET_ESCAPE.fullmatch, (first, rest[1]))):
            spelled.append(f"{translate(first)}-{translate(rest[1])}")
            place += 3
        else:
            spelled.append(translate(first))
            place += 1
    return spelled


def _escaped(member: str) -> str:
    """Escape a character that could have a meaning inside a class, in any of the dialects."""
    return f"\\{member}" if member in ("[", "]", "^", "-", "&", "~") else member


# From the file's dialect to ours


def _read_element(element: str | _Class, oniguruma: bool) -> str:
    if isinstance(element, _Class):
        return _read_class(element, oniguruma)
    if (_FOREIGN if oniguruma else _FOREIGN_TO_FANCY).fullmatch(element):
        raise DamagedError(f"{quoted(element)} in the pattern differs between Rust and Python")
    if code := re.fullmatch(r"\\x\{([\da-fA-F]{1,6})\}", element):
        return f"\\U{code[1]:0>8}"
    return (_FROM_ONIGURUMA if oniguruma else _FROM_FANCY).get(element, element)


def _read_class(found: _Class, oniguruma: bool) -> str:
    """Write a class without nesting: as one plain class if possible, else with look-aheads."""
    operands: list[list[str | _Class]] = [[]]
    for member in found.members:
        if member == "&&":
            operands.append([])
        else:
            operands[-1].append(member)
    *conditions, last = (_read_union(members, oniguruma) for members in operands)
    if not conditions and last.startswith("[") and not last.startswith("[^"):
        return f"[^{last[1:]}" if found.is_negated else last
    both = "".join(f"(?={condition})" for condition in conditions) + last
    return rf"(?:(?!{both})[\s\S])" if found.is_negated else f"(?:{both})"


def _read_union(members: list[str | _Class], oniguruma: bool) -> str:
    """Write a pattern for one character that is in any of the members."""
    has_joiners = {r"\u200c", r"\u200d"} <= {m for m in members if isinstance(m, str)}
    word = _WORD if oniguruma and not has_joiners else r"\w"
    sets = {r"\w": f"[{word}]", r"\W": f"[^{word}]", **_HEX_DIGITS}

    def translate(member: str) -> str:
        if member in sets or not member.startswith(("\\", "[:")):
            return sets.get(member, _escaped(member))
        return member if member == r"\b" else _read_element(member, oniguruma)

    parts: list[str] = []
    for is_nested, run in groupby(members, key=lambda member: isinstance(member, _Class)):
        if is_nested:
            parts += [_read_element(inner, oniguruma) for inner in run]
        else:
            parts += _spell_members(list(map(str, run)), translate)
    others = [part for part in parts if part.startswith(("[^", "(?:"))]
    plain = "".join(p[1:-1] if p.startswith("[") else p for p in parts if p not in others)
    choices = [f"[{plain}]", *others] if plain else others
    return choices[0] if len(choices) == 1 else f"(?>{'|'.join(choices) or '(?!)'})"


# From our dialect to the file's


def _write_element(element: str | _Class) -> str:
    if isinstance(element, _Class):
        members = "".join(_spell_members(list(map(str, element.members)), _write_member))
        return f"[^{members}]" if element.is_negated else f"[{members}]"
    if element in _TO_ONIGURUMA:
        return _TO_ONIGURUMA[element]
    if re.fullmatch(r"\(\?P?<\w+>", element):
        return "("
    if re.fullmatch(r"\\[xU][\da-fA-F]+", element):  # to Oniguruma, \xe9 is a byte
        return f"\\x{{{int(element[2:], 16):X}}}"
    if element.startswith((r"\p", r"\P")) and (name := _property_name(element[2:].strip("{}"))):
        return f"{element[:2]}{{{name}}}"
    if not _SHARED.fullmatch(element):
        raise UnfitError(f"its patterns have no equivalent of {quoted(element)}")
    return element


def _write_member(member: str) -> str:
    if member == r"\w":
        return rf"\w{_JOINERS}"
    if len(member) == 1 or member == r"\b":
        return _escaped(member)
    if re.fullmatch(r"\\[\dR]", member):  # inside a class these mean something else
        raise UnfitError(f"its patterns have no equivalent of {quoted(member)} in a class")
    return _write_element(member)


def _property_name(given: str) -> str | None:
    """Give the name by which Oniguruma knows a Unicode property, or None if it may not."""
    kind, _, name = given.rpartition("=")
    if not re.fullmatch(r"\^?[A-Za-z_]+", name):
        return None
    if not kind and name.lstrip("^") in _PROPERTIES:
        return name
    if kind.lower() in ("", "sc", "script", "gc", "general_category"):
        for candidate in ("gc", "sc"):
            with contextlib.suppress(regex.error):
                regex.compile(rf"\p{{{candidate}={name.lstrip('^')}}}")
                return name
    return None
