"""The Chat tab's list of messages, which the visitor edits."""

from dataclasses import replace
from functools import partial
from typing import Any, get_args

import streamlit as st

from bpe import limits
from bpe.errors import BPEError, valid_text
from bpe.ui.widgets import components
from bpe.ui.workspace import state
from bpe.ui.workspace.sections.encoding import ChatMessage, Role


def rows() -> None:
    """Show each message with its role, its text and a button that removes it."""
    messages = _messages()
    for place, message in enumerate(messages[: limits.APP_MESSAGES]):
        _row(place, message, len(messages))


def add_button() -> None:
    """Show the button that adds the next turn."""
    is_full = len(_messages()) >= limits.APP_MESSAGES
    why = f"The app holds up to {limits.APP_MESSAGES} messages." if is_full else None
    st.button("Add a message", icon=":material/add:", on_click=_add, disabled=is_full, help=why)


def checked() -> tuple[ChatMessage, ...]:
    """Give the messages. A link or a file may have brought more than the page has room for."""
    if len(_messages()) > limits.APP_MESSAGES:
        raise BPEError(
            f"This conversation has {len(_messages()):,} messages, and the app shows the first "
            f"{limits.APP_MESSAGES}. Remove some, or use the command `bpe-lab encode --chat`."
        )
    return _messages()


def type_as_user(text: str) -> None:
    """Add some text to the last user message, or start one with it."""
    messages = _messages()
    places = [place for place, message in enumerate(messages) if message.role == "user"]
    if not places:
        state.edit("encoding", "messages", (*messages, ChatMessage("user", text)))
    elif not messages[places[-1]].content.endswith(text):  # a double-click types it once
        _edit(places[-1], content=messages[places[-1]].content + text)


def _messages() -> tuple[ChatMessage, ...]:
    return state.get().encoding.messages


def _row(place: int, message: ChatMessage, count: int) -> None:
    number, role_key = place + 1, f"chat-role-{place}"
    if st.session_state.get(role_key) != message.role:
        st.session_state[role_key] = message.role
    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        st.selectbox(
            f"Role of message {number}",
            get_args(Role),
            key=role_key,
            on_change=lambda: _edit(place, role=st.session_state[role_key]),
            label_visibility="collapsed",
            width=120,
        )
        components.live_box(
            f"Message {number}",
            f"box-chat-{place}",
            message.content,
            lambda text: _edit(place, content=valid_text(text)),
            rows=min(max(message.content.count("\n") + 1, len(message.content) // 45 + 1), 6),
            placeholder=f"Message {number}",
        )
        # The count is in the key, so that a late second click finds no button.
        st.button(
            f"Remove message {number}",
            f"chat-remove-{place}-of-{count}",
            on_click=partial(_remove, place),
            type="tertiary",
            icon=":material/close:",
        )


def _edit(place: int, **fields: Any) -> None:
    edited = (replace(old, **fields) if n == place else old for n, old in enumerate(_messages()))
    state.edit("encoding", "messages", tuple(edited))


def _add() -> None:
    messages = _messages()
    role: Role = "assistant" if messages and messages[-1].role == "user" else "user"
    state.edit("encoding", "messages", (*messages, ChatMessage(role)))


def _remove(place: int) -> None:
    rest = _messages()[:place] + _messages()[place + 1 :]
    state.put(state.get().changed("encoding", messages=rest), cause="removing a message")
