"""The legend of a picture: all that the browser must know to draw its tokens and characters."""

import json
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from bpe.display import labels, sentences
from bpe.engine.pipeline.text import GPT2_STAND_INS, text_of
from bpe.engine.record import Pair
from bpe.engine.tokenizer import Tokenizer

Json = dict[str, Any]
_Made = Mapping[int, tuple[int, int, int]]  # origins as bare tuples, which are quicker to make

_LONGEST = 40  # characters of a token that are sent for chips and tooltips


class Origin(NamedTuple):
    """The merge that made a token: its two parents' ids, and its number, counted from 1."""

    left: int
    right: int
    merge: int


def as_json(value: object) -> str:
    """Write data for the browser as compact JSON."""
    return json.dumps(value, separators=(",", ":"), check_circular=False)


class Legend:
    """Collects the tokens and characters of one picture, and then describes each once.

    `made` has the merges that the picture saw, by the token that each made. Of any other token, the
    tokenizer is asked. Where training went on from another tokenizer, `first_new` is the first id
    that it added: the tokens before it are drawn plain, so that the new ones stand out.
    """

    def __init__(self, tokenizer: Tokenizer, made: _Made | None = None, first_new: int = 0) -> None:
        self.tokenizer, self._made = tokenizer, made or {}
        self.first_new: int = first_new or tokenizer.extras.get("first_new", 0)
        self.ids: set[int] = set()  # of the tokens that the picture draws
        self.characters: set[str] = set()  # and its characters

    def origin(self, id: int) -> Origin | None:
        """Find the merge that made a token, or None if no merge did."""
        return Origin(*self._made[id]) if id in self._made else usual_origin(self.tokenizer, id)

    def sentence(self, sentence: str) -> list[Any]:
        """Cut a sentence into its parts, and note the tokens and the words among them."""
        parts = sentences.parts(sentence)
        for part in parts:
            if isinstance(part, dict) and "token" in part:
                self.ids.add(part["token"])
            elif isinstance(part, dict):
                self.characters.update(part.get("word", ""))
        return parts

    def colour(self, ids: Sequence[int]) -> int:
        """Give the colour that these tokens would have if they were joined into one."""
        vocabulary, prefix = self.tokenizer.vocabulary, self.tokenizer.alphabet.prefix or ""
        rest = [vocabulary[id].removeprefix(prefix.encode()) for id in ids[1:]]
        return labels.colour(vocabulary[ids[0]] + b"".join(rest))

    def json(self) -> Json:
        """Describe everything noted, and the tokens' parents, which tooltips show."""
        origins = {id: self.origin(id) for id in self.ids if id >= 0}
        parents = {id for made in origins.values() if made for id in (made.left, made.right)}
        origins |= {id: self.origin(id) for id in parents - set(origins)}
        tokens = {id: self._entry(id, origin) for id, origin in origins.items()}
        characters = self.characters.union("".join(entry["text"] for entry in tokens.values()))
        glyphs = {c: _glyph(c) for c in characters if not labels.is_byte(c)}
        tokenizer = self.tokenizer
        if (mark := tokenizer.pretokenizer.space_mark) in glyphs:
            name = f"{glyphs[mark]['name']}, which stands for a space"
            glyphs[mark] = {"name": name, "standIn": mark, "escape": mark}
        signs = sentences.signs(tokenizer, [id for id in self.ids if id >= 0])
        if self.first_new:
            signs["new"] = "Shaded tokens in a heavy frame are new; plain ones were there before."
        return {
            "tokens": tokens,
            "glyphs": glyphs,
            "marker": tokenizer.alphabet.marker,
            "prefix": tokenizer.alphabet.prefix,
            "signs": signs,
            "gpt2": GPT2_STAND_INS,
        }

    def _entry(self, id: int, origin: Origin | None) -> Json:
        """Describe a token. Its `look` is a colour's number, or the name of a kind of token."""
        tokenizer = self.tokenizer
        token = tokenizer.unmarked(id)
        text = text_of(token[: 4 * _LONGEST + 4])
        look: int | str = labels.colour(tokenizer.vocabulary[id])
        if id == tokenizer.unknown_id:
            look = "unknown"
        elif id in tokenizer.special_ids:
            look = "special"
        elif id in tokenizer.alphabet.fallback_bytes:
            look = "fallback"
        elif id < self.first_new:
            look = "base"
        elif len(text if tokenizer.alphabet.unit == "characters" else token) <= 1 and not origin:
            look = "symbol"
        entry: Json = {"text": text[:_LONGEST], "size": len(token), "look": look}
        flags = {
            "isNew": self.first_new and isinstance(look, int),
            "endsWord": id in tokenizer.model.word_ends,
            "continuesWord": tokenizer.continues_word(id),
            "clipped": len(text) > _LONGEST,
        }
        entry |= {flag: True for flag, holds in flags.items() if holds}
        if origin:
            return entry | origin._asdict()
        if look == "base":
            return entry | {"note": "A token of the tokenizer that training started from."}
        return entry | {"note": sentences.unmerged_token(tokenizer, id)}


def merge_number(tokenizer: Tokenizer, rank: int) -> int:
    """Turn a rank into a merge's number, counted from 1."""
    return rank - tokenizer.model.first_rank + 1


def merged_from(tokenizer: Tokenizer, id: int) -> Pair | tuple[()]:
    """Give the two tokens whose merge makes this one, or nothing if no merge does."""
    return () if id in tokenizer.special_ids else tokenizer.model.parents(id) or ()


def usual_origin(tokenizer: Tokenizer, id: int) -> Origin | None:
    """Find the merge that makes a token, or None if no merge does."""
    parents = merged_from(tokenizer, id)
    rank = tokenizer.model.rank(parents) if parents else None
    if not parents or rank is None:
        return None
    return Origin(*parents, merge_number(tokenizer, rank))


@lru_cache(maxsize=20_000)
def _glyph(character: str) -> Json:
    """Describe a character. Fields that do not apply to it are left out."""
    fields = {
        "name": f"{labels.code_point(character)} {labels.name(character)}",
        "standIn": labels.stand_in(character),
        "escape": labels.escape(character),
        "direction": labels.direction(character),
        "combining": unicodedata.category(character).startswith("M"),
        "lookAlike": character in labels.LOOK_ALIKES,
    }
    return {name: value for name, value in fields.items() if value}
