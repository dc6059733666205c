"""The table of tokenizer formats, and reading and writing through it.

A format is a row of `FORMATS`, and a module in tokenizers/ with these functions:

    matches(source)    Say whether a file is in the format.
    read(source)       Make the tokenizer, or raise `DamagedError`.
    write(tokenizer)   If it is written: give each file's content, or raise `UnfitError`.
    partners(name)     If it has two files: list what the other may be called, our own first.
"""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import partial
from itertools import islice, starmap
from pathlib import Path
from types import ModuleType

from bpe import limits
from bpe.engine.pipeline.splits import Split, as_split
from bpe.engine.tokenizer import Tokenizer
from bpe.errors import BPEError, quoted
from bpe.formats import chat_templates, files
from bpe.formats.notes import note, noted
from bpe.formats.tokenizers import (
    base64_pair,
    bert,
    export,
    gpt2,
    huggingface,
    minbpe,
    native,
    pair_table,
    pickled,
    reading,
    sentencepiece,
    subword_nmt,
    tiktoken,
    word_list,
)
from bpe.formats.tokenizers.reading import SETTINGS, TOKENIZER_JSON, DamagedError, TokenizerFile
from bpe.formats.tokenizers.reading import SplitNeededError as SplitNeededError


@dataclass(frozen=True)
class Format:
    """One row of the table of formats."""

    module: ModuleType
    description: str
    names: str  # what its file is usually called; an export gets the first
    written_beside: tuple[str, ...] = ()  # more files of an export, which a reader can do without
    on_hub: bool = False  # whether models on the hub keep their tokenizers so
    takes_split: bool = False  # whether its files may hold no split

    def partners(self, name: str) -> list[str]:
        """List the names that a file's partner may have, if the format has two files."""
        return self.module.partners(name) if hasattr(self.module, "partners") else []

    def file_names(self, name: str | None = None) -> list[str]:
        """List the names of an export's files, one of which is `name`."""
        name = name or self.names.split()[0]
        names = [name, *self.partners(name)[:1]]
        is_second = name.lower().endswith(("vocab.json", "encoder.json"))
        return [*(names[::-1] if is_second else names), *self.written_beside]


_PIECES = "tokenizer.model spiece.model sentencepiece.bpe.model *.model *.spm"
# A file is told by its content: the first row that matches reads it. Binary formats come first.
FORMATS = {
    "pickle": Format(pickled, "pickled merges", "tokenizer.pkl *.pkl *.pickle", takes_split=True),
    "sentencepiece": Format(sentencepiece, "a SentencePiece model", _PIECES, on_hub=True),
    "bpe-lab": Format(native, "BPE Lab's own; holds everything", "bpe-lab.json"),
    "huggingface": Format(
        huggingface, "for tokenizers and transformers", TOKENIZER_JSON, (SETTINGS,), on_hub=True
    ),
    "pair-table": Format(pair_table, "a JSON table of id pairs; unsplit", TOKENIZER_JSON),
    "base64": Format(
        base64_pair, "merges and vocabulary in base64", "tokenizer.model.json *.model.json"
    ),
    "minbpe": Format(minbpe, "for minbpe", "tokenizer.model"),
    "tiktoken": Format(
        tiktoken, "a rank file for tiktoken", "tokenizer.tiktoken *.tiktoken", takes_split=True
    ),
    "gpt2": Format(
        gpt2, "merges.txt and vocab.json", "merges.txt vocab.bpe", on_hub=True, takes_split=True
    ),
    "bert": Format(bert, "WordPiece's vocab.txt and its settings", "vocab.txt", on_hub=True),
    "subword-nmt": Format(subword_nmt, "a codes file for subword-nmt", "codes.txt *.codes"),
    "words": Format(word_list, "one word a line", "vocab.txt"),
}
WRITABLE = tuple(name for name, format in FORMATS.items() if hasattr(format.module, "write"))
# The names of files that can hold a tokenizer, best first: JSON says the most, and * the least.
USUAL_NAMES = sorted(
    ((name, format) for format in FORMATS.values() for name in format.names.split()),
    key=lambda row: ("*" in row[0], not row[0].endswith(".json")),
)


# Reading

_GIVE_JSON = "Give the tokenizer.json of the model, or its name on Hugging Face"
# Files that people bring in place of a tokenizer, by how they begin.
_NOT_TOKENIZERS = {
    rb"\s*\Z": "it is empty",
    rb"GGUF": f"it is a GGUF file, a whole model for llama.cpp. {_GIVE_JSON}",
    rb'(?s).{4}\0{4}\{"': f"it holds a model's weights, as safetensors. {_GIVE_JSON}",
    rb"PK\x03\x04": "it is a zip archive, or a model's weights. Give the tokenizer's own files",
    rb'\W*\{\s*"config"\s*:\s*\{': f"it is Mistral's tekken.json, which is not read. {_GIVE_JSON}",
    rb"(?:[^\t\n]+\t(?:-?0|-[\d.e+-]+)\r?\n){3}": "it is SentencePiece's .vocab, which only lists "
    "the pieces. Give the .model file that was written with it",
    rb"(?s)\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|....ftyp": "it is a picture. Give the "
    "tokenizer's own file, such as a tokenizer.json",
    rb"(?i)version https://git-lfs|\s*<!doctype html": "it is a web page or a Git LFS pointer, and "
    "not the file that it stands for. Download the file itself",
    rb"[ -z]+\r[^\n]": "its lines end in CR alone. Save it with LF or CRLF line ends",
}


