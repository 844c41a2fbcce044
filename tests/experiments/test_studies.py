"""Studies, through the command and the Python function."""

import re
from pathlib import Path

import pytest
from support.loopback import answer

import playproof
from playproof import BadInput

SMALL = """
title = "Does the wording matter?"
comparisons = [{ a = "model", b = "jump" }, { a = "model", b = "code" }]

[defaults]
game = "dino"
episodes = 12
set = { obstacles = 8 }

[arms.model]
published = { by = "Jev", score = 0.91 }

[arms.code]
player = "rule"

[arms.jump]
player = "always:jump"
"""


def written(text=SMALL, name="small.toml"):
    Path(name).write_text(text)
    return name


def test_arms_and_comparisons_agree_with_plain_runs(server):
    result = playproof.study(written(), player=server.player)
    assert result.status == "finished" and list(result.arms) == ["model", "code", "jump"]
    model = result.arms["model"]
    assert (model.result.score.mean, model.confidence, result.calls) == (1, 1, len(server.seen))
    plain = playproof.run("dino", "always:jump", episodes=12, set={"obstacles": 8})
    assert result.arms["jump"].result.score == plain.score

    ours, alone = result.comparisons[0].comparison, playproof.compare(f"{result.run}/model", plain)
    assert (ours.verdict, ours.difference.mean) == ("better", alone.difference.mean)
    assert ours.z == pytest.approx(2.241, abs=0.001) and ours.difference.low < alone.difference.low


def test_the_command_prints_one_table_and_the_study_is_stored(cli, server):
    earlier = playproof.run("dino", "rule", episodes=1)
    shown = cli("study", written(), "--player", server.player, "--name", "mine").stdout
    assert re.search(r"model +1\.00 +0\.\d\d to 1\.00 +0\.91 Jev +12/12 +96 +100 +1\.00", shown)
    assert re.search(r"model - jump +\+0\.\d\d .* better", shown) and "Published, and not measured" in shown
    Path("small.toml").unlink()
    assert cli("show", "last").stdout == shown
    assert [(s.name, s.kind, s.finished) for s in playproof.stored()] == [
        ("mine", "study", 36),
        (None, "run", 1),
    ]
    assert playproof.replay("mine").verified == 36
    assert next(playproof.decisions("mine/jump")).choice == "jump"
    for whole in (lambda: playproof.compare("mine", earlier), lambda: playproof.show("mine", episode=0)):
        with pytest.raises(BadInput, match="'mine/model', 'mine/code', 'mine/jump'"):
            whole()
    with pytest.raises(BadInput, match="is taken"):
        playproof.run("dino", "rule", name="mine")
    later = playproof.run("dino", "rule", episodes=1)
    assert playproof.show("last").run == later.run


def test_stored_arms_are_not_played_again(server):
    plain = playproof.run("dino", server.player, episodes=12, set={"obstacles": 8})
    first = playproof.study(written(), player=server.player)
    assert first.arms["model"].result.run == plain.run
    assert [arm.reused for arm in first.arms.values()] == [True, False, False]
    other = playproof.study(written(SMALL.replace("model", "same"), "other.toml"), player=server.player)
    assert all(arm.reused for arm in other.arms.values()) and len(server.seen) == 96
    assert playproof.show("last").run == other.run

    assert playproof.study("small.toml", player=server.player, episodes=14, dry_run=True).calls == 16
    longer = playproof.study("small.toml", player=server.player, episodes=14)
    shorter = playproof.study("small.toml", player=server.player, episodes=3)
    assert [each.arms["model"].result.finished for each in (longer, shorter)] == [14, 3]
    assert len(server.seen) == 112 and playproof.show(plain.run) == plain
    assert playproof.replay(longer.run).verified == 42

    for _ in range(2):
        assert playproof.study("small.toml", player=server.player, episodes=1, cache="off").calls == 8
    assert len(server.seen) == 128


