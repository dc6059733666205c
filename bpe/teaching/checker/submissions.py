"""Collecting what a class handed in, from files, folders and the zips that course sites export."""

import io
import lzma
import os
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NamedTuple

from bpe import limits
from bpe.engine.work import effort
from bpe.errors import BPEError, valid_text
from bpe.formats import files

# What operating systems and editors leave beside a student's files.
_LITTER = re.compile(
    r"(?i)(?:^|/)(?:\.[^/.][^/]*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini|~\$[^/]*)(?:/|$)"
)
_OFFICE = (".docx", ".xlsx", ".pptx", ".odt", ".ods", ".pages", ".numbers", ".npz", ".pt")
_ZIP_ERRORS = (
    zipfile.BadZipFile, zlib.error, lzma.LZMAError, OSError, EOFError, ValueError, RuntimeError,
)  # fmt: skip
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1  # flags of an entry in a zip
_TOO_LARGE = f"This is over {limits.megabytes(limits.SUBMISSION)}, the limit for a list."


class Submission(NamedTuple):
    """One student's merges, as a file's bytes or as typed text."""

    name: str
    content: bytes | str
    vocabulary: bytes = b""  # the vocabulary file that came with it
    problem: str = ""  # why the file could not be opened


def from_paths(paths: Iterable[Path]) -> list[Submission]:
    """Collect the submissions in files, folders and zips. One that cannot be opened says why."""
    found: list[Submission] = []
    for path in paths:
        if not os.path.isdir(path):
            found += _from_file(path)
            continue
        inside: list[Submission] = []

        def refused(error: OSError, inside: list[Submission] = inside) -> None:
            inside.append(_failed(error.filename, f"Cannot open this folder: {error.strerror}."))

        for folder, folders, names in os.walk(path, onerror=refused):
            folders[:] = [name for name in folders if not _LITTER.search(name)]
            for file in (Path(folder, name) for name in names if not _LITTER.search(name)):
                is_ordinary = os.path.isfile(file)  # reading a pipe would wait for ever
                inside += _from_file(file) if is_ordinary else [_failed(file, "This is no file.")]
        found += sorted(inside, key=_in_name_order)
    return _with_vocabularies(found)


def vocabularies_beside(path: Path) -> list[Path]:
    """Find the vocabulary file that was saved together with a file of merges, if there is one."""
    key, is_vocabulary = _pairing_key(path.as_posix())
    if is_vocabulary or not key.endswith("*") or not os.path.isfile(path):
        return []
    return [file for file in path.parent.glob("*") if _pairing_key(file.as_posix()) == (key, True)]


@effort(uploads=10)  # a zip holds many times its own size
def from_uploads(uploads: Iterable[tuple[str, bytes]]) -> tuple[Submission, ...]:
    """Collect the submissions in uploaded files and zips."""
    left = _Room(limits.APP_UNZIPPED)
    found = [each for name, data in uploads for each in _unpacked(name, io.BytesIO(data), left)]
    return tuple(_with_vocabularies(found))


@dataclass
class _Room:
    """What may still be taken out of a zip, and out of the zips inside it."""

    size: int = limits.UNZIPPED
    entries: int = limits.SUBMISSIONS


def _failed(name: str | Path, problem: str) -> Submission:
    return Submission(_shown(name), b"", problem=problem)


def _shown(name: str | Path) -> str:
    return unicodedata.normalize("NFC", valid_text(Path(name).as_posix()))


def _in_name_order(submission: Submission) -> list[str]:
    """Sort without regard to case, and with 2 before 10."""
    parts = re.split("([0-9]+)", submission.name.casefold())
    return [part.zfill(20) if part.isdigit() else part for part in parts]


def _from_file(path: Path) -> list[Submission]:
    try:
        with files.on_disk("read", path), path.open("rb") as file:
            source = file if file.seekable() else io.BytesIO(file.read(limits.UNZIPPED))
            return _unpacked(_shown(path), source, _Room())
    except BPEError as error:
        return [_failed(path, str(error))]


