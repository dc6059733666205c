"""Tokens and decoded text for a terminal, in which nothing is invisible or acts as a command."""

import re
from collections.abc import Sequence

import click

from bpe.cli import terminal
from bpe.display import descriptions, labels
from bpe.engine.tokenizer import Tokenizer

BOUNDARY = "│"  # between tokens, so that they can be told apart without colour
_BACKGROUNDS = (217, 223, 229, 193, 157, 158, 159, 153, 147, 183, 219, 252)  # pale, of the 256
_BLACK, _WHITE, _RED = 16, 231, 160
# What a terminal would obey: controls other than tabs and line ends, and direction overrides.
_COMMAND = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|\r(?!\n)")


def draw_tokens(tokenizer: Tokenizer, ids: Sequence[int], mode: labels.Mode, colour: bool) -> str:
    """Draw tokens side by side, as the vocabulary names them. One with a line end ends the line."""
    drawn = {id: _draw(tokenizer, id, mode, colour) for id in set(ids)}
    text = "".join(map(drawn.__getitem__, ids))
    return text.removesuffix(BOUNDARY).removesuffix("\n") + "\n" if text else ""


def _draw(tokenizer: Tokenizer, id: int, mode: labels.Mode, colour: bool) -> str:
    token = tokenizer.token(id)
    text = str(id) if mode == "ids" else labels.label(token, mode, None)
    text = text.replace(BOUNDARY, BOUNDARY.encode("unicode_escape").decode())
    if colour and id == tokenizer.unknown_id:
        text = click.style(text, fg=_WHITE, bg=_RED)
    elif colour:
        background = _BACKGROUNDS[labels.colour(token) % len(_BACKGROUNDS)]
        text = click.style(text, fg=_BLACK, bg=background)
    return text + ("\n" if b"\n" in tokenizer.unmarked(id) else BOUNDARY)


def explain_signs(tokenizer: Tokenizer, ids: Sequence[int]) -> None:
    """Tell someone at a terminal what marks such as ▁ and ## mean, if these tokens have any."""
    if terminal.on_screen():
        for sentence in descriptions.signs(tokenizer, set(ids)).values():
            terminal.tell(sentence)


def spell_out(data: bytes) -> str:
    r"""Write hidden characters and stray bytes as escapes. Spaces stay, and lines still break.

    >>> print(spell_out(b"a b\x1b[2J\r\n\xff"), end="")
    a b\x1b[2J\r\n
    \xff
    """
    lines = (labels.label(line, "escapes", None) for line in re.findall(rb".*\n|.+", data))
    return "".join(f"{line}\n" for line in lines).replace(labels.label(" ", "escapes"), " ")


def acts_on_terminal(data: bytes) -> bool:
    """Say whether some text holds anything that a terminal would obey, and not just show."""
    return bool(_COMMAND.search(data.decode("utf-8", "replace")))
