"""Whatever replaces work leaves a way back. Reloads and tabs are in the browser tests."""

import msgspec
from streamlit.testing.v1 import AppTest

from bpe.teaching.training_setup import HandPick
from bpe.ui.workspace import storage
from bpe.ui.workspace.schema import Workspace

OWN = "my own text, which took a while to type"
DIARY = ("diary.txt", b"dear diary, dear diary")
PICKS = (HandPick(0, ("a", "b")),)
PICKED = {"text": "abab cdcd cdcd", "picks": PICKS, "step": 2}
UNDO = "Back to what you had before"


def example(visitor, title):
    visitor.menu("examples").app.session_state["examples"] = True
    return visitor.click(title)


def shared(visitor):
    return storage.unpack(visitor.menu("share").mounted["link"]["url"].partition("?w=")[2])


def in_history(visitor, label, place=0):
    """Press one of the History menu's buttons with this label."""
    buttons = [one for one in visitor.menu("history-menu").app.button if one.label == label]
    buttons[place].click()
    return visitor.menu("history-menu")


def test_a_removed_file_leaves_the_workspace_and_can_be_brought_back(visitor):
    visitor.open(training={"source": "file"}).upload(DIARY)
    assert shared(visitor).training.file.data == DIARY[1]
    assert "'diary.txt'" in visitor.text
    visitor.click("Remove")
    assert b"diary" not in storage.to_file(visitor.workspace)
    assert visitor.click(UNDO).workspace.training.file.name == "diary.txt"


def test_an_encoding_belongs_to_one_upload(visitor):
    visitor.open(training={"source": "file"}).upload(("old.txt", "café".encode("cp1252")))
    assert "player" not in visitor.mounted
    visitor.app.selectbox(key="training-file-encoding").set_value("windows-1252")
    assert visitor.run().workspace.training.given()[0] == "café"
    assert visitor.upload(("new.txt", "thé".encode())).workspace.training.given()[0] == "thé"
    assert visitor.click(UNDO).app.selectbox(key="training-file-encoding").value == "windows-1252"


def test_a_link_leaves_out_a_file_that_is_not_in_use(visitor):
    visitor.open(training={"source": "file"}).upload(("big.txt", b"some words " * 1500))
    link = shared(example(visitor, "Wikipedia"))
    assert (link.training.text, link.training.file.data) == ("aaabdaaabac", b"")
    assert link.encoding == Workspace().encoding


def test_history_holds_ones_own_text_and_an_edited_example_though_nothing_is_stored(visitor):
    example(visitor.open().type(OWN), "Wikipedia").type("aaabdaaabacx")
    assert "'aaabdaaabacx'" in example(visitor, "Prose").menu("history-menu").text
    assert in_history(visitor, "Go back", -1).workspace.training.text == OWN


def test_a_link_replaces_only_what_its_page_needs_and_leaves_a_way_back(visitor):
    visitor.open(training={"text": OWN}, compare={"text": "mine"})
    visitor.app.query_params["w"] = storage.pack(Workspace().changed("training", text="theirs"))
    opened = visitor.run().workspace
    assert (opened.training.text, opened.compare.text) == ("theirs", "mine")
    assert visitor.click(UNDO).workspace.training.text == OWN


def test_picks_and_step_outlast_a_look_at_another_source(visitor):
    visitor.open(training=PICKED)
    for source in ("file", "counts", "text"):
        visitor.app.button_group(key="training-source").set_value(source)
        assert UNDO not in [button.label for button in visitor.run().app.button]
    assert (visitor.workspace.training.picks, visitor.workspace.training.step) == (PICKS, 2)


def test_picks_that_an_edit_drops_can_be_brought_back(visitor):
    visitor.open(training=PICKED).type("abab cdcd cdcd!")
    assert visitor.click(UNDO).workspace.training.picks == PICKS


def test_starting_afresh_can_be_undone(visitor):
    visitor.open(training={"text": OWN})
    assert in_history(visitor, "Start afresh").workspace == Workspace()
    assert visitor.click(UNDO).workspace.training.text == OWN


def test_the_browsers_answer_is_taken_though_streamlit_stopped_its_callback(visitor):
    asked = visitor.open().mounted["autosave"]
    row = storage.to_row(storage.Content(Workspace().changed("training", text=OWN)), {}, "tab")
    listed = [msgspec.to_builtins(row) | {"tab": "tab"}]
    reply = {"id": asked["request"]["id"], "tab": "tab", "origin": "tab", "rows": listed}
    message = {"session": asked["session"], "reconnected": True, "reply": reply, "nonce": 1}
    visitor.app.session_state["autosave"] = {"event": message}  # which calls no callback
    assert visitor.run().workspace.training.text == OWN
    assert visitor.type("typed since").run().workspace.training.text == "typed since"


def test_an_old_address_still_says_which_exercises_are_solved(visitor):
    visitor.app.switch_page("pages/practice.py").query_params["solved"] = "1-easy-13"
    attempts = visitor.run().app.session_state["answers"].attempts
    assert [attempt.kind for attempt in attempts if attempt.solved] == ["count", "encode"]


def test_a_widget_cannot_put_in_a_value_that_a_stored_workspace_may_not_hold():
    def page():
        import streamlit as st

        from bpe.ui.workspace import state

        options = ["text", "file", "an old label"]
        st.selectbox("Source", options, **state.bound("training", "source", among=options))

    app = AppTest.from_function(page, default_timeout=90).run()
    for chosen in ("file", "an old label"):
        app.selectbox[0].set_value(chosen).run()
        assert app.session_state["workspace"].training.source == "file"