def read(source: TokenizerFile) -> Tokenizer:
    """Read a file of any format."""
    try:
        tokenizer = _format_of(source).module.read(source)
    except DamagedError as error:
        raise type(error)(f"Cannot load {quoted(source.name)}: {error}.") from None
    return chat_templates.with_template(tokenizer, source)


def _format_of(source: TokenizerFile) -> Format:
    if what_it_is := _misfit(source):
        raise DamagedError(what_it_is)
    for format in FORMATS.values():
        if format.module.matches(source):
            return format
    raise DamagedError(
        f"it is cut short, is not saved as UTF-8, or is in none of these formats: "
        f"{', '.join(FORMATS)}"
    )


def _misfit(file: TokenizerFile) -> str | None:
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


def read_path(path: Path, split: Split | None = None) -> Tokenizer:
    """Read a file, or the tokenizer in a folder. `split` serves the formats that hold none."""
    file = _file_at(path)
    return read(replace(open_file(file, file.parent), in_folder=file != path, split=split))


def files_at(path: Path) -> list[Path]:
    """List the files that `read_path` may take this tokenizer from."""
    file = noted(_file_at, path).value
    if not file.is_file():  # a pipe has no partner, and cannot be read twice
        return [file]
    partners = _format_of(open_file(file, file.parent)).partners(file.name)
    return [file, *map(file.with_name, partners)]


def open_file(path: Path, folder: Path) -> TokenizerFile:
    """Open a tokenizer's file. Those that go with it are sought in a folder."""
    with files.on_disk("read", path), path.open("rb") as file:
        return TokenizerFile(path.name, file.read(limits.WHOLE_FILE + 1), partial(held_in, folder))


def held_in(folder: Path, name: str) -> bytes | None:
    """Give the content of a folder's file, if it has one of that name."""
    return open_file(folder / name, folder).data if os.path.isfile(folder / name) else None


def _file_at(path: Path) -> Path:
    """Give the path itself, or the tokenizer's file in the folder that it names."""
    with files.on_disk("read", path):
        if not path.is_dir():
            return path
        names = [file.name for file in path.iterdir() if file.is_file()]
    folder = f"The folder {quoted(str(path), 300)}"
    if not (found := tokenizer_names(names)):
        raise BPEError(f"{folder} holds no tokenizer file. {_GIVE_JSON}.")
    best, *others = found
    partners = {name for format in FORMATS.values() for name in format.partners(best)}
    is_model = best == TOKENIZER_JSON and (SETTINGS in names or reading.MODEL_SETTINGS in names)
    if others := [o for o in others if o not in partners and not (is_model and _is_older(o))]:
        note(
            f"{folder} holds more than one tokenizer. {quoted(best)} was loaded, and not "
            f"{', '.join(map(quoted, others[:5]))}. Name a file to choose."
        )
    return path / best


def tokenizer_names(names: Iterable[str]) -> list[str]:
    """Pick out the file names that look like a tokenizer's, the best first.

    >>> tokenizer_names(["README.md", "spiece.model", "tokenizer.json"])
    ['tokenizer.json', 'spiece.model']
    """
    visible = sorted(name for name in names if not name.startswith("."))
    found = (name for usual, _ in USUAL_NAMES for name in visible if fnmatchcase(name, usual))
    return list(dict.fromkeys(found))


def _is_older(name: str) -> bool:
    """Say whether this is one of the files in which a model may repeat its tokenizer.json."""
    older = (usual for usual, format in USUAL_NAMES if format.on_hub and usual != TOKENIZER_JSON)
    return any(fnmatchcase(name, usual) for usual in (*older, "vocab.json"))


# Uploads, which have no folder, and which a browser may have renamed

_HOLDS_TOKENS = re.compile(rb'"(vocab|vocabulary|merges|other_tokens)"\s*:')
_TELLING_KEYS = {
    reading.MODEL_SETTINGS: re.compile(rb'"model_type"\s*:\s*"'),
    SETTINGS: re.compile(rb'"(do_lower_case|tokenizer_class|model_max_length)"\s*:'),
}


def read_uploads(uploads: Mapping[str, bytes], split: Split | None = None) -> Tokenizer:
    """Read one tokenizer from a visitor's files, within the app's limits."""
    (first, *partner), companions = _sorted(uploads)
    unread = list(partner)

    def beside(name: str) -> bytes | None:
        if name in (*reading.COMPANIONS, TOKENIZER_JSON):
            return companions.get(name)
        unread.clear()  # under any other name, the reader wants the partner
        return uploads[partner[0]] if partner else None

    try:
        tokenizer = read(TokenizerFile(first, uploads[first], beside, in_folder=True, split=split))
    except SplitNeededError:
        if not unread:
            raise
    if unread:
        raise BPEError(f"{quoted(first)} is a whole tokenizer. Upload it on its own.")
    _check_size(first, len(tokenizer))
    return tokenizer


