"""The engine's speed and memory, each figure beside its peer: python -m benchmarks.engine [row ...]

Every run has a fresh process. Ours and the peer's take turns; the least CPU time of each counts.
"""

import contextlib
import os
import random
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate, product
from pathlib import Path

import bpe
from benchmarks.fresh_process import Cost, Setup, Work, measure, print_table
from benchmarks.texts import DATA, TEXTS, invented_words, russian_words, source
from bpe.engine.pipeline.patterns import GPT_PATTERNS
from bpe.limits import MB

RUNS = 3

Text = Callable[[], str]  # makes a text, in the child process
Row = tuple[str, str, str, str, str, bool]  # work, ours, peer, result, target, met


# Each of these gets one piece of work ready, in the child process.


def our_training(text: Text, merges: int, split: str) -> Work:
    return partial(bpe.train, text(), merges, split=split)


def rust_training(text: Text, merges: int) -> Work:
    import rustbpe

    train = rustbpe.Tokenizer().train_from_iterator
    return partial(train, iter([text()]), 256 + merges, pattern=GPT_PATTERNS["cl100k"])


def our_lesson() -> Work:
    return partial(bpe.train, (DATA / "corpora/corpus.en").read_text("utf-8"), 256)


def our_extending(text: Text, merges: int) -> Work:
    os.environ["BPE_LAB_HOME"] = str(DATA / "vocabularies")
    base, corpus = bpe.load("cl100k_base"), text()
    return lambda: bpe.train(corpus, merges, base=base).tokenizer()


def tiktoken_lesson() -> Work:
    from tiktoken._educational import bpe_train

    text = (DATA / "corpora/corpus.en").read_text("utf-8")
    return partial(bpe_train, text, 512, GPT_PATTERNS["gpt2"], visualise=None)


def our_loading(split: str) -> Work:
    os.environ["BPE_LAB_HOME"] = str(DATA / "vocabularies")
    return lambda: bpe.load(f"{split}_base").encode("Ready for use.")


def tiktoken_loading(split: str) -> Work:
    return lambda: _tiktoken(split)("Ready for use.")


def our_encoding(split: str, text: Text) -> Work:
    os.environ["BPE_LAB_HOME"] = str(DATA / "vocabularies")
    return partial(bpe.load(f"{split}_base").encode, text(), specials=False)


def our_warm_encoding(split: str, text: Text) -> Work:
    """Encode with a tokenizer that has seen much other text, and so has loaded all it needs."""
    os.environ["BPE_LAB_HOME"] = str(DATA / "vocabularies")
    tokenizer = bpe.load(f"{split}_base")
    tokenizer.encode("é".join(invented_words(MB)))
    return partial(tokenizer.encode, text(), specials=False)


def tiktoken_encoding(split: str, text: Text) -> Work:
    return partial(_tiktoken(split), text())


def _tiktoken(split: str) -> Callable[[str], list[int]]:
    import tiktoken.load

    os.environ["TIKTOKEN_CACHE_DIR"] = ""
    ranks = tiktoken.load.load_tiktoken_bpe(str(DATA / f"vocabularies/{split}_base.tiktoken"))
    return tiktoken.Encoding(
        split, pat_str=GPT_PATTERNS[split], mergeable_ranks=ranks, special_tokens={}
    ).encode_ordinary


def command_training(corpus: Path) -> Work:
    from bpe.cli import main

    def work() -> str:
        output = corpus.with_suffix(".json")
        with open(os.devnull, "w") as sys.stdout, contextlib.suppress(SystemExit):
            main(["train", str(corpus), "--vocab-size", "50257", "-o", str(output)])
        return f"{len(bpe.load(output)):,} tokens"

    return work


