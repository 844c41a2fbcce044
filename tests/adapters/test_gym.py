"""Gymnasium environments as games, and our games as environments."""

import json
from pathlib import Path

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

import playproof
import playproof.envs
from playproof import games

TAXI = next(name for name in gymnasium.registry if name.startswith("Taxi-"))
DOOR_KEY = "MiniGrid-DoorKey-5x5-v0"


@pytest.mark.parametrize("env_id", ["FrozenLake-v1", TAXI, "CartPole-v1", DOOR_KEY])
def test_the_score_is_what_the_environment_itself_pays_for_those_actions(env_id, one_process):
    result = playproof.run(f"gym:{env_id}", "random", episodes=3, seed=7)
    env = gymnasium.make(env_id)
    for episode in range(3):
        made, total = list(playproof.decisions(result.run, episode)), 0
        _, info = env.reset(seed=7 + episode)
        for decision in made:
            if "action_mask" in info:
                assert list(decision.options) == [str(n) for n in info["action_mask"].nonzero()[0]]
            action = env.unwrapped.actions[decision.choice] if env_id == DOOR_KEY else int(decision.choice)
            _, reward, terminated, truncated, info = env.step(action)
            total += reward
        assert terminated or truncated
        assert (made[0].score, made[0].end) == (total, "terminated" if terminated else "truncated")
    playproof.write_report(result, "report.html")
    assert "image/webp" in Path("report.html").read_text()


def test_the_mask_is_a_filter_that_can_be_dropped(one_process):
    masked, free = (playproof.run(f"gym:{TAXI}", "random", episodes=5, drop=drop) for drop in ([], ["mask"]))
    assert free.score.mean < -500 < masked.score.mean


def test_a_search_balances_the_pole():
    result = playproof.audit("gym:CartPole-v1", "random", set={"steps": 80, "worst": 0, "best": 80})
    assert result.verdict == "worse"
    assert result.ladder["rule:auto"].score.mean > 75


def test_words_and_names_reach_the_player_and_an_edit_is_noticed(cli):
    Path("words.py").write_text(
        "def lean(seen):\n    return 'left' if seen @ [0.1, 0.5, 10, 2] < 0 else 'right'\n"
    )
    Path("echo.py").write_text("def play(question):\n    return question.facts['state']\n")
    settings = ("--set", "describe=words.py:lean", "--set", "actions=left,right", "--episodes", 2)
    result = cli.json("run", "gym:CartPole-v1", "--player", "python:echo.py:play", *settings)
    assert (result["score"]["mean"], result["ends"]) == (500, {"truncated": 2})
    Path("words.py").write_text("def lean(seen):\n    return seen.nothing\n")
    assert "changed since" in cli("replay", "last", status=2).stderr
    assert (
        "words.py, line 2" in cli("run", "gym:CartPole-v1", "--player", "random", *settings, status=2).stderr
    )


def test_an_environment_of_your_own_is_found_here_made_with_keywords_and_watched_for_edits(cli):
    Path("own.py").write_text("""
import gymnasium
class Pays(gymnasium.Env):
    action_space = observation_space = gymnasium.spaces.Discrete(2, start=3)
    def __init__(self, times): self.times = times
    def reset(self, seed=None, options=None): return 3, {}
    def step(self, action): return 3, action * self.times, True, False, {}
gymnasium.register("Pays-v0", Pays)
""")
    assert (
        cli.json("run", "gym:own:Pays-v0", "--player", "always:4", "--set", 'make={"times": 5}')["score"][
            "mean"
        ]
        == 20
    )
    Path("own.py").write_text(Path("own.py").read_text() + "# edited")
    assert "changed since" in cli("replay", "last", status=2).stderr


def test_an_environment_that_draws_its_map_when_it_is_made_is_refused():
    with pytest.raises(playproof.BadInput, match="false results"):
        playproof.run("gym:FrozenLake-v1", "random", set={"make": '{"map_name": null}'})


def test_an_environment_with_no_end_is_truncated(one_process):
    assert playproof.run("gym:CliffWalking-v1", "always:0", set={"steps": 20}).ends == {"truncated": 10}


@pytest.mark.parametrize(
    ("game", "settings", "said"),
    [
        ("gym:Pendulum-v1", {}, "only Discrete"),
        ("gym:CartPol-v1", {}, "CartPole"),
        ("gym:CartPole-v1", {"actions": "one"}, "2 actions"),
        ("gym:CartPole-v1", {"make": "x=1"}, "takes JSON"),
        ("gym:CartPole-v1", {"make": '{"x": 1}'}, "cannot be made"),
        ("gym:CartPole-v1", {"best": 500}, "together"),
        ("gym:CartPole-v1", {"describe": "none.py:f"}, "cannot be read"),
    ],
)
def test_what_cannot_be_played_says_why(game, settings, said):
    with pytest.raises(playproof.BadInput, match=said):
        playproof.run(game, "random", set=settings)


NEED_NOTHING = [
    game.name for game in map(games.find, games.names()) if not game.conditions(game.settings()).limits.lacks
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", NEED_NOTHING)
def test_our_games_pass_gymnasiums_checks(name):
    check_env(gymnasium.make(f"playproof/{name}").unwrapped)


def test_an_environment_plays_the_episode_that_a_run_does():
    result = playproof.run("platformer", "rule", levels=["classic"], episodes=1, seed=3)
    env = gymnasium.make("playproof/platformer", level="classic")
    seen, info = env.reset(seed=3)
    for made in playproof.decisions(result.run):
        assert json.loads(seen)["facts"] == made.facts
        action = next(number for number, name in info["options"].items() if name == made.choice)
        seen, reward, terminated, truncated, info = env.step(action)
    assert (reward, terminated, truncated, info["is_success"]) == (result.score.mean, True, False, True)


def test_a_masked_action_changes_nothing_and_cannot_go_on_for_ever():
    env = gymnasium.make("playproof/miner")
    first, info = env.reset(seed=0)
    steps = [env.step(info["action_mask"].argmin()) for _ in range(playproof.envs.MOST_MASKED)]
    assert {seen for seen, *_ in steps} == {first}
    assert [truncated for _, _, _, truncated, _ in steps[-2:]] == [False, True]
