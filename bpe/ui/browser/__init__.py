"""The JavaScript and CSS that only make sense inside Streamlit. The renderer is in `display/`."""

import json
import re
from functools import cache
from pathlib import Path

from bpe.display import web

FOLDER = Path(__file__).parent

# The parts of Streamlit's own markup that we rely on. Streamlit does not promise to keep them, so
# they are named only here. Our CSS and JavaScript write `[data-st="menu"]` and so on.
TEST_IDS = {
    "app": "stApp",
    "block": "stVerticalBlock",
    "caption": "stCaptionContainer",
    "dropzone": "stFileUploaderDropzone",
    "element": "stElementContainer",
    "main": "stMain",
    "menu": "stPopoverBody",
    "menu-button": "stPopoverButton",
    "page": "stMainBlockContainer",
    "slider-value": "stSliderThumbValue",
    "table": "stDataFrame",
    "wrapper": "stLayoutWrapper",
}


def with_selectors(source: str) -> str:
    """Turn our names for Streamlit's elements into its own selectors.

    >>> with_selectors('[data-st="menu"] p')
    '[data-testid=stPopoverBody] p'
    """
    return re.sub(
        r'data-st="?([\w-]+)"?', lambda found: f"data-testid={TEST_IDS[found[1]]}", source
    )


@cache
def read(name: str) -> str:
    """Read one file of this folder, ready for the page."""
    return with_selectors(web.read(name, folder=FOLDER))


def library() -> str:
    """Join every class that this folder exports into one script. See `library.js`."""
    lines = [read("library.js"), "const kinds = {};"]
    for module in sorted(FOLDER.glob("*.js")):
        if classes := re.findall(r"(?m)^export class (\w+)", read(module.name)):
            named = (f"kinds.bpe_{kind.lower()} = {kind};" for kind in classes)
            lines += ["{", with_selectors(web.script(module)), *named, "}"]
    styles = json.dumps({"bpe_picture": web.style(), "plain": web.read("base.css")})
    return "\n".join([*lines, f"install(kinds, {styles});", "export default () => {};"])
