"""A visitor without a browser, who speaks Streamlit's own protocol to a server on loopback."""

import asyncio
import base64
import html
import json
import random
import re
import time
import zlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from bpe.limits import MB

PATIENCE = 240  # seconds
LONGEST_QUERY = 500_000
STEPS_ASKED_FOR = 400


@dataclass
class Reply:
    """What one run of the page gave, and how long it took."""

    seconds: float = 0
    errors: list[str] = field(default_factory=list)
    has_picture: bool = False


@dataclass
class Visitor:
    """One session. Each method acts as a person would, and waits for the page."""

    socket: ClientConnection
    ids: dict[str, str] = field(default_factory=dict)  # of the components on the page, by name
    sent: dict[str, str] = field(default_factory=dict)  # the JSON that each was last given
    cached: dict[str, ForwardMsg] = field(default_factory=dict)  # large messages, by their hash

    async def open(self, packed: str, page: str = "") -> Reply:
        """Take up a packed workspace, as a link or a changed setting does."""
        request = BackMsg()
        request.rerun_script.page_name = page
        is_long = len(packed) > LONGEST_QUERY  # Streamlit drops it, so come in as a reload does
        request.rerun_script.query_string = "" if is_long else f"w={packed}"
        reply = await self._ask(request)
        autosave = json.loads(self.sent.get("bpe_autosave", "{}"))
        if not autosave.get("request"):
            return reply
        listing = {"id": autosave["request"]["id"], "tab": "tab", "origin": "tab"}
        listing["rows"] = autosave["rows"]  # as if they had been stored
        if is_long:
            workspace = json.loads(zlib.decompress(base64.urlsafe_b64decode(packed + "==")))
            row = {"session": "tab", "tab": "tab", "savedAt": 1, "digests": []}
            listing["rows"] = [row | {"record": json.dumps({"workspace": workspace})}]
        said = {"session": autosave["session"], "reconnected": False, "reply": listing}
        request.rerun_script.query_string = ""
        again = await self._say("bpe_autosave", said, request)
        return again if is_long else reply

    async def type(self, text: str) -> Reply:
        """Put a text in the page's text box."""
        return await self._say("bpe_textbox", {"text": text, "edit": random.random()}, BackMsg())

    async def step(self, steps: int) -> Reply:
        """Move the player forward, and report that as the player does once it has settled."""
        if "bpe_player" in self.sent:  # the release's
            player = json.loads(self.sent["bpe_player"])
            event = {name: player[name] for name in ("seek", "owner")} | player["options"]
            return await self._say(
                "bpe_player", event | {"step": player["step"] + steps}, BackMsg()
            )
        player = json.loads(self.sent["bpe_picture"])
        window, step = json.loads(player.pop("picture")), player["step"] + steps
        shown = {name: window[name] for name in ("name", "page", "request")}
        if step >= window["first"] + len(window["frames"]):
            shown["request"] = {"step": step, "page": 0, "steps": STEPS_ASKED_FOR}
        event = player | shown | {"step": step, "stepsDone": step}
        return await self._say("bpe_picture", event, BackMsg())

    async def scroll_to_the_charts(self) -> Reply:
        """Bring the Train page's charts into view."""
        return await self._say("bpe_lookout", {"seen": True}, BackMsg())

    async def _say(self, component: str, said: dict[str, object], request: BackMsg) -> Reply:
        event = said | {"nonce": random.random()}
        widget = request.rerun_script.widget_states.widgets.add()
        widget.id, widget.json_value = self.ids[component], json.dumps({"event": event})
        return await self._ask(request)

    async def _ask(self, request: BackMsg) -> Reply:
        reply, start = Reply(), time.monotonic()
        earlier, self.cached = self.cached, {}
        request.rerun_script.cached_message_hashes.extend(earlier)
        await self.socket.send(request.SerializeToString())
        async with asyncio.timeout(PATIENCE):
            while True:
                message = ForwardMsg.FromString(await self.socket.recv(decode=False))
                if message.ref_hash:
                    message = earlier[message.ref_hash]
                if message.metadata.cacheable:
                    self.cached[message.hash] = message
                element = message.delta.new_element
                if name := element.bidi_component.component_name:
                    reply.has_picture |= name in ("bpe_picture", "bpe_player")
                    self.ids[name] = element.bidi_component.id
                    self.sent[name] = element.bidi_component.json
                reply.errors += map(html.unescape, re.findall('"alert">([^<]*)', element.html.body))
                reply.errors += ["an exception"] * element.HasField("exception")
                ended = message.HasField("script_finished")
                if ended and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                    reply.seconds = time.monotonic() - start
                    return reply


@asynccontextmanager
async def visit(port: int) -> AsyncIterator[Visitor]:
    """Connect a new visitor to the server on this port."""
    address = f"ws://127.0.0.1:{port}/_stcore/stream"
    async with connect(address, max_size=None, proxy=None, ping_interval=None) as socket:
        yield Visitor(socket)


def memory(pid: int) -> float:
    """Measure the resident memory of a server and its workers, in MB."""
    server, total = psutil.Process(pid), 0
    for process in (server, *server.children()):
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total / MB


def cpu_seconds(pid: int) -> float:
    """Measure the CPU time that a process has used so far, without its children."""
    times = psutil.Process(pid).cpu_times()
    return times.user + times.system


def workers_cpu_seconds(pid: int) -> float:
    """Measure the CPU time that a server's workers have used so far, those that have ended too."""
    server = psutil.Process(pid)
    total = server.cpu_times().children_user + server.cpu_times().children_system
    for worker in server.children():
        with suppress(psutil.Error):
            total += cpu_seconds(worker.pid)
    return total
