"""`bpe.compare` and `bpe-lab compare`."""

import csv
import io
import random
import re
from collections import Counter

import pytest
from click.testing import CliRunner

import bpe
from bpe.analysis import plotting, tallies
from bpe.cli.compare_command import compare
from bpe.teaching.texts.examples import CODE, PROSE
from bpe.teaching.texts.languages import PASSAGES

BYTES = bpe.train("").tokenizer()
LOW = bpe.train("low low lot", 3, split="whitespace").tokenizer(2)  # lo, low
AWKWARD = ["<|end|>", "1234567890" * 20, " " * 150, "a" * 333, "\r\n\r\n", "we'll", "é" * 90]
SAMPLES = [PROSE[:300], CODE[:300], PASSAGES["Hindi"][:200], PASSAGES["Chinese"][:99], *AWKWARD]


def test_each_figure_of_the_table(tmp_path):
    (path := tmp_path / "note.txt").write_text("low low é", "utf-16")
    tokenizers = {"low": LOW, "words": bpe.train_words("low")}  # with <unk> and <eos>
    table = bpe.compare(tokenizers, {"note": path, "typed": "lo"}).set_index(["file", "tokenizer"])
    assert table["tokens"].tolist() == [4, 3, 1, 1]
    assert table.loc["note", "low"].to_dict() == {  # low, low, C3, A9
        "tokens": 4,
        "bytes per token": 10 / 4,
        "tokens per word": 4 / 3,
        "unknown tokens": 0,
        "part of a character": 2 / 4,
        "vocabulary used": 3 / 258,
        "vocabulary size": 258,
        "bytes": 10,
        "characters per token": 9 / 4,
    }
    assert table["unknown tokens"].tolist() == [0, 1, 0, 1]


def test_a_tokenizer_gets_no_bar_for_a_file_that_it_loses():
    texts = "low low", "low high", "", "low " * 30 + "x" * 40  # the last has few unknown tokens
    found = tallies.tally_files({"words": bpe.train_words("low")}, {text: [text] for text in texts})
    chart = plotting.bars(tallies.fair_figures(found, "bytes per token"), "")
    assert list(chart.data[0].x) == [3.5, None, None, None]


def test_an_empty_text_has_no_ratios():
    row = bpe.compare({"low": LOW}, {"nothing": ""}).iloc[0]
    assert row["tokens"] == 0
    assert row[["bytes per token", "tokens per word"]].isna().all()


@pytest.mark.parametrize(
    ("tokenizers", "texts", "cause"),
    [
        ([LOW], {"a": "a"}, "tokenizers"),
        ({"a": "gpt2"}, {"a": "a"}, "tokenizers"),
        ({"low": LOW}, {}, "texts"),
        ({"low": LOW}, "a", "texts"),
        ({"low": LOW}, {"a": __file__}, "Path"),
    ],
)
def test_wrong_arguments_are_named(tokenizers, texts, cause):
    with pytest.raises(bpe.BPEError, match=cause):
        bpe.compare(tokenizers, texts)


def assert_streams_exactly(tokenizer, monkeypatch):
    """With small batches, seams fall inside every kind of awkward run."""
    monkeypatch.setattr(tallies, "BATCH", 211)
    monkeypatch.setattr(tallies, "OVERLAP", 64)
    monkeypatch.setattr(tallies, "_MOST_JOINED", 20)
    text = "".join(random.Random(0).choices(SAMPLES, k=80))
    blocks = (text[start : start + 500] for start in range(0, len(text), 500))
    tally = tallies.tally_files({"one": tokenizer}, {"text": blocks})["one"]["text"]
    assert tally.uses == Counter(tokenizer.encode(text, add_ends=False))
    assert tally.figures["bytes"] == len(text.encode())
    assert tally.figures["tokens per word"] == tally.uses.total() / len(text.split())


