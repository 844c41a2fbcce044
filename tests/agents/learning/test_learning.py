import dataclasses
import os
import sys
from pathlib import Path
from random import Random

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

import playproof
from playproof import BadInput, games
from playproof.agents.learning import LearningSettings, Triggers, learnable
from playproof.agents.learning.lessons import follow
from playproof.core.episode import ConfiguredGame
from playproof.core.game import Conditions, Outcome, Role, Turn
from playproof.execution.roles import play_by_code

GOOD_RULES = 'Never choose run at "terrain_ahead: N hole".\nChoose run.'


def learn(player, game="platformer", attempts=3, **options):
    options = {"levels": "classic" if game == "platformer" else "small", "episodes": 1, **options}
    return playproof.run(game, player, set={"mode": "learn", "attempts": attempts}, **options)


def plans(result):
    return [decision for decision in playproof.decisions(result.run) if decision.role == "planner"]


def said(text, finish="stop"):
    choice = {"message": {"content": text}, "finish_reason": finish}
    return {"model": "m-1", "choices": [choice], "usage": {"prompt_tokens": 1000, "completion_tokens": 50}}


@pytest.fixture
def planner(server):
    server.behave = lambda seen: said(GOOD_RULES)
    entry = f'protocol = "openai"\nurl = "{server.url}"\nmodel = "m-1"\nprice = 1.0\noutput_price = 2.0'
    Path("playproof.toml").write_text(f"[players.thinker]\n{entry}\n")
    return "thinker"


@pytest.mark.parametrize(
    ("game", "setting"),
    [
        *(("platformer", {"text": text}) for text in ("guided", "runlength", "ascii")),
        *(("room", {"view": view}) for view in ("egocentric", "map")),
    ],
)
def test_observations_are_the_ruled_facts_and_nothing_more(game, setting):
    ruled, neutral = (
        list(playproof.decisions(playproof.run(game, "perfect", episodes=2, set=setting | mode).run))
        for mode in ({}, {"mode": "learn"})
    )
    for one, other in zip(ruled, neutral, strict=True):
        one.facts.pop("hint", None)
        assert msgspec.json.encode(one.facts) == msgspec.json.encode(other.facts)
        assert other.instructions == ""
        assert other.options == dict.fromkeys(one.options) | {
            "insufficient": "Insufficient evidence to decide"
        }


@pytest.mark.parametrize("game", ["platformer", "room"])
@pytest.mark.parametrize("player", ["random", "rule", "rule:follow", "overlap", "perfect"])
def test_baselines_never_pick_insufficient(game, player):
    made = playproof.decisions(learn(player, game, episodes=5).run)
    assert "insufficient" not in {decision.choice for decision in made}


def test_a_users_own_option_of_that_name_is_like_any_other(cli):
    line = '{"options": {"insufficient": "Too little.", "sufficient": "Enough."}}\n'
    assert '"choice":"insufficient"' in cli("ask", "-", "--player", "random", stdin=line * 20).stdout


@pytest.mark.parametrize("answer", ["insufficient", {"insufficient": 0.99, "run": 0.01}])
def test_a_sure_insufficient_calls_the_planner_until_the_attempts_run_out(answer):
    result = learn(lambda question: answer)
    assert (result.counts, result.ends) == (
        {"attempts": 3, "plans after insufficient": 2},
        {"out of attempts": 1},
    )


def test_a_weaker_one_plays_the_best_real_action_and_says_so(cli):
    result = learn(lambda question: {"insufficient": 0.98, "run": 0.015, "jump": 0.005}, attempts=2)
    assert result.counts == {"attempts": 2, "weak insufficient": 22, "plans after fell": 1}
    assert (
        "0.98 is too weak to call the planner: run was played" in cli("show", "last", "--episode", 0).stdout
    )


def test_in_the_room_any_plurality_plans_and_so_does_running_out_of_steps():
    asking = learn(lambda question: {"insufficient": 0.4, "left": 0.3, "right": 0.3}, "room")
    assert asking.counts["plans after insufficient"] == 2
    turning = learn("always:left", "room")
    assert (turning.counts["plans after out of steps"], turning.roles["move"]["player"]) == (2, 240)


def test_an_attempt_that_is_given_up_keeps_its_progress():
    result = learn(lambda q: "insufficient" if q.facts["terrain_ahead"].startswith("3 hole") else "run")
    assert result.score.mean == pytest.approx(10 / 61)


def test_three_jumps_with_none_left_call_the_planner():
    def wasteful(question):
        about_to_fall = question.facts["terrain_ahead"].startswith(("2 ground", "3 ground", "4 ground"))
        return "run" if about_to_fall and question.facts["jumps_remaining"] else "jump"

    (plan,) = plans(learn(wasteful, attempts=2))
    assert [turn["outcome"] for turn in plan.facts["turns"][-3:-1]] == ["nothing changed"] * 2
    assert "three times in a row" in plan.note


