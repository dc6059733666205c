"""Our own elements on a Streamlit page, such as the text box that reports as you type."""

import secrets
import time
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import streamlit as st

from bpe import limits
from bpe.display.legend import Json
from bpe.errors import BPEError, valid_text
from bpe.ui import browser
from bpe.ui.workspace import state

_TYPING_PAUSE = 0.25  # seconds


@cache
def _declared(kind: str) -> Callable[..., Any]:
    script = browser.library() if kind == "Library" else browser.read("stub.js")
    return st.components.v2.component(f"bpe_{kind.lower()}", js=script)


def send_library() -> None:
    """Send the code of all our components. A page needs it once after it has loaded."""
    _declared("Library")(key="library")


def mount(
    kind: str, key: str, data: Json, on_event: Callable[[Json], None] = lambda _: None
) -> None:
    """Show the JavaScript class `kind`. What it sends goes to `on_event` before the next run."""

    def on_change() -> None:
        if event := last_event(key):
            on_event(event)

    width = "content" if kind == "Copy" else "stretch"
    _declared(kind)(key=key, data=data, on_event_change=on_change, width=width)


def last_event(key: str) -> Json:
    """Give what a component has sent last. It is empty if that is nothing."""
    return st.session_state.get(key, {}).get("event") or {}


def text_box(
    label: str, section: str, field: str, on_edit: Callable[[], object] = lambda: None, **looks: Any
) -> str:
    """Show a `live_box` that is tied to a field of the workspace, and give its text."""

    def on_text(typed: str) -> None:
        state.edit(section, field, typed)
        on_edit()

    text: str = state.value(section, field)
    live_box(label, f"box-{section}-{field}", text, on_text, **looks)
    return text


def live_box(
    label: str,
    key: str,
    text: str,
    on_text: Callable[[str], object],
    rows: int = 3,
    placeholder: str = "Type or paste any text",
    labelled: bool = False,
    grows: bool = False,
) -> None:
    """Show a text box that keeps CRs, and gives its text to `on_text` as you type.

    A box that `grows` is as tall as its text, and has at least `rows` lines.
    """

    def on_event(event: Json) -> None:
        on_text(valid_text(event["text"]))
        st.session_state[f"{key}-last-edit"] = event["edit"]
        st.session_state["typed-at"] = time.monotonic()

    shown = {"label": label, "labelled": labelled, "placeholder": placeholder, "rows": rows}
    last_edit = st.session_state.get(f"{key}-last-edit")
    mount("TextBox", key, {"text": text, "lastEdit": last_edit, "grows": grows, **shown}, on_event)


def copy_button(text: str, key: str, label: str = "Copy") -> None:
    """Show a button that copies exactly this text, with its line ends and hidden characters."""
    mount("Copy", key, {"text": valid_text(text), "label": label})


def download(
    label: str,
    data: str | bytes | Callable[[], str | bytes],
    name: str,
    key: str = "",
    **options: Any,
) -> None:
    """Show a button that saves a file. If `data` is a function, it is called only on the click.

    Give a `key` if the file's name depends on a setting, so that a held click finds it again.
    """
    mime = "text/csv" if name.endswith(".csv") else "application/octet-stream"
    options = {"icon": ":material/download:", "on_click": "ignore", **options}
    st.download_button(label, data, name, mime, f"save-{key or name}", **options)


def release_held_clicks() -> None:
    """Let clicks on download buttons go ahead, now that the buttons hold this run's files.

    The browser holds such a click back until the page has caught up, so the shell calls this last.
    """
    mount("HeldClicks", "waiting-clicks", {"asked": last_event("waiting-clicks").get("asked")})


def code(text: str, key: str, language: str | None = "python", **options: Any) -> None:
    """Show a block of code with a Copy button in its corner. `options` are those of `st.code`.

    Streamlit's own button is turned off, along with the tables' CSV export, in config.toml.
    """
    with st.container(key=f"code-block-{key}", gap=None):
        st.code(valid_text(text), language, **options)
        copy_button(text, f"copy-{key}")


def choice(
    label: str,
    section: str,
    field: str,
    titles: Mapping[Any, str],
    shown: object = None,
    widget: Callable[..., object] = st.segmented_control,
    **options: Any,
) -> None:
    """Show a button for each value of a field. `shown` is as for `state.bound`."""
    bound = state.bound(section, field, shown, as_default=True)
    options = {"label_visibility": "collapsed"} | options | bound
    widget(label, titles, format_func=titles.__getitem__, required=True, **options)


def switch(
    label: str, section: str, field: str, titles: Mapping[Any, str], shown: object = None
) -> None:
    """Show a label, and beside it a `choice`. Call it in a horizontal container."""
    st.markdown(label, width="content")
    choice(label, section, field, titles, shown)


def focus_on(key: str) -> None:
    """Give the keyboard's focus to the container with this key, once the page has been drawn.

    A callback asks for this when the button that holds the focus is about to go.
    """
    st.session_state["focus"] = key


def move_focus() -> None:
    """Do what `focus_on` has asked for. The shell calls this after the page."""
    if key := st.session_state.pop("focus", None):
        # A script runs again only when its text changes.
        script = f"""<script>{{ // {secrets.token_hex(4)}
          const target = document.querySelector(".st-key-{key}");
          target?.setAttribute("tabindex", "-1");
          target?.focus({{ preventScroll: true }});
          target?.firstElementChild?.scrollIntoView({{ block: "nearest" }});
        }}</script>"""
        st.html(script, unsafe_allow_javascript=True)


def in_view(key: str) -> bool:
    """Tell whether the visitor has scrolled to the container in which this is called.

    It is for charts, which are slow to draw. So it answers only at a pause in the typing: the
    browser paints the tokens first, and the next key ends this run before the charts are made.
    """
    report: Json = st.session_state.setdefault(f"{key}-report", {"seen": False})
    mount("Lookout", f"{key}-lookout", {"seen": report["seen"]}, report.update)
    if report["seen"]:
        time.sleep(max(0, st.session_state.get("typed-at", 0) + _TYPING_PAUSE - time.monotonic()))
    return bool(report["seen"])


def within_limit(text: str) -> str:
    """Refuse typed text that is too long. It stays in its box."""
    if len(text.encode()) > limits.TYPED_TEXT:
        raise BPEError(
            f"This text is over {limits.megabytes(limits.TYPED_TEXT)}, the limit for a text box. "
            "Shorten it, or train on it as a file."
        )
    return text
