import random
from typing import get_args

from playwright.sync_api import expect

import bpe
from bpe.ui.workspace import storage
from bpe.ui.workspace.schema import Page
from tests.browser.driving import App, Server

TIED = {"source": "counts", "counts": "ab 3\ncd 3\nef 1"}


def test_a_clicker_presents_each_merge_in_three_beats(app):
    app.open(training=TIED).press("c", "p")
    assert app.page.locator(".player").bounding_box() == {
        "x": 0,
        "y": 0,
        "width": 1366,
        "height": 768,
    }
    for said, line in (("Count", "count_pairs("), ("Next: a + b", "choose("), ("Merge:", "merge(")):
        expect(app.sentence).to_contain_text(said)
        expect(app.page.locator(".running").first).to_contain_text(line)
        app.press("PageDown")
    expect(app.slider).to_have_value("1")
    app.press("PageUp")
    expect(app.sentence).to_contain_text("Merge:")
    app.press("Escape")
    expect(app.page.locator(".presenting")).to_have_count(0)


def test_predict_hides_the_answer_and_accepts_any_tied_pair(app):
    app.open(training=TIED).press("V")
    expect(app.page.locator(".next-pair")).to_have_count(0)
    expect(app.page.locator(".figure")).to_have_text(["?"] * 3)
    app.page.locator(".bar", has_text="cd").click()
    expect(app.sentence).to_contain_text("Right: it ties.")
    app.press("ArrowRight").page.get_by_role("button", name="e + f").press("Enter")
    expect(app.page.get_by_role("button", name="e + f 1")).to_be_focused()
    expect(app.page.locator(".dimmed")).to_have_count(0)
    expect(app.sentence).to_contain_text("Not quite. e + f has 1.")


def test_a_tab_its_links_and_its_exported_player_outlast_the_server(browser, app, tmp_path):
    text, links = "</script><!--</script>\r\nso so no no<script>alert(1)</script>", {}
    with Server() as first:
        visitor = App(browser, first.url).open()
        file = visitor.paste(text).click("Share").download("Player as HTML")
        visitor.press("Escape").settle().page.locator(".bar", has_text="cr").first.click()
        drawn = visitor.settle().press("ArrowRight").settle().ids()
        expect(visitor.slider).to_have_value("2")
        for page in sorted(get_args(Page), key="train".__eq__):  # Train comes last
            visitor.go(page.capitalize()).click("Share")
            links[page] = visitor.page.get_by_role("textbox", name="Link").input_value()
            visitor.press("Escape").settle()
        visitor.box().press("ControlOrMeta+End")
    visitor.page.keyboard.type(" too")
    held = {page: storage.unpack(link.split("=")[1]).training.text for page, link in links.items()}
    assert {held[page] for page in ("train", "encode", "vocabulary", "compression")} == {text}
    assert text not in (held["practice"], held["learn"])

    trace, path = bpe.train(text, min_count=2), tmp_path / "player.html"
    path.write_bytes(file)
    with App(browser, first.url, offline=True) as exported:
        exported.page.goto(path.as_uri())
        for step in range(len(trace.steps) + 1):
            assert exported.ids() == trace.tokenizer(step).encode(text)
            exported.press("ArrowRight")
        assert exported.complaints == []

    for page, link in links.items():  # on a server that has never seen this visitor
        app.forget().page.goto(link.replace(first.url, app.url))
        expect(app.page).to_have_title(f"{page.capitalize()} · BPE Lab")
        expect(app.settle().error).to_have_count(0)
    assert app.ids() == drawn
    expect(app.page.get_by_role("button", name="Undo the pick at merge 1")).to_be_visible()

    with Server(port=first.port), visitor:
        expect(visitor.page.locator(".pane")).to_contain_text("</script>␣too", timeout=90_000)
        expect(visitor.slider).to_have_value("2")


def test_a_text_too_long_for_a_link_travels_in_a_workspace_file(app):
    text = random.Random(1).randbytes(7000).hex(" ")
    app.open(training={"merges": 9}).paste(text).press("End").settle().click("Share")
    expect(app.page.get_by_role("textbox", name="Link")).to_have_count(0)
    file = app.download("Workspace file")
    app.forget().open("encode").click("Share").upload("w.json", file)
    expect(app.slider).to_have_value("9")
    expect(app.box()).to_have_value(text)


def test_a_bad_link_gets_a_message_that_stays_over_the_tabs_own_work(app):
    app.open().paste("my own text")
    app.page.goto(f"{app.url}/?w=abc")
    expect(app.box()).to_have_value("my own text")
    expect(app.settle().error).to_contain_text("link")


def test_escape_in_a_menu_keeps_what_was_typed(app):
    app.open("encode").click("Options").box("Add special tokens").fill("<pad>")
    app.press("Escape")
    expect(app.page.get_by_role("button", name="<pad>")).to_be_visible()
    expect(app.box("Add special tokens")).to_have_count(0)