def _unpacked(name: str, file: BinaryIO, room: _Room, depth: int = 0) -> list[Submission]:
    """Return the file as one submission or, if it is a zip, the submissions in it."""
    is_zip = file.read(4) in (b"PK\x03\x04", b"PK\x05\x06") and not name.lower().endswith(_OFFICE)
    file.seek(0)
    if not is_zip:
        data = file.read(limits.SUBMISSION + 1)
        too_large = len(data) > limits.SUBMISSION
        return [_failed(name, _TOO_LARGE) if too_large else Submission(_shown(name), data)]
    if depth == limits.ZIP_DEPTH:
        return [_failed(name, f"This zip lies inside {depth} others. Unpack it first.")]
    try:
        with zipfile.ZipFile(file) as archive:
            found = sorted(_entries(name, archive, room, depth), key=_in_name_order)
    except _ZIP_ERRORS:
        return [_failed(name, "This zip is damaged or cut short. Download it again.")]
    return found or [_failed(name, "This zip holds no files.")]


def _entries(name: str, archive: zipfile.ZipFile, room: _Room, depth: int) -> Iterator[Submission]:
    """Read a zip's files into memory. None is written to disk, so its name can do no harm."""
    named = ((entry, _entry_name(entry)) for entry in archive.infolist())
    wanted = [(e, inner) for e, inner in named if inner[-1:] != "/" and not _LITTER.search(inner)]
    if len(wanted) > room.entries:
        yield _failed(name, f"This zip takes the files past {limits.SUBMISSIONS:,}. Unpack it.")
        return
    room.entries -= len(wanted)
    # The smallest go first, so that one huge file cannot use up the room of the others.
    for entry, inner in sorted(wanted, key=lambda item: item[0].file_size):
        path = f"{name}/{inner}"
        if entry.flag_bits & _ENCRYPTED:
            yield _failed(path, "This file is locked with a password.")
        elif entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # The other methods unpack a whole block at once, however large it turns out to be.
            yield _failed(path, "This file is packed in an unusual way. Unpack the zip first.")
        elif entry.file_size > limits.SUBMISSION and not inner.lower().endswith(".zip"):
            yield _failed(path, _TOO_LARGE)
        elif entry.file_size > room.size:
            yield _failed(path, "The zip unpacks to too much to include this file. Unpack it.")
        else:
            room.size -= entry.file_size
            try:
                with archive.open(entry) as packed:
                    data = packed.read(entry.file_size + 1)
            except _ZIP_ERRORS:
                yield _failed(path, "This file is damaged in the zip. Download it again.")
            else:
                yield from _unpacked(path, io.BytesIO(data), room, depth + 1)


def _entry_name(entry: zipfile.ZipInfo) -> str:
    """Return an entry's name. macOS writes names in UTF-8 without saying so."""
    name = entry.filename
    if not entry.flag_bits & _UTF8_NAME:
        name = name.encode("cp437", "replace").decode(errors="replace")
        name = entry.filename if "\ufffd" in name else name
    return name.replace("\\", "/")


def _with_vocabularies(found: list[Submission]) -> list[Submission]:
    """Attach each vocabulary file to the merges of the same name, so that a student has one row."""
    keys = [_pairing_key(submission.name) for submission in found]
    owners = {key for key, is_vocabulary in keys if not is_vocabulary}
    vocabularies = {
        key: submission.content
        for submission, (key, is_vocabulary) in zip(found, keys, strict=True)
        if is_vocabulary and key in owners and isinstance(submission.content, bytes)
    }
    return [
        submission._replace(vocabulary=vocabularies.get(key, b""))
        for submission, (key, is_vocabulary) in zip(found, keys, strict=True)
        if not (is_vocabulary and key in vocabularies)
    ]


def _pairing_key(name: str) -> tuple[str, bool]:
    """Return what a vocabulary's name shares with that of its merges, and which of them this is.

    Canvas puts the student's number and then the file's own number into each name.

    >>> _pairing_key("ng_41_907_vocab-1.json"), _pairing_key("ng_41_906_merges.txt")
    (('/ng_41_*', True), ('/ng_41_*', False))
    """
    folder, _, file = name.rpartition("/")
    file = re.sub(r"^([a-z]+_(?:late_)?[0-9]+_)[0-9]+_", r"\1", file.lower())
    parts = re.fullmatch(r"(.*?)(vocabulary|vocab|encoder|merges|model)(?:-[0-9]+)?(\.\w+)?", file)
    if not parts:
        return name, False
    holds_merges = parts[2] in ("merges", "model") or parts[3] == ".bpe"
    return f"{folder}/{parts[1]}*", not holds_merges
