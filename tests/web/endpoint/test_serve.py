"""`playproof serve`, through the real command and TypeSafe's own SDK."""

import asyncio
import gzip
import json
import os
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

import pytest
import typesafe_sdk as sdk
from aiohttp import web
from hypothesis import given, settings
from hypothesis import strategies as st
from support.chat import completion
from support.cli import PLAYPROOF
from support.loopback import answer
from typesafe_sdk._schemas.models import SystemOneResponse

from playproof.core.errors import BadInput
from playproof.models.client.pacing import Pacer
from playproof.serving.access import key_for

KEY = "the-servers-own-key"
ONCE = sdk.RetryPolicy(max_retries=0)
PICK = {"q": {"type": "choice", "criteria": {"a": None, "b": None}}}
BODY = {"model": "jev-latest", "state": "x", "questions": PICK}
MIXED = {
    "team": sdk.Choice(
        criteria={"delivery": "a late parcel", "billing": "charged twice", "insufficient": None}
    ),
    "urgency": sdk.Score(instructions="How urgent?", criteria=["can wait", "this week", "help today"]),
    "money": sdk.Noul(criteria={"true": "charged", "false": "parcel"}),
}
PLAYER = """
import asyncio, json, os, pathlib

async def obey(question):
    print("thinking")
    facts = question.facts
    if "sleep" in facts:
        pathlib.Path(f"asleep-{facts['sleep']}").touch()
        await asyncio.sleep(facts["sleep"])
    if "fail" in facts:
        raise ValueError(os.environ["PLAYPROOF_SERVE_KEY"])
    seen = [question.role, question.instructions, facts, question.options]
    pathlib.Path("seen.json").write_text(json.dumps(seen))
    return facts.get("say", list(question.options)[-1])
"""


class Running:
    def __init__(self, process, folder):
        self.process, self.folder = process, folder
        self.url = process.stdout.readline().strip()
        assert self.url.startswith("http://127.0.0.1:"), self.log
        self.port = int(self.url.rpartition(":")[2])
        self.client = self.sdk()

    @property
    def log(self):
        return (self.folder / "serve.log").read_text()

    def sdk(self, kind=sdk.TypeSafeClient, key=KEY, **more):
        return kind(api_key=key, base_url=self.url, retry=ONCE, timeout=60, **more)

    def fails(self, state="x", questions=PICK, **more):
        with pytest.raises(sdk.TypeSafeAPIError) as caught:
            self.client.system_one(state, questions, **more)
        return caught.value

    def send(self, body=BODY, method="POST", path="/v1/systemone", headers=None):
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            raw = body if isinstance(body, bytes) else json.dumps(body)
            connection.request(method, path, raw, {"Content-Type": "application/json", **(headers or {})})
            response = connection.getresponse()
            return response.status, json.loads(response.read())


@contextmanager
def serving(player, *words, folder=Path(), key=""):
    command = [PLAYPROOF, "serve", "--player", player, "--port", "0", *words]
    (folder / "player.py").write_text(PLAYER)
    env = os.environ | {"PLAYPROOF_SERVE_KEY": key}
    with (
        (folder / "serve.log").open("w") as log,
        subprocess.Popen(
            command, cwd=folder, env=env, stdout=subprocess.PIPE, stderr=log, text=True
        ) as process,
    ):
        try:
            running = Running(process, folder)
            with running.client:
                yield running
            assert "Traceback" not in running.log
        finally:
            process.kill()


@pytest.fixture(scope="module")
def overlap(tmp_path_factory):
    with serving("overlap", folder=tmp_path_factory.mktemp("overlap")) as running:
        yield running


@pytest.fixture(scope="module")
def function(tmp_path_factory):
    with serving("python:player.py:obey", folder=tmp_path_factory.mktemp("function"), key=KEY) as running:
        yield running


def test_the_sdk_gets_all_three_types_sync_and_async(overlap):
    state = "I was charged twice, help today"
    reply = overlap.client.system_one(state, MIXED)
    assert reply.choices["team"].choice == "billing"
    assert list(reply.choices["team"].probabilities) == ["delivery", "billing", "insufficient"]
    assert reply.scores["urgency"].score > 1.5
    assert reply.scores["urgency"].legend == {0: "can wait", 1: "this week", 2: "help today"}
    assert reply.nouls["money"].noul > 0.7
    assert reply.request_id

    async def at_once():
        async with overlap.sdk(sdk.AsyncTypeSafeClient) as client:
            return await asyncio.gather(
                *(client.system_one(text, MIXED) for text in [state, "late parcel"] * 4)
            )

    replies = asyncio.run(at_once())
    assert replies[0].answers == reply.answers
    assert [each.choices["team"].choice for each in replies] == ["billing", "delivery"] * 4


