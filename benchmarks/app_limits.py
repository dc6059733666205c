"""The app's limits, just below and far above: `python -m benchmarks.app_limits [word …]`.

Each case has a server to itself, and one more visitor who keeps typing, to see if it stalls them.
The server is stopped if it and its workers pass 2 GB.
"""

import asyncio
import base64
import json
import random
import sys
import time
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import sync_playwright

import bpe
from benchmarks import release
from benchmarks.fresh_process import print_table
from benchmarks.library_limits import rank_file
from benchmarks.texts import source
from benchmarks.visitor import PATIENCE, Reply, memory, visit
from bpe.formats import registry
from bpe.limits import MB
from bpe.ui.workspace.fields import Upload
from bpe.ui.workspace.sections import UploadedTokenizer
from bpe.ui.workspace.storage import pack
from tests.browser.driving import App, Server, launch, workspace

CAP = 2000  # MB
RUNAWAY = "(a|aa)+$"


@dataclass(frozen=True)
class Case:
    name: str
    link: Callable[[], str]
    refused: bool = False
    page: str = ""
    upload: Callable[[], str] | None = None  # a file's text, which a real browser then sends
    shared: bool = True


def training(**fields: Any) -> str:
    return pack(workspace(training=fields))


def encoding(text: str, **picker: Any) -> str:
    return pack(workspace(encoding={"text": text, "tab": "replay"}, picker=picker))


def noise(size: int) -> str:
    return (
        random.Random(0).randbytes(size).decode("latin-1").encode()[:size].decode(errors="ignore")
    )


def written(tokenizer: bpe.Tokenizer, format: str) -> bytes:
    return next(iter(registry.write(tokenizer, format).values()))


def corpus_file(text: str, **fields: Any) -> str:
    return release.packed(training={"source": "file", "file_text": text, **fields})


def uploaded(text: str, pattern: str = r"\w+", doublings: int = 17) -> str:
    tokenizer = bpe.train("", 0).tokenizer()
    document = json.loads(written(tokenizer, "bpe-lab"))
    document["splits"] = [{"kind": "pattern", "pattern": pattern}]
    document["merges"] = [[255 + n if n else 97] * 2 + [256 + n] for n in range(doublings)]
    upload = UploadedTokenizer("t.json", (Upload.of("t.json", json.dumps(document)),))
    return encoding(text, name=upload.name, uploads=(upload,))


def for_upload() -> str:
    return encoding("abc", name="uploaded")