def test_a_function_may_have_changed_and_can_fill_any_seat():
    seats = '[arms.role]\nplayer = "rule"\nrole = { jump_profile = "--player" }\n'
    asked = []

    def first(question):
        asked.append(question.role)
        return next(iter(question.options))

    playproof.study(written(SMALL + seats), player=first)
    once = len(asked)
    again = playproof.study("small.toml", player=first)
    assert len(asked) == 2 * once and again.arms["code"].reused
    assert again.arms["role"].result.other_roles == {"jump_profile": "function:first"}


def test_one_budget_holds_for_all_arms_and_resume_finishes(cli, server):
    file = written(SMALL + "[arms.raw]\nset = { state = 'raw' }\n")
    server.behave = lambda seen: answer(seen) if seen.lane else answer(seen, "duck")
    assert playproof.study(file, player=server.player, dry_run=True).calls == 192
    assert not playproof.stored()
    stopped = cli.json("study", file, "--player", server.player, "--max-calls", 100, status=3)
    assert len(server.seen) == stopped["calls"] == 100
    assert [arm["result"]["status"] for arm in stopped["arms"].values()] == [*["finished"] * 3, "stopped"]
    assert playproof.stored()[0].status == "stopped"
    resumed = playproof.resume("last")
    assert resumed.status == playproof.stored()[0].status == "finished"
    assert resumed.calls == len(server.seen) == 96 + resumed.arms["raw"].result.decisions


def test_a_stopped_run_is_taken_up(server):
    stopped = playproof.run("dino", server.player, episodes=12, set={"obstacles": 8}, max_calls=20)
    result = playproof.study(written(), player=server.player)
    assert (result.arms["model"].result.run, result.status, len(server.seen)) == (stopped.run, "finished", 96)


def test_unusable_replies_are_settled_on_resume(server):
    server.behave = lambda seen: answer(seen, "fly")
    stopped = playproof.study(written(), player=server.player, episodes=2)
    assert "unusable" in stopped.stopped
    assert playproof.resume(stopped.run, on_invalid="rule").arms["model"].result.score.mean == 1


@pytest.mark.parametrize(
    ("more", "options", "message"),
    [
        ("[arms.x]\nepisods = 3", {}, "arm 'x': unknown field 'episods': did you mean episodes"),
        ("[arms.x]\ngate = 7", {}, "arm 'x': option gate cannot be 7"),
        ("[arms.x]\nmax_calls = 7", {}, "arm 'x': unknown field 'max_calls'"),
        ("[arms.x]\nset = { stat = 'raw' }", {}, "arm 'x': unknown setting 'stat'"),
        ("[arms.x]\nplayer = 'rul'", {}, "arm 'x': unknown player"),
        ("[arms.x]\nplayer = 'jev'", {}, "arm 'x': .*TYPESAFE_API_KEY"),
        ("[arms.x]\nmeasures = ['speed']", {}, "arm 'x': unknown measure 'speed'"),
        ("[arms.x]\npublished = { score = 1 }", {}, "arm 'x': published: .*by"),
        ("[[comparisons]]", {}, "not TOML"),
        ("seed = 5", {}, "comparison of 'model' with 'jump': they must share"),
        ("", {"set": {"obstacle": 3}}, "unknown setting 'obstacle'"),
        ("", {"set": {"speed": 9}}, "--set speed changes no arm"),
        ("", {"levels": "moon"}, "unknown level 'moon'"),
        ("", {"gate": 0.5}, "unknown option 'gate'"),
        ("", {"name": "last"}, "cannot be a name"),
    ],
)
def test_faults_are_named_before_anything_is_stored_or_spent(server, more, options, message):
    with pytest.raises(BadInput, match=message):
        playproof.study(written(SMALL + more), player=server.player, **options)
    assert not server.seen and not playproof.stored()


def test_published_figures_need_the_same_game():
    def published(text=SMALL, **options):
        return playproof.study(written(text), player="rule", **options).arms["model"].published

    assert published() and published(seed=4, set={"obstacles": 8})
    assert not published(set={"obstacles": 9})
    assert published(SMALL + "[source]\ndespite = ['obstacles']", set={"obstacles": 9})
    assert not published(SMALL + "[source]\nwhere = 'on the moon'")


