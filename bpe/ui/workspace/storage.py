"""A workspace as JSON: in a file, in a link, and in the rows that the browser stores.

A link holds the file, deflated and in base64. The browser has a row for each tab's work, and one
for each entry of History. A row is sent after every change, so each long text or file in it is
replaced by `{"parts": [digest, …]}`. The parts are sent once, and stored under their digests.
"""

import base64
import hashlib
import json
import zlib
from collections.abc import Callable, Collection, Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, is_dataclass, replace
from functools import cache, cached_property
from typing import Any, Literal

import msgspec

from bpe import limits
from bpe.errors import BPEError, quoted
from bpe.formats import files
from bpe.ui.workspace import contents, migrations
from bpe.ui.workspace.migrations import VERSION, Document
from bpe.ui.workspace.schema import Answers, Page, Workspace

FORMAT = "bpe-lab-workspace"
HEADER = {"format": FORMAT, "version": VERSION}
LINK_PARAMETER = "w"
_LINK_INFLATED = 10 * limits.MB  # deflate reaches about 1,000 to 1, so no true link holds more
LONGEST_INLINE = 1_000
PART = 1_500_000  # a multiple of 3, so that the parts of a file can be joined in base64
MOST_BULK = 2 * limits.WORKSPACE  # of one row's parts, with its files in base64
_START = 30  # characters of a long text that stay in the row, to name it by

# Whether a tab shows the work of the other visits in this browser.
OtherVisits = Literal["offered", "declined", "shown"]
Texts = dict[str | bytes, list[str]]  # long texts and files, each with the digests of its parts


def in_full(text: str | bytes) -> object:
    """Write a text as it is, and a file in base64 or, since that deflates better, as UTF-8."""
    try:
        return text if isinstance(text, str) else {"utf8": text.decode()}
    except UnicodeDecodeError as error:
        return base64.b64encode(error.object).decode()


def to_json(value: Any, write_text: Callable[[str | bytes], object] = in_full) -> Any:
    """Turn a value into JSON values. A dataclass leaves out the fields that have their defaults."""
    if hasattr(value, "__dataclass_fields__"):
        held = ((name, getattr(value, name), usual) for name, usual in _defaults(value.__class__))
        return {name: to_json(own, write_text) for name, own, usual in held if own != usual}
    if isinstance(value, tuple):
        return [to_json(entry, write_text) for entry in value]
    return write_text(value) if isinstance(value, str | bytes) else value


@cache
def _defaults(kind: Any) -> list[tuple[str, object]]:
    return list(vars(kind()).items())


def from_document(
    document: object, name: str = "This workspace", link_to: Page | None = None
) -> Workspace:
    """Read a workspace of any version from JSON values. A ValueError names a wrong field."""
    if not isinstance(document, dict) or document.pop("format", None) != FORMAT:
        raise BPEError(f"{name} is not a BPE Lab workspace. Tokenizers open under Encode.")
    if type(version := document.pop("version", None)) is not int or version < 1:
        raise ValueError("its version is not a whole number from 1")
    if version > VERSION:
        raise BPEError(f"{name} is from a newer BPE Lab (version {version}). Upgrade to open it.")
    migrations.upgrade(document, version, link_to)
    workspace = msgspec.convert(document, Workspace)
    _refuse_unknown_fields(document, workspace)
    return workspace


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
    return msgspec.json.encode(HEADER | to_json(workspace))


def from_file(data: bytes, name: str = "This workspace", link_to: Page | None = None) -> Workspace:
    """Read a workspace file. Messages call it `name`."""
    if len(data) > limits.WORKSPACE:
        raise BPEError(f"{name} is over {limits.megabytes(limits.WORKSPACE)}, the limit.")
    try:
        document = json.loads(files.decode(data, name), object_hook=_as_file)
        msgspec.json.encode(document)  # this refuses a lone surrogate, which no page could show
        return from_document(document, name, link_to)
    except (ValueError, RecursionError) as error:
        cause = str(error)[:200]  # it may quote a long value
        raise BPEError(f"{name} is cut short or damaged: {cause}. Ask for it again.") from None


def _as_file(entry: Document) -> object:
    """Turn a file that `in_full` wrote as UTF-8 back into bytes."""
    return entry["utf8"].encode() if isinstance(entry.get("utf8"), str) else entry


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


# In the browser


@dataclass(frozen=True)
class Content:
    """What one row holds. An entry of History has only a workspace."""

    workspace: Workspace = field(default_factory=Workspace)
    answers: Answers = field(default_factory=Answers)
    other_visits: OtherVisits = "offered"

    def work(self) -> set[Hashable]:
        """Collect all that the visitor has put into it."""
        answers = *self.answers.attempts, *self.answers.replies.items()
        return {*contents.pieces(self.workspace), *answers}


UNREADABLE = Content()  # it is told from an empty row with `is`


class Row(msgspec.Struct, rename={"id": "session", "written": "record"}, dict=True):
    """One stored workspace. In JSON, its fields have the names that `autosave.js` uses."""

    written: str
    digests: list[str]
    id: str = ""  # the row of a tab's present work has the tab's own id
    tab: str = ""  # the tab that stored it
    cause: str = ""  # what replaced it, to complete "Before …"; empty for a tab's present work
    saved_at: float = msgspec.field(name="savedAt", default=0)  # by the browser's clock

    def read(self, parts: Mapping[str, str] | None = None) -> Content:
        """Read the row, given its parts.

        Without them, a long text is its start and its digests. That is enough to name it, and to
        tell whether two rows hold the same text.
        """
        size = 0

        def joined(entry: Document) -> object:
            nonlocal size
            if "parts" not in entry:
                return entry
            if parts is None:
                return entry.get("start", "") + "".join(entry["parts"])
            size += sum(len(parts[digest]) for digest in entry["parts"])
            if size > MOST_BULK:
                raise ValueError("it is too large")
            return "".join(parts[digest] for digest in entry["parts"])

        try:
            document = json.loads(self.written, object_hook=joined)
            workspace = from_document(document.pop("workspace"))
            return replace(msgspec.convert(document, Content), workspace=workspace)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError, BPEError):
            raise BPEError("Some work that this browser had kept could not be read.") from None

    @cached_property
    def outline(self) -> Content:
        """What the row holds, read without its parts, or else UNREADABLE."""
        with suppress(BPEError):
            return self.read()
        return UNREADABLE


def to_row(content: Content, texts: Texts, id: str = "", cause: str = "") -> Row:
    """Write a row. `texts` gains its long texts, and saves working out their digests again."""
    digests: list[str] = []

    def stand_in(text: str | bytes) -> object:
        if len(text) <= LONGEST_INLINE:
            return _part(text, 0)
        if text not in texts:
            parts = (_part(text, start).encode() for start in range(0, len(text), PART))
            texts[text] = [hashlib.sha256(part).hexdigest()[:32] for part in parts]
        digests.extend(texts[text])
        return {"parts": texts[text], "start": text[:_START] if isinstance(text, str) else ""}

    document = to_json(content, stand_in)
    document["workspace"] = HEADER | document.get("workspace", {})
    return Row(json.dumps(document), list(dict.fromkeys(digests)), id, cause=cause)


def parts_of(texts: Texts, wanted: Collection[str]) -> dict[str, str]:
    """Give those of the wanted parts that these texts hold."""
    return {
        digest: _part(text, place * PART)
        for text, digests in texts.items()
        for place, digest in enumerate(digests)
        if digest in wanted
    }


def _part(text: str | bytes, start: int) -> str:
    part = text[start : start + PART]
    return part if isinstance(part, str) else base64.b64encode(part).decode()
