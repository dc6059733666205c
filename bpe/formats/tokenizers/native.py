"""`bpe-lab`: our own versioned JSON, which holds any tokenizer. docs/formats.md describes it.

msgspec checks the type of each field. It is imported only when a file is read, because the course
site runs without it.
"""

import re
from collections.abc import Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

from bpe.chat.template import ChatTemplate
from bpe.engine.models.alphabet import DROPPED, Alphabet
from bpe.engine.models.bpe import Merge, MergeList, Ranks
from bpe.engine.models.model import Model, Words
from bpe.engine.models.unigram import Unigram
from bpe.engine.models.wordpiece import WordPiece
from bpe.engine.pipeline import decoders
from bpe.engine.pipeline.normalisers import Normaliser, Replace, ReplacePattern
from bpe.engine.pipeline.specials import Ends, Special
from bpe.engine.pipeline.splits import Separator, Split, Splitter, as_split, pattern_split
from bpe.engine.pipeline.text import text_of
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training.words import WordTokenizer
from bpe.errors import quoted
from bpe.formats.tokenizers import building
from bpe.formats.tokenizers.export import json_file, second_names, to_base64
from bpe.formats.tokenizers.reading import DamagedError, Json, TokenizerFile, expect_id

T = TypeVar("T")
VERSION = 3  # it adds `chat.others`. A file without those is written as version 2

# A stage's kind is the name of its class, as in "replace-pattern". So the names of these classes,
# and of their fields, are part of the file format.
_STAGES: list[type] = [*Normaliser.__subclasses__(), Separator, *decoders.Decoder.__subclasses__()]
_NAMES = {stage: re.sub(r"\B([A-Z])", r"-\1", stage.__name__).lower() for stage in _STAGES}
KINDS = {name: stage for stage, name in _NAMES.items()}
_TABLES = {  # an alphabet's tables of letters, by their names in the file
    "symbols": "ids",
    "final_symbols": "final_ids",
    "inner_symbols": "inner_ids",
    "inner_final_symbols": "inner_final_ids",
}
_SAME_NAMES = ("marker_id", "marker", "prefix", "fuse_unknown", "fallback")
_ALPHABET = {"unknown_id": "missing", **{name: name for name in _SAME_NAMES}, **_TABLES}


def matches(source: TokenizerFile) -> bool:
    """Say whether a file is in our own format."""
    return source.json.get("format") == "bpe-lab"


# Reading


def read(source: TokenizerFile) -> Tokenizer:
    """Read a file of any version so far."""
    version = _field(source.json, "version", int)
    if not 1 <= version <= VERSION:
        newer = "from a newer BPE Lab: upgrade to open it" if version > VERSION else "unknown"
        raise DamagedError(f"its format version, {version}, is {newer}")
    tokenizer = _tokenizer(source.json if version > 1 else _from_version_1(source.json))
    if version == 1 and (marker := tokenizer.alphabet.marker):  # its decoder was implied
        return replace(tokenizer, decoders=(decoders.WordEnds(marker, tokenizer.model.word_ends),))
    return tokenizer


def _field(file: Json, path: str, schema: type[T], default: object = None) -> T:
    """Read a field, such as "model.kind", as a value of this type."""
    import msgspec

    within, _, key = path.rpartition(".")
    value = (_field(file, within, Json) if within else file).get(key, default)
    try:
        return msgspec.convert(value, schema, str_keys=True)
    except msgspec.ValidationError as error:
        raise DamagedError(f"its field {path} is damaged: {quoted(str(error), 200)}") from None


def _tokenizer(file: Json) -> Tokenizer:
    alphabet = _alphabet(file) if file.get("alphabet") else None
    specials = _field(file, "specials", tuple[Special, ...])
    others = _field(file, "other_tokens", dict[int, bytes])
    merges = _field(file, "merges", tuple[Merge, ...], ())
    known = [*(alphabet.tokens().items() if alphabet else ()), *others.items()]
    prefix = alphabet.prefix if alphabet else ""
    tokens = building.spell_merges(building.by_id(known, allow_empty=True), merges, prefix)
    aliases = {special for special in second_names(specials) if special.id in others}
    vocabulary = building.with_specials(tokens, [s for s in specials if s not in aliases])
    for id in vocabulary:
        expect_id(id)

    def stages(key: str, allowed: Any) -> tuple[Any, ...]:
        return tuple(_stage(entry, allowed) for entry in _field(file, key, list[Json]))

    tokenizer = (WordTokenizer if _field(file, "ends.by_default", bool, False) else Tokenizer)(
        vocabulary=vocabulary,
        specials=specials,
        normalisers=stages("normalisers", Normaliser),
        splits=stages("splits", Splitter | Normaliser),
        model=_model(file, alphabet, vocabulary, merges),
        ends=_field(file, "ends", Ends),
        decoders=stages("decoders", decoders.Decoder),
        extras=_field(file, "extras", Json),
        chat_template=_template(file) if file.get("chat") else None,
    )
    return building.checked(tokenizer)


