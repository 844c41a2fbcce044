import asyncio
import time
from pathlib import Path

import pytest
from aiohttp import web
from hypothesis import given, settings
from hypothesis import strategies as st
from support.loopback import answer, stalled

import playproof

TEN = {"set": {"obstacles": 10}, "cache": "off", "episodes": 30}


@settings(max_examples=15)
@given(calls=st.integers(0, 250), concurrency=st.sampled_from([None, 1, 7, 200]))
def test_a_call_budget_is_never_exceeded_and_buys_whole_rounds(server, calls, concurrency):
    sent = len(server.seen)
    result = playproof.run("dino", server.player, max_calls=calls, concurrency=concurrency, **TEN)
    assert result.calls == len(server.seen) - sent == calls
    assert (result.status, result.finished, result.scored) == ("stopped", calls // 10, calls // 10)


@settings(max_examples=15)
@given(
    tokens=st.sampled_from([100, 1500, 20_000]),
    calls=st.integers(20, 200),
    concurrency=st.sampled_from([3, 200]),
)
def test_a_cost_budget_is_never_exceeded_and_buys_whole_rounds(server, priced, tokens, calls, concurrency):
    server.behave = lambda seen: answer(seen, tokens=tokens)
    budget = (calls + 0.5) * tokens / 1e6
    result = playproof.run("dino", priced, max_cost=budget, concurrency=concurrency, **TEN)
    assert result.cost_usd == pytest.approx(result.calls * tokens / 1e6)
    assert budget - 0.002 - tokens / 1e6 < result.cost_usd <= budget
    assert result.scored == result.calls // 10


def test_retries_count_against_the_budget(server):
    server.behave = lambda seen: web.Response(status=500) if seen.number % 4 == 3 else answer(seen)
    result = playproof.run("dino", server.player, max_calls=100, concurrency=30, **TEN)
    assert (len(server.seen), result.scored) == (100, 7)


def test_a_priced_model_stops_at_a_dollar_unless_told_otherwise(server, priced):
    server.behave = lambda seen: answer(seen, tokens=30_000)
    assert playproof.run("dino", priced, **TEN).cost_usd == pytest.approx(0.99)
    assert playproof.resume("last", max_cost=20).cost_usd == pytest.approx(9)


def test_a_cost_budget_needs_a_price(cli, server):
    assert "needs a price" in cli("run", "dino", "--player", server.player, "--max-cost", 1, status=2).stderr
    assert not server.seen
    assert playproof.run("dino", server.player, episodes=1).cost_usd is None


def test_a_dry_run_estimates_without_a_call_a_key_or_a_store(cli, tmp_path):
    estimate = cli.json("audit", "dino", "--player", "jev", "--dry-run")
    assert (estimate["episodes"], estimate["calls"]) == (200, 12_000)
    assert estimate["cost_usd"] == pytest.approx(estimate["input_tokens"] * 0.042 / 1e6)
    assert not list(tmp_path.iterdir())


def test_the_rate_is_kept(server):
    began = time.monotonic()
    playproof.run("dino", server.player, rate=600, concurrency=10, episodes=10, set={"obstacles": 1})
    assert all(seen.at >= began + 0.1 * seen.number for seen in server.seen)


@pytest.mark.parametrize("concurrency", [1, 12])
def test_episodes_run_at_once_up_to_the_concurrency(server, concurrency):
    async def once_all_have_come(seen):
        while seen.number and len(server.seen) <= concurrency:
            await asyncio.sleep(0.01)
        return answer(seen)

    server.behave = once_all_have_come
    playproof.run("dino", server.player, concurrency=concurrency, episodes=30, set={"obstacles": 3})
    assert server.most_in_flight == concurrency


def test_a_call_that_timed_out_may_have_been_billed(server, priced):
    server.behave = stalled
    result = playproof.run("dino", priced, max_cost=0.004, timeout=0.1)
    assert (result.calls, result.cost_usd) == (2, 0)
    assert 0.002 < result.unconfirmed_cost_usd <= 0.004


@pytest.mark.parametrize(
    ("fields", "budget", "calls"),
    [
        ("reports_cost = true", 0, 0),
        ("reports_cost = true", 0.002, 0),  # at a cautious price, the first may cost more
        ("reports_cost = true", 0.025, 1),  # the second try may think for 128 times as long
        ("price = 0\noutput_price = 10\nextra = { max_tokens = 2000 }", 0.003, 0),
    ],
)
def test_output_tokens_are_budgeted_too(server, fields, budget, calls):
    cut_off = {"message": {"content": ""}, "finish_reason": "length"}
    server.behave = lambda seen: {"model": "m", "choices": [cut_off], "usage": {"cost": 0.0003}}
    Path("playproof.toml").write_text(
        f'[players.x]\nprotocol = "openai"\nurl = "{server.url}"\nmodel = "m"\n{fields}'
    )
    assert playproof.run("dino", "x", max_cost=budget).calls == calls


def test_ask_waits_for_answers_in_flight_when_its_budget_ends(cli, server):
    async def slow_but_for_one(seen):
        await asyncio.sleep(4 * (seen.number > 1))
        return web.Response(status=500) if seen.number == 1 else answer(seen)

    server.behave = slow_but_for_one
    questions = cli("questions", "dino", "--episodes", 1).stdout
    words = ("ask", "-", "--player", server.player, "--max-calls", 6, "--concurrency", 5, "--no-reorder")
    assert len(cli(*words, stdin=questions, status=3).stdout.splitlines()) == 5
