"""A user's game that blocks, spins or writes to standard output."""

import json
import threading
import time
from pathlib import Path

import pytest

import playproof
from playproof.core import watchdog

GAME = """import atexit, ctypes, os, queue, re, socket, subprocess, threading, time, playproof
def stall():
    {stall}
def play(choose, rng, seed):
    choice = choose({{"seed": seed}}, ["a", "b"])
    if seed == {seed} and "{where}" == "loop": stall()
    return choice == "a"
def pick(where, facts):
    if facts["seed"] == {seed} and "{where}" == where: stall()
    return "a"
GAME = playproof.game(play, rule=lambda q: pick("rule", q.facts), solver=lambda s: pick("solver", s))
"""
LATE = 5000  # no check plays this seed
SWALLOWED = "while True:\n        try: queue.Queue().get()\n        except: pass"


def write(stall, where="loop", seed=LATE):
    Path("slow.py").write_text(GAME.format(stall=stall, where=where, seed=seed))
    return "slow.py"


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setenv("PLAYPROOF_PATIENCE", "0.7")


@pytest.mark.parametrize(
    ("stall", "where", "line"),
    [
        ("queue.Queue().get()", "loop", 3),
        ("while True: time.sleep(0.01)", "rule", 3),
        ("a, b = socket.socketpair(); a.recv(1)", "solver", 3),
        ("while True: time.time()", "loop", 3),
        (SWALLOWED, "loop", 4),
        (SWALLOWED, "rule", 4),
        ("try: threading.Event().wait()\n    except: pass", "loop", 3),
    ],
)
def test_a_stall_late_in_a_run_names_its_line_and_seed(stall, where, line):
    player = {"loop": "random", "rule": "rule", "solver": "perfect"}[where]
    with pytest.raises(ValueError, match=rf"slow.py, line {line} \(level default, seed {LATE}\)"):
        playproof.run(write(stall, where), player, seed=LATE - 2, episodes=4)
    assert playproof.show("last").finished == 2


def test_check_ends_at_the_first_stall():
    (finding,) = playproof.check(write("threading.Event().wait()", "rule", 1))
    assert "line 3 (level default, seed 1)" in finding


@pytest.mark.parametrize(
    "stall",
    [
        "input()",
        "thread = threading.Thread(target=queue.Queue().get); thread.start(); thread.join()",
        "re.match('(a+)+b', 'a' * 99)",  # it holds the GIL
        "import signal; signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals()); time.sleep(99)",
    ],
)
def test_the_command_ends_whatever_the_game_does(cli, stall):
    with cli.start("run", write(stall), "--player", "random", "--seed", LATE) as command:
        assert command.wait(60) == 2
        assert f"line 3 (level default, seed {LATE})" in command.stderr.read()


def test_a_thread_that_no_signal_reaches_is_left_behind(monkeypatch):
    monkeypatch.setattr(threading, "release", release := threading.Lock(), raising=False)
    release.acquire()
    game = write("threading.release.acquire()", seed=0)
    with pytest.raises(ValueError, match="line 3"):
        watchdog.on_a_thread(lambda: playproof.solve(game))
    assert playproof.run("dino", "rule:auto", episodes=1).finished  # a search must not hang beside it
    release.release()


def test_a_slow_game_goes_on_with_more_patience(monkeypatch):
    with pytest.raises(ValueError, match="PLAYPROOF_PATIENCE"):
        playproof.run(write("time.sleep(1.5)"), "rule", seed=LATE, episodes=1)
    monkeypatch.setenv("PLAYPROOF_PATIENCE", "0")
    assert playproof.resume("last").status == "finished"


def test_waiting_for_a_player_never_counts():
    assert playproof.run(write("pass"), lambda q: time.sleep(1.5) or "a", episodes=1).score.mean == 1


NOISE = """
def noise():
    print("noise"); os.write(1, b"noise"); subprocess.run(["echo", "noise"]); ctypes.CDLL(None).puts(b"noise")
noise()
atexit.register(noise)
def player(question): noise(); return "a"
"""


@pytest.mark.parametrize(
    "words",
    [
        "run slow.py --player rule --workers 2 --json",
        "questions slow.py --episodes 1",
        "prompt slow.py",
        "ask - --player python:slow.py:player",
    ],
)
def test_what_a_game_writes_stays_out_of_the_result(cli, words, monkeypatch):
    monkeypatch.delenv("PLAYPROOF_PATIENCE")
    game = Path(write("noise()", seed=0))
    game.write_text(game.read_text() + NOISE)
    question = {"role": "choice", "instructions": "Pick.", "facts": {}, "options": {"a": None, "b": None}}
    done = cli(*words.split(), stdin=json.dumps(question))
    assert done.stdout and "noise" not in done.stdout and "noise" in done.stderr
