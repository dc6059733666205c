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
from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict, is_dataclass, replace
from functools import cache
from typing import Any, Literal, get_args, get_origin, get_type_hints
from urllib.parse import urlencode

from bpe.display import player
from bpe.display.legend import Json, as_json
from bpe.engine.tokenizer import Tokenizer
from bpe.errors import BPEError, quoted, valid_text
from bpe.formats import catalogue
from bpe.site.forms import PAGES, Encode, Form, Host, Train
from bpe.teaching import exhibits
from bpe.teaching.exhibits import Link, Part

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
    page, forms = request["page"], {}
    for name in _reads(page):
        kept = request["work"].get(name, {})
        form = _filled(name, kept.get("values", {}))
        for field, value in _fields(type(form), kept.get("changes", {})).items():
            form = form.change(host, **{field: value})
        forms[name] = form
    if action := request.get("action"):
        forms[page] = getattr(forms[page], action[0])(host, *action[1:])
    form, *others = forms.values()
    parts = exhibits.gathered(form.views(host, *others), form)
    link = {page: _shown(form, parts)}
    if isinstance(form, Encode) and form.name == "trained":
        link["train"] = _shown(forms["train"], [forms["train"].inputs(host)])
    return {
        "work": {name: asdict(form) for name, form in forms.items()},
        "link": link,
        "parts": [_written(part, host, request.get("window")) for part in parts],
    }


def _reads(page: str) -> list[str]:
    """Name the pages whose values decide what a page shows."""
    return [page, "train"] if page == "encode" else [page]


def _filled(page: str, values: Json) -> Any:
    """Fill in a page's form."""
    return replace(PAGES[page], **_fields(type(PAGES[page]), values))


def _fields(kind: type, values: Json) -> Json:
    return {name: _typed(_hints(kind).get(name), value) for name, value in values.items()}


def _typed(kind: Any, value: Any) -> Any:
    """Turn JSON into a value of some type, since a link can hold anything.

    msgspec does this for the app, but it would be one more compiled package in the runtime.
    """
    if isinstance(kind, type) and is_dataclass(kind) and isinstance(value, dict):
        return kind(**_fields(kind, value))
    if get_origin(kind) is tuple and isinstance(value, list | tuple):
        return tuple(_typed(get_args(kind)[0], one) for one in value)
    if get_origin(kind) is Literal and value in get_args(kind):
        return value
    if type(value) is kind and not (kind is int and value < 0):
        return valid_text(value) if kind is str else value
    raise UnusableError(
        f"This page cannot use the value {quoted(value)}, so it has started afresh."
    )


def _shown(form: Form, parts: list[Part]) -> Json:
    """Pick the fields that are on screen. Other texts, and answers, stay out of a link."""
    names = {one.name for one in exhibits.inputs_in(parts)} - {"answer"} | set(form.linked)
    return {name: value for name, value in asdict(form).items() if name in names}


def _written(part: Part | str, host: Host, window: Json | None = None) -> Json:
    """Write a part as JSON. Its `kind` is its class's name."""
    data: Json = {"text": part} if isinstance(part, str) else dict(vars(part))
    match part:
        case exhibits.Input(hint=hint) if hint:
            return _written(exhibits.Row(replace(part, hint=""), exhibits.Say(hint, "note")), host)
        case exhibits.Row():
            data["parts"] = [_written(inner, host, window) for inner in part.parts]
        case exhibits.Player(replay, step):
            request = {"step": min(step, replay.total)} | (window or {})
            data["replay"] = player.window(replay, request)
        case exhibits.Chart(figure):
            data["figure"] = json.loads(figure.to_json())
        case exhibits.Menu(options=options):
            data["options"] = list(options.items())
        case exhibits.Table(rows=rows):
            data["rows"] = [[_written(cell, host) for cell in row] for row in rows]
        case Link(text, "learn", sections):
            data = {"text": text, "address": f"learn-{sections['learn']['chapter']}.html"}
        case Link(text):
            data = {"text": text}  # with no address, it needs the full app
            if work := work_of(part, host):
                fragment = urlencode({LINK_VERSION: as_json(work)})
                data["address"] = f"{next(iter(work))}.html#{fragment}"
    return data | {"kind": type(part).__name__}


def work_of(link: Link, host: Host) -> dict[str, Json]:
    """Fill in the forms that a link describes, its own page first. Without one, give none."""
    given = defaultdict(dict, {name: dict(values) for name, values in link.sections.items()})
    page = given["practice"].pop("tab", "exercises") if link.page == "practice" else link.page
    given["train"] = asdict(Train().change(host, example=link.example)) | given["training"]
    given["encode"] = given["picker"] | given["encoding"]
    given["exercises"] = given["check"] = given["practice"]
    if given["encode"].get("name", "trained") not in ("trained", *host.vocabularies):
        return {}
    try:
        return {name: asdict(_filled(name, given[name])) for name in _reads(page)}
    except (KeyError, UnusableError):  # a page or a field that only the app has
        return {}
