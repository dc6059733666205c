"""`gpt2`: merges.txt with vocab.json, also named vocab.bpe and encoder.json."""

import re
from collections.abc import Iterable
from dataclasses import replace

from bpe.engine.models.alphabet import Alphabet
from bpe.engine.models.bpe import MergeList
from bpe.engine.pipeline.specials import Ends
from bpe.engine.pipeline.splits import Split, as_split
from bpe.engine.tokenizer import Tokenizer, merge_tokenizer
from bpe.errors import quoted
from bpe.formats.tokenizers import export, stand_ins
from bpe.formats.tokenizers.huggingface.document import read_added_token
from bpe.formats.tokenizers.huggingface.stages import PREFIX_SPACE
from bpe.formats.tokenizers.reading import (
    DamagedError,
    TokenizerFile,
    expect_id,
    expect_items,
    partner_names,
    with_special_tokens,
)
from bpe.formats.tokenizers.settings import ModelSettings

_ENDINGS = {"merges.txt": "vocab.json", "vocab.bpe": "encoder.json"}
_BRACKETED = re.compile(r"<.+>|\[.+\]")  # the files do not mark specials, so go by their look
# The classes in transformers that use GPT-2's pattern: with no start and end tokens, and with.
_LIKE_GPT2 = ("", "GPT2", "CodeGen")
_LIKE_ROBERTA = ("Roberta", "Bart", "Longformer", "LED")


def partners(name: str) -> list[str]:
    """List the names that the other file may have. The first is the one that we write.

    >>> partners("gpt2-merges.txt"), partners("encoder.json"), partners("mine.bpe")
    (['gpt2-vocab.json'], ['vocab.bpe'], ['mine.bpe.vocab.json'])
    """
    return partner_names(name, _ENDINGS)


def lists_merges(source: TokenizerFile) -> bool:
    """Say whether a file has the header of a list of merges, or two tokens on each line."""
    if source.first_line.startswith("#version"):
        return True
    lines = [] if source.json else source.lines()[:100]
    return bool(lines) and all(len(line.strip(" ").split(" ")) == 2 for _, line in lines)


def merge_lines(source: TokenizerFile) -> list[list[str]]:
    """Read the pairs. Only the first line can be a comment: a merge may itself begin with `#`."""
    lines = source.lines()[1:] if source.first_line.startswith("#version") else source.lines()
    return fields_of(lines, 2)


def fields_of(lines: Iterable[tuple[int, str]], count: int) -> list[list[str]]:
    """Cut each numbered line at its spaces, into so many fields."""
    where = "it seems cut short or damaged: line"
    return [expect_items(line.strip(" ").split(" "), count, f"{where} {n}") for n, line in lines]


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


def read(source: TokenizerFile, split: Split | None) -> Tokenizer:
    """Read both files, and any settings that a published model keeps beside them."""
    other = source.beside(partners(source.name))
    listing, vocabulary = (other, source.json) if source.json else (source, other.json)
    if not vocabulary or listing.json:
        raise DamagedError(f"it and {quoted(other.name)} are not a vocabulary and a list of merges")
    ids = {name: expect_id(id) for name, id in vocabulary.items()}
    alphabet = Alphabet("bytes", stand_ins.byte_ids(ids))
    merges = stand_ins.read_merges(merge_lines(listing), ids)
    made = {*alphabet.ids.values(), *(id for _, _, id in merges)}
    unmade = [name for name, id in ids.items() if id not in made]
    _check_unmade(unmade, ids)
    if "Ġ" not in ids:
        source.notes.append(
            "The files were read as byte-level BPE, but have no token for a space, so spaces get "
            "no id. If they hold BPE over characters, load its tokenizer.json instead."
        )
    settings = ModelSettings.beside(source)
    added = settings.added_tokens(filter(_BRACKETED.fullmatch, unmade), ids)
    specials = tuple(read_added_token(entry, entry["id"]) for entry in added)
    plain = {special.text for special in specials if special.id not in made}
    tokens = with_special_tokens(stand_ins.read_vocabulary(ids, plain), specials)
    model = MergeList(alphabet, merges)
    tokenizer = merge_tokenizer(tokens, specials, split or as_split("gpt2"), model)
    if settings.kind not in _LIKE_GPT2 + _LIKE_ROBERTA:
        source.notes.append(settings.unknown_kind_warning("GPT-2's kind of BPE"))
    return _with_settings(tokenizer, settings)


def _check_unmade(names: Iterable[str], ids: dict[str, int]) -> None:
    """Refuse a token that no merge makes, if it shows that the files are not what they seem."""
    for name in names:
        if name.endswith("</w>") or name.startswith("▁"):
            raise DamagedError("it has word markers (</w> or ▁), so it is not plain byte-level BPE")
        cuts = () if _BRACKETED.fullmatch(name) else range(1, min(len(name), 200))
        if any(name[:cut] in ids and name[cut:] in ids for cut in cuts):
            raise DamagedError(f"no merge makes {quoted(name)}, so the merges seem cut short")


def _with_settings(tokenizer: Tokenizer, settings: ModelSettings) -> Tokenizer:
    """Add the prefix space, and the start and end tokens, that a model's settings ask for."""
    if settings.values.get("add_prefix_space"):
        tokenizer = replace(tokenizer, splits=(PREFIX_SPACE, *tokenizer.splits))
    ids = {special.text: (special.id,) for special in tokenizer.specials}
    if settings.kind in _LIKE_ROBERTA:
        start, end = settings.token("cls", "<s>"), settings.token("sep", "</s>")
    else:
        start = (
            settings.token("bos", "<|endoftext|>") if settings.values.get("add_bos_token") else ""
        )
        end = ""
    return replace(tokenizer, ends=Ends(ids.get(start, ()), ids.get(end, ())))


def write(tokenizer: Tokenizer) -> export.Export:
    """Write the list of merges, and the vocabulary."""
    split, merges = export.only_split(tokenizer), export.plain_merges(tokenizer)
    names, specials = stand_ins.token_names(tokenizer), export.specials_of(tokenizer)
    in_use = {*tokenizer.alphabet.symbol_ids, *(id for merge in merges for id in merge)}
    unmarked = {id for text, id in specials.items() if not _BRACKETED.fullmatch(text)} - in_use
    lines = ["#version: 0.2", *(f"{names[left]} {names[right]}" for left, right, _ in merges)]
    vocabulary = {name: id for id, name in names.items() if id not in unmarked}
    warnings = [] if split.kind == "gpt2" else [export.split_left_out(split)]
    warnings += export.specials_left_out(specials) + export.options_left_out(tokenizer)
    return export.Export([export.text_file(lines), export.json_file(vocabulary)], warnings)
