"""The JavaScript and CSS that only make sense inside Streamlit. The renderer is in `display/`."""

import re
from pathlib import Path

from bpe.display import web

FOLDER = Path(__file__).parent

# The parts of Streamlit's own markup that we rely on. Streamlit does not promise to keep them, so
# they are named only here. Our CSS and JavaScript write `[data-st="menu"]` and so on.
TEST_IDS = {
    "app": "stApp",
    "block": "stVerticalBlock",
    "caption": "stCaptionContainer",
    "element": "stElementContainer",
    "main": "stMain",
    "menu": "stPopoverBody",
    "menu-button": "stPopoverButton",
    "page": "stMainBlockContainer",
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


def read(name: str) -> str:
    """Read one file of this folder, ready for the page."""
    return with_selectors(web.read(name, folder=FOLDER))
