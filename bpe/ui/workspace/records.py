"""A workspace as a record for the browser to store, and back again.

A record is small JSON, so that it can be sent after every change. Each long text or file in it is
replaced by `{"parts": [digest, …]}`. The parts are sent once, and stored under their digests.
"""

import base64
import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

import msgspec

from bpe import limits
from bpe.errors import BPEError
from bpe.ui.workspace import storage
from bpe.ui.workspace.answers import Answers
from bpe.ui.workspace.migrations import Document
from bpe.ui.workspace.schema import Workspace

LONGEST_INLINE = 1_000
PART = 1_500_000  # a multiple of 3, so that the parts of a file can be joined in base64
MOST_BULK = 2 * limits.WORKSPACE  # of one record's parts, with its files in base64
_START = 30  # characters of a long text that stay in the record, to name it by

# Whether a tab shows the work of the other visits in this browser.
OtherVisits = Literal["offered", "declined", "shown"]


@dataclass(frozen=True)
class Record:
    """What one record holds. Those in the history have only a workspace."""

    workspace: Workspace = field(default_factory=Workspace)
    answers: Answers = field(default_factory=Answers)
    other_visits: OtherVisits = "offered"


class Writer:
    """Writes one session's records, and holds the long texts that they refer to."""

    def __init__(self) -> None:
        self._digests: dict[str | bytes, list[str]] = {}

    def write(self, record: Record) -> str:
        """Write a record."""
        workspace = storage.to_document(record.workspace, self._write_text)
        return json.dumps(storage.to_json(record, self._write_text) | {"workspace": workspace})

    def _write_text(self, text: str | bytes) -> object:
        if len(text) <= LONGEST_INLINE:
            return _part(text, 0)
        if text not in self._digests:
            parts = (_part(text, start).encode() for start in range(0, len(text), PART))
            self._digests[text] = [hashlib.sha256(part).hexdigest()[:32] for part in parts]
        start = {"start": text[:_START]} if isinstance(text, str) else {}
        return {"parts": self._digests[text], **start}

    def parts(self, wanted: Iterable[str]) -> dict[str, str]:
        """Give those of the wanted parts that are held here."""
        wanted = set(wanted)
        return {
            digest: _part(text, place * PART)
            for text, digests in self._digests.items()
            for place, digest in enumerate(digests)
            if digest in wanted
        }

    def keep_only(self, used: Iterable[str]) -> None:
        """Let go of the texts that none of these digests refers to."""
        used = set(used)
        self._digests = {text: own for text, own in self._digests.items() if used.issuperset(own)}

    @property
    def digests(self) -> set[str]:
        """The digests of the parts that are held."""
        return {digest for digests in self._digests.values() for digest in digests}

    @property
    def bulk(self) -> int:
        """The characters and bytes that are held."""
        return sum(map(len, self._digests))


def _part(text: str | bytes, start: int) -> str:
    part = text[start : start + PART]
    return part if isinstance(part, str) else base64.b64encode(part).decode()


def digests(written: str) -> list[str]:
    """List the parts that a record refers to."""
    lists = re.findall(r'{"parts": (\[.*?\])', written)  # inside a text, the quotes are escaped
    return list(dict.fromkeys(digest for listed in lists for digest in json.loads(listed)))


def read(written: str, parts: Mapping[str, str] | None = None) -> Record:
    """Read a record, given the parts that it refers to.

    Without them, a long text is its start and its digests. That is enough to name it, and to tell
    whether two records hold the same text.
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
        document = json.loads(written, object_hook=joined)
        workspace = storage.from_document(document.pop("workspace"))
        rest = msgspec.convert(document, Record)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, BPEError):
        raise BPEError("Some work that this browser had kept could not be read.") from None
    return Record(workspace, rest.answers, rest.other_visits)
