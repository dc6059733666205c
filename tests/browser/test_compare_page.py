from playwright.sync_api import expect


def test_probes_leave_the_visitors_text_alone(app):
    app.open("compare").paste("the rain")
    # t, he, ␣rain
    expect(app.page.get_by_text("from 2 tokens under “Word-level” to 3")).to_be_visible()
    app.click("Emoji", "radio")
    expect(app.page.get_by_text("One picture can be several characters")).to_be_visible()
    expect(app.page.locator(".column.differs").first).to_be_visible()
    expect(app.box()).to_have_value("the rain")


def test_two_runs_part_at_wikipedias_tie(app):
    training = {"text": "aaabdaaabac", "split": "none"}
    app.open("compare", training=training, compare={"tab": "runs"}).choose("Run B", "lowest ids")
    expect(
        app.page.get_by_text("part at merge 2: A takes “aa + a” and B takes “a + b”")
    ).to_be_visible()
    assert b"2,aa + a,2,a + b,2,differs" in app.download("All merges")

    app.open("compare", training={"text": "a"}, compare={"tab": "runs"})
    for title in ("Compare", "Compression"):
        expect(app.go(title).page.get_by_text("Training made no merges")).to_be_visible()


def test_a_bar_opens_its_language_and_an_upload_stays_text(app):
    app.open("compare", compare={"tab": "languages"})
    expect(app.page.get_by_text("model-translated")).to_be_visible()
    expect(app.page.get_by_text("With the mix, Hindi goes from")).to_be_visible()
    app.page.locator(".barlayer .point").first.click(force=True)
    expect(app.page.get_by_role("combobox", name="Tokens of")).to_have_value("English")

    app.click("Upload your own").upload("ragged.csv", b"English,French\none,un\ntwo\nsix,six\n")
    expect(app.error).to_contain_text("Line 3 has no text for 'French'")
    app.upload("numbers.csv", b"English,<b>**x**</b>\nqq,qqqq\nzz,zzzz\nxx,xxxxxx\n")
    expect(app.page.get_by_text("<b>**x**</b> takes 2.0 times as many tokens")).to_be_visible()
    expect(app.page.locator(".ytick").nth(1)).to_have_text("<b>**x**</b>")
