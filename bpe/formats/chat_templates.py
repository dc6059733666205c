"""The chat template in the files that transformers keeps beside a tokenizer, read and written."""

import contextlib
import os
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from bpe import limits
from bpe.chat.template import ChatTemplate
from bpe.engine.tokenizer import Tokenizer
from bpe.errors import BPEError, quoted, valid_text
from bpe.formats import files
from bpe.formats.tokenizers.export import Export, json_file
from bpe.formats.tokenizers.reading import (
    CHAT_TEMPLATE,
    COMPANIONS,
    SETTINGS,
    TOKEN_NAMES,
    DamagedError,
    Json,
    TokenizerFile,
    expect,
)

LEFT_OUT = "The file does not hold the chat template. The bpe-lab format does."
_ANOTHER = "This folder holds another chat template, which will be loaded with the file."

Finder = Callable[[str], TokenizerFile | None]


def with_template(tokenizer: Tokenizer, source: TokenizerFile) -> Tokenizer:
    """Give a tokenizer the chat template that lies beside its file, unless it has one already.

    The tokenizer is of use without it, so a damaged template gets a warning and not an error.
    """
    try:
        template = _read(source.find, tokenizer, source.notes)
    except BPEError as error:
        source.notes.append(f"No chat template was read. {error}")
        return tokenizer
    if template is None or template == tokenizer.chat_template:
        return tokenizer
    if tokenizer.chat_template:
        source.notes.append(
            f"{quoted(source.name)} holds a chat template, so the one beside it is not used."
        )
        return tokenizer
    return replace(tokenizer, chat_template=template)


def _read(find: Finder, tokenizer: Tokenizer, notes: list[str]) -> ChatTemplate | None:
    """Read chat_template.jinja if there is one, and else the template in tokenizer_config.json."""
    settings = _json(find(SETTINGS))
    own_file = find(CHAT_TEMPLATE)
    try:
        source = own_file.text if own_file else _default_template(settings.get("chat_template"))
        if source is None:
            return None
        if not source.strip():
            raise DamagedError("the template is empty")
        if len(source) > limits.TEMPLATE_LENGTH:
            raise DamagedError(f"the template has over {limits.TEMPLATE_LENGTH:,} characters")
    except DamagedError as error:
        raise BPEError(f"In {quoted(own_file.name if own_file else SETTINGS)}, {error}.") from None
    if "added_tokens_decoder" not in settings:  # transformers then looks in this older file too
        settings = settings | _json(find(TOKEN_NAMES))
    names = _named_tokens(settings)
    for name, ids in (("bos_token", tokenizer.ends.start), ("eos_token", tokenizer.ends.end)):
        if name not in settings and re.search(rf"\b{name}\b", source):
            guess = b"".join(map(tokenizer.token, ids)).decode(errors="replace")
            names |= {name: guess} if guess else {}
            taken = f"taken to be {quoted(guess)}" if guess else "left out"
            notes.append(
                f"The chat template uses {name}, which no {SETTINGS} names. It is {taken}."
            )
    return ChatTemplate(source, tuple(sorted(names.items())))


def _json(file: TokenizerFile | None) -> Json:
    try:
        if file and not file.json and file.text.strip() != "{}":
            raise DamagedError("it is not a JSON object")
        return file.json if file else {}
    except DamagedError as error:
        raise BPEError(f"{quoted(file and file.name)} cannot be read: {error}.") from None


def _default_template(given: object) -> str | None:
    """Take the one template, or from a list of named ones the default. The rest are for tools."""
    if isinstance(given, list):
        entries = [expect(entry, dict, "a named template") for entry in given]
        given = {str(entry.get("name")): entry.get("template") for entry in entries}
    if isinstance(given, dict):
        if "default" not in given:
            raise DamagedError('none of the templates is called "default"')
        given = given["default"]
    return None if given is None else expect(given, str, "the template")


def _named_tokens(settings: Json) -> dict[str, str]:
    """Collect the special tokens that a template knows by name, such as bos_token."""
    named = {name: token for name, token in settings.items() if name.endswith("_token")}
    for key in ("extra_special_tokens", "model_specific_special_tokens"):
        if isinstance(settings.get(key), dict):
            named |= settings[key]
    texts = {name: t.get("content") if isinstance(t, dict) else t for name, t in named.items()}
    return {valid_text(name): valid_text(t) for name, t in texts.items() if isinstance(t, str)}


def noting_loss(export: Export, tokenizer: Tokenizer, format: str) -> Export:
    """Add a warning to an export that leaves out the tokenizer's chat template."""
    if tokenizer.chat_template is None or format == "bpe-lab":
        return export
    return replace(export, warnings=[*export.warnings, LEFT_OUT])


def beside_export(
    tokenizer: Tokenizer, export: Export, path: Path, format: str
) -> tuple[dict[Path, bytes], list[str]]:
    """Say what else to write when an export is saved at `path`, and what to warn of there.

    A tokenizer.json gets a tokenizer_config.json with its template, but never over a user's own.
    """
    own, others = tokenizer.chat_template, [text for text in export.warnings if text != LEFT_OUT]
    if own and format == "bpe-lab":
        return {}, others
    present = _companions(path.parent)
    if own and not present and (format, path.name) == ("huggingface", "tokenizer.json"):
        return {path.with_name(SETTINGS): _settings(own)}, others
    found = None
    with contextlib.suppress(BPEError):
        found = _read(present.get, tokenizer, [])
    if found is None:
        return {}, export.warnings
    return {}, others if found == own else [*others, _ANOTHER]


def _companions(folder: Path) -> dict[str, TokenizerFile]:
    paths = filter(os.path.isfile, (folder / name for name in COMPANIONS))
    return {path.name: TokenizerFile(path.name, b"".join(files.blocks(path))) for path in paths}


def _settings(template: ChatTemplate) -> bytes:
    settings = {
        "tokenizer_class": "PreTrainedTokenizerFast",
        "bos_token": None,
        "eos_token": None,
        **dict(template.named_tokens),
        "chat_template": template.source,
    }
    return json_file(settings, indent=2)