def test_it_never_claims_to_be_jev(overlap, cli):
    assert overlap.client.system_one("x", PICK, model="jev-latest").model == "playproof/overlap"
    assert [model.name for model in overlap.client.models.list().models] == ["playproof/overlap"]
    shown = cli("run", "dino", "--player", f"systemone:jev-latest@{overlap.url}", "--episodes", 1).stdout
    assert "NOT JEV" in shown and "playproof/overlap" in shown


def test_scores_and_nouls_follow_from_the_players_probabilities(function):
    score = function.client.system_one({"say": {"1": 0.2, "2": 0.8}}, {"q": MIXED["urgency"]}).scores["q"]
    assert (score.score, score.confidence) == pytest.approx((1.8, 0.7))
    assert score.probabilities == {0: 0, 1: 0.2, 2: 0.8}
    noul = function.client.system_one({"say": {"true": 0.25, "false": 0.75}}, {"q": MIXED["money"]})
    assert noul.nouls["q"].noul == 0.25


def test_a_player_with_no_probabilities_counts_as_sure(function):
    reply = function.client.system_one("x", {**MIXED, **PICK, "only": sdk.Score(criteria=["one level"])})
    assert (reply.choices["q"].probabilities, reply.choices["q"].confidence) == ({"a": 0, "b": 1}, 1)
    assert (reply.scores["urgency"].score, reply.scores["only"].score, reply.nouls["money"].noul) == (2, 0, 0)
    assert reply.model.startswith("playproof/python:player.py:obey (player.py ")


@pytest.mark.parametrize("state", ["é", [1, {"a": None}], {"lives": [1.5]}])
def test_what_the_player_sees(function, state):
    function.client.system_one(state, {"spam": sdk.Noul(instructions={"task": "spam"})})
    facts = state if isinstance(state, dict) else {"state": state}
    seen = json.loads((function.folder / "seen.json").read_text())
    assert seen == ["spam", '{"task":"spam"}', facts, {"true": None, "false": None}]


@pytest.mark.parametrize(
    ("question", "kind", "words"),
    [
        ({"type": "box"}, sdk.TypeSafeBadRequestError, "not served"),
        ({"type": "rank"}, sdk.TypeSafeBadRequestError, "choice, score or noul"),
        ({"type": "score", "criteria": ["x"] * 11}, sdk.TypeSafeBadRequestError, "may have 10"),
        (sdk.Choice(criteria=dict.fromkeys(map(str, range(256)))), sdk.TypeSafeBadRequestError, "have 255"),
        (
            {"type": "choice", "criteria": ["a"]},
            sdk.TypeSafeUnprocessableEntityError,
            "questions.q: Expected",
        ),
    ],
)
def test_bad_questions(overlap, question, kind, words):
    error = overlap.fails(questions={"q": question})
    assert type(error) is kind and words in str(error)


def test_bad_requests(overlap):
    for raw in (b"", b"{", b'{"state": NaN}', b'"\xff"', b"[" * 65 + b"]" * 65, b"[" * 100_000):
        assert overlap.send(raw)[0] == 400
    assert overlap.send(BODY | {"questions": dict.fromkeys(map(str, range(1001)), PICK["q"])})[0] == 400
    assert overlap.send(BODY | {"assets": {"a": {}}})[0] == 400
    assert overlap.send(BODY | {"questions": {"q": {"type": "noul"}}})[0] == 422
    assert overlap.send(headers={"Content-Encoding": "gzip"})[0] == 400
    assert overlap.send(path="/v1/v1/systemone")[0] == 404
    assert overlap.send(method="GET")[0] == 405


def test_the_size_limit_holds_after_decompression(overlap):
    assert overlap.client.system_one("x" * 1_000_000, PICK).answers
    sizes = (1 << 20, (1 << 20) + 1)
    assert [overlap.send(json.dumps(BODY).encode().ljust(size))[0] for size in sizes] == [200, 413]
    error = overlap.fails("x" * 3_000_000)
    assert error.status == 413 and "1 MiB" in str(error)
    packed = gzip.compress(json.dumps(BODY | {"state": "x" * 1_100_000}).encode())
    assert overlap.send(packed, headers={"Content-Encoding": "gzip"})[0] == 413


