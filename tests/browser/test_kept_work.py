"""The browser keeps a visitor's work until they delete it, and shows it to nobody else."""

import json
import re

import pytest
from playwright.sync_api import expect

from bpe.teaching.texts.examples import OPENING_TEXT, PROSE
from bpe.ui.workspace import storage
from bpe.ui.workspace.fields import Upload
from tests.browser.driving import ROOT, workspace

SAMPLES = ROOT / "tests/samples"
OWN = "my own text, which took a while to type"
EXAM = {"tab": "worksheet", "exam": True, "sheet_source": "text", "sheet_corpus": "hush hush hush"}
SHARED = {"X-Forwarded-For": "127.0.0.2"}

# Puts rows and parts into the browser's storage, and gives all that it then holds.
STORAGE = """({ records = [], parts = {} }) => new Promise((resolve) => {
  const opening = indexedDB.open("bpe-lab", 1);
  opening.onupgradeneeded = () => {
    opening.result.createObjectStore("records", { keyPath: "session" });
    opening.result.createObjectStore("parts");
  };
  opening.onsuccess = () => {
    const open = opening.result.transaction(["records", "parts"], "readwrite");
    const [rows, texts] = ["records", "parts"].map((name) => open.objectStore(name));
    for (const row of records) rows.put(row);
    for (const [digest, text] of Object.entries(parts)) texts.put(text, digest);
    const all = [rows.getAll(), texts.getAll()];
    open.oncomplete = () => resolve({ records: all[0].result, parts: all[1].result });
    opening.result.close();
  };
})"""
FILL_UP = """() => {
  const put = IDBObjectStore.prototype.put;
  IDBObjectStore.prototype.put = function (...given) {
    if (window.isFull) throw new DOMException("full", "QuotaExceededError");
    return put.apply(this, given);
  };
  window.isFull = true;
}"""


def stored(app, **contents):
    return app.page.evaluate(STORAGE, contents)


def erase(app):
    with app.page.expect_navigation():
        app.page.get_by_role("button", name="Erase for good").click()
    app.page.get_by_role("button", name="Share").wait_for()
    return app.settle()


def shared(app):
    """What the link in the Share menu holds."""
    link = app.click("Share").page.get_by_role("textbox", name="Link").input_value()
    return storage.unpack(link.partition("w=")[2])


def go_back_to(app, words):
    app.click("History")
    entry = app.page.get_by_test_id("stPopoverBody").get_by_test_id("stHorizontalBlock")
    entry.filter(has_text=words).get_by_role("button", name="Go back").click()
    return app.settle()


def test_uploads_step_pick_and_history_outlast_a_reload_until_they_are_erased(app):
    text = "é" + PROSE
    large = Upload("a", bytes(range(256)) * 12_500)  # the browser hands it back in two messages
    start = workspace(training={"text": OWN}, compression={"second_file": large})
    app.open().click("Share").upload("w.json", storage.to_file(start))
    app.click("Examples").click("Prose")
    app.click("File", "radio").upload("diary.txt", text.encode("cp1252", "replace"))
    app.choose("Encoding", "windows-1252")
    expect(app.sentence).to_contain_text("Next")
    app.settle().click("Next merge").page.locator(".bar").nth(3).click()
    drawn = app.settle().ids()
    app.page.reload()
    expect(app.page.get_by_role("button", name="Undo the pick")).to_be_visible()
    assert app.settle().ids() == drawn
    expect(app.choose("Encoding", "utf-8").error.first).to_be_visible()
    kept = storage.from_file(app.click("Share").download("Workspace file"))
    assert kept.compression.second_file == large

    expect(go_back_to(app.leave().open("practice"), "my own text").box()).to_have_value(OWN)
    erase(app.paste("typed last").click("History").click("Erase everything"))
    app.click("Word counts", "radio").click("Text", "radio")
    expect(app.box()).to_have_value(OPENING_TEXT)
    assert [len(found) for found in stored(app).values()] == [1, 0]
    app.page.go_back()
    app.page.goto(app.url)
    expect(app.settle().box()).to_have_value(OPENING_TEXT)


def test_starting_afresh_leaves_nothing_of_an_upload_on_the_page_or_in_links(app):
    app.open(training={"source": "file"}).upload("diary.txt", "dear café".encode("cp1252"))
    app.choose("Encoding", "windows-1252").click("History").click("Start afresh")
    app.click("File", "radio")
    expect(app.page.get_by_role("combobox", name="Encoding")).to_have_count(0)
    assert not shared(app).training.file
    app.press("Escape").settle().upload("new.txt", "thé thé".encode())
    assert shared(app).training.file.text == "thé thé"


def test_a_markers_files_outlast_a_reload_but_not_the_visit(app):
    app.context.set_extra_http_headers(SHARED)
    app.open("practice", practice={"tab": "check", "corpus": "hug hug pug"})
    app.click("Merges files").upload("ada_lovelace.txt", b"u g\nh ug\n").page.reload()
    name = app.settle().page.get_by_text("ada_lovelace")
    expect(name.first).to_be_visible()
    assert not shared(app).practice.submissions
    app.leave().open("practice").click("Continue it").click("History")
    expect(app.page.get_by_role("textbox").first).to_have_value("hug hug pug")
    expect(name).to_have_count(0)


def test_a_duplicated_tab_has_its_own_work_and_erasing_reaches_both(app):
    app.open().paste(OWN)
    with app.duplicate() as copy:
        expect(copy.box()).to_have_value(OWN)
        copy.paste("my own")
        app.page.reload()
        expect(app.settle().box()).to_have_value(OWN)
        erase(app.click("History").click("Erase everything"))
        expect(copy.box()).to_have_value(OPENING_TEXT)
        assert "my own" not in json.dumps(stored(copy.settle()))


