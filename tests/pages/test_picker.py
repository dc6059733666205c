"""The tokenizer picker: what it opens on, whose settings are whose, and what an upload becomes."""

import pickle
import shutil

import pytest
import regex

import bpe
from bpe.formats import catalogue, registry
from bpe.formats.notes import noted
from bpe.ui.jobs import runner
from bpe.ui.widgets import picker_sources
from bpe.ui.widgets.messages import literal
from bpe.ui.workspace import contents, storage
from bpe.ui.workspace.schema import Workspace
from bpe.ui.workspace.sections import AddedSpecials, Picker, UploadedTokenizer
from tests.formats.families import BERT_FILES
from tests.pages.uploading import holding, ids

MERGES = [(b"c", b"d"), (b"b", b" ")]  # the second applies only if nothing splits the text
VOCABULARY = {
    300 - id: token for id, token in enumerate([*(bytes([n]) for n in range(256)), b"cd", b"b "])
}


def exported(text, format, **settings):
    tokenizer = bpe.train(text, 1, **settings).tokenizer()
    return list(noted(registry.write, tokenizer, format).value.items())


def choose(visitor, name):
    visitor.app.selectbox(key="picker-name").set_value(name)
    return visitor.run()


def split(visitor, name):
    [buttons] = [group for group in visitor.app.button_group if group.key.startswith("split-")]
    buttons.set_value(name)
    return visitor.run()


def titles(visitor):
    return [upload.title for upload in visitor.workspace.picker.uploads]


@pytest.fixture
def uploading(visitor):
    return visitor.open("encode", picker={"name": "uploaded"}, encoding={"text": "abcd"})


@pytest.fixture(autouse=True)
def nothing_is_read_yet():
    picker_sources._read_kept.cache_clear()


def test_encode_opens_on_a_real_vocabulary_until_the_visitor_has_a_text(visitor, data, tmp_path):
    visitor.open("encode", encoding={"text": "Hello"})
    assert "Download GPT-2" in [button.label for button in visitor.app.button]
    shutil.copy(data / "vocabularies" / "cl100k_base.tiktoken", tmp_path)
    assert ids(visitor.run()) == [9906]
    assert "Download GPT-2" not in [button.label for button in visitor.app.button]
    assert ids(visitor.open("encode", training={"text": "ll ll"})) == [*b"He", 256, *b"o"]
    assert ids(choose(visitor, "cl100k_base").open("encode", training={"text": "oo oo"})) == [9906]


def test_a_hub_model_is_taken_by_its_address_and_its_readers_notes_are_shown(visitor, monkeypatch):
    files = dict(exported("abab", "huggingface")) | {"chat_template.jinja": b" "}
    monkeypatch.setattr(catalogue, "is_kept", lambda name: catalogue.full_name(name) == "a/b")
    monkeypatch.setattr(catalogue, "read", lambda name: registry.read_uploads(files))
    picked = {"name": "hub", "hub_id": "https://huggingface.co/a/b/tree/main"}
    assert ids(visitor.open("encode", picker=picked, encoding={"text": "ab"})) == [256]
    assert "chat_template.jinja" in visitor.text and "chat_template.jinja" in visitor.run().text


def test_fewer_merges_can_be_used_and_then_all_of_them_again(visitor):
    visitor.open("encode", training={"text": "ab ab", "merges": 1}, encoding={"text": "ab"})
    visitor.app.number_input("picker-merges").set_value(0)
    assert ids(visitor.run()) == [97, 98]
    assert ids(visitor.click("Use all")) == [256]


def test_added_special_tokens_stay_with_their_tokenizer_and_show_beside_it(visitor):
    visitor.open("encode", training={"text": "ab ab", "merges": 1}, encoding={"text": "<a><b>"})
    visitor.menu("picker-options").app.text_input(key="picker-specials").set_value("<a>, <b>")
    assert ids(visitor.run()) == [257, 258]
    shown = literal("Added '<a>, <b>'")
    assert shown not in [button.label for button in choose(visitor, "words").app.button]
    assert ids(choose(visitor, "trained")) == [257, 258]
    assert ids(visitor.click(shown)) == [*b"<a><b>"]


def test_a_word_level_option_shows_beside_the_menu_and_a_click_undoes_it(visitor):
    sections = {"training": {"text": "a A"}, "encoding": {"text": "a A", "ends": "left out"}}
    visitor.open("encode", picker={"name": "words", "lowercase": True}, **sections)
    assert len(set(ids(visitor))) == 1
    assert len(set(ids(visitor.click(literal("Lower-cased"))))) == 2


def test_uploads_are_held_together_each_with_its_name_and_its_split(uploading):
    uploading.upload(*exported("abab", "tiktoken"))
    assert "tokens" not in uploading.mounted
    assert ids(split(uploading, "none")) == [256, 99, 100]
    assert "tokens" not in uploading.upload(*exported("cdcd", "tiktoken")).mounted
    assert ids(split(uploading, "cl100k")) == [97, 98, 256]
    assert titles(uploading) == ["tokenizer.tiktoken", "tokenizer.tiktoken (2)"]
    assert [upload.split for upload in uploading.workspace.picker.uploads] == ["none", "cl100k"]
    assert ids(choose(uploading, "upload:tokenizer.tiktoken")) == [256, 99, 100]
    assert titles(uploading.click("Remove")) == ["tokenizer.tiktoken (2)"]


def test_whole_tokenizers_that_come_at_once_are_held_apart_and_a_repeat_is_held_once(uploading):
    uploading.upload(*exported("abab", "bpe-lab"), *exported("cdcd", "bpe-lab"))
    assert titles(uploading) == ["bpe-lab.json", "bpe-lab.json (2)"]
    assert ids(uploading.upload(*exported("abab", "bpe-lab"))) == [256, 99, 100]
    assert len(titles(uploading)) == 2


