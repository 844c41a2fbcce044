"""What reading and starting a run cost in a store of the usual size, and in one ten times as large.

Each store is filled with copies of one real audit. They all hold answers to the same questions, from the
same model, which is the worst case for the cache. Times are CPU, the least of a few tries, without start-up.
"""

import logging
import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, thread_time

import playproof
from playproof import api

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.loopback import Server

AUDITS = (200, 2000)
TRIES = 5
GAME = {"set": {"obstacles": 5}}
STUDY = 'title = "One arm"\n[arms.only]\ngame = "dino"\nplayer = "rule"\nepisodes = 5\n'
COPIES = {  # ?1 is added to each run's id
    "runs": "id + ?1, ref || ?1, NULL, created, plan, standing, audit, parent + ?1",
    "episodes": "run + ?1, number, score, won, ending, fingerprint, tally, decisions",
    "calls": "NULL, run + ?1, source, request, site, used, version, answers, problem, "
    "input_tokens, output_tokens, cost, list_cost, latency, role",
}


def fill(player, audits):
    """Returns how many episodes and calls the store then has."""
    playproof.audit("dino", player, episodes=100, margin=0, name="audit", **GAME)
    with closing(sqlite3.connect(".playproof/store.sqlite")) as store, store:
        rungs, episodes, calls = (store.execute(f"SELECT count(*) FROM {t}").fetchone()[0] for t in COPIES)
        for shift in range(rungs, rungs * audits, rungs):
            for (table, columns), rows in zip(COPIES.items(), (rungs, episodes, calls), strict=True):
                copy = f"INSERT INTO {table} SELECT {columns} FROM {table} WHERE rowid <= ?2"
                store.execute(copy, (shift, rows))
    return episodes * audits, calls * audits


def commands(player):
    playproof.run("dino", "random", episodes=100, name="run", **GAME)
    Path("study.toml").write_text(STUDY)
    return {
        "show": lambda: playproof.show("audit"),
        "show last": lambda: playproof.show("last"),
        "compare": lambda: playproof.compare("audit", "run"),
        "export": lambda: playproof.export("audit", "all.csv"),
        "replay": lambda: playproof.replay("audit"),
        "run, plain code": lambda: playproof.run("dino", "rule", **GAME),
        **{
            f"run, --cache {cache}": lambda cache=cache: playproof.run("dino", player, cache=cache, **GAME)
            for cache in ("safe", "shared", "off")
        },
        "study": lambda: playproof.study("study.toml", "rule"),
        "runs": playproof.stored,
    }


def milliseconds(command):
    began = thread_time()
    command()
    return 1000 * (thread_time() - began)


def measure(player, audits):
    episodes, calls = fill(player, audits)
    megabytes = Path(".playproof/store.sqlite").stat().st_size / 1e6
    times = {name: min(milliseconds(each) for _ in range(TRIES)) for name, each in commands(player).items()}
    began = perf_counter()
    api.delete("audit")
    print(
        f"{audits:,} audits: {episodes:,} episodes, {calls:,} calls, {megabytes:,.0f} MB. "
        f"Deleting one takes {perf_counter() - began:.1f} s on the clock."
    )
    return times


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    os.environ.pop("PLAYPROOF_HOME", None)
    results = []
    with Server() as server:
        for audits in AUDITS:
            with TemporaryDirectory() as scratch:
                os.chdir(scratch)
                results.append(measure(server.player, audits))
    for name, usual in results[0].items():
        print(f"{name}: {usual:.1f} ms, then {results[1][name]:.1f} ms: ratio {results[1][name] / usual:.2f}")
