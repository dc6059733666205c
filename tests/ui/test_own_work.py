"""Which fields are the visitor's own work, when a change loses some, and what a link holds."""

import json
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Annotated, get_args, get_origin, get_type_hints

import msgspec
import pytest

from bpe import BPEError, limits
from bpe.teaching.exercises.attempts import Attempt
from bpe.teaching.texts.examples import PRESETS
from bpe.ui.workspace import autosave, contents, migrations, storage
from bpe.ui.workspace.fields import Choice, Upload
from bpe.ui.workspace.schema import SECTIONS, Answers, Page, Workspace

SAMPLES = Path(__file__).parents[1] / "samples"
TEXT = "a text of my own, long enough to miss"
OWN = Workspace().changed("training", text=TEXT)


def filled(hint, word):
    """A value of this type with the word wherever a text can be typed, or None if it has none."""
    if get_origin(hint) is Annotated:
        return None if hint == Choice else filled(get_args(hint)[0], word)
    if get_origin(hint) is tuple:
        return (entry,) if (entry := filled(get_args(hint)[0], word)) else None
    if is_dataclass(hint):
        hints = get_type_hints(hint, include_extras=True)
        values = {name: value for name, own in hints.items() if (value := filled(own, word))}
        return hint(**values) if values else None
    return {str: word, bytes: word.encode()}.get(hint)


def secret(section, name):
    return f"<{section}.{name}>"


def with_every_text(workspace):
    for section in SECTIONS:
        held = getattr(workspace, section)
        hints = get_type_hints(type(held), include_extras=True)
        texts = {name: filled(hint, secret(section, name)) for name, hint in hints.items()}
        held = replace(held, **{name: value for name, value in texts.items() if value})
        workspace = replace(workspace, **{section: held})
    return workspace


EVERYTHING = with_every_text(Workspace())


def fields_in(workspace):
    """The fields whose secret is in the bytes of a workspace."""
    written = storage.to_file(workspace).decode()
    every = ((one, field.name) for one in SECTIONS for field in fields(getattr(workspace, one)))
    return {field for field in every if secret(*field) in written}


def every_view():
    """Every page, with every value of each of its menus and tabs in turn."""
    for page in get_args(Page):
        section = {"train": "training", "encode": "encoding"}.get(page, page)
        held = getattr(EVERYTHING, section)
        held = replace(held, probe="own") if page == "compare" else held
        for name, hint in get_type_hints(type(held)).items():
            for value in filter(lambda value: isinstance(value, str), get_args(hint)):
                yield replace(EVERYTHING, page=page, **{section: replace(held, **{name: value})})


def test_share_names_exactly_the_texts_that_a_link_holds_and_none_is_private():
    held_by_some = set()
    for workspace in every_view():
        link = contents.for_link(workspace)
        named = {item.field for item in contents.own_work(link)}
        assert named == fields_in(link)
        held_by_some |= named
    assert {("training", "file"), ("encoding", "messages"), ("compare", "text")} <= held_by_some
    assert not held_by_some & contents.PRIVATE


def test_every_text_field_is_missed_when_it_is_cleared():
    missed = {item.field for item in contents.lost(EVERYTHING, Workspace())}
    assert missed == fields_in(EVERYTHING)


def test_what_comes_with_the_app_is_nobodys_work():
    assert not any(contents.own_work(Workspace().with_example(key)) for key in PRESETS)


@pytest.mark.parametrize(
    ("old", "typed", "is_lost"),
    [
        (TEXT, TEXT + "!", False),
        (TEXT, TEXT[1:], False),
        (TEXT, TEXT.replace("own", "very own making"), False),
        (TEXT, "", True),
        (TEXT, "pasted over the whole of it", True),
        (TEXT, "a text of another kind, easy to miss", True),
        ("hug 5, pug 2", "low 5", True),
        (TEXT * 9, TEXT * 6, True),
    ],
)
def test_typing_over_a_text_loses_it_but_editing_it_does_not(old, typed, is_lost):
    before, after = (Workspace().changed("training", text=text) for text in (old, typed))
    assert bool(contents.lost(before, after, typed=True)) == is_lost


def test_a_row_stays_small_and_gives_back_long_texts_and_files(monkeypatch):
    monkeypatch.setattr(storage, "PART", 900)
    file = Upload("a", bytes(range(256)) * 9, "koi8-r")
    large = OWN.changed("training", text='né 🍵\r\n{"parts": []}' * 400, file=file)
    answers = Answers().with_attempt(Attempt(7, "hard", "merge", chosen=(1, 2)))
    content, texts = storage.Content(large, answers), {}
    row = storage.to_row(content, texts)
    parts = storage.parts_of(texts, row.digests)
    assert len(row.written) < 1500
    assert row.read(parts) == content
    named = [list(map(str, contents.own_work(one))) for one in (large, row.outline.workspace)]
    assert named[0] == named[1]
    parts.popitem()
    with pytest.raises(BPEError):
        row.read(parts)


