"""A parsed tokenizer.json, read and written: its model and vocabulary, with its stages round them.

Versions 1.0 and 2.0 are read. Version 1.0 is written, which every release of `tokenizers` reads.
"""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

from bpe.engine.models.alphabet import DROPPED, Alphabet, Letter
from bpe.engine.models.bpe import MergeList
from bpe.engine.models.model import Model, Words
from bpe.engine.models.unigram import Unigram
from bpe.engine.models.wordpiece import WordPiece
from bpe.engine.pipeline.specials import Special
from bpe.engine.pipeline.splits import as_split
from bpe.engine.pipeline.text import GPT2_STAND_INS, from_stand_ins, text_of
from bpe.engine.tokenizer import Tokenizer
from bpe.errors import quoted
from bpe.formats.tokenizers import building, export, json_stages, reading
from bpe.formats.tokenizers.reading import DamagedError, Json, expect, expect_id, field, unsupported

# These concern batches, pairs of texts and offsets. They are not applied, but are kept for export.
KEPT_KEYS = ("truncation", "padding", "post_processor")
_TOKEN_OPTIONS = ("single_word", "lstrip", "rstrip", "normalized")  # 2.0's `control` changes no id
_IMPOSSIBLE_BYTES = {0xC0, 0xC1, *range(0xF5, 0x100)}  # no valid UTF-8 holds them


def from_document(document: Json) -> Tokenizer:
    """Build the tokenizer that a parsed tokenizer.json describes."""
    version, entry = document.get("version", "1.0"), document["model"]
    if version not in ("1.0", "2.0"):
        raise DamagedError(f"its format version, {quoted(version)}, is newer than 2.0 or unknown")
    normalisers, splits, has_byte_level = json_stages.read_steps(document)
    kind, byte_level = _kind_of(entry), has_byte_level or bool(entry.get("byte_level"))
    if byte_level and kind != "BPE":
        raise unsupported(f"ByteLevel with a {kind} model")
    listed = vocabulary_of(entry)
    ids = dict(listed)
    specials = tuple(added_tokens(document, ids))
    if kind == "BPE":
        model, tokens = _bpe(entry, ids, specials, byte_level)
    else:
        model = _other_model(kind, entry, ids)
        tokens = building.by_id(((id, name.encode()) for name, id in listed), allow_empty=True)
    tokenizer = Tokenizer(
        vocabulary=building.with_specials(tokens, specials),
        specials=specials,
        normalisers=tuple(normalisers),
        splits=tuple(splits) or (as_split("none"),),
        model=model,
        ends=json_stages.read_ends(document),
        decoders=json_stages.read_decoders(document, model),
        extras={key: document[key] for key in KEPT_KEYS if document.get(key) is not None},
    )
    return building.checked(tokenizer)


def added_tokens(document: Json, ids: Mapping[str, int]) -> Iterator[Special]:
    """Read the added tokens.

    As in `tokenizers`, one that is not in the vocabulary gets the next id, whatever id it states.
    """
    next_id = len(document["model"]["vocab"])
    for value in field(document, "added_tokens", list, []):
        entry = expect(value, dict, "an added token")
        if text := expect(entry.get("content"), str, "an added token"):
            options = {name: bool(entry.get(name)) for name in _TOKEN_OPTIONS}
            yield Special(text, ids.get(text, next_id), always=not entry.get("special"), **options)
            next_id += text not in ids


def _kind_of(entry: Json) -> str:
    """Return the model's type. Old files leave it out, and are told by their other keys."""
    signs = {"merges": "BPE", "unk_id": "Unigram", "max_input_chars_per_word": "WordPiece"}
    evident = next((kind for key, kind in signs.items() if key in entry), "WordLevel")
    if (kind := field(entry, "type", str, evident)) not in (*signs.values(), "WordLevel"):
        raise unsupported(f"the model {quoted(kind)}")
    return kind


def vocabulary_of(entry: Json) -> list[tuple[str, int]]:
    """List the name and the id of each of a model's tokens."""
    if _kind_of(entry) != "Unigram":
        ids = field(entry, "vocab", dict)
        building.check_size(sum(map(len, ids)))  # before the slow work on each token
        return [(name, expect_id(id)) for name, id in ids.items()]
    rows = field(entry, "vocab", list)
    if not all(type(row) is list and len(row) == 2 and type(row[0]) is str for row in rows):
        raise DamagedError("its vocabulary should be a list of tokens with their scores")
    return [(name, id) for id, (name, _) in enumerate(rows)]


def _unknown_id(entry: Json, ids: Mapping[str, int]) -> int:
    if (name := field(entry, "unk_token", str)) not in ids:
        raise DamagedError(f"its unknown token, {quoted(name)}, is not in its vocabulary")
    return ids[name]


