"""Megabytes of seeded text in several scripts, since speed on English says little about the rest.

Words are invented letter by letter in the manner of the Universal Declaration of Human Rights in
each language, and are then drawn by Zipf's law, so that they repeat about as often as real ones.
"""

import csv
import os
import random
import string
import sysconfig
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from pathlib import Path

import regex

DATA = Path(os.environ.get("BPE_LAB_TEST_DATA") or "no test data")
_LEXICON = 100_000  # words invented, of which some come out the same


def source(size: int) -> str:
    """Read the first bytes of the standard library's source, its files in order of name."""
    root, data = Path(sysconfig.get_path("stdlib")), bytearray()
    tops = (top for top in sorted(root.iterdir()) if not top.name.endswith("-packages"))
    for path in (path for top in tops for path in [top, *sorted(top.rglob("*.py"))]):
        if path.suffix == ".py":
            data += path.read_bytes()
        if len(data) >= size:
            return data[:size].decode(errors="ignore")
    raise SystemExit(f"This Python has less than {size:,} bytes of source.")


def invented_words(size: int) -> list[str]:
    """Invent distinct words, each with its space, that add up to `size` bytes."""
    chance = random.Random(0)
    syllables = [a + b for a in string.ascii_lowercase for b in ("", *"aeiouy")]
    words: dict[str, None] = {}
    while size > 0:
        word = " " + "".join(chance.choices(syllables, k=chance.randint(1, 6)))
        size -= len(word) * (word not in words)
        words[word] = None
    return list(words)


def few_repeats(size: int) -> str:
    """Write a text in which no word comes twice."""
    return "".join(invented_words(size))


def prose(language: str, space: str, stops: list[str], size: int) -> str:
    """Write `size` bytes of phrases in a language, each followed by one of the `stops`."""
    chance = random.Random(0)
    real = _real_words(language, bool(space))
    words = list(dict.fromkeys([*real, *_words_like(real, chance)]))
    odds = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    phrases = []
    while size > 0:
        phrase = chance.choices(words, cum_weights=odds, k=chance.randint(2, 9))
        phrases.append(space.join(phrase) + chance.choice(stops))
        size -= len(phrases[-1].encode())
    return "".join(phrases)


def russian_words() -> str:
    """Write 1.3 MB of invented Russian words, each drawn anew, so that few of them repeat."""
    return " ".join(_words_like(_real_words("Russian", True), random.Random(0)))


def _real_words(language: str, has_spaces: bool) -> list[str]:
    with (DATA / "corpora/udhr.csv").open(encoding="utf-8", newline="") as file:
        sample = " ".join(row[language] for row in csv.DictReader(file))
    return regex.findall(r"[\p{L}\p{M}]+" if has_spaces else r"\p{L}{1,3}", sample)


def _words_like(real: list[str], chance: random.Random) -> list[str]:
    """Invent words in which each letter follows the one before it as in the real words."""
    following = defaultdict(list)
    for word in real:
        for letter, after in zip(["", *word], [*word, ""], strict=True):
            following[letter].append(after)
    words = []
    for _ in range(_LEXICON):
        word = ""
        while len(word) < 12 and (letter := chance.choice(following[word[-1:]])):
            word += letter
        words.append(word)
    return words


TEXTS: dict[str, Callable[[int], str]] = {
    "English with curly quotes": partial(prose, "English", " ", [", ", ".\n", " “", "” ", "’s "]),
    "Russian": partial(prose, "Russian", " ", [", ", ". ", " — ", ".\n"]),
    "Hindi": partial(prose, "Hindi", " ", [", ", "। ", "।\n"]),
    "Chinese": partial(prose, "Chinese", "", ["，", "，", "、", "。", "。\n"]),
    "Few repeats": few_repeats,
}
