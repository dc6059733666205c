"""The normalisers, pre-tokenizers, post-processors and decoders of a tokenizer.json.

Each table leads from an entry's `type` to a function, which makes one or more of our stages from
the entry's options. A type that is in no table is refused by name. The same tables serve for
writing: entries are tried out, and one is taken if reading it gives the stages that come next.
"""

import contextlib
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import astuple, replace
from functools import partial
from itertools import product
from typing import Any

import regex

from bpe import limits
from bpe.engine.models.model import Model
from bpe.engine.pipeline import decoders, normalisers, splits
from bpe.engine.pipeline.normalisers import CharacterRule, NormalForm, Prepend, Replace
from bpe.engine.pipeline.pretokenizer import SplitStep
from bpe.engine.pipeline.specials import Ends
from bpe.engine.pipeline.splits import AT_WHITESPACE, Separator, Split, as_split, pattern_split
from bpe.engine.pipeline.text import to_stand_ins
from bpe.errors import quoted
from bpe.formats.tokenizers import export, reading
from bpe.formats.tokenizers.oniguruma import read_pattern, to_oniguruma
from bpe.formats.tokenizers.reading import DamagedError, Json, expect, expect_id, field, unsupported

# An option is given as its type, or its default, or a tuple of its values with the default first.
Table = Mapping[str, tuple[Callable[..., Any], Mapping[str, Any]]]

_ON, _OFF = (True, False), (False, True)
_BEHAVIOUR = {"behavior": tuple(splits.BEHAVIOURS)}
_REPLACE = {"pattern": dict, "content": str}
_MARKS = {"replacement": str, "prepend_scheme": ("always", "first", "never")}
_SPACES = {"whitespace_match": ("only_space", "any_unicode")}  # only in version 2.0
_OUR_WHITESPACE = r"[\s\x1c-\x1f]+"  # how the split called "whitespace" is written
_PREFIX_SPACE = Prepend(" ", unless_present=True)
_SEQUENCES = {  # for each part of a file, the key under which a Sequence lists its entries
    "normalizer": "normalizers",
    "piece_normalizer": "piece_normalizers",
    "pre_tokenizer": "pretokenizers",
    "post_processor": "processors",
    "decoder": "decoders",
}


def _character(text: str) -> str:
    if len(text) != 1:
        raise DamagedError(f"a stage has {quoted(text)} in place of one character")
    return text


def _pattern(given: Json) -> Split:
    """Read the pattern of a Split or a Replace, in the syntax of the `regex` package."""
    if "String" in given:
        return pattern_split(regex.escape(field(given, "String", str)))
    found = given.get("Regex")
    found = found if isinstance(found, dict) else {"pattern": found}  # version 1.0 has one syntax
    syntax = _option(found, "syntax", ("oniguruma", "fancy_regex"))
    return read_pattern(field(found, "pattern", str), syntax == "oniguruma")


def _replace(pattern: Json, new: str) -> Replace | normalisers.ReplacePattern:
    if "String" in pattern:
        return Replace(field(pattern, "String", str), new)
    return normalisers.ReplacePattern(_pattern(pattern).pattern, new)


def _bert(clean: bool, chinese: bool, lower: bool, accents: bool | None) -> list[SplitStep]:
    steps: list[SplitStep] = []
    if clean:
        steps += CharacterRule("controls"), CharacterRule("whitespace")
    if chinese:
        steps.append(CharacterRule("chinese"))
    if lower if accents is None else accents:
        steps += NormalForm("NFD"), CharacterRule("accents")
    return [*steps, normalisers.Lowercase()] if lower else steps


def _precompiled(table: str) -> list[SplitStep]:
    return [normalisers.CharacterMap(reading.from_base64(table), by_grapheme=True)] if table else []


