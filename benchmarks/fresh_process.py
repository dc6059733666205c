"""Running one piece of work in a process of its own, so that nothing is cached or left over."""

import multiprocessing
import os
import platform
import resource
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection

from bpe import BPEError
from bpe.limits import MB

Work = Callable[[], object]
Setup = Callable[[], Work]  # gets the input ready, off the clock; must be picklable


@dataclass(frozen=True)
class Cost:
    seconds: float = 0  # of CPU time
    peak: float = 0  # resident MB, the interpreter and the input included
    result: str = ""
    refusal: str = ""  # the message of a BPEError
    failure: str = ""  # any other end


def measure(setup: Setup, seconds: float = 600, memory: int | None = None) -> Cost:
    """Stop the work if it takes over `seconds` by the clock, or `memory` bytes of address space."""
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_run, args=(setup, memory, sender))
    process.start()
    sender.close()
    try:
        cost: Cost = receiver.recv() if receiver.poll(seconds) else Cost(failure="timed out")
        process.join(0 if cost.failure else 10)
    except EOFError:
        cost = Cost(failure="crashed")
    finally:
        process.kill()
        process.join()
    return cost


def _run(setup: Setup, memory: int | None, sender: Connection) -> None:
    os.environ["RAYON_NUM_THREADS"] = "1"  # the Rust peers get one thread, as we do
    if memory is not None:
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    work = setup()
    result: object = ""
    refusal = failure = ""
    start = time.process_time()
    try:
        result = work()
    except BPEError as error:
        refusal = str(error)
    except MemoryError:
        failure = "out of memory"
    seconds, peak = time.process_time() - start, _peak()
    shown = result if isinstance(result, str) else ""
    sender.send(Cost(seconds, peak, shown, refusal, failure))


def _peak() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / MB


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print the machine, then a Markdown table, each row as soon as it is measured."""
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores\n")
    print("|", " | ".join(header), "|\n" + "|---" * len(header) + "|", flush=True)
    for row in rows:
        print("|", " | ".join(cell.replace("|", "\\|") for cell in row), "|", flush=True)
