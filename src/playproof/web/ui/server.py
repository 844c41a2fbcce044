"""The web app's server: its routes, guards and errors."""

import asyncio
import logging
import signal
import socket
from collections.abc import Callable
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from playproof.core.errors import BadInput, Stop
from playproof.core.keys import excerpt
from playproof.serving.access import admit_own_page
from playproof.serving.refusal import Refusal
from playproof.web.ui.catalog import Catalog
from playproof.web.ui.model_pool import SharedModelPool
from playproof.web.ui.pages import game_setup, play_socket, playing, results, watching
from playproof.web.ui.site import SITE, Site, json
from playproof.web.ui.templating import report_css

log = logging.getLogger(__name__)

_MOST_REQUEST_BYTES = 4 << 20
_HEADERS = {
    # The report's charts place their marks with style attributes.
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; "
    "frame-ancestors 'none'; base-uri 'none'; form-action 'self'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def application(catalog: Catalog, pool: SharedModelPool) -> web.Application:
    app = web.Application(middlewares=[_guarded], client_max_size=_MOST_REQUEST_BYTES)
    app[SITE] = Site(catalog, pool)
    for part in (results, game_setup, watching, playing, play_socket):
        app.add_routes(part.routes)
    app.router.add_get("/report.css", _report_css)
    app.router.add_static("/static", Path(__file__).with_name("static"))
    app.on_response_prepare.append(_add_headers)
    app.on_shutdown.append(_wind_down)
    return app


def serve(
    catalog: Catalog, pool: SharedModelPool, listener: socket.socket, ready: Callable[[], None]
) -> None:
    """Serve the app on `listener` until Ctrl-C or SIGTERM. `ready` is called once it listens."""

    async def main() -> None:
        pool.loop, stopping = asyncio.get_running_loop(), asyncio.Event()

        def stop(number: int, _: object) -> None:
            signal.signal(number, signal.SIG_DFL)
            pool.loop.call_soon_threadsafe(stopping.set)

        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, stop)
        runner = web.AppRunner(application(catalog, pool), access_log=None, shutdown_timeout=1)
        await runner.setup()
        try:
            await web.SockSite(runner, listener).start()
            ready()
            await stopping.wait()
        finally:
            await runner.cleanup()

    asyncio.run(main())


@web.middleware
async def _guarded(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        admit_own_page(request.method, request.headers)
        return await handler(request)
    except Refusal as refusal:
        return web.Response(text=str(refusal), status=refusal.status)
    except web.HTTPError as error:
        status, message = error.status, "there is no such page" if error.status == 404 else error.reason
    except web.HTTPException:
        raise
    except (BadInput, Stop) as error:
        status, message = 400, excerpt(str(error))
    except Exception as error:  # a user's game may raise anything
        status, message = 500, excerpt(f"{type(error).__name__}: {error}")
        log.warning("%s failed: %s", request.path, message)
    if request.path.startswith("/api/"):
        return json({"error": message, "spent": request.app[SITE].pool.spent()}, status)
    return request.app[SITE].page("error.html", status, message=message)


async def _report_css(request: web.Request) -> web.Response:
    return web.Response(text=report_css(), content_type="text/css")


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-cache")


async def _wind_down(app: web.Application) -> None:
    site = app[SITE]
    await asyncio.gather(site.pool.close(), *(each.close() for each in list(site.sockets)))
    await site.open_episodes.close()
