"""The deep audit names each planted fault, and accuses no sound player."""

import dataclasses
import re
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import Struct
from msgspec.structs import replace
from support.loopback import RIGHT, answer

import playproof
from playproof import BadInput, Question, games
from playproof.core.game import AuditDefaults, Conditions, Game, Group, Outcome, Role, Turn
from playproof.experiments.deep import sentences
from playproof.players import decision_list

pytestmark = pytest.mark.usefixtures("one_process")

DOORS, ROOMS = ["oak", "elm", "ash", "fir"], 8


class NoSettings(Struct, frozen=True):
    pass


def play(setup):
    """Tracks and a smell both give the right door away. A sign does so seven times in ten."""
    rng, passed = setup.rng(), 0
    for _ in range(ROOMS):
        right, wrong, barred, _ = rng.sample(DOORS, 4)
        facts = {"level": setup.level, "sign": right if rng.random() < 0.7 else wrong}
        facts |= {"tracks": right.upper(), "smell": right[::-1], "weather": rng.choice(["wet", "dry"])}
        offered = [door for door in rng.sample(DOORS, 4) if door != barred or "barred" in setup.dropped]
        answers = yield Turn(right, [setup.question("door", facts, dict.fromkeys(offered))])
        passed += answers["door"].choice == right
    return Outcome(passed / ROOMS, passed == ROOMS, "out" if passed == ROOMS else "late")


MAZE = Game(
    name="maze",
    about="Rooms with doors.",
    version=1,
    settings=NoSettings,
    conditions=lambda settings: Conditions(tuple("abcdef"), audit=AuditDefaults(episodes=150)),
    roles={"door": Role("which door", tuple(DOORS))},
    groups={
        **{name: Group("seen", name, (name,)) for name in ("sign", "tracks", "smell", "weather")},
        "barred": Group("lookahead", "filter: a wrong door"),
    },
    prompt="Pick a door.",
    play=play,
    rules={"rule": lambda q, rng: q.facts.get("sign") or rng.choice(list(q.options))},
    baselines=("rule",),
    solver=lambda: lambda right, question: right,
    right=lambda right, question: [right],
    draw=lambda state: [],
)


@pytest.fixture
def maze(monkeypatch, no_search):
    """Installs the game. It fits rule:auto on no facts, so that the rule stays the one to beat."""
    find = games.find
    monkeypatch.setattr(games, "find", lambda name: MAZE if name == "maze" else find(name))


def stating(question, door, share):
    return {
        name: share if name == door else (1 - share) / (len(question.options) - 1)
        for name in question.options
    }


def known(question):
    facts = question.facts
    return facts["tracks"].lower() if "tracks" in facts else facts["smell"][::-1]


def planted():
    rng = Random(7)

    def coin(question):
        return rng.choice(list(question.options))

    def copy(question):
        return question.facts.get("sign") or coin(question)

    def another(question):
        return rng.choice([door for door in question.options if door != known(question)])

    def knows_when_it_knows(question):
        sure = rng.random() < 0.5
        return stating(question, known(question) if sure else coin(question), 0.99 if sure else 0.36)

    return {
        "copies_rule": copy,
        "coin": coin,
        "first_option": lambda q: next(iter(q.options)),
        "overconfident": lambda q: stating(q, known(q) if rng.random() < 0.6 else another(q), 0.98),
        "one_group": lambda q: known(q) if "tracks" in q.facts and rng.random() < 0.9 else coin(q),
        "few_levels": lambda q: known(q) if q.facts["level"] in "be" else copy(q),
        "order": lambda q: known(q) if list(q.options)[-1] != known(q) else next(iter(q.options)),
        "always right": lambda q: stating(q, known(q), 0.9),
        "calibrated": lambda q: stating(q, known(q) if rng.random() < 0.85 else another(q), 0.85),
        "knows when it knows": knows_when_it_knows,
    }


def deep(name, **options):
    return playproof.audit("maze", planted()[name], deep=True, **options).deep


