"""On a user's game, the deep audit accuses no perfect player, and its gates can be played again."""

import shlex
from pathlib import Path

import pytest

import playproof

FORDS = """
import playproof

def play(choose, rng, sort=False):
    crossed = 0
    for _ in range(4):
        dry = dict(zip("wxyz", rng.sample([True, True, False, False], 4)))
        order = sorted(dry, key=dry.get, reverse=True) if sort else dry
        facts = {"dry": " ".join(ford for ford in dry if dry[ford]), "hour": rng.randrange(20)}
        crossed += dry[choose(facts, list(order), dry)]
    return crossed / 2

def safe(q):
    return [ford for ford in q.options if ford in q.facts["dry"]]

def first_safe(q):
    return safe(q)[0]

def sure_of_the_last(q):
    return {ford: 0.97 if ford == safe(q)[-1] else 0.01 for ford in q.options}

def first(q):
    return next(iter(q.options))

def first_at_times(q):
    return first(q) if q.facts["hour"] < 12 else min(safe(q))

def slips_once_in_a_while(q):
    return first_safe(q) if q.facts["hour"] > 1 else min(set(q.options) - set(safe(q)))

def doubting(q):
    if q.facts["hour"] < 10:
        return sure_of_the_last(q)
    return {ford: 0.4 if ford == "w" else 0.2 for ford in q.options}

def weak(q):
    return "z"

def mostly(q):
    return min(safe(q)) if q.facts["hour"] < 15 else "w"

def every(dry):
    return [ford for ford in dry if dry[ford]]

def one(dry):
    return max(dry, key=dry.get)

GAME = playproof.game(play, %s)
"""
KNOWN = [
    "scores=(0, 2), solver=every",
    "solver=one",
    "scores=(0, 3), solver=one",
    "scores=(0, 2)",
    "name='x'",
]


def deep(parts, player, **options):
    Path("fords.py").write_text(FORDS % parts)
    return playproof.audit("fords.py:GAME", f"python:fords.py:{player}", deep=True, episodes=80, **options)


@pytest.mark.parametrize("known", KNOWN)
@pytest.mark.parametrize(
    ("player", "rule", "settings"),
    [("first_safe", "first_safe", {}), ("sure_of_the_last", "weak", {}), ("first", "weak", {"sort": True})],
)
def test_a_perfect_player_has_no_fault(no_search, known, player, rule, settings, one_process):
    groups = "groups={'dry': 'seen', 'hour': 'seen'}"
    result = deep(f"{known}, rule={rule}, {groups}", player, set=settings)
    assert (result.ladder[result.player].score.mean, result.deep.faults) == (2, {})


@pytest.mark.parametrize("known", KNOWN)
@pytest.mark.parametrize(
    ("player", "faults"),
    [("first", {"first_option"}), ("first_at_times", {"order"}), ("slips_once_in_a_while", set())],
)
def test_the_order_is_a_fault_only_where_it_costs_something(no_search, known, player, faults, one_process):
    found = deep(f"{known}, rule=weak", player).deep
    assert (found.imperfect, set(found.faults)) == (True, faults)
    assert found.steadiness.order_effect.low > 0.05


@pytest.mark.parametrize("known", KNOWN)
def test_copying_a_flawed_rule_is_a_fault(no_search, known, one_process):
    assert "copies_rule" in deep(f"{known}, rule=mostly", "mostly").deep.faults


@pytest.mark.parametrize("solver", [None, lambda facts: facts["tip"]])
def test_bad_luck_is_no_mistake(no_search, solver):
    def bets(choose, rng):
        tip, outsider = rng.sample(["red", "blue"], 2)
        return float(choose({"tip": tip}, ["red", "blue"]) == (tip if rng.random() < 0.75 else outsider))

    def follow(question):
        return question.facts["tip"]

    game = playproof.game(bets, scores=(0, 1), rule=follow, solver=solver)
    assert playproof.audit(game, follow, deep=True).deep.faults == {}


@pytest.mark.parametrize("parts", ["scores=(0, 2), rule=mostly", "scores=(0, 2), solver=one"])
def test_each_gates_command_gives_the_score_that_is_shown(cli, parts, one_process):
    result = deep(parts, "doubting", seed=40, set={"sort": "mostly" in parts})
    assert result.deep.gates
    for gate in result.deep.gates:
        again = cli.json(*shlex.split(gate.command)[1:])
        assert (again["score"]["mean"], again["scored"]) == (gate.score, gate.episodes)
    shown, said = result.deep.shown_gate, cli("show", result.run).stdout
    assert shown.command in said
    assert [str(shown.gate), result.deep.rule] in [line.split()[:2] for line in said.splitlines()]
    playproof.write_report(result, "report.html")
    assert f"--fallback</span> <span>{result.deep.rule}" in Path("report.html").read_text()
