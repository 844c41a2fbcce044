"""Endpoints that fail, stall, throttle or talk nonsense."""

import itertools
import socket
import time
from email.utils import formatdate
from pathlib import Path

import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st
from support.loopback import FAULTS, Server, answer

import playproof
from playproof.models.client import calls

SHORT = {"set": {"obstacles": 4}, "cache": "off"}


def patience(fault):
    return {"timeout": 0.5 if fault == "stalled" else None}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_retried_and_never_becomes_a_move(server, fault):
    server.behave = lambda seen: FAULTS[fault](seen) if seen.number in (0, 5, 6, 7, 11) else answer(seen)
    result = playproof.run("dino", server.player, episodes=5, on_invalid="lose", **patience(fault), **SHORT)
    assert (result.status, result.completed, result.decided_by["fallback"]) == ("finished", 5, 0)
    assert 25 <= len(server.seen) <= result.calls == 20 + result.failed_calls
    assert result.failed_calls == 5 or fault == "stalled"  # on a busy machine, sound requests time out too


def test_five_seconds_of_429_cost_no_episode_and_slow_everyone(server):
    def throttling(seen):
        began = server.seen[100].at if seen.number >= 100 else None
        return web.Response(status=429) if began and seen.at < began + 5 else answer(seen)

    server.behave = throttling
    result = playproof.run("dino", server.player, episodes=100, concurrency=50, **SHORT)
    assert result.completed == 100
    assert result.failed_calls < 150


@pytest.mark.parametrize(
    "header",
    [
        lambda: {"Retry-After": "1"},
        lambda: {"retry-after-ms": "1000"},
        lambda: {"Retry-After": formatdate(time.time() + 2, usegmt=True)},
    ],
)
def test_retry_after_pauses_the_whole_run(server, header):
    server.behave = lambda seen: (
        web.Response(status=429, headers=header()) if seen.number == 6 else answer(seen)
    )
    assert playproof.run("dino", server.player, episodes=6, concurrency=3, **SHORT).completed == 6
    paused = server.seen[6].at
    # The two other episodes may each have a request on its way, and send one more before the 429 is read.
    assert sum(seen.at < paused + 0.95 for seen in server.seen[7:]) <= 4


def test_a_pause_of_hours_stops_the_run(server):
    server.behave = lambda seen: web.Response(status=429, headers={"Retry-After": "7200"})
    result = playproof.run("dino", server.player)
    assert (result.status, result.calls) == ("stopped", 1)
    assert "7,200 s" in result.stopped


def test_a_bad_key_stops_at_once_and_is_kept_out_of_everything(cli, server, monkeypatch):
    key = "sk-very/secret-0123456789"
    monkeypatch.setenv("PLAYPROOF_API_KEY", key)
    server.behave = lambda seen: web.Response(status=401, text="x" * 285 + key.replace("/", "\\/"))
    refused = cli("run", "dino", "--player", server.player, "--concurrency", 20, status=3)
    assert "PLAYPROOF_API_KEY" in refused.stderr
    assert len(server.seen) == 1

    def echoing(seen):
        said = seen.headers["Authorization"]
        return answer(seen, said if seen.number % 5 == 0 else None, model=said)

    server.behave = echoing
    shown = [
        refused,
        cli("resume", "last", "--on-invalid", "rule", "--max-cost", 5),
        cli("export", "last", "--to", "all.csv"),
    ]
    assert "[key]" in shown[1].stdout
    files = [path.read_bytes() for path in Path().rglob("*") if path.is_file()]
    assert not [
        text for text in files + [(s.stdout + s.stderr).encode() for s in shown] if b"sk-very" in text
    ]


