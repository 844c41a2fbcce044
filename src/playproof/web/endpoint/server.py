"""The System One endpoint: its routes, its errors, and its life from the first request to a signal."""

import asyncio
import logging
import socket
from collections.abc import Callable
from datetime import date
from typing import Any
from uuid import uuid4

import msgspec
from aiohttp import web

from playproof.core.wire import NO_IMAGES
from playproof.execution.event_loop import run_until_stopped
from playproof.execution.model_pool import GRACE, TICK, ModelPool
from playproof.web.access import admit
from playproof.web.endpoint.player import ServedPlayer
from playproof.web.endpoint.protocol import reply_to, request_in
from playproof.web.refusal import Misuse, Refusal

log = logging.getLogger(__name__)

MOST_REQUEST_BYTES = 1 << 20  # about four times what Jev reads


class Endpoint:
    def __init__(self, served: ServedPlayer, key: str | None) -> None:
        self._served, self._key = served, key
        self._started = date.today().isoformat()

    async def handle(self, request: web.BaseRequest) -> web.Response:
        request_id = uuid4().hex
        status, headers = 200, {"x-typesafe-request-id": request_id}  # the SDK raises without one
        try:
            admit(request.headers, self._key)
            body = await self._route(request)
        except Exception as error:
            refusal = error if isinstance(error, Refusal) else Refusal(500, "server_error", repr(error))
            status, body = refusal.status, {"detail": refusal.detail()}
            if refusal.retry_after is not None:
                headers["retry-after-ms"] = f"{refusal.retry_after * 1000:.0f}"
            log.warning("Request %s: %d %s", request_id, status, refusal)
        return web.Response(
            body=msgspec.json.encode(body), status=status, headers=headers, content_type="application/json"
        )

    async def _route(self, request: web.BaseRequest) -> dict[str, Any]:
        routes = {"/v1/systemone": ("POST", self._system_one), "/v1/models": ("GET", self._models)}
        if request.path not in routes:
            raise Refusal(
                404, "not_found", f"the paths are {' and '.join(routes)}, and a base URL has no /v1"
            )
        method, respond = routes[request.path]
        if request.method != method:
            raise Refusal(405, "method_not_allowed", f"{request.path} takes {method}")
        return await respond(request)

    async def _system_one(self, request: web.BaseRequest) -> dict[str, Any]:
        wanted = request_in(await _json_bytes(request))
        answers, usage = await self._served.answer(wanted.questions())
        replies = {name: reply_to(asked, answers[name]) for name, asked in wanted.asked.items()}
        return {"model": self._served.name, "answers": replies, "usage": usage}

    async def _models(self, request: web.BaseRequest) -> dict[str, Any]:
        about = "A playproof player. It answers whichever model is asked for."
        return {"models": [{"name": self._served.name, "description": about, "release_date": self._started}]}


async def _json_bytes(request: web.BaseRequest) -> bytes:
    if request.content_type != "application/json":
        why = NO_IMAGES if request.content_type == "multipart/form-data" else "send application/json"
        raise Refusal(415, "unsupported_media_type", why)
    if request.headers.get("Expect", "").lower() == "100-continue":  # aiohttp's bare server leaves it to us
        await request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
    try:
        return await request.clone(client_max_size=MOST_REQUEST_BYTES).read()
    except web.HTTPRequestEntityTooLarge:
        raise Refusal(413, "request_too_large", f"the body is over {MOST_REQUEST_BYTES >> 20} MiB") from None
    except web.RequestPayloadError:
        raise Misuse("the body is cut short, or not encoded as its headers say") from None


class _Connection(web.RequestHandler):
    """aiohttp quotes a broken request in its reply and its log, and the line may hold a key."""

    def handle_error(
        self, request: web.BaseRequest, status: int = 500, exc: object = None, message: object = None
    ) -> web.StreamResponse:
        return super().handle_error(request, status, None, "the request cannot be read as HTTP")

    def log_exception(self, *args: Any, **more: Any) -> None:
        log.warning("A request could not be read as HTTP.")


class _Server(web.Server):
    def __call__(self) -> web.RequestHandler:
        return _Connection(self, loop=asyncio.get_running_loop(), access_log=None)  # type: ignore[arg-type]


def serve(models: ModelPool, endpoint: Endpoint, listener: socket.socket, ready: Callable[[], None]) -> None:
    """Until Ctrl-C or SIGTERM."""

    async def work() -> None:
        server = _Server(endpoint.handle, handler_cancellation=True)  # buy nothing for a client that has left
        runner = web.ServerRunner(server, shutdown_timeout=GRACE / 2)  # aiohttp waits this long twice
        await runner.setup()
        try:
            await web.SockSite(runner, listener).start()
            ready()
            while not models.cancel_token.cause:
                await asyncio.sleep(TICK)
        finally:
            await runner.cleanup()

    run_until_stopped(work(), models)
