"""Starting the app, for `bpe-lab serve`, and finding the address at which a class reaches it."""

import ipaddress
import os
import re
import runpy
import socket
import sys
from pathlib import Path
from urllib.parse import urlsplit

import psutil

import bpe
from bpe.errors import BPEError, quoted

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


def app_script() -> Path:
    """Find app.py. It is inside an installed package, and beside the package in a clone."""
    package = Path(bpe.__file__).parent
    packed = package / "app" / "app.py"
    return packed if packed.exists() else package.parent / "app.py"


def serve(
    port: int | None,
    browser: bool,
    classroom: bool,
    allow: tuple[str, ...] | None,
    host: str | None = None,
    base_path: str | None = None,
) -> None:
    """Run the app until Ctrl-C. A classroom server listens on every network interface."""
    host = host or (_EVERYWHERE if classroom else _LOOPBACK)
    port = _free_port(host, port)
    if allow is not None:
        os.environ["BPE_LAB_ALLOW"] = ",".join(allow)
    path = f"/{(base_path or '').strip('/')}".rstrip("/")
    own_name = "localhost" if host in (_LOOPBACK, _EVERYWHERE) else host
    urls = _class_urls(host, port, path) if classroom or os.environ.get("BPE_LAB_ADDRESS") else []
    print(f"BPE Lab is at http://{own_name}:{port}{path}   (Ctrl-C stops it)", flush=True)
    if urls:
        os.environ["BPE_LAB_ADDRESS"] = urls[0]  # for links and QR codes
        print(f"Students open {' or '.join(urls)}", flush=True)
    elif classroom:
        print("No network was found. To name an address, set BPE_LAB_ADDRESS.", flush=True)
    options = {
        "server.address": host,
        "server.port": port,
        "server.baseUrlPath": path.lstrip("/"),
        "server.headless": not browser,
        "server.fileWatcherType": "none",
        "browser.serverAddress": own_name,  # or Streamlit looks up the external address
        "browser.gatherUsageStats": False,
        "logger.hideWelcomeMessage": True,
        "logger.level": "warning",
    }
    sys.argv[1:] = ["run", str(app_script()), *(f"--{name}={to}" for name, to in options.items())]
    runpy.run_module("streamlit", run_name="__main__")  # as `python -m streamlit` does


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
    up = {name for name, status in psutil.net_if_stats().items() if status.isup}
    found = [
        ipaddress.IPv4Address(entry.address)
        for name, entries in psutil.net_if_addrs().items()
        if name in up and not _VIRTUAL.search(name)
        for entry in entries
        if entry.family == socket.AF_INET
    ]
    usable = [str(a) for a in found if not (a.is_loopback or a.is_link_local)]
    return sorted(usable, key=_doubt)


def _doubt(address: str) -> tuple[bool, bool]:
    """Rank an address. A lower rank is more likely to be the room's network.

    Windows may give a virtual adapter a name like "Ethernet 2". But a machine takes the first
    address of a network that it made itself, and never that of one that it has joined.
    """
    return address.endswith(".1"), not address.startswith("192.168.")


def _free_port(host: str, wanted: int | None) -> int:
    """Give the wanted port, or else the first usual one, if the server can listen there."""
    if not _can_listen(host, 0):
        raise BPEError(f"Cannot listen on {quoted(host)}. Give an IPv4 address of this machine.")
    for port in _USUAL_PORTS if wanted is None else [wanted]:
        if _can_listen(host, port):
            return port
    raise BPEError(f"Port {wanted or 8501} is in use or not allowed. Choose another with --port.")


def _can_listen(host: str, port: int) -> bool:
    try:
        socket.create_server((host, port)).close()
    except (OSError, OverflowError, TypeError):
        return False
    return True
