"""Whatever replaces a visitor's work leaves a way back, and a link holds only what it must."""

import json

import pytest

from bpe.teaching.lesson import course
from bpe.ui.workspace import storage
from bpe.ui.workspace.schema import Workspace
from tests.pages.conftest import Visitor

OWN = "my own text, which took a while to type"
DIARY = ("diary.txt", b"dear diary, dear diary")
PICKED = {"text": "abab cdcd cdcd", "picks": (97, 98), "step": 2}


def example(visitor, title):
    visitor.menu("examples").app.session_state["examples"] = True
    return visitor.click(title)


def shared(visitor):
    return storage.unpack(visitor.menu("share").mounted["link"]["url"].partition("?w=")[2])


def reloaded(visitor, page="train", link=None, arrived=False):
    """A new session, to which the browser offers the record that the old one gave it."""
    stored = visitor.run().mounted["keeper"]
    new = Visitor(visitor.mounted)
    if link:
        new.app.query_params["w"] = storage.pack(link)
    session = new.open(page).mounted["keeper"]["session"]
    offer = {"records": [stored["record"]], "digests": stored["digests"], "arrived": arrived}
    new.send("keeper", session=session, **offer)
    while wanted := new.mounted["keeper"]["wanted"]:
        new.send("keeper", session=session, parts={one: new.mounted.parts[one] for one in wanted})
    return new


def test_a_removed_file_leaves_the_workspace_and_can_be_brought_back(visitor):
    visitor.open(training={"source": "file"}).upload(DIARY)
    assert shared(visitor).training.file_text == "dear diary, dear diary"
    assert "This link holds this page's settings and your file 'diary.txt'." in visitor.text
    visitor.click("Remove")
    assert b"diary" not in storage.to_file(visitor.workspace)
    visitor.click("Back to what you had before")
    assert "Learning from diary.txt (22 bytes)." in visitor.text


def test_a_link_leaves_out_a_file_that_is_not_in_use(visitor):
    visitor.open(training={"source": "file"}).upload(("big.txt", b"some words " * 1500))
    link = shared(example(visitor, "Wikipedia"))
    assert (link.training.text, link.training.file_text) == ("aaabdaaabac", "")
    assert link.encoding == Workspace().encoding


def test_the_history_holds_both_ones_own_text_and_an_edited_example_after_a_reload(visitor):
    example(visitor.open().type(OWN), "Wikipedia").type("aaabdaaabacx")
    visitor = reloaded(example(visitor, "Prose")).menu("history-menu")
    assert "Before the example “Prose”: your training text 'aaabdaaabacx'" in visitor.text
    visitor.app.button(key="go-back-1").click()
    assert visitor.run().workspace.training.text == OWN


def test_a_link_replaces_only_what_its_page_needs_and_leaves_a_way_back(visitor):
    visitor.open(training={"text": OWN}, compare={"text": "mine"})
    visitor = reloaded(visitor, link=Workspace().changed("training", text="the teacher's"))
    assert (visitor.workspace.training.text, visitor.workspace.compare.text) == (
        "the teacher's",
        "mine",
    )
    assert visitor.click("Back to what you had before").workspace.training.text == OWN


def test_your_text_on_compression_is_still_the_upload_after_a_reload(visitor):
    visitor.open(training={"source": "file", "merges": 5}).upload(DIARY).open("compression")
    for name in ("English prose", "Python code"):
        visitor.app.button_group(key="corpus").set_value(name)
        assert visitor.run().workspace.training.file_name == name
    visitor = reloaded(visitor, "compression")
    visitor.app.button_group(key="corpus").set_value("Your text")
    assert visitor.run().workspace.training.given() == ("dear diary, dear diary", False)


def test_picks_and_step_outlast_a_look_at_another_source(visitor):
    visitor.open(training=PICKED)
    for source in ("file", "counts", "text"):
        visitor.app.button_group(key="training-source").set_value(source)
        visitor.run()
    assert (visitor.workspace.training.picks, visitor.workspace.training.step) == ((97, 98), 2)
    assert "That set aside" not in visitor.text


def test_picks_that_an_edit_drops_are_announced_and_can_be_brought_back(visitor):
    visitor.open(training=PICKED).type("cdcd")
    assert "That set aside your hand-picked merges." in visitor.text
    assert visitor.click("Back to what you had before").workspace.training.picks == (97, 98)


def test_an_examples_limit_is_shown_and_goes_with_its_text(visitor):
    assert "Up to 3 merges, from bytes, not split." in example(visitor.open(), "Wikipedia").text
    assert "Up to 500 merges" in visitor.type(OWN).text


def test_starting_afresh_can_be_undone_and_erasing_cannot(visitor):
    def press(label):
        visitor.app.session_state["history-menu"] = True
        return visitor.click(label)

    visitor.open(training={"text": OWN}).menu("history-menu")
    assert press("Start afresh").workspace == Workspace()
    assert visitor.click("Back to what you had before").workspace.training.text == OWN
    visitor.menu("history-menu")
    press("Erase everything…")
    stored = press("Erase for good").mounted["keeper"]
    assert stored["erased"]
    assert "own text" not in stored["record"]


def test_answers_at_two_levels_and_half_done_outlast_a_reload_but_are_in_no_link(visitor):
    """Set 1, easy: the pair to count occurs 15 times, and p + o is the first merge."""
    visitor.open("practice").app.text_input[0].set_value("15")
    visitor.click("Check").click("Next exercise").click(r"p \+ o")
    visitor.open("practice", practice={"level": "hard"})
    assert "0 of 5 solved" in visitor.text
    right = next(option for option in course.prose("words").options if option.right)
    visitor.open("learn").app.radio[0].set_value(course.prose("words").options.index(right))
    visitor = reloaded(visitor, "learn")
    assert f"Right. {right.reason}" in visitor.text
    visitor.open("practice", practice={"level": "easy"})
    assert "1 of 5 solved" in visitor.text
    assert "Your merges: p + o" in visitor.text
    assert shared(visitor) == Workspace(page="practice").changed("practice", exercise="merge")


def test_a_bookmarked_address_still_says_which_exercises_are_solved(visitor):
    visitor.app.query_params["solved"] = "1-easy-13"
    visitor.app.switch_page("pages/practice.py").query_params["solved"] = "1-easy-13"
    assert "2 of 5 solved" in visitor.run().text


@pytest.mark.parametrize(("arrived", "chapter"), [(True, "words"), (False, "ties")])
def test_the_lessons_bare_address_opens_its_start_but_a_reload_does_not(visitor, arrived, chapter):
    visitor.open("learn", learn={"chapter": "ties"})
    assert reloaded(visitor, "learn", arrived=arrived).workspace.learn.chapter == chapter


def test_a_record_that_cannot_be_read_gets_a_message_and_is_not_deleted(visitor):
    session = visitor.open().mounted["keeper"]["session"]
    record = json.dumps({"workspace": {"format": storage.FORMAT, "version": 99}})
    visitor.send("keeper", session=session, records=[record], digests=[], arrived=False)
    assert "could not be read" in visitor.run().text
    assert visitor.mounted["keeper"]["stage"] == "refused"


def test_a_browser_that_cannot_store_the_work_is_reported(visitor):
    session = visitor.open().mounted["keeper"]["session"]
    assert "a reload will lose" in visitor.send("keeper", session=session, failed=True).text
