r"""Translating patterns between the dialect of tokenizer.json and that of the `regex` package.

The file's dialect is Oniguruma's. There `^` and `$` match at every line, `x{1,3}+` means
"repeated" and not "possessive", classes can be nested, and `\w` covers other characters. Version
2.0 files may use the dialect of Rust's fancy-regex, which differs from ours in fewer ways.

A pattern is cut into elements, each is translated alone, and one with no equivalent is refused.
"""

import contextlib
import re
from collections.abc import Callable
from functools import partial
from itertools import pairwise

import regex

from bpe.engine.pipeline.patterns import GPT_PATTERNS, checked_length
from bpe.engine.pipeline.splits import Split, as_split, pattern_split
from bpe.errors import quoted
from bpe.formats.tokenizers.export import UnfitError
from bpe.formats.tokenizers.reading import DamagedError

_ORIGINAL_GPT2 = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"

# An element is a class, an escape, a count, the opening of a group, or a single character.
_ESCAPE = r"\\[pPxN]\{[^}]*\}|\\[pP]\w|\\x[\da-fA-F]{2}|\\u[\da-fA-F]{4}|\\U[\da-fA-F]{8}|\\."
_COUNT = r"\{(?:\d+,?\d*|,\d+)\}"
_GROUP = r"\(\?(?:P?<\w+>|<?[=!]|[a-zA-Z0-9-]*[:)]|.)|\(\*"
_POSIX = r"\[:\^?\w+:\]"  # such as [:alpha:], inside a class
_OUR_CLASS, _THEIR_CLASS = rf"\[\^?+\]?+(?:\\.|{_POSIX}|[^\]])*+\]", "(?!)"
for _ in range(11):  # theirs can hold others, which we follow ten deep
    _THEIR_CLASS = rf"\[\^?+\]?+(?:\\.|{_THEIR_CLASS}|[^\[\]])*+\]"
# A member of a class is a range, whose two ends are its groups, or one thing. \d starts no range.
_END = rf"(?!\\[dDsSwWhHpP]|{_POSIX})(?>{_ESCAPE}|.)"
_OUR_MEMBER = rf"(?s)({_END})-({_END})|({_POSIX}|{_ESCAPE}|.)"
_THEIR_MEMBER = rf"(?s)({_THEIR_CLASS}|&&)|({_END})-(?!\[|&&)({_END})|({_ESCAPE}|.)"
_FLAGS = {"(?i)", "(?-i)"}

# What \w holds. Python adds the two joiners to these. Oniguruma adds ², ½ and their like, but
# only outside a class.
_WORD = r"\p{Alphabetic}\p{M}\p{Nd}\p{Pc}"
_JOINERS = r"\u200c\u200d"
_LATIN_NUMBERS = "¹²³¼½¾"
# The properties that all three know, besides general categories and scripts.
_PROPERTIES = ("Alphabetic", "Uppercase", "Lowercase", "White_Space", "Extended_Pictographic")


def _word_escapes(members: str) -> dict[str, str]:
    r"""Spell out \b, \B, \w and \W, given the characters that count as part of a word."""
    word = f"[{members}]"
    return {
        r"\b": f"(?:(?<={word})(?!{word})|(?<!{word})(?={word}))",
        r"\B": f"(?:(?<={word})(?={word})|(?<!{word})(?!{word}))",
        r"\w": word,
        r"\W": f"[^{members}]",
    }


_HEX_DIGITS = {r"\h": "[0-9a-fA-F]", r"\H": "[^0-9a-fA-F]"}
_IN_CLASS = {r"\b": r"\b"} | {mark: f"\\{mark}" for mark in "[]^-&~"}  # safe in every dialect
_PYTHON_WORDS = _word_escapes(rf"\w{_JOINERS}")
_TO_ONIGURUMA = {"^": r"\A", "$": r"(?=\n?\z)", r"\Z": r"\z", r"\z": r"\z", **_PYTHON_WORDS}
_FROM_FANCY = {"$": r"\Z", r"\z": r"\Z", r"\Z": "$", r"\e": r"\x1b", **_HEX_DIGITS}
_LINE_ENDS = {"^": r"(?:(?<![^\n])(?!\Z))", "$": r"(?![^\n])"}
_FROM_ONIGURUMA = _FROM_FANCY | _word_escapes(_WORD + _LATIN_NUMBERS) | _LINE_ENDS
# Reading refuses these. Writing is stricter, and takes only what `_SHARED` lists.
_FOREIGN = re.compile(r"\(\?(?!-?i[:)])[a-zA-Z0-9-]+[:)]|\\[gmMNOyYLU].*|\{\d+\}\?")
_FOREIGN_TO_FANCY = re.compile(r"\\[gmMNOLU<>].*")
_SHARED = re.compile(
    rf"[^{{\\]|\\[dDsSnrtfvaARK1-9\W_]|\\u\w+|(?!\{{\d+\}}\?){_COUNT}\??|\(\?(?:<?[=!]|>|:|-?i[:)])"
)


def to_oniguruma(split: Split) -> str:
    r"""Translate a split's pattern for a tokenizer.json.

    >>> print(to_oniguruma(pattern_split(r"^\w+|\d{1,3}+")))
    \A[\w\u200c\u200d]+|(?>\d{1,3})
    """
    if split.kind in GPT_PATTERNS:  # their `$` follows all whitespace, so it is the very end
        return split.pattern.replace("{1,3}+", "{1,3}").replace("$", r"\z")
    return _translate(split.pattern, _OUR_CLASS, _write_element, "(?>{})")


