"""Reading a parsed tokenizer.json: its model and vocabulary, with its stages round them."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from bpe.engine.models.alphabet import DROPPED, GPT2_STAND_INS, Alphabet, Letter
from bpe.engine.models.bpe import Merge, MergeList
from bpe.engine.models.model import Model, Words
from bpe.engine.models.unigram import Unigram
from bpe.engine.models.wordpiece import WordPiece
from bpe.engine.pipeline.decoders import Decoder, Join, WordEnds
from bpe.engine.pipeline.normalisers import Normaliser
from bpe.engine.pipeline.pretokenizer import SplitStep
from bpe.engine.pipeline.specials import Ends, Special
from bpe.engine.pipeline.splits import Separator, Split, as_split
from bpe.engine.tokenizer import Tokenizer
from bpe.errors import quoted
from bpe.formats.tokenizers import json_stages, stand_ins
from bpe.formats.tokenizers.json_stages import entries, stages_of
from bpe.formats.tokenizers.reading import (
    DamagedError,
    Json,
    by_id,
    check_size,
    checked,
    expect,
    expect_id,
    expect_items,
    whole_chunk_ids,
    with_special_tokens,
)

# These concern batches, pairs of texts and offsets. They are not applied, but are kept for export.
KEPT_KEYS = ("truncation", "padding", "post_processor")


def from_document(document: Json) -> Tokenizer:
    """Build the tokenizer that a parsed tokenizer.json describes."""
    version, entry = document.get("version", "1.0"), document["model"]
    if version not in ("1.0", "2.0"):
        raise DamagedError(f"its format version, {quoted(version)}, is newer than 2.0 or unknown")
    normalisers, splits, has_byte_level = steps_before_model(document)
    kind, byte_level = _kind_of(entry), has_byte_level or bool(entry.get("byte_level"))
    if byte_level and kind != "BPE":
        raise DamagedError(f"it has ByteLevel with a {kind} model, which is not supported")
    ids = ids_of(entry)
    specials = tuple(added_tokens(document, ids))
    model, tokens = _READERS[kind](ModelEntry(entry, ids, specials, byte_level))
    return checked(
        Tokenizer(
            vocabulary=with_special_tokens(tokens, specials),
            specials=specials,
            normalisers=tuple(normalisers),
            splits=tuple(splits) or (as_split("none"),),
            model=model,
            ends=read_ends(document.get("post_processor")),
            decoders=_decoders(document.get("decoder"), model),
            extras={key: document[key] for key in KEPT_KEYS if document.get(key) is not None},
        )
    )


def steps_before_model(document: Json) -> tuple[list[Normaliser], list[SplitStep], bool]:
    """Read the normalisers and the pre-tokenizers, and say whether ByteLevel is among these."""
    normalisers: list[Normaliser] = []
    for entry in entries(document.get("normalizer"), "normalizers"):
        normalisers += stages_of(entry, json_stages.NORMALISERS, "normaliser")
    splits: list[SplitStep] = []
    for entry in entries(document.get("piece_normalizer"), "piece_normalizers"):
        splits += stages_of(entry, json_stages.PIECE_NORMALISERS, "piece normaliser")
    byte_level = False
    for entry in entries(document.get("pre_tokenizer"), "pretokenizers"):
        steps = stages_of(entry, json_stages.PRE_TOKENIZERS, "pre-tokenizer")
        splits += [_on_stand_ins(step, entry) for step in steps] if byte_level else steps
        if byte_level and entry["type"] == "ByteLevel":
            raise DamagedError("it has ByteLevel twice, which is not supported")
        byte_level = byte_level or entry["type"] == "ByteLevel"
    return normalisers, json_stages.in_shortest_form(splits), byte_level


def _on_stand_ins(step: SplitStep, entry: Json) -> Separator:
    """Adapt a split that comes after ByteLevel, and so sees stand-ins in place of text."""
    if isinstance(step, Separator):
        return replace(step, on_stand_ins=True)
    if isinstance(step, Split) and not step.drops_any:
        return Separator(step.pattern, on_stand_ins=True)
    raise DamagedError(f"it has {entry['type']} after ByteLevel, which is not supported")


def added_tokens(document: Json, ids: Mapping[str, int]) -> Iterator[Special]:
    """Read the added tokens.

    As in `tokenizers`, one that is not in the vocabulary gets the next id, whatever id it states.
    """
    next_id = len(document["model"]["vocab"])
    for value in expect(document.get("added_tokens") or [], list, "the added tokens"):
        entry = expect(value, dict, "an added token")
        text = expect(entry.get("content"), str, "an added token")
        if not text:
            continue
        names = ("lstrip", "rstrip", "normalized", "single_word")  # 2.0's `control` changes no id
        options = {name: bool(entry.get(name)) for name in names}
        yield Special(text, ids.get(text, next_id), always=not entry.get("special"), **options)
        if text not in ids:
            next_id += 1


def _decoders(given: object, model: Model) -> tuple[Decoder, ...]:
    found = list(entries(given, "decoders"))
    if isinstance(model, MergeList) and model.alphabet.unit == "bytes":
        # Tokens are bytes here already, so ByteLevel has only to join them.
        marker, kinds = model.alphabet.marker, [entry.get("type") for entry in found]
        unmarks = marker and kinds == ["Replace", "ByteLevel"]
        if "ByteLevel" not in kinds or kinds == ["ByteLevel"] or unmarks:
            return (WordEnds(marker, model.word_ends),) if marker else ()
        found = [{"type": "Fuse"} if e.get("type") == "ByteLevel" else e for e in found]
    if given is None:
        return (Join(" "),)
    read = tuple(
        step for entry in found for step in stages_of(entry, json_stages.DECODERS, "decoder")
    )
    return () if read == (Join(),) else read


def read_ends(given: object) -> Ends:
    """Find the start and end tokens that a post-processor puts round a single text."""
    start: list[int] = []
    end: list[int] = []
    for entry in entries(given, "processors"):
        kind = entry.get("type")
        if kind in ("BertProcessing", "RobertaProcessing"):
            start.insert(0, expect_id(expect_items(entry.get("cls"), 2, "cls")[1]))
            end.append(expect_id(expect_items(entry.get("sep"), 2, "sep")[1]))
        elif kind == "TemplateProcessing":
            parts = [
                _template_ids(p, entry) for p in expect(entry.get("single"), list, "a template")
            ]
            if parts.count(None) != 1:
                raise DamagedError("its template should hold the text once")
            place = parts.index(None)
            start[:0] = [id for ids in parts[:place] for id in ids or ()]
            end += [id for ids in parts[place:] for id in ids or ()]
        elif kind != "ByteLevel":
            raise DamagedError(f"its post-processor, {quoted(kind)}, is not supported")
    return Ends(tuple(start), tuple(end))


def _template_ids(value: object, template: Json) -> list[int] | None:
    """Return the ids of one part of a template, or None for the text itself."""
    part = expect(value, dict, "a part of a template")
    if "Sequence" in part or "seq" in part:
        return None
    if "SpecialToken" in part:  # version 1.0 names the token, and lists its ids elsewhere
        name = expect(expect(part["SpecialToken"], dict, "a token").get("id"), str, "a token")
        named = expect(template.get("special_tokens"), dict, "the template's tokens")
        part = expect(named.get(name), dict, f"the template's token {quoted(name)}")
    return list(map(expect_id, expect(part.get("ids"), list, "a template's ids")))


# The model, with its vocabulary

# The bytes that no valid UTF-8 holds.
_IMPOSSIBLE_BYTES = {0xC0, 0xC1, *range(0xF5, 0x100)}


class ModelEntry(NamedTuple):
    """What a model's reader is given."""

    entry: Json
    ids: dict[str, int]  # by each token's name in the file
    specials: Collection[Special]
    byte_level: bool


