"""What surrounds every page: the navigation, the menus in the header, and the error handler."""

import gc
import logging
import os
import threading
import time
from dataclasses import replace
from typing import get_args

import streamlit as st

from bpe.teaching import exhibits
from bpe.ui import browser, figure_menu
from bpe.ui.widgets import components, messages
from bpe.ui.workspace import autosave, menus, state
from bpe.ui.workspace.schema import Page

_STYLE = f"<style>{exhibits.STYLE.read_text('utf-8')}{browser.read('page.css')}</style>"
_COLLECTION_SECONDS = 20
_this_run = threading.local()
_last_collection: float | None = None


def guard() -> None:
    """Run the shell around the calling page, unless it is running already.

    Each page starts with this, because on a cold server a deep link runs the page without app.py.
    """
    if not getattr(_this_run, "in_shell", False):
        run()
        st.stop()


def link_to(page: Page, label: str) -> None:
    """Show a link to another page."""
    arrow = ":material/arrow_forward:"
    st.page_link(f"pages/{page}.py", label=label, icon=arrow, icon_position="right")


def run() -> None:
    """Draw the header and the page that the address names."""
    st.set_page_config(layout="wide", page_icon=browser.read("icon.svg"))
    pages = {
        name: st.Page(f"pages/{name}.py", title=name.capitalize(), default=name == "train")
        for name in get_args(Page)
    }
    current = st.navigation(list(pages.values()), position="top")
    name = next(name for name, page in pages.items() if page.url_path == current.url_path)
    st.set_page_config(page_title=f"{current.title} · BPE Lab")
    st.logo(browser.read("logo.svg"))
    st.session_state["page_path"] = current.url_path
    if state.get().page != (wanted := st.session_state.get("go_to", name)):
        state.put(replace(state.get(), page=wanted))

    _this_run.in_shell = True
    try:
        offstage, floating = st.container(key="offstage"), st.container(key="floating")
        offstage.html(_STYLE)
        autosave.listen()
        if autosave.is_awaited():
            with offstage:
                autosave.mount()
            with floating:
                autosave.wait()
            st.rerun()
        menus.open_link(name)
        if (wanted := st.session_state.pop("go_to", name)) != name:
            st.switch_page(pages[wanted])
        with offstage:
            autosave.mount()
        with floating:
            menus.notices()
        with st.container(key="corner", horizontal=True, gap="xsmall", wrap=False):
            figure_place = st.container(width="content")
            menus.history()
            player_place = menus.share()
        with st.empty():
            messages.show_refusal()
        state.start_run()
        with figure_menu.around_page(figure_place):
            with messages.explained():
                current.run()
            if player_place:
                with player_place:
                    figure_menu.player_button()
        with offstage:
            components.move_focus()
            components.release_held_clicks()
    except Exception as error:
        if os.environ.get("BPE_LAB_DEBUG"):
            raise
        logging.getLogger("bpe").error("The %s page failed: %s", name, type(error).__name__)
        messages.say(
            "Something went wrong inside BPE Lab. Your text is kept; try a change.", "error"
        )
    finally:
        _this_run.in_shell = False
        _collect_garbage()


def _collect_garbage() -> None:
    """Make a full collection now and then. It stops every visitor while it lasts.

    Streamlit would make one after every run, which is turned off. Most of the cycles that a run
    leaves are found while they are young, which is quick. But closed sessions are old cycles that
    hold their texts.
    """
    global _last_collection
    if _last_collection and time.monotonic() < _last_collection + _COLLECTION_SECONDS:
        return
    is_first, _last_collection = _last_collection is None, time.monotonic()
    gc.collect()
    if is_first:
        gc.freeze()  # the libraries are loaded by now, and need never be looked through again
        gc.set_threshold(5000, 20, 10**9)  # so that Python starts no full collection itself
