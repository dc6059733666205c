"""Reading a whole tokenizer.json, by putting its stages together."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from bpe.engine.models.bpe import MergeList
from bpe.engine.models.model import Model
from bpe.engine.pipeline.decoders import Decoder, Join, WordEnds
from bpe.engine.pipeline.pretokenizer import SplitStep
from bpe.engine.pipeline.specials import Ends, Special
from bpe.engine.pipeline.splits import Separator, Split, as_split
from bpe.engine.tokenizer import Tokenizer
from bpe.errors import quoted
from bpe.formats.tokenizers.checks import checked
from bpe.formats.tokenizers.huggingface import models, stages
from bpe.formats.tokenizers.huggingface.stages import entries, stages_of
from bpe.formats.tokenizers.reading import (
    DamagedError,
    Json,
    TokenizerFile,
    expect,
    expect_id,
    expect_items,
    with_special_tokens,
)

# These concern batches, pairs of texts and offsets. They are not applied, but are kept for export.
KEPT_KEYS = ("truncation", "padding", "post_processor")


def matches(source: TokenizerFile) -> bool:
    """Say whether a file is a tokenizer.json."""
    return isinstance(source.json.get("model"), dict)


def read(source: TokenizerFile, split: Split | None) -> Tokenizer:
    """Read a tokenizer.json."""
    return from_document(source.json)


def from_document(document: Json) -> Tokenizer:
    """Build the tokenizer that a parsed tokenizer.json describes."""
    version, entry = document.get("version", "1.0"), document["model"]
    if version not in ("1.0", "2.0"):
        raise DamagedError(f"its format version, {quoted(version)}, is newer than 2.0 or unknown")
    normalisers = [
        normaliser
        for found in entries(document.get("normalizer"), "normalizers")
        for normaliser in stages_of(found, stages.NORMALISERS, "normaliser")
    ]
    splits, has_byte_level = _splits(document)
    kind, byte_level = models.kind_of(entry), has_byte_level or bool(entry.get("byte_level"))
    if byte_level and kind != "BPE":
        raise DamagedError(f"it has ByteLevel with a {kind} model, which is not supported")
    ids = models.ids_of(entry)
    specials = tuple(_added_tokens(document.get("added_tokens") or [], ids, len(entry["vocab"])))
    model, tokens = models.READERS[kind](models.ModelEntry(entry, ids, specials, byte_level))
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


def _splits(document: Json) -> tuple[list[SplitStep], bool]:
    """Read the pre-tokenizers, and say whether ByteLevel is among them."""
    splits: list[SplitStep] = []
    for entry in entries(document.get("piece_normalizer"), "piece_normalizers"):
        splits += stages_of(entry, stages.PIECE_NORMALISERS, "piece normaliser")
    byte_level = False
    for entry in entries(document.get("pre_tokenizer"), "pretokenizers"):
        steps = stages_of(entry, stages.PRE_TOKENIZERS, "pre-tokenizer")
        splits += [_on_stand_ins(step, entry) for step in steps] if byte_level else steps
        if byte_level and entry["type"] == "ByteLevel":
            raise DamagedError("it has ByteLevel twice, which is not supported")
        byte_level = byte_level or entry["type"] == "ByteLevel"
    return stages.in_shortest_form(splits), byte_level


def _on_stand_ins(step: SplitStep, entry: Json) -> Separator:
    """Adapt a split that comes after ByteLevel, and so sees stand-ins in place of text."""
    if isinstance(step, Separator):
        return replace(step, on_stand_ins=True)
    if isinstance(step, Split) and not step.drops_any:
        return Separator(step.pattern, on_stand_ins=True)
    raise DamagedError(f"it has {entry['type']} after ByteLevel, which is not supported")


def _added_tokens(listed: object, ids: Mapping[str, int], next_id: int) -> Iterator[Special]:
    """Read the added tokens.

    As in `tokenizers`, one that is not in the vocabulary gets the next id, whatever id it states.
    """
    for value in expect(listed, list, "the added tokens"):
        entry = expect(value, dict, "an added token")
        text = expect(entry.get("content"), str, "an added token")
        if not text:
            continue
        yield read_added_token(entry, ids.get(text, next_id))
        if text not in ids:
            next_id += 1


def read_added_token(entry: Json, id: int) -> Special:
    """Read one added token. Version 2.0's `control` is ignored, as it changes no id."""
    names = ("lstrip", "rstrip", "normalized", "single_word")
    options = {name: bool(entry.get(name)) for name in names}
    return Special(entry["content"], id, always=not entry.get("special"), **options)


def _decoders(given: object, model: Model) -> tuple[Decoder, ...]:
    found = list(entries(given, "decoders"))
    if isinstance(model, MergeList) and model.alphabet.unit == "bytes":
        # Tokens are bytes here already, so ByteLevel has only to join them.
        marker, kinds = model.alphabet.marker, [entry.get("type") for entry in found]
        if "ByteLevel" not in kinds or kinds == ["ByteLevel"]:
            return (WordEnds(marker, model.word_ends),) if marker else ()
        found = [{"type": "Fuse"} if e.get("type") == "ByteLevel" else e for e in found]
    if given is None:
        return (Join(" "),)
    read = tuple(step for entry in found for step in stages_of(entry, stages.DECODERS, "decoder"))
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
