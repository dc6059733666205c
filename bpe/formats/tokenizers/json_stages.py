"""Reading the normalisers, pre-tokenizers and decoders of a tokenizer.json.

Each table leads from an entry's `type` to the stages that do the same work here. A type that is
in no table is refused by name.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar

import regex

from bpe import limits
from bpe.engine.pipeline import decoders
from bpe.engine.pipeline.decoders import Decoder
from bpe.engine.pipeline.normal_forms import CharacterMap, NormalForm
from bpe.engine.pipeline.normalisers import (
    CharacterRule,
    Lowercase,
    Normaliser,
    Prepend,
    Replace,
    ReplacePattern,
    Strip,
)
from bpe.engine.pipeline.pretokenizer import SplitStep
from bpe.engine.pipeline.splits import (
    AT_WHITESPACE,
    BEHAVIOURS,
    PUNCTUATION,
    Behaviour,
    Separator,
    Split,
    as_split,
    pattern_split,
)
from bpe.errors import quoted
from bpe.formats.tokenizers.oniguruma import read_pattern
from bpe.formats.tokenizers.reading import DamagedError, Json, expect, expect_id, from_base64

T = TypeVar("T")
Table = Mapping[str, Callable[[Json], Sequence[T]]]

OUR_WHITESPACE = r"[\s\x1c-\x1f]+"  # how the split called "whitespace" is written
PREFIX_SPACE = Prepend(" ", unless_present=True)


def entries(entry: object, key: str) -> Iterator[Json]:
    """Yield the entries of a stage in order, opening every Sequence."""
    waiting, found = [] if entry is None else [entry], 0
    while waiting:
        stage = expect(waiting.pop(), dict, "a stage")
        if stage.get("type") == "Sequence":
            waiting += reversed(expect(stage.get(key), list, key))
        elif (found := found + 1) > limits.STAGES:
            raise DamagedError(f"it has over {limits.STAGES} stages")
        else:
            yield stage


def stages_of(entry: Json, table: Table[T], role: str) -> Sequence[T]:
    """Read one entry by its row of a table."""
    kind = entry.get("type")
    if not isinstance(kind, str) or kind not in table:
        raise DamagedError(f"its {role}, {quoted(kind)}, is not supported")
    return table[kind](entry)


def _text(entry: Json, key: str, default: str | None = None) -> str:
    return expect(entry.get(key, default), str, f"the {key} of {entry.get('type')}")


def _character(entry: Json, key: str) -> str:
    if len(_text(entry, key)) != 1:
        raise DamagedError(f"the {key} of {entry.get('type')} should be one character")
    return _text(entry, key)


def _pattern(entry: Json) -> Split:
    """Read the pattern of a Split or a Replace, in the syntax of the `regex` package."""
    given = expect(entry.get("pattern"), dict, "a pattern")
    if "String" in given:
        return pattern_split(regex.escape(_text(given, "String")))
    found = given.get("Regex")
    if not isinstance(found, dict):  # version 1.0
        found = {"pattern": found, "syntax": "oniguruma"}
    if found.get("syntax") not in ("oniguruma", "fancy_regex"):
        raise DamagedError(f"its pattern's syntax, {quoted(found.get('syntax'))}, is not supported")
    pattern = expect(found.get("pattern"), str, "a pattern")
    return read_pattern(pattern, found["syntax"] == "oniguruma")


def _replace(entry: Json) -> Replace | ReplacePattern:
    given = expect(entry.get("pattern"), dict, "a pattern")
    if "String" in given:
        return Replace(_text(given, "String"), _text(entry, "content"))
    return ReplacePattern(_pattern(entry).pattern, _text(entry, "content"))


def _bert_normaliser(entry: Json) -> list[Normaliser]:
    lowercase, strip_accents = entry.get("lowercase", True), entry.get("strip_accents")
    steps: list[Normaliser] = []
    if entry.get("clean_text", True):
        steps += CharacterRule("controls"), CharacterRule("whitespace")
    if entry.get("handle_chinese_chars", True):
        steps.append(CharacterRule("chinese"))
    if lowercase if strip_accents is None else strip_accents:
        steps += NormalForm("NFD"), CharacterRule("accents")
    return [*steps, Lowercase()] if lowercase else steps


def _precompiled(entry: Json) -> list[Normaliser]:
    table = from_base64(entry.get("precompiled_charsmap") or "")
    return [CharacterMap(table, by_grapheme=True)] if table else []


NORMALISERS: Table[Normaliser] = {
    "NFC": lambda entry: [NormalForm("NFC")],
    "NFD": lambda entry: [NormalForm("NFD")],
    "NFKC": lambda entry: [NormalForm("NFKC")],
    "NFKD": lambda entry: [NormalForm("NFKD")],
    "Lowercase": lambda entry: [Lowercase()],
    "StripAccents": lambda entry: [CharacterRule("marks")],
    "Nmt": lambda entry: [CharacterRule("nmt-controls"), CharacterRule("nmt-spaces")],
    "Strip": lambda entry: [Strip(bool(entry.get("strip_left")), bool(entry.get("strip_right")))],
    "Prepend": lambda entry: [Prepend(_text(entry, "prepend"))],
    "Replace": lambda entry: [_replace(entry)],
    "BertNormalizer": _bert_normaliser,
    "Precompiled": _precompiled,
}


def _behaviour(entry: Json) -> Behaviour:
    name = entry.get("behavior", "Isolated")
    for behaviour in BEHAVIOURS:
        if behaviour == name:
            return behaviour
    raise DamagedError(f"its split has the behaviour {quoted(name)}, which is not supported")


def _split(entry: Json) -> list[SplitStep]:
    split, behaviour, invert = _pattern(entry), _behaviour(entry), bool(entry.get("invert"))
    if behaviour == "Isolated":
        return [split]
    if (split.pattern, behaviour, invert) == (OUR_WHITESPACE, "Removed", False):
        return [as_split("whitespace")]
    return [Separator(split.pattern, behaviour, invert)]


def _byte_level(entry: Json) -> list[SplitStep]:
    steps: list[SplitStep] = [PREFIX_SPACE] if entry.get("add_prefix_space") else []
    return [*steps, as_split("gpt2")] if entry.get("use_regex", True) else steps


def _prepend_scheme(entry: Json) -> str:
    """Read where Metaspace puts ▁ in front. Each version of the format has its own key for it."""
    scheme = entry.get("prepend_scheme", entry.get("prepend", "always"))
    if scheme not in ("always", "first", "never"):
        raise DamagedError(f"its Metaspace has the scheme {quoted(scheme)}, which is not supported")
    return str(scheme) if entry.get("add_prefix_space", True) else "never"


def _space_marks(entry: Json) -> list[SplitStep]:
    mark, scheme = _character(entry, "replacement"), _prepend_scheme(entry)
    spaces = entry.get("whitespace_match", "only_space")
    if spaces not in ("only_space", "any_unicode"):
        raise DamagedError(f"its Metaspace matches {quoted(spaces)}, which is not supported")
    steps: list[SplitStep] = [Replace(" ", mark)]
    if spaces == "any_unicode":
        steps = [Strip(), ReplacePattern(rf"\s+{regex.escape(mark)}?", mark)]
    if scheme != "never":
        steps.append(Prepend(mark, unless_present=True, only_at_start=scheme == "first"))
    return steps


def _metaspace(entry: Json) -> list[SplitStep]:
    before_marks = Separator(regex.escape(_character(entry, "replacement")), "MergedWithNext")
    return [*_space_marks(entry), before_marks] if entry.get("split", True) else _space_marks(entry)


def in_shortest_form(splits: list[SplitStep]) -> list[SplitStep]:
    """Turn version 2.0's way to write T5's pre-tokenizer back into the usual and quicker one."""
    usual = {"replacement": decoders.SPACE_MARK}
    long = _metaspace(usual | {"whitespace_match": "any_unicode"})
    if splits[: len(long)] == long:
        return [AT_WHITESPACE, *_metaspace(usual), *splits[len(long) :]]
    return splits


def _fixed_length(entry: Json) -> list[SplitStep]:
    return [pattern_split(rf"[\s\S]{{1,{max(expect_id(entry.get('length', 5)), 1)}}}")]


PRE_TOKENIZERS: Table[SplitStep] = {
    "ByteLevel": _byte_level,
    "Split": _split,
    "Metaspace": _metaspace,
    "Whitespace": lambda entry: [Separator(r"\w+|[^\w\s]+", "Removed", invert=True)],
    "WhitespaceSplit": lambda entry: [AT_WHITESPACE],
    "BertPreTokenizer": lambda entry: [AT_WHITESPACE, Separator(PUNCTUATION)],
    "Punctuation": lambda entry: [Separator(PUNCTUATION, _behaviour(entry))],
    "Digits": lambda e: [pattern_split(r"\p{N}" if e.get("individual_digits") else r"\p{N}+")],
    "CharDelimiterSplit": lambda e: [
        Separator(regex.escape(_character(e, "delimiter")), "Removed")
    ],
    "FixedLength": _fixed_length,
}
PIECE_NORMALISERS: Table[SplitStep] = {  # version 2.0 runs these before its pre-tokenizers
    "PrefixSpace": lambda entry: [PREFIX_SPACE],
    "Metaspace": _space_marks,
}


def _trim(entry: Json) -> list[Decoder]:
    start, stop = expect_id(entry.get("start")), expect_id(entry.get("stop"))
    return [decoders.Trim(_character(entry, "content"), start, stop)]


def _ctc(entry: Json) -> list[Decoder]:
    blank, space = _text(entry, "pad_token"), _text(entry, "word_delimiter_token")
    if not (blank and space):
        raise DamagedError("its CTC decoder has an empty token")
    return [decoders.SpeechFrames(blank, space, bool(entry.get("cleanup")))]


DECODERS: Table[Decoder] = {
    "Fuse": lambda entry: [decoders.Join()],
    "ByteFallback": lambda entry: [decoders.ByteFallback()],
    "Replace": lambda entry: [decoders.ReplaceInTokens(_replace(entry))],
    "Strip": _trim,
    "BPEDecoder": lambda entry: [decoders.Suffixes(_text(entry, "suffix", "</w>"))],
    "WordPiece": lambda entry: [
        decoders.Continuations(_text(entry, "prefix", "##"), bool(entry.get("cleanup", True)))
    ],
    "CTC": _ctc,
    "Metaspace": lambda entry: [
        decoders.SpaceMarks(_character(entry, "replacement"), _prepend_scheme(entry) != "never")
    ],
}


def template(start: Sequence[str], end: Sequence[str], ids: Mapping[str, int]) -> Json | None:
    """Write the post-processor that puts some tokens round a text, if there are any."""
    if not (start or end):
        return None

    def parts(before: Sequence[str], text: str, type_id: int) -> list[Json]:
        marks = [{"SpecialToken": {"id": name, "type_id": type_id}} for name in (*before, *end)]
        marks.insert(len(before), {"Sequence": {"id": text, "type_id": type_id}})
        return marks

    return {
        "type": "TemplateProcessing",
        "single": parts(start, "A", 0),
        "pair": parts(start, "A", 0) + parts((), "B", 1),
        "special_tokens": {n: {"id": n, "ids": [ids[n]], "tokens": [n]} for n in (*start, *end)},
    }
