"""`bpe-lab serve`: starting the app, and finding the address at which a class reaches it."""

import ipaddress
import os
import re
import runpy
import socket
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import click

from bpe.errors import BPEError, quoted
from bpe.formats import catalogue

NOTHING = "none"
_PATH = re.compile(r"/?([\w~-][\w.~-]*(/|$))*", re.ASCII)
_USUAL_PORTS = range(8501, 8600)
_LOOPBACK = "127.0.0.1"
_EVERYWHERE = "0.0.0.0"

# Adapters that lead only to this machine's own containers and virtual machines, or into a VPN.
_VIRTUAL = re.compile(
    r"""^(docker|br-|veth(?!ernet)|virbr|lx[cd]br|incusbr|podman|cni|flannel)  # Linux
    | ^(bridge1\d\d|vmenet|vnic|awdl|llw)  # macOS
    | ^vEthernet\ \((WSL|Default\ Switch|nat|Docker)  # Windows; an external switch is real
    | vmnet|vmware|vboxnet|virtualbox
    | ^(u?tun|tap|wg|zt)|tailscale|zerotier|vpn""",
    re.IGNORECASE | re.VERBOSE,
)


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), metavar="N", help="The port to listen on.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.option("--classroom", is_flag=True, help="Listen on the network, and print the address.")
@click.option(
    "--allow",
    metavar="NAME",
    multiple=True,
    help="A vocabulary that visitors may use on a server they can reach, or 'none'. Can be "
    f"repeated.  [default: {', '.join(catalogue.TITLES)}]",
)
@click.option(
    "--host", metavar="ADDRESS", help="The IPv4 address to listen on: 0.0.0.0 in a container."
)
@click.option(
    "--base-path",
    metavar="PATH",
    envvar=["BPE_LAB_BASE_PATH", "STREAMLIT_SERVER_BASE_URL_PATH"],
    help="Serve the app under a path, such as /bpe.",
)
def serve(
    port: int | None,
    no_browser: bool,
    classroom: bool,
    allow: tuple[str, ...],
    host: str | None,
    base_path: str | None,
) -> None:
    """Open the app.

    \b
    Examples:
      bpe-lab serve --port 8600 --no-browser
      bpe-lab serve --classroom --allow gpt2 --allow FacebookAI/roberta-base
    """
    if base_path and not _PATH.fullmatch(base_path):
        raise click.UsageError(
            f"Cannot serve under {quoted(base_path)}. Give a path such as /bpe or /nlp/bpe-lab."
        )
    if allow:
        _allow(list(dict.fromkeys(allow)))
    host = host or (_EVERYWHERE if classroom else _LOOPBACK)
    port = _free_port(host, port)
    path = f"/{(base_path or '').strip('/')}".rstrip("/")
    own_name = "localhost" if host in (_LOOPBACK, _EVERYWHERE) else host
    urls = _class_urls(host, port, path) if classroom or os.environ.get("BPE_LAB_ADDRESS") else []
    click.echo(f"BPE Lab is at http://{own_name}:{port}{path}   (Ctrl-C stops it)")
    if urls:
        os.environ["BPE_LAB_ADDRESS"] = urls[0]  # for links and QR codes
        click.echo(f"Students open {' or '.join(urls)}")
    elif classroom:
        click.echo("No network was found. To name an address, set BPE_LAB_ADDRESS.")
    options = {
        "server.address": host,
        "server.port": port,
        "server.baseUrlPath": path.lstrip("/"),
        "server.headless": no_browser,
        "server.fileWatcherType": "none",
        "browser.serverAddress": own_name,  # or Streamlit looks up the external address
        "browser.gatherUsageStats": False,
        "logger.hideWelcomeMessage": True,
        "logger.level": "warning",
    }
    package = Path(__file__).parents[1]  # app.py is inside it once installed, and else beside it
    script = next(filter(Path.exists, [package / "app" / "app.py", package.parent / "app.py"]))
    sys.argv[1:] = ["run", str(script), *(f"--{name}={to}" for name, to in options.items())]
    runpy.run_module("streamlit", run_name="__main__")  # as `python -m streamlit` does


def _allow(names: list[str]) -> None:
    """Tell the app which vocabularies to offer."""
    names = [] if names == [NOTHING] else names
    for name in names:
        if not catalogue.is_name(name):
            raise click.UsageError(
                f"Cannot allow {quoted(name)}. Give {', '.join(catalogue.NAMES)}, a Hugging Face "
                f"id in the form owner/name, or '{NOTHING}' on its own."
            )
    os.environ["BPE_LAB_ALLOW"] = ",".join(names)


def _class_urls(host: str, port: int, path: str) -> list[str]:
    """List the addresses for students: the one in BPE_LAB_ADDRESS, or this machine's own."""
    if given := os.environ.get("BPE_LAB_ADDRESS", "").rstrip("/"):
        if not given.startswith(("http://", "https://")):
            raise BPEError(
                f"BPE_LAB_ADDRESS is {quoted(given)}. It must start with http:// or https://."
            )
        return [given if urlsplit(given).path else given + path]
    hosts = network_addresses() if host == _EVERYWHERE else [host]
    return [f"http://{address}:{port}{path}" for address in hosts]


def network_addresses() -> list[str]:
    """List this machine's addresses on real networks, with the likeliest first.

    They are read from the adapters, so nothing is contacted.
    """
    import psutil  # only now, so that the other commands start sooner

    up = {name for name, status in psutil.net_if_stats().items() if status.isup}
    found = [
        ipaddress.IPv4Address(entry.address)
        for name, entries in psutil.net_if_addrs().items()
        if name in up and not _VIRTUAL.search(name)
        for entry in entries
        if entry.family == socket.AF_INET
    ]
    usable = [str(a) for a in found if not (a.is_loopback or a.is_link_local)]
    # Windows may give a virtual adapter a name like "Ethernet 2". But a machine takes the first
    # address of a network that it made itself, and never that of one that it has joined.
    return sorted(usable, key=lambda one: (one.endswith(".1"), not one.startswith("192.168.")))


def _free_port(host: str, wanted: int | None) -> int:
    """Give the wanted port, or else the first usual one, if the server can listen there."""
    if not _can_listen(host, 0):
        raise BPEError(f"Cannot listen on {quoted(host)}. Give an IPv4 address of this machine.")
    for port in _USUAL_PORTS if wanted is None else [wanted]:
        if _can_listen(host, port):
            return port
    raise BPEError(f"Port {wanted or 8501} is in use or not allowed. Choose another with --port.")


def _can_listen(host: str, port: int) -> bool:
    with suppress(OSError, TypeError), socket.create_server((host, port)):
        return True
    return False
