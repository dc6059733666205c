"""What the browser must know to draw some tokens. It looks things up here and decides nothing."""

import json
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from typing import Any

from bpe.display import labels
from bpe.engine.alphabet import GPT2_STAND_INS
from bpe.engine.tokenizer import Tokenizer

Json = dict[str, Any]
Origin = tuple[int, int, str]  # a token's two parents, and the name of the merge that joined them

_LONGEST = 40  # characters of a token that are sent for chips and tooltips


def as_json(value: Json) -> str:
    return json.dumps(value, separators=(",", ":"), check_circular=False)


class Legend:
    """Collects the tokens and characters of one picture."""

    def __init__(
        self, tokenizer: Tokenizer, origin: Callable[[int], Origin | None] | None = None
    ) -> None:
        self.tokenizer = tokenizer
        self.origin = origin or partial(usual_origin, tokenizer)
        self._ids: set[int] = set()
        self._characters: set[str] = set()

    def add(self, ids: Iterable[int]) -> None:
        self._ids.update(ids)

    def add_text(self, text: Iterable[str]) -> None:
        self._characters.update(text)

    def json(self) -> Json:
        origins = {id: self.origin(id) for id in self._ids if id >= 0}
        parents = {id for origin in origins.values() if origin for id in origin[:2]}
        origins |= {id: self.origin(id) for id in parents - set(origins)}
        tokens = {id: self._entry(id, origin) for id, origin in origins.items()}
        characters = self._characters.union(*(entry[0] for entry in tokens.values()))
        return {
            "tokens": tokens,
            "glyphs": {c: _glyph(c) for c in characters if c and not "\udc80" <= c <= "\udcff"},
            "marker": self.tokenizer.alphabet.marker,
            "gpt2": GPT2_STAND_INS,
        }

    def _entry(self, id: int, origin: Origin | None) -> list[Any]:
        """[text, size in bytes, look, whether the marker follows, whether clipped, *origin]"""
        tokenizer, token = self.tokenizer, self.tokenizer.tokens[id]
        look: int | str = labels.colour(token)
        if id == tokenizer.alphabet.missing:
            look = "unknown"
        elif id in tokenizer.special_ids:
            look = "special"
        ends = id in tokenizer.word_ends
        token = token.removesuffix((tokenizer.alphabet.marker or "").encode()) if ends else token
        text = labels.as_text(token[: 4 * _LONGEST + 4])
        one_letter = len(text if tokenizer.alphabet.unit == "characters" else token) <= 1
        if one_letter and not origin and isinstance(look, int):
            look = "symbol"
        return [text[:_LONGEST], len(token), look, +ends, +(len(text) > _LONGEST), *(origin or ())]


def usual_origin(tokenizer: Tokenizer, id: int) -> Origin | None:
    parents = None if id in tokenizer.special_ids else tokenizer.parents(id)
    found = parents and tokenizer.find_merge(parents)
    return (*parents, f"The merge of rank {found[0]:,}") if parents and found else None


@lru_cache(maxsize=20_000)
def _glyph(character: str) -> tuple[str | None, str | None, str, str, str]:
    """(stand-in, escape, name, direction, kind)"""
    kind = "mark" if unicodedata.category(character).startswith("M") else ""
    return (
        labels.stand_in(character),
        labels.escape(character),
        f"{labels.code_point(character)} {labels.name(character)}",
        labels.direction(character),
        "look-alike" if character in labels.LOOK_ALIKES else kind,
    )
