import csv
import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bpe
from bpe.analysis import listing, search
from bpe.display.labels import from_label, label
from bpe.teaching.texts.examples import PROSE

WORDS = {"low": 5, "lower": 2, "newest": 6, "widest": 3}


def sennrich():
    """es, est, est</w>, lo, low, ne, new, newest</w>, low</w>, wi"""
    return bpe.train(WORDS, 10, split="whitespace", alphabet="characters", end_of_word="</w>")


def found(tokenizer, query, match="contains", kind="all", order="id"):
    among = search.listed(search.take_stock(tokenizer), kind, order)
    ids, _ = search.find(tokenizer, query, match, among)
    return list(map(tokenizer.token, ids))


def read(data):
    assert data.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


@given(st.text("ab ", max_size=80), st.text("ab ", min_size=1, max_size=7))
def test_search_finds_what_looking_at_every_token_finds(text, query):
    tokenizer, wanted = bpe.train(text, split="none").tokenizer(), query.encode()
    tests = {"contains": bytes.__contains__, "starts": bytes.startswith, "ends": bytes.endswith}
    for match, has in tests.items():
        expected = [token for token in tokenizer.vocabulary.values() if has(token, wanted)]
        assert sorted(found(tokenizer, query, match)) == sorted(expected)


def test_search_takes_ids_stand_ins_and_hex():
    tokenizer = bpe.train("x café café", 5).tokenizer()
    assert found(tokenizer, "65") == [b"A"]
    assert found(tokenizer, "␣caf⟨C3⟩") == [b" caf\xc3", " café".encode()]
    assert found(tokenizer, "c3 A9", "hex") == [" café".encode()]
    assert found(tokenizer, "", kind="number") == [b"%d" % n for n in range(10)]
    assert found(tokenizer, "", order="longest")[0] == " café".encode()
    with pytest.raises(bpe.BPEError, match=r"'café'.* hex"):
        found(tokenizer, "café", "hex")


@pytest.mark.parametrize(
    "query",
    ["ĠcafÃ©", "▁café", "20 63 61 66 C3 A9", "C3 A9", "c3a9", "0xC3 0xA9", "<0xC3><0xA9>", "Ã©",
     r"\xc3\xa9", r"b' caf\xc3\xa9'", "' café'", "C3 A"],
)  # fmt: skip
def test_a_token_is_found_however_another_tool_spells_it(query):
    assert found(bpe.train("x café café", 5).tokenizer(), query) == [" café".encode()]


def test_plain_text_is_not_mistaken_for_another_spelling():
    tokenizer = bpe.train("C3 C3", 1, split="whitespace").tokenizer()
    assert found(tokenizer, "C3") == [b"C3"]
    assert found(tokenizer, "é") == found(tokenizer, "ab") == []  # not the bytes E9 and AB
    assert found(tokenizer, "Ċ") == found(tokenizer, r"\n") == [b"\n"]


@pytest.mark.parametrize("typed", ["C3 A9", "0xC3, 0xA9", r"\xc3\xa9"])
def test_hex_finds_the_token_at_every_keystroke(typed):
    tokenizer = bpe.train("é", 1).tokenizer()
    for length in range(len(typed) + 1):
        if not typed[:length].endswith("0"):  # which could be half a byte, or the start of 0x
            assert "é".encode() in found(tokenizer, typed[:length], "hex")
    assert found(tokenizer, "4", "hex") == [bytes([byte]) for byte in range(0x40, 0x50)]


def test_search_takes_the_short_names_and_pictures_of_hidden_characters():
    tokenizer = bpe.train("\u00a0", 1).tokenizer()
    assert found(tokenizer, "⟨NBSP⟩") == [b"\xc2\xa0"]
    assert found(tokenizer, "␛") == [b"\x1b"]


@given(
    st.binary()
    | st.text("␣⟨⟩C3\u200d\ufe0f\U000e01ef\ue000").map(str.encode)
    | st.text().map(str.encode)
)
def test_a_label_is_read_back_as_its_token(token):
    token = token.replace(b"\\u", b"")  # typed, it could pass for the escape of a look-alike
    assert from_label(label(token, longest=None)) == token


def test_a_row_has_parents_and_the_count_when_merged():
    tokenizer = sennrich().tokenizer()
    longest = search.listed(search.take_stock(tokenizer), "word", "longest")
    row = listing.token_table(tokenizer, longest).iloc[0]
    assert row.drop(["id", "bytes"]).tolist() == ["newest</w>", 6, "new", "est</w>", 6]


