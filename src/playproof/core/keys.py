"""Keys are read from the environment, and kept out of all that is stored or shown, as passwords are."""

import json
import os
import re
from base64 import b64encode
from urllib.parse import quote, unquote

from playproof.core.errors import BadInput

_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
_SHORTEST_SECRET = 6  # shorter values are placeholders, and would match ordinary text
_EXCERPT = 300
LONGEST_STORED_REPLY = 16_000  # characters
_LOGIN = re.compile(r"(?<=://)[^\s/\"']+@|(?<![\w.%~-])[\w.%~-]+:[^\s/\"'@]+@(?=[\w.-]+:\d)")
_IN_QUERY = re.compile(
    r"([?&][\w-]{0,40}(?:key|token|secret|password|sig|signature)=)[^\s&\"']+", re.IGNORECASE
)
# A path segment with a provider's prefix, or a long one that mixes digits with letters of both cases.
_KEY_IN_PATH = re.compile(
    r"/(?:(?:sk|pk|gsk|hf|xai|key|token|secret)[-_=](?=[\w-]*\d)[\w-]{8,}"
    r"|(?=[^\W_]*\d)(?=[^\W_]*[a-z])(?=[^\W_]*[A-Z])[^\W_]{20,})"
)

_in_use: set[str] = set()


def read_key(variable: str, required: bool) -> str | None:
    """The key in an environment `variable`. It is an error to have none if one is `required`."""
    key = os.environ.get(variable, "").strip()
    if not key:
        if required:
            raise BadInput(f"{variable} is not set: put your key in that environment variable")
        return None
    if not (key.isascii() and key.isprintable()):
        raise BadInput(f"{variable} holds characters that no key has: copy the key again")
    _in_use.add(key)
    return key


def key_variables() -> list[str]:
    """The names of the environment variables that hold a provider's key."""
    return [
        name for name, value in os.environ.items() if name.endswith("_API_KEY") or value.strip() in _in_use
    ]


def hide_login(address: str) -> str:
    """The address without its user and password, which from now on are removed from every text too."""
    scheme, slashes, rest = address.partition("://") if "://" in address else ("", "", address)
    login, _, place = rest.rpartition("@")
    if login:
        password = login.partition(":")[2] or login
        basic = b64encode(unquote(login).encode(errors="replace")).decode()
        _in_use.update((login, password, unquote(password), basic))
    return _IN_QUERY.sub(r"\1[key]", scheme + slashes + place)


def require_no_secret(text: str) -> None:
    """Refuse a player's name or address that holds a secret, since it is stored."""
    for address in re.findall(r"://\S+", text):
        path = "/" + address[3:].partition("/")[2]
        known = any(
            len(secret) >= 2 * _SHORTEST_SECRET and secret in unquote(address) for secret in _secrets()
        )
        if known or _LOGIN.match(address, 3) or _IN_QUERY.search(address) or _KEY_IN_PATH.search(path):
            raise BadInput(
                "a player's address is stored, so it cannot hold a key or a password: put that in the key's "
                "variable, and write {key} where a URL's path needs it"
            )


def _secrets() -> set[str]:
    secrets = set()
    for name, value in os.environ.items():
        if _SECRET_NAME.search(name):
            secrets.add(value.strip())
        elif name.lower().endswith("_proxy"):
            hide_login(value)
    return secrets | _in_use


class Redactor:
    """Removes secrets from text. It reads the environment once, which is too slow to do for every reply."""

    def __init__(self) -> None:
        self._spellings = dict.fromkeys(
            spelling
            for key in sorted(_secrets(), key=len, reverse=True)
            if len(key) >= _SHORTEST_SECRET
            for spelling in (key, key.replace("/", "\\/"), quote(key, safe=""), json.dumps(key)[1:-1])
        )

    def without_keys(self, text: str) -> str:
        for spelling in self._spellings:
            text = text.replace(spelling, "[key]")
        return text

    def for_storing(self, reply: str) -> str:
        """A reply without keys or logins. A long one loses its middle: either end may hold the answer."""
        text = self.without_keys(reply)
        if len(text) > LONGEST_STORED_REPLY:
            half, cut = LONGEST_STORED_REPLY // 2, len(text) - LONGEST_STORED_REPLY
            note = f"[{cut:,} characters cut here: only {LONGEST_STORED_REPLY:,} of a reply are stored]"
            text = f"{text[:half]}\n{note}\n{text[-half:]}"
        return _without_logins(text)


def without_keys(text: str) -> str:
    """The text with "[key]" in place of every secret that the environment now holds."""
    return Redactor().without_keys(text)


def excerpt(said: str | bytes) -> str:
    """One short line of what a server or program said, without the key that some of them echo."""
    text = said.decode(errors="replace") if isinstance(said, bytes) else said
    line = _without_logins(" ".join(without_keys(text).split())[: 10 * _EXCERPT])
    return line if len(line) <= _EXCERPT else line[:_EXCERPT] + "..."


def _without_logins(text: str) -> str:
    """Valid Unicode in which no address has a user, a password or a key in its query."""
    if "@" in text or "=" in text:  # the patterns are slow, and few replies have either
        text = _IN_QUERY.sub(r"\1[key]", _LOGIN.sub("", text))
    return text.encode(errors="replace").decode()
