"""Makes the README's picture from the running app: `make screenshot`."""

from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser.driving import App, Server, launch

if __name__ == "__main__":
    with sync_playwright() as playwright, Server() as server:
        app = App(launch(playwright), server.url).open(training={"step": 9})
        app.page.screenshot(path=Path(__file__).with_name("train.png"))
