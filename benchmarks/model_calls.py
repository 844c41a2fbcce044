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
from tempfile import NamedTemporaryFile, TemporaryDirectory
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


def cpu_and_calls(url, command):
    def served():
        with urlopen(f"{url}/served") as reply:
            return int(reply.read())

    before = served()
    cpu = median(timed(*command)[0] for _ in range(REPEATS))
    return cpu, (served() - before) // REPEATS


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


def per_call(title, url, player, peer, values, sizes):
    """Milliseconds of CPU a call at two sizes, start-up included, and for each call between them."""
    measured = []
    for episodes in sizes:
        with NamedTemporaryFile("w") as file:
            json.dump(requests_of(values, episodes), file)
            file.flush()
            mine, calls = cpu_and_calls(url, ours(player, episodes, **values))
            theirs, their_calls = cpu_and_calls(url, [*peer, url, file.name, CONCURRENCY])
        assert calls == their_calls
        measured.append((calls, mine, theirs))
    rows = {f"{row[0]:,} calls": row for row in measured}
    rows["each further call"] = tuple(large - small for small, large in zip(*measured, strict=True))
    print(title)
    for name, (calls, mine, theirs) in rows.items():
        each = 1000 / calls
        print(f"  {name}: {mine * each:.2f} ms; peer {theirs * each:.2f} ms; ratio {mine / theirs:.2f}")


def calls(url):
    sdk, inspect = [sys.executable, HERE / "peer_sdk.py"], [PEERS / "python", HERE / "peer_inspect.py"]
    system_one, chat = f"systemone:stand-in@{url}", f"openai:stand-in@{url}/v1"
    unseen = {"mode": "challenge", "state": "raw"}  # few of its questions repeat
    per_call("CPU against typesafe-sdk", url, system_one, sdk, {}, (10, 200))
    per_call("CPU against typesafe-sdk, raw challenge", url, system_one, sdk, unseen, (10, 100))
    per_call("CPU against Inspect AI, chat", url, chat, inspect, {"mode": "challenge"}, (5, 40))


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
    with server(0) as address:
        calls(address)
    with server(0.25) as address:
        concurrency(address)
