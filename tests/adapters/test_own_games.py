"""Games that users write: from a file, as a plug-in, or passed in from Python."""

import json
import os
import textwrap
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support.loopback import answer

import playproof
from playproof.analysis.stats import intervals
from playproof.analysis.stats.scale import Scale

GUESS = """
def play(choose, rng, seed, level, rounds=5):
    score = 0
    for _ in range(rounds):
        side = rng.choice(["left", "right"])
        score += choose({"hint": side, "noise": rng.random()}, ["left", "right"], side) == side
    return score
"""
FOLLOW = "rule=lambda q: q.facts['hint']"


def write(body=GUESS, parts="", name="mine.py"):
    text = f"import playproof\n{textwrap.dedent(body)}\nGAME = playproof.game(play, {parts})\n"
    Path(name).write_text(text)
    return name


def follows(question):
    return question.facts["hint"]


def test_a_bare_file_gets_a_verdict_and_is_told_what_it_lacks(cli):
    result = cli.json("audit", write(), "--player", "always:left")
    assert (result["verdict"], result["baseline"], result["fixed"]) == ("worse", "rule:auto", True)
    assert result["ladder"]["rule:auto"]["score"]["mean"] == 5
    assert result["episodes"] == result["most_episodes"] == 200
    assert "screen" not in result["summary"]
    missing = [line.split(":")[0] for line in result["missing"]]
    assert missing == ["scores", "rule", "solver", "groups", "levels", "draw"]
    assert "fixed number of episodes" in cli("show", "last").stdout
    cli("export", "last", "--to", "report.html")
    assert "fixed number of episodes" in Path("report.html").read_text()


def test_every_part_is_used(cli):
    parts = f"{FOLLOW}, scores=(0, 5), solver=lambda side: [side], levels=[1, 2], draw=str"
    game = write(parts=parts + ", groups={'hint': 'solution', 'noise': 'seen'}")
    result = playproof.audit(game, follows, deep=True, episodes=30)
    assert (result.missing, result.fixed, result.margin) == ([], False, 0.25)
    assert result.ladder["perfect"].completed == result.ladder["perfect"].finished == 60
    assert {name: group.rule.verdict for name, group in result.deep.groups.items()}["hint"] == "worse"
    assert result.deep.groups["noise"].player.difference.mean == 0
    assert cli.json("replay", "last")["verified"] > 60
    cli("replay", "last", "--gif", "e.gif")
    assert Image.open("e.gif").n_frames > 1
    assert cli.json("run", game, "--player", "rule", "--set", "rounds=2")["score"]["mean"] == 2
    assert "whole number" in cli("run", game, "--player", "rule", "--set", "rounds=x", status=2).stderr


@pytest.mark.parametrize(("times", "plus", "stated"), [(1e-4, 0, True), (1000, -1e6, False)])
def test_a_verdict_does_not_depend_on_the_scale(times, plus, stated, one_process):
    def audited(times, plus):
        scores = f"scores=({plus}, {5 * times + plus})" * stated
        body = GUESS.replace("return score", f"return score * {times} + {plus}")
        game = write(body, f"{FOLLOW}, groups={{'hint': 'seen'}}, {scores}")
        return playproof.audit(
            game, lambda q: follows(q) if q.facts["noise"] < 0.7 else "left", episodes=60, deep=True
        )

    plain, scaled = audited(1, 0), audited(times, plus)
    assert (scaled.verdict, scaled.episodes) == ("worse", plain.episodes)
    assert scaled.difference.low == pytest.approx(plain.difference.low * times)
    assert scaled.deep.rollouts.difference.high == pytest.approx(plain.deep.rollouts.difference.high * times)
    own = [each.ladder[each.player].score for each in (plain, scaled)]
    assert own[1].low == pytest.approx(own[0].low * times + plus)
    assert f"{-scaled.difference.mean:.{scaled.scale.places}f}".strip("0.")
    assert scaled.scale.text(own[1].mean).lstrip("-") in playproof.write_report(scaled, "r.html").read_text()


@given(st.lists(st.integers(0, 4), min_size=1, max_size=30), st.floats(-1e6, 1e6), st.floats(1e-3, 1e6))
def test_an_interval_keeps_to_a_stated_range(marks, low, width):
    scale = Scale(low, low + width)
    found = intervals.score(low + width * np.array(marks)[:, None] / 4, scale=scale)
    slack = 1e-9 * (abs(low) + width)
    assert scale.low - slack <= found.low <= found.mean <= found.high <= scale.high + slack
    assert found.high - found.low > width / 100


