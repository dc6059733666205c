import random

import pytest
from playwright.sync_api import expect

import bpe
from bpe.teaching.texts.examples import HIDDEN, OPENING_TEXT, PRESETS, PROSE
from tests.browser.driving import App

HUG = {"source": "counts", "counts": "hug 10\npug: 5\n12 pun\nbun 4\nhugs 5"}


def test_pasted_text_is_drawn_at_every_step_with_no_help_from_the_server(app):
    text = "low\r\nlower\rlowest é é\r\n"
    app.open().paste(text)
    trace = bpe.train(text, min_count=2)
    app.context.set_offline(True)
    for step in range(len(trace.steps) + 1):
        assert app.ids() == trace.tokenizer(step).encode(text)
        app.page.get_by_role("button", name="Next merge").click()
    expect(app.sentence).to_contain_text(f"{len(trace.steps)} merges")
    expect(app.page.locator("[data-mark=tied]")).to_have_count(0)
    app.page.get_by_role("button", name="Previous merge").click()
    expect(app.slider).to_have_value(str(len(trace.steps) - 1))
    app.complaints.clear()  # of the connection that was cut


def test_typing_updates_the_page_keeps_crs_and_does_not_step(app):
    app.open().paste("a\r\nb\r\n")
    app.box().press("End")
    app.page.keyboard.type("c d")
    app.press("ArrowLeft", "Backspace", "Home").settle()
    assert bytes(app.ids()) == b"a\r\nb\r\ncd"
    expect(app.page.get_by_role("button", name="Play")).to_be_visible()


def test_keys_step_jump_and_play(app):
    last = str(len(bpe.train(OPENING_TEXT, min_count=2).steps))
    app.open()
    for key, step in [
        ("ArrowRight", "1"),
        ("PageDown", "2"),
        ("PageUp", "1"),
        ("End", last),
        ("Home", "0"),
    ]:
        app.press(key)
        expect(app.slider).to_have_value(step)
    app.page.get_by_text("Options").click()
    app.page.get_by_label("Speed").select_option("20")
    app.page.locator(".sentence").click()
    app.press(" ")
    expect(app.slider).to_have_value(last)
    expect(app.page.get_by_role("button", name="Play")).to_be_visible()


def test_a_textbook_example_explains_its_count_word_by_word(app):
    app.open().click("Examples").click("Hugging Face course")
    expect(app.sentence).to_contain_text("20 times = 10 in hug + 5 in pug + 5 in hugs")
    expect(app.page.locator(".next-pair")).to_have_text(["ug"] * 3)
    expect(app.page.get_by_text("chapter 6")).to_be_visible()
    app.page.locator(".bar").nth(1).hover()
    expect(app.page.locator(".pane .lit")).to_have_text(["p", "u", "p", "u"])
    app.press("ArrowRight").settle().click("Words", "tab")
    expect(app.page.locator("[role=gridcell]").nth(1)).to_have_text("h ug")


def test_the_table_of_words_widens_as_its_tokens_come_apart(app):
    whole = {"text": "lighthouses " * 3, "step": 10, "tab": "words"}
    table = app.open(training=whole).page.get_by_test_id("stDataFrame")
    merged = table.bounding_box()["width"]
    app.click("First step")
    assert table.bounding_box()["width"] > merged


def test_a_pair_can_be_merged_instead_and_undone(app):
    app.open(training=HUG)
    app.page.get_by_role("button", name="h + u 15").click()
    expect(app.page.locator(".merge")).to_have_text(["merge 1: h + u → hu"])
    expect(app.sentence).to_contain_text("Next: p + u")
    app.click("Undo the pick")
    expect(app.sentence).to_contain_text("Next: u + g")
    expect(app.slider).to_have_value("0")


def test_a_click_on_a_bars_token_is_a_click_on_the_pair_that_was_there(app):
    app.open(training={"text": PROSE})
    box = app.page.locator(".bar .chip").first.bounding_box()
    app.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(app.slider).to_have_value("1")
    expect(app.page.locator(".player")).to_be_focused()
    expect(app.page.get_by_role("tooltip")).to_be_hidden()
    app.page.mouse.down()
    app.press("ArrowRight")  # another pair comes under the pointer
    app.page.mouse.up()
    expect(app.settle().slider).to_have_value("2")


