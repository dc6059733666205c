"""The player and the still pictures as a notebook's output, which needs no server or extension.

An output is a static figure, and a script that puts the live picture in its place. Where scripts
are stripped or not trusted, the figure stays.
"""

import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path

from bpe import limits
from bpe.display import figures, player, views, web
from bpe.display.encoded import Encoded
from bpe.display.figures import Figure
from bpe.display.legend import Json
from bpe.display.player import Replay
from bpe.display.sentences import counted
from bpe.display.svg.painter import STYLES

_OUTPUT = """<div class="bpe-output" data-bpe="{key}">{image}</div>{note}
<script>(() => {{
{script}
showInNotebook("{key}", {picture}, {settings}, {style});
}})();</script>"""


@dataclass(frozen=True, repr=False)
class Shown:
    """A live picture. A notebook draws it, and `save` writes it as a web page."""

    picture: Json
    settings: Json  # as `browser/mount.js` lists them
    still: Figure  # what is seen without scripts
    note: str = ""  # says what was left out

    def save(self, path: str | os.PathLike[str]) -> list[Path]:
        """Write one .html file that works offline, and return its path."""
        page = web.page(self.picture, self.settings, self.note, self.still.image())
        return figures.save({figures.destination(path, [".html", ".htm"]): page})

    def _repr_html_(self) -> str:
        picture, settings = web.in_script(self.picture), web.in_script(self.settings)
        return _OUTPUT.format(
            key=hashlib.sha256((picture + settings).encode()).hexdigest()[:16],
            image=self.still.image(),
            note=f"<p><small>{self.note}</small></p>" if self.note else "",
            script=_compact(web.script(web.RENDERER / "notebook.js")),
            picture=picture,
            settings=settings,
            style=web.in_script(_compact(web.style("theme.css", "notebook.css"))),
        )

    def __repr__(self) -> str:
        return f"<{self.still.title}: a notebook draws this, or use .save('name.html')>"


def of_replay(replay: Replay, step: int) -> Shown:
    """Make the player, open at a step. Of a long run it holds only the steps around that one."""
    window = player.window(replay, {"step": step, "steps": limits.NOTEBOOK_STEPS})
    note = player.left_out(window)
    if replay.total > limits.NOTEBOOK_STEPS:
        note += " For other steps, give bpe.show a step."
    still = figures.of_step(replay, step, STYLES["colour"])
    return Shown(window, {"step": step}, still, note)


def of_tokens(encoded: Encoded, is_whole: bool) -> Shown:
    """Show the first page of an encoded text beside its ids."""
    picture, ids = views.tokens_view(encoded), encoded.explanation.ids
    drawn = [item.id for item in encoded.items(0, limits.TOKENS_DRAWN) if item.id >= 0]
    is_cut = not is_whole or len(drawn) < len(ids)
    options = {"title": counted(len(drawn), "token"), "ids": str(drawn)}
    note = f"Only the first {counted(len(drawn), 'token')} are drawn." if is_cut else ""
    return of_view(picture, note, options)


def of_view(picture: Json, note: str = "", settings: Json | None = None) -> Shown:
    """Show a still picture, with its tooltips."""
    still = figures.of_view(picture, STYLES["colour"])
    return Shown(picture, settings or {}, still, note)


def _compact(source: str) -> str:
    """Drop indentation, comments, and the empty lines at which Markdown would take HTML to end."""
    lines = map(str.strip, re.sub(r"(?ms)^\s*/\*.*?\*/$", "", source).split("\n"))
    return "\n".join(line for line in lines if line and not line.startswith("//"))
