"""One turn in full: its question, the raw reply and the rule's choice."""

import json
import sqlite3
from contextlib import closing

import pytest
from support.loopback import answer

import playproof

SHORT = {"episodes": 2, "set": {"obstacles": 6}}


def numbered(seen):
    return answer(seen, top=0.8) | {"id": seen.number}


def reply_ids(run):
    return [
        json.loads(decision.reply)["id"]
        for episode in (0, 1)
        for turn in sorted({each.turn for each in playproof.show(run, episode)})
        for decision in playproof.show(run, episode, turn=turn)
    ]


def test_a_turn_shows_the_question_the_reply_and_the_rules_choice(cli, server):
    server.behave = lambda seen: answer(seen, "duck", top=0.8, model="m-1") | {"note": "\x1b[2Jhello"}
    playproof.run("dino", server.player, **SHORT)
    playproof.run("dino", "rule", name="rule", **SHORT)
    run = playproof.stored()[1].run
    found = cli.json("show", run, "--episode", 1, "--turn", 0)[0]
    assert found["rule_choice"] == playproof.show("rule", 1)[0].choice != found["choice"] == "duck"
    assert json.loads(found["reply"])["note"] == "\x1b[2Jhello"
    shown = cli("show", run, "--episode", 1, "--turn", 0).stdout
    parts = [*found["instructions"].splitlines(), *found["facts"], *found["options"].values()]
    for part in [*parts, "duck 0.80", found["reply"], f"The rule's choice\n  {found['rule_choice']}"]:
        assert part in shown
    assert "its turns are 0 to" in cli("show", run, "--turn", 99, status=2).stderr


def test_cached_and_copied_answers_show_the_reply_that_they_came_from(server):
    server.behave = numbered
    first = playproof.run("dino", server.player, **SHORT)
    second = playproof.run("dino", server.player, cache="off", **SHORT)
    cached = playproof.run("dino", server.player, **SHORT)
    copied = playproof.audit("dino", "random", against=second, **SHORT).ladder[second.run]
    assert (cached.calls, copied.calls) == (0, 0)
    assert not set(reply_ids(first)) & set(reply_ids(second))
    assert (reply_ids(cached), reply_ids(copied)) == (reply_ids(first), reply_ids(second))


def test_unusable_replies_are_shown_beside_the_fallbacks_decision(server):
    server.behave = lambda seen: answer(seen, "fly")
    playproof.run("dino", server.player, on_invalid="rule", episodes=1, set={"obstacles": 1})
    found = playproof.show("last", turn=0)[0]
    assert (found.decided_by, found.reply, found.rule_choice) == ("fallback", None, found.choice)
    assert ["fly" in each.reply for each in found.unusable_replies] == [True] * 3


@pytest.mark.parametrize("lost", ["never stored", "deleted"])
def test_a_missing_reply_is_said_to_be_missing(cli, server, lost):
    playproof.run("dino", server.player, **SHORT)
    if lost == "deleted":
        playproof.delete(cache="all")
    else:
        with closing(sqlite3.connect(".playproof/store.sqlite")) as store:
            store.executescript("UPDATE calls SET reply = NULL")
    assert playproof.show("last", turn=0)[0].reply is None
    assert "none is stored" in cli("show", "last", "--turn", 0).stdout
