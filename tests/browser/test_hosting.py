import contextlib
import random
import re
import time
from urllib.request import urlopen

import psutil
import pytest
from playwright.sync_api import expect

from bpe.teaching.texts.examples import PROSE
from tests.browser.driving import App, Server

LONG = {"source": "file", "split": "none", "merges": 60_000, "min_count": 1}
PROXIED = {"X-Forwarded-For": "127.0.0.2"}
NOISE = random.Random(1).randbytes(480_000).hex().encode()
AS_OLD_SAFARI_ON_HTTP = """() => {
  window.realClipboard = navigator.clipboard;
  Object.defineProperty(navigator, "clipboard", { value: undefined });
  const run = document.execCommand.bind(document);
  document.execCommand = (command) => {
    const field = document.activeElement.shadowRoot?.activeElement;
    return field?.selectionEnd > field?.selectionStart && run(command);
  };
}"""


def workers(server, wanted):
    """The workers on long jobs, once there are as many as wanted or patience has run out."""
    for _ in range(300):
        with contextlib.suppress(psutil.Error):  # one has just ended
            children = psutil.Process(server.process.pid).children()
            working = [child for child in children if "bpe.ui.jobs.workers" in child.cmdline()]
            if len(working) == wanted:
                return working
        time.sleep(0.05)
    pytest.fail(f"The server does not have {wanted} workers.")


def start_training(app):
    file = {"name": "a.txt", "mimeType": "text/plain", "buffer": NOISE}
    app.open(training=LONG).page.locator("input[type=file]").set_input_files(file)
    expect(app.page.get_by_role("progressbar").last).to_be_visible()


def test_long_work_can_be_cancelled_retried_and_abandoned(app, server):
    start_training(app)
    workers(server, 1)[0].suspend()  # so that it cannot finish first
    app.click("Cancel")
    expect(app.page.locator(".message.warning")).to_contain_text("cancelled")
    workers(server, 0)
    app.page.get_by_role("button", name="Try again").click()
    workers(server, 1)[0].kill()
    expect(app.page.locator(".message.warning")).to_contain_text("memory")
    app.page.get_by_role("button", name="Try again").click()
    workers(server, 1)[0].suspend()
    app.forget()
    workers(server, 0)


def test_cancel_and_try_again_take_a_click_during_which_the_page_runs_again(app, server):
    def click_slowly(name):
        app.page.get_by_role("button", name=name).hover()
        app.page.mouse.down()
        history = app.page.get_by_role("button", name="History")
        for count in (1, 0):  # opening and closing a menu each start a run
            history.dispatch_event("click")
            expect(app.page.get_by_role("button", name="Start afresh")).to_have_count(count)
        app.page.mouse.up()

    start_training(app)
    workers(server, 1)[0].suspend()
    click_slowly("Cancel")
    workers(server, 0)
    click_slowly("Try again")
    workers(server, 1)[0].kill()
    workers(server, 0)


def test_streamlit_keeps_no_copy_of_an_upload(app, server):
    def held():
        metrics = urlopen(f"{server.url}/_stcore/metrics?families=cache_memory_bytes").read()
        return sum(map(int, re.findall(rb'"UploadedFileManager".* (\d+)', metrics)))

    app.open(training={"source": "file"}).upload("a.txt", b"hug pug " * 100)
    expect(app.sentence).to_contain_text("200 times")
    assert held() == 0


def test_the_server_listens_on_loopback_only(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {s.laddr.ip for s in sockets if s.status == "LISTEN"} == {"127.0.0.1"}


def test_a_classroom_offers_only_what_the_host_allows_and_a_qr_code(browser, ranks):
    flags = ("--classroom", "--host", "127.0.0.1", "--allow", "cl100k_base")
    environment = {"BPE_LAB_ADDRESS": "http://teacher:8501", "BPE_LAB_HOME": str(ranks)}
    with Server(*flags, environment=environment) as server:
        with App(browser, server.url) as app:
            assert app.open("encode", picker={"name": "cl100k_base"}).ids(".view")
            link = app.click("Share").page.get_by_role("textbox", name="Link")
            assert link.input_value().startswith("http://teacher:8501/encode?w=")
            expect(app.page.get_by_alt_text("QR code")).to_be_visible()
            app.open("encode", picker={"name": "o200k_base"})
            expect(app.error).to_contain_text("o200k_base")
        assert "http://teacher:8501" in server.output()


def test_later_steps_and_charts_are_sent_when_they_are_wanted(app):
    app.context.set_extra_http_headers(PROXIED)
    expect(app.open(training={"text": PROSE}).slider).to_be_visible()
    app.press(*["ArrowRight"] * 30)  # beyond the glimpse
    expect(app.page.locator(".merge").last).to_contain_text("merge 30:")
    chart = app.settle().page.locator(".js-plotly-plot").first
    expect(chart).to_have_count(0)
    app.page.get_by_role("tab", name="Words").hover()
    app.page.mouse.wheel(0, 400)
    expect(chart).to_be_in_viewport()
    expect(app.page.get_by_text("most frequent pairs at step 30.")).to_be_visible()


@pytest.mark.parametrize(
    ("headers", "name"), [(PROXIED, "owner/model"), ({}, "./tests/samples/tokenizer-v1.json")]
)
def test_visitors_cannot_name_a_path_or_through_a_proxy_a_model(app, headers, name):
    app.context.set_extra_http_headers(headers)
    app.open("encode", picker={"name": "hub", "hub_id": name})
    expect(app.error).to_contain_text(name)
    expect(app.page.get_by_role("button", name="Download")).to_have_count(0)


def test_copying_works_without_the_clipboard_api_where_it_needs_a_selection(app):
    app.context.grant_permissions(["clipboard-read", "clipboard-write"])
    link = app.open().click("Share").page.get_by_role("textbox", name="Link")
    app.page.evaluate(AS_OLD_SAFARI_ON_HTTP)
    button = app.page.get_by_role("button", name=re.compile("^Cop"))
    button.click()
    expect(button).to_have_text("Copied")
    expect(button).to_be_focused()
    assert app.page.evaluate("realClipboard.readText()") == link.input_value()