def test_a_client_that_waits_for_leave_to_send_its_body_gets_it(overlap):
    body = json.dumps(BODY).encode()
    head = "POST /v1/systemone HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    with socket.create_connection(("127.0.0.1", overlap.port), timeout=60) as client:
        client.sendall(f"{head}Expect: 100-continue\r\nContent-Length: {len(body)}\r\n\r\n".encode())
        replies = client.makefile("rb")
        assert b" 100 " in replies.readline() + replies.readline()
        client.sendall(body)
        assert b" 200 " in replies.readline()


def test_the_sdks_compression(overlap):
    pytest.importorskip("backports.zstd")
    with overlap.sdk(compression="zstd") as client:
        assert client.system_one("b " * 1000, PICK).choices["q"].choice == "b"


ANY = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=6),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=4,
)
CONTENT = (
    st.text(max_size=8) | st.lists(ANY, max_size=2) | st.dictionaries(st.text(max_size=3), ANY, max_size=2)
)
QUESTION = st.one_of(
    st.fixed_dictionaries({"type": st.just(kind), "criteria": criteria}, optional={"instructions": CONTENT})
    for kind, criteria in {
        "choice": st.dictionaries(st.text(max_size=3), CONTENT, min_size=1, max_size=3),
        "score": st.lists(CONTENT, min_size=1, max_size=3),
        "noul": st.dictionaries(st.sampled_from(["true", "false"]), CONTENT),
    }.items()
)


@settings(max_examples=100)
@given(CONTENT, QUESTION, st.sampled_from([None, "state", "questions", "type", "criteria"]), ANY)
def test_an_odd_body_gets_a_valid_reply_or_a_clear_refusal(overlap, state, question, spoiled, odd):
    body = BODY | {"state": state, "questions": {"q": question}}
    if spoiled:
        (body if spoiled in body else question)[spoiled] = odd
    status, reply = overlap.send(body)
    if status == 200:
        got = SystemOneResponse.model_validate(reply).answers["q"].root
        assert got.type == question["type"]
        if got.type == "noul":
            assert 0 <= got.noul <= 1
        else:
            assert len(got.probabilities) == len(question["criteria"])
            assert sum(got.probabilities.values()) == pytest.approx(1) and 0 <= got.confidence <= 1
    else:
        assert status in (400, 422) and reply["detail"]


def test_other_web_sites_cannot_call_it(overlap):
    for headers in ({"Origin": "https://site.example"}, {"Origin": "null"}, {"Host": "localhost.example"}):
        assert type(overlap.fails(extra_headers=headers)) is sdk.TypeSafePermissionDeniedError
    assert overlap.send(headers={"Content-Type": "text/plain"})[0] == 415
    for host in ("localhost:80", "[::1]:80"):
        assert overlap.send(headers={"Host": host})[0] == 200


def test_a_key_is_needed_once_it_is_set(function):
    with function.sdk(key=KEY[:-1]) as client:
        for call in (client.models.list, lambda: client.system_one("x", PICK)):
            with pytest.raises(sdk.TypeSafeAuthenticationError):
                call()
    assert function.send()[0] == function.send(headers={"Authorization": "Bearer é"})[0] == 401
    assert function.send(headers={"Authorization": f"Bearer {KEY}", "Host": "proxy.example"})[0] == 200


def test_other_addresses_need_a_key(cli, monkeypatch):
    monkeypatch.delenv("PLAYPROOF_SERVE_KEY", raising=False)
    for host in ("0.0.0.0", "::", "", "127.example"):
        with pytest.raises(BadInput, match="needs a key"):
            key_for(host)
    # With a player that cannot be served, nothing is bound even if the check is lost.
    assert "PLAYPROOF_SERVE_KEY" in cli("serve", "--player", "rule", "--host", "0.0.0.0", status=2).stderr
    monkeypatch.setenv("PLAYPROOF_SERVE_KEY", "short")
    with pytest.raises(BadInput, match="too short"):
        key_for("0.0.0.0")
    monkeypatch.setenv("PLAYPROOF_SERVE_KEY", KEY)
    assert key_for("0.0.0.0") == KEY


def test_what_cannot_be_served(overlap, cli):
    assert "needs a game" in cli("serve", "--player", "rule", status=2, timeout=90).stderr
    assert "--port" in cli("serve", "--player", "random", "--port", overlap.port, status=2, timeout=90).stderr


