import io
import json
import os
import pickle
import shutil
import warnings
from functools import cache
from pathlib import Path

import pytest
import regex
import tokenizers
from hypothesis import given, settings
from hypothesis import strategies as st
from subword_nmt.apply_bpe import BPE

import bpe
from bpe.engine.pipeline.patterns import GPT_PATTERNS
from bpe.engine.pipeline.splits import as_split
from bpe.formats import registry
from bpe.formats.tokenizers.tiktoken import usage
from tests.formats.families import BERT_FILES, saved, sentencepiece_model
from tests.strategies import CORPUS, NMT, PROBES, options, texts

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
SAMPLES = Path(__file__).parents[1] / "samples"


def trained(**options):
    return bpe.train(CORPUS, 60, **options).tokenizer()


def segmented(tokenizer, text):
    words = [tokenizer.token(id).decode() for id in tokenizer.encode(text)]
    return " ".join(w.removesuffix("</w>") if w.endswith("</w>") else f"{w}@@" for w in words)


@cache
def example(format):
    """A valid export, as {name: bytes}."""
    if format == "sentencepiece":
        return {"a.model": sentencepiece_model(model_type="bpe")}
    if format == "bert":
        return dict(BERT_FILES)
    if format == "pickle":
        tokenizer = trained(split="none")
        merges = {(left, right): id for left, right, id in tokenizer.merges}
        return {"a.pkl": pickle.dumps({"merges": merges, "vocab": tokenizer.vocabulary})}
    tokenizer = {
        "words": lambda: bpe.train_words(CORPUS),
        "subword-nmt": lambda: trained(**NMT),
        "pair-table": lambda: trained(split="none"),
    }.get(format, lambda: trained(split="cl100k", specials=["<|end|>"]))()
    written = registry.write(tokenizer, format)
    return {name: data for name, data in written.items() if name != "tokenizer_config.json"}


def load(uploads):
    return registry.read_uploads(uploads, as_split("cl100k"))


def edited(format, change):
    (name, data), *rest = example(format).items()
    document = json.loads(data)
    change(document)
    return {name: json.dumps(document).encode(), **dict(rest)}


@pytest.mark.parametrize("windows", [False, True])
def test_each_outside_sample_gives_its_own_tools_result(data, tmp_path, windows):
    shutil.copytree(data / "files", tmp_path / "files", copy_function=shutil.copyfile)
    for path in (tmp_path / "files").glob("*/*"):
        if windows and path.suffix != ".pkl":
            path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    for case in json.loads((data / "files/expected.json").read_text()):
        path = tmp_path / "files" / case["path"]
        for source in (path.parent, *path.parent.iterdir()):
            tokenizer = bpe.load(source, case.get("split"))
            if "ids" in case:
                assert tokenizer.encode(case["text"]) == case["ids"], source
            else:
                assert segmented(tokenizer, case["text"]) == case["segmented"]


@pytest.mark.parametrize("format", registry.WRITABLE)
def test_a_bom_crlf_and_spare_lines_change_nothing(format):
    clean = example(format)
    windows = {n: b"\xef\xbb\xbf" + d.replace(b"\n", b"\r\n") + b"\r\n" for n, d in clean.items()}
    assert load(windows) == load(clean) == load(dict(reversed(clean.items())))


@given(texts, options())
def test_our_own_format_loses_nothing(corpus, options):
    tokenizer = bpe.train(corpus, **options).tokenizer()
    loaded = load({"a": saved(tokenizer, "bpe-lab")})
    assert (loaded, loaded.counts) == (tokenizer, tokenizer.counts)


def test_our_own_format_holds_words_and_loaded_tokenizers(tmp_path):
    words = bpe.train_words(CORPUS, 9, lowercase=True, delimiter=",", start="<s>")
    for tokenizer in (words, *(load(example(format)) for format in registry.FORMATS)):
        bpe.save(tokenizer, tmp_path / "a.json")
        assert bpe.load(tmp_path / "a.json") == tokenizer


def test_a_tokenizer_equals_its_copy_from_a_format_without_counts(tmp_path):
    tokenizer = trained()
    loaded = bpe.load(*bpe.save(tokenizer, tmp_path / "a.json", "huggingface"))
    assert (loaded, loaded.counts) == (tokenizer, ())


def test_the_frozen_version_1_file_still_opens():
    tokenizer = bpe.load(SAMPLES / "tokenizer-v1.json")
    assert tokenizer.encode("low owl<s>z") == [6, 1, 2, 0, 3, 7, 8, 3]
    assert tokenizer.decode([6, 4]) == "low lo"


