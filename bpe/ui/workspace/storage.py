"""A workspace as a file or a link. Both hold the same JSON; a link's is deflated and in base64."""

import base64
import zlib
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Annotated, Any

import msgspec

from bpe import limits
from bpe.errors import BPEError, quoted
from bpe.formats import files
from bpe.ui.workspace import migrations
from bpe.ui.workspace.fields import between
from bpe.ui.workspace.migrations import VERSION, Document
from bpe.ui.workspace.schema import Page, Workspace

FORMAT = "bpe-lab-workspace"
LINK_PARAMETER = "w"
_LINK_INFLATED = 10 * limits.MB  # deflate reaches about 1,000 to 1, so no true link holds more

TextWriter = Callable[[str | bytes], object]


def in_full(text: str | bytes) -> object:
    """Write a text as it is, and a file in base64 or, since that deflates better, as UTF-8."""
    try:
        return text if isinstance(text, str) else {"utf8": text.decode()}
    except UnicodeDecodeError as error:
        return base64.b64encode(error.object).decode()


def to_json(value: Any, write_text: TextWriter = in_full) -> Any:
    """Turn a value into JSON values. A dataclass leaves out the fields that have their defaults."""
    if hasattr(value, "__dataclass_fields__"):
        held = ((name, getattr(value, name), usual) for name, usual in _defaults(value.__class__))
        return {name: to_json(own, write_text) for name, own, usual in held if own != usual}
    if isinstance(value, tuple):
        return [to_json(entry, write_text) for entry in value]
    return write_text(value) if isinstance(value, str | bytes) else value


@cache
def _defaults(kind: Any) -> list[tuple[str, object]]:
    return [
        (field.name, field.default_factory() if callable(field.default_factory) else field.default)
        for field in fields(kind)
    ]


def to_document(workspace: Workspace, write_text: TextWriter = in_full) -> Document:
    """Turn a workspace into JSON values, under the format's name and version."""
    return {"format": FORMAT, "version": VERSION, **to_json(workspace, write_text)}


def from_document(
    document: object, name: str = "This workspace", link_to: Page | None = None
) -> Workspace:
    """Read a workspace of any version from JSON values. A ValueError names a wrong field."""
    if not isinstance(document, dict) or document.pop("format", None) != FORMAT:
        raise BPEError(f"{name} is not a BPE Lab workspace. Tokenizers open under Encode.")
    version = msgspec.convert(document, _Versioned).version
    if version > VERSION:
        raise BPEError(f"{name} is from a newer BPE Lab (version {version}). Upgrade to open it.")
    del document["version"]
    migrations.upgrade(document, version, link_to)
    workspace = msgspec.convert(document, Workspace)
    _refuse_unknown_fields(document, workspace)
    return workspace


class _Versioned(msgspec.Struct):
    version: Annotated[int, between(1, 2**31)]


def _refuse_unknown_fields(written: Any, read: Any) -> None:
    """Raise a ValueError for a field that msgspec has passed over, since it may hold work."""
    if is_dataclass(read):
        for name, entry in written.items():
            if name not in read.__dataclass_fields__:
                raise ValueError(f"this version has no setting {quoted(name)}")
            _refuse_unknown_fields(entry, getattr(read, name))
    elif isinstance(read, tuple):
        for pair in zip(written, read, strict=True):
            _refuse_unknown_fields(*pair)


def to_file(workspace: Workspace) -> bytes:
    """Write a workspace file."""
    return msgspec.json.encode(to_document(workspace))


def from_file(data: bytes, name: str = "This workspace", link_to: Page | None = None) -> Workspace:
    """Read a workspace file. Messages call it `name`."""
    if len(data) > limits.WORKSPACE:
        raise BPEError(f"{name} is over {limits.megabytes(limits.WORKSPACE)}, the limit.")
    try:
        document = _with_files(msgspec.json.decode(files.decode(data, name)))
        return from_document(document, name, link_to)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        cause = str(error)[:200]  # it may quote a long value
        raise BPEError(f"{name} is cut short or damaged: {cause}. Ask for it again.") from None


def _with_files(value: Any) -> Any:
    """Turn each file that `in_full` wrote as UTF-8 back into bytes."""
    match value:
        case {"utf8": str(text)}:
            return text.encode()
        case dict():
            return {name: _with_files(entry) for name, entry in value.items()}
        case list():
            return list(map(_with_files, value))
    return value


def pack(workspace: Workspace) -> str:
    """Write a workspace as the value of a link's parameter."""
    return base64.urlsafe_b64encode(zlib.compress(to_file(workspace))).decode().rstrip("=")


def unpack(packed: str, link_to: Page | None = None) -> Workspace:
    """Read a packed workspace. `link_to` is the page whose address it came in, if any."""
    inflater, most = zlib.decompressobj(), _LINK_INFLATED
    try:
        data = inflater.decompress(base64.urlsafe_b64decode(packed + "=="), most)
    except (ValueError, zlib.error):
        data = b""
    if len(data) >= most:
        raise BPEError(f"This link is too large: it unpacks to over {limits.megabytes(most)}.")
    if not inflater.eof:
        raise BPEError("This link is damaged or cut short. Ask for it again, and copy all of it.")
    return from_file(data, "This link", link_to)


def link(workspace: Workspace, base: str) -> str | None:
    """Make an address that holds all of a workspace, or None if it would be too long."""
    lengths: list[int] = []
    to_json(workspace, lambda text: lengths.append(len(text)))
    if sum(lengths) > _LINK_INFLATED // 8:
        return None
    path = "" if workspace.page == "train" else workspace.page
    url = f"{base.rstrip('/')}/{path}?{LINK_PARAMETER}={pack(workspace)}"
    return url if len(url) <= limits.LINK else None
