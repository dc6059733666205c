"""Saving a visitor's work in their browser, and opening what the browser has stored.

The server keeps nothing between sessions. Every run sends the browser (`browser/autosave.js`) the
rows to save, and perhaps one request: to list its rows, to send some of their parts (a few at a
time, since Streamlit limits the size of a message), to delete some rows, or to erase them all.

Streamlit may stop a run or a callback wherever it touches `st.session_state`, and then never calls
that callback again. So each run looks for the browser's answer itself, and a `Session`, which takes
it in, does not touch Streamlit.
"""

import secrets
import threading
import time
from collections.abc import Hashable
from dataclasses import dataclass, replace

import msgspec
import streamlit as st

from bpe import limits
from bpe.display.legend import Json
from bpe.errors import BPEError
from bpe.ui import hosting
from bpe.ui.widgets import components, messages
from bpe.ui.workspace import contents, migrations, state, storage
from bpe.ui.workspace.schema import Answers, Workspace
from bpe.ui.workspace.storage import Content, OtherVisits, Row

PARTS_AT_ONCE = 2
PATIENCE_SECONDS = 10  # for each of the browser's answers
ROWS_ALWAYS_KEPT = 100  # an older row goes once all of its work is in newer ones
_MOST_UNCONFIRMED = 8  # rows sent with every run, before the browser is asked if it has them


@dataclass
class _Opening:
    """A row that is being opened, while its parts arrive."""

    row: Row
    cause: str  # if the visitor has chosen it in History
    others: list[Row]  # whose answers come with it
    parts: dict[str, str]
    wanted: list[str]  # the digests that are still to be asked for


