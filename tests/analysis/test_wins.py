"""Wins are shown only where they are known, and a draw is no loss."""

from pathlib import Path

import pytest

import playproof

pytestmark = pytest.mark.usefixtures("one_process")

DUEL = """
import playproof

def play(choose, rng):
    gap = rng.choice(["left", "right"])
    move = choose({"gap": gap}, ["left", "right", "guard"])
    return 0.5 if move == "guard" else float(move == gap)

GAME = playproof.game(play, scores=(0, 1), solver=lambda facts: facts["gap"])
"""
AIM = """
import playproof

def play(choose, rng):
    return rng.random() * (0.9 if choose({}, ["near", "far"]) == "near" else 0.5)

GAME = playproof.game(play, scores=(0, 1), solver=lambda facts: "near")
"""
BUTTON = """
import gymnasium

class Button(gymnasium.Env):
    action_space = observation_space = gymnasium.spaces.Discrete(2)

    def __init__(self, tells=False):
        self.tells = tells

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return int(self.np_random.integers(2)), {}

    def step(self, action):
        return 0, 1.0, True, False, {"is_success": action == 1} if self.tells else {}

gymnasium.register("Button-v0", Button, reward_threshold=0.5)
"""


def test_only_the_environment_says_that_an_episode_is_won(cli):
    Path("button.py").write_text(BUTTON)
    words = ("run", "gym:button:Button-v0", "--player", "always:1", "--episodes", 4)
    assert "won" not in cli(*words).stdout
    assert "4/4" in cli(*words, "--set", 'make={"tells": true}').stdout


def test_a_draw_is_not_called_a_loss(cli):
    Path("duel.py").write_text(DUEL)
    drawing, guessing = (
        playproof.audit("duel.py", player, deep=True, episodes=30) for player in ("always:guard", "random")
    )
    assert (drawing.deep.failures.not_won, drawing.deep.failures.lost) == (30, 0)
    playproof.write_report(drawing, "report.html")
    for said in (cli("show", drawing.run).stdout, Path("report.html").read_text()):
        assert "did not win 30 episodes" in said
        assert " lost" not in said
    scores = [made.score for made in playproof.decisions(guessing.run)]
    found = guessing.deep.failures
    assert (found.not_won, found.lost) == (30 - scores.count(1), scores.count(0))


@pytest.mark.parametrize(("source", "solved"), [(AIM, None), (DUEL, True)])
def test_solving_and_the_deep_audit_need_a_known_win(cli, source, solved):
    Path("mine.py").write_text(source)
    assert playproof.solve("mine.py").levels["default"].solved is solved
    assert ("Solved" in cli("solve", "mine.py").stdout) == bool(solved)
    failures = playproof.audit("mine.py", "random", deep=True, episodes=10).deep.failures
    assert (failures is None) == (solved is None)


def test_points_from_0_to_1_show_no_wins(cli):
    Path("aim.py").write_text(AIM)
    for result in (playproof.run("aim.py", "random"), playproof.audit("aim.py", "random", episodes=10)):
        playproof.write_report(result, "report.html")
        assert "won" not in cli("show", result.run).stdout
        assert "won 0" not in Path("report.html").read_text()
    assert {rung.completed for rung in result.ladder.values()} == {None}


def test_no_wins_are_0_where_another_rung_shows_that_there_are_some():
    Path("duel.py").write_text(DUEL)
    ladder = playproof.audit("duel.py", "always:guard", episodes=10).ladder
    assert (ladder["always:guard"].completed, ladder["perfect"].completed) == (0, ladder["perfect"].finished)
