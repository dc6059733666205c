"""Starting the app and using it, for the browser tests, the benchmarks and the screenshots."""

import copy
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from bpe.ui.workspace import storage
from bpe.ui.workspace.schema import Workspace

ROOT = Path(__file__).parents[2]
PATIENCE = 60_000 if os.environ.get("CI") else 30_000  # milliseconds
DRAWN = """!document.querySelector("[data-testid=stSkeleton]") &&
  [...document.querySelectorAll("[data-testid=stBidiComponentIsolated]")].every(
    (host) => host.closest(".st-key-offstage, [class*=-lookout]") ||
      host.shadowRoot?.querySelector(".lab"))"""
FORGET = """() => new Promise((resolve) => {
  sessionStorage.clear();
  indexedDB.deleteDatabase("bpe-lab").onsuccess = () => resolve();
})"""
# Notes when the page last did anything: sent or got a message, used its storage, or waited on a
# short timer, as the player and the text box do before they report.
WATCH = """{
  const work = (window.work = { last: 0, pause: 80, timers: new Set(), stores: 0 });
  const touch = () => (work.last = Date.now());
  const [send, set, clear] = [WebSocket.prototype.send, setTimeout, clearTimeout];
  const heard = () => ((work.isAsking = false), touch());
  WebSocket.prototype.send = function (message) {
    Object.assign(work, { isAsking: true, pause: 500 });
    this.addEventListener("message", heard);
    send.call(this, message);
  };
  // On a busy machine the page is late to show that a run has begun. Until then, pause for longer.
  const runState = { subtree: true, attributeFilter: ["data-test-script-state"] };
  new MutationObserver(() => (work.pause = 80)).observe(document, runState);
  window.setTimeout = (action, delay, ...rest) => {
    if (!(delay <= 400)) return set(action, delay, ...rest);
    const id = set(() => (work.timers.delete(id), action(...rest)), delay);
    work.timers.add(id);
    return id;
  };
  window.clearTimeout = (id) => (work.timers.delete(id), clear(id));
  const { transaction } = IDBDatabase.prototype;
  IDBDatabase.prototype.transaction = function (...given) {
    const made = transaction.apply(this, given);
    work.stores += 1;
    for (const end of ["complete", "abort"]) {
      made.addEventListener(end, () => ((work.stores -= 1), touch()));
    }
    return made;
  };
}"""
# A player that plays always has a timer, so timers count only at first.
SETTLED = f"""(start) => {{
  const now = Date.now();
  if (work.isAsking || work.stores || (work.timers.size && now < start + 700)) return false;
  const isIdle = document.querySelector("[data-test-script-state=notRunning]") && {DRAWN};
  return isIdle && now > Math.max(start, work.last) + work.pause;
}}"""
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def launch(playwright, light=False):
    """With `light`, Chromium's headless shell is preferred: it takes a quarter less time."""
    names = ["chromium", "chromium-browser", "google-chrome"]
    names.insert(0 if light else len(names), "chromium-headless-shell")
    path = next(filter(None, map(shutil.which, names)), None)
    return path and playwright.chromium.launch(executable_path=path, args=QUIET)


def workspace(page="train", **sections):
    """workspace("encode", encoding={"text": "hi"})"""
    made = replace(Workspace(), page=page)
    for section, fields in sections.items():
        made = made.changed(section, **fields)
    return made


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return spare.getsockname()[1]


def wait_for_port(port, process, output):
    """Wait until a process listens. If it ends instead, fail with its `output()`."""
    for _ in range(600):
        assert process.poll() is None, output()
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    process.kill()
    raise TimeoutError(f"nothing is listening: {output()}")


class Server:
    """`bpe-lab serve`, on a free loopback port."""

    def __init__(self, *flags, command=None, port=None, folder=ROOT, environment=()):
        self.port = port or free_port()
        self.url = f"http://localhost:{self.port}"
        command = command or [sys.executable, "-c", "from bpe.cli import main; main()"]
        self.log = tempfile.TemporaryFile("w+")  # noqa: SIM115 (closed on exit)
        self.process = subprocess.Popen(
            [*command, "serve", *flags, "--no-browser", "--port", str(self.port)],
            cwd=folder,
            env=os.environ | {"BPE_LAB_DEBUG": "1"} | dict(environment),
            stdout=self.log,
            stderr=self.log,
        )

    def __enter__(self):
        wait_for_port(self.port, self.process, self.output)
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        said = self.output()
        self.log.close()
        assert "Traceback" not in said, said

    def output(self):
        self.log.seek(0)
        return self.log.read()


