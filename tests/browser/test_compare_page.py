from playwright.sync_api import expect

OWN = {"tokenizers": ("trained", "words")}


def test_typing_turns_from_the_probe_to_the_visitors_text(app):
    app.open("compare", compare=OWN).paste("the rain")
    expect(app.page.locator(".barlayer .bartext")).to_have_text(["3", "2"])
    expect(app.page.locator(".column.differs").first).to_be_visible()


def test_a_bar_opens_its_language_and_an_upload_stays_text_and_its_refusal_is_not_covered(app):
    app.open("compare", compare=OWN | {"tab": "languages"})
    app.page.locator(".barlayer .point").first.click(force=True)
    expect(app.page.get_by_role("combobox", name="Tokens of")).to_have_value("English")

    app.page.get_by_text("Upload a table of your own").click()
    app.upload("numbers.csv", b"English,<b>**x**</b>\nqq,qqqq\nzz,zzzz\nxx,xxxxxx\n")
    expect(app.page.locator(".message", has_text="2.0").first).to_contain_text("<b>**x**</b>")
    expect(app.page.locator(".ytick").nth(1)).to_have_text("<b>**x**</b>")

    app.upload("ragged.csv", b"English,French\none,un\ntwo\nsix,six\n")
    app.error.click(trial=True)  # which fails if anything lies over it


def test_a_bar_opens_its_file_and_files_outlast_a_reload(app):
    app.open("compare", compare=OWN | {"tab": "files"})
    app.upload("first.txt", b"the rain").upload("x.png", b"\x89PNG").upload(
        "<b>second.txt", b"zebra"
    )
    app.page.locator(".barlayer .point").nth(1).click(force=True)
    for _ in range(2):
        expect(app.page.get_by_role("combobox", name="Tokens of")).to_have_value("<b>second.txt")
        expect(app.page.locator(".column.differs").first).to_contain_text("zebra")
        app.settle().page.reload()
