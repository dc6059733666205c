"""The static site in Chromium: opening, going live and typing. Run `python -m benchmarks.site`.

It takes Pyodide from BPE_LAB_TEST_RUNTIME if that is set, and otherwise downloads it.
"""

import os
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from playwright.sync_api import sync_playwright

from benchmarks.fresh_process import print_table
from bpe.limits import MB
from bpe.site import building
from bpe.teaching.texts.corpora import english
from tests.browser.driving import launch
from tests.site.hosting import served

# Notes when the player has first been painted, and when each answer from Python has been.
WATCH = """
const painted = (note) => requestAnimationFrame(() => setTimeout(() => note(performance.now())));
window.answers = [];
addEventListener("input", ({ timeStamp }) => { window.typedAt = timeStamp; }, true);
addEventListener("DOMContentLoaded", () => {
  painted((now) => { window.drawnAt = document.querySelector(".sentence") && now; });
});
new MutationObserver(([{ target }]) => {
  if (target.ariaBusy === "false") painted((now) => answers.push(now));
}).observe(document, { subtree: true, attributeFilter: ["aria-busy"] });"""


def opening(page: Any, address: str) -> tuple[float, float]:
    """Open a page, and give the seconds until it is drawn and until it is live."""
    page.goto(address)
    page.wait_for_function("answers.length", timeout=0)
    return page.evaluate("drawnAt") / 1000, page.evaluate("answers[0]") / 1000


def typing(page: Any) -> list[float]:
    """Paste 2 KB and then type into it. Give the milliseconds until each change is drawn."""
    page.locator("#box-text").select_text()
    times = []
    for typed in [english()[:2000], *" the quick brown fox jumps"]:
        page.evaluate("answers.length = 0")
        page.keyboard.insert_text(typed)
        page.wait_for_function("answers.length", timeout=0)
        times.append(page.evaluate("answers[0] - typedAt"))
    return times


def measured(folder: Path) -> Iterator[list[str]]:
    """Build the site, and visit it with an empty cache and then with a full one."""
    began, given = time.perf_counter(), os.environ.get("BPE_LAB_TEST_RUNTIME")
    made = building.gather(Path(given) if given else building.download_runtime())
    building.write(folder, made)
    yield ["Building", f"{time.perf_counter() - began:.1f} s", "", ""]
    yield [
        "The site, without vocabularies",
        f"{sum(map(len, made.values())) / MB:.1f} MB",
        "",
        "30 MB",
    ]
    largest = max(len(data) for name, data in made.items() if name.endswith(".html"))
    yield ["The largest page", f"{largest / 1000:.0f} KB", "", "400 KB"]
    with served(folder) as host, sync_playwright() as playwright:
        page = launch(playwright, light=True).new_page(viewport={"width": 1366, "height": 768})
        page.add_init_script(WATCH)
        cold, warm = (opening(page, f"{host.url}/train.html") for _ in range(2))
        yield ["Train is drawn", f"{cold[0]:.2f} s", f"{warm[0]:.2f} s", "1 s"]
        yield ["Train is live", f"{cold[1]:.1f} s", f"{warm[1]:.1f} s", "10 s"]
        for title in ("Train", "Encode"):
            page.get_by_role("link", name=title).click()
            page.wait_for_selector(f"main:has(h1:text('{title}')) [aria-busy=false]", timeout=0)
            page.wait_for_timeout(500)
            first, *later = typing(page)
            warm_time = f"{statistics.median(later):.0f} ms median, {max(later):.0f} ms at most"
            yield [f"A change to 2 KB on {title}", f"{first:.0f} ms", warm_time, "300 ms"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        print_table(["Work", "Cold", "Warm", "Target"], measured(Path(temporary)))