def test_settings_change_the_run(app):
    app.open(training={"text": "aaabdaaabac", "split": "none", "step": 1})
    expect(app.sentence).to_contain_text("Next: aa + a")
    app.page.get_by_role("button", name="Settings").press("Enter")
    app.settle().press("Tab")
    expect(app.page.get_by_role("radio", name="BPE")).to_be_focused()
    app.choose("Ties", "lowest ids")
    expect(app.sentence).to_contain_text("Next: a + b")


def test_a_long_unsplit_text_is_exact_across_pages_and_windows(app):
    draw = random.Random(1)
    text = "".join(draw.choices(PROSE.split(" "), k=6000))
    settings = {"split": "none", "merges": 1400, "min_count": 1}
    app.open(training=settings).paste(text)
    tokenizer = bpe.train(text, **settings).tokenizer()
    app.press("End")
    expect(app.sentence).to_contain_text("stopped after 1,400")
    app.click("Next page")
    assert app.page.locator(".pane").evaluate("e => e.scrollWidth <= e.clientWidth")
    explanation = tokenizer.explain(text)
    spans = zip(explanation.ids, explanation.offsets, strict=True)
    assert app.ids() == [id for id, (start, end) in spans if end > 5000 and start < 10_000]
    app.press("Home")
    expect(app.page.locator(".figures")).to_contain_text("0 of 1,400")
    app.slider.fill("1300")
    expect(app.page.locator(".merge").last).to_contain_text("merge 1,300:")
    app.press(*["ArrowLeft"] * 10)  # out of the few steps that a jump brings
    expect(app.page.locator(".merge").last).to_contain_text("merge 1,290:")


def test_nothing_is_invisible_and_parts_of_characters_show_in_hex(app):
    app.open(training={"text": HIDDEN + "你\ufffd"})
    drawn = app.page.locator(".pane").text_content()
    assert all(
        sign in drawn
        for sign in ("BOM", "NBSP", "ZWSP", "RLO", "VS16", "␍", "↵", "⇥", "␛", "你E4BDA0")
    )
    assert not set(drawn) & set("\ufffd\u202e\u200b\r\t\x1b\ufeff")
    app.page.locator('.pane [data-token="228"]').focus()
    expect(app.page.get_by_role("tooltip")).to_contain_text("part of U+4F60 CJK UNIFIED")


def test_display_modes(app):
    app.open(training={"text": "a \n"})
    app.page.get_by_text("Options").click()
    for mode, drawn in {
        "escapes": "a␣\\n",
        "gpt2": "aĠĊ",
        "hex": "61200A",
        "ids": "973210",
    }.items():
        app.page.get_by_label("Show tokens as").select_option(mode)
        assert app.page.locator(".pane").text_content() == drawn


def test_hebrew_reads_right_to_left_and_an_override_reorders_nothing(app):
    app.open(training={"text": "x אב גד\n\u202eyz", "alphabet": "characters"})
    left = {
        c: app.page.locator(".pane .token", has_text=c).last.bounding_box()["x"] for c in "אבגדyz"
    }
    assert left["ד"] < left["ג"] < left["ב"] < left["א"]
    assert left["y"] < left["z"]


def test_markup_shows_as_typed(app):
    text = "<script>alert(1)</script> **x** $x$ <a href=x>y</a>"
    app.open(training={"text": text * 3, "split": "whitespace", "step": 500, "min_count": 4})
    assert "".join(text.split()) in app.page.locator(".pane").text_content().replace("␣", "")
    app.open(training={"text": "<b>x</b>" * 2, "split": "none", "step": 2})
    app.page.get_by_role("tabpanel").scroll_into_view_if_needed()
    expect(app.page.locator(".xtick").first).to_have_text("<b> + x")
    app.page.locator(".barlayer .point").first.hover(force=True)
    expect(app.page.locator(".hovertext")).to_have_text("<b> + x: 2")
    app.open(training={"split": "pattern", "pattern": "**x** <b>("})
    expect(app.error).to_contain_text("'**x** <b>(' is not a valid")


def test_bad_input_gets_a_message_and_the_text_stays(app):
    slow = "a" * 60 + "!"
    app.open(training={"text": slow, "split": "pattern", "pattern": "(a|aa)+$"})
    expect(app.error).to_contain_text("pattern")
    expect(app.box()).to_have_value(slow)
    app.click("Word counts", "radio").paste("low 2.5", "Word counts")
    expect(app.error).to_contain_text("2.5")
    expect(app.box("Word counts")).to_have_value("low 2.5")