@pytest.mark.parametrize("draw", [lambda rng, n: rng.exponential(50, n), lambda rng, n: rng.pareto(3, n)])
def test_equal_players_with_no_range_are_seldom_told_apart(draw):
    rng, false = np.random.default_rng(0), 0
    for _ in range(1000):
        a, b = draw(rng, (2, 200, 1))
        scale = Scale(min(a.min(), b.min()), max(a.max(), b.max()), False)
        false += intervals.difference(a, b, scale=scale).p < 0.05
    assert false <= 50


def test_a_loop_and_a_generator_play_alike_and_get_their_own_values_back():
    def loop(choose, rng):
        return sum(choose(f"pick {n}", [(1, 2), (3, 4)])[1] * rng.random() for n in np.arange(3))

    def generator(rng):
        total = 0
        for n in np.arange(3):
            total += (yield f"pick {n}", {(3, 4), (1, 2)})[1] * rng.random()
        return total

    a, b = (playproof.run(playproof.game(play), "random") for play in (loop, generator))
    assert a.score == b.score
    assert next(playproof.decisions(a.run)).facts == {"state": "pick 0"}


def test_blocking_loops_share_a_models_time_and_are_closed_when_it_stops(server):
    opened = []

    def play(choose, rng):
        opened.append(1)
        try:
            return sum(choose({"n": rng.random()}, ["a", "b"]) == "a" for _ in range(4))
        finally:
            opened.pop()

    game, server.delay = playproof.game(play), 0.05
    stopped = playproof.run(game, server.player, episodes=30, concurrency=8, max_calls=101)
    assert (stopped.status, opened, server.most_in_flight > 1) == ("stopped", [], True)
    assert playproof.resume(stopped.run).score.mean == 4
    assert len(server.seen) == 120


def test_facts_are_kept_as_they_were_when_asked():
    def play(choose, rng):
        trail = []
        for _ in range(3):
            trail.append(choose({"trail": trail, "n": np.float32(rng.randint(0, 9))}, ["a", "b"]))
        return 0

    result = playproof.run(playproof.game(play), "random", episodes=1)
    assert [len(made.facts["trail"]) for made in playproof.decisions(result.run)] == [0, 1, 2]


FAULTS = {
    "the seed is ignored": "def play(choose): return choose({}, ['a', 'b']) == 'a'",
    "unseeded randomness": "import random\ndef play(choose): choose({}, [1, 2]); return random.random()",
    "global generator": "import numpy\ndef play(choose, seed):\n numpy.random.default_rng(seed)\n"
    " choose({}, [1, 2])\n return numpy.random.random()",
    "carried between episodes, or": "N = []\ndef play(choose): N.append(choose({}, [1, 2])); return len(N)",
    "open at once": "N = []\ndef play(choose, rng):\n N.clear()\n"
    " for _ in range(3): N.append(choose({'r': rng.random()}, [1, 2]))\n return len(N) / 9",
    "out of the range 0 to 1e+06": "def play(choose, rng): return -choose({}, [1, 2])",
    "return its score": "def play(choose): choose({}, [1, 2])",
    "has not ended after 100,000": "def play(choose):\n while True: choose({}, [1, 2])",
    "line 3 (level default, seed 0), since": "def play(choose):\n while True: choose = choose",
    "the first option every time": "def play(choose, rng):\n while choose({}, [1, 2]) == 1: pass\n return 0",
    "line 3: there must be an option": "def play(choose):\n return choose({}, [])",
    "line 3: facts are text": "def play(choose):\n return choose({'x': object()}, [1, 2])",
    "another process": "def play(choose, rng):\n"
    " return choose({'x': rng.choice(list({f'w{n}' for n in range(30)}))}, [1, 2])",
}


@pytest.mark.parametrize("finding", FAULTS)
def test_check_names_each_fault(finding, monkeypatch):
    monkeypatch.setenv("PLAYPROOF_PATIENCE", "1")
    assert finding in "\n".join(playproof.check(write(FAULTS[finding], "scores=(0, 1e6)")))


@pytest.mark.parametrize(
    ("parts", "finding"),
    [
        ("groups={'hnit': 'seen'}", "none is called hnit"),
        ("rule=lambda q: 'up'", "'up', which was not offered"),
        ("solver=lambda state: 'up'", "the solver chose 'up'"),
        ("unseeded=True", "and is not"),
        ("draw=lambda state: 1 / 0", "ZeroDivisionError at mine.py"),
    ],
)
def test_check_names_faults_in_the_parts(parts, finding):
    assert finding in "\n".join(playproof.check(write(parts=parts)))


def test_check_finds_a_dropped_group_inside_another_fact(cli):
    game = write(GUESS.replace('"noise": rng.random()', '"more": {"hint": side}'), "groups={'hint': 'seen'}")
    assert "hint still shows" in cli("check", game, status=1).stdout