@pytest.mark.parametrize("fault", ["500", "429", "stalled"])
def test_an_endpoint_that_stays_broken_stops_the_run_and_it_resumes(server, monkeypatch, fault):
    monkeypatch.setattr(calls, "PATIENCE", 1)
    server.behave = lambda seen: FAULTS[fault](seen) if seen.number > 9 else answer(seen)
    stopped = playproof.run("dino", server.player, on_invalid="lose", **patience(fault), **SHORT)
    assert (stopped.status, stopped.episodes) == ("stopped", 10)
    assert stopped.finished == stopped.completed < 10
    assert "has not answered" in stopped.stopped
    server.behave = answer
    resumed = playproof.resume(stopped.run)
    assert (resumed.completed, resumed.calls - resumed.failed_calls) == (10, 40)


def test_a_server_that_is_not_there_is_given_up_on_sooner(monkeypatch):
    monkeypatch.setattr(calls, "PATIENCE_IF_NEVER_REACHED", 0.2)
    with socket.socket() as deaf:  # bound, so that no other test's server can take the port
        deaf.bind(("127.0.0.1", 0))
        player = f"systemone:m-1@http://127.0.0.1:{deaf.getsockname()[1]}"
        assert "Cannot connect" in playproof.run("dino", player).stopped


def test_a_slow_endpoint_is_not_a_broken_one(server, monkeypatch):
    for limit in ("PATIENCE", "PATIENCE_IF_NEVER_REACHED"):
        monkeypatch.setattr(calls, limit, 0.1)
    server.delay = 0.5
    result = playproof.run("dino", server.player, episodes=1, set={"obstacles": 1})
    assert (result.completed, result.calls) == (1, 1)


def test_a_redirect_is_not_followed(server):
    with Server() as elsewhere:
        server.behave = lambda seen: web.Response(status=307, headers={"Location": elsewhere.url + seen.path})
        assert "redirects" in playproof.run("dino", server.player).stopped
        assert not elsewhere.seen


def test_a_question_that_is_too_long_is_named_as_such(server):
    server.behave = lambda seen: web.json_response(
        {"detail": {"error_type": "max_tokens_exceeded"}}, status=400
    )
    assert "too long" in playproof.run("dino", server.player).stopped
    entry = f'[players.small]\nprotocol = "systemone"\nurl = "{server.url}"\nmodel = "m"\ncontext = 100\n'
    Path("playproof.toml").write_text(entry)
    assert "too long for small" in playproof.run("dino", "small").stopped
    assert len(server.seen) == 1
    server.behave = answer
    Path("playproof.toml").write_text(entry.replace("context = 100", "context = 1000"))
    assert playproof.resume("last").completed == 10


def test_two_versions_of_a_model_are_never_mixed(server):
    server.behave = lambda seen: answer(seen, model="m-1" if seen.number < 6 else "m-2")
    result = playproof.run("dino", server.player, concurrency=1, **SHORT)
    assert (result.finished, result.provenance[0].version) == (1, "m-1")
    assert "cannot be mixed" in result.stopped
    assert "cannot be mixed" in playproof.resume("last").stopped
    server.behave = answer
    assert playproof.resume("last").completed == 10


def test_the_rungs_of_an_audit_do_not_each_keep_a_version_of_their_own(server):
    server.behave = lambda seen: answer(seen, model="m-2" if seen.number else "m-1")
    options = {"role": {"jump_profile": server.player}, "episodes": 3, "concurrency": 4, **SHORT}
    assert "cannot be mixed" in playproof.audit("dino", "rule", **options).stopped
    server.behave = answer
    ladder = playproof.resume("last").ladder.values()
    assert {(rung.status, rung.provenance[0].version) for rung in ladder} == {("finished", "m-1")}


@pytest.mark.parametrize(("first", "then", "moves_at"), [(None, "soar", 6), ("soar", None, 3)])
def test_one_versions_unusable_replies_are_not_held_against_another(server, first, then, moves_at):
    server.behave = lambda seen: (
        answer(seen, first) if seen.number < moves_at else answer(seen, then, model="m-2")
    )
    stopped = playproof.run("dino", server.player, on_invalid="lose", concurrency=1, **SHORT)
    assert "cannot be mixed" in stopped.stopped
    for _ in range(3):
        assert playproof.resume("last").finished == stopped.finished
    server.behave = answer
    assert playproof.resume("last").completed == 10 - (first == "soar")


