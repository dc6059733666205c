"""The renderer's scripts and styles, and pictures as web pages that need no server."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Literal

from bpe.display.legend import Json

# JavaScript and CSS files, joined into the single strings that a page is given.
#
# There is no build step. A module's imports are put before it, and the keywords are taken out.

RENDERER = Path(__file__).parent / "browser"
_IMPORT = re.compile(r'^import [^;]+ from "(\.[\w./]+)";\n', re.MULTILINE)


@cache
def read(*names: str, folder: Path = RENDERER) -> str:
    """Read some files of a folder, one after another."""
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in names)


def script(*modules: Path) -> str:
    """Join some JavaScript modules and all that they import into one script."""
    sources: dict[Path, str] = {}

    def visit(module: Path) -> None:
        if module not in sources:
            source = read(module.name, folder=module.parent)
            for imported in _IMPORT.findall(source):
                visit((module.parent / imported).resolve())
            sources[module] = source

    for module in modules:
        visit(module.resolve())
    return re.sub(r"(?m)^export ", "", _IMPORT.sub("", "\n".join(sources.values())))


# The player, or a still picture, as one HTML file that needs no server and no network.

Drawing = Literal["player", "view"]  # each has a script and a style sheet of its name

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none';
  script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>{style}</style>
<main id="player"><noscript>{still}</noscript></main>
<footer class="lab hint">Made with BPE Lab. {note}</footer>
<script type="application/json" id="data">{data}</script>
<script type="module">
{script}
const data = JSON.parse(document.getElementById("data").textContent);
startAlone({kind}, document.getElementById("player"), data);
</script>
</html>
"""


def page(player: Json) -> bytes:
    """Write the HTML file. `player` is data for the player, as `players.take_last_shown` makes."""
    return document("player", player, " ".join(left_out(json.loads(player["window"])))).encode()


def document(kind: Drawing, data: Json, note: str, still: str = "") -> str:
    """Write a whole page. `note` goes at its foot, and `still` is for readers without scripts."""
    return _PAGE.format(
        title="Tokenization, step by step" if kind == "player" else "A text as tokens",
        style=style(kind, "standalone.css"),
        still=still,
        note=f"Use the arrow keys to step. {note}" if kind == "player" else note,
        data=in_script(data),
        script=script(RENDERER / f"{kind}.js", RENDERER / "alone.js"),
        kind=kind.capitalize(),
    )


def left_out(window: Json) -> list[str]:
    """Say in sentences how much of a long replay a window holds."""
    first, last, notes = window["first"], window["first"] + len(window["frames"]) - 1, []
    if (first, last) != (0, window["total"]):
        notes.append(f"This player holds steps {first:,} to {last:,} of {window['total']:,}.")
    if window["pages"] > 1:
        notes.append(f"It shows page {window['page'] + 1:,} of the text's {window['pages']:,}.")
    return notes


def style(kind: Drawing, host: str) -> str:
    """Join the style sheets of a picture. The `host` sheet supplies what Streamlit would."""
    return read("base.css", "tokens.css", f"{kind}.css", host)


def in_script(value: object) -> str:
    """Write a value as JSON in which no text can end the script that holds it."""
    return json.dumps(value).replace("<", "\\u003c")