class Session:
    """What this session knows of the browser's storage."""

    def __init__(self, is_shared: bool) -> None:
        self.name, self.is_shared = secrets.token_hex(8), is_shared
        self.tab = ""  # until the browser has said which tab this is, nothing is saved
        self.arrived = False  # the visitor came to this address afresh, and not by reloading it
        self.reconnected = False  # the tab has lost its connection to an earlier session
        self.failed = False  # the browser has refused to store something
        self.other_visits: OtherVisits = "offered" if is_shared else "shown"
        self.link: Workspace | None = None  # the last one opened, to open over restored work
        self.opening: _Opening | None = None

        self.stored: list[Row] = []  # as the browser last listed them, newest first
        self.unconfirmed: list[Row] = []  # newest first; each is sent until the browser lists it
        self.texts: storage.Texts = {}  # those that the present row and the unconfirmed ones need
        self.sent: set[str] = set()  # the digests of the parts that the browser has
        self.present = storage.to_row(Content(), {})
        self._content = Content()  # that `present` was written from

        self._heard: object = None  # the last message's nonce
        self._lock = threading.Lock()  # a run that is told to stop goes on beside the next one
        self.ask()

    def ask(self, **request: object) -> None:
        """Ask the browser for `parts`, or else for its rows, after any `delete` or `erase`."""
        self.request: Json = {"id": secrets.token_hex(4), **request}
        self.last_heard = time.monotonic()

    def hear(self, message: Json) -> None:
        """Take in the browser's latest message, unless that has been done."""
        with self._lock:
            if message.get("session") != self.name or message["nonce"] == self._heard:
                return
            self._heard, self.last_heard = message["nonce"], time.monotonic()
            self.failed, missing = bool(message.get("failed")), set(message.get("missing", ()))
            self.sent -= missing
            gone = missing.difference(*self.texts.values())  # an earlier version's, since deleted
            self.unconfirmed = [row for row in self.unconfirmed if gone.isdisjoint(row.digests)]
            reply = message.get("reply")
            if not reply or reply["id"] != self.request.get("id"):
                return
            asked, self.request = self.request, {}
            if "parts" not in asked:
                self._take_rows(reply)
            elif self.opening:
                self.opening.parts |= reply.get("parts", {})
            if not self.tab:
                self.reconnected = message["reconnected"]
                self._begin(reply)

    def _take_rows(self, listing: Json) -> None:
        """Note the browser's rows. Those of an earlier version are saved again in today's form."""
        listed, old = (msgspec.convert(one, list[Row]) for one in migrations.upgrade_rows(listing))
        self.stored = sorted(listed + old, key=lambda row: -row.saved_at)
        ids = {row.id for row in self.stored}
        self.unconfirmed = [row for row in self.unconfirmed if row.id not in ids] + old

    def _begin(self, reply: Json) -> None:
        """Open this tab's work after a reload, or else what a new visit starts from."""
        self.tab, self.arrived = reply["tab"], bool(reply.get("arrived"))
        if mine := next((row for row in self.stored if row.id == reply["origin"]), None):
            self.other_visits = mine.outline.other_visits if self.is_shared else "shown"
            self.open(msgspec.structs.replace(mine, tab=self.tab))
        elif not self.is_shared:
            self.continue_other_visit()
        if self.stored[ROWS_ALWAYS_KEPT:] and (redundant := _redundant(self.stored)):
            self.ask(delete=redundant)

    def continue_other_visit(self) -> None:
        """Go on from the work that was changed last in this browser, with all tabs' answers."""
        tabs = [row for row in self.stored if row.id != self.tab and not row.cause]
        tabs = [row for row in tabs if row.outline is not storage.UNREADABLE]
        if self.other_visits != "shown":  # the last visit may have started clean, and done nothing
            tabs = [row for row in tabs if row.outline.work()] or tabs
        self.other_visits = "shown"
        if tabs:
            self.open(tabs[0], others=tabs[1:])

    def open(self, row: Row, cause: str = "", others: list[Row] | None = None) -> None:
        """Start to make a row the present work. With a `cause`, its page opens too."""
        parts = storage.parts_of(self.texts, row.digests)
        wanted = [digest for digest in row.digests if digest not in parts]
        self.opening = _Opening(row, cause, others or [], parts, wanted)

    def is_own(self, row: Row) -> bool:
        """Tell whether a row comes from this tab."""
        return row.tab in ("", self.tab)

    def visible(self, row: Row, workspace: Workspace, by_choice: bool = True) -> Workspace:
        """Take out of a row's workspace the private work that this tab may not show.

        Another visit's never opens by itself, and on a shared server it cannot be chosen either.
        """
        may_show = self.is_own(row) or (by_choice and not self.is_shared)
        return workspace if may_show else contents.without_private(workspace)

    def delete(self, ids: list[str]) -> None:
        """Delete some rows for good."""
        self.stored = [row for row in self.stored if row.id not in ids]
        self.unconfirmed = [row for row in self.unconfirmed if row.id not in ids]
        self.ask(delete=[*self.request.get("delete", ()), *ids])

    def save(self, content: Content, replaced: list[tuple[str, Workspace]]) -> Json:
        """Give the browser's data: the present work, and the workspaces that changes replaced."""
        while replaced:
            cause, workspace = replaced.pop(0)
            row = storage.to_row(Content(workspace), self.texts, secrets.token_hex(8), cause)
            self.unconfirmed.insert(0, row)
        if content != self._content:
            self._content, self.present = content, storage.to_row(content, self.texts)
        while self._tidy() > limits.WORKSPACE and self.unconfirmed[1:]:  # only if storing fails
            self.unconfirmed.pop()
        if self.unconfirmed[_MOST_UNCONFIRMED:] and not (self.request or self.failed):
            self.ask()
        rows = [self.present, *self.unconfirmed] if self.tab and not self.opening else []
        for row in rows:
            row.id, row.tab = row.id or self.tab, row.tab or self.tab
        digests = dict.fromkeys(digest for row in rows for digest in row.digests)
        unsent = [digest for digest in digests if digest not in self.sent][:PARTS_AT_ONCE]
        self.sent = self.sent.intersection(digests).union(unsent)
        data = {"rows": msgspec.to_builtins(rows), "parts": storage.parts_of(self.texts, unsent)}
        return data | {"session": self.name, "request": self.request or None}

    def _tidy(self) -> int:
        """Let go of the long texts that no row to save needs, and give the length of the rest."""
        needed = {digest for row in (self.present, *self.unconfirmed) for digest in row.digests}
        self.texts = {text: own for text, own in self.texts.items() if needed.issuperset(own)}
        return sum(map(len, self.texts))


