"""The tokenizers that the lesson's second part examines, and its measurements on them.

They are real ones or miniatures. All work on bytes and drop nothing, so tokens add up to the text.

A miniature is trained here in a moment, with the real tokenizer's split and on the same kinds of
text. It takes the place of a vocabulary that has not been downloaded. Real tokenizers owe their
habits to what they read: words in every position, numbers, program code and the debris of web
sites. The miniatures' texts have a little of each, so that the same habits appear.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping
from functools import cache, lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from bpe.display.labels import label
from bpe.display.run import make_run
from bpe.display.sentences import counted, percent, times
from bpe.engine.pipeline.splits import Split, as_split, pattern_split
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training.settings import Settings
from bpe.teaching.lesson.chapter import cut
from bpe.teaching.texts.examples import CODE, PROSE

if TYPE_CHECKING:
    from bpe.analysis.search import Inventory

# The real vocabularies, by their names in the catalogue. Either newer one will do, because they
# treat digits and indentation alike.
OLDER = {"gpt2": "GPT-2"}
NEWER = {"cl100k_base": "GPT-4", "o200k_base": "GPT-4o"}
_ONE_DIGIT = r"\p{N}| ?\p{L}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s"
_CAPITAL_INSIDE = re.compile(rb"[a-z][A-Z]")

GARDEN = """\
Behind the tower the keeper grew one row of strawberry plants. She laid straw under every \
strawberry, because a berry that lies on wet ground will rot, and she kept the straw dry in the \
shed. No blackberry or gooseberry would grow in that wind.

Water was short. Water for the garden came from the roof, and water for the kitchen came on the \
boat. Winter filled the tank, and summer emptied it. Winter was also when she wrote her letters.

How many plants are there? How many are in flower? The captain asked this in every letter. \
Letters were slow, so each answer was out of date. Letters from the island were short: you are \
welcome to come and count them, she wrote, and you are welcome to the first strawberry."""

TIDE_LOG = """\
Posted by TideTableBot: high water at six.
Posted by TideTableBot: low water at noon.
Posted by TideTableBot: high water at seven."""

_SHOPPING = "straw\nstring\nseed\nwater\nflour\nlamp oil"
_ROLES = "system\nuser\nassistant"
_SUMS = "\n".join(f"{n} + {n * n} = {n + n * n}" for n in range(1, 300))
_YEARS = " ".join(f"in {year}\n{year}" for year in range(2015, 2030))
_THREE_DIGITS = " ".join(f"{n} {n:03}" for n in range(1000))
_FLAT_CODE = re.sub(" +", " ", CODE)

# Training stops when no pair repeats, so what is listed twice is learned in full.
_COMMON = [_SUMS, *[PROSE, GARDEN, _SHOPPING, _ROLES, TIDE_LOG, _YEARS] * 2]
LIKE_GPT2 = "\n\n".join([*_COMMON, *[_FLAT_CODE] * 2])  # it has no runs of spaces
LIKE_GPT4 = "\n\n".join([*_COMMON, *[CODE, _THREE_DIGITS] * 2])


class Specimen(NamedTuple):
    """A tokenizer, with the title that the lesson calls it by."""

    title: str
    tokenizer: Tokenizer
    name: str = ""  # in the catalogue; a miniature has none


class Specimens(NamedTuple):
    """An older tokenizer and a newer one."""

    older: Specimen
    newer: Specimen

    @property
    def best(self) -> Specimen:
        """The one to show where one is enough: the newer, unless only the older is real."""
        return self.older if self.older.name and not self.newer.name else self.newer

    @property
    def oldest_real(self) -> Specimen:
        """The one in which to look for glitch tokens: the older, unless only the newer is real."""
        return self.newer if self.newer.name and not self.older.name else self.older


def choose(real: Mapping[str, Tokenizer]) -> Specimens:
    """Take the specimens from these real vocabularies, and miniatures where they fall short."""

    def first(titles: Mapping[str, str]) -> Specimen | None:
        return next((Specimen(titles[n], real[n], n) for n in titles if n in real), None)

    return Specimens(first(OLDER) or _mini_gpt2(), first(NEWER) or _mini_gpt4())


@cache
def one_digit() -> Specimen:
    """Train a tokenizer whose split makes each digit a chunk of its own."""
    return Specimen("One digit", _trained(LIKE_GPT2, pattern_split(_ONE_DIGIT)))


@cache
def _mini_gpt2() -> Specimen:
    return Specimen("Mini GPT-2", _trained(LIKE_GPT2, as_split("gpt2")))


@cache
def _mini_gpt4() -> Specimen:
    return Specimen("Mini GPT-4", _trained(LIKE_GPT4, as_split("cl100k")))


def _trained(text: str, split: Split) -> Tokenizer:
    return make_run(text, Settings(min_count=2, split=split)).tokenizer


def _tokens(tokenizer: Tokenizer, text: str) -> list[bytes]:
    return [tokenizer.token(id) for id in tokenizer.encode(text)]


# Letters


def spelled_out(text: str) -> str:
    """Put a space before each character, so that each becomes a chunk of its own.

    >>> spelled_out("a bee")
    ' a b e e'
    """
    return "".join(f" {character}" for character in text if not character.isspace())


def where_letter_is(tokenizer: Tokenizer, text: str, letter: str) -> str:
    """Say which of a text's tokens hold a letter, in either case, and how often."""
    tokens = _tokens(tokenizer, text)
    ends = list(accumulate(map(len, tokens)))
    places = re.finditer(re.escape(letter), text, re.IGNORECASE)
    holders = [tokens[bisect_right(ends, len(text[: at.start()].encode()))] for at in places]
    if not holders:
        return f"This text has no {label(letter)}."
    shares = ", ".join(f"{count} in {label(token)}" for token, count in Counter(holders).items())
    return f"{label(letter)} occurs {times(len(holders))}: {shares}."