_BERT = dict.fromkeys(("clean_text", "handle_chinese_chars", "lowercase"), _ON)
_NORMALISERS: Table = {
    **{form: (partial(NormalForm, form), {}) for form in ("NFC", "NFD", "NFKC", "NFKD")},
    "Lowercase": (normalisers.Lowercase, {}),
    "StripAccents": (lambda: CharacterRule("marks"), {}),
    "Nmt": (lambda: [CharacterRule("nmt-controls"), CharacterRule("nmt-spaces")], {}),
    "Strip": (normalisers.Strip, {"strip_left": _OFF, "strip_right": _OFF}),
    "Prepend": (Prepend, {"prepend": str}),
    "Replace": (_replace, _REPLACE),
    "BertNormalizer": (_bert, _BERT | {"strip_accents": (None, *_ON)}),
    "Precompiled": (_precompiled, {"precompiled_charsmap": ""}),
}


def _metaspace(mark: str, scheme: str, split: bool, spaces: str = "only_space") -> list[SplitStep]:
    steps: list[SplitStep] = [Replace(" ", _character(mark))]
    if spaces == "any_unicode":
        steps = [
            normalisers.Strip(),
            normalisers.ReplacePattern(rf"\s+{regex.escape(mark)}?", mark),
        ]
    if scheme != "never":
        steps.append(Prepend(mark, unless_present=True, only_at_start=scheme == "first"))
    return [*steps, Separator(regex.escape(mark), "MergedWithNext")] if split else steps


def _split(pattern: Json, behaviour: splits.Behaviour, invert: bool) -> SplitStep:
    split = _pattern(pattern)
    if (split.pattern, behaviour, invert) == (_OUR_WHITESPACE, "Removed", False):
        return as_split("whitespace")
    return split if behaviour == "Isolated" else Separator(split.pattern, behaviour, invert)


def _byte_level(prefix: bool, use_regex: bool) -> list[SplitStep]:
    steps: list[SplitStep] = [_PREFIX_SPACE] if prefix else []
    return [*steps, as_split("gpt2")] if use_regex else steps


def _digits(each: bool) -> Split:
    return pattern_split(r"\p{N}" if each else r"\p{N}+")


_WRITTEN_SPLITS: Table = {  # any other split is written with its pattern
    "Whitespace": (lambda: splits.AROUND_WORDS, {}),
    "WhitespaceSplit": (lambda: AT_WHITESPACE, {}),
    "BertPreTokenizer": (lambda: [AT_WHITESPACE, Separator(splits.PUNCTUATION)], {}),
    "Punctuation": (partial(Separator, splits.PUNCTUATION), _BEHAVIOUR),
    "Metaspace": (_metaspace, _MARKS | {"split": _ON}),
}
_PRE_TOKENIZERS: Table = {
    **_WRITTEN_SPLITS,
    "Metaspace": (_metaspace, _MARKS | {"split": _ON} | _SPACES),
    "ByteLevel": (_byte_level, {"add_prefix_space": _OFF, "use_regex": _ON}),
    "Split": (_split, {"pattern": dict, **_BEHAVIOUR, "invert": _OFF}),
    "Digits": (_digits, {"individual_digits": _OFF}),
    "CharDelimiterSplit": (
        lambda text: Separator(regex.escape(_character(text)), "Removed"),
        {"delimiter": str},
    ),
    "FixedLength": (lambda most: pattern_split(rf"[\s\S]{{1,{max(most, 1)}}}"), {"length": 5}),
}
_PIECE_NORMALISERS: Table = {  # version 2.0 runs these before its pre-tokenizers
    "PrefixSpace": (lambda: _PREFIX_SPACE, {}),
    "Metaspace": (lambda mark, at, spaces: _metaspace(mark, at, False, spaces), _MARKS | _SPACES),
}


def _trim(character: str, start: int, end: int) -> decoders.Trim:
    return decoders.Trim(_character(character), start, end)


def _ctc(blank: str, space: str, cleanup: bool) -> decoders.SpeechFrames:
    if not (blank and space):
        raise DamagedError("its CTC decoder has an empty token")
    return decoders.SpeechFrames(blank, space, cleanup)


