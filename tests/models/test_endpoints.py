"""The System One and chat protocols, routes, keys and provenance."""

import json
import os
from pathlib import Path

import pytest
import typesafe_sdk
from aiohttp import web
from support.chat import ONE, chat, completion
from support.loopback import answer
from typesafe_sdk._schemas.models import SystemOneRequest

import playproof
from playproof.models.lookup import find_model
from playproof.models.provenance import provenance


def test_requests_match_the_official_sdks(cli, server, monkeypatch):
    monkeypatch.setenv("PLAYPROOF_API_KEY", "test-key")
    playproof.run("dino", server.player, episodes=1, set={"obstacles": 2})
    turn = [decision for decision in playproof.decisions("last") if decision.turn == 1]
    odd = {"role": "q", "facts": {"é": [1.5, None]}, "options": {"a": None, "b": {"k": "v"}}}
    cli("ask", "-", "--player", server.player, stdin=json.dumps(odd))
    ours = server.seen[-2:]

    with typesafe_sdk.TypeSafeClient(api_key="test-key", base_url=server.url) as client:
        asked = {d.role: typesafe_sdk.Choice(instructions=d.instructions, criteria=d.options) for d in turn}
        client.system_one(state=turn[0].facts, questions=asked, model="m-1")
        asked = {"q": typesafe_sdk.Choice(criteria=odd["options"])}
        client.system_one(state=odd["facts"], questions=asked, model="m-1")

    assert len(turn) == 2
    for mine, theirs in zip(ours, server.seen[-2:], strict=True):
        assert (mine.path, mine.raw) == (theirs.path, theirs.raw)
        for header in ("Authorization", "Content-Type", "Accept"):
            assert mine.headers[header] == theirs.headers[header]


def test_a_providers_key_goes_only_to_that_provider(server, monkeypatch):
    for variable in ("TYPESAFE_API_KEY", "OPENAI_API_KEY"):
        monkeypatch.setenv(variable, "provider-secret")
    playproof.run("dino", server.player, **ONE)
    server.behave = chat
    playproof.run("dino", f"openai:m@{server.url}/v1", **ONE)
    assert not [seen for seen in server.seen if "Authorization" in seen.headers]
    entry = (
        f'[players.x]\nprotocol = "systemone"\nurl = "{server.url}"\nmodel = "m"\nkey = "TYPESAFE_API_KEY"\n'
    )
    Path("playproof.toml").write_text(entry)
    with pytest.raises(playproof.BadInput, match="TYPESAFE_API_KEY goes only to"):
        playproof.run("dino", "x")


@pytest.mark.parametrize(
    ("player", "endpoint", "version", "label"),
    [
        ("jev", "https://api.typesafe.ai/v1/systemone", "jev-1.13.0", "REAL JEV"),
        ("jev:other", "https://api.typesafe.ai/v1/systemone", "other-1", "NOT JEV"),
        ("zen", "https://opencode.ai/inference/systemone/v1/systemone", "jev-1.13-free", "REAL JEV"),
        ("zen", "https://opencode.ai/inference/systemone/v1/systemone", "openjev", "NOT JEV"),
        ("codiv:jev-latest", "https://api.codiv.ai/v1/systemone", "jev-latest", "NOT JEV"),
        (
            "openrouter:typesafe/jev-1.13",
            "https://openrouter.ai/api/v1/systemone",
            "typesafe/jev-1.13-20260917",
            "REAL JEV",
        ),
        ("openrouter:acme/jev-1", "https://openrouter.ai/api/v1/chat/completions", "acme/jev-1", "NOT JEV"),
        ("ollama:nimble", "http://localhost:11434/v1/systemone", "nimble", "NOT JEV"),
        ("ollama:llama3.2:1b", "http://localhost:11434/v1/chat/completions", "llama3.2:1b", "NOT JEV"),
        ("openai:gpt", "https://api.openai.com/v1/chat/completions", "gpt", "NOT JEV"),
        (
            "systemone:jev-latest@https://api.typesafe.ai.example/v1",
            "https://api.typesafe.ai.example/v1/systemone",
            "jev-1.13.0",
            "NOT JEV",
        ),
    ],
)
def test_only_a_route_known_to_serve_jev_reads_real_jev(player, endpoint, version, label):
    """Nothing is sent: these hosts are only named."""
    found = provenance(player, find_model(player), version)
    assert (found.endpoint, found.label) == (endpoint, label)


