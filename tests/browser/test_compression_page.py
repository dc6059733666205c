from playwright.sync_api import expect


def test_the_curve_saves_as_an_image_and_as_csv_and_a_click_on_it_opens_that_step(app):
    app.open("compression", compression={"corpus": "own"})
    expect(app.page.locator(".shapelayer path")).to_have_count(2)  # the ceiling, and repeats' end
    with app.page.expect_download() as download:
        app.page.locator(".modebar-btn").click()
    assert download.value.path().read_bytes().startswith(b"\x89PNG")
    assert b"held-out ratio" in app.download("CSV")
    app.page.locator(".scatterlayer .point").nth(7).click(force=True)
    expect(app.slider).to_have_value("7")
