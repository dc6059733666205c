"""What visitors may do on this server, which depends on whether others can reach it."""

import os
from urllib.parse import urlsplit

import streamlit as st

from bpe import limits
from bpe.formats import catalogue

_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


def is_shared() -> bool:
    """True if the server listens on a network, or this visitor came through a proxy."""
    headers = st.context.headers
    proxied = any(name in headers for name in ("X-Forwarded-For", "Forwarded", "X-Real-Ip"))
    host = urlsplit(f"//{headers.get('Host', 'localhost')}").hostname
    local = st.get_option("server.address") in _THIS_MACHINE and host in _THIS_MACHINE
    return proxied or not local or "BPE_LAB_ALLOW" in os.environ


def limit() -> limits.Limits:
    return limits.SHARED_APP if is_shared() else limits.APP


def vocabularies() -> list[str]:
    """The named vocabularies on offer. Alone on a machine, any other can be typed in as well."""
    if not is_shared():
        return list(dict.fromkeys([*catalogue.NAMES, *catalogue.kept_names()]))
    allowed = os.environ.get("BPE_LAB_ALLOW", ",".join(catalogue.NAMES))
    return [name for name in map(str.strip, allowed.split(",")) if catalogue.is_name(name)]


def class_address() -> str | None:
    """Where students reach a classroom server."""
    return os.environ.get("BPE_LAB_ADDRESS")


def base_url() -> str:
    """The start of a link that others can open."""
    here = urlsplit(st.context.url or f"http://localhost:{st.get_option('server.port')}")
    if here.hostname in _THIS_MACHINE and (address := class_address()):
        return address
    page = st.session_state.get("page_path", "")
    return f"{here.scheme}://{here.netloc}{here.path.rstrip('/').removesuffix(f'/{page}')}"
