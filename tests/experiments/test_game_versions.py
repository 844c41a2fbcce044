"""Comparing a user's game with an earlier version of itself."""

from pathlib import Path

import pytest

import playproof

GAME = """
import pathlib
import playproof

SHOWN = (pathlib.Path(__file__).parent / "shown.txt").read_text().split()

def {name}(choose, rng):
    sides = rng.choices(["left", "right"], k=5)
    facts = [{{key: side for key in {keys}}} for side in sides]
    return sum(choose(each, ["left", "right"]) == side for each, side in zip(facts, sides)) / 5

GAME = playproof.game({name}, rule=lambda question: "left", scores=(0, 1))
"""
FROM_A_FILE = "python:player.py:follow"


def follow(question):
    return question.facts.get("hint", "left")


def write(keys="SHOWN", shown="", file="mine.py", name="doors"):
    Path("shown.txt").write_text(shown)
    Path(file).write_text(GAME.format(keys=keys, name=name))
    Path("player.py").write_text("def follow(question): return question.facts.get('hint', 'left')")
    return file


@pytest.mark.parametrize("player", [FROM_A_FILE, follow])
@pytest.mark.parametrize("options", [{"seed": 500}, {"episodes": 40}])
def test_the_old_game_is_played_on_any_seeds(player, options, one_process):
    playproof.run(write(), player, episodes=30, name="before")
    result = playproof.audit(write('["hint"]'), player, against="before", **options)
    assert (result.verdict, result.status) == ("better", "finished")
    assert "The game differs between the two (its code was edited)" in result.summary
    assert 0.3 < result.ladder["before"].score.mean < 0.7
    assert playproof.replay(result).mismatches == []


def test_an_edit_to_a_data_file_that_was_never_declared_is_another_version(cli):
    cli("run", write(), "--player", FROM_A_FILE, "--episodes", 3, "--name", "before")
    result = cli.json(
        "audit", write(shown="hint"), "--player", FROM_A_FILE, "--against", "before", "--episodes", 40
    )
    assert result["verdict"] == "better" and "shown.txt was edited" in result["summary"]
    assert list(Path(".playproof").rglob("mine.py"))
    cli("delete", "before", result["run"])
    assert not list(Path(".playproof").rglob("mine.py"))


def test_a_copy_under_another_name_is_a_version_and_another_game_is_not(one_process):
    before = playproof.run(write(), FROM_A_FILE, episodes=30)
    after = playproof.run(write('["hint"]', file="second.py"), FROM_A_FILE, episodes=30)
    assert (
        "The game differs between the two (second.py against mine.py)"
        in playproof.compare(after, before).summary
    )
    other = playproof.run(write(file="third.py", name="lifts"), FROM_A_FILE, episodes=30)
    with pytest.raises(playproof.BadInput, match=r"third\.py.*mine\.py"):
        playproof.compare(other, before)


def test_a_baseline_whose_player_was_edited_says_which_seeds_it_has(one_process):
    playproof.run(write(), FROM_A_FILE, episodes=5, name="before", seed=3)
    Path("player.py").write_text("def follow(question): return 'right'")
    with pytest.raises(playproof.BadInput, match="its player may have changed: use --seed 3"):
        playproof.audit("mine.py", FROM_A_FILE, against="before", seed=100)
    assert playproof.audit("mine.py", FROM_A_FILE, against="before", seed=3).episodes == 5


def test_a_baselines_player_is_never_played_on_since_what_it_reads_may_have_changed(one_process):
    playproof.run(write('["hint"]'), FROM_A_FILE, episodes=5, name="before")
    assert playproof.audit("mine.py", "random", against="before", episodes=50).episodes == 5


def test_a_rule_whose_data_was_edited_plays_on_as_it_was():
    Path(write('["hint"]', "hint")).write_text(
        Path("mine.py").read_text().replace('question: "left"', 'q: q.facts.get(SHOWN[0], "left")')
    )
    playproof.run("mine.py", "rule", episodes=5, name="before")
    Path("shown.txt").write_text("nothing")
    assert (
        playproof.audit("mine.py", "random", against="before", episodes=30).ladder["before"].score.mean == 1
    )


def test_another_range_of_scores_cannot_be_compared(one_process):
    playproof.run(write(), "rule", episodes=5, name="before")
    Path("mine.py").write_text(Path("mine.py").read_text().replace(" / 5", "").replace("(0, 1)", "(0, 5)"))
    with pytest.raises(playproof.BadInput, match="with scores from 0 to 1"):
        playproof.audit("mine.py", "rule", against="before")
