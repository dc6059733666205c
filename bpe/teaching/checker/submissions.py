"""Collecting what a class handed in, from files, folders and zips, and sorting it by student."""

import io
import os
import re
import unicodedata
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import BinaryIO, NamedTuple

from bpe import limits
from bpe.engine.work import effort
from bpe.errors import BPEError, valid_text
from bpe.formats import files
from bpe.teaching.checker.documents import TOO_LARGE, Submission

# What operating systems and editors leave beside a student's files.
_LITTER = re.compile(
    r"(?i)(?:^|/)(?:\.[^/.][^/]*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini|~\$[^/]*)(?:/|$)"
)
_OFFICE = (".docx", ".xlsx", ".pptx", ".odt", ".ods", ".pages", ".numbers", ".npz", ".pt")
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError, RuntimeError)
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1  # flags of an entry in a zip

# How course sites name a student's files or folder.
_CANVAS = re.compile(
    r"(?:(?P<name>.+?)_)??(?:LATE_)?(?P<id>anon_[A-Za-z0-9]+|[0-9]+)_(?:LATE_)?"
    r"(?:[0-9]+_.+|text\.html|link\.html)"
)
_MOODLE = re.compile(r"(?P<name>.+)_(?P<id>[0-9]+)_assignsubmission_.+")
_GRADESCOPE, _GRADESCOPE_NAMES = re.compile("submission_[0-9]+"), "submission_metadata.yml"

# Words that say what a file or a folder holds, and not whose it is.
_CONTENTS = re.compile(
    r"(?i)(?<![^\W\d_])(?:merges?|vocab(?:ulary)?|encoder|model|tokeni[sz]er|train(?:er|ing)?|bpe"
    r"|main|utils?|code|src|tests?|out(?:puts?)?|results?|logs?|data|corpus|readme|report|writeup"
    r"|notes|requirements|solution|my(?=[_-])|final|old|config|special|tokens|map)(?![^\W\d_])"
)
_VOCABULARY = re.compile(r"(?i)(?:vocab|encoder)(?!.*(?:merge|\.bpe$|\.py$))[^/]*$")
_FROM_THE_COURSE = re.compile(r"(?i)(?:^|/)fixtures/|(?:reference|expected)[^/]*$")
_NO_LIST = re.compile(
    r"(?i)(?:readme|report|write-?up|notes|requirements|licen[cs]e|corpus|config|_map)(?!.*merge)[^/]*$"
    r"|\.(?:py|ipynb|c|cpp|h|java|js|rs|go|sh|toml|lock|tex|pdf|docx?|png|jpe?g)$"
)


class Student(NamedTuple):
    """One student, and every file that they handed in. Those that may be the list come first."""

    name: str
    id: str
    files: tuple[Submission, ...]

    @property
    def lists(self) -> list[Submission]:
        """The files that are not, by their names, code, reports, vocabularies or the course's."""
        lists = [file for file in self.files if _may_be_list(file)]
        own = [file for file in lists if not _FROM_THE_COURSE.search(file.name)]
        return own if own or self.others else lists

    @property
    def others(self) -> list[Submission]:
        """The code, notebooks and reports."""
        return [file for file in self.files if _NO_LIST.search(file.name)]


def from_paths(paths: Iterable[Path]) -> list[Submission]:
    """Collect the files among some files, folders and zips. One that cannot be opened says why."""
    found: list[Submission] = []

    def refused(error: OSError) -> None:
        found.append(_failed(error.filename, f"Cannot open this folder: {error.strerror}."))

    for path in paths:
        if not os.path.isdir(path):
            found += _from_file(path)
            continue
        for folder, folders, names in os.walk(path, onerror=refused):
            folders[:] = [name for name in folders if not _LITTER.search(name)]
            for file in (Path(folder, name) for name in names if not _LITTER.search(name)):
                is_ordinary = os.path.isfile(file)  # reading a pipe would wait for ever
                found += _from_file(file) if is_ordinary else [_failed(file, "This is no file.")]
    return found


@effort(uploads=10)  # a zip holds many times its own size
def from_uploads(uploads: Iterable[tuple[str, bytes]]) -> tuple[Student, ...]:
    """Sort uploaded files and zips by student. Two uploads of one name are two students'."""
    room, found, seen = _Room(limits.APP_UNZIPPED), [], defaultdict[str, int](int)
    for name, data in uploads:
        seen[name] += 1
        path = PurePosixPath(name)
        numbered = name if seen[name] == 1 else f"{path.stem} ({seen[name]}){path.suffix}"
        found += _unpacked(numbered, io.BytesIO(data), room)
    return tuple(by_student(found))


def one_student(given: object) -> Student:
    """Take what `bpe.check` was given as one student's work: a path, a text, or Python's data."""
    if not isinstance(given, os.PathLike):
        return Student("", "", (Submission("", given),))
    path = Path(given)
    is_merges = os.path.isfile(path) and re.search("(?i)merges|model", path.name)
    beside = path.parent.glob("*") if is_merges else ()
    vocabularies = (f for f in beside if _VOCABULARY.search(f.name) and f != path and f.is_file())
    found = from_paths([path, *(f for f in vocabularies if _owner(f.name) == _owner(path.name))])
    return _student(path.stem, "", found or [_failed(path, "There are no files here.")])


