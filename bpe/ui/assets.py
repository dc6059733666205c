"""The files in `browser/`, joined into the single strings that a component is given.

There is no build step: a module's imports are put before it, and the keywords taken out.
"""

import re
from functools import cache
from pathlib import Path

_FOLDER = Path(__file__).parent / "browser"
_IMPORT = re.compile(r'^import [^;]+ from "\./([\w.]+)";\n', re.MULTILINE)


@cache
def read(*names: str) -> str:
    return "\n".join((_FOLDER / name).read_text(encoding="utf-8") for name in names)


def script(name: str) -> str:
    ordered: list[str] = []

    def visit(module: str) -> None:
        if module not in ordered:
            for imported in _IMPORT.findall(read(module)):
                visit(imported)
            ordered.append(module)

    visit("dom.js")
    visit(name)
    return re.sub(r"(?m)^export ", "", _IMPORT.sub("", read(*ordered)))