def read_pattern(pattern: str, oniguruma: bool) -> Split:
    r"""Translate a pattern from a tokenizer.json, in Oniguruma's dialect or else fancy-regex's.

    >>> print(read_pattern(r"[^(\s|[.,])]+", oniguruma=True).pattern)
    [^(\s|.,)]+
    """
    known = {_ORIGINAL_GPT2: "gpt2"} | {to_oniguruma(as_split(name)): name for name in GPT_PATTERNS}
    if pattern in known:
        return as_split(known[pattern])
    translate, counted_plus = partial(_read_element, oniguruma), "(?:{})+" if oniguruma else "{}+"
    read = _translate(checked_length(pattern), _THEIR_CLASS, translate, counted_plus)
    for escape, spelled in _PYTHON_WORDS.items():  # shorten what `to_oniguruma` spelled out
        read = escape.join(re.split(rf"(?<!\\){re.escape(spelled)}", read))
    return pattern_split(read)


def _translate(pattern: str, a_class: str, translate: Callable[[str], str], plus: str) -> str:
    """Translate each element. `plus` is the template for something followed by {1,3}+."""
    written: list[str] = []
    opened: list[int] = []
    atom = 0  # where the latest thing that can be repeated begins in `written`
    for found in re.finditer(rf"(?s){a_class}|{_ESCAPE}|{_COUNT}[+?]?|{_GROUP}|.", pattern):
        if (element := found[0]) == "[":
            raise DamagedError(f"a class in {quoted(pattern)} is unclosed or nested too deeply")
        if element.startswith("{") and element.endswith("+"):
            written[atom:] = [plus.format("".join(written[atom:]) + element[:-1])]
            continue
        if element in _FLAGS and set(written[opened[-1] + 1 if opened else 0 :]) - _FLAGS:
            raise DamagedError(f"the tools disagree on how far {element} reaches within a pattern")
        if element.startswith("(") and not element.endswith(")"):
            opened.append(len(written))
        atom = opened.pop() if element == ")" and opened else len(written)
        written.append(translate(element))
    return "".join(written)


def _members(element: str, member: str) -> tuple[str, list[list[str]]]:
    """Take a class apart into its opening and its members, each as a list of one or two ends."""
    opening = "[^" if element.startswith("[^") else "["
    found = re.findall(member, element[len(opening) : -1])
    return opening, [list(filter(None, groups)) for groups in found]


# From the file's dialect to ours


def _read_element(oniguruma: bool, element: str) -> str:
    if element.startswith("["):
        return _read_class(oniguruma, element)
    if (_FOREIGN if oniguruma else _FOREIGN_TO_FANCY).fullmatch(element):
        raise DamagedError(f"{quoted(element)} in the pattern differs between Rust and Python")
    if code := re.fullmatch(r"\\x\{([\da-fA-F]{1,6})\}", element):
        return f"\\U{code[1]:0>8}"
    return (_FROM_ONIGURUMA if oniguruma else _FROM_FANCY).get(element, element)


def _read_class(oniguruma: bool, element: str) -> str:
    """Write a class without nesting: as one plain class if possible, else with look-aheads."""
    opening, members = _members(element, _THEIR_MEMBER)
    cuts = [-1, *(place for place, ends in enumerate(members) if ends == ["&&"]), len(members)]
    *conditions, last = (_read_union(oniguruma, members[a + 1 : b]) for a, b in pairwise(cuts))
    if not conditions and last.startswith("[") and not last.startswith("[^"):
        return opening + last[1:]
    both = "".join(f"(?={condition})" for condition in conditions) + last
    return rf"(?:(?!{both})[\s\S])" if opening == "[^" else f"(?:{both})"


def _read_union(oniguruma: bool, members: list[list[str]]) -> str:
    """Write a pattern for one character that is in any of the members."""
    has_joiners = [r"\u200c"] in members and [r"\u200d"] in members
    word = _WORD if oniguruma and not has_joiners else r"\w"
    known = {r"\w": f"[{word}]", r"\W": f"[^{word}]", "$": "$", **_IN_CLASS}

    def translate(end: str) -> str:
        if re.fullmatch(_POSIX, end):
            raise DamagedError(f"{quoted(end)} in the pattern differs between Rust and Python")
        return known.get(end) or _read_element(oniguruma, end)

    parts = ["-".join(map(translate, ends)) for ends in members]
    others = [part for part in parts if part.startswith(("[^", "(?:"))]
    plain = "".join(p[1:-1] if p.startswith("[") else p for p in parts if p not in others)
    choices = [f"[{plain}]", *others] if plain else others
    return choices[0] if len(choices) == 1 else f"(?>{'|'.join(choices) or '(?!)'})"


# From our dialect to the file's


def _write_element(element: str) -> str:
    if element.startswith("["):
        opening, members = _members(element, _OUR_MEMBER)
        return opening + "".join("-".join(map(_write_member, ends)) for ends in members) + "]"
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
    if len(member) == 1 or member in (r"\b", r"\w"):
        return (_IN_CLASS | {r"\w": rf"\w{_JOINERS}"}).get(member, member)
    if re.fullmatch(rf"\\[\dR]|{_POSIX}", member):  # inside a class these mean something else
        raise UnfitError(f"its patterns have no equivalent of {quoted(member)} in a class")
    return _write_element(member)


def _property_name(given: str) -> str | None:
    """Give the name by which Oniguruma knows a Unicode property, or None if it may not."""
    kind, _, name = given.rpartition("=")
    if not kind and name.removeprefix("^") in _PROPERTIES:
        return name
    is_usual = kind.lower() in ("", "sc", "script", "gc", "general_category")
    for candidate in ("gc", "sc") if is_usual and re.fullmatch(r"\^?[A-Za-z_]+", name) else ():
        with contextlib.suppress(regex.error):
            regex.compile(rf"\p{{{candidate}={name.lstrip('^')}}}")
            return name
    return None