def test_a_browser_that_stores_nothing_cannot_fill_the_servers_memory(monkeypatch):
    monkeypatch.setattr(limits, "WORKSPACE", 5000)
    session = autosave.Session(is_shared=True)
    replaced = [("a change", OWN.changed("training", text=letter * 2000)) for letter in "abcdef"]
    session.save(storage.Content(OWN), replaced)
    assert sorted(text[0] for text in session.texts) == ["e", "f"]


@pytest.mark.parametrize(
    ("version", "text"), [(2, b"w228\\nw229"), (3, b"a long text " * 90)], ids=["2", "3"]
)
def test_what_each_version_stored_in_the_browser_opens_whole(version, text):
    stored = json.loads((SAMPLES / f"workspace-v{version}-in-browser.json").read_bytes())
    listed, old = migrations.upgrade_rows({"rows": stored["records"]})
    earlier, present = msgspec.convert(listed + old, list[storage.Row])
    assert present.outline.workspace.training.file.name == "diary.txt"
    record = present.read({digest: stored["parts"][digest] for digest in present.digests})
    assert record.workspace.training.file.text == "né né\r\n" * 150
    assert text in storage.to_file(record.workspace)
    assert record.workspace.practice.sheet_corpus == "the exam's corpus"
    assert record.answers.attempt(1, "easy", "count").solved
    assert "an example replaced" in earlier.read({}).workspace.training.text


def test_replies_that_version_2_stored_are_kept():
    answers = {"replies": [{"chapter": "words", "option": "a reply"}]}
    record = json.dumps({"workspace": {"format": storage.FORMAT, "version": 2}, "answers": answers})
    _, [row] = migrations.upgrade_rows({"rows": [{"session": "s", "savedAt": 1, "record": record}]})
    assert msgspec.convert(row, storage.Row).read({}).answers.replies == {"words": "a reply"}


@pytest.mark.parametrize(
    ("page", "section", "settings", "held"),
    [
        ("train", "training", {}, {"training.text"}),
        ("train", "training", {"source": "file"}, {"training.file"}),
        ("encode", "picker", {"name": "trained"}, {"training.text", "encoding.text"}),
        ("encode", "picker", {"name": "gpt2"}, {"encoding.text"}),
        ("vocabulary", "picker", {"name": "gpt2"}, set()),
        ("compare", "compare", {"tokenizers": ("gpt2",), "probe": "own"}, {"compare.text"}),
        ("compare", "compare", {"tab": "runs"}, {"training.text"}),
        ("practice", "practice", {}, set()),
        ("practice", "practice", {"tab": "check"}, set()),  # files stand in for what was typed
        ("practice", "practice", {"tab": "check", "submissions": ()}, {"practice.merges"}),
    ],
)
def test_a_link_holds_only_the_texts_that_its_page_shows(page, section, settings, held):
    texts = {"training.text", "training.counts", "training.file", "encoding.text", "encoding.ids"}
    texts |= {"compare.text", "compression.second_text", "practice.corpus", "practice.merges"}
    link = contents.for_link(replace(EVERYTHING, page=page).changed(section, **settings))
    assert set(map(".".join, fields_in(link))) & texts == held


def test_a_link_puts_back_the_defaults_that_it_leaves_out():
    mine = OWN.changed("training", merges=3).changed("learn", chapter="ties")
    opened = contents.with_link(mine, Workspace())
    assert (opened.training, opened.learn.chapter) == (Workspace().training, "ties")


@pytest.mark.parametrize("version", [1, 2])
def test_an_old_link_has_the_old_defaults_on_its_own_page_only(version):
    def opened(page):
        link = storage.from_document({"format": storage.FORMAT, "version": version}, link_to=page)
        return contents.with_link(Workspace(), link)

    assert opened("train") == Workspace()
    assert opened("compare").compare.probe == "case"
    assert opened("compression").compression.corpus == "own"


@pytest.mark.parametrize(
    ("page", "section", "linked", "mine"),
    [
        ("practice", "practice", {"seed": 202}, {"corpus": TEXT, "encoded_ids": "[1, 2]"}),
        ("encode", "encoding", {"tab": "chat"}, {"text": TEXT, "ids": "[1, 2]"}),
        ("learn", "learn", {"chapter": "ties"}, {"words_text": TEXT}),
    ],
)
def test_a_link_leaves_the_work_on_its_pages_other_tabs(page, section, linked, mine):
    link = storage.unpack(storage.pack(Workspace(page).changed(section, **linked)), page)
    own = Workspace(page).changed(section, **mine)
    assert contents.with_link(own, link) == own.changed(section, **linked)


def test_only_the_file_that_was_removed_is_named_as_lost():
    first, second = Upload.of("first.txt", "a"), Upload.of("second.txt", "b")
    both, one = (Workspace().changed("compare", files=f) for f in ((first, second), (first,)))
    assert [item.pieces for item in contents.lost(both, one)] == [(second,)]