@pytest.mark.parametrize(
    ("fault", "also"),
    [
        ("copies_rule", {"one_group"}),  # as the rule does
        ("coin", set()),
        ("first_option", set()),
        ("overconfident", set()),
        ("one_group", set()),
        ("few_levels", set()),
        ("order", set()),
    ],
)
def test_a_planted_fault_is_named(maze, fault, also):
    found = deep(fault)
    assert set(found.faults) == {fault} | also
    assert fault != "few_levels" or "b and e only" in found.faults[fault]
    assert fault != "one_group" or "without tracks" in found.faults[fault]


@pytest.mark.parametrize("player", ["always right", "calibrated"])
def test_a_sound_player_is_not_accused(maze, player):
    found = deep(player)
    assert (found.faults, found.recommended_gate) == ({}, None)
    assert [name for name, group in found.groups.items() if group.player.verdict in ("better", "worse")] == []
    assert [name for name, group in found.groups.items() if group.rule.verdict == "worse"] == ["sign"]
    assert found.rollouts.difference.mean > 0


def test_the_figures_are_those_that_were_planted(maze):
    found = deep("calibrated")
    shares = (
        found.shares.floor,
        found.shares.filters,
        found.shares.facts,
        found.shares.player,
        found.shares.left,
    )
    assert shares == pytest.approx((1 / 4, 1 / 12, 0.7 - 1 / 3, 0.15, 0.15), abs=0.04)
    assert (found.agreement.player.mean, found.agreement.random) == pytest.approx((0.62, 1 / 3), abs=0.05)
    assert found.calibration.error < 0.04
    assert found.calibration.brier == pytest.approx(0.85 * 0.034 + 0.15 * 1.58, abs=0.06)
    assert found.regret.mean == pytest.approx(0.15 / ROOMS, abs=0.012)
    assert found.sampling.verdict == "worse"
    assert (found.failures.harness, found.failures.player) == (0, found.failures.lost)


def test_a_gate_is_recommended_when_confidence_tells_right_from_wrong(maze):
    found = deep("knows when it knows")
    (gate,) = found.gates
    assert (found.recommended_gate, found.faults) == (gate.gate, {})
    assert gate.control_handed_over == pytest.approx(gate.handed_over, abs=0.05)


def test_it_stops_at_the_budget_says_what_is_open_and_resumes_to_the_same_result(cli, server):
    server.behave = lambda seen: answer(seen, "jump" if seen.lane == "overhead" else None, top=0.8)
    options = {"deep": True, "episodes": 40, "set": {"obstacles": 5}, "cache": "off"}
    estimate = playproof.audit("dino", server.player, dry_run=True, **options)
    whole = playproof.audit("dino", server.player, **options)
    assert whole.calls == len(server.seen) <= estimate.calls

    result = playproof.audit("dino", server.player, max_calls=30, **options)
    assert (result.status, result.calls, result.deep.steadiness) == ("stopped", 30, None)
    assert result.deep.agreement
    assert "whether it is steady: not played yet" in result.deep.unsettled
    promised = re.search(r"with ([\d,]+) calls", cli("resume", "last", "--max-calls", 0, status=3).stderr)
    assert whole.calls - 30 <= int(promised[1].replace(",", ""))
    while result.status == "stopped":
        result = playproof.resume(result.run, max_calls=90)
    assert (result.calls, result.deep.groups, result.deep.steadiness) == (
        whole.calls,
        whole.deep.groups,
        whole.deep.steadiness,
    )
    assert "more episodes" in result.deep.unsettled[0]
    assert not playproof.replay(result.run).mismatches

    costliest = result.deep.regret.costliest[0]
    shown = cli(*costliest.command.split()[1:]).stdout
    assert "overhead" in shown
    assert (costliest.choice, costliest.better) == ("jump", "keep_running")
    assert "Which facts matter" in cli("show", result.run).stdout


def on_dino(player):
    return playproof.audit("dino", player, deep=True, set={"obstacles": 20})


def flawless(question):
    """It fails when the flight path is dropped."""
    return RIGHT.get(question.facts["flight_path"], "jump") if question.role == "maneuver" else "full"


