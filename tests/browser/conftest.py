"""A real server and Chromium. `app` is a new visitor, checked afterwards for a clean console."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.driving import PATIENCE, App, Server, launch
from tests.browser.firefox import started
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


@pytest.fixture
def firefox(tmp_path):
    with started(tmp_path) as tab:
        yield tab


@pytest.fixture(scope="session")
def server_home(tmp_path_factory):
    """The server's own cache: its pages depend on what is there, so other tests must not add."""
    return tmp_path_factory.mktemp("server-home")


@pytest.fixture(scope="session")
def server(server_home):
    with Server(environment={"BPE_LAB_HOME": str(server_home)}) as running:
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
def ranks(data, server_home):
    """The server's cache, with cl100k_base and o200k_base in it for the length of one test."""
    files = (data / "vocabularies").glob("*.tiktoken")
    copies = [shutil.copyfile(file, server_home / file.name) for file in files]
    yield server_home
    for copy in copies:
        copy.unlink()
