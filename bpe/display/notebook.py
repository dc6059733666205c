"""The player and the still pictures as a notebook's output, which needs no server or extension.

An output is a static figure, and a script that puts the live picture in its place. Where scripts
are stripped or not trusted, the figure stays.
"""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from bpe import limits
from bpe.display import figures, player, views, web
from bpe.display.encoded import Encoded
from bpe.display.figures import Figure
from bpe.display.legend import Json, as_json
from bpe.display.player import Replay
from bpe.display.sentences import counted
from bpe.display.svg.painter import STYLES

_OUTPUT = """<div class="bpe-output" data-bpe="{key}">{image}</div>{note}
<script>(() => {{
{script}
showInNotebook("{key}", {kind}, {data}, {style});
}})();</script>"""
_OPTIONS = {"mode": "symbols", "predict": False, "beats": False}


@dataclass(frozen=True, repr=False)
class Shown:
    """A live picture. A notebook draws it, and `save` writes it as a web page."""

    kind: web.Drawing
    data: Json
    still: Figure  # what is seen without scripts
    note: str = ""  # says what was left out

    def save(self, path: str | os.PathLike[str]) -> list[Path]:
        """Write one .html file that works offline, and return its path."""
        page = web.document(self.kind, self.data, self.note, self.still.image())
        return figures.save({figures.destination(path, [".html", ".htm"]): page})

    def _repr_html_(self) -> str:
        data = web.in_script(self.data)
        script = web.script(*(web.RENDERER / f"{n}.js" for n in (self.kind, "notebook")))
        return _OUTPUT.format(
            key=hashlib.sha256(data.encode()).hexdigest()[:16],
            image=self.still.image(),
            note=f"<p><small>{self.note}</small></p>" if self.note else "",
            script=_compact(script),
            kind=self.kind.capitalize(),
            data=data,
            style=web.in_script(_compact(web.style(self.kind, "notebook.css"))),
        )

    def __repr__(self) -> str:
        return f"<{self.still.title}: a notebook draws this, or use .save('name.html')>"


def of_replay(replay: Replay, step: int) -> Shown:
    """Make the player, open at a step. Of a long run it holds only the steps around that one."""
    steps = player.steps_around(step, replay.total, size=limits.NOTEBOOK_STEPS)
    built = player.build(replay, steps, 0)
    data = {"window": as_json(built), "step": step, "seek": "", "options": _OPTIONS}
    notes = web.left_out(built)
    if len(steps) <= replay.total:
        notes.insert(1, "For others, give bpe.show a step.")
    return Shown("player", data, figures.of_step(replay, step, STYLES["colour"]), " ".join(notes))


def of_tokens(encoded: Encoded, is_whole: bool) -> Shown:
    """Show the first page of an encoded text beside its ids."""
    picture, ids = views.tokens_view(encoded), encoded.explanation.ids
    drawn = [item.id for item in encoded.items(0, limits.TOKENS_DRAWN) if item.id >= 0]
    is_cut = not is_whole or len(drawn) < len(ids)
    options = {"title": counted(len(drawn), "token"), "ids": str(drawn)}
    note = f"Only the first {counted(len(drawn), 'token')} are drawn." if is_cut else ""
    return of_view(picture, note, options)


def of_view(picture: Json, note: str = "", options: Json | None = None) -> Shown:
    """Show a still picture, with its tooltips. There is no server to turn its pages."""
    data = {"picture": as_json(picture | {"pages": 1}), "mode": "symbols", **(options or {})}
    return Shown("view", data, figures.of_view(picture, STYLES["colour"]), note)


def _compact(source: str) -> str:
    """Drop indentation, and the empty lines at which Markdown would take HTML to end."""
    return "\n".join(filter(None, map(str.strip, source.split("\n"))))
