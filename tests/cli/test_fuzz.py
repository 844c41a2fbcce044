"""Each parser, on spoiled copies of good input: a clear error or a sound result, within the caps.

PLAYPROOF_FUZZ=N runs a campaign of N fresh inputs for each test.
"""

import asyncio
import json
import math
import os
import re
import tomllib
from contextlib import contextmanager, suppress
from pathlib import Path
from random import Random

import msgspec
import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st
from support.asking import BODY
from support.chat import completion
from support.fuzzing import PIECES, capped, fuzz, mutated, reshaped, spoiled, toml_of
from support.miner.made_up_files import FILES, changed
from support.results_files import AS_JSON, CLEAN

import playproof
from playproof import BadInput, Question, games
from playproof.core import prompt
from playproof.core.episode import ConfiguredGame
from playproof.core.question import Answer
from playproof.experiments.ask.lines import read_line
from playproof.experiments.study.design import plan_study
from playproof.games.miner.art import draw
from playproof.games.miner.engine import cavern
from playproof.games.miner.engine.rules import step
from playproof.games.miner.files.cavern_file import MOST_BYTES, built_in, read_cavern
from playproof.games.miner.files.original import read_original
from playproof.games.overworld.content.atlas import ATLAS
from playproof.models import model_for
from playproof.models.base import Fault
from playproof.serving.refusal import Refusal
from playproof.serving.system_one import reply_to, request_in
from playproof.spec.player import PlayerSpec, identify

DINO = games.find("dino")
CAVERNS = [path.read_text() for path in built_in()]
KEYS = (cavern.LEFT, cavern.RIGHT, cavern.JUMP, cavern.LEFT | cavern.JUMP, cavern.RIGHT | cavern.JUMP)


@contextmanager
def sound_or_refused(starts=""):
    """Any other exception fails the test, as does a failed assertion about the result."""
    with capped():
        try:
            yield
        except BadInput as error:
            assert str(error).startswith(starts) and len(str(error)) > len(starts)