def test_a_server_that_calls_itself_jev_is_not_jev(cli, server):
    server.behave = lambda seen: answer(seen, model="jev-1.13.0")
    shown = cli("run", "dino", "--player", f"systemone:jev-latest@{server.url}", "--episodes", 1).stdout
    assert "NOT JEV, jev-1.13.0" in shown
    assert f"{server.url}/v1/systemone" in shown
    assert "REAL" not in shown


def test_a_player_from_the_config_file(server, monkeypatch):
    monkeypatch.setenv("MY_KEY", " own-key\n")
    Path("playproof.toml").write_text(
        f'\ufeff[players.mine]\nprotocol = "systemone"\nurl = "{server.url}/"\nmodel = "m-1"\n'
        'key = "MY_KEY"\nprice = 0\nlist_price = 2\nlabel = "free tier"\nextra = { tier = "free" }\n'
    )
    result = playproof.run("dino", "mine:m-2", **ONE)
    assert (result.cost_usd, result.list_cost_usd) == (0, pytest.approx(600 * 2 / 1e6))
    assert result.provenance[0].about == "free tier"
    seen = server.seen[0]
    assert (seen.headers["Authorization"], seen.body["model"], seen.body["tier"]) == (
        "Bearer own-key",
        "m-2",
        "free",
    )


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ('[players.x]\nprotocol = "systemone"\nprise = 1', "did you mean price"),
        ('[players.x]\nprotocol = "carrier pigeon"', "protocol"),
        ('[players.x]\nprotocol = "openai"\nmodel = "m"\nurl = "localhost:80"', "the URL must look like"),
        ('[players.x]\nprotocol = "claude"\nkey = "sk-oops-a-real-key"', "name of an environment variable"),
        ('[players.x]\nprotocol = "claude"\nlabel = "Real Jev"', "cannot say REAL JEV"),
        ('[players.x]\nprotocol = "claude"\nprice = -1', "price"),
        ('[players.jev]\nprotocol = "claude"', "built in"),
        ("[player.x]", "did you mean players"),
        ("[players.x", "playproof.toml"),
        ('[players.x]\nprotocol = "openai"\nmodel = "m"\nurl = "http://a..b"', "the URL must look like"),
        ('[players.x]\nprotocol = "command"\nmodel = "cat"\nurl = "http://["', "takes no url"),
        ('[players.x]\nprotocol = "python"\nmodel = "~no such user/a.py:f"', "home folder"),
    ],
)
def test_a_bad_config_file_names_the_cause(entry, cause):
    Path("playproof.toml").write_text(entry)
    with pytest.raises(playproof.BadInput, match=cause) as error:
        playproof.run("dino", "x")
    assert "sk-oops" not in str(error.value)


@pytest.fixture
def chat_player(server):
    server.behave = chat
    return f"openai:m@{server.url}/v1"


def test_a_chat_model_is_constrained_and_asked_only_what_is_needed(server, chat_player):
    result = playproof.run("dino", chat_player, gate=0.5, **ONE)
    assert (result.completed, result.calls, result.decided_by["fallback"]) == (1, result.decisions, 0)
    body = server.seen[0].body
    assert (server.seen[0].path, body["logprobs"], body["temperature"]) == ("/v1/chat/completions", True, 0)
    assert body["response_format"]["json_schema"]["schema"]["properties"]["choice"]["enum"] == ["A", "B", "C"]


def ask_one(cli, player, options="xyz", **more):
    line = json.dumps({"options": dict.fromkeys(options)})
    return json.loads(cli("ask", "-", "--player", player, stdin=line, **more).stdout)


