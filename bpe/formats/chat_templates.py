"""The chat template in the files that transformers keeps beside a tokenizer, read and written."""

import re
from dataclasses import replace

from bpe import limits
from bpe.chat.template import ChatTemplate
from bpe.engine.tokenizer import Tokenizer
from bpe.errors import BPEError, quoted, valid_text
from bpe.formats.notes import note
from bpe.formats.tokenizers.reading import (
    CHAT_JSON,
    CHAT_TEMPLATE,
    NAMED_TEMPLATES,
    SETTINGS,
    TOKEN_NAMES,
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
        note(f"No chat template was read. {error}")
        return tokenizer
    if template and tokenizer.chat_template not in (None, template):
        note(f"{quoted(source.name)} holds a chat template, so the one beside it is not used.")
    if template and not tokenizer.chat_template:
        return replace(tokenizer, chat_template=template)
    return tokenizer


def _read(source: TokenizerFile, tokenizer: Tokenizer) -> ChatTemplate | None:
    """Read the templates beside a tokenizer, and the names of the tokens that they use."""
    settings = _json(source.find(SETTINGS))
    sources = _sources(source, settings)
    if not sources:
        return None
    if "added_tokens_decoder" not in settings:  # transformers then looks in this older file too
        settings = settings | _json(source.find(TOKEN_NAMES))
    roles = tokenizer.extras.get("roles")  # with those that the model's class has by default
    settings = (roles if isinstance(roles, dict) else {}) | settings
    names = _named_tokens(settings)
    for name, ids in (("bos_token", tokenizer.ends.start), ("eos_token", tokenizer.ends.end)):
        if name not in settings and re.search(rf"\b{name}\b", " ".join(sources.values())):
            own = b"".join(map(tokenizer.token, ids)).decode(errors="replace")
            names |= {name: own} if own else {}
            taken = f"taken to be {quoted(own)}" if own else "left out"
            note(f"The chat template uses {name}, which no {SETTINGS} names. It is {taken}.")
    default = sources.pop("default", "")
    return ChatTemplate(default, tuple(sorted(names.items())), tuple(sorted(sources.items())))


def _sources(source: TokenizerFile, settings: Json) -> dict[str, str]:
    """Find the templates by name: in files of their own, or else in one of two JSON files."""
    paths = {"default": CHAT_TEMPLATE, **NAMED_TEMPLATES}
    found = {name: file for name, path in paths.items() if (file := source.find(path))}
    given: object = {name: file.text for name, file in found.items()}
    place = " or ".join(quoted(file.name) for file in found.values())
    if not found:
        given, place = settings.get("chat_template"), quoted(SETTINGS)
    if given is None:
        given, place = _json(source.find(CHAT_JSON)).get("chat_template"), quoted(CHAT_JSON)
    try:
        if isinstance(given, list):
            entries = [expect(entry, dict, "a named template") for entry in given]
            given = {str(entry.get("name")): entry.get("template") for entry in entries}
        if not isinstance(given, dict):
            given = {} if given is None else {"default": given}
        return {valid_text(name): _checked_source(text) for name, text in given.items()}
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


def settings_of(template: ChatTemplate) -> Json:
    """Give the entries of tokenizer_config.json that hold a template."""
    sources = {"default": template.source, **dict(template.others)}
    named = [{"name": name, "template": source} for name, source in sources.items() if source]
    given = named if template.others else template.source
    return {**dict(template.named_tokens), "chat_template": given}
