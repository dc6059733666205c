import os
import re
import socket
import sys
from types import SimpleNamespace
from urllib.request import urlopen

import psutil
import pytest
from click.testing import CliRunner

from bpe.cli import main, serve_command
from bpe.ui import hosting
from tests.browser.driving import Server


def request(monkeypatch, url, headers=(), address="127.0.0.1", base_path="", page=""):
    """Stand in for Streamlit, as a page sees it during one visitor's run."""
    stand_in = SimpleNamespace(
        context=SimpleNamespace(headers=dict(headers), url=url),
        get_option={"server.address": address, "server.baseUrlPath": base_path}.get,
        session_state={"page_path": page},
    )
    monkeypatch.setattr(hosting, "st", stand_in)


def adapters(monkeypatch, addresses):
    stats = dict.fromkeys(addresses, SimpleNamespace(isup=True))
    entries = {
        name: [SimpleNamespace(family=socket.AF_INET, address=address)]
        for name, address in addresses.items()
    }
    monkeypatch.setattr(psutil, "net_if_stats", lambda: stats)
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: entries)


@pytest.fixture
def serve(monkeypatch):
    """Runs a command line, as far as the start of Streamlit. Nothing listens."""
    monkeypatch.setattr(serve_command, "_can_listen", lambda *_: True)
    monkeypatch.setattr(serve_command.runpy, "run_module", lambda *_, **__: None)
    monkeypatch.setattr(sys, "argv", ["bpe-lab"])
    monkeypatch.setattr(os, "environ", dict(os.environ))
    return lambda line: CliRunner().invoke(main, line.split())


@pytest.mark.parametrize(
    ("line", "options", "allowed"),
    [
        ("", ["address=127.0.0.1", "port=8501", "headless=False"], None),
        ("serve --port 9000 --no-browser", ["port=9000", "headless=True"], None),
        ("serve --classroom --allow a/b --allow gpt2", ["address=0.0.0.0"], "a/b,gpt2"),
        ("serve --allow none", ["address=127.0.0.1"], ""),
        ("serve --host 0.0.0.0 --base-path /NLP/x", ["address=0.0.0.0", "baseUrlPath=NLP/x"], None),
    ],
)
def test_the_commands_options_reach_the_app(serve, line, options, allowed):
    assert serve(line).exit_code == 0
    assert {f"--server.{option}" for option in options} <= set(sys.argv)
    assert os.environ.get("BPE_LAB_ALLOW") == allowed


@pytest.mark.parametrize(
    ("address", "headers", "allow", "shared"),
    [
        ("127.0.0.1", {"Host": "localhost:8501"}, None, False),
        ("::1", {"Host": "[::1]:8501"}, None, False),
        ("localhost", {}, None, False),
        ("0.0.0.0", {"Host": "localhost:8501"}, None, True),
        (None, {"Host": "localhost:8501"}, None, True),  # Streamlit then listens everywhere
        ("127.0.0.1", {"Host": "lab.example"}, None, True),
        ("127.0.0.1", {"Host": "localhost.example"}, None, True),
        ("127.0.0.1", {"X-Forwarded-For": "192.0.2.1"}, None, True),
        ("127.0.0.1", {"Forwarded": "for=192.0.2.1"}, None, True),
        ("127.0.0.1", {"X-Real-Ip": "192.0.2.1"}, None, True),
        ("127.0.0.1", {}, "", True),
    ],
)
def test_a_server_is_private_only_if_nothing_says_otherwise(
    monkeypatch, address, headers, allow, shared
):
    request(monkeypatch, "http://localhost:8501", headers, address)
    monkeypatch.delenv("BPE_LAB_ALLOW", raising=False)
    if allow is not None:
        monkeypatch.setenv("BPE_LAB_ALLOW", allow)
    assert hosting.is_shared() == shared


def test_a_tunnel_that_adds_no_header_is_known_by_the_address_in_the_browser(monkeypatch):
    request(monkeypatch, "https://lab.example/encode", {"Host": "localhost:8501"})
    assert hosting.is_shared()


@pytest.mark.parametrize(
    ("url", "base_path", "page", "for_the_class"),
    [
        ("http://localhost:8501/encode", "", "encode", None),
        ("https://lab.example/encode", "", "encode", "https://lab.example"),
        ("https://lab.example/nlp/encode", "", "encode", "https://lab.example/nlp"),
        # Streamlit takes the end of this path for the name of a page, and cuts it off.
        ("https://lab.example/deep-", "deep-learn", "", "https://lab.example/deep-learn"),
    ],
)
def test_links_start_as_the_visitors_own_address_does(
    monkeypatch, url, base_path, page, for_the_class
):
    request(monkeypatch, url, base_path=base_path, page=page)
    assert hosting.class_address() == for_the_class


@pytest.mark.parametrize(
    ("name", "address"),
    [
        ("VMware Network Adapter VMnet8", "192.168.80.1"),
        ("vEthernet (WSL (Hyper-V firewall))", "172.20.16.1"),
        ("vEthernet (Default Switch)", "192.168.208.1"),
        ("VirtualBox Host-Only Network", "192.168.56.1"),
        ("bridge100", "192.168.64.1"),
        ("vnic0", "10.211.55.2"),
        ("utun4", "100.90.1.2"),
        ("docker0", "172.17.0.1"),
        ("veth1a2b", "172.18.0.4"),
        ("tailscale0", "100.90.1.2"),
        ("lo", "127.0.0.1"),
        ("Ethernet", "169.254.3.4"),
    ],
)
def test_students_are_not_sent_to_a_virtual_adapter(monkeypatch, name, address):
    adapters(monkeypatch, {name: address, "Wi-Fi": "10.4.0.23"})
    assert serve_command.network_addresses() == ["10.4.0.23"]


@pytest.mark.parametrize("name", ["en0", "wlp3s0", "br0", "bridge0", "vEthernet (External Switch)"])
def test_a_real_adapter_comes_before_a_virtual_one_with_a_plain_name(monkeypatch, name):
    adapters(monkeypatch, {"Ethernet 2": "192.168.56.1", name: "10.4.0.23"})
    assert serve_command.network_addresses() == ["10.4.0.23", "192.168.56.1"]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("", "http://10.4.0.23:8600/NLP"),
        ("http://teacher:8600/", "http://teacher:8600/NLP"),
        ("https://lab.example/other/", "https://lab.example/other"),
    ],
)
def test_the_address_for_students_has_the_base_path(serve, monkeypatch, given, expected):
    adapters(monkeypatch, {"Wi-Fi": "10.4.0.23"})
    monkeypatch.setenv("BPE_LAB_ADDRESS", given)
    assert serve("serve --classroom --port 8600 --base-path /NLP").stdout.split()[-1] == expected


def test_a_real_server_answers_at_the_address_that_it_prints():
    with Server("--classroom", "--host", "127.0.0.1", "--base-path", "/NLP/") as running:
        printed = re.findall(r"http://\S+", running.output())
        assert printed == [f"{running.url}/NLP", f"http://127.0.0.1:{running.port}/NLP"]
        assert urlopen(f"{printed[1]}/_stcore/health").read() == b"ok"


def test_an_address_for_students_without_a_scheme_is_refused(serve, monkeypatch):
    monkeypatch.setenv("BPE_LAB_ADDRESS", "teacher:8600")
    assert "BPE_LAB_ADDRESS" in serve("serve").stderr