def test_the_fixes_that_check_names_work():
    assert playproof.check(write(FAULTS["open at once"], "one_at_a_time=True")) == []
    assert playproof.check(write(FAULTS["the seed is ignored"], "unseeded=True")) == []


def test_an_audit_refuses_a_game_that_fails_the_quick_checks(cli, server):
    game = write(FAULTS["unseeded randomness"])
    assert "false results" in cli("audit", game, "--player", server.player, status=1).stderr
    assert not server.seen and not playproof.stored()


def test_a_game_that_is_the_same_on_every_seed_is_allowed_and_its_result_says_so(one_process):
    def said(game):
        return "same on every seed" in " ".join(playproof.audit(game, "random").ladder["random"].notes)

    assert said(write(FAULTS["the seed is ignored"]))
    assert not said(write())


def test_an_error_points_to_the_users_line_and_loses_nothing(cli, server, one_process):
    server.behave = lambda seen: answer(seen)
    broken = GUESS.replace("return score", "return score / (seed != 27)")
    words = ("run", write(broken), "--episodes", 30, "--concurrency", 1, "--player")
    for player in ("random", server.player):
        assert "ZeroDivisionError at mine.py, line 8" in cli(*words, player, status=2).stderr
        assert playproof.show("last").finished == 27
    write()
    assert cli.json(*words, server.player)["calls"] == 10
    assert len(server.seen) == 150


@pytest.mark.parametrize("edited", ["mine.py", "helper.py", "data.txt"])
def test_an_edit_never_mixes_episodes_and_old_results_open(cli, server, edited, one_process):
    Path("helper.py").write_text("")
    Path("data.txt").write_text("")
    game = write(f"import helper\n{GUESS}", f"{FOLLOW}, files=['data.txt']")
    playproof.run(game, server.player, max_calls=26, name="old")
    Path(edited).write_text(Path(edited).read_text() + "# edited\n")
    assert "changed since" in cli("resume", "old", status=2).stderr
    assert cli.json("show", "old")["finished"] == 5
    assert next(iter(cli.json("show", "old", "--episode", 0)))["facts"]["hint"]
    cli("export", "old", "--to", "old.html")
    result = cli.json("audit", game, "--player", "rule", "--against", "old")
    assert result["episodes"] == 5 and len(result["changes"]) == 2
    assert len(server.seen) == 26


def test_an_edit_is_seen_by_a_process_that_played_the_old_code():
    game = write("from helper import N\ndef play(choose, rng): choose({}, [1, 2]); return N")
    for text in ("N = 1", "N = 2"):
        Path("helper.py").write_text(text)
        assert playproof.run(game, "random").score.mean == int(text[4:])


def test_the_same_file_is_a_plug_in(cli, tmp_path):
    Path("site/mine-1.dist-info").mkdir(parents=True)
    Path("site/mine-1.dist-info/METADATA").write_text("Name: mine\nVersion: 1\n")
    Path("site/mine-1.dist-info/entry_points.txt").write_text("[playproof.games]\nguess = mine\n")
    write(parts=FOLLOW, name="site/mine.py")
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path / "site"), os.getenv("PYTHONPATH", "")])}
    assert "guess" in cli("games", env=env).stdout
    assert cli.json("audit", "guess", "--player", "random", env=env)["verdict"] == "worse"
    write(name="site/mine.py")
    assert "changed since" in cli("replay", "last", env=env, status=2).stderr


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("def play(:", "not valid Python"),
        ("x = 1", "defines no game"),
        ("\nimport nothing_here", "ModuleNotFoundError at bad.py, line 2"),
        ("import playproof\nplayproof.run('dino', 'rule')", "__main__"),
        ("import playproof\nG = playproof.game(lambda choose, size: 0)", "give it a default"),
        ("import playproof\nG = playproof.game(lambda: 0)", "either takes `choose`"),
        ("import playproof\nG = playproof.game(lambda choose: 0, score=(0, 1))", "did you mean scores"),
        ("import playproof\nG = playproof.game(lambda choose: 0, scores=(1, 0))", "higher is better"),
        ("import playproof\nA, B = (playproof.game(lambda choose: 0) for _ in 'ab')", "bad.py:A or bad.py:B"),
    ],
)
def test_a_file_that_is_no_game_says_why(text, said):
    Path("bad.py").write_text(text)
    with pytest.raises(playproof.BadInput, match=said):
        playproof.run("bad.py", "random")


def test_a_rule_guesses_only_for_a_fact_that_was_dropped(one_process):
    game = write(parts="rule=lambda q: q.facts['hint'] or q.facts['noise']['hint'], groups={'hint': 'seen'}")
    assert playproof.run(game, "rule", drop=["hint"]).score.mean < 5
    with pytest.raises(playproof.BadInput, match="KeyError at mine"):
        playproof.run(write(parts="rule=lambda q: {}['hint'], groups={'hint': 'seen'}"), "rule")


