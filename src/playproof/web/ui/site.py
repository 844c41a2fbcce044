"""What every handler shares: the app's state, and the ways to read a request and to reply."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import wraps
from typing import TypeVar

import msgspec
from aiohttp import web

from playproof.core.errors import BadInput
from playproof.web.ui.catalog import Catalog
from playproof.web.ui.episodes.cache import EpisodeCache
from playproof.web.ui.model_pool import SharedModelPool
from playproof.web.ui.templating import render

T = TypeVar("T")


@dataclass
class Site:
    catalog: Catalog
    pool: SharedModelPool
    open_episodes: EpisodeCache = field(default_factory=EpisodeCache)
    # By run: how to disconnect whoever is playing it, so that a reloaded tab can take over.
    disconnects: dict[str, Callable[[], Awaitable[None]]] = field(default_factory=dict)
    sockets: set[web.WebSocketResponse] = field(default_factory=set)
    posters: dict[str, bytes | None] = field(default_factory=dict)

    def page(self, template: str, status: int = 200, **values: object) -> web.Response:
        return html(render(template, spent=self.pool.spent(), **values), status)


SITE = web.AppKey("site", Site)


def blocking(
    handler: Callable[[web.Request, Site], web.Response],
) -> Callable[[web.Request], Awaitable[web.Response]]:
    """A decorator that runs a slow `handler` in a thread, so that it holds up no other."""

    @wraps(handler)
    async def in_a_thread(request: web.Request) -> web.Response:
        return await asyncio.to_thread(handler, request, request.app[SITE])

    return in_a_thread


def decoded(text: bytes | str, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise BadInput(f"the request cannot be read: {error}") from None


def number(text: str, what: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 19):
        raise BadInput(f"{what} must be a whole number, not {text[:40]!r}")
    return int(text)


def html(text: str, status: int = 200) -> web.Response:
    # Without this header, Back would show the store as it was.
    headers = {"Cache-Control": "no-store"}
    return web.Response(text=text, status=status, content_type="text/html", headers=headers)


def json(value: object, status: int = 200) -> web.Response:
    return web.Response(body=msgspec.json.encode(value), status=status, content_type="application/json")
