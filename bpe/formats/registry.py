"""The table of tokenizer formats, and reading and writing through it.

A format is a row of `FORMATS`, and a module in tokenizers/ with these functions:

    matches(source)       Say whether a file is in the format.
    read(source, split)   Make the tokenizer, or raise `DamagedError`.
    write(tokenizer)      If it is written: give each file's content, or raise `UnfitError`.
    partners(name)        If it has two files: list what the other may be called, our own first.
"""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from types import ModuleType

from bpe import limits
from bpe.engine.pipeline.splits import Split, as_split
from bpe.engine.tokenizer import Tokenizer
from bpe.errors import BPEError, quoted
from bpe.formats import chat_templates, files, screening
from bpe.formats.notes import note, noted
from bpe.formats.tokenizers import (
    base64_pair,
    bert,
    gpt2,
    huggingface,
    minbpe,
    native,
    pair_table,
    pickled,
    sentencepiece,
    subword_nmt,
    tiktoken,
    word_list,
)
from bpe.formats.tokenizers.export import UnfitError, note_losses, second_names
from bpe.formats.tokenizers.reading import (
    COMPANIONS,
    MODEL_SETTINGS,
    SETTINGS,
    DamagedError,
    TokenizerFile,
)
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
        huggingface, "for tokenizers and transformers", "tokenizer.json", (SETTINGS,), on_hub=True
    ),
    "pair-table": Format(pair_table, "a JSON table of id pairs; unsplit", "tokenizer.json"),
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


def read(source: TokenizerFile, split: Split | None = None) -> Tokenizer:
    """Read a file of any format. `split` serves the formats that hold none."""
    try:
        tokenizer = _format_of(source).module.read(source, split)
    except DamagedError as error:
        raise type(error)(f"Cannot load {quoted(source.name)}: {error}.") from None
    return chat_templates.with_template(tokenizer, source)


def _format_of(source: TokenizerFile) -> Format:
    if what_it_is := screening.misfit(source):
        raise DamagedError(what_it_is)
    for format in FORMATS.values():
        if format.module.matches(source):
            return format
    raise DamagedError(
        f"it is cut short, is not saved as UTF-8, or is in none of these formats: "
        f"{', '.join(FORMATS)}"
    )


def read_path(path: Path, split: Split | None = None) -> Tokenizer:
    """Read a file, or the tokenizer in a folder."""
    file = _file_at(path)
    return read(replace(open_file(file), in_folder=file != path), split)


def files_at(path: Path) -> list[Path]:
    """List the files that `read_path` may take this tokenizer from."""
    file = noted(_file_at, path).value
    if not file.is_file():  # a pipe has no partner, and cannot be read twice
        return [file]
    return [file, *map(file.with_name, _format_of(open_file(file)).partners(file.name))]


def open_file(path: Path, beside: Path | None = None) -> TokenizerFile:
    """Open a tokenizer's file. Those that go with it are sought in its folder, or in `beside`."""
    folder = beside or path.parent

    def find(name: str) -> TokenizerFile | None:
        return open_file(folder / name) if os.path.isfile(folder / name) else None

    with files.on_disk("read", path), path.open("rb") as file:
        return TokenizerFile(path.name, file.read(limits.WHOLE_FILE + 1), find)


def among(contents: Mapping[str, bytes], name: str) -> TokenizerFile:
    """Open one of a folder's files that are held in memory."""

    def find(other: str) -> TokenizerFile | None:
        return among(contents, other) if other in contents else None

    return TokenizerFile(name, contents[name], find, in_folder=True)


def _file_at(path: Path) -> Path:
    """Give the path itself, or the tokenizer's file in the folder that it names."""
    with files.on_disk("read", path):
        if not path.is_dir():
            return path
        names = [file.name for file in path.iterdir() if file.is_file()]
    folder = f"The folder {quoted(str(path), 300)}"
    if not (found := tokenizer_names(names)):
        raise BPEError(f"{folder} holds no tokenizer file. {screening.GIVE_JSON}.")
    best, *others = found
    partners = {name for format in FORMATS.values() for name in format.partners(best)}
    is_model = best == "tokenizer.json" and (SETTINGS in names or MODEL_SETTINGS in names)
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
    older = (usual for usual, format in USUAL_NAMES if format.on_hub and usual != "tokenizer.json")
    return any(fnmatchcase(name, usual) for usual in (*older, "vocab.json"))


