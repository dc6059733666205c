import json
import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bpe import BPEError
from bpe.display.run import make_run
from bpe.formats.typed_lists import read_specials
from bpe.formats.word_counts import read_word_table
from bpe.teaching.texts.examples import TEXTBOOK
from bpe.teaching.training_setup import HandPick
from bpe.ui.workspace import contents, migrations, storage
from bpe.ui.workspace.fields import Upload
from bpe.ui.workspace.schema import Workspace
from bpe.ui.workspace.sections import AddedSpecials

SAMPLES = Path(__file__).parents[1] / "samples"


def run_of(space):
    text, has_counts = space.training.given()
    source = tuple(read_word_table(text).counts.items()) if has_counts else text
    return make_run(source, space.training.chosen_settings())


def merges_of(space):
    return [(step.left, step.right) for step in run_of(space).trace.steps]


def test_the_examples_menu_reproduces_the_textbooks(data):
    for key, case in zip(TEXTBOOK, json.loads((data / "textbook.json").read_text()), strict=True):
        steps = run_of(Workspace().with_example(key)).trace.steps
        assert [[step.left.decode(), step.right.decode()] for step in steps] == case["merges"]
        assert [step.count for step in steps] == case["counts"]


def test_another_tie_rule_is_no_longer_the_books_example():
    book = Workspace().with_example("wikipedia")
    assert book.changed("training", ties="first-seen").training.example == ""
    assert book.changed("training", source="file").changed("training", source="text") == book


@given(st.text(), st.binary(), st.integers(0, 60_000))
def test_links_and_files_give_back_the_workspace(text, data, merges):
    space = Workspace(page="encode").changed("training", text=text, merges=merges)
    assert storage.unpack(storage.link(space, "http://host").partition("/encode?w=")[2]) == space
    for file in (Upload("a", data, "big5"), Upload.of("b", text)):
        space = space.changed("training", file=file)
        assert storage.from_file(storage.to_file(space)) == space


def test_a_link_stops_at_eight_kilobytes():
    space = Workspace().changed("training", text=random.Random(0).randbytes(6500).hex())
    assert storage.link(space, "http://host") is None


