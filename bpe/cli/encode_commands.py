"""`bpe-lab encode` and `bpe-lab decode`."""

import json
import os
import re
from collections.abc import Sequence
from typing import get_args

import click

from bpe.chat.request import read_request
from bpe.chat.template import Borrowed
from bpe.cli import arguments, terminal
from bpe.display import conversation, labels, sentences
from bpe.display.labels import Mode
from bpe.engine.pipeline.splits import as_split
from bpe.engine.tokenizer import Tokenizer
from bpe.formats import files
from bpe.formats.tables import without_fence
from bpe.formats.typed_lists import read_ids

BOUNDARY = "│"  # between tokens, so that they can be told apart without colour
_BACKGROUNDS = (217, 223, 229, 193, 157, 158, 159, 153, 147, 183, 219, 252)  # pale, of the 256
_BLACK, _WHITE, _RED = 16, 231, 160
# What a terminal would obey: controls other than tabs and line ends, and direction overrides.
_COMMAND = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|\r(?!\n)")


@click.command()
@click.argument("source", metavar="TOKENIZER")
@click.argument("file", default=terminal.STANDARD_INPUT)
@click.option("--show", is_flag=True, help="Print the tokens, coloured, in place of their ids.")
@click.option(
    "--mode",
    type=click.Choice(get_args(Mode)),
    help="How --show writes a token.  [default: symbols]",
)
@click.option(
    "--colour/--no-colour",
    default=None,
    help="For --show.  [default: on a terminal, unless NO_COLOR]",
)
@click.option("--no-specials", is_flag=True, help="Read <|endoftext|> and its like as plain text.")
@click.option(
    "--add-ends/--no-add-ends",
    default=None,
    help="Add the start and end tokens, such as [CLS] and [SEP].  "
    "[default: only for a word-level tokenizer]",
)
@click.option(
    "--chat",
    is_flag=True,
    help="Read JSON messages, or a request with tools, and apply the chat template.",
)
@click.option(
    "--no-generation-prompt",
    is_flag=True,
    help="For --chat: leave out the opening of the assistant's reply.",
)
@arguments.split_options(arguments.FOR_BARE_FILES)
def encode(
    source: str,
    file: str,
    show: bool,
    mode: Mode | None,
    colour: bool | None,
    no_specials: bool,
    add_ends: bool | None,
    chat: bool,
    no_generation_prompt: bool,
    split: str | None,
    pattern: str | None,
) -> None:
    """Print the ids of a text as a JSON array.

    TOKENIZER is a file, a folder, or a name such as gpt2, gpt-4o, bert-base-uncased or owner/name.
    FILE is plain UTF-8, by default from standard input. A BOM and line ends are part of the text.

    \b
    Examples:
      bpe-lab encode book.json chapter.txt
      echo "Hello there" | bpe-lab encode gpt2 --show
      echo "Hello there" | bpe-lab encode bert-base-uncased --add-ends --show
      bpe-lab encode ranks.tiktoken chapter.txt --split cl100k
      bpe-lab encode HuggingFaceTB/SmolLM2-135M-Instruct messages.json --chat --show
    """
    if no_generation_prompt and not chat:
        raise click.UsageError("--no-generation-prompt needs --chat.")
    if add_ends and chat:
        raise click.UsageError("A chat template writes its own start and end: drop --add-ends.")
    tokenizer = arguments.load(source, arguments.chosen_split(split, pattern))
    if add_ends and not tokenizer.ends:
        terminal.tell("Warning: This tokenizer has no start or end token to add.")
    if chat:
        tokenizer = tokenizer.for_chat
        ids = _encode_chat(tokenizer, file, no_generation_prompt, specials=not no_specials)
    else:
        ids = tokenizer.encode(_read_text(file, keep_bom=True), not no_specials, add_ends)
    if not (show or mode):
        terminal.write(f"{json.dumps(ids)}\n".encode())
        return
    if colour is None:
        colour = terminal.on_screen() and not os.environ.get("NO_COLOR")
    terminal.write(draw_tokens(tokenizer, ids, mode or "symbols", colour).encode())
    if terminal.on_screen():  # say what marks such as ▁ and ## mean, if these tokens have any
        for sentence in sentences.signs(tokenizer, set(ids)).values():
            terminal.tell(sentence)


def _encode_chat(tokenizer: Tokenizer, file: str, no_prompt: bool, specials: bool) -> list[int]:
    """Encode the conversation in a file, and say what the template did to it."""
    request = read_request(without_fence(_read_text(file)), terminal.name_of(file))
    if no_prompt:
        request["add_generation_prompt"] = False
    encoded = conversation.encode_chat(tokenizer, request, specials)
    if isinstance(tokenizer.template, Borrowed):
        terminal.tell(f"Note: {conversation.origin(tokenizer)}")
    for remark in conversation.remarks(encoded, request["messages"]):
        terminal.tell(f"Note: {remark}")
    if encoded.typed_specials and specials:
        typed = conversation.typed_specials(tokenizer, encoded, specials)
        terminal.tell(f"Warning: {typed} Use --no-specials to read it as plain text.")
    if terminal.on_screen():
        figures = conversation.figures(encoded).items()
        terminal.tell(", ".join(f"{value} {label}" for label, value in figures))
    return encoded.ids


def _read_text(file: str, keep_bom: bool = False) -> str:
    return files.decode(b"".join(terminal.blocks(file)), terminal.name_of(file), keep_bom=keep_bom)


@click.command()
@click.argument("source", metavar="TOKENIZER")
@click.argument("file", default=terminal.STANDARD_INPUT)
@click.option(
    "--escape/--exact",
    default=None,
    help="Spell out control characters, hidden characters and stray bytes, or never do. "
    "By default they are spelled out only where a terminal would obey them.",
)
@arguments.split_options("Taken as encode takes it. Decoding needs no split.")
def decode(
    source: str, file: str, escape: bool | None, split: str | None, pattern: str | None
) -> None:
    """Write the exact bytes that a list of ids stands for.

    FILE holds the ids, by default from standard input: a JSON array, numbers between commas or
    spaces, or an array as NumPy or PyTorch prints it.

    \b
    Examples:
      echo "15496 612" | bpe-lab decode gpt2
      bpe-lab encode book.json chapter.txt | bpe-lab decode book.json
      bpe-lab decode book.json ids.json --escape
    """
    tokenizer = arguments.load(source, arguments.chosen_split(split, pattern), as_split("none"))
    ids = read_ids(_read_text(file))
    data = tokenizer.decode_bytes(ids)
    if escape is None and terminal.on_screen() and _COMMAND.search(data.decode(errors="replace")):
        terminal.tell("Control characters are spelled out. Redirect, or use --exact, to keep them.")
        escape = True
    terminal.write(spell_out(data).encode() if escape else data)


# Tokens and text for a terminal, in which nothing is invisible or acts as a command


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


def spell_out(data: bytes) -> str:
    r"""Write hidden characters and stray bytes as escapes. Spaces stay, and lines still break.

    >>> print(spell_out(b"a b\x1b[2J\r\n\xff"), end="")
    a b\x1b[2J\r\n
    \xff
    """
    lines = (labels.label(line, "escapes", None) for line in re.findall(rb".*\n|.+", data))
    return "".join(f"{line}\n" for line in lines).replace(labels.label(" ", "escapes"), " ")