ModelAndTokens = tuple[Model, dict[int, bytes]]


def _kind_of(entry: Json) -> str:
    """Return the model's type. Old files leave it out, and are told by their other keys."""
    kind = entry.get("type")
    if kind is None:
        signs = {"merges": "BPE", "unk_id": "Unigram", "max_input_chars_per_word": "WordPiece"}
        kind = next((name for key, name in signs.items() if key in entry), "WordLevel")
    if not isinstance(kind, str) or kind not in _READERS:
        raise DamagedError(f"its model, {quoted(kind)}, is not supported")
    return kind


def ids_of(entry: Json) -> dict[str, int]:
    """Return the id of each token's name."""
    if _kind_of(entry) == "Unigram":
        rows = expect(entry.get("vocab"), list, "the vocabulary")
        if not all(type(row) is list and len(row) == 2 and type(row[0]) is str for row in rows):
            raise DamagedError("its vocabulary should be a list of tokens with their scores")
        ids: dict[str, int] = {name: id for id, (name, _) in enumerate(rows)}
    else:
        ids = expect(entry.get("vocab"), dict, "the vocabulary")
        check_size(sum(map(len, ids)))  # before the slow work on each token
        ids = {name: expect_id(id) for name, id in ids.items()}
    return ids


def _plain_tokens(ids: Mapping[str, int]) -> dict[int, bytes]:
    return by_id(((id, name.encode()) for name, id in ids.items()), allow_empty=True)


