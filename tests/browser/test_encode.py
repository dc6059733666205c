from playwright.sync_api import expect

import bpe
from bpe.formats import registry
from bpe.formats.notes import noted
from tests.formats.families import BERT_FILES

CS336 = {
    "source": "counts",
    "counts": "low 5\nlower 2\nwidest 3\nnewest 6",
    "split": "whitespace",
    "ties": "greatest",
}


def test_text_settings_and_step_survive_moving_between_pages(app):
    app.open().paste("ab ab ab").press("ArrowRight").settle().go("Encode").paste("abc")
    assert app.ids(".view") == [256, 99]
    app.go("Train")
    expect(app.box()).to_have_value("ab ab ab")
    expect(app.slider).to_have_value("1")
    expect(app.go("Encode").box()).to_have_value("abc")


def test_real_ids_are_linked_to_tokens_and_readable_in_every_view(app, ranks):
    app.open("encode", picker={"name": "cl100k_base"}).paste("Hello, world!<|endoftext|>")
    assert app.ids(".view") == [9906, 11, 1917, 0, 100257]
    app.page.locator('.beside [data-token="1917"]').first.hover()
    expect(app.page.locator(".beside .lit")).to_have_text(["␣world", "1917"])
    app.click("Copy ids")
    assert app.page.evaluate("navigator.clipboard.readText()") == "[9906, 11, 1917, 0, 100257]"
    app.click("Options").page.get_by_text("Read special tokens as special").click()
    assert 100257 not in app.settle().press("Escape").settle().ids(".view")
    app.paste("a" + " " * 40 + "b")  # a long token's id must not break across lines
    expect(app.page.locator(".beside .pane").last.locator(".token.long")).to_have_count(0)
    app.paste("한국어 你好 привет")
    for tab, view in (("Stages", ".beside"), ("Replay", ".player")):
        drawn = app.click(tab, "tab").page.locator(view).text_content()
        assert all(letter in drawn for letter in "한국어你好привет")
        assert "\ufffd" not in drawn


def test_a_selected_token_shows_its_stages_and_its_tree(app):
    app.open("encode", training={"text": "né né"}, encoding={"text": "x né"})
    app.page.locator(".beside .token", has_text="né").first.click()
    cells = [
        "␣",
        "n",
        "é",
        "U+0020",
        "U+006E",
        "U+00E9",
        "20",
        "6E",
        "C3",
        "A9",
        "␣né",
        "␣",
        "né",
        "32",
        "257",
    ]
    expect(app.page.locator(".stages .cell")).to_have_text(cells)
    expect(app.page.locator(".tree .token")).to_have_text(["né", "nC3", "n", "C3", "A9"])


def test_replay_takes_the_lowest_rank_and_shows_where_longest_match_differs(app):
    app.open(
        "encode", training=CS336, picker={"merges": 6}, encoding={"text": "nest", "tab": "replay"}
    )
    expect(app.page.locator(".bar")).to_have_text(["stmerge 1 next", "nemerge 6 "])
    winner, loser = (bar.bounding_box()["width"] for bar in app.page.locator(".fill").all())
    assert winner > loser
    app.press("End")
    expect(app.page.locator(".player .pane .token")).to_have_text(["n", "est"])
    expect(app.page.locator(".view").last.locator(".token")).to_have_text(["ne", "st"])


def test_the_word_level_tokenizer_marks_unknown_words(app):
    app.open("encode", training={"text": "a b"}, encoding={"text": "a zebra"})
    app.choose("Tokenizer", "Word-level")
    expect(app.page.locator(".beside .look-unknown").first).to_have_text("zebra")
    expect(app.page.get_by_text("(zebra)")).to_be_visible()


def test_decoding_shows_stray_bytes_and_names_unknown_ids(app):
    app.open("encode", encoding={"tab": "decode"}).paste("tensor([104, 105, 195])", "Ids")
    expect(app.page.locator("code")).to_have_text("hi⟨C3⟩")
    app.paste("1, 99999", "Ids")
    expect(app.error).to_contain_text("99999, at position 2")


