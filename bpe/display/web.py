"""The renderer's scripts and styles, and pictures as HTML that needs no server.

There is no build step: a JavaScript module's imports are put before it, and the keywords taken out.
"""

import hashlib
import re
from functools import cache
from pathlib import Path

from bpe.display.legend import Json, as_json

RENDERER = Path(__file__).parent / "browser"

_IMPORT = re.compile(r'^import [^;]+ from "(\.[\w./]+)";\n', re.MULTILINE)
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none';
  script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>{style}</style>
<main id="picture"><h1 class="unseen">{title}</h1><noscript>{still}</noscript></main>
<footer class="lab hint">Made with BPE Lab. {note}</footer>
<script type="application/json" id="data">{data}</script>
<script type="module">
{script}
const {{ picture, settings }} = JSON.parse(document.getElementById("data").textContent);
mount(document.getElementById("picture")).draw(picture, settings);
</script>
</html>
"""
_OUTPUT = """<div class="bpe-output" data-bpe="{key}">{image}</div>{note}
<script>(() => {{
{script}
showInNotebook("{key}", {picture}, {settings}, {style});
}})();</script>"""


@cache
def read(*names: str, folder: Path = RENDERER) -> str:
    """Read some files of a folder, one after another."""
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in names)


def script(*modules: Path) -> str:
    """Join some JavaScript modules, or else the renderer, and their imports into one script."""
    sources: dict[Path, str] = {}

    def visit(module: Path) -> None:
        if module not in sources:
            source = read(module.name, folder=module.parent)
            for imported in _IMPORT.findall(source):
                visit((module.parent / imported).resolve())
            sources[module] = source

    for module in modules or [RENDERER / "mount.js"]:
        visit(module.resolve())
    return re.sub(r"(?m)^export ", "", _IMPORT.sub("", "\n".join(sources.values())))


def style(*more: str) -> str:
    """Join the renderer's style sheets, and any `more` of its folder that a host needs."""
    return read("base.css", "tokens.css", "player.css", "view.css", *more)


def page(picture: Json, settings: Json, note: str = "", still: str = "") -> str:
    """Write a picture as one HTML file. `browser/mount.js` lists the settings.

    `note` goes at the page's foot, and `still` is for readers without scripts. Both are HTML.
    """
    is_player = picture["kind"] == "player"
    return _PAGE.format(
        title="Tokenization, step by step" if is_player else "A text as tokens",
        style=style("theme.css", "saved.css"),
        still=still,
        note=f"Use the arrow keys to step. {note}" if is_player else note,
        data=in_script({"picture": picture, "settings": settings}),
        script=script(),
    )


def cell_output(picture: Json, settings: Json, note: str, still: str) -> str:
    """Write what `page` does as a notebook's output, which needs no extension.

    It shows `still`, and a script puts the live picture in its place if scripts are trusted.
    """
    return _OUTPUT.format(
        key=hashlib.sha256(in_script([picture, settings]).encode()).hexdigest()[:16],
        image=still,
        note=f"<p><small>{note}</small></p>" if note else "",
        script=_compact(script(RENDERER / "notebook.js")),
        picture=in_script(picture),
        settings=in_script(settings),
        style=in_script(_compact(style("theme.css", "notebook.css"))),
    )


def _compact(source: str) -> str:
    """Drop indentation, comments, and the empty lines at which Markdown would take HTML to end."""
    lines = map(str.strip, re.sub(r"(?ms)^\s*/\*.*?\*/$", "", source).split("\n"))
    return "\n".join(line for line in lines if line and not line.startswith("//"))


def in_script(value: object) -> str:
    """Write a value as JSON in which no text can end the script that holds it."""
    return as_json(value).replace("<", "\\u003c")
