import asyncio
import json
import re
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.loopback import answer

import playproof
from playproof.games.dino import physics, rules, timing


def questions(cli, *settings):
    words = [word for setting in settings for word in ("--set", setting)]
    return [json.loads(line) for line in cli("questions", "dino", *words).stdout.splitlines()]


@pytest.mark.parametrize("mode", ["turns", "realtime", "challenge"])
@pytest.mark.parametrize("state", ["category", "raw"])
def test_the_rule_and_the_solver_clear_everything(mode, state):
    for player in ("rule", "perfect"):
        assert playproof.run("dino", player, set={"mode": mode, "state": state}).completed == 10


def test_four_cacti_and_five_birds_each_have_one_right_maneuver(cli):
    asked = questions(cli, "state=raw")
    right = {}
    for line in asked:
        pixels = line["facts"]["pixels"]
        shape = (line["facts"]["obstacle"]["kind"], pixels["obstacle_width"], pixels["obstacle_bottom"])
        right.setdefault(shape, {})[line["role"]] = line["right"]
    small = {"maneuver": ["jump"], "jump_profile": ["full", "short"]}
    high = {"maneuver": ["jump"], "jump_profile": ["full"]}
    assert right == {
        ("small cactus", 17, 0): small,
        ("small cactus", 34, 0): small,
        ("large cactus", 25, 0): high,
        ("large cactus", 50, 0): high,
        ("bird", 46, 10): high,
        ("bird", 46, 35): {"maneuver": ["duck"]},
        ("bird", 46, 45): {"maneuver": ["duck"]},
        ("bird", 46, 70): {"maneuver": ["keep_running"]},
        ("bird", 46, 85): {"maneuver": ["keep_running"]},
    }
    assert not any("flight_path" in line["facts"] or "flight_path" in line["instructions"] for line in asked)


@given(
    seed=st.integers(0, 2**40), player=st.sampled_from(["random", "always:jump", "always:duck", "overlap"])
)
def test_the_first_wrong_decision_ends_the_run_and_the_score_is_the_share_cleared(seed, player):
    result = playproof.run("dino", player, episodes=1, seed=seed, set={"obstacles": 8})
    made = list(playproof.decisions(result.run))
    wrong = [decision.turn for decision in made if decision.right and decision.choice not in decision.right]
    assert result.score.mean == (wrong[0] if wrong else 8) / 8
    assert made[-1].turn == (wrong[0] if wrong else 7)


def test_one_request_holds_both_questions_and_an_unused_profile_is_no_decision(server):
    result = playproof.run("dino", server.player, episodes=2)
    jumps = sum(decision.choice == "jump" for decision in playproof.decisions(result.run))
    assert [list(seen.body["questions"]) for seen in server.seen] == [["maneuver", "jump_profile"]] * 120
    assert result.roles["jump_profile"]["player"] == jumps < 120
    assert result.decisions == 120 + jumps


@pytest.mark.parametrize("state", ["category", "raw"])
def test_the_challenge_asks_only_what_play_never_does(cli, state):
    played = [line["facts"] for line in questions(cli, f"state={state}")]
    challenge = questions(cli, f"state={state}", "mode=challenge")
    assert len(challenge) == 1000
    assert not [line for line in challenge if line["facts"] in played]


def test_the_challenge_scores_a_hundred_single_answers():
    result = playproof.run("dino", "always:jump", episodes=1, set={"mode": "challenge"})
    assert result.decisions == 100
    assert result.score.mean == pytest.approx(result.counts["right answers"] / 100)
    assert 0.2 < result.score.mean < 0.45
    assert (
        0.15 < result.score.high - result.score.low < 0.21
    )  # the interval of 100 answers, not of one episode


@pytest.mark.parametrize("help_", [{"gate": 0.5}, {"on_invalid": "rule"}])
def test_the_challenge_refuses_help(help_):
    with pytest.raises(playproof.BadInput, match="unassisted"):
        playproof.run("dino", "overlap", set={"mode": "challenge"}, **help_)


@pytest.mark.parametrize(
    ("speed", "full", "short", "windows", "deadline"),
    [
        (6, (91, 35), (62, 28), (25, 17), 88),
        (8.5, (93, 35), (54, 26), (26, 16), 65),
        (13, (90, 34), (55, 26), (26, 17), 39),
    ],
)
def test_jumps_follow_chromes_constants(speed, full, short, windows, deadline):
    arcs = [timing.arc(speed, cut) for cut in (False, True)]
    assert [(physics.RUNNER_Y - min(r.y for r in arc), len(arc) + 1) for arc in arcs] == [full, short]
    course = physics.Course(Random(0), speed, rising=False)
    cactus = course.launch(rules.small_cactus(), spawn=0)
    starts = [timing.safe_starts(course, cactus, rules.Move("jump", cut)) for cut in (False, True)]
    assert tuple(map(len, starts)) == windows
    assert starts[0][-1] - 1 == deadline


@pytest.mark.parametrize("settings", [{}, {"rising": False}, {"speed": 13}])
def test_the_stated_limit_is_where_a_slow_model_starts_to_lose(settings):
    def play(delay):
        return playproof.run(
            "dino", "rule", episodes=20, set={"mode": "realtime", "delay": delay, **settings}
        )

    limit = int(re.search(r"about ([\d,]+) ms", play(0).notes[0])[1].replace(",", ""))
    assert play(limit - 50).ends == {"cleared": 20}
    late = play(limit + 100)
    assert late.ends["late"] >= 15
    assert "wrong" not in late.ends


def test_a_wrong_answer_is_wrong_in_time_and_late_when_late():
    realtime = {"mode": "realtime"}
    assert playproof.run("dino", "always:duck", set=realtime).ends == {"wrong": 10}
    assert playproof.run("dino", "always:duck", set=realtime | {"delay": 5000}).ends == {"late": 10}


def test_a_well_timed_jump_clears_nearly_everything():
    assert playproof.run("dino", "always:jump", set={"mode": "realtime", "obstacles": 300}).score.mean > 0.95


def test_measured_latency_is_uncached_one_at_a_time_and_replays_exactly(server):
    async def slow_once(seen):
        await asyncio.sleep(1.6 if seen.number == 4 else 0)
        return answer(seen)

    server.behave = slow_once
    options = {
        "episodes": 3,
        "set": {"mode": "realtime", "obstacles": 3},
        "concurrency": 8,
        "cache": "shared",
    }
    result = playproof.run("dino", server.player, **options)
    assert set(result.ends) == {"cleared", "late"}  # a busy machine may make a second one late
    assert (result.cache_hits, server.most_in_flight) == (0, 1)
    assert playproof.replay(result.run).verified == 3
    assert playproof.run("dino", server.player, **options).cache_hits == 0


def test_waiting_for_a_retry_is_not_the_models_latency(server):
    from aiohttp import web

    busy = web.Response(status=429, headers={"Retry-After": "4"})
    server.behave = lambda seen: busy if seen.number == 0 else answer(seen)
    result = playproof.run("dino", server.player, episodes=1, set={"mode": "realtime", "obstacles": 1})
    first, *_ = playproof.decisions(result.run)
    assert len(server.seen) == 2 and 0 < first.latency_ms < 4000
