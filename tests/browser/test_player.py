"""The player's own behaviour: Predict, scrolling, keys, and records that BPE did not make."""

from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

import bpe
from bpe.display import player, web
from bpe.display.encoded import Encoded
from bpe.display.legend import Legend
from bpe.display.stretch import Recut
from bpe.teaching.texts.examples import PROSE
from bpe.ui.workspace import storage
from tests.browser.driving import App

TIED = {"source": "counts", "counts": "ab 3\ncd 3\nef 2"}
A, B, C, AB, BC = 97, 98, 99, 256, 257


class Pruning(player.Replay):
    """A made-up algorithm: it cuts "abc" as ab c, skips a step, and then cuts it as a bc."""

    name, total = "pruning", 3
    wording = player.Wording("removal", "Cuts", "Removed", "Which?", " is ", "removals", "loss")
    tokenizer = bpe.train({"ab": 2, "bc": 1}).tokenizer()

    def __init__(self):
        recuts = {"abc": [Recut(3, 0, 1, A), Recut(3, 1, 3, BC)]}
        encoded = Encoded(self.tokenizer, self.tokenizer.explain("abc"))
        self.pages = replace(encoded.pages, recuts=recuts)

    def legend(self):
        return Legend(self.tokenizer)

    def frame(self, step):
        candidates = [
            player.bar([A, B, C], "1/20", 1, True, "skipped"),
            player.bar([AB], "−3.2", 0.5, False, "next"),
        ]
        return {"sentence": [f"At {step}."], "candidates": candidates, "figures": {"loss": "9.5"}}

    def change(self, step):
        return {"label": f"removal {step}", "sentence": [{"token": AB}]}

    def height(self, step):
        return -step


def test_the_player_replays_an_algorithm_that_it_has_never_heard_of(browser, tmp_path):
    file = tmp_path / "player.html"
    file.write_text(web.page(player.window(Pruning()), {}), encoding="utf-8")
    with App(browser, "file:") as app:
        app.page.goto(file.as_uri())
        expect(app.page.locator(".bar")).to_have_text(["abc1/20 skipped", "ab−3.2 next"])
        expect(app.page.locator(".figures > *")).to_have_text(["0 of 3 removals", "9.5 loss"])
        expect(app.page.locator(".curve-label", has_text="loss")).to_be_visible()
        seen = []
        for key in ["ArrowRight"] * 3 + ["ArrowLeft"] * 2:
            seen.append((app.ids(), app.page.locator(".next-pair").all_text_contents()))
            app.press(key)
        assert seen == [
            ([A, B, C], ["ab"]),
            ([AB, C], []),
            ([AB, C], ["abc"]),
            ([A, BC], []),
            ([AB, C], ["abc"]),
        ]
        assert app.complaints == []


def test_an_answer_never_changes_the_run(app):
    app.open(training=TIED, display={"predict": True})
    app.page.locator(".bar", has_text="ef").dblclick()
    app.page.locator(".bar", has_text="cd").press(" ")
    expect(app.settle().sentence).to_contain_text("Not quite. e + f has 2. Next: a + b")
    expect(app.slider).to_have_value("0")


def test_a_double_click_on_a_bar_picks_only_its_pair(app):
    app.open(training=TIED).page.locator(".bar", has_text="ef").dblclick()
    expect(app.settle().page.locator(".merge")).to_have_text(["merge 1: e + f → ef"])
    expect(app.page.locator("[data-mark=next] .pair")).to_have_text("ab")


def test_the_text_scrolls_to_the_pair_and_says_what_is_out_of_view(app):
    text = "".join(f"{chr(letter)}\n" for letter in range(65, 91))
    app.open(training={"text": f"{text}zq zq zq\n{text}zq"})
    expect(app.page.locator(".next-pair").first).to_be_in_viewport()
    expect(app.page.locator(".more")).to_have_text("Scroll for 1 more place")


def shared_step(app):
    link = app.click("Share").page.get_by_role("textbox", name="Link").input_value()
    app.press("Escape").settle()
    return storage.unpack(parse_qs(urlsplit(link).query)["w"][0]).training.step


def test_share_holds_the_step_on_screen_during_play_and_after_a_merge_is_shown(app):
    app.open(training={"text": PROSE}, display={"beats": True})
    app.press("ArrowRight", "ArrowRight")
    expect(app.sentence).to_contain_text("Merge:")
    assert shared_step(app) == 1
    app.click("Show code").page.get_by_label("Speed").select_option("5")
    app.page.get_by_role("button", name="Play").click()
    expect(app.page.locator(".merge").nth(2)).to_be_attached()
    assert shared_step(app) == int(app.slider.input_value()) >= 3


def test_arrows_step_after_a_tab_is_clicked_but_move_between_tabs_for_the_keyboard(app):
    app.open("encode").click("Replay", "tab").press("ArrowRight")
    expect(app.slider).to_have_value("1")
    app.press("Tab").page.get_by_role("tab", name="Replay").press("ArrowRight")
    expect(app.page.get_by_role("tab", name="Hidden characters")).to_be_focused()
    app.open("learn", learn={"chapter": "ties"}).click("greatest", "radio").press("ArrowRight")
    expect(app.page.locator(".merge")).to_have_text(["merge 1: s + t → st"])
    expect(app.page.get_by_label("Show tokens as")).to_be_hidden()


def test_the_stages_scroll_to_the_clicked_token_however_long_it_is(app):
    long = "x" * 256
    training = {"text": f"{long} {long}", "split": "none"}
    app.open("encode", training=training, encoding={"text": "é" * 20 + long})
    app.page.locator(".beside .token.long").first.click()
    expect(app.settle().page.locator(".stages .chosen .token")).to_contain_text("xxxx")
    app.page.locator(".stage").last.scroll_into_view_if_needed()
    for content in (".chosen .token", ".cell:last-child > *", ".of-word > :text('xxxx')"):
        expect(app.page.locator(f".stages {content}")).to_be_in_viewport()


def test_unigram_cuts_words_anew_in_both_directions_and_takes_a_pick(app):
    hugs = {"source": "counts", "counts": "hug 10, pug 5, pun 12, bun 4, hugs 5"}
    app.open(training={"algorithm": "unigram", **hugs})
    tokens = app.page.locator(".player .pane .token")
    start = ["hug", "p", "ug", "p", "un", "b", "un", "h", "ugs"]
    expect(tokens).to_have_text(start)
    app.press("ArrowRight", "ArrowRight")  # hu goes, and then ug
    expect(tokens).to_have_text(["hug", "pu", "g", *start[3:]])
    app.press("Home").settle()
    expect(tokens).to_have_text(start)
    app.page.locator(".bar", has_text="23.51").click()
    expect(tokens).to_have_text(["h", "ug", *start[1:]])