def by_student(found: Sequence[Submission]) -> list[Student]:
    """Sort a class's files by student, in the order of the students' names."""
    names = {
        folder: student
        for file in found
        if file.name.endswith(_GRADESCOPE_NAMES) and isinstance(file.content, bytes)
        for folder, student in _gradescope_names(file.content.decode(errors="replace"))
    }
    found = [file for file in found if not file.name.endswith(_GRADESCOPE_NAMES)]
    paths = [PurePosixPath(file.name).parts for file in found]
    levels = zip(*(path[:-1] for path in paths), strict=False)
    top = len(list(takewhile(lambda folders: len({*folders}) == 1, levels)))  # that all are in
    # A student's own folder is the outermost that has a file in it, or a folder such as src.
    homes = {path[:n] for path in paths for n in range(top + 1, len(path)) if _ends_name(path, n)}
    canvas_ids = defaultdict[object, set[str]](set)
    for path in paths:
        canvas_ids[path[:-1]].update(m["id"] for m in [_CANVAS.fullmatch(path[-1])] if m)

    def whose(path: tuple[str, ...]) -> tuple[str, str]:
        for depth, part in enumerate(path):
            if _GRADESCOPE.fullmatch(part):
                return names.get(part, (part, ""))
            # In a student's own folder, a name such as merges_10_05_b.txt only looks like Canvas's.
            is_shared = depth == top or len(canvas_ids[path[:depth]]) > 1
            if named := _MOODLE.fullmatch(part) or (is_shared and _CANVAS.fullmatch(part)):
                return (named["name"] or "").removesuffix("LATE") or named["id"], named["id"]
        home = next((path[top:n] for n in range(len(path)) if path[:n] in homes), ())
        if len(home) > 1 or (home and _owner(home[0])):
            return "/".join(home).removesuffix(".zip"), ""
        return _owner(path[-1]), ""

    groups = defaultdict[tuple[str, str], list[Submission]](list)
    for file, path in zip(found, paths, strict=True):
        groups[whose(path)].append(file)
    # Where no name says whose they are, each list is another student's.
    for file in sorted(filter(_may_be_list, groups.get(("", ""), ())), key=_list_first)[1:]:
        groups["", ""].remove(file)
        groups[file.name, ""].append(file)
    students = [_student(name, id, its) for (name, id), its in groups.items()]
    return sorted(students, key=lambda student: _in_name_order(student.name))


def _ends_name(path: Sequence[str], depth: int) -> bool:
    return depth == len(path) - 1 or not _owner(path[depth])


def _owner(name: str) -> str:
    """Return what is left of a file's name without the words for its contents.

    >>> _owner("ana_merges.txt"), _owner("ana-vocab.json"), _owner("README.md")
    ('ana', 'ana', '')
    """
    return _CONTENTS.sub("", PurePosixPath(name).stem).strip(" ._-")


def _student(name: str, id: str, found: Sequence[Submission]) -> Student:
    """Put a student's files in order, and give each list the vocabulary that came with it."""
    found = sorted(found, key=_list_first)
    if not name or name.startswith("("):  # the files' names do not say whose they are
        name = PurePosixPath(found[0].name).name
    return Student(name, id, tuple(_with_vocabulary(file, found) for file in found))


def _with_vocabulary(file: Submission, found: Sequence[Submission]) -> Submission:
    """Give a list the vocabulary in its own folder, or of several the one that is named alike."""

    def words(one: Submission) -> list[str]:
        return re.findall(r"[^\W\d_]+", _owner(one.name))

    folder = PurePosixPath(file.name).parent
    beside = [
        f for f in found if _VOCABULARY.search(f.name) and PurePosixPath(f.name).parent == folder
    ]
    beside = [one for one in beside if len(beside) == 1 or words(one) == words(file)]
    return file._replace(vocabulary=beside[0].content) if len(beside) == 1 else file


def _list_first(file: Submission) -> tuple[bool, bool, str]:
    return not _may_be_list(file), "merge" not in file.name, file.name


def _may_be_list(file: Submission) -> bool:
    return not _NO_LIST.search(file.name) and not _VOCABULARY.search(file.name)


def _gradescope_names(metadata: str) -> Iterator[tuple[str, tuple[str, str]]]:
    """Yield each folder in Gradescope's list of submissions, with its students' names and ids."""
    parts = re.split(r"(?m)^(submission_[0-9]+):", metadata)
    for folder, entry in zip(parts[1::2], parts[2::2], strict=True):
        submitters = re.split(r"(?m)^  :\w+:", entry.partition(":submitters:")[2])[0]
        names, ids = (
            ", ".join(map(_yaml_text, re.findall(rf"(?m):{key}: +(\S.*?)\s*$", submitters)))
            for key in ("name", "sid")
        )
        yield folder, (names or folder, ids or folder)


def _yaml_text(written: str) -> str:
    if written[0] == '"':
        return files.unescape(written[1:-1]).decode(errors="replace")
    return written[1:-1].replace("''", "'") if written[0] == "'" else written


@dataclass
class _Room:
    """What may still be taken out of a zip, and out of the zips inside it."""

    size: int = limits.UNZIPPED
    entries: int = limits.SUBMISSIONS


def _failed(name: str | Path, problem: str) -> Submission:
    return Submission(_shown(name), b"", problem=problem)


def _shown(name: str | Path) -> str:
    return unicodedata.normalize("NFC", valid_text(Path(name).as_posix()))


def _in_name_order(name: str) -> list[str]:
    """Sort without regard to case, and with 2 before 10."""
    parts = re.split("([0-9]+)", name.casefold())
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
        return [_failed(name, TOO_LARGE) if too_large else Submission(_shown(name), data)]
    if depth == limits.ZIP_DEPTH:
        return [_failed(name, f"This zip lies inside {depth} others. Unpack it first.")]
    try:
        with zipfile.ZipFile(file) as archive:
            found = list(_entries(name, archive, room, depth))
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
            yield _failed(path, TOO_LARGE)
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
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")