def test_the_planner_gets_the_goal_24_turns_and_then_its_failed_rules(server, planner):
    server.behave = lambda seen: said(f"Choose run. ({seen.number})")
    result = learn("always:run", attempts=4, planner=planner, episodes=2, concurrency=1, cache="off")
    first, second, third, next_episode, *_ = plans(result)
    assert list(first.facts) == ["goal", "turns"]
    assert [len(plan.facts["turns"]) for plan in (first, second, third)] == [11, 22, 24]
    assert first.facts["turns"][-1]["outcome"] == "the attempt failed: fell into a hole"
    assert third.facts["previous_rules_that_failed"] == second.choice
    assert next_episode.facts == first.facts  # nothing carries over between episodes
    system, user = (message["content"] for message in server.seen[0].body["messages"])
    assert system == first.instructions == plans(learn("always:left", "room"))[0].instructions
    assert "Reach the flag." in user
    assert "flag" not in system


def test_the_level_restarts_under_the_rules_and_the_calls_are_priced_and_replayed(server, planner):
    result = learn("rule:follow", planner=planner)
    made = list(playproof.decisions(result.run))
    at = next(index for index, decision in enumerate(made) if decision.role == "planner")
    assert made[at + 1].facts == made[0].facts
    assert {decision.instructions for decision in made[at + 1 :]} == {GOOD_RULES}
    assert (result.completed, result.calls, result.cost_usd) == (1, 1, pytest.approx(0.0011))
    first = result.measures["by attempt 1"].mean
    assert (result.measures["by attempt 3"].mean, result.score.mean) == (1, pytest.approx((first + 2) / 3))
    assert playproof.replay(result.run).verified == 1
    assert learn("rule:follow", planner=planner).cache_hits == len(server.seen) == 1


def test_a_planner_obeys_the_budget_and_resumes(server, planner):
    stopped = learn("rule:follow", planner=planner, episodes=4, max_calls=2)
    assert (stopped.status, len(server.seen)) == ("stopped", 2)
    assert (playproof.resume(stopped.run).completed, len(server.seen)) == (4, 4)
    assert (
        learn("rule:follow", planner=planner, seed=50, max_cost=0.005).calls == 0
    )  # its output may cost more


def test_the_estimate_covers_a_player_that_never_wins(server, planner):
    estimate = learn("always:left", "room", planner=planner, episodes=3, dry_run=True)
    assert estimate.calls == learn("always:left", "room", planner=planner, episodes=3).calls == 6


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        (said(" \n"), "empty"),
        (said(None), "empty"),
        (said("<think>hm</think>"), "empty"),
        (said("<think>Choose run."), "broke off"),
        (said("Choose run. Never", "length"), "cut off"),
        (said("Choose run. Never", "content_filter"), "cut it off"),
        (said("word " * 2000), "longer than"),
    ],
)
def test_an_empty_or_cut_off_plan_is_never_used(server, planner, reply, problem):
    server.behave = lambda seen: reply
    result = learn("rule:follow", planner=planner)
    assert (result.status, result.finished, result.unusable.replies) == ("stopped", 0, 3)
    assert problem in result.unusable.example
    rescued = playproof.resume(result.run, on_invalid="rule")
    assert rescued.roles["planner"]["fallback"] == len(plans(rescued)) > 0


def test_a_plan_that_was_cut_off_gets_more_room(server, planner):
    server.behave = lambda seen: said(GOOD_RULES, "length" if seen.body["max_tokens"] < 5000 else "stop")
    assert learn("rule:follow", planner=planner).completed == 1


def test_a_command_can_plan():
    Path("plan.py").write_text(
        "import json\nprint(json.loads(input())['facts']['goal'])\nprint('Choose run.')"
    )
    result = learn("rule:follow", planner=f"command:{sys.executable} plan.py")
    assert plans(result)[0].choice == "Reach the flag.\nChoose run."


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"planner": "local"}, "only picks among options"),
        ({"planner": "random"}, "only picks among options"),
        ({"planner": "placbo"}, "did you mean placebo"),
        ({"planner": "code", "role": {"planner": "none"}}, "two players for one role"),
        ({"instructions": "planner.txt"}, r"\[planner\] is not sent"),
        ({"instructions": "edited.txt"}, r"\[action\] is not sent"),
    ],
)
def test_bad_choices_are_named(options, message):
    Path("edited.txt").write_text("[action]\nJump at the edge.")
    Path("planner.txt").write_text("[planner]\nBe brief.")
    with pytest.raises(BadInput, match=message):
        learn("rule:follow", **options)


@pytest.mark.parametrize(
    ("game", "message"), [("platformer", "mode=learn"), ("dino", "no use for --planner")]
)
def test_a_planner_with_nothing_to_do_is_refused(game, message):
    with pytest.raises(BadInput, match=message):
        playproof.run(game, "rule", planner="code")


@pytest.mark.parametrize("text", ["guided", "runlength", "ascii"])
def test_plain_code_learns_the_classic_level(text):
    options = {"levels": "classic", "episodes": 100, "seed": 7000, "set": {"mode": "learn", "text": text}}
    assert playproof.run("platformer", "rule:follow", **options).completed >= 90


