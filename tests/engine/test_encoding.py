import base64
import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
import tiktoken
import tokenizers
from hypothesis import given, settings
from hypothesis import strategies as st

import bpe
from bpe.engine.models.merging import merge_all
from bpe.engine.pipeline.patterns import GPT_PATTERNS
from bpe.formats import catalogue
from tests.strategies import crowded, options, texts

HUB = ["gpt2", "FacebookAI/roberta-base", "HuggingFaceTB/SmolLM2-135M-Instruct"]
RANKED = ["cl100k_base", "o200k_base"]
# Blocks that Unicode has long settled, since the Rust tools know an older version.
settled = st.text(st.characters(max_codepoint=0x24F) | st.sampled_from("привет한국你नम्ते👩‍🏽مر"))


def rank_file(tmp_path, *tokens):
    ranks = [*(bytes([byte]) for byte in range(256)), *tokens]
    path = tmp_path / "ranks"
    path.write_text("".join(f"{base64.b64encode(t).decode()} {n}\n" for n, t in enumerate(ranks)))
    return bpe.load(path, split="none")


@pytest.mark.parametrize("name", HUB + RANKED)
def test_real_vocabularies_give_the_recorded_ids(real, data, name):
    for case in json.loads((data / "encoding.json").read_text()):
        assert real(name).encode(case["text"]) == case["ids"][name], case["text"]
        assert real(name).explain(case["text"]).ids == case["ids"][name]


@pytest.mark.parametrize("name", RANKED)
def test_rank_files_agree_with_tiktoken(real, name):
    ours, known = real(name), catalogue.RANK_FILES[name]
    lines = map(bytes.split, catalogue.place(name).read_bytes().splitlines())
    theirs = tiktoken.Encoding(
        name,
        pat_str=GPT_PATTERNS[known.split],
        mergeable_ranks={base64.b64decode(token): int(rank) for token, rank in lines},
        special_tokens=known.specials,
    )

    @settings(max_examples=300)
    @given(texts | settled)
    def check(text):
        assert ours.encode(text) == theirs.encode(text, allowed_special="all")
        assert ours.record_encoding(text, replay=False).ids == ours.encode(text)
        assert ours.explain(text, specials=False).ids == theirs.encode_ordinary(text)

    check()


@pytest.mark.parametrize("name", HUB)
def test_hub_vocabularies_agree_with_tokenizers(real, name):
    ours = real(name)
    theirs = tokenizers.Tokenizer.from_file(str(catalogue.place(name))).compile()

    @settings(max_examples=300)
    @given(texts | settled)
    def check(text):
        expected = list(theirs.encode(text, add_special_tokens=False).ids)
        assert ours.encode(text) == ours.explain(text).ids == expected

    check()


def test_cases_that_other_tools_got_wrong(real):
    assert real("cl100k_base").decode([100257]) == "<|endoftext|>"
    with pytest.raises(bpe.BPEError, match="100256, at position 2, is not an id"):
        real("cl100k_base").decode([0, 100256])
    assert real("gpt2").encode("“a”") == [447, 250, 64, 447, 251]
    assert real("gpt2").decode([764]) == " ."
    assert real("gpt2").token(447) == b"\xe2\x80"


def test_a_long_chunk_costs_a_bounded_number_of_look_ups_a_letter():
    asked = []
    doubling = {(n, n): (n, n + 1) for n in range(5)}
    merged = merge_all([0] * 100_000, lambda pair: asked.append(pair) or doubling.get(pair))
    assert merged == [5] * 3125
    assert len(asked) < 300_000


@given(texts | crowded, texts | crowded, options())
def test_an_explanation_ends_in_the_encoding(corpus, text, options):
    tokenizer = bpe.train(corpus, **options).tokenizer()
    explanation = tokenizer.explain(text)
    assert explanation.ids == tokenizer.encode(text)
    lengths = [explanation.first_length, *(event.text_tokens for event in explanation.events)]
    assert lengths[-1] == len(explanation.ids)
    for event in explanation.events:
        assert event.candidates[0] == (event.rank, event.left_id, event.right_id)
    if options["alphabet"] == "bytes" and not options["end_of_word"]:
        covered = [text.encode()[start:end] for start, end in explanation.offsets]
        assert covered == [tokenizer.token(id) for id in explanation.ids]