# Uploads, which have no folder, and which a browser may have renamed


def read_uploads(uploads: Mapping[str, bytes], split: Split | None = None) -> Tokenizer:
    """Read one tokenizer from a visitor's files, within the app's limits."""
    (first, *partner), companions = _sorted(uploads)
    unread = list(partner)

    def find(name: str) -> TokenizerFile | None:
        if name in (*COMPANIONS, "tokenizer.json"):
            return companions.get(name)
        unread.clear()  # under any other name, the reader wants the partner
        return partner[0] if partner else None

    try:
        tokenizer = read(replace(first, find=find, in_folder=True), split)
    except SplitNeededError:
        if not unread:
            raise
    if unread:
        raise BPEError(f"{quoted(first.name)} is a whole tokenizer. Upload it on its own.")
    _check_size(first.name, len(tokenizer))
    return tokenizer


def takes_split(uploads: Mapping[str, bytes]) -> bool:
    """Say whether some uploads are in a format that may hold no split."""
    try:
        main, _ = _sorted(uploads)
        return _format_of(among(uploads, main[0].name)).takes_split
    except BPEError:
        return False


def is_companion(name: str, data: bytes) -> bool:
    """Say whether a file only goes with a tokenizer, as its settings or its chat template."""
    return screening.companion_role(name, data) is not None


def _sorted(uploads: Mapping[str, bytes]) -> tuple[list[TokenizerFile], dict[str, TokenizerFile]]:
    """Sort uploads into a tokenizer's one or two files, and its companions by their usual names."""
    given = [TokenizerFile(name, data) for name, data in uploads.items()]
    for file in given:  # before anything parses it
        if len(file.data) > limits.APP_TOKENS and not _is_binary(file):
            _check_size(file.name, screening.estimated_tokens(file.text))
    roles = [screening.companion_role(file.name, file.data) for file in given]
    companions = {role: file for role, file in zip(roles, given, strict=True) if role}
    main = [file for role, file in zip(roles, given, strict=True) if not role] or given[:1]
    if companions and "tokenizer.json" in uploads:
        main = [file for file in main if not _is_older(file.name)]
    if not 1 <= len(main) <= 2 or len(companions) < len(roles) - roles.count(None):
        raise BPEError(
            "Upload one tokenizer at a time: one file, or two that belong together, with any "
            "files of settings."
        )
    return main, companions


def _is_binary(file: TokenizerFile) -> bool:
    return pickled.matches(file) or sentencepiece.matches(file) or bool(screening.misfit(file))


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
    aliases = second_names(tokenizer.specials)
    specials = tuple(special for special in tokenizer.specials if special not in aliases)
    try:
        written = row.module.write(replace(tokenizer, specials=specials) if aliases else tokenizer)
        contents = dict(zip(row.file_names(name), written, strict=True))
        note_losses(tokenizer, _read_back(contents, row))
    except UnfitError as error:
        raise BPEError(
            f"The {format} format cannot hold this tokenizer: {error}. "
            "Use bpe-lab, which holds any."
        ) from None
    return contents


def _read_back(contents: dict[str, bytes], row: Format) -> Tokenizer:
    sources = [among(contents, name) for name in contents if name not in row.written_beside]
    try:
        for source in sources:
            if (taken_for := _format_of(source)) is not row:
                raise DamagedError(f"it looks like another format ({taken_for.description})")
        return noted(read, sources[0], as_split("none")).value
    except BPEError as error:
        cause = str(error).removesuffix(".")
        raise UnfitError(f"the file would not load again ({cause})") from None


def writable(format: str) -> Format:
    """Give a format's row, or say that the format is not written."""
    if format not in WRITABLE:
        raise BPEError(f"Cannot write the format {quoted(format)}. Use {', '.join(WRITABLE)}.")
    return FORMATS[format]
