"""The Encode page, with tokenizers of every family."""

import json

import pytest

from bpe.formats import registry
from bpe.ui.widgets.messages import literal
from bpe.ui.workspace import storage
from tests.formats.families import BERT_FILES, sentencepiece_model
from tests.pages.uploading import holding, ids

FILES = {
    "WordPiece": lambda: BERT_FILES,
    "Unigram": lambda: {"spiece.model": sentencepiece_model(model_type="unigram")},
    "BPE": lambda: {"llama.model": sentencepiece_model(model_type="bpe", byte_fallback=True)},
}


@pytest.mark.parametrize("family", FILES)
def test_every_page_shows_an_upload_of_each_family(visitor, family):
    files, text = FILES[family](), "The hugs,  ½ 你🙂\n"
    visitor.open("encode", picker=holding(files), encoding={"text": text})
    assert ids(visitor) == registry.read_uploads(files).encode(text, add_ends=True)
    assert f"Model: {family}" in visitor.mounted["pipeline"]["picture"]
    visitor.open("encode", encoding={"tab": "replay"})
    assert json.loads(visitor.mounted["replay"]["picture"])["total"] > 0
    assert family in visitor.open("vocabulary").text
    visitor.open("compare", compare={"tokenizers": ("upload:mine", "trained")})
    assert json.loads(visitor.mounted["aligned"]["picture"])["original"]
    assert storage.from_file(storage.to_file(visitor.workspace)) == visitor.workspace


def test_start_and_end_tokens_are_counted_and_copied_until_they_are_switched_off(visitor):
    visitor.open("encode", picker=holding(BERT_FILES), encoding={"text": "hug"})
    assert ids(visitor) == [2, 5, 3] and "3 tokens" in visitor.text
    visitor.app.toggle(key="encoding-ends").set_value(False)
    assert ids(visitor.run()) == [5]


def test_in_an_old_link_only_a_word_level_tokenizer_has_its_ends(visitor):
    visitor.open("encode", picker=holding(BERT_FILES), encoding={"text": "hug", "ends": "usual"})
    assert ids(visitor) == [5]
    assert len(ids(visitor.open("encode", picker={"name": "words"}))) == 2
    assert "replay" not in visitor.open("encode", encoding={"tab": "replay"}).mounted


def test_a_click_far_into_a_text_moves_the_pipeline_there(visitor):
    text = "hug " * 100 + "bun " + "hug " * 100
    visitor.open("encode", picker=holding(BERT_FILES), encoding={"text": text, "ends": "left out"})
    assert "bun" not in visitor.mounted["pipeline"]["picture"]
    visitor.send("tokens", mode="symbols", selected={"id": 7, "first": 100, "last": 100})
    assert "bun" in visitor.mounted["pipeline"]["picture"]


def test_a_text_that_the_normaliser_removes_whole_still_has_its_stages(visitor):
    visitor.open("encode", picker=holding(BERT_FILES), encoding={"text": "\u200b"})
    assert "removes control characters" in visitor.mounted["pipeline"]["picture"]


def test_replay_opens_a_link_at_its_step_and_a_new_text_at_the_start(visitor):
    visitor.open("encode", encoding={"text": "the painter", "tab": "replay", "step": 3})
    assert visitor.run().mounted["replay"]["step"] == 3
    assert visitor.open("encode", encoding={"text": "the rain"}).mounted["replay"]["step"] == 0


def test_decode_shows_outer_line_feeds_and_copies_them(visitor):
    visitor.open("encode", encoding={"tab": "decode", "ids": "10, 97, 13, 10"})
    assert visitor.app.code[0].value == "↵\na␍↵"
    assert visitor.mounted["copy-decoded"]["text"] == "\na\r\n"


def test_the_ids_of_a_borrowed_chat_can_be_decoded(visitor):
    chat = visitor.open("encode", encoding={"tab": "chat"}).mounted
    text, ids = chat["copy-chat-text"]["text"], chat["copy-chat-ids"]["text"]
    visitor.open("encode", encoding={"tab": "decode", "ids": ids})
    assert visitor.mounted["copy-decoded"]["text"] == text


def test_options_that_change_the_ids_show_outside_the_menu_and_a_click_undoes_them(visitor):
    plain = visitor.open("encode").mounted["tokens"]["ids"]
    assert not visitor.app.toggle and "encoding-dropout" not in visitor.app.session_state
    visitor.menu("picker-options").app.number_input("encoding-dropout").set_value(100)
    assert visitor.run().mounted["tokens"]["ids"] != plain
    visitor.open("encode", encoding={"specials": False})
    visitor.click(literal("Dropout 100%, seed 0")).click("Special tokens are read as plain text")
    assert visitor.mounted["tokens"]["ids"] == plain and visitor.workspace.encoding.specials
