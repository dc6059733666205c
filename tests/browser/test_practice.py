from playwright.sync_api import expect

import bpe
from bpe.formats import registry
from tests.teaching import student_trainers as student


def answer(app, text):
    app.box("Your answer").fill(text)
    app.box("Your answer").press("Enter")


def test_a_student_works_through_a_set_and_prints_it(app):
    """Set 1 is rod 7, dots 2, rot 5, pot 8 to count, and pot 6, port 7, drop 8, prod 3 to merge."""
    page = app.open("practice").page
    answer(app, "<b>many</b>")
    expect(app.error).to_contain_text("'<b>many</b>' is not a whole number")
    answer(app, "3")
    expect(page.locator(".message.warning")).to_contain_text("2 in dots + 5 in rot + 8 in pot")
    answer(app, "15")
    app.click("Next exercise")
    expect(page.locator(".st-key-exercise")).to_be_focused()
    app.click("r + o")
    expect(page.locator(".message.warning")).to_contain_text("Another pair occurs 13 times")
    app.click("p + o").click("r + o").click("ro + p")  # the engine itself would take d + ro
    expect(page.locator(".message.success")).to_contain_text("It ties with d + ro")
    expect(page.locator(".view [data-token]").filter(has_text="rop")).to_have_count(1)
    expect(page.get_by_text("2 of 5 solved")).to_be_visible()

    app.click("Next exercise")
    page.reload()
    expect(page.get_by_text("Merge 1 joins")).to_be_visible()
    expect(page.get_by_text("2 of 5 solved")).to_be_visible()
    app.click("Show the answer")
    expect(page.get_by_text("Answer: spi n")).to_be_visible()
    app.click("Worksheet", "tab")
    assert b"Answer: 15" not in app.download("Worksheet")
    assert b"Answer: 15" in app.download("Answer key")
    page.get_by_role("spinbutton", name="Set").fill("202")  # and no Enter: the click commits it
    assert b"set 202" in app.download("Answer key")


def test_the_checker_takes_pasted_lists_and_files(app):
    page = app.open("practice", practice={"tab": "check", "specials": "<s>"}).page
    app.click("Try an example")
    expect(page.get_by_text("Likely cause: word counts ignored")).to_be_visible()
    expect(app.sentence).to_contain_text("It occurs 16 times")
    app.click("What the assignment asks")
    expect(app.box("Special tokens")).to_have_value("<s>")
    app.press("Escape").settle()

    broken = "[('u', 'g'), <img src=x>]"
    app.paste(broken, "Your merges").click("Check my merges")
    expect(app.error).to_contain_text("<img src=x>")
    expect(app.box("Your merges")).to_have_value(broken)

    text = "the théâtre, the thé\r\nand the other <b>thing</b>\r\n" * 30  # enough to need a worker
    app.click("Corpus file").upload("corpus.txt", text.encode())
    app.paste(repr(student.strides_by_two(text, 12)), "Your merges").click("Check my merges")
    expect(page.get_by_text("Likely cause: only every second pair counted")).to_be_visible()

    tokenizer = bpe.train(text, 15, ties="greatest").tokenizer()
    app.click("Merges files").upload(
        "mine.json", registry.write(tokenizer, "huggingface")["tokenizer.json"]
    )
    expect(page.get_by_text("15 merges checked")).to_be_visible()
    app.click("What the assignment asks").choose("Ties", "first seen")
    expect(page.get_by_text("Likely cause: another tie rule")).to_be_visible()


def test_keeping_the_newest_file_shows_its_mark_with_no_menu_over_it(app):
    page = app.open("practice", practice={"tab": "check", "corpus": "hug hug pug"}).page
    app.click("Merges files").upload("merges.txt", b"u g\nh ug")
    app.click("Merges files").upload("merges.txt", b"u g\np ug")
    app.click("Keep only the newest")
    expect(page.get_by_text("Merge 2 is the first that is wrong.", exact=True)).to_be_visible()
    expect(page.get_by_test_id("stPopoverBody")).to_be_hidden()


def test_marks_survive_a_reload_and_a_click_on_a_row_opens_it_in_the_player(app):
    asked = {"tab": "check", "corpus_form": "counts", "corpus": "hug 10, pug 5, pun 12, bun 4"}
    page = app.open("practice", practice=asked | {"merge_count": 2}).page
    app.click("Merges files").upload("a.txt", b"p u\nu g")
    app.click("Merges files").upload("b.txt", b"p u\npu n")
    app.settle()
    page.reload()
    assert b"a.txt,wrong,2," in app.download("Marks as CSV")
    table, first_row = page.locator("[data-testid=stDataFrame] .dvn-scroller"), {"x": 40, "y": 52}
    table.hover(position=first_row)  # the table is a canvas, and finds the cell as the mouse moves
    app.settle()
    table.click(position=first_row, delay=80)
    expect(page.get_by_text("Merge 2 is the first that is wrong.", exact=True)).to_be_in_viewport()
    expect(app.sentence).to_contain_text("It occurs 12 times")
