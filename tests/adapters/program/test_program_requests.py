"""What a program may send, what the model gets, and what comes back."""

import asyncio
import json
import shutil
import sys
from pathlib import Path

import pytest
from support.loopback import answer
from support.programs import knows, program

import playproof
from playproof.core.errors import BadInput

QUESTIONS = {
    "goNow": {"type": "choice", "instructions": {"aim": "win"}, "criteria": {"a": {"x": 1}, "b": None}},
    "danger": {"type": "noul", "instructions": "It is dangerous."},
    "health": {"type": "score", "instructions": "Rate it.", "criteria": ["bad", "fair", "good"]},
}
ANSWERS = {
    "goNow": {"type": "choice", "choice": "b", "probabilities": {"a": 0.3, "b": 0.7}, "confidence": 0.41},
    "danger": {"type": "noul", "noul": 0.27},
    "health": {"type": "score", "score": 1.234, "probabilities": {"0": 0.1, "1": 0.57, "2": 0.33}}
    | {"confidence": 0.3},
}
USAGE = {"input_tokens": 9, "output_tokens": 0}
MESSAGES = [
    {"role": "system", "content": "Play well."},
    {"role": "user", "content": '{"prize": "b", "x": 1}'},
]
SCHEMA = {
    "type": "object",
    "properties": {"why": {"type": "string"}, "move": {"$ref": "#/$defs/Move"}, "fast": {"type": "boolean"}},
    "$defs": {"Move": {"enum": ["a", "b"]}},
}
BY_SCHEMA = {"messages": MESSAGES, "response_format": {"json_schema": {"schema": SCHEMA}}}


def reply_to(body, player, path="/v1/systemone", headers="", **options):
    """The reply that a program gets to `body` when `player` plays."""
    code = f"json.dump(receive(send({body!r}, {path!r}, {headers!r})), open('reply', 'w')); finish(1)"
    assert playproof.run(program(code), player, episodes=1, **options).status == "finished"
    return json.loads(Path("reply").read_text())


def test_the_model_gets_the_request_as_written_and_the_program_its_real_answers(server, priced):
    server.behave = lambda seen: {"model": "m-1", "answers": ANSWERS, "usage": USAGE}
    body = {"model": "jev-latest", "state": ["a list"], "questions": QUESTIONS}
    got = reply_to(body, priced, path="/any/path")["answers"]
    assert [seen.body for seen in server.seen] == [body | {"model": "m-1"}]
    del got["health"]["legend"]
    assert got == ANSWERS


@pytest.mark.parametrize(
    "state", [{"stateParts": [{"type": "json", "value": {"x": 1}}]}, {"state": {"x": 1}}]
)
def test_the_gateways_form_is_translated_both_ways(state, server, priced):
    server.behave = lambda seen: {"model": "m-1", "answers": ANSWERS, "usage": USAGE}
    questions = QUESTIONS | {"danger": QUESTIONS["danger"] | {"type": "boolean"}}
    got = reply_to(state | {"questions": questions}, priced, headers="ai-model-id: typesafe-ai/jev\r\n")
    assert server.seen[0].body == {"model": "m-1", "state": {"x": 1}, "questions": QUESTIONS}
    assert got["answers"]["danger"] == {"type": "boolean", "probability": 0.27}
    assert got["providerMetadata"]["typesafe"]["confidence"] == {"goNow": 0.41, "health": 0.3}


def test_random_and_a_gates_fallback_are_sure_of_their_choice():
    body = {"state": "", "questions": QUESTIONS}
    got = reply_to(body, "random")["answers"]
    assert (got["goNow"]["probabilities"][got["goNow"]["choice"]], got["goNow"]["confidence"]) == (1, 1)
    assert got["danger"]["noul"] in (0, 1)

    def unsure(question):
        return dict.fromkeys(question.options, 1 / len(question.options))

    got = reply_to(body, unsure, gate=0.5, fallback="always:b")["answers"]
    assert got["goNow"]["probabilities"] == {"a": 0, "b": 1}


def test_a_chat_model_gets_the_programs_own_messages_and_only_its_choices_go_back(server):
    said = {"content": json.dumps({"why": "a plan", "move": "b", "fast": False})}
    server.behave = lambda seen: {"model": "m-1", "choices": [{"message": said}]}
    entry = f'[players.chat]\nprotocol = "openai"\nurl = "{server.url}"\nmodel = "m-1"\nprice = 0\n'
    Path("playproof.toml").write_text(entry)
    got = reply_to(BY_SCHEMA, "chat")
    assert [seen.body for seen in server.seen] == [BY_SCHEMA | {"model": "m-1", "max_tokens": 4096}]
    assert json.loads(got["choices"][0]["message"]["content"]) == {"why": "", "move": "b", "fast": False}
    reply_to(BY_SCHEMA, "chat", drop=["x"])
    assert server.seen[-1].body["messages"] == [MESSAGES[0], {"role": "user", "content": '{"prize":"b"}'}]