def _template(file: Json) -> ChatTemplate:
    named = (_field(file, f"chat.{key}", dict[str, str], {}) for key in ("tokens", "others"))
    return ChatTemplate(_field(file, "chat.template", str), *(tuple(n.items()) for n in named))


def _stage(entry: Json, allowed: Any) -> Any:
    """Read a stage that must be of the class, or one of the classes, `allowed`."""
    kind = _field(entry, "kind", str)
    if kind not in KINDS and issubclass(Split, allowed):
        pattern = _field(entry, "pattern", str)
        if kind == "pattern":
            return pattern_split(pattern)
        return Split("delimiter", pattern) if kind == "delimiter" and pattern else as_split(kind)
    if kind not in KINDS or not issubclass(KINDS[kind], allowed):
        raise DamagedError(f"it has a stage of an unknown kind, or out of place: {quoted(kind)}")
    if kind == "replace-in-tokens":
        inner = _field(entry, "replacement", Json)
        return decoders.ReplaceInTokens(_stage(inner, Replace | ReplacePattern))
    return _field({kind: entry}, kind, KINDS[kind])


def _table(file: Json, path: str, unit: str = "bytes") -> dict[Any, int]:
    """Read a list of letters, each with its id. A byte is given as its value."""
    if unit != "bytes":
        return dict(_field(file, path, list[tuple[str, int]], []))
    table = dict(_field(file, path, list[tuple[int, int]], []))
    if strays := table.keys() - range(256):
        raise DamagedError(f"{min(strays)} is not a byte")
    return table


def _alphabet(file: Json) -> Alphabet:
    entry = _field(file, "alphabet", Json)
    plain = _field({"alphabet": entry | {"ids": {}, "fallback": {}}}, "alphabet", Alphabet)
    tables: Json = {to: _table(file, f"alphabet.{key}", plain.unit) for key, to in _TABLES.items()}
    tables["fallback"] = _table(file, "alphabet.fallback")
    missing = DROPPED if entry.get("unknown_id") is None else expect_id(entry["unknown_id"])
    alphabet = replace(plain, missing=missing, **tables)
    if len(alphabet.tokens()) < sum(map(len, tables.values())) + (plain.marker_id is not None):
        raise DamagedError("its alphabet has a duplicate id")
    return alphabet


def _model(
    file: Json, alphabet: Alphabet | None, vocabulary: dict[int, bytes], merges: tuple[Merge, ...]
) -> Model:
    kind, left_out = _field(file, "model.kind", str), _field(file, "model.left_out", set[int], [])
    tokens = {id: token for id, token in vocabulary.items() if id not in left_out}
    if kind == "wordpiece":
        ids = {text_of(token): id for id, token in tokens.items()}
        prefix, longest = _field(file, "model.prefix", str), _field(file, "model.longest_word", int)
        return WordPiece(ids, expect_id(file["model"].get("unknown_id")), prefix, longest)
    if kind == "unigram":
        scores = dict(_field(file, "model.scores", list[tuple[int, float]]))
        fallback, float32 = _table(file, "model.fallback"), _field(file, "model.float32", bool)
        building.check_scores(scores.values())
        if not {*scores, *fallback.values()} <= vocabulary.keys():
            raise DamagedError("its model uses an unknown token")
        ids = {text_of(vocabulary[id]): id for id in scores}
        return Unigram(ids, scores, expect_id(file["model"].get("unknown_id")), fallback, float32)
    suitable = ["words"] if alphabet and alphabet.unit == "words" else ["merges", "ranks"]
    if alphabet is None or kind not in suitable:
        raise DamagedError(f"its model, {quoted(kind)}, is unknown or lacks a suitable alphabet")
    if kind == "words":
        return Words(alphabet)
    is_whole = _field(file, "model.whole_chunks", bool, False)
    if kind == "ranks":
        ranks = _field(file, "model.ranks", list[tuple[int, int]], [])
        return Ranks(alphabet, tokens, is_whole, {id: expect_id(rank) for id, rank in ranks})
    if len(counts := _field(file, "counts", tuple[int, ...], ())) not in (0, len(merges)):
        raise DamagedError("it does not have one count for each merge")
    specials = _field(file, "specials", list[Special])
    whole = building.whole_chunk_ids(vocabulary, specials, alphabet) if is_whole else {}
    return MergeList(alphabet, merges, whole, counts)


def _from_version_1(old: Json) -> Json:
    """Return the document that says the same. In version 1, flags and nulls stood for stages."""
    alphabet, splits = _field(old, "alphabet", Json), _field(old, "splits", list[Json])
    if not splits:
        raise DamagedError("it has no splits")
    prefix_space = {"kind": "prepend", "prefix": " ", "unless_present": True}
    new: Json = old | {
        "normalisers": [{"kind": "normal-form", "form": "NFC"}] if _field(old, "nfc", bool) else [],
        "splits": [prefix_space if s.get("kind") == "prefix-space" else s for s in splits],
        "model": {"kind": "merges", "whole_chunks": old.get("whole_chunks")},
        "merges": old.get("merges") or [],
        "ends": {},
        "decoders": [],
        "extras": {},
    }
    if alphabet.get("unit") == "words":
        ends = {end: [id] for end in ("start", "end") if (id := old.get(f"{end}_id")) is not None}
        if alphabet.get("lowercase"):
            new["splits"].append({"kind": "lowercase", "final_sigma": True})
        join = {"kind": "join", "separator": splits[0].get("pattern") or " "}
        new |= {"model": {"kind": "words"}, "ends": ends | {"by_default": True}, "decoders": [join]}
    elif old.get("merges", []) is None:  # tiktoken's rule
        specials = _field(old, "specials", list[Special])
        new["model"] |= {"kind": "ranks", "left_out": [special.id for special in specials]}
    return new