def _fallback(entry: Json, ids: Mapping[str, int]) -> dict[int, int]:
    names = {byte: f"<0x{byte:02X}>" for byte in range(256) if entry.get("byte_fallback")}
    return {byte: ids[name] for byte, name in names.items() if name in ids}


def _other_model(kind: str, entry: Json, ids: dict[str, int]) -> Model:
    if kind == "WordLevel":
        return Words(Alphabet("words", dict[Letter, int](ids.items()), _unknown_id(entry, ids)))
    if kind == "WordPiece":
        prefix = field(entry, "continuing_subword_prefix", str, "##")
        longest = expect_id(entry.get("max_input_chars_per_word", 100))
        return WordPiece(ids, _unknown_id(entry, ids), prefix, longest)
    if entry.get("unk_id") is None:
        raise unsupported("a Unigram model with no unknown token")
    scores = {id: _score(score) for id, (_, score) in enumerate(entry["vocab"])}
    return Unigram(ids, scores, expect_id(entry["unk_id"]), _fallback(entry, ids))


def _score(value: Any) -> float:
    """Read a score as `tokenizers` does: its digits as a whole number, divided by a power of ten.

    That can differ from Python's reading in the last place, which decides some ties.
    """
    if type(value) not in (int, float) or not abs(value) < 1e300:
        raise DamagedError(f"{quoted(value)} is not a score")
    digits, _, exponent = repr(value).partition("e")
    whole, _, fraction = digits.partition(".")
    power, number = int(exponent or 0) - len(fraction), float(int(whole + fraction))
    if power < -300:
        return 0.0
    return number * math.pow(10, power) if power >= 0 else number / float(10**-power)


def _bpe(
    entry: Json, ids: dict[str, int], specials: Collection[Special], byte_level: bool
) -> tuple[Model, dict[int, bytes]]:
    if entry.get("dropout"):
        raise DamagedError("it sets dropout, so that its ids are random. Set that to null")
    alphabet = _alphabet(entry, ids, byte_level)
    listed = (p.split(" ") if isinstance(p, str) else p for p in field(entry, "merges", list))
    pairs = (reading.expect_items(pair, 2, "a merge") for pair in listed)
    merges = tuple(building.merge_of(a, b, ids, len(alphabet.prefix)) for a, b in pairs)
    # A special token is not written in stand-ins, unless it is also a byte or is used in a merge.
    plain = {ids[special.text] for special in specials if special.text in ids}
    plain = plain and plain.difference(alphabet.ids.values(), *merges)
    spelled = (
        (id, from_stand_ins(name) if byte_level and id not in plain else name.encode())
        for name, id in ids.items()
    )
    tokens = building.by_id(spelled, allow_empty=True)
    looked_up = tokens if entry.get("ignore_merges") else {}
    whole = building.whole_chunk_ids(looked_up, specials, alphabet)
    return MergeList(alphabet, merges, whole), tokens


def _alphabet(entry: Json, ids: Mapping[str, int], byte_level: bool) -> Alphabet:
    """Find the single letters of a BPE vocabulary, bare and with the prefix or the suffix."""
    prefix = field(entry, "continuing_subword_prefix", str, "")
    suffix = field(entry, "end_of_word_suffix", str, "")

    def letters(before: str, after: str) -> dict[Letter, int]:
        if byte_level:
            names = {byte: before + name + after for byte, name in enumerate(GPT2_STAND_INS)}
            return {byte: ids[name] for byte, name in names.items() if name in ids}
        size = len(before) + 1 + len(after)
        fitting = (n for n in ids if len(n) == size and n.startswith(before) and n.endswith(after))
        return {name[len(before)]: ids[name] for name in fitting}

    alphabet = Alphabet(
        unit="bytes" if byte_level else "characters",
        ids=letters("", ""),
        marker=suffix or None,
        final_ids=letters("", suffix) if suffix else {},
        prefix=prefix,
        inner_ids=letters(prefix, "") if prefix else {},
        inner_final_ids=letters(prefix, suffix) if prefix and suffix else {},
    )
    if byte_level and len(alphabet.ids) == 256 and not (prefix or suffix):
        return alphabet  # nothing can be unknown
    if (fallback := _fallback(entry, ids)) and (byte_level or prefix or suffix):
        raise unsupported("byte_fallback with ByteLevel, a prefix or a suffix")
    if entry.get("unk_token") is None:
        return replace(alphabet, fallback=fallback)
    # Where an unknown token meets a fallback byte, `tokenizers` puts them in the wrong order.
    has_own_token = {byte for byte in range(128) if chr(byte) in ids}
    if fallback and (lacking := {*range(256)} - {*fallback, *has_own_token, *_IMPOSSIBLE_BYTES}):
        raise unsupported(f"byte_fallback but no token <0x{min(lacking):02X}>")
    fuse = bool(entry.get("fuse_unk"))
    return replace(alphabet, missing=_unknown_id(entry, ids), fuse_unknown=fuse, fallback=fallback)


