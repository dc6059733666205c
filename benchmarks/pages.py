"""How soon the analysis pages are drawn, in Chromium: python -m benchmarks.pages

Each time runs from a click to the moment when the page has finished and its charts are there.
Nothing but the training run itself is cached. The CPU time is the server's and its workers'.
"""

import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any

import psutil
from playwright.sync_api import sync_playwright

from benchmarks.fresh_process import print_table
from benchmarks.texts import DATA, source
from bpe.limits import MB

TARGET = 2.0  # seconds, for Compression and Compare on a 1 MB corpus with 4,000 merges

driving: Any = import_module("tests.browser.driving")  # it has no types
Row = tuple[str, str, str, str]

# What to click, its role, and something that shows only once the work is done.
CORPUS_STOPS = [
    ("Compression", "link", "of the held-out text"),
    ("Size in bits", "tab", "the size is least"),
    ("Counts", "tab", "competed for the same tokens"),
    ("Bytes, words or BPE", "tab", "tokens as bytes"),
    ("Compare", "link", "For this text"),
    ("Your files", "tab", "which tokens save most"),
    ("Training runs", "tab", "Run B also has"),
    ("Languages", "tab", "With the mix"),
]
VOCABULARY_STOPS = [
    ("Vocabulary", "link", "Merge tree of token"),
    ("Lengths and kinds", "tab", "are words or parts of words"),
    ("Tokens", "tab", "Click one to see"),
]


def timed(app: Any, server: Any, act: Callable[[], object], sign: str) -> tuple[float, float]:
    """Return the seconds, and the server's CPU seconds, from `act` until `sign` is on the page."""
    process = psutil.Process(server.process.pid)
    start, before = time.perf_counter(), sum(process.cpu_times()[:4])
    act()
    app.page.get_by_text(sign).first.wait_for(timeout=120_000)
    app.page.wait_for_function(
        """() => document.querySelector("[data-test-script-state=notRunning]") &&
        [...document.querySelectorAll(".stPlotlyChart")].every((c) => c.querySelector(".trace"))"""
    )
    return time.perf_counter() - start, sum(process.cpu_times()[:4]) - before


def tour(
    app: Any, server: Any, case: str, stops: list[tuple[str, str, str]], target: float | None
) -> Iterator[Row]:
    """Click through some pages and tabs, and time each."""
    for name, role, sign in stops:
        control = app.page.get_by_role(role, name=name, exact=True)
        seconds, cpu = timed(app, server, control.click, sign)
        verdict = (
            "" if target is None else f"{target:g} s: {'met' if seconds <= target else 'missed'}"
        )
        yield f"{case}: {name}", f"{seconds:.2f} s", f"{cpu:.2f} s", verdict


def rows(browser: Any, server: Any, has_o200k: bool) -> Iterator[Row]:
    """Time the pages on a 1 MB corpus, and on GPT-4o's vocabulary if it is there."""
    with driving.App(browser, server.url) as app:
        app.open("train", training={"source": "file", "merges": 4000})
        app.upload("source.txt", source(MB).encode())
        app.page.locator("[aria-label='Merge step'][max='4000']").wait_for(timeout=120_000)
        app.settle()
        yield from tour(app, server, "1 MB", CORPUS_STOPS, TARGET)
        yield from tour(app, server, "1 MB", VOCABULARY_STOPS, None)
    if not has_o200k:
        return
    with driving.App(browser, server.url) as app:
        app.open("encode", picker={"name": "o200k_base"})
        yield from tour(app, server, "o200k", VOCABULARY_STOPS, None)
        search = app.page.get_by_label("Search").first
        seconds, cpu = timed(app, server, lambda: search.fill(" world"), "Merge tree of token 2375")
        yield "o200k: a search", f"{seconds:.2f} s", f"{cpu:.2f} s", ""


def main() -> None:
    """Start a server, and print the table of times."""
    ranks = DATA / "vocabularies" / "o200k_base.tiktoken"
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        if ranks.exists():
            shutil.copy(ranks, home)
        browser = driving.launch(playwright)
        if browser is None:
            raise SystemExit("Chromium is not on PATH.")
        with driving.Server(environment={"BPE_LAB_HOME": home}) as server:
            header = ["Page or tab", "Drawn after", "CPU time", "Target"]
            print_table(header, rows(browser, server, ranks.exists()))
    print(f"\nLoad average over the last minute: {psutil.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
