"""Tokens and decoded text for a terminal, in which nothing is invisible or acts as a command."""

import re
from collections.abc import Sequence

import click

from bpe.display import labels
from bpe.engine.tokenizer import Tokenizer

BOUNDARY = "│"  # between tokens, so that they can be told apart without colour
_BACKGROUNDS = (217, 223, 229, 193, 157, 158, 159, 153, 147, 183, 219, 252)  # pale, of the 256
_BLACK = 16
# What a terminal would obey: controls other than tabs and line ends, and direction overrides.
_COMMAND = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|\r(?!\n)")


def draw_tokens(tokenizer: Tokenizer, ids: Sequence[int], mode: labels.Mode, colour: bool) -> str:
    """The tokens side by side. A token that holds a line end also ends the line."""
    drawn = {id: _draw(id, tokenizer.token(id), mode, colour) for id in set(ids)}
    text = "".join(map(drawn.__getitem__, ids))
    return text.removesuffix(BOUNDARY).removesuffix("\n") + "\n" if text else ""


def _draw(id: int, token: bytes, mode: labels.Mode, colour: bool) -> str:
    text = str(id) if mode == "ids" else labels.label(token, mode, None)
    text = text.replace(BOUNDARY, BOUNDARY.encode("unicode_escape").decode())
    if colour:
        background = _BACKGROUNDS[labels.colour(token) % len(_BACKGROUNDS)]
        text = click.style(text, fg=_BLACK, bg=background)
    return text + ("\n" if b"\n" in token else BOUNDARY)


def spell_out(data: bytes) -> str:
    r"""Write hidden characters and stray bytes as escapes. Spaces stay, and lines still break.

    >>> print(spell_out(b"a b\x1b[2J\r\n\xff"), end="")
    a b\x1b[2J\r\n
    \xff
    """
    lines = (labels.label(line, "escapes", None) for line in re.findall(rb".*\n|.+", data))
    return "".join(f"{line}\n" for line in lines).replace(labels.label(" ", "escapes"), " ")


def acts_on_terminal(data: bytes) -> bool:
    return bool(_COMMAND.search(data.decode("utf-8", "replace")))
