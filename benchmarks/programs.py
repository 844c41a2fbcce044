"""What a request costs a program: playproof's endpoint, against a bare aiohttp server on loopback."""

import asyncio
import http.client
import json
import os
import sys
import threading
import time
from statistics import median

REQUESTS, EPISODES = 1000, 5


def client():
    """The program. Its score is the median time of a request, in milliseconds."""
    link = http.client.HTTPConnection(os.environ["TYPESAFE_BASE_URL"].removeprefix("http://"))
    moves = {move: f"Go {move}, which is safe." for move in ("up", "down", "left", "right")}
    question = {"type": "choice", "instructions": "Get nearer to the food.", "criteria": moves}
    times = []
    for turn in range(REQUESTS):
        state = {"turn": turn, "board": ["." * 12] * 12}
        body = json.dumps({"model": "jev-latest", "state": state, "questions": {"move": question}}).encode()
        began = time.perf_counter()
        link.request("POST", "/v1/systemone", body, {"Content-Type": "application/json"})
        link.getresponse().read()
        times.append(time.perf_counter() - began)
    print(json.dumps({"score": 1000 * median(times)}))


def bare_server():
    """The address of a server that gives every request the same reply."""
    from aiohttp import web

    async def reply(request):
        await request.read()
        return web.Response(body=b'{"answers": {"move": {"choice": "up"}}}', content_type="application/json")

    async def start():
        return await loop.create_server(web.Server(reply, access_log=None), "127.0.0.1", 0)

    loop = asyncio.new_event_loop()
    port = loop.run_until_complete(start()).sockets[0].getsockname()[1]
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return f"http://127.0.0.1:{port}"


def main():
    import shlex
    import subprocess

    from measuring import empty_store, print_table

    import playproof

    command = [sys.executable, __file__, "client"]
    env = os.environ | {"TYPESAFE_BASE_URL": bare_server()}
    bare = median(json.loads(subprocess.check_output(command, env=env))["score"] for _ in range(EPISODES))
    rows = [["a bare server", f"{bare:.2f}", ""]]
    for name, player in {"random": "random", "a function, with each call stored": lambda _: "up"}.items():
        with empty_store():
            result = playproof.run(f"program:{shlex.join(command)}", player, episodes=EPISODES, workers=1)
            ours = median(episode.score for episode in playproof.episodes(result))
        rows.append([name, f"{ours:.2f}", f"{ours - bare:.2f}"])
    print_table(["Answered by", "ms a request", "More than bare (target 1)"], rows)


if __name__ == "__main__":
    client() if sys.argv[1:] else main()