def with_maneuver(seen, **fields):
    reply = answer(seen)
    reply["answers"]["maneuver"] = {"type": "choice", "choice": "jump"} | fields
    return reply


def shares(jump, duck, keep_running):
    return {"probabilities": {"jump": jump, "duck": duck, "keep_running": keep_running}}


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"choice": None}, "no answer for maneuver"),
        ({"choice": "fly"}, "'fly', which was not offered"),
        ({"choice": ["jump"]}, "not offered"),
        ({"type": "noul"}, "not a choice"),
        (shares(7, -2, -4), "not a number from 0 to 1"),
        (shares("0.9", 0.1, 0), "not a number from 0 to 1"),
        (shares(True, 0, 0), "not a number from 0 to 1"),
        (shares(0.5, 0.2, 0.1), "add up to 0.8"),
        (shares(0.1, 0.8, 0.1), "gave another option a higher probability"),
        ({"probabilities": {}}, "add up to 0"),
        ({"probabilities": {"jump": 0.9, "fly": 0.1}}, "'fly', which was not offered"),
        ({"confidence": 9}, "its confidence is 9"),
    ],
)
def test_an_unusable_answer_is_never_used(server, fields, problem):
    server.behave = lambda seen: with_maneuver(seen, **fields)
    result = playproof.run("dino", server.player, episodes=1)
    assert (result.status, result.finished, result.decisions, result.score) == ("stopped", 0, 0, None)
    assert (result.calls, result.unusable.share) == (3, 1)
    assert problem in result.unusable.example


@pytest.mark.parametrize(
    "fields",
    [shares(0.33, 0.33, 0.33), shares(0.34, 0.34, 0.33), shares(0.5, 0.5, 0), shares(0.49, 0.5, 0.01), {}],
)
def test_rounding_ties_and_a_bare_choice_are_fine(server, fields):
    server.behave = lambda seen: with_maneuver(seen, **fields)
    result = playproof.run("dino", server.player, episodes=3)
    assert (result.finished, result.unusable) == (3, None)


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-5, 5)
    | st.floats(-1, 2)
    | st.sampled_from(["jump", "choice", "", "A"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["jump", "duck", "choice", "probabilities", "maneuver", "content"]), inner
        )
    ),
    max_leaves=8,
)


@given(junk=JSON, place=st.sampled_from(["whole", "answers", "maneuver", "usage", "model"]))
def test_no_reply_crashes_a_run_or_plays_an_option_that_was_not_offered(server, junk, place):
    def behave(seen):
        reply = answer(seen)
        (reply["answers"] if place == "maneuver" else reply)[place] = junk
        return junk if place == "whole" else reply

    server.behave = behave
    result = playproof.run("dino", server.player, episodes=1, set={"obstacles": 1}, cache="off")
    assert result.finished == 1 or result.unusable.replies == 3
    assert all(decision.choice in decision.options for decision in playproof.decisions(result.run))


@pytest.fixture
def lost_overhead(server):
    server.behave = lambda seen: answer(seen, "soar" if seen.lane == "overhead" else None)
    return server


def test_an_unfinished_episode_neither_vanishes_nor_counts_as_a_loss(cli, lost_overhead):
    words = ("run", "dino", "--player", lost_overhead.player, "--episodes", 40, "--set", "obstacles=3")
    result = cli.json(*words, status=3)
    assert 20 < result["finished"] == result["completed"] < result["episodes"] == 40
    assert result["score"]["mean"] == 1
    assert result["score"]["low"] < result["finished"] / 40
    shown = cli("show", "last").stdout
    assert "soar" in shown
    assert "--on-invalid" in shown
    assert f"{result['unusable']['share']:.0%} of all replies" in shown
    assert playproof.replay("last").verified == 40

    lost_overhead.behave = answer
    assert cli.json("resume", "last")["completed"] == 40


