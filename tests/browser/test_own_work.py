"""Practice: checking an encoder's ids, and setting an exam."""

import pickle

from playwright.sync_api import expect

from bpe.ui.workspace import storage

SECRET = "zebra zeal maze haze zebra amaze"


def test_a_students_ids_open_the_replay_at_the_merge_that_they_missed(app):
    """The merges make ␣a (256), bc (257) and ab (258), so "abc abc" is 97 257 256 257."""
    merges = [(b" ", b"a"), (b"b", b"c"), (b"a", b"b")]
    vocabulary = {id: bytes([id]) for id in range(256)} | {256: b" a", 257: b"bc", 258: b"ab"}
    page = app.open("practice", practice={"tab": "ids"}).page
    app.click("Try a faulty encoder's ids")
    expect(page.locator(".message.warning")).to_be_visible()

    app.choose("Tokenizer", "A file of yours").upload(
        "mine.pkl", pickle.dumps((vocabulary, merges))
    )
    app.click("GPT-2", "radio")
    app.paste("abc abc", "Your text").paste("[258, 99, 256, 257]", "Your encoder's ids")
    expect(page.locator(".message.warning")).to_contain_text("merge 2, b + c")
    assert app.ids() == [97, 98, 99, 256, 98, 99]

    page.reload()
    expect(page.locator(".message.warning")).to_contain_text("merge 2, b + c")
    app.paste("258, ninety", "Your encoder's ids")
    expect(app.error).to_contain_text("ninety")
    app.paste("tensor([97, 257, 256, 257])", "Your encoder's ids")
    expect(page.locator(".message.success")).to_be_visible()


def test_an_exam_is_in_no_link_and_a_corpus_that_is_pasted_over_is_in_history(app):
    page = app.open("practice", practice={"tab": "worksheet", "seed": 7}).page
    page.get_by_text("Exam: do not print").click()
    number = int(app.settle().page.get_by_role("spinbutton", name="Set").input_value())
    assert number >= 100_000
    app.click("My own text", "radio").paste(SECRET, "Your corpus")
    assert str(number).encode() not in app.download("Exam sheet")
    key = app.download("Answer key")
    assert str(number).encode() in key

    page.reload()
    assert app.settle().download("Answer key") == key
    app.click("Share").click("Copy link")
    link = page.evaluate("navigator.clipboard.readText()")
    shared = storage.unpack(link.partition("w=")[2]).practice
    assert (shared.exam, shared.exam_set, shared.sheet_corpus) == (True, 0, "")

    app.press("Escape").paste("low lower lowest slow slower", "Your corpus")
    app.click("History").click("Go back")
    expect(app.box("Your corpus")).to_have_value(SECRET)
