"""The last release's app, to measure beside the present one. It is taken from the git history."""

import base64
import json
import shutil
import subprocess
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.texts import DATA
from tests.browser.driving import ROOT, Server

RELEASE = "a9ec8fa"


@contextmanager
def release_folder() -> Iterator[Path]:
    """Unpack the release into a temporary folder."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        yield Path(folder)


@contextmanager
def both_servers() -> Iterator[tuple[Server, Server]]:
    """Run the present app and the release's, with any of OpenAI's vocabularies in the data."""
    with release_folder() as release, tempfile.TemporaryDirectory() as home:
        for ranks in DATA.glob("vocabularies/*.tiktoken"):
            shutil.copyfile(ranks, Path(home, ranks.name))
        environment = {"BPE_LAB_HOME": home}
        with (
            Server(environment=environment) as new,
            Server(folder=release, environment=environment) as old,
        ):
            yield new, old


def packed(**sections: object) -> str:
    """Pack some settings for a link in the release's format, which both versions open."""
    document = {"format": "bpe-lab-workspace", "version": 2, **sections}
    return base64.urlsafe_b64encode(zlib.compress(json.dumps(document).encode())).decode()