def test_on_invalid_rule_and_lose(lost_overhead):
    ruled = playproof.run("dino", lost_overhead.player, episodes=20, on_invalid="rule", **SHORT)
    overhead = sum(d.facts["flight_path"] == "overhead" for d in playproof.decisions(ruled.run))
    assert (ruled.completed, ruled.decided_by["fallback"]) == (20, overhead)
    lost = playproof.run("dino", lost_overhead.player, episodes=20, on_invalid="lose", **SHORT)
    assert (lost.finished, lost.score.mean) == (20, lost.completed / 20)
    assert lost.ends["unusable reply"] == 20 - lost.completed > 0

    playproof.run("dino", lost_overhead.player, episodes=20, **SHORT)
    later = playproof.resume("last", on_invalid="rule")
    assert (later.decided_by, later.calls) == (ruled.decided_by, ruled.calls)


def test_a_second_try_can_be_usable(server):
    tries = itertools.count()
    server.behave = lambda seen: answer(seen, "soar" if next(tries) % 2 == 0 else None)
    result = playproof.run("dino", server.player, episodes=2, concurrency=1, **SHORT)
    assert (result.completed, result.unusable.share) == (2, 0.5)


def test_a_model_that_is_never_usable_does_not_burn_the_whole_run(server):
    server.behave = lambda seen: {"model": "m-1"}
    result = playproof.audit("dino", server.player, episodes=5000)
    assert (result.status, result.verdict, result.difference) == ("stopped", "unclear", None)
    assert result.calls < 300


@pytest.mark.parametrize("number", [0, 7])
def test_an_empty_reply_is_not_another_version(server, number):
    server.behave = lambda seen: {} if seen.number == number else answer(seen)
    result = playproof.run("dino", server.player, **SHORT)
    assert (result.completed, result.unusable.replies, result.provenance[0].version) == (10, 1, "m-1")


def test_one_bad_question_does_not_stop_the_run(lost_overhead):
    result = playproof.run("dino", lost_overhead.player, episodes=200, cache="shared", set={"obstacles": 6})
    assert result.finished + result.unusable.unfinished_episodes == 200


def test_a_lost_challenge_is_one_loss_and_not_a_hundred(server):
    server.behave = lambda seen: answer(seen, "soar" if seen.number < 3 else None)
    result = playproof.run("dino", server.player, set={"mode": "challenge"}, on_invalid="lose", concurrency=1)
    assert result.score.mean == 0.9
    assert result.score.low < 0.7


def test_under_a_gate_one_reply_without_probabilities_is_asked_again(server):
    server.behave = lambda seen: (
        with_maneuver(seen, choice="keep_running") if seen.number == 0 else answer(seen)
    )
    playproof.run("dino", server.player, episodes=1)
    server.behave = lambda seen: with_maneuver(seen) if seen.number == 60 else answer(seen)
    result = playproof.run("dino", server.player, episodes=1, gate=0.5)
    assert (result.completed, result.calls, result.unusable.replies) == (1, 2, 1)


def test_a_rescue_in_another_role_is_not_held_against_the_player(server):
    server.behave = lambda seen: {"model": "m-1"}
    result = playproof.run("dino", "rule", role={"jump_profile": server.player}, on_invalid="rule", **SHORT)
    assert (result.completed, result.roles["maneuver"]["fallback"]) == (10, 0)
    assert result.roles["jump_profile"]["other"] == 0  # nor is it credited to that role's model
    assert "fallback" not in playproof.compare(result, result).summary


def test_a_second_long_pause_is_not_sat_out(server, monkeypatch):
    monkeypatch.setattr(calls, "_SETTLING", 0.5)
    pauses = iter(["1"])
    server.behave = lambda seen: web.Response(status=503, headers={"Retry-After": next(pauses, "200")})
    assert playproof.run("dino", server.player).calls == 2
