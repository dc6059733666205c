"""Answering a page's requests. `browser/site.js` sends them, and `parts.js` draws the answers.

A request holds all the student's work on the page, so the worker can be stopped at any time:

    page     the page's name
    work     {page: {"values": {...}, "changes": {...}}}; Encode also sends Train's
    action   the button that was pressed, if any
    window   what the player asks for, if anything

The answer has the new `work`, the part of it that a `link` holds, and the `parts` to draw.
Or it has only `refused`, if the work cannot be read.
"""

import io
import json
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import asdict, fields, is_dataclass, replace
from functools import cache
from typing import Any, Literal, get_args, get_origin, get_type_hints
from urllib.parse import urlencode

from bpe.display import player
from bpe.display.legend import Json, as_json
from bpe.engine.tokenizer import Tokenizer
from bpe.errors import BPEError, quoted, valid_text
from bpe.formats import catalogue
from bpe.site.forms import FORMS, Encode, Form, Host, Train
from bpe.teaching import exhibits
from bpe.teaching.exhibits import Link, Part
from bpe.teaching.lesson import course, experiments
from bpe.teaching.lesson.chapter import ChapterName, Choices
from bpe.teaching.lesson.experiments import Specimens

CHAPTER_PAGES: dict[str, ChapterName] = {f"learn-{name}": name for name in course.CHAPTERS}
LINK_VERSION = "v1"

_hints = cache(get_type_hints)


class UnusableError(BPEError):
    """A link, or saved work, holds something that a form has no place for."""


def serve(
    files: str, download: Callable[[str], Any], tell: Callable[[str], None]
) -> Callable[[str], str]:
    """Start answering in the browser. `files` is JSON that names each vocabulary's zip file."""
    zips = json.loads(files)

    @cache
    def load(name: str) -> Tokenizer:
        tell(f"Loading {catalogue.TITLES.get(name, name)}")
        if name not in zips or not (data := download(zips[name])):
            raise BPEError(f"The vocabulary {quoted(name)} could not be fetched from this site.")
        zipfile.ZipFile(io.BytesIO(data.to_bytes())).extractall(catalogue.home())
        return catalogue.read(name)

    host = Host(tuple(zips), load, tell)

    def reply(request: str) -> str:
        try:
            return as_json(answer(json.loads(request), host))
        except UnusableError as error:
            return as_json({"refused": str(error)})

    return reply


def answer(request: Json, host: Host) -> Json:
    """Apply the changes and the action, and work out what the page then shows."""
    page, work = request["page"], {}
    for name in reads(page):
        kept = request["work"].get(name, {})
        values = typed(FORMS.get(name, Choices), kept.get("values", {}))
        for field, value in kept.get("changes", {}).items():
            change = {field: getattr(typed(type(values), {field: value}), field)}
            is_form = isinstance(values, Form)
            values = values.change(host, **change) if is_form else replace(values, **change)
        work[name] = values
    if action := request.get("action"):
        work[page] = getattr(work[page], action[0])(host, *action[1:])

    if page in CHAPTER_PAGES:
        chapter = CHAPTER_PAGES[page]
        parts = course.exhibit(chapter, work[page], at_hand(chapter, host))
    else:
        first, *others = work.values()
        parts = exhibits.gathered(first.views(host, *others), first)
    link = {page: _shown(work[page], parts)}
    if page == "encode" and work[page].name == "trained":
        link["train"] = _shown(work["train"], [work["train"].inputs(host)])
    return {
        "work": {name: asdict(values) for name, values in work.items()},
        "link": link,
        "parts": [written(part, host, request.get("window")) for part in parts],
    }


def reads(page: str) -> list[str]:
    """Name the pages whose values decide what a page shows."""
    return [page, "train"] if page == "encode" else [page]


def at_hand(chapter: ChapterName, host: Host) -> Specimens | None:
    """Choose the tokenizers for a chapter of the second part, as the app does."""
    if chapter not in course.STUMBLES.chapters:
        return None
    kinds = (
        [n for n in kind if n in host.titles] for kind in (experiments.OLDER, experiments.NEWER)
    )
    return experiments.choose({names[0]: host.load(names[0]) for names in kinds if names})


def typed(kind: Any, value: Any) -> Any:
    """Turn JSON into a value of some type, since a link can hold anything.

    msgspec does this for the app, but it would be one more compiled package in the runtime.
    """
    if isinstance(kind, type) and is_dataclass(kind) and isinstance(value, dict):
        if value.keys() <= {field.name for field in fields(kind)}:
            return kind(**{name: typed(_hints(kind)[name], one) for name, one in value.items()})
    elif get_origin(kind) is tuple and isinstance(value, list | tuple):
        return tuple(typed(get_args(kind)[0], one) for one in value)
    elif get_origin(kind) is Literal:
        if value in get_args(kind):
            return value
    elif type(value) is kind and not (kind is int and value < 0):
        return valid_text(value) if kind is str else value
    raise UnusableError(
        f"This page cannot use the value {quoted(value)}, so it has started afresh."
    )


def _shown(values: Any, parts: list[Part]) -> Json:
    """Pick the fields that are on screen. Other texts, and answers, stay out of a link."""
    inputs = (one for one in exhibits.flattened(parts) if isinstance(one, exhibits.Input))
    names = {one.name for one in inputs} - {"answer"} | set(getattr(values, "linked", ()))
    return {name: value for name, value in asdict(values).items() if name in names}


def written(part: Part | str, host: Host, window: Json | None = None) -> Json:
    """Write a part as JSON. Its `kind` is its class's name."""
    data: Json = {"text": part} if isinstance(part, str) else dict(vars(part))
    match part:
        case exhibits.Row():
            data["parts"] = [written(inner, host, window) for inner in part.parts]
        case exhibits.Player(replay, step):
            request = {"step": min(step, replay.total)} | (window or {})
            data["replay"] = player.window(replay, request)
        case exhibits.Chart(figure):
            data["figure"] = json.loads(figure.to_json())
        case exhibits.Menu(options=options):
            data["options"] = list(options.items())
        case exhibits.Table(rows=rows):
            data["rows"] = [[written(cell, host) for cell in row] for row in rows]
        case Link(text):
            data = {"text": text, "address": address(part, host)}
    return data | {"kind": type(part).__name__}


def address(link: Link, host: Host) -> str | None:
    """Give a link's address on the site, or None if it needs the full app."""
    if link.page == "learn":
        return f"learn-{link.sections['learn']['chapter']}.html"
    if not (work := work_of(link, host)):
        return None
    return f"{next(iter(work))}.html#{urlencode({LINK_VERSION: as_json(work)})}"


def work_of(link: Link, host: Host) -> dict[str, Json]:
    """Set up the forms that a link describes, its own page first. Without one, give none."""

    def section(name: str) -> Mapping[str, Any]:
        return link.sections.get(name, {})

    practice = dict(section("practice"))
    page = practice.pop("tab", "exercises") if link.page == "practice" else link.page
    train = Train().change(host, example=link.example)
    given = {"train": asdict(train) | dict(section("training"))}
    given |= {"encode": {**section("picker"), **section("encoding")}, "exercises": practice}
    given["check"] = {"corpus_form": "text", "merges": ""} | practice
    try:
        work = {name: typed(FORMS[name], given[name]) for name in reads(page)}
    except (KeyError, BPEError):  # a page or a field that only the app has
        return {}
    if work.get("encode", Encode()).name not in ("trained", *host.vocabularies):
        return {}
    return {name: asdict(values) for name, values in work.items()}