# Writing


def to_document(tokenizer: Tokenizer) -> Json:
    """Describe a tokenizer as a tokenizer.json does."""
    names, byte_level = export.token_names(tokenizer), tokenizer.alphabet.unit == "bytes"
    added = [
        {"id": special.id, "content": special.text}
        | {name: getattr(special, name) for name in _TOKEN_OPTIONS}
        | {"special": not special.always}
        for special in tokenizer.specials
    ]
    return {
        "version": "1.0",
        "truncation": tokenizer.extras.get("truncation"),
        "padding": tokenizer.extras.get("padding"),
        "added_tokens": added,
        **json_stages.write_steps(tokenizer.normalisers, tokenizer.splits, byte_level),
        "post_processor": _post_processor(tokenizer, names),
        **json_stages.write_decoders(tokenizer.decoders, byte_level),
        "model": _write_model(tokenizer, names),
    }


def _post_processor(tokenizer: Tokenizer, names: dict[int, str]) -> object:
    """Keep the file's own post-processor, or else write a template that adds the same tokens."""
    kept, ends = tokenizer.extras.get("post_processor"), tokenizer.ends
    is_version_1 = b'"seq"' not in export.json_file(kept)
    if kept is not None and is_version_1 and json_stages.read_ends(dict(tokenizer.extras)) == ends:
        return kept
    start, end = ([names[id] for id in ids] for ids in (ends.start, ends.end))
    return json_stages.template(start, end, {names[id]: id for id in ends.around([])})


def _write_model(tokenizer: Tokenizer, names: dict[int, str]) -> Json:
    model, alphabet = tokenizer.model, tokenizer.alphabet
    ids = {name: id for id, name in names.items()}  # the specials too, or they are renumbered
    unknown = names.get(alphabet.missing)
    if isinstance(model, Unigram):
        return _write_unigram(model, tokenizer)
    if isinstance(model, WordPiece):
        return {
            "type": "WordPiece",
            "unk_token": unknown,
            "continuing_subword_prefix": model.prefix,
            "max_input_chars_per_word": model.longest_word,
            "vocab": _own_ids(model.ids, ids),
        }
    if isinstance(model, Words):
        if alphabet.missing == DROPPED:
            raise export.UnfitError("its word-level model needs an unknown token")
        words = {names[id]: id for id in (*alphabet.ids.values(), alphabet.missing)}
        return {"type": "WordLevel", "vocab": _own_ids(words, ids), "unk_token": unknown}
    merges, whole_chunks = export.merge_list(tokenizer)
    return {
        "type": "BPE",
        "dropout": None,
        "unk_token": unknown,
        "continuing_subword_prefix": alphabet.prefix or None,
        "end_of_word_suffix": alphabet.marker,
        "fuse_unk": alphabet.fuse_unknown,
        "byte_fallback": bool(alphabet.fallback),
        "ignore_merges": whole_chunks,
        "vocab": ids,
        "merges": [[names[left], names[right]] for left, right, _ in merges],
    }


def _own_ids(own: Mapping[str, int], every: dict[str, int]) -> Mapping[str, int]:
    """Leave special tokens out of a model that looks words up, if they keep their ids."""
    are_last = sorted(own.values()) == list(range(len(own))) and max(every.values()) < len(every)
    return own if are_last else every


def _write_unigram(model: Unigram, tokenizer: Tokenizer) -> Json:
    """Write a Unigram model, whose ids are places in a list. Special tokens are numbered after."""
    scores, tokens = sorted(model.scores.items()), tokenizer.vocabulary
    later = [special.id for special in tokenizer.specials if special.id not in model.scores]
    if [*sorted(model.scores), *later] != list(range(len(scores) + len(later))):
        raise export.UnfitError("it numbers Unigram's tokens in order, which would change the ids")
    rows = [[text_of(tokens[id]), _score_to_write(score)] for id, score in scores]
    fallback = bool(model.fallback)
    return {"type": "Unigram", "unk_id": model.unknown_id, "vocab": rows, "byte_fallback": fallback}


def _score_to_write(score: float) -> float:
    """Find a number that `tokenizers` will read as exactly this score, if there is one."""
    near = (score + steps * math.ulp(score) for steps in (0, 1, -1, 2, -2))
    return next((number for number in near if _score(number) == score), score)
