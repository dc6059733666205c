"""The static site, under a sub-path of a plain host. Most tests share one running Python."""

import json
import re
import shutil

import pytest
from marionette_driver import Wait
from playwright.sync_api import expect

from bpe.site import worker
from bpe.site.forms import Host
from bpe.teaching.lesson import course
from bpe.teaching.lesson.chapter import OPENING
from tests.browser.driving import ROOT, App
from tests.needs import missing
from tests.site.hosting import build, link, runtime, served

STARTING = 120_000  # milliseconds that Python may take to start
ODD = "<b>Thé</b> 茶 1234567 🍵\r\n\t<|im_end|> the the"
# A link as the first release of the site wrote it.
RELEASED = (
    "train.html#v1=%7B%22train%22%3A%7B%22source%22%3A%22counts%22%2C%22counts%22%3A%22ab+3%2C+cd"
    "+2%22%2C%22picks%22%3A%5B%7B%22step%22%3A0%2C%22tokens%22%3A%5B%22hex%3A63%22%2C%22hex%3A64"
    "%22%5D%7D%5D%2C%22step%22%3A1%7D%2C%22look%22%3A%7B%22mode%22%3A%22symbols%22%7D%7D"
)
LISTEN = """window.Worker = class extends Worker {
  constructor(...given) {
    super(...given);
    this.addEventListener("message", ({ data }) => { window.heard = data.reply ?? window.heard; });
  }
};"""
AXE = ROOT / "node_modules/axe-core/axe.min.js"
FAULTS = """async (rules) => (await axe.run({ ...rules, resultTypes: ["violations"] }))
  .violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`)"""


class Site(App):
    """One tab on the site."""

    def load(self, address):
        self.page.goto(f"{self.url}/{address}")
        return self

    def turn(self, address):
        return self.follow(address).settle()

    def follow(self, address):
        """Go to a page as a link within the site does, so that Python keeps running."""
        self.page.evaluate(
            """href => { document.querySelector("main").id = "left";
              const link = Object.assign(document.createElement("a"), { href });
              document.body.appendChild(link).click();
              link.remove(); }""",
            address,
        )
        expect(self.page.locator("#left")).to_have_count(0)
        return self

    def settle(self):
        self.page.locator("#parts:not([aria-busy=true])").wait_for(timeout=STARTING)
        expect(self.page.get_by_text("Python could not do")).to_have_count(0)
        return self


@pytest.fixture(scope="module")
def host(tmp_path_factory, data):
    root, cache = tmp_path_factory.mktemp("www"), tmp_path_factory.mktemp("cache")
    shutil.copy(data / "vocabularies" / "cl100k_base.tiktoken", cache)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BPE_LAB_HOME", str(cache))
        done = build(root / "~ana" / "bpe lab", "--runtime", runtime(), "--with", "gpt-4")
    assert done.exit_code == 0, done.output
    with served(root) as server:
        server.root, server.site = root, f"{server.url}/~ana/bpe%20lab"
        yield server


@pytest.fixture(scope="module")
def running(browser, host):
    with Site(browser, host.site, permissions=["clipboard-read", "clipboard-write"]) as tab:
        tab.page.add_init_script(LISTEN)
        yield tab.load("index.html")


@pytest.fixture
def site(running):
    yield running
    complaints, running.complaints = running.complaints, []
    assert complaints == []


@pytest.fixture
def no_python(browser, host):
    """A phone, whose host has lost the runtime."""
    host.lost.append(".wasm")
    with Site(browser, host.site, size=(390, 800)) as tab:
        yield tab
    host.lost.clear()


def test_what_is_typed_before_python_starts_is_used_and_outlasts_a_reload(site, host):
    page = site.load("train.html").page
    expect(page.locator(".sentence")).to_contain_text("13 times")
    site.box().fill("hug hug pug")
    expect(page.get_by_role("progressbar")).to_be_visible()
    page.reload()
    expect(site.box()).to_have_value("hug hug pug")
    expect(site.settle().page.locator(".sentence")).to_contain_text(" 3 times")
    page.get_by_role("link", name="Encode").click()
    page.get_by_role("textbox", name="Text", exact=True).fill("hug")
    expect(page.locator(".figures-row")).to_contain_text("1 token")
    site.turn("learn-letters.html").turn("encode.html")
    assert not [path for path in host.asked if "vocabulary" in path or "hug" in path]
    page.get_by_role("radio", name="GPT-4").check()
    site.box().fill("hello world")
    expect(site.settle().page.get_by_role("group", name="Ids")).to_contain_text("153391917")


