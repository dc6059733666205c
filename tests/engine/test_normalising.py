import unicodedata
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bpe.engine.pipeline.normal_forms import CharacterMap, NormalForm
from bpe.engine.pipeline.normalisers import Lowercase, Normaliser
from bpe.engine.pipeline.patterns import Budget
from bpe.formats import registry
from tests.formats.families import awkward, sentencepiece_model
from tests.formats.model_folders import FOLDERS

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


@pytest.mark.parametrize("model", ["bert", "t5"])
@given(text=awkward)
def test_the_quick_cut_of_a_long_text_gives_the_tokens_that_are_explained(model, text):
    tokenizer = registry.read_uploads(FOLDERS[model])
    assert tokenizer.encode(text * 60) == tokenizer.explain(text * 60).ids
