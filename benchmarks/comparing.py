"""`bpe.compare` on a 100 MB file, beside tiktoken: python -m benchmarks.comparing [megabytes]

The file is Hindi and then code. Ours streams it; tiktoken is given it whole, so its count also
checks that streaming is exact. Each has a fresh process, and times are CPU seconds.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import bpe
from benchmarks.fresh_process import Work, measure, print_table
from benchmarks.texts import DATA, TEXTS, source
from bpe.engine.pipeline.patterns import GPT_PATTERNS
from bpe.limits import MB

RANKS = DATA / "vocabularies" / "cl100k_base.tiktoken"


def write(path: Path, size: int) -> Work:
    """The text is made in a process of its own, so that it counts in nobody's peak memory."""
    tenth = TEXTS["Hindi"](size // 20) + source(size // 20)
    return lambda: path.write_bytes(tenth.encode() * 10)


def ours(path: Path) -> Work:
    tokenizers = {"GPT-4": bpe.load(RANKS, "cl100k")}
    return lambda: f"{bpe.compare(tokenizers, {'file': path})['tokens'][0]:,}"


def theirs(path: Path) -> Work:
    import tiktoken

    ranks = {token: id for id, token in bpe.load(RANKS, "cl100k").vocabulary.items()}
    pattern = GPT_PATTERNS["cl100k"]
    peer = tiktoken.Encoding("peer", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
    return lambda: f"{len(peer.encode_ordinary(path.read_bytes().decode())):,}"


def main() -> None:
    """Write the file, count its tokens both ways, and print the table."""
    size = int(sys.argv[1]) * MB if sys.argv[1:] else 100 * MB
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "corpus.txt")
        measure(partial(write, path, size))
        costs = {
            "BPE Lab": measure(partial(ours, path)),
            "tiktoken": measure(partial(theirs, path)),
        }
    peer = costs["tiktoken"].seconds
    print_table(
        ["Counted by", "Tokens", "CPU time", "Over tiktoken", "Peak memory"],
        (
            [
                name,
                cost.result or cost.failure or cost.refusal,
                f"{cost.seconds:.1f} s",
                f"{cost.seconds / peer:.1f}",
                f"{cost.peak:.0f} MB",
            ]
            for name, cost in costs.items()
        ),
    )


if __name__ == "__main__":
    main()