def saved(name, data):
    Path(name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return Path(name)


def assert_storable(value):
    assert json.loads(msgspec.json.encode(value))


@pytest.fixture(scope="module")
def compiled():
    """Compiling is not the parser's cost."""
    assert_plays(read_cavern(built_in()[0]))


def assert_plays(played):
    """Compiled code does not check its indexes, so whatever was accepted must stay inside the cavern."""
    state, random = cavern.copy_of(played.start), Random(0)
    for keys in random.choices(KEYS, k=12):
        for _ in range(8):
            if state.status == cavern.PLAYING:
                step(played.layout, state, keys)
        assert all(0 <= column <= 30 for column in (state.x, *state.h_column, *state.v_column))
        assert all(0 <= y <= 120 for y in (state.y, state.boss_y, *state.v_y))
        assert all(0 <= frame <= 7 for frame in (state.frame + 4, *state.h_frame, *state.v_frame))
    assert draw.picture(played, state).shape == (draw.HEIGHT, draw.WIDTH, 3)


@st.composite
def edited_cavern(draw):
    """A map cell, a number or a line for another, since those edits can get past the checks."""
    text, places = draw(st.sampled_from(CAVERNS)), draw(st.randoms(use_true_random=True))
    edits = {
        r"[.#=~<>XWPGT]": ".#=~<>XWPABE12GT",
        r"\b\d+\b": [str(number) for number in range(34)],
        r".*\n": ["", *text.splitlines(keepends=True)],
    }
    for _ in range(draw(st.integers(1, 2))):
        pattern = draw(st.sampled_from(list(edits)))
        start, end = places.choice([match.span() for match in re.finditer(pattern, text)])
        text = text[:start] + places.choice(edits[pattern]) + text[end:]
    return text


@pytest.mark.parametrize(
    "files", [edited_cavern(), mutated([text.encode() for text in CAVERNS])], ids=["edited", "spoiled"]
)
@fuzz
@given(draws=st.data())
def test_cavern_files(compiled, files, draws):
    path = saved("my.cavern", draws.draw(files))
    with sound_or_refused("my.cavern, line " if path.stat().st_size <= MOST_BYTES else "my.cavern: "):
        assert_plays(read_cavern(path))


@fuzz
@given(st.sampled_from(list(FILES)), st.data())
def test_snapshots_and_tapes(compiled, name, draws):
    path = saved(name, draws.draw(mutated([FILES[name]])))
    with sound_or_refused("cannot read Manic Miner"):
        assert_plays(read_original(path)[draws.draw(st.integers(0, 19))])


@fuzz
@given(
    st.sampled_from((5, 8, 14, 19)), st.dictionaries(st.integers(616, 761), st.integers(0, 255), max_size=3)
)
def test_a_caverns_record_in_a_snapshot(compiled, number, changes):
    path = saved("game.sna", changed({(number, offset): value for offset, value in changes.items()}))
    with sound_or_refused("cannot read Manic Miner"):
        assert_plays(read_original(path)[number - 1])


def assert_names_a_player(name):
    """Nothing is sent or started: the player is only named."""
    who = identify(name, DINO)
    assert msgspec.json.decode(msgspec.json.encode(who), type=PlayerSpec).name == name
    if who.config and who.config.url:
        assert re.fullmatch(r"(?i)https?://[^?#\s]+", model_for(who.config).config.endpoint)


NAMES = [
    *("random", "always:jump", "rule:auto", "local:~/a/model", "ollama:llama3.2:1b", "claude:sonnet"),
    *("systemone:m-1@http://127.0.0.1:9/v1", "openai:a/b@http://[::1]:9", "python:~/mine.py:play"),
    "command:sh 'my model.sh'",
]


@fuzz
@given(mutated(NAMES), st.sampled_from(["", "", "", "\udcff"]))  # as a byte that is not UTF-8 arrives
def test_player_names(name, more):
    with sound_or_refused():
        assert_names_a_player(name + more)


ROUTE = {"protocol": "openai", "url": "http://localhost:9/v1", "model": "m", "key": "MY_KEY", "price": 0.5}
ROUTES = [
    ROUTE | {"context": 9, "rate": 6, "label": "mine", "extra": {"max_tokens": 5}},
    ROUTE | {"models": {"m*,[a-c]": {"protocol": "systemone", "timeout": 2.5}}},
    *({"protocol": protocol, "model": "~/a.py:f"} for protocol in ("python", "embedding", "command")),
]


@fuzz
@given(spoiled([{"players": {"mine": route}} for route in ROUTES], toml_of))
def test_playproof_toml(data):
    saved("playproof.toml", data)
    with sound_or_refused():
        assert_names_a_player("mine")


STUDY = """
title = "Mine"
margin = 0.1
source = { about = "A paper", despite = ["obstacles"] }
comparisons = [{ a = "model", b = "rule", about = "Why" }]
defaults = { game = "dino", episodes = 2, seed = 1, set = { obstacles = 3 } }
arms.model = { gate = 0.5, fallback = "random", published = { by = "A paper", score = 0.5 }, role = {} }
arms.rule = { player = "rule", game = "dino", drop = [], measures = [], instructions = "mine.txt" }
"""


@fuzz
@given(spoiled([tomllib.loads(STUDY)], toml_of))
def test_study_files(data):
    saved("mine.txt", "Jump.")
    assert plan_study(str(saved("mine.toml", STUDY)), "overlap", {})
    with sound_or_refused("mine.toml: "):
        design, planned = plan_study(str(saved("mine.toml", data)), "overlap", {})
        assert planned.keys() == design.arms.keys()
        assert_storable([design, *(each.spec for each in planned.values())])


@fuzz
@given(st.sampled_from(["dino", "miner", "overworld"]).map(games.find), st.data())
def test_prompts(game, draws):
    text = draws.draw(mutated([prompt.editable(game)]))
    with sound_or_refused():
        whole, without = (prompt.instructions(game, text, dropped) for dropped in ((), game.groups))
        assert whole.keys() <= game.roles.keys()
        assert all(set(without[role].split()) <= set(whole[role].split()) for role in whole)


@fuzz
@given(spoiled([BODY, BODY | {"state": "some words"}]))
def test_ask_and_serve_read_a_body_alike(raw):
    with capped():
        try:
            request = request_in(raw)
        except Refusal as refusal:
            assert refusal.status in (400, 422)
            assert_storable(refusal.detail())
            return
        questions = request.questions()
        assert_storable([reply_to(request.asked[q.role], Answer(next(iter(q.options)))) for q in questions])
        with suppress(BadInput):  # only `ask` minds a field that looks like a slip
            assert [item.question for item in read_line(raw, 1).items] == questions


LOGS = [
    {"id": 7, "request": BODY, "right": {"move": ["left"], "danger": 1, "last": True}},
    {"body": json.dumps(BODY), "right": {"move": "left"}},
    {"id": "a", "role": "move", "facts": {"a": [1]}, "options": {"a": None, "b": "B"}, "right": ["a"]},
]


@fuzz
@given(spoiled(LOGS))
def test_lines_to_ask(raw):
    with sound_or_refused():
        items = read_line(raw, 1).items
        assert all(item.question.options.keys() >= set(item.right or ()) for item in items)
        assert_storable(items)


RESULTS = {"r.csv": CLEAN, "r.txt": CLEAN.replace(",", ";").replace(".", ","), "r.jsonl": AS_JSON}


@fuzz
@given(st.sampled_from(list(RESULTS)), st.data())
def test_results_files(name, draws):
    path = saved(name, draws.draw(mutated([RESULTS[name].encode()])))
    with sound_or_refused(name):
        found = playproof.compare(path)
        assert found.difference.low <= found.difference.mean <= found.difference.high < math.inf
        assert 0 <= found.p <= 1


CHOICE = Question("move", "Pick.", {"lives": 1}, {"left": None, "right": None})
OPEN = Question("planner", "Write.", {"lives": 1}, {})
SAID = {"type": "choice", "choice": "left", "probabilities": {"left": 0.7, "right": 0.3}, "confidence": 0.4}
BILL = {"input_tokens": 9, "cost": 0.1, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.1}}
CLAUDE = {
    "type": "result",
    "is_error": False,
    "result": "<think>Hm.</think> Go left.",
    "structured_output": {"move": "left"},
    "usage": BILL,
    "total_cost_usd": 0.1,
    "modelUsage": {"small": {"costUSD": 0.01}, "large": {"costUSD": 0.09}},
}
REPLIES = {
    "systemone:m@URL": [{"model": "m-1", "answers": {"move": SAID}, "usage": BILL}],
    "openai:m@URL": [completion('{"choice": "A"}', [("A", {"A": 0.7, " B": 0.2})]) | {"usage": BILL}],
    "claude": [CLAUDE, [{"type": "system"}, CLAUDE], {"is_error": True, "api_error_status": 529}],
    "command:cat reply": [SAID, SAID["probabilities"]],
    "python:mine.py:say": [SAID, SAID["probabilities"]],
}


