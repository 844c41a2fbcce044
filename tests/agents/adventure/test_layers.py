"""The three layers, each given to a model in turn, on the overworld."""

import json
import os
import re
from pathlib import Path
from random import Random

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.loopback import choice

import playproof
from playproof import BadInput, Question, games
from playproof.agents.adventure import baselines, paths
from playproof.agents.adventure.atlas import Area
from playproof.core.episode import ConfiguredGame

GAME = games.find("overworld")
START = next(
    GAME.play(ConfiguredGame(GAME, GAME.settings()).setup(GAME.conditions(GAME.settings()).levels[0], 0))
)
ATLAS = START.state.world.atlas
HOME = START.questions[0].facts["map"]
SHOP, CLERK = next((name, p) for name, area in ATLAS.areas.items() for p in area.people if p.sells)


def play(player="rule", steps=400, settings=None, **options):
    return playproof.run(
        "overworld", player, **{"episodes": 1, **options}, set={"steps": steps, **(settings or {})}
    )


def asked(result, role):
    return [decision for decision in playproof.decisions(result.run) if decision.role == role]


def scripted(*replies):
    """A writer that gives these replies first, and then those of plain code."""
    Path("script.py").write_text(
        "from random import Random\nfrom playproof.agents.adventure.baselines import write\n"
        f"replies = iter({replies!r})\ndef say(q):\n    return next(replies, None) or write(q, Random(0))"
    )
    return "python:script.py:say"


def quest(done_when, **more):
    return {"quest": "Try this", "map": HOME, "done_when": done_when, **more}


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("I have won the game!", "not one JSON object"),
        (quest({"feels_good": True}), "unknown field `feels_good`"),
        (quest({"party_level": "high"}), "Expected `int"),
        (quest({}), "done_when is empty"),
        (quest({"on_map": HOME}), "already true"),
        (quest({"badge": "Cheese Badge"}), "unknown badge"),
        (quest({"event": "x"}, map="Atlantis"), "unknown map"),
        (quest({"talked": True}, talk_to="Nobody At All"), "unknown person"),
        (quest({"on_map": SHOP}), "is done only on"),
        (quest({"has_item": CLERK.sells[0], "item_count": 5}), "someone who sells"),
        (quest({"party_size": 3}, map=SHOP), "no grass"),
        (quest({"has_item": CLERK.sells[0], "item_count": 99}, map=SHOP, talk_to=CLERK.name), "that costs"),
    ],
)
def test_a_bad_quest_goes_back_with_the_reason(reply, reason):
    result = play(planner=scripted(reply), steps=50)
    assert reason in asked(result, "quest")[1].facts["refused"][0]
    assert result.counts["quest replies refused"] == 1


def test_a_quest_may_come_in_a_code_fence_and_in_any_case():
    wish = json.dumps(quest({"on_map": SHOP.upper()}, map=SHOP.lower()))
    reply = "Here {you} are:\n```json\n" + wish + "\n``` {done}"
    assert asked(play(planner=scripted(reply), steps=50), "waypoint")[0].facts["quest"]["map"] == SHOP


def test_a_quest_that_gets_nowhere_stalls_and_is_planned_again():
    wish = quest({"badge": ATLAS.badges[-1]}, talk_to=START.questions[0].facts["people_here"][0])
    second = asked(play(planner=scripted(wish)), "quest")[1]
    assert (second.note, second.facts["recent_quests"]) == ("stalled", ["Try this (stalled)"])


@pytest.mark.parametrize(
    ("role", "reply", "diagnosis"),
    [
        (
            "quest",
            "Bananas.",
            "5 quest replies in a row were refused, the last because it is not one JSON object",
        ),
        ("quest", {"search": "badge"}, "searches are enough"),
        ("quest", quest({"badge": ATLAS.badges[-1]}), "quests in a row stalled"),
        ("waypoint", {"x": -5, "y": 900}, "-5,900 is a wall, a ledge or off the map"),
    ],
)
def test_nonsense_ends_in_a_diagnosis(role, reply, diagnosis):
    Path("same.py").write_text(f"def say(q):\n    return {reply!r}")
    result = play(role={role: "python:same.py:say"}, steps=6000)
    assert diagnosis in next(iter(result.ends))
    assert (result.status, result.score.mean, result.calls < 100) == ("finished", 0, True)


