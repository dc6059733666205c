"""The app when the Train page is set to WordPiece or Unigram."""

import json

import pytest

from bpe.teaching.training_setup import HandPick
from bpe.ui.workspace import contents, storage
from bpe.ui.workspace.schema import Workspace

HUGS = {"source": "counts", "counts": "hug 10, pug 5, pun 12, bun 4, hugs 5"}


def frames(visitor):
    return json.loads(visitor.mounted["player"]["picture"])["frames"]


def tell_player(visitor, **event):
    player = visitor.mounted["player"]
    known = {name: player[name] for name in ("seek", "mode", "predict", "beats")}
    known |= {"name": json.loads(player["picture"])["name"], "stepsDone": event["step"], "page": 0}
    return visitor.send("player", **known, **event)


def chosen(frame):
    return next(bar for bar in frame["candidates"] if bar.get("mark") == "next")


def test_the_wordpiece_preset_shows_the_courses_third_merge_and_the_rules(visitor):
    visitor.open().menu("examples").click("Hugging Face course: WordPiece")
    assert [chosen(frame)["figure"] for frame in frames(visitor)[:3]] == ["1/20", "1/36", "2/45"]
    assert visitor.mounted["player"]["undoLabel"] == "Undo the pick at merge 3"
    tell_player(visitor, step=3, undo=True)
    assert chosen(frames(visitor)[2])["figure"] == "1/15"
    assert visitor.app.dataframe[0].value["score"][0] == "1/15"


def test_the_unigram_preset_has_the_courses_loss_and_takes_a_pick(visitor):
    visitor.open().menu("examples").click("Hugging Face course: Unigram")
    first = frames(visitor)[0]
    assert first["figures"]["loss"] == "169.80"
    assert "the course's 15 pieces" in visitor.text
    tell_player(visitor, step=0, pick=first["candidates"][-1]["tokens"])
    assert chosen(frames(visitor)[0])["figure"] == "23.51"
    assert visitor.mounted["player"]["undoLabel"] == "Undo the pick at removal 1"
    visitor.menu("settings").app.button_group(key="training-algorithm").set_value("bpe")
    assert visitor.run().workspace.training.picks == ()
    assert len(visitor.click("Back to what you had before").workspace.training.picks) == 1


@pytest.mark.parametrize("algorithm", ["wordpiece", "unigram"])
def test_every_tab_and_page_works(visitor, algorithm):
    for tab in ("pairs", "words", "merges"):
        visitor.open(training={"algorithm": algorithm, "tab": tab, "step": 2})
        assert len(visitor.app.dataframe[0].value) >= 2
    assert "Hugging Face course" in visitor.open(training={"tab": "code"}).app.code[0].value
    assert visitor.open("encode", picker={"merges": 1}).mounted
    assert visitor.open("vocabulary", vocabulary={"tab": "files"}).app.download_button
    assert visitor.open("compression").app.get("plotly_chart")


def test_unigram_names_its_limit(visitor):
    text = " ".join(map(str, range(5000)))
    assert "limit is 10,000" in visitor.open(training={"algorithm": "unigram", "text": text}).text


def test_a_link_keeps_the_algorithm_its_settings_and_its_picks():
    picks = (HandPick(0, ("hex:7567",)),)
    fields = {"algorithm": "unigram", "vocab_size": 9, "pieces": "hu ug", "picks": picks, "step": 1}
    space = Workspace().changed("training", **HUGS, **fields)
    link = storage.from_file(storage.to_file(contents.for_link(space)))
    assert contents.with_link(Workspace(), link).training == space.training


def test_a_sample_text_keeps_the_algorithm_and_a_textbook_brings_its_own():
    space = Workspace().changed("training", algorithm="wordpiece")
    assert space.with_example("prose").training.algorithm == "wordpiece"
    assert space.with_example("sennrich").training.algorithm == "bpe"


def test_dropout_changes_the_ids_on_encode_and_marks_the_skips_in_replay(visitor):
    encoding = {"text": "the painter", "tab": "replay", "dropout": 100}
    visitor.open("encode", encoding=encoding)
    assert visitor.mounted["tokens"]["ids"] == str(list(b"the painter"))
    assert "samples" in visitor.mounted
    replay = json.loads(visitor.mounted["replay"]["picture"])
    assert replay["total"] == 2
    assert {bar["mark"] for bar in replay["frames"][0]["candidates"]} == {"skipped"}
    assert "up to 20,000 bytes" in visitor.open("encode", encoding={"text": "a" * 20_001}).text
    assert "samples" not in visitor.open("encode", training={"algorithm": "wordpiece"}).mounted