def test_spellings_of_a_label_are_added_up_and_an_unlisted_one_is_not_zero(cli, server, chat_player):
    server.behave = lambda seen: completion(
        "A", [("A", {"A": 0.3, "B": 0.25, " B": 0.2, "b": 0.05, "The": 0.1})]
    )
    found = ask_one(cli, chat_player)
    assert found["choice"] == "y"
    assert found["probabilities"] == pytest.approx({"x": 0.3 / 0.825, "y": 0.5 / 0.825, "z": 0.025 / 0.825})


@pytest.mark.parametrize(
    ("content", "choice"),
    [
        ("B", "y"),
        (" **b**\n", "y"),
        ("B. y, since it is safe", "y"),
        ('```json\n{"choice": "y"}\n```', "y"),
        ("<think>A or C? Hm.</think>\nB", "y"),
        ("A bird is coming", None),
        ("D", None),
        ('<think>I must reply like {"choice": "A"}, and', None),
        ('{"choice": "A"} No, wait: {"choice": "B"}', None),
        (None, None),
    ],
)
def test_how_a_chat_reply_is_read(cli, server, chat_player, content, choice):
    server.behave = lambda seen: completion(content)
    found = ask_one(cli, chat_player, status=0 if choice else 3)
    assert (found["choice"], found["probabilities"]) == (choice, None)


@pytest.mark.parametrize(
    ("options", "label", "choice"),
    [("BCA", "A", "A"), ("bxa", "A", "b"), ([str(n) for n in range(30)], "3", "2")],
)
def test_a_label_is_not_taken_for_the_option_of_that_name(cli, server, chat_player, options, label, choice):
    server.behave = lambda seen: completion(json.dumps({"choice": label}))
    assert ask_one(cli, chat_player, options)["choice"] == choice
    assert f"{label}. {choice}" in server.seen[0].body["messages"][1]["content"].splitlines()


def test_a_provider_that_breaks_off_is_a_fault_and_no_answer_of_the_model(server, chat_player):
    server.behave = lambda seen: chat(seen) if seen.number else completion("B", finish="error")
    result = playproof.run("dino", chat_player, **ONE)
    assert (result.completed, result.failed_calls, result.unusable) == (1, 1, None)


@pytest.mark.parametrize(("own_key", "cost"), [(True, 0.011), (False, 0.001)])
def test_what_a_provider_bills_to_the_users_own_key_is_counted(server, chat_player, own_key, cost):
    usage = {"cost": 0.001, "is_byok": own_key, "cost_details": {"upstream_inference_cost": 0.01}}
    server.behave = lambda seen: chat(seen) | {"usage": usage}
    result = playproof.run("dino", chat_player, **ONE)
    assert result.cost_usd == pytest.approx(cost * result.calls)


def test_a_400_for_running_out_of_tokens_raises_the_allowance(server, chat_player):
    error = {"error": {"message": "max_tokens or model output limit was reached"}}
    server.behave = lambda seen: (
        chat(seen) if seen.body.get("max_tokens", 0) > 1000 else web.json_response(error, status=400)
    )
    result = playproof.run("dino", chat_player, gate=0.5, **ONE)
    assert (result.completed, result.failed_calls) == (1, 1)


def test_a_number_as_a_description_is_sent_as_the_schema_wants_it(cli, server):
    server.behave = lambda seen: answer(seen, "a")
    cli("ask", "-", "--player", server.player, stdin=json.dumps({"options": {"a": 1.5, "b": True}}))
    sent = SystemOneRequest.model_validate(server.seen[0].body).questions["choice"].root
    assert sent.criteria == {"a": "1.5", "b": "true"}


def test_more_options_than_letters(cli, server, chat_player):
    server.behave = lambda seen: completion('{"choice": "30"}')
    assert ask_one(cli, chat_player, [f"option {n}" for n in range(1, 41)])["choice"] == "option 30"