def invented_text(corpus: Path) -> Work:
    """Write 100 MB of made-up words: 4 MB of distinct ones, each once and then by Zipf's law."""

    def work() -> None:
        chance, words = random.Random(0), invented_words(4 * MB)
        odds = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
        with corpus.open("w") as file:
            size = file.write("".join(words))
            while size < 100 * MB:
                size += file.write("".join(chance.choices(words, cum_weights=odds, k=10_000)))

    return work


# Each of these gives rows of the table.


def best(*setups: Setup, runs: int = RUNS) -> list[Cost]:
    rounds = [[measure(setup) for setup in setups] for _ in range(runs)]
    for cost in (cost for costs in rounds for cost in costs):
        if cost.failure or cost.refusal:
            raise SystemExit(f"A run did not finish: {cost.failure or cost.refusal}")
    return [min(costs, key=lambda cost: cost.seconds) for costs in zip(*rounds, strict=True)]


def shown(cost: Cost) -> str:
    return f"{cost.seconds:.3g} s, {cost.peak:.0f} MB"


def training(name: str, text: Text, merges: int, most: float) -> Iterator[Row]:
    ours, peer = best(
        partial(our_training, text, merges, "cl100k"), partial(rust_training, text, merges)
    )
    ratio = ours.seconds / peer.seconds
    yield (
        f"Train {merges:,} merges on {name}, cl100k split",
        shown(ours),
        f"rustbpe: {shown(peer)}",
        f"{ratio:.2f} ×",
        f"at most {most} ×, 600 MB",
        ratio <= most and ours.peak <= 600,
    )


