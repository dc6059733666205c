"""`base64`: X.model.json (pattern, specials, merges) with X.vocab.json (each id's bytes)."""

from functools import partial

from bpe.engine.models.bpe import MergeList
from bpe.engine.pipeline.specials import Special
from bpe.engine.tokenizer import Tokenizer, merge_tokenizer
from bpe.formats.tokenizers import building, export, reading
from bpe.formats.tokenizers.reading import DamagedError, TokenizerFile, expect_id, field

partners = partial(reading.partner_names, endings={"model.json": "vocab.json"})


def matches(source: TokenizerFile) -> bool:
    """Say whether a file is either of the two."""
    is_listing = isinstance(source.json.get("0"), str) and "Ġ" not in source.json
    return is_listing or isinstance(source.json.get("merges"), list)


def read(source: TokenizerFile) -> Tokenizer:
    """Read both files, and check that each merge spells the token that it claims to make."""
    this, other = source.json, source.partner(partners(source.name)).json
    model, listing = (this, other) if "merges" in this else (other, this)
    named = field(model, "special_tokens", dict)
    specials = tuple(Special(text, expect_id(id)) for text, id in named.items())
    listed = building.by_id((id, reading.from_base64(token)) for id, token in listing.items())
    tokens, reserved = building.with_specials(listed, specials), {s.id for s in specials}
    ids = {token: id for id, token in tokens.items() if id not in reserved}
    alphabet, merges = building.byte_alphabet(ids), []
    for entry in field(model, "merges", list):
        *pair, given = reading.expect_items(entry, 3, "a merge")
        (left, right), id = map(reading.from_base64, pair), expect_id(given)
        if left not in ids or right not in ids or id in reserved or tokens.get(id) != left + right:
            raise DamagedError(f"the merge that makes {id} uses or makes an unknown token")
        merges.append((ids[left], ids[right], id))
    split = export.split_of(field(model, "pattern", str))
    return merge_tokenizer(tokens, specials, split, MergeList(alphabet, tuple(merges)))


def write(tokenizer: Tokenizer) -> list[bytes]:
    """Write the model and the vocabulary."""
    split, merges = export.only_split(tokenizer), export.plain_merges(tokenizer)
    names = {id: export.to_base64(token) for id, token in sorted(tokenizer.vocabulary.items())}
    model = {
        "pattern": export.pattern_of(split),
        "special_tokens": export.specials_of(tokenizer),
        "merges": [[names[left], names[right], id] for left, right, id in merges],
    }
    export.note_unmatched_text(split)
    return [export.json_file(model), export.json_file(names)]