def test_work_is_kept_however_old_it_is_and_however_many_tabs_came_after_it(app):
    app.open().paste(OWN).leave()
    [oldest] = stored(app)["records"]
    later = [
        oldest | {"session": f"{n}", "tab": f"{n}", "savedAt": n, "record": record}
        for n in range(2, 130)
        for record in [oldest["record"].replace(OWN, "a later text")]
    ]
    stored(app, records=[oldest | {"savedAt": 1}, *later])
    expect(app.open().box()).to_have_value("a later text")
    expect(go_back_to(app, "my own text").box()).to_have_value(OWN)
    assert len(stored(app)["records"]) < 110  # those that repeat a newer one have gone


def test_a_full_storage_is_reported_and_the_visitor_chooses_what_to_delete(app):
    app.open().paste(OWN).paste("a second text").page.evaluate(FILL_UP)
    warning = app.paste("a second text, and more").page.locator(".message.warning")
    expect(warning).to_be_visible()
    app.click("History").click("Delete…").page.evaluate("window.isFull = false")
    app.click("Delete for good")
    expect(warning).to_have_count(0)
    assert "and more" in json.dumps(stored(app))
    assert OWN not in json.dumps(stored(app))


def test_a_link_is_drawn_once_and_going_back_does_not_open_it_again(app):
    app.open().paste(PROSE * 3).leave()
    link = storage.link(workspace(training={"text": OWN}), app.url)
    app.page.goto(link)
    box = app.box().element_handle()
    assert app.settle() and box.evaluate("box => box.isConnected && box.value") == OWN
    erase(app.click("History").click("Erase everything"))
    while app.page.url != f"{app.url}/_stcore/health":
        assert "w=" not in app.page.url
        app.page.go_back()


def test_a_new_visit_to_a_shared_server_starts_clean_and_never_gets_private_work(app):
    app.context.set_extra_http_headers(SHARED)
    app.open("practice", training={"text": OWN}, practice=EXAM).page.reload()
    corpus = app.settle().box("Your corpus")
    expect(corpus).to_have_value("hush hush hush")
    corpus.fill("quiet quiet quiet")
    corpus.blur()
    assert b"quiet" not in storage.to_file(shared(app.settle()))
    assert b"quiet" not in app.download("Workspace file")
    expect(go_back_to(app.press("Escape").settle(), "hush") and corpus).to_have_value(
        "hush hush hush"
    )

    expect(app.leave().open().box()).to_have_value(OPENING_TEXT)
    expect(app.click("History").page.get_by_role("button", name="Go back")).to_have_count(0)
    expect(app.press("Escape").settle().click("Continue it").box()).to_have_value(OWN)
    app.go("Practice").click("History")
    expect(corpus).to_have_value("")
    assert not {"hush", "quiet"} & set(app.page.inner_text("body").replace("'", " ").split())

    erase(app.leave().open().click("Erase it"))
    assert len(stored(app)["records"]) == 1


def test_on_ones_own_machine_a_new_visit_finds_private_work_only_in_history(app):
    app.open("practice", practice=EXAM).leave().open("practice")
    corpus = app.box("Your corpus")
    expect(corpus).to_have_value("")
    expect(go_back_to(app, "hush") and corpus).to_have_value("hush hush hush")


def test_answers_outlast_a_visit(app):
    app.open("practice").page.get_by_role("textbox").first.fill("15")
    app.click("Check").leave().open("practice")
    expect(app.page.get_by_text("1 of 5 solved")).to_be_visible()


@pytest.mark.parametrize("version", [1, 2, 3])
def test_what_each_version_stored_opens(app, version):
    app.leave()
    if version == 1:
        kept = {"session": "old", "packed": (SAMPLES / "link-v1.txt").read_text().strip()}
        app.page.evaluate("kept => sessionStorage.setItem('bpe-lab', kept)", json.dumps(kept))
        expect(app.open().box()).to_have_value("né\nné")
        return
    stored(app, **json.loads((SAMPLES / f"workspace-v{version}-in-browser.json").read_bytes()))
    expect(app.open().page.get_by_text("diary.txt (1,350 bytes)")).to_be_visible()
    expect(app.slider).to_have_value("2")
    app.page.reload()
    go_back_to(app.settle(), "the text that an example")
    expect(app.box()).to_have_value("the text that an example replaced")


def test_the_browser_tells_a_reload_of_learn_from_a_visit_to_its_bare_address(app):
    heading = app.open("learn", learn={"chapter": "bytes"}).page.get_by_role("heading").first
    app.page.reload()
    expect(heading).to_have_text("Text is bytes")
    app.settle().leave().open("learn")
    expect(heading).to_have_text("Why not words or characters?")


def test_widgets_whose_scripts_arrive_late_show_the_kept_values_and_change_none(app):
    """Streamlit fetches each kind of widget when it first needs it, and a network can be slow."""
    file = Upload("a.csv", "thé 3".encode("cp1252"), "windows-1252")
    training = {"source": "file", "file": file, "file_has_counts": True}
    held, scripts = [], re.compile(r"/(Selectbox|Checkbox|ButtonGroup)\.")
    page = app.open(training=training).page
    page.route(scripts, lambda request: held.append(request))
    try:
        page.reload()
        page.get_by_role("button", name="Settings").click()  # which draws the page a second time
        expect(page.get_by_text("The most to learn")).to_be_visible()
        assert held
        for request in held:
            request.continue_()
    finally:
        page.unroute_all()
    app.settle().press("Escape").settle()
    expect(page.get_by_role("combobox", name="Encoding")).to_have_value(re.compile("1252"))
    expect(page.get_by_role("checkbox", name="It is a table")).to_be_checked()
    assert shared(app).training == workspace(training=training).training
