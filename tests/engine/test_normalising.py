import unicodedata
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bpe.engine.pipeline.normalisers import CharacterMap, Lowercase, NormalForm, Normaliser
from bpe.engine.pipeline.patterns import Budget
from bpe.engine.pipeline.pretokenizer import _SHORTCUTS, PreTokenizer
from bpe.engine.pipeline.specials import numbered
from bpe.engine.pipeline.text import as_piece
from bpe.formats import registry
from tests.formats.families import awkward, sentencepiece_model

# Marks of several classes, some that decompose, and some that are never reordered.
marks = st.text("\u0301\u0323\u0327\u0308\u0344\u0f73\u0f71\u034f\u09c7\u09be\uff9e", min_size=30)
letters = st.sampled_from([*"eệ 🇫ﬁｶㄱㅏΣİA", "\u1100\u1161", "\u11a8"])
texts = st.lists(marks | letters).map("".join)


@given(texts, st.sampled_from(["NFC", "NFD", "NFKC", "NFKD"]))
def test_a_normal_form_and_its_edits_both_give_what_unicodedata_gives(text, form):
    stage, expected = NormalForm(form), unicodedata.normalize(form, text)
    assert stage.apply(text, Budget(1)) == Normaliser.apply(stage, text, Budget(1)) == expected


@given(texts)
def test_the_edits_of_lower_casing_give_what_python_gives(text):
    assert Normaliser.apply(Lowercase(final_sigma=True), text, Budget(1)) == text.lower()


def test_a_hundred_thousand_marks_are_put_in_order():
    expected = "\u1eb9" + "\u0323" * 49_999 + "\u0301" * 50_000  # e takes one dot below
    assert NormalForm("NFC").apply("e" + "\u0301\u0323" * 50_000, Budget(1)) == expected


@cache
def sentencepieces_table():
    tokenizer = registry.read_uploads({"a.model": sentencepiece_model()})
    return CharacterMap(tokenizer.normalisers[0].table, by_grapheme=True)


@given(st.lists(awkward | letters | st.sampled_from("\u0600\u094d\ufe0fйи\u0306")).map("".join))
def test_a_character_maps_quick_way_gives_what_its_edits_give(text):
    stage = sentencepieces_table()
    assert stage.apply(text, Budget(1)) == Normaliser.apply(stage, text, Budget(1))


@pytest.mark.parametrize("splits", _SHORTCUTS)
@settings(max_examples=30)
@given(text=awkward | st.text("a ▁\x1c\x85,"))
def test_each_shortcut_finds_the_chunks_that_its_steps_find(splits, text):
    stages = PreTokenizer(splits, numbered(["</s>"], 0))
    for sample in (text, f"{text} " * (1000 // (len(text) + 1) + 1)):  # a long text has its own way
        kept = [piece for piece in stages.layout(sample) if piece.role != "dropped"]
        assert list(map(as_piece, stages.parts(sample))) == kept