@pytest.mark.parametrize("split", ["none", "whitespace", *GPT_PATTERNS])
@pytest.mark.parametrize("format", ["huggingface", "gpt2", "tiktoken", "minbpe", "base64"])
def test_byte_tokenizers_survive_each_format(tmp_path, format, split):
    tokenizer = trained(split=split, specials=["<|end|>"])
    for name in ("out", "out.json"):
        bpe.save(tokenizer, tmp_path / name, format)
        loaded = bpe.load(tmp_path / name, split).with_specials(["<|end|>"])
        for text in (CORPUS, *PROBES):
            assert loaded.encode(text) == tokenizer.encode(text)


@pytest.mark.parametrize(
    "split", ["none", "whitespace", *GPT_PATTERNS, regex.compile(r"(?i)^the|\d{1,2}+\d|\s$|[a-z]+")]
)
def test_tokenizers_reads_our_export(tmp_path, split):
    tokenizer = trained(split=split, specials=["<|end|>", "é x"])
    bpe.save(tokenizer, tmp_path / "t.json", "huggingface")
    theirs = tokenizers.Tokenizer.from_file(str(tmp_path / "t.json")).compile()
    for text in (CORPUS, *PROBES, "café x"):
        assert list(theirs.encode(text).ids) == tokenizer.encode(text)
        assert bpe.load(tmp_path / "t.json").encode(text) == tokenizer.encode(text)


@pytest.mark.parametrize("split", ["none", "whitespace", *GPT_PATTERNS])
def test_tiktoken_reads_our_export_with_the_code_that_we_give(tmp_path, split):
    tokenizer = trained(split=split, specials=["<|end|>"])
    with pytest.warns(UserWarning) as warned:
        bpe.save(tokenizer, tmp_path / "ranks", "tiktoken")
    assert [split in str(warned[0].message), "<|end|>" in str(warned[1].message)] == [True, True]
    names = {}
    exec(usage(tokenizer, str(tmp_path / "ranks")), names)
    theirs = names["encoding"]
    for text in (CORPUS, *PROBES):
        assert theirs.encode(text, allowed_special="all") == tokenizer.encode(text)


def test_subword_nmt_reads_our_export():
    tokenizer, text = trained(**NMT), "the ferryman counted 7654321 other crates # café"
    theirs = BPE(io.StringIO(example("subword-nmt")["codes.txt"].decode()))
    assert theirs.segment(text) == segmented(tokenizer, text)


def test_a_rank_file_converts_to_merges_with_the_same_ids(real, tmp_path):
    bpe.save(real("cl100k_base"), tmp_path / "t.json", "huggingface")
    theirs = tokenizers.Tokenizer.from_file(str(tmp_path / "t.json")).compile()
    for text in (CORPUS, *PROBES, "<|endofprompt|>"):
        assert list(theirs.encode(text).ids) == real("cl100k_base").encode(text)


BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}


def split_by(pattern):
    stage = {"type": "Split", "pattern": pattern, "behavior": "Isolated", "invert": False}
    return {"type": "Sequence", "pretokenizers": [stage, BYTE_LEVEL | {"use_regex": False}]}


@pytest.mark.parametrize(
    "change",
    [
        lambda d: d.update(pre_tokenizer=BYTE_LEVEL | {"add_prefix_space": True}),
        lambda d: d.update(normalizer={"type": "NFC"}),
        lambda d: d.update(
            pre_tokenizer=split_by({"Regex": r"\p{N}{1,3}+|(a|b){2}+|\w$|^.|\x{41}"})
        ),
        lambda d: d.update(pre_tokenizer=split_by({"String": "."})),
        lambda d: d["pre_tokenizer"]["pretokenizers"].insert(
            0, {"type": "Digits", "individual_digits": False}
        ),
        lambda d: d["added_tokens"][0].update(lstrip=True, rstrip=True),
        lambda d: d["added_tokens"].append(d["added_tokens"][0] | {"id": 900, "content": "<s>"}),
        lambda d: d["model"].update(ignore_merges=True, merges=d["model"]["merges"][::2]),
        lambda d: d["model"]["merges"].reverse(),
        lambda d: d["model"]["vocab"].update(spare=d["model"]["vocab"].pop("Ą")),
    ],
)
def test_hugging_face_options_agree_with_tokenizers_in_both_versions(change):
    (data,) = edited("huggingface", change).values()
    theirs = tokenizers.Tokenizer.from_str(data.decode())
    first, second = load({"a": data}), load({"a": theirs.to_str().encode()})
    again = load({"a": saved(first, "huggingface")})
    compiled = theirs.compile()

    @settings(max_examples=40)
    @given(texts | st.sampled_from([CORPUS, *PROBES, "a <|end|> b", "cr\x04ate cafe\u0301"]))
    def check(text):
        expected = list(compiled.encode(text).ids)
        assert first.encode(text) == second.encode(text) == again.encode(text) == expected
        explanation = first.explain(text)
        assert explanation.ids == expected
        assert all(0 <= a <= b <= len(text.encode()) for a, b in explanation.offsets)

    check()