def test_a_link_holds_the_step_and_the_picks_and_replaces_no_work_for_good(site):
    page = site.turn("train.html").page
    site.box().fill("my own own text")
    site.settle().turn(RELEASED)
    expect(page.locator(".merge")).to_contain_text("c + d")
    site.click("Undo the pick at merge 1")
    page.locator(".bars button").nth(1).click()
    site.settle().press("ArrowRight").click("Copy link")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert "own" not in copied
    page.get_by_text("Bring back your earlier work").click()
    page.locator("#earlier button").first.click()
    expect(site.box()).to_have_value("my own own text")
    page.get_by_label("Example").select_option("wikipedia")
    expect(site.box()).to_have_value("aaabdaaabac")
    page.get_by_text("Bring back your earlier work").click()
    page.locator("#earlier button").first.click()
    expect(site.settle().box()).to_have_value("my own own text")
    site.turn(copied)
    expect(site.slider).to_have_value("2")
    expect(page.locator(".merge", has_text="merge 1")).to_contain_text("c + d")
    page.get_by_text("Text", exact=True).click()  # which drops the pick
    site.settle().page.get_by_text("Bring back your earlier work").click()
    page.locator("#earlier button").first.click()
    expect(page.get_by_role("button", name="Undo the pick at merge 1")).to_be_visible()


@pytest.mark.parametrize("address", [RELEASED[:90], link("train", train={"merges": "many"})])
def test_a_damaged_link_is_said_to_be_so_and_the_page_works(site, address):
    expect(site.turn(address).page.locator("#notice")).to_contain_text(re.compile(r"\w"))
    expect(site.page.locator(".player")).to_be_visible()


def test_a_long_run_is_fetched_as_it_is_stepped_and_too_long_a_text_is_refused(site):
    text = " ".join(f"w{n} w{n}" for n in range(2000))
    page = site.turn(link("train", train={"text": text})).page
    site.press("End")
    expect(page.locator(".figures")).to_contain_text("500 of 500")
    site.box().fill("a" * 100_001)
    expect(page.locator(".message.error")).to_contain_text("100,000")


def test_python_in_the_browser_gives_every_exhibit_as_the_apps_python_does(site, real):
    def unnamed(answer):
        return re.sub(r'"name": "[0-9a-f]{16}"', "", json.dumps(answer["parts"], sort_keys=True))

    for name in course.TITLES:
        page = f"learn-{name}"
        if name not in ("merging", "size", "languages"):  # these have no inputs
            typed = {field: ODD for field in vars(OPENING) if field.endswith("_text")}
            chosen = typed | {"ties": "greatest", "split": "none", "algorithm": "unigram"}
            site.turn(link(page, **{page: chosen}))
            request = {"page": page, "work": {page: {"values": chosen}}}
            here = json.loads(json.dumps(worker.answer(request, Host(("cl100k_base",), real))))
            assert unnamed(json.loads(site.page.evaluate("heard"))) == unnamed(here), page


def test_the_site_and_the_app_put_the_same_on_the_screen(site, app):
    def drawn(tab):
        shown = tab.page.locator(".pane, .sentence, .figures, .figures-row, .small-table td")
        return shown.filter(visible=True).all_text_contents()

    training, encoding = {"text": ODD * 2, "step": 3}, {"text": ODD, "tab": "replay"}
    app.open("encode", training=training, encoding=encoding, picker={"name": "trained"})
    assert drawn(site.turn(link("encode", train=training, encode=encoding))) == drawn(app)
    assert drawn(site.turn("train.html")) == drawn(app.go("Train"))
    chosen = {"algorithm": "unigram", "rivals_text": ODD}
    app.open("learn", learn={"chapter": "rivals"} | chosen)
    assert drawn(site.turn(link("learn-rivals", **{"learn-rivals": chosen}))) == drawn(app)


def test_an_exercise_is_worked_by_keyboard(site):
    page = site.turn("teachers.html").page
    page.get_by_role("link", name="Their turn").press("Enter")
    page.get_by_role("button", name=" + ").first.focus()
    while not page.get_by_text("Choose merge 2 of 3").count():
        site.press("Enter").settle().press("Tab")
    page.get_by_role("radio", name="Count a pair").press("Space")
    page.get_by_role("textbox", name="Your answer").fill("9999")
    site.press("Enter")
    expect(page.locator("#parts .message.warning")).to_be_visible()


