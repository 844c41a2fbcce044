"""Model calls against typesafe-sdk and Inspect AI, on a loopback server, each as a whole process."""

import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import NamedTemporaryFile
from urllib.request import urlopen

from measuring import PLAYPROOF, NotMeasured, Ratio, cost_of

from playproof import games
from playproof.core import settings
from playproof.core.episode import ConfiguredGame
from playproof.execution.roles import play_by_code

HERE = Path(__file__).resolve().parent / "peers"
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


def cpu_and_calls(url, command):
    def served():
        with urlopen(f"{url}/served") as reply:
            return int(reply.read())

    before = served()
    cpu = median(cost_of(*command).cpu for _ in range(REPEATS))
    return cpu, (served() - before) // REPEATS


def requests_of(values, episodes):
    """The requests that playproof sends in these episodes, for the peers to send too."""
    game = games.find("dino")
    match = ConfiguredGame(game, settings.parse(game.settings, values, "setting"))
    played = []

    def watch(number, turn, answers):
        asked = {
            q.role: {"type": "choice", "instructions": q.instructions, "criteria": q.options}
            for q in turn.questions
        }
        played[-1].append({"state": turn.questions[0].facts, "model": "stand-in", "questions": asked})

    for seed in range(episodes):
        played.append([])
        play_by_code(match, "perfect", match.conditions.levels[0], seed, watch)
    return played


def ours(player, episodes, concurrency=CONCURRENCY, cache="safe", **values):
    options = ["--episodes", episodes, "--concurrency", concurrency, "--cache", cache, "--json"]
    options += [word for key, value in values.items() for word in ("--set", f"{key}={value}")]
    return [PLAYPROOF, "run", "dino", "--player", player, *options]


def per_call(title, what, url, player, peer, values, sizes):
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
    rows = {f"of {row[0]:,}": row for row in measured}
    rows["each further one"] = tuple(large - small for small, large in zip(*measured, strict=True))
    for name, (calls, mine, theirs) in rows.items():
        yield Ratio(title, f"{what}, {name}", 1000 * mine / calls, 1000 * theirs / calls, "ms", 2)


def ratios():
    if not (PEERS / "inspect").exists():
        raise NotMeasured("typesafe-sdk and Inspect AI, which `make bench` installs")
    sdk, inspect = [sys.executable, HERE / "sdk_loop.py"], [PEERS / "python", HERE / "inspect_loop.py"]
    with server(0) as url:
        system_one, chat = f"systemone:stand-in@{url}", f"openai:stand-in@{url}/v1"
        unseen = {"mode": "challenge", "state": "raw"}  # few of its questions repeat
        yield from per_call("typesafe-sdk", "A call", url, system_one, sdk, {}, (10, 200))
        yield from per_call(
            "typesafe-sdk", "A call that seldom repeats", url, system_one, sdk, unseen, (10, 100)
        )
        yield from per_call("Inspect AI", "A chat call", url, chat, inspect, {"mode": "challenge"}, (5, 40))
    mine, peer = (
        median(cost_of(name, "--help").wall for _ in range(7)) for name in (PLAYPROOF, PEERS / "inspect")
    )
    yield Ratio("Inspect AI", "`--help`", mine, peer, "s", 2)
    with server(0.25) as url:
        one, many = (cost_of(*ours(f"systemone:stand-in@{url}", n, 200, "off")).wall for n in (1, 200))
    yield Ratio("One episode", "200 episodes at once, with 250 ms answers", many, one, "s")
