import dataclasses
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support.loopback import Server

import playproof
from playproof import BadInput, games
from playproof.api import delete

SHORT = {"set": {"obstacles": 3}, "episodes": 4}
STORE = Path(".playproof/store.sqlite")


def names():
    return [each.name or each.run for each in playproof.stored()]


def rows_left():
    tables = ("runs", "studies", "episodes", "calls", "requests", "versions")
    with closing(sqlite3.connect(STORE)) as store:
        return {table for table in tables if store.execute(f"SELECT 1 FROM {table}").fetchone()}


def study(name, *players):
    arms = "".join(f'[arms."{player}"]\nplayer = "{player}"\n' for player in players)
    Path("study.toml").write_text(f'title = "{name}"\n[defaults]\ngame = "dino"\n{arms}')
    playproof.study("study.toml", "rule", name=name, **SHORT)
    return [playproof.show(f"{name}/{player}").run for player in players]


def test_a_run_and_an_audit_go_with_their_rungs_and_the_file_shrinks(cli):
    kept = playproof.run("dino", "rule", name="kept", **SHORT)
    small = STORE.stat().st_size
    large = playproof.run("dino", "random", episodes=3000)
    audit = playproof.audit("dino", "always:duck", name="audit", **SHORT)
    size = STORE.stat().st_size
    assert "Would delete" in cli("delete", large.run, "--dry-run").stdout
    result = cli.json("delete", large.run, "audit", "last", audit.ladder["rule"].run)
    assert result["deleted"] == [large.run, audit.run]
    assert result["episodes"] == 3000 + sum(rung.finished for rung in audit.ladder.values())
    assert result["freed_bytes"] == size - small == size - STORE.stat().st_size > 200_000
    assert (names(), playproof.show("last")) == (["kept"], kept)
    assert {path.name for path in Path(".playproof/locks").iterdir()} <= {kept.run}


def test_nothing_goes_unless_everything_can(server):
    audit = playproof.audit("dino", server.player, name="audit", **SHORT)
    for runs, options, cause in [
        (["audit", "typo"], {"cache": "all"}, "unknown run 'typo'"),
        (["audit"], {"cache": "typo"}, "unknown model 'typo'"),
        ([audit.ladder["rule"].run], {}, "a rung of the audit audit"),
        ([], {}, "name the runs"),
    ]:
        with pytest.raises(BadInput, match=cause):
            delete(*runs, **options)
    assert delete("audit", cache="all", dry_run=True).cached_answers == 12
    assert playproof.show("audit") == audit
    assert playproof.run("dino", server.player, **SHORT).calls == 0


def test_paid_answers_outlive_their_run_and_are_not_billed_to_the_next(server):
    playproof.run("dino", server.player, **SHORT)
    assert delete("last").kept_answers == 12
    again = playproof.run("dino", server.player, **SHORT)
    assert (again.calls, again.cache_hits, len(server.seen)) == (0, 12, 12)
    assert delete("last", cache="all").cached_answers == 12
    assert rows_left() == set()


def test_a_programs_answers_go_with_its_run_and_not_with_the_cache():
    def first(question):
        return next(iter(question.options))

    whole = playproof.run("dino", first, **SHORT)
    playproof.run("dino", first, max_calls=1, **SHORT)
    assert delete(cache="all").cached_answers == 0
    assert playproof.resume("last", player=first).calls == whole.calls
    delete(*names())
    assert rows_left() == set()


def test_one_players_cache_goes_and_every_result_stays(server, priced):
    with Server() as other:
        results = [playproof.run("dino", player, **SHORT) for player in (priced, other.player)]
        Path("playproof.toml").rename("gone.toml")  # the stored run still knows the name
        assert delete(cache=priced).cached_answers == 12
        Path("gone.toml").rename("playproof.toml")
        assert [playproof.show(result.run) for result in results] == results
        assert playproof.replay(results[0].run).verified == 4
        assert [playproof.run("dino", player, **SHORT).calls for player in (priced, other.player)] == [12, 0]


def test_questions_stay_while_a_stored_decision_points_to_them(server, monkeypatch):
    playproof.run("dino", server.player, name="paid", **SHORT)
    playproof.run("dino", server.player, name="reused", **SHORT)
    asked = [decision.facts for decision in playproof.decisions("reused")]
    delete("paid", cache="all")
    later = dataclasses.replace(games.find("dino"), version=2)  # so that only the store has the questions
    monkeypatch.setattr(games, "find", lambda name: later)
    assert [decision.facts for decision in playproof.decisions("reused")] == asked


def test_a_baseline_stays_until_the_audit_against_it_has_finished(server):
    playproof.audit("dino", "always:jump", name="old", **SHORT)
    playproof.audit("dino", server.player, against="old", name="new", max_calls=2, **SHORT)
    with pytest.raises(BadInput, match="baseline of the unfinished audit new"):
        delete("old")
    finished = playproof.resume("new")
    delete("old")
    assert playproof.show("new") == playproof.resume("new") == finished
    playproof.write_report("new", Path("report.html"))


def test_a_study_takes_only_the_arms_that_nothing_else_uses():
    own = playproof.run("dino", "rule", name="own", **SHORT).run
    _, shared, single = study("first", "rule", "random", "always:jump")
    study("second", "random")
    with pytest.raises(BadInput, match="an arm of the study first"):
        delete("first/always:jump")
    second = playproof.show("second")
    result = delete("first")
    assert (result.deleted[1:], set(result.kept_arms)) == ([single], {own, shared})
    assert (names(), playproof.show("second")) == (["second", "own"], second)
    assert delete("second").deleted[1:] == [shared]


def test_last_is_still_the_newest_after_a_delete():
    study("first", "rule")
    playproof.run("dino", "random", name="gone", **SHORT)
    study("second", "rule")
    delete("gone")
    study("third", "rule")
    assert names() == ["third", "second", "first"]
    newest = playproof.run("dino", "random", name="newest", **SHORT)
    assert (names()[0], playproof.show("last")) == ("newest", newest)


def test_what_another_command_is_playing_is_left_alone(server):
    playproof.run("dino", "rule", name="idle", **SHORT)
    met = []

    def meddle(question):
        for runs, cache in (["busy"], None), ([], "all"), (["idle"], None):
            try:
                met.append(delete(*runs, cache=cache).not_shrunk)
            except BadInput as refusal:
                met.append(f"refused: {refusal}")
        return "jump"

    result = playproof.run("dino", meddle, name="busy", max_calls=1, **SHORT)
    assert [said.partition(" is playing")[0] for said in met] == [
        *["refused: another command"] * 2,
        "another command",
    ]
    assert (names(), playproof.show("busy")) == (["busy"], result)


def test_deleting_from_no_store_makes_none(tmp_path):
    assert delete(cache="all").cached_answers == 0
    assert not list(tmp_path.iterdir())
