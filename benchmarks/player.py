"""The player in Chromium: stepping and jumping. Run `python -m benchmarks.player`."""

import statistics
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from playwright.sync_api import sync_playwright

from benchmarks.fresh_process import print_table
from benchmarks.release import RELEASE, both_servers, packed
from benchmarks.texts import source
from bpe.limits import MB
from bpe.teaching.texts.corpora import english
from tests.browser.driving import App, launch

STOPWATCH = (Path(__file__).parent / "stopwatch.js").read_text()
_ELAPSED = "Promise.race([elapsed, new Promise((_, fail) => setTimeout(fail, 20_000, 'no step'))])"
Row = list[str]


def timed(app: Any, event: str, selector: str, wanted: str, act: Callable[[], object]) -> float:
    """Time, in milliseconds, from the event of `act` until `selector` starts with `wanted`."""
    app.page.evaluate(f"() => {{ {STOPWATCH} }}")
    app.page.evaluate("given => stopwatch(...given)", [event, selector, wanted])
    act()
    return float(app.page.evaluate(_ELAPSED))


def spread(times: list[float]) -> str:
    """Write the median and the 95th percentile of some times."""
    p95 = statistics.quantiles(times, n=20, method="inclusive")[-1]
    return f"{statistics.median(times):.0f} ms median, {p95:.0f} ms p95"


def steps(app: Any, split: str, pause: int) -> tuple[float, list[float]]:
    """Time a page's first step, which is cold, and then the others, `pause` milliseconds apart."""
    training = {"text": english()[:5000], "split": split, "tab": "hidden"}
    app.forget().page.goto(f"{app.url}/?w={packed(training=training)}")
    app.page.locator(".player .token").first.wait_for(timeout=60_000)
    app.settle()
    right, times = partial(app.press, "ArrowRight"), []
    for step in range(1, 21 if pause else 61):
        times.append(timed(app, "keydown", ".figures", f"{step} of", right))
        app.page.wait_for_timeout(pause)
    return times[0], times[1:]


def stepping(new: Any, old: Any) -> Iterator[Row]:
    """Time a step with 5,000 tokens. Only steps that come slowly are animated."""
    for app in (new, old):  # so that neither server is still starting while the other is timed
        app.open().page.wait_for_timeout(3000)
    for split, pace, pause in (("gpt2", "", 0), ("none", "", 0), ("gpt2", ", animated", 450)):
        figures = [steps(app, split, pause) for app in (new, old)]
        now, before = (f"{spread(warm)}; first {cold:.0f} ms" for cold, warm in figures)
        yield [f"A step, split {split}{pace}", now, f"{RELEASE}: {before}", "20 and 33 ms"]
    idle = [timed(new, "keydown", ".figures", "", partial(new.press, "x")) for _ in range(30)]
    yield ["A key that does nothing", spread(idle), "", ""]


def jumping(app: Any, _: Any) -> Iterator[Row]:
    """Time jumps in a very long run, and measure what the server sends for them."""
    sent: list[int] = []

    def received(data: bytes) -> None:
        if b"bpe_autosave" not in data[:500]:  # that is the corpus, for the browser to keep
            sent.append(len(data))

    app.page.on("websocket", lambda socket: socket.on("framereceived", received))
    app.open(training={"source": "file", "split": "cl100k", "merges": 32_000, "min_count": 1})
    sent.clear()
    corpus = source(10 * MB)
    app.upload("source.txt", corpus.encode())
    app.page.get_by_text("of 32,000 merges").wait_for(timeout=300_000)

    def taken() -> float:
        """MB received since the last call, once the page is at rest."""
        app.settle().page.wait_for_timeout(500)
        total = sum(sent)
        sent.clear()
        return total / MB

    opening = taken()
    beside = "and the corpus, which the browser keeps"
    yield ["Opening a 32,000-merge trace", f"{opening:.2f} MB sent", beside, "1 MB"]
    times, jumps, windows = [], [], []
    for step in (31_000, 16_000, 300, 24_000, 4000, 32_000, 9000, 1500, 20_000, 0):
        move = partial(app.slider.fill, str(step))
        times.append(timed(app, "input", ".player:not(.waiting) .figures", f"{step:,} of", move))
        jumps.append(taken())
        app.press("ArrowLeft" if step else "ArrowRight")
        windows.append(taken())
    result = f"{statistics.median(times):.0f} ms median, {max(times):.0f} ms at most"
    yield ["Jumping in it", f"{result}; {max(jumps):.2f} MB at most", "", "500 ms, 1 MB"]
    yield ["The window that the next step asks for", f"{max(windows):.2f} MB at most", "", "1 MB"]


def rows() -> Iterator[Row]:
    """Start the servers, and take the measurements named on the command line, or all of them."""
    with both_servers() as (new, old), sync_playwright() as playwright:
        browser = launch(playwright, light=True)
        for measure in (stepping, jumping):
            if measure.__name__ in (sys.argv[1:] or [measure.__name__]):
                with App(browser, new.url) as now, App(browser, old.url) as before:
                    yield from measure(now, before)


if __name__ == "__main__":
    print_table(["Work", "Measured", "Beside", "Target"], rows())
