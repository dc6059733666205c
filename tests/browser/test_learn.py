from playwright.sync_api import expect

from bpe.teaching.lesson import course, plan
from tests.teaching.reading import prose

FULL_PAGES = "compare encode train train encode train compression compare train"
FULL_PAGES += " compare compare compare compare train encode"


def test_a_newcomer_finds_the_lesson_and_goes_through_it_on_a_phone(app):
    page = app.page
    page.set_viewport_size({"width": 390, "height": 800})
    app.open().click("New to BPE?", "link")
    app.box().fill("")
    expect(page.locator(".view")).to_have_count(0)
    app.box().fill("keepers")
    for (name, title), full in zip(course.TITLES.items(), FULL_PAGES.split(), strict=True):
        expect(page.get_by_role("heading", name=title)).to_be_in_viewport()
        expect(page.locator(".view, .player, .js-plotly-plot").first).to_be_visible()
        answer, reason = prose(name).right
        page.get_by_test_id("stRadio").get_by_text(answer, exact=True).click()
        expect(page.locator(".message.success")).to_contain_text(reason)
        link = page.get_by_role("link", name=f"Go further on the {full.capitalize()} page")
        assert link.get_attribute("href").startswith(app.url)
        expect(app.error).to_have_count(0)
        page.get_by_role("button", name="Next: ").click()
        expect(page.locator(".st-key-lesson-chapter, .st-key-exercise").first).to_be_focused()
    expect(page.get_by_text("How many times does the pair")).to_be_visible()


def test_the_lesson_is_presented_by_the_arrow_keys(app):
    page = app.open("learn", learn={"chapter": "bytes"}).page
    question, heading = page.get_by_test_id("stRadio"), page.locator("h3")
    page.get_by_role("button", name="Present lesson").focus()
    app.press("Enter")
    expect(question).to_be_hidden()
    assert page.evaluate("parseFloat(getComputedStyle(document.documentElement).fontSize)") > 20
    app.press("ArrowRight")
    question.get_by_text("5", exact=True).click()
    expect(page.locator(".message.success")).to_be_visible()
    app.press("ArrowRight")
    expect(heading).to_have_text("Count and merge")
    app.settle().press(*["ArrowRight"] * 4)  # the player's four merges
    expect(app.slider).to_have_value("4")
    expect(question).to_be_hidden()
    app.press("ArrowRight")
    expect(question).to_be_visible()
    app.press("PageDown", "PageDown", "PageDown")  # the last two come while the chapter loads
    expect(heading).to_have_text("Ties")
    expect(app.slider).to_have_value("2")
    app.press("Escape")
    expect(page.get_by_role("button", name="Next: ")).to_be_visible()


def test_the_links_for_teachers_lead_to_this_server(app):
    """tests/pages/test_learn_page.py follows the others, without loading Streamlit for each."""
    page = app.open("learn", learn={"chapter": "teachers"}).page
    links = page.locator(".small-table a").evaluate_all("all => all.map(a => [a.text, a.href])")
    assert len(links) == len(plan.LINKS) + 1  # and the worksheet
    assert all(address.startswith(app.url) for _, address in links)
    promises = {
        "Count and merge": "20 times",
        "Explain a fault": "word counts ignored",
    }
    for title, promised in promises.items():
        page.goto(dict(links)[title])
        expect(page.get_by_text(promised).filter(visible=True).first).to_be_visible()
        expect(app.error).to_have_count(0)
