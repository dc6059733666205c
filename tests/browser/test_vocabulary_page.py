import csv
import io
import re

from playwright.sync_api import expect

import bpe
from bpe.formats import registry
from bpe.teaching.texts.examples import OPENING_TEXT

HUGS = {"source": "counts", "counts": "hug 10\npug 5\npun 12\nbun 4\nhugs 5", "merges": 3}


def test_search_and_follow_a_token_to_its_children(app):
    app.open("vocabulary", training=HUGS)  # ug, un, hug
    app.page.get_by_label("Search").first.fill("ug")
    expect(app.page.get_by_text(re.compile(r"1.*u \+ g.*20"))).to_be_visible()
    app.page.locator(".selectable [data-token='258']").click()
    expect(app.page.get_by_text("Merge tree of token 258")).to_be_visible()


def test_a_click_in_the_table_of_o200k_opens_that_token(app, ranks):
    app.open("vocabulary", picker={"name": "o200k_base"}, vocabulary={"order": "id"})
    expect(app.page.get_by_text("200,000 tokens.")).to_be_visible()
    app.page.get_by_test_id("stDataFrame").click(position={"x": 120, "y": 100})
    expect(app.page.get_by_text("Merge tree of token 2", exact=True)).to_be_visible()


def test_a_download_of_two_files_opens_again_when_they_are_uploaded_in_turn(app):
    app.open("vocabulary", vocabulary={"tab": "files", "format": "gpt2"})
    files = {name: app.download(name) for name in ("merges.txt", "vocab.json")}
    trained = bpe.train(OPENING_TEXT, 500, min_count=2).tokenizer()
    assert registry.read_uploads(files).encode(OPENING_TEXT) == trained.encode(OPENING_TEXT)
    steps = list(csv.DictReader(io.StringIO(app.download("Training trace").decode("utf-8-sig"))))
    assert (steps[0]["token"], steps[0]["count"]) == ("he", str(OPENING_TEXT.count("he")))

    app.upload("vocab.json", files["vocab.json"])
    expect(app.error).to_contain_text("merges.txt")
    app.upload("merges.txt", files["merges.txt"])
    assert app.download("Table of tokens").count(b"\r\n") == 1 + len(trained)


def test_the_menu_names_the_tokenizer_on_screen_after_a_change_of_page(app):
    app.open("encode", picker={"name": "words"})
    menu = app.page.get_by_role("combobox", name="Tokenizer")
    chosen = menu.input_value()
    assert "Word-level" in chosen
    for page in ("Vocabulary", "Encode"):
        app.go(page)
        expect(menu).to_have_value(chosen, timeout=3000)
