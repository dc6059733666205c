"""`bert`: WordPiece's vocab.txt, with the settings in tokenizer_config.json. It is only read."""

import re

from bpe.engine.tokenizer import Tokenizer
from bpe.errors import quoted
from bpe.formats import files
from bpe.formats.notes import note
from bpe.formats.tokenizers.building import check_size
from bpe.formats.tokenizers.model_classes import BERT
from bpe.formats.tokenizers.model_settings import ModelSettings
from bpe.formats.tokenizers.reading import SETTINGS, DamagedError, TokenizerFile


def matches(source: TokenizerFile) -> bool:
    """Say whether a file is a WordPiece vocabulary, or the vocab.txt of some model."""
    if source.json:
        return False
    has_prefixes = re.search(r"(?m)^##[^#\s]", source.text)
    has_unknown = re.search(r"(?m)^\[UNK\][ \t\r]*$", source.text)
    if source.name.lower().endswith("vocab.txt") and (settings := ModelSettings.beside(source)):
        return bool(has_prefixes or has_unknown or (source.in_folder and settings.class_name))
    return bool(has_prefixes and has_unknown)


def read(source: TokenizerFile) -> Tokenizer:
    """Read a vocabulary. Each line has an id, even an empty one."""
    settings = ModelSettings.beside(source)
    rules = settings.model_class("vocab.txt", evident=BERT)
    names = [line.rstrip(" \t") for line in files.lines(source.text.rstrip("\r\n \t"))]
    check_size(len("".join(names).encode()))
    for number, name in enumerate(() if settings.class_name else names, 1):
        if " " in name or "\t" in name:
            raise DamagedError(f"line {number}, {quoted(name)}, should be one token and no more")
    if not (settings.class_name or "do_lower_case" in settings.values):
        settings = settings.with_defaults({"do_lower_case": _guess_lowercase(names)})
    # Of a repeated line the last counts, and the others keep their ids free.
    ids = {name: id for id, name in enumerate(names)}
    ids |= {f"[repeat of {name} at {id}]": id for id, name in enumerate(names) if ids[name] != id}
    unknown = settings.roles.get("unk_token", "[UNK]")
    return settings.converted(rules, {"type": "WordPiece", "unk_token": unknown, "vocab": ids})


def _guess_lowercase(names: list[str]) -> bool:
    """Decide by the vocabulary whether text is lower-cased, and say what was decided."""
    capital = next((name for name in names if re.fullmatch(r"(##)?[A-Z]\w*", name)), None)
    if capital:
        decision = f"Capitals are kept, since the vocabulary has some, such as {quoted(capital)}."
    else:
        decision = "Text is lower-cased, since the vocabulary has no capitals."
    note(f"No {SETTINGS} says whether to lower-case. {decision}")
    return not capital
