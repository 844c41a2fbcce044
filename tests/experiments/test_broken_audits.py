"""Seeded audits against a server that fails in every way, in a real process that is killed at random.

PLAYPROOF_FAULT_CASES=200 runs more of them.
"""

import asyncio
import json
import multiprocessing
import os
import re
import runpy
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path
from random import Random

import pytest
from aiohttp import web
from support.loopback import FAULTS, answer

CASES = int(os.environ.get("PLAYPROOF_FAULT_CASES", 8))
IN_FLIGHT = 4
LIMITS = ("--concurrency", IN_FLIGHT, "--timeout", 0.5)
AUDITS = [  # MODEL is the server
    "--player MODEL",
    "--player rule --role jump_profile=MODEL",  # every rung calls it
    "--player MODEL --gate 0.5 --sample",
    "--player MODEL --cache shared",
    "--player MODEL --on-invalid rule",
    "--player MODEL --cache off --on-invalid lose",
    "--player MODEL --against earlier",
    "--player MODEL --deep --episodes 3 --set obstacles=2",
]
# What tells how a result came about, and may differ: ids, requests, times, and advice about the cache.
INCIDENTAL = {
    *("run", "command", "calls", "failed_calls", "cache_hits", "input_tokens", "output_tokens", "tokens"),
    *("latency_ms", "seconds_per_point", "layers", "unusable", "notes", "search"),
}

# A fork of a process that has imported playproof starts in a tenth of the time.
processes = multiprocessing.get_context("forkserver")
PRELOADED = (
    "cli.main api.playing api.resuming api.reading report.listings models.protocols.systemone games.dino"
)
processes.set_forkserver_preload(
    ["pytest", "aiohttp.web", *(f"playproof.{name}" for name in PRELOADED.split())]
)


def command_line(home, words):
    os.chdir(home.parent)
    os.environ["PLAYPROOF_HOME"] = str(home)
    for number, suffix in ((1, ".out"), (2, ".err")):
        os.dup2(os.open(home.with_suffix(suffix), os.O_WRONLY | os.O_CREAT | os.O_TRUNC), number)
    sys.argv = ["playproof", *map(str, words), "--json"]
    runpy.run_module("playproof", run_name="__main__")


def play(home, words, kill_now=lambda: False):
    """What the command printed, or None if it was killed."""
    process = processes.Process(target=command_line, args=(home, words))
    process.start()
    while process.exitcode is None:
        process.join(0.002)
        if kill_now():
            process.kill()
            process.join()
            return None
    said = home.with_suffix(".err").read_text()
    assert process.exitcode in (0, 3), said
    return json.loads(home.with_suffix(".out").read_text())


class Model:
    """Each version gives one answer to a question, which may be wrong, unsure or unusable."""

    def __init__(self, seed, unusable):
        self.seed, self.unusable, self.version = seed, unusable, "m-1"

    def __call__(self, seen):
        rng = Random(f"{self.seed} {self.version} {seen.body['state']}")
        mistake = rng.choice([None] * 6 + ["duck"] + ["soar"] * 2 * self.unusable)
        return answer(seen, mistake, top=rng.choice([0.6, 0.9, 0.99]), model=self.version)


class Trouble:
    """Spoils a share of the first requests, and may change the model's version at one of them."""

    def __init__(self, rng, model, first, span):
        self.rng, self.model, self.until = rng, model, first + span
        self.share = min(0.3, rng.choice([3, 10, 20]) / span)
        self.moves_at = first + rng.randrange(rng.choice([span, 4])) if rng.random() < 0.5 else None

    async def __call__(self, seen):
        if seen.number == self.moves_at:
            self.model.version = "m-2"
        await asyncio.sleep(self.rng.random() / 500)  # so that replies overtake each other
        if seen.number > self.until or self.rng.random() > self.share:
            return self.model(seen)
        reply = self.rng.choice([*FAULTS.values(), redirect])(seen)
        return await reply if asyncio.iscoroutine(reply) else reply


def redirect(seen):
    return web.Response(status=307, headers={"Location": f"{seen.http.url.origin()}/moved"})


def random_moment(rng, server, span):
    """Either early, while the store is made or opened, or shortly after some request."""
    early = rng.random() < 0.3
    request = len(server.seen) + (0 if early else rng.randint(1, span // 2 + 1))
    delay, reached = rng.random() * (0.15 if early else 0.01), []

    def has_come():
        if len(server.seen) >= request and not reached:
            reached.append(time.monotonic())
        return reached and time.monotonic() > reached[0] + delay

    return has_come


def essence(value):
    if isinstance(value, dict):
        return {key: essence(each) for key, each in value.items() if key not in INCIDENTAL}
    return [essence(each) for each in value] if isinstance(value, list) else value


def stored(home, query, *values):
    with closing(sqlite3.connect(home / "store.sqlite")) as store:
        return store.execute(query, values).fetchall()


@pytest.mark.parametrize("seed", range(CASES))
def test_a_broken_audit_ends_as_the_unbroken_one_does(server, seed):
    rng, options = Random(seed), AUDITS[seed % len(AUDITS)]
    player = f"systemone:{rng.choice(['m-1', 'm-latest'])}@{server.url}"
    game = ("dino", "--episodes", 12, "--set", "obstacles=4", "--seed", seed)
    audit = ("audit", *game, *options.replace("MODEL", player).split(), "--name", "it")
    model = Model(seed, unusable="--on-invalid" in options)

    def new_store(name):
        home = Path(name).absolute()
        if "--against" in options:
            play(home, ("run", *game, "--player", "always:jump", "--name", "earlier"))
        return home

    def unbroken(version):
        server.behave, model.version = model, version
        return play(home := new_store(version), audit), home

    expected, its_home = unbroken("m-1")
    span, home, kills = len(server.seen), new_store("broken"), rng.randint(1, 4)
    server.behave = Trouble(rng, model, span, span)
    for attempt in range(kills + 30):
        kill_now = random_moment(rng, server, span) if attempt < kills else lambda: False
        begun = attempt and "it" in [each["name"] for each in play(home, ("runs",))]
        result = play(home, (*(("resume", "it") if begun else audit), *LIMITS), kill_now)
        if result and result["status"] == "finished":
            break
        if result and "cannot be mixed" in result["stopped"]:
            model.version = re.search(r"began with ([\w-]+)", result["stopped"])[1]  # it is back
        elif result:
            assert "redirects" in result["stopped"]
    sent = len(server.seen) - span

    assert result["status"] == "finished", result["stopped"]
    (version,) = {each["version"] for rung in result["ladder"].values() for each in rung["provenance"]}
    if version == "m-2":  # it had changed before the first answer was stored
        expected, its_home = unbroken("m-2")
    assert essence(result) == essence(expected)
    episodes = "SELECT number, score, fingerprint FROM episodes WHERE number < ? ORDER BY run, number"
    assert stored(home, episodes, result["episodes"]) == stored(its_home, episodes, result["episodes"])

    assert "/moved" not in {seen.path for seen in server.seen}
    assert sent - result["calls"] <= kills * IN_FLIGHT  # only a kill may lose a request's record
    paid = "SELECT count(*) FROM calls WHERE answers NOTNULL AND version = ?"
    assert stored(home, paid, version) == stored(its_home, paid, version)
