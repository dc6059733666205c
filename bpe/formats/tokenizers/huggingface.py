"""`huggingface`: tokenizer.json, alone or in a model's folder. `tokenizer_json.py` parses it.

Versions 1.0 and 2.0 are read. Version 1.0 is written, which every release of `tokenizers` reads.
One entry of the file can be several stages here. So entries are proposed for each stage, and one
is taken only if reading it back gives exactly the stages that come next.
"""

import contextlib
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from bpe.engine.models.alphabet import DROPPED
from bpe.engine.models.bpe import MergeList, Ranks
from bpe.engine.models.unigram import Unigram
from bpe.engine.models.wordpiece import WordPiece
from bpe.engine.pipeline import decoders, normalisers
from bpe.engine.pipeline.normal_forms import CharacterMap
from bpe.engine.pipeline.pretokenizer import SplitStep
from bpe.engine.pipeline.splits import BEHAVIOURS, Separator, Split, as_split
from bpe.engine.pipeline.text import text_of
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training.words import WordTokenizer
from bpe.errors import BPEError, quoted
from bpe.formats import chat_templates
from bpe.formats.notes import note
from bpe.formats.tokenizers import json_stages, stand_ins
from bpe.formats.tokenizers.export import UnfitError, json_file, merge_list, to_base64
from bpe.formats.tokenizers.model_settings import BATCH_SETTINGS, ModelSettings
from bpe.formats.tokenizers.oniguruma import to_oniguruma
from bpe.formats.tokenizers.reading import Json, TokenizerFile
from bpe.formats.tokenizers.tokenizer_json import from_document, read_ends, score_to_write

_BOOLEANS = (True, False)
_BERT_OPTIONS = ("clean_text", "handle_chinese_chars", "strip_accents", "lowercase")
_PLAIN_NORMALISERS: list[Json] = [
    *(
        {"type": kind}
        for kind in ("NFC", "NFD", "NFKC", "NFKD", "Lowercase", "StripAccents", "Nmt")
    ),
    *(
        {"type": "BertNormalizer", **dict(zip(_BERT_OPTIONS, values, strict=True))}
        for values in product(_BOOLEANS, repeat=4)
    ),
]
_PLAIN_PRE_TOKENIZERS: list[Json] = [
    *({"type": kind} for kind in ("Whitespace", "WhitespaceSplit", "BertPreTokenizer")),
    *({"type": "Punctuation", "behavior": behaviour} for behaviour in BEHAVIOURS),
]


def matches(source: TokenizerFile) -> bool:
    """Say whether a file is a tokenizer.json."""
    return isinstance(source.json.get("model"), dict)


def read(source: TokenizerFile, split: Split | None) -> Tokenizer:
    """Read a tokenizer.json: with its model's settings if their folder was asked for."""
    if source.in_folder:
        settings = ModelSettings.beside(source)
        return settings.read(settings.applied_to(source.json))
    tokenizer = from_document(source.json)
    with contextlib.suppress(BPEError):  # the file does not need its neighbours to be whole
        settings = ModelSettings.beside(source)
        if settings and settings.changes(source.json):
            note(
                f"{quoted(source.name)} was read alone, as tokenizers reads it. The settings "
                "beside it change some ids: for those, load their folder."
            )
    return tokenizer


def write(tokenizer: Tokenizer) -> list[bytes]:
    """Write a tokenizer.json, and the tokenizer_config.json with which transformers opens it."""
    if any(isinstance(decoder, decoders.SentencePieces) for decoder in tokenizer.decoders):
        raise UnfitError("its rules differ from SentencePiece's, so some texts would get other ids")
    if tokenizer.alphabet.marker_id is not None:
        raise UnfitError("its end-of-word marker must be attached to the last symbol")
    names, byte_level = stand_ins.token_names(tokenizer), tokenizer.alphabet.unit == "bytes"
    normalizers = _entries(tokenizer.normalisers, _normaliser_entries, json_stages.NORMALISERS)
    document = {
        "version": "1.0",
        "truncation": tokenizer.extras.get("truncation"),
        "padding": tokenizer.extras.get("padding"),
        "added_tokens": _added_tokens(tokenizer),
        "normalizer": _sequence(normalizers, "normalizers"),
        "pre_tokenizer": _sequence(_pre_tokenizers(tokenizer.splits, byte_level), "pretokenizers"),
        "post_processor": _post_processor(tokenizer, names),
        "decoder": _sequence(_decoders(tokenizer, byte_level), "decoders"),
        "model": _model(tokenizer, names),
    }
    _note_differences(tokenizer)
    return [json_file(document), json_file(_settings(tokenizer, document), indent=2)]


