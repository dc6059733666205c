"""The site's pages as HTML. Each holds its own script, style and recordings, so it opens alone."""

from collections.abc import Iterator
from pathlib import Path

import jinja2

from bpe.display import web
from bpe.display.legend import Json
from bpe.display.training_replays import training_replay
from bpe.site import worker
from bpe.site.forms import FORMS, Host, Train
from bpe.teaching.exhibits import Link, Part, Player, Table
from bpe.teaching.lesson import course, plan

BROWSER = Path(__file__).with_name("browser")
_WHOLE_RUN = {"steps": 200}  # a window that lets any recorded run play without Python


def pages(host: Host, site: Json) -> dict[str, str]:
    """Write every page, under its file's name. `site` tells the script what else the site has."""
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(web.read("page.html", folder=BROWSER))
    shared = {
        "style": web.style("theme.css", str(course.STYLE), str(BROWSER / "site.css")),
        "script": web.script(course.SCRIPT, BROWSER / "site.js"),
        "site": site,
        "site_data": web.in_script(site),
        "forms": FORMS,
        "course": course,
        "plan": plan,
    }
    return {
        f"{data['page']}.html": template.render(
            shared | words, page=data["page"], data=web.in_script(data)
        )
        for words, data in _contents(host)
    }


def _contents(host: Host) -> Iterator[tuple[Json, Json]]:
    """Give each page's words, for the template, and its data, for the script."""
    teachers = list(plan.page())
    front: list[Part] = [Player(training_replay(Train().run(host)))]
    yield {"title": "Byte-pair encoding, one merge at a time"}, _still("index", front, host)
    yield {"title": plan.TITLE, "purpose": plan.PURPOSE}, _still("teachers", teachers, host)
    for page, name in worker.CHAPTER_PAGES.items():
        chapter, prose = course.CHAPTERS[name], course.prose(name, worker.at_hand(name, host))
        words = {"title": chapter.title, "chapter": name, "prose": prose}
        is_live = bool(chapter.exhibit.inputs)
        yield words, {"page": page, "live": is_live, "recordings": [_record(page, {}, host)]}
    # The class plan's steps are recorded too, so they also open at once.
    steps = [worker.work_of(link, host) for link in _links(teachers) if link.page != "learn"]
    for page, form in FORMS.items():
        works = [{}, *(work for work in steps if next(iter(work), None) == page)]
        recordings = [_record(page, work, host) for work in works]
        words = {"title": form.title, "purpose": form.purpose}
        yield words, {"page": page, "live": True, "recordings": recordings}


def _record(page: str, work: dict[str, Json], host: Host) -> Json:
    kept = {name: {"values": values} for name, values in work.items()}
    return worker.answer({"page": page, "work": kept, "window": _WHOLE_RUN}, host)


def _still(page: str, parts: list[Part], host: Host) -> Json:
    """Record a page that has no inputs. A link that needs the full app says so."""
    rows = (Table(p.text, [], [[p]]) if isinstance(p, Link) else p for p in parts)
    recording = {"work": {}, "parts": [worker.written(part, host, _WHOLE_RUN) for part in rows]}
    return {"page": page, "live": False, "recordings": [recording]}


def _links(parts: list[Part]) -> Iterator[Link]:
    for table in (part for part in parts if isinstance(part, Table)):
        yield from (cell for row in table.rows for cell in row if isinstance(cell, Link))