def test_offsets_point_into_the_text_as_given():
    prefixed = {
        "normalizer": {"type": "NFC"},
        "pre_tokenizer": BYTE_LEVEL | {"add_prefix_space": True},
    }
    tokenizer = load(edited("huggingface", lambda d: d.update(prefixed)))
    # An added space, then ö as C3 B6 where the text has 6F CC 88, then z.
    assert tokenizer.explain("o\u0308z").offsets == [(0, 0), (0, 1), (1, 3), (3, 4)]


@pytest.mark.parametrize(
    ("tokenizer", "format", "reason"),
    [
        (trained(alphabet="characters"), "tiktoken", "characters"),
        (trained(), "pair-table", "unsplit"),
        (trained(end_of_word="_"), "huggingface", "marker"),
        (trained(), "subword-nmt", "characters"),
        (trained(), "words", "word-level"),
        (trained(), "pickle", "pickle"),
        (
            load(edited("huggingface", lambda d: d["model"]["merges"].reverse())),
            "tiktoken",
            "tiktoken",
        ),
    ],
)
def test_an_export_that_would_change_the_tokenizer_is_refused(tmp_path, tokenizer, format, reason):
    with pytest.raises(bpe.BPEError, match=reason):
        bpe.save(tokenizer, tmp_path / "out", format)
    assert not list(tmp_path.iterdir())


def test_a_word_list_warns_only_of_settings_it_loses(tmp_path):
    with warnings.catch_warnings(action="error"):
        bpe.save(bpe.train_words(CORPUS), tmp_path / "vocab.txt", "words")
    with pytest.warns(UserWarning, match="lower-cas"):
        bpe.save(bpe.train_words(CORPUS, lowercase=True), tmp_path / "vocab.txt", "words")