@pytest.mark.parametrize(
    "split", ["gpt2", "cl100k", "whitespace", "none", re.compile(r"\d{1,7}|\s+$|\w+")], ids=str
)
def test_a_streamed_text_has_the_ids_of_the_whole(split, monkeypatch):
    trace = bpe.train("".join(SAMPLES), 300, split=split, specials=["<|end|>"])
    assert_streams_exactly(trace.tokenizer(), monkeypatch)


def test_so_it_has_in_every_family(data, monkeypatch):
    folder = data / "families"
    paths = [*folder.glob("*-style.json"), *folder.glob("*.model")]
    assert len(paths) > 5
    for path in paths:
        assert_streams_exactly(bpe.load(path), monkeypatch)


def test_a_text_with_no_seam_that_holds_is_refused_and_not_miscounted(monkeypatch):
    monkeypatch.setattr(tallies, "BATCH", 70)
    monkeypatch.setattr(tallies, "OVERLAP", 30)
    sevens = bpe.train("1111111", split=re.compile(r"\d{1,7}")).tokenizer()
    with pytest.raises(bpe.BPEError, match="280 characters"):
        bpe.compare({"sevens": sevens}, {"ones": "1" * 1000})


def saved(text, **tokenizers):
    found = tallies.tally_files(tokenizers, {"text": [text]})
    both = (tallies.Measured(name, one, (found[name]["text"],)) for name, one in tokenizers.items())
    return tallies.savings(*both)


def test_the_tokens_that_save_most_account_for_all_that_more_merges_save():
    table = saved("low low lot", after=LOW, before=BYTES).table
    assert table.to_numpy().tolist() == [["low", 257, 2, 3, 4], ["lo", 256, 1, 2, 1]]
    text = PASSAGES["Hindi"]
    trace = bpe.train(text, 100)
    report = saved(text, before=trace.tokenizer(5), after=trace.tokenizer())
    assert (
        report.table["saved"].sum() == trace.steps[4].corpus_tokens - trace.steps[-1].corpus_tokens
    )
    assert re.findall(r"\d+", report.sentence)[:2] == ["261", "95"]  # shared, and its own


def test_a_word_is_one_token_however_its_family_marks_it():
    marked = bpe.train_wordpiece("a the").tokenizer()  # the
    assert saved(" the", marked=marked, spaced=bpe.train(" the").tokenizer()).table.empty


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bpe.save(LOW, "low.json")
    bpe.save(BYTES, "bytes.json")
    (tmp_path / "a.txt").write_text("low low lot")
    return tmp_path


def test_the_command_reads_a_pipe_once_for_all_and_writes_its_table(folder):
    words = ["bytes.json", "low.json", "--on", "a.txt", "--on", "-", "-o", "table.csv"]
    result = CliRunner().invoke(compare, words, input="low")
    rows = csv.DictReader(io.StringIO((folder / "table.csv").read_text("utf-8-sig")))
    assert [(row["tokenizer"], row["file"], row["tokens"]) for row in rows] == [
        ("bytes.json", "a.txt", "11"),
        ("low.json", "a.txt", "4"),
        ("bytes.json", "standard input", "3"),
        ("low.json", "standard input", "1"),
    ]
    assert ["low", "257", "3", "3", "6"] in [line.split() for line in result.stdout.splitlines()]


def test_the_command_prints_a_dash_for_the_ratios_of_an_empty_file(folder):
    result = CliRunner().invoke(compare, ["low.json", "--on", "-"], input="")
    assert result.stdout.splitlines()[1].split()[3:] == ["0", "-", "-", "0", "-", "0.00%"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--on", "none.txt"], "none.txt"),
        (["-o", "."], "ordinary file"),
        (["-o", "a.txt"], "replace"),
        (["-o", "low.json"], "replace"),
    ],
)
def test_the_command_refuses_before_it_works(folder, words, cause):
    result = CliRunner().invoke(compare, ["low.json", "--on", "a.txt", *words])
    assert isinstance(result.exception, bpe.BPEError)
    assert cause in str(result.exception)
    assert not result.stdout
