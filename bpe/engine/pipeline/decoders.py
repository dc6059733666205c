"""Decoders: the stages that turn tokens back into text.

Each takes the tokens as a list of bytes and returns another, and the last list is joined. A
byte-level tokenizer needs none: its tokens are the text's own bytes.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple

from bpe.engine.pipeline.normalisers import Replace, ReplacePattern
from bpe.engine.pipeline.patterns import Budget
from bpe.engine.pipeline.text import bytes_of, text_of

SPACE_MARK = "▁"  # U+2581, SentencePiece's way to write a space
_BYTE_TOKEN = re.compile(rb"<0x([0-9A-Fa-f]{2})>")
_REPLACEMENT = "\ufffd"
_ENGLISH_SPACING = [
    (b" .", b"."), (b" ?", b"?"), (b" !", b"!"), (b" ,", b","), (b" ' ", b"'"), (b" n't", b"n't"),
    (b" 'm", b"'m"), (b" do not", b" don't"), (b" 's", b"'s"), (b" 've", b"'ve"), (b" 're", b"'re"),
]  # fmt: skip


class Request(NamedTuple):
    """What was asked to be decoded."""

    ids: Sequence[int]  # these match the tokens only for the first decoder
    replace_invalid: bool  # whether bytes that are not UTF-8 are to become U+FFFD


def fallback_byte(token: bytes) -> bytes | None:
    """Return the byte that a token such as <0x0A> stands for, or None for any other token."""
    match = _BYTE_TOKEN.fullmatch(token)
    return bytes([int(match[1], 16)]) if match else None


class Decoder(ABC):
    """One step from tokens towards text."""

    @abstractmethod
    def decode(self, tokens: list[bytes], request: Request) -> list[bytes]:
        """Return the tokens, changed."""


@dataclass(frozen=True)
class Join(Decoder):
    """Join the tokens into one, with a separator between them."""

    separator: str = ""

    def decode(self, tokens: list[bytes], request: Request) -> list[bytes]:
        return [self.separator.encode().join(tokens)]


@dataclass(frozen=True)
class WordEnds(Decoder):
    """Turn each end-of-word marker into a space. The same letters in the text are left alone."""

    marker: str
    ids: frozenset[int]  # of the tokens that end in the marker

    def decode(self, tokens: list[bytes], request: Request) -> list[bytes]:
        marker = self.marker.encode()
        return [
            token.removesuffix(marker) + b" " if id in self.ids else token
            for id, token in zip(request.ids, tokens, strict=True)
        ]


@dataclass(frozen=True)
class Suffixes(Decoder):
    """Turn an end-of-word suffix into a space, except in the last token, which just loses it."""

    suffix: str

    def decode(self, tokens: list[bytes], request: Request) -> list[bytes]:
        suffix = self.suffix.encode()
        spaced = [token.replace(suffix, b" ") for token in tokens[:-1]]
        return spaced + [token.replace(suffix, b"") for token in tokens[-1:]]


@dataclass(frozen=True)
class Continuations(Decoder):
    """Put a space before each token, unless WordPiece's ## says that it continues a word."""

    prefix: str
    cleanup: bool  # whether to take the space away again before punctuation and contractions

    def decode(self, tokens: list[bytes], request: Request) -> list[bytes]:
        prefix, decoded = self.prefix.encode(), []
        for place, token in enumerate(tokens):
            if place:
                token = token[len(prefix) :] if token.startswith(prefix) else b" " + token
            decoded.append(_close_up(token) if self.cleanup else token)
        return decoded


@dataclass(frozen=True)
class SpeechFrames(Decoder):
    """Decode a speech model's output by CTC: drop each repeated token, and then the blanks."""

    blank: str
    space: str  # the token between words
    cleanup: bool  # whether that token becomes a space

    def decode(self, tokens: list[bytes], request: Request) -> list[bytes]:
        kept = [token.replace(self.blank.encode(), b"") for token, _ in groupby(tokens)]
        if self.cleanup:
            kept = [_close_up(token).replace(self.space.encode(), b" ") for token in kept]
        return [token for token in kept if token]


