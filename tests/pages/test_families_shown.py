"""The pages with tokenizers that are not byte-level BPE."""

import json

import pytest

from bpe.formats import registry
from bpe.ui.workspace import contents, storage
from tests.formats.families import BERT_FILES, sentencepiece_model

VOCABULARY, SETTINGS = BERT_FILES.items()
LANGUAGES = {"tab": "languages", "mix": ()}  # to train on a mix would only take time
FILES = {
    "WordPiece": lambda: BERT_FILES,
    "Unigram": lambda: {"spiece.model": sentencepiece_model(model_type="unigram")},
    "BPE": lambda: {"llama.model": sentencepiece_model(model_type="bpe", byte_fallback=True)},
}


def holding(files):
    return {"name": "uploaded", "upload_names": tuple(files), "upload_data": tuple(files.values())}


def ids(visitor):
    return json.loads(visitor.mounted["tokens"]["ids"])


@pytest.mark.parametrize("family", FILES)
def test_every_tab_shows_an_upload_of_each_family(visitor, family):
    files, text = FILES[family](), "The hugs,  ½ 你🙂\n"
    visitor.open("encode", picker=holding(files), encoding={"text": text})
    assert ids(visitor) == registry.read_uploads(files).encode(text)
    assert f"Model: {family}" in visitor.mounted["pipeline"]["picture"]
    assert ("no merge tree" in visitor.text) == (family != "BPE")
    visitor.open("encode", encoding={"tab": "replay"})
    assert json.loads(visitor.mounted["replay"]["picture"])["total"] > 0
    assert f"This is {family}" in visitor.open("vocabulary").text
    visitor.open("compare", compare={"tokenizers": ("uploaded", "trained")})
    assert json.loads(visitor.mounted["aligned"]["picture"])["original"]
    assert (
        "Your file: " in visitor.open("compare", compare=LANGUAGES).mounted["language-0"]["title"]
    )
    assert storage.from_file(storage.to_file(visitor.workspace)) == visitor.workspace


def test_the_switch_adds_the_ends_and_goes_into_a_link(visitor):
    visitor.open("encode", picker=holding(BERT_FILES), encoding={"text": "hug"})
    assert ids(visitor) == [5]
    visitor.app.toggle(key="encoding-ends").set_value(True)
    assert ids(visitor.run()) == [2, 5, 3]
    assert "decoding gives back exactly your text" in visitor.text
    assert contents.for_link(visitor.workspace).encoding.ends == "added"


def test_only_a_word_level_tokenizer_starts_with_its_ends_and_plain_bpe_has_no_switch(visitor):
    visitor.open("encode", training={"text": "a"}, encoding={"text": "a"})
    assert "encoding-ends" not in [toggle.key for toggle in visitor.app.toggle]
    assert len(ids(visitor.open("encode", picker={"name": "words"}))) == 2
    assert "no steps to replay" in visitor.open("encode", encoding={"tab": "replay"}).text


def test_compare_counts_the_ends_only_with_its_switch(visitor):
    compare = {"tokenizers": ("uploaded", "trained"), "probe": "own", "text": "hug"}
    visitor.open("compare", picker=holding(BERT_FILES), compare=compare)
    assert visitor.app.dataframe[0].value["tokens"][0] == 1
    visitor.app.toggle(key="compare-ends").set_value(True)
    assert visitor.run().app.dataframe[0].value["tokens"][0] == 3


def test_a_click_far_into_a_text_moves_the_pipeline_there(visitor):
    text = "hug " * 100 + "bun " + "hug " * 100
    visitor.open("encode", picker=holding(BERT_FILES), encoding={"text": text})
    assert "bun" not in visitor.mounted["pipeline"]["picture"]
    visitor.send("tokens", id=7, selected={"first": 100, "last": 100})
    assert "bun" in visitor.mounted["pipeline"]["picture"]


def test_a_text_that_the_normaliser_removes_whole_still_has_its_stages(visitor):
    visitor.open("encode", picker=holding(BERT_FILES), encoding={"text": "\u200b"})
    assert "removes control characters" in visitor.mounted["pipeline"]["picture"]


def test_berts_settings_may_come_before_or_after_its_vocabulary_and_be_replaced(visitor):
    visitor.open("encode", picker={"name": "uploaded"}, encoding={"text": "Hug"})
    assert "lower-cas" in visitor.upload(VOCABULARY).text.split("Decoding")[0]  # a guess is told
    cased = SETTINGS[0], b'{"do_lower_case": false}'
    assert ids(visitor.upload(cased)) == [1]
    assert ids(visitor.upload(SETTINGS)) == [5]
    assert "holds only settings" in visitor.click("Remove").upload(cased).text
    assert ids(visitor.upload(VOCABULARY)) == [1]
    visitor.upload(*FILES["Unigram"]().items())
    assert "vocab.txt" not in visitor.workspace.picker.upload_names


def test_the_menu_has_every_family_and_suggests_open_models(visitor):
    options = (
        visitor.open("encode", picker={"name": "hub"}).app.selectbox(key="picker-name").options
    )
    assert {"BERT (bert-base-uncased)", "T5 (t5-small)", "XLM-R (xlm-roberta-base)"} < set(options)
    assert "Qwen/Qwen2.5-0.5B-Instruct is not on this computer" in visitor.click("Qwen 2.5").text
