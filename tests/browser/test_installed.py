"""The package works outside the checkout, installed from a wheel and from a git URL."""

import json
import os
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.driving import ROOT, App, Server
from tests.needs import missing


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, check=False, **options)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_app_and_each_command_run_from_any_folder(browser, tmp_path, source):
    if source == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT)
        (package,) = tmp_path.glob("*.whl")
    elif shutil.which("git") and (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        missing("this is not a git checkout")
    # A new environment that borrows this one's dependencies, so that nothing is downloaded.
    folder = tmp_path / "environment"
    venv.create(folder)
    paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
    Path(paths["purelib"], "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    python, command = (
        shutil.which(name, path=paths["scripts"]) or Path(paths["scripts"], name)
        for name in ("python", "bpe-lab")
    )
    install = ["-m", "pip", "install", "--no-deps", "--no-build-isolation", "--ignore-installed"]
    run(python, *install, package, cwd=tmp_path)
    landed = {path.name.split("-")[0] for path in Path(paths["purelib"]).iterdir()}
    assert landed == {"borrowed.pth", "bpe", "bpe_lab"}

    (tmp_path / "a.txt").write_text("aaab aaab")
    here = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": ""}}
    run(command, "train", "a.txt", "--merges", "1", "-o", "a.json", **here)
    run(command, "convert", "a.json", "-o", "a.model", "--format", "minbpe", **here)
    ids = run(command, "encode", "a.model", input=b"aab", **here)
    assert json.loads(ids) == [256, 98]
    assert run(command, "decode", "a.json", input=ids, **here) == b"aab"
    (tmp_path / "gpt2.json").write_bytes((tmp_path / "a.json").read_bytes())  # as if copied by hand
    run(command, "fetch", "gpt2", cwd=tmp_path, env=os.environ | {"BPE_LAB_HOME": str(tmp_path)})

    app_files = {path.name for path in Path(paths["purelib"], "bpe", "app").rglob("*")}
    assert {"app.py", "config.toml", *(path.name for path in ROOT.glob("pages/*.py"))} <= app_files
    if source == "git":  # pip has built the same wheel
        return
    with Server(command=[command], folder=tmp_path) as server, App(browser, server.url) as app:
        assert app.open("encode").ids(".view")
        app.go("Train").paste("ab " * 8000).press("ArrowRight")  # long enough for a worker
        expect(app.page.locator(".merge")).to_have_text(["merge 1: a + b → ab"])
        assert app.complaints == []
