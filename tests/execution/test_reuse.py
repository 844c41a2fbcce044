"""Experiments take stored episodes, and never once the game or the player has changed."""

import os
from pathlib import Path

import pytest

import playproof

SHORT = {"set": {"obstacles": 3}, "episodes": 12}
# Only late seeds pay the bonus, so a look at the first episodes cannot show that it has changed.
GAME = """
import os, pathlib, sqlite3, subprocess
import playproof

HERE = pathlib.Path(__file__).parent
{top}

def guess(choose, rng, seed):
    with open(HERE / "played.log", "a") as log:
        log.write(f"{{seed}}\\n")
    side = rng.choice(["left", "right"])
    return (choose({{"hint": side}}, ["left", "right"]) == side) + (float({bonus}) if seed == 9 else 0)

GAME = playproof.game(guess, rule=lambda question: question.facts["hint"], scores=(0, 10))
"""


def write_game(bonus="0", top=""):
    Path("mine.py").write_text(GAME.format(bonus=bonus, top=top))


def audit(cli, *more, **options):
    return cli.json("audit", "mine.py", "--player", "option:first", "--episodes", 10, *more, **options)


def figures(result):
    return {
        name: (rung.score, rung.decisions, rung.ends, rung.distinct_trajectories)
        for name, rung in result.ladder.items()
    }


def test_a_second_audit_copies_its_baselines_and_finds_the_same():
    first = playproof.audit("dino", "always:jump", **SHORT)
    second = playproof.audit("dino", "always:jump", **SHORT)
    assert [rung.reused_episodes for rung in first.ladder.values()] == [0] * len(first.ladder)
    assert all(rung.reused_episodes == rung.episodes for rung in second.ladder.values())
    assert (figures(second), second.summary) == (figures(first), first.summary)
    playproof.delete(first)
    assert playproof.replay(second).mismatches == []


def test_a_resumed_audit_borrows_and_lends_too(server):
    playproof.run("dino", "rule", **SHORT)
    playproof.audit("dino", server.player, max_calls=2, **SHORT)
    assert playproof.resume("last").ladder["rule"].reused_episodes == 12
    assert playproof.audit("dino", "overlap", **SHORT).ladder["always:jump"].reused_episodes


@pytest.mark.parametrize("seed, levels", [(0, "bc"), (2, "abc"), (7, "a")])
def test_episodes_are_lent_by_level_and_seed(seed, levels, one_process):
    Path("mine.py").write_text(
        "import playproof\n"
        "def play(choose, rng, level): return rng.random() + (choose({}, ['a', 'b']) == level)\n"
        "GAME = playproof.game(play, levels=['a', 'b', 'c'], rule=lambda question: 'a')"
    )
    playproof.run("mine.py", "random", levels="a,b", seed=1, episodes=3)
    options = {"levels": list(levels), "seed": seed, "episodes": 3}
    reusing = playproof.audit("mine.py", "random", **options)
    shared_seeds = len({1, 2, 3} & {seed, seed + 1, seed + 2})
    assert reusing.ladder["random"].reused_episodes == shared_seeds * len(set(levels) & set("ab"))
    afresh = playproof.audit("mine.py", "random", cache="off", **options)
    assert not any(rung.reused_episodes for rung in afresh.ladder.values())
    assert figures(reusing) == figures(afresh)


@pytest.mark.parametrize("change", [{"set": {"obstacles": 4}}, {"drop": "timing"}, {"instructions": "p.txt"}])
def test_another_setting_is_another_game(cli, change):
    Path("p.txt").write_text(cli("prompt", "dino").stdout + "Be brave.")
    if "drop" in change:
        change = {"drop": next(iter(cli.json("games", "dino")["groups"]))}
    playproof.audit("dino", "random", **SHORT)
    assert not any(
        rung.reused_episodes for rung in playproof.audit("dino", "random", **SHORT | change).ladder.values()
    )


def test_a_models_episodes_are_lent_only_under_a_version_known_beforehand(server, monkeypatch):
    def reused():
        result = playproof.audit("dino", server.player, **SHORT)
        return result.ladder[result.player].reused_episodes

    monkeypatch.delenv("PLAYPROOF_PINNED_HOSTS")
    assert (reused(), reused()) == (0, 0)
    monkeypatch.setenv("PLAYPROOF_PINNED_HOSTS", "127.0.0.1")
    asked = len(server.seen)
    assert reused() > 0 and len(server.seen) == asked
    playproof.delete(cache="all")
    assert reused() == 0 and len(server.seen) > asked


def test_a_second_audit_of_a_users_game_plays_only_the_new_player(cli):
    write_game()
    audit(cli)
    Path("played.log").unlink()
    Path("player.py").write_text("def left(question): return 'left'")
    second = cli.json("audit", "mine.py", "--player", "python:player.py:left", "--episodes", 10)
    code = [rung for name, rung in second["ladder"].items() if name != second["player"]]
    assert all(rung["reused_episodes"] == 10 for rung in code)
    # Its own episodes, the same again as a check, three for the estimate, and two to look for a change.
    assert len(Path("played.log").read_text().split()) <= 10 + 10 + 4 + 3 + 2


