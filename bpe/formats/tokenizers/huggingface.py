"""`huggingface`: tokenizer.json, alone or in a model's folder. `tokenizer_json.py` parses it."""

import contextlib
import json

from bpe.engine.pipeline.decoders import Sentencepieces
from bpe.engine.pipeline.text import from_stand_ins
from bpe.engine.tokenizer import Tokenizer
from bpe.errors import BPEError, quoted
from bpe.formats import chat_templates
from bpe.formats.notes import note
from bpe.formats.tokenizers.export import UnfitError, json_file
from bpe.formats.tokenizers.model_settings import BATCH_SETTINGS, ModelSettings
from bpe.formats.tokenizers.reading import Json, TokenizerFile
from bpe.formats.tokenizers.tokenizer_json import from_document, to_document

_OUR_SETTINGS = {  # this class has no rules of its own
    "tokenizer_class": "PreTrainedTokenizerFast",
    "clean_up_tokenization_spaces": False,
}


def matches(source: TokenizerFile) -> bool:
    """Say whether a file is a tokenizer.json."""
    return isinstance(source.json.get("model"), dict)


def read(source: TokenizerFile) -> Tokenizer:
    """Read a tokenizer.json: with its model's settings if their folder was asked for."""
    if source.in_folder:
        settings = ModelSettings.beside(source)
        return settings.read(settings.applied_to(source.json))
    tokenizer = from_document(source.json)
    with contextlib.suppress(BPEError):  # the file does not need its neighbours to be whole
        if (settings := ModelSettings.beside(source)) and settings.changes(source.json):
            note(
                f"{quoted(source.name)} was read alone, as tokenizers reads it. The settings "
                "beside it change some ids: for those, load their folder."
            )
    return tokenizer


def write(tokenizer: Tokenizer) -> list[bytes]:
    """Write a tokenizer.json, and the tokenizer_config.json with which transformers opens it."""
    if any(isinstance(decoder, Sentencepieces) for decoder in tokenizer.decoders):
        raise UnfitError("its rules differ from SentencePiece's, so some texts would get other ids")
    if tokenizer.alphabet.marker_id is not None:
        raise UnfitError("its end-of-word marker must be attached to the last symbol")
    if any(special.never for special in tokenizer.specials):
        raise UnfitError("it has no control tokens, which are never found in a text")
    document = to_document(tokenizer)
    _note_differences(tokenizer)
    return [json_file(document), json_file(_settings(tokenizer, document), indent=2)]


def _note_differences(tokenizer: Tokenizer) -> None:
    texts = [special.text for special in tokenizer.specials if tokenizer.alphabet.unit == "bytes"]
    if misread := [text for text in texts if from_stand_ins(text) != text.encode()]:
        note(
            f"tokenizers gives the special token {quoted(misread[0])} the right id, but decodes it "
            "wrongly: it takes letters such as é for GPT-2's way of writing single bytes."
        )
    if tokenizer.alphabet.unit == "bytes" and (marker := tokenizer.alphabet.marker):
        note(f"Unlike 0.x, tokenizers 1.0 leaves {quoted(marker)} in text decoded from bytes.")
    if tokenizer.adds_ends and tokenizer.ends:
        note("Once loaded here, it adds its start and end tokens only with add_ends=True.")


def _settings(tokenizer: Tokenizer, document: Json) -> Json:
    """Name the class, the special tokens' roles and the template."""
    types = ["token_type_ids"] if tokenizer.family == "WordPiece" else []
    settings = _OUR_SETTINGS | {
        "model_input_names": ["input_ids", *types, "attention_mask"],
        # transformers 4 sets the tokenizer.json's own option to this.
        "add_prefix_space": bool((document["pre_tokenizer"] or {}).get("add_prefix_space")),
    }
    template, batches = tokenizer.chat_template, tokenizer.extras.get("batches")
    if isinstance(batches, dict):
        settings |= {key: batches[key] for key in BATCH_SETTINGS if key in batches}
    return settings | (chat_templates.settings_of(template) if template else {}) | roles(tokenizer)


def is_our_settings(data: bytes) -> bool:
    """Say whether some settings have only keys that we write, and so may be replaced."""
    with contextlib.suppress(ValueError, TypeError, RecursionError):
        settings = dict(json.loads(data))
        own = {*_OUR_SETTINGS, "model_input_names"}
        others = settings.keys() - own - {"add_prefix_space", "chat_template", *BATCH_SETTINGS}
        is_plain = settings | _OUR_SETTINGS == settings and own <= settings.keys()
        return is_plain and all(str(key).endswith("_token") for key in others)
    return False


def roles(tokenizer: Tokenizer) -> dict[str, str]:
    """Give the text of each special token that has a role, such as "pad_token", by that role."""
    texts: dict[tuple[int, ...], str] = {(s.id,): s.text for s in tokenizer.specials}
    padding, given = tokenizer.extras.get("padding"), tokenizer.extras.get("roles")
    start, end = ("cls", "sep") if tokenizer.family == "WordPiece" else ("bos", "eos")
    found = {
        f"{start}_token": texts.get(tokenizer.ends.start),
        f"{end}_token": texts.get(tokenizer.ends.end),
        "unk_token": texts.get((tokenizer.alphabet.missing,)),
        "pad_token": padding.get("pad_token") if isinstance(padding, dict) else None,
        **(given if isinstance(given, dict) else {}),
    }
    return {role: str(text) for role, text in found.items() if text in texts.values()}
