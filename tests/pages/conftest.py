"""The pages' logic under Streamlit's AppTest, which needs no browser and runs no JavaScript."""

import html
import re
from dataclasses import replace
from pathlib import Path

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from bpe.ui.widgets import components
from bpe.ui.workspace.schema import Workspace

APP = Path(__file__).parents[2] / "app.py"


class Mounted(dict):
    """The data that each component was last given, and the events that are waiting for them."""

    def __init__(self):
        super().__init__()
        self.events = {}


class Visitor:
    """One visitor's session. `app` is the AppTest, for anything that is not here."""

    def __init__(self, mounted):
        self.app, self.mounted = AppTest.from_file(APP, default_timeout=90), mounted

    def open(self, page="train", **sections):
        """Go to a page, with these changes to the workspace."""
        state = self.app.session_state
        workspace = replace(state["workspace"] if "workspace" in state else Workspace(), page=page)
        for section, fields in sections.items():
            workspace = workspace.changed(section, **fields)
        state["workspace"] = workspace
        self.app.switch_page(f"pages/{page}.py")
        return self.run()

    def run(self):
        self.mounted.clear()
        self.app.run()
        assert not self.app.exception, self.app.exception[0].stack_trace
        return self

    def click(self, label):
        next(button for button in self.app.button if button.label == label).click()
        return self.run()

    def type(self, text, section="training", field="text"):
        """Replace the text in one of our own text boxes."""
        return self.send(f"box-{section}-{field}", text=text, edit=1)

    def send(self, key, **event):
        """Send an event from a component, as its JavaScript would."""
        self.mounted.events[key] = event
        return self.run()

    def upload(self, *files):
        """Put (name, bytes) files into the page's last upload box."""
        box = self.app.file_uploader[-1]
        given = [(name, data, "application/octet-stream") for name, data in files]
        box.set_value(given if box.accept_multiple_files else given[0])
        return self.run()

    def menu(self, key):
        """Open the pop-up menu with this key."""
        self.app.session_state[key] = True
        return self.run()

    @property
    def workspace(self):
        return self.app.session_state["workspace"]

    @property
    def text(self):
        """Every sentence on the page, apart from those that our components draw."""
        bodies = (element.proto.body for element in self.app.get("html"))
        tags = r"(?s)<(style|script)>.*?</\1>|<[^>]+>"
        ours = [html.unescape(re.sub(tags, "", body)) for body in bodies]
        return "\n".join([*ours, *self.app.markdown.values, *self.app.caption.values])


@pytest.fixture
def visitor(monkeypatch, tmp_path):
    """A new visitor. `visitor.mounted[key]` is the data that a component was last given."""
    mounted, mount = Mounted(), components.mount

    def watch(kind, key, data, *on_event):
        mounted[key] = data
        if key in mounted.events:
            on_event[0](mounted.events.pop(key))
            st.rerun()
        mount(kind, key, data, *on_event)

    monkeypatch.setenv("BPE_LAB_DEBUG", "1")
    monkeypatch.setenv("BPE_LAB_HOME", str(tmp_path))  # with nothing downloaded
    monkeypatch.setattr(components, "mount", watch)
    return Visitor(mounted)
