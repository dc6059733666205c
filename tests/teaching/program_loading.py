"""Loads the student programs in `programs/`, with any planted bug, as the checks take them."""

import linecache
from functools import cache
from pathlib import Path

import bpe
from bpe.teaching.texts.examples import PROSE

FOLDER = Path(__file__).with_name("programs")
END = "<|endoftext|>"
SPECIALS = [END, END * 2, "<|pad|>"]
TEXT = PROSE + " aaaa banana café café 猫猫 1234 1234\n\n\n"
SETTINGS = {
    "incremental": {"split": "gpt2", "alphabet": "bytes", "ties": "greatest", "specials": [END]},
    "by_ids": {"split": "cl100k", "alphabet": "bytes", "ties": "first-seen", "specials": []},
    "on_strings": {
        "split": "whitespace",
        "alphabet": "characters",
        "end_of_word": "</w>",
        "attach_end": False,
        "ties": "smallest",
        "specials": [],
    },
}


def source(name, old="", new=""):
    """Return a program's source, with one passage replaced."""
    text = (FOLDER / f"{name}.py").read_text("utf-8")
    assert old in text
    return text.replace(old, new, 1)


def loaded(text):
    """Run a program, and return its names."""
    linecache.cache["student.py"] = len(text), None, text.splitlines(True), "student.py"
    exec(compile(text, "student.py", "exec"), names := {})
    return names


def trainer(name, names, folder):
    """Return a loaded program's `train(text, merges)`."""

    def incremental(text, merges):
        (folder / "corpus.txt").write_bytes(text.encode())
        return names["run_train_bpe"](folder / "corpus.txt", 257 + merges, [END])

    def by_ids(text, merges):
        tokenizer = names["RegexTokenizer"]()
        tokenizer.train(text, 256 + merges)
        return tokenizer.vocab, tokenizer.merges

    return {"incremental": incremental, "by_ids": by_ids, "on_strings": names.get("train")}[name]


@cache
def trained(name):
    """Return a tokenizer with a program's settings."""
    specials = SPECIALS if name == "incremental" else []
    return bpe.train(TEXT, 200, **SETTINGS[name] | {"specials": specials}).tokenizer()


def coders(name, names, ours):
    """Return a loaded program's `encode` and `decode`, set up with our tokenizer's merges."""
    vocabulary, token = dict(ours.vocabulary), ours.token
    merges = [(token(left), token(right)) for left, right, _ in ours.merges]
    if name == "on_strings":
        ids = {token.decode(): id for id, token in vocabulary.items()}
        pairs = [(left.decode(), right.decode()) for left, right in merges]
        return lambda text: names["encode"](text, pairs, ids), lambda n: names["decode"](n, ids)
    if name == "incremental":
        theirs = names["get_tokenizer"](vocabulary, merges, [one.text for one in ours.specials])
    else:
        theirs = names["RegexTokenizer"]()
        theirs.vocab, theirs.merges = vocabulary, {(a, b): id for a, b, id in ours.merges}
    return theirs.encode, theirs.decode