def test_quests_that_go_round_in_circles_end_in_a_diagnosis():
    Path("flip.py").write_text(
        "def say(q):\n    to = q.facts['maps_next_to_this'][0]\n"
        "    return {'quest': 'Go', 'map': to, 'done_when': {'on_map': to}}"
    )
    result = play(planner="python:flip.py:say", steps=6000)
    assert "led to nothing new" in next(iter(result.ends))
    assert result.calls <= play(planner="python:flip.py:say", steps=6000, dry_run=True).calls


def test_the_planner_can_search_the_world_and_the_users_notes():
    Path("notes.txt").write_text("Buy early.\r\n\r\nThe zeppelin never leaves.\r\n", encoding="utf-8-sig")
    searches = ({"search": text} for text in (f'"{CLERK.sells[0]}" AND (*', "zeppelins", "guide step"))
    result = play(
        planner=scripted(*searches), steps=50, settings={"notes": "notes.txt", "knowledge": "reference"}
    )
    item, note, guide = asked(result, "quest")[3].facts["found"]
    assert f"{CLERK.sells[0]}: An item that costs" in " ".join(item["passages"])
    assert note["passages"] == ["Note: The zeppelin never leaves."]
    assert not any(passage.startswith("Guide") for passage in guide["passages"])
    assert "guide" not in asked(result, "quest")[0].facts
    assert "no guide, and the notes in notes.txt" in result.notes[0]

    assert Path(result.settings["notes"]).is_absolute()

    Path("notes.txt").write_text("Changed.")
    with pytest.raises(BadInput, match="have changed"):
        playproof.replay(result.run)


def test_an_unreachable_waypoint_goes_back_with_the_reason():
    rows = ATLAS.areas[HOME].rows
    y = next(y for y, row in enumerate(rows) if "#" in row)
    wall = {"x": rows[y].index("#"), "y": y}
    result = play(
        role={"waypoint": scripted(wall, wall | {"action": "talk"}, wall | {"action": "leave"})}, steps=50
    )
    reasons = " ".join(asked(result, "waypoint")[3].facts["refused"])
    assert re.search("is a wall.* nobody stands at.* no exit at", reasons)


