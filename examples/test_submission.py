"""Grade a student's tokenizer:  SUBMISSION=their_file.py pytest test_submission.py

The file has the interface of Stanford's CS336 or that of minbpe. For another, write a class like
the two below. This runs the student's code, so use a sandbox, as an autograder does.
"""

import os
import runpy
import sys
from pathlib import Path

import pytest

import bpe

TEXT = """The baker bakes the bread before the market wakes. When the market wakes, the other
bakers take their warm banana bread to the café there, and then they rest: aaaah!\n\n\n
It's 1234 steps to the café, and it's 1234 steps home, where the cats (猫猫) are waiting."""
MERGES = 100  # learned from TEXT, for the encoder to use


class CS336:
    """`run_train_bpe(path, vocab_size, specials)` and `get_tokenizer(vocab, merges, specials)`."""

    def __init__(self, student, folder):
        self.student, self.path = student, folder / "corpus.txt"
        self.settings = {"split": "gpt2", "ties": "greatest", "specials": ["<|endoftext|>"]}

    def train(self, text, merges):
        self.path.write_bytes(text.encode())
        return self.student["run_train_bpe"](self.path, 257 + merges, ["<|endoftext|>"])

    def tokenizers(self):
        merges = [(step.left, step.right) for step in bpe.train(TEXT, MERGES).steps]
        tokens = list(bpe.from_merges(merges).vocabulary.values())
        # With special tokens first, no byte's id is its value. There may also be none at all.
        for specials in (["<|endoftext|>", "<|endoftext|><|endoftext|>"], []):
            vocabulary = dict(enumerate([*map(str.encode, specials), *tokens]))
            ours = bpe.from_merges(merges, vocabulary, specials=specials)
            yield ours, self.student["get_tokenizer"](vocabulary, list(merges), specials or None)


class Minbpe:
    """A class `RegexTokenizer` with `train(text, vocab_size)`, `merges` and `vocab`."""

    def __init__(self, student, folder):
        self.new = student["RegexTokenizer"]
        self.settings = {"split": "cl100k", "ties": "first-seen", "specials": []}

    def train(self, text, merges):
        theirs = self.new()
        theirs.train(text, 256 + merges)
        return theirs.vocab, theirs.merges

    def tokenizers(self):
        trace, theirs = bpe.train(TEXT, MERGES, split="cl100k"), self.new()
        theirs.merges = {(step.left_id, step.right_id): step.id for step in trace.steps}
        theirs.vocab = dict(trace.tokenizer().vocabulary)
        yield trace.tokenizer(), theirs


@pytest.fixture
def submission(tmp_path):
    path = Path(os.environ.get("SUBMISSION", "submission.py")).resolve()
    if not path.is_file():
        pytest.fail(f"There is no file {path}. Set SUBMISSION to its path.", pytrace=False)
    sys.path.insert(0, str(path.parent))  # it may import the files beside it
    student = runpy.run_path(str(path))
    for name, interface in {"run_train_bpe": CS336, "RegexTokenizer": Minbpe}.items():
        if name in student:
            return interface(student, tmp_path)
    pytest.fail(f"{path.name} has neither run_train_bpe nor RegexTokenizer.", pytrace=False)


def test_training(submission):
    report = bpe.check_trainer(
        submission.train, alphabet="bytes", end_of_word="", **submission.settings
    )
    if not report:
        pytest.fail(report.explanation, pytrace=False)


def test_encoding_and_decoding(submission):
    """The encoder is given our merges, so that a fault in training costs no marks here."""
    for ours, theirs in submission.tokenizers():
        report = bpe.check_encoder(ours, theirs.encode, theirs.decode)
        if not report:
            pytest.fail(report.explanation, pytrace=False)