def test_the_kinds_and_lengths_of_the_bytes():
    stock = search.take_stock(bpe.train("", specials=["<|end|>"]).tokenizer())
    shapes = listing.census(stock, with_alphabet=False)  # there is nothing else to count
    # 52 letters, 10 digits, 6 spaces, 32 marks, 128 high bytes, 28 other controls, 1 special.
    assert listing.kinds(shapes).table["tokens"].tolist() == [52, 10, 6, 32, 128, 28, 1]
    assert listing.lengths(shapes).table.to_numpy().tolist() == [["1", 256]]


def test_the_lengths_of_learned_tokens_leave_out_the_marker():
    table = listing.lengths(listing.census(search.take_stock(sennrich().tokenizer()), False)).table
    assert dict(table.to_numpy()) == {"2": 4, "3": 5, "4": 0, "5": 0, "6": 1}


def test_very_long_tokens_share_the_last_bar():
    stock = search.take_stock(bpe.train("a" * 64).tokenizer())  # 2, 4, 8, 16, 32 and 64 bytes
    report = listing.lengths(listing.census(stock, with_alphabet=False))
    assert report.table.iloc[-1].tolist() == ["30+", 2]
    assert re.findall(r"\d+(?:\.\d)?", report.sentence) == ["2", "21.0", "64"]


def test_hex_that_is_too_long_for_its_column_says_so_and_the_csv_has_it_all():
    tokenizer = bpe.train("a" * 32).tokenizer()
    assert listing.token_table(tokenizer, [260])["bytes"][0] == "61 " * 23 + "61…"
    assert read(listing.vocabulary_csv(tokenizer))[260]["bytes"].split() == ["61"] * 32


def test_a_rank_file_gives_the_children_and_numbers_that_its_merges_would(tmp_path):
    trained = bpe.train(PROSE, 200).tokenizer()
    with pytest.warns(UserWarning):
        [path] = bpe.save(trained, tmp_path / "prose.tiktoken", "tiktoken")
    ranks = bpe.load(path, "gpt2")
    for id in trained.vocabulary:
        children = [new for *pair, new in trained.merges if id in pair]
        assert listing.built_from(ranks, id, 500) == children
        assert listing.built_from(trained, id, 2) == children[:2]
    for tokenizer in (trained, ranks):
        merges = [re.search(r"\d+", listing.origin(tokenizer, id))[0] for id in (256, 455)]
        assert merges == ["1", "200"]


def test_csv_keeps_accents_and_runs_no_formula():
    trace = bpe.train({"=é": 4, "+1": 3, "-x": 2, "@y": 1}, alphabet="characters")
    expected = ["'=é", "'+1", "'-x", "'@y"]
    assert [row["token"] for row in read(listing.trace_csv(trace))] == expected
    rows = read(listing.vocabulary_csv(trace.tokenizer()))
    assert [row["token"] for row in rows if row["count when merged"]] == expected


def test_o200k(real):
    tokenizer = real("o200k_base")
    assert search.find(tokenizer, " world")[0][0] == 2375  # as tiktoken has it
    assert listing.token_table(tokenizer, tokenizer.special_ids)["left parent"].tolist() == ["", ""]


def test_new_tokens_are_told_from_those_of_the_base():
    longer = bpe.train("low low", 1, base=bpe.train("lo", 1).tokenizer()).tokenizer()
    rows = read(listing.vocabulary_csv(longer))[-2:]
    assert [(row["token"], row["new"], row["left parent"]) for row in rows] == [
        ("lo", "", "l"),
        ("low", "new", "lo"),
    ]


@pytest.mark.parametrize(
    ("train", "token", "column", "value"),
    [(bpe.train, "ug", "count", "20"), (bpe.train_wordpiece, "##gs", "score", "0.05")],
)
def test_a_trace_is_written_with_its_algorithms_own_figures(train, token, column, value):
    hugs = {"hug": 10, "pug": 5, "pun": 12, "bun": 4, "hugs": 5}
    [row] = read(listing.trace_csv(train(hugs, 3), 1))
    assert (row["token"], row[column], row["merges used"]) == (token, value, "1")


def test_a_unigram_trace_is_written_with_its_removals():
    trace = bpe.train_unigram(WORDS)
    rows = read(listing.trace_csv(trace))
    assert [row["removed"].encode() for row in rows] == [step.removed for step in trace.steps]
