"""What compose.yaml starts, as plain processes on loopback: Caddy, and the replicas behind it.

The proxy reads the project's Caddyfile, and each replica runs the Dockerfile's command.
"""

import json
import os
import re
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.request import urlopen

from tests.browser.driving import ROOT, Server, free_port, wait_for_port

DOCKERFILE = (ROOT / "Dockerfile").read_text("utf-8").replace("\\\n", " ")
COMMAND = json.loads(re.search(r"^CMD (.*)", DOCKERFILE, re.MULTILINE)[1])
HEALTH_CHECK = re.search(r"^HEALTHCHECK .* CMD (.*)", DOCKERFILE, re.MULTILINE)[1]


@contextmanager
def proxy(port, replica_ports, environment=()):
    """Run Caddy. Yield its process, and a function that gives its log."""
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("w") as log:
        settings = {
            "BPE_LAB_SITE": f":{port}",
            "BPE_LAB_BIND": "127.0.0.1",
            "BPE_LAB_REPLICAS": " ".join(f"127.0.0.1:{one}" for one in replica_ports),
            "XDG_CONFIG_HOME": folder,
            "XDG_DATA_HOME": folder,
        }
        command = ["caddy", "run", "--config", ROOT / "Caddyfile"]
        variables = os.environ | dict(environment) | settings
        with subprocess.Popen(command, env=variables, stdout=log, stderr=log) as process:
            try:
                wait_for_port(port, process, Path(log.name).read_text)
                yield process, Path(log.name).read_text
            finally:
                process.kill()


class Deployment:
    """`url` is the app's address through the proxy, and `replicas` are the servers behind it."""

    def __init__(self, base_path="", replicas=2, environment=(), folder=ROOT):
        self.port, self.count, self.folder = free_port(), replicas, folder
        self.url = f"http://localhost:{self.port}{base_path}"
        self.environment = {"BPE_LAB_BASE_PATH": base_path} | dict(environment)

    def __enter__(self):
        with ExitStack() as stack:
            # Of two equal options the later counts, so the tests' own address is used.
            flags = (*COMMAND[2:], "--host", "127.0.0.1")
            options = {"environment": self.environment, "folder": self.folder}
            started = [Server(*flags, **options) for _ in range(self.count)]
            self.replicas = [stack.enter_context(server) for server in started]
            ports = [server.port for server in self.replicas]
            started = proxy(self.port, ports, self.environment)
            self.proxy, self.proxy_output = stack.enter_context(started)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def replicas_with_visitors(self):
        """List the replicas that have a session, by Streamlit's own count."""
        page = f"{self.environment['BPE_LAB_BASE_PATH']}/_stcore/metrics?families=active_sessions"
        return [
            server
            for server in self.replicas
            if b"active_sessions 0" not in urlopen(server.url + page).read()
        ]
