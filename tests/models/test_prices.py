"""The cap holds for every model that can cost money, and a comparison shows the cost to deploy."""

import json
import logging
import re
import sqlite3
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest
from aiohttp import web
from genai_prices import Usage, calc_price
from hypothesis import given, settings
from hypothesis import strategies as st
from support.loopback import answer

import playproof
from playproof.models.lookup import find_model

pytestmark = pytest.mark.usefixtures("one_process")

SHORT = {"set": {"obstacles": 4}, "episodes": 3}
LONG = {"set": {"obstacles": 10}, "episodes": 60, "cache": "off"}


class Thinker:
    """A chat service whose model thinks before it answers. It keeps its own bill."""

    def __init__(self, server, prices=(6, 36), thoughts=400, usage="counts", heeds_limit=True, version=None):
        self.prices, self.thoughts, self.usage, self.heeds_limit = prices, thoughts, usage, heeds_limit
        self.version, self.billed, self.cut_off = version, 0.0, 0
        server.behave = self

    def __call__(self, seen):
        body = seen.body
        read = len(json.dumps(body["messages"])) // 4
        written = min(self.thoughts + 6, body["max_tokens"]) if self.heeds_limit else self.thoughts + 6
        cost = (read * self.prices[0] + written * self.prices[1]) / 1e6
        whole = written > self.thoughts
        self.billed += cost
        self.cut_off += not whole
        counts = {"prompt_tokens": read, "completion_tokens": written}
        usage = {
            "counts": counts,
            "total": counts | {"completion_tokens": 6 if whole else 0, "total_tokens": read + written},
            "cost": counts | {"cost": cost},
            "none": None,
        }[self.usage]
        message = {"content": '{"choice": "A"}' if whole else ""}
        choice = {"message": message, "finish_reason": "stop" if whole else "length"}
        return {"model": self.version or body["model"], "choices": [choice], "usage": usage}


def define(server, fields, protocol="openai", model="m-1"):
    entry = f'protocol = "{protocol}"\nurl = "{server.url}"\nmodel = "{model}"\n{fields}\n'
    Path("playproof.toml").write_text(f"[players.x]\n{entry}")
    return "x"


def figures(text):
    return [float(figure.replace(",", "")) for figure in re.findall(r"for \$([\d,]*\d\.?\d*)", text)]


@settings(max_examples=25)
@given(
    fields=st.sampled_from(["price = 6", "price = 6\noutput_price = 36", 'key = "K"', "reports_cost = true"]),
    usage=st.sampled_from(["counts", "total", "cost", "none"]),
    thoughts=st.sampled_from([300, 1500, 4000]),
    heeds_limit=st.booleans(),
    concurrency=st.sampled_from([None, 40]),
)
def test_the_default_cap_holds_however_a_service_counts(
    server, monkeypatch, fields, usage, thoughts, heeds_limit, concurrency
):
    monkeypatch.setenv("K", "a-test-key")
    # Thinking that is neither counted, shown nor limited cannot be known of.
    service = Thinker(server, thoughts=thoughts, usage=usage, heeds_limit=heeds_limit or usage == "none")
    result = playproof.run("dino", define(server, fields), concurrency=concurrency, **LONG)
    assert "--max-cost" in result.stopped
    assert 0 < service.billed <= 1
    assert result.calls > service.cut_off


def test_a_key_makes_a_local_address_capped_at_a_stated_price(cli, server, monkeypatch):
    service, player = Thinker(server), f"openai:m-1@{server.url}"
    free = playproof.run("dino", player, **LONG)
    assert (free.status, free.cost_usd) == ("finished", None) and service.billed > 1

    monkeypatch.setenv("PLAYPROOF_API_KEY", "a-test-key")
    service.billed = 0
    said = cli("run", "dino", "--player", player, "--episodes", 200, "--cache", "off", status=3).stderr
    assert "a cautious $15 for a million tokens in and $75 out" in said and "price = 0" in said
    assert service.billed <= 1
    assert playproof.show("last").cost_usd is None  # a guess is no bill

    own = playproof.run("dino", define(server, 'key = "PLAYPROOF_API_KEY"\nprice = 0'), **LONG)
    assert (own.status, own.cost_usd) == ("finished", 0)