def rank_file(text):
    tokenizer = bpe.train(text, 1, split="none").tokenizer()
    return noted(registry.write, tokenizer, "tiktoken").value["tokenizer.tiktoken"]


def test_each_upload_keeps_its_split_through_another_upload_and_a_reload(app):
    first, second = (rank_file(text) for text in ("a a a ", " a a a"))
    app.open("encode", picker={"name": "uploaded"}, encoding={"text": "a a"})
    assert app.upload("one.tiktoken", first).click("No split", "radio").ids(".view") == [256, 97]
    assert app.upload("two.tiktoken", second).click("At whitespace", "radio").ids(".view")[0] == 97
    app.page.reload()
    assert app.settle().choose("Tokenizer", "one.tiktoken").ids(".view") == [256, 97]


def test_a_download_waits_for_a_click_and_a_failure_says_what_to_do(app, server_home):
    app.open("encode", picker={"name": "o200k_base"})
    expect(app.error).to_have_count(0)
    app.click("Download")
    expect(app.error).to_contain_text(str(server_home / "o200k_base.tiktoken"))
    assert app.choose("Tokenizer", "Trained").ids(".view")


def test_a_click_downloads_from_the_hub(app, server_home, real):
    real("gpt2")  # skips if the hub is out of reach
    app.open("encode", picker={"name": "gpt2"}, encoding={"text": "“a”"}).click("Download")
    try:
        assert app.ids(".view") == [447, 250, 64, 447, 251]
    finally:
        (server_home / "gpt2.json").unlink()  # the other tests start with nothing downloaded


def test_aligned_hebrew_reads_right_to_left_and_its_numbers_left_to_right(app):
    compare = {"probe": "own", "text": "אב 12 גד"}
    app.open("compare", training={"text": "אבגד 12", "alphabet": "characters"}, compare=compare)
    tokens = app.page.locator(".aligned .token")
    places = [tokens.filter(has_text=letter).first.bounding_box()["x"] for letter in "דג12בא"]
    assert places == sorted(places)


def test_wordpiece_is_drawn_with_its_prefix_and_replayed_to_the_same_tokens(app):
    shown = {"text": "Bugs z " + "hug " * 400, "ends": "left out"}
    app.open("encode", picker={"name": "uploaded"}, encoding=shown)
    for name, content in BERT_FILES.items():
        app.upload(name, content)
    tokens = app.page.locator(".beside .pane").first.locator(".token")
    expect(tokens).to_have_count(404)  # the rest follows the first sight
    assert tokens.all_text_contents()[:5] == ["b", "##u", "##gs", "z", "hug"]
    tokens.nth(3).hover()
    expect(app.page.locator(".tooltip:visible")).to_contain_text("The unknown token, [UNK]")
    expect(app.page.locator(".pipeline del")).to_have_text(["B", "z"])
    app.click("Replay", "tab").press("ArrowRight", "ArrowRight")
    expect(app.page.locator(".next-pair")).to_have_text(["##g##s"])
    app.press("End")
    expect(app.sentence).to_contain_text("Done: 404 tokens")
    assert app.ids() == [7, 9, 12, 1] + [5] * 400


def test_typed_messages_are_drawn_apart_from_the_template(app):
    app.open("encode", picker={"merges": 0}, encoding={"tab": "chat"})
    app.click("Remove message 1")
    expect(app.box("Message 1")).to_have_value("What is a token?")
    app.box("Message 1").fill("<b>")
    expect(app.page.locator(".conversation .token:not(.outlined)")).to_have_text(["<", "b", ">"])
    # ChatML adds three special tokens, three line ends, and the bytes of "user" and "assistant".
    expect(app.page.locator(".conversation .token.outlined")).to_have_count(3 + 3 + 4 + 9)


def test_a_chat_box_shows_all_of_its_lines(app):
    box = app.open("encode", encoding={"tab": "chat"}).box("Message 2")
    box.fill("WWW MMM " * 12 + "\nend")
    app.settle()
    assert box.evaluate("box => box.scrollHeight <= box.clientHeight")
