"""Reading and writing a whole `bpe-lab` file."""

from dataclasses import replace
from typing import Any

from bpe.chat.template import ChatTemplate
from bpe.engine.models.bpe import MergeList
from bpe.engine.pipeline.decoders import Decoder, WordEnds
from bpe.engine.pipeline.normalisers import Normaliser
from bpe.engine.pipeline.specials import Ends, Special
from bpe.engine.pipeline.splits import Split, Splitter
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training.words import WordTokenizer
from bpe.formats.tokenizers.checks import checked
from bpe.formats.tokenizers.export import Export, json_file, second_names, to_base64
from bpe.formats.tokenizers.native import models, stages, version_1
from bpe.formats.tokenizers.reading import (
    DamagedError,
    Json,
    TokenizerFile,
    by_id,
    expect,
    expect_id,
    from_base64,
    spell_merges,
    with_special_tokens,
)

VERSION = 2


def matches(source: TokenizerFile) -> bool:
    """Say whether a file is in our own format."""
    return source.json.get("format") == "bpe-lab"


def write(tokenizer: Tokenizer) -> Export:
    """Write any tokenizer, with one field on each line."""
    model = models.to_json(tokenizer.model, tokenizer.vocabulary)
    listed = _tokens_to_list(tokenizer, has_alphabet="alphabet" in model)
    document = {
        "format": "bpe-lab",
        "version": VERSION,
        "specials": list(map(stages.to_json, tokenizer.specials)),
        "normalisers": list(map(stages.to_json, tokenizer.normalisers)),
        "splits": list(map(stages.to_json, tokenizer.splits)),
        **model,
        "other_tokens": {id: to_base64(tokenizer.vocabulary[id]) for id in listed},
        "ends": stages.to_json(tokenizer.ends) | {"by_default": type(tokenizer) is WordTokenizer},
        "decoders": list(map(stages.to_json, tokenizer.decoders)),
        "extras": tokenizer.extras,
    }
    if template := tokenizer.chat_template:
        document["chat"] = {"template": template.source, "tokens": dict(template.named_tokens)}
    lines = (f' "{key}": {json_file(value).decode()[:-1]}' for key, value in document.items())
    return Export([("{\n" + ",\n".join(lines) + "\n}\n").encode()])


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


def read(source: TokenizerFile, split: Split | None) -> Tokenizer:
    """Read a file of any version so far."""
    version = expect(source.json.get("version"), int, "its version")
    if version == 1:
        tokenizer = _read(version_1.upgraded(source.json))
        model = tokenizer.model
        if isinstance(model, MergeList) and model.alphabet.marker:  # its decoder was implied
            return replace(tokenizer, decoders=(WordEnds(model.alphabet.marker, model.word_ends),))
        return tokenizer
    if version != VERSION:
        newer = "from a newer BPE Lab: upgrade to open it" if version > VERSION else "unknown"
        raise DamagedError(f"its format version, {version}, is {newer}")
    return _read(source.json)


def _read(document: Json) -> Tokenizer:
    def listed(key: str) -> list[Any]:
        return expect(document.get(key), list, f"the {key}")

    def read_stages(key: str, allowed: Any) -> tuple[Any, ...]:
        return tuple(stages.read_stage(entry, allowed, key[:-1]) for entry in listed(key))

    entries = (expect(entry, dict, "a special token") for entry in listed("specials"))
    specials = tuple(stages.read_fields(Special, entry) for entry in entries)
    alphabet, merges = models.read_alphabet(document), models.read_merges(document)
    others = expect(document.get("other_tokens"), dict, "the other tokens")
    known = [(expect_id(id), from_base64(token)) for id, token in others.items()]
    tokens = by_id([*(alphabet.tokens().items() if alphabet else ()), *known], allow_empty=True)
    tokens = spell_merges(tokens, merges, alphabet.prefix if alphabet else "")
    aliases = {special for special in second_names(specials) if str(special.id) in others}
    vocabulary = with_special_tokens(tokens, (s for s in specials if s not in aliases))
    ends = expect(document.get("ends"), dict, "the ends")
    kind = WordTokenizer if ends.get("by_default") else Tokenizer
    return checked(
        kind(
            vocabulary=vocabulary,
            specials=specials,
            normalisers=read_stages("normalisers", Normaliser),
            splits=read_stages("splits", Splitter | Normaliser),
            model=models.read_model(document, alphabet, merges, vocabulary, specials),
            ends=stages.read_fields(Ends, ends),
            decoders=read_stages("decoders", Decoder),
            extras=expect(document.get("extras"), dict, "the extras"),
            chat_template=_read_chat(document["chat"]) if "chat" in document else None,
        )
    )


def _read_chat(value: object) -> ChatTemplate:
    chat = expect(value, dict, "the chat template")
    tokens = expect(chat.get("tokens"), dict, "the chat template's tokens")
    return ChatTemplate(
        expect(chat.get("template"), str, "the chat template"),
        tuple((name, expect(token, str, "a template's token")) for name, token in tokens.items()),
    )