def test_code_in_a_link_waits_to_be_run_and_stop_ends_an_endless_loop(site):
    endless = "def train(text, merges):\n    while True:\n        pass"
    page = site.turn(link("program", program={"code": endless}, action=["test"])).page
    page.get_by_role("button", name="Test my program").click()
    expect(page.locator("#working")).to_contain_text("ab ab", timeout=STARTING)
    page.get_by_role("button", name="Stop").click()
    expect(page.locator("#notice")).to_contain_text("ab ab")
    expect(site.box("Your Python")).to_have_value(endless)
    lowers = "from bpe import reference\ntrain = lambda t, n: reference.train(t.lower(), n)"
    site.box("Your Python").fill(lowers)
    site.click("Test my program")
    expect(page.locator(".small-table td").first).to_have_text(re.compile(r"^'.{1,3}'$"))
    expect(page.locator(".player")).to_be_visible()


def test_every_page_is_accessible_in_both_themes_and_fits_a_phone(no_python, host):
    if not AXE.exists():
        missing("axe-core is not installed: run `npm install`")
    page = no_python.page
    page.add_init_script("window.Worker = class { postMessage() {} }")  # the inputs stay on
    no_python.load("index.html").page.add_script_tag(path=AXE)
    for file in sorted((host.root / "~ana" / "bpe lab").glob("*.html")):
        no_python.follow(file.name)
        page.locator("#parts .output:visible").first.wait_for()
        for scheme, rules in (("light", {}), ("dark", {"runOnly": "color-contrast"})):
            page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
            assert page.evaluate(FAULTS, rules) == [], (file.name, scheme)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, file.name
    assert no_python.complaints == []


@pytest.mark.parametrize("place", ["disk", "host"])
def test_without_python_the_lesson_is_presented_and_the_inputs_say_why_not(no_python, host, place):
    tab, page = no_python, no_python.page
    if place == "disk":
        tab.url = (host.root / "~ana" / "bpe lab").as_uri()
    tab.load("learn-bytes.html")
    expect(page.locator("#notice")).to_contain_text("disk" if place == "disk" else "Python")
    expect(tab.box()).not_to_be_editable()
    page.get_by_role("button", name="Present lesson").press("Enter")
    expect(page.locator("#question")).to_be_hidden()
    tab.press("ArrowRight")
    page.get_by_role("radio", name="5").check()
    expect(page.locator("#question .success")).to_be_visible()
    tab.press("PageDown")
    expect(page.locator("h1")).to_have_text("Count and merge")
    expect(page.locator(".player")).to_be_visible()
    tab.press(*["ArrowRight"] * 5)
    expect(tab.slider).to_have_value("4")
    expect(page.locator("#question")).to_be_visible()
    tab.press("Escape").load("teachers.html").page.get_by_role(
        "link", name="Explain a fault"
    ).click()
    expect(page.locator("#parts .info")).to_contain_text("word counts ignored")
    expect(tab.load("learn-size.html").page.locator(".js-plotly-plot")).to_be_visible()


def test_a_page_from_before_a_rebuild_loads_itself_again(no_python, host):
    manifest = host.root / "~ana" / "bpe lab" / "site.json"
    before = manifest.read_text()
    manifest.write_text(json.dumps(json.loads(before) | {"version": "rebuilt"}))
    try:
        no_python.load("index.html").page.wait_for_function(
            "performance.getEntriesByType('navigation')[0].type === 'reload'"
        )
    finally:
        manifest.write_text(before)


def test_firefox_goes_live_inside_another_sites_frame_and_opens_from_disk(firefox, host):
    frame = f'<iframe src="{host.site}/train.html" width="1200" height="750"></iframe>'
    (host.root / "course.html").write_text(frame)
    firefox.driver.navigate(f"{host.url.replace('127.0.0.1', 'localhost')}/course.html")
    firefox.driver.switch_to_frame(0)
    firefox.find("textarea").click()
    firefox.press("a", control=True).press("hug hug pug")
    is_live = "return document.getElementById('parts').ariaBusy === 'false'"
    Wait(firefox.driver, STARTING / 1000).until(lambda _: firefox.script(is_live))
    firefox.find(".sentence", " 3 times")
    firefox.find("nav a", "Test my program").click()
    firefox.find("button", "Test my program").click()
    firefox.find(".small-table")
    assert firefox.find(".player")
    firefox.driver.navigate((host.root / "~ana" / "bpe lab" / "learn-ties.html").as_uri())
    firefox.find("#notice", "disk")
    firefox.find("label", "Both").click()
    assert firefox.find("#question .success")
    assert firefox.find(".sentence", "9 times")
