"""Sentences that explain a tokenizer of any family: its rule, its marks and its kinds of token."""

from collections.abc import Collection
from typing import NamedTuple

from bpe.display.labels import label
from bpe.engine.models.model import Family
from bpe.engine.tokenizer import Tokenizer


class FamilyWords(NamedTuple):
    """What the pages say about one family of tokenizers."""

    title: str  # follows "This is"; {unit} is "bytes" or "characters"
    rule: str  # how it cuts a chunk; follows "This stage"
    keeps: str = ""  # what it has in place of merges
    token: str = ""  # what one of its tokens is; {place} is "starts" or "continues"
    method: str = ""  # names its rule, if that can differ from taking the longest token that fits


_FAMILIES: dict[Family, FamilyWords] = {
    "BPE": FamilyWords(
        "BPE over {unit}",
        "merges neighbours within each chunk, the earliest learned pair first",
        method="Merging in the learned order",
    ),
    "WordPiece": FamilyWords(
        "WordPiece",
        "takes the longest token that fits, from left to right in each word",
        "WordPiece keeps only a list of tokens, and no merges",
        "A WordPiece token that {place} a word.",
    ),
    "Unigram": FamilyWords(
        "Unigram",
        "cuts each word into the tokens whose scores add up to the most",
        "Unigram keeps a score for each token, and makes no merges",
        "A Unigram token: it is used where it is part of the best way to cut a word.",
        "Taking the highest score",
    ),
    "words": FamilyWords(
        "a word-level tokenizer",
        "looks each chunk up whole",
        "A word-level tokenizer keeps whole words, and makes no merges",
        "A whole word: it is looked up in the vocabulary.",
    ),
}


def words_for(tokenizer: Tokenizer) -> FamilyWords:
    """Give the words for a tokenizer's family."""
    return _FAMILIES[tokenizer.family]


def overview(tokenizer: Tokenizer) -> str:
    """Name a tokenizer's family and its rule."""
    words = words_for(tokenizer)
    return f"This is {words.title.format(unit=tokenizer.alphabet.unit)}: it {words.rule}."


def without_merges(tokenizer: Tokenizer, view: str) -> str:
    """Say why a view of merges, such as "no merge tree", is missing. For BPE it is empty."""
    keeps = words_for(tokenizer).keeps
    return f"{keeps}, so it has {view}." if keeps else ""


def end_tokens(tokenizer: Tokenizer) -> str:
    """Name the start and end tokens, as in "[CLS] at the start and [SEP] at the end"."""
    return " and ".join(
        f"{' '.join(label(tokenizer.token(id)) for id in ids)} at the {place}"
        for place, ids in (("start", tokenizer.ends.start), ("end", tokenizer.ends.end))
        if ids
    )


def signs(tokenizer: Tokenizer, ids: Collection[int]) -> dict[str, str]:
    """Explain the marks that these tokens bear, and no others. Each sentence is under its topic."""
    said = {}
    mark = tokenizer.pretokenizer.space_mark.encode()
    if mark and any(mark in tokenizer.vocabulary[id] for id in ids):
        said["space"] = f"{label(mark)} stands for a space, and so marks the start of a word."
    if tokenizer.alphabet.prefix and any(map(tokenizer.continues_word, ids)):
        said["prefix"] = f"{label(tokenizer.alphabet.prefix)} marks a token that continues a word."
    if fallbacks := tokenizer.alphabet.fallback_bytes.keys() & ids:
        name = label(tokenizer.vocabulary[max(fallbacks)])
        said["fallback"] = f"{name} is one byte of a character that has no token (byte fallback)."
    spells_anything = len(tokenizer.alphabet.fallback_bytes) == 256
    if tokenizer.unknown_id is not None and tokenizer.unknown_id in ids and not spells_anything:
        name = label(tokenizer.vocabulary[tokenizer.unknown_id])
        said["unknown"] = f"Text that has no token becomes the unknown token ({name}), and is lost."
    return said


def unmerged_token(tokenizer: Tokenizer, id: int) -> str:
    """Say in a sentence what a token is, for one that no merge makes."""
    if id == tokenizer.unknown_id:
        name = label(tokenizer.vocabulary[id])
        return f"The unknown token, {name}: it stands for any text that has no token of its own."
    if id in tokenizer.ends.start + tokenizer.ends.end:
        place = "start" if id in tokenizer.ends.start else "end"
        return f"A special token, which the tokenizer can add at the {place} of every text."
    if id in tokenizer.special_ids:
        return "A special token: it is added whole, and no merge makes it."
    if id in tokenizer.alphabet.fallback_bytes:
        return "A fallback byte: a character that has no token is spelled in its UTF-8 bytes."
    if sentence := words_for(tokenizer).token:
        return sentence.format(place="continues" if tokenizer.continues_word(id) else "starts")
    if id in tokenizer.alphabet.symbol_ids:
        return "A symbol of the alphabet: one of the smallest tokens, there before any merge."
    return "It is in the vocabulary, but no merge makes it."


def score(value: float) -> str:
    """Write a Unigram score, with a true minus sign.

    >>> score(-7.256)
    '−7.26'
    """
    return f"{value:.2f}".replace("-", "−")
