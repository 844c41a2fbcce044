"""The one HTTP transport: a JSON request, and each way for it to fail sorted into a Fault."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import quote, unquote
from urllib.request import getproxies, proxy_bypass

import aiohttp
import msgspec
from msgspec.structs import replace
from yarl import URL

from playproof.core.documents import decode_json
from playproof.core.errors import BadInput
from playproof.core.keys import excerpt, hide_login, read_key, require_no_secret
from playproof.models import versions
from playproof.models.answers import table
from playproof.models.base import Fault, Model, Reply, read_capped
from playproof.models.config import ModelConfig
from playproof.models.context import Window, cut_message
from playproof.models.protocols import ollama
from playproof.models.protocols.usage import tokens_read

TOO_LONG = re.compile(r"max_tokens_exceeded|context.(size|length|window)|too (long|large)", re.IGNORECASE)
_LOOK_UP_SECONDS = 2


class Rejected(Fault):
    """A fault that came as an HTTP status, with the server's complaint."""

    def __init__(self, fault: Fault, status: int, said: str) -> None:
        super().__init__(fault.kind, str(fault), fault.retry_after)
        self.status, self.said = status, said


class HttpModel(Model):
    """The base class of the protocols that use HTTP."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        self._url = URL(config.endpoint)
        self._headers = {"Accept": "application/json", "Content-Type": "application/json"}
        self._session: aiohttp.ClientSession | None = None
        self._proxy: URL | None = None
        self._ollama = ollama.Ollama(config.model, self._look_up)
        if versions.host_of(config) not in versions.MAKERS:
            self.window = Window(config.context)

    def prepare(self) -> None:
        config = self.config
        required = not config.key_optional or "{key}" in config.url
        if config.key and (key := read_key(config.key, required)):
            self._headers["Authorization"] = f"Bearer {key}"
            self._url = self._url.with_path(
                self._url.raw_path.replace(quote("{key}"), quote(key, safe="")), encoded=True
            )
        require_no_secret(f"{config.url} {config.model}")
        self._proxy = _proxy_for(self._url)  # once: aiohttp's trust_env would do it for every request

    async def close(self) -> None:
        if self._session:
            await self._session.close()

    async def post(self, body: dict[str, Any]) -> tuple[Any, bytes]:
        """Send `body`, and return the decoded reply and its bytes."""
        session = self._session = self._session or self._open()
        data = msgspec.json.encode(body | self.config.extra)
        try:
            # A redirect could carry the key to another address.
            async with session.post(self._url, data=data, allow_redirects=False) as response:
                said = await read_capped(response.content.read)
        except aiohttp.ClientConnectorError as error:
            raise Fault("unreachable", excerpt(str(error))) from None
        except (aiohttp.ClientError, OSError) as error:
            cause = excerpt(getattr(error, "message", None) or str(error))
            raise Fault("lost", f"the connection broke: {cause}") from None
        if not 200 <= response.status < 300:
            status, complaint = response.status, excerpt(said)
            raise Rejected(self._fault(status, response.headers, complaint), status, complaint)
        try:
            decoded = decode_json(said)
        except BadInput:
            raise Fault("lost", f"the reply is not JSON, or is nested too deep: {excerpt(said)}") from None
        if isinstance(decoded, dict) and (decoded.get("error") or decoded.get("success") is False):
            raise Fault("failed", f"the reply is an error: {excerpt(said)}")
        return decoded, said

    async def with_version(self, body: Any, reply: Reply) -> Reply:
        """The reply with its version, and with no answers if the server surely cut the question."""
        fields = table(body)
        fingerprint = fields.get("system_fingerprint")
        if fingerprint == ollama.FINGERPRINT or self._url.port == ollama.PORT:
            await self._ollama.refresh()
        version = versions.reported(self.config, fields.get("model"), fingerprint, self._ollama.digest)
        read, loaded = tokens_read(table(body, "usage")), self._ollama.window
        reply, written = replace(reply, version=version), reply.usage.output_tokens
        if self.window:
            self.window.size = loaded or self.window.size
            if self.window.is_full(read):
                return replace(reply, answers={}, problem=cut_message(read), fatal=True)
            if loaded and reply.answers and read and read + written > loaded:  # cut to make room to write
                return replace(reply, answers={}, problem=cut_message(max(0, loaded - written)), fatal=True)
        return reply

    async def _look_up(self, path: str) -> Any:
        """The JSON at a path beside the server's /v1, or None."""
        assert self._session
        url = self._url.with_path(f"{self._url.path.rpartition('/v1/')[0]}/{path}")
        with suppress(aiohttp.ClientError, OSError, BadInput, Fault):
            patience = aiohttp.ClientTimeout(_LOOK_UP_SECONDS)
            async with self._session.get(url, allow_redirects=False, timeout=patience) as response:
                return decode_json(await read_capped(response.content.read))
        return None

    def _open(self) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(
            headers=self._headers,
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(),
            proxy=self._proxy,
        )

    def _fault(self, status: int, headers: Mapping[str, str], said: str) -> Fault:
        message = f"HTTP {status}: {said}"
        if status in (401, 403):
            variable = self.config.key or "a variable, and name it as `key` in playproof.toml"
            if "Authorization" in self._headers:
                also = ", or this request is forbidden" if status == 403 else ""  # as by moderation
                return Fault("refused", f"the key in {variable} was not accepted{also} ({message})")
            return Fault("refused", f"it wants a key: set {variable} ({message})")
        if status == 429 and "insufficient_quota" in said:
            return Fault("refused", f"the account is out of credit ({message})")
        if status in (408, 409, 429) or (status >= 500 and status != 501):
            wait = _retry_after(headers)
            return Fault("throttled" if status in (429, 529) or wait is not None else "failed", message, wait)
        if 300 <= status < 400:
            return Fault("refused", f"it redirects (HTTP {status}), which is not followed: use the final URL")
        if status == 413 or TOO_LONG.search(said):
            return Fault("refused", f"the question is too long for this model ({message})")
        return Fault("refused", message)


def _proxy_for(url: URL) -> URL | None:
    host, address = url.host or "", getproxies().get(url.scheme)
    if not address or host in ("localhost", "::1") or host.startswith("127.") or proxy_bypass(host):
        return None
    address = address if "://" in address else f"http://{address}"  # as curl reads it
    user, _, password = address.partition("://")[2].rpartition("@")[0].partition(":")
    with suppress(ValueError):
        proxy = URL(hide_login(address))
        if proxy.scheme in ("http", "https") and proxy.host:
            return proxy.with_user(unquote(user)).with_password(unquote(password)) if user else proxy
    raise BadInput(f"{url.scheme}_proxy must look like http://HOST:PORT or http://USER:PASSWORD@HOST:PORT")


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, seconds in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return max(0.0, float(headers[name]) * seconds)
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
