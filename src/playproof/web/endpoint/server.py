"""The System One endpoint: its routes, its errors, and its life from the first request to a signal."""

import asyncio
import logging
import socket
from collections.abc import Callable
from datetime import date
from typing import Any
from uuid import uuid4

from aiohttp import web

from playproof.execution.event_loop import run_until_stopped
from playproof.execution.model_pool import GRACE, TICK, ModelPool
from playproof.serving.access import admit
from playproof.serving.http import Server, error_response, json_bytes, json_response
from playproof.serving.refusal import Refusal
from playproof.serving.system_one import reply_to, request_in
from playproof.web.endpoint.player import ServedPlayer

log = logging.getLogger(__name__)


class Endpoint:
    def __init__(self, served: ServedPlayer, key: str | None) -> None:
        self._served, self._key = served, key
        self._started = date.today().isoformat()

    async def handle(self, request: web.BaseRequest) -> web.Response:
        request_id = uuid4().hex
        try:
            admit(request.headers, self._key)
            return json_response(await self._route(request), request_id)
        except Exception as error:
            refusal = error if isinstance(error, Refusal) else Refusal(500, "server_error", repr(error))
            log.warning("Request %s: %d %s", request_id, refusal.status, refusal)
            return error_response(refusal, request_id)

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
        wanted = request_in(await json_bytes(request))
        answers, usage = await self._served.answer(wanted.questions())
        replies = {name: reply_to(asked, answers[name]) for name, asked in wanted.asked.items()}
        return {"model": self._served.name, "answers": replies, "usage": usage}

    async def _models(self, request: web.BaseRequest) -> dict[str, Any]:
        about = "A playproof player. It answers whichever model is asked for."
        return {"models": [{"name": self._served.name, "description": about, "release_date": self._started}]}


def serve(models: ModelPool, endpoint: Endpoint, listener: socket.socket, ready: Callable[[], None]) -> None:
    """Until Ctrl-C or SIGTERM."""

    async def work() -> None:
        server = Server(endpoint.handle, handler_cancellation=True)  # buy nothing for a client that has left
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
