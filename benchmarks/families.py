"""WordPiece, Unigram and SentencePiece's BPE beside `tokenizers`: python -m benchmarks.families

The method is that of `benchmarks.engine`. A cold run is a tokenizer's first call, and a warm one
follows a call on other text. Our first call also builds the tables that `tokenizers` builds while
it loads, off the clock. BERT, T5 and XLM-R are downloaded if they are not here.
"""

import os
import random
import string
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path

import bpe
from benchmarks.engine import Row, Text, best, shown
from benchmarks.fresh_process import Work, print_table
from benchmarks.texts import DATA, TEXTS, invented_words, source
from bpe.formats import catalogue
from bpe.limits import MB

FILES: dict[str, Callable[[], Path]] = {
    "BERT": partial(catalogue.fetch, "bert-base-uncased"),
    "T5": partial(catalogue.fetch, "t5-small"),
    "a Llama-style file": partial(DATA.joinpath, "families/llama2-style.json"),
}
A_LINE = "Ready for use."


def our_loading(path: Path) -> Work:
    return lambda: bpe.load(path).encode(A_LINE)


def their_loading(path: Path) -> Work:
    return lambda: _their_encoder(path)(A_LINE)


def our_encoding(path: Path, text: Text, is_warm: bool = False) -> Work:
    return _encoding(bpe.load(path).encode, text, is_warm)


def their_encoding(path: Path, text: Text, is_warm: bool = False) -> Work:
    return _encoding(_their_encoder(path), text, is_warm)


def _encoding(encode: Callable[[str], list[int]], text: Text, is_warm: bool) -> Work:
    if is_warm:
        encode("é".join(invented_words(MB // 100)))
    return partial(encode, text())


def _their_encoder(path: Path) -> Callable[[str], list[int]]:
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    import tokenizers

    compiled = tokenizers.Tokenizer.from_file(str(path)).compile()
    return lambda text: list(compiled.encode(text, add_special_tokens=False).ids)


def letters(count: int) -> str:
    """Write random letters with no space among them."""
    return "".join(random.Random(0).choices(string.ascii_lowercase, k=count))


VARIED: dict[str, Text] = {
    "English (31,000 distinct words)": partial(TEXTS["English with curly quotes"], MB),
    "Russian": partial(TEXTS["Russian"], MB),
    "Python source": partial(source, MB),
}


def encoding() -> Iterator[Row]:
    for (name, file), (kind, text) in product(FILES.items(), VARIED.items()):
        runs = product((False, True), (our_encoding, their_encoding))
        setups = (partial(encoder, file(), text, is_warm) for is_warm, encoder in runs)
        ours, peer, ours_warm, peer_warm = best(*setups, runs=2)
        cold, warm = ours.seconds / peer.seconds, ours_warm.seconds / peer_warm.seconds
        work, result = f"Encode 1 MB of {kind} with {name}", f"{cold:.2f} × cold, {warm:.2f} × warm"
        yield work, shown(ours), shown(peer), result, "at most 3 ×", max(cold, warm) <= 3


def loading() -> Iterator[Row]:
    path = catalogue.fetch("xlm-roberta-base")
    ours, peer = best(partial(our_loading, path), partial(their_loading, path), runs=1)
    ratio, work = ours.seconds / peer.seconds, "Load XLM-R and encode a line"
    is_met = ratio <= 3 and ours.peak <= 500
    yield work, shown(ours), shown(peer), f"{ratio:.2f} ×", "at most 3 ×, 500 MB", is_met


def no_spaces() -> Iterator[Row]:
    mistral = partial(DATA.joinpath, "families/mistral-7b.model")
    for name, file in (FILES | {"Mistral's .model": mistral}).items():
        texts = partial(letters, MB // 10), partial(letters, MB)
        small, large = best(*(partial(our_encoding, file(), text, True) for text in texts), runs=1)
        ratio = large.seconds / small.seconds
        work = f"Encode a million letters with no space, with {name}"
        result = f"{ratio:.1f} × the time for a tenth"
        yield work, f"{large.seconds:.3g} s", "", result, "about linear: at most 15 ×", ratio <= 15


ROWS = {"encoding": encoding, "loading": loading, "no-spaces": no_spaces}

if __name__ == "__main__":
    if not DATA.is_dir():
        print("Skipped: BPE_LAB_TEST_DATA names no folder.")
        sys.exit()
    rows = (row for name in sys.argv[1:] or ROWS for row in ROWS[name]())
    header = ["Work", "BPE Lab", "tokenizers", "Result", "Target", "Met"]
    print_table(header, ([*cells, "yes" if met else "NO"] for *cells, met in rows))