def takes_split(uploads: Mapping[str, bytes]) -> bool:
    """Say whether some uploads are in a format that may hold no split."""
    try:
        (first, *_), companions = _sorted(uploads)
        row = _format_of(TokenizerFile(first, uploads[first], uploads.get, in_folder=True))
    except BPEError:
        return False
    has_class = row.on_hub and (SETTINGS in companions or reading.MODEL_SETTINGS in companions)
    return row.takes_split and not has_class  # a model's class has a split of its own


def companion_role(name: str, data: bytes) -> str | None:
    """Tell which of the files that go with a tokenizer this is, though it may have been renamed.

    >>> companion_role("config (1).json", b'{"model_type": "t5"}'), companion_role("a.jinja", b"")
    ('config.json', 'chat_template.jinja')
    """
    name = name.lower()
    if name.endswith(".jinja"):
        named = (path for word, path in reading.NAMED_TEMPLATES.items() if name.startswith(word))
        return next(named, reading.CHAT_TEMPLATE)
    if not name.endswith(".json") or _HOLDS_TOKENS.search(data):
        return None
    roles = [role for role in reading.TOKENIZER_SETTINGS if role.removesuffix(".json") in name]
    roles += [role for role, key in _TELLING_KEYS.items() if key.search(data)]
    # A model has other settings too, such as generation_config.json, which change no id.
    return roles[0] if roles else name if name.endswith("config.json") else None


def is_companion(name: str, data: bytes) -> bool:
    """Say whether a file only goes with a tokenizer, as its settings or its chat template."""
    return companion_role(name, data) is not None


def _sorted(uploads: Mapping[str, bytes]) -> tuple[list[str], dict[str, bytes]]:
    """Name a tokenizer's one or two files, and give its companions by their usual names."""
    for file in starmap(TokenizerFile, uploads.items()):  # before anything parses it
        is_binary = pickled.matches(file) or sentencepiece.matches(file)
        if len(file.data) > limits.APP_TOKENS and not (is_binary or _misfit(file)):
            _check_size(file.name, estimated_tokens(file.text))
    roles = {n: role for n, data in uploads.items() if (role := companion_role(n, data))}
    main = [name for name in uploads if name not in roles] or list(uploads)[:1]
    if roles and TOKENIZER_JSON in uploads:
        main = [name for name in main if not _is_older(name)]
    if not 1 <= len(main) <= 2 or len(set(roles.values())) < len(roles):
        raise BPEError(
            "Upload one tokenizer at a time: one file, or two that belong together, with any "
            "files of settings."
        )
    return main, {role: uploads[name] for name, role in roles.items()}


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


def _check_size(name: str, tokens: int) -> None:
    if tokens > limits.APP_TOKENS:
        raise BPEError(
            f"{quoted(name)} has entries for over {limits.APP_TOKENS:,} tokens, the limit in the "
            "app. The command `bpe-lab encode` takes a larger vocabulary."
        )


# Writing


def write(tokenizer: Tokenizer, format: str, name: str | None = None) -> dict[str, bytes]:
    """Write a tokenizer's files, one of which is called `name`, and return them by their names.

    They are read back. That shows what the format has lost, and whether unusual tokens have made
    one simple format look like another.
    """
    row = writable(format)
    if row.module is native:
        return {row.file_names(name)[0]: native.write(tokenizer)[0]}
    # Only our own format can give one id two names.
    aliases = export.second_names(tokenizer.specials)
    specials = tuple(special for special in tokenizer.specials if special not in aliases)
    try:
        written = row.module.write(replace(tokenizer, specials=specials) if aliases else tokenizer)
        contents = dict(zip(row.file_names(name), written, strict=True))
        export.note_losses(tokenizer, _read_back(contents, row))
    except (export.UnfitError, DamagedError) as error:
        raise BPEError(
            f"The {format} format cannot hold this tokenizer: {error}. "
            "Use bpe-lab, which holds any."
        ) from None
    return contents


def _read_back(contents: dict[str, bytes], row: Format) -> Tokenizer:
    main = (item for item in contents.items() if item[0] not in row.written_beside)
    sources = [TokenizerFile(*item, contents.get, True, as_split("none")) for item in main]
    try:
        for source in sources:
            if (taken_for := _format_of(source)) is not row:
                raise DamagedError(f"it looks like another format ({taken_for.description})")
        return noted(read, sources[0]).value
    except BPEError as error:
        cause = str(error).removesuffix(".")
        raise export.UnfitError(f"the file would not load again ({cause})") from None


def writable(format: str) -> Format:
    """Give a format's row, or say that the format is not written."""
    if format not in WRITABLE:
        raise BPEError(f"Cannot write the format {quoted(format)}. Use {', '.join(WRITABLE)}.")
    return FORMATS[format]
