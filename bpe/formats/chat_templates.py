"""The chat template in the files that transformers keeps beside a tokenizer, read and written."""

import re
from dataclasses import replace

from bpe.chat.template import ChatTemplate
from bpe.engine.tokenizer import Tokenizer
from bpe.errors import BPEError, quoted
from bpe.formats.notes import note
from bpe.formats.tokenizers.model_settings import ModelSettings
from bpe.formats.tokenizers.reading import (
    CHAT_JSON,
    CHAT_TEMPLATE,
    NAMED_TEMPLATES,
    SETTINGS,
    DamagedError,
    Json,
    TokenizerFile,
    expect,
)


def with_template(tokenizer: Tokenizer, source: TokenizerFile) -> Tokenizer:
    """Give a tokenizer the chat template that lies beside its file, unless it has one already.

    The tokenizer is of use without it, so a damaged template gets a note and not an error.
    """
    try:
        template = _read(source, tokenizer)
    except BPEError as error:
        note(f"No chat template was read: {str(error).removesuffix('.')}.")
        return tokenizer
    if template and tokenizer.chat_template not in (None, template):
        note(f"{quoted(source.name)} holds a chat template, so the one beside it is not used.")
    if template and not tokenizer.chat_template:
        return replace(tokenizer, chat_template=template).for_chat
    return tokenizer


def _read(source: TokenizerFile, tokenizer: Tokenizer) -> ChatTemplate | None:
    """Read the templates beside a tokenizer, and the names of the tokens that they use."""
    settings = ModelSettings.beside(source)
    if not (sources := _sources(source, settings.values)):
        return None
    roles = tokenizer.extras.get("roles")  # with those of a class that only its files show
    names = (roles if isinstance(roles, dict) else {}) | settings.roles
    if isinstance(more := settings.values.get("model_specific_special_tokens"), dict):
        names |= {name: text for name, text in more.items() if isinstance(text, str)}
    ends = {"bos_token": tokenizer.ends.start, "eos_token": tokenizer.ends.end}
    for name, ids in ends.items():
        is_used = re.search(rf"\b{name}\b", " ".join(sources.values()))
        if is_used and name not in names | settings.values:
            own = b"".join(map(tokenizer.token, ids)).decode(errors="replace")
            names |= {name: own} if own else {}
            taken = f"taken to be {quoted(own)}" if own else "left out"
            note(f"The chat template uses {name}, which no {SETTINGS} names. It is {taken}.")
    default = sources.pop("default", "")
    return ChatTemplate(default, tuple(sorted(names.items())), tuple(sorted(sources.items())))


def _sources(source: TokenizerFile, settings: Json) -> dict[str, str]:
    """Find the templates by name: in files of their own, or else in one of two JSON files."""
    paths = {"default": CHAT_TEMPLATE, **NAMED_TEMPLATES}
    if found := {name: file for name, path in paths.items() if (file := source.find(path))}:
        return {name: _checked(file.text, file.name) for name, file in found.items()}
    given, place = settings.get("chat_template"), SETTINGS
    if given is None and (file := source.find(CHAT_JSON)):
        given, place = file.json.get("chat_template", ""), file.name
    if not isinstance(given, list):
        return {} if given is None else {"default": _checked(given, place)}
    entries = [expect(entry, dict, f"a named template in {quoted(place)}") for entry in given]
    return {str(entry.get("name")): _checked(entry.get("template"), place) for entry in entries}


def _checked(given: object, file_name: str) -> str:
    what = f"the template in {quoted(file_name)}"
    source = expect(given, str, what)
    if not source.strip():
        raise DamagedError(f"{what} is empty")
    return source


def settings_of(template: ChatTemplate) -> Json:
    """Give the entries of tokenizer_config.json that hold a template."""
    sources = {"default": template.source, **dict(template.others)}
    named = [{"name": name, "template": source} for name, source in sources.items() if source]
    given = named if template.others else template.source
    return {**dict(template.named_tokens), "chat_template": given}