_DECODERS: Table = {
    "Fuse": (decoders.Join, {}),
    "ByteFallback": (decoders.ByteFallback, {}),
    "Replace": (lambda old, new: decoders.ReplaceInTokens(_replace(old, new)), _REPLACE),
    "Strip": (_trim, {"content": str, "start": int, "stop": int}),
    "BPEDecoder": (decoders.Suffixes, {"suffix": "</w>"}),
    "WordPiece": (decoders.Continuations, {"prefix": "##", "cleanup": _ON}),
    "CTC": (_ctc, {"pad_token": str, "word_delimiter_token": str, "cleanup": _OFF}),
    "Metaspace": (lambda mark, at: decoders.SpaceMarks(_character(mark), at != "never"), _MARKS),
}


# Reading


def _entries(document: Json, part: str) -> list[Json]:
    """List the entries of a part of a file in order, opening every Sequence."""
    waiting, found = [] if document.get(part) is None else [document[part]], list[Json]()
    while waiting:
        entry = expect(waiting.pop(), dict, f"its {part}")
        if entry.get("type") == "Sequence":
            waiting += reversed(field(entry, _SEQUENCES[part], list))
        else:
            found.append(entry)
    if len(found) > limits.STAGES:
        raise DamagedError(f"it has over {limits.STAGES} stages")
    return found


def _stages(entry: Json, table: Table, role: str) -> list[Any]:
    """Read one entry by its row of a table. `role` names the table in an error."""
    if (kind := expect(entry.get("type"), str, f"the type of its {role}")) not in table:
        raise unsupported(f"the {role} {quoted(kind)}")
    if kind == "Metaspace":  # older and newer versions have other keys for the scheme
        entry = {"prepend_scheme": entry.get("prepend")} | entry
        entry |= {} if entry.get("add_prefix_space", True) else {"prepend_scheme": "never"}
    make, options = table[kind]
    made = make(*(_option(entry, key, given) for key, given in options.items()))
    return made if isinstance(made, list) else [made]


def _option(entry: Json, key: str, given: Any) -> Any:
    if given in (_ON, _OFF):
        return bool(entry.get(key, given[0]))
    if isinstance(given, tuple):
        if entry.get(key) not in (*given, None):
            raise unsupported(f"{quoted(entry[key])} as the {key} of a stage")
        return given[0] if entry.get(key) is None else given[given.index(entry[key])]
    kind, default = (given, None) if isinstance(given, type) else (type(given), given)
    value = field(entry, key, kind, default)
    return expect_id(value) if kind is int else value


def read_steps(document: Json) -> tuple[list[normalisers.Normaliser], list[SplitStep], bool]:
    """Read the normalisers and the pre-tokenizers, and say whether ByteLevel is among these."""
    changes, steps, byte_level = [], [], False
    for entry in _entries(document, "normalizer"):
        changes += _stages(entry, _NORMALISERS, "normaliser")
    for entry in _entries(document, "piece_normalizer"):
        steps += _stages(entry, _PIECE_NORMALISERS, "piece normaliser")
    for entry in _entries(document, "pre_tokenizer"):
        stages = _stages(entry, _PRE_TOKENIZERS, "pre-tokenizer")
        if byte_level and entry["type"] == "ByteLevel":
            raise unsupported("ByteLevel twice")
        steps += [_on_stand_ins(stage, entry) for stage in stages] if byte_level else stages
        byte_level = byte_level or entry["type"] == "ByteLevel"
    # Version 2.0 has a way of its own to write T5's pre-tokenizer. The usual one is quicker.
    newer = _metaspace(decoders.SPACE_MARK, "always", True, "any_unicode")
    if steps[: len(newer)] == newer:
        steps[: len(newer)] = AT_WHITESPACE, *_metaspace(decoders.SPACE_MARK, "always", True)
    return changes, steps, byte_level