class App:
    """One visitor's tab. `page` is Playwright's."""

    def __init__(self, browser, url, size=(1366, 768), **options):
        self.url, self.size, self.complaints = url, size, []
        self.context = browser.new_context(viewport=self._viewport(), **options)
        self.context.add_init_script(WATCH)
        self.page = page = self.context.new_page()
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: self.complaints.append(str(error)))
        page.on("console", self._heard)
        page.on("request", self._requested)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.context.close()

    def _viewport(self):
        return {"width": self.size[0], "height": self.size[1]}

    def forget(self):
        """Become a new visitor. A new tab would take seconds to compile Streamlit's scripts."""
        self.context.set_offline(False)
        self.context.set_extra_http_headers({})
        self.page.emulate_media(color_scheme="light", reduced_motion="no-preference")
        self.page.goto(f"{self.url}/_stcore/health")
        self.page.evaluate(FORGET)
        self.page.set_viewport_size(self._viewport())
        self.page.mouse.move(0, 0)
        self.complaints.clear()
        return self

    def leave(self):
        """End the visit, as closing the tab would. The browser keeps what it has stored."""
        self.page.goto(f"{self.url}/_stcore/health")
        self.page.evaluate("sessionStorage.clear()")
        return self

    @contextmanager
    def duplicate(self):
        """Open the page in a second tab, which gets a copy of this one's sessionStorage."""
        other = copy.copy(self)
        with self.page.expect_popup() as popup:
            self.page.evaluate("void open(location)")
        other.page = popup.value
        other.page.set_default_timeout(PATIENCE)
        with other.page:
            other.page.get_by_role("button", name="Share").wait_for()
            yield other.settle()

    def _heard(self, message):
        # On a deep link, Streamlit first looks for its own endpoints under that page's path.
        if message.type == "error" and "/_stcore/" not in message.location["url"]:
            self.complaints.append(message.text)

    def _requested(self, request):
        if not request.url.startswith((self.url, "data:", "blob:", "file:")):
            self.complaints.append(f"a request left for {request.url}")

    def open(self, page="train", **sections):
        """Go to a page, with these changes to the workspace."""
        path = f"{self.url}/{'' if page == 'train' else page}"
        self.page.goto(storage.link(workspace(page, **sections), self.url) if sections else path)
        self.page.get_by_role("button", name="Share").wait_for()
        return self.settle()

    def settle(self):
        """Wait until the server has finished the run that the last action started."""
        self.page.wait_for_function(SETTLED, arg=time.time() * 1000, polling=20, timeout=90_000)
        assert not self.page.get_by_test_id("stException").count()
        return self

    def go(self, title):
        self.page.get_by_role("link", name=title, exact=True).click()
        return self.settle()

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.click()
        return self.settle()

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=label).click()
        return self.click(option, "option")

    def box(self, label="Text"):
        name = re.compile(f"^{re.escape(label)}( to learn from)?$")
        return self.page.get_by_role("textbox", name=name)

    def paste(self, text, label="Text"):
        """Replace a box's text through the real clipboard."""
        self.context.grant_permissions(["clipboard-read", "clipboard-write"])
        self.box(label).click()
        self.page.evaluate("text => navigator.clipboard.writeText(text)", text)
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.press("ControlOrMeta+v")
        self.box(label).blur()
        return self.settle()

    def upload(self, name, data):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
        box = self.page.locator("input[type=file]").last.element_handle()
        box.set_input_files(file)
        self.page.wait_for_function("box => !box.isConnected", arg=box)  # an empty one replaces it
        return self.settle()

    def download(self, name):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=name).first.click()
        return Path(download.value.path()).read_bytes()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        return self

    def ids(self, within=".player"):
        """The ids of the tokens drawn in the first pane."""
        pane = self.page.locator(f"{within} .pane").first
        pane.wait_for(state="attached")
        tokens = pane.locator("[data-token]")
        return tokens.evaluate_all("tokens => tokens.map(token => Number(token.dataset.token))")

    @property
    def slider(self):
        return self.page.get_by_role("slider", name="Merge step")

    @property
    def sentence(self):
        return self.page.locator(".sentence")

    @property
    def error(self):
        return self.page.locator(".message.error")
