"""The library's limits and awkward inputs: python -m benchmarks.library_limits [word ...]

Just below a limit the work must be done, and far above it the refusal must be quick. Each case has
a fresh process, with caps on time and memory. Words choose the cases whose titles hold any of them.
"""

import base64
import json
import random
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path

import regex

import bpe
from benchmarks.fresh_process import Work, measure, print_table
from benchmarks.texts import invented_words, source
from bpe import limits
from bpe.engine.models.alphabet import new_alphabet
from bpe.engine.models.bpe import Ranks
from bpe.engine.pipeline.normalisers import NormalForm
from bpe.engine.pipeline.splits import SPLIT_NAMES
from bpe.engine.training.ranking import TIE_RULES
from bpe.limits import MB

MEMORY = 6_000 * MB
SECONDS = 300
QUICK = 10  # CPU seconds for a refusal
BACKTRACKING = r"(a|aa)+$"

Json = dict[str, object]
ONE_WORD: Json = {"type": "WordLevel", "vocab": {"?": 0, "a": 1}, "unk_token": "?"}
DOUBLING: Json = {"type": "Replace", "pattern": {"String": "a"}, "content": "aa"}


@dataclass(frozen=True)
class Case:
    title: str
    setup: Callable[[Path], Work]  # given a path at which it may write a file
    refusal: str = ""  # words of the expected message; empty if the work must be done


def training(corpus: str | Path | dict[str, int], merges: int | None, **options: object) -> Work:
    def work() -> str:
        trace = bpe.train(corpus, merges, **options)  # type: ignore[arg-type]
        return f"{len(trace.steps):,} merges, {trace.stop_reason.value}"

    return work


def loading(path: Path, content: str | None = None, text: str = "aaa") -> Work:
    if content is not None:
        path.write_text(content)

    def work() -> str:
        tokenizer = bpe.load(path, "gpt2")
        tokenizer.encode(text)
        return f"{len(tokenizer):,} tokens"

    return work


def zeros(path: Path, size: int) -> Path:
    """A file of NULs, which takes no room on disk."""
    with path.open("wb") as file:
        file.truncate(size)
    return path