def test_the_audit_tells_learning_from_retrying(cli):
    learner = playproof.audit("platformer", "rule:follow", set={"mode": "learn"}, episodes=30)
    assert {name: control.verdict for name, control in learner.controls.items()} == {
        "no plan": "better",
        "placebo": "better",
    }
    assert learner.learning.startswith("It learned")
    gaps = learner.controls["placebo"].measures
    assert (gaps["by attempt 1"].mean, gaps["by attempt 10"].low > 0, gaps["unseen levels"].low > 0) == (
        0,
        True,
        True,
    )
    shown = cli("show", "last").stdout
    assert "planner by code (no model)" in shown
    assert "planner 1, after attempt 1: fell into a hole" in shown

    retrier = playproof.audit("platformer", "random", set={"mode": "learn"})
    curve = retrier.ladder["random"].measures
    assert curve["by attempt 10"].mean > curve["by attempt 1"].mean + 0.1
    assert retrier.learning.startswith("It did not learn")


def test_a_planner_is_judged_against_plain_code_and_paid_for_on_one_rung_only(server, planner):
    server.behave = lambda seen: said("Choose run.")
    result = playproof.audit("platformer", "rule:follow", planner=planner, set={"mode": "learn"}, episodes=15)
    assert result.controls["code planner"].verdict == "worse"
    assert result.calls == result.ladder[result.player].calls == len(server.seen)


def test_the_audit_says_when_code_wrote_the_plans_or_nobody_did(server, planner):
    server.behave = lambda seen: said("")
    options = {"set": {"mode": "learn"}, "episodes": 3}
    rescued = playproof.audit("platformer", "rule:follow", planner=planner, on_invalid="rule", **options)
    assert "Plain code wrote 100% of the plans" in rescued.learning
    assert "never called" in playproof.audit("platformer", "rule", **options).learning
    assert playproof.audit("platformer", "rule", against="last", **options).changes == []


@pytest.mark.parametrize(
    ("line", "choices"),
    [
        ("1. Choose jump at “N ground”.", {"jump"}),
        ("- never choose jump", {"run"}),
        ("Choose jump only when the next space is a hole.", {"run", "jump"}),
        ('Choose jump unless you see "ground".', {"run", "jump"}),
    ],
)
def test_a_line_is_followed_whole_or_not_at_all(line, choices):
    question = playproof.Question("a", line, {"ahead": "4 ground spaces"}, dict.fromkeys(["run", "jump"]))
    assert {follow(question, Random(seed)) for seed in range(20)} == choices


def test_a_plurality_plans_whatever_is_sampled_and_the_planner_sees_where():
    result = learn(
        lambda q: {"insufficient": 0.4, "left": 0.3, "right": 0.3}, "room", sample=True, episodes=5
    )
    assert result.roles["move"]["player"] == 15
    assert plans(result)[0].facts["undecided"]["state"]["steps"] == "0 of 80"


def test_frozen_rules_meet_new_levels_and_do_not_move_the_score():
    plain, tested = (
        playproof.run(
            "platformer", "rule:follow", levels="classic", episodes=1, set={"mode": "learn", **more}
        )
        for more in ({}, {"unseen": 3})
    )
    after = list(playproof.decisions(tested.run))[plain.decisions :]
    assert tested.score == plain.score
    assert len({decision.facts["terrain_ahead"] for decision in after if decision.note}) == 3
    assert {decision.instructions for decision in after} == {plans(tested)[-1].choice}


@given(st.permutations(["red", "green", "blue"]), st.integers(0, 1000))
def test_the_loop_and_the_code_planner_work_on_a_game_that_they_have_never_met(colours, seed):
    def play(setup):
        for done, colour in enumerate(colours * 3):
            options = dict.fromkeys(["cut", "leave"])
            answers = yield Turn(None, [setup.question("wire", {"colour": colour}, options)])
            if (answers["wire"].choice == "cut") != (colour == "red"):
                return Outcome(done / 9, False, "boom")
        return Outcome(1, True, "safe")

    wires = dataclasses.replace(
        games.find("dino"),
        settings=LearningSettings,
        conditions=lambda settings: Conditions(("box",)),
        roles={"wire": Role("cut or leave")},
        groups={},
        prompt="Cut the red ones.",
        play=play,
    )
    game = learnable(wires, "Stay safe.", Triggers(1, {"boom": "it went off"}))
    assert play_by_code(
        ConfiguredGame(game, LearningSettings(mode="learn")), "rule:follow", "box", seed
    ).outcome.won


@pytest.mark.skipif(
    "PLAYPROOF_TEST_CHAT" not in os.environ, reason="PLAYPROOF_TEST_CHAT names no real server"
)
def test_a_real_chat_server_writes_a_plan():
    result = learn("always:run", attempts=2, planner=os.environ["PLAYPROOF_TEST_CHAT"])
    assert (result.finished, len(plans(result)), result.output_tokens > 0) == (1, 1, True)
