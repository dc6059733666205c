"""The Caddyfile and the Dockerfile's commands, under a base path, with a real proxy."""

import json
import os
import shutil
import subprocess
import sys
import threading
from contextlib import suppress
from http.client import HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.request import Request, urlopen

import psutil
import pytest
from playwright.sync_api import expect

from tests.browser.deployment import HEALTH_CHECK, Deployment, proxy
from tests.browser.driving import App, free_port
from tests.needs import missing

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the containers run Linux")


@pytest.fixture(autouse=True)
def caddy():
    if not shutil.which("caddy"):
        missing("Caddy is not on PATH")


class CutShort(BaseHTTPRequestHandler):
    """A replica that is healthy, but whose pages break off."""

    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Length", "2" if "health" in self.path else "9000")
        self.end_headers()
        self.wfile.write(b"ok")

    def log_message(self, *_):
        pass


def test_the_proxy_logs_a_response_that_breaks_off_without_its_link():
    with ThreadingHTTPServer(("127.0.0.1", 0), CutShort) as replica:
        threading.Thread(target=replica.serve_forever, daemon=True).start()
        with proxy(port := free_port(), [replica.server_port]) as (_, log):
            link = f"http://127.0.0.1:{port}/encode?w=secret"
            with suppress(HTTPException, ConnectionError):
                urlopen(Request(link, headers={"Referer": link})).read()
            logged = log()
        replica.shutdown()
    assert "incomplete response" in logged
    assert "secret" not in logged


def is_healthy(replica, deployment):
    """Run the Dockerfile's health check against a replica."""
    path = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    command = HEALTH_CHECK.replace(":8501", f":{replica.port}")
    environment = os.environ | path | deployment.environment
    return subprocess.run(command, shell=True, env=environment, capture_output=True).returncode == 0


def test_a_visitor_whose_replica_is_killed_carries_on_with_the_other(browser):
    corpus = b"hug pug " * 200_000  # more than proxies take by default
    with Deployment("/NLP/bpe") as site, App(browser, site.url) as app:
        app.open(training={"source": "file"}).upload("hugs.txt", corpus)
        expect(app.sentence).to_contain_text("400,000 times")
        app.click("Word counts", "radio").paste("low 5", "Word counts")

        [own] = site.replicas_with_visitors()
        assert is_healthy(own, site)
        [printed] = own.output().splitlines()
        assert f"{own.url}/NLP/bpe " in printed
        psutil.Process(own.process.pid).suspend()  # so that it never sees these last keys
        app.box("Word counts").press("End")
        app.page.keyboard.type(", new 9")
        own.process.kill()
        expect(app.page.locator(".st-key-notice-connection")).to_be_visible()
        expect(app.sentence).to_contain_text("Next: n + e")
        expect(app.box("Word counts")).to_have_value("low 5, new 9")
        assert not is_healthy(own, site)

        app.settle().click("File", "radio")
        expect(app.page.get_by_text("hugs.txt (1,600,000 bytes)")).to_be_visible()
        app.upload("buns.txt", b"bun bun").click("Share")
        assert json.loads(app.download("Workspace file"))["training"]["file"]["data"] == {
            "utf8": "bun bun"
        }
        link = app.page.get_by_role("textbox", name="Link").input_value()
        assert link.startswith(f"{site.url}/?w=")

        app.forget().page.goto(link)
        expect(app.page.get_by_text("buns.txt (7 bytes)")).to_be_visible()
        app.page.goto(f"http://localhost:{site.port}")
        expect(app.page).to_have_url(f"{site.url}/")
        assert "w=" not in site.proxy_output()