def test_a_rank_file_merges_any_two_tokens_that_spell_a_third(tmp_path):
    assert rank_file(tmp_path, b"bc", b"ab", b"abc").encode("abcd") == [258, 100]


def test_a_whole_chunk_is_looked_up_where_no_merge_reaches_it(tmp_path):
    tokenizer = rank_file(tmp_path, b"xyz")
    (event,) = tokenizer.explain("xyz").events
    assert (event.id, event.rank, event.text_tokens) == (256, None, 1)
    assert tokenizer.encode("xyzz") == [120, 121, 122, 122]


def test_a_low_rank_can_fire_after_a_high_one(tmp_path):
    events = rank_file(tmp_path, b"aba", b"ab").explain("abab").events
    assert [(event.rank, event.token) for event in events] == [(257, b"ab"), (256, b"aba")]


def test_specials_are_added_after_the_last_id_and_can_be_read_as_text():
    plain = bpe.train("aa", 1).tokenizer()
    tokenizer = plain.with_specials(["<a>", "<b>"]).with_specials(["<b>", "<c>"])
    assert (len(plain), tokenizer.encode("<c>aa<a>")) == (257, [259, 256, 257])
    assert tokenizer.encode("<a>", specials=False) == [60, 97, 62]
    assert tokenizer.token_id("<b>") == 258
    assert pickle.loads(pickle.dumps(tokenizer)) == tokenizer  # noqa: S301


def test_decoding_joins_bytes_first_and_takes_numpy_ids():
    tokenizer = bpe.train("", 0).tokenizer()
    assert tokenizer.decode(np.array([0xC3, 0xA9])) == "é"
    assert tokenizer.decode_bytes(iter([0xC3])) == b"\xc3"
    for ids, errors in (
        ([0xC3], "strict"),
        ([1.0], "replace"),
        ([-1], "replace"),
        ("1", "replace"),
    ):
        with pytest.raises(bpe.BPEError):
            tokenizer.decode(ids, errors)


def test_words_are_numbered_by_falling_count_after_the_specials():
    tokenizer = bpe.train_words("b a A c a b", 5, lowercase=True, start="<s>")
    assert [tokenizer.token(id) for id in range(5)] == [b"<unk>", b"<s>", b"<eos>", b"a", b"b"]
    assert tokenizer.encode("B  c") == tokenizer.explain("B  c").ids == [1, 4, 0, 2]
    assert tokenizer.encode("a", add_ends=False) == [3]
    assert tokenizer.decode([1, 4, 0, 2]) == "b <unk>"
    assert tokenizer.decode([1, 4, 2], strip_ends=False) == "<s> b <eos>"


def test_words_take_a_delimiter_a_minimum_count_and_several_files(tmp_path):
    for name, text in (("1", "a b,c"), ("2", "d,a b")):
        (tmp_path / name).write_text(text)
    paths = [tmp_path / "1", tmp_path / "2"]
    tokenizer = bpe.train_words(paths, min_count=2, delimiter=",", unknown=None, end=None)
    assert (len(tokenizer), tokenizer.encode("a b,c,,a b")) == (1, [0, 0])
    assert tokenizer.decode([0, 0]) == "a b,a b"


def test_importing_the_package_loads_no_heavy_library():
    code = "import bpe, sys; print({'streamlit', 'pandas', 'numpy', 'pooch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("errors", [None, "xmlcharrefreplace", "no such way"])
def test_a_way_to_handle_errors_that_cannot_decode_is_named(errors):
    with pytest.raises(bpe.BPEError, match="no way to handle errors"):
        bpe.train("").tokenizer().decode([200], errors=errors)
