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
_PROCESSORS_FILE = "chat_template.json"  # where models that also take pictures keep their template
_OWN_FILES = {
    "default": CHAT_TEMPLATE,
    "tool_use": "additional_chat_templates/tool_use.jinja",
    "rag": "additional_chat_templates/rag.jinja",
}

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
    """Read the templates beside a tokenizer, and the names of the tokens that they use."""
    settings = _json(find(SETTINGS))
    sources = _sources(find, settings)
    if not sources:
        return None
    if "added_tokens_decoder" not in settings:  # transformers then looks in this older file too
        settings = settings | _json(find(TOKEN_NAMES))
    roles = tokenizer.extras.get("roles")  # with those that the model's class has by default
    settings = (roles if isinstance(roles, dict) else {}) | settings
    names = _named_tokens(settings)
    for name, ids in (("bos_token", tokenizer.ends.start), ("eos_token", tokenizer.ends.end)):
        if name not in settings and re.search(rf"\b{name}\b", " ".join(sources.values())):
            guess = b"".join(map(tokenizer.token, ids)).decode(errors="replace")
            names |= {name: guess} if guess else {}
            taken = f"taken to be {quoted(guess)}" if guess else "left out"
            notes.append(
                f"The chat template uses {name}, which no {SETTINGS} names. It is {taken}."
            )
    default = sources.pop("default", "")
    return ChatTemplate(default, tuple(sorted(names.items())), tuple(sorted(sources.items())))


def _sources(find: Finder, settings: Json) -> dict[str, str]:
    """Find the templates by name: in files of their own, or else in one of two JSON files."""
    found = {name: file for name, path in _OWN_FILES.items() if (file := find(path))}
    given: object = {name: file.text for name, file in found.items()}
    place = " or ".join(quoted(file.name) for file in found.values())
    if not found:
        given, place = settings.get("chat_template"), quoted(SETTINGS)
    if given is None:
        given, place = _json(find(_PROCESSORS_FILE)).get("chat_template"), quoted(_PROCESSORS_FILE)
    try:
        if isinstance(given, list):
            entries = [expect(entry, dict, "a named template") for entry in given]
            given = {str(entry.get("name")): entry.get("template") for entry in entries}
        if not isinstance(given, dict):
            given = {} if given is None else {"default": given}
        return {valid_text(name): _checked_source(source) for name, source in given.items()}
    except DamagedError as error:
        raise BPEError(f"In {place}, {error}.") from None


def _checked_source(given: object) -> str:
    source = expect(given, str, "the template")
    if not source.strip():
        raise DamagedError("the template is empty")
    if len(source) > limits.TEMPLATE_LENGTH:
        raise DamagedError(f"the template has over {limits.TEMPLATE_LENGTH:,} characters")
    return source


def _json(file: TokenizerFile | None) -> Json:
    try:
        if file and not file.json and file.text.strip() != "{}":
            raise DamagedError("it is not a JSON object")
        return file.json if file else {}
    except DamagedError as error:
        raise BPEError(f"{quoted(file and file.name)} cannot be read: {error}.") from None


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
    blank = {"tokenizer_class": "PreTrainedTokenizerFast", "bos_token": None, "eos_token": None}
    return json_file(blank | settings_of(template), indent=2)


def settings_of(template: ChatTemplate) -> Json:
    """Give the entries of tokenizer_config.json that hold a template."""
    sources = {"default": template.source, **dict(template.others)}
    named = [{"name": name, "template": source} for name, source in sources.items() if source]
    given = named if template.others else template.source
    return {**dict(template.named_tokens), "chat_template": given}
