import json
import re
from itertools import count, product

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

import bpe
from bpe import limits
from bpe.engine.pipeline import patterns, splits
from bpe.engine.pipeline.pretokenizer import PreTokenizer
from bpe.engine.pipeline.specials import numbered
from bpe.engine.pipeline.splits import SPLIT_NAMES, as_split
from bpe.engine.pipeline.text import Piece
from bpe.engine.training import corpus as corpus_module
from bpe.engine.training.ranking import TIE_RULES
from tests.strategies import crowded, options, specials, texts


def spelled(trace):
    return [(step.left.decode(), step.right.decode()) for step in trace.steps]


@settings(max_examples=200)
@given(texts | crowded, options(), st.integers(0, 40))
def test_recorded_tokens_equal_encoding_with_the_first_merges(text, options, k):
    trace = bpe.train(text, **options)
    k = min(k, len(trace.steps))
    tokenizer = trace.tokenizer(k)
    assert tokenizer == bpe.train(text, k, **options).tokenizer()
    assert len(tokenizer) == trace.log.vocabulary_size(k)
    for chunk in trace.log.record.chunks:
        assert trace.log.record.ids(chunk, k) == tokenizer.model.encode(chunk)
    assert len(tokenizer.encode(text)) == trace.log.corpus_tokens(k)
    assert trace.corpus_bytes == len(text.encode())


@given(texts, texts | st.text(), options())
def test_bytes_lose_nothing(corpus, text, options):
    options |= {"alphabet": "bytes", "end_of_word": None, "attach_end": False}
    if options["split"] == "whitespace":
        options["split"] = "none"
    tokenizer = bpe.train(corpus, **options).tokenizer()
    assert tokenizer.decode(tokenizer.encode(text)) == text
    assert tokenizer.decode(tokenizer.encode(text, specials=False)) == text


@settings(max_examples=500)
@given(texts, st.sampled_from(SPLIT_NAMES), specials, st.integers(1, 9))
def test_streaming_counts_the_same_chunks_wherever_blocks_end(text, split, specials, size):
    pretokenizer = PreTokenizer((as_split(split),), numbered(specials, 0))
    blocks = [text[start : start + size] for start in range(0, len(text), size)]
    counted = corpus_module.count_documents([blocks], pretokenizer, limits.LIBRARY)
    whole = [piece for piece in pretokenizer.layout(text) if isinstance(piece, Piece)]
    chunks = [piece.text for piece in whole if piece.role == "chunk"]
    assert list(counted.chunks.items()) == [(c, chunks.count(c)) for c in dict.fromkeys(chunks)]
    assert counted.specials == sum(piece.role == "special" for piece in whole)


def test_textbook_examples_are_reproduced(data):
    for case in json.loads((data / "textbook.json").read_text()):
        trace = bpe.train(case["corpus"], len(case["merges"]), **case["options"])
        assert spelled(trace) == [tuple(pair) for pair in case["merges"]], case["source"]
        assert [step.count for step in trace.steps] == case["counts"]


def test_seven_other_trainers_are_reproduced(data):
    for case in json.loads((data / "training.json").read_text()):
        trace = bpe.train(data / case["corpus"], len(case["merges_hex"]), **case["options"])
        assert [[s.left.hex(), s.right.hex()] for s in trace.steps] == case["merges_hex"]


@pytest.mark.parametrize(
    ("ties", "winner"),
    [("first-seen", b"ma"), ("greatest", b"zy"), ("lowest-ids", b"\x01b"), ("huggingface", b"cd")],
)
def test_each_tie_rule_has_its_own_winner(ties, winner):
    (step,) = bpe.train({"ma": 1, "zy": 1, "\x01b": 1, "cd": 1}, 1, ties=ties).steps
    assert (step.left + step.right, step.tied) == (winner, 4)


def test_overlaps_are_counted_but_replaced_left_to_right():
    (step,) = bpe.train("aaa", 1).steps
    assert (step.count, step.replaced, step.corpus_tokens, step.id) == (2, 1, 2, 256)


