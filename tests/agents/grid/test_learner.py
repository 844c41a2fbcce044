from random import Random
from statistics import mean

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.grid_games import GAMES, Field, cross, enlarged, play, with_counter

from playproof.agents.grid import Explorer, Learner
from playproof.core.errors import BadInput
from playproof.search import cheapest_path

WITH_AN_AVATAR = [name for name in GAMES if name != "wheel"]


def observation(grid, game="A"):
    return {"grid": grid, "game": game, "part": "learn", "moves": 0, "done": False}


def test_the_same_seed_gives_the_same_play():
    assert play(Learner(5), ["sokoban", "wheel"]) == play(Learner(5), ["sokoban", "wheel"])


@pytest.mark.parametrize("name", WITH_AN_AVATAR)
def test_it_masters_other_games(name):
    scores = play(Learner(), [name])[name]
    assert all(scores)
    assert scores[-1] > 0.9


@pytest.mark.parametrize("screen", [enlarged, with_counter])
def test_it_sees_through_scaling_and_counters(screen):
    assert play(Learner(), ["sokoban"], screen=screen)["sokoban"][-1] > 0.9


def test_colours_may_mean_other_things_in_other_games():
    scores = play(Learner(), ["maze", "sokoban", "cave", "paint", "duel"], seed=1)
    assert mean(levels[-1] for levels in scores.values()) > 0.9


@pytest.mark.parametrize("make_agent", [Learner, Explorer])
def test_a_game_with_no_avatar_is_won_by_exploring(make_agent):
    assert all(play(make_agent(), ["wheel"])["wheel"])


def test_the_explorer_finishes_mazes():
    assert all(play(Explorer(), ["maze"])["maze"])


@pytest.mark.parametrize("told", [True, False])
def test_it_still_wins_when_some_of_its_actions_are_replaced(told):
    learner, random, played = Learner(), Random(1), None

    def meddled(obs, result):
        nonlocal played
        action = learner(obs, result, played if told else None)
        played = random.randrange(5) if random.random() < 0.15 else action
        return played

    assert all(play(meddled, ["maze"])["maze"])


@pytest.mark.parametrize("make_agent", [Learner, Explorer])
def test_it_tries_every_key_when_nothing_responds(make_agent):
    agent = make_agent()
    assert {agent(observation([[1, 2], [3, 4]]), None) for _ in range(20)} >= set(range(5))


@pytest.mark.parametrize(
    "noise", [{"wanderers": 4}, {"wanderers": 8}, {"wanderers": 4, "touch": "solid"}, {"flickers": 1}]
)
def test_harmless_noise_costs_it_little(noise):
    first, *later = cross(Learner(), [Field(seed, **noise) for seed in range(3)], limit=60)
    assert first
    assert max(later) <= 14  # The shortest walk is 12.


def test_it_keeps_clear_of_noise_that_has_killed():
    fields = [Field(seed, wanderers=5, touch="deadly") for seed in range(10)]
    assert all(cross(Learner(), fields))
    assert 0 < sum(field.deaths for field in fields) < 10  # Walking blindly costs over 80.


@pytest.mark.parametrize("clutter", [{"confetti": 0.7}, {"wanderers": 32, "flickers": 64}])
def test_it_crosses_the_largest_board_through_clutter(clutter):
    assert all(cross(Learner(), [Field(0, size=64, **clutter)], limit=150))


def test_with_no_avatar_noise_does_not_keep_it_on_one_key():
    learner, random = Learner(), Random(0)
    grids = [[random.choices(range(2), k=6) for _ in range(6)] for _ in range(60)]
    actions = [learner({"grid": grid}) for grid in grids]
    assert len(set(actions[20:])) > 1


@pytest.mark.parametrize("make_agent", [Learner, Explorer])
@pytest.mark.parametrize("form", [np.array, lambda grid: list(np.array(grid, dtype=float))])
def test_arrays_are_played_as_lists_are(make_agent, form):
    as_arrays = play(make_agent(), ["maze"], screen=lambda grid, moves: form(grid))
    assert as_arrays == play(make_agent(), ["maze"])