def test_a_failure_ends_only_its_own_request_and_shows_no_key(function):
    crashed, unusable = function.fails({"fail": 1}, MIXED), function.fails({"say": "neither"})
    assert type(crashed) is type(unusable) is sdk.TypeSafeInternalServerError
    assert "player.py, line 11: [key]" in str(crashed) and "not offered" in str(unusable)
    with socket.create_connection(("127.0.0.1", function.port), timeout=60) as broken:
        broken.sendall(f"GET /v1/models HTTP/1.1\r\nAuthorization: Bearer {KEY}\0\r\n\r\n".encode())
        said = broken.makefile("rb").read().decode()
    assert " 400 " in said and KEY not in said
    assert function.client.system_one("x", PICK).choices["q"].choice == "b"
    assert crashed.request_id in function.log and KEY not in function.log


def test_a_client_that_leaves_frees_the_player(function):
    with pytest.raises(sdk.TypeSafeAPITimeoutError):
        function.client.system_one({"sleep": 600}, MIXED, timeout=0.2)
    assert function.client.system_one("x", PICK).answers


def test_a_request_dropped_as_its_turn_comes_gives_the_place_back():
    async def scene():
        pacer = Pacer(1, False, None)
        await pacer.enter(0)
        waiting = asyncio.create_task(pacer.enter(1))
        await asyncio.sleep(0)
        pacer.leave()
        waiting.cancel()
        await asyncio.wait_for(pacer.enter(2), 30)

    asyncio.run(scene())


def test_a_paid_endpoint_its_faults_and_its_budget(server, priced):
    with Path("playproof.toml").open("a") as file:
        file.write("context = 1000\n")
    server.behave = behave = lambda seen: answer(seen, "any")
    with serving(priced, "--max-calls", "4") as running:
        reply = running.client.system_one("x", MIXED)
        assert (len(server.seen), reply.usage.input_tokens, reply.model) == (1, 100, "playproof/paid (m-1)")
        assert server.seen[0].body["state"] == "x"
        assert "Authorization" not in server.seen[0].headers
        assert running.fails("x" * 4000).body["detail"]["error_type"] == "max_tokens_exceeded"
        server.behave = lambda _: web.Response(status=429, headers={"Retry-After": "2"})
        assert running.fails().retry_after_ms == 2000
        server.behave = lambda _: web.Response(status=500)
        assert running.fails().status == 502
        server.behave = behave
        assert running.client.system_one("x", PICK).answers
        spent = running.fails()
        assert (spent.status, len(server.seen)) == (402, 4) and "--max-calls" in str(spent)
        assert running.client.models.list().models and "stops at $1" in running.log


def test_a_chat_model_answers_each_question_with_its_logprobs(server):
    server.behave = lambda seen: completion("B", [("B", {"A": 0.25, "B": 0.75, "C": 1e-12})])
    with serving(f"openai:m@{server.url}/v1") as running:
        reply = running.client.system_one("I was charged twice", MIXED)
    assert (reply.choices["team"].choice, reply.usage.input_tokens) == ("billing", 150)
    assert (reply.scores["urgency"].score, reply.nouls["money"].noul) == pytest.approx((0.75, 0.25))
    assert all("I was charged twice" in seen.body["messages"][1]["content"] for seen in server.seen)


@pytest.mark.skipif(
    "PLAYPROOF_TEST_CHAT" not in os.environ, reason="PLAYPROOF_TEST_CHAT names no real server"
)
def test_in_front_of_a_real_chat_server():
    with serving(os.environ["PLAYPROOF_TEST_CHAT"]) as running:
        reply = running.client.system_one("I was charged twice", MIXED)
    for shares in (reply.choices["team"].probabilities, reply.scores["urgency"].probabilities):
        assert sum(shares.values()) == pytest.approx(1) and max(shares.values()) < 1
    assert 0 < reply.nouls["money"].noul < 1 and reply.usage.input_tokens > 100


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_lets_the_answer_on_its_way_arrive(number):
    with serving("python:player.py:obey") as running, ThreadPoolExecutor(1) as pool:
        reply = pool.submit(running.client.system_one, {"sleep": 0.4}, PICK)
        while not Path("asleep-0.4").exists() and not reply.done():
            time.sleep(0.005)
        running.process.send_signal(number)
        assert reply.result().choices["q"].choice == "b"
        assert running.process.wait(60) == 0
        assert running.process.stdout.read() == "" and "Model calls: 1." in running.log
