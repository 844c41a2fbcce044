import json
import subprocess
import sys
from itertools import combinations
from math import dist

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playproof.core.errors import BadInput
from playproof.games.arcade.art import PALETTE
from playproof.games.arcade.draw import picture
from playproof.games.arcade.engine.session import ArcadeSession
from playproof.games.arcade.env import Arcade
from playproof.games.arcade.sets import levels_of

LEVELS = levels_of(None)
RESTART = 5


def solution(level):
    session, actions = ArcadeSession([level]), []
    while not session.done:
        actions.append(session.best_actions()[0])
        session.step(actions[-1])
    return actions


def play(env, actions):
    """The last step's observation and result. No level may end before it."""
    *before, last = [env.step(action) for action in actions]
    assert all(result is None for _, result in before)
    return last


def colours(level):
    return [[level.palette.index(symbol) for symbol in row] for row in level.rows]


@pytest.fixture
def env():
    with Arcade() as arcade:
        arcade.reset()
        yield arcade


def test_an_observation_holds_these_five_things_and_no_more(env):
    first = {"grid": colours(LEVELS[0]), "game": "A", "part": "learn", "moves": 0, "done": False}
    assert json.dumps(env.reset()) == json.dumps(first)
    assert env.step(RESTART) == (first | {"moves": 1}, None)
    assert [name for name in dir(env) if not name.startswith("_")] == ["reset", "score", "step"]


def test_a_win_shows_the_next_level(env):
    obs, result = play(env, solution(LEVELS[0]))
    assert result == {"won": True, "moves": LEVELS[0].par}
    assert (obs["grid"], obs["moves"]) == (colours(LEVELS[1]), 0)
    assert env.score() == pytest.approx({"score": 1 / 36, "learn": 1 / 12, "remix": 0, "return": 0})


@pytest.mark.parametrize("number", [0, 1])
@pytest.mark.parametrize("late", [0, 1])
def test_a_win_on_the_last_move_counts_and_no_later_one(number, late):
    level = LEVELS[number]
    limit, session = max(100, 20 * level.par), ArcadeSession([level])
    actions = [RESTART] * (limit - level.par + late) + solution(level)
    results = [session.step(action) for action in actions[:limit]]
    assert results == [None] * (limit - 1) + [{"won": not late, "moves": limit}]
    assert session.level_scores == [0 if late else level.par / limit]


def test_the_total_is_the_mean_of_the_parts(env):
    waste = {"learn": 0, "remix": 1, "return": 3}
    for level in LEVELS:
        obs, _ = play(env, [RESTART] * (waste[level.part] * level.par) + solution(level))
    assert obs["done"] is True
    assert env.score() == pytest.approx({"score": 1.75 / 3, "learn": 1, "remix": 0.5, "return": 0.25})
    with pytest.raises(BadInput, match="over"):
        env.step(0)
    assert env.reset()["done"] is False and env.score()["score"] == 0


@pytest.mark.parametrize("action", [-1, 6, True, np.True_, 1.0, "1", None, [1], np.int64(6), np.arange(2)])
def test_a_bad_action_costs_no_move(env, action):
    with pytest.raises(BadInput, match="0 up, 1 right"):
        env.step(action)
    assert env.step(np.uint8(RESTART))[0]["moves"] == 1


def test_a_step_needs_a_reset():
    with pytest.raises(BadInput, match="reset"):
        Arcade().step(0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(({"seed": seed}, "whole number") for seed in (-1, "7", 7.0, True, [7])),
        *(({"seed": 1, "mechanics": names}, "list of one or more") for names in ([], "ice", 3)),
        ({"seed": 1, "mechanics": ["ice", "crate"]}, "did you mean crates"),
        ({"seed": 1, "mechanics": [["ice"]]}, "unknown mechanic"),
        ({"mechanics": ["ice"]}, "give a seed"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(BadInput, match=message):
        Arcade(**options)


@given(st.lists(st.integers(0, 5), max_size=200))
def test_spoiling_an_observation_changes_nothing(actions):
    spoiled, clean = Arcade(), Arcade()
    obs = spoiled.reset()
    clean.reset()
    for action in actions:
        for row in obs["grid"]:
            row.clear()
        obs.clear()
        obs, result = spoiled.step(action)
        assert (obs, result) == clean.step(action)


def test_pictures_are_of_one_size_and_show_what_was_observed():
    observations = [ArcadeSession([level]).observation() for level in LEVELS]
    first = observations[0]
    observations += [first | change for change in ({"moves": 7}, {"game": "B"}, {"part": "return"})]
    pictures = [picture(obs) for obs in observations]
    assert {(each.shape, each.dtype.name) for each in pictures} == {((528, 480, 3), "uint8")}
    assert len({each.tobytes() for each in pictures}) == len(pictures)
    painted = set(map(tuple, pictures[0].reshape(-1, 3).tolist()))
    assert painted & set(PALETTE) == {PALETTE[colour] for row in first["grid"] for colour in row}


def test_the_sixteen_colours_are_far_apart():
    assert len(PALETTE) == 16 and min(dist(a, b) for a, b in combinations(PALETTE, 2)) > 60


def test_playing_loads_no_drawing_library():
    code = (
        "import sys, playproof.games.arcade.draw; from playproof.games.arcade.env import Arcade;"
        "Arcade().reset(); assert 'PIL' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
