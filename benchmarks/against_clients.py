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
REPEATS = (9, 3)  # of a short run, and of a long one
TARGETS = (1.5, 2, 2)  # for a short run, a long one, and each further call


@contextmanager
def server(delay):
    with subprocess.Popen(
        [sys.executable, HERE / "server.py", str(delay)], stdout=subprocess.PIPE
    ) as process:
        try:
            yield f"http://127.0.0.1:{int(process.stdout.readline())}"
        finally:
            process.kill()


def calls_and_cpu(url, commands, repeats):
    """The calls that each command makes, and each one's median CPU. They take turns, as the load varies."""

    def served():
        with urlopen(f"{url}/served") as reply:
            return int(reply.read())

    calls, times = set(), [[] for _ in commands]
    for _ in range(repeats):
        for command, own in zip(commands, times, strict=True):
            before = served()
            own.append(cost_of(*command).cpu)
            calls.add(served() - before)
    assert len(calls) == 1, f"the sides made different numbers of calls: {calls}"
    return calls.pop(), *map(median, times)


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


def per_call(title, what, url, player, peer, values, sizes, targets=TARGETS):
    """Milliseconds of CPU a call at two sizes, start-up included, and for each call between them."""
    measured = []
    for episodes, repeats in zip(sizes, REPEATS, strict=True):
        with NamedTemporaryFile("w") as file:
            json.dump(requests_of(values, episodes), file)
            file.flush()
            commands = [ours(player, episodes, **values), [*peer, url, file.name, CONCURRENCY]]
            measured.append(calls_and_cpu(url, commands, repeats))
    rows = {f"of {row[0]:,}": row for row in measured}
    rows["each further one"] = tuple(large - small for small, large in zip(*measured, strict=True))
    for (name, (calls, mine, theirs)), target in zip(rows.items(), targets, strict=True):
        yield Ratio(title, f"{what}, {name}", 1000 * mine / calls, 1000 * theirs / calls, "ms", target)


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
        yield from per_call(
            "Inspect AI", "A chat call", url, chat, inspect, {"mode": "challenge"}, (5, 40), (2, 2, 2)
        )
    mine, peer = (
        median(cost_of(name, "--help").wall for _ in range(7)) for name in (PLAYPROOF, PEERS / "inspect")
    )
    yield Ratio("Inspect AI", "`--help`", mine, peer, "s", 2)
    with server(0.25) as url:
        one, many = (cost_of(*ours(f"systemone:stand-in@{url}", n, 200, "off")).wall for n in (1, 200))
    yield Ratio("One episode", "200 episodes at once, with 250 ms answers", many, one, "s")