def test_ids_are_the_alphabet_then_merges_then_specials_then_unknown():
    trace = bpe.train("ba<s>ba", vocab_size=5, alphabet="characters", specials=["<s>"])
    tokenizer = trace.tokenizer()
    assert [tokenizer.token(id) for id in range(5)] == [b"a", b"b", b"ba", b"<s>", b"<unk>"]
    assert tokenizer.encode("baz<s>") == [2, 4, 3]


def test_a_marker_has_its_own_id_and_decodes_as_a_space():
    tokenizer = bpe.train("a_ a_", 0, split="whitespace", end_of_word="_").tokenizer()
    assert tokenizer.encode("a_") == [97, 95, 256]
    assert tokenizer.decode([97, 95, 256, 97]) == "a_ a"


@pytest.mark.parametrize(
    ("text", "options", "reason"),
    [
        ("", {}, "NO_PAIRS"),
        ("a", {}, "NO_PAIRS"),
        ("abc", {"merges": 9}, "NO_PAIRS"),
        ("abc", {"merges": 1}, "REACHED"),
        ("abab", {"min_count": 2}, "MIN_COUNT"),
    ],
)
def test_training_says_why_it_stopped(text, options, reason):
    assert bpe.train(text, **options).stop_reason is bpe.StopReason[reason]


def test_training_stops_at_the_vocabulary_limit(monkeypatch):
    monkeypatch.setattr(limits, "VOCABULARY_BYTES", 256 + 2 + 3 + 4)
    trace = bpe.train("abcdefgh")
    assert (len(trace.steps), trace.stop_reason) == (3, bpe.StopReason.VOCABULARY_FULL)


def test_no_chunk_crosses_from_one_file_to_the_next(tmp_path):
    paths = [tmp_path / "a", tmp_path / "b"]
    paths[0].write_bytes("\ufeffa\r".encode("utf-16-le"))
    paths[1].write_bytes(b"\n\xe9")
    trace = bpe.train(paths, 0, split="none", encoding="windows-1252")
    assert trace.log.record.chunks == ("a\r", "\né")
    with pytest.raises(bpe.BPEError, match="'b' is not UTF-8"):
        bpe.train(paths)


def test_custom_patterns_keep_their_flags_and_the_text_they_miss():
    assert bpe.train("xAb-a", 0, split=re.compile("[ab]+", re.I)).log.record.chunks == (
        "x",
        "Ab",
        "-",
        "a",
    )


def test_progress_ends_with_the_merges_done():
    calls = []
    bpe.train("abc", 5, progress=lambda *call: calls.append(call))
    assert calls == [(0, 5), (2, 5)]


def test_a_lone_surrogate_becomes_the_replacement_character():
    tokenizer = bpe.train("a\ud800").tokenizer()
    assert tokenizer.decode(tokenizer.encode("\udc00b")) == "\ufffdb"


@pytest.mark.parametrize(
    ("corpus", "options", "message"),
    [
        ("ab", {"merges": -1}, "whole number"),
        ("ab", {"merges": 1.5}, "whole number"),
        ("ab", {"merges": 500_001}, "over the limit"),
        ("ab", {"merges": 1, "vocab_size": 300}, "not both"),
        ("ab", {"vocab_size": 10}, "take 256"),
        ("ab", {"split": "words"}, "no split called"),
        ("ab", {"ties": "last"}, "no tie rule"),
        ("ab", {"alphabet": "runes"}, "no alphabet"),
        ("ab", {"attach_end": True}, "no end-of-word marker"),
        ("ab", {"specials": "<s>"}, "as a list"),
        ("ab", {"specials": [""]}, "needs 1 to"),
        ("ab", {"picks": ["ab"]}, "is a pair"),
        ("ab", {"picks": [("b", "a")]}, "does not occur"),
        ({"a_": 1, "a": 1}, {"end_of_word": "_", "picks": [("a", "_")]}, "could mean"),
        ({"a": 0}, {}, "count of 'a'"),
        ({"a": True}, {}, "count of 'a'"),
        ({"": 2}, {}, "empty word"),
        (b"ab", {}, "A corpus is"),
        (["ab"], {}, "A corpus is"),
        ("a" * 60 + "!", {"split": regex.compile("(a|aa)+$")}, "takes too long"),
        ("ab", {"split": re.compile("(a{999}){999}")}, "multiply"),
    ],
)
def test_bad_input_is_named(corpus, options, message):
    with pytest.raises(bpe.BPEError, match=message):
        bpe.train(corpus, **options)


