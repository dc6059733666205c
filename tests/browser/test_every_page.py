"""What must hold on every page and tab: it passes axe-core, and works with the keyboard alone."""

from typing import get_args

import pytest
from playwright.sync_api import expect

from bpe.teaching.texts.examples import HIDDEN, PROSE
from bpe.ui.workspace.schema import Page
from tests.browser.driving import ROOT
from tests.needs import missing

AXE = ROOT / "node_modules/axe-core/axe.min.js"
FAULTS = """async (options) => {
  await Promise.allSettled(document.getAnimations().map((animation) => animation.finish()));
  const { violations } = await axe.run(document, { resultTypes: ["violations"], ...options });
  return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
}"""
IS_IN = "scheme => getComputedStyle(document.body).colorScheme === scheme"
# Lists the controls, and strikes off each that gets the focus. A group of tabs or of radio buttons
# is one stop. A stop is added before the page, and one after it.
WATCH_FOCUS = """() => {
  const hosts = [...document.querySelectorAll("[data-testid=stBidiComponentIsolated]")];
  const controls = [document, ...hosts.map((host) => host.shadowRoot).filter(Boolean)]
    .flatMap((root) => [...root.querySelectorAll("a[href], button, input, select, textarea")])
    .filter((one) => one.tabIndex >= 0 && !one.disabled && !one.closest("[inert]"))
    .filter((one) => one.checkVisibility({ visibilityProperty: true }))
    .filter((one) => !one.matches("[type=radio], [role=radio]"));
  const [first, last] = [0, 1].map(() => document.createElement("button"));
  Object.assign(window, { unvisited: new Set(controls), ends: [first, last], isThrough: false });
  document.body.prepend(first);
  document.body.append(last);
  first.focus();
  document.onkeydown = (event) => {
    unvisited.delete(event.composedPath()[0]);
    if (event.target !== last) return;
    isThrough = true;
    event.preventDefault();
  };
}"""
PASSED_OVER = "[...unvisited].filter((one) => one.isConnected).map((one) => one.outerHTML)"


@pytest.fixture
def audit(app):
    """Opens the app, and gives a function that lists axe's faults in both themes."""
    if not AXE.exists():
        missing("axe-core is not installed: run `npm install`")
    app.page.emulate_media(reduced_motion="reduce")
    app.open(training={"text": HIDDEN + PROSE[:280], "step": 30}).page.add_script_tag(path=AXE)
    schemes = ["light", "dark"]

    def faults():
        found = app.page.evaluate(FAULTS, {})
        schemes.reverse()
        app.page.emulate_media(color_scheme=schemes[0])
        app.page.wait_for_function(IS_IN, arg=schemes[0])
        return found + app.page.evaluate(FAULTS, {"runOnly": ["color-contrast"]})

    return faults


def passed_over_by_tab(app):
    """Hold Tab until the focus has gone through the page, and list the controls that it missed."""
    app.page.evaluate(WATCH_FOCUS)
    for presses in range(400):
        app.page.keyboard.down("Tab")
        if presses % 8 == 7 and app.page.evaluate("isThrough"):
            break
    app.page.keyboard.up("Tab")
    is_through = app.page.evaluate("ends.forEach((end) => end.remove()) ?? isThrough")
    return app.page.evaluate(PASSED_OVER) if is_through else ["the focus is trapped"]


def test_every_page_and_tab_is_accessible(app, audit):
    faults = {}
    for page in get_args(Page):
        app.page.get_by_role("link", name=page.capitalize(), exact=True).press("Enter")
        expect(app.page).to_have_title(f"{page.capitalize()} · BPE Lab")
        tabs = app.settle().page.get_by_role("tab")
        for index in range(max(1, tabs.count())):
            if index:
                tabs.nth(index - 1).press("ArrowRight")
                expect(tabs.nth(index)).to_have_attribute("aria-selected", "true")
            assert app.settle().error.count() == 0
            faults[page, index] = audit() + passed_over_by_tab(app)
    assert {place: found for place, found in faults.items() if found} == {}


def test_the_menus_are_accessible(app, audit):
    menu = app.page.get_by_test_id("stPopoverBody")
    for name in ("Settings", "Examples", "Figure", "History", "Share"):
        button = app.page.get_by_role("button", name=name)
        button.press("Enter")
        app.settle().press("Tab")
        expect(menu.locator(":focus")).not_to_have_count(0)
        assert audit() == [], name
        app.press("Escape").settle()
        expect(menu).to_have_count(0)
        expect(button).to_be_focused()


def test_a_tables_toolbar_leaves_the_line_above_it_free(app):
    table = app.open(training={"tab": "merges", "step": 5}).page.get_by_test_id("stDataFrame")
    table.hover()
    line = app.page.get_by_role("tabpanel").get_by_test_id("stCaptionContainer").locator("p")
    toolbar = app.page.get_by_test_id("stElementToolbarButton").first
    expect(toolbar).to_be_visible()
    assert toolbar.bounding_box()["y"] >= line.bounding_box()["y"] + line.bounding_box()["height"]