@pytest.fixture(params=REPLIES)
def model(request, server, tmp_path, monkeypatch):
    """Its name and a way to ask it. It answers with what the file `reply` holds."""
    saved("claude", f"#!/bin/sh\nexec cat {tmp_path}/reply").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.defpath}")
    saved("mine.py", "import json, pathlib\nsay = lambda q: json.loads(pathlib.Path('reply').read_bytes())")
    server.behave = lambda _: web.Response(body=Path("reply").read_bytes())
    client = model_for(identify(request.param.replace("URL", server.url), None).config)
    client.prepare()
    with asyncio.Runner() as runner:
        saved("reply", json.dumps(REPLIES[request.param][0]))
        assert runner.run(client.ask([CHOICE])).answers["move"].choice == "left"
        yield request.param, lambda question: runner.run(client.ask([question]))
        runner.run(client.close())


@fuzz
@given(question=st.sampled_from([CHOICE, CHOICE, OPEN]), draws=st.data())
def test_answers(model, question, draws):
    name, ask = model
    saved("reply", draws.draw(spoiled(REPLIES[name])))
    with capped(), suppress(Fault):
        reply = ask(question)
        assert_storable(reply)
        assert bool(reply.problem) != bool(reply.answers) and 0 <= (reply.usage.cost or 0) < math.inf
        for answer in reply.answers.values():
            assert answer.choice in question.options if question.options else 0 < len(answer.choice) <= 8000
            assert sum((answer.probabilities or {"": 1}).values()) == pytest.approx(1, abs=0.011)
            assert 0 <= (answer.confidence or 0) <= 1


