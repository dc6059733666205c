"""Building the site: Pyodide, our Python and the recorded pages, written into a folder.

Every file that a page loads has a hash of its content in its name, so no cache can hold a stale
one. `site.json` marks the folder as ours, lists its files, and tells a page that it is out of date.
"""

import hashlib
import io
import json
import os
import tomllib
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib import metadata
from pathlib import Path

import jinja2

from bpe.display import web
from bpe.display.legend import Json
from bpe.engine.work import Progress, silent
from bpe.errors import BPEError, quoted
from bpe.formats import catalogue, downloads, files
from bpe.site import worker
from bpe.site.forms import MENU, PAGES, Host, Learn
from bpe.teaching import exhibits
from bpe.teaching.lesson import course, plan

Files = dict[str, bytes]

PYODIDE = "314.0.8"
RELEASE = f"https://cdn.jsdelivr.net/pyodide/v{PYODIDE}/full"
_WHEEL_TAG = "cp314-cp314-pyemscripten_2026_0_wasm32.whl"
PINNED = {  # each file's SHA-256
    "pyodide.mjs": "1bb8cc14f9405aaa7cd4e00c12edd0a8539de9cc026618d6ee5a9663f367dc70",
    "pyodide.asm.mjs": "22514b8be6980e28a02c8b1d6387ce8dfe666fc4edf8d547cff5dce29ff4d972",
    "pyodide.asm.wasm": "e14d49ceca9b4a0e274ea918f3a898de2d3880b6e5573a6cfe1a2267ecc70329",
    "python_stdlib.zip": "2bd3394a145bfbbe5bbc9d9d6ab9136abbb986c6fef6c142b3a2962227aa5c28",
    f"numpy-2.4.6-{_WHEEL_TAG}": "a292c1f5d7d8a2208cd5e94fc467604c131cabcd2fc14fed6eefde121e7fabdf",
    f"regex-2026.3.32-{_WHEEL_TAG}": (
        "872e5bbab799991b2c0570c30e20f30404d7b0fd979dadd4f161f91645a0c1ac"
    ),
}
MANIFEST = "site.json"

_PURE_PYTHON = ("cachetools", "platformdirs", "webencodings")  # copied from this installation
_BROWSER = Path(__file__).with_name("browser")
_WHOLE_RUN = {"steps": 200}  # a window that lets any recorded run play without Python
_PACKAGE = Path(__file__).parents[1]
# An installed package holds, in `app`, what a clone has beside the package.
_PROJECT = _PACKAGE / "app" if (_PACKAGE / "app").is_dir() else _PACKAGE.parent

# The runtime


def download_runtime(progress: Progress = silent) -> Path:
    """Download Pyodide's files unless they are in the cache, and give their folder."""
    folder = catalogue.home() / f"pyodide-{PYODIDE}"
    for name, pinned in PINNED.items():
        address = f"{os.environ.get('BPE_LAB_MIRROR') or RELEASE}/{name}"
        try:
            downloads.from_address(address, pinned, folder / name, progress)
        except downloads.DownloadError as error:
            raise BPEError(
                f"Could not download {address}: {error}. Try again, or give --runtime a folder "
                f"with Pyodide {PYODIDE}."
            ) from None
    return folder


def _read_runtime(folder: Path) -> Files:
    """Read Pyodide's files from a folder. Its wheels may be of other versions than ours."""
    found = {}
    for name in PINNED:
        pattern = f"{name.split('-')[0]}-*-{_WHEEL_TAG}" if name.endswith(".whl") else name
        if not (path := max(folder.glob(pattern), default=None)):
            raise BPEError(
                f"{quoted(str(folder), 300)} has no {pattern}. Give the folder that holds the "
                f"full distribution of Pyodide {PYODIDE}."
            )
        found[path.name] = b"".join(files.blocks(path))
    if f'"{PYODIDE}"'.encode() not in found["pyodide.mjs"]:
        raise BPEError(f"{quoted(str(folder), 300)} holds another Pyodide than {PYODIDE}.")
    return found


# The site's files


def gather(runtime: Path, vocabularies: Sequence[str] = (), url: str = "") -> Files:
    """Make all the files. The vocabularies must have been downloaded."""
    made: Files = {}

    def add(name: str, data: bytes) -> str:
        stem, _, suffix = name.replace(".mjs", ".js").rpartition(".")  # old hosts know no .mjs
        made[path := f"assets/{stem}-{_hash(data)[:12]}.{suffix}"] = data
        return path

    core, packages = _read_runtime(runtime), _installed("plotly")
    plotly = add("plotly.js", packages["plotly/package_data/plotly.min.js"])
    licences = {name: data for name, data in packages.items() if ".dist-info/" in name}
    python = _files_in(_PACKAGE, "bpe")
    for name in [name for name in core if name.endswith(".whl")]:
        python |= _unzipped(name, core.pop(name))
    needs_protobuf = any(catalogue.place(name).suffix == ".model" for name in vocabularies)
    for name in (*_PURE_PYTHON, *["protobuf"] * needs_protobuf):
        python |= _installed(name)
    for name, data in (licences | python).items():
        if ".dist-info/" in name and ("/licenses/" in name or "LICENSE" in name):
            made[f"licences/{name.replace('.dist-info', '').replace('/licenses', '')}"] = data
    made["licences/index.txt"] = Path(__file__).with_name("licences.txt").read_bytes()

    core["packages.zip"] = _zipped(python)
    core["worker.js"] = (_BROWSER / "worker.js").read_bytes()
    site = {
        "files": {name: add(name, data) for name, data in core.items()},
        "size": sum(len(data) for name, data in core.items() if not name.endswith("js")),
        "vocabularies": {name: add("vocabulary.zip", _vocabulary(name)) for name in vocabularies},
        "plotly": plotly,
        "notebook": bool(url),
    }
    site["version"] = _hash(json.dumps(site).encode())[:12]
    if url:
        made["lab.ipynb"] = _notebook(f"{url.rstrip('/')}/{add('bpe-lab.zip', _source())}")
    made.update(_pages(Host(tuple(vocabularies), cache(catalogue.read)), site))
    made[".nojekyll"] = b""  # GitHub Pages then serves the files as they are
    manifest = {"made_by": "bpe-lab site", "version": site["version"], "files": sorted(made)}
    return made | {MANIFEST: json.dumps(manifest, indent=1).encode()}