def _on_stand_ins(step: SplitStep, entry: Json) -> Separator:
    """Adapt a split that comes after ByteLevel, and so sees stand-ins in place of text."""
    if isinstance(step, Separator):
        return replace(step, on_stand_ins=True)
    if isinstance(step, Split) and not step.drops_any:
        return Separator(step.pattern, on_stand_ins=True)
    raise unsupported(f"{entry['type']} after ByteLevel")


def read_decoders(document: Json, model: Model) -> tuple[decoders.Decoder, ...]:
    """Read the decoders. Tokens over bytes are bytes here already, so ByteLevel only joins them."""
    found = _entries(document, "decoder")
    if model.alphabet.unit == "bytes":
        marker, kinds = model.alphabet.marker, [entry.get("type") for entry in found]
        unmarks = marker and kinds == ["Replace", "ByteLevel"]
        if "ByteLevel" not in kinds or kinds == ["ByteLevel"] or unmarks:
            return (decoders.WordEnds(marker, model.word_ends),) if marker else ()
        found = [{"type": "Fuse"} if e.get("type") == "ByteLevel" else e for e in found]
    if document.get("decoder") is None:
        return (decoders.Join(" "),)
    read = tuple(stage for entry in found for stage in _stages(entry, _DECODERS, "decoder"))
    return () if read == (decoders.Join(),) else read


def read_ends(document: Json) -> Ends:
    """Find the start and end tokens that a post-processor puts round a single text."""
    ids: list[int | None] = [None]  # None stands for the text
    for entry in _entries(document, "post_processor"):
        if (kind := entry.get("type")) in ("BertProcessing", "RobertaProcessing"):
            cls, sep = (reading.expect_items(entry.get(key), 2, key)[1] for key in ("cls", "sep"))
            ids = [expect_id(cls), *ids, expect_id(sep)]
        elif kind == "TemplateProcessing":
            parts = [_template_ids(part, entry) for part in field(entry, "single", list)]
            if parts.count(None) != 1:
                raise DamagedError("its template should hold the text once")
            ids = [id for part in parts for id in (ids if part is None else part)]
        elif kind != "ByteLevel":
            raise unsupported(f"the post-processor {quoted(kind)}")
    place = ids.index(None)
    return Ends(tuple(map(expect_id, ids[:place])), tuple(map(expect_id, ids[place + 1 :])))


def _template_ids(value: object, template: Json) -> list[int] | None:
    """Return the ids of one part of a template, or None for the text itself."""
    part = expect(value, dict, "a part of a template")
    if "Sequence" in part or "seq" in part:
        return None
    if "SpecialToken" in part:  # version 1.0 names the token, and lists its ids elsewhere
        name = field(field(part, "SpecialToken", dict), "id", str)
        named = field(template, "special_tokens", dict).get(name)
        part = expect(named, dict, f"the template's token {quoted(name)}")
    return list(map(expect_id, field(part, "ids", list)))


# Writing


def sequence(part: str, *entries: Json) -> Json:
    """Write a part of a file, such as "decoder", that has these entries."""
    if len(entries) > 1:
        return {part: {"type": "Sequence", _SEQUENCES[part]: list(entries)}}
    return {part: entries[0] if entries else None}


def write_steps(changes: Sequence[SplitStep], cuts: Sequence[SplitStep], byte_level: bool) -> Json:
    """Write the normalisers and the pre-tokenizers."""
    steps = [step for step in cuts if step != Split("none")]
    after = [s for s in steps if isinstance(s, Separator) and s.on_stand_ins]
    before, middle = steps[: len(steps) - len(after)], []
    if byte_level:  # its entry takes in GPT-2's split, and a prefix space before that
        use_regex = before[-1:] == [as_split("gpt2")] and bool(before.pop())
        prefix = before[-1:] == [_PREFIX_SPACE] and bool(before.pop())
        middle = [_byte_level_entry(prefix, use_regex)]
    last = _covering([replace(step, on_stand_ins=False) for step in after], _WRITTEN_SPLITS)
    written = sequence("normalizer", *_covering(changes, _NORMALISERS))
    return written | sequence("pre_tokenizer", *_covering(before, _WRITTEN_SPLITS), *middle, *last)


