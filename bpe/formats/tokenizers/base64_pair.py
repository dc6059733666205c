"""`base64`: X.model.json (pattern, specials, merges) with X.vocab.json (each id's bytes)."""

from bpe.engine.models.bpe import MergeList
from bpe.engine.pipeline.specials import Special
from bpe.engine.pipeline.splits import Split
from bpe.engine.tokenizer import Tokenizer, merge_tokenizer
from bpe.formats.tokenizers import export
from bpe.formats.tokenizers.reading import (
    DamagedError,
    TokenizerFile,
    by_id,
    byte_alphabet,
    expect,
    expect_id,
    expect_items,
    from_base64,
    partner_names,
    with_special_tokens,
)


def partners(name: str) -> list[str]:
    """List the names that the other file may have. The first is the one that we write.

    >>> partners("a.model.json"), partners("a.json")
    (['a.vocab.json'], ['a.json.vocab.json'])
    """
    return partner_names(name, {"model.json": "vocab.json"})


def matches(source: TokenizerFile) -> bool:
    """Say whether a file is either of the two."""
    is_listing = isinstance(source.json.get("0"), str) and "Ġ" not in source.json
    return is_listing or isinstance(source.json.get("merges"), list)


def read(source: TokenizerFile, split: Split | None) -> Tokenizer:
    """Read both files, and check that each merge spells the token that it claims to make."""
    other = source.beside(partners(source.name))
    model, listing = (source, other) if "merges" in source.json else (other, source)
    named = expect(model.json.get("special_tokens"), dict, "the special tokens")
    specials = tuple(Special(expect(t, str, "a token"), expect_id(id)) for t, id in named.items())
    listed = by_id((expect_id(id), from_base64(token)) for id, token in listing.json.items())
    tokens = with_special_tokens(listed, specials)
    reserved = {special.id for special in specials}
    ordinary = {id: token for id, token in tokens.items() if id not in reserved}
    alphabet, ids = byte_alphabet(ordinary), {token: id for id, token in ordinary.items()}
    if len(alphabet.ids) < 256:
        raise DamagedError("some of the 256 bytes have no token")
    merges = []
    for entry in expect(model.json.get("merges"), list, "the merges"):
        *pair, given = expect_items(entry, 3, "a merge")
        (left, right), id = map(from_base64, pair), expect_id(given)
        if left not in ids or right not in ids or ordinary.get(id) != left + right:
            raise DamagedError(f"the merge that makes {id} uses or makes an unknown token")
        merges.append((ids[left], ids[right], id))
    split = export.split_of(expect(model.json.get("pattern"), str, "the pattern"))
    return merge_tokenizer(tokens, specials, split, MergeList(alphabet, tuple(merges)))


def write(tokenizer: Tokenizer) -> list[bytes]:
    """Write the model and the vocabulary."""
    split, merges = export.only_split(tokenizer), export.plain_merges(tokenizer)
    names = {id: export.to_base64(token) for id, token in sorted(tokenizer.vocabulary.items())}
    model = {
        "pattern": export.pattern_of(split) or r"[\s\S]+",
        "special_tokens": export.specials_of(tokenizer),
        "merges": [[names[left], names[right], id] for left, right, id in merges],
    }
    export.note_unmatched_text(split)
    return [export.json_file(model), export.json_file(names)]