def set_in_sqlite(value):
    import sqlite3

    with sqlite3.connect("bonus.db") as db:
        db.execute(f"PRAGMA user_version = {value}")


def write_in_folder(value):
    Path("bonuses").mkdir(exist_ok=True)
    for number in range(value):
        Path(f"bonuses/{number}.txt").touch()


def write_library(value):
    Path("elsewhere").mkdir(exist_ok=True)
    Path("elsewhere/tariffs.py").write_text(f"BONUS = {value}" + " " * value)


CHANGES = {
    "code": ("0", "", lambda value: write_game(str(value))),
    "neighbour": ("helper.N", "import helper", lambda value: Path("helper.py").write_text(f"N = {value}")),
    "data": ("(HERE / 'n.txt').read_text()", "", lambda value: Path("n.txt").write_text(str(value))),
    "folder": ("len(os.listdir(HERE / 'bonuses'))", "", write_in_folder),
    "library": ("tariffs.BONUS", "import tariffs", write_library),
    "variable": ("os.getenv('bonus'.upper())", "", lambda value: os.environ.update(BONUS=str(value))),
    "database": (
        "sqlite3.connect('bonus.db').execute('PRAGMA user_version').fetchone()[0]",
        "",
        set_in_sqlite,
    ),
    "database by URI": (
        "sqlite3.connect('file:bonus.db?mode=ro', uri=True).execute('PRAGMA user_version').fetchone()[0]",
        "",
        set_in_sqlite,
    ),
    "program": ("subprocess.getoutput('cat n.txt')", "", lambda value: Path("n.txt").write_text(str(value))),
}


@pytest.mark.parametrize("kind", CHANGES)
def test_reuse_never_outlives_a_change_to_the_game(cli, monkeypatch, kind, one_process):
    bonus, top, change = CHANGES[kind]
    monkeypatch.setenv("BONUS", "0")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([os.environ.get("PYTHONPATH", ""), "elsewhere"]))
    write_game(bonus, top)
    Path("study.toml").write_text('[arms.a]\ngame = "mine.py"\nplayer = "rule"\nepisodes = 10')
    for value in (1, 5):
        change(value)
        arm = cli.json("study", "study.toml")["arms"]["a"]
        assert arm["result"]["score"]["mean"] == pytest.approx(1 + value / 10)


def test_a_game_that_was_passed_in_is_always_played_again():
    bonus = [0]
    game = playproof.game(
        lambda choose, rng, seed: len(choose({"n": rng.random()}, ["a", "b"])) + bonus[0] * (seed == 9),
        rule=lambda q: "a",
    )
    for bonus[0] in (0, 10):
        assert playproof.audit(game, "random", episodes=10).ladder["rule"].score.mean == 1 + bonus[0] / 10


def test_an_edit_to_a_data_file_stops_resume_and_loses_nothing(server):
    write_game("BONUS", "BONUS = (HERE / 'n.txt').read_text()")
    Path("n.txt").write_text("1")
    playproof.run("mine.py", server.player, episodes=12, max_calls=10, concurrency=1, name="half")
    Path("n.txt").write_text("5")
    with pytest.raises(playproof.BadInput, match=r"n\.txt has changed"):
        playproof.resume("half")
    edited = playproof.run("mine.py", "rule", seed=9, episodes=1)
    assert edited.score.mean == 6
    assert "n.txt was edited" in playproof.compare(edited, "half").summary
    Path("n.txt").write_text("1")
    assert playproof.resume("half").finished == 12


def test_arms_that_differ_only_in_a_files_name_are_both_played(cli):
    arms = [f'[arms.{name}]\ngame = "dino"\nplayer = "rule"\ninstructions = "{name}.txt"' for name in "ab"]
    Path("study.toml").write_text("\n".join(arms))
    for name in "ab":
        Path(f"{name}.txt").write_text(cli("prompt", "dino").stdout)
    assert playproof.study("study.toml", episodes=2).status == "finished"


def test_a_study_of_a_game_with_no_rule_can_be_settled_by_the_rule(one_process):
    Path("mine.py").write_text(
        "import playproof\n"
        "GAME = playproof.game(lambda choose, rng: len(choose({'n': rng.random()}, ['a', 'bb'])))"
    )
    Path("study.toml").write_text('[arms.a]\ngame = "mine.py"\nepisodes = 2')
    Path("player.py").write_text("def bad(question): return 'neither'")
    assert playproof.study("study.toml", "python:player.py:bad").status == "stopped"
    assert playproof.resume("last", on_invalid="rule").arms["a"].result.score.mean == 2


def test_the_watchdogs_own_variable_is_no_part_of_a_game(monkeypatch, one_process):
    write_game("os.getenv('PLAYPROOF_PATIENCE') and 0")  # as the watchdog does, in a slow game's call
    Path("study.toml").write_text('[arms.a]\ngame = "mine.py"\nplayer = "rule"\nepisodes = 10')
    for patience, reused in (("30", False), ("40", True)):
        monkeypatch.setenv("PLAYPROOF_PATIENCE", patience)
        assert playproof.study("study.toml").arms["a"].reused == reused
