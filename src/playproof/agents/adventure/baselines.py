"""Every role in plain code. Each reads only the question that a model would get."""

from collections.abc import Mapping
from math import inf
from random import Random
from typing import Any

import msgspec

from playproof.agents.adventure.signals import LOW_HEALTH
from playproof.core.question import Question

_IN_DANGER = 0.3
_ABOUT_AS_NEAR = 4  # steps
_LEVELS_AFTER_A_LOSS = 2
_FAR = 60  # steps to a healer, beyond which an item is the better cure
_FIT_TO_STEP_IN, _QUICK = 0.5, 4  # its health, and its turns to win, for a member to be worth a switch


def rule(question: Question, rng: Random) -> str:
    """The code player for the roles that choose."""
    return {"policy": _policy, "direction": _direction, "battle": _battle}[question.role](question, rng)


def write(question: Question, rng: Random) -> str:
    """The code player for the roles that write: a quest or a waypoint, as JSON."""
    answer = _quest(question.facts) if question.role == "quest" else _waypoint(question.facts, rng)
    return msgspec.json.encode(answer).decode()


def _policy(question: Question, rng: Random) -> str:
    """The routing policy that a plain if-statement picks."""
    facts = question.facts
    words = facts.get("summary", ())
    if "hurt, worn out" in words or facts.get("party_health", 1) < LOW_HEALTH:
        return "preserve_health"
    below_target = "below the target level" in words or facts.get("level", 0) < (
        facts.get("target_level") or 0
    )
    return (
        "farm_experience"
        if below_target and (facts.get("grass_nearby") or "grass nearby" in words)
        else "shortest"
    )


def _direction(question: Question, rng: Random) -> str:
    towards = [way for way in question.facts.get("waypoint_lies", ()) if way in question.options]
    return str(question.facts.get("shortest_way") or rng.choice(towards * 4 + list(question.options)))


def _battle(question: Question, rng: Random) -> str:
    facts, options = question.facts, question.options
    able = {about["does"]: name for name, about in options.items()}
    if facts["quest_wants_a_catch"] and "catch" in able:
        return able["catch"]
    if (facts["party_worn_out"] or facts.get("saving_attacks")) and "run away" in able:
        return able["run away"]
    if facts.get("strongest_is_down") and "revive" in able:
        return able["revive"]
    if facts["your_health"] < _IN_DANGER and "heal" in able:
        return able["heal"]
    cures = [name for name, about in options.items() if "cures" in about]
    if cures and facts.get("cannot_move") and facts["battle"] == "trainer":
        return cures[0]
    if quickest := _quickest_win(options, may_switch=facts["battle"] == "trainer"):
        return quickest

    def worth(name: str) -> tuple[bool, float]:
        about = options[name]
        return "power" in about, about.get("expected_power", about.get("power", about.get("member_level", 0)))

    return max(options, key=worth)


def _quickest_win(options: Mapping[str, Any], may_switch: bool) -> str | None:
    """The attack or switch that beats the foe soonest, if that is known.

    Of attacks that are sure to win at once, it is the least scarce, and of other equals the strongest.
    """
    timed = {name: about for name, about in options.items() if "turns_to_win" in about}
    must_switch = all(about["does"] == "switch" for about in options.values())

    def is_open(about: dict[str, Any]) -> bool:
        if must_switch or about["does"] != "switch":
            return True
        return (
            may_switch and about.get("member_health", 0) > _FIT_TO_STEP_IN and about["turns_to_win"] < _QUICK
        )

    def cost(name: str) -> tuple[float, int]:
        about = timed[name]
        merit = about.get("uses_left" if about["turns_to_win"] == 1 else "expected_power", 0)
        return about["turns_to_win"] + (about["does"] == "switch"), -merit

    return min((name for name, about in timed.items() if is_open(about)), key=cost, default=None)


def _quest(facts: dict[str, Any]) -> dict[str, Any]:
    """Heal or make room, else follow the guide, else train after a black-out, else talk to a stranger."""
    ideas = [*facts.get("guide", ())]
    beaten_at, grass = facts.get("last_blacked_out_at_level"), facts.get("newest_map_with_grass")
    if beaten_at and grass and facts["party_level"] < (level := beaten_at + _LEVELS_AFTER_A_LOSS):
        ideas.append({"quest": "Train", "map": grass, "done_when": {"party_level": level}})
    if spare := facts.get("spare_item"):
        ideas.insert(0, {"quest": "Make room", "map": facts["map"], "done_when": {"no_item": spare}})
    if facts["worn_out"] and (healer := facts["nearest_healer"]):
        ideas.insert(0, _visit("Get healed", healer, "healed"))
    if (remedy := facts.get("remedy")) and (facts["nearest_healer"] or {}).get("steps_to_map", inf) > _FAR:
        ideas.insert(0, {"quest": "Recover", "map": facts["map"], "use": remedy, "done_when": {"used": True}})
    ideas += [
        _visit("Find out what there is", who, "talked") for who in facts.get("not_talked_to_lately", ())
    ]
    ideas += [
        {"quest": "Go elsewhere", "map": to, "done_when": {"on_map": to}} for to in facts["maps_next_to_this"]
    ]
    idea: dict[str, Any] = ideas[len(facts.get("refused", ())) % len(ideas)]
    return idea


def _visit(why: str, who: dict[str, Any], done: str) -> dict[str, Any]:
    return {"quest": why, "map": who["map"], "talk_to": who["talk_to"], "done_when": {done: True}}


def _waypoint(facts: dict[str, Any], rng: Random) -> dict[str, Any]:
    """A puzzle's next move, else the quest's person, hiding places or grass, else the best exit."""
    quest = facts["quest"]
    if facts.get("puzzle"):
        return dict(facts["puzzle"])
    if quest["map"] == facts["map"]:
        if person := next((each for each in facts["people"] if each["name"] == quest.get("talk_to")), None):
            return {"x": person["x"], "y": person["y"], "action": "talk"}
        places = [each for each in facts["people"] if "searched" in each]
        if places and "talk_to" not in quest:
            return _search(places, facts["you"], rng)
        if facts["grass"] and "talk_to" not in quest:
            return {**facts["grass"], "action": "walk"}
    exits = sorted(
        [*facts["exits"], *facts.get("flights", ())],
        key=lambda e: (e.get("steps_to_quest", 1e9), e["to"] != quest["map"], e["visits"]),
    )
    way_out = exits[0] if exits else facts["you"]
    if "x" not in way_out:
        return {**facts["you"], "action": "fly", "to": way_out["to"]}
    floor = {"floor": way_out["floor"]} if "floor" in way_out else {}
    return {"x": way_out["x"], "y": way_out["y"], "action": "leave", **floor}


def _search(places: list[dict[str, Any]], you: dict[str, int], rng: Random) -> dict[str, Any]:
    """One of the nearest hiding places among those that were searched least."""

    def order(place: dict[str, Any]) -> tuple[int, float]:
        steps = abs(place["x"] - you["x"]) + abs(place["y"] - you["y"])
        return place["searched"], steps + _ABOUT_AS_NEAR * rng.random()

    place = min(places, key=order)
    return {"x": place["x"], "y": place["y"], "action": "talk"}
