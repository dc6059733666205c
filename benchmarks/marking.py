"""How long marking takes, and whether every mark is right: python -m benchmarks.marking

The class is 300 students in a zip laid out as Canvas does, each with a list of 200 merges on 15 KB
of English, a program and a README. A quarter are faulty, and a fifth of those have a fault that no
known cause explains, which takes longest. The lists are saved in many forms.

Then one list is checked on each of two larger corpora, beside one training by the engine. The wrong
list has no known cause, so the search runs to its end. Cold is the first check on a corpus, and
warm is another student's after it.
"""

import csv
import random
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import psutil

import bpe
from benchmarks.fresh_process import print_table
from benchmarks.texts import DATA
from bpe.teaching.checker import bench

CLASS, MERGES, CORPUS_BYTES = 300, 200, 15_000

student: Any = import_module("tests.teaching.student_trainers")  # these two have no types
student_files: Any = import_module("tests.teaching.student_files")
FAULTY = [
    student.runs_words_together,
    student.ignores_word_counts,
    student.strides_by_two,
    student.counts_once,
    student.forgets_to_subtract,
    student.lower_cases,
    student.replaces_in_strings,
    student.skips_the_last_pair,
    student.drops_the_last_symbol,
    student.assigns_counts,
    student.counts_a_pair_once_a_word,
    student.merges_the_first_only,
]
NAMES = ["garcíajosé", "王伟", "group1", "leeann", "okaforchidi"]
SPELLINGS = ["bytes", "text", "gpt2", "hex", "base64", "latin-1"]
LAYOUTS = ["repr", "json", "pickle", "csv", "{a!r} {b!r}", "{a} {b}", "{a} + {b} -> {ab}"]
ASSIGNMENTS: dict[str, dict[str, Any]] = {
    "every setting": {"split": "gpt2", "alphabet": "bytes", "ties": "greatest"},
    "only the number": {},
}
Merges = list[tuple[bytes, bytes]]


def with_a_slip(merges: Merges, place: int) -> Merges:
    """Put the last merge at an earlier place, where it cannot be the best."""
    return [*merges[:place], merges[-1], *merges[place + 1 :]]


def write_class(text: str, path: Path) -> dict[str, bool]:
    """Write the zip, and return for each student's id whether their merges are right."""
    dice = random.Random(0)
    right: Merges = student.correct(text, MERGES)
    faulty = [merges for trainer in FAULTY if (merges := trainer(text, MERGES)) != right]
    is_right = {}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for id in range(CLASS):
            merges = right if id % 4 else faulty[id // 4 % len(faulty)]
            if id % 20 == 0:
                merges = with_a_slip(right, dice.randrange(MERGES // 2))
            name = f"{dice.choice(NAMES)}_{'LATE_' * (id % 7 == 0)}{id}"
            saved = student_files.saved(merges, dice.choice(SPELLINGS), dice.choice(LAYOUTS))
            archive.writestr(f"{name}_{3 * id}_merges.txt", saved)
            archive.writestr(f"{name}_{3 * id + 1}_bpe.py", "def train(text, merges): ...")
            archive.writestr(f"{name}_{3 * id + 2}_README.md", "The first merge is (t, h).")
            is_right[str(id)] = merges == right
    return is_right


def mark_class(text: str) -> None:
    """Mark the class with the command, stating only the number of merges, which is slowest."""
    with tempfile.TemporaryDirectory() as name:
        corpus, handed_in, output = (Path(name, file) for file in ("a.txt", "b.zip", "c.csv"))
        corpus.write_bytes(text.encode())
        is_right = write_class(text, handed_in)
        arguments = map(str, [corpus, handed_in, "-o", output, "--merges", MERGES])
        before = sum(psutil.Process().cpu_times()[2:4])
        command = [sys.executable, "-m", "bpe", "check", *arguments]
        subprocess.run(command, check=True, capture_output=True)
        seconds = sum(psutil.Process().cpu_times()[2:4]) - before
        with output.open(encoding="utf-8-sig", newline="") as file:
            marks = list(csv.DictReader(file))
    read = [mark for mark in marks if mark["verdict"] != "unreadable"]
    mistaken = sum((mark["verdict"] == "right") != is_right[mark["id"]] for mark in read)
    row = str(len(marks)), f"{seconds:.1f} s", str(len(marks) - len(read)), str(mistaken)
    print_table(("Students", "CPU time", "Unreadable", "Mismarked"), [row])


def seconds_for(work: Callable[[], object]) -> float:
    """Measure the CPU time of one call."""
    began = time.process_time()
    work()
    return time.process_time() - began


def five_megabytes(text: str) -> str:
    """Make a long text with as many distinct words as a real one has, by splicing some words."""
    dice, words = random.Random(0), text.split()
    return " ".join(
        word[:4] + dice.choice(words)[-3:] if dice.random() < 0.06 else word
        for word in dice.choices(words, k=1_100_000)
    )[:5_000_000]


def check_one(name: str, text: str, count: int) -> list[tuple[str, ...]]:
    """Check a right list and two wrong ones on a corpus, under each assignment."""
    train = partial(bpe.train, text, count, split="gpt2", ties="greatest")
    right, training = [(step.left, step.right) for step in train().steps], seconds_for(train)
    rows: list[tuple[str, ...]] = []
    for title, asked in ASSIGNMENTS.items():
        times = []
        for place in (None, count // 2, count // 3):
            if place != count // 3:
                bench.bench_for.cache_clear()
            merges = right if place is None else with_a_slip(right, place)
            seconds = seconds_for(partial(bpe.check, text, merges, count, **asked))
            times.append(f"{seconds:.2f} s ({seconds / training:.0f}×)")
        rows.append((name, title, f"{training:.2f} s", *times))
    return rows


def main() -> None:
    """Print both tables."""
    text = (DATA / "corpora/corpus.en").read_text("utf-8")
    rows = check_one("corpus.en, 243 merges", text, 243)
    rows += check_one("5 MB, 500 merges", five_megabytes(text), 500)
    print("Targets for a wrong list: 30 times one training on corpus.en, and 20 s on 5 MB.")
    print_table(("Corpus", "Stated", "Training", "Right", "Wrong, cold", "Wrong, warm"), rows)
    mark_class(text.encode()[:CORPUS_BYTES].decode())


if __name__ == "__main__":
    main()
