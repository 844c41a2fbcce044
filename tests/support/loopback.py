"""A stand-in model server on 127.0.0.1. It plays Dino perfectly until a test tells it otherwise."""

import asyncio
import json
import os
import threading
import time
from dataclasses import dataclass

from aiohttp import web

# Most tests treat this server as they would a provider's own host, where a name stands for one model.
os.environ["PLAYPROOF_PINNED_HOSTS"] = "127.0.0.1, model.invalid"  # the second, with the server as proxy

RIGHT = {"head height": "duck", "overhead": "keep_running"}


@dataclass
class Seen:
    number: int
    at: float
    path: str
    headers: dict
    raw: bytes
    http: web.Request

    @property
    def body(self):
        return json.loads(self.raw)

    @property
    def lane(self):
        return self.body["state"].get("flight_path")


def choice(options, chosen, top=1.0):
    shares = {name: top if name == chosen else (1 - top) / (len(options) - 1) for name in options}
    confidence = (top - 1 / len(options)) / (1 - 1 / len(options))
    return {"type": "choice", "choice": chosen, "probabilities": shares, "confidence": confidence}


def answer(seen, maneuver=None, top=1.0, model="m-1", tokens=100):
    wanted = {"maneuver": maneuver or RIGHT.get(seen.lane, "jump")}
    answers = {
        role: choice(list(question["criteria"]), wanted.get(role, next(iter(question["criteria"]))), top)
        for role, question in seen.body["questions"].items()
    }
    return {"model": model, "answers": answers, "usage": {"input_tokens": tokens, "output_tokens": 7}}


async def dropped(seen):
    seen.http.transport.close()
    return web.Response()


async def stalled(seen):
    await asyncio.sleep(3600)  # until the client hangs up


async def cut_off(seen):
    response = web.StreamResponse(headers={"Content-Length": "900"})
    await response.prepare(seen.http)
    await response.write(b'{"model": "m-1", "answ')
    seen.http.transport.close()
    return response


FAULTS = {
    "500": lambda seen: web.Response(status=500),
    "529": lambda seen: web.Response(status=529),
    "429": lambda seen: web.Response(status=429),
    "dropped": dropped,
    "stalled": stalled,
    "cut off": cut_off,
    "a page": lambda seen: web.Response(text="<html>Bad gateway</html>"),
    "an error in a 200": lambda seen: {"error": {"message": "provider failed"}},
    "oversized": lambda seen: web.Response(body=b" " * (9 << 20)),
}


class Server:
    def __init__(self):
        self.behave = answer  # from a Seen to a reply: JSON, a web.Response, or a coroutine for either
        self.delay = 0
        self.pages = {}  # what a GET finds, by path
        self.seen = []
        self.in_flight = self.most_in_flight = 0
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever)

    def __enter__(self):
        app = web.Application()
        app.router.add_post("/{path:.*}", self._handle)
        app.router.add_get("/{path:.*}", self._show)
        self._runner = web.AppRunner(app, shutdown_timeout=0.1, handler_cancellation=True, access_log=None)
        self._loop.run_until_complete(self._runner.setup())
        self._loop.run_until_complete(web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start())
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self.player = f"systemone:m-1@{self.url}"
        self._thread.start()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def wait_for(self, requests):
        deadline = time.monotonic() + 60
        while len(self.seen) < requests:
            assert time.monotonic() < deadline
            time.sleep(0.002)

    async def _show(self, request):
        page = self.pages.get(request.path)
        return web.Response(status=404) if page is None else web.json_response(page)

    async def _handle(self, request):
        raw = await request.read()
        seen = Seen(len(self.seen), time.monotonic(), request.path, dict(request.headers), raw, request)
        self.seen.append(seen)
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            await asyncio.sleep(self.delay)
            reply = self.behave(seen)
            if asyncio.iscoroutine(reply):
                reply = await reply
        finally:
            self.in_flight -= 1
        return reply if isinstance(reply, web.StreamResponse) else web.json_response(reply)
