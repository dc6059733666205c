"""A program written from the released manual. It keeps working from one release to the next.

The expected values are hand calculations on "low low low lower lowest".
"""

import json
import pickle
import re
from fractions import Fraction
from math import log
from pathlib import Path

import numpy as np
import pytest
import regex
from click.testing import CliRunner

import bpe
from bpe.cli import main

TEXT = "low low low lower lowest"
FLAGS = {
    "train": "-o --output --format --merges --vocab-size --split --pattern --alphabet "
    "--end-of-word --attach-end --ties --min-count --encoding --special --pick --word-counts "
    "--words --lowercase --delimiter --unknown --start --end --algorithm --piece",
    "check": "-o --output --merges --vocab-size --split --pattern --alphabet --ties --min-count "
    "--pick --end-of-word --special --attach-end --no-attach-end --word-counts --encoding",
    "encode": "--show --mode --colour --no-colour --no-specials --split --pattern --add-ends "
    "--no-add-ends --chat --no-generation-prompt",
    "decode": "--escape --exact --split --pattern",
    "convert": "-o --output --format --split --pattern",
    "fetch": "",
    "serve": "--port --no-browser --classroom --allow --host --base-path",
}


@pytest.fixture(autouse=True)
def in_a_folder_with_a_corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "corpus.txt").write_text(TEXT)


def command(line, given=None):
    result = CliRunner().invoke(main, line.split(), input=given)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_the_names():
    released = "BPEError Event Explanation PairCount Step StopReason Tokenizer Trace WordTokenizer"
    functions = "check examples figure load save show train train_unigram train_wordpiece"
    assert {*released.split(), *functions.split(), "train_words"} <= set(bpe.__all__)
    assert {reason.name: reason.value for reason in bpe.StopReason}.items() >= {
        "REACHED": "reached",
        "NO_PAIRS": "no-pairs",
        "MIN_COUNT": "min-count",
        "VOCABULARY_FULL": "vocabulary-full",
    }.items()


def test_every_argument_of_train(tmp_path):
    heard = []
    trace = bpe.train(
        corpus=[tmp_path / "corpus.txt"],
        merges=None,
        vocab_size=20,
        split="whitespace",
        alphabet="characters",
        end_of_word="</w>",
        attach_end=True,
        ties="greatest",
        min_count=2,
        specials=["<s>"],
        picks=[("l", b"o")],
        encoding="windows-1252",
        progress=lambda done, wanted: heard.append((done, wanted)),
    )
    # 7 letters, each also with the marker, and two special tokens leave room for 4 merges.
    assert [step.left + step.right for step in trace.steps] == [b"lo", b"low</w>", b"we", b"lowe"]
    assert heard[-1] == (4, 4)


@pytest.mark.parametrize("ties", ["first-seen", "greatest", "lowest-ids", "huggingface"])
@pytest.mark.parametrize(
    "split",
    ["none", "whitespace", "gpt2", "cl100k", "o200k", re.compile(r"\w+"), regex.compile(r"\w+")],
)
def test_every_split_and_tie_rule(split, ties):
    assert bpe.train("ab ab c", 1, split=split, ties=ties).steps[0].count == 2


def test_the_members_of_a_trace():
    trace = bpe.train(TEXT, 3)
    assert isinstance(trace, bpe.Trace)
    assert (trace.stop_reason, trace.corpus_bytes) == (bpe.StopReason.REACHED, 24)
    step = trace.steps[0]
    assert isinstance(step, bpe.Step)
    assert (step.left, step.right, step.left_id, step.right_id) == (b"l", b"o", 108, 111)
    assert (step.id, step.count, step.replaced, step.tied) == (256, 5, 5, 2)
    assert (step.corpus_tokens, step.picked) == (19, False)
    (pair,) = trace.pairs(k=3, top=1)
    assert isinstance(pair, bpe.PairCount)
    assert (pair.left, pair.right, pair.left_id, pair.right_id) == (b" low", b"e", 258, 101)
    assert pair.count == 2
    assert len(trace.pairs(3)) == 4
    assert (len(trace.tokenizer(k=1)), len(trace.tokenizer())) == (257, 259)
    assert trace.tokens(k=2)[" lower"] == [b" ", b"low", b"e", b"r"]
    assert bpe.train({"ab": 7}).steps[0].count == 7


