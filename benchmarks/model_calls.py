"""playproof against its peers, on a loopback server, each as a whole process. Run it with `make bench`."""

import json
import os
import resource
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.request import urlopen

from playproof import games
from playproof.core import settings
from playproof.core.episode import Match
from playproof.runs.cast import rehearse

HERE = Path(__file__).resolve().parent
PLAYPROOF = Path(sys.executable).with_name("playproof")
PEERS = Path(sys.prefix) / "peers" / "bin"
CONCURRENCY = 16
REPEATS = 3


@contextmanager
def server(delay):
    with subprocess.Popen(
        [sys.executable, HERE / "server.py", str(delay)], stdout=subprocess.PIPE
    ) as process:
        try:
            yield f"http://127.0.0.1:{int(process.stdout.readline())}"
        finally:
            process.kill()


def timed(*command):
    """CPU and wall seconds of one command, run in an empty folder."""

    def cpu():
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return used.ru_utime + used.ru_stime

    with TemporaryDirectory() as folder:
        cpu_before, began = cpu(), time.perf_counter()
        env = os.environ | {"PLAYPROOF_HOME": folder}
        subprocess.run(list(map(str, command)), cwd=folder, env=env, check=True, capture_output=True)
        return cpu() - cpu_before, time.perf_counter() - began


def cpu_per_call(url, command):
    def served():
        with urlopen(f"{url}/served") as reply:
            return int(reply.read())

    before = served()
    cpu = median(timed(*command)[0] for _ in range(REPEATS))
    calls = (served() - before) // REPEATS
    return calls, 1000 * cpu / calls


def requests_of(values, episodes):
    """The requests that playproof sends in these episodes, for the peers to send too."""
    game = games.find("dino")
    match = Match(game, settings.parse(game.settings, values, "setting"))
    played = []

    def watch(number, turn, answers):
        asked = {
            q.role: {"type": "choice", "instructions": q.instructions, "criteria": q.options}
            for q in turn.questions
        }
        played[-1].append({"state": turn.questions[0].facts, "model": "stand-in", "questions": asked})

    for seed in range(episodes):
        played.append([])
        rehearse(match, "perfect", match.conditions.levels[0], seed, watch)
    return played


def ours(player, episodes, concurrency=CONCURRENCY, cache="safe", **values):
    options = ["--episodes", episodes, "--concurrency", concurrency, "--cache", cache, "--json"]
    options += [word for key, value in values.items() for word in ("--set", f"{key}={value}")]
    return [PLAYPROOF, "run", "dino", "--player", player, *options]


def calls(url, folder):
    print("CPU for each uncached call, start-up and storing included")
    unseen = {"mode": "challenge", "state": "raw"}  # few of its questions repeat
    for title, values, episodes in (("turns", {}, 10), ("turns", {}, 200), ("challenge, raw", unseen, 100)):
        file = Path(folder) / "episodes.json"
        file.write_text(json.dumps(requests_of(values, episodes)))
        count, mine = cpu_per_call(url, ours(f"systemone:stand-in@{url}", episodes, **values))
        _, sdk = cpu_per_call(url, [sys.executable, HERE / "peer_sdk.py", url, file, CONCURRENCY])
        print(f"  {title}, {count:,} calls: {mine:.2f} ms; typesafe-sdk {sdk:.2f} ms; ratio {mine / sdk:.2f}")
    for episodes in (10, 50):
        file.write_text(json.dumps(requests_of({"mode": "challenge"}, episodes)))
        count, mine = cpu_per_call(url, ours(f"openai:stand-in@{url}/v1", episodes, mode="challenge"))
        _, peer = cpu_per_call(url, [PEERS / "python", HERE / "peer_inspect.py", url, file, CONCURRENCY])
        print(f"  chat, {count:,} calls: {mine:.2f} ms; Inspect AI {peer:.2f} ms; ratio {mine / peer:.2f}")


def concurrency(url):
    one, many = (timed(*ours(f"systemone:stand-in@{url}", n, 200, "off"))[1] for n in (1, 200))
    print(f"With 250 ms answers: 200 episodes {many:.1f} s; one {one:.1f} s; ratio {many / one:.2f}")


def start_up():
    mine, peer = (
        median(timed(name, "--help")[1] for _ in range(7)) for name in (PLAYPROOF, PEERS / "inspect")
    )
    print(f"--help: {mine:.2f} s; inspect {peer:.2f} s; ratio {mine / peer:.2f}")


if __name__ == "__main__":
    start_up()
    with server(0) as address, TemporaryDirectory() as scratch:
        calls(address, scratch)
    with server(0.25) as address:
        concurrency(address)