def test_tools_list_the_choices_too():
    tools = [{"function": {"name": "wait"}}, {"function": {"name": "go", "parameters": SCHEMA}}]
    wanted = {"tool": "go", "go.move": "b", "go.fast": "true"}
    got = reply_to({"messages": MESSAGES, "tools": tools}, lambda question: wanted[question.role])
    (call,) = got["choices"][0]["message"]["tool_calls"]
    assert call["function"] == {"name": "go", "arguments": '{"why":"","move":"b","fast":true}'}


def test_a_chat_request_with_no_choices_is_a_clear_error():
    with pytest.raises(BadInput, match=r"(?s)lists no choices.*OPENAI_BASE_URL"):
        reply_to({"messages": MESSAGES}, "random")


def test_concurrent_requests_reach_the_model_together_and_each_gets_its_own_answer(server, priced):
    open_now, most = [0], [0]

    async def slowly(seen):
        open_now[0] += 1
        most[0] = max(most[0], open_now[0])
        while seen.number and most[0] < 2:  # only the first request goes alone
            await asyncio.sleep(0.01)
        open_now[0] -= 1
        reply = answer(seen)
        reply["answers"]["door"] = {"choice": seen.body["state"]["prize"]}
        return reply

    server.behave = slowly
    code = """
        prizes = [rng.choice("ab") for _ in range(6)]
        links = [send(request({"prize": prize, "n": n})) for n, prize in enumerate(prizes)]
        finish(sum(receive(link)["answers"]["door"]["choice"] == prize for link, prize in zip(links, prizes)))
    """
    result = playproof.run(program(code), priced, episodes=1, concurrency=8)
    assert (result.score.mean, most[0] > 1) == (6, True)
    assert not playproof.replay(result).mismatches


def test_each_id_is_a_role_even_one_that_first_comes_later_and_facts_can_be_dropped():
    seen = set()

    def player(question):
        seen.add((question.role, *question.facts, question.instructions))
        return "a"

    code = "for role in ('goNow', 'other', f'new{seed}'): ask({'x': 1, 'y': 2}, role)\nfinish(1)"
    Path("prompt.txt").write_text("[goNow]\n{as written} Quickly.")
    options = {"role": {"other": "random"}, "drop": ["x"], "instructions": "prompt.txt"}
    playproof.run(program(code), player, episodes=1, seed=77, **options)
    assert seen == {("goNow", "y", "Open one. Quickly."), ("new77", "y", "Open one.")}


def test_the_program_gets_made_up_keys_and_keeps_other_providers(monkeypatch):
    for name in ("TYPESAFE_API_KEY", "MY_COPY", "OPENAI_API_KEY"):
        monkeypatch.setenv(name, f"real-secret-{name == 'OPENAI_API_KEY'}")
    monkeypatch.setenv("OTHER_API_KEY", "another-providers")
    code = "ask({}); json.dump(dict(os.environ), open('env', 'w')); finish(1)"
    env = {"WHERE": "{url}/x/{seed}", "OPENAI_API_KEY": None}
    playproof.run(program(code), "random", episodes=1, seed=5, set={"env": env})
    got = json.loads(Path("env").read_text())
    assert "real-secret-False" not in got.values() and got["TYPESAFE_API_KEY"] == got["API_KEY"]
    assert (got["OTHER_API_KEY"], got["OPENAI_API_KEY"]) == ("another-providers", "real-secret-True")
    assert got["WHERE"] == f"{got['TYPESAFE_BASE_URL']}/x/5"
    with pytest.raises(BadInput, match="cannot hold a key"):
        playproof.run(program(code, "real-secret-False"), "random")


def test_the_real_python_sdk_is_served():
    Path("sdk.py").write_text(
        "from typesafe_sdk import Choice, Noul, TypeSafeClient\n"
        "questions = {'door': Choice(criteria={'a': 'one', 'b': 'two'}), 'n': Noul(instructions='So?')}\n"
        "reply = TypeSafeClient().system_one({'prize': 'b', 'long': 'x ' * 9000}, questions)\n"
        "print('won:', reply.choices['door'].choice == 'b' and bool(reply.request_id))\n"
    )
    options = {"set": {"score": "won: (.*)"}, "role": {"n": "random"}, "episodes": 1}
    assert playproof.run(f"program:{sys.executable} sdk.py", knows, **options).score.mean == 1


@pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
def test_a_node_program_with_a_fixed_address_is_redirected():
    Path("fixed.mjs").write_text("""
        import { request } from "node:https";
        const door = { type: "choice", criteria: { a: null, b: null } };
        const body = JSON.stringify({ state: { prize: "b" }, questions: { door } });
        const address = "https://model.invalid/v1/systemone";
        const fetched = await (await fetch(new Request(address, { method: "POST", body }))).json();
        const chunk = await new Promise((done) =>
          request(address, { method: "POST" }, (reply) => reply.on("data", done)).end(body));
        const right = [fetched, JSON.parse(chunk)].filter((reply) => reply.answers.door.choice === "b");
        console.log(JSON.stringify({ score: right.length }));
    """)
    assert playproof.run("program:node fixed.mjs", knows, episodes=1).score.mean == 2