def test_the_textbook_examples():
    example = bpe.examples["hugging-face"]
    assert "Hugging Face" in example.title
    assert "chapter 6" in example.source
    assert example.corpus["pun"] == 12
    assert example.trace().tokens(3)["hugs"] == [b"hug", b"s"]


def test_wordpiece_and_unigram():
    common = {"split": "whitespace", "specials": ["<s>"], "encoding": "utf-8", "progress": max}
    trace = bpe.train_wordpiece(
        corpus=TEXT, merges=1, vocab_size=None, ties="greatest", picks=[("l", "##o")], **common
    )
    step = trace.steps[0]
    assert (step.score, step.left_count, step.right_count) == (Fraction(5, 25), 5, 5)
    assert trace.pairs(0, top=1)[0].score == 1  # s and t occur once, and only together

    trace = bpe.train_unigram(corpus="ab ab", vocab_size=4, pieces=["ab"], picks=["ab"], **common)
    step = trace.steps[0]
    assert (step.removed, step.tied, step.recut, step.picked) == (b"ab", 1, ("ab",), True)
    assert step.cost == trace.costs(k=0)[b"ab"] == pytest.approx(2 * log(3))
    assert step.loss == trace.loss(k=1) == pytest.approx(4 * log(2))
    assert (step.corpus_tokens, trace.corpus_bytes) == (4, 5)
    assert trace.tokens(k=0) == {"ab": [b"ab"]}
    assert trace.stop_reason is bpe.StopReason.REACHED
    assert trace.tokenizer(k=1).tokenize("ab") == ["a", "b"]


def test_checking_merges():
    result = bpe.check(
        corpus="low 5, lower 2",
        submission=[("l", "o"), ("e", "r")],
        merges=2,
        word_counts=True,
        split=None,
        alphabet="characters",
        end_of_word="",
        attach_end=None,
        ties="first-seen",
        specials=[],
    )
    assert (bool(result), result.verdict, result.first_wrong) == (False, "wrong", 2)
    assert result.explanation
    assert bpe.check({"low": 5, "lower": 2}, "l o\nlo w", merges=2).cause is None


def test_showing_and_drawing():
    trace = bpe.train(TEXT, 3)
    bpe.show(subject=trace, text=None, step=1).save("player.html")
    assert "<script" in Path("player.html").read_text("utf-8")
    options = {"kind": "tokens", "style": "print", "hide_answer": False, "ids": True}
    bpe.figure(subject=trace, text="slow", step=2, **options).save("slow.svg")
    assert ">257<" in Path("slow.svg").read_text("utf-8")
    assert len(bpe.figure(trace, step=range(3)).save("step.svg")) == 3


@pytest.mark.filterwarnings("ignore:This tokenizer has no chat template")
def test_a_chat():
    tokenizer = bpe.train(TEXT, 3).tokenizer().with_specials(["<|im_start|>", "<|im_end|>"])
    text = tokenizer.chat(messages=[{"role": "user", "content": "hi"}], add_generation_prompt=False)
    assert text == "<|im_start|>user\nhi<|im_end|>\n"


def test_the_methods_of_a_tokenizer():
    tokenizer = bpe.train(TEXT, 3).tokenizer().with_specials(names=["<e>"])
    assert isinstance(tokenizer, bpe.Tokenizer)
    assert tokenizer.encode(text="slow<e>", specials=True) == [115, 257, 259]
    assert tokenizer.encode("<e>", False) == [60, 101, 62]
    assert tokenizer.tokenize(text="slow", specials=True, add_ends=True) == ["s", "low"]
    assert tokenizer.chunks(text="slow low<e>", specials=True) == ["slow", " low"]
    assert tokenizer.encode("low", dropout=1, seed=0) == [108, 111, 119]
    assert tokenizer.decode(ids=np.array([115, 257, 255]), errors="ignore") == "slow"
    assert tokenizer.decode([255], "replace") == "\ufffd"
    assert tokenizer.decode_bytes(ids=[258, 255]) == b" low\xff"
    assert tokenizer.token(id=258) == b" low"
    assert tokenizer.token_id(token="low") == tokenizer.token_id(b"low") == 257
    assert pickle.loads(pickle.dumps(tokenizer)) in {tokenizer}  # noqa: S301
    with pytest.raises(bpe.BPEError):
        tokenizer.token(260)