@pytest.mark.parametrize("tell", [{"usage": "cost"}, {"version": "claude-opus-4-1"}])
def test_a_gateway_with_no_key_is_found_out_by_its_replies(server, tell):
    service = Thinker(server, **tell)
    assert "--max-cost" in playproof.run("dino", f"openai:m-1@{server.url}", **LONG).stopped
    assert service.billed <= 1


@pytest.mark.parametrize(
    ("player", "basis"),
    [
        ("openai:gpt-4o-mini", "table"),
        ("openai:not-yet-released", "cautious"),
        ("openrouter:openai/gpt-4o", "table"),
        ("openai:anthropic/claude-opus-4-1@https://gateway.example/v1", "table"),
        ("systemone:typesafe-ai/jev@https://gateway.example", "table"),
        ("systemone:decider@https://gateway.example", "cautious"),
        ("openai:tuned@http://192.168.0.9:8000/v1", "cautious"),
        ("openai:tuned@http://127.0.0.1.example/v1", "cautious"),
        ("openai:gpt-4o@http://localhost:4000", "table"),
        ("openai:gpt-oss-20b@http://localhost:8080/v1", None),
        ("openai:deepseek-r1@http://[::1]:8080/v1", None),
        ("ollama:qwen3", "given"),
        ("ollama:tuned:120b-cloud", "cautious"),
        ("claude", "cautious"),
        ("command:cat", None),
    ],
)
def test_where_a_price_comes_from(player, basis):
    pricing = find_model(player).pricing()
    assert (pricing and pricing.basis) == basis


@pytest.mark.parametrize("tokens", [500, 5000, 300_000])
@pytest.mark.parametrize(
    ("url", "model"),
    [
        ("https://api.openai.com/v1", "gpt-4o"),
        ("https://generativelanguage.googleapis.com", "gemini-2.5-pro"),
    ],
)
def test_prices_agree_with_the_table_in_every_tier(url, model, tokens):
    theirs = calc_price(Usage(input_tokens=tokens, output_tokens=70), model, provider_api_url=url)
    ours = find_model(f"openai:{model}@{url}").pricing().paid.cost(tokens, 70)
    assert ours == pytest.approx(float(theirs.total_price))


def test_the_table_is_not_loaded_for_a_local_model(server):
    code = f"import sys, playproof; playproof.run('dino', {server.player!r}, episodes=1); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "aiohttp" in loaded and "genai_prices" not in loaded


def test_a_model_that_thinks_gets_a_new_estimate_at_once(server, caplog):
    service = Thinker(server)
    player = define(server, "price = 6\noutput_price = 36")
    caplog.handler.addFilter(lambda record: setattr(record, "sent", len(server.seen)) or True)
    playproof.run("dino", player, max_cost=50, **SHORT)
    first, second = (record for record in caplog.records if "stimate" in record.message)
    assert figures(first.message)[0] < service.billed <= figures(second.message)[0]
    assert second.sent == 2 and "thinks" in second.message


def test_retries_and_long_episodes_are_not_passed_over(server, priced, caplog):
    Path("stay.py").write_text(
        "import playproof\n@playproof.game(instructions='Stay.', scores=(0, 1))\ndef play(choose, rng):\n"
        "    for step in range(60):\n"
        "        if choose({'step': step}, ['stay', 'a', 'b', 'c']) != 'stay':\n"
        "            break\n"
        "    return step / 60\n"
    )
    for game, fails in (("stay.py", 0), ("dino", 0.5)):
        caplog.clear()
        server.behave = lambda seen, fails=fails: (
            {"model": "m-1", "usage": {"input_tokens": 9}}
            if fails and seen.number % 2
            else answer(seen, tokens=9)
        )
        result = playproof.run(game, priced, episodes=3, concurrency=1, cache="off")
        stated = [int(calls.replace(",", "")) for calls in re.findall(r"([\d,]+) calls", caplog.text)]
        assert stated[0] < result.calls <= stated[-1]
        assert result.cost_usd <= figures(caplog.text)[-1]


def test_an_estimate_that_holds_is_given_once(server, priced, caplog):
    caplog.set_level(logging.WARNING)
    playproof.run("dino", priced, **SHORT)
    assert caplog.text.count("stimate") == 1


