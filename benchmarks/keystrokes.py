"""What one keystroke costs, now and in the last release: `python -m benchmarks.keystrokes`.

Two servers and two tabs of Chromium take turns, so that both meet the same load. The time runs from
the key to the painted token. The first key is the cold one.
"""

import statistics
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from playwright.sync_api import sync_playwright

from benchmarks.fresh_process import print_table
from benchmarks.release import RELEASE, both_servers, packed
from benchmarks.texts import DATA
from benchmarks.visitor import cpu_seconds
from bpe.teaching.texts.corpora import english
from tests.browser.driving import App, launch

STOPWATCH = (Path(__file__).parent / "stopwatch.js").read_text()
LETTERS = "QZJXKVBWYQ"

# Each case's page, size of text, pixels scrolled, and targets for the paint and the CPU.
CASES = {
    "2 KB on Train": ("", 2000, 0, "200 ms", "0.5 times"),
    "2 KB on Train, charts in view": ("", 2000, 100, "250 ms", ""),
    "10 KB on Encode, o200k_base": ("encode", 10_000, 0, "200 ms", ""),
}


def keystroke(app: Any, pid: int, letter: str) -> tuple[float, float]:
    """Type a letter. Give the milliseconds until it is painted, and those of the server's CPU."""
    before = cpu_seconds(pid)
    app.page.evaluate("given => stopwatch(...given)", ["keydown", ".pane", letter])
    app.press(letter)
    painted = app.page.evaluate("elapsed")
    app.press("ArrowLeft").settle()
    return painted, 1000 * (cpu_seconds(pid) - before)


def rows(browser: Any, servers: tuple[Any, Any], case: str) -> Iterator[list[str]]:
    """Measure one case on both servers."""
    page, size, scrolled, *targets = CASES[case]
    link, presses = packed(picker={"name": "o200k_base"} if page else {}), []
    with (
        App(browser, servers[0].url) as new,
        App(browser, servers[1].url) as old,
    ):
        for app, server in zip((new, old), servers, strict=True):
            app.page.goto(f"{app.url}/{page}?w={link}")
            app.page.locator(".pane .token").first.wait_for(timeout=90_000)
            app.settle().paste(english()[:size].lstrip()).box().press("ControlOrMeta+Home")
            app.settle().page.evaluate(f"() => {{ {STOPWATCH} }}")
            if scrolled:
                app.page.locator("main").evaluate(f"main => main.scrollTo(0, {scrolled})")
                app.page.locator(".js-plotly-plot").first.wait_for()
                app.settle()
            presses.append(partial(keystroke, app, server.process.pid))
        turns = [[press(letter) for press in presses] for letter in LETTERS]
    measures = {"key to paint, median": statistics.median, "server's CPU, mean": statistics.mean}
    for place, (name, middle) in enumerate(measures.items()):
        now, then = ([turn[side][place] for turn in turns] for side in (0, 1))
        cells = [f"{middle(times[1:]):.0f} ms (cold: {times[0]:.0f})" for times in (now, then)]
        ratio = middle(now[1:]) / middle(then[1:])
        yield [f"{case}: {name}", *cells, f"{ratio:.2f}", targets[place]]


def main() -> None:
    """Measure the cases that have a word from the command line, or all of them."""
    cases = [case for case in CASES if any(word in case for word in sys.argv[1:] or [""])]
    cases = [case for case in cases if DATA.is_dir() or "o200k" not in case]
    with both_servers() as servers, sync_playwright() as playwright:
        browser = launch(playwright)
        measured = (row for case in cases for row in rows(browser, servers, case))
        print_table(["Work", "Now", RELEASE, "Ratio", "Target"], measured)


if __name__ == "__main__":
    main()
