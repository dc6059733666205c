"""Models as JSON. The tokens that a model's alphabet and merges spell need not be listed."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from bpe.engine.models.alphabet import DROPPED, Alphabet, Letter
from bpe.engine.models.bpe import Merge, MergeList, Ranks
from bpe.engine.models.model import Model, Words
from bpe.engine.models.unigram import Unigram
from bpe.engine.models.wordpiece import WordPiece
from bpe.engine.pipeline.specials import Special
from bpe.engine.pipeline.text import text_of
from bpe.errors import quoted
from bpe.formats.tokenizers.reading import (
    DamagedError,
    Json,
    expect,
    expect_id,
    expect_items,
    whole_chunk_ids,
)

_TABLES = {  # an alphabet's tables of letters, by their names in the file
    "symbols": "ids",
    "final_symbols": "final_ids",
    "inner_symbols": "inner_ids",
    "inner_final_symbols": "inner_final_ids",
}


def to_json(model: Model, vocabulary: Mapping[int, bytes]) -> Json:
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


def read_alphabet(document: Json) -> Alphabet | None:
    """Read the alphabet, which WordPiece and Unigram do without."""
    if "alphabet" not in document:
        return None
    entry = expect(document["alphabet"], dict, "the alphabet")
    unit = entry.get("unit")
    if unit not in ("bytes", "characters", "words"):
        raise DamagedError(f"its alphabet is of {quoted(unit)}")
    tables: dict[str, Any] = {
        name: {_letter(letter, unit): expect_id(id) for letter, id in _pairs(entry, key)}
        for key, name in _TABLES.items()
    }
    unknown, marker_id, marker = map(entry.get, ("unknown_id", "marker_id", "marker"))
    alphabet = Alphabet(
        unit=unit,
        missing=DROPPED if unknown is None else expect_id(unknown),
        marker=None if marker is None else expect(marker, str, "the marker"),
        marker_id=None if marker_id is None else expect_id(marker_id),
        prefix=expect(entry.get("prefix", ""), str, "the prefix"),
        fallback=_fallback(entry),
        fuse_unknown=expect(entry.get("fuse_unknown", False), bool, "fuse_unknown"),
        **tables,
    )
    listed = sum(map(len, (*tables.values(), alphabet.fallback))) + (marker_id is not None)
    if len(alphabet.tokens()) < listed:
        raise DamagedError("its alphabet has a duplicate id")
    return alphabet


def read_merges(document: Json) -> tuple[Merge, ...]:
    """Read the list of merges, if there is one."""
    listed = expect(document.get("merges", []), list, "the merges")
    triples = (expect_items(entry, 3, "a merge") for entry in listed)
    return tuple((expect_id(left), expect_id(right), expect_id(id)) for left, right, id in triples)


def read_model(
    document: Json,
    alphabet: Alphabet | None,
    merges: tuple[Merge, ...],
    vocabulary: Mapping[int, bytes],
    specials: Sequence[Special],
) -> Model:
    """Read the model, once its tokens are known."""
    entry = expect(document.get("model"), dict, "the model")
    kind, whole = entry.get("kind"), expect(entry.get("whole_chunks", False), bool, "whole_chunks")
    left_out = set(map(expect_id, expect(entry.get("left_out", []), list, "left_out")))
    tokens = {id: token for id, token in vocabulary.items() if id not in left_out}
    if kind == "wordpiece":
        ids = {text_of(token): id for id, token in tokens.items()}
        prefix, longest = expect(entry.get("prefix"), str, "the prefix"), entry.get("longest_word")
        return WordPiece(ids, expect_id(entry.get("unknown_id")), prefix, expect_id(longest))
    if kind == "unigram":
        return _unigram(entry, vocabulary)
    if alphabet is None or (alphabet.unit == "words") != (kind == "words"):
        raise DamagedError(f"its model, {quoted(kind)}, lacks an alphabet that suits it")
    if kind == "words":
        return Words(alphabet)
    if kind == "ranks":
        ranks = {expect_id(id): expect_id(rank) for id, rank in _pairs(entry, "ranks")}
        return Ranks(alphabet, tokens, whole, ranks)
    if kind != "merges":
        raise DamagedError(f"its model is of an unknown kind, {quoted(kind)}")
    listed = expect(document.get("counts", []), list, "the counts")
    counts = tuple(expect(count, int, "a count") for count in listed)
    if counts and len(counts) != len(merges):
        raise DamagedError("it does not have one count for each merge")
    whole_chunks = whole_chunk_ids(vocabulary, specials, alphabet) if whole else {}
    return MergeList(alphabet, merges, whole_chunks, counts)


def _unigram(entry: Json, vocabulary: Mapping[int, bytes]) -> Unigram:
    scores = {expect_id(id): score for id, score in _pairs(entry, "scores")}
    if not all(type(score) is float and abs(score) < 1e30 for score in scores.values()):
        raise DamagedError("one of its scores is not a number")
    fallback = _fallback(entry)
    if not {*scores, *fallback.values()} <= vocabulary.keys():
        raise DamagedError("its model uses an unknown token")
    ids = {text_of(vocabulary[id]): id for id in scores}
    float32 = expect(entry.get("float32"), bool, "float32")
    return Unigram(ids, scores, expect_id(entry.get("unknown_id")), fallback, float32)


def _pairs(entry: Json, key: str) -> list[list[Any]]:
    return [
        expect_items(pair, 2, f"each of {key}") for pair in expect(entry.get(key, []), list, key)
    ]


def _fallback(entry: Json) -> dict[int, int]:
    return {_byte(byte): expect_id(id) for byte, id in _pairs(entry, "fallback")}


def _letter(value: object, unit: str) -> Letter:
    return _byte(value) if unit == "bytes" else expect(value, str, "a symbol")


def _byte(value: object) -> int:
    if expect_id(value) > 255:
        raise DamagedError(f"{value} is not a byte")
    return expect_id(value)