def _settings(tokenizer: Tokenizer, document: Json) -> Json:
    """Name the class that has no rules of its own, the special tokens' roles and the template."""
    types = ["token_type_ids"] if tokenizer.family == "WordPiece" else []
    settings: Json = {
        "tokenizer_class": "PreTrainedTokenizerFast",
        "model_input_names": ["input_ids", *types, "attention_mask"],
        "clean_up_tokenization_spaces": False,
        # transformers 4 sets the tokenizer.json's own option to this.
        "add_prefix_space": bool((document["pre_tokenizer"] or {}).get("add_prefix_space")),
    }
    template, batches = tokenizer.chat_template, tokenizer.extras.get("batches")
    if isinstance(batches, dict):
        settings |= {key: batches[key] for key in BATCH_SETTINGS if key in batches}
    return settings | (chat_templates.settings_of(template) if template else {}) | roles(tokenizer)


def is_our_settings(data: bytes) -> bool:
    """Say whether some settings have only keys that we write, and so may be replaced."""
    try:
        settings = dict(json.loads(data))
    except (ValueError, TypeError, RecursionError):
        return False
    own = {"tokenizer_class", "model_input_names", "clean_up_tokenization_spaces"}
    others = settings.keys() - own - {"add_prefix_space", "chat_template", *BATCH_SETTINGS}
    is_plain = settings.get("tokenizer_class") == "PreTrainedTokenizerFast"
    return (
        is_plain and own <= settings.keys() and all(str(key).endswith("_token") for key in others)
    )


def roles(tokenizer: Tokenizer) -> dict[str, str]:
    """Give the text of each special token that has a role, such as "pad_token", by that role."""
    texts: dict[tuple[int, ...], str] = {
        (special.id,): special.text for special in tokenizer.specials
    }
    padding, given = tokenizer.extras.get("padding"), tokenizer.extras.get("roles")
    start, end = ("cls", "sep") if tokenizer.family == "WordPiece" else ("bos", "eos")
    found = {
        f"{start}_token": texts.get(tokenizer.ends.start),
        f"{end}_token": texts.get(tokenizer.ends.end),
        "unk_token": texts.get((tokenizer.alphabet.missing,)),
        "pad_token": padding.get("pad_token") if isinstance(padding, dict) else None,
        **(given if isinstance(given, dict) else {}),
    }
    return {role: str(text) for role, text in found.items() if text in texts.values()}


def _note_differences(tokenizer: Tokenizer) -> None:
    texts = [special.text for special in tokenizer.specials if tokenizer.alphabet.unit == "bytes"]
    if misread := [text for text in texts if stand_ins.from_stand_ins(text) != text.encode()]:
        note(
            f"tokenizers gives the special token {quoted(misread[0])} the right id, but decodes it "
            "wrongly: it takes letters such as é for GPT-2's way of writing single bytes."
        )
    if tokenizer.alphabet.unit == "bytes" and (marker := tokenizer.alphabet.marker):
        note(f"Unlike 0.x, tokenizers 1.0 leaves {quoted(marker)} in text decoded from bytes.")
    if isinstance(tokenizer, WordTokenizer) and tokenizer.ends:
        note("Once loaded here, it adds its start and end tokens only with add_ends=True.")


def _sequence(entries: list[Json], key: str) -> Json | None:
    if len(entries) > 1:
        return {"type": "Sequence", key: entries}
    return entries[0] if entries else None


def _entries(
    steps: Sequence[Any], propose: Callable[[Any], Iterator[Json]], table: json_stages.Table[Any]
) -> list[Json]:
    """Cover some stages with entries, each time by the entry that covers the most."""
    written, rest = [], list(steps)
    while rest:
        read_back = [(list(table[entry["type"]](entry)), entry) for entry in propose(rest[0])]
        fitting = [(len(read), entry) for read, entry in read_back if read == rest[: len(read)]]
        size, entry = max(fitting, key=lambda found: found[0], default=(0, {}))
        if not size:
            size, entry = 1, _with_pattern(rest[0])
        written.append(entry)
        del rest[:size]
    return written


