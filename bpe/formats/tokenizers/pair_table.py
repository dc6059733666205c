"""`pair-table`: {"vocabulary": {"0": 0, …, "256": [left, right]}}, over bytes and unsplit."""

from bpe.engine.pipeline.splits import as_split
from bpe.engine.tokenizer import Tokenizer
from bpe.formats.tokenizers import building, export
from bpe.formats.tokenizers.reading import DamagedError, TokenizerFile, expect_id


def matches(source: TokenizerFile) -> bool:
    """Say whether a file is JSON with a table called "vocabulary"."""
    return isinstance(source.json.get("vocabulary"), dict)


def read(source: TokenizerFile) -> Tokenizer:
    """Read a table of pairs. The merges apply in the order of their ids."""
    table = {expect_id(id): entry for id, entry in source.json["vocabulary"].items()}
    if any(table.pop(byte, None) != byte for byte in range(256)):
        raise DamagedError("its ids 0 to 255 should each stand for that byte")
    return building.from_ids(table, as_split("none"))


def write(tokenizer: Tokenizer) -> list[bytes]:
    """Write each byte as its own value, and each merge as the ids of its pair."""
    if export.only_split(tokenizer).kind != "none":
        raise export.UnfitError("it holds unsplit tokenizers only, and this one splits its text")
    table: dict[int, object] = {byte: byte for byte in range(256)}
    table |= {id: pair for *pair, id in export.numbered_merges(tokenizer)}
    return [export.json_file({"vocabulary": table})]