@pytest.mark.parametrize("option", [{"gate": 0.5}, {"sample": True}])
def test_a_model_without_logprobs_plays_but_cannot_be_gated_or_sampled(server, chat_player, option):
    server.behave = lambda seen: chat(seen, logprobs=False)
    assert playproof.run("dino", chat_player, **ONE).completed == 1
    with pytest.raises(playproof.BadInput, match=f"--{next(iter(option))} needs probabilities"):
        playproof.run("dino", chat_player, **ONE, **option)


def test_parameters_that_a_server_refuses_are_left_out(server, chat_player):
    def picky(seen):
        for name in ("max_tokens", "logprobs", "temperature"):
            if name in seen.body:
                return web.json_response(
                    {"error": {"message": f"Unsupported parameter: '{name}'"}}, status=400
                )
        if "response_format" in seen.body:
            return web.json_response({"error": "bad request"}, status=400)
        thinks_first = seen.body["max_completion_tokens"] < 1000
        return completion("", finish="length") if thinks_first else chat(seen, logprobs=False)

    server.behave = picky
    result = playproof.run("dino", chat_player, **ONE)
    assert (result.completed, result.failed_calls, result.unusable.replies) == (1, 4, 1)


@pytest.mark.skipif(
    "PLAYPROOF_TEST_CHAT" not in os.environ, reason="PLAYPROOF_TEST_CHAT names no real server"
)
def test_a_real_chat_server_gives_probabilities():
    result = playproof.run(
        "dino", os.environ["PLAYPROOF_TEST_CHAT"], episodes=2, gate=0.1, set={"obstacles": 3}
    )
    assert (result.finished, result.unusable, result.failed_calls) == (2, None, 0)
    assert all(sum(d.probabilities.values()) == pytest.approx(1) for d in playproof.decisions(result.run))


@pytest.mark.parametrize(("top", "trusted"), [({"C": 0.3}, True), ({"z": 0.97, "C": 0.001}, False)])
def test_the_label_that_was_said_is_never_overruled_by_a_guess(cli, server, chat_player, top, trusted):
    server.behave = lambda seen: completion("C", [("C", top)])
    found = ask_one(cli, chat_player)
    assert (found["choice"], found["probabilities"] is not None) == ("z", trusted)


def test_an_unrelated_refusal_does_not_switch_off_what_worked(server, chat_player):
    server.behave = lambda seen: web.Response(status=400, text="oops") if seen.number == 2 else chat(seen)
    assert "oops" in playproof.run("dino", chat_player, **ONE).stopped
    assert len(server.seen) == 3


@pytest.mark.parametrize("top", [{"A": 0.05, "B": 0.95}, {"A": 0.9, "B": 0.8}])
def test_logprobs_that_contradict_the_reply_or_each_other_are_unusable(cli, server, chat_player, top):
    server.behave = lambda seen: completion("A", [("A", top)])
    assert ask_one(cli, chat_player, status=3)["choice"] is None


@pytest.mark.parametrize(
    ("usage", "message", "finish", "least", "most"),
    [
        ({"completion_tokens": 5, "total_tokens": 455}, {}, "stop", 405, 405),
        ({"completion_tokens": 5, "completion_tokens_details": {"reasoning_tokens": 90}}, {}, "stop", 95, 95),
        (
            {"completion_tokens": 95, "completion_tokens_details": {"reasoning_tokens": 90}},
            {},
            "stop",
            95,
            95,
        ),
        ({"completion_tokens": 0}, {"reasoning_content": "so then " * 500}, "stop", 1000, 2000),
        (None, {"reasoning": "1, 2, " * 500}, "stop", 2000, 3100),
        ({"completion_tokens": 0}, {"content": ""}, "length", 32, 32),
    ],
)
def test_all_output_that_is_billed_is_counted(server, chat_player, usage, message, finish, least, most):
    def first_reply(seen):
        body = completion("A", finish=finish) | {"usage": usage and {"prompt_tokens": 50} | usage}
        body["choices"][0]["message"] |= message
        return body

    server.behave = lambda seen: web.Response(status=404) if seen.number else first_reply(seen)
    result = playproof.run("dino", chat_player, **ONE)
    assert least <= result.output_tokens <= most
    assert result.input_tokens >= 50