def test_data_that_was_read_on_loading_is_read_again_after_an_edit():
    game = write(
        "N = int(open('n').read())\ndef play(choose, rng): choose({}, [1, 2]); return N", "files='n'"
    )
    for number in (1, 2):
        Path("n").write_text(str(number))
        assert playproof.run(game, "random").score.mean == number


def test_two_games_that_take_turns_each_import_their_own_neighbour():
    body = "def play(choose, rng):\n choose({}, [1, 2])\n import tuning\n return tuning.PRIZE"
    for folder, prize in (("a", 1), ("b", 500)):
        Path(folder).mkdir()
        Path(folder, "tuning.py").write_text(f"PRIZE = {prize}")
        write(body, name=f"{folder}/game.py")
    assert [playproof.run(f"{folder}/game.py", "random").score.mean for folder in "aba"] == [1, 500, 1]


def test_a_game_in_a_package_loads_and_an_edit_to_the_package_is_noticed(cli):
    Path("maze").mkdir()
    for name in ("__init__", "walls", "doors"):
        Path(f"maze/{name}.py").write_text("")
    cli(
        "run",
        write(f"from . import walls\nfrom maze import doors\n{GUESS}", name="maze/game.py"),
        "--player",
        "random",
    )
    Path("maze/doors.py").write_text("# edited")
    assert "changed since" in cli("replay", "last", status=2).stderr


def test_an_edit_to_what_a_player_imports_is_another_version(cli, one_process):
    Path("player.py").write_text("from habit import SIDE\ndef play(question): return SIDE")
    Path("habit.py").write_text("SIDE = 'left'")
    cli("run", write(), "--player", "python:player.py:play", "--max-calls", 12, status=3)
    Path("habit.py").write_text("SIDE = 'right'")
    assert "cannot be mixed" in cli("resume", "last", status=3).stderr


def test_luck_that_seldom_shows_is_seen():
    rare = "import random\ndef play(choose, seed): choose({}, [1, 2]); return random%s.random() < 0.03"
    assert playproof.check(write(rare % ".Random(seed)")) == []
    assert "and is not" in playproof.check(write(rare % ".Random(seed)", "unseeded=True"))[0]
    assert "global generator" in playproof.check(write(rare.replace("0.03", "0.1") % ""))[0]


def test_the_search_for_a_rule_survives_small_seeds_and_rules_that_never_end(one_process):
    walk = """
    import numpy
    def play(choose, seed):
        at, steps = numpy.random.RandomState(seed).randint(3), 0
        while at < 4:
            at, steps = max(0, at + choose({"at": at, (0, 1): "a key"}, [1, -1, -1])), steps + 1
        return -steps
    """
    assert playproof.audit(write(walk), "always:1").ladder["rule:auto"].score.mean > -5


@pytest.mark.parametrize(
    ("draw", "shown"),
    [("[[0, 1], [1, 0]]", "image/webp"), ("'#\\u2665'", "image/webp"), ("None", "no animation")],
)
def test_a_report_is_written_whatever_is_drawn(draw, shown, one_process):
    result = playproof.run(write(parts=f"draw=lambda state: {draw}"), "random", episodes=1)
    assert shown in playproof.write_report(result, "report.html").read_text()


def test_a_solver_that_changes_the_game_is_found():
    body = "def play(choose, rng):\n deck = [1, 2, 3]\n choose({}, [1, 2], deck)\n return len(deck)"
    assert "solver changes" in playproof.check(write(body, "solver=lambda deck: [deck.pop(0)]"))[0]


def test_what_a_game_prints_stays_out_of_json_and_prompts(cli):
    game = write("print('loading')\n" + GUESS.replace("score = 0", "score = print('playing') or 0"), FOLLOW)
    cli.json("run", game, "--player", "rule")
    for words in (("check", game), ("solve", game), ("replay", "last"), ("show", "last", "--episode", 0)):
        assert cli.json(*words)
    assert all(map(json.loads, cli("questions", game).stdout.splitlines()))
    assert "loading" not in cli("prompt", game).stdout


def test_an_unusable_reply_loses_with_the_worst_score(server, one_process):
    server.behave = lambda seen: {"model": "m-1", "answers": {}}
    assert (
        playproof.run(write(parts="scores=(-3, 5)"), server.player, on_invalid="lose", episodes=2).score.mean
        == -3
    )
    with pytest.raises(playproof.BadInput, match="no range"):
        playproof.run(write(), server.player, on_invalid="lose")