def write_decoders(given: Sequence[decoders.Decoder], byte_level: bool) -> Json:
    """Write the part of a file that holds the decoders."""
    steps, join = list(given), {"type": "Fuse"}
    if steps == [decoders.Join(" ")]:  # what `tokenizers` does when there is no decoder
        return sequence("decoder")
    if steps and isinstance(steps[0], decoders.WordEnds):
        if byte_level:  # the marker becomes a space while both are still written in stand-ins
            marker = re.escape(to_stand_ins(steps[0].marker.encode()))
            unmark = {"type": "Replace", "pattern": {"Regex": rf"{marker}\z"}, "content": "Ġ"}
            return sequence("decoder", unmark, _byte_level_entry(False, False))
        steps[0] = decoders.Suffixes(steps[0].marker)
    entries = _covering(steps, _DECODERS) or [join]
    if byte_level and join in entries:
        entries[entries.index(join)] = _byte_level_entry(False, False)
    return sequence("decoder", *entries)


def _byte_level_entry(prefix: bool, use_regex: bool) -> Json:
    options = {"add_prefix_space": prefix, "trim_offsets": True, "use_regex": use_regex}
    return {"type": "ByteLevel", **options}


def _covering(steps: Sequence[Any], table: Table) -> list[Json]:
    """Cover some stages with entries, each time by the entry that covers the most."""
    written, rest = [], list(steps)
    while rest:
        fitting = [(len(s), e) for e, s in _tried(rest[0], table) if s and s == rest[: len(s)]]
        size, entry = max(fitting or [(1, _with_pattern(rest[0]))], key=lambda found: found[0])
        written.append(entry)
        del rest[:size]
    return written


def _tried(stage: Any, table: Table) -> Iterator[tuple[Json, list[Any]]]:
    """Yield each entry whose options can be filled from a stage's fields, with what it reads as."""
    fields = astuple(stage.replacement if isinstance(stage, decoders.ReplaceInTokens) else stage)
    values = [export.to_base64(value) if isinstance(value, bytes) else value for value in fields]
    values += [{"String": value} for value in values]
    for kind, (_, options) in table.items():
        choices = (given if isinstance(given, tuple) else values for given in options.values())
        for chosen in product(*choices):
            entry = {"type": kind, **dict(zip(options, chosen, strict=True))}
            with contextlib.suppress(DamagedError):  # most values do not suit most options
                yield entry, _stages(entry, table, "stage")


def _with_pattern(stage: object) -> Json:
    """Write a stage whose pattern is translated, and so does not read back letter for letter."""
    match stage:
        case decoders.ReplaceInTokens(replacement):
            return _with_pattern(replacement)
        case normalisers.ReplacePattern(pattern, new):
            translated = to_oniguruma(Split("pattern", pattern))
            return {"type": "Replace", "pattern": {"Regex": translated}, "content": new}
        case Separator(r"\p{N}" | r"\p{N}+" as pattern, "Isolated"):
            # After ByteLevel, tokenizers 1.0 takes Digits but not the Split that says the same.
            return {"type": "Digits", "individual_digits": pattern == r"\p{N}"}
        case Separator(pattern, behaviour, invert):
            given = {"Regex": to_oniguruma(Split("pattern", pattern))}
        case Split("whitespace"):
            given, behaviour, invert = {"Regex": _OUR_WHITESPACE}, "Removed", False
        case Split("delimiter", delimiter):
            given, behaviour, invert = {"String": delimiter}, "Removed", False
        case Split():
            given, behaviour, invert = {"Regex": to_oniguruma(stage)}, "Isolated", False
        case _:
            what = getattr(stage, "summary", "decodes as this tokenizer does")
            raise export.UnfitError(f"at that point of the pipeline, it has no stage that {what}")
    return {"type": "Split", "pattern": given, "behavior": behaviour, "invert": invert}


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
