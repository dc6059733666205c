"""Writing sentences: numbers in words, what is said of a tokenizer, and the player's tags.

>>> parts(f"Next: {joined([7, 8])}, in {word('a<b')}.")
['Next: ', {'token': 7}, ' + ', {'token': 8}, ', in ', {'word': 'a<b'}, '.']

Besides `token` and `word` there are <strong>bold words</strong>, and <advice>a sentence that is
left out where the player has no settings beside it.</advice>
"""

import html
import re
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from bpe.display.labels import label
from bpe.engine.models.model import Family
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training.trace import StopReason

STOPPED_AT = {  # what a run stops at
    StopReason.REACHED: "the limit on merges",
    StopReason.NO_PAIRS: "its last pair",
    StopReason.MIN_COUNT: "the minimum count",
    StopReason.VOCABULARY_FULL: "the limit on a vocabulary's size",
}
_LONGEST_WORD = 18
_PART = re.compile(r"([^<]+)|<(\w+)>([^<]*)</\2>")


def counted(number: int, noun: str) -> str:
    """Write a number with its noun, in the singular or the plural.

    >>> counted(1, "merge"), counted(1200, "merge")
    ('1 merge', '1,200 merges')
    """
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def times(count: int) -> str:
    """Say in words how often something happens.

    >>> times(0), times(1), times(2), times(1200)
    ('0 times', 'once', 'twice', '1,200 times')
    """
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


def percent(share: float) -> str:
    """Write a share as a percentage, without rounding it to nothing or to everything.

    >>> percent(0), percent(0.0001), percent(0.034), percent(0.5), percent(0.999), percent(1)
    ('0%', 'under 0.1%', '3.4%', '50%', 'over 99%', '100%')
    """
    if 0 < share < 0.001:
        return "under 0.1%"
    if 0.99 < share < 1:
        return "over 99%"
    return f"{share:.1%}" if 0 < share < 0.0995 else f"{share:.0%}"


def token(id: int) -> str:
    """Write the tag that draws a token."""
    return f"<token>{id}</token>"


def word(text: str) -> str:
    """Quote the user's text, shortened if it is long. Its hidden characters will be shown."""
    shown = text if len(text) <= _LONGEST_WORD else text[: _LONGEST_WORD - 1] + "…"
    return f"<word>{html.escape(shown)}</word>"


def joined(ids: Iterable[int]) -> str:
    """Write tokens as "a + b + c"."""
    return " + ".join(map(token, ids))


def parts(sentence: str) -> list[Any]:
    """Cut a sentence into plain texts and a {tag: content} for each tag, as the player takes it."""
    return [
        text or {tag: int(content) if tag == "token" else html.unescape(content)}
        for text, tag, content in _PART.findall(sentence)
    ]


# What is said of a tokenizer: its rule, its marks and its kinds of token


class FamilyWords(NamedTuple):
    """What the pages say about one family of tokenizers."""

    title: str  # follows "This is"; {unit} is "bytes" or "characters"
    rule: str  # how it cuts a chunk; follows "This stage"
    no_tree: str = ""  # says why it has no merge trees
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
        "WordPiece keeps only a list of tokens, and no merges, so it has no merge tree.",
        "A WordPiece token that {place} a word.",
    ),
    "Unigram": FamilyWords(
        "Unigram",
        "cuts each word into the tokens whose scores add up to the most",
        "Unigram keeps a score for each token, and makes no merges, so it has no merge tree.",
        "A Unigram token: it is used where it is part of the best way to cut a word.",
        "Taking the highest score",
    ),
    "words": FamilyWords(
        "a word-level tokenizer",
        "looks each chunk up whole",
        "A word-level tokenizer keeps whole words and makes no merges, so it has no merge tree.",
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
