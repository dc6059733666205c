"""Turning bytes into text and escapes into bytes, and reading and writing files safely."""

import codecs
import contextlib
import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path, PurePath

import webencodings

from bpe.errors import BPEError, quoted, valid_text

BLOCK = 1 << 18

_SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
_DOCUMENTS = (".docx", ".doc", ".odt", ".pages", ".pdf")
# JSON writes an emoji as two escapes, so a run of \u escapes is taken as one.
_ESCAPE = re.compile(
    r"""(\\[bfnrt"'\\/]|\\xHH|(?:\\uHHHH)+|\\U00(?:0H|10)HHHH)""".replace("H", "[0-9a-fA-F]")
)


def decode(data: bytes, name: str, encoding: str | None = None, *, keep_bom: bool = False) -> str:
    """Turn bytes into text, in the encoding that a BOM names, or else the one given, or UTF-8.

    Pass `encoding` only where the user can choose it, since the error then suggests another.
    With `keep_bom` the data is plain UTF-8, and a BOM is a character like any other.
    """
    return "".join(decode_blocks([data], name, encoding, keep_bom=keep_bom))


def decode_blocks(
    data: Iterable[bytes], name: str, encoding: str | None = "utf-8", *, keep_bom: bool = False
) -> Iterator[str]:
    """Turn blocks of bytes into blocks of text, as `decode` does."""
    is_known = isinstance(encoding, str) and encoding.isascii() and webencodings.lookup(encoding)
    if encoding is not None and not is_known:
        raise BPEError(
            f"There is no encoding called {quoted(encoding)}. Try utf-8, windows-1252 or utf-16."
        )
    try:
        if keep_bom:
            yield from codecs.iterdecode(data, "utf-8")
        else:
            yield from webencodings.iter_decode(data, encoding or "utf-8", errors="strict")[0]
    except UnicodeError as error:
        tried = getattr(error, "encoding", "charmap").replace("charmap", encoding or "utf-8")
        suffix = PurePath(name).suffix.lower()
        if suffix in _SPREADSHEETS:
            cause = "is a spreadsheet. Save it as CSV, with the file type “CSV UTF-8”."
        elif suffix in _DOCUMENTS:
            cause = "is a document. Save it as plain text, in UTF-8."
        else:
            cause = f"is not {tried.upper()} text. If it is text, save it as UTF-8"
            cause += ", or choose its encoding, such as windows-1252." if encoding else "."
        raise BPEError(f"{quoted(name, 300)} {cause}") from None


def unescape(
    written: str, *, of_bytes: bool = False, plain: Callable[[str], bytes] | None = None
) -> bytes:
    r"""Read the backslash escapes that Python and JSON print. Any other backslash stays.

    In a printed string \xe9 is the letter é, and in printed bytes (`of_bytes`) it is one byte.
    `plain` reads the text between the escapes, where that has a notation of its own.

    >>> unescape(r"caf\xe9\n"), unescape(r"caf\xe9\n", of_bytes=True), unescape(r"\d")
    (b'caf\xc3\xa9\n', b'caf\xe9\n', b'\\d')
    >>> unescape(r"\ud83c\udf75").decode()
    '🍵'
    """
    parts = []
    for index, part in enumerate(_ESCAPE.split(written)):
        if index % 2 == 0:
            parts.append((plain or _utf8)(part))
        elif of_bytes and part.startswith(r"\x"):
            parts.append(bytes.fromhex(part[2:]))
        else:
            parts.append(_utf8(part.replace(r"\/", "/").encode().decode("unicode_escape")))
    return b"".join(parts)


def _utf8(text: str) -> bytes:
    """Encode text whose surrogates are pairs from JSON, or stray bytes as Python keeps them."""
    joined = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")
    try:
        return joined.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        return valid_text(joined).encode()


def stream(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """Read a text file in blocks, leaving its line ends as they are."""
    return decode_blocks(blocks(path), path.name, encoding)


def blocks(path: Path) -> Iterator[bytes]:
    """Read a file's bytes in blocks, so that a large file need not fit in memory."""
    with on_disk("read", path), path.open("rb") as file:
        yield from iter(lambda: file.read(BLOCK), b"")


def lines(text: str) -> list[str]:
    """Split a text at LF and CRLF only, since a token may hold U+2028 or U+0085."""
    return re.split(r"\r?\n", text)


def check_writable(path: Path) -> None:
    """Raise an error if `write` could not put a file here. The check leaves nothing behind."""
    with on_disk("write", path):
        if path.exists() and not path.is_file():  # moving a file onto a device would replace it
            raise OSError("it is not an ordinary file")
        if path.exists() and not os.access(path, os.W_OK):
            raise OSError("it is read-only")
        folder = next(parent for parent in _target(path).parents if parent.exists())
        # Not `tempfile`: on Windows before Python 3.13 it tries a read-only folder for ever.
        probe = _draft_in(folder)
        probe.touch(exist_ok=False)
        probe.unlink()


def checked_path(value: object) -> str:
    """Return a user's path as a string, or say that it is none."""
    path = os.fspath(value) if isinstance(value, str | os.PathLike) else None
    if not isinstance(path, str) or not path or "\0" in path:
        raise BPEError(f"{quoted(value)} is not a path.")
    return path


def write(contents: Mapping[Path, bytes]) -> None:
    """Write files so that none is ever left half written.

    Each is written under a temporary name, and they are renamed only once all are complete.
    """
    for path in contents:
        check_writable(path)
    drafts = {path: _draft_in(_target(path).parent) for path in contents}
    try:
        for path, draft in drafts.items():
            with on_disk("write", path):
                draft.parent.mkdir(parents=True, exist_ok=True)
                with draft.open("xb") as file:
                    with contextlib.suppress(OSError):  # a private file stays private
                        shutil.copymode(path, draft)
                    file.write(contents[path])
                    file.flush()
                    os.fsync(file.fileno())
        for path, draft in drafts.items():
            with on_disk("write", path):
                draft.replace(_target(path))
    finally:
        for draft in drafts.values():
            with contextlib.suppress(OSError):
                draft.unlink()


def _draft_in(folder: Path) -> Path:
    return folder / f".{secrets.token_hex(8)}.part"


def _target(path: Path) -> Path:
    """Follow any symbolic links, so that a link is written through and not replaced."""
    return Path(os.path.realpath(path))


@contextlib.contextmanager
def on_disk(action: str, path: Path) -> Iterator[None]:
    """Turn an error of the operating system into a message: "Cannot <action> <path>: <why>"."""
    try:
        yield
    except OSError as error:
        reason = error.strerror or error
        raise BPEError(f"Cannot {action} {quoted(str(path), 300)}: {reason}.") from None