def _files_in(place: Path, name: str) -> Files:
    """Read a file, or all the files in a folder, under another name for it."""
    paths = (
        path for path in (place, *place.rglob("*")) if path.is_file() and path.suffix != ".pyc"
    )
    return {(name / path.relative_to(place)).as_posix(): path.read_bytes() for path in paths}


def _installed(name: str) -> Files:
    """Read an installed package's Python, scripts and licences."""
    return {
        file.as_posix(): file.read_binary()
        for file in metadata.files(name) or ()
        if file.suffix == ".py" or file.name == "plotly.min.js" or file.name.startswith("LICENSE")
    }


def _vocabulary(name: str) -> bytes:
    """Pack a vocabulary's files as they lie in the cache."""
    file = catalogue.place(name)
    folder = file.with_suffix("") if file.parent == catalogue.home() else file.parent
    paths = {file, *folder.glob("*")}
    return _zipped({p.relative_to(catalogue.home()).as_posix(): p.read_bytes() for p in paths})


def _source() -> bytes:
    """Pack this project for pip, as it lies in a clone."""
    package = _files_in(_PACKAGE, "bpe")
    contents = {name: data for name, data in package.items() if not name.startswith("bpe/app/")}
    project = tomllib.loads((_PROJECT / "pyproject.toml").read_text("utf-8"))
    for name in project["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]:
        contents |= _files_in(_PROJECT / name, name)
    return _zipped(contents)


def _notebook(source: str) -> bytes:
    """Copy the lab, with a first cell that installs the project from this address."""
    lab = json.loads((_PROJECT / "examples" / "lab.ipynb").read_bytes())
    cell = next(cell for cell in lab["cells"] if cell["cell_type"] == "code")
    lab["cells"].insert(0, cell | {"id": "install", "source": [f"%pip install -q {source}"]})
    return json.dumps(lab, indent=1).encode()


def _unzipped(name: str, wheel: bytes) -> Files:
    """Read a wheel's files, without its tests."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(wheel))
        names = (n for n in archive.namelist() if "/tests/" not in n and not n.endswith("/"))
        return {name: archive.read(name) for name in names}
    except zipfile.BadZipFile:
        raise BPEError(f"The runtime's {name} is damaged.") from None


def _zipped(contents: Mapping[str, bytes]) -> bytes:
    """Zip some files with no dates, so that the same files always give the same hash."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name in sorted(contents):
            archive.writestr(zipfile.ZipInfo(name), contents[name], zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


# The pages. Each holds its own script, style and recordings, so that it opens alone.


def _pages(host: Host, site: Json) -> Iterator[tuple[str, bytes]]:
    """Write every page, under its file's name. `site` tells the script what else the site has."""
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["in_script"] = web.in_script
    template = environment.from_string(web.read("page.html", folder=_BROWSER))
    style = web.style("theme.css", *map(str, (exhibits.STYLE, course.STYLE, _BROWSER / "site.css")))
    script = web.script(course.SCRIPT, _BROWSER / "site.js")
    shared = {"style": style, "script": script, "site": site, "menu": MENU, "course": course}
    # The class plan's steps are recorded too, so they also open at once.
    steps = [worker.work_of(link, host) for link in plan.LINKS]
    for page, form in PAGES.items():
        works = [{}, *(work for work in steps if next(iter(work), None) == page)]
        recordings = [_record(page, work, host) for work in works]
        # A link holds the inputs' values. A page that has none needs no Python.
        data = {"page": page, "live": bool(recordings[0]["link"][page]), "recordings": recordings}
        prose = form.written(host)[0] if isinstance(form, Learn) else None
        yield f"{page}.html", template.render(shared, data=data, form=form, prose=prose).encode()


def _record(page: str, work: dict[str, Json], host: Host) -> Json:
    kept = {name: {"values": values} for name, values in work.items()}
    return worker.answer({"page": page, "work": kept, "window": _WHOLE_RUN}, host)


# The folder


def earlier_files(folder: Path) -> set[Path]:
    """List what an earlier build wrote into a folder. Refuse a folder that we did not make."""
    with files.on_disk("write", folder):
        if not folder.exists() or not any(folder.iterdir()):
            return set()
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["made_by"] == "bpe-lab site":
            listed = {folder / name for name in (MANIFEST, *manifest["files"])}
            return {path for path in listed if path.resolve().is_relative_to(folder.resolve())}
    except (OSError, ValueError, KeyError, TypeError):
        pass
    raise BPEError(
        f"{quoted(str(folder), 300)} is not empty, and `bpe-lab site` did not make it. "
        "Give a new folder."
    )


def write(folder: Path, made: Files) -> None:
    """Write the site in place of an earlier one. Files that others have added stay."""
    earlier, contents = earlier_files(folder), {folder / name: data for name, data in made.items()}
    if taken := [path for path in contents if path not in earlier and os.path.lexists(path)]:
        raise BPEError(f"{quoted(str(taken[0]), 300)} is not the site's own file. Move it first.")
    files.write(contents)
    for path in earlier - contents.keys():
        with files.on_disk("remove", path):
            path.unlink(missing_ok=True)
