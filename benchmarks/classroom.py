"""A course on one machine, over loopback: `python -m benchmarks.classroom [--help]`.

Two replicas run behind Caddy, as in compose.yaml. Two hundred visitors each act every five seconds,
all differently, so that no result is shared. Their texts range from the size of the opening one to
2 KB. One in three keeps the charts in view as well as the player. The last release then gets the
same class. With `--trainer`, one more visitor sends 5 MB and trains on it again and again, and only
the present app is measured.
"""

import asyncio
import os
import random
import statistics
import time

import click

from benchmarks.fresh_process import print_table
from benchmarks.release import RELEASE, packed, release_folder
from benchmarks.texts import source
from benchmarks.visitor import Reply, cpu_seconds, memory, visit, workers_cpu_seconds
from bpe.limits import MB
from bpe.teaching.texts.corpora import english
from tests.browser.deployment import Deployment
from tests.browser.driving import ROOT

EVERY = 5  # seconds between a visitor's actions
ARRIVING = 15  # seconds over which the visitors come in
ACTIONS = {"type": 0.5, "change a setting": 0.25, "step": 0.25}


async def student(port: int, number: int, size: int, end: float, every: float) -> list[Reply]:
    """Open the Train page with a text of `size` characters, and act on it until `end`."""
    draw = random.Random(number)
    text = english()[number * 600 :][:size]
    async with visit(port) as visitor:
        replies = [await visitor.open(packed(training={"text": text}))]
        if number % 3 == 0:
            await visitor.scroll_to_the_charts()
        await asyncio.sleep(every)
        while (start := time.monotonic()) < end:
            [action] = draw.choices(list(ACTIONS), list(ACTIONS.values()))
            if action == "step":
                replies.append(await visitor.step(draw.randint(1, 8)))
            elif action == "type":
                text += draw.choice("etaoin ")
                replies.append(await visitor.type(text))
            else:
                text += draw.choice("etaoin ")
                changed = {
                    "text": text,
                    "ties": draw.choice(["first-seen", "greatest", "lowest-ids"]),
                }
                replies.append(await visitor.open(packed(training=changed)))
            await asyncio.sleep(start + every - time.monotonic())
    return replies


async def heavy(port: int, end: float) -> list[Reply]:
    """Train on 5 MB until `end`, each time in a new session and with another number of merges."""
    replies: list[Reply] = []
    chosen = {"source": "file", "file_text": source(5 * MB), "split": "cl100k"}
    while time.monotonic() < end:
        link = await asyncio.to_thread(packed, training=chosen | {"merges": 10_000 + len(replies)})
        async with visit(port) as visitor:
            replies.append(await visitor.open(link))
    return replies


def summary(replies: list[Reply]) -> str:
    """Give the median and 95th percentile of some replies' times, and count those that failed."""
    times = [reply.seconds * 1000 for reply in replies]
    failed = sum(bool(r.errors) or not r.has_picture for r in replies)
    p95 = statistics.quantiles(times, n=20, method="inclusive")[-1] if times[1:] else times[0]
    median = statistics.median(times)
    return f"{median:,.0f} ms median, {p95:,.0f} ms p95; {failed} errors in {len(times):,}"


def cpu_used(site: Deployment) -> dict[str, float]:
    """Give the CPU time so far of each kind of process."""
    replicas = [server.process.pid for server in site.replicas]
    return {
        "replicas": sum(map(cpu_seconds, replicas)),
        "workers": sum(map(workers_cpu_seconds, replicas)),
        "proxy": cpu_seconds(site.proxy.pid),
        "visitors": cpu_seconds(os.getpid()),
    }


async def measure(site: Deployment, seconds: int, visitors: int, trains: bool) -> list[list[str]]:
    """Run the class, and give the table's rows."""

    async def in_turn(number: int) -> list[Reply]:
        await asyncio.sleep(random.Random(-number).uniform(0, ARRIVING))
        return await student(site.port, number, 200 + 1800 * number // visitors, end, EVERY)

    cold = []  # the first visitor to each replica waits for the libraries to load
    for server in site.replicas:
        cold += await student(server.port, 0, 2000, 0, 0)
    alone = await student(site.port, 1, 2000, time.monotonic() + 2, 0.2)

    processes = [site.proxy.pid, *(server.process.pid for server in site.replicas)]
    end, before = time.monotonic() + seconds, cpu_used(site)
    students = asyncio.gather(*map(in_turn, range(visitors)))
    trainer, samples = asyncio.create_task(heavy(site.port, end if trains else 0)), []
    while time.monotonic() < end:
        samples.append(sum(map(memory, processes)))
        await asyncio.sleep(1)
    used = (f"{who} {(cpu - before[who]) / seconds:.0%}" for who, cpu in cpu_used(site).items())
    busy, load = ", ".join(used), os.getloadavg()[0]

    fifth = len(samples) // 5
    peaks = ", ".join(f"{max(samples[n * fifth :][:fifth]):,.0f}" for n in range(5))
    together = [reply for replies in await students for reply in replies]
    with_charts = [reply for replies in students.result()[::3] for reply in replies]
    return [
        ["The first visitor to each replica", summary(cold), ""],
        ["One visitor alone, on 2 KB", summary(alone), ""],
        [f"{visitors} visitors for {seconds} s", summary(together), "p95 under 1 s, no errors"],
        ["Those of them with the charts in view", summary(with_charts), ""],
        ["The visitor who trains on 5 MB", summary(await trainer) if trains else "left out", ""],
        ["CPU time, as a share of one core", busy, ""],
        ["Peak memory in each fifth of that time", f"{peaks} MB", "level, under 2,000 MB"],
        ["The machine's load average in the last minute", f"{load:.1f}", ""],
    ]


@click.command()
@click.option("--seconds", type=click.IntRange(30, 1800), default=35)
@click.option("--visitors", type=click.IntRange(1, 300), default=200)
@click.option("--replicas", type=click.IntRange(1, 8), default=2)
@click.option("--trainer", is_flag=True, help="Add a visitor who trains on 5 MB.")
def main(seconds: int, visitors: int, replicas: int, trainer: bool) -> None:
    """Measure a class of visitors on replicas behind Caddy."""
    environment = {"BPE_LAB_ALLOW": "", "BPE_LAB_DEBUG": ""}
    tables = []
    with release_folder() as release:
        for folder in [ROOT] if trainer else [ROOT, release]:
            with Deployment(replicas=replicas, environment=environment, folder=folder) as site:
                tables.append(asyncio.run(measure(site, seconds, visitors, trainer)))
    lines = zip(*tables, strict=True)
    rows = ([line[0][0], *(row[1] for row in line), line[0][2]] for line in lines)
    print_table(["Work", *["Now", RELEASE][: len(tables)], "Target"], rows)


if __name__ == "__main__":
    main()
