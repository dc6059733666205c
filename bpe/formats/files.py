"""Bytes to text, and files read and written safely."""

import contextlib
import os
import re
import secrets
from collections.abc import Iterator, Mapping
from pathlib import Path

import webencodings

from bpe.errors import BPEError, quoted

_BLOCK = 1 << 18


def decode(data: bytes, name: str, encoding: str = "utf-8") -> str:
    """A BOM decides the encoding, else `encoding` does. Nothing is guessed."""
    with _decoding(name, encoding):
        text: str = webencodings.decode(data, encoding, errors="strict")[0]
        return text


def stream(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """A text file in blocks, with its line ends as they are."""
    with on_disk("read", path), _decoding(path.name, encoding), path.open("rb") as file:
        blocks = iter(lambda: file.read(_BLOCK), b"")
        yield from webencodings.iter_decode(blocks, encoding, errors="strict")[0]


def lines(text: str) -> list[str]:
    """Split at LF and CRLF only, since a token may hold U+2028 or U+0085."""
    return re.split(r"\r?\n", text)


def write(contents: Mapping[Path, bytes]) -> None:
    """Write each file beside its place, and move them in only once all are complete."""
    drafts = {path: path.parent / f".{secrets.token_hex(8)}.part" for path in contents}
    try:
        for path, draft in drafts.items():
            with on_disk("write", path), draft.open("xb") as file:
                file.write(contents[path])
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            with on_disk("write", path):
                draft.replace(path)
    finally:
        for draft in drafts.values():
            with contextlib.suppress(OSError):
                draft.unlink()


@contextlib.contextmanager
def on_disk(action: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = error.strerror or error
        raise BPEError(f"Cannot {action} {quoted(str(path), 300)}: {reason}.") from None


@contextlib.contextmanager
def _decoding(name: str, encoding: str) -> Iterator[None]:
    if not isinstance(encoding, str) or not encoding.isascii() or not webencodings.lookup(encoding):
        raise BPEError(
            f"There is no encoding called {quoted(encoding)}. Try utf-8, windows-1252 or utf-16."
        )
    try:
        yield
    except UnicodeError as error:
        tried = getattr(error, "encoding", encoding).replace("charmap", encoding)
        raise BPEError(
            f"{quoted(name)} is not {tried.upper()} text. If it is text in another encoding, "
            "such as windows-1252, choose that encoding or save the file as UTF-8."
        ) from None
