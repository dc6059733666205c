from dataclasses import replace

import pytest

from bpe import BPEError
from bpe.teaching.exercises.attempts import Attempt
from bpe.ui.workspace import contents, history, records, storage
from bpe.ui.workspace.answers import Answers
from bpe.ui.workspace.records import Kept
from bpe.ui.workspace.schema import Workspace
from bpe.ui.workspace.train_actions import with_example

TEXT = "a text of my own, long enough to miss"
OWN = Workspace().changed("training", text=TEXT)


@pytest.mark.parametrize(
    ("typed", "is_kept"),
    [(TEXT + "!", False), (TEXT[1:], False), ("", True), ("pasted over the whole of it", True)],
)
def test_typing_over_a_text_is_kept_but_editing_it_is_not(typed, is_kept):
    entry = history.entry_for(OWN, OWN.changed("training", text=typed), typed=True)
    assert (entry is not None) == is_kept


@pytest.mark.parametrize("work", contents.WORK, ids=lambda work: f"{work.section}.{work.field}")
def test_every_kind_of_work_comes_back_whatever_replaced_it(work):
    value = (b"mine",) if work.field == "upload_data" else "mine"
    own = Workspace().changed(work.section, **{work.field: value})
    assert history.entry_for(own, Workspace()).restored(Workspace()) == own


def test_looking_through_many_examples_does_not_push_out_ones_own_text():
    entries = (history.entry_for(OWN, Workspace()),)
    for step in range(30):
        looked_at = with_example(Workspace(), "wikipedia").changed("training", step=step)
        entries = history.added(entries, history.entry_for(looked_at, Workspace(), "an example"))
    assert len(entries) == history.MOST_ENTRIES
    assert entries[-1].workspace == OWN


def test_a_full_history_drops_its_largest_entry_but_never_the_newest(monkeypatch):
    monkeypatch.setattr(history, "MOST_BULK", 15_000)
    entries = ()
    for text in ("a" * 10, "b" * 10_000, "c" * 11_000):
        own = Workspace().changed("training", text=text)
        entries = history.added(entries, history.entry_for(own, Workspace()))
    assert [entry.workspace.training.text[0] for entry in entries] == ["c", "a"]


def test_a_record_stays_small_and_gives_back_long_texts_and_files(monkeypatch):
    monkeypatch.setattr(records, "PART", 900)
    large = OWN.changed("training", file_text="né 🍵\r\n" * 400)
    large = large.changed("picker", upload_data=(bytes(range(256)) * 9,))
    answers = Answers().with_attempt(Attempt(7, "hard", "merge", chosen=(1, 2)))
    kept, writer = Kept(large, (history.entry_for(large, OWN),), answers), records.Writer()
    record = writer.write(kept)
    parts = {digest: writer.part(digest) for digest in writer.digests}
    assert len(record) < 1500
    assert records.read(record, parts) == kept
    parts.popitem()
    with pytest.raises(BPEError, match="could not be read"):
        records.read(record, parts)


def test_a_new_tab_has_the_answers_of_all_others_and_their_texts_in_its_history():
    count, merge = Attempt(1, "easy", "count", "15", solved=True), Attempt(1, "easy", "merge")
    newest = Kept(answers=Answers((replace(count, typed="3", solved=False), merge)))
    both = newest.with_other_tab(Kept(OWN, answers=Answers((count,))))
    assert set(both.answers.attempts) == {count, merge}
    assert both.history[0].restored(both.workspace) == OWN


EVERYTHING = (
    Workspace()
    .changed("training", text="TEXT", counts="COUNTS 1", file_text="FILE")
    .changed("picker", upload_data=(b"UPLOAD",))
    .changed("encoding", text="ENCODE", ids="IDS")
    .changed("compression", second_text="SECOND")
    .changed("compare", tokenizers=("gpt2",), probe="own", text="COMPARE", parallel_text="TABLE")
    .changed("practice", corpus="CORPUS", merges="MERGES")
    .changed("learn", words_text="WORDS", bytes_text="BYTES")
)


@pytest.mark.parametrize(
    ("page", "section", "fields", "held"),
    [
        ("train", "training", {}, ["TEXT"]),
        ("train", "training", {"source": "file"}, ["FILE"]),
        ("encode", "picker", {}, ["TEXT", "ENCODE"]),
        ("encode", "picker", {"name": "gpt2"}, ["ENCODE"]),
        ("encode", "picker", {"name": "uploaded"}, [(b"UPLOAD",), "ENCODE"]),
        ("encode", "encoding", {"tab": "decode"}, ["TEXT", "ENCODE", "IDS"]),
        ("vocabulary", "picker", {"name": "gpt2"}, []),
        ("compression", "compression", {"held_out": "text"}, ["TEXT", "SECOND"]),
        ("compare", "compare", {}, ["COMPARE"]),
        ("compare", "compare", {"tab": "runs"}, ["TEXT"]),
        ("compare", "compare", {"tab": "languages"}, ["TABLE"]),
        ("practice", "practice", {}, []),
        ("practice", "practice", {"tab": "check"}, ["CORPUS", "MERGES"]),
        ("learn", "learn", {}, ["WORDS"]),
    ],
)
def test_a_link_holds_only_the_work_that_its_page_shows(page, section, fields, held):
    link = contents.for_link(replace(EVERYTHING, page=page).changed(section, **fields))
    assert [work.value(link) for work in contents.WORK if work.is_own(link)] == held


def test_a_link_puts_back_the_defaults_that_it_leaves_out():
    mine = OWN.changed("training", merges=3).changed("learn", chapter="ties")
    opened = contents.with_link(mine, Workspace())
    assert (opened.training, opened.learn.chapter) == (Workspace().training, "ties")


def test_a_version_1_link_to_one_page_leaves_work_on_the_others():
    link = storage.from_document({"format": storage.FORMAT, "version": 1, "page": "learn"})
    assert contents.with_link(EVERYTHING, link).compare == EVERYTHING.compare
    assert contents.with_link(Workspace(), link) == link