def test_where_a_mistake_ends_the_episode_each_decision_still_counts_once():
    rng = Random(1)

    def cocksure(question):
        choice = flawless(question) if rng.random() < 0.7 else rng.choice(list(question.options))
        return stating(question, choice, 0.99)

    result = on_dino(cocksure)
    right = [made.choice in made.right for made in playproof.decisions(result.run) if made.right]
    assert result.deep.calibration.overconfidence.mean == pytest.approx(
        0.99 - sum(right) / len(right), abs=0.04
    )
    assert result.deep.agreement.player.mean > 0.75
    assert "coin" in on_dino("random").deep.faults


def test_code_that_fails_without_a_fact_needs_it_and_a_flawless_player_has_no_fault():
    result = on_dino(flawless)
    assert (result.status, result.deep.groups["flight_path"].player.verdict) == ("finished", "worse")
    assert result.deep.faults == {}


def test_a_rule_with_dice_is_a_copy_of_itself():
    found = playproof.audit("room", "rule", deep=True, levels="large", episodes=60).deep
    assert ("copies_rule" in found.faults, found.rollouts) == (True, None)


def test_deep_and_against_do_not_mix():
    playproof.run("dino", "rule")
    with pytest.raises(BadInput, match="keep one"):
        playproof.audit("dino", "rule", deep=True, against="last")


@pytest.mark.parametrize(
    ("game", "settings"), [("dino", {}), ("dino", {"state": "raw"}), ("platformer", {"text": "runlength"})]
)
def test_the_rule_that_is_found_is_perfect_on_simple_games(game, settings):
    result = playproof.run(game, "rule:auto", episodes=50, set=settings, search_effort=1)
    assert (result.score.mean, len(result.rule) <= 5) == (1, True)
    assert not playproof.replay(result.run).mismatches


@pytest.mark.parametrize("solver", [MAZE.solver, None])
def test_it_stands_in_for_a_game_with_no_rule(monkeypatch, solver):
    bare = dataclasses.replace(MAZE, rules={}, baselines=(), solver=solver, play=only_a_sign)
    monkeypatch.setattr(games, "find", lambda name: bare)
    result = playproof.audit("maze", "random", search_effort=0.05)
    assert (result.baseline, result.verdict) == ("rule:auto", "worse")
    assert "sign" in result.found_rule[0] and len(result.found_rule) == 2


def only_a_sign(setup):
    return play(dataclasses.replace(setup, dropped_keys=frozenset(["tracks", "smell"])))


JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-3, 3) | st.sampled_from(["a", "b", "a 1 b"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("xy"), inner, max_size=2),
)
PATHS = st.sampled_from([("x",), ("y",), ("x", "y")])
TESTS = st.one_of(
    st.builds(
        decision_list.Test,
        PATHS,
        st.sampled_from(["is", "starts with", "contains"]),
        st.just("a"),
        st.booleans(),
    ),
    st.builds(decision_list.Test, PATHS, st.just("is at least"), st.integers(-3, 3)),
    st.builds(decision_list.Test, PATHS, st.just("is at least as high as"), PATHS),
)
LINES = st.one_of(
    st.builds(decision_list.Line, when=TESTS, option=st.sampled_from("abz")),
    st.builds(decision_list.Line, whose=TESTS),
    st.builds(decision_list.Line, lowest=PATHS),
    st.builds(decision_list.Line, named_by=PATHS),
)


@given(st.lists(LINES, max_size=5), JSON, st.dictionaries(st.sampled_from("abc"), JSON, min_size=1))
def test_any_rule_picks_an_offered_option_whatever_the_facts(lines, fact, options):
    assert decision_list.as_rule(lines)(Question("r", "", {"x": fact}, options), Random(0)) in options
    assert all(words.endswith(".") and "None" not in words for words in decision_list.in_words(lines))


def test_the_blame_explains_costly_decisions_in_episodes_that_the_harness_lost():
    deep = playproof.audit("platformer", "always:run", episodes=2, deep=True).deep
    assert deep.regret.costliest and not deep.failures.excused
    assert "0 that the solver does not win either, and 4 that it does." in deep.sentences["failures"]
    blamed = replace(deep.failures, harness=4, player=0, by_the_game=True, excused=[0, 2])
    said = sentences.by_part(replace(deep, failures=blamed), "rule")["failures"]
    assert "4 where the harness did not show it a better move" in said and "episodes 0 and 2" in said
