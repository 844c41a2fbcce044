"""Reading a JSON request and writing its response, over HTTP."""

import asyncio
import logging
from typing import Any

import msgspec
from aiohttp import web

from playproof.core.wire import NO_IMAGES
from playproof.serving.refusal import Misuse, Refusal

log = logging.getLogger(__name__)

MOST_REQUEST_BYTES = 1 << 20  # about four times what Jev reads


def json_response(body: dict[str, Any], request_id: str, status: int = 200) -> web.Response:
    """The response that holds `body`. TypeSafe's SDK raises an error if it has no `request_id`."""
    headers = {"x-typesafe-request-id": request_id}
    return web.Response(
        body=msgspec.json.encode(body), status=status, headers=headers, content_type="application/json"
    )


def error_response(refusal: Refusal, request_id: str) -> web.Response:
    """The response that tells a client of the `refusal`."""
    response = json_response({"detail": refusal.detail()}, request_id, refusal.status)
    if refusal.retry_after is not None:
        response.headers["retry-after-ms"] = f"{refusal.retry_after * 1000:.0f}"
    return response


async def json_bytes(request: web.BaseRequest) -> bytes:
    """The body of a `request`, which must be JSON and not too large."""
    if request.content_type != "application/json":
        why = NO_IMAGES if request.content_type == "multipart/form-data" else "send application/json"
        raise Refusal(415, "unsupported_media_type", why)
    return await body_of(request)


async def body_of(request: web.BaseRequest) -> bytes:
    """The body of a `request`, which must not be too large."""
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


class Server(web.Server):
    """An HTTP server that keeps requests out of its log."""

    def __call__(self) -> web.RequestHandler:
        return _Connection(self, loop=asyncio.get_running_loop(), access_log=None)  # type: ignore[arg-type]
