"""Playing on other processes: local ones, and a real Dask scheduler with two workers on 127.0.0.1."""

import json
import logging
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import msgspec
import psutil
import pytest

import playproof
from playproof import games
from playproof.core.errors import Stop
from playproof.execution.workers.backends import Cluster
from playproof.execution.workers.batches import job_for, work
from playproof.execution.workers.pool import WorkerPool
from playproof.spec.options import Limits, Options
from playproof.spec.player import identify
from playproof.spec.run import make_spec

# Each process notes that it played. Until the test opens the gate the coordinator dawdles, so that
# the workers get their share however slowly they start.
GAME = """
import os, sys, time
from pathlib import Path
import playproof
from beside import SIDES

assert (Path(__file__).parent / "data.txt").read_text()

NOTES = Path({notes!r})

def play(choose, rng, seed):
    if seed >= 100 and "fresh_replay" not in str(sys.orig_argv):  # which only checks a sample
        (NOTES / str(os.getpid())).write_text(os.environ.get("TYPESAFE_API_KEY", ""))
        if not (NOTES / "open").exists():
            time.sleep(0.05)
        if len(list(NOTES.glob("[0-9]*"))) >= {processes}:
            (NOTES / "open").touch()
    sides = [rng.choice(SIDES) for _ in range(4)]
    return sum(choose({{"sign": side}}, SIDES) == side for side in sides) / (seed != {bad_seed})

GAME = playproof.game(play, scores=(0, 4), files=["data.txt"], rule=lambda question: question.facts["sign"])
"""
MANY = {"seed": 100, "episodes": 1500}


def write(processes=2, bad_seed=-1):
    notes = Path("notes").absolute()
    notes.mkdir(exist_ok=True)
    Path("beside.py").write_text("SIDES = ['left', 'right']")
    Path("data.txt").write_text("read on loading")
    Path("mine.py").write_text(GAME.format(notes=str(notes), processes=processes, bad_seed=bad_seed))
    return "mine.py"


def players():
    return {int(note.name): note.read_text() for note in Path("notes").glob("[0-9]*")}


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def essence(result):
    """All but its id and its timings, with every decision."""
    told = {k: v for k, v in msgspec.to_builtins(result).items() if k not in ("run", "latency_ms", "layers")}
    return told, [(d.choice, d.probabilities, d.facts) for d in playproof.decisions(result.run)]


def alone(game, player, monkeypatch, **options):
    monkeypatch.setenv("PLAYPROOF_HOME", "alone")
    Path("notes").mkdir(exist_ok=True)
    Path("notes/open").touch()
    return essence(playproof.run(game, player, workers=1, **options))


@pytest.mark.parametrize("player", ["random", "local"])
def test_workers_give_the_result_of_one_process_and_hold_no_key(player, monkeypatch):
    monkeypatch.setenv("TYPESAFE_API_KEY", "secret-key")
    shared = essence(playproof.run(write(), player, workers=2, **MANY))
    assert sorted(players().values()) == ["", "secret-key"]
    assert not [pid for pid in players() if pid != os.getpid() and psutil.pid_exists(pid)]
    assert shared == alone("mine.py", player, monkeypatch, **MANY)


def test_a_long_run_takes_a_second_process_by_itself_and_a_short_one_does_not(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1}, raising=False)
    playproof.run(write(), "rule", seed=100, episodes=3)
    assert len(players()) == 1
    playproof.run("mine.py", "rule", **MANY)
    assert len(players()) == 2