def test_the_frozen_version_1_file_and_link_still_open():
    data = (SAMPLES / "workspace-v1.json").read_bytes()
    opened = storage.from_file(b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"))
    assert opened == storage.unpack((SAMPLES / "link-v1.txt").read_text().strip())
    assert (opened.page, opened.training.text, opened.training.picks) == (
        "encode",
        "né\r\nné",
        (HandPick(0, ("id:110", "id:195")),),
    )
    assert opened.picker.upload(opened.picker.name).files[0].data == b"<unk>\nword\n"


def test_the_frozen_version_2_file_and_link_still_open():
    opened = storage.from_file((SAMPLES / "workspace-v2.json").read_bytes())
    assert opened == storage.unpack((SAMPLES / "link-v2.txt").read_text().strip())
    assert (opened.training.algorithm, opened.training.bookmarks[0].step) == ("wordpiece", 2)
    assert opened.picker.added == (AddedSpecials("trained", "<pad>"),)
    assert [message.content for message in opened.encoding.messages] == ["word </script>", "ok"]
    assert (opened.encoding.dropout, opened.learn.letters_text) == (10, "banana")


def test_the_frozen_version_3_file_and_link_still_open():
    opened = storage.from_file((SAMPLES / "workspace-v3.json").read_bytes())
    assert opened == storage.unpack((SAMPLES / "link-v3.txt").read_text().strip())
    assert opened.training.given() == ("né né\r\nné", False)
    assert merges_of(opened)[:2] == [(b"n", b"\xc3"), (b" ", b"n\xc3")]
    assert opened.picker.upload(opened.picker.name).split == "whitespace"
    assert opened.picker.added_to("trained").names() == ("<pad>", "<mask>")
    assert (opened.encoding.thinking, opened.compare.files[0].text) == (False, "thé")
    assert (opened.practice.exam_set, opened.practice.submissions[0].name) == (70707, "ada.txt")


def from_version_2(**sections):
    return storage.from_document({"format": storage.FORMAT, "version": 2, **sections})


def test_a_file_of_version_2_keeps_a_first_character_that_looks_like_a_bom():
    opened = from_version_2(training={"file_name": "a.txt", "file_text": "\ufeffab"})
    assert opened.training.file.text == "\ufeffab"


@pytest.mark.parametrize(
    "typed", ["<a> <b>", "<pad>, <mask>", '\'s "x" a;b', "[CLS] [SEP]", "[<a>]", r"\n,"]
)
def test_version_2_parted_special_tokens_only_at_spaces(typed):
    opened = from_version_2(
        training={"specials": typed},
        picker={"specials": typed},
        practice={"specials": typed.split()},
    )
    assert read_specials(opened.practice.specials) == tuple(typed.split())
    assert opened.training.chosen_settings().specials == tuple(typed.split())
    assert opened.picker.added_to("trained").names() == tuple(typed.split())


def test_version_2_picked_pairs_by_their_ids():
    opened = from_version_2(training={"text": "abab cd cd cd", "picks": [97, 98, 256, 256]})
    assert merges_of(opened)[:3] == [(b"a", b"b"), (b"ab", b"ab"), (b" ", b"c")]


def test_version_2_kept_an_exams_set_where_links_now_hold_it():
    opened = from_version_2(
        page="practice", practice={"tab": "worksheet", "exam": True, "seed": 70707}
    )
    assert opened.practice.exam_set == 70707
    assert b"70707" not in storage.to_file(contents.for_link(opened))


def test_a_view_that_version_2_had_opens_the_nearest_one():
    opened = from_version_2(
        page="compression", compression={"tab": "domains"}, vocabulary={"tab": "stones"}
    )
    assert (opened.page, opened.compare.tab, opened.vocabulary.tab) == ("compare", "files", "shape")


def test_version_2_had_one_upload_and_two_escapes():
    files = {"upload_names": ["tokenizer_config.json", "merges.txt"], "upload_data": ["e30=", ""]}
    picker = files | {"name": "uploaded", "upload_split": "cl100k", "delimiter": r"\t\x41"}
    opened = from_version_2(picker=picker, compare={"tokenizers": ["gpt2", "uploaded"]})
    upload = opened.picker.upload(opened.picker.name)
    assert opened.compare.tokenizers == ("gpt2", upload.name)
    assert upload.files == (Upload("tokenizer_config.json", b"{}"), Upload("merges.txt"))
    assert (upload.title, upload.split) == ("merges.txt", "cl100k")
    assert opened.picker.word_settings().delimiter == "\t\\x41"


@pytest.mark.parametrize("version", range(1, migrations.VERSION + 1))
def test_the_defaults_that_a_version_leaves_out_are_unchanged(version):
    spelled_out = storage.from_file((SAMPLES / f"workspace-v{version}-defaults.json").read_bytes())
    assert storage.from_document({"format": "bpe-lab-workspace", "version": version}) == spelled_out


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 99}, "99"),
        ({"version": "1"}, "version"),
        ({"format": "bpe-lab"}, "workspace"),
        ({"page": "../app"}, "page"),
        ({"training": {"merges": 10**9}}, "training.merges"),
        ({"training": {"picks": [True]}}, "training.picks"),
        ({"training": {"colour": 1}}, "'colour'"),
        ({"training": {"file": {"data": "*"}}}, "training.file.data"),
        ({"version": 2, "training": []}, None),
        ({"training": {"text": "\ud800"}}, "surrogate"),
    ],
)
def test_a_damaged_workspace_is_refused_with_its_cause(change, cause):
    with pytest.raises(BPEError, match=cause):
        storage.from_file(json.dumps(json.loads(storage.to_file(Workspace())) | change).encode())


@given(st.text() | st.integers(0, 60).map(lambda n: storage.pack(Workspace())[:n]))
def test_any_other_link_is_refused(packed):
    with pytest.raises(BPEError):
        storage.unpack(packed)


def test_a_numbered_run_is_checked_before_it_is_made():
    assert AddedSpecials(run_length=2).names() == ("<|dn_0|>", "<|dn_1|>")
    with pytest.raises(BPEError, match="1,000,002"):
        AddedSpecials(run_name="x" * 10**6 + "{}", run_length=10_000).names()