@given(st.lists(st.text("ab]^-", min_size=1, max_size=4), unique=True), st.text("ab]^- "))
@settings(max_examples=300)
def test_specials_are_found_as_a_pattern_of_the_longest_first_finds_them(names, text):
    pattern = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    layout = PreTokenizer((as_split("none"),), numbered(names, 0)).layout(text)
    assert [piece.text for piece in layout if piece.role == "special"] == re.findall(pattern, text)
    assert "".join(piece.text for piece in layout) == text


def test_the_most_specials_allowed_can_all_begin_alike():
    names = [f"{number}>".rjust(100, "<") for number in range(limits.SPECIALS)]
    tokenizer = bpe.train("", 0, specials=names).tokenizer()
    assert tokenizer.encode("<" * 1000 + names[42]) == [ord("<")] * 1000 + [256 + 42]


def test_a_patterns_time_is_added_up_over_the_stretches_of_a_text(monkeypatch):
    clock = count(step=0.1)  # so each stretch seems to take a tenth of its text's second
    monkeypatch.setattr(patterns, "_clock", lambda: next(clock))
    options = {"split": regex.compile("a+"), "specials": ["|"]}
    stretches = [f"aa{number}" for number in range(20)]
    assert len(bpe.train("|".join(stretches[:5]), 1, **options).steps) == 1
    with pytest.raises(bpe.BPEError, match="takes too long"):
        bpe.train("|".join(stretches), 1, **options)


def test_an_endless_chunk_is_refused_after_being_split_only_a_few_times(monkeypatch):
    sizes, parts = [], splits.Split.parts
    monkeypatch.setattr(
        splits.Split, "parts", lambda self, text: sizes.append(len(text)) or parts(self, text)
    )
    endless, limit = ("a" * 10 for _ in count()), limits.Limits(None, 10_000, 1, "")
    with pytest.raises(bpe.BPEError, match="distinct chunks"):
        corpus_module.count_documents([endless], PreTokenizer((as_split("o200k"),)), limit)
    assert sum(sizes) <= 4 * 10_000


@pytest.mark.parametrize("split", ["none", "gpt2", "cl100k", "o200k"])
@pytest.mark.parametrize("text", ["a" * 2**14, " " * 2**14, "\u0301" * 2**13], ids=list("asm"))
def test_a_run_of_one_character_halves_at_each_step(text, split):
    steps = bpe.train(text, split=split).steps
    assert [step.corpus_tokens for step in steps] == [2**power for power in range(13, -1, -1)]


@pytest.mark.parametrize("pattern", ["a{10001}", "a{0000000000000010001}", "(?x)a{10#\n001}"])
def test_a_count_over_the_limit_is_found_however_it_is_written(pattern):
    with pytest.raises(bpe.BPEError, match="multiply"):
        splits.pattern_split(pattern)


def test_the_smallest_pair_wins_in_dictionary_order():
    counts = {"abz": 1, "ab": 1, "az": 1, "ba": 1}  # after a + b, the rest tie
    steps = bpe.train(counts, 4, ties="smallest").steps
    expected = [(b"a", b"b"), (b"a", b"z"), (b"ab", b"z"), (b"b", b"a")]
    assert [(step.left, step.right) for step in steps] == expected


@pytest.mark.parametrize("rule", TIE_RULES)
def test_a_tie_rule_never_leaves_two_pairs_equal(rule):
    tokens = [b"a", b"b", b"ab", b"ba", b"aa", b"a"]  # a marker can make two tokens look alike
    pairs = list(product(range(len(tokens)), repeat=2))
    keys = {TIE_RULES[rule].key(pair, place, tokens) for place, pair in enumerate(pairs)}
    assert len(keys) == len(pairs)