def test_an_interrupted_save_leaves_the_old_file(tmp_path, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    (tmp_path / "a").write_text("old")
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        bpe.save(trained(), tmp_path / "a")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a", "old")]


def cut(format, size):
    (name, data), *rest = example(format).items()
    return {name: data[:size], **dict(rest)}


DOUBLING = {str(id): [id - 1, id - 1] for id in range(256, 296)}
SHARED_TUPLES = b"\x80\x04}K\x01K\x01\x86" + b"2\x86" * 80 + b"K\x01s."


@pytest.mark.parametrize(
    ("uploads", "cause"),
    [
        *(
            (cut(f, -2 if f == "subword-nmt" else -9), "cut short")
            for f in registry.FORMATS
            if f not in ("words", "tiktoken", "gpt2", "bert")
        ),
        (cut("tiktoken", -5), "cut short"),
        (cut("gpt2", example("gpt2")["merges.txt"].index(b"\n", 99)), "cut short"),
        *((dict([file]), "partner") for f in ("gpt2", "base64") for file in example(f).items()),
        (
            edited("huggingface", lambda d: d["model"]["merges"].append(["q", "qq"])),
            "'qq'",
        ),
        (edited("huggingface", lambda d: d["model"]["vocab"].update(zz=5)), "id, 5"),
        (edited("huggingface", lambda d: d.update(version="3.0")), "newer"),
        (edited("huggingface", lambda d: d["model"].update(type="Unigram")), "Unigram"),
        (edited("huggingface", lambda d: d["model"].update(dropout=0.1)), "dropout"),
        (edited("huggingface", lambda d: d.update(normalizer={"type": "Odd"})), "'Odd'"),
        (edited("bpe-lab", lambda d: d.update(version=4)), "newer"),
        (edited("pair-table", lambda d: d["vocabulary"].update({"256": [257, 1]})), "cycle"),
        (
            edited("pair-table", lambda d: d["vocabulary"].update({"256": [999, 1]})),
            "999",
        ),
        (edited("pair-table", lambda d: d["vocabulary"].update(DOUBLING)), "16 MB"),
        ({"a": pickle.dumps({"merges": print})}, "'print'"),
        ({"a": pickle.dumps({"merges": print}, 0)}, "'print'"),
        ({"a": SHARED_TUPLES}, "DUP"),
        ({"a": b"\x80\x04}r\xff\xff\xff\x7f."}, "values"),
        ({"a": b"\x80\x04}K\x01" + b"\x85" * 100_000 + b"K\x01s."}, "nested"),
        ({"a": pickle.dumps([[b"a" * 10**6] * 100])}, "many times over"),
        ({"a": pickle.dumps([[[]] * 2] * 2)}, "many times over"),
        ({"a": b'{"a":' * 100_000}, "damaged"),
        ({"a": b""}, "empty"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(uploads, cause):
    with pytest.raises(bpe.BPEError, match=cause):
        load(uploads)


JSON_VALUES = st.sampled_from(
    [None, True, -1, 0, 97, 300, 2**40, 0.5, "", "a", "\ud800", [], [[]], {}]
)


def mutate_json(draw, node):
    key = draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
    if isinstance(node[key], dict | list) and node[key] and draw(st.integers(0, 3)):
        mutate_json(draw, node[key])
    elif draw(st.integers(0, 4)):
        node[key] = draw(JSON_VALUES)
    else:
        del node[key]


@pytest.mark.parametrize("format", registry.FORMATS)
def test_a_mutated_file_gives_a_working_tokenizer_or_a_clear_error(format):
    valid = example(format)

    @settings(max_examples=150)
    @given(st.data())
    def check(data):
        name = data.draw(st.sampled_from(list(valid)))
        content = valid[name]
        if content.startswith(b"{") and data.draw(st.integers(0, 4)):
            document = json.loads(content)
            mutate_json(data.draw, document)
            content = json.dumps(document).encode()
        else:
            start = data.draw(st.integers(0, len(content)))
            end = start + data.draw(st.sampled_from([0, 1, 3, 10**6]))
            content = content[:start] + data.draw(st.binary(max_size=3)) + content[end:]
        try:
            tokenizer = load(valid | {name: content})
        except bpe.BPEError as error:
            assert "\n" not in str(error)
        else:
            ids = tokenizer.encode(PROBES[2])
            assert tokenizer.explain(PROBES[2]).ids == ids
            assert isinstance(tokenizer.decode(ids), str)

    check()


@pytest.mark.parametrize("format", ["minbpe", "tiktoken", "subword-nmt", "words"])
def test_lines_that_end_in_cr_alone_are_named_as_the_cause(format):
    with pytest.raises(bpe.BPEError, match="CR"):
        load({name: data.replace(b"\n", b"\r") for name, data in example(format).items()})


def test_a_bad_id_in_vocab_json_is_named():
    uploads = example("gpt2")
    vocabulary = json.dumps(json.loads(uploads["vocab.json"]) | {"a": None}).encode()
    with pytest.raises(bpe.BPEError, match="None"):
        load({"vocab.json": vocabulary, "merges.txt": uploads["merges.txt"]})


@pytest.mark.filterwarnings("ignore:Text that the pattern")
def test_an_empty_pattern_is_not_taken_for_no_split(tmp_path):
    tokenizer = bpe.train({"ab": 1}, 1, split=regex.compile("")).tokenizer()
    (path,) = bpe.save(tokenizer, tmp_path / "a.model", "minbpe")
    assert bpe.load(path).encode("ab") == tokenizer.encode("ab") == [97, 98]


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (b"GGUF\x03\0\0\0\xff", "GGUF.*tokenizer.json"),
        (b'{\n "config": {"pattern": "a"}, "vocab": []}', "tekken.*tokenizer.json"),
        ("<unk>\t0\n<s>\t0\n</s>\t0\n▁t\t-0\n".encode(), r"\.vocab.*\.model"),
        (b"\x89PNG\r\n\x1a\n\0", "picture"),
        (b"\xff\xd8\xff\xe0", "picture"),
        (b"version https://git-lfs.github.com/spec/v1\n", "LFS"),
    ],
)
def test_a_file_of_another_kind_is_told_what_it_is(content, named):
    with pytest.raises(bpe.BPEError, match=named):
        load({"a": content})


def test_a_rank_file_may_end_with_an_empty_token_as_whispers_does():
    ranks = saved(bpe.train("aa", 1).tokenizer(), "tiktoken") + b"= 257\n"
    tokenizer = load({"a": ranks})
    assert (tokenizer.encode("aa"), tokenizer.decode([257, 256])) == ([256], "aa")
    assert saved(tokenizer, "tiktoken") == ranks
