"""State that only good play sets, and that outlives its episode."""

import runpy
from pathlib import Path

import pytest

import playproof
from playproof.execution.spot_checks import SpotChecks

GAME = """import functools, playproof
{holder}
def play(choose, rng, kept=[]):
    hits = 0
    for _ in range(14):
        side = rng.choice(["left", "right"])
        hits += choose({{"hint": side, "fog": rng.random()}}, ["left", "right"]) == side
    if hits == 14: {state}.append(1)
    return float(bool({state}))
def good(question): return question.facts["hint"] if question.facts["fog"] < 0.8 else "left"
GAME = playproof.game(play, scores=(0, 1), rule={rule})
"""
HOLDERS = {
    "WON": "WON = []",
    "Door.won": "class Door: won = []",
    "kept": "",
    "won()": "@functools.cache\ndef won(): return []",
}
ENV = """import gymnasium
class Door(gymnasium.Env):
    action_space = observation_space = gymnasium.spaces.Discrete(2)
    unlocked = False
    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.left, self.hits, self.side = 14, 0, int(self.np_random.integers(2))
        return self.side, {}
    def step(self, action):
        self.left, self.hits = self.left - 1, self.hits + (action == self.side)
        self.unlocked = self.unlocked or self.hits == 14
        self.side = int(self.np_random.integers(2))
        return self.side, float(self.unlocked and not self.left), not self.left, False, {}
gymnasium.register("Door-v0", entry_point=Door)
"""
GOOD = "python:door.py:good"


def write(state="WON", rule="lambda q: 'left'"):
    Path("door.py").write_text(GAME.format(holder=HOLDERS[state], state=state, rule=rule))
    return "door.py"


@pytest.mark.parametrize("state", HOLDERS)
def test_a_run_is_withdrawn(state):
    with pytest.raises(ValueError, match="state is carried"):
        playproof.run(write(state), GOOD, episodes=40)
    assert [(row.status, row.score) for row in playproof.stored()] == [("stopped", None)]


def test_a_withdrawn_audit_is_never_shown_as_a_result(cli):
    playproof.run(write(), "random", name="fine")
    cli("audit", "door.py", "--player", GOOD, "--name", "bad", status=1)
    for words in ("show bad", "resume bad", "replay bad", "compare bad fine", "export bad --to x.csv"):
        done = cli(*words.split(), status=1)
        assert "withdrawn" in done.stderr and not done.stdout
    assert (playproof.stored()[0].verdict, playproof.stored()[0].score) == (None, None)


def test_a_study_is_withdrawn():
    Path("s.toml").write_text(f'title = "T"\n[arms.a]\ngame = "{write()}"\nplayer = "{GOOD}"\n')
    with pytest.raises(ValueError, match="state is carried"):
        playproof.study("s.toml", "random", episodes=40)
    with pytest.raises(ValueError, match="withdrawn"):
        playproof.show("last")


def test_a_long_run_stops_early():
    good, asked = runpy.run_path(write())["good"], []
    with pytest.raises(ValueError, match="state is carried"):
        playproof.run("door.py", lambda q: asked.append(1) or good(q), episodes=100_000)
    assert len(asked) < 14 * 10_000


def test_a_game_that_was_passed_in_stays_refused():
    made = runpy.run_path(write())
    for _ in range(2):  # the second time, the state is set from the start
        with pytest.raises(ValueError, match="state is carried"):
            playproof.run(made["GAME"], made["good"], episodes=40)


def test_a_reused_environment_is_caught(cli):
    Path("door_env.py").write_text(
        ENV + "import random\nR = random.Random(0)\n"
        "def good(q): return str(q.facts['observation']) if R.random() < 0.8 else '0'"
    )
    words = ("run", "gym:door_env:Door-v0", "--player", "python:door_env.py:good", "--episodes", 40)
    assert "state is carried" in cli(*words, status=1).stderr


def test_replay_and_resume_catch_a_run_that_was_never_checked(cli, monkeypatch):
    monkeypatch.setattr(SpotChecks, "added", lambda *_: None)
    assert playproof.run(write(), GOOD, episodes=40).score.mean > 0.7
    assert len(cli.json("replay", "last", status=1)["mismatches"]) > 10
    assert "withdrawn" in cli("resume", "last", status=1).stderr


@pytest.mark.parametrize("passed_in", [False, True])
def test_check_finds_state_that_the_rule_sets(passed_in):
    game = write(rule="lambda q: q.facts['hint']")
    found = playproof.check(runpy.run_path(game)["GAME"] if passed_in else game)
    assert "state is carried" in "\n".join(found)
