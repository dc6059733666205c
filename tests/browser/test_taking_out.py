"""Notebook outputs and figures, in a real browser."""

import io
import re
import zipfile
from urllib.parse import parse_qs, urlsplit

import pytest
from PIL import Image
from playwright.sync_api import expect

import bpe
from bpe.teaching.texts.examples import HIDDEN, PROSE, SCRIPTS
from bpe.ui.workspace import storage
from tests.browser.driving import App

TRACE = bpe.examples["hugging-face"].trace()
SPILLS = """() => [...document.querySelectorAll("[data-token]")].flatMap((token) => {
  const box = token.querySelector("rect").getBoundingClientRect();
  return [...token.querySelectorAll("text")].filter((text) => {
    const { left, right } = text.getBoundingClientRect();
    return left < box.left || right > box.right;
  }).map((text) => text.textContent);
})"""


@pytest.fixture
def reader(browser):
    with App(browser, "file:") as opened:
        yield opened
        assert opened.complaints == []


def test_outputs_share_a_page_and_only_the_one_in_focus_gets_keys(reader):
    outputs = [TRACE, TRACE, bpe.show(TRACE, "hugs <b>")]
    page = reader.page
    page.set_content("<!doctype html><body>" + "".join(one._repr_html_() for one in outputs))
    page.evaluate("heard = []; document.addEventListener('keydown', ({key}) => heard.push(key))")
    reader.press("ArrowRight")
    page.locator(".said").last.click()
    reader.press("ArrowRight", "ArrowRight", "x", "Control+s")
    assert [slider.input_value() for slider in reader.slider.all()] == ["0", "2"]
    assert page.evaluate("heard") == ["ArrowRight", "Control", "s"]
    assert not page.locator("img").first.is_visible()

    page.locator(".view .token").first.hover()
    expect(page.locator(".view .tooltip .token")).to_have_text(["h", "ug"])
    page.locator(".view select").select_option("hex")
    expect(page.locator(".view .token").first).to_have_text("68 75 67")
    page.evaluate("document.body.style.color = 'white'")
    expect(page.locator(".player").first).to_have_css("background-color", "rgb(18, 20, 28)")


def test_a_notebooks_player_looks_the_same_in_a_tall_window(reader):
    reader.page.set_content("<!doctype html><body>" + TRACE._repr_html_())
    pane = reader.page.locator(".pane")
    usual = pane.bounding_box()
    reader.page.set_viewport_size({"width": 1366, "height": 1400})
    assert pane.bounding_box() == usual


def test_a_saved_comparison_opens_as_a_file(reader, tmp_path):
    [file] = bpe.show([TRACE.tokenizer(0), TRACE], "hug").save(tmp_path / "compared.html")
    reader.page.goto(file.as_uri())
    expect(reader.page.locator(".token")).to_have_text(["h", "u", "g", "hug"])


def test_letters_stay_in_their_boxes_whatever_the_fonts(reader):
    text = f"{SCRIPTS} {HIDDEN} தமிழ் ﷽"
    svg = bpe.figure(bpe.train_words(text), text).svg
    for font in (r"\g<0>", 'font-family="serif"', 'font-family="sans-serif" font-weight="900"'):
        reader.page.set_content(re.sub('font-family="[^"]*"', font, svg))
        assert reader.page.locator("[data-token]").count() > 50
        assert reader.page.evaluate(SPILLS) == []


def test_the_figure_menu_saves_the_phase_on_screen_and_hides_the_answer_while_that_does(app):
    def drawn():
        svg = app.download("Save as SVG").decode()
        is_hidden = app.page.get_by_role("switch", name="Hide the answer").is_checked()
        return re.findall(">([^<]+)</text>", svg), is_hidden

    app.open(training={"source": "counts", "counts": "ab 13\nabc 7"}, display={"predict": True})
    app.click("Figure")
    texts, is_hidden = drawn()
    assert is_hidden
    assert not any("20" in text for text in texts)

    app.press("Escape").page.locator(".bar", has_text="ab").click()
    app.click("Figure")
    texts, is_hidden = drawn()
    assert not is_hidden
    assert "20 next" in texts

    app.press("Escape").page.locator(".said").click()
    app.press("v", "c", "ArrowRight", "ArrowRight").click("Figure")  # count, choose, merge
    expect(app.page.get_by_role("img", name="After 1 of 2 merges")).to_be_visible()
    texts, is_hidden = drawn()
    assert app.ids() == [256, 256, 99]
    assert texts[-4:] == ["+", "b", "→", "ab"]  # this merge, and not the next, which is ab + c
    assert "20 next" in texts

    picture = Image.open(io.BytesIO(app.download("Save as PNG"))).convert("RGB")
    assert picture.width == 3 * 960
    assert (0x43, 0x38, 0xCA) in {colour for _, colour in picture.getcolors(1 << 24)}
    app.choose("Picture", "A range of steps")
    with zipfile.ZipFile(io.BytesIO(app.download("numbered SVG files"))) as zipped:
        assert zipped.namelist() == [f"bpe-step-{step:02}.svg" for step in range(3)]
    app.choose("Picture", "The steps as a table")
    assert b"| 1 | `a` | `b` | `ab` | 256 | 20 |" in app.download("Save as Markdown")


def test_a_link_and_a_saved_player_hold_the_step_on_screen_also_during_play(app, reader, tmp_path):
    def shared_step():
        link = app.page.get_by_role("textbox", name="Link").input_value()
        return storage.unpack(parse_qs(urlsplit(link).query)["w"][0]).training.step

    def saved_player():
        file = tmp_path / "player.html"
        file.write_bytes(app.download("Player as HTML"))
        reader.page.goto(file.as_uri())
        return reader

    app.open(training={"text": PROSE}, display={"beats": True}).click("Share")
    app.press("ArrowRight", "ArrowRight")  # the first merge is shown as done
    expect(saved_player().slider).to_have_value("1")
    assert shared_step() == 1

    app.press("Escape").click("Show code").page.get_by_label("Speed").select_option("5")
    app.page.get_by_role("button", name="Play", exact=True).click()
    expect(app.page.locator(".merge").nth(2)).to_be_attached()
    app.click("Share")
    assert shared_step() == int(app.slider.input_value()) >= 3
    expect(saved_player().slider).to_have_value(app.slider.input_value())
    assert reader.ids() == app.ids()
