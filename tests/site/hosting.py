"""Building the site, and serving it as a plain host would."""

import json
import os
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlencode

from click.testing import CliRunner

from bpe.cli import main
from tests.needs import missing


def runtime():
    folder = Path(os.environ.get("BPE_LAB_TEST_RUNTIME", "/nowhere"))
    if not (folder / "pyodide.mjs").is_file():
        missing("BPE_LAB_TEST_RUNTIME does not name a folder with Pyodide")
    return folder


def build(folder, *options):
    """Run `bpe-lab site`. Without options, it takes the tests' runtime."""
    options = options or ("--runtime", runtime())
    return CliRunner().invoke(main, ["site", "-o", *map(str, (folder, *options))])


def link(page, **work):
    """link("train", train={"text": "aa"})"""
    return f"{page}.html#{urlencode({'v1': json.dumps(work)})}"


class PlainHost(SimpleHTTPRequestHandler):
    """An old server, which knows neither .wasm nor .mjs. It lists what it is asked for."""

    def guess_type(self, path):
        known = {".html": "text/html", ".js": "text/javascript"}
        return known.get(Path(path).suffix, "application/octet-stream")

    def do_GET(self):
        self.server.asked.append(self.path)
        if any(part in self.path for part in self.server.lost):
            self.send_error(404)
        else:
            super().do_GET()

    def log_message(self, *_):
        pass


@contextmanager
def served(folder):
    """Serve a folder on loopback. Paths that hold any of the server's `lost` are not found."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(PlainHost, directory=folder)) as server:
        server.url, server.asked, server.lost = f"http://127.0.0.1:{server.server_port}", [], []
        server.handle_error = lambda *_: None  # a page that is left drops its downloads
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.shutdown()
