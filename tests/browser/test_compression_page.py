from playwright.sync_api import expect


def test_a_click_on_the_curve_opens_that_step(app):
    app.open("compression", compression={"corpus": "own"})
    expect(app.page.locator(".shapelayer path")).to_have_count(2)  # the ceiling, and repeats' end
    assert b"held-out ratio" in app.download("CSV")
    app.page.locator(".scatterlayer .point").nth(7).click(force=True)
    expect(app.slider).to_have_value("7")


def test_a_chart_saves_as_an_image(app):
    app.open("compression", compression={"tab": "bits", "corpus": "own"})
    with app.page.expect_download() as download:
        app.page.locator(".modebar-btn").click()
    assert download.value.path().read_bytes().startswith(b"\x89PNG")