def numbers(path: Path, size: int) -> Path:
    """A file of chunks that are all different."""
    letters = str.maketrans("0123456789", "abcdefghij")
    with path.open("w") as file:
        for start in range(10**8, 10**8 + size // 10, 100_000):
            file.write(" ".join(map(str, range(start, start + 100_000))).translate(letters) + " ")
    return path


def doublings(times: int) -> str:
    lines = ["97 97", *(f"{id} {id}" for id in range(256, 255 + times))]
    return "minbpe v1\n\n0\n" + "".join(f"{line}\n" for line in lines)


def rank_file(size: int) -> str:
    """Tokens of four bytes: the most entries that a file of this size can hold."""
    longer = (number.to_bytes(4) for number in range(size // 17))
    tokens = chain((bytes([byte]) for byte in range(256)), longer)
    return "".join(f"{base64.b64encode(token).decode()} {id}\n" for id, token in enumerate(tokens))


def with_pattern(path: Path, pattern: str, text: str) -> Work:
    bpe.save(bpe.train("", 0, specials=["<s>"]).tokenizer(), path)
    splits = [{"kind": "pattern", "pattern": pattern}]
    return loading(path, json.dumps(json.loads(path.read_text()) | {"splits": splits}), text)


def pipeline(path: Path, model: Json = ONE_WORD, text: str = "a", **stages: object) -> Work:
    """Load a tokenizer.json with this model and these stages, then encode and decode a text."""
    path.write_text(json.dumps({"model": model, **stages}, separators=(",", ":")))

    def work() -> str:
        tokenizer = bpe.load(path)
        tokenizer.decode(tokenizer.encode(text))
        return f"{len(tokenizer):,} tokens"

    return work


def unigram(tokens: Iterable[str]) -> Json:
    return {"type": "Unigram", "unk_id": 0, "vocab": [[token, -9.5] for token in ("?", *tokens)]}


def wordpiece(tokens: Iterable[str]) -> Json:
    ids = {token: id for id, token in enumerate(("?", *tokens))}
    return {"type": "WordPiece", "unk_token": "?", "vocab": ids}


def hex_tokens(count: int, length: int = 1) -> Iterator[str]:
    """Make distinct tokens, which differ at their starts."""
    return (f"{number:x}".ljust(length, "_") for number in range(count))


def model_file(path: Path, count: int, keep: float = 1.0) -> Work:
    """Load a SentencePiece model with this many pieces, or only the first part of its file."""
    from sentencepiece import sentencepiece_model_pb2

    proto = vars(sentencepiece_model_pb2)["ModelProto"](normalizer_spec={"name": "identity"})
    proto.pieces.add(piece="<unk>", score=0, type="UNKNOWN")
    for token in hex_tokens(count):
        proto.pieces.add(piece=token, score=-9.5)
    data = proto.SerializeToString()
    path.write_bytes(data[: int(keep * len(data))])
    return loading(path)


def wordpiece_list(count: int) -> str:
    return "[UNK]\n" + "".join(f"##{token}\n" for token in hex_tokens(count))


def sequence(key: str, stage: Json, times: int) -> Json:
    return {"type": "Sequence", key: [stage] * times}


def many_specials(count: int, length: int) -> Work:
    """They differ only at their ends, and the text begins like them everywhere."""
    names = [f"{number}>".rjust(length, "<") for number in range(count)]
    return training("<" * MB + names[-1], 10, specials=names)


def round_trips(text: str) -> Work:
    """Train with every split, and encode with the last."""

    def work() -> str:
        for split in SPLIT_NAMES:
            tokenizer = bpe.train(text, 1000, split=split).tokenizer()
        ids = tokenizer.encode(text)
        assert tokenizer.decode(ids) == text
        return f"length {len(ids):,}"

    return work


def explaining(text: str) -> Work:
    """By the slower rules that loaded files can have: tiktoken's ranks, and NFC."""
    trained = bpe.train(text[:100_000], 1000, split="o200k").tokenizer()
    model = Ranks(new_alphabet("bytes"), trained.vocabulary, whole_chunks=False)
    tokenizer = replace(trained, model=model, normalisers=(NormalForm("NFC"),))

    def work() -> str:
        explanation = tokenizer.explain(text)
        return f"{len(explanation.events):,} events, length {len(explanation.offsets):,}"

    return work


def exhausting(ties: str, path: Path) -> Work:
    return training(source(MB), None, split="none", ties=ties)


def on_text(work: Callable[[str], Work], text: Callable[[], str], path: Path) -> Work:
    return work(text())


AWKWARD: dict[str, Callable[[], str]] = {
    "one letter a million times": lambda: "a" * MB,
    "a million spaces, then a letter": lambda: " " * MB + "a",
    "a million random bytes as text": lambda: random.Random(0).randbytes(MB).decode("latin-1"),
    "100,000 combining marks on a letter": lambda: "e" + "\u0301\u0323" * 50_000,
}
WORDS = regex.compile(r"\w+")
CASES = [
    Case(
        "Distinct chunks: 15.9 MB, 1,000 merges",
        lambda path: training("".join(invented_words(15_900_000)), 1000),
    ),
    Case("Distinct chunks: 160 MB", lambda path: training(numbers(path, 160 * MB), 1), "distinct"),
    Case(
        "Unsplit: 15.9 MB, 1,000 merges",
        lambda path: training(source(15_900_000), 1000, split="none"),
    ),
    Case(
        "Unsplit: 10 GB",
        lambda path: training(zeros(path, 10_000 * MB), 1, split="none"),
        "distinct",
    ),
    Case(
        "One chunk of 10 GB, o200k split",
        lambda path: training(zeros(path, 10_000 * MB), 1, split="o200k"),
        "distinct",
    ),
    Case("Merges: 500,000", lambda path: training("".join(invented_words(4 * MB)), 500_000)),
    Case("Merges: a billion", lambda path: training("abc", 10**9), "over the limit"),
    Case(
        "Custom pattern: 63 MB",
        lambda path: training((source(9 * MB) * 8)[: 63 * MB], 1000, split=WORDS),
    ),
    Case(
        "Custom pattern: 10 GB",
        lambda path: training(zeros(path, 10_000 * MB), 1, split=WORDS),
        "whole text",
    ),
    Case("Tokenizer file: 63 MB", lambda path: loading(path, rank_file(63 * MB))),
    Case("Tokenizer file: 10 GB", lambda path: loading(zeros(path, 10_000 * MB)), "over 64 MB"),
    Case("Vocabulary: 22 doublings, 8 MB", lambda path: loading(path, doublings(22))),
    Case("Vocabulary: 40 doublings, 2 TB", lambda path: loading(path, doublings(40)), "16 MB"),
    Case("WordPiece: 2 million tokens", lambda path: loading(path, wordpiece_list(2_000_000))),
    Case("WordPiece: 63 MB", lambda path: loading(path, wordpiece_list(7_000_000)), "16 MB"),
    Case("Unigram: 2 million tokens", lambda path: pipeline(path, unigram(hex_tokens(2_000_000)))),
    Case(
        "WordPiece: 63 MB as tokenizer.json",
        lambda path: pipeline(path, wordpiece(hex_tokens(3_500_000))),
        "16 MB",
    ),
    Case(
        "Unigram: 590 tokens of 500 characters",
        lambda path: pipeline(path, unigram(hex_tokens(590, 500))),
    ),
    Case(
        "Unigram: 15 MB in tokens of 500 characters",
        lambda path: pipeline(path, unigram(hex_tokens(30_000, 500))),
        "too many long tokens",
    ),
    Case(
        "Unigram: a token of 10 MB",
        lambda path: pipeline(path, unigram(hex_tokens(1, 10 * MB))),
        "too long",
    ),
    Case("SentencePiece: 2 million pieces", lambda path: model_file(path, 2_000_000)),
    Case("SentencePiece: 60 MB", lambda path: model_file(path, 4_000_000), "16 MB"),
    Case("SentencePiece: cut short", lambda path: model_file(path, 4_000_000, 0.9), "cut short"),
    Case(
        "Stages: 35 normalisers, on 1 MB",
        lambda path: pipeline(
            path, text="é" * MB, normalizer=sequence("normalizers", {"type": "NFKC"}, 35)
        ),
    ),
    Case(
        "Stages: a million",
        lambda path: pipeline(path, normalizer=sequence("normalizers", {"type": "NFC"}, 10**6)),
        "over 40 stages",
    ),
    Case(
        "Stages: 30 normalisers that double 1 MB",
        lambda path: pipeline(
            path, text="a" * MB, normalizer=sequence("normalizers", DOUBLING, 30)
        ),
        "times as long",
    ),
    Case(
        "Stages: 30 decoders that double a token",
        lambda path: pipeline(path, decoder=sequence("decoders", DOUBLING, 30)),
        "times as long",
    ),
    Case(
        "Specials: 10,000 of 1,000 characters",
        lambda path: many_specials(limits.SPECIALS, limits.SPECIAL_LENGTH),
    ),
    Case("Specials: a million", lambda path: many_specials(10**6, 10), "special tokens"),
    Case("Specials: one of 100 MB", lambda path: many_specials(1, 100 * MB), "special token"),
    Case("Word count: 10^12", lambda path: training({"aaaa": limits.WORD_COUNT}, 2)),
    Case("Word count: 10^100", lambda path: training({"aaaa": 10**100}, 2), "Lower it"),
    Case("Pattern length: 4,999", lambda path: with_pattern(path, "ab|c" * 1249 + "abc", "ab")),
    Case("Pattern length: 10 MB", lambda path: with_pattern(path, "a" * 10 * MB, "a"), "Shorten"),
    Case("Pattern repeats: 10,000", lambda path: with_pattern(path, "(a{100}){100}", "a" * MB)),
    Case(
        "Pattern repeats: a billion",
        lambda path: with_pattern(path, "((a{1000}){1000}){1000}", "a"),
        "multiply",
    ),
    Case(
        "Backtracking pattern, typed, on 1 MB",
        lambda path: training("a" * MB + "!", 1, split=regex.compile(BACKTRACKING)),
        "too long",
    ),
    Case(
        "Backtracking pattern, in a file",
        lambda path: with_pattern(path, BACKTRACKING, "a" * 100 + "!"),
        "too long",
    ),
    Case(
        "Backtracking pattern, in a file, on 1 MB of short stretches",
        lambda path: with_pattern(
            path, BACKTRACKING, "".join(f"{'a' * 15}!{n}<s>" for n in range(MB // 24))
        ),
        "too long",
    ),
    *(
        Case(f"{title}: {name}", partial(on_text, work, text))
        for name, text in AWKWARD.items()
        for title, work in (
            ("Train five ways and encode", round_trips),
            ("Explain, with NFC", explaining),
        )
    ),
    *(
        Case(f"Exhaustion: 1 MB unsplit, {ties} ties", partial(exhausting, ties))
        for ties in TIE_RULES
    ),
]


def set_up(index: int, path: Path) -> Work:
    return CASES[index].setup(path)


def table(words: list[str], missed: list[str]) -> Iterator[list[str]]:
    for index, case in enumerate(CASES):
        if words and not any(word.lower() in case.title.lower() for word in words):
            continue
        with tempfile.TemporaryDirectory() as folder:
            cost = measure(partial(set_up, index, Path(folder, "input")), SECONDS, MEMORY)
        met = not (cost.failure or cost.refusal)
        if case.refusal:
            met = case.refusal in cost.refusal and cost.seconds <= QUICK
        if not met:
            missed.append(case.title)
        outcome = cost.failure or cost.result or ("refused" if met else cost.refusal)
        yield [
            case.title,
            outcome,
            f"{cost.seconds:.1f}",
            f"{cost.peak:.0f}",
            "yes" if met else "NO",
        ]


if __name__ == "__main__":
    missed: list[str] = []
    header = ("Case", "Outcome", "CPU seconds", "Peak MB", "As intended")
    print_table(header, table(sys.argv[1:], missed))
    sys.exit(bool(missed))
