"""Where the server may listen, and who may call it."""

import socket
from collections.abc import Mapping
from hashlib import sha256
from hmac import compare_digest
from ipaddress import ip_address
from urllib.parse import urlsplit

from playproof.core.errors import BadInput
from playproof.core.keys import read_key
from playproof.serving.refusal import Refusal

KEY_VARIABLE = "PLAYPROOF_SERVE_KEY"  # not PLAYPROOF_API_KEY, which is sent on to a served endpoint
SHORTEST_KEY = 8
LOOPBACK = "127.0.0.1"


def key_for(host: str) -> str | None:
    """The key that callers of `host` must send. Only a loopback address can do without."""
    key = read_key(KEY_VARIABLE, required=False)
    if key is None and not _is_loopback(host):
        raise BadInput(f"--host {host} is not a loopback address, so it needs a key: set {KEY_VARIABLE}")
    if key and len(key) < SHORTEST_KEY:
        raise BadInput(f"the key in {KEY_VARIABLE} is too short: use at least {SHORTEST_KEY} characters")
    return key


def listen(host: str, port: int) -> socket.socket:
    """A socket on `host` and `port`. Only one, so that port 0 gives one port for any name."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:  # a name that cannot be encoded is a TypeError
        other = "--port" if host == LOOPBACK else "--port or --host"
        raise BadInput(f"cannot listen there, so try another {other}: {error}") from None


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def admit(headers: Mapping[str, str], key: str | None) -> None:
    """Refuse a request to the endpoint that comes from a web page, or that lacks the `key`."""
    # A browser lets any site post to a loopback port, but always says which site it is.
    if "Origin" in headers:
        raise Refusal(403, "permission_error", "requests from web pages are not accepted")
    if key:
        scheme, _, given = headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not compare_digest(_digest(given.strip()), _digest(key)):
            raise Refusal(401, "authentication_error", f"send the key that the server has in {KEY_VARIABLE}")
    # A site can also point its own name at 127.0.0.1. That name then shows as the Host.
    elif not _names_loopback(headers.get("Host", "")):
        raise Refusal(
            403, "permission_error", "with no key, the Host must be localhost or a loopback address"
        )


def admit_own_page(method: str, headers: Mapping[str, str]) -> None:
    """Refuse a request to the web app from another site, unless it only follows a link."""
    host = headers.get("Host", "")
    if not _names_loopback(host):
        raise Refusal(403, "permission_error", "the Host must be localhost or a loopback address")
    follows_a_link = method == "GET" and headers.get("Sec-Fetch-Dest") == "document"
    foreign = headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin") and not follows_a_link
    acts = method not in ("GET", "HEAD") or "Upgrade" in headers
    if foreign or headers.get("Origin", "" if acts else f"http://{host}") != f"http://{host}":
        raise Refusal(403, "permission_error", "requests are accepted only from the app's own pages")


def _digest(key: str) -> bytes:
    """A digest of the key. All have one length, so that the time to compare gives nothing away."""
    return sha256(key.encode(errors="replace")).digest()


def _names_loopback(authority: str) -> bool:
    try:
        return _is_loopback(urlsplit(f"//{authority}").hostname or "")
    except ValueError:
        return False


def _is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