def test_the_shipped_studies_are_listed_and_can_be_estimated(cli, server):
    names = list(cli.json("study"))
    assert names == ["arcade", "dino", "learning", "miner", "routing"]
    for name in names:
        estimate = playproof.study(name, player=server.player, planner=f"openai:m@{server.url}", dry_run=True)
        assert estimate.calls > 100
    assert not server.seen


def test_the_miner_study_leaves_out_what_it_cannot_show():
    result = playproof.study("miner", player="overlap", levels="2", episodes=1)
    assert result.left_out.keys() == {"planned keys", "map after each move"}
    assert "--planner" in result.left_out["planned keys"]
    assert not any(arm.published for arm in result.arms.values()) and "real caverns" in result.notes[0]
    assert result.arms["keys without the map"].result.other_roles == {"key": "overlap"}
    facts = [next(playproof.decisions(f"last/keys {how} the map")).facts for how in ("with", "without")]
    assert ["map" in each for each in facts] == [True, False]


def test_options_reach_the_arms_that_can_take_them():
    result = playproof.study("learning", player="rule", episodes=2, levels="classic", set={"attempts": 3})
    assert "none of these --levels" in result.left_out["egocentric"]
    assert result.arms["platformer, learning"].result.settings["attempts"] == 3
    assert result.arms["guided"].result.run == result.arms["platformer, rule"].result.run


def test_a_comparison_can_be_of_a_measure():
    arms = playproof.study("routing", player="random", episodes=1).arms
    agreed = arms["steps, minimal"].result.measures["agreement with BFS"].mean
    assert agreed < 0.6 and arms["steps, minimal"].measures == ["agreement with BFS"]
    text = """
    comparisons = [{ a = "random", b = "rule", measure = "agreement with BFS" }]
    defaults = { game = "overworld", episodes = 1, set = { routing = "steps", steps = 200 } }
    arms = { random = { player = "random" }, rule = { player = "rule" } }
    """
    gap = playproof.study(written(text)).comparisons[0].comparison.difference
    assert gap.mean == pytest.approx(agreed - 1)


def planned(replies):
    Path("planner.py").write_text(
        f"def plan(question):\n    return {replies!r}[len(question.facts.get('refused', ()))]\n"
    )
    options = {"levels": "1", "episodes": 1, "planner": "python:planner.py:plan"}
    result = playproof.run("miner", "rule", set={"order": "planner"}, **options)
    return result, list(playproof.decisions(result.run))


def test_a_planners_key_order_is_checked_and_followed():
    coded = playproof.run("miner", "rule", levels="1", episodes=1, set={"order": "planner"})
    order = next(playproof.decisions(coded.run)).choice[::-1]
    result, decisions = planned(["AA", f"A long way round is best.\n{', '.join(order)}"])
    assert "it gave AA" in decisions[1].facts["refused"][0] and "map" in decisions[1].facts
    assert result.roles["planner"]["other"] == 2 and "key" not in result.roles
    fixed = playproof.run("miner", "rule", levels="1", episodes=1, set={"order": order})
    moves = [
        [d.choice for d in playproof.decisions(r.run) if d.role == "move"] for r in (result, fixed, coded)
    ]
    assert moves[0] == moves[1] != moves[2]


def test_a_planner_that_never_gives_an_order_loses():
    result, decisions = planned(["no idea"] * 5)
    assert (result.score.mean, len(decisions)) == (0, 5)


def test_a_study_does_not_take_a_swapped_models_stored_arm(server, monkeypatch):
    monkeypatch.delenv("PLAYPROOF_PINNED_HOSTS")
    assert playproof.study(written(), server.player).arms["model"].result.score.mean == 1
    server.behave = lambda seen: answer(seen, "duck")
    assert playproof.study(written(), server.player).arms["model"].result.score.mean < 0.2