def _close_up(token: bytes) -> bytes:
    """Take away the space before punctuation and contractions."""
    for spaced, closed in _ENGLISH_SPACING:
        token = token.replace(spaced, closed)
    return token


@dataclass(frozen=True)
class SpaceMarks(Decoder):
    """Turn each ▁ back into a space. If one was put in front, the first token loses its own."""

    mark: str
    drop_first: bool

    def decode(self, tokens: list[bytes], request: Request) -> list[bytes]:
        mark = self.mark.encode()
        return [
            token.replace(mark, b"" if self.drop_first and not place else b" ")
            for place, token in enumerate(tokens)
        ]


@dataclass(frozen=True)
class ByteFallback(Decoder):
    """Turn each run of tokens such as <0xC3> into its bytes."""

    def decode(self, tokens: list[bytes], request: Request) -> list[bytes]:
        decoded: list[bytes] = []
        for are_bytes, run in groupby(tokens, key=lambda token: bool(fallback_byte(token))):
            if not are_bytes:
                decoded += run
                continue
            data = b"".join(fallback_byte(token) or b"" for token in run)
            if request.replace_invalid and data.decode(errors="replace").encode() != data:
                decoded += [_REPLACEMENT.encode()] * len(data)  # the valid bytes of the run too
            else:
                decoded.append(data)
        return decoded


@dataclass(frozen=True)
class ReplaceInTokens(Decoder):
    """Make a replacement within each token."""

    replacement: Replace | ReplacePattern

    def decode(self, tokens: list[bytes], request: Request) -> list[bytes]:
        budget = Budget.for_text(text_of(b"".join(tokens)))
        changed = {
            token: bytes_of(self.replacement.apply(text_of(token), budget)) for token in set(tokens)
        }
        return [changed[token] for token in tokens]


@dataclass(frozen=True)
class Trim(Decoder):
    """Take up to so many copies of a character from the start and the end of each token."""

    character: str
    start: int
    end: int

    def decode(self, tokens: list[bytes], request: Request) -> list[bytes]:
        trimmed = []
        for text in map(text_of, tokens):
            text = text[min(self.start, len(text) - len(text.lstrip(self.character))) :]
            trailing = min(self.end, len(text) - len(text.rstrip(self.character)))
            trimmed.append(bytes_of(text[: len(text) - trailing]))
        return trimmed


@dataclass(frozen=True)
class Sentencepieces(Decoder):
    """Decode as SentencePiece does, which goes by each piece's type."""

    silent_ids: frozenset[int]  # control pieces, such as <s>
    byte_ids: frozenset[int]
    unknown_id: int
    unknown_text: str
    leading_spaces: Literal["kept", "first dropped", "all dropped"]

    def decode(self, tokens: list[bytes], request: Request) -> list[bytes]:
        mark, decoded = SPACE_MARK.encode(), list[bytes]()
        at_start = self.leading_spaces != "kept"
        pairs = zip(request.ids, tokens, strict=True)
        for are_bytes, run in groupby(pairs, key=lambda pair: pair[0] in self.byte_ids):
            if are_bytes:
                data = b"".join(fallback_byte(token) or b"" for _, token in run)
                if request.replace_invalid:
                    data = re.sub("[\udc80-\udcff]", _REPLACEMENT, text_of(data)).encode()
                decoded.append(data)
                at_start = False
                continue
            for id, token in run:
                if id == self.unknown_id:
                    decoded.append(self.unknown_text.encode())
                    at_start = at_start and not self.unknown_text
                elif id not in self.silent_ids:
                    token = token.removeprefix(mark) if at_start else token
                    decoded.append(token.replace(mark, b" "))
                    at_start = at_start and not token and self.leading_spaces == "all dropped"
        return decoded
