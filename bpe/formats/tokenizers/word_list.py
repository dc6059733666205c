"""`words`: vocab.txt, one word a line. A line's number, from 0, is its id."""

import re
from collections import Counter
from collections.abc import Sequence

from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training.words import WordSettings, WordTokenizer, word_tokenizer
from bpe.errors import quoted
from bpe.formats import files
from bpe.formats.notes import note
from bpe.formats.tokenizers import building, export
from bpe.formats.tokenizers.reading import DamagedError, TokenizerFile

_SIGNS = {"<unk>", "<eos>", "[UNK]", "[PAD]"}
# A line of ids, or of several fields: 104,101,256 or (t,h) or t+h=th.
_ROW = re.compile(r"[\d\W]*\d[\d\W]*|.+([,;|+=:]|->|→).+")


def matches(source: TokenizerFile) -> bool:
    """Say whether a file has a word list's special tokens, or is a .txt of single words."""
    words = _first_words(source)
    are_single = all(len(word.split()) == 1 and "\0" not in word for word in words)
    is_listed = source.name.lower().endswith(".txt") and are_single
    return bool(_SIGNS.intersection(words)) or (is_listed and len(words) > 1)


def _first_words(source: TokenizerFile) -> list[str]:
    return [line.strip() for _, line in source.lines()[:200]]


def read(source: TokenizerFile) -> Tokenizer:
    """Read a word list. Almost any text could pass for one, so what seems odd is reported."""
    _check_for_rows(source)
    words = [line.strip(" \t") for line in files.lines(source.text.rstrip("\r\n \t"))]
    if "" in words:
        raise DamagedError(f"line {words.index('') + 1} is empty, which would shift every later id")
    word, times = Counter(words).most_common(1)[0]
    if times > 1:
        raise DamagedError(f"it has a duplicate word, {quoted(word)}")
    building.check_size(len("".join(words).encode()))
    tokenizer = _tokenizer(words)
    read_as = f"{quoted(source.name)} was read as a list of whole words"
    if tokenizer.unknown_id is None:
        note(f"{read_as}. It has no <unk>, so any other word gets no id.")
    if spaced := next((word for word in words if len(word.split()) > 1), None):
        note(f"{read_as}, split at whitespace, so no text gives {quoted(spaced)}.")
    elif marked := next((w for w in words if re.match(r"(##|▁|Ġ)\w|\w+(</w>|@@)$", w)), None):
        note(f"{read_as}, though {quoted(marked)} looks like a part of a word.")
    return tokenizer


def _check_for_rows(source: TokenizerFile) -> None:
    """Refuse a table of merges or of counts that happens to have no spaces in it."""
    lines = _first_words(source)
    rows = [line for line in lines if _ROW.fullmatch(line)]
    if _SIGNS.isdisjoint(lines) and (2 * len(rows) > len(lines) or "merge" in source.name.lower()):
        raise DamagedError(
            f"it seems to list merges or numbers, such as {quoted((rows or lines)[0])}, in a form "
            "that no tokenizer format has. To check a list of merges, use Practice or bpe-lab check"
        )


def _tokenizer(words: Sequence[str]) -> WordTokenizer:
    unknown = "[UNK]" if "[UNK]" in words and "<unk>" not in words else "<unk>"
    return word_tokenizer(words, WordSettings(unknown=unknown))


def write(tokenizer: Tokenizer) -> list[bytes]:
    """Write a word-level tokenizer's words, in the order of their ids."""
    if not isinstance(tokenizer, WordTokenizer):
        raise export.UnfitError("it holds word-level tokenizers, and no merges")
    words = [token.decode(errors="replace") for _, token in sorted(tokenizer.vocabulary.items())]
    if any("\n" in word or word != word.strip(" \t\r\ufeff") for word in words):
        raise export.UnfitError("its words cannot hold line ends, or begin or end with a space")
    if len(set(words)) < len(words):
        raise export.UnfitError("it lists each word once, and a special token repeats a word")
    if _tokenizer(words) != tokenizer:
        note(
            "The file holds no settings. It will load split at whitespace, with no lower-casing, "
            "and with only <eos> and <unk> or [UNK] as special tokens."
        )
    return [export.text_file(words)]
