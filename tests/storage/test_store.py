"""Stopping, resuming, replaying and sharing one store."""

import asyncio
import dataclasses
import json
import os
import re
import resource
import signal
import sqlite3
from pathlib import Path

import pytest
from support.loopback import answer, stalled

import playproof
from playproof import games
from playproof.execution import model_pool
from playproof.storage.database import Database

SAME = ("status", "finished", "completed", "score", "decisions", "decided_by", "distinct_trajectories")


def fallible(seen):
    """Unsure of low birds, and wrong about doubled large cacti."""
    large = seen.body["state"]["obstacle"] == {"kind": "large cactus", "group": "double"}
    return answer(seen, "duck" if large else None, top=0.6 if seen.lane == "leg height" else 0.99)


@pytest.fixture
def words(server):
    """A run of some 200 calls."""
    server.behave = fallible
    options = ("--episodes", 40, "--cache", "off", "--concurrency", 8, "--gate", 0.5, "--sample", "--json")
    return ("run", "dino", "--player", server.player, *options)


def stopping_midway(stop):
    """The server stops the command and then takes its time, so the run cannot end first."""

    async def behave(seen):
        if seen.number == 50:
            stop()
        await asyncio.sleep(0.1 * (seen.number >= 50))
        return fallible(seen)

    return behave


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL, "full disk"])
def test_resume_gives_the_unbroken_result_and_repeats_only_what_was_in_flight(cli, server, words, stop):
    if stop == "full disk":
        limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000))  # noqa: E731
        assert "disk" in json.loads(cli(*words, status=3, preexec_fn=limit).stdout)["stopped"]
    else:
        server.behave = stopping_midway(lambda: running.send_signal(stop))
        running = cli.start(*words)
        printed = running.communicate()[0]
        if stop != signal.SIGKILL:
            assert (running.returncode, json.loads(printed)["status"]) == (3, "stopped")
    server.behave = fallible
    assert playproof.show("last").status == "stopped"
    resumed = playproof.resume("last")
    sent = len(server.seen)
    whole = playproof.run("dino", server.player, episodes=40, cache="off", gate=0.5, sample=True)
    assert [getattr(resumed, key) for key in SAME] == [getattr(whole, key) for key in SAME]
    assert 0 <= sent - whole.calls <= 8


def test_ctrl_c_keeps_the_replies_that_are_on_their_way(server, monkeypatch):
    monkeypatch.setattr(model_pool, "GRACE", 60)
    server.behave = stopping_midway(lambda: os.kill(os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt) as interrupt:
        playproof.run("dino", server.player, episodes=40, concurrency=8)
    assert (interrupt.value.result.calls, interrupt.value.result.failed_calls) == (len(server.seen), 0)


def test_a_run_of_plain_code_can_be_interrupted_too(cli):
    running = cli.start("run", "dino", "--player", "rule", "--episodes", 5_000_000, "--json")
    assert "Playing rule" in running.stderr.readline()
    running.send_signal(signal.SIGINT)
    result = json.loads(running.communicate()[0])
    assert (running.returncode, result["stopped"]) == (3, "it was interrupted")
    assert result["finished"] > 0


def test_ctrl_c_in_python_is_raised_with_the_result_so_far():
    def impatient(question):
        signal.raise_signal(signal.SIGINT)
        return next(iter(question.options))

    with pytest.raises(KeyboardInterrupt) as interrupt:
        playproof.run("dino", impatient)
    assert (interrupt.value.result.status, interrupt.value.result.calls) == ("stopped", 1)
    with pytest.raises(playproof.BadInput, match="passed in from Python"):
        playproof.resume("last")
    assert playproof.resume("last", player=lambda question: next(iter(question.options))).finished == 10


def test_several_commands_share_one_new_store(cli, words):
    running = [cli.start(*words) for _ in range(3)] + [
        cli.start("audit", "dino", "--player", "random", "--json")
    ]
    results = [json.loads(each.communicate()[0]) for each in running]
    assert [result["status"] for result in results] == ["finished"] * 4
    assert results[0]["score"] == results[1]["score"] == results[2]["score"]
    assert len(playproof.stored()) == 4


def test_a_run_is_played_by_one_command_at_a_time(cli, server):
    server.behave = stalled
    running = cli.start("run", "dino", "--player", server.player)
    server.wait_for(1)
    assert "another command is playing" in cli("resume", "last", status=2).stderr
    running.kill()
    running.communicate()


def test_results_do_not_depend_on_concurrency(server):
    server.behave = lambda seen: answer(seen, top=0.9)
    runs = [playproof.run("dino", server.player, sample=True, cache="off", concurrency=n) for n in (1, 10)]
    choices = [[decision.choice for decision in playproof.decisions(run.run)] for run in runs]
    assert choices[0] == choices[1]
    assert runs[0].completed == 0


def test_replay_needs_no_model_and_notices_a_changed_record(cli, server):
    playproof.audit("dino", server.player, episodes=3)
    server.behave = None
    assert cli.json("replay", "last") == {"episodes": 15, "verified": 15, "mismatches": []}
    with sqlite3.connect(".playproof/store.sqlite") as store:
        store.execute("UPDATE episodes SET score = 0.5 WHERE run = 1 AND number = 1")
    assert cli.json("replay", "last", status=1)["verified"] == 14


def test_a_models_questions_outlive_the_game_version(server, monkeypatch):
    result = playproof.run("dino", server.player, episodes=2, max_calls=70)
    before = [(d.choice, d.facts, d.instructions) for d in playproof.decisions("last")]
    later = dataclasses.replace(games.find("dino"), version=2)
    monkeypatch.setattr(games, "find", lambda name: later)
    assert playproof.show("last") == result
    assert [(d.choice, d.facts, d.instructions) for d in playproof.decisions("last")] == before != []
    for action in (playproof.replay, playproof.resume):
        with pytest.raises(playproof.BadInput, match="version 1 of dino"):
            action("last")


def test_the_instructions_are_stored_with_the_run(server):
    Path("prompt.txt").write_text("The first words.")
    playproof.run("dino", server.player, episodes=1, instructions="prompt.txt", max_calls=5)
    Path("prompt.txt").write_text("Other words.")
    playproof.resume("last")
    assert {seen.body["questions"]["maneuver"]["instructions"] for seen in server.seen} == {
        "The first words."
    }


def test_no_command_on_one_run_reads_a_whole_table(server, monkeypatch):
    execute, steps = Database.execute, set()

    def explaining(database, statement, values=()):
        if not statement.startswith(("PRAGMA", "BEGIN", "COMMIT")):
            steps.update(row[-1] for row in execute(database, f"EXPLAIN QUERY PLAN {statement}", values))
        return execute(database, statement, values)

    monkeypatch.setattr(Database, "execute", explaining)
    short = {"episodes": 2, "set": {"obstacles": 3}}
    playproof.run("dino", server.player, name="first", cache="shared", **short)
    playproof.audit("dino", server.player, against="first", max_calls=1, **short)
    for command in (
        playproof.resume,
        playproof.show,
        playproof.replay,
        lambda run: [*playproof.decisions(run)],
    ):
        command("last")
    playproof.compare("last", "first")
    assert any(step.startswith("SEARCH calls") for step in steps)
    assert not [
        step for step in steps if re.match("SCAN (runs|studies|episodes|calls|requests|versions)", step)
    ]
