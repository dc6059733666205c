"""Generated pipelines and patterns give what `tokenizers` gives, when read and when written."""

import json

import pytest
import regex
import tokenizers
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

import bpe
from bpe.engine.pipeline.splits import pattern_split
from bpe.formats.tokenizers.oniguruma import read_pattern, to_oniguruma
from tests.formats.families import awkward, bpe_model, load, pipelines, saved, their_tokenizer

BYTES = json.loads(saved(bpe.train("", 0).tokenizer(), "huggingface"))


def their_ids(theirs, text, add_ends=False):
    return list(theirs.encode(text, add_special_tokens=add_ends).ids)


@settings(max_examples=60)
@given(pipelines(), st.lists(awkward, min_size=3, max_size=3))
def test_a_generated_pipeline_agrees_with_tokenizers_however_it_is_saved(document, texts):
    theirs = their_tokenizer(document)
    assume(theirs)
    ours = load(document)
    exported = json.loads(saved(ours, "huggingface"))
    version_2 = json.loads(tokenizers.Tokenizer.from_str(json.dumps(document)).to_str())
    copies = [ours, load(exported), load(json.loads(saved(ours, "bpe-lab"))), load(version_2)]
    reread = their_tokenizer(exported)
    for text in texts:
        if document["model"]["type"] == "Unigram" and document["model"].get("byte_fallback"):
            text = text.replace("<unk>", "")  # a difference that docs/formats.md states
        ids = their_ids(theirs, text, add_ends=True)
        assert their_ids(reread, text, add_ends=True) == ids
        assert ours.explain(text, add_ends=True).ids == ids
        for copy in copies:
            assert copy.encode(text, add_ends=True) == ids
            assert copy.decode(ids) == theirs.decode(ids, skip_special_tokens=False)


@pytest.mark.parametrize("prepend", ["always", "first", "never"])
@pytest.mark.parametrize("control", [False, True])
def test_the_options_that_only_version_2_has(prepend, control):
    model = bpe_model(fallback=True)
    flags = dict.fromkeys(("lstrip", "rstrip", "single_word", "normalized"), False)
    token = {"id": len(model["vocab"]), "content": "<s>", "special": True, "control": control}
    spaces = {"replacement": "▁", "prepend": prepend, "whitespace_match": "any_unicode"}
    document = {
        "version": "2.0",
        "added_tokens": [token | flags],
        "piece_normalizer": {"type": "Metaspace", **spaces},
        "model": model,
    }
    ours, theirs = load(document), their_tokenizer(document)
    for text in ("the \t ferry\n", " the", "  ", "▁a ▁the", "a<s> the<s>a", "<s>a"):
        assert ours.encode(text) == their_ids(theirs, text)


def their_matches(pattern, text):
    """The text with each match replaced by a bar."""
    replace = {"type": "Replace", "pattern": {"Regex": pattern}, "content": "|"}
    theirs = their_tokenizer(BYTES | {"normalizer": replace})
    return bytes(their_ids(theirs, text)).decode()


def our_matches(pattern, text):
    return regex.sub(pattern, "|", text)


def patterns(members, atoms):
    """Patterns that never match the empty text, from these members of classes and other atoms."""
    classes = st.tuples(st.sampled_from(["[", "[^"]), st.lists(members, min_size=1, max_size=3))
    atom = atoms | classes.map(lambda parts: f"{parts[0]}{''.join(parts[1])}]")
    anchors = st.sampled_from(["", "", "", r"\b", r"\B", "^", "$", r"\Z", r"(?!\s)"])
    counts = st.sampled_from(["", "+", "++", "{1,2}", "{1,2}+", "+?"])
    branch = st.tuples(anchors, atom, counts, anchors).map("".join)
    return st.lists(branch, min_size=1, max_size=3).map("|".join)


def words(text):
    return st.sampled_from(text.split())


SHARED = r"\w \W \d \s \S \p{L} \P{N} \p{Han} \u200c é \. \] \-"
SAMPLE = "می\u200cخواهم a²b ½_ x-y [é]&~^ 你好\n(12٣)|.\u0301 \n"
BLOOM = " ?[^(\\s|[.,!?…。，、।۔،])]+"


@settings(max_examples=60)
@given(
    patterns(
        words(rf"{SHARED} a-z [.,] [^\w] [^a[^b]] [\p{{L}}&&[^a-x]] \h \x{{4F60}} | ("),
        words(rf"{SHARED} . \h (?i:A) \x{{4F60}}"),
    )
)
@example(BLOOM)
@example(r"[\p{Lu}\p{Ll}\p{Lo}&&[^\p{Han}]]+")
def test_a_files_pattern_matches_here_what_it_matches_there(pattern):
    read = read_pattern(pattern, oniguruma=True)
    expected = their_matches(pattern, SAMPLE)
    assert our_matches(read.pattern, SAMPLE) == expected
    assert their_matches(to_oniguruma(read), SAMPLE) == expected


@settings(max_examples=60)
@given(
    patterns(
        words(rf"{SHARED} a-z [ && ~~ \xe9 \pL \U00004F60 \p{{Script=Arabic}}"),
        words(rf"{SHARED} . (?P<name>a) \xe9 \pL \p{{sc=Latin}} \U00004F60"),
    )
)
@example(r"[\w-a]+")
def test_our_pattern_matches_there_what_it_matches_here(pattern):
    written = to_oniguruma(pattern_split(pattern))
    expected = our_matches(pattern, SAMPLE)
    assert their_matches(written, SAMPLE) == expected
    assert our_matches(read_pattern(written, oniguruma=True).pattern, SAMPLE) == expected


def test_the_apps_default_pattern_keeps_a_persian_word_whole_in_an_export():
    word = "می\u200cخواهم"
    ours = bpe.train(word, split=regex.compile(r"\w+|\s+")).tokenizer()
    exported = json.loads(saved(ours, "huggingface"))
    assert their_ids(their_tokenizer(exported), word) == ours.encode(word) == [max(ours.vocabulary)]
    assert load(exported) == ours


@pytest.mark.parametrize(
    "pattern",
    [r"\X", "[[:alpha:]]", r"\p{InArabic}", "a(?i)b|c", "(?:ab){e<=1}", "(?|a)", r"\N{DIGIT ONE}"],
)
def test_a_pattern_with_no_equivalent_is_not_exported(pattern):
    with pytest.raises(bpe.BPEError, match=r"huggingface.*pattern"):
        saved(bpe.train("ab", split=regex.compile(pattern)).tokenizer(), "huggingface")


def test_a_files_graphemes_are_read():
    assert read_pattern(r"\X", oniguruma=True).parts("e\u0301x") == ["e\u0301", "x"]


@pytest.mark.parametrize(
    ("key", "kind"), [("pre_tokenizer", "UnicodeScripts"), ("normalizer", "ByteLevel")]
)
def test_a_stage_that_we_lack_is_refused_by_name(key, kind):
    with pytest.raises(bpe.BPEError, match=kind):
        load(BYTES | {key: {"type": kind}})