def _redundant(stored: list[Row]) -> list[str]:
    """List the ids of the old rows that hold no work or answer which a newer one lacks."""
    found, newer = [], set[Hashable]()
    for place, row in enumerate(stored):
        held = row.outline.work()
        if place >= ROWS_ALWAYS_KEPT and held <= newer and row.outline is not storage.UNREADABLE:
            found.append(row.id)
        newer |= held
    return found


def session() -> Session:
    """Give this session's side of the exchange."""
    if "autosave-session" not in st.session_state:
        st.session_state["autosave-session"] = Session(hosting.is_shared())
    found: Session = st.session_state["autosave-session"]
    return found


def listen() -> None:
    """Take in what the browser has said, and open a row once all of its parts are here."""
    own = session()
    own.hear(components.last_event("autosave"))
    if not (opening := own.opening) or "parts" in own.request:
        return
    if opening.wanted and sum(map(len, opening.parts.values())) < storage.MOST_BULK:
        own.ask(parts=opening.wanted[:PARTS_AT_ONCE])
        del opening.wanted[:PARTS_AT_ONCE]
        return
    with messages.refusing():
        _restore(own, opening)
    own.opening = None  # last, so that the next run does this again if this one is stopped


def _restore(own: Session, opening: _Opening) -> None:
    """Make the row that has arrived the visitor's workspace."""
    row = opening.row
    try:
        content = row.read(opening.parts)
    except BPEError:
        if row.id == own.tab:  # this tab is about to save over it
            copy = Row(row.written, row.digests, secrets.token_hex(8), own.tab, "a reload")
            own.unconfirmed.insert(0, copy)
        raise
    own.sent |= opening.parts.keys()
    workspace = own.visible(row, content.workspace, by_choice=bool(opening.cause))
    if opening.cause:
        state.put(workspace, cause=opening.cause)
        state.go_to(workspace.page)
        return
    for older in (content, *(other.outline for other in opening.others)):
        state.put_answers(older.answers.merged(state.answers()))
    if own.arrived and state.get().page == "learn":  # the lesson's own address opens its start
        workspace = workspace.changed("learn", chapter=state.get().learn.chapter)
    state.put(replace(workspace, page=state.get().page))
    if own.link:
        state.put(contents.with_link(state.get(), own.link), cause="opening a link")


def mount() -> None:
    """Put the browser's side on the page, and give it the rows to save."""
    own = session()
    content = Content(state.get(), state.answers(), own.other_visits)
    components.mount("Autosave", "autosave", own.save(content, state.changes().replaced))
    if not own.tab:  # the browser's first answer shows that the code has arrived
        components.send_library()


def is_awaited() -> bool:
    """Tell whether the work to draw is still on its way from the browser."""
    own = session()
    has_browser = st.context.url is not None  # a script that tests the app has none
    in_time = time.monotonic() < own.last_heard + PATIENCE_SECONDS
    return has_browser and in_time and bool(own.opening or not own.tab)


def wait() -> None:
    """Stay in this run until the browser's answer starts another, or until patience runs out.

    Streamlit leaves the old page on screen until a run ends. So a page is drawn only once, and
    after a lost connection its boxes stay as they are, with whatever is being typed in them.
    """
    if (opening := session().opening) and opening.parts:
        messages.say("Fetching your files from this browser…", "info")
    while is_awaited():  # each look at the session lets Streamlit end this run
        time.sleep(0.1)


def erase(keep: Workspace) -> None:
    """Delete all work and answers but `keep` from the browser, which then reloads its tabs.

    Only a reload makes Streamlit's widgets forget what was typed into them.
    """
    own = session()
    state.put(keep, by_player=True)
    state.put_answers(Answers())
    st.session_state.pop("changes", None)
    own.stored, own.unconfirmed, own.sent, own.link = [], [], set(), None
    own.ask(erase=True)