def _unknown_id(listing: ModelEntry) -> int:
    name = expect(listing.entry.get("unk_token"), str, "the unknown token")
    if name not in listing.ids:
        raise DamagedError(f"its unknown token, {quoted(name)}, is not in its vocabulary")
    return listing.ids[name]


def _fallback(listing: ModelEntry) -> dict[int, int]:
    names = {byte: f"<0x{byte:02X}>" for byte in range(256) if listing.entry.get("byte_fallback")}
    return {byte: listing.ids[name] for byte, name in names.items() if name in listing.ids}


def _word_level(listing: ModelEntry) -> ModelAndTokens:
    words: dict[Letter, int] = dict(listing.ids.items())
    return Words(Alphabet("words", words, _unknown_id(listing))), _plain_tokens(listing.ids)


def _wordpiece(listing: ModelEntry) -> ModelAndTokens:
    prefix = expect(listing.entry.get("continuing_subword_prefix", "##"), str, "the prefix")
    longest = expect_id(listing.entry.get("max_input_chars_per_word", 100))
    model = WordPiece(listing.ids, _unknown_id(listing), prefix, longest)
    return model, _plain_tokens(listing.ids)


def _unigram(listing: ModelEntry) -> ModelAndTokens:
    rows = listing.entry["vocab"]
    if listing.entry.get("unk_id") is None:
        raise DamagedError("its Unigram model has no unknown token, which is not supported")
    scores = {id: _score(score) for id, (_, score) in enumerate(rows)}
    model = Unigram(listing.ids, scores, expect_id(listing.entry["unk_id"]), _fallback(listing))
    return model, by_id(((id, row[0].encode()) for id, row in enumerate(rows)), allow_empty=True)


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


def score_to_write(score: float) -> float:
    """Find a number that `tokenizers` will read as exactly this score, if there is one."""
    near = (score + steps * math.ulp(score) for steps in (0, 1, -1, 2, -2))
    return next((number for number in near if _score(number) == score), score)


