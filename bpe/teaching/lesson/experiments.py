"""The measurements in the lesson's second part, made on whatever the reader has typed.

Its tokenizers all work on bytes and drop nothing, so a text's tokens add up to the text.
"""

import re
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

from bpe.analysis import search
from bpe.display.labels import label
from bpe.display.run import make_run
from bpe.display.sentences import counted, percent, times
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training.settings import Settings
from bpe.teaching.lesson import sources
from bpe.teaching.lesson.chapter import cut

_CAPITAL_INSIDE = re.compile(rb"[a-z][A-Z]")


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


@dataclass(frozen=True)
class Prompts:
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


@dataclass(frozen=True)
class Unseen:
    """The tokens that a tokenizer learned from one text, and that another text never uses."""

    tokenizer: Tokenizer
    ids: list[int]  # the longest first
    sentence: str


def unseen_tokens(tokenizer_text: str, model_text: str) -> Unseen:
    """Train on one text until no pair repeats, and find its tokens that the other text lacks."""
    tokenizer = make_run(tokenizer_text, Settings(min_count=2)).tokenizer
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
    stock = _stock(tokenizer)
    found = search.find(stock, query, order="longest")
    return stock.ids[found.rows].tolist(), found.note


_stock = lru_cache(maxsize=2)(search.take_stock)


def confirmed_in_gpt2(gpt2: Tokenizer) -> list[int]:
    """Look up some tokens that a study of the model's own weights found to be under-trained."""
    return [gpt2.token_id(token) for token in sources.UNDER_TRAINED_IN_GPT2_MEDIUM]


def _longest_first(tokenizer: Tokenizer, ids: list[int]) -> list[int]:
    return sorted(ids, key=lambda id: (-len(tokenizer.token(id)), id))


# Chat


def turns(system: str, user: str) -> list[dict[str, str]]:
    """Make the messages of a chat that has just begun. An empty system message is left out."""
    opening = [{"role": "system", "content": system}] if system.strip() else []
    return [*opening, {"role": "user", "content": user}]
