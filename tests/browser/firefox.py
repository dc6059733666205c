"""Driving Firefox, through Mozilla's Marionette: Playwright needs its own build."""

import shutil
from contextlib import contextmanager

from marionette_driver import Wait, errors
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from tests.browser.driving import DRAWN, PATIENCE, free_port
from tests.needs import missing

FIND = """const [selector, text] = arguments;
  const hosts = [...document.querySelectorAll("[data-testid=stBidiComponentIsolated]")];
  return [document, ...hosts.map((host) => host.shadowRoot).filter(Boolean)]
    .flatMap((root) => [...root.querySelectorAll(selector)])
    .find((element) => element.textContent.includes(text) && element.checkVisibility());"""
IDLE = f'return !!document.querySelector("[data-test-script-state=notRunning]") && {DRAWN}'
# The page can replace or cover an element between finding and using it. Then we try again.
WHILE_REDRAWING = (
    errors.JavascriptException,
    errors.NoSuchElementException,
    errors.StaleElementException,
    errors.ElementClickInterceptedException,
    errors.ElementNotInteractableException,
)


class Firefox:
    """One tab. Elements are found by a selector and a part of their text, in our components too."""

    def __init__(self, driver):
        self.driver = driver

    def until(self, condition, message=""):
        wait = Wait(self.driver, PATIENCE / 1000, ignored_exceptions=WHILE_REDRAWING)
        return wait.until(lambda _: condition(), message=message)

    def script(self, source, *arguments):
        return self.driver.execute_script(source, arguments, sandbox=None)

    def find(self, selector, text=""):
        return self.until(lambda: self.script(FIND, selector, text), f"no {selector} with {text!r}")

    def click(self, selector, text=""):
        def clicked():
            self.settle().find(selector, text).click()
            return self

        return self.until(clicked, f"cannot click {selector} with {text!r}")

    def settle(self):
        self.until(lambda: self.script(IDLE))
        return self

    def press(self, key, control=False):
        keys = self.driver.actions.sequence("key", "keyboard")
        if control:
            keys.key_down(Keys.CONTROL)
        keys.send_keys(key).perform()
        self.driver.actions.release()
        return self


@contextmanager
def started(folder):
    """Run Firefox, with its profile and its downloads in this folder."""
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        missing("Firefox is not on PATH")
    saving = {"browser.download.folderList": 2, "browser.download.dir": str(folder)}
    driver = Marionette(
        bin=program,
        app="fxdesktop",
        port=free_port(),
        headless=True,
        prefs=saving | {"browser.download.alwaysOpenPanel": False},
        workspace=str(folder),
        gecko_log=str(folder / "firefox.log"),
    )
    try:
        driver.start_session()
        driver.set_window_rect(width=1366, height=850)
        yield Firefox(driver)
    finally:
        driver.cleanup()
