import json
from dataclasses import replace

import pytest

import bpe
from bpe import limits
from bpe.formats import registry
from bpe.formats.notes import noted
from bpe.formats.registry import estimated_tokens
from bpe.teaching.texts.examples import PROSE
from tests.strategies import FORMAT_OPTIONS

MANY = 150_000


@pytest.mark.parametrize("format", registry.WRITABLE)
def test_no_export_seems_larger_than_it_is(format, monkeypatch):
    monkeypatch.setattr("bpe.limits.SPECIALS", 6)
    options = FORMAT_OPTIONS.get(format, {})
    words = format == "words"
    tokenizer = bpe.train_words(PROSE) if words else bpe.train(PROSE, **options).tokenizer()
    for file in noted(registry.write, tokenizer, format).value.values():
        assert estimated_tokens(file.decode()) <= len(tokenizer)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "a\r\n\r\n" * 11,
        "\n " + json.dumps(dict.fromkeys(range(MANY), 0)),
        json.dumps({"merges": [{}] * MANY}),
        '{"merges":' + "[" * MANY,
    ],
    ids=["lines", "names", "values", "depth"],
)
def test_a_long_listing_is_told_by_its_lines_or_its_punctuation(text, encoding, monkeypatch):
    monkeypatch.setattr("bpe.limits.APP_TOKENS", 10)
    monkeypatch.setattr("bpe.limits.SPECIALS", 6)
    with pytest.raises(bpe.BPEError, match=" 10 "):
        registry.read_uploads({"a": text.encode(encoding)})


def test_blank_lines_and_punctuation_within_tokens_do_not_count():
    assert estimated_tokens("a\r\n \r\n" * 10) == 10
    assert estimated_tokens(json.dumps({"\\": 0, '":,[' * MANY: 1})) <= 10


def test_a_pickle_of_countless_tables_is_refused_before_it_is_loaded():
    with pytest.raises(bpe.BPEError, match="tables"):
        registry.read_uploads({"a.pkl": b"\x80\x04" + b"}" * 2000 + b"."})


@pytest.mark.parametrize(
    "content",
    [
        "[UNK]\n##s\nlonger\n\nlast\n",
        json.dumps({"model": {"type": "WordPiece", "vocab": {"[UNK]": 0, "longer": "one"}}}),
    ],
    ids=["vocab.txt", "tokenizer.json"],
)
def test_a_vocabularys_size_is_checked_before_its_entries(content, tmp_path, monkeypatch):
    monkeypatch.setattr("bpe.limits.VOCABULARY_BYTES", 10)
    (tmp_path / "damaged").write_text(content)
    with pytest.raises(bpe.BPEError, match=limits.megabytes(10)):
        bpe.load(tmp_path / "damaged")


def test_a_pickle_that_only_piles_up_values_is_refused_early(tmp_path, monkeypatch):
    monkeypatch.setattr("bpe.limits.LIBRARY", replace(limits.LIBRARY, merges=0))
    (tmp_path / "pile.pkl").write_bytes(b"\x80\x04" + b"N" * 1100 + b".")
    with pytest.raises(bpe.BPEError, match="values"):
        bpe.load(tmp_path / "pile.pkl")


def test_a_long_listing_is_not_opened_to_ask_whether_it_needs_a_split(monkeypatch):
    uploads = registry.write(bpe.train("aa", 1).tokenizer(), "gpt2")
    assert registry.takes_split(uploads)
    monkeypatch.setattr("bpe.limits.APP_TOKENS", 10)
    monkeypatch.setattr("bpe.limits.SPECIALS", 6)
    assert not registry.takes_split(uploads)
