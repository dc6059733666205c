"""A visitor without a browser, who speaks Streamlit's own protocol to a server on loopback."""

import asyncio
import html
import json
import random
import re
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from bpe.limits import MB

PATIENCE = 240  # seconds


@dataclass
class Reply:
    seconds: float = 0
    errors: list[str] = field(default_factory=list)
    components: list[str] = field(default_factory=list)


@dataclass
class Visitor:
    socket: ClientConnection
    box: str = ""  # the id of the page's text box

    async def open(self, packed: str, page: str = "") -> Reply:
        """Take up a packed workspace, as a link or a changed setting does."""
        request = BackMsg()
        request.rerun_script.query_string = f"w={packed}"
        request.rerun_script.page_name = page
        return await self._ask(request)

    async def type(self, text: str) -> Reply:
        request = BackMsg()
        widget = request.rerun_script.widget_states.widgets.add()
        widget.id = self.box
        widget.json_value = json.dumps({"said": {"text": text, "edit": random.random()}})
        return await self._ask(request)

    async def _ask(self, request: BackMsg) -> Reply:
        reply, start = Reply(), time.monotonic()
        await self.socket.send(request.SerializeToString())
        async with asyncio.timeout(PATIENCE):
            while True:
                message = ForwardMsg.FromString(await self.socket.recv(decode=False))
                element = message.delta.new_element
                if name := element.bidi_component.component_name:
                    reply.components.append(name)
                    self.box = element.bidi_component.id if name == "bpe_textbox" else self.box
                reply.errors += map(html.unescape, re.findall('"alert">([^<]*)', element.html.body))
                reply.errors += ["an exception"] * element.HasField("exception")
                ended = message.HasField("script_finished")
                if ended and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                    reply.seconds = time.monotonic() - start
                    return reply


@asynccontextmanager
async def visit(port: int) -> AsyncIterator[Visitor]:
    address = f"ws://127.0.0.1:{port}/_stcore/stream"
    async with connect(address, max_size=None, proxy=None, ping_interval=None) as socket:
        yield Visitor(socket)


def memory(pid: int) -> float:
    """Resident MB of a server and its workers."""
    server, total = psutil.Process(pid), 0
    for process in (server, *server.children()):
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total / MB
