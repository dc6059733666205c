"""Saving a visitor's work in their browser, and opening what the browser has stored.

The server keeps nothing between sessions. The browser (`browser/autosave.js`) keeps *rows*: one for
each tab's present work, and one for each workspace that a change replaced. Every run sends it the
rows to save, and perhaps one request: to list its rows, to send some of their parts (a few at a
time, since Streamlit limits the size of a message), to delete some rows, or to erase them all.
"""

import secrets
import time
from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import streamlit as st

from bpe import limits
from bpe.display.legend import Json
from bpe.errors import BPEError
from bpe.ui import hosting
from bpe.ui.widgets import components, messages
from bpe.ui.workspace import contents, migrations, records, state
from bpe.ui.workspace.answers import Answers
from bpe.ui.workspace.records import OtherVisits, Record
from bpe.ui.workspace.schema import Workspace

PARTS_AT_ONCE = 2
PATIENCE_SECONDS = 10  # for each of the browser's answers
ROWS_ALWAYS_KEPT = 100  # an older row goes once all of its work is in newer ones
_MOST_UNCONFIRMED = 8  # rows sent with every run, before the browser is asked if it has them


@dataclass(frozen=True)
class Row:
    """One stored workspace."""

    id: str
    tab: str  # the tab that stored it; the row of a tab's present work has the tab's own id
    cause: str  # what replaced it, to complete "Before …"; empty for a tab's present work
    saved_at: float  # in milliseconds, by the browser's clock; 0 until the browser has listed it
    written: str

    @cached_property
    def outline(self) -> Record | None:
        """What the row holds, with stand-ins for long texts, or None if it cannot be read."""
        with suppress(BPEError):
            return records.read(self.written)
        return None

    def for_browser(self) -> Json:
        """Give the row as the browser stores it."""
        named = {"session": self.id, "tab": self.tab, "cause": self.cause, "savedAt": self.saved_at}
        return named | {"record": self.written, "digests": records.digests(self.written)}


@dataclass
class _Opening:
    """A row that is being opened, while its parts arrive."""

    row: Row
    cause: str
    parts: dict[str, str] = field(default_factory=dict)


@dataclass
class Session:
    """What this session knows of the browser's storage."""

    name: str = field(default_factory=lambda: secrets.token_hex(8))
    tab: str = ""  # until the browser has said which tab this is, nothing is saved
    arrived: bool = False  # the visitor came to this address afresh, and not by reloading it
    other_visits: OtherVisits = "offered"
    link: Workspace | None = None  # the last link that was opened, to open over restored work
    failed: bool = False  # the browser has refused to store something
    reconnected_at: float | None = None

    request: Json | None = None
    last_heard: float = field(default_factory=time.monotonic)
    opening: _Opening | None = None

    stored: list[Row] = field(default_factory=list)  # as the browser last listed them, newest first
    unconfirmed: list[Row] = field(default_factory=list)  # newest first
    present: tuple[Record, str] | None = None  # with its written form
    writer: records.Writer = field(default_factory=records.Writer)
    sent: set[str] = field(default_factory=set)  # the digests of the parts that the browser has


def session() -> Session:
    """Give this session's side of the exchange. A new one starts by asking for the rows."""
    if "autosave-session" not in st.session_state:
        st.session_state["autosave-session"] = Session()
        ask()
    found: Session = st.session_state["autosave-session"]
    return found


def ask(**request: object) -> None:
    """Ask the browser for `parts`, or else for its rows, after any `delete` or `erase`."""
    session().request = {"id": secrets.token_hex(4), **request}
    session().last_heard = time.monotonic()


def _queue_history() -> None:
    """Make rows of the workspaces that were replaced. Each is sent until the browser lists it."""
    own = session()
    for cause, workspace in state.take_replaced():
        row = Row(secrets.token_hex(8), own.tab, cause, 0, own.writer.write(Record(workspace)))
        own.unconfirmed.insert(0, row)
    while own.unconfirmed[1:] and own.writer.bulk > limits.WORKSPACE:  # only if storing fails
        own.unconfirmed.pop()
        own.writer.keep_only(_digests([*own.unconfirmed, present_row()]))
    if own.unconfirmed[_MOST_UNCONFIRMED:] and not (own.request or own.failed):
        ask()