@pytest.mark.parametrize("make_agent", [Learner, Explorer])
@pytest.mark.parametrize(
    ("obs", "result", "cause"),
    [
        ([[1]], None, "mapping with a 'grid'"),
        ({"game": "A"}, None, "mapping with a 'grid'"),
        ({"grid": None}, None, "must list rows"),
        ({"grid": [1, 2]}, None, "row must list colours"),
        ({"grid": ["#."]}, None, "row must list colours"),
        ({"grid": []}, None, "empty"),
        ({"grid": [[]]}, None, "empty"),
        ({"grid": [[1, 2], [1]]}, None, "row 0 has 2 cells and row 1 has 1"),
        ({"grid": [[1, 16]]}, None, r"grid\[0\]\[1\] is 16"),
        ({"grid": [[-1]]}, None, "from 0 to 15"),
        ({"grid": [[0.5]]}, None, "whole numbers"),
        ({"grid": np.zeros((2, 2, 3))}, None, "whole numbers"),
        ({"grid": [[1]], "game": []}, None, "'game'"),
        ({"grid": [[1]]}, True, "a result must be"),
        ({"grid": [[1]]}, {"won": "no"}, "'won'"),
    ],
)
def test_what_cannot_be_played_is_refused_with_its_cause(make_agent, obs, result, cause):
    with pytest.raises(BadInput, match=cause):
        make_agent()(obs, result)


def test_an_action_that_does_not_exist_is_refused():
    with pytest.raises(BadInput, match="from 0 to 5"):
        Learner()({"grid": [[1]]}, None, 6)


@pytest.mark.parametrize("ending", [{}, {"won": None}, {"won": np.True_}])
def test_only_a_known_win_teaches_a_goal(ending):
    learner = Learner()
    assert all(cross(lambda obs, result: learner(obs, result and ending), [Field(0), Field(1)]))
    assert bool(learner._games[None].knowledge.goals()) == bool(ending.get("won"))


def test_it_survives_noise_of_the_largest_size():
    learner, random = Learner(), Random(0)
    for turn in range(40):
        grid = [random.choices(range(15), k=64) for _ in range(64)]
        grid[5][turn] = 15  # Something to mistake for an avatar.
        assert learner(observation(grid), {"won": True} if turn == 20 else None) in range(6)


@settings(max_examples=6, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.integers(1, 6), st.integers(1, 6), st.integers(1, 16))
def test_no_observations_crash_it(seed, width, height, colours):
    """Pictures change a little at a time, which tempts it into far stranger theories than noise does."""
    random, agents, game, grid = Random(seed), [Learner(), Explorer()], "A", None
    for _ in range(25):
        result = {"won": random.random() < 0.7} if random.random() < 0.1 else None
        if grid is None or random.random() < 0.05:
            width, game = width % 6 + 1, random.choice("AB")
            grid = [
                [random.randrange(colours) * (random.random() < 0.5) for _ in range(width)]
                for _ in range(height)
            ]
        grid = [list(row) for row in grid]
        for _ in range(random.randrange(3)):
            (x, y), (u, v) = [(random.randrange(width), random.randrange(height)) for _ in range(2)]
            grid[y][x], grid[v][u] = (
                grid[v][u],
                grid[y][x] if random.random() < 0.8 else random.randrange(colours),
            )
        for agent in agents:
            assert agent(observation(grid, game), result) in range(6)


ROADS = {"a": [("toll", "d", 9), ("lane", "b", 1)], "b": [("path", "c", 1)], "c": [("gate", "d", 1)], "d": []}


def test_best_first_search_takes_the_cheapest_way_and_not_the_shortest():
    assert cheapest_path("a", ROADS.get, "d".__eq__) == ["lane", "path", "gate"]
    assert cheapest_path("a", ROADS.get, "a".__eq__) == []
    assert cheapest_path("b", ROADS.get, "a".__eq__) is None


def test_an_estimate_saves_best_first_search_from_looking_the_wrong_way():
    expanded = []

    def moves(node):
        expanded.append(node)
        return [(-1, node - 1, 1), (1, node + 1, 1)]

    assert cheapest_path(0, moves, lambda node: node == 9, lambda node: abs(9 - node)) == [1] * 9
    assert expanded == list(range(9))