def test_a_text_with_nothing_to_merge_is_no_error(app):
    app.open(training={"text": ""})
    expect(app.sentence).not_to_be_empty()
    for text in ("a", "abc"):
        assert bytes(app.paste(text).ids()) == text.encode()
        expect(app.sentence).to_contain_text("0 merges")
        expect(app.error).to_have_count(0)


def test_files_are_read_as_text_or_counts_or_refused(app):
    app.open().click("File", "radio").upload("a.png", b"\x89PNG\xe9\r\n")
    expect(app.error).to_contain_text("'a.png' is not UTF-8")
    app.upload("a.txt", b"\xe9\r\n").choose("Encoding", "windows-1252")
    assert bytes(app.ids()) == "é\r\n".encode()
    app.upload("a.csv", b"\xef\xbb\xbfWord;Count\r\nab;7\r\n")
    expect(app.sentence).to_contain_text("7 times, in ab")


def test_the_player_fits_a_projector_and_a_phone(app, browser, server):
    box = app.open().page.locator(".player").bounding_box()
    assert box["y"] + box["height"] <= 768
    with App(browser, server.url, (390, 844), has_touch=True) as phone:
        phone.open().page.get_by_role("button", name="Next merge").tap()
        expect(phone.slider).to_have_value("1")
        assert phone.page.locator(".player").evaluate("e => e.scrollWidth <= e.clientWidth")
        phone.page.locator(".pane .token").first.tap()
        expect(phone.page.get_by_role("tooltip")).to_contain_text("Token with id 84")


def test_a_pasted_text_opens_at_step_0_and_comes_back_after_an_example(app):
    expect(app.open(training={"step": 9}).paste("my own own own").slider).to_have_value("0")
    app.click("Examples").click("Wikipedia")
    app.click("Back to what you had")
    assert bytes(app.ids()) == b"my own own own"


def merges_shown(app):
    return app.press("End").settle().page.locator(".merge").all_text_contents()


def pick(app, step, bar):
    app.slider.fill(str(step))
    app.settle().page.locator(".bar").nth(bar).click()
    expect(app.settle().slider).to_have_value(str(step + 1))


def test_undoing_an_earlier_pick_brings_back_the_later_picks_that_it_hid(app):
    by_rule = merges_shown(app.open())
    pick(app, 3, 4)
    pick(app, 4, 4)
    with_two_picks = merges_shown(app)
    pick(app, 0, 5)
    assert merges_shown(app) not in (by_rule, with_two_picks)
    assert merges_shown(app.click("Undo the pick")) == with_two_picks != by_rule


def test_after_a_pick_the_other_steps_follow_a_new_tie_rule_and_one_undo_is_enough(app):
    text = "ab cd ef gh ab cd ef gh"  # all four pairs tie
    app.open(training={"text": text, "split": "whitespace"})
    pick(app, 1, 1)  # ab, and then ef in place of cd
    app.click("Settings").choose("Ties", "greatest").press("Escape").settle()
    app.slider.fill("2")
    assert app.settle().ids()[:6] == [*b"abcd", 257, 256]  # gh by the rule, then the picked ef
    app.click("Settings").choose("Ties", "first seen").press("Escape").settle()
    app.click("Undo the pick").slider.fill("2")
    assert app.settle().ids()[:6] == [256, 257, *b"efgh"]
    expect(app.page.get_by_role("button", name="Undo the pick")).to_have_count(0)


def test_gpt_4_learns_hindi_from_its_own_ids_and_a_reload_keeps_the_place(app, ranks, real):
    text, base = PRESETS["gpt-4-hindi"].corpus, real("cl100k_base")
    with pytest.warns(UserWarning, match="split"):
        trace = bpe.train(text, 3, base=base, split="o200k")
    app.open().click("Examples").click("Watch GPT-4 learn Hindi")
    assert app.ids() == trace.tokenizer(0).encode(text)
    app.press(*["ArrowRight"] * 3).settle().settle().page.reload()
    expect(app.slider).to_have_value("3")
    assert app.settle().ids() == trace.tokenizer().encode(text)
    app.click("Settings").choose("Start from", "GPT-4o")
    assert app.ids() == real("o200k_base").encode(text)
    assert bytes(app.choose("Start from", "single symbols").ids()) == text.encode()