def _with_pattern(stage: object) -> Json:
    """Write a stage whose pattern is translated, and so does not read back letter for letter."""
    match stage:
        case decoders.ReplaceInTokens(replacement):
            return _with_pattern(replacement)
        case normalisers.ReplacePattern(pattern, new):
            regex = to_oniguruma(Split("pattern", pattern))
            return {"type": "Replace", "pattern": {"Regex": regex}, "content": new}
        case Split("whitespace"):
            return _split_entry({"Regex": json_stages.OUR_WHITESPACE}, "Removed")
        case Split("delimiter", delimiter):
            return _split_entry({"String": delimiter}, "Removed")
        case Split():
            return _split_entry({"Regex": to_oniguruma(stage)}, "Isolated")
        case Separator(r"\p{N}" | r"\p{N}+" as pattern, "Isolated"):
            # After ByteLevel, tokenizers 1.0 takes Digits but not the Split that says the same.
            return {"type": "Digits", "individual_digits": pattern == r"\p{N}"}
        case Separator(pattern, behaviour, invert):
            regex = to_oniguruma(Split("pattern", pattern))
            return _split_entry({"Regex": regex}, behaviour, invert)
    what = getattr(stage, "summary", "decodes as this tokenizer does")
    raise UnfitError(f"at that point of the pipeline, it has no stage that {what}")


def _split_entry(pattern: Json, behaviour: str, invert: bool = False) -> Json:
    return {"type": "Split", "pattern": pattern, "behavior": behaviour, "invert": invert}


def _normaliser_entries(stage: object) -> Iterator[Json]:
    yield from _PLAIN_NORMALISERS
    match stage:
        case normalisers.Strip(left, right):
            yield {"type": "Strip", "strip_left": left, "strip_right": right}
        case normalisers.Prepend(prefix):
            yield {"type": "Prepend", "prepend": prefix}
        case normalisers.Replace(old, new):
            yield {"type": "Replace", "pattern": {"String": old}, "content": new}
        case CharacterMap(table):
            yield {"type": "Precompiled", "precompiled_charsmap": to_base64(table)}


def _pre_tokenizer_entries(stage: object) -> Iterator[Json]:
    yield from _PLAIN_PRE_TOKENIZERS
    if isinstance(stage, normalisers.Replace) and len(stage.new) == 1:
        for scheme, split in product(("always", "first", "never"), _BOOLEANS):
            options = {"replacement": stage.new, "prepend_scheme": scheme, "split": split}
            yield {"type": "Metaspace", **options}


def _pre_tokenizers(splits: Sequence[SplitStep], byte_level: bool) -> list[Json]:
    steps = [step for step in splits if step != Split("none")]
    if not byte_level:
        return _entries(steps, _pre_tokenizer_entries, json_stages.PRE_TOKENIZERS)
    separators = [step for step in steps if isinstance(step, Separator)]
    after = [replace(step, on_stand_ins=False) for step in separators if step.on_stand_ins]
    before = steps[: len(steps) - len(after)]
    use_regex = before[-1:] == [as_split("gpt2")]
    before = before[:-1] if use_regex else before
    prefix = before[-1:] == [json_stages.PREFIX_SPACE]
    before = before[:-1] if prefix else before
    return [
        *_entries(before, _pre_tokenizer_entries, json_stages.PRE_TOKENIZERS),
        _byte_level(prefix, use_regex),
        *_entries(after, _pre_tokenizer_entries, json_stages.PRE_TOKENIZERS),
    ]


def _byte_level(prefix: bool, use_regex: bool) -> Json:
    options = {"add_prefix_space": prefix, "trim_offsets": True, "use_regex": use_regex}
    return {"type": "ByteLevel", **options}


def _decoder_entries(stage: object) -> Iterator[Json]:
    yield {"type": "Fuse"}
    yield {"type": "ByteFallback"}
    match stage:
        case decoders.ReplaceInTokens(normalisers.Replace(old, new)):
            yield {"type": "Replace", "pattern": {"String": old}, "content": new}
        case decoders.Trim(character, start, end):
            yield {"type": "Strip", "content": character, "start": start, "stop": end}
        case decoders.Suffixes(suffix):
            yield {"type": "BPEDecoder", "suffix": suffix}
        case decoders.Continuations(prefix, cleanup):
            yield {"type": "WordPiece", "prefix": prefix, "cleanup": cleanup}
        case decoders.SpeechFrames(blank, space, cleanup):
            tokens = {"pad_token": blank, "word_delimiter_token": space}
            yield {"type": "CTC", **tokens, "cleanup": cleanup}
        case decoders.SpaceMarks(mark, drop_first):
            scheme = "always" if drop_first else "never"
            yield {"type": "Metaspace", "replacement": mark, "prepend_scheme": scheme}


