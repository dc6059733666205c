"""Bringing what earlier versions stored up to the present one. No other module knows of them.

A stored workspace leaves out the fields that have their defaults. So when a default changes, the
migration writes the old one in, and the workspace opens on the same content as before.
"""

import json
import re
import zlib
from base64 import urlsafe_b64decode
from collections.abc import MutableMapping
from contextlib import suppress
from typing import Any

from bpe import limits

VERSION = 3

Document = dict[str, Any]  # the JSON of a workspace, or of a part of one

# The sections that a page shows and that have old defaults, beside the one of its own name.
_SHOWN_BY = {"encode": {"encoding", "picker"}, "vocabulary": {"picker"}}


def upgrade(document: Document, version: int, link_to: str | None = None) -> None:
    """Change the JSON of a workspace of this version into that of the present version.

    A link to one page is given old defaults only there, so that it leaves the others as they are.
    """
    if link_to:
        document["page"] = link_to
    concerned = document.keys() | _SHOWN_BY.get(link_to or "", set())
    try:
        for migrate in (_from_version_1, _from_version_2)[version - 1 :]:
            migrate(document)
    except (AttributeError, LookupError, TypeError):
        raise ValueError("one of its settings is of the wrong kind") from None
    if link_to:
        for section in document.keys() - concerned - {str(document["page"])}:
            del document[section]


def _from_version_1(document: Document) -> None:
    document.setdefault("compare", {}).setdefault("tokenizers", ["trained", "words"])


def _from_version_2(document: Document) -> None:
    _training_from_version_2(document.get("training", {}))
    _explore_from_version_2(document)
    _picker_from_version_2(document.setdefault("picker", {}), document["compare"])
    document.setdefault("encoding", {}).setdefault("ends", "usual")
    if (practice := document.get("practice", {})).get("exam"):  # links must not hold its set
        practice["exam_set"] = practice.pop("seed", 1)
    practice["specials"] = " ".join(practice.get("specials", ()))
    _quote_specials(practice)


def _training_from_version_2(training: Document) -> None:
    _as_upload(training, "file")
    _quote_specials(training)
    size = 1 if training.get("algorithm") == "unigram" else 2  # ids in one step
    for place in (training, *training.get("bookmarks", ())):
        ids = [f"id:{id}" for id in place.pop("picks", ())]
        steps = [ids[start : start + size] for start in range(0, len(ids) - size + 1, size)]
        place["picks"] = [{"step": step, "tokens": tokens} for step, tokens in enumerate(steps)]


def _as_upload(section: Document, field: str) -> None:
    """Make one field of the two that held a file's name and its text."""
    name, text = section.pop(f"{field}_name", ""), section.pop(f"{field}_text", "")
    encoding = "utf-8-sig" if text.startswith("\ufeff") else "utf-8"  # reading takes one BOM off
    section[field] = {"name": name, "data": text.encode(encoding)}


def _explore_from_version_2(document: Document) -> None:
    vocabulary, compression, compare = (
        document.setdefault(name, {}) for name in ("vocabulary", "compression", "compare")
    )
    if vocabulary.get("tab") == "stones":
        vocabulary["tab"] = "shape"
    compression.setdefault("corpus", "own")
    compression.pop("domain_merges", None)
    if compression.get("tab") == "domains":
        del compression["tab"]
        if document.get("page") == "compression":
            document["page"], compare["tab"] = "compare", "files"
    compare.setdefault("probe", "case")
    _as_upload(compare, "parallel")