def test_a_dear_thinker_starts_and_each_resume_makes_progress(server):
    service = Thinker(server, prices=(10, 50), usage="cost")
    finished = [playproof.run("dino", define(server, "reports_cost = true"), **LONG).finished]
    finished += [playproof.resume("last").finished for _ in range(2)]
    assert 0 < finished[0] < finished[1] < finished[2]
    assert service.billed <= 3


def forget_deploy_costs():
    """As in a store that 0.2.0 wrote."""
    with sqlite3.connect(".playproof/store.sqlite") as db:
        for row, tally in db.execute("SELECT rowid, tally FROM episodes").fetchall():
            older = msgspec.msgpack.encode(msgspec.msgpack.decode(tally)[:8])
            db.execute("UPDATE episodes SET tally = ? WHERE rowid = ?", (older, row))
    db.close()


@pytest.mark.parametrize("cache", ["safe", "shared"])
def test_cached_and_copied_answers_cost_their_list_price_to_deploy(server, priced, cache):
    options = {"set": {"obstacles": 4}, "cache": cache}
    first, again = (playproof.run("dino", priced, episodes=5, **options) for _ in range(2))
    assert again.cost_usd < first.cost_usd
    before = playproof.audit("dino", priced, episodes=10, **options)
    after = playproof.audit("dino", "rule", against=before.run, episodes=10, set={"obstacles": 4})
    assert after.ladder[after.baseline].calls == 0

    def costs():
        borrowed = playproof.show(after.run).ladder[after.baseline]
        return [
            each.cost_per_episode_usd for each in (*map(playproof.show, (first.run, again.run)), borrowed)
        ]

    assert costs() == pytest.approx([4 * 100 / 1e6] * 3)
    assert again.deploy_cost_usd == pytest.approx(20 * 100 / 1e6)
    forget_deploy_costs()
    assert costs() == pytest.approx([4 * 100 / 1e6] * 3)


def test_a_cached_fallback_model_counts_too(server):
    entry = f'protocol = "systemone"\nurl = "{server.url}"\n'
    Path("playproof.toml").write_text(
        f'[players.a]\n{entry}model = "a"\nprice = 1\n[players.b]\n{entry}model = "b"\nprice = 30\n'
    )
    server.behave = lambda seen: answer(seen, top=0.5, model=seen.body["model"] + "-1")
    first, again = (playproof.run("dino", "a", gate=0.9, fallback="b", **SHORT) for _ in range(2))
    assert again.cost_usd < first.cost_usd / 4 and first.cost_usd > 12 * 30 * 100 / 1e6
    assert first.deploy_cost_usd == again.deploy_cost_usd == pytest.approx(first.cost_usd)


def test_a_study_shows_the_dearer_model_as_dearer_though_its_answers_are_cached(cli, server):
    entry = f'protocol = "systemone"\nurl = "{server.url}"\n'
    Path("playproof.toml").write_text(
        f'[players.cheap]\n{entry}model = "a"\nprice = 1\n[players.dear]\n{entry}model = "b"\nprice = 30\n'
    )
    Path("two.toml").write_text(
        'title = "Two"\n[defaults]\ngame = "dino"\nepisodes = 4\nset = { obstacles = 4 }\n'
        '[arms.cheap]\nplayer = "cheap"\n[arms.dear]\nplayer = "dear"\n'
    )
    playproof.run("dino", "dear", episodes=5, set={"obstacles": 4})
    rows = {
        line.split()[0]: line.split()[-2:] for line in cli("study", "two.toml").stdout.splitlines() if line
    }
    # The dear arm pays for one call, which shows that its version is still the same.
    assert (rows["cheap"], rows["dear"]) == (["$0.0004", "$0.0016"], ["$0.012", "$0.003"])
    cli("export", "last", "--to", "two.html")
    assert "$0.012 an episode" in Path("two.html").read_text()


def test_the_share_of_unusable_replies_counts_cached_answers(server):
    server.behave = lambda seen: (
        web.json_response({"model": "m-1"}) if seen.lane == "overhead" else answer(seen)
    )
    first, again = (playproof.run("dino", server.player, episodes=4, on_invalid="rule") for _ in range(2))
    assert again.cache_hits and again.unusable.share == first.unusable.share < 1
