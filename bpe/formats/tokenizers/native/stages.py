"""Stages as JSON: an object with the stage's `kind`, and one key for each of its fields."""

from dataclasses import MISSING, fields
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

from bpe.engine.pipeline import decoders, normalisers
from bpe.engine.pipeline.normal_forms import CharacterMap, NormalForm
from bpe.engine.pipeline.splits import Separator, Split, as_split, pattern_split
from bpe.errors import quoted
from bpe.formats.tokenizers.export import to_base64
from bpe.formats.tokenizers.reading import DamagedError, expect, expect_id, from_base64

T = TypeVar("T")

# These names, and the names of each class's fields, are part of the file format.
KINDS: dict[str, type] = {
    "normal-form": NormalForm,
    "lowercase": normalisers.Lowercase,
    "strip": normalisers.Strip,
    "prepend": normalisers.Prepend,
    "replace": normalisers.Replace,
    "replace-pattern": normalisers.ReplacePattern,
    "character-rule": normalisers.CharacterRule,
    "character-map": CharacterMap,
    "separator": Separator,
    "join": decoders.Join,
    "word-ends": decoders.WordEnds,
    "suffixes": decoders.Suffixes,
    "continuations": decoders.Continuations,
    "speech-frames": decoders.SpeechFrames,
    "space-marks": decoders.SpaceMarks,
    "byte-fallback": decoders.ByteFallback,
    "replace-in-tokens": decoders.ReplaceInTokens,
    "trim": decoders.Trim,
    "sentencepieces": decoders.SentencePieces,
}
_NAMES = {kind: name for name, kind in KINDS.items()}


def to_json(value: Any) -> Any:
    """Write a stage, or the value of one of its fields."""
    if isinstance(value, bytes):
        return to_base64(value)
    if isinstance(value, frozenset):
        return sorted(value)
    if not hasattr(value, "__dataclass_fields__"):
        return value
    kind = {"kind": _NAMES[type(value)]} if type(value) in _NAMES else {}
    return kind | {field.name: to_json(getattr(value, field.name)) for field in fields(value)}


def read_stage(value: object, allowed: Any, role: str) -> Any:
    """Read a stage that must be of the class, or one of the classes, `allowed`."""
    entry = expect(value, dict, f"a {role}")
    kind = expect(entry.get("kind"), str, f"the kind of a {role}")
    if kind not in KINDS and issubclass(Split, allowed):
        return _split(kind, expect(entry.get("pattern"), str, "a pattern"))
    if kind not in KINDS or not issubclass(KINDS[kind], allowed):
        raise DamagedError(f"it has a {role} of an unknown kind, {quoted(kind)}")
    return read_fields(KINDS[kind], entry)


def read_fields(kind: type[T], entry: dict[str, Any]) -> T:
    """Build a dataclass from an object. A field that has a default may be left out."""
    hints = get_type_hints(kind)
    wanted = [f.name for f in fields(kind) if f.name in entry or f.default is MISSING]  # type: ignore[arg-type]
    return kind(**{name: _value(entry.get(name), hints[name], name) for name in wanted})


def _value(value: object, hint: Any, name: str) -> object:
    if hint in (str, bool):
        return expect(value, hint, name)
    if hint is int:
        return expect_id(value)
    if hint is bytes:
        return from_base64(value)
    if get_origin(hint) is Literal:
        if value not in get_args(hint):
            raise DamagedError(f"its {name} cannot be {quoted(value)}")
        return value
    if get_origin(hint) in (tuple, frozenset):
        items = (_value(item, get_args(hint)[0], name) for item in expect(value, list, name))
        return get_origin(hint)(items)
    return read_stage(value, hint, name)


def _split(kind: str, pattern: str) -> Split:
    if kind == "pattern":
        return pattern_split(pattern)
    return Split("delimiter", pattern) if kind == "delimiter" and pattern else as_split(kind)