@fuzz
@given(st.lists(st.sampled_from([*"ABCab", "AB", "1", "2"]) | PIECES, min_size=2, unique=True), st.data())
def test_a_chat_models_label_is_the_option_that_stood_beside_it(server, options, draws):
    options += [str(number) for number in range(3, draws.draw(st.sampled_from([0, 30])))]
    question = Question("move", "", {}, {name: f"<{at}>" for at, name in enumerate(dict.fromkeys(options))})
    wanted = draws.draw(st.sampled_from(list(question.options)))

    def behave(seen):
        text = "\n" + seen.body["messages"][1]["content"]
        (label,) = re.findall(rf"\n(\w+)\. {re.escape(wanted)}: {question.options[wanted]}", text)
        return completion(json.dumps({"choice": label}))

    async def asked():
        client = model_for(identify(f"openai:m@{server.url}", None).config)
        try:
            return await client.ask([question])
        finally:
            await client.close()

    server.behave = behave
    assert asyncio.run(asked()).answers["move"].choice == wanted


QUESTS = [*msgspec.to_builtins(list(ATLAS.guide)), {"search": "badge"}]
WAYPOINTS = [{"x": x, "y": 3, "action": action} for x in (2, 4) for action in ("walk", "talk", "leave")]
LESSONS = 'Never choose jump at "gap: N" and "wall".\n- Prefer `run`.\nChoose jump at "hole".'
ORDERS = ["Hm.\nA, B, C, D, E", "B A C", "DCBA"]
WRITERS = {  # a game, its settings, and what its planner writes
    "quest": ("overworld", {"steps": 12}, reshaped(QUESTS) | mutated(list(map(json.dumps, QUESTS)))),
    "waypoint": ("overworld", {"steps": 12}, reshaped(WAYPOINTS)),
    "lessons": ("platformer", {"mode": "learn", "attempts": 2}, mutated([LESSONS])),
    "order": ("miner", {"order": "planner"}, mutated(ORDERS)),
}


def play_with(writer, text):
    """Until a few turns after the text was first written."""
    name, settings, _ = WRITERS[writer]
    game = games.find(name)
    match = ConfiguredGame(game, game.settings(**settings))
    episode = game.play(match.setup(match.conditions.levels[0], 0))
    turn, random, written, turns_since = next(episode), Random(0), False, 0
    with suppress(StopIteration):
        while turns_since < (2 if name == "miner" else 12):
            answers = {}
            for question in turn.questions:
                if question.options:
                    rule = game.rules.get("follow", game.rules["rule"])
                    said = rule(question, random) if written else question.actions[0]
                elif question.role in (writer, "planner"):
                    said, written = text, True
                else:
                    said = game.writers[game.roles[question.role].default](question, random)
                answers[question.role] = Answer(said)
            turn, turns_since = episode.send(answers), turns_since + written
            assert_storable(turn.questions)
    assert written


@pytest.fixture(params=WRITERS)
def writer(request):
    for text in ORDERS:  # whatever has to be compiled is compiled outside the caps
        play_with(request.param, text)
    return request.param


@fuzz
@given(draws=st.data())
def test_plans_and_quests(writer, draws):
    text = draws.draw(WRITERS[writer][2])
    with capped():
        play_with(writer, text)