def mount() -> None:
    """Put the browser's side on the page, and give it the rows to save."""
    _queue_history()
    own = session()
    rows = [present_row(), *own.unconfirmed]
    own.writer.keep_only(digests := _digests(rows))
    if not own.tab or own.opening:
        rows, digests = [], []
    unsent = [digest for digest in digests if digest not in own.sent][:PARTS_AT_ONCE]
    own.sent = own.sent.intersection(digests).union(unsent)
    data = {
        "session": own.name,
        "request": own.request,
        "rows": [replace(row, tab=row.tab or own.tab).for_browser() for row in rows],
        "parts": own.writer.parts(unsent),
    }
    components.mount("Autosave", "autosave", data, _on_message)
    if not own.tab:  # the browser's first answer shows that the code has arrived
        components.send_library()


def present_row() -> Row:
    """Give the row that holds this tab's present work."""
    own = session()
    record = Record(state.get(), state.answers(), own.other_visits)
    if not own.present or own.present[0] != record:
        own.present = record, own.writer.write(record)
    return Row(own.tab, own.tab, "", 0, own.present[1])


def _digests(rows: list[Row]) -> list[str]:
    return list(dict.fromkeys(digest for row in rows for digest in records.digests(row.written)))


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
    opening, place = session().opening, st.empty()
    if opening and opening.parts:
        messages.say("Fetching your files from this browser…", "info")
    while is_awaited():
        time.sleep(0.1)
        place.empty()  # each call to Streamlit lets it end this run


def _on_message(message: Json) -> None:
    own = session()
    if message.get("session") != own.name:
        return
    own.last_heard, own.failed = time.monotonic(), bool(message.get("failed"))
    missing = set(message.get("missing", ()))
    own.sent -= missing
    if gone := missing - own.writer.digests:  # an earlier version's, deleted from the browser
        own.unconfirmed = [row for row in own.unconfirmed if gone.isdisjoint(_digests([row]))]
    reply = message.get("reply")
    if not (own.request and reply and reply["id"] == own.request["id"]):
        return
    own.request = None
    if own.opening:
        own.opening.parts |= reply.get("parts", {})
        _go_on_opening(own.opening, is_complete=not reply.get("parts"))
        return
    _take_rows(reply)
    if not own.tab:
        own.tab, own.arrived = reply["tab"], bool(reply.get("arrived"))
        own.reconnected_at = time.monotonic() if message["reconnected"] else None
        _begin(reply)


def _take_rows(listing: Json) -> None:
    """Note the browser's rows. Those of an earlier version are saved again in the present form."""
    own, unconfirmed = session(), {row.id: row for row in session().unconfirmed}
    own.stored = []
    for given in sorted(migrations.upgrade_listing(listing), key=lambda one: -one["savedAt"]):
        cause = given.get("cause", "")
        row = Row(given["session"], given["tab"], cause, given["savedAt"], given["record"])
        own.stored.append(row)
        unconfirmed.pop(row.id, None)
        if given.get("old"):
            unconfirmed[row.id] = row
    own.unconfirmed = list(unconfirmed.values())


def _begin(reply: Json) -> None:
    """Open this tab's work after a reload, or else what a new visit starts from."""
    own = session()
    mine = next((row for row in own.stored if row.id == reply["origin"]), None)
    if not hosting.is_shared():
        own.other_visits = "shown"
    elif mine and mine.outline:
        own.other_visits = mine.outline.other_visits
    if mine:
        open_row(replace(mine, tab=own.tab))
    elif own.other_visits == "shown":
        continue_other_visit()
    if not own.request and (redundant := list(_redundant(own.stored))):
        ask(delete=redundant)