# Writing


def write(tokenizer: Tokenizer) -> list[bytes]:
    """Write any tokenizer, with one field on each line."""
    model, chat = _model_fields(tokenizer.model, tokenizer.vocabulary), tokenizer.chat_template
    listed = _tokens_to_list(tokenizer, has_alphabet="alphabet" in model)
    document = {
        "format": "bpe-lab",
        "version": VERSION if chat and chat.others else 2,
        "specials": list(map(_as_json, tokenizer.specials)),
        "normalisers": list(map(_as_json, tokenizer.normalisers)),
        "splits": list(map(_as_json, tokenizer.splits)),
        **model,
        "other_tokens": {id: to_base64(tokenizer.vocabulary[id]) for id in listed},
        "ends": _as_json(tokenizer.ends) | {"by_default": tokenizer.adds_ends},
        "decoders": list(map(_as_json, tokenizer.decoders)),
        "extras": {key: v for key, v in tokenizer.extras.items() if key != "first_new"},
    }
    if chat:
        others = {"others": dict(chat.others)} if chat.others else {}
        document["chat"] = {"template": chat.source, "tokens": dict(chat.named_tokens), **others}
    lines = (f' "{key}": {json_file(value).decode()[:-1]}' for key, value in document.items())
    return [("{\n" + ",\n".join(lines) + "\n}\n").encode()]


def _as_json(value: Any) -> Any:
    """Write a stage, as its `kind` and its fields, or the value of one of those."""
    if isinstance(value, bytes):
        return to_base64(value)
    if isinstance(value, frozenset):
        return sorted(value)
    if isinstance(value, Mapping):
        return list(value.items())
    if not is_dataclass(value):
        return value
    kind = {"kind": _NAMES[type(value)]} if type(value) in _NAMES else {}
    return kind | {part.name: _as_json(getattr(value, part.name)) for part in fields(value)}


def _model_fields(model: Model, vocabulary: Mapping[int, bytes]) -> Json:
    """Write the fields of a file that describe its model."""
    match model:
        case WordPiece(ids, unknown_id, prefix, longest_word):
            entry: Json = {"kind": "wordpiece", "unknown_id": unknown_id, "prefix": prefix}
            left_out = sorted(vocabulary.keys() - ids.values())
            return {"model": entry | {"longest_word": longest_word, "left_out": left_out}}
        case Unigram(_, scores, unknown_id, fallback, float32):
            entry = {"kind": "unigram", "unknown_id": unknown_id, "float32": float32}
            return {"model": entry | {"fallback": _as_json(fallback), "scores": _as_json(scores)}}
        case MergeList(alphabet, merges, whole_chunks, counts):
            entry = {"kind": "merges", "whole_chunks": bool(whole_chunks)}
            return _with_alphabet(entry, alphabet) | {"merges": merges, "counts": counts}
        case Ranks(alphabet, tokens, whole, ranks):
            entry = {"kind": "ranks", "whole_chunks": whole, "ranks": _as_json(ranks)}
            return _with_alphabet(entry | {"left_out": sorted({*vocabulary} - {*tokens})}, alphabet)
    return _with_alphabet({"kind": "words"}, model.alphabet)


def _with_alphabet(entry: Json, alphabet: Alphabet) -> Json:
    """Write a model with its alphabet, leaving out what the alphabet does not use."""
    used, unused = _as_json(alphabet), _as_json(Alphabet(alphabet.unit, {}))
    kept = {key: used[name] for key, name in _ALPHABET.items() if used[name] != unused[name]}
    return {"model": entry, "alphabet": {"unit": alphabet.unit} | kept}


def _tokens_to_list(tokenizer: Tokenizer, has_alphabet: bool) -> list[int]:
    """Find the tokens whose bytes a reader could not work out from the other fields."""
    vocabulary = tokenizer.vocabulary
    symbols = tokenizer.alphabet.symbol_ids if has_alphabet else frozenset()
    spelled, listed = set(symbols), set[int]()
    for left, right, id in tokenizer.merges:
        listed.update(parent for parent in (left, right) if parent not in spelled)
        if id not in listed:
            spelled.add(id)
    spelled.update(s.id for s in tokenizer.specials if vocabulary[s.id] == s.text.encode())
    listed.update(s.id for s in second_names(tokenizer.specials) if s.id not in symbols)
    return [id for id in vocabulary if id in listed or id not in spelled]