def padded(size: int) -> str:
    """Nearly a million tokens, as many as the app takes, and blank lines up to this size."""
    ranks = rank_file(16 * MB)
    return ranks + (" " * 99 + "\n") * ((size - len(ranks)) // 100)


def json_vocabulary(size: int) -> str:
    """A tokenizer.json with as many tokens as fit."""
    document = json.loads(written(bpe.train("", 0).tokenizer(), "huggingface"))
    vocabulary = document["model"]["vocab"]
    vocabulary |= {f"{id:06x}": id for id in range(len(vocabulary), size // 17)}
    return json.dumps(document, separators=(",", ":"))


def in_a_browser(port: int, link: str, page: str, file: Path) -> Reply:
    with (
        sync_playwright() as playwright,
        App(launch(playwright), f"http://localhost:{port}") as app,
    ):
        app.page.goto(f"{app.url}/{page}?w={link}")
        app.page.locator("input[type=file]").wait_for(state="attached")
        app.settle()
        start = time.monotonic()
        app.page.locator("input[type=file]").set_input_files(file)
        alerts = app.page.get_by_role("alert")
        outcome = alerts.or_(app.page.locator(".pane .token"))
        question = app.page.get_by_role("radio", name="GPT-2's")  # a rank file has no split
        outcome.or_(question).first.wait_for(timeout=PATIENCE * 1000)
        if question.count():
            question.click()
            outcome.first.wait_for(timeout=PATIENCE * 1000)
        seconds = time.monotonic() - start
        drawn = bool(app.settle().page.locator(".pane .token").count())
        return Reply(seconds, alerts.all_text_contents(), drawn)


def inflating() -> str:
    packer, zeros = zlib.compressobj(), bytes(100 * MB)
    data = b"".join(packer.compress(zeros) for _ in range(3)) + packer.flush()
    return base64.urlsafe_b64encode(data).decode()


EXHAUST = {"split": "none", "min_count": 1, "merges": 60_000}
CASES = [
    Case(
        "1 MB typed, 60,000 merges", lambda: training(text=source(MB), merges=60_000, min_count=1)
    ),
    Case("4 MB typed", lambda: training(text="a " * 2 * MB), True),
    Case("A 5 MB file, shared server", lambda: corpus_file(source(5 * MB))),
    Case(
        "An 8 MB file, shared server",
        lambda: corpus_file("a " * 4 * MB),
        True,
    ),
    Case(
        "5 MB unsplit",
        lambda: corpus_file(source(5 * MB), split="none"),
        True,
    ),
    Case("A million merges", lambda: training(merges=MB), True),
    Case("One letter a million times", lambda: training(text="a" * MB)),
    Case("A million spaces", lambda: training(text=" " * MB, split="cl100k")),
    Case("1 MB of random bytes, unsplit", lambda: training(text=noise(MB), **EXHAUST)),
    Case("100,000 combining marks", lambda: training(text="e" + "\u0301" * 100_000, split="o200k")),
    Case("Unsplit until no pair is left", lambda: training(text=source(19_000), **EXHAUST)),
    Case(
        "A backtracking pattern",
        lambda: training(text="a" * 80 + "!", split="pattern", pattern=RUNAWAY),
        True,
    ),
    Case("Encoding 1 MB of source", lambda: encoding(source(MB), name="trained"), page="encode"),
    Case("Encoding a million letters", lambda: uploaded("a" * MB), page="encode"),
    Case(
        "A backtracking pattern in a file",
        lambda: uploaded("a" * 80 + "!", RUNAWAY),
        True,
        "encode",
    ),
    Case("A file that spells a terabyte", lambda: uploaded("a", doublings=40), True, "encode"),
    Case(
        "A 20 MB file, private server",
        lambda: training(source="file", merges=32_000),
        upload=lambda: source(10 * MB) * 2,
        shared=False,
    ),
    Case(
        "A 100 MB file, private server",
        lambda: training(source="file"),
        True,
        upload=lambda: "a " * 50 * MB,
        shared=False,
    ),
    Case("A 63 MB tokenizer file", for_upload, False, "encode", lambda: padded(63 * MB)),
    Case("63 MB of 3.7 million tokens", for_upload, True, "encode", lambda: rank_file(63 * MB)),
    Case(
        "63 MB of 3.7 million tokens in JSON",
        for_upload,
        True,
        "encode",
        lambda: json_vocabulary(63 * MB),
    ),
    Case(
        "63 MB of empty JSON", for_upload, True, "encode", lambda: f'{{"a":[{"{}," * 21 * MB}0]}}'
    ),
    Case("63 MB of pickled tables", for_upload, True, "encode", lambda: "}q\0" + "}" * 63 * MB),
    Case("A 200 MB tokenizer file", for_upload, True, "encode", lambda: "a" * 200 * MB),
    Case("A link that inflates to 300 MB", inflating, True),
]


async def attempt(case: Case, port: int, pid: int, file: Path) -> list[str]:
    link = case.link()
    if case.upload:
        file.write_bytes(case.upload().encode())
    async with visit(port) as visitor, visit(port) as other:
        await other.open(training(text="warm"))
        work = asyncio.create_task(
            asyncio.to_thread(in_a_browser, port, link, case.page, file)
            if case.upload
            else visitor.open(link, case.page)
        )
        peak = 0.0
        waits: list[float] = []
        while not work.done():
            waits.append((await other.type(f"some more text {len(waits)}")).seconds)
            peak = max(peak, memory(pid))
            if peak > CAP:
                work.cancel()
                return [case.name, "MISSED: over the memory cap", "", "", ""]
            await asyncio.sleep(0.1)
        reply = await work
    works = reply.has_picture and not reply.errors
    outcome = "works" if works else f"refused: {' '.join(reply.errors)[:60]}…"
    verdict = "MISSED: " * (works == case.refused or "an exception" in reply.errors)
    return [
        case.name,
        verdict + outcome,
        f"{reply.seconds:.1f} s",
        f"{peak:,.0f} MB",
        f"{max(waits):.2f} s",
    ]


def rows(words: list[str]) -> Iterator[list[str]]:
    for case in CASES:
        if not words or any(word in case.name for word in words):
            environment = {"BPE_LAB_ALLOW": ""} if case.shared else {}
            with Server(environment=environment) as server, TemporaryDirectory() as folder:
                file = Path(folder, "upload.txt")
                yield asyncio.run(attempt(case, server.port, server.process.pid, file))


if __name__ == "__main__":
    header = ["Input", "Outcome", "Time", "Peak memory", "Another visitor's longest wait"]
    print_table(header, rows(sys.argv[1:]))
