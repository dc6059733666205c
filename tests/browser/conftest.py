"""A real server and Chromium. `app` is a new visitor, checked afterwards for a clean console."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.driving import PATIENCE, App, Server, launch
from tests.needs import missing

expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        chromium = launch(playwright, light=True)
        if chromium is None:
            missing("Chromium is not on PATH")
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def server(home):
    with Server() as running:
        yield running


@pytest.fixture(scope="session")
def tab(browser, server):
    with App(browser, server.url) as opened:
        yield opened


@pytest.fixture
def app(tab):
    yield tab
    complaints = list(tab.complaints)
    tab.forget()
    assert complaints == []


@pytest.fixture
def ranks(data, home):
    """Puts cl100k_base and o200k_base where the server finds them."""
    for path in (data / "vocabularies").glob("*.tiktoken"):
        if not (home / path.name).exists():
            shutil.copyfile(path, home / path.name)