def _redundant(rows: list[Row]) -> Iterator[str]:
    """Yield the ids of the old rows that hold no work or answer which a newer one lacks."""
    newer: set[Hashable] = set()
    for place, row in enumerate(rows if rows[ROWS_ALWAYS_KEPT:] else ()):
        if row.outline:
            held = work_in(row.outline)
            if place >= ROWS_ALWAYS_KEPT and held <= newer:
                yield row.id
            newer |= held


def work_in(record: Record) -> set[Hashable]:
    """Collect all that the visitor has put into a record."""
    pieces = (piece for item in contents.own_work(record.workspace) for piece in item.pieces)
    return {*pieces, *record.answers.attempts, *record.answers.replies}


def continue_other_visit() -> None:
    """Go on from the work that was changed last in this browser, with the answers of all tabs."""
    own = session()
    others = [row for row in own.stored if row.id != own.tab and not row.cause and row.outline]
    if own.other_visits != "shown":  # the last visit may have started clean, and done nothing
        others = [row for row in others if row.outline and work_in(row.outline)] or others
    own.other_visits = "shown"
    for row in others:
        assert row.outline
        state.put_answers(row.outline.answers.merged(state.answers()))
    if others:
        open_row(others[0])


def open_row(row: Row, cause: str = "") -> None:
    """Make a stored row the present work, once its parts are here.

    With a `cause`, the visitor has chosen the row in History, and its page opens too.
    """
    own = session()
    own.opening = _Opening(row, cause, own.writer.parts(records.digests(row.written)))
    _go_on_opening(own.opening)


def _go_on_opening(opening: _Opening, is_complete: bool = False) -> None:
    own, row = session(), opening.row
    wanted = [digest for digest in records.digests(row.written) if digest not in opening.parts]
    if wanted and not is_complete and sum(map(len, opening.parts.values())) < records.MOST_BULK:
        ask(parts=wanted[:PARTS_AT_ONCE])
        return
    own.opening = None
    try:
        record = records.read(row.written, opening.parts)
    except BPEError as error:
        if row.id == own.tab:  # this tab is about to save over it
            own.unconfirmed.insert(0, replace(row, id=secrets.token_hex(8), cause="a reload"))
        messages.refuse(str(error))
        return
    own.sent |= opening.parts.keys()
    workspace = record.workspace
    if not may_show_private(row, by_choice=bool(opening.cause)):
        workspace = contents.without_private(workspace)
    if opening.cause:
        state.put(workspace, cause=opening.cause)
        state.go_to(workspace.page)
        return
    state.put_answers(record.answers.merged(state.answers()))
    if own.arrived and state.get().page == "learn":  # the lesson's own address opens its start
        workspace = workspace.changed("learn", chapter=state.get().learn.chapter)
    state.put(replace(workspace, page=state.get().page))
    if own.link:
        state.put(contents.with_link(state.get(), own.link), cause="opening a link")


def may_show_private(row: Row, by_choice: bool = True) -> bool:
    """Tell whether a row's private work may be shown in this tab.

    Another visit's never opens by itself, and on a shared server it cannot be chosen either.
    """
    return row.tab in ("", session().tab) or (by_choice and not hosting.is_shared())


def delete(ids: list[str]) -> None:
    """Delete some rows for good."""
    own = session()
    own.stored = [row for row in own.stored if row.id not in ids]
    own.unconfirmed = [row for row in own.unconfirmed if row.id not in ids]
    ask(delete=[*(own.request or {}).get("delete", ()), *ids])


def erase(keep: Workspace) -> None:
    """Delete all work and answers but `keep` from the browser, which then reloads its tabs.

    Only a reload makes Streamlit's widgets forget what was typed into them.
    """
    own = session()
    own.stored, own.unconfirmed, own.sent, own.link = [], [], set(), None
    state.put(keep)
    state.put_answers(Answers())
    state.take_replaced()
    state.close_notice()
    ask(erase=True)