@pytest.mark.parametrize("order", [1, -1])
def test_two_halves_may_come_one_after_the_other_and_remove_takes_both(uploading, order):
    uploading.upload(*exported("abab", "huggingface"))  # it must not swallow the first half
    for file in exported("cdcd", "gpt2")[::order]:
        uploading.upload(file)
    assert ids(uploading) == [97, 98, 256]
    assert titles(uploading.click("Remove")) == ["tokenizer.json"]


@pytest.mark.parametrize(
    "files",
    [
        {"bpe.pkl": (VOCABULARY, MERGES)},
        {"bpe.pkl": {"vocab": VOCABULARY, "merges": MERGES}},
        {"vocab.pkl": VOCABULARY, "merges.pkl": MERGES},
        {"merges.pkl": MERGES, "vocab.pkl": VOCABULARY},
    ],
)
def test_a_students_pickles_are_read_with_their_ids_once_the_split_is_given(uploading, files):
    uploading.open("encode", encoding={"text": "b cd"})
    for name, value in files.items():
        uploading.upload((name, pickle.dumps(value)))
    assert ids(split(uploading, "gpt2")) == [300 - 98, 300 - 32, 300 - 256]


def test_berts_settings_may_come_before_or_after_its_vocabulary_and_be_replaced(uploading):
    vocabulary, settings = BERT_FILES.items()
    cased = "tokenizer_config (1).json", b'{"do_lower_case": false}'
    uploading.open("encode", encoding={"text": "Hug", "ends": "left out"})
    assert ids(uploading.upload(vocabulary).upload(cased)) == [1]
    assert ids(uploading.upload(settings)) == [5]
    assert ids(uploading.click("Remove").upload(cased).upload(vocabulary)) == [1]
    assert titles(uploading) == ["vocab.txt"]


def test_a_refused_file_is_named_and_is_not_blamed_for_the_next(uploading):
    assert "'junk.bin'" in uploading.upload(("junk.bin", b"\xff\xfe\x00")).text
    assert ids(uploading.upload(*exported("abab", "bpe-lab"))) == [256, 99, 100]
    assert "junk.bin" not in uploading.text


def test_two_models_files_of_one_name_are_refused(uploading):
    uploading.upload(*exported("abab", "gpt2"), *exported("cdcd", "gpt2"))
    assert "'merges.txt'" in uploading.text and "tokens" not in uploading.mounted


def test_an_upload_can_be_given_a_pattern(uploading):
    uploading.upload(*exported("abab", "tiktoken", split=regex.compile(r"\w\w|\s")))
    split(uploading.open("encode", encoding={"text": "abcab"}), "pattern")
    [box] = uploading.app.text_input
    box.set_value(r"\w\w|\s")
    assert ids(uploading.run()) == [256, 99, 97, 98]  # the chunks are ab, ca and b


def test_a_link_gets_nothing_of_the_other_tokenizers():
    picked = Picker(
        name="gpt2",
        merges=3,
        uploads=(UploadedTokenizer("secret"),),
        added=(AddedSpecials("gpt2", "<a>"), AddedSpecials("trained", "<b>")),
        delimiter=";",
    )
    linked = contents.for_link(Workspace("encode", picker=picked)).picker
    assert linked == Picker("gpt2", added=picked.added[:1])
    compared = Workspace("compare", picker=picked)
    linked = contents.for_link(compared.changed("compare", tokenizers=("words", "upload:secret")))
    assert linked.picker == Picker(uploads=picked.uploads, delimiter=";")


def test_opening_a_link_keeps_the_visitors_other_tokenizers():
    def opened(link):
        return contents.with_link(Workspace(picker=own), Workspace("encode", picker=link)).picker

    mine, theirs = UploadedTokenizer("mine"), UploadedTokenizer("theirs")
    added = AddedSpecials("gpt2", "<a>"), AddedSpecials("upload:theirs", "<b>")
    own = Picker("gpt2", merges=3, uploads=(mine,), added=added)
    both = Picker(theirs.name, merges=3, uploads=(mine, theirs), added=added[:1])
    assert opened(Picker(theirs.name, uploads=(theirs,))) == both
    assert opened(Picker("trained")).merges == -1


def test_the_menu_has_every_family_and_suggests_open_models(visitor):
    menu = visitor.open("encode", picker={"name": "hub"}).app.selectbox(key="picker-name")
    assert {"BERT (bert-base-uncased)", "T5 (t5-small)"} < set(menu.options)
    assert "Qwen/Qwen2.5-0.5B-Instruct" in visitor.click("Qwen 2.5").text
    assert "Download" in [button.label for button in visitor.app.button]


def test_two_long_jobs_whose_calls_have_one_hash_are_told_apart(visitor, monkeypatch):
    monkeypatch.setattr(runner, "AT_ONCE", 1000)
    files, text = dict(exported("cdcd", "bpe-lab")), "ab ab cd " * 150
    assert hash(bpe.train("abab", 1).tokenizer()) == hash(registry.read_uploads(files))
    sections = {"training": {"text": "abab", "merges": 1}, "encoding": {"text": text}}
    visitor.open("encode", picker=holding(files), **sections)
    # 1,350 bytes, less one for each of the 150 cd or the 300 ab
    assert (len(ids(visitor)), len(ids(choose(visitor, "trained")))) == (1200, 1050)


def test_the_workspace_that_crashed_compare_opens(visitor, data):
    file = data / "faults" / "compare-crash.workspace.json"
    visitor.app.session_state["workspace"] = storage.from_file(file.read_bytes())
    assert len(visitor.open("compare").app.dataframe[0].value) == 2