def _picker_from_version_2(picker: Document, compare: Document) -> None:
    """Give the one upload a name, and put the added special tokens with the others'."""
    files = zip(picker.pop("upload_names", []), picker.pop("upload_data", []), strict=True)
    upload = {field: picker.pop(f"upload_{field}", "") for field in ("split", "pattern")}
    upload["files"] = [{"name": name, "data": data} for name, data in files]
    renamed = {}
    if names := [file["name"] for file in upload["files"]]:
        title = min(names, key=lambda name: bool(re.search("config|_tokens|template", name)))
        picker["uploads"], renamed["uploaded"] = [upload | {"title": title}], f"upload:{title}"
    chosen = picker.get("name", "trained")
    picker["name"] = renamed.get(chosen, chosen)
    if "tokenizers" in compare:
        compare["tokenizers"] = [renamed.get(name, name) for name in compare["tokenizers"]]

    fields = picker.keys() & {"specials", "run_name", "run_length"}
    own: Document = {key: picker.pop(key) for key in fields}
    own["owner"] = (chosen == "hub" and picker.get("hub_id", "").strip()) or chosen
    every = [*picker.pop("added_to_others", []), own]
    picker["added"] = [one for one in every if one.get("specials") or one.get("run_length")]
    for added in picker["added"]:
        added["owner"] = renamed.get(added.get("owner"), added.get("owner", ""))
        _quote_specials(added)
    # Only \t and \n were escapes.
    picker["delimiter"] = re.sub(r"\\(?![tn])", r"\\\\", picker.get("delimiter", ""))


def _quote_specials(section: Document) -> None:
    """Put special tokens in quotes where needed, since only spaces used to part them."""
    names = section.get("specials", "").split()
    if re.search(r"""[,;'"“‘]|^[\[({][<\[]""", " ".join(names)):
        section["specials"] = json.dumps(names, ensure_ascii=False)


def upgrade_rows(listing: Document) -> tuple[list[Document], list[Document]]:
    """Give the browser's rows of the present version, and those made of what earlier ones stored.

    Version 1 kept only a tab's own workspace, packed as in a link. That becomes the `origin`.
    """
    present, old = [row for row in listing["rows"] if "tab" in row], []
    with suppress(ValueError, zlib.error):
        if packed := listing.get("packed"):
            deflated = urlsafe_b64decode(packed + "==")
            workspace = json.loads(zlib.decompressobj().decompress(deflated, limits.WORKSPACE))
            listing["origin"] = tab = listing["tab"]
            present.append(_row({"workspace": workspace}, session=tab, tab=tab))
    # Version 2 kept a tab's history inside its row.
    for row in (row for row in listing["rows"] if "tab" not in row):
        with suppress(ValueError, LookupError, TypeError, AttributeError):  # it stays as it is
            record, tab = json.loads(row["record"], object_hook=_with_starts), row["session"]
            answers = record.get("answers", {})
            answers["replies"] = {r["chapter"]: r["option"] for r in answers.get("replies", ())}
            for place, entry in enumerate(record.pop("history", [])):
                earlier = {"cause": entry.get("cause", "a change"), "session": f"{tab}-{place}"}
                content, saved_at = {"workspace": entry["workspace"]}, row["savedAt"] - 1 - place
                old.append(_row(content, tab=tab, savedAt=saved_at, **earlier))
            old.append(_row(record, session=tab, tab=tab, savedAt=row["savedAt"]))
    return present, old


def _row(content: Document, **fields: object) -> Document:
    written = json.dumps(content)
    lists = re.findall(r'{"parts": (\[.*?\])', written)  # inside a text, the quotes are escaped
    return {"record": written, "digests": [d for one in lists for d in json.loads(one)], **fields}


def _with_starts(section: Document) -> Document:
    """Version 2 did not say how a long text starts. Its files, which need none, are in a list."""
    for value in section.values():
        if isinstance(value, dict) and "parts" in value:
            value["start"] = "(a long text)".ljust(30)
    return section


def take_solved(parameters: MutableMapping[str, str]) -> list[Document]:
    """Take the solved exercises that version 1 listed out of an address, as attempts.

    >>> [attempt["kind"] for attempt in take_solved({"solved": "202-medium-13"})]
    ['count', 'encode']
    """
    listed = parameters.pop("solved", "")
    if not (found := re.fullmatch(r"([1-9][0-9]{0,5})-(easy|medium|hard)-([0-9]+)", listed)):
        return []
    seed, level, numbers = found.groups()
    return [
        {"seed": int(seed), "level": level, "kind": kind, "solved": True}
        for number, kind in enumerate(("count", "merge", "encode", "decode", "ratio"), 1)
        if str(number) in numbers
    ]