def test_a_killed_worker_loses_no_episode(monkeypatch):
    killed = []

    def kill_one(*_):
        for pid in players().keys() - {os.getpid()} if not killed else ():
            os.kill(pid, signal.SIGKILL)
            killed.append(pid)

    result = essence(playproof.run(write(processes=3), "random", workers=2, progress=kill_one, **MANY))
    assert len(players()) == 3
    assert result == alone("mine.py", "random", monkeypatch, **MANY)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_no_worker_outlives_the_command_and_the_run_resumes(cli, how):
    command = cli.start(
        "run", write(processes=99), "--player", "rule", "--workers", 2, "--seed", 100, "--episodes", 5000
    )
    (worker,) = wait_until(lambda: players().keys() - {command.pid})
    command.send_signal(how)
    assert "Traceback" not in command.communicate()[1]
    wait_until(
        lambda: not psutil.pid_exists(worker) or psutil.Process(worker).status() == psutil.STATUS_ZOMBIE
    )
    Path("notes/open").touch()
    assert cli.json("resume", "last")["completed"] == 5000


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    file, started = folder / "scheduler.json", []

    def start(*words):
        command = [sys.executable, "-m", "dask", *words, "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", str(file)]
        started.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--nthreads", "1", "--no-nanny")
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        yield json.loads(file.read_text())["address"], {worker.pid for worker in started[1:]}
    finally:
        for process in started:
            process.kill()
            process.wait()


def errors_from_cancelling(address, monkeypatch):
    """What is logged when work is cancelled just as its results come, as it is after a game's fault."""
    logged = []
    for name in ("tornado.application", "asyncio"):
        monkeypatch.setattr(logging.getLogger(name), "handle", logged.append)
    backend = Cluster(address)
    for number in range(100):
        first, *others = [backend.submit(bytes, 200_000) for _ in range(4)]
        assert len(first.result()) == 200_000
        time.sleep(number % 10 / 2000)
        for future in others:
            future.cancel()
    backend.close()
    return logged


def test_a_cluster_plays_as_one_process_does(cluster, cli, server, monkeypatch):
    """One test, since the cluster is slow to start, and a worker dies at its end."""
    address, workers = cluster
    assert not errors_from_cancelling(address, monkeypatch)
    game = games.find(write(processes=3))  # this one plays too, for its estimate
    for file in ("mine.py", "beside.py"):  # as on a machine that never had them
        Path(file).unlink()
    by_model = essence(playproof.run(game, "local", scheduler=address, **MANY))
    assert players().keys() >= workers

    audit = ("audit", "dino", "--player", server.player, "--set", "obstacles=5")
    there, here = cli.json(*audit, "--scheduler", address), cli.json(*audit)
    assert there["calls"] == len(server.seen) > 0
    assert [rung["score"] for rung in there["ladder"].values()] == [
        rung["score"] for rung in here["ladder"].values()
    ]

    said = cli(
        "run", write(bad_seed=120), "--player", "rule", "--scheduler", address, "--episodes", 200, status=2
    )
    assert "ZeroDivisionError at mine.py, line 19" in said.stderr

    def kill_one(*_):
        if not Path("notes/open").exists() and players():
            os.kill(min(players()), signal.SIGKILL)
            Path("notes/open").touch()

    for note in Path("notes").iterdir():
        note.unlink()
    by_code = essence(
        playproof.run(write(processes=3), "random", scheduler=address, progress=kill_one, **MANY)
    )
    assert Path("notes/open").exists()
    assert by_code == alone("mine.py", "random", monkeypatch, **MANY)
    assert by_model == alone(game, "local", monkeypatch, **MANY)


def test_a_scheduler_that_is_not_there_is_named_before_anything_is_stored(monkeypatch):
    monkeypatch.setattr("playproof.execution.workers.backends._CONNECT_SECONDS", 0.5)
    with socket.socket() as unheard, pytest.raises(playproof.BadInput, match="no Dask scheduler answers"):
        unheard.bind(("127.0.0.1", 0))
        playproof.run("dino", "rule", scheduler=f"tcp://127.0.0.1:{unheard.getsockname()[1]}")
    assert not playproof.stored()


def test_workers_that_share_a_rule_search_never_call_the_runs_model(server, priced):
    spec = make_spec(games.find(write()), identify(priced, None), Options())
    with closing(WorkerPool(Limits(workers=2))) as pool:
        wait_until(lambda: len(set(pool.map(spec, lambda _: os.getpid(), [0, 1]))) == 2)
    with pytest.raises(Stop, match="no budget"):
        work(job_for(spec), [0])
    assert not server.seen