# Spaces and capitals


class Prompts(NamedTuple):
    """A prompt without and with a space at its end, and the text that it should lead to."""

    bare: str
    spaced: str
    finished: str


def prompts(start: str, word: str) -> Prompts:
    """Make the prompts that stop just before a word.

    >>> prompts("Tea is ", "hot")
    Prompts(bare='Tea is', spaced='Tea is ', finished='Tea is hot')
    """
    bare = start.rstrip(" ")
    return Prompts(bare, f"{bare} ", f"{bare} {word.strip()}")


def leads_to(tokenizer: Tokenizer, prompt: str, finished: str) -> bool:
    """Tell whether a model could reach a text's usual tokens by adding to a prompt's."""
    start = tokenizer.encode(prompt)
    return tokenizer.encode(finished)[: len(start)] == start


def trailing_space(tokenizer: Tokenizer, asked: Prompts) -> str:
    """Say whether the space at the end of a prompt keeps a model from the usual tokens."""
    if leads_to(tokenizer, asked.spaced, asked.finished):
        return "Here the space does no harm: it is a token of its own in the finished text too."
    last = tokenizer.encode(asked.spaced)[-1]
    return (
        f"With the space, the prompt ends in {label(tokenizer.token(last))}, id {last}. The "
        "finished text has another token there, so the model can no longer write it as usual."
    )


def word_forms(tokenizer: Tokenizer, word: str) -> list[tuple[str, str, str]]:
    """Tabulate a word's tokens with and without a space before it, and with capitals."""
    word = word.strip()
    forms = [f" {word.lower()}", word.lower(), f" {word.capitalize()}", word.capitalize()]
    return [
        (label(form), cut(tokenizer, form), " ".join(map(str, tokenizer.encode(form))))
        for form in dict.fromkeys([*forms, f" {word.upper()}"])
    ]


# Indentation


def blank_tokens(tokenizer: Tokenizer, text: str) -> int:
    """Count a text's tokens that hold nothing but spaces or tabs."""
    return sum(not token.strip(b" \t") for token in _tokens(tokenizer, text))


def cost_of_code(tokenizer: Tokenizer, code: str) -> str:
    """Say how many tokens some code takes, and what share of them is blank."""
    total, blank = len(tokenizer.encode(code)), blank_tokens(tokenizer, code)
    return f"{counted(total, 'token')}, {blank:,} blank ({percent(blank / total)})"


# Glitch tokens


class Unseen(NamedTuple):
    """The tokens that a tokenizer learned from one text, and that another text never uses."""

    tokenizer: Tokenizer
    ids: list[int]  # the longest first
    sentence: str


def unseen_tokens(tokenizer_text: str, model_text: str) -> Unseen:
    """Train on one text until no pair repeats, and find its tokens that the other text lacks."""
    tokenizer = _trained(tokenizer_text, as_split("gpt2"))
    learned = set(tokenizer.vocabulary) - tokenizer.alphabet.symbol_ids
    uses, seen = Counter(tokenizer.encode(tokenizer_text)), set(tokenizer.encode(model_text))
    ids = _longest_first(tokenizer, [id for id in learned - seen if uses[id]])
    if not learned:
        sentence = "No pair repeats in the tokenizer's text, so it learns nothing. Repeat a word."
    elif ids:
        sentence = (
            f"{label(tokenizer.token(ids[0]))} has id {ids[0]}. It occurs {times(uses[ids[0]])} in "
            "the tokenizer's text and never in the model's, so the model cannot learn its meaning."
        )
    else:
        sentence = "The model's text has every learned token that the tokenizer's text uses."
    if stones := len(learned - seen - uses.keys()):
        sentence += (
            f" Neither text uses {counted(stones, 'other token')}, made only on the way to longer "
            "ones."
        )
    return Unseen(tokenizer, ids, sentence)


def suspects(tokenizer: Tokenizer, query: str) -> tuple[list[int], str]:
    """Search for tokens as the Vocabulary page does, and say how the query was read.

    With no query, find those with a capital inside, as user names and names in programs have.
    """
    if not query:
        odd = [id for token, id in tokenizer.ordinary_ids.items() if _CAPITAL_INSIDE.search(token)]
        return _longest_first(tokenizer, odd), ""
    from bpe.analysis import search  # only now: it needs NumPy, which is slow to load on the site

    stock = _stock(tokenizer)
    found = search.find(stock, query, order="longest")
    return stock.ids[found.rows].tolist(), found.note


@lru_cache(maxsize=2)
def _stock(tokenizer: Tokenizer) -> "Inventory":
    from bpe.analysis import search

    return search.take_stock(tokenizer)


def _longest_first(tokenizer: Tokenizer, ids: list[int]) -> list[int]:
    return sorted(ids, key=lambda id: (-len(tokenizer.token(id)), id))
