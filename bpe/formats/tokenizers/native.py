"""`bpe-lab`: our own versioned JSON, which holds any tokenizer. docs/formats.md describes it.

The dataclasses here are the file's schema, and msgspec checks a file against them. It is imported
only when a file is read, because the course site runs without it.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any, Literal, TypeVar

from bpe.chat.template import ChatTemplate
from bpe.engine.models.alphabet import DROPPED, Alphabet, Letter, Unit
from bpe.engine.models.bpe import Merge, MergeList, Ranks
from bpe.engine.models.model import Model, Words
from bpe.engine.models.unigram import Unigram
from bpe.engine.models.wordpiece import WordPiece
from bpe.engine.pipeline import decoders, normalisers
from bpe.engine.pipeline.normal_forms import CharacterMap, NormalForm
from bpe.engine.pipeline.specials import Ends, Special
from bpe.engine.pipeline.splits import Separator, Split, Splitter, as_split, pattern_split
from bpe.engine.pipeline.text import text_of
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training.words import WordTokenizer
from bpe.errors import quoted
from bpe.formats.tokenizers.export import json_file, second_names, to_base64
from bpe.formats.tokenizers.reading import (
    DamagedError,
    Json,
    TokenizerFile,
    by_id,
    checked,
    expect,
    expect_id,
    spell_merges,
    whole_chunk_ids,
    with_special_tokens,
)

T = TypeVar("T")
VERSION = 3  # it adds `chat.others`. A file without those is written as version 2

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
_TABLES = {  # an alphabet's tables of letters, by their names in the file
    "symbols": "ids",
    "final_symbols": "final_ids",
    "inner_symbols": "inner_ids",
    "inner_final_symbols": "inner_final_ids",
}


@dataclass
class _Alphabet:
    unit: Unit
    unknown_id: int | None = None
    marker_id: int | None = None
    marker: str | None = None
    prefix: str = ""
    fuse_unknown: bool = False
    fallback: tuple[tuple[int, int], ...] = ()
    symbols: tuple[tuple[Letter, int], ...] = ()
    final_symbols: tuple[tuple[Letter, int], ...] = ()
    inner_symbols: tuple[tuple[Letter, int], ...] = ()
    inner_final_symbols: tuple[tuple[Letter, int], ...] = ()


@dataclass
class _Model:
    kind: Literal["merges", "ranks", "wordpiece", "unigram", "words"]
    whole_chunks: bool = False
    left_out: frozenset[int] = frozenset()
    ranks: tuple[tuple[int, int], ...] = ()
    unknown_id: int | None = None
    prefix: str = "##"
    longest_word: int = 100
    scores: tuple[tuple[int, float], ...] = ()
    fallback: tuple[tuple[int, int], ...] = ()
    float32: bool = False


@dataclass
class _Ends:
    start: tuple[int, ...] = ()
    end: tuple[int, ...] = ()
    by_default: bool = False


@dataclass
class _Chat:
    template: str
    tokens: dict[str, str]
    others: dict[str, str] = field(default_factory=dict)

    def as_template(self) -> ChatTemplate:
        return ChatTemplate(self.template, tuple(self.tokens.items()), tuple(self.others.items()))


@dataclass
class _File:
    specials: tuple[Special, ...]
    normalisers: list[Json]
    splits: list[Json]
    model: _Model
    other_tokens: dict[int, bytes]
    ends: _Ends
    decoders: list[Json]
    extras: Json
    alphabet: _Alphabet | None = None
    merges: tuple[Merge, ...] = ()
    counts: tuple[int, ...] = ()
    chat: _Chat | None = None


def matches(source: TokenizerFile) -> bool:
    """Say whether a file is in our own format."""
    return source.json.get("format") == "bpe-lab"


# Reading


def read(source: TokenizerFile, split: Split | None) -> Tokenizer:
    """Read a file of any version so far."""
    version = expect(source.json.get("version"), int, "its version")
    if not 1 <= version <= VERSION:
        newer = "from a newer BPE Lab: upgrade to open it" if version > VERSION else "unknown"
        raise DamagedError(f"its format version, {version}, is {newer}")
    if version > 1:
        return _tokenizer(_typed(source.json, _File))
    tokenizer = _tokenizer(_typed(_from_version_1(source.json), _File))
    if marker := tokenizer.alphabet.marker:  # its decoder was implied
        return replace(tokenizer, decoders=(decoders.WordEnds(marker, tokenizer.model.word_ends),))
    return tokenizer


def _typed(value: object, schema: type[T]) -> T:
    import msgspec

    try:
        return msgspec.convert(value, schema, str_keys=True)
    except msgspec.ValidationError as error:
        raise DamagedError(f"a field is damaged: {quoted(str(error), 200)}") from None


def _tokenizer(file: _File) -> Tokenizer:
    alphabet = _alphabet(file.alphabet) if file.alphabet else None
    known = [*(alphabet.tokens().items() if alphabet else ()), *file.other_tokens.items()]
    prefix = alphabet.prefix if alphabet else ""
    tokens = spell_merges(by_id(known, allow_empty=True), file.merges, prefix)
    aliases = {s for s in second_names(file.specials) if s.id in file.other_tokens}
    vocabulary = with_special_tokens(tokens, (s for s in file.specials if s not in aliases))
    for id in vocabulary:
        expect_id(id)
    return checked(
        (WordTokenizer if file.ends.by_default else Tokenizer)(
            vocabulary=vocabulary,
            specials=file.specials,
            normalisers=tuple(_stage(entry, normalisers.Normaliser) for entry in file.normalisers),
            splits=tuple(_stage(entry, Splitter | normalisers.Normaliser) for entry in file.splits),
            model=_model(file, alphabet, vocabulary),
            ends=Ends(file.ends.start, file.ends.end),
            decoders=tuple(_stage(entry, decoders.Decoder) for entry in file.decoders),
            extras=file.extras,
            chat_template=file.chat.as_template() if file.chat else None,
        )
    )


def _stage(value: object, allowed: Any) -> Any:
    """Read a stage that must be of the class, or one of the classes, `allowed`."""
    entry = expect(value, dict, "a stage")
    kind = expect(entry.get("kind"), str, "the kind of a stage")
    if kind not in KINDS and issubclass(Split, allowed):
        pattern = expect(entry.get("pattern"), str, "a pattern")
        if kind == "pattern":
            return pattern_split(pattern)
        return Split("delimiter", pattern) if kind == "delimiter" and pattern else as_split(kind)
    if kind not in KINDS or not issubclass(KINDS[kind], allowed):
        raise DamagedError(f"it has a stage of an unknown kind, or out of place: {quoted(kind)}")
    if kind == "replace-in-tokens":
        inner = normalisers.Replace | normalisers.ReplacePattern
        return decoders.ReplaceInTokens(_stage(entry.get("replacement"), inner))
    return _typed(entry, KINDS[kind])


def _alphabet(entry: _Alphabet) -> Alphabet:
    read_letter: Any = _byte if entry.unit == "bytes" else lambda x: expect(x, str, "a symbol")
    tables: dict[str, Any] = {
        name: {read_letter(letter): id for letter, id in getattr(entry, key)}
        for key, name in _TABLES.items()
    }
    alphabet = Alphabet(
        unit=entry.unit,
        missing=DROPPED if entry.unknown_id is None else expect_id(entry.unknown_id),
        marker=entry.marker,
        marker_id=entry.marker_id,
        prefix=entry.prefix,
        fallback={_byte(byte): id for byte, id in entry.fallback},
        fuse_unknown=entry.fuse_unknown,
        **tables,
    )
    listed = sum(map(len, (*tables.values(), alphabet.fallback))) + (entry.marker_id is not None)
    if len(alphabet.tokens()) < listed:
        raise DamagedError("its alphabet has a duplicate id")
    return alphabet


def _byte(value: object) -> int:
    if expect_id(value) > 255:
        raise DamagedError(f"{value} is not a byte")
    return expect_id(value)


def _model(file: _File, alphabet: Alphabet | None, vocabulary: Mapping[int, bytes]) -> Model:
    entry = file.model
    tokens = {id: token for id, token in vocabulary.items() if id not in entry.left_out}
    if entry.kind == "wordpiece":
        ids = {text_of(token): id for id, token in tokens.items()}
        return WordPiece(ids, expect_id(entry.unknown_id), entry.prefix, entry.longest_word)
    if entry.kind == "unigram":
        scores, fallback = dict(entry.scores), {_byte(byte): id for byte, id in entry.fallback}
        if not all(abs(score) < 1e30 for score in scores.values()):
            raise DamagedError("one of its scores is not a number")
        if not {*scores, *fallback.values()} <= vocabulary.keys():
            raise DamagedError("its model uses an unknown token")
        ids = {text_of(vocabulary[id]): id for id in scores}
        return Unigram(ids, scores, expect_id(entry.unknown_id), fallback, entry.float32)
    if alphabet is None or (alphabet.unit == "words") != (entry.kind == "words"):
        raise DamagedError(f"its model, {quoted(entry.kind)}, lacks an alphabet that suits it")
    if entry.kind == "words":
        return Words(alphabet)
    if entry.kind == "ranks":
        ranks = {id: expect_id(rank) for id, rank in entry.ranks}
        return Ranks(alphabet, tokens, entry.whole_chunks, ranks)
    if file.counts and len(file.counts) != len(file.merges):
        raise DamagedError("it does not have one count for each merge")
    whole = whole_chunk_ids(vocabulary, file.specials, alphabet) if entry.whole_chunks else {}
    return MergeList(alphabet, file.merges, whole, file.counts)


def _from_version_1(old: Json) -> Json:
    """Return the document that says the same. In version 1, flags and nulls stood for stages."""
    alphabet = expect(old.get("alphabet"), dict, "the alphabet")
    splits = [expect(split, dict, "a split") for split in expect(old.get("splits"), list, "splits")]
    if not splits:
        raise DamagedError("it has no splits")
    prefix_space = {"kind": "prepend", "prefix": " ", "unless_present": True}
    is_nfc = expect(old.get("nfc"), bool, "nfc")
    new: Json = old | {
        "normalisers": [{"kind": "normal-form", "form": "NFC"}] if is_nfc else [],
        "splits": [prefix_space if s.get("kind") == "prefix-space" else s for s in splits],
        "model": {"kind": "merges", "whole_chunks": old.get("whole_chunks")},
        "merges": old.get("merges") or [],
        "ends": {},
        "decoders": [],
        "extras": {},
    }
    if alphabet.get("unit") == "words":
        ends = {end: [id] for end in ("start", "end") if (id := old.get(f"{end}_id")) is not None}
        new["splits"] += [{"kind": "lowercase", "final_sigma": True}] * bool(
            alphabet.get("lowercase")
        )
        join = {"kind": "join", "separator": splits[0].get("pattern") or " "}
        new |= {"model": {"kind": "words"}, "ends": ends | {"by_default": True}, "decoders": [join]}
    elif old.get("merges", []) is None:  # tiktoken's rule
        specials = _typed(old.get("specials"), list[Special])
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
    if not is_dataclass(value):
        return value
    kind = {"kind": _NAMES[type(value)]} if type(value) in _NAMES else {}
    return kind | {part.name: _as_json(getattr(value, part.name)) for part in fields(value)}


def _model_fields(model: Model, vocabulary: Mapping[int, bytes]) -> Json:
    """Write the fields of a file that describe its model."""

    def left_out(ids: Iterable[int]) -> list[int]:
        return sorted(vocabulary.keys() - set(ids))

    match model:
        case MergeList(alphabet, merges, whole_chunks, counts):
            entry: Json = {"kind": "merges", "whole_chunks": bool(whole_chunks)}
            return _with_alphabet(entry, alphabet) | {"merges": merges, "counts": counts}
        case Ranks(alphabet, tokens, whole, ranks):
            entry = {"kind": "ranks", "whole_chunks": whole, "left_out": left_out(tokens)}
            return _with_alphabet(entry | {"ranks": list(ranks.items())}, alphabet)
        case WordPiece(ids, unknown_id, prefix, longest_word):
            entry = {"kind": "wordpiece", "unknown_id": unknown_id, "prefix": prefix}
            entry |= {"longest_word": longest_word, "left_out": left_out(ids.values())}
            return {"model": entry}
        case Unigram(_, scores, unknown_id, fallback, float32):
            entry = {"kind": "unigram", "unknown_id": unknown_id, "float32": float32}
            entry |= {"fallback": list(fallback.items()), "scores": list(scores.items())}
            return {"model": entry}
    return _with_alphabet({"kind": "words"}, model.alphabet)


def _with_alphabet(entry: Json, alphabet: Alphabet) -> Json:
    """Write a model with its alphabet, leaving out what the alphabet does not use."""
    optional = {
        "marker": alphabet.marker,
        "prefix": alphabet.prefix,
        "fuse_unknown": alphabet.fuse_unknown,
        "fallback": list(alphabet.fallback.items()),
        **{key: list(getattr(alphabet, name).items()) for key, name in _TABLES.items()},
    }
    ids = {"unknown_id": alphabet.missing, "marker_id": alphabet.marker_id}
    written: Json = {"unit": alphabet.unit}
    written |= {key: id for key, id in ids.items() if id not in (None, DROPPED)}
    written |= {key: value for key, value in optional.items() if value}
    return {"model": entry, "alphabet": written}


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
