"""The main paths in Firefox."""

import json

from marionette_driver import By
from marionette_driver.keys import Keys

from bpe.ui.workspace import storage
from tests.browser.driving import workspace
from tests.browser.firefox import FIND

LISTEN = """window.complaints = [];
  addEventListener("error", (event) => complaints.push(event.message));
  addEventListener("unhandledrejection", (event) => complaints.push(String(event.reason)));"""


def test_typing_stepping_uploading_reloading_copying_and_saving(firefox, server, tmp_path):
    firefox.driver.navigate(storage.link(workspace(), server.url))
    firefox.find(".sentence", "Next")
    firefox.click("textarea").press("a", control=True).press("hug hug pug")
    firefox.find(".sentence", "It occurs 3 times")
    firefox.press(Keys.ESCAPE).press(Keys.ARROW_RIGHT).find(".merge", "merge 1: u + g")

    (tmp_path / "buns.txt").write_bytes(b"bun\r\n" * 2000)
    firefox.click("[role=radio]", "File").find("button", "Upload")
    firefox.driver.find_element(By.CSS_SELECTOR, "[type=file]").send_keys(f"{tmp_path}/buns.txt")
    firefox.find(".sentence", "2,000 times")
    firefox.settle().driver.refresh()
    firefox.find(".message", "buns.txt (10,000 bytes)")
    firefox.script(LISTEN)

    firefox.click("nav a", "Encode").find(".view")
    firefox.click("textarea").press("a", control=True).press("buns")
    firefox.find(".view .pane", "bun")
    firefox.click("button", "Copy ids").find("button", "Copied")
    box = firefox.click("textarea").press("a", control=True).press("v", control=True)
    assert json.loads(box.find("textarea").get_property("value")) == [257, 115]

    firefox.click("button", "Share").click("button", "Workspace file")
    saved = tmp_path / "bpe-lab-workspace.json"
    firefox.until(lambda: saved.exists() and saved.stat().st_size)
    assert storage.from_file(saved.read_bytes()).training.file.text == "bun\r\n" * 2000
    firefox.press(Keys.ESCAPE)

    for page in ("Vocabulary", "Compression", "Compare", "Practice", "Learn"):
        firefox.click("nav a", page).until(lambda page=page: firefox.driver.title.startswith(page))
        assert not firefox.settle().script(FIND, ".message.error", ""), page
    assert firefox.script("return complaints") == []