def test_the_members_of_an_explanation():
    explanation = bpe.train(TEXT, 3).tokenizer().explain(text="slow", specials=True)
    assert isinstance(explanation, bpe.Explanation)
    assert (explanation.text, explanation.ids) == ("slow", [115, 257])
    assert explanation.offsets == [(0, 1), (1, 4)]
    event = explanation.events[0]
    assert isinstance(event, bpe.Event)
    assert (event.id, event.token, event.rank) == (256, b"lo", 0)
    assert (event.left_id, event.right_id) == (108, 111)
    assert (event.replaced, event.text_tokens, event.candidates) == (1, 3, ((0, 108, 111),))


def test_the_word_level_tokenizer():
    words = bpe.train_words(
        corpus="The,cat,the,cat,dog",
        vocab_size=6,
        min_count=2,
        lowercase=True,
        delimiter=",",
        unknown="?",
        start="^",
        end="$",
        encoding="utf-8",
    )
    assert isinstance(words, bpe.WordTokenizer)
    assert isinstance(words, bpe.Tokenizer)
    assert words.encode("CAT,dog") == words.explain("CAT,dog").ids == [1, 4, 0, 2]
    assert words.encode("CAT,dog", add_ends=False) == [4, 0]
    assert words.decode([1, 4, 0, 2]) == "cat,?"
    assert words.decode([1, 4, 2], strip_ends=False) == "^,cat,$"
    assert words.decode_bytes([1, 4, 2], strip_ends=False) == b"^,cat,$"


@pytest.mark.filterwarnings("ignore:The ")
@pytest.mark.parametrize(
    "format", ["bpe-lab", "huggingface", "gpt2", "tiktoken", "minbpe", "pair-table", "base64"]
)
def test_saving_and_loading(format):
    tokenizer = bpe.train(TEXT, 2, split="none").tokenizer()
    paths = bpe.save(tokenizer=tokenizer, path="saved/", format=format)
    assert bpe.load(source=paths[0], split="none").encode("slow") == [115, 257]
    assert bpe.load("saved", "none").encode("slow") == [115, 257]


@pytest.mark.parametrize("name", FLAGS)
def test_every_flag_is_still_taken(name):
    taken = {flag for p in main.commands[name].params for flag in p.opts + p.secondary_opts}
    assert set(FLAGS[name].split()) <= taken


def test_the_commands():
    command("train corpus.txt --merges 3 --special <e> --pick id:108 hex:6f -o low.json")
    assert json.loads(command("encode low.json", "slow<e>")) == [115, 257, 259]
    assert json.loads(command("encode low.json --no-specials", "<e>")) == [60, 101, 62]
    assert command("encode low.json --show --no-colour", "slow") == "s│low\n"
    shown = {"symbols": "␣low", "escapes": "␣low", "gpt2": "Ġlow", "hex": "20 6C 6F 77", "ids": 258}
    for mode, expected in shown.items():
        assert command(f"encode low.json --mode {mode}", " low") == f"{expected}\n"
    assert command("decode low.json --exact", "257 9") == "low\t"
    assert command("decode low.json --escape", "257 9") == "low\\t\n"
    command("convert low.json --output low.tiktoken --format tiktoken")
    assert json.loads(command(r"encode low.tiktoken --pattern \w+", " low")) == [32, 257]

    codes = "--alphabet characters --split whitespace --end-of-word </w> --attach-end"
    command(f"train - --word-counts {codes} --merges 2 --format subword-nmt -o codes.txt", "low 5")
    assert command("encode codes.txt --show", "low") == "low</w>\n"
    command("train corpus.txt --words --lowercase --format words -o vocab.txt")
    assert json.loads(command("encode vocab.txt", "low new")) == [2, 0, 1]