def test_context_does_not_grow_with_the_run():
    made = list(playproof.decisions(play("always:preserve_health", steps=6000).run))
    for role in ("quest", "waypoint"):
        sizes = [len(msgspec.json.encode(d.facts)) for d in made if d.role == role]
        assert max(sizes[len(sizes) // 2 :]) < 1.5 * max(sizes[: len(sizes) // 2])


def test_the_policy_is_asked_when_its_signals_change_and_about_every_20_steps():
    result = play(steps=6000)
    policies = asked(result, "policy")
    assert {decision.choice for decision in policies} == {"shortest", "preserve_health", "farm_experience"}
    walked = result.counts["steps"] - sum(result.roles["battle"].values())
    assert walked / 25 < len(policies) < walked / 4


def test_steps_with_and_without_the_hint_report_their_agreement_with_bfs():
    hinted, bare = (play(settings={"routing": "steps"}, drop=drop) for drop in ([], ["bfs_hint"]))
    assert hinted.measures["agreement with BFS"].mean == 1 > bare.measures["agreement with BFS"].mean
    assert "policy" not in hinted.roles


@pytest.fixture
def models(server):
    """A decision model that is unsure near grass, and a chat model that plays as plain code does."""

    def behave(seen):
        if "state" in seen.body:
            options = list(seen.body["questions"]["policy"]["criteria"])
            answer = choice(options, "shortest", 0.4 if seen.body["state"]["grass_nearby"] else 0.9)
            return {
                "model": "m-1",
                "answers": {"policy": answer},
                "usage": {"input_tokens": len(seen.raw) // 4},
            }
        system, text = (message["content"] for message in seen.body["messages"])
        if "Options:" in text:
            content = '{"choice": "C"}'
        else:
            blocks = (block.split(":\n", 1) for block in text.split("\n\n"))
            facts = dict(blocks)
            lines = lambda name: [json.loads(line) for line in facts[name].splitlines() if line != "none"]  # noqa: E731
            told = {name: json.loads(facts[name]) for name in ("quest", "you", "grass")}
            told |= {"map": facts["map"], "exits": lines("exits"), "people": lines("people")}
            content = baselines.write(Question("waypoint", system, told, {}), Random(0))
        usage = {"prompt_tokens": 500, "completion_tokens": 20}
        return {"model": "c-1", "choices": [{"message": {"content": content}}], "usage": usage}

    server.behave = behave
    Path("playproof.toml").write_text(
        f'[players.fast]\nprotocol = "systemone"\nurl = "{server.url}"\nmodel = "m-1"\nprice = 0.04\n'
        f'[players.chat]\nprotocol = "openai"\nurl = "{server.url}"\nmodel = "c-1"\nprice = 1.0\n'
    )


def test_each_layer_is_accounted_for_and_a_doubt_is_passed_up(cli, server, models):
    result = play("fast", role={"waypoint": "chat"}, gate=0.5, fallback="chat")
    policy, waypoint = result.layers["policy"], result.layers["waypoint"]
    passed_up = [decision for decision in asked(result, "policy") if decision.decided_by == "fallback"]
    assert {(d.choice, d.facts["grass_nearby"]) for d in passed_up} == {("farm_experience", True)}
    assert (waypoint.calls, waypoint.input_tokens) == (len(asked(result, "waypoint")), 500 * waypoint.calls)
    assert policy.calls == len(asked(result, "policy")) + len(passed_up) == result.calls - waypoint.calls
    assert result.cost_per_hour_usd == pytest.approx(
        (policy.cost_usd + waypoint.cost_usd) / result.hours_of_play
    )
    assert "json_schema" in next(s for s in server.seen if "messages" in s.body).body["response_format"]
    assert playproof.replay(result.run).verified == 1
    assert re.search("For waypoint .* for an hour of play", cli("show", "last").stdout)


def test_a_fallback_adds_to_the_estimate_of_the_same_models_own_roles(models):
    options = {"role": {"waypoint": "chat"}, "dry_run": True}
    assert play("fast", gate=0.5, fallback="chat", **options).cost_usd > play("fast", **options).cost_usd


def test_full_context_costs_tokens_and_leaves_the_signals_as_they_were(models):
    minimal, full = (play("fast", settings={"context": context}) for context in ("minimal", "full"))
    assert full.layers["policy"].input_tokens > 2 * minimal.layers["policy"].input_tokens
    assert full.layers["policy"].confidence == minimal.layers["policy"].confidence > 0.1
    assert "ascii" in asked(full, "policy")[0].facts["context"]


def test_a_mistyped_policy_and_a_missing_solver_are_named():
    with pytest.raises(BadInput, match="farm_experience"):
        play("always:farm")
    with pytest.raises(BadInput, match="no solver"):
        play("perfect")


@given(st.lists(st.text('..."""#v<>', min_size=6, max_size=6), min_size=5, max_size=5), st.data())
def test_paths_keep_to_the_ground_and_each_policy_is_best_by_its_own_measure(rows, data):
    area = Area("a", ("......", *rows), {})
    goal = data.draw(st.sampled_from(sorted(area.moves)))
    person = frozenset([data.draw(st.sampled_from(sorted(area.moves)))]) - {(0, 0)}
    ways = {policy: paths.way(area, (0, 0), frozenset([goal]), person, policy) for policy in paths.COSTS}
    steps = paths.reach(area, (0, 0), person).get(goal)
    if steps is None:
        assert set(ways.values()) == {None}
        return
    for way in ways.values():
        x, y = 0, 0
        for direction, (to_x, to_y) in way:
            hopped = area.rows[(y + to_y) // 2][(x + to_x) // 2] if abs(to_x - x + to_y - y) == 2 else None
            assert hopped in (None, {"down": "v", "left": "<", "right": ">"}.get(direction))
            assert area.rows[to_y][to_x] in '."' and (to_x, to_y) not in person
            x, y = to_x, to_y
    grass = {policy: sum(cell in area.grass for _, cell in way) for policy, way in ways.items()}
    assert len(ways["shortest"]) == steps
    assert grass["preserve_health"] <= grass["shortest"] <= grass["farm_experience"]


@pytest.mark.skipif(
    "PLAYPROOF_TEST_CHAT" not in os.environ, reason="PLAYPROOF_TEST_CHAT names no real server"
)
@pytest.mark.parametrize("role", ["quest", "waypoint"])
def test_a_real_chat_server_is_held_to_the_form(role):
    result = play(role={role: os.environ["PLAYPROOF_TEST_CHAT"]}, steps=10, on_invalid="lose")
    assert all(isinstance(json.loads(decision.choice), dict) for decision in asked(result, role))
    assert result.layers[role].calls > 0