def _bpe(listing: ModelEntry) -> ModelAndTokens:
    entry, ids = listing.entry, listing.ids
    if entry.get("dropout"):
        raise DamagedError("it sets dropout, so that its ids are random. Set that to null")
    alphabet = _alphabet(listing)
    pairs = expect(entry.get("merges"), list, "the merges")
    merges = tuple(_merge(pair, ids, alphabet.prefix) for pair in pairs)
    if listing.byte_level:
        plain = {s.text for s in listing.specials}
        if plain & ids.keys():  # a special token can also be a byte, or be used in a merge
            in_use = {*alphabet.ids.values(), *(id for merge in merges for id in merge)}
            plain = {name for name in plain if ids.get(name) not in in_use}
        tokens = stand_ins.read_vocabulary(ids, plain)
    else:
        tokens = _plain_tokens(ids)
    whole = (
        whole_chunk_ids(tokens, listing.specials, alphabet) if entry.get("ignore_merges") else {}
    )
    return MergeList(alphabet, merges, whole), tokens


def _merge(pair: object, ids: Mapping[str, int], prefix: str) -> Merge:
    left, right = expect_items(pair.split(" ") if isinstance(pair, str) else pair, 2, "a merge")
    try:
        return ids[left], ids[right], ids[left + right[len(prefix) :]]
    except KeyError as error:
        raise DamagedError(
            f"the merge {quoted(left)} + {quoted(right)} needs an unknown token, "
            f"{quoted(error.args[0])}"
        ) from None
    except TypeError:
        raise DamagedError(f"a merge should be two tokens, not {quoted(pair)}") from None


def _alphabet(listing: ModelEntry) -> Alphabet:
    """Find the single letters of a BPE vocabulary, bare and with the prefix or the suffix."""
    entry = listing.entry
    prefix = expect(entry.get("continuing_subword_prefix") or "", str, "the prefix")
    suffix = expect(entry.get("end_of_word_suffix") or "", str, "the suffix")

    def letters(before: str, after: str) -> dict[Letter, int]:
        if listing.byte_level:
            names = {byte: before + name + after for byte, name in enumerate(GPT2_STAND_INS)}
            return {byte: listing.ids[name] for byte, name in names.items() if name in listing.ids}
        return {
            name[len(before)]: id
            for name, id in listing.ids.items()
            if len(name) == len(before) + 1 + len(after)
            and name.startswith(before)
            and name.endswith(after)
        }

    alphabet = Alphabet(
        unit="bytes" if listing.byte_level else "characters",
        ids=letters("", ""),
        marker=suffix or None,
        final_ids=letters("", suffix) if suffix else {},
        prefix=prefix,
        inner_ids=letters(prefix, "") if prefix else {},
        inner_final_ids=letters(prefix, suffix) if prefix and suffix else {},
    )
    if listing.byte_level and len(alphabet.ids) == 256 and not (prefix or suffix):
        return alphabet  # nothing can be unknown
    if entry.get("unk_token") is not None:
        fuse = bool(entry.get("fuse_unk"))
        alphabet = replace(alphabet, missing=_unknown_id(listing), fuse_unknown=fuse)
    return replace(alphabet, fallback=_checked_fallback(_fallback(listing), alphabet))


def _checked_fallback(fallback: dict[int, int], alphabet: Alphabet) -> dict[int, int]:
    if fallback and (alphabet.unit == "bytes" or alphabet.prefix or alphabet.marker):
        raise DamagedError(
            "it sets byte_fallback with ByteLevel, a prefix or a suffix, which is not supported"
        )
    # Where an unknown token meets a fallback byte, `tokenizers` puts them in the wrong order.
    has_own_token = {byte for byte in range(128) if chr(byte) in alphabet.ids}
    lacking = set(range(256)) - fallback.keys() - has_own_token - _IMPOSSIBLE_BYTES
    if fallback and lacking and alphabet.missing != DROPPED:
        raise DamagedError(
            f"it sets byte_fallback but has no token <0x{min(lacking):02X}>, which is not supported"
        )
    return fallback


_READERS: dict[str, Callable[[ModelEntry], ModelAndTokens]] = {
    "BPE": _bpe,
    "WordPiece": _wordpiece,
    "Unigram": _unigram,
    "WordLevel": _word_level,
}
