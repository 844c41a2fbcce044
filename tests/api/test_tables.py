"""Results as rows: in pandas, and in .csv and .jsonl files."""

import json
from pathlib import Path

import pandas
import pytest

import playproof

SHORT = {"episodes": 3, "set": {"obstacles": 4}}
STUDY = """
title = "Two players"
comparisons = [{ a = "code", b = "=chance" }]
defaults = { game = "dino", episodes = 3, set = { obstacles = 4 } }
arms = { code = { player = "rule" }, "=chance" = { player = "random" } }
"""


def test_episodes_decisions_and_stored_have_a_column_for_each_field(cli):
    result = playproof.run("dino", "random", seed=5, **SHORT)
    episodes = pandas.DataFrame(playproof.episodes(result))
    assert list(episodes.seed) == [5, 6, 7]
    assert set(episodes.level) == {"desert"}
    assert episodes.score.mean() == pytest.approx(result.score.mean)
    assert (episodes.won.sum(), episodes.decisions.sum()) == (result.completed, result.decisions)
    assert episodes.end.value_counts().to_dict() == result.ends
    decisions = pandas.DataFrame(playproof.decisions(result, episode=1))
    shown = cli.json("show", "last", "--episode", 1)
    assert list(decisions.columns) == list(shown[0])
    assert list(decisions.facts) == [each["facts"] for each in shown]
    assert pandas.DataFrame(playproof.stored()).to_dict("records") == cli.json("runs")


def test_an_audit_gives_its_player_or_every_rung():
    audit = playproof.audit("dino", "overlap", **SHORT)
    assert {row.player for row in playproof.episodes(audit)} == {"overlap"}
    means = pandas.DataFrame(playproof.episodes(audit, rungs=True)).groupby("arm").score.mean().to_dict()
    assert means == pytest.approx({name: rung.score.mean for name, rung in audit.ladder.items()})
    assert {row.arm: row.score for row in playproof.scores(audit)} == pytest.approx(means)
    assert {row.arm for row in playproof.decisions(audit, rungs=True)} == means.keys()


@pytest.mark.parametrize("table", ["decisions", "episodes", "scores", "comparisons"])
def test_a_whole_study_exports_and_its_names_stay_text(cli, table):
    Path("two.toml").write_text(STUDY)
    study = playproof.study("two.toml")
    decisions = sum(arm.result.decisions for arm in study.arms.values())
    count = {"decisions": decisions, "episodes": 6, "scores": 2, "comparisons": 1}[table]
    assert cli.json("export", "last", "--to", "t.csv", "--table", table) == {"file": "t.csv", table: count}
    assert playproof.export(study, "t.jsonl", table) == count
    last = json.loads(Path("t.jsonl").read_text().splitlines()[-1])
    sheet, name = pandas.read_csv("t.csv"), "b" if table == "comparisons" else "arm"
    assert (len(sheet), list(sheet.columns)) == (count, list(last))
    assert (last[name], sheet[name].iloc[-1]) == ("=chance", "'=chance")


@pytest.mark.parametrize(
    ("table", "episode", "cause"),
    [("episode", None, "did you mean episodes"), ("comparisons", None, "only a study"), ("scores", 0, "all")],
)
def test_a_table_that_does_not_exist_is_refused_and_writes_nothing(table, episode, cause):
    playproof.run("dino", "rule", **SHORT)
    with pytest.raises(playproof.BadInput, match=cause):
        playproof.export("last", "t.csv", table, episode=episode)
    assert not list(Path().glob("*t.csv*"))