def _decoders(tokenizer: Tokenizer, byte_level: bool) -> list[Json]:
    steps = list(tokenizer.decoders)
    if steps == [decoders.Join(" ")]:  # what `tokenizers` does when there is no decoder
        return []
    if steps and isinstance(steps[0], decoders.WordEnds):
        if byte_level:  # the marker becomes a space while both are still written in stand-ins
            marker = re.escape(stand_ins.to_stand_ins(steps[0].marker.encode()))
            unmark = {"type": "Replace", "pattern": {"Regex": rf"{marker}\z"}, "content": "Ġ"}
            return [unmark, _byte_level(prefix=False, use_regex=False)]
        steps[0] = decoders.Suffixes(steps[0].marker)
    entries = _entries(steps, _decoder_entries, json_stages.DECODERS) or [{"type": "Fuse"}]
    if byte_level and {"type": "Fuse"} in entries:
        entries[entries.index({"type": "Fuse"})] = _byte_level(prefix=False, use_regex=False)
    return entries


def _added_tokens(tokenizer: Tokenizer) -> list[Json]:
    if any(special.never for special in tokenizer.specials):
        raise UnfitError("it has no control tokens, which are never found in a text")
    return [
        {
            "id": special.id,
            "content": special.text,
            "single_word": special.single_word,
            "lstrip": special.lstrip,
            "rstrip": special.rstrip,
            "normalized": special.normalized,
            "special": not special.always,
        }
        for special in tokenizer.specials
    ]


def _post_processor(tokenizer: Tokenizer, names: dict[int, str]) -> object:
    """Keep the file's own post-processor, or else write a template that adds the same tokens."""
    kept, ends = tokenizer.extras.get("post_processor"), tokenizer.ends
    is_version_1 = '"seq"' not in json_file(kept).decode()
    if kept is not None and is_version_1 and read_ends(kept) == ends:
        return kept
    start, end = ([names[id] for id in ids] for ids in (ends.start, ends.end))
    return json_stages.template(start, end, {names[id]: id for id in ends.around([])})


def _model(tokenizer: Tokenizer, names: dict[int, str]) -> Json:
    model, alphabet = tokenizer.model, tokenizer.alphabet
    ids = {name: id for id, name in names.items()}  # the specials too, or they are renumbered
    unknown = names.get(alphabet.missing)
    if isinstance(model, Unigram):
        return _unigram(model, tokenizer)
    if isinstance(model, WordPiece):
        return {
            "type": "WordPiece",
            "unk_token": unknown,
            "continuing_subword_prefix": model.prefix,
            "max_input_chars_per_word": model.longest_word,
            "vocab": _own_ids(model.ids, ids),
        }
    if not isinstance(model, MergeList | Ranks):
        if alphabet.missing == DROPPED:
            raise UnfitError("its word-level model needs an unknown token")
        words = {str(word): id for word, id in alphabet.ids.items()}
        own = _own_ids(words | {names[alphabet.missing]: alphabet.missing}, ids)
        return {"type": "WordLevel", "vocab": own, "unk_token": unknown}
    merges, whole_chunks = merge_list(tokenizer)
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


def _unigram(model: Unigram, tokenizer: Tokenizer) -> Json:
    """Write a Unigram model, whose ids are places in a list. Special tokens are numbered after."""
    size = len(model.scores)
    later = [special.id for special in tokenizer.specials if special.id not in model.scores]
    if [*sorted(model.scores), *later] != list(range(size + len(later))):
        raise UnfitError("it numbers Unigram's tokens in order, which would change the ids")
    rows = [
        [text_of(tokenizer.vocabulary[id]), score_to_write(model.scores[id])] for id in range(size)
    ]
    fallback = bool(model.fallback)
    return {"type": "Unigram", "unk_id": model.unknown_id, "vocab": rows, "byte_fallback": fallback}