def scaling() -> Iterator[Row]:
    """Memory is counted from that of a process with nothing to do, which would hide the growth."""
    idle = measure(partial(our_training, str, 0, "cl100k")).peak
    for split, size in (("cl100k", MB), ("none", MB // 10)):
        texts = partial(source, size), partial(source, 10 * size)
        small, large = best(*(partial(our_training, text, 4000, split) for text in texts))
        time, memory = large.seconds / small.seconds, (large.peak - idle) / (small.peak - idle)
        yield (
            f"Ten times the text: 4,000 merges on {10 * size // MB} MB, split {split}",
            shown(large),
            f"a tenth of it: {shown(small)}",
            f"{time:.1f} × time, {memory:.1f} × memory above {idle:.0f} MB",
            "at most 13 ×, 11 ×",
            time <= 13 and memory <= 11,
        )


def encoding() -> Iterator[Row]:
    for split, most in (("cl100k", 2), ("o200k", 3.5)):
        text = partial(source, 5 * MB)
        ours, peer = best(*(partial(f, split, text) for f in (our_encoding, tiktoken_encoding)))
        ratio = ours.seconds / peer.seconds
        work, target = f"Encode 5 MB with {split}_base", f"at most {most} ×"
        yield work, shown(ours), f"tiktoken: {shown(peer)}", f"{ratio:.2f} ×", target, ratio <= most


def training_in_scripts() -> Iterator[Row]:
    for name, text in TEXTS.items():
        yield from training(f"2 MB: {name}", partial(text, 2 * MB), 8000, 3.5)


def encoding_in_scripts() -> Iterator[Row]:
    texts: dict[str, Text] = {
        f"2 MB: {name}": partial(text, 2 * MB) for name, text in TEXTS.items()
    }
    texts["1.3 MB: Russian with few repeats"] = russian_words
    for (name, text), split in product(texts.items(), ("cl100k", "o200k")):
        encoders = our_encoding, our_warm_encoding, tiktoken_encoding
        cold, warm, peer = best(*(partial(f, split, text) for f in encoders))
        ratio = cold.seconds / peer.seconds
        yield (
            f"Encode with {split}_base, {name}",
            f"cold {shown(cold)}; warm {warm.seconds:.3g} s",
            f"tiktoken: {shown(peer)}",
            f"{ratio:.1f} × cold, {warm.seconds / peer.seconds:.1f} × warm",
            "at most 5 ×",
            ratio <= 5,
        )


def extending() -> Iterator[Row]:
    for name, text in {"code": source, "Hindi": TEXTS["Hindi"]}.items():
        corpus = partial(text, 5 * MB)
        ours, encoded, trained = best(
            partial(our_extending, corpus, 8000),
            partial(our_encoding, "cl100k", corpus),
            partial(our_training, corpus, 8000, "cl100k"),
        )
        ratio = ours.seconds / (encoded.seconds + trained.seconds)
        yield (
            f"8,000 merges on 5 MB of {name}, going on from cl100k_base",
            shown(ours),
            f"encoding, {encoded.seconds:.3g} s, and training from bytes, {trained.seconds:.3g} s",
            f"{ratio:.2f} ×",
            "at most 1.5 ×",
            ratio <= 1.5,
        )


def lesson() -> Iterator[Row]:
    (ours,), (peer,) = best(our_lesson), best(tiktoken_lesson, runs=1)
    ratio = peer.seconds / ours.seconds
    yield (
        "Train 256 merges on corpus.en",
        shown(ours),
        f"tiktoken's teaching trainer: {shown(peer)}",
        f"{ratio:.0f} × faster",
        "at least 100 ×",
        ratio >= 100,
    )


def loading() -> Iterator[Row]:
    ours, peer = best(partial(our_loading, "o200k"), partial(tiktoken_loading, "o200k"))
    work, result = "Load o200k_base and encode a line", f"{ours.seconds:.2f} s"
    yield work, shown(ours), f"tiktoken: {shown(peer)}", result, "at most 1 s", ours.seconds <= 1


def one_letter() -> Iterator[Row]:
    texts = [partial(str.__mul__, "a", length) for length in (100_000, 1_000_000)]
    small, large, peer = best(
        *(partial(our_encoding, "cl100k", text) for text in texts),
        partial(tiktoken_encoding, "cl100k", texts[0]),
    )
    ratio = large.seconds / small.seconds
    yield (
        "Encode 100,000 letters `a` with cl100k_base",
        shown(small),
        f"tiktoken: {shown(peer)}",
        f"ten times as many take {ratio:.1f} ×",
        "about linear: at most 15 ×",
        ratio <= 15,
    )


def large_corpus() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder, "corpus.txt")
        best(partial(invented_text, corpus), runs=1)
        (ours,) = best(partial(command_training, corpus), runs=1)
    work = "`bpe-lab train` on 100 MB with 4 MB of distinct chunks"
    met = ours.peak <= 1000 and ours.result == "50,257 tokens"
    yield work, shown(ours), "", ours.result, "50,257 tokens within 1 GB", met


ROWS: dict[str, Callable[[], Iterator[Row]]] = {
    "train-10mb": partial(training, "10 MB of code", partial(source, 10 * MB), 32_000, 2.5),
    "train-1mb": partial(training, "1 MB of code", partial(source, MB), 4_000, 3),
    "scaling": scaling,
    "encoding": encoding,
    "train-scripts": training_in_scripts,
    "encode-scripts": encoding_in_scripts,
    "extending": extending,
    "lesson": lesson,
    "loading": loading,
    "one-letter": one_letter,
    "large-corpus": large_corpus,
}
NEED_DATA = set(ROWS) - {"train-10mb", "train-1mb", "scaling", "large-corpus"}


def table(names: list[str]) -> Iterator[list[str]]:
    for name in names:
        if name in NEED_DATA and not DATA.is_dir():
            yield [name, "", "", "skipped: BPE_LAB_TEST_DATA names no folder", "", ""]
        else:
            yield from ([*cells, "yes" if met else "NO"] for *cells, met in ROWS[name]())


if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(ROWS):
        sys.exit(f"The rows are: {', '.join(ROWS)}")
    header = ("Work", "BPE Lab", "Beside", "Result", "Target", "Met")
    print_table(header, table(sys.argv[1:] or list(ROWS)))
