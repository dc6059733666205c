"""`gpt2`: merges.txt with vocab.json, also named vocab.bpe and encoder.json."""

import json
import re
from dataclasses import replace
from functools import partial

from bpe.engine.pipeline.splits import Split, as_split
from bpe.engine.tokenizer import Tokenizer
from bpe.formats.notes import note
from bpe.formats.tokenizers import export, model_classes, reading
from bpe.formats.tokenizers.building import BRACKETED, check_unmade
from bpe.formats.tokenizers.model_settings import PLAIN_CLASSES, ModelSettings
from bpe.formats.tokenizers.reading import DamagedError, TokenizerFile
from bpe.formats.tokenizers.tokenizer_json import from_document

_ENDINGS = {"merges.txt": "vocab.json", "vocab.bpe": "encoder.json"}
_HEADER = "#version: 0.2"
# Other tools skip the first line, so a split that is not GPT-2's is kept there, as a JSON string.
_OWN_SPLIT = re.compile(rf'{_HEADER} split: ("(?:[^"\\]|\\.)*")')
partners = partial(reading.partner_names, endings=_ENDINGS)


def lists_merges(source: TokenizerFile) -> bool:
    """Say whether a file has the header of a list of merges, or two tokens on each line."""
    if source.first_line.startswith("#version"):
        return True
    lines = [] if source.json else source.lines()[:100]
    return bool(lines) and all(len(line.strip(" ").split(" ")) == 2 for _, line in lines)


def matches(source: TokenizerFile) -> bool:
    """Say whether a file is either of the two."""
    if source.json:
        return "Ġ" in source.json or all(type(id) is int for id in source.json.values())
    if not lists_merges(source):
        return False
    if any(map(source.find, partners(source.name))):
        return True
    # A subword-nmt codes file looks the same, but stands alone.
    name = source.name.lower()
    if "</w>" in source.text or "codes" in name:
        return False
    return name.endswith(tuple(_ENDINGS)) or "Ġ" in source.text


def read(source: TokenizerFile) -> Tokenizer:
    """Read both files, and any settings that a published model keeps beside them."""
    other = source.partner(partners(source.name))
    listing, ids = (other, source.json) if source.json else (source, other.json)
    if not ids or listing.json:
        raise DamagedError("it and its partner are not a vocabulary and a list of merges")
    settings = ModelSettings.beside(source)
    if settings.class_name in PLAIN_CLASSES and source.find(reading.TOKENIZER_JSON):
        settings = ModelSettings()  # they belong to that file
    # GPT-2's class adds no start and end tokens, and RoBERTa's adds <s> and </s>.
    evident = model_classes.ROBERTA if "cls_token" in settings.roles else None
    if not settings or not {"<s>", "</s>"} <= ids.keys():
        evident = model_classes.GPT2
    rules, merges = settings.model_class("merges.txt", evident), listing.rows(2)
    made = {left + right for left, right in merges}
    unmade = [name for name in ids if len(name) > 1 and name not in made]
    if "▁" in ids or any(name.endswith("</w>") for name in unmade):
        raise DamagedError("it has word markers (</w> or ▁), so it is not plain byte-level BPE")
    model = {"type": "BPE", "vocab": ids, "merges": merges}
    check_unmade(set(unmade) - settings.added_tokens().keys(), ids)
    if "Ġ" not in ids:
        note(
            "The files were read as byte-level BPE, but have no token for a space, so spaces get "
            "no id. If they hold BPE over characters, load its tokenizer.json instead."
        )
    if settings:
        return settings.converted(rules, model)
    marked = [{"content": name, "special": True} for name in filter(BRACKETED.fullmatch, unmade)]
    tokenizer = from_document(rules.stages({}) | {"model": model, "added_tokens": marked})
    return replace(tokenizer, splits=(_own_split(listing) or source.split or as_split("gpt2"),))


def _own_split(listing: TokenizerFile) -> Split | None:
    """Read the split that `write` keeps in the first line."""
    found = _OWN_SPLIT.fullmatch(listing.first_line)
    try:
        return export.split_of(json.loads(found[1])) if found else None
    except ValueError:
        raise DamagedError("the split in its first line is damaged") from None


def write(tokenizer: Tokenizer) -> list[bytes]:
    """Write the list of merges, and the vocabulary."""
    split, merges = export.only_split(tokenizer), export.plain_merges(tokenizer)
    names, specials = export.token_names(tokenizer), export.specials_of(tokenizer)
    in_use = {*tokenizer.alphabet.symbol_ids, *(id for merge in merges for id in merge)}
    unmarked = {id for text, id in specials.items() if not BRACKETED.fullmatch(text)} - in_use
    header = _HEADER
    if split.kind != "gpt2":
        header += f" split: {json.dumps(export.pattern_of(split))}"
        note(
            "Other tools cut text by GPT-2's pattern when they read these files, and this "
            f"tokenizer's split is {export.name_of(split)}. For them, use the huggingface format."
        )
    if specials:
        note("These files do not tell other tools which tokens are special.")
    lines = [header, *(f"{names[left]} {names[right]}" for left, right, _ in merges)]
    vocabulary = {name: id for id, name in names.items() if id not in unmarked}
    return [export.text_file(lines), export.json_file(vocabulary)]
