"""`bpe-lab site`: the folder, the runtime's download, and the notebook."""

import hashlib
import json
import re
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from bpe import limits
from bpe.errors import BPEError
from bpe.site import building
from tests.site.hosting import build, runtime, served


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    """A server, with a site under /course that was built for that address."""
    root = tmp_path_factory.mktemp("www")
    with served(root) as server:
        server.site = root / "course"
        done = build(server.site, "--runtime", runtime(), "--url", f"{server.url}/course/")
        assert done.exit_code == 0, done.output
        yield server


def test_the_site_is_small_and_carries_the_licences_of_what_it_copies(host):
    sizes = {path: path.stat().st_size for path in host.site.rglob("*")}
    assert sum(sizes.values()) < 30 * limits.MB
    assert max(size for path, size in sizes.items() if path.suffix == ".html") < 400_000
    licensed = {path.name.split("-")[0] for path in (host.site / "licences").iterdir()}
    assert licensed >= {"index.txt", "numpy", "plotly", "webencodings", "platformdirs"}


def test_every_asset_is_named_after_its_content_and_every_link_has_its_page(host):
    for path in (host.site / "assets").iterdir():
        assert hashlib.sha256(path.read_bytes()).hexdigest()[:12] in path.name
    for page in host.site.glob("*.html"):
        named = re.findall(r'(?:href="|"address":")([\w./-]+)["#]', page.read_text("utf-8"))
        assert named
        assert [name for name in named if not (host.site / name).exists()] == []


def test_a_rebuild_replaces_its_own_files_and_no_others(host, tmp_path):
    course = shutil.copytree(host.site, tmp_path / "course")
    (course / "CNAME").write_text("example.edu")
    building.write(course, {"site.json": b'{"made_by": "bpe-lab site", "files": []}'})
    assert {path.name for path in course.rglob("*") if path.is_file()} == {"CNAME", "site.json"}
    (course / "index.html").write_text("mine")
    with pytest.raises(BPEError, match=r"index\.html"):
        building.write(course, {"index.html": b"ours"})
    assert (course / "index.html").read_text() == "mine"


@pytest.mark.parametrize("name", ["index.html", "site.json"])
@pytest.mark.parametrize("content", ["{}", "[]", "mine"])
def test_a_folder_that_it_did_not_make_is_left_alone(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert build(tmp_path).exit_code == build(tmp_path / name).exit_code == 1
    assert "`bpe-lab site`" in build(tmp_path).output
    assert [path.read_text() for path in tmp_path.iterdir()] == [content]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--runtime", "."], "pyodide.mjs"),
        (["--url", "example.edu/bpe"], "--url"),
        (["--url", "https://example.edu/my course"], "--url"),
        (["--with", "no such"], "no such"),
    ],
)
def test_a_bad_option_is_named_and_nothing_is_written(tmp_path, options, cause):
    done = build(tmp_path / "course", *options)
    assert done.exit_code != 0
    assert cause in done.output
    assert not (tmp_path / "course").exists()


def test_the_runtime_is_downloaded_once_and_checked(tmp_path, monkeypatch):
    # The tests' wheels are other builds than the release's, so they get pins of their own.
    wheels = {p.name: hashlib.sha256(p.read_bytes()).hexdigest() for p in runtime().glob("*.whl")}
    pins = {
        name: pin for name, pin in building.PINNED.items() if not name.endswith(".whl")
    } | wheels
    monkeypatch.setenv("BPE_LAB_HOME", str(tmp_path / "cache"))
    with served(runtime()) as mirror:
        monkeypatch.setenv("BPE_LAB_MIRROR", mirror.url)
        monkeypatch.setattr(building, "PINNED", pins | {"pyodide.mjs": "0" * 64})
        assert "checksum" in build(tmp_path / "course", "--url", mirror.url).output
        monkeypatch.setattr(building, "PINNED", pins)
        mirror.asked.clear()
        assert building.download_runtime() == building.download_runtime()
        assert sorted(mirror.asked) == sorted(f"/{name}" for name in pins)
    assert build(tmp_path / "course", "--url", mirror.url).exit_code == 0  # with the mirror gone


def test_the_notebooks_first_cell_installs_a_package_that_can_build_the_site(host, tmp_path):
    first, *others = json.loads((host.site / "lab.ipynb").read_bytes())["cells"]
    magic, *install = "".join(first["source"]).split()
    assert (magic, len(others) > 10) == ("%pip", True)
    # A new environment that borrows this one's dependencies, so that nothing else is downloaded.
    venv.create(tmp_path / "environment")
    places = {"base": tmp_path / "environment", "platbase": tmp_path / "environment"}
    paths = sysconfig.get_paths("venv", places)
    Path(paths["purelib"], "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    python = [shutil.which(Path(sys.executable).name, path=paths["scripts"]), "-I"]

    def run(*arguments):
        done = subprocess.run([*python, *arguments], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    run("-m", "pip", *install, "--no-index", "--no-deps", "--no-compile", "--no-build-isolation")
    assert "regex" in run("-c", "import importlib.metadata as m; print(m.requires('bpe-lab'))")
    run("-m", "bpe", "site", "-o", "again", "--runtime", runtime(), "--url", host.url)
    assert (tmp_path / "again" / "lab.ipynb").is_file()
