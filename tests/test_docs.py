"""The examples in the README and docs/ do what they show.

A page's `pycon` and `console` blocks run in order, in one empty folder. `...` matches anything.
"""

import doctest
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import bpe
from bpe.cli import main
from bpe.formats import registry
from tests.needs import missing

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(pycon|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
VOCABULARY = re.compile(r"""(?:load\(["']|(?:encode|decode|convert) )(gpt2|\w+_base)(?![\w.-])""")
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_python(block, names, page):
    test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
    report = []
    failed, _ = doctest.DocTestRunner(optionflags=FLAGS).run(
        test, out=report.append, clear_globs=False
    )
    assert not failed, "".join(report)
    names.update(test.globs)


def run_command(command, expected):
    """Installing is left out. Serving and downloading are checked for their options only."""
    program, *arguments = shlex.split(command.replace("\\\n", ""), comments=True)
    if program == "bpe-lab" and arguments[:1] in ([], ["serve"], ["fetch"]):
        name, *options = arguments or ["serve"]
        main.commands[name].make_context(name, options)
    elif program in ("bpe-lab", "echo", "printf", "cat", "cmp"):
        if os.name != "posix":
            missing("the examples are written for a POSIX shell")
        result = subprocess.run(
            command,
            shell=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        seen = f"$ {command}\n{result.stdout}"
        assert bool(result.returncode) == expected.startswith("Error:"), seen
        if expected.strip():
            assert doctest.OutputChecker().check_output(expected, result.stdout, FLAGS), seen


@pytest.mark.filterwarnings("ignore:The file does not")  # the text around an example says so
@pytest.mark.filterwarnings("ignore:This tokenizer has no chat template")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_do_what_they_show(page, tmp_path, monkeypatch, real):
    script = tmp_path / "bin" / "bpe-lab"
    script.parent.mkdir()
    script.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m bpe "$@"\n')
    script.chmod(0o755)
    monkeypatch.setenv("PATH", str(script.parent), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.chdir(tmp_path)
    names = {}
    for kind, block in BLOCK.findall(page.read_text("utf-8")):
        for name in VOCABULARY.findall(block):
            real(name)
        if kind == "pycon":
            run_python(block, names, page)
        elif "bpe-lab" in block:
            for command, expected in COMMAND.findall(block):
                run_command(command, expected)


def test_every_option_and_format_is_described():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    parameters = [parameter for command in main.commands.values() for parameter in command.params]
    options = {name for p in parameters for name in p.opts + p.secondary_opts if name[0] == "-"}
    assert options <= set(re.findall(r"-[a-z-]+", manual))
    assert [name for name in registry.FORMATS if f"| `{name}` |" not in manual] == []
    assert [name for name in bpe.__all__ if not re.search(rf"\b{name}\b", manual)] == []


def test_the_architecture_names_only_files_that_exist():
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    named = re.findall(r"`(\w[\w/]*\.(?:py|js))`", page)
    places = ("", "bpe/**/", "tests/**/")
    assert len(named) > 30
    assert [n for n in named if not any(list(ROOT.glob(place + n)) for place in places)] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_the_pages_lead_somewhere(page):
    broken = []
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []
