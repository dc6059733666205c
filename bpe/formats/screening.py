"""What can be said of a file before any format reads it.

It may be something other than a tokenizer, or only go with one, or list too many tokens.
"""

import re
from itertools import islice
from pathlib import PurePath

from bpe import limits
from bpe.formats.tokenizers.reading import (
    ADDED_TOKENS,
    CHAT_JSON,
    CHAT_TEMPLATE,
    MODEL_SETTINGS,
    NAMED_TEMPLATES,
    SETTINGS,
    TOKEN_NAMES,
    TokenizerFile,
)

GIVE_JSON = "Give the tokenizer.json of the model, or its name on Hugging Face"
# Files that people bring in place of a tokenizer, by how they begin.
_NOT_TOKENIZERS = {
    rb"\s*\Z": "it is empty",
    rb"GGUF": f"it is a GGUF file, a whole model for llama.cpp. {GIVE_JSON}",
    rb'(?s).{4}\0{4}\{"': f"it holds a model's weights, as safetensors. {GIVE_JSON}",
    rb"PK\x03\x04": "it is a zip archive, or a model's weights. Give the tokenizer's own files",
    rb'\W*\{\s*"config"\s*:\s*\{': f"it is Mistral's tekken.json, which is not read. {GIVE_JSON}",
    rb"(?:[^\t\n]+\t(?:-?0|-[\d.e+-]+)\r?\n){3}": "it is SentencePiece's .vocab, which only lists "
    "the pieces. Give the .model file that was written with it",
    rb"(?s)\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|....ftyp": "it is a picture. Give the "
    "tokenizer's own file, such as a tokenizer.json",
    rb"(?i)version https://git-lfs|\s*<!doctype html": "it is a web page or a Git LFS pointer, and "
    "not the file that it stands for. Download the file itself",
    rb"[ -z]+\r[^\n]": "its lines end in CR alone. Save it with LF or CRLF line ends",
}
_HOLDS_TOKENS = re.compile(rb'"(vocab|vocabulary|merges|other_tokens)"\s*:')
_TELLING_KEYS = {
    MODEL_SETTINGS: re.compile(rb'"model_type"\s*:\s*"'),
    SETTINGS: re.compile(rb'"(do_lower_case|tokenizer_class|model_max_length)"\s*:'),
}


def misfit(file: TokenizerFile) -> str | None:
    """Say what a file is and what to give in its place, if it is plainly no tokenizer."""
    for beginning, what_it_is in _NOT_TOKENIZERS.items():
        if re.match(beginning, file.data[:5000]):
            return what_it_is
    if len(file.data) > limits.WHOLE_FILE:
        most = limits.megabytes(limits.WHOLE_FILE)
        return f"it is over {most}, the limit for a tokenizer file. It may be the model's weights"
    if companion_role(file.name, file.data):
        return (
            "it holds only settings. Give the tokenizer with it: tokenizer.json, a .model file, "
            "vocab.txt, or merges.txt with vocab.json"
        )
    return None


def companion_role(name: str, data: bytes) -> str | None:
    """Tell which of the files that go with a tokenizer this is, though it may have been renamed.

    >>> companion_role("config (1).json", b'{"model_type": "t5"}'), companion_role("a.jinja", b"")
    ('config.json', 'chat_template.jinja')
    """
    name = name.lower()
    if name.endswith(".jinja"):
        named = (path for word, path in NAMED_TEMPLATES.items() if name.startswith(word))
        return next(named, CHAT_TEMPLATE)
    if not name.endswith(".json") or _HOLDS_TOKENS.search(data):
        return None
    by_name = (SETTINGS, ADDED_TOKENS, TOKEN_NAMES, CHAT_JSON)
    roles = [role for role in by_name if PurePath(role).stem in name]
    roles += [role for role, key in _TELLING_KEYS.items() if key.search(data)]
    # A model has other settings too, such as generation_config.json, which change no id.
    return roles[0] if roles else name if name.endswith("config.json") else None


def estimated_tokens(text: str) -> int:
    """Estimate how many tokens a file lists at least, without the time and memory of parsing it."""
    if not text.lstrip().startswith("{"):
        return sum(1 for _ in islice(re.finditer(r"\S.*", text), limits.APP_TOKENS + 1))
    import numpy as np

    data = np.frombuffer(text.encode().replace(b"\\\\", b"").replace(b'\\"', b""), np.uint8)
    outside_strings = data[~np.logical_xor.accumulate(data == ord('"'))].tobytes()
    names, values = outside_strings.count(b":"), sum(map(outside_strings.count, b",["))
    # A token has one name, and with its merges up to ten values. A special token has ten names.
    return max(names, values // 10) - 10 * limits.SPECIALS
