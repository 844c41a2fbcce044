"""What each kind of model replied is stored with its call, usable or not, and without secrets."""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support.loopback import answer

import playproof

ONE_CALL = {"episodes": 1, "set": {"obstacles": 1}, "cache": "off", "on_invalid": "lose"}
KEY = "own/key-for-tests"


def stored_replies(player):
    playproof.run("dino", player, **ONE_CALL)
    with closing(sqlite3.connect(".playproof/store.sqlite")) as db:
        return [reply for (reply,) in db.execute("SELECT reply FROM calls")]


def chat_reply(content, reasoning):
    message = {"content": content, "reasoning_content": reasoning}
    logprobs = {"content": [{"token": content, "logprob": 0, "top_logprobs": []}]}
    return {"model": "m", "choices": [{"message": message, "logprobs": logprobs, "finish_reason": "stop"}]}


@pytest.mark.parametrize("maneuver", ["jump", "fly"])
def test_a_system_one_reply_is_stored_whole(server, maneuver):
    server.behave = lambda seen: answer(seen, maneuver)
    assert json.loads(stored_replies(server.player)[0]) == answer(server.seen[0], maneuver)


@pytest.mark.parametrize("content", ["A", "Perhaps."])
def test_a_chat_reply_keeps_its_reasoning_but_not_its_logprobs(server, content):
    server.behave = lambda seen: chat_reply(content, "It is a cactus.")
    stored = json.loads(stored_replies(f"openai:m@{server.url}/v1")[0])
    message = {"content": content, "reasoning_content": "It is a cactus."}
    assert stored["choices"] == [{"message": message, "finish_reason": "stop"}]


def test_keys_and_logins_are_removed_and_a_long_reply_loses_its_middle(server, monkeypatch):
    monkeypatch.setenv("PLAYPROOF_API_KEY", KEY)
    reasoning = f"See http://ann:pw1@host/?token=pw2 first. {(KEY + ' ') * 5000}That is all."
    server.behave = lambda seen: chat_reply("A", reasoning)
    stored = stored_replies(f"openai:m@{server.url}/v1")[0]
    assert "See http://host/?token=[key] first. [key] [key]" in stored
    assert "That is all." in stored
    assert "characters cut here: only 16,000 of a reply are stored" in stored
    assert len(stored) < 16_100
    assert not any(part in stored for part in ("own/", "tests", "pw1", "pw2"))


def test_a_programs_output_is_stored():
    assert stored_replies("command:echo no idea")[0] == "no idea\n"


class Unprintable(dict):
    def __repr__(self):
        raise ValueError


@pytest.mark.parametrize(
    ("value", "stored"),
    [
        ({"choice": "jump", "why": "tall"}, "{'choice': 'jump', 'why': 'tall'}"),
        ("half a pair \ud800", "half a pair ?"),
        (Unprintable(choice="jump"), "[a Unprintable that cannot be shown: ValueError]"),
    ],
    ids=["mapping", "not Unicode", "unprintable"],
)
def test_a_functions_value_is_stored(value, stored):
    assert stored_replies(lambda question: value)[0] == stored


def test_the_claude_commands_result_is_stored(tmp_path, monkeypatch):
    result = {"result": "Over it.", "structured_output": {"maneuver": "jump", "jump_profile": "full"}}
    Path("claude").write_text(f"#!/bin/sh\ncat > /dev/null\necho '{json.dumps(result)}'")
    Path("claude").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.defpath}")
    assert json.loads(stored_replies("claude")[0]) == result


def test_the_embedded_models_probabilities_are_stored():
    stored = json.loads(stored_replies("local")[0])
    assert sum(stored["maneuver"].values()) == pytest.approx(1)
